"""An FBX file as a glTF document."""

from pathlib import Path

from altiverse.errors import log
from altiverse.models.fbx.geometry import FbxMeshes
from altiverse.models.fbx.objects import FbxFile
from altiverse.models.fbx.pictures import FbxPictures
from altiverse.models.fbx.records import damaged, read_records
from altiverse.models.fbx.shading import Shading
from altiverse.models.fbx.skins import Skins
from altiverse.models.fbx.takes import Takes
from altiverse.models.fbx.transforms import Hierarchy
from altiverse.models.files import Budget
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.glb_writer import GlbWriter, Json
from altiverse.models.picture_search import PictureSearch


def read_fbx(path: Path, data: bytes, motion: bool, alone: bool = False, siblings: bool = True) -> Document:
    """For `motion`, takes are sampled and materials left out. Otherwise takes are only named."""
    file, glb, budget = FbxFile(read_records(data, Budget())), GlbWriter(), Budget()
    budget.spend(2**15 * len(file.all("Model")))
    hierarchy = Hierarchy(file)
    if not all((abs(matrix) < 1e12).all() for matrix in hierarchy.world({})):
        raise damaged("its nodes have absurdly large transforms")
    search = None if alone else PictureSearch(path, siblings)
    skins, pictures = Skins(file, hierarchy, glb, budget), FbxPictures(file, search, glb)
    shading = None if motion else Shading(file, pictures, glb)
    meshes = FbxMeshes(glb, budget, skins, shading)
    hidden: set[int] = set()
    for number, (node, local) in enumerate(zip(hierarchy.nodes, hierarchy.local({}), strict=True)):
        entry: Json = {"name": node.model.name, "matrix": local.T.ravel().tolist(), "children": []}
        if node.parent >= 0:
            siblings = glb.lists["nodes"][node.parent]["children"]
            if node.parent in hidden or (siblings and hierarchy.nodes[node.parent].model.subkind == "LodGroup"):
                hidden.add(number)
            siblings.append(number)
        if number in hidden or not node.model.number("Visibility", 1):
            entry["extensions"] = {"KHR_node_visibility": {"visible": False}}
        glb.add("nodes", entry | meshes.attach(number, node))
    if motion and not glb.lists["skins"] and not glb.lists["meshes"]:
        skins.add_bare_skeleton()
    Takes(file, hierarchy, glb, budget).write(meshes.morphs if motion else None)

    document = Document(path, data, converted=glb, alone=alone)
    version = file.header.child("FBXVersion").integer()
    document.format = f"FBX {version / 1000:.1f}" if version else "FBX"
    for picture in pictures.fetched.values():
        document.digest.update(picture)
    if shading and shading.problems:
        document.notes += [f"drawn without a texture: {problem}" for problem in shading.problems]
        more = f" (and {len(shading.problems) - 1} more)" * (len(shading.problems) > 1)
        log.warning("%s: drawn without a texture: %s%s", path, next(iter(shading.problems)), more)
    return document
