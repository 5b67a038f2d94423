"""Where name tags and bubbles go, so that each can be read and is taken for the right person's. In pixels, y up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

Size = tuple[int, int]
_SLACK = 4  # by which a place must be clear before a tag moves to it, so that none flickers


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def at(cls, middle: float, bottom: float, size: tuple[float, float]) -> "Area":
        return cls(middle - size[0] / 2, bottom, middle + size[0] / 2, bottom + size[1])

    def meets(self, other: "Area") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def grown(self, by: float) -> "Area":
        return Area(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def within(self, bounds: "Area") -> "Area":
        across = max(bounds.left - self.left, min(bounds.right - self.right, 0))
        up = max(bounds.bottom - self.bottom, min(bounds.top - self.top, 0))
        return Area(self.left + across, self.bottom + up, self.right + across, self.top + up)


class Outline(NamedTuple):
    """Someone as they are drawn."""

    x: float
    y: float  # just over the head
    head: float  # its height, with the gap over it
    seen: bool = True  # whether the middle of the face is in view

    @property
    def face(self) -> Area:
        return Area.at(self.x, self.y - self.head, (self.head * 0.55, self.head * 0.8))

    @property
    def trunk(self) -> Area:
        return Area.at(self.x, self.y - self.head * 4, (self.head * 1.1, self.head * 3))


def with_seen(outlines: Sequence[Outline], bounds: Area) -> list[Outline]:
    """`outlines` begin with the nearest."""
    marked: list[Outline] = []
    nearer: list[Area] = []
    for each in outlines:
        middle = each.x, each.y - each.head * 0.6
        marked.append(each._replace(seen=bounds.holds(*middle) and not any(area.holds(*middle) for area in nearer)))
        nearer += each.face.grown(each.head / 7), each.trunk  # with its hair
    return marked


def place_tag(
    outlines: Sequence[Outline], index: int, size: Size, taken: list[Area], bounds: Area, before: int | None
) -> tuple[int, Area] | None:
    """Over the head (0), raised on a stem (1, 2) or under the chin (3), but never on anyone else.

    `before` is which of those it last was.
    """
    x, y, head, seen = outlines[index]
    if not seen:
        return None
    faces = [each.face for other, each in enumerate(outlines) if other != index and each.seen]
    others, step = [*taken, *faces, *(nearer.trunk for nearer in outlines[:index])], size[1] + 2 * _SLACK
    # Straight over a nearer head, it would pass for theirs.
    is_behind = any(abs(each.x - x) < each.head / 4 and 0 < y - each.y < each.head / 2 for each in outlines[:index])
    for choice, bottom in enumerate((y, y + step, y + 2 * step, y - head * 1.1 - size[1])):
        area = Area.at(x, bottom, size).within(bounds)
        if (is_behind and choice < 3) or (choice in (1, 2) and any(map(Area(x, y, x, bottom).meets, faces))):
            continue
        if not any(map((area if choice == before else area.grown(_SLACK)).meets, others)):
            return choice, area
    return None


def place_bubble(wanted: Area, taken: list[Area], bounds: Area) -> Area:
    """The nearest free place, if there is one."""
    first = wanted.within(bounds)
    if not any(map(first.meets, taken)):
        return first
    size, middle = (first.right - first.left, first.top - first.bottom), (first.left + first.right) / 2
    places = [first]
    for other in taken:
        sides = other.left - size[0] / 2 - 2, other.right + size[0] / 2 + 2
        places += [Area.at(middle, other.top + 2, size), *(Area.at(side, first.bottom, size) for side in sides)]
    places = sorted((place.within(bounds) for place in places), key=lambda place: math.dist(place[:2], first[:2]))
    return next((place for place in places if not any(map(place.meets, taken))), first)
