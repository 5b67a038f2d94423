"""A model for an item, whose every pixel can be foreseen."""

import io

import numpy as np
from PIL import Image

from altiverse.models.gltf.glb_writer import GlbWriter


def write_flag(path, side=1.0):
    """A square that faces +z, from x = 0 to `side`. Red and green lie above blue and a cut-out quarter."""
    glb, picture = GlbWriter(), io.BytesIO()
    quarters = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 0)]], np.uint8)
    Image.fromarray(quarters.repeat(64, 0).repeat(64, 1)).save(picture, "PNG")
    image = glb.add("images", {"bufferView": glb.view(picture.getvalue()), "mimeType": "image/png"})
    finish = {"baseColorTexture": {"index": glb.add("textures", {"source": image})}}
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    surface = {
        "attributes": {
            "POSITION": glb.accessor(np.pad(corners, ((0, 0), (0, 1))) * 2, bounded=True),
            "TEXCOORD_0": glb.accessor(corners * (1, -1) + (0, 1)),
        },
        "indices": glb.accessor(np.array([0, 1, 2, 0, 2, 3], np.uint16)),
        "material": glb.add("materials", {"pbrMetallicRoughness": finish, "alphaMode": "MASK"}),
    }
    mesh = glb.add("nodes", {"mesh": glb.add("meshes", {"primitives": [surface]}), "translation": [0, -1, 0]})
    glb.add("scenes", {"nodes": [glb.add("nodes", {"children": [mesh], "scale": [side / 2] * 3})]})
    path.write_bytes(glb.to_bytes())
    return path
