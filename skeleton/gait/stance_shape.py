"""A stance as numbers that can be blended: changes to the standing pose, in metres and radians of body space."""

from altiverse_kernels.jit import helper
from skeleton.core.humanoid import Doubles
from skeleton.core.maths import smoothstep

FIELDS = (
    "drop",  # of the hips
    "back",
    "tilt",  # of the pelvis, forwards
    "bend",  # of the spine
    "nod",
    "spread",  # of each foot, outward
    "toe_out",
    "left_ahead",
    "right_ahead",
    "left_heel",  # the foot's pitch: positive raises the heel
    "right_heel",
    "dangle",  # of both feet, above the floor
    "loose",  # 1 where the feet bear no weight, and so are not pinned
    "swing",  # of hanging arms, forwards
    "out",
    "elbow",
    "hold",  # 1 where the left wrist goes to the next three, and the right one to their mirror image
    "hand_x",
    "hand_y",
    "hand_z",
    "hand_pitch",  # of a holding hand: 0 points the fingers forwards, positive down
    "hand_roll",  # 0 turns the palm down, positive inward
    "grip",
    "climb",
    "busy",  # 1 where poses must leave the legs alone
    "limp",  # 1 where they must leave all of it alone
)
DROP, BACK, TILT, BEND, NOD, SPREAD, TOE_OUT, AHEAD, _, HEEL, _, DANGLE, LOOSE = range(13)  # add the side to a pair
SWING, OUT, ELBOW, HOLD, HAND_X, HAND_Y, HAND_Z, HAND_PITCH, HAND_ROLL, GRIP, CLIMB, BUSY, LIMP = range(13, len(FIELDS))
KEYS = 7  # the most shapes that one change of stance passes through, its first included


@helper
def blend_keys(keys: Doubles, times: Doubles, now: float, shape: Doubles) -> None:
    """Write the shape at `now`. The move to `keys[i]` runs from `times[i, 0]` to `times[i, 1]`, and moves overlap."""
    for field in range(len(shape)):
        shape[field] = keys[0, field]
    for key in range(1, KEYS):
        share = smoothstep(times[key, 0], times[key, 1], now)
        for field in range(len(shape)):
            shape[field] += (keys[key, field] - keys[key - 1, field]) * share
