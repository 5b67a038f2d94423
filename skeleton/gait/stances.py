"""The stances, fitted to a rig, and the shapes that a body passes through on its way from one to another."""

import math
from itertools import pairwise

import numpy as np

from skeleton.core.humanoid import Doubles
from skeleton.core.maths import lerp
from skeleton.gait.feet import rolled
from skeleton.gait.proportions import ARM
from skeleton.gait.stance_shape import (
    BACK,
    BEND,
    CLIMB,
    DROP,
    FIELDS,
    GRIP,
    HAND_X,
    HAND_Z,
    HOLD,
    KEYS,
    LIMP,
    NOD,
    TILT,
)
from skeleton.gait.trajectory import Record, Records

Named = tuple[str, float]  # a stance or a shape, and the height of its seat
STANCES = ("stand", "crouch", "squat", "kneel", "bend", "sit", "lie", "climb")
MOBILE = ("stand", "crouch", "climb")  # from any other, a body stands up before it moves
_ANGLES = "tilt bend nod toe_out left_heel right_heel swing out elbow hand_pitch hand_roll".split()  # noqa: SIM905
_OVERLAP = 0.25  # each move begins this share of the one before it early, so that the body flows through the keys
# The way to the floor. A body joins it at the start, and leaves it where its stance is.
_DESCENT = ("squat", "prop", "ground", "recline", "lie")
_ON_HANDS = ("prop", "recline", "fours")
_SECONDS = {"crouch": 0.4, "squat": 0.65, "kneel": 0.8, "perch": 0.55, "lie": 0.8, "recline": 0.7, "climb": 0.5}
# By what it lands on: the shapes of a fall, each with the seconds at which the move to it starts and ends.
_FALLS = {
    "back": (("reel", 0.0, 0.32), ("topple", 0.16, 0.62), ("slam", 0.46, 0.82), ("back", 0.74, 1.3)),
    "front": (("trip", 0.0, 0.32), ("dive", 0.16, 0.62), ("skid", 0.46, 0.84), ("front", 0.78, 1.3)),
}
FALL_SECONDS = 0.6  # until it meets the floor


