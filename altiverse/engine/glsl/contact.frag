varying vec2 across;
varying float strength;

void main() {
    float inside = max(1.0 - dot(across, across), 0.0);
    gl_FragColor = vec4(0.04, 0.02, 0.04, 0.42 * strength * inside * inside * inside);
}
