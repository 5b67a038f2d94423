"""A character that holds square cards in front of its chest, each with a material of its own."""

import io

import numpy as np
from PIL import Image

from tests.models.puppets import Puppet

MIDDLE = (0, 1.2, 0.5)
UNLIT = {"KHR_materials_unlit": {}}


class CardHolder(Puppet):
    def __init__(self, version=None):
        """`version` makes it a VRM 0 or 1. Either faces +z here."""
        super().__init__()
        bones = {joint.bone: node for node, joint in enumerate(self.joints) if joint.bone}
        self.vrm = {"humanoid": {"humanBones": {bone: {"node": node} for bone, node in bones.items()}}}
        if version == 0:
            listed = [{"bone": bone, "node": node} for bone, node in bones.items() if "Thumb" not in bone]
            self.vrm = {"humanoid": {"humanBones": listed}, "materialProperties": []}
        if version is not None:
            self.glb.root["extensions"] = {("VRM", "VRMC_vrm")[version]: self.vrm}

    def texture(self, pixels, **use):
        """From rows of colours, or a picture."""
        file = io.BytesIO()
        picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.array(pixels, np.uint8))
        picture.save(file, "PNG", compress_level=1)
        image = self.glb.add("images", {"bufferView": self.glb.view(file.getvalue()), "mimeType": "image/png"})
        sampler = self.glb.add("samplers", {"magFilter": 9728})
        return {"index": self.glb.add("textures", {"source": image, "sampler": sampler}), **use}

    def card(self, colour=(1, 1, 1, 1), pbr=None, bone="chest", forward=0.0, mirrored=False, more=None, **material):
        """Returns its node. Its picture is upright and the right way round to someone who faces it."""
        glb, corners = self.glb, np.array([(0, 0), (0, 1), (1, 1), (1, 0)], float)
        pbr = {"baseColorFactor": list(colour), "metallicFactor": 0, **(pbr or {})}
        attributes = {
            "POSITION": glb.accessor(np.pad((corners - 0.5) * (1, -1), ((0, 0), (0, 1))), bounded=True),
            "NORMAL": glb.accessor(np.tile([0.0, 0, 1], (4, 1))),
            "TEXCOORD_0": glb.accessor(np.abs(corners - (mirrored, 0))),
            **{name: glb.accessor(np.tile(np.array(row, float), (4, 1))) for name, row in (more or {}).items()},
        }
        surface = {"attributes": attributes, "indices": glb.accessor(np.array([0, 1, 2, 0, 2, 3], np.uint8))}
        surface["material"] = glb.add("materials", {"pbrMetallicRoughness": pbr, **material})
        return self.attach(bone, np.add(MIDDLE, (0, 0, forward)), mesh=glb.add("meshes", {"primitives": [surface]}))
