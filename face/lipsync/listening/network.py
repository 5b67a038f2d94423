"""From spectra to the chances of each viseme: a small causal convolutional network, fitted by tools/lips/fit.py.

One set of weights also hears pocketsphinx's scores, which know far more voices. The other has the spectrum alone.
"""

import functools
from importlib import resources

import numpy as np

from face.lipsync.listening.acoustics import CEPSTRA, Acoustics
from face.lipsync.listening.spectra import BANDS, Spectra
from face.lipsync.visemes import VISEME_COUNT
from face.muscles import Floats

LAGS = (4, 6, 15)  # it answers for the frames so far back
DILATIONS = (1, 2, 4, 8)
SIGNAL_INPUTS = 2 * BANDS + 3  # the inputs that need no pocketsphinx, which come first
_CONTEXT = 6  # frames that the cepstra's differences span


class Inputs:
    """What the network hears of each frame."""

    def __init__(self, model: Acoustics | None) -> None:
        self._model = model
        self._cepstra = np.zeros((2, _CONTEXT, CEPSTRA), np.float32)  # as they are, and less the speaker's mean
        self._fresh = True

    def of(self, spectra: Spectra) -> Floats:
        level = spectra.level
        loudness = [(level - spectra.voice).clip(-60, 20) / 15 + 1, (level - spectra.noise).clip(0, 40) / 20 - 1]
        inputs = [spectra.shape.clip(-40, 40) / 12, spectra.clearance.clip(0, 30) / 15 - 1, *loudness]
        inputs.append(spectra.periodicity * 4 - 2)
        if self._model is not None:
            cepstra = np.stack([spectra.bands, spectra.shape]) @ self._model.transform
            before = cepstra[:, :1].repeat(_CONTEXT, 1) if self._fresh else self._cepstra
            c, own = joined = np.concatenate([before, cepstra], 1)
            self._cepstra, self._fresh = joined[:, -_CONTEXT:], False
            features = np.stack([own[3:-3], c[5:-1] - c[1:-5], (c[6:] - c[2:-4]) - (c[4:-2] - c[:-6])])
            inputs.append(np.log(self._model.score(features) + 3e-4) / 2 + 3)
        return np.asarray(np.column_stack(inputs), np.float32)


@functools.cache
def _weights(name: str) -> list[Floats]:
    """Each layer's matrix and then its bias."""
    with (resources.files(__package__) / f"{name}.npz").open("rb") as file, np.load(file) as saved:
        return [saved[key].astype(np.float32) for key in saved.files]


def stack_past(hidden: Floats, dilation: int) -> Floats:
    """Each frame beside two earlier ones. The first 2 * dilation frames, on the last axis but one, are only history."""
    end = hidden.shape[-2] - 2 * dilation
    return np.concatenate([hidden[..., start : start + end, :] for start in (0, dilation, 2 * dilation)], -1)


class VisemeNetwork:
    def __init__(self, model: Acoustics | None) -> None:
        self._inputs = Inputs(model)
        self._weights = _weights("signal" if model is None else "phones")
        self._past = [np.zeros((2 * dilation, len(self._weights[1])), np.float32) for dilation in DILATIONS]

    def chances(self, spectra: Spectra) -> Floats:
        """(n, 3, 15) for the frames each of LAGS before these."""
        weights = self._weights
        hidden = np.maximum(self._inputs.of(spectra) @ weights[0] + weights[1], 0)
        for layer, dilation in enumerate(DILATIONS):
            joined = np.concatenate([self._past[layer], hidden])
            self._past[layer] = joined[len(hidden) :]
            hidden += np.maximum(stack_past(joined, dilation) @ weights[2 * layer + 2] + weights[2 * layer + 3], 0)
        scores = (hidden @ weights[-2] + weights[-1]).reshape(-1, len(LAGS), VISEME_COUNT)
        odds = np.exp(scores - scores.max(-1, keepdims=True))
        return np.asarray(odds / odds.sum(-1, keepdims=True))
