// Items and other plain shapes. A vertex's alpha is 1 where it is lit and 0 where it glows.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec4 p3d_ColorScale;

attribute vec4 p3d_Vertex;
attribute vec3 p3d_Normal;
attribute vec4 p3d_Color;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    pass_surface(p3d_ModelMatrix * p3d_Vertex, normalize(mat3(p3d_ModelMatrix) * p3d_Normal), p3d_Color * p3d_ColorScale);
}
