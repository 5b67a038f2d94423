"""Pictures of one definition, for designers."""

import json
import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from altiverse.app.task_sets import TaskSet, asker_of, find_target, lay_out, middle_of, set_up, set_up_pair, try_out
from altiverse.avatar import Avatar
from altiverse.engine.film import Film, save
from altiverse.engine.render.items import plain_mesh
from altiverse.engine.stills import sheet
from altiverse.errors import AltiverseError, log, unknown
from altiverse.library.clip_files import MOTION_FILES
from altiverse.library.library import Library
from altiverse.library.packs import SUFFIXES, kind_of, packs_for
from altiverse.world import World
from hfusm.definition.reader import normalised

# In the order in which a bare name is looked for.
KINDS = ("moods", "pairs", "gestures", "expressions", "poses", "items", "spaces")
STILL_FILES, MOVING_FILES = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
_FPS = 12.5
_MOMENTS = 6
_LONGEST = 16.0  # seconds of a gesture that are filmed unless more are asked for
_SET_SPAN = 2.7  # metres from the bottom of a task's picture to its top
_OUTCOME = 1.0  # seconds after a task, in which its result shows
_HOLDING_POSE = "holding_the_pose"


class PreviewRequest(NamedTuple):
    name: str
    model: Path | None = None
    content: tuple[Path, ...] = ()
    look: str | None = None
    level: float = 1.0
    seconds: float | None = None
    walk: bool = False
    seed: int = 1
    target: str | None = None
    space: str | None = None


class _Staged(NamedTuple):
    avatar: Avatar
    name: str  # of what it performs
    task: TaskSet | None  # for a gesture or an item, the way to begin
    target: Any


def write_preview(request: PreviewRequest, output: Path) -> Path:
    if output.suffix.lower() not in STILL_FILES + MOVING_FILES:
        raise AltiverseError(f"{output}: a preview's name must end in one of {', '.join(STILL_FILES + MOVING_FILES)}")
    if not output.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {output}: there is no folder {output.parent}")
    kind, name, packs = _identify(request)
    if request.target is not None and kind in ("items", "spaces", "pairs"):
        raise AltiverseError(f'"{name}" is one of the {kind}, which take no --target')
    with tempfile.TemporaryDirectory() as scratch:
        if kind == "poses":
            # Only a mood can hold a pose, so one is written for it. JSON is YAML too.
            packs.append(Path(scratch, f"{_HOLDING_POSE}.yaml"))
            packs[-1].write_text(json.dumps({"do": {"pose": {name: 1}}}, ensure_ascii=False), "utf-8")
        moving = output.suffix.lower() in MOVING_FILES
        with World(request.seed, packs) as world:
            if kind == "spaces":
                save(_survey(world, name, request, moving), output, _FPS)
                return output
            avatar, _, task, target = staged = _store(world, kind, name, request)
            seconds = _rehearse(packs, kind, name, request) if task else 2.0 if kind != "moods" else 7 if moving else 21
            size = (360, 360) if (task and task.middle) or target else (270, 360)
            with Film(world, avatar, "three_quarter", size=size, marks=request.walk) as film:
                request = request._replace(seconds=request.seconds or seconds)
                save(
                    _film(film, "gestures" if kind in ("clips", "pairs") else kind, staged, request, moving),
                    output,
                    _FPS,
                )
    return output


def _store(world: World, kind: str, name: str, request: PreviewRequest) -> _Staged:
    model = request.model and world.load_model(request.model)
    name = world.load_clips(request.name)[0] if kind == "clips" else name
    autonomous = kind in ("moods", "poses", "items") or bool(
        kind == "gestures" and asker_of(world.library.catalogue, name)
    )
    avatar = world.spawn("Preview", model, look=request.look, autonomous=autonomous)
    if request.space is not None:
        world.space = request.space
    target = lay_out(world, avatar, name) if kind == "items" else find_target(world, avatar, request.target)
    task = set_up(world, avatar, name, request.level, target) if kind in ("gestures", "clips") else None
    task = set_up_pair(world, avatar, name) if kind == "pairs" else task
    task = try_out(avatar, target) if kind == "items" else task
    if task and task.middle and request.walk and request.target is None:
        raise AltiverseError(f'"{name}" goes to its own target, so it cannot be shown with --walk')
    return _Staged(avatar, name, task, target)


def _survey(world: World, name: str, request: PreviewRequest, moving: bool) -> list[Image.Image]:
    """All that a space places, from two sides."""
    world.space = name
    things: list[Any] = [*world.avatars, *world.items]
    if not things:
        raise AltiverseError(f'the space "{name}" has no "items" or "characters" to draw')
    places = np.array([thing.position for thing in things])
    low, high = places.min(0), places.max(0)
    with Film(world, size=(640, 420), pitch=22, marks=False) as film:
        x, y, z = (low + high) / 2
        film.subject = (x, y + 0.7, z), max(0.7 * math.dist(low, high) + 1.7, 2.6)
        if moving:
            return film.record(request.seconds or 7, _FPS, lambda: film.frame(165))
        film.advance(request.seconds or 2)
        return [sheet([film.frame(165), film.frame(-30)], [name])]


