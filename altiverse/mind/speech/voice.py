"""Turns text, recordings, cues and live sound into speech events. Nothing here waits."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.events import LONGEST_CHAT, SpeechContinued, SpeechEnded, Spoke
from altiverse.mind.speech.live import Kind, LiveSpeech
from altiverse.playing import AVATAR_GONE, Playing, Status
from altiverse.state.clock import Timer
from altiverse.state.sounds import FilePassage, lips_of
from altiverse.state.store import Store
from face.lipsync.analysis import Analysis
from face.lipsync.cue_files import Cues, read_cues
from face.lipsync.prosody import FRAME, decibels, track_of_loudness, with_loudness
from face.lipsync.text import track_of_text
from face.lipsync.track import Track, duration_of, excerpt, make_track, pack, splice
from face.muscles import FaceError

_LONGEST_TRANSCRIPT = 100_000  # characters
# Timed visemes go out each second, and cover from a little ahead of the present to a little past the next piece.
_STRIDE, _AHEAD, _OVERLAP = 1.0, 0.3, 0.45
_WORTH_FINISHING = 30.0  # seconds: the analysis of a shorter recording goes on to the cache, though the speech is cut


class Utterance:
    """One call to `say`."""

    def __init__(self, text: str, stop: Callable[[], None]) -> None:
        self.text = text
        self.playing = Playing(text[:40] or "speech", stop)
        self.sound: Path | None = None
        self.passage: FilePassage | None = None
        self.began: float | None = None  # world time; None until ffmpeg has decoded the sound
        self.duration = 0.0
        self.cues: Track | None = None
        self.analysis: Analysis | None = None
        self.analysed_until = 0.0  # how much the analysis knew when the last piece was sent
        self.sent_until = 0.0
        self.timer: Timer | None = None

    @property
    def known(self) -> Track | None:
        """The visemes that cues or the analysis have given so far."""
        return self.analysis.track if self.analysis and self.cues is None else self.cues


class Voice:
    whisper: Callable[[int, Any, str], Playing]  # set by the part that knows who is connected
    say_aloud: Callable[[int, str], Playing | None]  # set by the part that synthesises. None: it has no voice

    def __init__(self, store: Store) -> None:
        self._store = store
        self.taps = store.sounds.taps  # for an echo canceller
        self._utterances: dict[int, Utterance] = {}
        self._streams: dict[int, LiveSpeech] = {}
        self._analyses: dict[tuple[Path, str], Analysis] = {}  # until they finish
        self._awaiting: dict[int, Utterance] = {}  # those with more to come from their analysis

    def say(
        self, row: int, text: str, audio: str | os.PathLike[str] | None = None, cues: Cues | None = None
    ) -> Playing:
        """Replaces the avatar's speech. With `audio`, the text is its transcript, and may be empty."""
        timed = audio is not None or cues is not None
        text = checks.text("a transcript" if timed else "chat", text, _LONGEST_TRANSCRIPT if timed else LONGEST_CHAT)
        if not timed and (aloud := self.say_aloud(row, text)):
            return aloud
        utterance = Utterance(text, lambda: self._end(row, "stopped"))
        path, length = (None, None) if audio is None else _probe(audio)
        try:
            utterance.cues = None if cues is None else read_cues(cues, length)
        except FaceError as error:
            raise AltiverseError(str(error)) from None
        replaced = self._vacate(row)
        if path is not None and length != 0 and (cues is None or length is None):
            utterance.analysis = self._analyse(path, text, convert=length is None)
        self._utterances[row] = utterance
        if utterance.analysis is not None:
            self._awaiting[row] = utterance
        if path is None and utterance.cues is not None:
            self._begin(row, utterance, None, duration_of(utterance.cues))
        elif path is None:
            self._begin(row, utterance, None, duration_of(track_of_text(text)) if text.strip() else 0.0)
        elif length is not None:
            self._begin(row, utterance, path, length)
        if replaced is not None:  # last, since whoever waits on it may speak in turn
            replaced.end("stopped", "other speech took its place")
        return utterance.playing

    def stream(
        self, row: int, rate: int = 16_000, channels: int = 1, text: str = "", kind: Kind = "silent"
    ) -> LiveSpeech:
        """Replaces the avatar's speech with whatever is fed to the handle."""
        rate, channels = int(checks.number("rate", rate, 4000, 384_000)), int(checks.number("channels", channels, 1, 8))
        stream = LiveSpeech(
            self._store, row, rate, channels, checks.text("a transcript", text, _LONGEST_TRANSCRIPT), kind
        )
        replaced = self._vacate(row)
        self._streams[row] = stream
        if replaced is not None:
            replaced.end("stopped", "other speech took its place")
        return stream

    def prepare(self, audio: str | os.PathLike[str], text: str = "") -> None:
        """Start to analyse a recording, so that a later `say` has its visemes from the first frame."""
        path, length = _probe(audio)
        self._analyse(path, checks.text("a transcript", text, _LONGEST_TRANSCRIPT), convert=length is None)

    def utterance(self, row: int) -> Utterance | None:
        return self._utterances.get(row)

    def live(self, row: int) -> LiveSpeech | None:
        return self._streams.get(row)

    def poll(self) -> None:
        """Each step: take up what the analyses and the live streams have brought."""
        self._store.sounds.prune()
        for key, analysis in list(self._analyses.items()):
            if analysis.finished.is_set():
                del self._analyses[key]
                for warning in analysis.warnings:
                    self._store.warn_once(f"{analysis.path}: {warning}")
                if analysis.failure:
                    fallback = "; the jaw follows the sound's loudness instead" if analysis.playable else ""
                    self._store.warn_once(analysis.failure + fallback)
        for row, utterance in list(self._awaiting.items()):
            if self._awaiting.get(row) is utterance:
                self._take_analysis(row, utterance)
        for row, stream in list(self._streams.items()):
            stream.poll()
            if stream.done and self._streams.get(row) is stream:
                del self._streams[row]

    def interrupt(self, row: int, reason: str) -> None:
        if playing := self._vacate(row):
            playing.end("stopped", reason)

    def forget(self, row: int, reason: str = AVATAR_GONE) -> None:
        """The avatar is leaving, or has passed to another owner: its speech stops with no further event."""
        if playing := self._vacate(row, quietly=True):
            playing.end("stopped", reason)

    def close(self) -> None:
        for row in [*self._utterances, *self._streams]:
            self.forget(row, "the world was closed")
        while self._analyses:
            self._analyses.popitem()[1].cancel()

    def _analyse(self, path: Path, text: str, *, convert: bool) -> Analysis:
        analysis = self._analyses.get((path, text))
        if analysis is None or analysis.finished.is_set():
            analysis = self._analyses[path, text] = Analysis(path, text, convert=convert)
        return analysis

    def _take_analysis(self, row: int, utterance: Utterance) -> None:
        analysis = utterance.analysis
        assert analysis is not None
        finished = analysis.finished.is_set()
        if finished:
            del self._awaiting[row]
        if utterance.began is not None:
            time = self._store.clock.now - utterance.began
            if utterance.analysed_until < min(analysis.known_until, utterance.sent_until) > time:
                self._continue(row, utterance, time + 0.05)
        elif analysis.playable is not None:
            try:
                self._begin(row, utterance, analysis.playable, _probe(analysis.playable)[1] or 0.0)
            except AltiverseError as error:
                self._end(row, "failed", str(error))
        elif finished:
            self._end(row, "failed", analysis.failure or "")

    def _begin(self, row: int, utterance: Utterance, sound: Path | None, duration: float) -> None:
        if duration <= 0:
            self._end(row, "finished")
            return
        utterance.sound, utterance.began, utterance.duration = sound, self._store.clock.now, round(duration, 3)
        visemes, utterance.sent_until = b"", utterance.duration
        if sound is not None:
            try:
                utterance.passage = FilePassage(row, utterance.began, sound, duration)
                utterance.passage.on_delay = lambda seconds: self._delay(row, utterance, seconds)
                self._store.sounds.passages.append(utterance.passage)
            except FaceError as error:
                self._store.warn_once(str(error))
        if sound is not None or utterance.cues is not None:
            visemes = self._visemes(utterance, 0.0, 0.0)
        self._schedule(row, utterance)
        self._store.events.issue(row, Spoke(utterance.text[:LONGEST_CHAT], utterance.duration, visemes))

    def _continue(self, row: int, utterance: Utterance, start: float) -> None:
        assert utterance.began is not None
        start = round(min(start, utterance.sent_until), 3)
        visemes = self._visemes(utterance, start, self._store.clock.now - utterance.began)
        self._schedule(row, utterance)
        self._store.events.issue(row, SpeechContinued(start, visemes))

    def _delay(self, row: int, utterance: Utterance, seconds: float) -> None:
        """The sound card's clock counts, where there is one."""
        assert utterance.began is not None and utterance.passage is not None
        utterance.began = utterance.passage.began = utterance.began + seconds
        self._schedule(row, utterance)

    def _visemes(self, utterance: Utterance, start: float, time: float) -> bytes:
        piece = self._piece(utterance, start, time)
        if utterance.passage is not None:
            first = max(round(start / FRAME), 0)
            utterance.passage.set_lips(first, lips_of(piece, first, round(utterance.sent_until / FRAME)))
        return pack(piece)

    def _piece(self, utterance: Utterance, start: float, time: float) -> Track:
        """The best visemes that are known, from `start` until after the next piece is due."""
        end = utterance.sent_until = min(max(time, start - _AHEAD) + _STRIDE + _AHEAD + _OVERLAP, utterance.duration)
        known = utterance.analysis.track if utterance.analysis and utterance.cues is None else make_track([], 0.0)
        utterance.analysed_until = duration_of(known) if utterance.cues is None else utterance.duration
        if duration_of(known) >= end - 0.02:
            return excerpt(known, start, end)
        try:
            if utterance.sound is not None:
                from face.lipsync.audio import read_span

                levels = decibels(*read_span(utterance.sound, start, end))
                if utterance.cues is not None:
                    return with_loudness(excerpt(utterance.cues, start, end), levels, start)
                by_loudness = track_of_loudness(levels, start)
                return splice(excerpt(known, start, end), max(duration_of(known), start), by_loudness)
        except FaceError as error:
            self._store.warn_once(str(error))
        return excerpt(known if utterance.cues is None else utterance.cues, start, end)

    def _schedule(self, row: int, utterance: Utterance) -> None:
        assert utterance.began is not None
        if utterance.timer is not None:
            utterance.timer.cancel()
        if utterance.sent_until < utterance.duration:
            start = utterance.sent_until - _OVERLAP
            due = utterance.began + start - _AHEAD
            utterance.timer = self._store.clock.at(due, lambda: self._continue(row, utterance, start))
        else:
            utterance.timer = self._store.clock.at(
                utterance.began + utterance.duration, lambda: self._end(row, "finished")
            )

    def _end(self, row: int, status: Status, reason: str = "") -> None:
        if playing := self._vacate(row, is_whole=status == "finished"):
            playing.end(status, reason)

    def _vacate(self, row: int, *, quietly: bool = False, is_whole: bool = False) -> Playing | None:
        """End whatever the avatar is saying, and return its handle for the caller to end."""
        if stream := self._streams.pop(row, None):
            stream.silence(quietly=quietly)
            return stream
        utterance = self._utterances.pop(row, None)
        if utterance is None:
            return None
        if utterance.passage is not None:
            utterance.passage.stopped, utterance.passage.on_delay = not is_whole, None
        self._awaiting.pop(row, None)
        if utterance.timer is not None:
            utterance.timer.cancel()
        analysis = utterance.analysis
        shared = any(other.analysis is analysis for other in self._awaiting.values())
        if analysis and utterance.duration > _WORTH_FINISHING and not shared and not analysis.finished.is_set():
            self._analyses.pop((analysis.path, analysis.text), None)
            analysis.cancel()
        if utterance.began is not None and not quietly:
            self._store.events.issue(row, SpeechEnded())
        return utterance.playing


def _probe(audio: str | os.PathLike[str]) -> tuple[Path, float | None]:
    from face.lipsync.audio import probe  # loads libsndfile, which a game with no recordings can do without

    try:
        path = Path(audio).absolute()
        return path, probe(path)
    except TypeError:
        raise AltiverseError(f"audio must be the path of a sound file, not {audio!r:.80}") from None
    except ValueError as error:
        raise AltiverseError(str(error)) from None
