"""Steering by a small arithmetic program that is data, so that it can be evolved, saved and shared."""

import json
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.swarm import Behaviour, Swarm
from altiverse.errors import AltiverseError, unknown
from skeleton.core.humanoid import Doubles, Flags

FORMAT = 1
MOST_NODES, DEEPEST, LARGEST_FILE = 2000, 100, 1_000_000
Senses = Mapping[str, Doubles]
_OF_TARGET = {"ahead", "right", "distance", "bearing", "going_ahead", "going_right"}
_FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "add": (2, np.add),
    "sub": (2, np.subtract),
    "mul": (2, np.multiply),
    "div": (2, lambda a, b: a / np.where(np.abs(b) < 1e-6, 1.0, b)),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "abs": (1, np.abs),
    "if": (3, lambda test, then, otherwise: np.where(test > 0, then, otherwise)),
}


@dataclass(eq=False)
class SteeringProgram(Behaviour):
    """Runs at full speed, and turns right by as many radians as `tree` works out from what it senses of `target`.

    A tree is a number, the name of a sense or of one of `inputs`, or a list of a function's name and its arguments.
    """

    tree: Any
    target: Any = None
    velocity: ArrayLike | None = None
    inputs: dict[str, ArrayLike] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._compiled = self.tree, _compile(self.tree, [MOST_NODES], 0)

    def sense(self, swarm: Swarm) -> dict[str, Doubles]:
        """The target as each agent finds it, and `inputs`. NaN where it has no target."""
        count, place, velocity = len(swarm), arrays.place_of(self.target), self.velocity
        if velocity is None:
            velocity = (0, 0, 0) if place is arrays.NOWHERE else getattr(self.target, "velocity", (0, 0, 0))
        x, _, z = (arrays.vectors("a target", place, count, gaps=True) - swarm.positions).T
        vx, _, vz = arrays.vectors("a target's velocity", velocity, count).T
        east, north = np.sin(turns := np.radians(swarm.headings)), np.cos(turns)
        senses = {
            "ahead": x * east + z * north,
            "right": x * north - z * east,
            "distance": np.hypot(x, z),
            "going_ahead": vx * east + vz * north,
            "going_right": vx * north - vz * east,
            "speed": swarm.speeds,
        }
        senses["bearing"] = np.arctan2(senses["right"], senses["ahead"])
        return senses | {name: arrays.each(name, value, count, -checks.EXTENT) for name, value in self.inputs.items()}

    def turns(self, senses: Senses) -> Doubles:
        """What the tree makes of some agents' senses. One that overflows goes straight on."""
        if self._compiled[0] is not self.tree:
            self.__post_init__()
        with np.errstate(all="ignore"):
            turns: Doubles = self._compiled[1](senses) + np.zeros(len(senses["distance"]))
        return np.where(turns == turns, np.minimum(np.maximum(turns, -math.pi), math.pi), 0.0)

    def steer(self, swarm: Swarm, turns: Doubles) -> Doubles:
        """The force for those turns. NaN asks for none."""
        aims = np.radians(swarm.headings) + arrays.numbers("turns", turns, gaps=True)
        return swarm.force_for(np.column_stack([np.sin(aims), 0 * aims, np.cos(aims)]) * swarm.max_speed[:, None])

    def force(self, swarm: Swarm) -> Doubles:
        senses = self.sense(swarm)
        return self.steer(swarm, np.where(self._steers(senses), self.turns(senses), np.nan))

    def leads(self, swarm: Swarm) -> Flags:
        return self._steers(self.sense(swarm))

    def _steers(self, senses: Senses) -> Flags:
        """Those that have a target, or all if there is none and the tree needs none."""
        needs_none = self.target is None and not _names(self.tree) & (_OF_TARGET - self.inputs.keys())
        return ~np.isnan(senses["distance"]) | needs_none

    def save(self, path: str | os.PathLike[str]) -> None:
        self.__post_init__()
        file = Path(checks.path("a steering program", path))
        try:
            file.write_text(json.dumps({"format": FORMAT, "tree": self.tree}, default=float) + "\n", "utf-8")
        except OSError as error:
            raise AltiverseError(f"cannot write {file}: {error.strerror}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str], target: Any = None) -> "SteeringProgram":
        file = Path(checks.path("a steering program", path))
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise AltiverseError("it is over the limit of 1 MB")
            saved = json.loads(file.read_bytes())
            if not isinstance(saved, dict) or saved.get("format") != FORMAT or "tree" not in saved:
                raise AltiverseError(f"it is not a steering program in format {FORMAT}")
            return cls(saved["tree"], target)
        except (OSError, ValueError, RecursionError, AltiverseError) as error:
            raise AltiverseError(f"cannot read {file}: {getattr(error, 'strerror', None) or error}") from None


def _compile(tree: Any, budget: list[int], depth: int) -> Callable[[Senses], Any]:
    budget[0] -= 1
    if budget[0] < 0 or depth > DEEPEST:
        raise AltiverseError(f"a steering program is limited to {MOST_NODES:,} nodes, {DEEPEST} deep")
    if isinstance(tree, str):
        return lambda senses: senses[tree] if tree in senses else _refuse(tree, senses)
    if not isinstance(tree, list | tuple) or not tree:
        value = np.float64(checks.number("a steering program's constant", tree))
        return lambda _: value
    if not isinstance(tree[0], str) or tree[0] not in _FUNCTIONS:
        raise unknown("function", tree[0], _FUNCTIONS)
    count, function = _FUNCTIONS[tree[0]]
    if len(tree) != count + 1:
        raise AltiverseError(f'"{tree[0]}" takes {count} arguments, not {len(tree) - 1}')
    arguments = [_compile(argument, budget, depth + 1) for argument in tree[1:]]
    return lambda senses: function(*[argument(senses) for argument in arguments])


def _names(tree: Any) -> set[str]:
    if isinstance(tree, list | tuple):
        return {name for argument in tree[1:] for name in _names(argument)}
    return {tree} if isinstance(tree, str) else set()


def _refuse(name: str, senses: Senses) -> None:
    raise unknown("sense or input", name, senses)
