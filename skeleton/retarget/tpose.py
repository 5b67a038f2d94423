"""How a mapped skeleton, in whatever pose it rests, differs from the T-pose."""

from dataclasses import dataclass, field

import numpy as np

from skeleton.core.humanoid import BONE, BONE_COUNT, BONES, FINGERS, HEAD, HIPS, PARENT, SIDES, Doubles, Flags, Ints
from skeleton.core.rig import standard_rig
from skeleton.retarget.bone_mapping import ARM, LEG, Mapping, finger_bones
from skeleton.retarget.joint_tree import Tree
from skeleton.retarget.matrices import X, Y, Z, about, across, between, degrees_between, roll, size, turned, unit

STANDARD = standard_rig().rest.astype(np.float64)
_THUMB = unit(STANDARD[BONE["leftThumbDistal"]] - STANDARD[BONE["leftThumbMetacarpal"]])
_TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")


@dataclass(frozen=True, eq=False)
class TPose:
    """Along the body's axes, in the skeleton's own unit and about its own origin."""

    turns: Doubles  # (55, 3, 3) take each bone from the T-pose to the skeleton's pose
    posed: Doubles  # (55, 3) joints in the skeleton's pose
    rest: Doubles  # (55, 3) joints in the T-pose; the hips stay where they were
    present: Flags


@dataclass(frozen=True, eq=False)
class MotionHints:
    """What motion can tell about a skeleton with no mesh."""

    standing: bool = True  # its soles are flat on the floor, however its legs are spread
    hinges: dict[str, Doubles] = field(default_factory=dict)  # by upper bone: upper × lower when the limb bends


def find_t_pose(tree: Tree, mapping: Mapping, hints: MotionHints | None = None) -> TPose:
    solver = _Solver(tree, mapping, hints or MotionHints())
    solver.place_trunk()
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        solver.straighten_leg(side)
        solver.straighten_arm(side, sign)
        solver.straighten_fingers(side, sign)
    return solver.result()


def already_t_posed(positions: Doubles, present: Flags) -> TPose:
    return TPose(np.tile(np.eye(3), (BONE_COUNT, 1, 1)), positions, positions, present)