def _close_ups(packs: list[Path], name: str) -> list[Image.Image]:
    """An item by itself, from all round."""
    with World(content=packs) as world, Film(world, size=(360, 360), pitch=18, marks=False) as film:
        kind = world.add_item(name).definition
        mesh = plain_mesh(kind, world.library.item_models.get(name, ()), world.library.item_logic[name])
        if mesh is None:
            log.warning('the item "%s" has no "parts" and no "model", so nothing is drawn for it', name)
        low, high = (mesh.positions.min(0), mesh.positions.max(0)) if mesh else (np.zeros(3), np.array(kind.size))
        world.items[0].position = 0, max(-low[1], 0), 0
        x, y, z = (low + high) / 2 + world.items[0].position
        film.subject = (x, y, z), 1.25 * max(math.dist(low, high), 0.02)
        return [film.frame(view) for view in (0, 35, 90, 150, 200, 300)]


def _identify(request: PreviewRequest) -> tuple[str, str, list[Path]]:
    """The kind and name of what is asked for, and the packs that it needs."""
    path, packs = Path(request.name), list(request.content)
    if path.suffix.lower() in MOTION_FILES:
        return "clips", path.stem, packs
    if path.suffix.lower() in SUFFIXES:
        if not path.is_file():
            raise AltiverseError(f"{path}: there is no such file")
        if (kind := kind_of(path)) not in KINDS:
            raise AltiverseError(f"{path} is one of the {kind}, and only {', '.join(KINDS)} can be previewed")
        return kind, normalised(path.stem), packs + packs_for(path)
    library = Library(packs)
    names: dict[str, Iterable[str]] = {
        "moods": library.moods,
        "pairs": library.pairs,
        "gestures": [*library.gestures, *library.compounds],
        "expressions": library.face_names,
        "poses": library.poses,
        "items": library.items,
        "spaces": library.spaces,
    }
    prefix, _, name = request.name.rpartition("/")
    if prefix and prefix not in KINDS:
        raise unknown("kind", prefix, KINDS)
    kinds = [prefix] if prefix else KINDS
    for kind in kinds:
        if name in names[kind]:
            return kind, name, packs
    wanted = prefix[:-1] or "mood, gesture, expression, pose, item or space"
    raise unknown(wanted, name, {known for kind in kinds for known in names[kind]})


def _film(film: Film, kind: str, staged: _Staged, request: PreviewRequest, moving: bool) -> list[Image.Image]:
    avatar, name, task, target = staged
    if request.walk:
        avatar.move((0, 0, 1.3))
    film.advance(1.0)
    seconds = request.seconds or 0.0
    close_ups = _close_ups(film.world.library.packs[1:], name) if kind == "items" and not moving else []
    if task:
        task.play()
    elif kind == "expressions":
        avatar.express(name, request.level, hold=seconds * 0.6 if moving else None)
    else:
        avatar.set_mood(name if kind == "moods" else _HOLDING_POSE, request.level, target)
    if kind == "expressions" and target is not None:
        avatar.look_at(target)
    shots = {
        "moods": [(25, "body"), (15, "face")],
        "gestures": [(20, "body"), (90, "body"), (15, "upper")],
        "items": [],
        "expressions": [(0, "face"), (35, "face"), (90, "face")],
        "poses": [(0, "body"), (35, "body"), (90, "body"), (180, "body")],
    }[kind]
    if target is not None and kind != "expressions" and request.walk:
        shots = [(-70, "body"), (120, "body")]
    elif (task and task.middle) or (target is not None and kind != "expressions"):
        middle = task.middle if task and task.middle else middle_of(avatar, target)
        span = max(_SET_SPAN, 2 * math.dist(middle[::2], avatar.position[::2]) + 1.2)
        film.subject, shots = (middle, span), [(-70, "body"), (120, "body")]
    if moving:
        return film.record(seconds + 0.3, _FPS, lambda: sheet([film.frame(*shot) for shot in shots[:2]], [name]))
    if kind in ("expressions", "poses"):
        film.advance(seconds)
        return [sheet([film.frame(*shot) for shot in shots], [name])]
    moments, labels = [], []
    for moment in range(1, _MOMENTS + 1):
        film.advance(seconds / (_MOMENTS + 1))
        moments.append([film.frame(*shot) for shot in shots])
        if close_ups:
            whole, film.subject = film.subject, None
            moments[-1] = [close_ups[moment - 1], moments[-1][0], film.frame(25, "upper")]
            film.subject = whole
        labels.append(f"{name}, {moment * seconds / (_MOMENTS + 1):.1f} s")
    return [sheet([image for row in zip(*moments, strict=True) for image in row], labels, _MOMENTS)]


def _rehearse(packs: list[Path], kind: str, name: str, request: PreviewRequest) -> float:
    """A compound gesture's length is known only once it has been played, and so is whether its steps can be done."""
    with World(request.seed, packs) as world:
        task = _store(world, kind, name, request).task
        assert task is not None
        world.step(1.0)
        began, playing = world.time, task.play()
        while not playing.done and world.time - began < (2.0 if task.held else _LONGEST):
            world.step(0.05)
        if playing.status == "failed":
            raise AltiverseError(f'"{name}" cannot be shown, as it fails: {playing.reason}')
        return max(world.time - began, 0.1) + (_OUTCOME if task.middle else 0.0)
