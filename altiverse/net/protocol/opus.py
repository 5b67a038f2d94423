"""Voices as Opus, a frame at a time. The library is loaded with the first voice."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from altiverse.net.protocol.messages import LARGEST_VOICE_FRAME, VOICE_FRAME

RATES = (8000, 12_000, 16_000, 24_000, 48_000)  # that it can be given
DECODED_RATE = 24_000
_BITS_A_SECOND, _COMPLEXITY = 28_000, 5
_SIZE = round(DECODED_RATE * VOICE_FRAME)
SILENCE = bytes(2 * _SIZE)


class VoiceEncoder:
    def __init__(self, rate: int) -> None:
        import opuslib_next
        from opuslib_next.api import c_int16_pointer, encoder

        self._opus = opuslib_next.Encoder(rate, 1, opuslib_next.APPLICATION_AUDIO)  # "voip" would filter the voice
        self._opus.bitrate, self._opus.complexity = _BITS_A_SECOND, _COMPLEXITY
        self._encode, self._pointer = encoder.libopus_encode, c_int16_pointer
        self._packet = ctypes.create_string_buffer(LARGEST_VOICE_FRAME)

    def encode(self, samples: NDArray[np.int16]) -> bytes:
        pcm = samples.ctypes.data_as(self._pointer)
        size = self._encode(self._opus.encoder_state, pcm, len(samples), self._packet, LARGEST_VOICE_FRAME)
        return self._packet.raw[: max(size, 0)]


class VoiceDecoder:
    """The package's own `decode` copies each sample through Python, which takes longer than the decoding."""

    def __init__(self) -> None:
        import opuslib_next
        from opuslib_next.api import c_int16_pointer, decoder

        self._opus, self._decode = opuslib_next.Decoder(DECODED_RATE, 1), decoder.libopus_decode
        self._pcm = ctypes.create_string_buffer(len(SILENCE))
        self._pointer = ctypes.cast(self._pcm, c_int16_pointer)

    def decode(self, frame: bytes | None) -> bytes:
        """16-bit samples. For a frame that is missing or damaged, Opus carries on from the last."""
        state = self._opus.decoder_state
        if frame and self._decode(state, frame, len(frame), self._pointer, _SIZE, 0) == _SIZE:
            return self._pcm.raw
        return self._pcm.raw if self._decode(state, None, 0, self._pointer, _SIZE, 0) == _SIZE else SILENCE
