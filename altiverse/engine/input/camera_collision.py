"""What stands between a following camera and the player: scenery stops it short, and people fade."""

from collections.abc import Callable

import numpy as np
from panda3d.core import BitMask32, CollisionHandlerQueue, CollisionNode, CollisionRay, CollisionTraverser, Point3, Vec3
from ursina import scene

from altiverse.avatar import Avatar
from altiverse.engine.render.picking import entry_distances
from altiverse.engine.stage import Stage
from skeleton.core.humanoid import HEAD, HIPS, Doubles

# Given where the camera looks, the unit direction to the camera and how far it would like to be: how far it may be.
Room = Callable[[Doubles, Doubles, float], float]

BERTH = 0.17  # metres, a little more than from the camera to the corners of its near plane
_GROUND_STEP = 0.25
_GIRTH = 0.24  # of a person's height: how near to the line of sight someone hides the player
_WIDEST = 4 * _GIRTH  # metres, of the tallest model
_FADED = 0.75  # the share by which they fade
_FADE_HALF_LIFE = 0.06


def clear_of_boxes(start: Doubles, direction: Doubles, distance: float, low: Doubles, high: Doubles) -> float:
    """How far the camera may go among upright boxes, whose corners are (count, 3)."""
    # Someone pressed against a wall leaves less than the usual berth, and the camera makes do with that.
    gaps = np.maximum(low - start, start - high).max(axis=1, keepdims=True)
    berth = np.minimum(BERTH, gaps - 0.01)
    return float(entry_distances(start, direction, low - berth, high + berth).min(initial=distance))


def clear_of_items(stage: Stage, start: Doubles, direction: Doubles, distance: float) -> float:
    """Furniture stops the camera. What can be carried does not, nor the seat or doorway that the player is in."""
    boxes = [box[1:] for box in stage.item_renderer.boxes(start, direction) if not box[0].definition.portable]
    if not boxes:
        return distance
    nodes, lows, highs = zip(*boxes, strict=True)
    to_items = np.array([np.array(node.get_top().get_mat(node)) for node in nodes])
    there, along = start @ to_items[:, :3, :3] + to_items[:, 3, :3], direction @ to_items[:, :3, :3]
    low, high = np.array(lows), np.array(highs)
    outside = ((there < low) | (there > high)).any(axis=1)
    return clear_of_boxes(there[outside], along[outside], distance, low[outside], high[outside])


class LevelRoom:
    """The Room of an ordinary game: its colliders, its ground and the world's furniture."""

    def __init__(self, stage: Stage, avatar: Avatar) -> None:
        self._stage, self._avatar = stage, avatar

    def __call__(self, start: Doubles, direction: Doubles, distance: float) -> float:
        distance = clear_of_items(self._stage, start, direction, self._above_ground(start, direction, distance))
        if len(level := self._stage.world.store.level):  # far quicker than Panda3D's rays, on a mesh
            hit = level.cast(start, direction, distance, BERTH)
            return distance if hit is None else min(distance, max(hit.distance, 0.02))
        return self._clear_of_colliders(start, direction, distance) if scene.collidables else distance

    def _above_ground(self, start: Doubles, direction: Doubles, distance: float) -> float:
        """A floor need have no collider. Unless the world knows better, it is level with the player's feet."""
        ground, feet = self._stage.world.ground and self._stage.world.store.ground, self._avatar.position[1]
        steps = np.linspace(0, distance, min(int(distance / _GROUND_STEP), 100) + 2)
        points = start + steps[:, None] * direction
        heights = points[:, 1] - [ground(x, z) if ground else feet for x, _, z in points.tolist()]
        heights -= min(BERTH, heights[0] - 0.01)
        if not (under := np.flatnonzero(heights[1:] < 0)).size:
            return distance
        last = under[0]
        return float(steps[last] + steps[1] * np.nan_to_num(heights[last] / (heights[last] - heights[last + 1])))

    def _clear_of_colliders(self, start: Doubles, direction: Doubles, distance: float) -> float:
        """A bundle of rays, since one alone would let a wall that it grazes cut the corner of the picture."""
        right = np.cross(direction, (0, 1, 1e-6))
        right *= BERTH / np.linalg.norm(right)
        up = np.cross(right, direction)
        probe = CollisionNode("camera")
        probe.into_collide_mask = BitMask32.all_off()
        for origin in start + np.array([right * 0, right + up, right - up, up - right, -right - up]) * 0.75:
            probe.add_solid(CollisionRay(Point3(*origin), Vec3(*direction)))
        traverser, hits, node = CollisionTraverser(), CollisionHandlerQueue(), scene.attach_new_node(probe)
        traverser.add_collider(node, hits)
        traverser.traverse(scene)
        node.remove_node()
        carried, nearest = {entity.get_key() for entity in self._stage.not_scenery}, distance + BERTH
        for hit in hits.entries:
            far = float((np.array(hit.get_surface_point(scene)) - start) @ direction)
            path = hit.into_node_path
            if far < nearest and path.parent in scene.collidables:
                keys = {ancestor.get_key() for ancestor in path.ancestors}
                if keys.isdisjoint(carried) and keys.isdisjoint(self._stage.ignored_keys):
                    nearest = far
        return min(distance, max(nearest - BERTH, 0.02))


def fade_people(stage: Stage, player: Avatar, eye: Doubles, dt: float) -> None:
    """Those who hide the player fade from the camera's view. Whoever it is inside fades away, the player too."""
    store, poser = stage.world.store, stage.world.body.poser
    rows, veils = store.avatar_rows, store.display.arrays.veil
    head, hips = (np.array(poser.bone_position(player.row, bone)) for bone in (HEAD, HIPS))
    way = (head - eye)[[0, 2]]
    length = max(float(np.linalg.norm(way)), 1e-6)
    # Most of a large crowd are nowhere near. Those who are fading must finish.
    xs, zs = store.places.arrays.position[:, 0] - eye[0], store.places.arrays.position[:, 2] - eye[2]
    near = np.maximum(np.abs(xs), np.abs(zs)) < length + _WIDEST * store.places.arrays.scale
    rows = rows[(near | (veils > 0))[rows]]
    goals = np.zeros(len(rows))
    offsets = (store.places.arrays.position[rows] - eye)[:, [0, 2]]
    shares = (offsets @ way / length**2).clip(0, 1)
    girths = stage.renderer.heights(rows) * _GIRTH
    for index in np.flatnonzero(np.linalg.norm(offsets - shares[:, None] * way, axis=1) < girths).tolist():
        row, share, girth = int(rows[index]), shares[index], girths[index]
        feet, crown = store.places.arrays.position[row, 1], poser.bone_position(row, HEAD)[1] + girth / 2
        if row == player.row and player.first_person:
            continue
        if np.linalg.norm(offsets[index]) < girth and feet < eye[1] < crown + girth / 2:
            goals[index] = 1
        elif row != player.row and not player.first_person and share * length < length - girth / 2:
            low, high = eye[1] + (np.array([hips[1], head[1]]) - eye[1]) * share
            goals[index] = _FADED * (feet < high and crown > low)
    eased = goals + (veils[rows] - goals) * 0.5 ** (dt / _FADE_HALF_LIFE)
    veils[rows] = np.where(np.abs(eased - goals) < 0.01, goals, eased)
