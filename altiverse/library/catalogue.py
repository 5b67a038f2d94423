"""Checks every definition in a set of packs, and compiles them."""

import functools
import graphlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from altiverse.errors import AltiverseError
from altiverse.figure.look import Look
from altiverse.library.clip_files import MOTION_FILES, ClipFile, find_clip, trim_clip, without_gestures
from altiverse.library.compiling import PackWords, compile_program
from altiverse.library.item_logic import AvatarInputs, ItemLogic, check_cast, compile_item
from altiverse.library.item_models import load_item_models
from altiverse.library.machines import MACHINE_KINDS, MachineSet, Program, ProgramKind
from altiverse.library.packs import BUILT_IN, File, Source, packs_for, read_sources
from altiverse.library.schema.actions import Do
from altiverse.library.schema.channels import CUES
from altiverse.library.schema.custom import do_with, is_free, options_from, sense_from
from altiverse.library.schema.gestures import Gesture, HandProp, ItemName
from altiverse.library.schema.items import ItemKind
from altiverse.library.schema.kinds import Expression, Header, PersonalityKind, Space
from altiverse.library.schema.layers import Layer
from altiverse.library.schema.memory import Declarations
from altiverse.library.schema.pairs import Pair, part_name
from altiverse.library.schema.poses import Pose
from altiverse.library.schema.senses import SENSES, TRAITS, ready_made, sense_names
from altiverse.library.schema.speech_rules import SpeechRule
from altiverse.library.speech_rules import RuleBook
from face.muscles import MUSCLE_NAMES, MUSCLES, muscle_indices
from hfusm.definition.conversion import convert, salvage
from hfusm.definition.reader import Node
from hfusm.problems import Problem, Problems, quoted, suggest
from skeleton.core.clip import Clip
from skeleton.core.humanoid import Floats

Shape = TypeVar("Shape")
_PROP: Any = ItemName | HandProp
CUE_PREFIX = "cues/"
_MACHINE_KEYS = {"states", "mode", "do", "rules"}


