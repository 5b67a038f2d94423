"""Lines that are spoken aloud by an avatar's `voice`. Each is a stream, fed as its sentences are synthesised."""

import os
from collections.abc import Callable
from typing import Any

from altiverse.errors import AltiverseError
from altiverse.events import Left
from altiverse.mind.speech.live import LiveSpeech
from altiverse.mind.speech.voice import Voice
from altiverse.playing import Playing
from altiverse.state.store import Store
from altiverse.voices.pieces import RATE
from altiverse.voices.piper_voice import PiperVoice
from altiverse.voices.sentences import has_words
from altiverse.voices.synthesis import Synthesis, VoiceFunction
from face.lipsync.text import track_of_text
from face.lipsync.track import duration_of

_LEAD = 0.2  # seconds that a first sentence usually takes to make


class Aloud:
    def __init__(self, store: Store, voice: Voice, delivery: Callable[[int], tuple[float, float]]) -> None:
        self._store, self._voice, self._delivery = store, voice, delivery
        self.voices: dict[int, tuple[Any, VoiceFunction]] = {}  # by row: what was assigned, and its function
        self._lines: dict[LiveSpeech, Synthesis] = {}  # those with more to feed
        voice.say_aloud = self._say
        store.events.on(Left, lambda row, _: self.assign(row, None))

    def assign(self, row: int, voice: Any) -> None:
        """A line that is under way goes on in the old voice."""
        if voice is None:
            self.voices.pop(row, None)
        elif isinstance(voice, str | os.PathLike):
            self.voices[row] = voice, PiperVoice(voice)
        elif callable(voice):
            self.voices[row] = voice, voice
        else:
            kinds = "a Piper voice's name or path, a function from text to sound, or None"
            raise AltiverseError(f"a voice must be {kinds}, not {voice!r:.80}")

    def poll(self) -> None:
        """Each step, before the streams are polled."""
        for stream, synthesis in list(self._lines.items()):
            while (piece := synthesis.take(stream.unspoken)) is not None:
                stream.feed_timed(*piece)
            if synthesis.done:
                del self._lines[stream]
                stream.close()
                if synthesis.problem:
                    self._store.warn_once(_excuse(synthesis))

    def close(self) -> None:
        self.voices.clear()

    def _say(self, row: int, text: str) -> Playing | None:
        if row not in self.voices or not has_words(text):
            return None
        function, delivery = self.voices[row][1], self._delivery(row)
        stream = self._voice.stream(row, RATE, 1, text, kind="timed")
        if stream.done:  # whoever waited on the line before has spoken in its place
            return stream
        synthesis = self._lines[stream] = Synthesis(function, text, *delivery)

        def end(_: Playing) -> None:
            synthesis.cancel()
            self._lines.pop(stream, None)
            if stream.status == "finished":
                playing.end("finished", _excuse(synthesis))
            else:
                playing.end(stream.status, playing._interruption or stream.reason)

        playing = Playing(text[:40], stream.stop)
        stream.then(end)
        stream.begin(_LEAD + duration_of(track_of_text(text)) / delivery[0])
        return playing


def _excuse(synthesis: Synthesis) -> str:
    return synthesis.problem and f"the voice failed, so the words were only mouthed: {synthesis.problem}"
