"""Samples the bodies and items of a world, frame by frame, for glTF."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from panda3d.core import NodePath

from altiverse.app.task_sets import set_up
from altiverse.avatar import Avatar
from altiverse.engine.render import shapes
from altiverse.engine.render.items import ItemRenderer, plain_mesh
from altiverse.errors import AltiverseError, unknown
from altiverse.models.export import Performer, Prop, refuse_forbidden, write_performers
from altiverse.models.model import Appearance, Model
from altiverse.playing import Playing
from altiverse.world import World
from skeleton.core.humanoid import Doubles

_MOST_SAMPLES = 400_000  # frames times avatars: about 500 MB
_ITEMS_AN_AVATAR = 8  # moving ones, that take as much room
_MORPH_SLOTS = 128
_OFFSTAGE = (0.0, -1000.0, 0.0)  # glTF cannot hide a skinned mesh for part of an animation
_GONE = np.vstack([np.eye(3, 4), (*_OFFSTAGE, 1.0)])
_MOOD_SECONDS, _FACE_SECONDS, _LONGEST_GESTURE = 10.0, 2.0, 600.0


@dataclass
class _Sampler:
    name: str
    model: Model
    appearance: Appearance
    samples: dict[int, tuple[Any, ...]] = field(default_factory=dict)  # by frame: pose, position, heading, morphs

    def performer(self, count: int) -> Performer:
        pose, _, heading, morphs = next(iter(self.samples.values()))
        frames = [self.samples.get(index) or (pose, _OFFSTAGE, heading, morphs) for index in range(count)]
        poses, positions, headings, weights = (np.array(column) for column in zip(*frames, strict=True))
        return Performer(self.model, self.appearance, poses, positions, headings, weights, self.name)


@dataclass
class _ItemReel:
    name: str
    mesh: shapes.ShapeMesh | None  # None where the game draws it
    moves: dict[int, Doubles] = field(default_factory=dict)  # by frame, when it is elsewhere than in the one before
    last: Doubles | None = None

    def note(self, index: int, frame: Doubles) -> None:
        if self.last is None or (frame != self.last).any():
            self.moves[index] = self.last = frame

    def prop(self, mesh: shapes.ShapeMesh, count: int) -> Prop:
        moves = {0: _GONE} | self.moves
        frames = np.array(list(moves.values()))
        if len(frames) > 1:
            frames = np.repeat(frames, np.diff([*moves, count]), axis=0)
        return Prop(self.name, mesh.positions, mesh.normals, mesh.colours, mesh.triangles, frames)


def bake(
    world: World, output: Path, fps: float, advance: Callable[[float], bool], name: str, have_rights: bool
) -> None:
    """`advance` steps the world, and returns whether there is more to come."""
    samplers: dict[str, _Sampler] = {}
    items: dict[tuple[str, str], _ItemReel] = {}  # by id and kind
    props = ItemRenderer(world, NodePath("export"))  # so that they lie in a hand just as they are drawn
    count, more, substeps = 0, True, max(round(30 / fps), 1)
    while True:
        for avatar in world.avatars:
            store, row = world.store, avatar.row
            if not have_rights:
                refuse_forbidden(store.model_of(row))
            sampler = samplers.setdefault(avatar.id, _Sampler(avatar.name, store.model_of(row), store.appearances[row]))
            sampler.appearance = store.appearances[row]
            sampler.samples[count] = _sample(world, avatar, sampler.model)
        props.draw()
        frames = {(item.id, item.kind): (item, frame) for item, frame in props.frames()}
        for key, (item, _) in frames.items():
            if key not in items:
                model, logic = world.library.item_models.get(item.kind, ()), world.mind.placement.states.logic(item)
                items[key] = _ItemReel(item.kind, plain_mesh(item.definition, model, logic))
        for key, item_sampler in items.items():
            item_sampler.note(count, frames[key][1] if key in frames else _GONE)
        count += 1
        moving = sum(len(each.moves) > 1 or 0 not in each.moves for each in items.values())
        if count * max(len(samplers) + moving // _ITEMS_AN_AVATAR, 1) > _MOST_SAMPLES:
            limit = f"{_MOST_SAMPLES:,} frames, counting each avatar's"
            raise AltiverseError(f"an export is limited to {limit}: use --seconds or a lower --fps")
        if not more:
            break
        for _ in range(substeps):
            more = advance(1 / fps / substeps)
    performers = [sampler.performer(count) for sampler in samplers.values()]
    write_performers(
        output,
        performers,
        fps,
        name,
        [each.prop(each.mesh, count) for each in items.values() if each.mesh],
        have_rights=have_rights,
    )


def act(world: World, avatar: Avatar, name: str, level: float, seconds: float | None) -> Callable[[float], bool]:
    """Begin a mood, gesture or expression, and return the `advance` that plays it."""
    library, playing = world.library, Playing(name)
    for _ in range(30):  # so that it stands at ease
        world.step(1 / 30)
    if name in library.moods:
        avatar.set_mood(name, level)
        seconds = seconds or _MOOD_SECONDS
    elif library.can_play(name):
        task = set_up(world, avatar, name, level)
        playing, seconds = task.play(), seconds or (_FACE_SECONDS if task.held else None)
    elif name in library.face_names:
        avatar.express(name, level)
        seconds = seconds or _FACE_SECONDS
    else:
        known = [*library.moods, *library.gestures, *library.compounds, *library.clips, *library.expressions]
        raise unknown("recording, mood, gesture or expression", name, known)
    end = world.time + (seconds or _LONGEST_GESTURE)

    def advance(dt: float) -> bool:
        world.step(dt)
        if playing.status == "failed":
            raise AltiverseError(f'"{name}" cannot be exported, as it fails: {playing.reason}')
        return world.time < end - 1e-5 and not (playing.done and seconds is None)

    return advance


def _sample(world: World, avatar: Avatar, model: Model) -> tuple[Any, ...]:
    pairs, morphs = np.zeros((1, _MORPH_SLOTS, 2), np.float32), np.zeros(len(model.morph_names), np.float32)
    world.body.head.write_morphs(np.array([avatar.row], np.int32), model, pairs)
    used = pairs[0, pairs[0, :, 1] != 0]
    morphs[used[:, 0].astype(int)] = used[:, 1]
    return world.store.posture.arrays.pose[avatar.row].copy(), avatar.position, avatar.heading, morphs
