"""Whether a clip was made to repeat."""

import numpy as np

from skeleton.blend.root_rotation import unturned
from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE_COUNT, Floats

_SEAM = np.radians(12)  # a joint may be this far out, as it is in a cycle that was cut by hand from a capture
_STEPS = 1.5  # frames' worth of motion besides, since many cycles leave out the frame that would repeat the first


def is_cycle(clip: Clip) -> bool:
    """Whether each joint ends about as it began. The clip may have travelled and turned meanwhile."""
    if len(clip.frames) < 3:
        return True
    if _meets(clip.frames, clip.mask, slice(1, BONE_COUNT)):  # else there is no need to work out its turn
        return _meets(clip.frames, clip.mask, slice(1)) or _meets(unturned(clip).frames, clip.mask, slice(1))
    return False


def _meets(frames: Floats, mask: Floats, bones: slice) -> bool:
    first, second, last_but_one, last = frames[[0, 1, -2, -1], :, bones]
    step = np.maximum(_angles(first, second), _angles(last_but_one, last))
    return bool((_angles(last, first) * mask[bones] <= _SEAM + _STEPS * step).all())


def _angles(one: Floats, other: Floats) -> Floats:
    angles: Floats = 2 * np.arccos(np.minimum(np.abs((one * other).sum(axis=0)), 1))
    return angles
