"""The visemes' shapes and the limiters, read from this package's YAML into arrays for kernels."""

import functools
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import yaml

from face.lipsync.visemes import VISEMES
from face.muscles import MUSCLES, Doubles, Floats, Ints, muscle_indices, muscle_vector

JAW_HOLD, LIP_HOLD, LEAD = range(3)
OVERRULES, OPPOSES, SHARES = range(3)
TEETH, LIPS, LEFT_LID, RIGHT_LID = range(4)


class Anatomy(NamedTuple):
    shapes: Floats  # (15, 52) the muscles of each viseme
    dominance: Doubles  # (15, 3) JAW_HOLD, LIP_HOLD and LEAD
    speaking_ranges: Floats  # (52,)
    pairs: Ints  # (pairs, 2) muscles: those that speech overrules, then opposing ones, then those with a budget
    pair_amounts: Doubles  # (pairs,)
    pair_starts: Ints  # (4,) where each of OVERRULES, OPPOSES and SHARES starts, and where the last ends
    closed: Ints  # the muscles that closures take over, one closure after another
    closed_values: Doubles
    closure_starts: Ints  # (5,) likewise, for TEETH, LIPS, LEFT_LID and RIGHT_LID


@functools.cache
def read_data(name: str) -> dict[str, Any]:
    """One of the YAML files that ship beside this one."""
    text = (resources.files("face") / f"{name}.yaml").read_text("utf-8")
    data: dict[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return data


def _sides(first: str, second: str) -> list[tuple[int, int]]:
    a, b = muscle_indices(first), muscle_indices(second)
    return [(a[side % len(a)], b[side % len(b)]) for side in range(max(len(a), len(b)))]


def _starts(groups: list[list[Any]]) -> Ints:
    return np.cumsum([0, *map(len, groups)]).astype(np.int32)


def _read_anatomy() -> Anatomy:
    visemes, limiters = read_data("visemes"), read_data("limiters")
    pairs = [
        [(*muscles, amount) for first, second, amount in limiters[kind] for muscles in _sides(first, second)]
        for kind in ("speech_overrules", "opposing", "budgets")
    ]
    teeth, lips, lids = (
        [(muscle, value) for name, value in limiters["closures"][kind].items() for muscle in muscle_indices(name)]
        for kind in ("teeth", "lips", "lids")
    )
    closures = [teeth, lips, *([e for e in lids if MUSCLES[e[0]].endswith(side)] for side in ("Left", "Right"))]
    all_pairs, all_closed = np.concatenate(pairs), np.concatenate(closures)
    shapes = np.array([muscle_vector(visemes[name]["muscles"]) for name in VISEMES])
    return Anatomy(
        shapes=shapes,
        dominance=np.array([[visemes[name][key] for key in ("jaw", "lips", "lead")] for name in VISEMES], np.float64),
        speaking_ranges=1 - muscle_vector({name: 1 - most for name, most in limiters["speaking_ranges"].items()}),
        pairs=all_pairs[:, :2].astype(np.int32),
        pair_amounts=all_pairs[:, 2].copy(),
        pair_starts=_starts(pairs),
        closed=all_closed[:, 0].astype(np.int32),
        closed_values=all_closed[:, 1].copy(),
        closure_starts=_starts(closures),
    )


ANATOMY = _read_anatomy()  # a kernel that names this has the limiters compiled in
