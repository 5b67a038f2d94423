// Only depth matters in a shadow map.
#ifdef TEXTURED
uniform sampler2D p3d_Texture0;
uniform vec4 finish;
varying vec2 uv;
#endif

void main() {
#ifdef TEXTURED
    if (texture2D(p3d_Texture0, uv).a < max(finish.z, 0.5)) discard;
#endif
    gl_FragColor = vec4(1.0);
}