class _Solver:
    def __init__(self, tree: Tree, mapping: Mapping, hints: MotionHints) -> None:
        self.tree, self.joints, self.hints = tree, mapping.joints, hints
        self.points, self.centres = tree.positions @ mapping.axes.T, tree.centres @ mapping.axes.T
        self.at = {bone: self.points[joint] for bone, joint in mapping.joints.items()}
        self.turns: dict[str, Doubles] = {}
        self.scale = size(self.at["leftUpperLeg"] - self.at["leftLowerLeg"]) / 0.405  # units to a standard metre

    def result(self) -> TPose:
        turns, posed, rest = np.empty((BONE_COUNT, 3, 3)), np.empty((BONE_COUNT, 3)), np.empty((BONE_COUNT, 3))
        turns[HIPS], posed[HIPS], rest[HIPS] = np.eye(3), self.at["hips"], self.at["hips"]
        for bone in range(1, BONE_COUNT):
            name, parent = BONES[bone], PARENT[bone]
            turns[bone] = self.turns.get(name, turns[parent])
            typical = (STANDARD[bone] - STANDARD[parent]) * self._scale_of(name)
            posed[bone] = self.at.get(name, posed[parent] + turns[parent] @ typical)
            rest[bone] = rest[parent] + turned(turns[parent].T, posed[bone] - posed[parent])
        return TPose(turns, posed, rest, np.array([name in self.joints for name in BONES]))

    def _scale_of(self, bone: str) -> float:
        """Absent fingers are in proportion to the forearm, and other bones to the thigh."""
        if any(finger in bone for finger in FINGERS):
            return size(self.at["leftHand"] - self.at["leftLowerArm"]) / 0.25
        return self.scale

    def _tip(self, bone: str) -> Doubles | None:
        """Where a bone with no mapped child ends: at a further joint, or as far beyond its flesh's middle again."""
        joint = self.joints[bone]
        for tip in (self.points[self.tree.chain(joint)[:2][-1]], 2 * self.centres[joint] - self.points[joint]):
            if size(tip - self.points[joint]) > 0.005 * self.scale:
                return np.asarray(tip)
        return None

    def place_trunk(self) -> None:
        at = self.at
        shoulders = (at["leftUpperArm"] + at["rightUpperArm"]) / 2
        if "head" not in at:
            at["head"] = at.get("neck", shoulders) + Y * 0.1 * self.scale
        # An absent neck or collar bone pivots near its child, so that turning it dislocates nothing.
        at.setdefault("neck", at["head"] - Y * max(0.3 * (at["head"] - shoulders)[1], 0.02 * self.scale))
        for index, name in enumerate(_TRUNK):
            if name not in at:
                steps, upper = next((i, at[bone]) for i, bone in enumerate(_TRUNK[index:], 1) if bone in at)
                lower = at[_TRUNK[index - 1]]
                at[name] = lower + (upper - lower) / steps
        for side in SIDES:
            at.setdefault(side + "Shoulder", 0.65 * at[side + "UpperArm"] + 0.35 * shoulders)

    def _straighten(self, side: str, parts: tuple[str, ...], along: Doubles, hinge: Doubles) -> None:
        """Turn an upper and a lower bone from lying `along` an axis, with the joint bending about `hinge`."""
        upper, lower, end = (side + part for part in parts)
        first = self.at[lower] - self.at[upper]
        if end not in self.at:
            tip = self._tip(lower)
            reach = first if tip is None else tip - self.at[lower]
            self.at[end] = self.at[lower] + unit(reach) * np.clip(size(reach), 0.6 * size(first), 1.3 * size(first))
        second = self.at[end] - self.at[lower]
        turn = between(along, first)
        twist = roll(along, hinge, turn.T @ self.hints.hinges.get(upper, np.cross(first, second)))
        plain = parts is ARM and degrees_between(first, second) > 15 and abs(twist) < np.radians(70)
        if upper in self.hints.hinges or plain:
            turn = turn @ about(along, twist)
        self.turns[upper] = turn
        self.turns[lower] = between(turn @ along, second) @ turn

    def straighten_leg(self, side: str) -> None:
        self._straighten(side, LEG, -Y, X)
        shin = self.turns[side + "LowerLeg"]
        flat = self.hints.standing and degrees_between(shin @ Y, Y) < 35
        self.turns[side + "Foot"] = np.eye(3) if flat else shin

    def straighten_arm(self, side: str, sign: float) -> None:
        along = X * sign
        knuckles = [self.at[bone] for finger in FINGERS[1:] if (bone := side + finger + "Proximal") in self.at]
        if knuckles:  # with no wrist, the palm is about a quarter of the way from them to the elbow
            self.at.setdefault(side + "Hand", 0.75 * np.mean(knuckles, axis=0) + 0.25 * self.at[side + "LowerArm"])
        self._straighten(side, ARM, along, -Y * sign)
        forearm = self.turns[side + "LowerArm"]
        wrist = self.at[side + "Hand"]
        # Knuckles never lie quite in line with the arm, nor level: small angles are the hand's shape, not its pose.
        turn = forearm
        if knuckles and degrees_between(reach := np.mean(knuckles, axis=0) - wrist, forearm @ along) > 20:
            turn = between(forearm @ along, reach) @ forearm
        thumb = self.at.get(side + "ThumbProximal")
        twist = 0.0
        if len(knuckles) > 1:
            twist = roll(along, Z, turn.T @ (knuckles[0] - knuckles[-1]))
            twist *= abs(twist) > np.radians(20)
        elif thumb is not None and size(across(thumb - wrist, turn @ along)) > 0.01 * self.scale:
            twist = roll(along, Z - 0.3 * Y, turn.T @ (thumb - wrist))
            twist *= abs(twist) > np.radians(50)
        self.turns[side + "Hand"] = turn @ about(along, twist)
        self.turns[side + "LowerArm"] = forearm @ about(along, twist / 2)

    def straighten_fingers(self, side: str, sign: float) -> None:
        for finger in FINGERS:
            along = _THUMB * (sign, 1, 1) if finger == "Thumb" else X * sign
            turn = self.turns[side + "Hand"]
            bones = [bone for bone in finger_bones(side, finger) if bone in self.joints]
            for index, bone in enumerate(bones):
                if index + 1 < len(bones):
                    turn = between(turn @ along, self.at[bones[index + 1]] - self.at[bone]) @ turn
                elif self.tree.children[self.joints[bone]] and (tip := self._tip(bone)) is not None:
                    turn = between(turn @ along, tip - self.at[bone]) @ turn
                self.turns[bone] = turn


def fit_to_flesh(rest: Doubles, present: Flags, points: Doubles, owners: Ints) -> Doubles:
    """Move absent eyes, jaw, toes and fingers into the flesh of the T-posed mesh `points`, each with its bone."""
    rest = rest.copy()

    def box(bone: int) -> Doubles | None:
        flesh = points[owners == bone]
        return np.percentile(flesh, (2, 98), axis=0) if len(flesh) >= 8 else None

    def settle(name: str, position: Doubles) -> None:
        if not present[BONE[name]]:
            rest[BONE[name]] = position

    head = box(HEAD)
    for side, sign in zip(SIDES, (1, -1), strict=True):
        if head is not None and head[1, 1] > rest[HEAD, 1]:
            (x, y, z), (width, height, depth) = rest[HEAD], head[1] - (head[0, 0], rest[HEAD, 1], rest[HEAD, 2])
            settle(side + "Eye", np.array([x + sign * 0.2 * width, y + 0.4 * height, z + 0.75 * depth]))
            settle("jaw", np.array([x, y + 0.1 * height, z + 0.25 * depth]))
        ankle, hand = rest[BONE[side + "Foot"]], BONE[side + "Hand"]
        if (foot := box(BONE[side + "Foot"])) is not None:
            ball = foot[0, 2] + 0.75 * (foot[1, 2] - foot[0, 2])
            settle(side + "Toes", np.array([ankle[0], 0.75 * foot[0, 1] + 0.25 * ankle[1], max(ball, ankle[2])]))
        fingers = [BONE[name] for finger in FINGERS for name in finger_bones(side, finger)]
        flesh = points[np.isin(owners, [hand, *fingers]), 0]
        if len(flesh) >= 8 and (length := float(np.percentile(sign * (flesh - rest[hand, 0]), 98))) > 0:
            for bone in fingers:
                parent = PARENT[bone]
                settle(BONES[bone], rest[parent] + (STANDARD[bone] - STANDARD[parent]) * length / 0.175)
    return rest
