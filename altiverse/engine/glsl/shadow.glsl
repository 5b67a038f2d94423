// How much of the key light arrives: samples of the shadow map along a golden-angle spiral.
float sunlight(vec3 place) {
#ifdef ONE_SAMPLE
    return in_sun_map(place) ? shadow2D(p3d_LightSource[0].shadowMap, place).r : 1.0;
#else
    if (!in_sun_map(place)) return 1.0;
    const mat2 turn = mat2(-0.737, 0.675, -0.675, -0.737);
    // Pictures that take many samples are oversampled too: each pixel of four turns its spiral another way.
    vec2 corner = shadow_filter.x > 7.5 ? mod(floor(gl_FragCoord.xy), 2.0) * 2.0 - 1.0 : vec2(1.0);
    vec2 arm = corner * shadow_filter.y * 0.707;
    float lit = 0.0;
    for (float tap = 0.0; tap < shadow_filter.x; tap++) {
        lit += shadow2D(p3d_LightSource[0].shadowMap, place + vec3(arm * sqrt(tap / shadow_filter.x), 0.0)).r;
        arm = turn * arm;
    }
    return lit / shadow_filter.x;
#endif
}
