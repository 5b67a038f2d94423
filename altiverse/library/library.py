"""The definitions that one world can use."""

import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from altiverse import checks
from altiverse.errors import AltiverseError, log, unknown
from altiverse.figure.look import Look
from altiverse.library.bake.baker import ClipBaker
from altiverse.library.catalogue import Catalogue, load_catalogue
from altiverse.library.manifests import summary_of, versions_of
from altiverse.library.packs import BUILT_IN, DEEPEST, File, Source, find_files, is_definition
from altiverse.library.schema.kinds import Header
from altiverse.library.schema.memory import reading_names
from altiverse.library.schema.senses import sense_names
from altiverse.library.zips import as_zipped, unzipped
from altiverse.models.loading import load_clips
from hfusm import DefinitionError
from skeleton.core.clip import Clip

PathLike = str | os.PathLike[str]
_WATCH_INTERVAL = 0.25  # seconds by the wall clock, since a paused world still reloads
_RENAME_GAP = 0.05  # seconds; reloading takes several times as long


class ContentError(DefinitionError, AltiverseError):
    """A pack cannot be used. The message has a `file:line:column` line for each of `problems`."""


def _catalogue(files: tuple[File, ...]) -> Catalogue:
    catalogue = load_catalogue(files)
    if catalogue.problems.error_count:
        raise ContentError(map(as_zipped, catalogue.problems.errors))
    return catalogue


def _holds_definitions(folder: Path) -> bool:
    return any(is_definition(path.name) for depth in range(DEEPEST + 1) for path in folder.glob("*/" * depth + "*"))


