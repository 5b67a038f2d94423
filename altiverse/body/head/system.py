"""Everything above the neck: expressions, speech, gaze and the hidden cues."""

import math

import numpy as np

from altiverse.body.head import cues, face_mixing
from altiverse.body.head.clocks import Clocks
from altiverse.body.head.face_mixing import COVER, NOT_SET, FaceRows
from altiverse.body.head.speech import Speech
from altiverse.body.pose.set_bones import glide_time
from altiverse.events import CuesChanged, Expressed, Joined, Left, LookedAt
from altiverse.game_events import MusclesSet
from altiverse.library.schema.channels import CUES
from altiverse.models.model import Appearance, Model
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.store import Store
from face.mixing.anatomy import ANATOMY
from face.morphs import weights as morphs
from face.morphs.mapping import FaceMap, map_face
from face.muscles import MUSCLE_COUNT
from skeleton.core.humanoid import JAW, Flags, Floats, Ints

_ATTACK, _RELEASE = 28.0, 15.0  # a face is three quarters made in 100 ms, and relaxes in twice that
_STRONGEST_CUE = 8.0


class HeadSystem:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.speech = Speech(store)
        self._faces = store.table(FaceRows.blank)
        self._rhythms = store.table(Clocks.blank)
        self._calls: dict[int, dict[str, float]] = {}
        self._maps: dict[Model, FaceMap] = {}
        self._dressed: dict[int, Appearance] = {}
        self._shapes = np.zeros((0, 1, 2), np.float32)
        self._library_revision = store.library.revision
        self._store_revision = -1
        store.watch_aims(lambda: self._rhythms.arrays.called_gaze)
        store.events.on(Joined, self._join)
        store.events.on(ModelChanged, lambda row, _: self._fit_face(row))
        store.events.on(Left, self._leave)
        store.events.on(Expressed, self._express)
        store.events.on(MusclesSet, self._set_muscles)
        store.events.on(LookedAt, self._look_at)
        store.events.on(CuesChanged, self._scale_cues)

    @property
    def speaking(self) -> Flags:
        """By row."""
        return self._store.voices.arrays.speaking

    @property
    def clocks(self) -> Clocks:
        return self._rhythms.arrays

    @property
    def faces(self) -> FaceRows:
        return self._faces.arrays

    def muscles(self, row: int) -> Floats:
        """All 52, after the limiters."""
        return self._faces.arrays.signals[row, :MUSCLE_COUNT].copy()

    def muscles_set(self, row: int) -> bytes:
        """The data of the MusclesSet that stands."""
        data = self._faces.arrays.set_levels[row, 1].tobytes()
        return data if data.strip(bytes([NOT_SET])) else b""

    def set_birth(self, row: int, time: float, afresh: bool = False) -> None:
        """The hidden cues go by the avatar's age, which was 0 at this world time. `afresh`: it has a new seed."""
        rhythms = self._rhythms.arrays
        rhythms.born[row, 1] = time
        rhythms.heads["wound"][row] &= not afresh

    def attend(self, now: float, dt: float) -> None:
        """Before the skeleton is posed: write Attention."""
        store, rows = self._store, self._store.avatar_rows
        self.speech.update(now)
        if self.speech.has_begun:
            self._speak(rows, now)
        cues.attend(
            rows,
            float(now),
            float(dt),
            store.places.arrays,
            store.nearby.arrays,
            store.intent.arrays,
            self.speech.spoken.arrays,
            self._rhythms.arrays,
            self._faces.arrays.signals,
            store.attention.arrays,
        )

    def warm_up(self) -> None:
        """Compile now what only speech needs."""
        self._speak(self._store.avatar_rows[:0], 0.0)

    def _speak(self, rows: Ints, now: float) -> None:
        heads, signals = self._rhythms.arrays.heads, self._faces.arrays.signals
        cues.speak(rows, float(now), self.speech.spoken.arrays, ANATOMY, heads, signals)

    def express(self, now: float, dt: float) -> None:
        """After the skeleton is posed: finish the muscles, and turn the jaw and eye bones of models that use them."""
        store = self._store
        if self._library_revision != store.library.revision:
            self._library_revision = store.library.revision
            for row in list(self._calls):
                self._retarget(row, now - dt, _ATTACK)
        face_mixing.express(
            store.avatar_rows,
            float(now),
            store.intent.arrays.face,
            self._faces.arrays,
            self._rhythms.arrays.heads,
            store.posture.arrays,
        )

    def write_morphs(self, rows: Ints, model: Model, out: Floats) -> None:
        """Fill `out` (len(rows), slots, 2) with the strongest (morph, weight) pairs; a weight of 0 ends a list."""
        if self._store_revision != self._store.revision:
            self._read_appearances()
        wiring = self._map_of(model).wiring
        rows, packed = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(out, np.float32)  # one kernel for all
        morphs.write_morphs(rows, self._faces.arrays.signals, self._shapes, wiring, packed)
        if packed is not out:
            out[...] = packed

    def _map_of(self, model: Model) -> FaceMap:
        if model not in self._maps:
            has_jaw = bool(model.rig.present[JAW])
            self._maps[model] = map_face(model.morph_names, model.presets, jaw=has_jaw, eyes=model.eye_range > 0)
            if warning := self._maps[model].warning(model.name):
                self._store.warn_once(warning)
        return self._maps[model]

    def _read_appearances(self) -> None:
        store = self._store
        self._store_revision = store.revision
        widest = max((len(appearance.shapes) for appearance in store.appearances.values()), default=0)
        if len(self._shapes) < store.capacity or self._shapes.shape[1] < widest:
            self._shapes, self._dressed = np.zeros((store.capacity, widest + 1, 2), np.float32), {}
        for row, appearance in store.appearances.items():
            if self._dressed.get(row) is not appearance:
                self._dressed[row], self._shapes[row] = appearance, 0
                known = range(len(store.model_of(row).morph_names))
                for slot, shape in enumerate(shape for shape in appearance.shapes if shape[1] and shape[0] in known):
                    self._shapes[row, slot] = shape

    def _join(self, row: int, event: Joined) -> None:
        self.set_birth(row, event.time)
        self._fit_face(row)

    def _fit_face(self, row: int) -> None:
        model = self._store.model_of(row)
        self._faces.arrays.turns_jaw[row] = self._map_of(model).turns_jaw
        self._faces.arrays.eye_maps[row] = (model.eye_range and model.eye_maps) or model.eye_range

    def _leave(self, row: int, _: Left) -> None:
        self._calls.pop(row, None)
        self._dressed.pop(row, None)

    def _express(self, row: int, event: Expressed) -> None:
        calls = self._calls.setdefault(row, {})
        calls.pop(event.expression, None)
        if event.weight > 0:
            calls[event.expression] = min(event.weight, 1.0)
        self._retarget(row, event.time, _ATTACK if event.weight > 0 else _RELEASE)

    def _set_muscles(self, row: int, event: MusclesSet) -> None:
        levels, glide = self._faces.arrays.set_levels[row], self._faces.arrays.set_glide[row]
        levels[0], levels[1] = levels[1], np.frombuffer(event.data, np.uint8) if event.data else NOT_SET
        span = glide_time(bool(self._store.places.arrays.remote[row]), event.time - glide[0])
        glide[:] = event.time, event.time + span

    def _retarget(self, row: int, time: float, haste: float) -> None:
        """Start easing, from wherever the face has got to, toward the sum of the calls."""
        state, calls, library = self._faces.arrays, self._calls[row], self._store.library
        before, goal = state.called[row]
        before += (goal - before) * face_mixing.progress(time - state.called_at[row], state.haste[row])
        goal[:] = 0
        for name, weight in list(calls.items()):
            if name in library.face_names:
                goal[:COVER] += library.muscles(name) * weight
            else:
                self._store.warn_once(f'there is no expression "{name:.200}" here, so it is skipped')
                del calls[name]
        goal[COVER] = sum(calls.values())
        np.minimum(goal, 1, out=goal)
        state.called_at[row], state.haste[row] = time, haste

    def _look_at(self, row: int, event: LookedAt) -> None:
        self._rhythms.arrays.called_gaze[row] = self._store.aim(event.target)

    def _scale_cues(self, row: int, event: CuesChanged) -> None:
        weights = (event.weights.get(name, 1.0) for name in CUES)
        self._rhythms.arrays.weights[row] = [min(max(w, 0), _STRONGEST_CUE) if math.isfinite(w) else 1 for w in weights]
