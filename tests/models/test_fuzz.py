"""Damaged files give a sound result or an AltiverseError, and nothing else."""

import copy
import json
import os
import random

import numpy as np
import pytest

from altiverse.errors import AltiverseError
from altiverse.models.export import write_glb
from altiverse.models.gltf.glb_writer import pack_glb
from altiverse.models.gltf.vrm_schema import EXTENDED_COLLIDER
from altiverse.models.loading import load_clips, load_model
from skeleton.core.humanoid import rest_pose
from tests.models.gltf.test_gltf import picture, textured
from tests.models.motion.test_motion import bvh_text, marching
from tests.models.puppets import Puppet, assert_sound, vrm1_character

ROUNDS = int(os.environ.get("ALTIVERSE_FUZZ_ROUNDS", "50"))
NUMBERS = [-1, 0, 1, 2, 3, 5, 7, 20, 255, 5121, 5126, 2**31, 2**70, -1e300, 1e300, 1e-300, 1e11, 0.5]
OTHERS = [None, True, "", "VEC4", "\0", "../x", [], {}, [0], [0, 0, 0], [0, 0, 0, 0], [[]]]


def loads_soundly(path, model=True):
    """Whether any of it loaded."""
    loaded = False
    try:
        if model:
            assert_sound(load_model(path))
            loaded = True
    except AltiverseError:
        pass
    try:
        for clip in load_clips(path).values():
            arrays = (clip.frames, clip.mask, clip.travel, clip.muscles, clip.clearance, clip.fps)
            assert all(values is None or np.isfinite(values).all() for values in arrays)
            assert clip.fps > 0 and np.allclose(np.linalg.norm(clip.frames[:, :, :-1], axis=1), 1, atol=1e-3)
            loaded = True
    except AltiverseError:
        pass
    return loaded


def mutate(document, chance):
    """Walk down at random, so that short lists such as the skins are hit as often as long ones."""
    holder, key = document, chance.choice([*document, "nodes", "nodes", "accessors"] + ["extensions", "extras"] * 2)
    if key not in holder:
        return
    while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.93:
        holder = holder[key]
        key = chance.choice(list(holder)) if isinstance(holder, dict) else chance.randrange(len(holder))
    if chance.random() < 0.2:
        del holder[key]
    else:
        numeric = isinstance(holder[key], int | float) and chance.random() < 0.9
        holder[key] = copy.deepcopy(chance.choice(NUMBERS if numeric else OTHERS))


def with_every_extension(puppet):
    glb, use, number = puppet.glb, {"index": 0, "scale": 1, "texCoord": 1}, puppet.surface["material"]
    material = glb.lists["materials"][number]
    material |= {"name": "skin", "normalTexture": use, "emissiveTexture": use, "emissiveFactor": [1, 1, 1]}
    if old := glb.root["extensions"].get("VRM"):
        old["meta"] = {"author": "Ann", "licenseName": "CC0"}
        old["firstPerson"] = {"meshAnnotations": [{"mesh": 0}], "lookAtVerticalUp": {"xRange": 90, "yRange": 10}}
        value = {"materialName": "skin", "propertyName": "_MainTex_ST", "targetValue": [1, 1, 0, 0]}
        old["blendShapeMaster"]["blendShapeGroups"][0]["materialValues"] = [value]
        numbers = {"_OutlineWidthMode": 1, "_OutlineWidth": 1, "_BlendMode": 2, "_ShadeToony": 1}
        old["materialProperties"][0] |= {"floatProperties": numbers, "textureProperties": {"_SphereAdd": 0}}
        return
    vrm, springs = glb.root["extensions"].values()
    material["extensions"] = {"VRMC_materials_mtoon": {"shadeMultiplyTexture": use, "renderQueueOffsetNumber": 1}}
    vrm["meta"] = {"authors": ["Ann"], "modification": "prohibited"}
    vrm["expressions"]["preset"]["happy"] |= {
        "materialColorBinds": [{"material": number, "type": "rimColor", "targetValue": [1, 0, 0, 1]}],
        "textureTransformBinds": [{"material": number, "scale": [1, 1], "offset": [0, 1]}],
    }
    springs["springs"][0]["center"] = 0
    springs["colliders"][0]["extensions"] = {EXTENDED_COLLIDER: {"shape": {"plane": {"normal": [0, 1, 0]}}}}
    for kind in ("roll", "aim", "rotation"):
        rule = {"VRMC_node_constraint": {"constraint": {kind: {"source": 3, "weight": 1, "rollAxis": "Y"}}}}
        puppet.attach("head", (0, 1.7, 0), mesh=puppet.cube(), extensions=rule)


