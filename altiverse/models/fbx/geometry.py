"""FBX geometry as glTF meshes: a primitive for each material, and a vertex for each distinct corner."""

import numpy as np

from altiverse.models.fbx.objects import FbxObject
from altiverse.models.fbx.polygons import triangulate
from altiverse.models.fbx.records import FbxRecord, damaged
from altiverse.models.fbx.shading import Shading
from altiverse.models.fbx.shapes import MorphTarget, channels_of, morph_targets
from altiverse.models.fbx.skins import Skins
from altiverse.models.fbx.takes import Morphs, percent_of
from altiverse.models.fbx.transforms import FbxNode
from altiverse.models.files import Budget
from altiverse.models.gltf.colours import to_linear
from altiverse.models.gltf.glb_writer import GlbWriter, Json
from altiverse.models.gltf.meshes import Indices, apply
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import unit


class Polygons:
    """A geometry's control points and triangles, and the layers of values on them."""

    def __init__(self, geometry: FbxObject, budget: Budget) -> None:
        self.record, self.name = geometry.record, geometry.name
        self.points = self.record.child("Vertices").floats(3)
        listed = self.record.child("PolygonVertexIndex").integers()
        budget.spend(2**14 + 48 * len(listed) + 64 * len(self.points))
        self.corners = np.where(listed < 0, ~listed, listed)  # a polygon's last is written as its complement
        if self.corners.max(initial=-1) >= len(self.points) or not (np.abs(self.points) < 1e12).all():
            raise damaged("a polygon uses a vertex that is missing or not finite")
        lasts = np.union1d(np.flatnonzero(listed < 0), [len(listed) - 1])
        self.sizes = np.asarray(np.diff(lasts, prepend=-1), np.int64)
        self.triangles, self.polygons = triangulate(self.points[self.corners], self.sizes, budget)

    def layer(self, element: FbxRecord, values: str, width: int) -> Doubles | None:
        """A value for each corner. None if the layer is absent or does not fit."""
        table, mapping = element.child(values).floats(width), element.child("MappingInformationType").text()
        if mapping == "ByPolygonVertex":
            rows = np.arange(len(self.corners))
        elif mapping == "ByPolygon":
            rows = np.repeat(np.arange(len(self.sizes)), self.sizes)
        else:
            rows = self.corners * (mapping != "AllSame")
        indices = next((child.integers() for child in element.children if child.name.endswith("Index")), None)
        if indices is not None and len(indices) and element.child("ReferenceInformationType").text() != "Direct":
            if rows.max() >= len(indices):
                return None
            rows = np.maximum(indices[rows], 0)  # -1 marks a corner with no value
        return np.nan_to_num(table[rows], posinf=0, neginf=0) if rows.max() < len(table) else None

    def uvs(self, name: str) -> Doubles | None:
        """The set of that name, or else the first, with v running down."""
        sets = list(self.record.all("LayerElementUV"))
        named = [each for each in sets if each.child("Name").text() == name]
        uvs = self.layer((named or sets)[0], "UV", 2) if sets else None
        return None if uvs is None else uvs * (1, -1) + (0, 1)

    def material_slots(self) -> Indices:
        """For each triangle."""
        element = self.record.child("LayerElementMaterial")
        slots = element.child("Materials").integers()
        if element.child("MappingInformationType").text() == "AllSame" or len(slots) < len(self.sizes):
            return np.full(len(self.polygons), slots[0] if len(slots) else 0)
        return slots[self.polygons]


