"""Where each of a pair is to be, on the floor. A footing is x, z and a heading."""

import math

import numpy as np

from altiverse.library.schema.pairs import Pair

Footing = tuple[float, float, float]


def beside(footing: Footing, right: float, ahead: float, turn: float = 0.0) -> Footing:
    x, z, heading = footing
    sine, cosine = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    return x + right * cosine + ahead * sine, z - right * sine + ahead * cosine, heading + turn


def bearing(start: Footing, end: Footing) -> float:
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1]))


def partner_of(pair: Pair, lead: Footing, spacing: tuple[float, float]) -> Footing:
    return beside(lead, *spacing, 180.0 if pair.facing == "each other" else 0.0)


def lead_of(pair: Pair, partner: Footing, spacing: tuple[float, float]) -> Footing:
    return partner_of(pair, partner, spacing) if pair.facing == "each other" else beside(partner, -spacing[0], 0.0)


def along_path(
    pair: Pair, lead: Footing, spacing: tuple[float, float], unit: float, seconds: float
) -> tuple[Footing, Footing]:
    """Where the lead, who began at `lead`, and the partner are. `unit` is a centimetre of the path, in metres."""
    steps = [(0.0,) * 5, *((step.time, step.forward, step.left, step.apart, step.turn) for step in pair.path)]
    times, *columns = zip(*steps, strict=True)
    forward, left, apart, turn = (float(np.interp(seconds, times, column)) for column in columns)
    middle = beside(lead, spacing[0] / 2 - left * unit, spacing[1] / 2 + forward * unit, -turn)
    wider = 1 + apart * unit / max(math.hypot(*spacing), 0.01)
    right, ahead = spacing[0] * wider, spacing[1] * wider
    lead = beside(middle, -right / 2, -ahead / 2)
    return lead, partner_of(pair, lead, (right, ahead))
