"""The records and constants that Python and the kernels share."""

import numpy as np

ENTER, EXIT, HALF = 0.1, 0.05, 0.5
INSTANT = 1e-6  # ten ticks of 0.1 s add up to a hair under a second
NONE = -1

BLEND, CHOOSE, SEQUENCE, FLOW = range(4)
TERM, VALUE, STATE, CONSTANT, BELOW, AT_MOST, ABOVE, AT_LEAST, NOT, VERY, SOMEWHAT, AND, OR = range(13)


def _record(floats: str = "", integers: str = "", flags: str = "", shorts: str = "") -> np.dtype[np.void]:
    kinds = (("f8", floats), ("i4", integers), ("i2", shorts), ("?", flags))
    return np.dtype([(name, kind) for kind, names in kinds for name in names.split()], align=True)


# One step of a postfix program. `source` is a variable or a state, and `curve` an offset into the sampled terms.
INSTRUCTION = _record("low scale number", "operation source curve points")
# Inputs, then outputs in the order that they are computed. `column` is the place in a run's array.
VARIABLE = _record("low high default", "column points code_start code_end conclusion_start conclusion_end")
# Conclusions that name one term stand together, from the one that `is_first` to the one that `is_last`.
CONCLUSION = _record("weight", "rule curve", "is_first is_last")
FIRED = _record("cut", "curve")
# `when`, here and below, is the place of a condition's truth among the results of the states' program.
TRANSITION = _record("after half_life", "source target when event")
# `waits`: it ends when its actions and sequences do. `has_exit`: a transition leaves it.
STATE_ROW = _record(
    "fade weight shortest longest cooldown",
    "parent first_child next_sibling mode initial when until transition_start transition_end send_start send_end salt",
    "loop awaits waits has_exit",
)
# One state of one instance.
#   length: the duration drawn for this visit. factor: the personality's multiplier. current: the running child.
#   share: its part of a flow's unit.
#   live: it and all above it have goals over 0. entered: in this tick. restart: its children start afresh.
#   waiting: for the host. busy: something in it has yet to end. over: its own turn has ended.
#   has_chosen: its first choice has ended. deaf: an event entered it in this tick, and is spent.
CELL = _record(
    "goal degree activation truth age length cooldown factor share",
    "entries",
    "active live entered restart waiting busy over has_chosen deaf",
    "current",
)
FLUX = _record("arriving rate")  # what reaches a flow's child in this tick, and how fast it drains
DICE = np.dtype([("seed", "u8"), ("key", "u8"), ("tick", "u8")], align=True)
