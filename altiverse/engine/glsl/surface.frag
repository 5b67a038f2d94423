uniform vec4 fog_colour;
varying vec4 albedo;
#ifndef FINISHED
varying vec2 veil;  // the share that fog hides, and the opacity
#endif

#ifdef KEY_ONLY
const vec3 from_sources = vec3(0.0), lamplight = vec3(0.0);
#elif !defined(VERTEX_LIT)
varying vec3 from_sources;
varying vec3 in_shadow_map;
varying vec3 lamplight;
#endif
#ifndef VERTEX_LIT
varying vec4 surface_normal;  // and the gloss
varying vec4 to_eye;          // and the glow
#ifdef TWO_SIDED
varying float mirrored;  // positive in a reflection, where fronts and backs change places
#endif
#endif

#ifdef TEXTURED
uniform sampler2D p3d_Texture0;
varying vec2 uv;
#endif

#ifdef BLEND
uniform float most_alpha;  // what has more was drawn as solid
#endif
#ifdef EMISSION_MAP
uniform sampler2D emission_map;
uniform vec2 emission_use;
#endif
#ifdef FINISH_MAPS
uniform sampler2D metal_roughness_map, occlusion_map;
uniform vec2 metal_roughness_use, occlusion_use;
#endif

#ifdef FINISHED
void main() {
    gl_FragColor = albedo;
}
#else
void main() {
    vec4 colour = albedo;
#ifdef MAPS
    coordinates = vec4(uv, second_uv);
#ifdef MTOON
    scroll_coordinates();
#endif
    colour *= texture2D(p3d_Texture0, coordinates.xy);
#elif defined(TEXTURED)
    colour *= texture2D(p3d_Texture0, uv);
#endif
#ifndef VERTEX_LIT
    vec3 normal = normalize(surface_normal.xyz), eye = normalize(to_eye.xyz);
#ifdef NORMAL_MAP
    normal = bumped(normal, -to_eye.xyz);
#endif
#ifdef TWO_SIDED
    if (gl_FrontFacing == (mirrored > 0.0)) normal = -normal;
#endif
#ifdef KEY_ONLY
    const float sun = 1.0;
#else
    float sun = sunlight(in_shadow_map);
#endif
#ifdef MTOON
    vec3 exposure = toon_exposure(normal, max(dot(normal, eye), 0.0), sun, lamplight, from_sources);
    colour.rgb = mtoon(colour.rgb, normal, eye, sun, exposure);
#else
    vec3 surface = vec3(surface_normal.w, finish.w, 1.0);
#ifdef FINISH_MAPS
    vec2 both = look_up(metal_roughness_map, metal_roughness_use).gb;
    float smoothness = 1.0 - (1.0 - sqrt(surface.x)) * both.x;
    float open = clamp(mix(1.0, look_up(occlusion_map, occlusion_use).r, occlusion_use.y), 0.0, 1.0);
    surface = vec3(smoothness * smoothness, surface.y * both.y, open);
#endif
    colour.rgb = mix(shade(colour.rgb, surface, normal, eye, sun, lamplight, from_sources), colour.rgb, to_eye.w);
#endif
#endif
    vec3 glow = max(emission.rgb + more_emission, 0.0) * emission.a;
#ifdef EMISSION_MAP
    glow *= look_up(emission_map, emission_use).rgb;
#endif
    // Last, since mipmaps and tangents need a pixel's neighbours to be alive.
#ifdef MASK
    if (colour.a < finish.z) discard;
#endif
#ifdef BLEND
    if (colour.a >= most_alpha) discard;
#else
    colour.a = 1.0;
#endif
    gl_FragColor = veiled(colour, glow, fog_colour.rgb, veil);
}
#endif
