// Scenery whose light is already in its colours. Alpha is the share of that light which a moving shadow takes away.
#ifdef TEXTURED
uniform sampler2D p3d_Texture0;
varying vec2 uv;
#else
varying vec4 baked;
#endif

#ifdef SHADOWED
varying vec3 in_shadow_map;
#endif

void main() {
#ifdef TEXTURED
    vec4 baked = texture2D(p3d_Texture0, uv);
#endif
    vec3 colour = baked.rgb;
#ifdef SHADOWED
    colour *= 1.0 - baked.a * (1.0 - sunlight(in_shadow_map));
#endif
    gl_FragColor = vec4(colour, 1.0);
}
