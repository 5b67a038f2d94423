"""The parts of glTF 2.0's JSON that we read. Decoding into these checks every type; indices are checked on use."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=0, le=2**40)]
Two = tuple[float, float]
Three = tuple[float, float, float]
Four = tuple[float, float, float, float]
ABSENT = -1  # which some VRM exporters also write out


class GltfProperty(Struct, rename="camel", kw_only=True):
    name: str | None = None
    extensions: dict[str, Any] = {}
    extras: Any = None


class Buffer(GltfProperty):
    byte_length: Count = 0
    uri: str | None = None


class BufferView(GltfProperty):
    buffer: int
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Count = 0


class Meshopt(BufferView, kw_only=True):
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"] = "NONE"


class Draco(GltfProperty):
    buffer_view: int
    attributes: dict[str, Count] = {}


class SparsePart(GltfProperty):
    buffer_view: int
    byte_offset: Count = 0
    component_type: Literal[5121, 5123, 5125] = 5125


class Sparse(GltfProperty):
    count: Count
    indices: SparsePart
    values: SparsePart


class Accessor(GltfProperty):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Count
    type: str
    buffer_view: int = ABSENT
    byte_offset: Count = 0
    normalized: bool = False
    sparse: Sparse | None = None


class GltfNode(GltfProperty):
    children: list[int] = []
    mesh: int = ABSENT
    skin: int = ABSENT
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Three = (0, 0, 0)
    rotation: Four = (0, 0, 0, 1)
    scale: Three = (1, 1, 1)
    weights: list[float] | None = None


class Roots(GltfProperty):
    nodes: list[int] = []


class Skin(GltfProperty):
    joints: Annotated[list[int], Meta(min_length=1)]
    inverse_bind_matrices: int = ABSENT


class GltfPrimitive(GltfProperty):
    attributes: dict[str, int]
    indices: int = ABSENT
    material: int = ABSENT
    mode: int = 4
    targets: list[dict[str, Any]] = []


class GltfMesh(GltfProperty):
    primitives: list[GltfPrimitive]
    weights: list[float] = []


class TextureUse(GltfProperty):
    index: int = ABSENT
    tex_coord: int = 0
    scale: float = 1
    strength: float = 1


class TextureTransform(GltfProperty):
    offset: Two = (0, 0)
    rotation: float = 0
    scale: Two = (1, 1)
    tex_coord: int | None = None


class Pbr(GltfProperty):
    base_color_factor: Four = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: float = 1
    roughness_factor: float = 1
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(GltfProperty):
    diffuse_factor: Four = (1, 1, 1, 1)
    diffuse_texture: TextureUse | None = None
    glossiness_factor: float = 1
    specular_glossiness_texture: TextureUse | None = None


class GltfMaterial(GltfProperty):
    pbr_metallic_roughness: Pbr = field(default_factory=Pbr)
    emissive_factor: Three = (0, 0, 0)
    emissive_texture: TextureUse | None = None
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False


class Texture(GltfProperty):
    source: int = ABSENT
    sampler: int = ABSENT


class Sampler(GltfProperty):
    mag_filter: int = 9729
    wrap_s: int = 10497
    wrap_t: int = 10497


class Image(GltfProperty):
    uri: str | None = None
    buffer_view: int = ABSENT


class Target(GltfProperty):
    path: str
    node: int = ABSENT


class Channel(GltfProperty):
    sampler: int
    target: Target


class Keys(GltfProperty):
    input: int
    output: int
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(GltfProperty):
    channels: list[Channel] = []
    samplers: list[Keys] = []


class Asset(GltfProperty):
    version: str
    copyright: Any = None


class GltfRoot(GltfProperty):
    asset: Asset
    extensions_required: list[str] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    nodes: list[GltfNode] = []
    scene: int = 0
    scenes: list[Roots] = []
    skins: list[Skin] = []
    meshes: list[GltfMesh] = []
    materials: list[GltfMaterial] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
    animations: list[Animation] = []
