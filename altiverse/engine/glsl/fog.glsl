// The game's fog. See fog.py.
uniform mat4 p3d_ViewMatrix;
uniform vec4 fog_colour;  // its alpha is the most that it hides
uniform vec3 fog_ramp;    // where a linear fog begins, how much it gains a metre, and 1 if it goes by distance, not depth
uniform vec2 fog_density; // of an exponential fog, and of a squared one

float fog_at(vec3 position) {
    vec3 seen = (p3d_ViewMatrix * vec4(position, 1.0)).xyz;
    float far = mix(abs(seen.z), length(seen), fog_ramp.z);
    vec2 thickness = fog_density * far;
    float clear = clamp(1.0 - (far - fog_ramp.x) * fog_ramp.y, 0.0, 1.0) * exp(-thickness.x - thickness.y * thickness.y);
    return (1.0 - clear) * fog_colour.a;
}
