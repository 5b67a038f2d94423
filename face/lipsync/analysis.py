"""Has a recording analysed in another process, and keeps the result by its content.

pocketsphinx holds the GIL and can crash. `multiprocessing` would run a game's script a second time.
"""

import contextlib
import hashlib
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np

from altiverse_kernels.cache import cache_folder, mark_used, trim
from altiverse_kernels.processes import module_command
from face.lipsync.track import Track, duration_of, pack, splice, unpack
from face.muscles import FaceError

_CACHE_LIMIT = 256_000_000  # bytes; sound that ffmpeg has converted is nearly all of it
_VERSION = b"3"  # of the analysis: a new one leaves old results unused
_SMALL = 2**20  # bytes: a file that can be hashed within a frame
_workers = threading.BoundedSemaphore(max(1, min((os.cpu_count() or 1) - 1, 3)))


class Analysis:
    """Starts at once and never blocks. `track` grows as the results come, from the start of the recording on."""

    def __init__(self, path: Path, text: str = "", *, convert: bool = False) -> None:
        """With `convert`, ffmpeg makes a WAV file first, which `playable` then names."""
        self.path, self.text = path, text
        self.track: Track = np.zeros((1, 4))
        self.playable = None if convert else path
        self.warnings: list[str] = []
        self.failure: str | None = None
        self.finished = threading.Event()
        self._convert = convert
        self._cancelled = False
        self._process: subprocess.Popen[bytes] | None = None
        with contextlib.suppress(OSError):
            if path.stat().st_size <= _SMALL and self._recall(self._cache_file()):
                self.finished.set()
                return
        threading.Thread(target=self._run, name="lip sync", daemon=True).start()

    @property
    def known_until(self) -> float:
        return duration_of(self.track)

    def cancel(self) -> None:
        self._cancelled = True
        if self._process is not None:
            self._process.kill()

    def _cache_file(self) -> Path:
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(b"\0".join([b"", _VERSION, self.text.encode(errors="replace")]))
        return cache_folder() / "lipsync" / f"{digest.hexdigest()[:32]}.json"

    def _recall(self, cached: Path) -> bool:
        try:
            saved = json.loads(cached.read_bytes())
            track, warnings = unpack(bytes.fromhex(saved["visemes"])), [str(line) for line in saved["warnings"]]
        except (OSError, ValueError, KeyError, TypeError):
            return False
        if not len(track) or (self._convert and not cached.with_suffix(".wav").is_file()):
            return False
        self.track, self.warnings, self.playable = track, warnings, self.playable or cached.with_suffix(".wav")
        mark_used(cached)
        mark_used(cached.with_suffix(".wav"))
        return True

    def _keep(self, cached: Path) -> None:
        with contextlib.suppress(OSError):
            with tempfile.NamedTemporaryFile("w", dir=cached.parent, delete=False) as file:
                json.dump({"visemes": pack(self.track).hex(), "warnings": self.warnings}, file)
            Path(file.name).replace(cached)
        mark_used(cached.with_suffix(".wav"))  # about to be played, so it must be the last to go
        trim(cached.parent, _CACHE_LIMIT)

    def _run(self) -> None:
        try:
            cached = self._cache_file()
            if not self._recall(cached):
                with contextlib.suppress(OSError):
                    cached.parent.mkdir(parents=True, exist_ok=True)
                with _workers:
                    self._listen(cached.with_suffix(".wav") if self._convert else None)
                self._keep(cached)
        except FaceError as error:
            self.failure = str(error)
        except (OSError, ValueError) as error:
            self.failure = f"{self.path}: the lip sync process failed: {error}"
        finally:
            self.finished.set()

    def _listen(self, wav: Path | None) -> None:
        if self._cancelled:
            raise OSError("it was cancelled")
        search = [str(Path(__file__).resolve().parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(search), "OPENBLAS_NUM_THREADS": "1"}
        request = {"audio": str(self.path), "text": self.text, "wav": wav and str(wav)}
        with subprocess.Popen(
            module_command("face.lipsync.worker"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            self._process = process
            assert process.stdin and process.stdout
            if self._cancelled:
                process.kill()
            with process.stdin:
                process.stdin.write(json.dumps(request).encode())
            for line in process.stdout:
                match json.loads(line):
                    case {"converted": True}:
                        self.playable = wav
                    case {"visemes": str(visemes), "start": float(start)}:
                        self.track = splice(self.track, start, unpack(bytes.fromhex(visemes)))
                    case {"warning": str(warning)}:
                        self.warnings.append(warning)
                    case {"error": str(error)}:
                        raise FaceError(error)
                    case {"done": True}:
                        return
        raise OSError(f"it ended early, with status {process.returncode}")
