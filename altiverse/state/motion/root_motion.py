"""Where a clip that is played with `root_motion` takes an avatar, and how far it turns it."""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.events import GesturePlayed, Point
from altiverse.state.coordinates import direction_to_world
from altiverse.state.store import Store
from skeleton.blend.root_rotation import turn_of

Path = Callable[[float, float], Point]  # for a heading and an age in seconds: how far in x, in z and in heading


def path_of(store: Store, row: int, event: GesturePlayed) -> Path | None:
    """None if the gesture neither travels nor turns."""
    if not event.root_motion or event.gesture in store.library.compounds:
        return None
    rig, baker = store.model_of(row).rig, store.library.baker
    clip, timing = baker.gesture(event.gesture, rig), baker.timing(event.gesture)
    turn = turn_of(clip)
    if clip.travel is None and turn is None:
        return None
    # Places on the floor are complex numbers, ahead + left * 1j, so that a turn is a product.
    travel = np.zeros(1) if clip.travel is None else clip.travel[:, 2] + 1j * clip.travel[:, 0].astype(float)
    size, side = rig.hip_height * float(store.places.arrays.scale[row]) * event.weight, -1 if event.mirror else 1
    repeats, (start, end) = timing.repeats(event), timing.sustain

    def at(seconds: float) -> tuple[complex, float]:
        frame = seconds * clip.fps
        return _at(travel, frame), 0.0 if turn is None else _at(turn, frame).real * min(event.weight, 1.0)

    (first, first_yaw), (last, last_yaw) = at(start), at(end)
    lap_turn = last_yaw - first_yaw

    def path(heading: float, age: float) -> tuple[float, float, float]:
        seconds, laps = max(age + event.age, 0.0) * event.speed, 0.0
        if repeats and seconds > end > start:
            laps, seconds = divmod(seconds - start, end - start)
            seconds += start
        place, yaw = at(seconds)
        swung, swing = cmath.exp(1j * lap_turn * laps), cmath.exp(1j * lap_turn)
        gone = laps if abs(swing - 1) < 1e-9 else (swung - 1) / (swing - 1)  # each lap sets out as the last ended
        place = (first + (last - first) * gone + (place - first) * swung) * size
        x, _, z = direction_to_world(heading, (side * place.imag, 0.0, place.real))
        return x, z, -side * math.degrees(yaw + lap_turn * laps)

    return path


def _at(values: NDArray[Any], frame: float) -> complex:
    first = min(int(frame), len(values) - 1)
    return complex(values[first] + (values[min(first + 1, len(values) - 1)] - values[first]) * min(frame - first, 1.0))
