"""scikit-fuzzy's membership functions, by name, with their parameters checked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Function(NamedTuple):
    parameters: tuple[str, ...]
    description: str
    ascending: bool = False


FUNCTIONS = {
    "trimf": Function(("a", "b", "c"), "A triangle that rises from a, peaks at b and ends at c", True),
    "trapmf": Function(("a", "b", "c", "d"), "A trapezoid that rises from a to b and falls from c to d", True),
    "gaussmf": Function(("mean", "sigma"), "A Gaussian bell"),
    "gauss2mf": Function(("mean1", "sigma1", "mean2", "sigma2"), "A plateau with Gaussian sides"),
    "gbellmf": Function(("width", "slope", "centre"), "A generalised bell"),
    "sigmf": Function(("centre", "slope"), "A sigmoid; a negative slope falls"),
    "dsigmf": Function(("centre1", "slope1", "centre2", "slope2"), "One sigmoid minus another"),
    "psigmf": Function(("centre1", "slope1", "centre2", "slope2"), "One sigmoid times another"),
    "smf": Function(("a", "b"), "A smooth rise from a to b", True),
    "zmf": Function(("a", "b"), "A smooth fall from a to b", True),
    "pimf": Function(("a", "b", "c", "d"), "A smooth rise from a to b and fall from c to d", True),
    "piecemf": Function(("a", "b", "c"), "A rise in two straight pieces, from a through b to c", True),
    "ipiecemf": Function(("a", "b", "c"), "One minus piecemf", True),
    "gpiecemf": Function(("a", "b", "c", "e", "f", "g"), "A piecemf on a, b, c joined to an ipiecemf on e, f, g"),
    "points": Function((), "Straight lines through [x, y] pairs, level beyond the ends"),
}


def fault(function: str, values: Sequence[float]) -> str | None:
    """Why `values` are not parameters of `function`, if they are not."""
    if function == "points":
        if len(values) < 4 or len(values) % 2:
            return "points takes two or more [x, y] pairs"
        if not _ascends(values[::2]) or not all(0 <= y <= 1 for y in values[1::2]):
            return "points must go from left to right, with each y from 0 to 1"
        return None
    names, _, ascending = FUNCTIONS[function]
    if len(values) != len(names):
        return f"{function} takes {len(names)} numbers, [{', '.join(names)}], not {len(values)}"
    if ascending and not _ascends(values):
        return f"{function} needs its numbers in ascending order: {' <= '.join(names)}"
    for name, value in zip(names, values, strict=True):
        if value == 0 and name.startswith(("sigma", "width")):
            return f"the {name} of {function} cannot be 0"
    if function == "gauss2mf" and values[0] > values[2]:
        return "gauss2mf needs mean1 <= mean2"
    if function == "gpiecemf":
        rise, fall = list(values[:3]), list(values[3:])
        if not _ascends(rise + fall) and not _ascends(fall + rise):
            return "gpiecemf needs a <= b <= c and e <= f <= g, one set wholly before the other"
    return None


def sample(function: str, values: Sequence[float], universe: Floats) -> Floats:
    """The truth at each point of `universe`, from 0 to 1."""
    if function == "points":
        return np.asarray(np.nan_to_num(np.interp(universe, values[::2], values[1::2])).clip(0, 1), np.float64)
    from skfuzzy import membership  # it brings SciPy, which a relay has no use for

    numbers = np.array(values, np.float64)  # numpy overflows to infinity where Python would raise
    arguments = list(numbers)
    if function in ("trimf", "trapmf", "piecemf", "ipiecemf"):
        arguments = [numbers]
    elif function == "gpiecemf":
        arguments = [numbers[:3], numbers[3:]]
    with np.errstate(all="ignore"):
        curve: Floats = getattr(membership, function)(universe, *arguments)
    # A vertical edge divides 0 by 0 where a point falls on it.
    curve = np.nan_to_num(curve, nan=1.0).clip(0, 1)
    if FUNCTIONS[function].ascending:
        curve[curve < 1e-14] = 0  # rounding at the foot of a slope would count as a rule firing
    return curve


def _ascends(values: Sequence[float]) -> bool:
    return list(values) == sorted(values)
