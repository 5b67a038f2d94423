"""Which joint of a foreign skeleton is which humanoid bone: by name where names help, and by shape where not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from skeleton.core.humanoid import BONE, BONES, FINGERS, OPPOSITE, SIDES, Doubles
from skeleton.retarget.joint_tree import Tree, limbs_by_shape
from skeleton.retarget.matrices import RetargetError, across, degrees_between, size, snapped, unit

LEG = ("UpperLeg", "LowerLeg", "Foot")
ARM = ("UpperArm", "LowerArm", "Hand")


@dataclass(eq=False)
class Mapping:
    joints: dict[str, int] = field(default_factory=dict)  # by humanoid bone
    how: dict[str, str] = field(default_factory=dict)  # "name", "shape", or whoever declared it
    axes: Doubles = field(default_factory=lambda: np.eye(3))  # rows: the body's left, up and forward
    swapped: bool = False  # the names had left and right the wrong way round

    def put(self, bone: str, joint: int | None, how: str) -> None:
        """The first word on a bone, or on a joint, stands."""
        if joint is not None and joint >= 0 and bone not in self.how and joint not in self.joints.values():
            self.joints[bone], self.how[bone] = joint, how

    def both(self, part: str) -> list[int]:
        return [self.joints[side + part] for side in SIDES if side + part in self.joints]


def finger_bones(side: str, finger: str) -> list[str]:
    parts = ("Metacarpal", "Proximal", "Distal") if finger == "Thumb" else ("Proximal", "Intermediate", "Distal")
    return [side + finger + part for part in parts]


def map_bones(
    tree: Tree, declared: Mapping | None = None, forward: Doubles | None = None, complete: bool = False
) -> Mapping:
    """Fill in what is not `declared`. If that is `complete`, optional bones that it leaves out stay absent."""
    found = Mapping(dict(declared.joints), dict(declared.how)) if declared else Mapping()
    _limbs(tree, found)
    if not complete or "hips" not in found.joints or "head" not in found.joints:
        _trunk(tree, found)
    if not complete:
        for side in SIDES:
            _extremities(tree, found, side)
            _fingers(tree, found, side)
    _orient(tree, found, forward)
    return found


def _named(tree: Tree, roles: tuple[str, ...], side: int | None, among: list[int] | None = None) -> int | None:
    """The likeliest joint with one of these roles. Of equals the highest wins, so a wrist beats its hand."""

    def rank(joint: int) -> tuple[bool, bool, int, int]:
        meaning = tree.meanings[joint]
        twists = [child for child in tree.children[joint] if tree.meanings[child].extra]
        bare = tree.flesh[[joint, *twists]].sum() == 0
        return meaning.control, bool(bare), meaning.doubt, len(tree.ancestors(joint))

    matches = [
        joint
        for joint in (range(len(tree.names)) if among is None else among)
        if (meaning := tree.meanings[joint]).role in roles
        and meaning.side == side
        and not (meaning.extra or meaning.end)
        and (not meaning.control or tree.flesh[joint] > 0)
    ]
    return min(matches, key=rank, default=None)


def _above(tree: Tree, joint: int) -> int | None:
    """The nearest ancestor that is a bone in its own right."""
    return next((parent for parent in tree.ancestors(joint) if not tree.meanings[parent].extra), None)


def _limb_by_name(tree: Tree, parts: tuple[str, ...], side: int) -> list[int | None]:
    kind, tip = ("leg", "foot") if parts is LEG else ("arm", "hand")
    upper, lower, vague = (_named(tree, (role,), side) for role in ("upper" + kind, "lower" + kind, kind))
    if lower is None and upper is None and vague is not None and tree.long_tip(vague) is not None:
        return [vague, tree.long_tip(vague), None]
    if lower is None and vague is not None:
        if upper is None and tree.meanings[tree.parents[vague]].role != "hips":
            return []
        lower, vague = vague, None
        if upper is None and tree.meanings[tree.parents[lower]].side != side:
            return []
    if lower is None:
        return []
    if upper is None:
        upper = _above(tree, lower) if vague is None else vague
    end = _named(tree, (tip,), side, tree.descendants(lower))
    return [upper, lower, _named(tree, (tip,), side) if end is None else end]


def _limbs(tree: Tree, found: Mapping) -> None:
    for which, parts in enumerate((LEG, ARM)):
        named = [_limb_by_name(tree, parts, side) for side in range(2)]
        if all(named):
            if _reversed(tree, found, named[0], named[1]):
                named.reverse()
            for side, limb in zip(SIDES, named, strict=True):
                for part, joint in zip(parts, limb, strict=True):
                    found.put(side + part, joint, "name")
        if len(found.both(parts[0]) + found.both(parts[1])) < 4 and (shaped := limbs_by_shape(tree)):
            first, second = shaped[which]
            if _reversed(tree, found, first, second):
                first, second = second, first
            for side, chain in zip(SIDES, (first, second), strict=True):
                for part, joint in zip(parts, chain[: 2 if _has_no_wrist(tree, chain[1]) else 3], strict=False):
                    found.put(side + part, joint, "shape")
    if missing := [side + part for part in LEG[:2] + ARM[:2] for side in SIDES if side + part not in found.joints]:
        raise RetargetError(f"it has no joints that look like two arms and two legs (no {', '.join(missing[:4])})")
    for side in SIDES:
        for upper, lower, end in (LEG, ARM):
            a, b = found.joints[side + upper], found.joints[side + lower]
            if tree.gap(a, b) <= 1e-6 * np.ptp(tree.positions):
                raise RetargetError(f"its {side}{upper} has no length")
            found.put(side + end, _limb_end(tree, a, b), "shape")
    for side in SIDES:
        if side + "Foot" not in found.joints:
            found.put(side + "Foot", _loose_foot(tree, found, side), "shape")


def _is_sided(bone: str) -> bool:
    return bone.startswith(SIDES)


def _reversed(tree: Tree, found: Mapping, left: Sequence[int | None], right: Sequence[int | None]) -> bool:
    """Whether a pair of limbs, or of eyes, lies the other way round from the bones that are already mapped."""
    a, b = left[0], right[0]
    if a is None or b is None:
        return False
    line, middle = tree.positions[a] - tree.positions[b], tree.middle(a, b)
    sided = [(bone, joint) for bone, joint in found.joints.items() if _is_sided(bone)]
    return sum((tree.positions[j] - middle) @ line * (1 if bone.startswith("left") else -1) for bone, j in sided) < 0


def _has_no_wrist(tree: Tree, forearm: int) -> bool:
    """Whether the fingers hang straight from it."""
    below = [child for child in tree.children[forearm] if not (tree.meanings[child].extra or tree.meanings[child].end)]
    roles = [tree.meanings[child].role for child in below]
    if roles and all(role in FINGERS or role.startswith("finger") for role in roles):
        return True
    return not any(roles) and sum(bool(tree.children[child]) for child in below) >= 3


def _limb_end(tree: Tree, upper: int, lower: int) -> int | None:
    if _has_no_wrist(tree, lower):
        return None
    for joint in tree.chain(lower)[1:]:
        meaning = tree.meanings[joint]
        if meaning.role in FINGERS and tree.meanings[tree.parents[joint]].extra:  # beyond a twist bone
            return None
        if tree.gap(lower, joint) > 0.6 * tree.gap(upper, lower) and not (meaning.extra or meaning.end):
            return joint
    return None


def _loose_foot(tree: Tree, found: Mapping, side: str) -> int | None:
    """A foot that hangs from an IK handle rather than from its shin."""
    hip, knee = (tree.positions[found.joints[side + part]] for part in LEG[:2])
    misses = np.where(tree.flesh > 0, np.linalg.norm(tree.positions - (2 * knee - hip), axis=1), np.inf)
    return int(np.argmin(misses)) if misses.min() < 0.5 * size(knee - hip) else None


def _trunk(tree: Tree, found: Mapping) -> None:
    legs, arms = found.both("UpperLeg"), found.both("UpperArm")
    low, high = tree.middle(*legs), tree.middle(*arms)
    up, length = unit(high - low), max(size(high - low), 1e-12)
    heights = (tree.positions - low) @ up / length  # 0 at the hip joints, 1 at the shoulders
    aside = np.abs((tree.positions - low) @ unit(tree.positions[arms[0]] - tree.positions[arms[1]]))
    collars = set(tree.ancestors(arms[0])) ^ set(tree.ancestors(arms[1]))  # which may start on the spine
    central = [
        joint
        for joint, meaning in enumerate(tree.meanings)
        if meaning.side is None
        and joint not in collars
        and aside[joint] < 0.25 * tree.gap(*arms)
        and not (meaning.end or meaning.extra)
        and (not meaning.control or tree.flesh[joint] > 0)
    ]
    # An animator's rig has handles called "head" and "hips" too, which move no flesh.
    burdened = [joint for joint, burden in enumerate(tree.burden) if burden > 0 or not tree.flesh[central].any()]
    if any(heights[joint] > 1 for joint in set(central).intersection(burdened)):
        central = sorted(set(central).intersection(burdened))
    found.put("head", _named(tree, ("head",), None, burdened), "name")
    if "head" not in found.joints:
        found.put("head", _head_by_shape(tree, [j for j in central if heights[j] > 0.95], up), "shape")
    top = found.joints.get("head", tree.fork(*arms))

    fork = tree.fork(*legs, top) if top >= 0 else -1
    line = [fork, *tree.ancestors(fork)] if fork >= 0 else []
    near = [joint for joint in central if size(tree.positions[joint] - low) < 0.7 * length]
    found.put("hips", next((j for j in line if tree.meanings[j].role == "hips" and j in near), None), "name")
    found.put("hips", fork if fork in near else None, "shape")
    found.put("hips", _named(tree, ("hips",), None, near), "name")
    found.put("hips", min(near, key=lambda j: (tree.flesh[j] == 0, abs(heights[j])), default=None), "shape")
    if "hips" not in found.joints:
        raise RetargetError("it has no joint that looks like the hips")

    hips = found.joints["hips"]
    below = {hips, *tree.ancestors(hips)}
    column = [j for j in reversed([top, *tree.ancestors(top)]) if j not in below and j in central] if top >= 0 else []
    if not any(heights[joint] < 0.9 for joint in column):  # a flat export, whose bones do not hang from each other
        spinal = [j for j in central if tree.meanings[j].role in ("spine", "neck") and tree.flesh[j] > 0]
        column = sorted({*column, *spinal} - below, key=lambda joint: heights[joint])
    column = [joint for joint in column if joint != found.joints.get("head") and heights[joint] > heights[hips] - 0.1]
    neck = next((joint for joint in column if tree.meanings[joint].role == "neck"), None)
    found.put("neck", neck, "name")
    if neck is None:
        chest = tree.fork(*arms)
        above = column[column.index(chest) + 1 :] if chest in column else column
        neck = next((joint for joint in above if heights[joint] > (0.7 if chest in column else 0.95)), None)
        found.put("neck", neck, "shape")
    back = column[: column.index(neck)] if neck is not None else column
    if len(back) > 3:
        halfway = (heights[back[0]] + heights[back[-1]]) / 2
        back = [back[0], min(back[1:-1], key=lambda joint: abs(heights[joint] - halfway)), back[-1]]
    for bone, joint in zip(("spine", "chest", "upperChest"), back, strict=False):
        found.put(bone, joint, "name" if tree.meanings[joint].role == "spine" else "shape")

    face = tree.descendants(found.joints["head"]) if "head" in found.joints else []
    found.put("jaw", _named(tree, ("jaw",), None, face), "name")
    eyes = [_named(tree, ("eye",), side, [j for j in face if tree.meanings[j].doubt == 0]) for side in range(2)]
    if eyes[0] is not None and eyes[1] is not None:
        for side, eye in zip(SIDES, eyes[::-1] if _reversed(tree, found, eyes[:1], eyes[1:]) else eyes, strict=True):
            found.put(side + "Eye", eye, "name")


def _head_by_shape(tree: Tree, high: list[int], up: Doubles) -> int | None:
    """Among the central joints above the shoulders, the one with the most flesh above it."""
    if tree.flesh[high].any():
        heaviest = max(high, key=lambda joint: tree.flesh[joint] * ((tree.centres - tree.positions)[joint] @ up))
        forks = [joint for joint in tree.ancestors(heaviest) if joint in high[1:] and len(tree.children[joint]) > 2]
        return forks[0] if forks else heaviest
    forks = [joint for joint in high[1:] if len(tree.children[joint]) > 1 and tree.parents[joint] in high]
    inner = [joint for joint in high if tree.children[joint]]
    return next(reversed(forks or (inner if len(inner) > 1 else high)), None)


def _extremities(tree: Tree, found: Mapping, side: str) -> None:
    arm, other = (found.joints[name + "UpperArm"] for name in (side, SIDES[side == "left"]))
    named_side = tree.meanings[arm].side
    collar = _above(tree, arm)
    if collar is not None and collar not in tree.ancestors(other):
        found.put(side + "Shoulder", collar, "name" if tree.meanings[collar].role else "shape")
    elif named_side is not None:
        found.put(side + "Shoulder", _named(tree, ("collar", "shoulder"), named_side), "name")
    if (foot := found.joints.get(side + "Foot")) is not None:
        below = tree.descendants(foot)
        found.put(side + "Toes", _named(tree, ("toes",), tree.meanings[foot].side, below), "name")
        for joint in tree.chain(foot)[1:2]:
            if not tree.meanings[joint].end and (tree.flesh[joint] > 0 or tree.children[joint]):
                found.put(side + "Toes", joint, "shape")


def _fingers(tree: Tree, found: Mapping, side: str) -> None:
    hand = found.joints.get(side + "Hand", found.joints[side + "LowerArm"])
    if side + "Hand" in found.how and side + "Hand" not in found.joints:  # left out on purpose
        return
    real = [j for j in tree.descendants(hand) if not (tree.meanings[j].end or tree.meanings[j].extra)]
    real = [joint for joint in real if tree.burden[joint] > 0 or tree.burden[hand] == 0]
    chains = {}
    for number, finger in enumerate(FINGERS):
        roles = (finger, f"finger{number}") if any(tree.meanings[j].role == "finger0" for j in real) else (finger,)
        chains[finger] = [j for j in real if tree.meanings[j].role in roles and not tree.meanings[j].palm]
    how = "name"
    if not any(chains[finger] for finger in FINGERS[1:]):
        chains, how = _fingers_by_shape(tree, hand, real, chains["Thumb"]), "shape"
    for finger, chain in chains.items():
        if finger != "Thumb" and len(chain) > 3 and tree.gap(hand, chain[0]) < 0.7 * tree.gap(chain[0], chain[1]):
            chain = chain[1:]  # it starts in the palm
        # Motion capture has one-joint stubs for fingers, which hold only noise.
        if len(chain) > 1 or tree.flesh[chain].any():
            for bone, joint in zip(finger_bones(side, finger), chain, strict=False):
                found.put(bone, joint, how)


def _fingers_by_shape(tree: Tree, hand: int, real: list[int], thumb: list[int]) -> dict[str, list[int]]:
    chains = []
    for tip in (joint for joint in real if not set(tree.children[joint]).intersection(real)):
        chain = [tip]
        while (parent := tree.parents[chain[0]]) in real and len(set(tree.children[parent]).intersection(real)) == 1:
            chain.insert(0, parent)
        if len(chain) > 1 and tip not in thumb:
            chains.append(chain)
    if not thumb and len(chains) > 1:
        thumb = min(chains, key=lambda chain: tree.gap(hand, chain[-2]))
        chains.remove(thumb)
    if len(chains) > 4 or not thumb:
        return {"Thumb": thumb}
    if len(chains) > 1:  # order them across the hand, from the outer finger that is nearer to the thumb
        outer = max(combinations(chains, 2), key=lambda pair: tree.gap(pair[0][1], pair[1][1]))
        a, b = (tree.positions[chain[1]] for chain in outer)
        away = (b - a) * np.sign((b - a) @ ((a + b) / 2 - tree.positions[thumb[-1]]))
        chains.sort(key=lambda chain: float(tree.positions[chain[1]] @ away))
    return {"Thumb": thumb, **dict(zip(FINGERS[1:], chains, strict=False))}


def _orient(tree: Tree, found: Mapping, forward: Doubles | None) -> None:
    """Find the body's axes, and exchange the sides if they contradict the way it faces."""
    at = tree.positions
    legs, arms = found.both("UpperLeg"), found.both("UpperArm")
    low, high = tree.middle(*legs), tree.middle(*arms)
    feet = tree.middle(*(found.both("Foot") or found.both("LowerLeg")))
    hands = tree.middle(*(found.both("Hand") or found.both("LowerArm")))
    upright = degrees_between(high - low, low - feet) < 55
    if not upright and degrees_between(hands - high, feet - low) < 35 and size(hands - high) > 0.7 * size(feet - low):
        raise RetargetError("it stands on four legs")
    up = snapped(high - (feet if upright else low), 20)
    left = snapped(across(at[legs[0]] - at[legs[1]] + at[arms[0]] - at[arms[1]], up), 8)
    left = unit(across(left, up))
    ahead = np.cross(left, up)
    if size(ahead) < 0.5:
        raise RetargetError("its arms and legs are not on two sides of a trunk")
    if forward is not None and abs(forward @ ahead) < 0.5:
        raise RetargetError("its shoulders do not lie across the way that it is said to face")
    if (_facing(tree, found, ahead) if forward is None else forward @ ahead) < 0:
        left, ahead = -left, -ahead
        found.swapped = found.how["leftUpperLeg"] != "shape"
        found.joints = {BONES[OPPOSITE[BONE[bone]]]: joint for bone, joint in found.joints.items()}
        found.how = {BONES[OPPOSITE[BONE[bone]]]: how for bone, how in found.how.items()}
    found.axes = np.stack([left, up, ahead])


