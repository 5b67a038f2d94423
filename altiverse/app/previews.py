"""Pictures of one definition, for designers."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from altiverse.avatar import Avatar
from altiverse.engine.film import Film, save
from altiverse.engine.stills import sheet
from altiverse.errors import AltiverseError, unknown
from altiverse.library.library import Library
from altiverse.library.packs import SUFFIXES, kind_of, packs_for
from altiverse.world import World
from hfusm.reader import normalised

KINDS = ("moods", "gestures", "expressions", "poses")  # in the order in which a bare name is looked for
MOTION_FILES = (".bvh", ".glb", ".gltf", ".vrma")
STILL_FILES, MOVING_FILES = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
_FPS = 12.5
_MOMENTS = 6
_LONGEST = 12.0  # seconds of a gesture that are filmed unless more are asked for
_HOLDING_POSE = "holding_the_pose"


class Request(NamedTuple):
    name: str
    model: Path | None = None
    content: tuple[Path, ...] = ()
    look: str | None = None
    level: float = 1.0
    seconds: float | None = None
    walk: bool = False
    seed: int = 1


def write_preview(request: Request, output: Path | None) -> Path:
    output = output or Path(f"{Path(request.name).stem}.png")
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
        with World(request.seed, packs) as world:
            model = request.model and world.load_model(request.model)
            if kind == "clips":
                kind, name = "gestures", world.load_clips(request.name)[0]
            avatar = world.spawn("Preview", model, look=request.look, autonomous=kind in ("moods", "poses"))
            with Film(world, avatar, "three_quarter", size=(270, 360), marks=request.walk) as film:
                moving = output.suffix.lower() in MOVING_FILES
                save(_film(film, avatar, kind, name, request, moving), output, _FPS)
    return output


def _identify(request: Request) -> tuple[str, str, list[Path]]:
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


def _film(film: Film, avatar: Avatar, kind: str, name: str, request: Request, moving: bool) -> list[Image.Image]:
    if request.walk:
        avatar.move((0, 0, 1.3))
    film.advance(1.0)
    seconds = request.seconds or _usual_length(film.world, kind, name, moving)
    if kind == "gestures":
        avatar.play(name, weight=request.level)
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


def _usual_length(world: World, kind: str, name: str, moving: bool) -> float:
    if kind != "gestures":
        return 2.0 if kind != "moods" else 7.0 if moving else 21.0
    # A compound gesture's length is known only once it has been played.
    stand_in = world.spawn("Stand-in", position=(0, 0, -1000), autonomous=False)
    began, playing = world.time, stand_in.play(name)
    while not playing.done and world.time - began < _LONGEST:
        world.step(0.05)
    world.remove(stand_in)
    return max(world.time - began, 0.1)
