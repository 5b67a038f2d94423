// One instance for each avatar that wears this primitive. See instancing.py for the layout of `crowd`.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform sampler2D crowd;
uniform vec2 crowd_texel;
uniform vec3 crowd_columns;  // where a row's tints, morph weights and rosters begin
uniform float roster;        // which roster lists this primitive's wearers
uniform float caster_detail; // 1 if faces move in the shadow map too

attribute vec4 p3d_Vertex;
attribute vec4 joints;
attribute vec4 weights;
attribute vec4 extras;  // the tint, the first morph entry, how many shape the body, and how many there are in all

#ifdef TEXTURED
attribute vec2 p3d_MultiTexCoord0;
varying vec2 uv;
#endif

#ifndef CASTER
attribute vec3 p3d_Normal;
attribute vec4 p3d_Color;
uniform vec4 base_colour;
#endif

// Panda3D keeps its textures as BGRA.
vec4 fetch(float column, float row) {
    return texture2D(crowd, (vec2(column, row) + 0.5) * crowd_texel).bgra;
}

float packed_value(float first_column, float index, float row) {
    float column = floor(index * 0.25);
    return dot(fetch(first_column + column, row), vec4(equal(vec4(index - column * 4.0), vec4(0.0, 1.0, 2.0, 3.0))));
}

#ifdef MORPHED
uniform sampler2D morphs;  // two texels an entry: the offset and the morph's index, then the change of normal
uniform vec2 morphs_texel;

void morph(float row, inout vec3 position, inout vec3 normal) {
    float line = floor(extras.y / MORPH_ENTRIES_A_LINE);
    vec2 entry = (vec2((extras.y - line * MORPH_ENTRIES_A_LINE) * 2.0, line) + 0.5) * morphs_texel;
#ifdef CASTER
    float count = caster_detail > 0.5 ? extras.w : extras.z;
#else
    float count = extras.w;
#endif
    for (float done = 0.0; done < count; done++) {
        vec4 offset = texture2D(morphs, entry).bgra;
        float weight = packed_value(crowd_columns.y, offset.w, row);
        position += weight * offset.xyz;
#ifndef CASTER
        if (weight != 0.0) normal += weight * texture2D(morphs, entry + vec2(morphs_texel.x, 0.0)).bgr;
#endif
        entry.x += 2.0 * morphs_texel.x;
    }
}
#endif

#ifdef CHANGING
// What expressions add to the material. A line has a morph and a place in `added`, and then the amount.
uniform sampler2D changes;
uniform float change_count;
varying vec3 more_emission, more_shade, more_matcap, more_rim;

void change(float row, inout vec4 colour, out vec4 moved) {
    vec4 added[6] = vec4[6](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    for (float line = 0.5; line < change_count; line++) {
        vec2 which = texture2D(changes, vec2(0.25, line / change_count)).bg;
        vec4 amount = texture2D(changes, vec2(0.75, line / change_count)).bgra;
        added[int(which.y)] += packed_value(crowd_columns.y, which.x, row) * amount;
    }
    colour = clamp(colour + added[0], 0.0, 1.0);
    more_emission = added[1].rgb;
    more_shade = added[2].rgb;
    more_matcap = added[3].rgb;
    more_rim = added[4].rgb;
    moved = vec4(1.0, 1.0, 0.0, 0.0) + added[5];
}
#endif

#ifdef OUTLINE
uniform mat4 p3d_ProjectionMatrix;
uniform sampler2D outline_map;
uniform vec3 outline;  // its width in metres, and as a share of the screen; 1 if its map is at the second coordinates
#endif

void main() {
    float row = packed_value(crowd_columns.z, roster, float(gl_InstanceIDARB));
    vec4 position = vec4(p3d_Vertex.xyz, 1.0);
#ifdef CASTER
    vec3 normal = vec3(0.0);
#else
    vec3 normal = p3d_Normal;
#endif
#ifdef MORPHED
    morph(row, position.xyz, normal);
#endif

    // The weights are sorted, so the first that is zero ends them.
    vec4 x = vec4(0.0), y = x, z = x, columns = joints * 3.0, shares = weights;
    while (shares.x > 0.0) {
        x += shares.x * fetch(columns.x, row);
        y += shares.x * fetch(columns.x + 1.0, row);
        z += shares.x * fetch(columns.x + 2.0, row);
        columns = columns.yzwx;
        shares = vec4(shares.yzw, 0.0);
    }
    position = vec4(dot(x, position), dot(y, position), dot(z, position), 1.0);
    vec4 moved = vec4(1.0, 1.0, 0.0, 0.0);
#ifndef CASTER
    vec4 shown = fetch(crowd_columns.x - 1.0, row);  // the avatar's own tint and opacity
    vec4 colour = base_colour;
#ifdef CHANGING
    change(row, colour, moved);
#endif
    colour *= p3d_Color * vec4(shown.rgb, 1.0);
    if (extras.x >= 0.0) colour.rgb *= fetch(crowd_columns.x + extras.x, row).rgb;
    normal = normalize(vec3(dot(x.xyz, normal), dot(y.xyz, normal), dot(z.xyz, normal)));
    pass_surface(position.xyz, normal, colour, finish.x, 0.0, shown.a);
#endif
#ifdef TEXTURED
    uv = p3d_MultiTexCoord0 * moved.xy + moved.zw;
#endif
#ifdef MAPS
    second_uv = second_uvs * moved.xy + moved.zw;
#endif
#ifdef MTOON
    tint = shown.rgb;
#endif
#ifdef OUTLINE
    float screen = 2.0 * (p3d_ModelViewProjectionMatrix * position).w / abs(p3d_ProjectionMatrix[1][1]);
    float width = outline.x * length(x.xyz) + outline.y * screen;
    position.xyz += normal * width * texture2D(outline_map, mix(uv, second_uv, outline.z)).g;
#endif
    gl_Position = p3d_ModelViewProjectionMatrix * position;
}