class Catalogue:
    """It never changes, so worlds with the same packs share one. It is whole only if `problems` holds no error."""

    def __init__(self, files: tuple[File, ...]) -> None:
        self.problems = Problems()
        self.left_out: dict[File, Problem] = {}  # gestures that the packs load without, and why
        self._packs = {str(file.path): file.pack for file in files}
        packs = list(dict.fromkeys([BUILT_IN, *self._packs.values()]))
        self._order = {path: packs.index(pack) for path, pack in self._packs.items()}
        self.sources = read_sources(files, self.problems, self._admit)
        self._forget({file.name for file in self.left_out} - self.sources["gestures"].keys())
        self.face_names = frozenset({*self.sources["expressions"], *MUSCLE_NAMES})
        self._names: dict[str, Collection[str]] = {**self.sources, "expressions": self.face_names}
        self._names["aimed gestures"] = {*self.sources["gestures"], *self.sources["pairs"]}
        self._names |= {"muscles": MUSCLE_NAMES, "rules": {"default", *self.sources["moods"]}}

        self.expressions = self._convert_all("expressions", Expression)
        self.poses = self._convert_all("poses", Pose)
        self.layers = self._convert_all("layers", Layer)
        self.personalities = self._convert_all("personalities", PersonalityKind)
        self.looks = self._convert_all("looks", Look)
        self.spaces = self._convert_all("spaces", Space)
        self.traits = tuple(dict.fromkeys([*TRAITS, *(name for p in self.personalities.values() for name in p.traits)]))
        self.custom_senses = self._build_all("custom_senses", sense_from, {*SENSES, *TRAITS})
        declaring = [s.node for kind in (*MACHINE_KINDS, "items") for s in self.sources[kind].values() if s.node]
        taken = {*SENSES, *self.traits, *self.custom_senses}
        declarations = Declarations(declaring, self._order, taken, self.problems)
        for source in (s for kind in (*MACHINE_KINDS, "items") for s in self.sources[kind].values() if s.node is None):
            declarations.excuse(source.file.path)
        self.memories = declarations.standing
        self._names["variables"] = {*self.memories, *declarations.faulty}
        self.items = self._convert_all("items", ItemKind, self._names_in_item)
        self.item_models = load_item_models(self.items, self.sources["items"], self._find_clip, self.problems)
        self.custom_actions = self._build_all("custom_actions", options_from, dir(Do))
        about = {name: self.header("custom_actions", name).description for name in self.custom_actions}
        self.do_shape = do_with(self.custom_actions, about)

        moods, senses = self.sources["moods"], [*sense_names(self.sources["moods"], self.traits), *self.custom_senses]
        self._words = PackWords(
            self._names,
            lambda sense: self.custom_senses.get(sense) or ready_made(sense, moods, self.traits),
            senses,
            self.do_shape,
            declarations,
        )
        self.item_logic = self._compile_items()
        self.props: dict[str, HandProp] = {}  # by gesture
        self.programs: dict[str, dict[str, Program]] = {kind: {} for kind in MACHINE_KINDS}
        self.drafts: dict[str, dict[str, Program]] = {kind: {} for kind in MACHINE_KINDS}  # those that have errors
        self.moods, self.compounds, self.temperaments = self.programs.values()
        self.gestures: dict[str, Gesture] = {}
        self.clips: dict[str, Clip] = {}  # those that gestures name
        self.keywords: dict[str, str] = {}  # a word or phrase in chat, and its gesture
        for kind in ("moods", "temperaments"):
            for source in self.sources[kind].values():
                if source.node is not None:
                    self._compile(kind, source, source.node)
        for name, source in self.sources["gestures"].items():
            if source.node is not None:
                self._add_gesture(name, source, source.node)
        self._add_keywords(files)
        self.speech_rules = self._convert_all("speech_rules", SpeechRule)
        self.rule_book = RuleBook(self.speech_rules, self.sources["speech_rules"], files, self.compounds, self.problems)
        self._refuse_cycles()
        self._check_variants()
        self._check_weights()
        self.pairs = self._convert_all("pairs", Pair)
        for name, pair in self.pairs.items():
            for leads, part in zip((True, False), pair.parts, strict=True):
                self.gestures[part_name(name, leads)] = part
                self._add_prop(part_name(name, leads), part.prop)
        if not self.problems.error_count:
            programs = [program for named in self.programs.values() for program in named.values()]
            self.machines = MachineSet(programs, list(self.poses), self.muscles)

    def header(self, kind: str, name: str) -> Header:
        return self.sources[kind][name].header

    def salvaged(self, node: Node, shape: type[Shape]) -> Shape | None:
        """What is sound of a definition that has errors."""
        return salvage(node, shape, Problems(), self._names_in_item(node))

    def muscles(self, name: str) -> Floats:
        """An expression, or a muscle or pair of muscles, as 52 weights."""
        vector = np.zeros(len(MUSCLES), np.float32)
        named = self.expressions[name].muscles if name in self.expressions else {name: 1.0}
        # Pairs first, so that one side can then be given a weight of its own.
        for muscle in sorted(named, key=lambda muscle: -len(muscle_indices(muscle))):
            vector[list(muscle_indices(muscle))] = named[muscle]
        return vector

    def states_named(self, name: str) -> list[str]:
        """The full paths that "flirty/wink" stands for: that very path, or else those of the mood that end so."""
        mood, _, path = name.partition("/")
        paths = self.moods[mood].machine.paths if mood in self.moods and path else {}
        found = [path] if path in paths else [other for other in paths if other.endswith(f"/{path}")]
        return [f"{mood}/{path}" for path in found]

    @property
    def state_names(self) -> list[str]:
        """Every state by its path, and by its mood and last name."""
        states = [(mood, state) for mood, program in self.moods.items() for state in program.machine.states[1:]]
        return list(dict.fromkeys(f"{mood}/{name}" for mood, state in states for name in (state.path, state.name)))

    def does_of(self, gesture: str) -> list[Do]:
        """All that a compound gesture does, and that the compounds which it plays do."""
        names, does = [gesture], list[Do]()
        for name in names:
            own = list(filter(None, self.compounds[name].does)) if name in self.compounds else []
            names += [inner for inner in dict.fromkeys(n for do in own for n in do.gesture_names) if inner not in names]
            does += own
        return does

    def lets_go(self, gesture: str) -> bool:
        """Whether its steps release something that they have not taken, and so are about what is already held."""
        return next((not do.grab for do in self.does_of(gesture) if do.grab or do.release), False)

    def _find_clip(self, clip: Node, file: File) -> ClipFile | None:
        packs = [self._packs.get(clip.mark.file, file.pack), file.pack]
        if packs[0] == (path := Path(clip.mark.file)).parent:  # loaded alone, it still belongs to the pack round it
            packs += [outer for outer in packs_for(path) if outer != path]
        return find_clip(clip, packs)

    def _admit(self, source: Source) -> bool:
        clip = source.node.get("clip") if source.node and source.file.kind == "gestures" else None
        if clip is None or clip.text is None or self._find_clip(clip, source.file):
            return True
        message = f"{quoted(clip.text)} lies outside the pack, so the gesture {quoted(source.file.name)} is left out"
        self.left_out[source.file] = Problem(clip.mark, f"{message}; copy the clip into the pack", "warning")
        self.problems.add(self.left_out[source.file])
        return False

    def _forget(self, gestures: set[str]) -> None:
        for kind in (*MACHINE_KINDS, "items") if gestures else ():
            for name, source in self.sources[kind].items():
                self.sources[kind][name] = source._replace(node=source.node and without_gestures(source.node, gestures))

    def _names_in_item(self, node: Node) -> dict[str, Collection[str]]:
        own = state.mapping.keys() if (state := node.get("state")) else ()
        return {**self._names, "item states": own, "variables": {*self._names["variables"], *own}}

    def _compile_items(self) -> dict[str, ItemLogic]:
        words, compiled = self._words, {}
        inputs = AvatarInputs(words.senses, words.sense_names, self.sources["moods"], self.memories)
        for name, kind in self.items.items():
            if node := (source := self.sources["items"][name]).node:
                find = functools.partial(self._find_clip, file=source.file)
                compiled[name] = compile_item(kind, node, inputs, find, self.problems)
        for name, space in self.spaces.items():
            if node := self.sources["spaces"][name].node:
                check_cast(space, node, self.items, self.problems)
        return compiled

    def _convert_all(
        self, kind: str, shape: type[Shape], names_in: Callable[[Node], dict[str, Collection[str]]] | None = None
    ) -> dict[str, Shape]:
        names = names_in or (lambda _: self._names)
        nodes = {name: source.node for name, source in self.sources[kind].items() if source.node is not None}
        converted = {name: convert(node, shape, self.problems, names(node)) for name, node in nodes.items()}
        return {name: definition for name, definition in converted.items() if definition is not None}

    def _build_all(
        self, kind: str, build: Callable[[str, Node, Problems], Shape | None], taken: Collection[str]
    ) -> dict[str, Shape]:
        nodes = {name: source.node for name, source in self.sources[kind].items() if source.node is not None}
        built = {
            name: build(name, n, self.problems) for name, n in nodes.items() if is_free(name, n, taken, self.problems)
        }
        return {name: definition for name, definition in built.items() if definition is not None}

    def _compile(self, kind: ProgramKind, source: Source, node: Node) -> None:
        before, name, pack = self.problems.error_count, source.file.name, self._order[str(source.file.path)]
        if program := compile_program(name, node, kind, pack, self._words, self.problems):
            (self.programs if self.problems.error_count == before else self.drafts)[kind][name] = program

    def _add_prop(self, gesture: str, prop: HandProp | str | None) -> None:
        if prop:
            self.props[gesture] = HandProp(prop) if isinstance(prop, str) else prop

    def _add_gesture(self, name: str, source: Source, node: Node) -> None:
        if written := node.get("prop"):
            self._add_prop(name, convert(written, _PROP, self.problems, self._names))
        node = node.without("prop")  # so that it is read once, and changes no bake
        if _MACHINE_KEYS & node.mapping.keys():
            self._compile("gestures", source, node.without("keywords"))
            if listed := node.get("keywords"):
                convert(listed, list[str], self.problems)
        elif gesture := convert(node, Gesture, self.problems, self._names):
            if gesture.clip is None:
                self.gestures[name] = gesture
            elif clip := self._load_clip(node.at("clip"), source):
                # Under a name of its own, since two packs may each have a walk.bvh.
                key = f"{name}: {gesture.clip}"
                clip = trim_clip(clip, gesture, node, self.problems)
                self.clips[key], self.gestures[name] = clip, msgspec.structs.replace(gesture, clip=key)

    def _add_keywords(self, files: tuple[File, ...]) -> None:
        """A later pack takes a word from an earlier one. Within a pack that is a mistake."""
        claims: dict[str, tuple[File, Node]] = {}
        for file in files:
            source = self.sources["gestures"].get(file.name)
            listed = source.node.get("keywords") if source and source.file == file and source.node else None
            for node in listed.value if listed and isinstance(listed.value, list) else ():
                if not (word := (node.text or "").strip().casefold()):
                    self.problems.warn(node.mark, "an empty keyword has no effect")
                    continue
                rival, place = claims.get(word, (file, node))
                # What an adjusted gesture inherits is no newer than the file that it comes from.
                if node.mark.file != str(file.path) and rival != file and rival.pack != BUILT_IN:
                    continue
                if rival != file and rival.pack == file.pack and place.mark.file == str(rival.path):
                    message = f"the keyword {quoted(word)} has no effect, as it plays the gesture {quoted(file.name)}"
                    self.problems.warn(place.mark, message)
                claims[word] = file, node
        self.keywords = {word: file.name for word, (file, _) in claims.items()}

    def _load_clip(self, node: Node, source: Source) -> Clip | None:
        from altiverse.models.loading import load_clips

        found = self._find_clip(node, source.file)
        if found is None:  # it has changed since it was admitted
            self.problems.error(node.mark, f"{quoted(node.text)} lies outside the pack")
            return None
        file, animation = found.path.name, found.animation
        try:
            clips = load_clips(found.path)
        except (AltiverseError, OSError, ValueError) as error:
            is_cut = not file.lower().endswith(MOTION_FILES) and f"{node.raw} #" in node.mark.source
            self.problems.error(node.mark, f"{error}{'; a name with a # in it needs quotes' if is_cut else ''}")
            return None
        if not animation and len(clips) == 1:
            return next(iter(clips.values()))
        if animation not in clips:
            fault = f"has no animation {quoted(animation)}" if animation else "holds several animations: add #NAME"
            self.problems.error(node.mark, f"{file} {fault}{suggest(animation, clips)}")
        return clips.get(animation)

    def _refuse_cycles(self) -> None:
        uses = {
            name: {used: state for state, do in enumerate(program.does) if do for used in do.gesture_names}
            for name, program in self.compounds.items()
        }
        while True:
            try:
                graphlib.TopologicalSorter(uses).prepare()
                return
            except graphlib.CycleError as error:
                cycle = error.args[1][::-1]
            state = self.compounds[cycle[0]].machine.states[uses[cycle[0]].pop(cycle[1])]
            mark = state.do.at("gesture").mark if state.do else state.mark
            self.problems.error(mark, f"these gestures play each other in a cycle: {' -> '.join(cycle)}")

    def _check_variants(self) -> None:
        for name, gesture in self.gestures.items():
            node = self.sources["gestures"][name].node
            for mood, variant in gesture.variants.items():
                travels = gesture.root_motion or (variant in self.gestures and self.gestures[variant].root_motion)
                if node and variant in self.compounds:
                    message = f"{quoted(variant)} has states, but a variant is made of keys or a clip"
                    self.problems.error(node.at("variants", mood).mark, message)
                elif node and travels:
                    message = 'a gesture with "root_motion" can neither have variants nor be one'
                    self.problems.error(node.at("variants", mood).mark, message)

    def _check_weights(self) -> None:
        """Only a warning, since a pack may have replaced the mood that a personality was written for."""
        cues = [CUE_PREFIX + cue for cue in CUES]
        for name, personality in self.personalities.items():
            node = self.sources["personalities"][name].node
            for key in personality.weights:
                broken_mood = key.partition("/")[0] in self.sources["moods"].keys() - self.moods.keys()
                if node and key not in cues and not broken_mood and not self.states_named(key):
                    hint = suggest(key, [*cues, *self.state_names])
                    self.problems.warn(
                        node.at("weights", key).key_mark, f"there is no state or cue {quoted(key)}{hint}"
                    )


@functools.lru_cache(maxsize=8)
def load_catalogue(files: tuple[File, ...]) -> Catalogue:
    """Shared between callers, and perhaps with errors."""
    return Catalogue(files)