class Fitter:
    """Makes the shapes of one rig."""

    def __init__(self, build: Record, limbs: Records) -> None:
        self._build = build
        self._leg, self._arm = float(build["leg"]), float(build["arm"])
        self._thigh, self._shin = float(limbs[0]["upper"]), float(limbs[0]["lower"])
        self._hip_joint, self._shoulder = limbs[0]["root"], limbs[ARM]["root"]
        self._seat = float(build["seat"])

    def route(self, present: Doubles, old: Named, new: Named) -> tuple[list[Doubles], Doubles]:
        """The shapes that lead from one stance to another, and when each move starts and ends, in seconds.

        The first move starts from `present`, whose idle hand fields may be filled in.
        """
        leaving, arriving = self._way(*old), self._way(*new)
        while len(leaving) > 1 and self.shape(*leaving[-2])[DROP] > present[DROP] + 1e-3 and old[1] == 0:
            leaving.pop()  # it never got that far down
        shared = 0
        while shared < min(len(leaving), len(arriving)) and leaving[shared] == arriving[shared]:
            shared += 1
        names = leaving[max(shared - 1, 0) : -1][::-1] + arriving[shared:] or arriving[-1:] or [("stand", 0.0)]
        if names[-1] != (arriving[-1] if arriving else ("stand", 0.0)):
            names.append(("stand", 0.0))
        names = names[-(KEYS - 1) :]
        times, start = [], 0.0
        for name, _ in names:
            seconds = _SECONDS.get(name, 0.55)
            times.append((start, start + seconds))
            start += seconds * (1 - _OVERLAP * (1.6 if name in ("perch", "prop") else 1))
        shapes = self._shapes(present, names)
        if any(name in _ON_HANDS for name, _ in names):  # a pose must not take the arms that bear it
            for shape in shapes[:-1]:
                shape[LIMP] = 1
        return shapes, np.array(times)

    def fall(self, present: Doubles, side: str) -> tuple[list[Doubles], Doubles]:
        """As `route`, to lie on its "back" or its "front". It does not rise on the way."""
        *first, last = _FALLS[side]
        moves = [*(move for move in first if self.shape(move[0])[DROP] >= present[DROP]), last]
        times = np.array([move[1:] for move in moves])
        return self._shapes(present, [(move[0], 0.0) for move in moves]), times - times[0, 0]

    def _shapes(self, present: Doubles, names: list[Named]) -> list[Doubles]:
        shapes = [self.shape(*name) for name in names]
        # Hands that take or leave a hold blend to and from that place, not the zeros of a shape that has none.
        chain = [present, *shapes]
        for free, holding in [*pairwise(chain[::-1]), *pairwise(chain)]:
            if free[HOLD] < 1e-6 < holding[HOLD]:
                free[HAND_X:GRIP] = holding[HAND_X:GRIP]
                free[HAND_Z] += holding[CLIMB] * (holding[BACK] - free[BACK])  # a rope's hold stays before the chest
        return shapes

    def _way(self, stance: str, height: float) -> list[Named]:
        """The shapes from standing to a stance."""
        if stance == "sit" and height > 0.18 * self._leg:
            return [("perch", height), ("sit", height)]
        if stance in ("sit", "lie"):
            return [(name, 0.0) for name in _DESCENT[: 3 if stance == "sit" else 5]]
        if stance in _FALLS:
            return [
                (name, 0.0) for name in (*(_DESCENT[:4] if stance == "back" else ("kneel", "fours", "press")), stance)
            ]
        return [] if stance == "stand" else [(stance, 0.0)]

    def seat_depth(self, height: float) -> float:
        """How far behind the feet the hips come down on a seat."""
        return float(self.shape(*self._way("sit", height)[-1])[BACK])

    def stature(self, shape: Doubles) -> float:
        """The height of the eyes, as a share of what it is when standing."""
        drop, tilt, bend, nod = shape[[DROP, TILT, BEND, NOD]]
        eyes, neck, hips = self._build["eye_height"], self._build["neck_height"], self._build["hip_height"]
        trunk, head = tilt + 0.6 * bend, tilt + bend + 0.8 * nod
        height = hips - drop + (neck - hips) * math.cos(trunk) + (eyes - neck) * math.cos(head)
        return float((height - self._build["eye_ahead"] * math.sin(head)) / eyes)

    def shape(self, name: str, height: float = 0.0) -> Doubles:
        values = {} if name == "stand" else {"busy": 1.0} | getattr(self, "_" + name)(height)
        return np.array([values.get(field, 0) * (math.pi / 180 if field in _ANGLES else 1) for field in FIELDS])

    def _down_to(self, hip_joints: float) -> float:
        """The drop that leaves the hip joints at this height."""
        return float(self._build["stand_height"] + self._hip_joint[1] - hip_joints)

    def _on_thighs(self, drop: float, back: float, rise: float, along: float) -> dict[str, float]:
        """Hands laid on thighs that slope up to the knee by `rise` degrees."""
        reach, angle = along * self._thigh, math.radians(rise)
        return {
            "hold": 1,
            "hand_x": self._hip_joint[0] + 0.07 * self._leg,
            "hand_y": self._down_to(drop) + reach * math.sin(angle) + 1.2 * self._seat * max(math.cos(angle), 0.5),
            "hand_z": self._build["hip_depth"] - back + reach * math.cos(angle) - 0.9 * self._seat * math.sin(angle),
            "hand_pitch": 6 - rise,
            "hand_roll": 12,
        }

    def _on_floor(self, back: float, pitch: float = 12) -> dict[str, float]:
        x = self._shoulder[0] + 0.2 * self._arm
        return {"hold": 1, "hand_x": x, "hand_y": 0.085 * self._arm, "hand_z": -back, "hand_pitch": pitch}

    def _crouch(self, _: float) -> dict[str, float]:
        leg = self._leg
        legs = {"drop": 0.36 * leg, "back": 0.17 * leg, "spread": 0.045 * leg, "toe_out": 5}
        return legs | {"tilt": 30, "bend": 16, "nod": -36, "swing": 14, "elbow": 42, "out": 9}

    def _squat(self, _: float) -> dict[str, float]:
        leg = self._leg
        legs = {"drop": 0.62 * leg, "back": 0.2 * leg, "spread": 0.05 * leg, "toe_out": 9}
        legs |= {"left_heel": 16, "right_heel": 16}
        return legs | {"tilt": 24, "bend": 22, "nod": -32, "swing": 32, "elbow": 45, "out": 10}

    def _kneel(self, _: float) -> dict[str, float]:
        """On the right knee."""
        build = self._build
        # Under a short leg, a long foot that stood on its toes would bring the ankle up to the hip.
        lever = max(build["ball_ahead"] + build["stiff_toe"], 1e-3)
        heel = math.asin(min(0.25 * self._leg / lever, 0.95))
        ankle = lerp(build["ball_height"], build["ankle_height"], math.cos(heel)) + lever * math.sin(heel)
        hip_joints = max(0.98 * self._thigh + 0.55 * self._seat, ankle + 0.3 * self._leg)
        drop, back = self._down_to(hip_joints), 0.05 * self._leg
        behind = back + 0.75 * self._shin + self._build["ball_ahead"]
        legs = {"drop": drop, "back": back, "left_ahead": 0.85 * self._thigh, "right_ahead": -behind}
        legs["right_heel"] = math.degrees(heel)
        return legs | {"toe_out": -6, "tilt": 4, "bend": 9, "nod": -8, "swing": 10, "elbow": 22, "out": 3}

    def _bend(self, _: float) -> dict[str, float]:
        share = float(np.clip(self._leg / (self._build["eye_height"] - self._build["hip_height"]), 0.65, 1))
        legs = {"drop": 0.035 * self._leg, "back": 0.15 * self._leg}
        return legs | {"tilt": 48 * share, "bend": 34 * share, "nod": -30, "swing": 12}  # the top-heavy bend less

    def _sit(self, height: float) -> dict[str, float]:
        """The thighs slope to suit the seat. On a high one the feet leave the floor."""
        joints, knees = height + self._seat, 0.97 * self._shin + self._build["ankle_height"]
        fall = np.clip((joints - knees) / self._thigh, -0.6, 0.3)
        dangle = max(joints - knees - fall * self._thigh, 0.0)
        drop, back = self._down_to(joints), self._thigh * math.sqrt(1 - fall * fall) + 0.04 * self._leg
        hanging = min(dangle / (0.03 * self._leg), 1.0)
        legs = {"drop": drop, "back": back, "spread": 0.025 * self._leg, "dangle": dangle, "loose": float(dangle > 0)}
        legs |= {"left_heel": 14 * hanging, "right_heel": 20 * hanging}
        return legs | {"tilt": -7, "bend": 14, "nod": -6} | self._on_thighs(drop, back, -math.degrees(fall), 0.42)

    def _perch(self, height: float) -> dict[str, float]:
        """Nose over toes, just off the seat."""
        seated = self._sit(height)
        drop, back = seated["drop"], seated["back"]
        drop = 0.72 * drop if drop > 0 else 0.12 * self._leg
        legs = {"drop": drop, "back": 0.68 * back, "spread": seated["spread"]}
        lean = float(np.clip(drop / (0.3 * self._leg), 0.4, 1.0))
        return (
            legs
            | {"tilt": 30 * lean, "bend": 20 * lean, "nod": -30 * lean}
            | self._on_thighs(drop, 0.68 * back, -28, 0.6)
        )

    def _prop(self, _: float) -> dict[str, float]:
        """The hands take the weight on the way from a squat to the floor."""
        leg = self._leg
        legs = {"drop": self._down_to(self._seat + 0.08 * leg), "back": 0.38 * leg, "spread": 0.05 * leg, "toe_out": 9}
        return legs | {"tilt": -8, "bend": 30, "nod": -12} | self._on_floor(0.42 * leg, 30)

    def _ground(self, _: float) -> dict[str, float]:
        """Knees up, leaning back on the hands."""
        leg = self._leg
        legs = {"drop": self._down_to(self._seat), "back": 0.45 * leg, "spread": 0.05 * leg, "toe_out": 6}
        legs |= {"left_ahead": 0.22 * leg, "right_ahead": 0.34 * leg}
        return legs | {"tilt": -34, "bend": 24, "nod": 8} | self._on_floor(0.45 * leg + 0.5 * self._arm)

    def _recline(self, _: float) -> dict[str, float]:
        """On the elbows."""
        raised = (
            self._ground(0)
            | {"tilt": -72, "bend": 32, "nod": 24}
            | self._on_floor(0.45 * self._leg - 0.02 * self._arm, 0)
        )
        return raised | {"drop": self._build["stand_height"] - self._build["back_depth"] - 0.02 * self._leg}

    def _lie(self, _: float) -> dict[str, float]:
        leg, build = self._leg, self._build
        ahead = (0.985 - 0.45) * leg - self._hip_joint[1] - build["foot_z"] + build["hip_depth"]
        legs = {"drop": build["stand_height"] - build["back_depth"], "back": 0.45 * leg, "spread": 0.04 * leg}
        legs |= {
            "left_ahead": ahead,
            "right_ahead": ahead,
            "left_heel": -58,
            "right_heel": -54,
            "toe_out": 0,
            "loose": 1,
        }
        wrist = 0.45 * leg + self._shoulder[1] - 0.93 * self._arm
        hands = self._on_floor(wrist, 0) | {"hand_x": self._shoulder[0] + self._arm * math.sin(build["arm_out"] + 0.12)}
        raised = math.degrees(math.asin(np.clip(build["head_lift"], 0, 0.6)))
        return legs | {"tilt": -90, "bend": 3 + raised, "nod": 2 + raised, "swing": 82} | hands

    def _reel(self, _: float) -> dict[str, float]:
        legs = {"drop": 0.1 * self._leg, "back": 0.16 * self._leg, "limp": 1}
        return legs | {"tilt": -16, "bend": 6, "nod": 8, "swing": 40, "elbow": 15, "out": 16}

    def _topple(self, _: float) -> dict[str, float]:
        """The seat meets the floor, and the feet have left it."""
        leg = self._leg
        legs = {"drop": self._down_to(self._seat), "back": 0.45 * leg, "spread": 0.06 * leg, "loose": 1, "limp": 1}
        legs |= {"left_ahead": 0.25 * leg, "right_ahead": 0.45 * leg, "dangle": 0.2 * leg}
        legs |= {"left_heel": -25, "right_heel": -45}
        return legs | {"tilt": -52, "bend": 26, "nod": 16, "swing": 65, "elbow": 25, "out": 35}

    def _slam(self, _: float) -> dict[str, float]:
        """The shoulders follow, and the legs swing up."""
        down, leg = self._back(0), self._leg
        legs = {"dangle": 0.42 * leg, "left_ahead": 0.15 * leg, "right_ahead": 0.35 * leg, "left_heel": -45}
        return (
            down | legs | {"tilt": -98, "bend": down["bend"] + 16, "nod": down["nod"] + 12, "swing": 100, "elbow": 25}
        )

    def _back(self, _: float) -> dict[str, float]:
        """Sprawled, with one knee up."""
        lying = {field: value for field, value in self._lie(0).items() if not field.startswith(("hold", "hand"))}
        legs = {"left_ahead": 0.5 * lying["left_ahead"], "left_heel": 0, "spread": 0.09 * self._leg, "toe_out": 8}
        return lying | legs | {"swing": 80, "out": 38, "elbow": -4, "limp": 1}

    def _trip(self, _: float) -> dict[str, float]:
        legs = {"drop": 0.1 * self._leg, "back": -0.14 * self._leg, "limp": 1}
        return legs | {"tilt": 26, "bend": 4, "nod": -22, "swing": 40, "elbow": 30, "out": 10}

    def _fours(self, _: float) -> dict[str, float]:
        """On its hands and knees. The hands and feet are where they are when it lies on its front."""
        leg, kneeling, trunk = self._leg, self._kneel(0), self._shoulder[1] - self._hip_joint[1]
        behind, heel = kneeling["right_ahead"], kneeling["right_heel"]
        legs = {"drop": kneeling["drop"], "back": -0.05 * leg, "left_ahead": behind, "right_ahead": behind}
        legs |= {"left_heel": heel, "right_heel": heel, "toe_out": -6, "limp": 1}
        rise = 0.92 * self._arm - (self._down_to(0) - kneeling["drop"])  # of the shoulders above the hips
        tilt = math.degrees(math.acos(np.clip(rise / trunk, 0.1, 0.9)))
        return legs | {"tilt": tilt, "bend": 4, "nod": -30} | self._on_floor(-0.25 * leg - 0.9 * trunk, 0)

    def _press(self, _: float) -> dict[str, float]:
        """Part of the way from lying on its front to all fours. The hips swing up about the knees."""
        down, up = self._front(0), self._fours(0)
        between = {field: lerp(down[field], up[field], 0.7) for field in ("drop", "tilt", "bend")}
        return up | between | {"back": lerp(down["back"], up["back"], 0.35)}

    def _dive(self, _: float) -> dict[str, float]:
        """Stretched out, as the hands meet the floor."""
        legs = {"drop": self._fours(0)["drop"], "back": self._front(0)["back"], "dangle": 0.1 * self._leg, "loose": 1}
        return self._press(0) | legs | {"nod": -45}

    def _skid(self, _: float) -> dict[str, float]:
        """The chest follows, and the heels kick up."""
        down, leg = self._front(0), self._leg
        return down | {"dangle": 0.28 * leg, "left_heel": 122, "right_heel": 110, "nod": down["nod"] - 10}

    def _front(self, _: float) -> dict[str, float]:
        """The chest is raised enough to keep the face off the floor."""
        fours, build = self._fours(0), self._build
        ankle = rolled(
            np.array([build]).view(np.recarray)[0],
            (0, 0, fours["right_ahead"]),
            0,
            0,
            math.radians(fours["right_heel"]),
            0,
        )[0]
        hips = ankle[2] + build["foot_z"] + 0.985 * self._leg - self._hip_joint[1] - build["hip_depth"]
        legs = {"drop": build["stand_height"] - build["front_depth"], "back": -hips, "loose": 1}
        raised = math.degrees(math.asin(np.clip(build["head_lift"], 0, 0.6)))
        return fours | legs | {"spread": 0.04 * self._leg, "tilt": 88, "bend": -14 - 1.5 * raised, "nod": -22}

    def _climb(self, _: float) -> dict[str, float]:
        """The rope hangs through the body's position."""
        leg, arm = self._leg, self._arm
        drop, back = -0.04 * leg, self._build["front_depth"] + 0.16 * arm
        legs = {"drop": drop, "back": back, "dangle": 0.3 * leg, "spread": -0.45 * self._build["foot_x"], "loose": 1}
        legs |= {"left_heel": 12, "right_heel": 12, "toe_out": 12}
        hands = {
            "hold": 1,
            "hand_x": 0.05 * arm,
            "hand_z": -0.14 * arm,
            "hand_pitch": -25,
            "hand_roll": 90,
            "grip": 0.85,
        }
        hands["hand_y"] = self._build["stand_height"] - drop + self._shoulder[1] + 0.34 * arm
        return legs | hands | {"tilt": -8, "bend": 6, "nod": -16, "climb": 1}
