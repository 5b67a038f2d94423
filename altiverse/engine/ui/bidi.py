"""The order of a line that holds right-to-left script: Unicode's bidirectional rules, less explicit embeddings."""

import itertools
import re
import unicodedata
from typing import TypeVar

Run = TypeVar("Run")
# Left, right, digit, a separator within a number, a sign beside one, and a combining mark. All else is neutral.
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "d", "AN": "d", "ES": ",", "CS": ",", "ET": "%", "NSM": "m"}


def levels_of(line: str) -> list[int]:
    """Each character's embedding level: odd ones run from right to left."""
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(character), " ") for character in line)
    if "R" not in kinds:
        return [0] * len(line)
    base = next(kind for kind in kinds if kind in "LR")
    kinds = re.sub(r"(.)m+", lambda found: found[1] * len(found[0]), kinds)
    kinds = re.sub(r"%*d+(,d+)*%*", lambda found: "d" * len(found[0]), kinds)
    kinds = re.sub(r"L[^LR]*", lambda found: found[0].replace("d", "L"), base + kinds) + base
    sides = kinds.replace("d", "R")

    def between(neutrals: re.Match[str]) -> str:
        before, after = sides[neutrals.start() - 1], sides[neutrals.end()]
        return (before if before == after else base) * len(neutrals[0])

    left = 2 * (base == "R")
    return [{"L": left, "R": 1, "d": 2}[kind] for kind in re.sub(r"[^LRd]+", between, kinds)[1:-1]]


def from_left(runs: list[tuple[int, Run]]) -> list[tuple[int, Run]]:
    """Runs with their levels, put from the order in which they are read into that in which they stand."""
    for level in (2, 1):
        groups = [(deep, list(group)) for deep, group in itertools.groupby(runs, lambda run: run[0] >= level)]  # noqa: B023
        runs = [run for deep, group in groups for run in (group[::-1] if deep else group)]
    return runs
