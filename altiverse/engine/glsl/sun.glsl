// The first light is the key light: lighting.py sees to that.
uniform struct {
    sampler2DShadow shadowMap;
    mat4 shadowViewMatrix;
} p3d_LightSource[1];
uniform vec3 key_direction;  // toward the light
uniform vec3 shadow_filter;  // how many samples, their radius in the map, and how far off the surface they lie (metres)
