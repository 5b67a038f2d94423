"""In-between morphs. "smile@50%" is added to "smile", wholly when that is at 0.5, which bends the path it takes."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from face.muscles import Floats

_NAME = re.compile(r"(.+)@(\d\d?(?:\.\d\d?)?)%")


def inbetween_name(morph: str, percent: float) -> str:
    return f"{morph}@{percent:g}%"


def find_inbetweens(morph_names: Sequence[str]) -> Floats:
    """As `MorphWiring.inbetweens` has them."""
    numbers = {name: number for number, name in enumerate(morph_names)}
    stages: defaultdict[int, dict[float, int]] = defaultdict(dict)
    for number, name in enumerate(morph_names):
        if (match := _NAME.fullmatch(name)) and match[1] in numbers and float(match[2]) > 0:
            stages[numbers[match[1]]][float(match[2]) / 100] = number
    rows = []
    for full, peaks in stages.items():
        knots = [0.0, *sorted(peaks), 1.0]
        rows += [(peaks[peak], full, *knots[place : place + 3]) for place, peak in enumerate(knots[1:-1])]
    return np.array(rows, np.float32).reshape(-1, 5)
