"""Work out how a model's morphs, VRM presets and bones can show the muscles, and what they cannot."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from face.lipsync.visemes import VISEME
from face.mixing.anatomy import read_data
from face.morphs import weights as morphs
from face.morphs.inbetweens import find_inbetweens
from face.morphs.weights import (
    ALWAYS,
    BLINK_GROUP,
    BOTH_SHUT,
    FELT,
    LOOK_GROUP,
    MOUTH_GROUP,
    NO_GROUP,
    NONE,
    VOICED,
    MorphWiring,
)
from face.muscles import MUSCLE, MUSCLES, PAIRS, Floats, muscle_indices

SCULPTED = "sculpted."  # before a muscle's name: a morph that was made for the model, and is not its own
FROM_BONES = "bones."  # likewise: one that moves the flesh of its face bones

_SCULPTED_KIND = "sculpted morphs"
_OVERRIDES = {"block": morphs.BLOCK, "blend": morphs.BLEND}
_VOWEL_PRESETS = {"aa": ("aa", "a"), "E": ("ee", "e"), "ih": ("ih", "i"), "oh": ("oh", "o"), "ou": ("ou", "u")}
_PARTING = ("jawOpen", "mouthUpperUp", "mouthLowerDown", "mouthFunnel", "mouthStretch", "tongueOut")


class FacePreset(Protocol):
    """A VRM expression. Its overrides are "none", "block" or "blend"."""

    @property
    def morphs(self) -> Mapping[int, float]: ...
    @property
    def binary(self) -> bool: ...
    @property
    def override_blink(self) -> str: ...
    @property
    def override_look(self) -> str: ...
    @property
    def override_mouth(self) -> str: ...
    @property
    def sensitivity(self) -> float: ...


@dataclass(eq=False)
class _Control:
    name: str
    morphs: Mapping[int, float]
    is_preset: bool = False
    binary: bool = False
    overrides: tuple[int, ...] = (NONE,) * 3
    sensitivity: float = 1.0
    group: int = NO_GROUP
    gate: int = ALWAYS
    terms: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))

    def __post_init__(self) -> None:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\.\d+$|_h$|_HD$|e?CTRL(?=[A-Zv])", " ", self.name))
        self.words: list[str] = re.findall(r"[^\W_]+", re.sub("viseme", " viseme ", spaced.lower()))
        self.joined = "".join(self.words)
        self.endings = {"".join(self.words[start:]) for start in range(len(self.words))}


@dataclass(frozen=True)
class FaceMap:
    wiring: MorphWiring
    shown_by: dict[str, tuple[str, ...]]  # for each muscle, viseme or emotion, the morphs and presets that show it
    kinds: tuple[str, ...]  # the conventions in use, such as "ARKit"
    missing: tuple[str, ...]  # in words
    turns_jaw: bool  # no morph opens the mouth, so the jaw bone must

    def describe(self) -> dict[str, Any]:
        """Plain data, for people and for JSON."""
        shown_by = {name: list(sources) for name, sources in self.shown_by.items()}
        return {"kinds": list(self.kinds), "shown_by": shown_by, "missing": list(self.missing)}

    def warning(self, model: str) -> str | None:
        if not self.missing:
            return None
        if not self.kinds:
            return f'the model "{model}" has no face morphs, so it cannot show expressions, speech or blinks'
        own = " and ".join(kind for kind in self.kinds if kind != _SCULPTED_KIND)
        if _SCULPTED_KIND in self.kinds:
            lacks = f'the face of "{model}" has no morphs for {", ".join(self.missing)}'
            return f"{lacks}; it uses its {own}, and shapes sculpted from its features"
        return f'the face of "{model}" cannot show {", ".join(self.missing)}; it uses its {own}'


class _Mapper:
    def __init__(self, morph_names: Sequence[str], presets: Mapping[str, FacePreset]) -> None:
        self.data = read_data("fallbacks")
        every = [_Control(name, {index: 1.0}) for index, name in enumerate(morph_names)]
        self.sculpted = {
            muscle: [c] for c in every if (muscle := c.name.removeprefix(SCULPTED)) != c.name and muscle in MUSCLE
        }
        self.morphs = [morph for morph in every if [morph] not in self.sculpted.values()]
        self.presets = [
            _Control(
                name,
                bound,
                True,
                preset.binary,
                tuple(_OVERRIDES.get(kind, NONE) for kind in overrides),
                preset.sensitivity,
            )
            for name, preset in presets.items()
            if (bound := {index: gain for index, gain in preset.morphs.items() if 0 <= index < len(morph_names)})
            for overrides in [(preset.override_blink, preset.override_look, preset.override_mouth)]
        ]
        self.shown_by: dict[str, tuple[str, ...]] = {}
        self.kinds: dict[str, None] = {}
        self.claimed: set[_Control] = set()

    def find(self, *names: str) -> list[_Control]:
        """The preset with the first of these names that any has, or else the morphs that end in one."""
        for name in names:
            if found := [preset for preset in self.presets if preset.joined == name.lower()]:
                return found[:1]
        return next(filter(None, (self.morphs_ending(name.lower()) for name in names)), [])

    def morphs_ending(self, name: str) -> list[_Control]:
        """A long name may follow its prefix with no break at all."""
        return [
            morph
            for morph in self.morphs
            if morph.joined.endswith(name) and morph not in self.claimed and (len(name) >= 7 or name in morph.endings)
        ]

    def adjusted(self, controls: list[_Control]) -> list[_Control]:
        for control in controls:
            for name, gain in self.data["gains"].items():
                if control.endings & {name, "l" + name, "r" + name}:
                    control.morphs = dict.fromkeys(control.morphs, gain)
        return controls

    def connect(self, what: str, controls: list[_Control], terms: Mapping[int, float], kind: str, group: int) -> None:
        for control in controls:
            control.group = group
            for signal, gain in terms.items():
                control.terms[signal] += gain
            own_kind = "face bones" if control.name.startswith(FROM_BONES) else kind
            self.kinds["VRM expressions" if control.is_preset else own_kind] = None
        if controls and what:
            self.shown_by[what] = tuple(control.name for control in controls)

    def find_arkit(self) -> dict[str, list[_Control]]:
        found = {}
        for muscle in sorted(MUSCLES, key=len, reverse=True):  # "mouthSmileLeft" before "mouthLeft"
            short = re.sub("Left$", "L", re.sub("Right$", "R", muscle))
            halves = [c for side in ("L", "R", "Left", "Right") for c in self.find(muscle + side)]
            if controls := self.find(muscle, short) or halves:
                found[muscle] = controls
                self.claimed.update(controls)
        # A face may have two sets, as "AK_25_JawOpen" beside "SR_21_Jaw_Open". Both would pull twice as far.
        numbered: defaultdict[str, dict[_Control, str]] = defaultdict(dict)
        for control in (control for controls in found.values() for control in controls):
            if match := re.search(r"(?<![a-zA-Z])([A-Z]{1,3})_?(\d\d)_[\w]+$", control.name):
                numbered[match[1]][control] = match[2]
        fullest = max(numbered.values(), key=lambda members: len(set(members.values())), default={})
        if len(set(fullest.values())) >= 10:
            found = {muscle: [c for c in controls if c in fullest] or controls for muscle, controls in found.items()}
        return found

    def find_own_names(self, arkit: Mapping[str, Any]) -> dict[str, list[_Control]]:
        found: dict[str, list[_Control]] = {}
        pairs = ((pair, [pair]) for pair in PAIRS)
        for name, aliases in (*self.data["muscles"].items(), *pairs, *self.data["second_best"].items()):
            for index, side in zip(muscle_indices(name), ("left", "right"), strict=False):
                spelt = [alias.format(s=side[0], side=side).lower() for alias in aliases]
                controls = [morph for morph in self.morphs if morph.endings.intersection(spelt)]
                if controls and MUSCLES[index] not in arkit:
                    found.setdefault(MUSCLES[index], self.adjusted(controls))
        return found

    def find_viseme_set(self) -> tuple[dict[str, list[_Control]], bool]:
        """The visemes of one maker's convention, and whether that leaves the jaw to its bone."""
        spelt = [(morph.joined, morph) for morph in self.morphs]
        for entry in self.data["viseme_sets"]:
            names = entry["names"]
            prefixes = {word.removesuffix(names["PP"]) for word, morph in spelt if names["PP"] in morph.endings}
            found = {
                viseme: controls
                for viseme, name in names.items()
                if (controls := [m for word, m in spelt if word.endswith(name) and word.removesuffix(name) in prefixes])
            }
            if "aa" in found and len(found) >= 4:
                return found, entry["lips_only"]
        return {}, False

    def find_visemes(self) -> dict[str, list[_Control]]:
        letters = {letter: name for name, entry in self.data["visemes"].items() for letter in entry["letters"]}
        families: defaultdict[str, dict[str, list[_Control]]] = defaultdict(dict)
        for morph in self.morphs:
            if morph.words and morph.words[-1] in letters:
                prefix = re.sub(r"\d", "", "".join(morph.words[:-1]))
                families[prefix].setdefault(letters[morph.words[-1]], []).append(morph)
        fullest = max(map(len, families.values()), default=0)
        found: dict[str, list[_Control]] = {}
        for family in families.values():
            if len(family) == fullest >= 3 and "aa" in family:
                for name, controls in family.items():
                    found.setdefault(name, []).extend(controls)
        if not found and self.morphs_ending("aeaa"):
            for name, entry in self.data["visemes"].items():
                if controls := [morph for alias in entry["names"] for morph in self.morphs_ending(alias)]:
                    found[name] = self.adjusted(controls)
        for name, spellings in _VOWEL_PRESETS.items():
            if presets := [preset for preset in self.presets if preset.name.lower() in spellings]:
                found[name] = presets[:1]
        return found

    def wire_muscles(self, found: dict[str, list[_Control]], kind: str, beside_visemes: bool) -> None:
        for muscle, controls in found.items():
            of_mouth = muscle.startswith(("jaw", "mouth", "tongue"))
            offset = FELT if of_mouth and beside_visemes else 0
            shared = sum(others == controls for others in found.values())  # one morph for both sides
            terms = {offset + MUSCLE[muscle]: 1 / shared}
            if muscle == "jawOpen" and "mouthClose" not in found:
                terms[offset + MUSCLE["mouthClose"]] = -1
            group = BLINK_GROUP if "Blink" in muscle else LOOK_GROUP if "Look" in muscle else NO_GROUP
            self.connect(muscle, controls, terms, kind, MOUTH_GROUP if of_mouth else group)
            for control in controls:
                control.gate = morphs.WHILE_PARTED if offset and muscle.startswith(_PARTING) else ALWAYS

    def wire_viseme(self, found: dict[str, list[_Control]], name: str, signal: int, gain: float) -> None:
        if name in found:
            self.connect(name, found[name], {signal: gain}, "visemes", MOUTH_GROUP)
        else:
            for other, share in self.data["visemes"][name]["instead"].items():
                self.wire_viseme(found, other, signal, gain * share)

    def wire_mouth(self, found: dict[str, list[_Control]]) -> None:
        for name in self.data["visemes"]:
            self.wire_viseme(found, name, VOICED + VISEME[name], 1.0)
        for name, formula in self.data["mouth"].items():
            if MUSCLES[muscle_indices(next(iter(formula)))[0]] not in self.shown_by:
                for signal, gain in _terms(formula, FELT).items():
                    self.wire_viseme(found, name, signal, gain)
        for name, controls in found.items():
            for control in controls:
                control.gate = ALWAYS if name in ("PP", "FF") else morphs.WHILE_PARTED

    def wire_emotions(self) -> None:
        for emotion, entry in self.data["emotions"].items():
            if entry["unless"] in self.shown_by:
                continue
            controls = self.find(*entry["names"])
            gates = [morphs.WHILE_CALM] * len(controls)
            # VRoid also gives each emotion in three parts, which lets the mouth speak and the eyes blink.
            for name in entry["names"]:
                parts = [self.morphs_ending(part + name)[:1] for part in ("brw", "eye", "mth")]
                if all(parts) and not any(any(c.overrides) or c.binary for c in controls):
                    controls = [part[0] for part in parts]
                    gates = [ALWAYS, morphs.WHILE_EYES_OPEN, morphs.WHILE_SILENT]
                    break
            self.connect(emotion, controls, _terms(entry["from"], FELT), "named morphs", NO_GROUP)
            for control, gate in zip(controls, gates, strict=True):
                control.gate = gate

    def wire_blinks(self) -> None:
        names = self.data["blinks"]
        both = self.find(*names["both"])
        sides = {side: self.find(*names[side]) for side in ("Left", "Right")}
        squint = {} if "eyeSquintLeft" in self.sculpted else _terms({"eyeSquint": 0.3}, 0)
        self.connect("blink", both, {BOTH_SHUT: 1, **squint}, "named morphs", BLINK_GROUP)
        for side, controls in sides.items():
            terms = {MUSCLE["eyeBlink" + side]: 1.0, BOTH_SHUT: -1.0 if both else 0.0}
            self.connect("eyeBlink" + side, controls, terms, "named morphs", BLINK_GROUP)

    def wire_sculpted(self, beside_visemes: bool) -> None:
        self.wire_muscles(self.sculpted, _SCULPTED_KIND, beside_visemes)
        for muscle, (control,) in self.sculpted.items():
            if "Blink" in muscle:  # the model's own blink shuts both
                control.terms[BOTH_SHUT] = -1
            elif muscle.startswith("eye"):
                control.gate = morphs.WHILE_EYES_OPEN

    def boosts(self, count: int) -> Floats:
        boosts = np.ones(count, np.float32)
        for maker in self.data["boosts"]:
            if all(any(name in morph.endings for morph in self.morphs) for name in maker["has"]):
                for name, boost in maker["morphs"].items():
                    boosts[[index for morph in self.morphs if name in morph.endings for index in morph.morphs]] = boost
        return boosts

    def wiring(self, morph_names: Sequence[str]) -> MorphWiring:
        every = (*self.presets, *self.morphs, *(c for controls in self.sculpted.values() for c in controls))
        controls = sorted((c for c in every if c.terms), key=lambda c: not any(c.overrides))
        by_group = {group: {m for c in controls if c.group == group for m in c.morphs} for group in range(NO_GROUP)}
        table, targets = [], []
        terms: list[tuple[int, float]] = []
        for control in controls:
            terms += [(signal, gain * control.sensitivity) for signal, gain in control.terms.items()]
            for morph, gain in control.morphs.items():
                gate = control.gate
                if control.group == NO_GROUP and control.is_preset and morph in by_group[MOUTH_GROUP]:
                    gate = morphs.WHILE_SILENT  # an emotion made of vowels leaves them to speech
                targets.append((morph, gain, ALWAYS if control.binary else gate))
            table.append((len(terms), len(targets), control.binary, control.group, *control.overrides))
        return MorphWiring(
            controls=np.array(table, np.int32).reshape(-1, morphs.OVERRIDES + 3),
            term_signals=np.array([signal for signal, _ in terms], np.int32),
            term_gains=np.array([gain for _, gain in terms], np.float32),
            target_morphs=np.array([target[0] for target in targets], np.int32),
            target_gains=np.array([target[1] for target in targets], np.float32),
            target_gates=np.array([target[2] for target in targets], np.int32),
            boosts=self.boosts(len(morph_names)),
            inbetweens=find_inbetweens(morph_names),
            weights=np.zeros(len(morph_names), np.float32),
            signals=np.zeros(morphs.SIGNAL_COUNT, np.float32),
        )


