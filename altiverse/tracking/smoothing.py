"""The one-euro filter (Casiez, Roussel and Vogel, 2012): steady at rest, with little lag in a quick move."""

import math

import numpy as np

from skeleton.core.humanoid import Doubles

_AT_REST, _OF_SPEED = 1.5, 1.5  # cutoffs, in hertz


class OneEuro:
    """Filters each row of an array, whose columns share a speed. A row of NaN starts afresh when it comes back."""

    def __init__(self, shape: tuple[int, int], beta: float) -> None:
        self.value: Doubles = np.full(shape, np.nan)
        self._speed, self._beta = np.zeros(shape), beta

    def step(self, raw: Doubles, dt: float) -> Doubles:
        last = np.where(np.isnan(self.value), raw, self.value)
        if dt > 0:
            self._speed += (np.nan_to_num(raw - last) / dt - self._speed) * -math.expm1(-math.tau * _OF_SPEED * dt)
        cutoff = _AT_REST + self._beta * np.linalg.norm(self._speed, axis=1, keepdims=True)
        self.value = last + (raw - last) * -np.expm1(-math.tau * cutoff * dt)
        return np.asarray(self.value)
