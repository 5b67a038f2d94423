"""pocketsphinx's English acoustic model, scored in numpy one frame at a time.

pocketsphinx itself answers only at the end of an utterance, and holds the GIL; a live mouth cannot wait for that.
Only the 42 context-free phones are used, three states each.
"""

import functools
import struct
from typing import NamedTuple

import numpy as np

from face.lipsync.pronounce import NO_MODEL, model_folder
from face.muscles import FaceError, Floats

RATE, HOP, WINDOW = 16_000, 160, 410
CEPSTRA, STATES_A_PHONE = 13, 3
_PHONES = """
    +NSN+ +SPN+ AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH SIL T TH UH UW V W Y Z ZH
"""
PHONES = tuple(_PHONES.split())  # in the model's order
_FFT, _FILTERS, _STREAMS, _GAUSSIANS = 512, 25, 3, 128


class Acoustics(NamedTuple):
    filters: Floats  # (257, 25) from a power spectrum to mel bands
    transform: Floats  # (25, 13) from their logarithms to cepstra
    gaussians: Floats  # (3, 27, 42 * 128) from a stream's (x², x, 1) to log densities
    mixtures: Floats  # (3, 42, 128, 3) each state's weights

    def cepstra(self, frames: Floats) -> Floats:
        """From pre-emphasised frames (n, WINDOW), on the scale of 16-bit samples."""
        power = np.abs(np.fft.rfft(frames * np.hamming(WINDOW), _FFT)) ** 2
        return np.asarray(np.log(power @ self.filters + 1e-4) @ self.transform, np.float32)

    def score(self, features: Floats) -> Floats:
        """Log likelihoods (n, 42, 3) of features (3, n, 13): cepstra and their two differences."""
        terms = np.concatenate([features * features, features, np.ones((*features.shape[:2], 1), np.float32)], -1)
        densities = terms @ self.gaussians
        densities -= densities.max(-1, keepdims=True)
        np.exp(np.maximum(densities, -40, out=densities), out=densities)
        by_phone = densities.reshape(_STREAMS, -1, len(PHONES), _GAUSSIANS).swapaxes(1, 2)
        scores: Floats = np.log(by_phone @ self.mixtures).sum(0).swapaxes(0, 1)
        return scores


def _read_gaussians(name: str) -> Floats:
    data = (model_folder() / "en-us" / name).read_bytes()
    start = data.index(b"endhdr\n") + 7 + 4 * 8  # a byte-order mark, three counts, three lengths and a total
    shape = len(PHONES), _STREAMS, _GAUSSIANS, CEPSTRA
    return np.frombuffer(data, "<f4", int(np.prod(shape)), start).reshape(shape).swapaxes(0, 1)


def _read_mixtures() -> Floats:
    data, start = (model_folder() / "en-us" / "sendump").read_bytes(), 0
    while length := struct.unpack_from("<i", data, start)[0]:  # lines of a header
        start += 4 + length
    all_states = np.frombuffer(data, np.uint8, offset=start + 12).reshape(_STREAMS, _GAUSSIANS, -1)
    costs = all_states[..., : len(PHONES) * STATES_A_PHONE].reshape(_STREAMS, _GAUSSIANS, len(PHONES), STATES_A_PHONE)
    return np.ascontiguousarray(np.exp(costs.swapaxes(1, 2) * (-1024 * np.log(1.0001))), np.float32)


def _mel_filters() -> Floats:
    mels = np.linspace(np.log10(1 + 130 / 700), np.log10(1 + 6800 / 700), _FILTERS + 2)
    edges, bins = np.rint(700 * (10**mels - 1) / (RATE / _FFT)), np.arange(_FFT // 2 + 1)[:, None]
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((bins - low) / (middle - low), (high - bins) / (high - middle)).clip(0)
    return np.asarray(triangles * 2 / ((high - low) * RATE / _FFT), np.float32)


@functools.cache
def acoustics() -> Acoustics:
    if not model_folder().is_dir():
        raise FaceError(f"live speech cannot be followed: {NO_MODEL}")
    try:
        means, variances, mixtures = _read_gaussians("means"), _read_gaussians("variances"), _read_mixtures()
    except (OSError, ValueError, struct.error) as error:
        raise FaceError(f"pocketsphinx's acoustic model cannot be read: {error}") from None
    precision = 1 / np.maximum(variances, 1e-4)
    constant = 0.5 * (np.log(precision) - means * means * precision).sum(-1, keepdims=True)
    gaussians = np.concatenate([-0.5 * precision, means * precision, constant], -1)
    order = np.arange(CEPSTRA)
    cosines = np.cos(np.pi / _FILTERS * (np.arange(_FILTERS)[:, None] + 0.5) * order)
    scale = np.sqrt(np.where(order, 2, 1) / _FILTERS) * (1 + 11 * np.sin(np.pi * order / 22))
    return Acoustics(
        _mel_filters(),
        (cosines * scale).astype(np.float32),
        np.ascontiguousarray(gaussians.reshape(_STREAMS, -1, 2 * CEPSTRA + 1).swapaxes(1, 2), np.float32),
        mixtures,
    )
