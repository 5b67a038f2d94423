"""Fuzzy variables: a range, and terms that say how true a word is of each value in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hfusm.membership import FUNCTIONS, Floats, fault, sample
from hfusm.problems import Mark, UsageError, quoted, suggest

RESOLUTION = 101
Term = tuple[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Variable:
    """An input or an output: `Variable("distance", (0, 10), {"near": ("trapmf", [0, 0, 1, 3])}, default=10)`.

    As in scikit-fuzzy, terms are sampled at `resolution` points and are straight lines in between.
    """

    name: str
    range: tuple[float, float] = (0.0, 1.0)
    terms: Mapping[str, Term] = field(default_factory=dict)
    default: float | None = None
    resolution: int = RESOLUTION
    description: str = ""
    mark: Mark | None = None  # None for one that was not declared in a file
    _curves: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if message := range_fault(*self.range):
            raise UsageError(f"{quoted(self.name)}: {message}")
        if self.resolution < 2:
            raise UsageError(f"{quoted(self.name)}: the resolution must be at least 2")
        for term, (function, values) in self.terms.items():
            if function not in FUNCTIONS:
                raise UsageError(f"there is no membership function {quoted(function)}{suggest(function, FUNCTIONS)}")
            if message := fault(function, values):
                raise UsageError(f"{quoted(term)} of {quoted(self.name)}: {message}")

    @property
    def initial(self) -> float:
        """The value before anything sets it: the default, or else the point of the range nearest to 0."""
        return float(min(max(0, self.range[0]), self.range[1]) if self.default is None else self.default)

    @cached_property
    def universe(self) -> Floats:
        return np.linspace(*self.range, self.resolution, dtype=np.float64)

    def curve(self, term: str) -> Floats:
        """The truth of `term` at each point of `universe`."""
        if term not in self._curves:
            self._curves[term] = sample(*self.terms[term], self.universe)
        return self._curves[term]


def range_fault(low: float, high: float) -> str | None:
    if not low < high:
        return f"a range goes from low to high, and [{low:g}, {high:g}] does not"
    if max(-low, high) > 1e100 or high - low < 1e-9 * max(abs(low), abs(high), 1e-90):
        return f"the range [{low:g}, {high:g}] is too wide or too narrow to sample"
    return None
