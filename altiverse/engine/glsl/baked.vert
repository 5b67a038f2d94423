uniform mat4 p3d_ModelViewProjectionMatrix;
attribute vec4 p3d_Vertex;

#ifdef TEXTURED
attribute vec2 p3d_MultiTexCoord0;
varying vec2 uv;
#else
attribute vec4 p3d_Color;
varying vec4 baked;
#endif

#ifdef SHADOWED
uniform mat4 p3d_ModelViewMatrix;
varying vec3 in_shadow_map;
#endif

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
#ifdef TEXTURED
    uv = p3d_MultiTexCoord0;
#else
    baked = p3d_Color;
#endif
#ifdef SHADOWED
    in_shadow_map = (p3d_LightSource[0].shadowViewMatrix * (p3d_ModelViewMatrix * p3d_Vertex)).xyz;
#endif
}
