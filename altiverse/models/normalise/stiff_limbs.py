"""Elbows, knees, wrists and ankles for a figure with one joint in a limb. They move no flesh: the limb stays stiff."""

import numpy as np

from altiverse.models.gltf import schema
from altiverse.models.gltf.scene import Scene
from skeleton.core.humanoid import SIDES, Doubles
from skeleton.retarget.joint_tree import Tree
from skeleton.retarget.matrices import size, snapped

# The roles of a limb's only joint, of the joint that it lacks and of its end, and the names of those that are added.
_LIMBS = (
    (("leg", "upperleg"), "lowerleg", "foot", "knee", "ankle"),
    (("arm", "upperarm"), "lowerarm", "hand", "elbow", "wrist"),
)
_END = 0.85  # of the limb's length; the rest is foot or hand


def with_limb_joints(scene: Scene, tree: Tree, nodes: list[int]) -> Scene:
    """The scene, with nodes added where the `tree` of these `nodes` has such limbs."""
    added: list[tuple[int, str, Doubles]] = []
    for roles, lacking, tip, hinge_name, end_name in _LIMBS:
        tops = [_only_joint(tree, side, roles, lacking, tip) for side in range(2)]
        reaches = [None if top is None else _reach(tree, top, tip) for top in tops]
        if reaches[0] is None or reaches[1] is None:
            continue
        for side, top, reach in zip(SIDES, tops, reaches, strict=True):
            assert top is not None and reach is not None
            added.append((nodes[top], f"{side} {hinge_name} (added)", tree.positions[top] + reach / 2))
            if not any(tree.meanings[child].role == tip for child in tree.children[top]):
                added.append(
                    (len(scene.nodes) + len(added) - 1, f"{side} {end_name} (added)", reach + tree.positions[top])
                )
    if not added:
        return scene
    world = list(scene.world)
    for parent, name, place in added:
        world.append(np.column_stack([world[parent][:, :3], [*place, 1]]))
        local = np.linalg.pinv(world[parent]) @ world[-1]
        scene.nodes[parent].children.append(len(scene.nodes))
        scene.nodes.append(schema.GltfNode(name=name, translation=tuple(local[:3, 3].tolist())))
    scene.document.notes.append("some of its limbs have only one joint, so they move stiffly")
    return Scene(scene.document)


def _only_joint(tree: Tree, side: int, roles: tuple[str, ...], lacking: str, tip: str) -> int | None:
    named = [
        joint
        for joint, meaning in enumerate(tree.meanings)
        if meaning.side == side
        and meaning.role in (*roles, lacking)
        and not (meaning.end or meaning.extra or meaning.control)
    ]
    named = [joint for joint in named if tree.burden[joint] > 0] or named
    if len(named) != 1 or tree.meanings[named[0]].role == lacking or tree.long_tip(named[0]) is not None:
        return None
    below = [tree.meanings[child] for child in tree.children[named[0]]]
    return named[0] if all(meaning.role == tip or meaning.end or meaning.extra for meaning in below) else None


def _reach(tree: Tree, top: int, tip: str) -> Doubles | None:
    """From a limb's joint to its wrist or ankle."""
    start, children = tree.positions[top], tree.children[top]
    flesh = 2 * (tree.centres[top] - start)
    reaches = [
        *(tree.positions[child] - start for child in children if tree.meanings[child].role == tip),
        snapped(flesh, 25) * size(flesh) * _END,
        *((tree.positions[child] - start) * _END for child in children),
    ]
    return next((reach for reach in reaches if size(reach) > 1e-3 * np.ptp(tree.positions)), None)
