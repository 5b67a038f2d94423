"""What a ray meets first. Panda3D's own picking cannot see vertices that a shader places."""

from typing import TYPE_CHECKING, Any

import numpy as np

from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.items import ItemRenderer
from skeleton.core.humanoid import BONE_COUNT, Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.items.item import Item
    from altiverse.world import World

_SLACK = 0.015  # metres: a click just beside a thin arm is meant for it


def entry_distances(starts: Doubles, directions: Doubles, low: Doubles, high: Doubles) -> Doubles:
    """How far along each ray it enters its box: 0 from inside, and infinity where it misses."""
    steps = np.where(np.abs(directions) < 1e-12, 1e-12, directions)
    a, b = (low - starts) / steps, (high - starts) / steps
    enters, leaves = np.maximum(np.minimum(a, b).max(-1), 0), np.maximum(a, b).min(-1)
    return np.where(enters <= leaves, enters, np.inf)


def first_hit(
    renderer: AvatarRenderer, item_renderer: ItemRenderer, start: Doubles, direction: Doubles
) -> tuple[float, "Avatar | Item | None"]:
    """The distance to the nearest avatar or item along a ray, and which it is."""
    hits: list[tuple[float, Any]] = [(np.inf, None), _avatar_hit(item_renderer.world, renderer, start, direction)]
    for item, node, low, high in item_renderer.boxes(start, direction):
        to_item = np.array(node.get_top().get_mat(node))
        there, along = start @ to_item[:3, :3] + to_item[3, :3], direction @ to_item[:3, :3]
        hits.append((float(entry_distances(there, along, low - _SLACK, high + _SLACK)), item))
    return min(hits, key=lambda hit: hit[0])


def _avatar_hit(world: "World", renderer: AvatarRenderer, start: Doubles, direction: Doubles) -> tuple[float, Any]:
    """Takes the ray into each bone's T-pose, where its flesh is a box."""
    store = world.store
    rows, display = store.avatar_rows, store.display.arrays
    rows = rows[(display.colour[rows, 3] > 0) & (display.veil[rows] < 1) & ~display.first_person[rows]]
    heights = renderer.heights(rows)
    offsets = store.places.arrays.position[rows] + heights[:, None] * (0, 0.5, 0) - start
    along = offsets @ direction
    near = np.flatnonzero((np.linalg.norm(np.cross(offsets, direction), axis=1) < heights) & (along > -heights))
    best, best_row = np.inf, -1
    for index in near[np.argsort(along[near])]:
        if along[index] - heights.max() > best:
            break
        model = store.model_of(rows[index])
        palette = np.empty((1, model.joint_count, 3, 4), np.float32)
        world.body.poser.write_palettes(rows[index : index + 1].copy(), model, palette)
        turns, shifts = palette[0, :BONE_COUNT, :, :3], palette[0, :BONE_COUNT, :, 3]
        inverses = np.linalg.pinv(turns.astype(np.float64))
        starts = np.einsum("bij,bj->bi", inverses, start - shifts)
        bulk = model.rig.bulk.astype(np.float64)
        distances = entry_distances(starts, inverses @ direction, bulk[:, 0] - _SLACK, bulk[:, 1] + _SLACK)
        if (distance := float(distances[model.rig.present].min())) < best:
            best, best_row = distance, int(rows[index])
    return best, None if best_row < 0 else world.roster.handles[store.ids[best_row]]
