uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ModelMatrix;

attribute vec4 p3d_Vertex;
attribute vec3 p3d_Normal;

varying vec3 place;
varying vec3 from_eye;
varying vec3 in_shadow_map;
varying float level;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    place = (p3d_ModelMatrix * p3d_Vertex).xyz;
    from_eye = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    in_shadow_map = (p3d_LightSource[0].shadowViewMatrix * vec4(from_eye, 1.0)).xyz;
    level = p3d_Normal.y;
}
