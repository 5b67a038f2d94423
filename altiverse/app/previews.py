"""Pictures of one definition, for designers."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from altiverse.app.task_sets import TaskSet, asker_of, set_up, set_up_pair
from altiverse.avatar import Avatar
from altiverse.engine.film import Film, save
from altiverse.engine.stills import sheet
from altiverse.errors import AltiverseError, unknown
from altiverse.library.clip_files import MOTION_FILES
from altiverse.library.library import Library
from altiverse.library.packs import SUFFIXES, kind_of, packs_for
from altiverse.world import World
from hfusm.definition.reader import normalised

KINDS = ("moods", "pairs", "gestures", "expressions", "poses")  # in the order in which a bare name is looked for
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


def write_preview(request: PreviewRequest, output: Path) -> Path:
    if output.suffix.lower() not in STILL_FILES + MOVING_FILES:
        raise AltiverseError(f"{output}: a preview's name must end in one of {', '.join(STILL_FILES + MOVING_FILES)}")
    if not output.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {output}: there is no folder {output.parent}")
    kind, name, packs = _identify(request)
    with tempfile.TemporaryDirectory() as scratch:
        if kind == "poses":
            # Only a mood can hold a pose, so one is written for it. JSON is YAML too.
            packs.append(Path(scratch, f"{_HOLDING_POSE}.yaml"))
            packs[-1].write_text(json.dumps({"do": {"pose": {name: 1}}}, ensure_ascii=False), "utf-8")
        moving = output.suffix.lower() in MOVING_FILES
        with World(request.seed, packs) as world:
            avatar, name, task = _store(world, kind, name, request)
            seconds = _rehearse(packs, kind, name, request) if task else 2.0 if kind != "moods" else 7 if moving else 21
            size = (360, 360) if task and task.middle else (270, 360)
            with Film(world, avatar, "three_quarter", size=size, marks=request.walk) as film:
                request = request._replace(seconds=request.seconds or seconds)
                save(_film(film, avatar, "gestures" if task else kind, name, task, request, moving), output, _FPS)
    return output


def _store(world: World, kind: str, name: str, request: PreviewRequest) -> tuple[Avatar, str, TaskSet | None]:
    """The avatar, the name of what it performs, and for a gesture the way to begin it."""
    model = request.model and world.load_model(request.model)
    name = world.load_clips(request.name)[0] if kind == "clips" else name
    autonomous = kind in ("moods", "poses") or bool(kind == "gestures" and asker_of(world.library.catalogue, name))
    avatar = world.spawn("Preview", model, look=request.look, autonomous=autonomous)
    task = set_up(world, avatar, name, request.level) if kind in ("gestures", "clips") else None
    task = set_up_pair(world, avatar, name) if kind == "pairs" else task
    if task and task.middle and request.walk:
        raise AltiverseError(f'"{name}" goes to its own target, so it cannot be shown with --walk')
    return avatar, name, task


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
    }
    prefix, _, name = request.name.rpartition("/")
    if prefix and prefix not in KINDS:
        raise unknown("kind", prefix, KINDS)
    kinds = [prefix] if prefix else KINDS
    for kind in kinds:
        if name in names[kind]:
            return kind, name, packs
    wanted = prefix[:-1] or "mood, gesture, expression or pose"
    raise unknown(wanted, name, {known for kind in kinds for known in names[kind]})


def _film(
    film: Film, avatar: Avatar, kind: str, name: str, task: TaskSet | None, request: PreviewRequest, moving: bool
) -> list[Image.Image]:
    if request.walk:
        avatar.move((0, 0, 1.3))
    film.advance(1.0)
    seconds = request.seconds or 0.0
    if task:
        task.play()
    elif kind == "expressions":
        avatar.express(name, request.level, hold=seconds * 0.6 if moving else None)
    else:
        avatar.set_mood(name if kind == "moods" else _HOLDING_POSE, request.level)
    shots = {
        "moods": [(25, "body"), (15, "face")],
        "gestures": [(20, "body"), (90, "body"), (15, "upper")],
        "expressions": [(0, "face"), (35, "face"), (90, "face")],
        "poses": [(0, "body"), (35, "body"), (90, "body"), (180, "body")],
    }[kind]
    if task and task.middle:
        film.subject, shots = (task.middle, _SET_SPAN), [(-70, "body"), (120, "body")]
    if moving:
        return film.record(seconds + 0.3, _FPS, lambda: sheet([film.frame(*shot) for shot in shots[:2]], [name]))
    if kind in ("expressions", "poses"):
        film.advance(seconds)
        return [sheet([film.frame(*shot) for shot in shots], [name])]
    moments, labels = [], []
    for moment in range(1, _MOMENTS + 1):
        film.advance(seconds / (_MOMENTS + 1))
        moments.append([film.frame(*shot) for shot in shots])
        labels.append(f"{name}, {moment * seconds / (_MOMENTS + 1):.1f} s")
    return [sheet([image for row in zip(*moments, strict=True) for image in row], labels, _MOMENTS)]


def _rehearse(packs: list[Path], kind: str, name: str, request: PreviewRequest) -> float:
    """A compound gesture's length is known only once it has been played, and so is whether its steps can be done."""
    with World(request.seed, packs) as world:
        *_, task = _store(world, kind, name, request)
        assert task is not None
        world.step(1.0)
        began, playing = world.time, task.play()
        while not playing.done and world.time - began < (2.0 if task.held else _LONGEST):
            world.step(0.05)
        if playing.status == "failed":
            raise AltiverseError(f'"{name}" cannot be shown, as it fails: {playing.reason}')
        return max(world.time - began, 0.1) + (_OUTCOME if task.middle else 0.0)
