"""pocketsphinx's English acoustic model, scored in numpy one frame at a time.

pocketsphinx itself answers only at the end of an utterance, and holds the GIL; a live mouth cannot wait for that.
Each phone's states are averaged by the viseme next to them, so that a vowel's edges tell of the consonant there.
"""

import functools
import struct
from typing import NamedTuple

import numpy as np

from face.lipsync.listening.spectra import BANDS, DECIBEL
from face.lipsync.pronounce import model_folder
from face.lipsync.visemes import VISEME_COUNT, viseme_of
from face.muscles import FaceError, Floats

_PHONES = """
    +NSN+ +SPN+ AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH SIL T TH UH UW V W Y Z ZH
"""
PHONES = tuple(_PHONES.split())  # in the model's order
CEPSTRA, _STATES, _STREAMS, _GAUSSIANS = 13, 3, 3, 128
_TRUST = 0.6  # in the scores, whose three streams count the same sound several times over


class Acoustics(NamedTuple):
    transform: Floats  # (25, 13) from mel bands in dB to cepstra
    gaussians: Floats  # (3, 27, 42 * 128) from a stream's (x², x, 1) to log densities
    mixtures: Floats  # (3, 42, 128, 3 * 15) each state's weights, beside each viseme

    def score(self, features: Floats) -> Floats:
        """From (3, n, 13) cepstra and their differences, the chances of each phone's states and of its neighbour."""
        count = features.shape[1]
        terms = np.concatenate([features * features, features, np.ones((_STREAMS, count, 1), np.float32)], -1)
        # A product for each phone: BLAS would share one large one among threads, and wait for a core on a busy machine.
        densities = terms[:, None] @ self.gaussians.reshape(_STREAMS, -1, len(PHONES), _GAUSSIANS).swapaxes(1, 2)
        densities -= densities.max((1, 3), keepdims=True)
        np.exp(np.maximum(densities, -40, out=densities), out=densities)
        chances = np.exp(_TRUST * np.log(densities @ self.mixtures).sum(0, np.float32)).swapaxes(0, 1)
        states = chances.reshape(count, -1, VISEME_COUNT) @ np.ones(VISEME_COUNT, np.float32)
        return np.asarray(np.hstack([states, chances.sum(1)]) / (states.sum(1, keepdims=True) + 1e-37))


def _read_gaussians(name: str) -> Floats:
    data = (model_folder() / "en-us" / name).read_bytes()
    start = data.index(b"endhdr\n") + 7 + 4 * 8  # a byte-order mark, three counts, three lengths and a total
    shape = len(PHONES), _STREAMS, _GAUSSIANS, CEPSTRA
    return np.frombuffer(data, "<f4", int(np.prod(shape)), start).reshape(shape).swapaxes(0, 1)


def _read_triphones() -> tuple[np.ndarray, np.ndarray]:
    """Each one's (own, left, right) phones, and its three tied states. The phones with no context come first."""
    data = (model_folder() / "en-us" / "mdef").read_bytes()
    start = 12 + struct.unpack_from("<i", data, 8)[0]
    _, count, _, _, _, _, sequences, _, nodes, _ = struct.unpack_from("<10i", data, start)
    start += 40 + (len(" ".join(PHONES)) + 4) // 4 * 4 + 8 * nodes
    triphones = np.frombuffer(data, [("sequence", "<i4"), ("unused", "V5"), ("phones", "u1", 3)], count, start)
    states = np.frombuffer(data, "<u2", sequences * _STATES, start + triphones.nbytes + 4).reshape(-1, _STATES)
    return triphones["phones"], states[triphones["sequence"]]


def _read_mixtures() -> Floats:
    data, start = (model_folder() / "en-us" / "sendump").read_bytes(), 0
    while length := struct.unpack_from("<i", data, start)[0]:  # lines of a header
        start += 4 + length
    costs = np.frombuffer(data, np.uint8, offset=start + 12).reshape(_STREAMS, _GAUSSIANS, -1)
    phones, states = _read_triphones()
    beside = np.array([viseme_of(phone) for phone in PHONES])[phones[len(PHONES) :, [1, 2, 2]]]
    columns, size = beside + VISEME_COUNT * np.arange(_STATES), _STATES * VISEME_COUNT
    owners = np.zeros(costs.shape[-1], np.intp)
    owners[states[len(PHONES) :]], owners[states[: len(PHONES)]] = phones[len(PHONES) :, :1], np.c_[: len(PHONES)]
    uses = np.bincount((states[len(PHONES) :].astype(np.intp) * size + columns).ravel(), None, len(owners) * size)
    uses = uses.reshape(-1, size).astype(np.float32)
    uses[states[: len(PHONES)].repeat(VISEME_COUNT, 1), np.arange(size)] += 1  # silence has no triphones
    mixtures = np.empty((_STREAMS, len(PHONES), _GAUSSIANS, size), np.float32)
    for phone in range(len(PHONES)):
        own = np.flatnonzero(owners == phone)
        weights = np.exp(np.ascontiguousarray(costs[..., own]) * np.float32(-1024 * np.log(1.0001)))
        blocks = weights.reshape(-1, 8, len(own))  # too small for BLAS to use threads
        mixtures[:, phone] = (blocks @ (uses[own] / uses[own].sum(0))).reshape(_STREAMS, _GAUSSIANS, size)
    return mixtures


@functools.cache
def acoustics() -> Acoustics | None:
    """None where pocketsphinx is not installed."""
    if not model_folder().is_dir():
        return None
    try:
        means, variances, mixtures = _read_gaussians("means"), _read_gaussians("variances"), _read_mixtures()
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise FaceError(f"pocketsphinx's acoustic model cannot be read: {error}") from None
    precision = 1 / np.maximum(variances, 1e-4)
    constant = 0.5 * (np.log(precision) - means * means * precision).sum(-1, keepdims=True)
    gaussians = np.concatenate([-0.5 * precision, means * precision, constant], -1)
    order = np.arange(CEPSTRA)
    cosines = np.cos(np.pi / BANDS * (np.arange(BANDS)[:, None] + 0.5) * order)
    scale = np.sqrt(np.where(order, 2, 1) / BANDS) * (1 + 11 * np.sin(np.pi * order / 22))
    return Acoustics(
        (cosines * scale * DECIBEL).astype(np.float32),
        np.ascontiguousarray(gaussians.reshape(_STREAMS, -1, 2 * CEPSTRA + 1).swapaxes(1, 2), np.float32),
        mixtures,
    )
