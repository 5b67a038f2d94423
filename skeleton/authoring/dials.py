"""A pose as a row of dials: anatomical angles and distances, which interpolate the way that bodies move.

Angles are in radians and distances in metres. A limb's dials describe it as if it were a left one.
"""

from typing import NamedTuple

from skeleton.core.humanoid import Doubles, Floats

# The trunk. Each of the three is followed by two more: forward, then turning left, then leaning left.
HIP_ANGLES, SPINE_ANGLES, HEAD_ANGLES = 0, 3, 6
JUT, SWAY_X, SWAY_Z, CROUCH, HOP = range(9, 14)
TRUNK_DIALS = 14

# From the first dial of a leg. The step is three: x, y and z.
STEP, TOE_OUT, HEEL, KNEE_OUT = 0, 3, 4, 5
LEG_DIALS = 6

# From the first dial of an arm. The first seven are what the search for a comfortable arm may change.
SWING_Y, SWING_Z, ROLL, ELBOW, TWIST, FLEX, TILT, SHRUG, HUNCH = range(9)
JOINT_DIALS = 7
TIP = 9  # three: the point of the hand that is furthest from the wrist
FINGERS = 12  # 15 quaternions
ARM_DIALS = FINGERS + 60

LEGS = (TRUNK_DIALS, TRUNK_DIALS + LEG_DIALS)
ARMS = (LEGS[1] + LEG_DIALS, LEGS[1] + LEG_DIALS + ARM_DIALS)
DIALS = ARMS[1] + ARM_DIALS


class Placed(NamedTuple):
    """Rows of dials as bones."""

    poses: Floats  # (frames, 4, LANES)
    rotations: Floats  # (frames, 4, LANES) in body space, down to the hands
    positions: Floats  # (frames, 55, 3) likewise


class Search(NamedTuple):
    """What the search for one arm is given, and its scratch space."""

    solids: Doubles  # (solids, 7) from `measure_solids`
    flesh: Doubles  # the radii of the upper arm, forearm, wrist and palm, then the palm's length
    starts: Doubles  # (starts, JOINT_DIALS) arms to try, besides the one that the dials hold
    near: Doubles  # (solids, 11) scratch
    slopes: Doubles  # (JOINT_DIALS + 2, residuals) scratch
    system: Doubles  # (JOINT_DIALS, JOINT_DIALS + 1) scratch
    guesses: Doubles  # (5, JOINT_DIALS) scratch
