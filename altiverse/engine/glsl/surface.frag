uniform vec3 emission;
uniform vec4 fog_colour;
varying vec4 albedo;
varying vec2 veil;  // the share that fog hides, and the opacity

#ifndef VERTEX_LIT
varying vec4 surface_normal;  // and the gloss
varying vec4 to_eye;          // and the glow
varying vec3 from_sources;
varying vec3 in_shadow_map;
varying vec3 lamplight;
#ifdef TWO_SIDED
varying float mirrored;  // positive in a reflection, where fronts and backs change places
#endif
#endif

#ifdef TEXTURED
uniform sampler2D p3d_Texture0;
varying vec2 uv;
#endif

void main() {
    vec4 colour = albedo;
#ifdef TEXTURED
    colour *= texture2D(p3d_Texture0, uv);
#endif
#ifdef MASK
    if (colour.a < finish.z) discard;
#endif
#ifndef VERTEX_LIT
    vec3 normal = normalize(surface_normal.xyz);
#ifdef TWO_SIDED
    if (gl_FrontFacing == (mirrored > 0.0)) normal = -normal;
#endif
    float sun = sunlight(in_shadow_map);
    vec3 lit = shade(colour.rgb, surface_normal.w, normal, normalize(to_eye.xyz), sun, lamplight, from_sources);
    colour.rgb = mix(lit, colour.rgb, to_eye.w);
#endif
#ifndef BLEND
    colour.a = 1.0;
#endif
    gl_FragColor = vec4(mix(min(colour.rgb + emission, 1.0), fog_colour.rgb, veil.x), colour.a * veil.y);
}
