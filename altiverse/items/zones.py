"""The kernel that notices who comes near an item, leaves it, or looks at it."""

import math
from typing import NamedTuple

from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import Doubles, Flags, Ints

_MARGIN = 0.05  # metres beyond the radius before someone has left, so that the edge does not flicker
_FACING = math.cos(math.radians(25))
_DAWDLING = 0.5  # metres a second: faster than this, facing a thing is not looking at it


class Zones(NamedTuple):
    item: Ints  # (zones,) the item's row
    radius: Doubles
    by_sight: Flags


@kernel
def find_crossings(
    rows: Ints,
    zones: Zones,
    position: Doubles,
    velocity: Doubles,
    heading: Doubles,
    height: Doubles,
    gaze: Doubles,
    inside: Flags,
    found: Ints,
) -> int:
    """Update `inside` (rows, zones), list each change in `found` as (row, zone), and count them.

    Distance is from the item to the nearest point between an avatar's feet and eyes. `gaze` holds aims.
    """
    count = 0
    for row in rows:
        for zone in range(len(zones.item)):
            item = zones.item[zone]
            x, z = position[item, 0] - position[row, 0], position[item, 2] - position[row, 2]
            y = position[item, 1] - position[row, 1]
            y -= min(max(y, 0.0), height[row])
            now_inside = x * x + y * y + z * z <= (zones.radius[zone] + _MARGIN * inside[row, zone]) ** 2
            if zones.by_sight[zone] and gaze[row, 3] >= 0:
                now_inside = gaze[row, 3] == item
            elif zones.by_sight[zone] and now_inside:
                angle = math.radians(heading[row])
                facing = math.sin(angle) * x + math.cos(angle) * z >= _FACING * math.hypot(x, z)
                now_inside = facing and math.hypot(velocity[row, 0], velocity[row, 2]) < _DAWDLING
            if now_inside != inside[row, zone]:
                inside[row, zone] = now_inside
                found[count, 0], found[count, 1] = row, zone
                count += 1
    return count
