// What every lit vertex hands to surface.frag, in world space.
uniform mat4 p3d_ViewMatrix;
uniform mat4 p3d_ViewMatrixInverse;
uniform vec4 lamp_places[LAMPS];  // and how far each reaches
uniform vec4 lamp_colours[LAMPS];

varying vec4 albedo;
varying vec3 surface_normal;
varying vec3 to_eye;
varying vec3 in_shadow_map;
varying vec3 lamplight;
#ifdef TWO_SIDED
varying float mirrored;
#endif

void pass_surface(vec4 position, vec3 normal, vec4 colour) {
    albedo = colour;
#ifdef TWO_SIDED
    mirrored = dot(cross(p3d_ViewMatrix[0].xyz, p3d_ViewMatrix[1].xyz), p3d_ViewMatrix[2].xyz);
#endif
    surface_normal = normal;
    to_eye = p3d_ViewMatrixInverse[3].xyz - position.xyz;
    vec3 lifted = position.xyz + (normal + key_direction) * shadow_filter.z;
    in_shadow_map = (p3d_LightSource[0].shadowViewMatrix * (p3d_ViewMatrix * vec4(lifted, 1.0))).xyz;
    lamplight = vec3(0.0);
    for (int lamp = 0; lamp < LAMPS; lamp++) {
        vec3 away = (lamp_places[lamp].xyz - position.xyz) / lamp_places[lamp].w;
        float squared = dot(away, away) + 1e-6;
        float facing = max(dot(normal, away) * inversesqrt(squared) * 0.7 + 0.3, 0.0);
        lamplight += lamp_colours[lamp].rgb * facing / (1.0 + 4.0 * squared);
    }
}
