uniform vec3 backdrop;
uniform float marks;  // 1 draws a line every 25 cm, and a stronger one every metre

varying vec3 place;
varying vec3 from_eye;
varying vec3 in_shadow_map;
varying float level;

float lines(float a_metre) {
    vec2 cell = place.xz * a_metre, pixel = fwidth(cell);
    vec2 on_line = max(1.0 - abs(fract(cell + 0.5) - 0.5) / (pixel * 1.3 + 1e-5), 0.0) * max(1.0 - pixel * 5.0, 0.0);
    return max(on_line.x, on_line.y);
}

void main() {
    float dark = 0.2 * (1.0 - sunlight(in_shadow_map)) + 0.25 * (1.0 - level);
    float near = 1.0 - smoothstep(8.0, 18.0, length(from_eye));
    dark += marks * near * (0.04 + 0.12 * lines(4.0) + 0.22 * lines(1.0));
    gl_FragColor = vec4(backdrop * (1.0 - dark * vec3(1.0, 0.92, 0.75)), 1.0);
}
