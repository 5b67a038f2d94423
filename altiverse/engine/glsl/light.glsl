// Soft portrait lighting: a wrapped key, a hemisphere and a fill from the eye, and a rim.
// Light adds up linearly and sRGB is taken to be its square root, which is near enough and far cheaper.
uniform vec3 key_colour;
uniform vec3 sky_colour;
uniform vec3 ground_colour;
uniform vec3 fill_colour;
uniform vec3 rim_colour;
uniform vec4 finish;  // gloss, warmth, the alpha cutoff, and metal
uniform vec3 toon_shade;
uniform vec4 emission;  // and what multiplies it

// A software renderer pays for every line at every pixel, so what is known to do nothing is left out:
// KEY_ONLY has no shadows, lamps, fog or lights of the game's. DRY has a gloss of 0.7 at most.
// FINISHED has its last colour at each vertex.
#if defined(VERTEX_LIT) && !defined(TEXTURED) && !defined(MASK) && !defined(CHANGING)
#define FINISHED
#endif

// The game's own lights add up as they do on an Entity: in the screen's colours.
uniform vec3 ambient_colour;
uniform vec3 sun_colour;

vec3 game_light(vec3 normal, float toward_eye, float key, vec3 from_sources) {
    // Ambient light is given a little shape, or a face in it would be a flat patch.
    return ambient_colour * (0.8 + 0.1 * normal.y + 0.25 * toward_eye) + sun_colour * key + from_sources;
}

// How bright a toon material is, whichever way it faces.
vec3 toon_exposure(vec3 normal, float toward_eye, float sun, vec3 lamplight, vec3 from_sources) {
    vec3 exposure = sqrt(min(key_colour * 0.6 + sky_colour + fill_colour + lamplight * 0.5, 1.0));
    return min(exposure + game_light(normal, toward_eye, 0.4 + 0.4 * sun, from_sources), 1.0);
}

// `surface` is its gloss, its metal, and how much of the light from all around reaches it.
vec3 shade(vec3 colour, vec3 surface, vec3 normal, vec3 eye, float sun, vec3 lamplight, vec3 from_sources) {
    float toward_key = dot(normal, key_direction), toward_eye = clamp(dot(normal, eye), 0.0, 1.0);
    float edge = 1.0 - toward_eye;
#if defined(UNLIT)
    return colour;
#elif defined(TOON)
    vec3 exposure = toon_exposure(normal, toward_eye, sun, lamplight, from_sources);
    float bright = smoothstep(-0.1, 0.1, toward_key) * (0.4 + 0.6 * sun);
    return colour * (mix(toon_shade, vec3(1.0), bright) * exposure + rim_colour * 0.14 * smoothstep(0.55, 0.95, edge));
#else
    float gloss = surface.x, warmth = finish.y;
    float key = smoothstep(-0.25 - 0.15 * warmth, 1.05, toward_key) * mix(0.12 + 0.2 * warmth, 1.0, sun);
    vec3 around = mix(ground_colour, sky_colour, normal.y * 0.5 + 0.5) + fill_colour * toward_eye + lamplight;
    // Light that has passed through skin comes out red: in its shadows, and most where they begin.
    around *= mix(vec3(1.0), vec3(1.22, 0.90, 0.78), warmth * (1.0 - key));
    vec3 light = around * surface.z + key_colour * (key + warmth * key * (1.0 - key) * vec3(0.3, 0.0, -0.08));
#ifndef KEY_ONLY
    light = sqrt(light) + game_light(normal, toward_eye, key, from_sources) * mix(sqrt(surface.z), 1.0, 0.5 * key);
    light *= light;
#endif
    vec3 rim = rim_colour * edge * edge * edge * (0.55 + 0.45 * normal.y) * (1.0 - 0.6 * key) * surface.z;

    // Wet surfaces also catch a light beside the eye, so that eyes sparkle wherever the key is.
#if defined(DRY) || defined(VERTEX_LIT)
    const float wet = 0.0;
    vec3 source = key_direction;
#else
    float wet = smoothstep(0.7, 1.0, gloss);
    vec3 source = normalize(mix(key_direction, eye + vec3(0.0, 0.35, 0.0) + 0.5 * key_direction, wet));
#endif
    float sharpness = exp2(3.0 + 6.0 * gloss);
    float glint = pow(max(dot(normal, normalize(source + eye)), 0.0), sharpness);
    glint *= mix(0.006 + gloss * (0.06 + 0.15 * gloss), 1.1 * gloss, wet) * max(key, wet);

    vec3 linear = colour * colour * (light + rim) + rim * 0.06 + glint * min(3.0 * light, 1.0);
#ifdef METALLIC
    // Metal has no colour but what it mirrors: here a bright sky over a dark ground, and the key.
    vec3 mirrored = reflect(-eye, normal);
    float blur = 1.05 - sqrt(gloss), spot = pow(max(dot(mirrored, key_direction), 1e-4), 1.5 / (blur * blur));
    float seen = mix(0.15 + 0.3 * blur, 0.9, smoothstep(-blur, blur, mirrored.y)) + spot * sun * (2.4 - 2.0 * blur);
    linear = mix(linear, colour * colour * (light * seen + rim) + rim * 0.06, surface.y);
#endif
    vec3 excess = max(linear - 0.75, 0.0);
    return sqrt(linear - excess + excess / (1.0 + 3.2 * excess));
#endif
}

// `veil` is the share that fog hides, and the opacity.
vec4 veiled(vec4 colour, vec3 glow, vec3 fog, vec2 veil) {
    return vec4(mix(min(sqrt(colour.rgb * colour.rgb + glow * glow), 1.0), fog, veil.x), colour.a * veil.y);
}
