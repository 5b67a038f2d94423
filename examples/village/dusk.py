"""The village's light. Ursina's own shaders show shadows or lamps but not both, so the scenery has a small one."""

from ursina import AmbientLight, DirectionalLight, Entity, PointLight, Shader, Sky, Vec3, color, scene

HAZE, FOG = color.hex("#70597f"), (14, 62)

VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
attribute vec4 p3d_Vertex, p3d_Color;
varying vec3 seen, local;
varying vec4 paint;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    seen = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    local = p3d_Vertex.xyz;
    paint = p3d_Color;
}"""

SURFACE = """#version 120
uniform struct { vec4 color, position; vec3 attenuation; sampler2DShadow shadowMap; mat4 shadowViewMatrix; }
    p3d_LightSource[6];
uniform struct { vec4 ambient; } p3d_LightModel;
uniform vec4 p3d_ColorScale, haze;
uniform vec2 fog;
varying vec3 seen;
varying vec4 paint;
void main() {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    normal = faceforward(normal, seen, normal);
    float sun = shadow2DProj(p3d_LightSource[0].shadowMap,
                             p3d_LightSource[0].shadowViewMatrix * vec4(seen + normal * 0.07, 1)).r;
    vec3 light = p3d_LightModel.ambient.rgb * (0.85 + 0.15 * normal.y)
        + p3d_LightSource[0].color.rgb * sun * max(dot(normal, normalize(p3d_LightSource[0].position.xyz)), 0.0);
    for (int i = 1; i < 6; i++) {
        vec3 to = p3d_LightSource[i].position.xyz - seen;
        float far = length(to);
        light += p3d_LightSource[i].color.rgb * p3d_LightSource[i].position.w * max(dot(normal, to / far), 0.15)
            / dot(p3d_LightSource[i].attenuation, vec3(1, far, far * far));
    }
    vec4 own = paint * p3d_ColorScale;
    float lost = clamp((length(seen) - fog.x) / (fog.y - fog.x), 0.0, 1.0);
    gl_FragColor = vec4(mix(own.rgb * min(light, 1.25), haze.rgb, lost), own.a);
}"""

SKY = """#version 120
uniform vec4 haze;
varying vec3 local;
void main() {
    float up = normalize(local).y;
    vec3 low = mix(haze.rgb, vec3(0.9, 0.52, 0.4), smoothstep(0.0, 0.09, up));
    gl_FragColor = vec4(mix(low, vec3(0.16, 0.18, 0.38), smoothstep(0.05, 0.33, up)), 1);
}"""

LIT = Shader(language=Shader.GLSL, vertex=VERTEX, fragment=SURFACE, default_input={"haze": HAZE, "fog": FOG})


def fall() -> None:
    """Night begins to fall. The avatars take this sun, ambient light and fog by themselves."""
    sky = Shader(language=Shader.GLSL, vertex=VERTEX, fragment=SKY, default_input={"haze": HAZE})
    Sky(shader=sky).hide(0b0001)  # it casts no shadow
    sun = DirectionalLight(shadow_map_resolution=(2048, 2048))
    sun.color = color.hex("#9c6340")  # Ursina 8 ignores it as an argument
    sun.look_at(Vec3(-1, -0.5, 0.75))
    AmbientLight(color=color.hex("#535a8c"))
    scene.fog_color, scene.fog_density = HAZE, FOG


def lamp(position: tuple, parent: Entity = scene) -> None:
    light = PointLight(parent=parent, position=position, color=color.hex("#ffa552"))
    light.find("**/+PointLight").node().attenuation = (0.7, 0, 0.16)  # Ursina's own never fades with distance