class Library:
    """The built-in pack and those in `content`, each a folder, a zip or a file. Each kind is a dict by name."""

    def __init__(self, content: PathLike | Iterable[PathLike] | None = None, watch: bool = False) -> None:
        listed = content if isinstance(content, Iterable) and not isinstance(content, str) else [content]
        self.packs = [BUILT_IN, *(Path(checks.path("a pack", pack)) for pack in listed if pack is not None)]
        self.watch = watch
        self.revision = 0
        self.error: AltiverseError | None = None  # why the last reload failed
        self.clips: dict[str, Clip] = {}
        self._looked = time.monotonic()
        self._seen: tuple[File, ...] = ()  # at the last look
        self._built_in = find_files(self.packs[:1])
        self.reload()
        self.baker = ClipBaker(self)
        for pack in self.packs[1:]:
            folder = unzipped(pack)
            if not any(file.path.is_relative_to(folder) for file in self._files) and _holds_definitions(folder):
                log.warning("%s: nothing is loaded, as a pack keeps its files in moods/, gestures/ and so on", pack)

    def reload(self) -> None:
        """Read the packs again. If they are broken, raise and keep what was there."""
        try:
            self._files = self._find_files()
            catalogue = _catalogue(self._files)
        except AltiverseError as error:
            self.error = error
            raise
        self.error = None
        for problem in map(as_zipped, catalogue.left_out.values()):
            log.warning("%s: %s", problem.mark, problem.message)
        self.revision += 1
        self.versions = versions_of(self._files)  # by name, for the packs that give one
        self.catalogue, self.machines = catalogue, catalogue.machines
        self.moods = {name: program.machine for name, program in catalogue.moods.items()}
        self.compounds = {name: program.machine for name, program in catalogue.compounds.items()}
        self.temperaments = {name: program.machine for name, program in catalogue.temperaments.items()}
        self.memories = catalogue.memories
        self.gestures, self.poses, self.layers = catalogue.gestures, catalogue.poses, catalogue.layers
        self.expressions, self.face_names, self.muscles = catalogue.expressions, catalogue.face_names, catalogue.muscles
        self.items, self.looks, self.spaces = catalogue.items, catalogue.looks, catalogue.spaces
        self.item_models, self.pairs = catalogue.item_models, catalogue.pairs
        self.item_logic, self.props = catalogue.item_logic, catalogue.props
        self.personalities, self.traits = catalogue.personalities, catalogue.traits
        self.states_named = catalogue.states_named
        self.pose_names = list(catalogue.poses)
        self.clips |= catalogue.clips
        machines = [program.machine for program in self.machines.programs]
        declared = [name for machine in machines for name in machine.inputs]
        declared += reading_names((), self.memories)
        self.inputs = list(dict.fromkeys([*sense_names(self.moods, self.traits), *catalogue.custom_senses, *declared]))
        self.events = frozenset(event for machine in machines for event in machine.events)

    def changed_on_disk(self) -> bool:
        """Whether watched packs have been saved since they were read. A save that may be under way is waited for."""
        if not self.watch or time.monotonic() - self._looked < _WATCH_INTERVAL:
            return False
        self._looked = time.monotonic()
        try:
            earlier, self._seen = self._seen, self._find_files()
        except AltiverseError:
            return False
        if self._seen == self._files:
            return False
        # Editors empty or remove a file before they write it, and to load that would lose the running state.
        if len(self._seen) < len(self._files):
            time.sleep(_RENAME_GAP)
        return self._seen == earlier or all(file.stamp[1] for file in set(self._seen) - set(self._files))

    def _find_files(self) -> tuple[File, ...]:
        return self._built_in + find_files(self.packs[1:])

    @property
    def summary(self) -> str:
        """What other players and recordings are told of the packs."""
        return summary_of(self._files, self.versions)

    @property
    def state_names(self) -> list[str]:
        return self.catalogue.state_names

    def header(self, kind: str, name: str) -> Header:
        """The `label`, `description` and `hidden` of a definition. `kind` is its folder, such as "moods"."""
        return self.catalogue.header(kind, checks.choice(f"entry of {kind}/ called", name, self._sources(kind)))

    def label(self, kind: str, name: str) -> str:
        return self.header(kind, name).label or name.replace("_", " ").capitalize()

    def listed(self, kind: str) -> list[str]:
        """The names of a kind that are not hidden."""
        return [name for name, source in self._sources(kind).items() if not source.header.hidden]

    def _sources(self, kind: str) -> dict[str, Source]:
        return self.catalogue.sources[checks.choice("kind of definition", kind, self.catalogue.sources)]

    def check_temperament(self, name: str, autonomous: bool = True) -> None:
        if checks.text("a temperament's name", name) not in self.temperaments:
            raise unknown("temperament", name, self.temperaments)
        if not autonomous:
            raise AltiverseError("a temperament needs an avatar that is autonomous")

    def can_play(self, name: str) -> bool:
        return name in self.gestures or name in self.compounds or name in self.clips

    def gesture_for(self, line: str) -> str | None:
        """The gesture whose key word comes first in a line of chat."""
        line, found = line.casefold(), []
        for word, gesture in self.catalogue.keywords.items():
            if word in line and (match := re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line)):
                found.append((match.start(), -len(word), gesture))
        return min(found)[2] if found else None

    def look(self, look: Look | str | dict[str, float | str]) -> Look:
        """A checked Look, from itself, its name or some of its fields."""
        if isinstance(look, str):
            if look not in self.looks:
                raise unknown("look", look, self.looks)
            return self.looks[look]
        if not isinstance(look, Look | dict):
            raise AltiverseError(f"a look must be a Look, the name of one or a dict of its fields, not {look!r:.80}")
        try:
            checked = msgspec.convert(msgspec.structs.asdict(look) if isinstance(look, Look) else look, Look)
        except msgspec.ValidationError as error:
            raise AltiverseError(f"this look is not valid: {error}") from None
        return checked

    def load_clips(self, path: Path) -> list[str]:
        """A clip whose name a gesture or an earlier file has taken gets its file's name in front: "pack#wave"."""
        names = []
        for name, clip in load_clips(path).items():
            earlier = self.clips.get(name)
            same = earlier is not None and earlier.frames.tobytes() == clip.frames.tobytes()
            if self.can_play(name) and not same:
                name = f"{path.stem}#{name}"
            self.clips[name] = earlier if earlier and same else clip
            names.append(name)
        self.revision += 1
        return names
