"""One rig, measured for posing by dials."""

import math
from typing import NamedTuple

import numpy as np

from skeleton.authoring import arm_solver
from skeleton.authoring.dials import ARMS, FINGERS, JOINT_DIALS, TIP, Placed, Search
from skeleton.authoring.dials_to_bones import MID_ARM, assemble, flip_quat, flip_vec
from skeleton.authoring.hand_shapes import FINGER_BONES, HandShape, fit_shape
from skeleton.authoring.landmarks import SOLIDS, find_landmarks, measure_solids
from skeleton.authoring.vocabulary import ContactName, ShapeName
from skeleton.core.humanoid import (
    BONE,
    BONE_COUNT,
    HAND,
    HEAD,
    LANES,
    LOWER_ARM,
    OPPOSITE,
    UPPER_ARM,
    UPPER_CHEST,
    Doubles,
    rest_pose,
)
from skeleton.core.maths import ZERO, Quat, Vec, X, Y, Z, about, between, inverse, multiply, rotate, scale, sub
from skeleton.core.rig import Rig
from skeleton.gait.proportions import Proportions

# Distances are written for an adult with these measures, in metres, and scale with each rig's own.
ADULT_ARM, ADULT_HIP_HEIGHT = 0.53, 0.95


class Reach(NamedTuple):
    """What is asked of an arm, in body space, as if it were the left one. A zero direction asks for nothing."""

    target: Vec
    contact: Vec  # the point of the hand that goes there, from the wrist
    palm: Vec = ZERO
    fingers: Vec = ZERO
    elbow: Vec = ZERO


def upper_arm(swing: float, out: float, roll: float) -> Quat:
    """A left upper arm that is swung forward, raised out and rolled outward from hanging with its crook forward."""
    return multiply(multiply(about(X, -swing), about(Z, out - math.pi / 2)), about(X, -roll))


def upper_arm_dials(upper: Quat) -> Vec:
    """The two swings and the roll that give this rotation, which is relative to the chest."""
    turn = multiply(inverse(MID_ARM), upper)
    swing = between(X, rotate(turn, X))
    roll = multiply(inverse(swing), turn)
    sine = math.hypot(swing[1], swing[2])
    angle = 2 * math.atan2(sine, swing[3]) / max(sine, 1e-12)
    return swing[1] * angle, swing[2] * angle, math.remainder(2 * math.atan2(roll[0], roll[3]), math.tau)


def arm_dials(swing: float, out: float, roll: float, bend: float, twist: float = 0.0) -> Doubles:
    """The joint dials of an arm with a straight wrist, from degrees."""
    upper = upper_arm(math.radians(swing), math.radians(out), math.radians(roll))
    return np.array([*upper_arm_dials(upper), math.radians(bend), math.radians(twist), 0.0, 0.0])


# Where the search sets out from, as swing, out, roll, bend and twist in degrees: in front, at the face, across the
# body, on the hip, behind the back, out to the side, behind the head and overhead.
_STARTS = (
    (20, 15, 0, 80, 0), (50, 15, -15, 130, -50), (45, 0, -70, 100, 0), (-25, 40, -50, 90, 50),
    (-40, 20, -85, 70, 0), (20, 45, 60, 100, 50), (130, 45, -20, 130, 0), (160, 20, 0, 25, 30),
)  # fmt: skip


