// What every lit vertex hands to surface.frag, in world space. What is drawn small is lit here instead.
uniform mat4 p3d_ViewMatrixInverse;
uniform vec4 lamp_places[LAMPS];  // and how far each reaches
uniform vec4 lamp_colours[LAMPS];
uniform float source_count;
uniform vec4 sources[4 * LIGHTS];  // the place; the colour and a spot's exponent; the falloff; a cone's axis and cosine

#ifdef MAPS
attribute vec2 second_uvs;
varying vec2 second_uv;
#endif
#ifdef MTOON
varying vec3 tint;  // of all of it, shade included
#endif

varying vec4 albedo;
#ifndef FINISHED
varying vec2 veil;
#endif
#if !defined(VERTEX_LIT) && !defined(KEY_ONLY)
varying vec3 from_sources;
varying vec3 in_shadow_map;
varying vec3 lamplight;
#endif
#ifndef VERTEX_LIT
varying vec4 surface_normal;
varying vec4 to_eye;
#ifdef TWO_SIDED
varying float mirrored;
#endif
#endif

vec3 lamps_on(vec3 position, vec3 normal) {
    vec3 light = vec3(0.0);
    for (int lamp = 0; lamp < LAMPS; lamp++) {
        vec3 away = (lamp_places[lamp].xyz - position) / lamp_places[lamp].w;
        float squared = dot(away, away) + 1e-6;
        float facing = max(dot(normal, away) * inversesqrt(squared) * 0.7 + 0.3, 0.0);
        light += lamp_colours[lamp].rgb * facing / (1.0 + 4.0 * squared);
    }
    return light;
}

// The game's point lights and spots, by OpenGL's own rules.
vec3 sources_on(vec3 position, vec3 normal) {
    vec3 light = vec3(0.0);
    // A loop of fixed length would be unrolled, and a software renderer would pay for every turn of it.
    for (int source = 0; source < int(source_count); source++) {
        vec4 place = sources[4 * source], colour = sources[4 * source + 1], cone = sources[4 * source + 3];
        vec3 away = place.xyz - position * place.w;
        float far = length(away) + 1e-6, on_axis = -dot(away, cone.xyz) / far;
        float beam = cone.w < -1.0 ? 1.0 : step(cone.w, on_axis) * pow(max(on_axis, 1e-6), colour.w);
        float facing = max(dot(normal, away) / far * 0.92 + 0.08, 0.0);
        light += colour.rgb * beam * facing / max(dot(sources[4 * source + 2].xyz, vec3(1.0, far, far * far)), 1e-4);
    }
    return clamp(light, 0.0, 4.0);
}

void pass_surface(vec3 position, vec3 normal, vec4 colour, float gloss, float glow, float opacity) {
#ifdef KEY_ONLY
    veil = vec2(0.0, opacity);
#elif !defined(FINISHED)
    veil = vec2(fog_at(position), opacity);
#endif
    vec3 eye = p3d_ViewMatrixInverse[3].xyz - position;
    vec3 lifted = position + (normal + key_direction) * shadow_filter.z;
    vec3 place = (p3d_LightSource[0].shadowViewMatrix * (p3d_ViewMatrix * vec4(lifted, 1.0))).xyz;
#ifdef VERTEX_LIT
    float sun = in_sun_map(place) ? shadow2D(p3d_LightSource[0].shadowMap, place).r : 1.0;
    vec3 lamps = lamps_on(position, normal), surface = vec3(min(gloss, 0.5), finish.w, 1.0);
    vec3 lit = shade(colour.rgb, surface, normal, normalize(eye), sun, lamps, sources_on(position, normal));
    albedo = vec4(mix(lit, colour.rgb, glow), colour.a);
#ifdef FINISHED
    vec3 emitted = max(emission.rgb, 0.0) * emission.a;
    albedo = veiled(vec4(albedo.rgb, 1.0), emitted, fog_colour.rgb, vec2(fog_at(position), opacity));
#endif
#else
    albedo = colour;
    surface_normal = vec4(normal, gloss);
    to_eye = vec4(eye, glow);
#ifndef KEY_ONLY
    from_sources = sources_on(position, normal);
    in_shadow_map = place;
    lamplight = lamps_on(position, normal);
#endif
#ifdef TWO_SIDED
    mirrored = dot(cross(p3d_ViewMatrix[0].xyz, p3d_ViewMatrix[1].xyz), p3d_ViewMatrix[2].xyz);
#endif
#endif
}
