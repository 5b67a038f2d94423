// The first light is the key light: lighting.py sees to that.
struct p3d_LightSourceParameters {
    sampler2DShadow shadowMap;
    mat4 shadowViewMatrix;
};
uniform p3d_LightSourceParameters p3d_LightSource[1];
uniform vec3 key_direction;  // toward the light
uniform vec3 shadow_filter;  // how many samples, their radius in the map, and how far off the surface they lie (metres)

bool in_sun_map(vec3 place) {
    vec2 margin = abs(place.xy - 0.5);
    return shadow_filter.x > 0.5 && max(margin.x, margin.y) < 0.5 && place.z < 1.0;
}
