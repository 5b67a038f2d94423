"""Shows a performance in the lounge, through a camera that follows whoever has the line."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from ursina import Vec3, application, camera

from altiverse.actors.perception import is_screened
from altiverse.actors.scenery import Thing, distance, gap, is_gone
from altiverse.actors.scripts.performance import Beat, Performance
from altiverse.actors.scripts.verbs import handling, travel
from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.app.lounge.plan import HALF_DEPTH, HALF_WIDTH
from altiverse.app.lounge.tour import screenshot
from altiverse.avatar import Avatar
from altiverse.engine.film import save
from altiverse.engine.stage import Stage
from altiverse.engine.stills import sheet
from altiverse.engine.text import text_image
from altiverse.errors import AltiverseError
from skeleton.core.humanoid import Doubles

_WINDOW, _PANEL, _FILM = (1280, 720), (480, 300), (480, 270)
_PANELS, _FPS, _OVERSAMPLING = 12, 8, 2
_LONGEST_FILM = 180.0  # seconds
_HALF_LIFE = 0.6  # of the camera's drift
_CUT = 3.0  # metres: rather than travel further, the camera cuts
_LINGERING = 3.0  # seconds after the last line
_EYE = 1.6


class Cameraman:
    """Tries places all round the action, and takes one that shows faces, with nothing in the way."""

    def __init__(self, performance: Performance) -> None:
        self._performance, self._scenery = performance, performance.company.scenery
        self._eye: Doubles = np.array((0.5, _EYE, -3.8))
        self._aim: Doubles = np.array((-0.5, 1.2, 0.0))
        self._bearing, self._chosen_at = 180.0, -math.inf

    def update(self, dt: float) -> None:
        world = self._scenery.world
        subjects = self._subjects()
        if not subjects:
            return
        centre = np.mean([subject.position for subject in subjects], axis=0)
        centre[0] = max(centre[0], 1.0 - HALF_WIDTH)  # for someone in the hall, the door
        away = 2.0 + 1.1 * max(distance(tuple(centre), subject) for subject in subjects)
        if world.time - self._chosen_at > 1.0:
            bearings = range(0, 360, 15)
            self._bearing = max(bearings, key=lambda bearing: self._merit(centre, away, bearing, subjects))
            self._chosen_at = world.time
        eye, aim = _place(centre, away, self._bearing), np.array((centre[0], 1.25, centre[2]))
        kept = 0.0 if np.linalg.norm(eye - self._eye) > _CUT else 0.5 ** (dt / _HALF_LIFE)
        self._eye, self._aim = eye + (self._eye - eye) * kept, aim + (self._aim - aim) * kept
        camera.position = Vec3(*self._eye)
        camera.lookAt(*self._aim)

    def _subjects(self) -> list[Thing]:
        beats = (beat for beat in reversed(self._performance.beats) if _is_seen(beat))
        if (beat := next(beats, None)) is None:
            return [*self._scenery.world.avatars]
        me, other = beat.cue.me, beat.cue.second or beat.cue.object
        near = [avatar for avatar in self._scenery.world.avatars if avatar is not me and distance(avatar, me) < 1.6]
        addressed = isinstance(other, Avatar) and not is_gone(other) and distance(me, other) < 3.5
        return [me, *([other] if addressed and other is not None else near[:1])]

    def _merit(self, centre: Doubles, away: float, bearing: float, subjects: list[Thing]) -> float:
        x, y, z = eye = _place(centre, away, bearing)
        place, merit = (float(x), float(y), float(z)), -abs((bearing - self._bearing + 180) % 360 - 180) / 150
        merit -= 2 * max(away - math.dist(eye[::2], centre[::2]), 0)
        merit -= 0 if self._scenery.world.obstacles.is_free(place[::2], 0.25) else 1.5
        merit -= 4 * any(tall.size[1] > 1.1 and gap(place, tall) < 0.9 for tall in self._scenery.landmarks)
        for weight, subject in zip((1.0, 0.6), subjects, strict=False):
            toward = math.atan2(x - subject.position[0], z - subject.position[2])
            facing = math.cos(toward - math.radians(subject.heading))
            merit += weight * facing + 2 * min(facing + 0.2, 0) * (subject is subjects[0])  # a back hides the action
            merit -= 3 * is_screened(self._scenery, place, subject)
            for other in self._scenery.world.avatars:
                detour = distance(place, other) + distance(other, subject) - distance(place, subject)
                merit -= 2.5 * weight * (other is not subject and (detour < 0.25 or distance(place, other) < 1.2))
        return merit


def watch(performance: Performance) -> None:
    """In a window, which closes a little after the last line."""
    app, stage = _open(performance, _WINDOW, onscreen=True)
    cameraman, world = Cameraman(performance), performance.company.world
    stage.after_step += [cameraman.update, lambda _: aim_lens(1.0)]
    end = math.inf
    while world.time < end:
        app.step()
        end = min(end, world.time + _LINGERING) if performance.done else end


def draw(performance: Performance, path: Path) -> None:
    """A GIF is a film of the first three minutes. Any other picture is a storyboard."""
    film = path.suffix.lower() == ".gif"
    width, height = _FILM if film else _PANEL
    app, _ = _open(performance, (width * _OVERSAMPLING, height * _OVERSAMPLING), onscreen=False)
    aim_lens(1.0)
    application.calculate_dt = False
    cameraman = Cameraman(performance)
    if film:
        frames: list[Image.Image] = []
        while not performance.done and len(frames) < _LONGEST_FILM * _FPS:
            frames.append(_shoot(app, cameraman, 1 / _FPS, 1 / _FPS))
        save(frames, path, _FPS)
        if not performance.done:
            raise AltiverseError(f"a film is limited to three minutes, and the play goes on after the end of {path}")
    else:
        save([_storyboard(app, cameraman, performance)], path)


def _storyboard(app: Any, cameraman: Cameraman, performance: Performance) -> Image.Image:
    """Spoken lines first, then others evenly, each a moment after it begins."""
    world, lines = performance.company.world, performance.script.lines
    seen = [line for line in lines if line.verb.uses != "nothing" and line.aspect != "stop"] or lines
    spoken = _spread([line for line in seen if line.text], _PANELS * 2 // 3)
    silent = [line for line in seen if not line.text]
    plain = (travel.go, travel.enter, travel.stand)
    telling = [line for line in silent if line.verb.perform not in plain and not line.aspect]
    chosen = spoken + _spread(telling if len(telling) >= _PANELS - len(spoken) else silent, _PANELS - len(spoken))
    panels, shown = [], 0
    while not performance.done or shown < len(performance.beats):
        if shown == len(performance.beats):
            world.step(0.1)
            continue
        beat, shown = performance.beats[shown], shown + 1
        if any(line.where == beat.cue.line.where and line.wording == beat.verb for line in chosen):
            verb = beat.cue.line.verb
            for _ in range(25 if verb.uses == "body" and verb.perform is not handling.drink else 12):
                if shown == len(performance.beats):
                    world.step(0.1)
            _shoot(app, cameraman, 0.0, math.inf)  # the shadow map is a frame late
            panels.append(_captioned(_shoot(app, cameraman, 0.0, 0.0), beat))
    if not panels:
        raise AltiverseError("no line of the script could be performed, so there is nothing to draw")
    return sheet(panels[:_PANELS], columns=min(len(panels), 3))


def _captioned(picture: Image.Image, beat: Beat) -> Image.Image:
    line = beat.cue.line
    verb = line.wording if line.wording in line.sentence else line.wording.partition(" ")[0]  # "puts it on"
    words = line.sentence.partition(verb)[2].strip()
    caption = f"{beat.actor}: “{line.text}”" if line.text else f"{beat.actor} {verb} {words}"
    lettering = text_image(caption, 15, width=picture.width - 16, max_lines=1)
    panel = Image.new("RGB", (picture.width + 4, picture.height + 32), "#1d1a22")
    panel.paste(picture, (2, 2))
    panel.paste(lettering, (10, picture.height + 17 - lettering.height // 2), lettering)
    return panel


def _open(performance: Performance, size: tuple[int, int], onscreen: bool) -> tuple[Any, Stage]:
    app = open_app(size, onscreen)
    stage = Stage(performance.company.world, name_tags=True)
    draw_lounge(stage)
    return app, stage


def _shoot(app: Any, cameraman: Cameraman, dt: float, drift: float) -> Image.Image:
    clock: Any = time  # Ursina keeps its frame time on this module
    clock.dt = dt
    cameraman.update(drift)
    app.step()
    return screenshot().reduce(_OVERSAMPLING)


def _spread(things: list[Any], count: int) -> list[Any]:
    return things if len(things) <= count else [things[(2 * n + 1) * len(things) // (2 * count)] for n in range(count)]


def _is_seen(beat: Beat) -> bool:
    line = beat.cue.line
    return (
        not beat.cue.me.removed and line.aspect != "stop" and not (line.aspect == "start" and line.verb.uses != "body")
    )


def _place(centre: Doubles, away: float, bearing: float) -> Doubles:
    x, z = centre[0] + away * math.sin(math.radians(bearing)), centre[2] + away * math.cos(math.radians(bearing))
    wide, deep = HALF_WIDTH - 0.4, HALF_DEPTH - 0.4
    return np.array((min(max(x, -wide), wide), _EYE, min(max(z, -deep), deep)))
