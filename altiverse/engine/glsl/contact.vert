// A soft dark patch under each avatar. Row i of `patches` holds its middle and its radius, and then its strength.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform sampler2D patches;
uniform float patch_rows;

attribute vec4 p3d_Vertex;
varying vec2 across;
varying float strength;

void main() {
    float row = (float(gl_InstanceIDARB) + 0.5) / patch_rows;
    vec4 spot = texture2D(patches, vec2(0.25, row)).bgra;
    strength = texture2D(patches, vec2(0.75, row)).b * (1.0 - fog_at(spot.xyz));
    across = p3d_Vertex.xz;
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(spot.xyz + p3d_Vertex.xyz * spot.w, 1.0);
}
