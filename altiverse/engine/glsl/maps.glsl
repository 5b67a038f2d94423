// A material's maps besides its colour. Beside each, x is 1 if it is read at the second coordinates, and y its strength.
#ifdef MAPS
varying vec2 second_uv;
vec4 coordinates = vec4(0.0);  // both sets, which main fills in

vec4 look_up(sampler2D map, vec2 use) {
    return texture2D(map, mix(coordinates.xy, coordinates.zw, use.x));
}
#endif

#ifdef CHANGING
varying vec3 more_emission, more_shade, more_matcap, more_rim;
#else
const vec3 more_emission = vec3(0.0), more_shade = vec3(0.0), more_matcap = vec3(0.0), more_rim = vec3(0.0);
#endif

#ifdef NORMAL_MAP
uniform sampler2D normal_map;
uniform vec2 normal_use;

// The tangents come from how the coordinates run across the triangle, so they follow skins, morphs and mirrored maps.
vec3 bumped(vec3 normal, vec3 place) {
    vec2 at = mix(coordinates.xy, coordinates.zw, normal_use.x), across = dFdx(at), up = dFdy(at);
    vec3 sideways = dFdx(place), upward = dFdy(place);
    float turn = sign(across.x * up.y - across.y * up.x);
    vec3 along_u = (sideways * up.y - upward * across.y) * turn, along_v = (upward * across.x - sideways * up.x) * turn;
    along_u -= normal * dot(normal, along_u);
    along_u *= inversesqrt(max(dot(along_u, along_u), 1e-36));
    vec3 green = cross(normal, along_u);  // up the picture, which is against v
    green *= -sign(dot(green, along_v));
    vec3 slope = texture2D(normal_map, at).xyz * 2.0 - 1.0;
    return normalize((along_u * slope.x + green * slope.y) * normal_use.y + normal * max(slope.z, 0.01));
}
#endif

#ifdef MTOON
uniform sampler2D shade_map, shift_map, matcap_map, rim_map, scroll_map;
uniform vec2 shade_use, shift_use, rim_use, scroll_use;
uniform vec3 shade_factor, matcap_factor;
uniform vec3 rim_factor;    // or an outline's colour
uniform vec2 shade_ramp;    // its shift, and half its width
uniform vec3 rim_shape;     // its power, its lift, and how far it is lit, or else an outline is
uniform vec3 scroll;
uniform float clock;
varying vec3 tint;

void scroll_coordinates() {
    vec3 moved = scroll * clock * look_up(scroll_map, scroll_use).b;
    mat2 turn = mat2(cos(moved.z), -sin(moved.z), sin(moved.z), cos(moved.z));
    coordinates = vec4(turn * (coordinates.xy - 0.5), turn * (coordinates.zw - 0.5)) + 0.5 + moved.xyxy;
}

// A quarter of the light is taken to be ambient, which in MToon falls on the lit colour.
vec3 mtoon(vec3 colour, vec3 normal, vec3 eye, float sun, vec3 exposure) {
    float facing = dot(normal, key_direction) + shade_ramp.x + look_up(shift_map, shift_use).r * shift_use.y;
    float bright = clamp(0.5 + 0.5 * facing / shade_ramp.y, 0.0, 1.0) * (0.4 + 0.6 * sun);
    vec3 dark = max(shade_factor + more_shade, 0.0) * look_up(shade_map, shade_use).rgb * tint;
    vec3 linear = mix(dark * dark, colour * colour, 0.25 + 0.75 * bright) * exposure * exposure;
    vec3 edge = max(rim_factor + more_rim, 0.0) * tint;
#ifdef OUTLINE
    return edge * sqrt(mix(vec3(1.0), linear, rim_shape.z));
#else
    vec3 right = normalize(vec3(-eye.z, 0.0, eye.x + 1e-6));
    vec2 on_ball = vec2(dot(right, normal), dot(cross(eye, right), normal)) * 0.495 + 0.5;
    vec3 matcap = max(matcap_factor + more_matcap, 0.0) * texture2D(matcap_map, on_ball).rgb * tint;
    float fresnel = pow(clamp(1.0 - dot(normal, eye) + rim_shape.y, 1e-5, 1.0), rim_shape.x);
    vec3 share = look_up(rim_map, rim_use).rgb * mix(vec3(1.0), exposure, rim_shape.z);
    return sqrt(linear + (matcap * matcap + edge * edge * fresnel) * share * share);
#endif
}
#endif