def _terms(formula: Mapping[str, float], offset: int) -> dict[int, float]:
    return {
        offset + index: gain / len(muscle_indices(name))
        for name, gain in formula.items()
        for index in muscle_indices(name)
    }


def _missing(shown: Iterable[str], by_arkit: bool, turns_jaw: bool, eye_bones: bool) -> tuple[str, ...]:
    has = {*shown, *["jawOpen"] * turns_jaw, *["eyes"] * eye_bones}
    if by_arkit:
        absent = [muscle for muscle in MUSCLES if muscle not in has and not (eye_bones and "Look" in muscle)]
        if len(absent) <= 12:
            return tuple(absent)
    needs = {
        "speech": {"jawOpen", "aa"},
        "lip shapes": {"mouthPucker", "mouthFunnel", "ou", "oh"},
        "blinks": {"eyeBlinkLeft", "blink"},
        "winks": {"eyeBlinkLeft"},
        "eye movement": {"eyeLookInLeft", "lookLeft", "eyes"},
        "happiness": {"mouthSmileLeft", "happy"},
        "sadness": {"mouthFrownLeft", "sad"},
        "anger": {"browDownLeft", "angry"},
        "surprise": {"eyeWideLeft", "surprised"},
        "disgust": {"noseSneerLeft"},
        "raised brows": {"browOuterUpLeft", "browInnerUp"},
    }
    return tuple(need for need, sources in needs.items() if not sources & has)


