"""A fixed list of avatars as the rows of a swarm, whoever leaves."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from altiverse.actors.steering.swarm import Swarm
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.world import World
from skeleton.core.humanoid import Doubles


class Members:
    def __init__(self, world: World, avatars: Iterable[Avatar], **settings: Any) -> None:
        if not isinstance(world, World):
            raise AltiverseError(f"expected a World, not {world!r:.80}")
        if not isinstance(avatars, Iterable):
            raise AltiverseError(f"expected a list of avatars, not {avatars!r:.80}")
        self.world, self.avatars = world, tuple(avatars)
        known = set(world.avatars)
        for avatar in self.avatars:
            if not isinstance(avatar, Avatar) or avatar not in known:
                raise AltiverseError(f"{avatar!r:.80} is not an avatar in this world")
        self.rows = {avatar: row for row, avatar in enumerate(self.avatars)}
        if len(self.rows) < len(self.avatars):
            raise AltiverseError("an avatar is listed twice")
        self.here = list(self.avatars)
        self.swarm = Swarm(world.positions(self.here), world.velocities(self.here), **settings)

    def refresh(self) -> None:
        """See who is still here, and where."""
        self.here = [avatar for avatar in self.avatars if not avatar.removed]
        if len(self.here) < np.count_nonzero(self.swarm.present):
            self.swarm.present = [not avatar.removed for avatar in self.avatars]
        self.swarm.positions[self.swarm.present] = self.world.positions(self.here)

    def levels(self, mood: str) -> Doubles:
        levels = np.zeros(len(self.avatars))
        levels[self.swarm.present] = self.world.mood_levels(self.here, mood)
        return levels
