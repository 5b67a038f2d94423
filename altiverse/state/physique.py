"""How two people of any sizes fit together. Minds stand them by it, and bodies stoop and touch by it."""

import math
from typing import NamedTuple

from altiverse.library.schema.pairs import Pair
from altiverse.models.surface import surface_of
from altiverse.state.store import Store
from skeleton.core.humanoid import HAND, HEAD, HIPS, LOWER_ARM, NECK, SHOULDER, UPPER_ARM

LEAD_IN = 0.2  # seconds from the lead's word to the start, in which the word crosses a network
TRUNK = (*range(HIPS, NECK), *SHOULDER)
_ADULT_ARM = 0.53
_ALIKE = 0.12  # of the taller's arm: shoulders that differ by less need no stoop
_MOST_BEND, _MOST_DROP = 0.5, 0.3  # radians, and hip heights


class Physique(NamedTuple):
    """Metres in the world."""

    arm: float
    shoulder: float  # its height
    hips: float
    front: float  # how far it stands out from between its feet
    side: float
    brow: float  # how much further its head does, if that is too wide to pass beside another, as a cartoon's is


def physique_of(store: Store, row: int) -> Physique:
    model, size = store.model_of(row), float(store.places.arrays.scale[row])
    rest, bulk, surface = model.rig.rest.tolist(), model.rig.bulk, surface_of(model, store.appearances[row])
    (across, shoulder, _), (_, hips, spine) = rest[UPPER_ARM[0]], rest[HIPS]
    arm = math.dist(rest[UPPER_ARM[0]], rest[LOWER_ARM[0]]) + math.dist(rest[LOWER_ARM[0]], rest[HAND[0]])
    starts = [(x * across, hips + y * (shoulder - hips), spine) for x in (0, 0.45) for y in (0.25, 0.5, 0.75)]
    hits = [surface.exit(start, (0, 0, 1), TRUNK, 4 * across) for start in starts]
    front = max((float(hit[0][2]) for hit in hits if hit), default=float(bulk[HIPS, 1, 2]))
    side, (head_side, _, head_front) = across + 0.12 * arm, bulk[HEAD, 1].tolist()
    heavy = min(max(2.5 * (head_side / side - 0.7), 0.0), 1.0)
    brow = max(head_front - front, 0.0) * heavy
    return Physique(arm * size, shoulder * size, hips * size, front * size, max(side, head_side) * size, brow * size)


def centimetre(one: Physique, other: Physique) -> float:
    """What a file's centimetre is in metres: it shrinks with the shorter arm."""
    return min(one.arm, other.arm) / _ADULT_ARM / 100


def stoop(pair: Pair, me: Physique, other: Physique) -> tuple[float, float]:
    """The radians by which one bends and the metres by which its hips sink, to come down to the other."""
    lower, trunk = pair.stoop * max(me.shoulder - other.shoulder - _ALIKE * me.arm, 0.0), me.shoulder - me.hips
    bend = min(1.4 * lower / max(trunk, 0.01), _MOST_BEND)
    # The least drop shows as bent knees, so a small difference is left to the back.
    return bend, min(max(lower - trunk * (1 - math.cos(bend)) - _ALIKE * me.arm, 0.0), _MOST_DROP * me.hips)


def sitting_back(bend: float, drop: float, hips: float) -> float:
    """How far the hips go back in a stoop, which keeps the knees out of the other."""
    return 0.3 * drop + 0.06 * bend * hips


def spacing(pair: Pair, lead: Physique, partner: Physique) -> tuple[float, float]:
    """Where the partner stands: metres to the lead's right, and ahead."""
    unit = centimetre(lead, partner)
    if pair.facing == "same way":
        return lead.side + partner.side + pair.gap * unit, 0.0
    both, bends, drops = (lead, partner), *zip(stoop(pair, lead, partner), stoop(pair, partner, lead), strict=True)
    backs = [sitting_back(bend, drop, me.hips) for me, bend, drop in zip(both, bends, drops, strict=True)]
    leans = [
        0.6 * (me.shoulder - me.hips) * math.sin(bend) - back for me, bend, back in zip(both, bends, backs, strict=True)
    ]
    chests, brows = lead.front + partner.front, lead.brow + partner.brow
    ahead = chests + brows + sum(leans) + pair.gap * unit
    # They stand no further apart than every hand can reach.
    for contact in pair.contacts:
        if contact.joins_hands:
            rise = (lead.shoulder - drops[0]) - (partner.shoulder - drops[1])
            across = 0.6 * (lead.side + partner.side) * (contact.lead == contact.partner)
            span = 0.95 * (lead.arm + partner.arm)
            ahead = min(ahead, sum(leans) + math.sqrt(max(span**2 - rise**2 - across**2, 0.0)))
        else:
            me = int(contact.partner.endswith("hand"))
            ahead = min(ahead, 0.9 * both[me].arm + leans[me] + 0.4 * both[1 - me].front - backs[1 - me])
    return -pair.aside * unit, max(ahead, chests + 0.7 * brows + min(pair.gap, 0.0) * unit)
