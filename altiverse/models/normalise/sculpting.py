"""Morphs for the smile, frown and brows that a model's maker left out, made by bending its own mouth and brows.

Every length is a share of the feature's own width, so the same shapes suit a realistic head and a cartoon.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from altiverse.models.model import Model, Morph
from altiverse.models.normalise.face_features import Face, Feature
from face.morphs.mapping import SCULPTED, map_face
from skeleton.core.humanoid import Doubles

Shapes = Iterator[tuple[str, Doubles]]
Pulls = dict[str, tuple[tuple[float, float], float, tuple[float, float, float]]]

_MOST_VERTICES = 300_000  # each shape is worked out for all of them
_SIDES = {"Left": 1, "Right": -1}
# A muscle is left to the emotion that pulls it, where the model's own shape for that emotion moves the feature.
_EMOTIONS = {
    "mouthSmile": "happy", "mouthFrown": "sad", "browInnerUp": "sad", "browDown": "angry",
    "browOuterUp": "surprised", "eyeWide": "surprised", "jawOpen": "surprised",
}  # fmt: skip
# On skin, a muscle pulls the flesh round one spot: (out, up) from the feature's centre, a radius, and (out, up, ahead).
_MOUTH_PULLS = {
    "mouthSmile": ((1.1, 0.0), 0.8, (0.22, 0.36, -0.15)),
    "mouthFrown": ((1.05, -0.1), 0.7, (0.03, -0.3, -0.03)),
    "mouthStretch": ((1.1, -0.1), 0.8, (0.22, -0.1, -0.12)),
    "noseSneer": ((0.55, 0.9), 0.7, (0.0, 0.2, 0.02)),
}
_BROW_PULLS = {
    "browInnerUp": ((-0.9, 1.5), 1.1, (-0.05, 0.55, 0.0)),
    "browOuterUp": ((0.5, 1.6), 1.3, (0.0, 0.45, 0.0)),
    "browDown": ((-0.8, 1.5), 1.1, (-0.15, -0.45, 0.08)),
}
# A separate brow rises by so much at its inner and its outer end.
_BROW_LIFTS = {
    "browInnerUp": (0.75, -0.35),
    "browOuterUp": (0.1, 1.0),
    "browDown": (-0.6, 0.15),
    "noseSneer": (-0.3, 0.0),
}


def sculpted(model: Model) -> Model:
    """The model, with a morph added for each of these muscles that it lacks and whose place can be found."""
    shown = map_face(model.morph_names, model.presets).shown_by
    whole = all(name in shown for name in ("mouthSmileLeft", "browDownLeft"))
    if whole or not shown or any(name.startswith(SCULPTED) for name in model.morph_names):
        return model
    if not 0 < sum(len(primitive.positions) for primitive in model.primitives) <= _MOST_VERTICES:
        return model
    sculptor = _Sculptor(model, shown)
    names, primitives = list(model.morph_names), [replace(p, morphs=dict(p.morphs)) for p in model.primitives]
    for muscle, offsets in sculptor.shapes():
        for primitive, part in zip(primitives, np.split(offsets, sculptor.face.starts[1:-1]), strict=True):
            if len(moved := np.flatnonzero(np.abs(part).max(1, initial=0) > 1e-4)):
                primitive.morphs[len(names)] = Morph(moved.astype(np.int32), part[moved].astype(np.float32))
        names.append(SCULPTED + muscle)
    return replace(model, morph_names=tuple(names), primitives=tuple(primitives))


class _Sculptor:
    def __init__(self, model: Model, shown: dict[str, tuple[str, ...]]) -> None:
        self.model, self.shown, self.face = model, shown, Face(model)

    def shapes(self) -> Shapes:
        blink = self._motion("blink") if "blink" in self.shown else self._motion("eyeBlinkLeft", "eyeBlinkRight")
        eyes = {side: eye for side, sign in _SIDES.items() if (eye := self.face.eye(blink, sign))}
        made: list[tuple[str, str, Doubles]] = []
        if len(eyes) == 2:
            for side, eye in eyes.items():
                made += [(muscle, side, shape) for muscle, shape in self._round_eye(eye, _SIDES[side], blink)]
        opening = self._motion("aa" if "aa" in self.shown else "jawOpen")
        rounding = self._motion(next((name for name in ("ou", "mouthPucker") if name in self.shown), "oh"))
        if (mouth := self.face.mouth(opening, rounding)) and mouth.half_width > 1e-3:
            apart = max((abs(eye.centre[0]) for eye in eyes.values()), default=0)
            for side, sign in _SIDES.items():
                share = np.clip(0.5 + sign * (self.face.points - mouth.centre)[:, :1] / mouth.half_width, 0, 1)
                shapes = self._pulled(mouth, sign, _MOUTH_PULLS) if mouth.patch is None else self._bent(mouth, apart)
                made += [(muscle, side, shape * share) for muscle, shape in shapes]
            if mouth.patch is not None:
                made += [("mouth", side, self._skewed(mouth, sign)) for side, sign in _SIDES.items()]
        whole: dict[str, Doubles] = {}
        for muscle, side, shape in made:
            name = muscle if muscle in ("browInnerUp", "jawOpen") else muscle + side
            whole[name] = whole.get(name, 0) + shape
        for name, shape in whole.items():
            emotion = _EMOTIONS.get(name.removesuffix("Left").removesuffix("Right"), "")
            if name not in self.shown and np.isfinite(shape).all() and shape.any() and not self._drawn(emotion, shape):
                yield name, shape

    def _weights(self, *what: str) -> dict[int, float]:
        weights: dict[int, float] = {}
        for name in (name for each in what for name in self.shown.get(each, ())):
            preset = self.model.presets.get(name)
            weights |= preset.morphs if preset and preset.morphs else {self.model.morph_names.index(name): 1.0}
        return weights

    def _motion(self, *what: str) -> Doubles:
        return self.face.motion(self._weights(*what))

    def _drawn(self, emotion: str, shape: Doubles) -> bool:
        """Whether the maker drew this emotion here. One put together from vowels, blinks and looks does not count."""
        borrowed = self._weights(*(name for name in self.shown if name not in _EMOTIONS.values()))
        own = self.face.motion({m: weight for m, weight in self._weights(emotion).items() if m not in borrowed})
        ours = np.linalg.norm(shape, axis=1)
        return bool(np.linalg.norm(own[ours > 0.5 * ours.max()], axis=1).max() > 0.15 * ours.max())

    def _pulled(self, feature: Feature, sign: int, pulls: Pulls) -> Shapes:
        near = (self.face.points - feature.centre) * (sign, 1, 0.7) / feature.half_width
        for muscle, (spot, radius, pull) in pulls.items():
            grip = np.exp(-np.sum((near - (*spot, 0)) ** 2, axis=1) / radius**2)
            if muscle.startswith("brow"):
                grip *= np.clip((near[:, 1] - 0.35) / 0.7, 0, 1)  # the lids and the eyeball stay
            yield muscle, np.outer(np.maximum(grip - 0.03, 0), np.multiply(pull, (sign, 1, 1))) * feature.half_width

    def _bent(self, mouth: Feature, eyes_apart: float) -> Shapes:
        """A separate mouth is bent as a whole, and a tiny one grows, as cartoons' do."""
        assert mouth.patch is not None
        points, patch, half = self.face.points, mouth.patch, mouth.half_width
        across = np.clip((points[:, 0] - mouth.centre[0]) / half, -1, 1)
        size, ends = float(np.clip(0.55 * eyes_apart, half, 2.2 * half)), across**2
        resting = np.linalg.lstsq(np.column_stack([ends, ends * 0 + 1])[patch], points[patch, 1], rcond=None)[0][0]
        straight = -resting * (ends - 0.5)  # a face that smiles at rest must stop before it can frown
        falls = -self._motion("aa" if "aa" in self.shown else "jawOpen")[:, 1]
        lower = np.clip((falls - falls[patch].min()) / max(np.ptp(falls[patch]), 1e-9), 0, 1)
        arch, grown = 1 - ends, size - half
        for muscle, wider, up in (
            ("mouthSmile", grown + 0.2 * size, size * (0.6 * ends - 0.05)),
            ("mouthFrown", 0.6 * grown, straight + size * (0.35 - 0.45 * ends)),
            ("mouthStretch", 0.7 * grown + 0.15 * size, 0.6 * straight + 0.15 * size * arch),
            ("mouthUpperUp", 0, 0.4 * size * (1 - lower) * np.sqrt(arch) * (0.3 + np.abs(across))),
            ("mouthLowerDown", 0, -0.5 * size * lower),
            ("jawOpen", 0.6 * grown, grown * ((1 - lower) * 1.5 * np.sqrt(arch) - 0.3 * lower + 0.3)),
        ):
            yield muscle, self.face.slid(mouth, np.column_stack([across * wider, up, 0 * up]))

    def _skewed(self, mouth: Feature, sign: int) -> Doubles:
        toward = sign * (self.face.points[:, 0] - mouth.centre[0])
        return self.face.slid(mouth, np.outer(toward, (0, 1, 0)) + np.multiply(mouth.half_width, (sign, 0.5, 0)))

    def _round_eye(self, eye: Feature, sign: int, blink: Doubles) -> Shapes:
        face = self.face
        wink = blink * (face.points[:, :1] * sign > 0)
        yield "eyeBlink", wink
        if eye.patch is None:
            yield "eyeWide", -0.3 * wink
            yield from self._pulled(eye, sign, _BROW_PULLS)
            return
        yield "eyeWide", face.slid(eye, (face.points - eye.centre) * (0.12, 0.15, 0))
        yield "eyeSquint", face.slid(eye, (face.points - eye.centre) * (0, -0.4, 0))
        brow = face.brow(eye, blink) or eye  # with no brows, a cartoon's eyes slant instead
        outward = np.clip(0.5 + sign * (face.points[:, 0] - brow.centre[0]) / (2 * brow.half_width), 0, 1)
        for muscle, (inner, outer) in _BROW_LIFTS.items():
            yield muscle, face.slid(brow, np.outer(inner + (outer - inner) * outward, (0, brow.half_width, 0)))
