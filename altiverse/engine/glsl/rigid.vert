// Items and other plain shapes.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec4 p3d_ColorScale;

attribute vec4 p3d_Vertex;
attribute vec3 p3d_Normal;
attribute vec4 p3d_Color;
attribute vec2 polish;  // gloss and glow

#ifdef TEXTURED
attribute vec2 p3d_MultiTexCoord0;
varying vec2 uv;
#endif

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vec3 normal = normalize(mat3(p3d_ModelMatrix) * p3d_Normal);
    pass_surface((p3d_ModelMatrix * p3d_Vertex).xyz, normal, p3d_Color, polish.x, polish.y, p3d_ColorScale.a);
#ifdef TEXTURED
    uv = p3d_MultiTexCoord0;
#endif
#ifdef MAPS
    second_uv = second_uvs;
#endif
#ifdef MTOON
    tint = vec3(1.0);
#endif
}