def morphs_by_muscle(morph_names: Sequence[str]) -> dict[str, list[int]]:
    """Which of these morphs stand for single muscles, under ARKit's names or others."""
    mapper = _Mapper(morph_names, {})
    arkit = mapper.find_arkit()
    found = arkit | mapper.find_own_names(arkit)
    return {muscle: [index for control in controls for index in control.morphs] for muscle, controls in found.items()}


def map_face(
    morph_names: Sequence[str],
    presets: Mapping[str, FacePreset] | None = None,
    *,
    jaw: bool = False,
    eyes: bool = False,
) -> FaceMap:
    """`jaw` and `eyes` say whether the model has those bones to turn."""
    mapper = _Mapper(morph_names, presets or {})
    arkit = mapper.find_arkit()
    own = mapper.find_own_names(arkit)
    speaks = "jawOpen" in arkit and ("mouthFunnel" in arkit or "mouthPucker" in arkit)
    visemes, lips_only = mapper.find_viseme_set()
    if speaks and not lips_only:
        visemes = {}
    elif not visemes:
        visemes = mapper.find_visemes()
    if eyes:  # eyeLook morphs would turn them twice
        arkit = {muscle: controls for muscle, controls in arkit.items() if "Look" not in muscle}
    mapper.wire_muscles(arkit, "ARKit morphs", bool(visemes))
    mapper.wire_muscles(own, "named morphs", bool(visemes))
    if visemes:
        mapper.wire_mouth(visemes)
    mapper.wire_emotions()
    if "eyeBlinkLeft" not in mapper.shown_by:
        mapper.wire_blinks()
    if not eyes and "eyeLookInLeft" not in mapper.shown_by:
        for name, formula in mapper.data["looks"].items():
            mapper.connect(name, mapper.find(name), _terms(formula, 0), "named morphs", LOOK_GROUP)
    turns_jaw = jaw and (lips_only or (not visemes and "jawOpen" not in mapper.shown_by))
    kinds = (*mapper.kinds, *["jaw bone"] * turns_jaw, *["eye bones"] * eyes)
    missing = _missing(mapper.shown_by, speaks, turns_jaw, eyes)
    mapper.wire_sculpted(bool(visemes))
    kinds += (_SCULPTED_KIND,) * bool(mapper.sculpted)
    return FaceMap(mapper.wiring(morph_names), mapper.shown_by, kinds, missing, turns_jaw)
