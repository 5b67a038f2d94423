"""Gaps between posed meshes, from the very matrices that they are drawn with."""

import numpy as np
from scipy.spatial import cKDTree

from skeleton.core.humanoid import BONE, BONE_COUNT, subtree

_SHARES = np.array([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)]) / 4


def skin(world, avatar):
    """Points all over its triangles, the humanoid bone of each, and the way out there."""
    model, worn = world.store.model_of(avatar.row), world.store.appearances[avatar.row]
    palette = np.zeros((1, model.joint_count, 3, 4), np.float32)
    world.body.poser.write_palettes([avatar.row], model, palette)
    carriers = list(range(BONE_COUNT))
    for parent in model.joint_parents[BONE_COUNT:]:
        carriers.append(carriers[parent])
    points, bones, normals = [], [], []
    for part in (each for each in model.primitives if each.part is None or each.part in worn.parts):
        rest = np.c_[part.positions, np.ones(len(part.positions))]
        for index, weight in worn.shapes:
            if morph := part.morphs.get(index):
                rest[morph.vertices, :3] += weight * morph.offsets
        posed = np.einsum("vk,vkij,vj->vi", part.weights, palette[0, part.joints], rest)
        owners = np.array(carriers)[part.joints[np.arange(len(rest)), part.weights.argmax(1)]]
        points.append((_SHARES @ posed[part.triangles]).reshape(-1, 3))
        bones.append(owners[part.triangles[:, _SHARES.argmax(1)]].ravel())
        turned = np.einsum("vk,vkij,vj->vi", part.weights, palette[0, part.joints, :, :3], part.normals)
        normals.append((_SHARES @ turned[part.triangles]).reshape(-1, 3))
    return np.concatenate(points), np.concatenate(bones), np.concatenate(normals)


def hand(side):
    return subtree(f"{side}Hand")


def named(*bones):
    return [BONE[bone] for bone in bones]


TRUNK = named("hips", "spine", "chest", "upperChest", "leftShoulder", "rightShoulder")


def gap(one, bones, other, others):
    """The least distance between the flesh of some bones on one skin, and of some on another."""
    touched = other[0][np.isin(other[1], others)]
    tree = cKDTree(touched, balanced_tree=False, compact_nodes=False)
    return float(tree.query(one[0][np.isin(one[1], bones)][::7], eps=0.05)[0].min())


def height(own, bones, beneath):
    """The median height of some bones' flesh above the nearest of the others'. It is negative where it is buried."""
    points, under = own[0][np.isin(own[1], bones)][::23], np.isin(own[1], beneath)
    distances, nearest = cKDTree(own[0][under], balanced_tree=False, compact_nodes=False).query(points, eps=0.05)
    return float(np.median(distances * np.sign(((points - own[0][under][nearest]) * own[2][under][nearest]).sum(1))))
