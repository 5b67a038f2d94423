"""Between Ursina's space and a body's own, for kernels and for Python alike."""

import math

from altiverse.state.tables import AT_POINT, Places
from altiverse_kernels.jit import inlined
from skeleton.core.humanoid import Doubles
from skeleton.core.maths import Vec


@inlined
def direction_to_world(heading: float, v: Vec) -> Vec:
    """Body space is right-handed and Ursina's is left-handed, so x flips. The map is its own inverse."""
    sine, cosine = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    return v[2] * sine - v[0] * cosine, v[1], v[0] * sine + v[2] * cosine


@inlined
def focus(places: Places, row: int) -> Vec:
    """An avatar's eyes or an item's middle, whatever its pose."""
    return places.position[row, 0], places.position[row, 1] + places.focus_height[row], places.position[row, 2]


@inlined
def aim_point(places: Places, aim: Doubles) -> Vec:
    """Where an aim, which must not be NO_AIM, now is."""
    if aim[3] == AT_POINT:
        return aim[0], aim[1], aim[2]
    return focus(places, int(aim[3]))