class FbxMeshes:
    """With no `shading`, only what a clip needs: the bare surface, and the names of its morphs."""

    def __init__(self, glb: GlbWriter, budget: Budget, skins: Skins, shading: Shading | None) -> None:
        self.glb, self.budget, self.skins, self.shading = glb, budget, skins, shading
        self.morphs: Morphs = {}

    def attach(self, number: int, node: FbxNode) -> Json:
        """What the glTF node needs to show its mesh, if it has one."""
        geometry = next(iter(node.model.sources("Geometry", "Mesh")), None)
        if geometry is None or not len((polygons := Polygons(geometry, self.budget)).triangles):
            return {}
        placing = node.from_own_space @ node.geometric
        linear, points = placing[:3, :3], apply(placing, polygons.points)
        normal_turn = np.linalg.pinv(linear) * np.cbrt(abs(np.linalg.det(linear)))
        by_point, entry = {"POSITION": points}, {}
        if skinned := self.skins.skin(geometry, number, points):
            entry["skin"], slots, weights = skinned
            for group in range(slots.shape[1] // 4):
                by_point[f"JOINTS_{group}"] = slots[:, 4 * group :][:, :4].astype(np.uint16)
                by_point[f"WEIGHTS_{group}"] = weights[:, 4 * group :][:, :4]
        triangles = polygons.triangles[:, ::-1] if np.linalg.det(linear) < 0 else polygons.triangles
        if self.shading is None:
            named: list[tuple[str, FbxObject | None]] = list(channels_of(geometry))
            self.budget.spend(256 * len(named))
            primitives = [self._primitive(polygons, triangles, by_point, {}, [])]
        else:
            targets = list(morph_targets(geometry, polygons.points, polygons.corners[polygons.triangles], self.budget))
            for target in targets:
                target.changes[:] = np.hstack([target.changes[:, :3] @ linear.T, target.changes[:, 3:] @ normal_turn])
            named = [(target.name, target.channel) for target in targets]
            normals = polygons.layer(geometry.record.child("LayerElementNormal"), "Normals", 3)
            shared = {} if normals is None else {"NORMAL": unit(normals @ normal_turn)}
            materials, slots = node.model.sources("Material"), polygons.material_slots()
            slots = np.where((slots >= 0) & (slots < len(materials)), slots, 0)
            primitives = []
            for slot in np.unique(slots).tolist():
                by_corner, material = self._dressed(polygons, materials[slot] if materials else None, self.shading)
                part = self._primitive(polygons, triangles[slots == slot], by_point, shared | by_corner, targets)
                primitives.append(part | material)
        self.morphs[number] = [channel for _, channel in named]
        mesh = {
            "name": node.model.name,
            "primitives": primitives,
            "weights": [percent_of(channel) / 100 if channel else 0.0 for _, channel in named],
            "extras": {"targetNames": [name for name, _ in named]},
        }
        return entry | {"mesh": self.glb.add("meshes", mesh)}

    def _dressed(
        self, polygons: Polygons, source: FbxObject | None, shading: Shading
    ) -> tuple[dict[str, Doubles], Json]:
        self.budget.spend(2**14 + len(polygons.corners))
        material = source and shading.material(source)
        by_corner = {}
        for number, name in enumerate(material.uv_sets if material else ()):
            if (uvs := polygons.uvs(name)) is not None:
                by_corner[f"TEXCOORD_{number}"] = uvs
        # Beside a texture, vertex colours are masks for some game's shader, and the modeller never saw them.
        if not (material and material.textured):
            colours = polygons.layer(polygons.record.child("LayerElementColor"), "Colors", 4)
            if colours is not None and colours[:, :3].any() and colours[:, :3].min() < 1:
                by_corner["COLOR_0"] = to_linear(colours[:, :3])
        return by_corner, {"material": material.index} if material else {}

    def _primitive(
        self,
        polygons: Polygons,
        triangles: Indices,
        by_point: dict[str, Doubles],
        by_corner: dict[str, Doubles],
        targets: list[MorphTarget],
    ) -> Json:
        glb, corners = self.glb, triangles.ravel()
        columns = [polygons.corners[corners, None], *(np.round(each[corners], 4) + 0.0 for each in by_corner.values())]
        keys = np.ascontiguousarray(np.hstack(columns), np.float32)
        _, firsts, indices = np.unique(keys.view(f"V{keys[0].nbytes}")[:, 0], return_index=True, return_inverse=True)
        order = np.argsort(polygons.corners[corners[firsts]], kind="stable")  # the modeller's order
        corners, indices = corners[firsts[order]], np.argsort(order)[indices]
        points = polygons.corners[corners]
        attributes = {name: glb.accessor(values[points]) for name, values in by_point.items()}
        attributes |= {name: glb.accessor(values[corners]) for name, values in by_corner.items()}
        self.budget.spend(len(targets) * (256 + len(points)))
        morphs = [self._morph(target, points) for target in targets]
        return {"attributes": attributes, "indices": glb.accessor(indices.astype(np.uint32)), "targets": morphs}

    def _morph(self, target: MorphTarget, points: Indices) -> Json:
        if not len(target.points):
            return {}
        places = np.minimum(np.searchsorted(target.points, points), len(target.points) - 1)
        rows = np.flatnonzero(target.points[places] == points)
        if not len(rows):
            return {}
        changes = target.changes[places[rows]]
        return {
            "POSITION": self.glb.sparse_unbounded(len(points), rows, changes[:, :3]),
            "NORMAL": self.glb.sparse_unbounded(len(points), rows, changes[:, 3:]),
        }