class ControlRig:
    """Turns dials into bones, and finds the dials of an arm that reaches a goal in comfort."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._rest = rest = np.array(rig.rest, np.float32, order="C")
        self.solids = solids = measure_solids(rig)
        self.landmarks = find_landmarks(rig, solids)
        arm = np.linalg.norm(np.diff(rest[[UPPER_ARM[0], LOWER_ARM[0], HAND[0]]], axis=0), axis=1).sum()
        self.arm_scale = max(float(arm) / ADULT_ARM, 1e-3)
        self.leg_scale = rig.hip_height / ADULT_HIP_HEIGHT
        # How much wider the head is than an adult's would be on these shoulders, within what an arm can make up.
        self.head_overhang = float(np.clip(rig.bulk[HEAD, 1, 0] - 0.7 * rest[UPPER_ARM[0], 0], 0, 0.35 * arm))
        standing = Proportions.measure([rig]).body[0]  # the gait's own stand, so that a pose starts no needless step
        self.footprint = float(standing["foot_x"]), float(standing["foot_z"])
        self.hanging = upper_arm(math.radians(-2), float(standing["arm_out"]), math.radians(-18))
        self._fingers = (rest[HAND[1] + 1 : HAND[1] + 1 + FINGER_BONES] - rest[HAND[0]]).astype(np.float64)
        self._palm_length = float(rest[BONE["leftMiddleProximal"], 0] - rest[HAND[0], 0])
        self._palm_depth = 0.33 * float(np.ptp(rig.bulk[HAND[0], :, 1]))
        self._shapes: dict[ShapeName, HandShape] = {}
        upper, lower = (solids[SOLIDS.index(bone[0]), 6] for bone in (UPPER_ARM, LOWER_ARM))
        starts = np.array([arm_dials(*angles) for angles in _STARTS])
        self._search = Search(
            solids=solids,
            flesh=np.array(
                [upper, lower, min(0.6 * lower, 1.3 * self._palm_depth), 0.8 * self._palm_depth, self._palm_length]
            ),
            starts=starts,
            near=np.zeros((len(SOLIDS), 11)),
            slopes=np.zeros((JOINT_DIALS + 2, arm_solver.RESIDUALS)),
            system=np.zeros((JOINT_DIALS, JOINT_DIALS + 1)),
            guesses=np.zeros((5, JOINT_DIALS)),
        )
        self._nearby = self._search._replace(starts=starts[:0].copy())

    def place(self, dials: Doubles) -> Placed:
        """The bones of `dials` (frames, DIALS)."""
        frames = len(dials)
        placed = Placed(
            rest_pose(frames), np.zeros((frames, 4, LANES), np.float32), np.zeros((frames, BONE_COUNT, 3), np.float32)
        )
        assemble(self._rest, dials, placed)
        return placed

    def shape(self, name: ShapeName) -> HandShape:
        if name not in self._shapes:
            self._shapes[name] = fit_shape(name, self._fingers)
        return self._shapes[name]

    def set_shape(self, row: Doubles, side: int, name: ShapeName) -> None:
        shape, first = self.shape(name), ARMS[side]
        row[first + TIP : first + TIP + 3] = max(shape.index_tip, shape.middle_tip, shape.middle_joint)
        row[first + FINGERS : first + FINGERS + 4 * FINGER_BONES] = shape.rotations.ravel()

    def contact(self, name: ContactName, shape: ShapeName) -> Vec:
        """A point on the skin of the left hand, from its wrist."""
        hand, depth = self.shape(shape), self._palm_depth
        points: dict[ContactName, Vec] = {
            "palm": (0.65 * self._palm_length, -depth, 0.0),
            "fingers": sub(hand.middle_joint, (-0.15 * self._palm_length, 0.6 * depth, 0.0)),
            "tip": hand.index_tip,
            "knuckles": sub(hand.middle_joint, (-0.5 * depth, 0.0, 0.0)),
            "back": (0.8 * self._palm_length, depth, 0.0),
            "wrist": ZERO,
        }
        return points[name]

    def reach(self, dials: Doubles, placed: Placed, side: int, reach: Reach, nearby: bool = False) -> None:
        """Solve one arm of `dials` (1, DIALS), preferring one like the arm it holds; if `nearby`, trying no other."""
        chest, origin = bone_frame(placed, UPPER_CHEST, side)
        into_chest = inverse(chest)
        goal = np.array(
            [
                *rotate(into_chest, sub(reach.target, origin)),
                *reach.contact,
                *scale(rotate(into_chest, reach.palm), 2.2),
                *scale(rotate(into_chest, reach.fingers), 1.6),
                *scale(rotate(into_chest, reach.elbow), 1.6),
                *(1.0, 0.12, 1.0, 70 / self.arm_scale),
            ]
        )
        arm_solver.fit_arm(self._rest, self._nearby if nearby else self._search, side, goal, placed, dials, np.zeros(1))

    def clear(self, dials: Doubles, placed: Placed, side: int, slack: Doubles) -> Doubles:
        """Move one arm in each row of `dials` until it is no deeper in the body than `slack`. Returns the depths."""
        goal = np.zeros(arm_solver.GOAL_SIZE)
        goal[arm_solver.STAYING], goal[arm_solver.PER_METRE] = 2.5, 70 / self.arm_scale
        depths = np.array(slack, np.float64)
        arm_solver.fit_arm(self._rest, self._nearby, side, goal, placed, dials, depths)
        return depths

    def depths(self, dials: Doubles, placed: Placed, side: int) -> Doubles:
        """How deep one arm is in the body, in each row of `dials`."""
        return self.clear(dials.copy(), placed, side, np.full(len(dials), 1e9))


def bone_frame(placed: Placed, bone: int, side: int) -> tuple[Quat, Vec]:
    """A bone's rotation and position in the first frame, as the left hand sees it: mirrored for the right hand."""
    sign, bone = 1.0 - 2.0 * side, int(OPPOSITE[bone]) if side else bone
    x, y, z, w = placed.rotations[0, :, bone].tolist()
    px, py, pz = placed.positions[0, bone].tolist()
    return flip_quat((x, y, z, w), sign), flip_vec((px, py, pz), sign)


def heading(rotation: Quat) -> Quat:
    """The turn about the vertical alone."""
    across = rotate(rotation, X)
    return about(Y, math.atan2(-across[2], across[0]))
