"""Other players fade from the player's view as they come too near."""

import numpy as np

from altiverse.avatar import Avatar
from altiverse.world import World

USUAL = 0.7  # metres, from middle to middle
_GONE = 0.65  # the share of that within which nothing of them shows
_STOREY = 2.0  # metres above or below, beyond which they are not near at all
_HALF_LIFE = 0.06


def fade_intruders(world: World, radius: float, dt: float) -> None:
    places, fades = world.store.places.arrays, world.store.display.arrays.intruding
    rows = world.store.avatar_rows
    if not places.remote.any() and not fades.any():
        return
    goals = np.zeros(len(rows), np.float32)
    if radius and (remote := places.remote[rows]).any() and (player := world.player):
        offsets = places.position[rows] - places.position[player.row]
        shares = np.hypot(offsets[:, 0], offsets[:, 2]) / radius
        for index in np.flatnonzero(remote & (shares < 1) & (np.abs(offsets[:, 1]) < _STOREY)).tolist():
            if not _is_welcome(world, player, world.roster.by_row[int(rows[index])]):
                goals[index] = min((1 - shares[index]) / (1 - _GONE), 1)
    eased = goals + (fades[rows] - goals) * 0.5 ** (dt / _HALF_LIFE)
    fades[rows] = np.where(np.abs(eased - goals) < 0.01, goals, eased)


def _is_welcome(world: World, player: Avatar, other: Avatar) -> bool:
    """The game's own characters, a friend, and the player's partner. Another game's characters are not."""
    if world.roster.was_added_here(other) or player.partner is other:
        return True
    person = world.person(other)
    return person is not None and person.friend