def seed_file(kind, folder):
    if kind == "export":
        model = load_model(vrm1_character().save(folder / "hero.vrm"))
        write_glb(folder / "seed.glb", model, None, rest_pose(3), np.eye(3), [0, 1, 2], np.ones((3, 52)))
        return (folder / "seed.glb").read_bytes()
    puppet = vrm1_character() if kind == "vrm1" else Puppet("pigtails" if kind == "unnamed" else "smpl", named=False)
    if kind == "vrm0":
        puppet.add_morphs(["A"])
        hair = puppet.attach("head", (0, 1.7, 0), mesh=puppet.cube())
        puppet.glb.root["extensions"] = {
            "VRM": {
                "humanoid": {"humanBones": [{"bone": j.bone, "node": n} for n, j in enumerate(puppet.joints)]},
                "blendShapeMaster": {"blendShapeGroups": [{"presetName": "a", "binds": [{"mesh": 0, "index": 0}]}]},
                "secondaryAnimation": {
                    "boneGroups": [{"bones": [hair], "colliderGroups": [0], "gravityDir": {"y": -1}, "hitRadius": 1}],
                    "colliderGroups": [{"node": 5, "colliders": [{"radius": 0.1, "offset": {"x": 0}}]}],
                },
                "materialProperties": [{"shader": "VRM/MToon", "vectorProperties": {"_ShadeColor": [1, 1, 1, 1]}}],
            }
        }
    moved = {"KHR_texture_transform": {"scale": [1, 1], "rotation": 0}}
    textured(puppet, {"bufferView": puppet.glb.view(picture())}, extensions=moved)
    if kind.startswith("vrm"):
        with_every_extension(puppet)
    puppet.animate(
        marching(3), [0, 0.1, 0.2], interpolation="CUBICSPLINE", only=["hips", "leftUpperLeg", "leftUpperArm"]
    )
    return puppet.glb.to_bytes()


@pytest.mark.parametrize("kind", ["vrm1", "vrm0", "unnamed", "export"])
def test_damaged_gltf(tmp_path, kind):
    whole = seed_file(kind, tmp_path)
    end = 20 + int.from_bytes(whole[12:16], "little")
    survivors = 0
    for seed in range(ROUNDS):
        chance, document, binary = (
            random.Random(f"{kind}{seed}"),
            json.loads(whole[20:end]),
            bytearray(whole[end + 8 :]),
        )
        for _ in range(chance.choice([0, 1, 1, 2, 4])):
            mutate(document, chance)
        for _ in range(chance.choice([0, 0, 2, 30])):
            at = chance.randrange(len(binary) // 4) * 4
            binary[at : at + 4] = chance.choice([b"\xff" * 4, b"\0" * 4, b"\0\0\x80\x7f", chance.randbytes(4)])
        data = bytearray(pack_glb(document, bytes(binary)))
        if chance.random() < 0.1:
            data[chance.randrange(chance.choice([24, len(data)]))] = chance.randrange(256)
        path = tmp_path / f"{seed}.glb"
        path.write_bytes(data)
        survivors += loads_soundly(path)
        path.unlink()
    assert 0.15 * ROUNDS < survivors < 0.95 * ROUNDS  # the damage reaches deep, and is real


@pytest.mark.filterwarnings("ignore:Gimbal lock")
def test_damaged_bvh(tmp_path):
    texts = [bvh_text(marching(count), along_x=count == 4) for count in (1, 4, 12)]
    junk = [
        "",
        "{",
        "}",
        "0",
        "-1",
        "1e8",
        "1e-30",
        "nan",
        "1e999",
        "ROOT",
        "JOINT",
        "End",
        "MOTION",
        "head",
        "é\0",
        "\n",
    ]
    survivors = 0
    for seed in range(2 * ROUNDS):
        chance = random.Random(seed)
        lines = [line.split(" ") for line in chance.choice(texts).split("\n")]
        numbers = [line for line in lines if line[0] == "OFFSET" or len(line) > 9]
        for _ in range(chance.choice([1, 1, 2, 5])):
            line = chance.choice(chance.choice([lines, numbers, numbers]))
            line[chance.randrange(len(line))] = chance.choice(junk + junk[3:7] * 8)
        if chance.random() < 0.2:
            start = chance.randrange(len(lines))
            del lines[start : start + chance.choice([1, 9, 1000])]
        path = tmp_path / f"{seed}.bvh"
        path.write_text("\n".join(map(" ".join, lines)), encoding="utf-8")
        survivors += loads_soundly(path, model=False)
        path.unlink()
    assert 0.3 * ROUNDS < survivors < 1.8 * ROUNDS
