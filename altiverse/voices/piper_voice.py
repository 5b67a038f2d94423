"""A Piper voice, as a function from text to sound with its visemes. Avatars with one model share one process."""

import contextlib
import json
import os
import re
import subprocess
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from altiverse.errors import AltiverseError, suggest
from altiverse.voices.files import Progress, fetch_voice, need_piper, read_settings
from altiverse.voices.phonemes import track_of_phonemes
from altiverse.voices.sounds import SpeechSound
from altiverse_kernels.processes import module_command

_LEVEL, _PEAK = 0.17, 0.9  # the root mean square of a sentence's loud half, and its highest sample
_STUCK = 60.0  # seconds after which a process that has not answered is replaced
# Control codes; emoji, which espeak would read out by name; and the brackets that Piper takes for raw phonemes.
_UNSPOKEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2600-\u27bf\ufe0f\ud800-\udfff\U0001f000-\U0001faff\[\]*_]")


class _Model:
    """Its process starts at once, ends when no voice uses it, and starts again if it has died."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._warm_up, name="piper", daemon=True).start()

    def speak(self, text: str, speaker: int | None) -> tuple[dict[str, Any], bytes]:
        with self._lock:
            self._start()
            return self._ask(text=text, speaker=speaker)

    def _warm_up(self) -> None:
        with self._lock, contextlib.suppress(AltiverseError):  # the first line tries again, and tells why
            self._start()

    def _start(self) -> None:
        if self._process is not None and self._process.poll() is None:
            return
        search = [str(Path(__file__).resolve().parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        settings = {"PYTHONPATH": os.pathsep.join(search), "OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
        try:
            self._process = subprocess.Popen(
                module_command("altiverse.voices.piper_worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | settings,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise AltiverseError(f"Piper could not be started: {error}") from None
        self._end = weakref.finalize(self, _end, self._process)
        try:
            self._ask(model=str(self._path))
        except AltiverseError as error:
            self._end()
            raise AltiverseError(f"{self._path.name} could not be loaded: {error}") from None

    def _ask(self, **request: object) -> tuple[dict[str, Any], bytes]:
        process = self._process
        assert process and process.stdin and process.stdout
        watchdog = threading.Timer(_STUCK, process.kill)
        watchdog.daemon = True
        if "text" in request:
            watchdog.start()
        try:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            answer = json.loads(process.stdout.readline())
            if len(samples := process.stdout.read(answer["size"])) < answer["size"]:
                raise OSError
        except (OSError, ValueError):
            self._end()
            raise AltiverseError(f"Piper's process ended, with the status {process.returncode}") from None
        finally:
            watchdog.cancel()
        if "error" in answer:
            raise AltiverseError(f"{answer['error']:.300}")
        return answer, samples


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    with contextlib.suppress(OSError):
        assert process.stdin
        process.stdin.close()


_models: "weakref.WeakValueDictionary[str, _Model]" = weakref.WeakValueDictionary()


class PiperVoice:
    """`voice` is a name, a file or a folder, as for `fetch_voice`. `speaker` is one of its names or numbers."""

    patience = 30.0  # seconds. The model may still be loading, and other avatars may be ahead in its queue.

    def __init__(
        self, voice: str | os.PathLike[str], speaker: str | int | None = None, progress: Progress | None = None
    ) -> None:
        need_piper()
        self.path = fetch_voice(voice, progress)
        settings = read_settings(self.path)
        self._rate, self._pinyin = int(settings["audio"]["sample_rate"]), settings.get("phoneme_type") == "pinyin"
        speakers = settings.get("speaker_id_map") or {}
        self._speaker = speakers.get(speaker, -1) if isinstance(speaker, str) else speaker
        if speaker is not None and self._speaker not in range(settings.get("num_speakers", 1)):
            raise AltiverseError(f"{self.path.stem} has no speaker {speaker!r:.80}{suggest(speaker, speakers)}")
        self._model = _models[str(self.path)] = _models.get(str(self.path)) or _Model(self.path)

    def __repr__(self) -> str:
        return f"<PiperVoice {self.path.stem}>"

    def __call__(self, text: str) -> SpeechSound:
        """This waits for the whole of it."""
        answer, data = self._model.speak(_UNSPOKEN.sub(" ", text), self._speaker)
        samples = np.nan_to_num(np.frombuffer(data, "<f4"))
        if len(samples) and (peak := float(np.abs(samples).max())) > 0.01:
            loud = np.sort(samples * samples)[len(samples) // 2 :]
            samples = samples * min(_LEVEL / float(np.sqrt(loud.mean())), _PEAK / peak)
        timed = [(symbol, length / self._rate) for symbol, length in answer["phonemes"]]
        return SpeechSound(samples, self._rate, track_of_phonemes(timed, samples, self._rate, pinyin=self._pinyin))
