"""What a steering behaviour is, and the two ways of combining them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from altiverse.actors.steering import arrays
from altiverse.errors import AltiverseError
from skeleton.core.humanoid import Doubles, Flags

if TYPE_CHECKING:
    from altiverse.actors.steering.swarm import Swarm


@dataclass(eq=False)
class Behaviour(ABC):
    """`weight` is one number, or one for each agent: 0 leaves that agent alone."""

    weight: ArrayLike = field(default=1.0, kw_only=True)

    @abstractmethod
    def force(self, swarm: "Swarm") -> Doubles:
        """What it asks of each agent, before its weight: (agents, 3)."""

    def leads(self, swarm: "Swarm") -> Flags:
        """The agents whose pace it sets. Those that nothing leads would coast, and a `Crowd` brakes them."""
        return np.zeros(len(swarm), np.bool_)

    def weights(self, swarm: "Swarm") -> Doubles:
        return arrays.each(f"the weight of {type(self).__name__}", self.weight, len(swarm))

    def weighted(self, swarm: "Swarm") -> Doubles:
        """Its force, cut to what each agent can exert, times its weight."""
        weights = self.weights(swarm)
        if not weights.any():
            return np.zeros((len(swarm), 3))
        force = arrays.vectors(f"the force of {type(self).__name__}", self.force(swarm), len(swarm), most=1e30)
        force[:, 1] *= swarm.flying
        return arrays.limited(force, swarm.max_force) * weights[:, None]


class _Combination(Behaviour):
    def __init__(self, *behaviours: Behaviour, weight: ArrayLike = 1.0) -> None:
        for behaviour in behaviours:
            if not isinstance(behaviour, Behaviour):
                raise AltiverseError(f"expected a steering behaviour, such as Seek(target), not {behaviour!r:.80}")
        super().__init__(weight=weight)
        self.behaviours = list(behaviours)

    def leads(self, swarm: "Swarm") -> Flags:
        led = np.zeros(len(swarm), np.bool_)
        for behaviour in self.behaviours:
            led |= behaviour.leads(swarm) & (behaviour.weights(swarm) > 0)
        return led


class Sum(_Combination):
    """All at once, by their weights."""

    def force(self, swarm: "Swarm") -> Doubles:
        total = np.zeros((len(swarm), 3))
        for behaviour in self.behaviours:
            total += behaviour.weighted(swarm)
        return total


class Priority(_Combination):
    """Each in turn takes what it asks for out of an agent's force, until none is left."""

    def force(self, swarm: "Swarm") -> Doubles:
        total, left = np.zeros((len(swarm), 3)), swarm.max_force
        for behaviour in self.behaviours:
            granted = arrays.limited(behaviour.weighted(swarm), left)
            total += granted
            left = np.maximum(left - arrays.lengths(granted), 0.0)
        return total
