"""The studio's world, and what its controls do. It needs no window."""

import json
import tempfile
from collections import deque
from pathlib import Path
from typing import Any, Self

from altiverse.app.checking import dead_parts
from altiverse.app.studio.subjects import subjects_in
from altiverse.app.task_sets import find_target, lay_out, set_up, try_out
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import GesturePlayed
from altiverse.figure.look import Look
from altiverse.items.item import Item
from altiverse.library.machines import Program
from altiverse.library.packs import File
from altiverse.mind.behaviour.instance import MachineInstance
from altiverse.playing import Playing
from altiverse.world import World
from hfusm import DefinitionError, Problem, Run

_BACKING = "studio backing"  # a mood that holds a pose, or that does nothing and so keeps `idle` quiet
_REPEATED = {"gestures": 1.0, "items": 8.0}  # seconds before the next time, in which an item's effects show
_PARTNER_AT = (1.05, 0.0, 1.25)
_PARTNER_LOOK = Look(frame=-0.7, skin="#a06b48", hair="short", hair_colour="#2e2826", top_colour="#e0a93e")
_FAR_AHEAD = 2000.0  # metres


class StudioSession:
    """`path` is the file or pack on show. While it is broken, the last good version plays, or else nothing."""

    def __init__(
        self,
        path: Path,
        packs: list[Path],
        seed: int = 1,
        model: Path | None = None,
        look: str | None = None,
        target: str | None = None,
        space: str | None = None,
    ) -> None:
        self.path = path
        self.subjects: list[File] = []
        self.subject: File | None = None
        self.level = 1.0
        self.held: dict[str, float] = {}  # inputs that a slider overrules
        self.warnings: list[Problem] = []
        self.gestures: deque[tuple[float, str]] = deque(maxlen=4)  # the last to be played, and when
        self.playing: Playing | None = None
        self.began = 0.0
        self.partner: Avatar | None = None
        self.walk: Playing | None = None
        self.reloads = 0
        self._ended: float | None = None
        self._wanted, self._space = target, space
        self._supplied: list[Avatar | Item] = []  # for this performance: its target, and what its steps need
        self._target: Any = None
        self._scratch = tempfile.TemporaryDirectory()
        self._backing = Path(self._scratch.name, f"{_BACKING}.yaml")
        self._write_backing(None)
        self.world = World(seed, [self._backing], reload=True)
        self.library = self.world.library
        self.library.packs += packs
        self._reload()
        body = None if model is None else self.world.load_model(model)
        self.avatar = self.world.spawn("Ada", body, look=look)
        self.world.on(GesturePlayed, self._note_gesture)
        self._revision = -1
        self.update()
        self.reloads = 0

    @property
    def program(self) -> Program | None:
        """The subject's machine, if it is one."""
        catalogue, subject = self.library.catalogue, self.subject
        return subject and catalogue.programs.get(subject.kind, {}).get(subject.name)

    @property
    def run(self) -> Run | None:
        """The subject's machine while it runs."""
        performance = self._performance
        return performance.runner.run if performance else None

    @property
    def instance(self) -> int:
        """The avatar's row in `run`."""
        performance = self._performance
        return performance.index if performance else 0

    @property
    def _performance(self) -> MachineInstance | None:
        return self.world.mind.agent.instance(self.avatar.row, self.program.prefix) if self.program else None

    @property
    def errors(self) -> list[Problem | str]:
        """Why the files on disk are not the ones that are playing."""
        error = self.library.error
        return [] if error is None else list(error.problems) if isinstance(error, DefinitionError) else [str(error)]

    def update(self) -> None:
        """Call it between steps."""
        if any(isinstance(error, Problem) and error.mark.file == str(self._backing) for error in self.errors):
            self._write_backing(None)  # the pose that it held has been removed
            self._reload()
        if self._revision != self.library.revision:
            self._take_up_reload()
        if self.playing and self.playing.done and self.subject and self.subject.kind in _REPEATED:
            self._ended = self.world.time if self._ended is None else self._ended
            if self.world.time - self._ended >= _REPEATED[self.subject.kind]:
                self._perform()

    def show(self, subject: File | None) -> None:
        for name in list(self.held):
            self.hold(name, None)
        self.subject = subject
        if self._write_backing(subject.name if subject and subject.kind == "poses" else None):
            self._reload()
        self._revision = self.library.revision
        self._find_warnings()
        self.restart()

    def restart(self) -> None:
        if self.playing:
            self.playing.stop()
        self.playing = None
        self.gestures.clear()
        self._clear()
        self.avatar.set_mood(None)
        self.avatar.temperament = None
        self.world.mind.memory.clear(self.avatar.row)
        self.world.step(0)
        self._perform()

    def set_level(self, level: float) -> None:
        """A gesture takes it up at its next playing."""
        self.level = level
        if self.subject and self.subject.kind not in _REPEATED:
            self._perform()

    def hold(self, name: str, value: float | None) -> None:
        """Overrule an input, or with None give it back to the senses."""
        self.held.pop(name, None)
        if name in self.library.inputs:
            self.avatar.set(**{name: value})
            self.held |= {} if value is None else {name: value}

    def send(self, event: str) -> None:
        """An event that another person causes needs one, so it brings the partner."""
        if self.program and event in self.program.notices and not self.partner:
            self.toggle_partner()
            self.world.step(0)
        self.avatar.send(event)

    def toggle_partner(self) -> None:
        """Someone to be the target, so that the senses have something real to read."""
        if self.partner:
            self.world.remove(self.partner)
            self.partner = None
        else:
            place = [here + offset for here, offset in zip(self.avatar.position, _PARTNER_AT, strict=True)]
            self.partner = self.world.spawn("Bob", None, place, 220, autonomous=False, look=_PARTNER_LOOK)
            self.partner.look_at(self.avatar)
        self.set_level(self.level)

    def toggle_walk(self) -> None:
        if self.walk and not self.walk.done:
            self.walk.stop()
        else:
            x, y, z = self.avatar.position
            self.walk = self.avatar.walk_to((x, y, z + _FAR_AHEAD))

    def close(self) -> None:
        self.world.close()
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _perform(self) -> None:
        """What the last performance was supplied with makes way for this one's."""
        if self._supplied and self.subject and self.subject.kind in _REPEATED:
            self._clear()
        before = set(self.world.roster.handles)
        if not (self._supplied or self.library.error):
            self._target = find_target(self.world, self.avatar, self._wanted)
        self._begin(self.partner or (None if getattr(self._target, "removed", False) else self._target))
        self._supplied += [thing for id, thing in self.world.roster.handles.items() if id not in before]

    def _clear(self) -> None:
        if self._supplied:
            self.avatar.stance = "stand"
            self.avatar.teleport((0, 0, 0), 0)
        while self._supplied:
            self.world.remove(self._supplied.pop())

    def _begin(self, target: Any) -> None:
        avatar, subject = self.avatar, self.subject
        if subject and subject.kind == "items":
            self.playing = try_out(avatar, lay_out(self.world, avatar, subject.name)).play()
            self.began, self._ended = self.world.time, None
            return
        if subject and subject.kind == "moods":
            avatar.set_mood(subject.name, self.level, target=target)
            return
        if subject and subject.kind == "temperaments":
            avatar.temperament = subject.name
            return
        avatar.set_mood(_BACKING)
        avatar.personality.set(f"{_BACKING}/held", self.level)
        if subject and subject.kind == "gestures":
            task = set_up(self.world, avatar, subject.name, self.level, target)
            self.playing = task.play() if task.middle else avatar.play(subject.name, weight=self.level)
            self.began, self._ended = self.world.time, None
        elif subject and subject.kind == "expressions":
            self.playing = avatar.express(subject.name, self.level)

    def _take_up_reload(self) -> None:
        self._revision = self.library.revision
        self.reloads += 1
        if self._space is not None and not self.library.error:
            self.world.space, self._space = self._space, None
        before, self.subjects = self.subject, subjects_in(self.library.catalogue, self.path)
        same = [file for file in self.subjects if before and (file.kind, file.name) == (before.kind, before.name)]
        if not same:
            self.show(self.subjects[0] if self.subjects else None)
            return
        self.subject = same[0]
        self._find_warnings()
        if self.subject.kind == "expressions":
            self._perform()

    def _find_warnings(self) -> None:
        catalogue, shown = self.library.catalogue, [self.subject] if self.subject else []
        own = [problem for problem in catalogue.problems.warnings if problem.mark.file in (str(f.path) for f in shown)]
        self.warnings = own + dead_parts(catalogue, shown)

    def _reload(self) -> None:
        try:
            self.world.reload()
        except AltiverseError:
            if self.library.error is None:  # otherwise it is kept there, and shown
                raise

    def _write_backing(self, pose: str | None) -> bool:
        """Only a mood can hold a pose, so one is written for it. JSON is YAML too."""
        text = json.dumps({"states": {"held": {"do": {"pose": {pose: 1} if pose else {}}}}}, ensure_ascii=False)
        if self._backing.exists() and self._backing.read_text("utf-8") == text:
            return False
        self._backing.write_text(text, "utf-8")
        return True

    def _note_gesture(self, event: GesturePlayed) -> None:
        if event.avatar is self.avatar:
            self.gestures.append((event.time, event.gesture))
