"""A VRM's spring bones, colliders and node constraints, moved into the T-pose."""

from collections.abc import Callable

import numpy as np

from altiverse.models.gltf.vrm_schema import Constraint
from altiverse.models.model import Springs
from altiverse.models.normalise.reposing import DROPPED, Reposer
from skeleton.constraints import KINDS
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import X, size, to_quaternions, unit
from skeleton.spring_bones import INSIDE, OUTSIDE, PLANE, ROOT, WORLD

_MAX_COLLIDERS = 256


def find_springs(reposer: Reposer, origin: Doubles, scale: float) -> Springs | None:
    if not reposer.swinging:
        return None
    armature = reposer.armature
    scene, declared = armature.scene, armature.declared

    def place(node: int, local: tuple[float, float, float] = (0, 0, 0)) -> Doubles:
        return np.clip(np.nan_to_num((reposer.place(node, np.array(local, float)) - origin) * scale), -100, 100)

    swings = [declared.swings[node] for node in reposer.swinging]
    heads, tails = np.array([place(node) for node in reposer.swinging]), []
    for node, swing, head in zip(reposer.swinging, swings, heads, strict=True):
        tail = place(swing.tail) if swing.tail >= 0 else head
        if size(tail - head) < 1e-4:  # the last of a VRM 0.x chain reaches 7 cm further
            onward = unit(head - place(scene.parents[node]))
            tail = head + 0.07 * (onward if onward.any() else np.array([0, -1, 0]))
        tails.append(tail)
    kept: list[int] = []
    capsules, kinds = [], []
    wanted = frozenset().union(*(swing.colliders for swing in swings))
    for index, collider in enumerate(declared.colliders):
        shapes = collider.shapes
        shape = shapes.get("sphere") or shapes.get("capsule") or shapes.get("plane")
        if shape and index in wanted and len(kept) < _MAX_COLLIDERS:
            ends = [place(collider.node, end) for end in (shape.offset, shape.tail or shape.offset)]
            kinds.append(PLANE if shape is shapes.get("plane") else INSIDE if shape.inside else OUTSIDE)
            if kinds[-1] == PLANE:
                normal = reposer.axes_of(collider.node, collider.node) @ np.clip(shape.normal, -1e6, 1e6)
                ends[1] = ends[0] + unit(normal)
            kept.append(index)
            capsules.append([*ends[0], *ends[1], np.clip(shape.radius * scale, 0, 10)])
    settings = [swing.settings for swing in swings]
    pulls = [unit(np.clip(s.gravity_dir, -1e6, 1e6)) * np.clip(s.gravity_power, -100, 100) for s in settings]
    bound = [(row, rule) for row, node in enumerate(reposer.swinging) if (rule := declared.constraints.get(node))]
    bound = [(row, rule) for row, rule in bound if reposer.carriers[rule.source] != DROPPED]
    # What no bone carries, such as a floor, goes with the avatar as a whole.
    carriers = np.where(reposer.carriers == DROPPED, ROOT, reposer.carriers).astype(np.int32)
    return Springs(
        reposer.carriers[[scene.parents[node] for node in reposer.swinging]].astype(np.int32),
        heads.astype(np.float32),
        np.array(tails, np.float32),
        np.clip([s.stiffness for s in settings], 0, 100).astype(np.float32),
        np.clip([s.drag_force for s in settings], 0, 1).astype(np.float32),
        (np.array(pulls) @ armature.mapping.axes.T).astype(np.float32),
        np.clip([s.hit_radius * scale for s in settings], 0, 10).astype(np.float32),
        carriers[[declared.colliders[index].node for index in kept]],
        np.array(capsules, np.float32).reshape(-1, 7),
        np.array([[index in swing.colliders for index in kept] for swing in swings], np.bool_),
        np.array(kinds, np.int32),
        np.array([carriers[s.centre] if 0 <= s.centre < len(carriers) else WORLD for s in swings], np.int32),
        np.array([(row, KINDS[rule.kind], carriers[rule.source]) for row, rule in bound], np.int32).reshape(-1, 3),
        np.array([_rule(reposer, rule, place) for _, rule in bound], np.float32).reshape(-1, 8),
    )


def _rule(reposer: Reposer, constraint: Constraint, place: Callable[[int], Doubles]) -> list[float]:
    node, source, parents = constraint.node, constraint.source, reposer.armature.scene.parents
    name = constraint.aim_axis if constraint.kind == "aim" else constraint.roll_axis
    named = np.eye(3)[max("XYZ".find(name[-1:]), 0)] * (-1 if name.startswith("Negative") else 1)
    axis = unit(reposer.axes_of(node, node) @ np.clip(constraint.axis or named, -1, 1))
    weight, axis = float(np.clip(constraint.weight, 0, 1)), axis if axis.any() else X
    if constraint.kind == "aim":
        return [weight, *axis, *place(source), 0]
    if source not in reposer.swinging and source not in reposer.armature.bones.values():
        weight = 0.0  # it never turns
    # A roll passes from the source's parent to the joint's, and a rotation from the source to the joint.
    ours, theirs = (parents[node], parents[source]) if constraint.kind == "roll" else (node, source)
    frame = constraint.frame or to_quaternions(reposer.axes_of(ours, node) @ reposer.axes_of(theirs, source).T)
    return [weight, *axis, *unit(np.clip(np.nan_to_num(frame), -1, 1))]