def _facing(tree: Tree, found: Mapping, ahead: Doubles) -> float:
    """Above zero if the body faces `ahead`: toes, eyes and knees point forward, and elbows back."""
    at = tree.positions
    thigh = tree.gap(found.joints["leftUpperLeg"], found.joints["leftLowerLeg"])
    evidence = np.zeros(3)
    for foot in found.both("Foot"):
        on_shin = not set(found.both("LowerLeg")).isdisjoint(tree.ancestors(foot))
        tip = tree.chain(foot)[-1] if on_shin else foot  # an IK handle points wherever it is easy to grab
        evidence += 2 * (tree.centres[foot] - at[foot]) + (at[tip] - at[foot])
    if "head" in found.joints:
        evidence += sum(at[eye] - at[found.joints["head"]] for eye in found.both("Eye"))
    for parts, weight in ((LEG, 1.0), (ARM, -0.5)):
        for side in SIDES:
            if side + parts[2] in found.joints:
                a, b, c = (at[found.joints[side + part]] for part in parts)
                evidence += weight * across(b - a, unit(c - a))
    # The names count for a little, and whoever declared a side outright knows best.
    trust = max({"shape": 0.0, "name": 0.08}.get(found.how[bone], 100) for bone in found.joints if _is_sided(bone))
    return float(evidence @ ahead / thigh + trust)
