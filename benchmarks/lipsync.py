"""Lip sync's accuracy and speed on recordings with phone labels: `python benchmarks/lipsync.py [FOLDER]`.

Each NAME.wav has its words in NAME.txt, and its phones in NAME.phones.tsv. Agreement is the share of the labels'
non-silent 10 ms frames that get the same viseme. A closure counts where a PP cue overlaps a labelled p, b or m.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # CPU time would count idle threads' spinning

import numpy as np

from face.lipsync.audio import RATE, read_speech
from face.lipsync.cue_files import read_cues
from face.lipsync.live import DELAY, LiveRecogniser
from face.lipsync.prosody import FRAME
from face.lipsync.recorded import analyse
from face.lipsync.sphinx import Sphinx
from face.lipsync.track import SHAPE, START, Track, duration_of, make_track, pack, spans, unpack
from face.lipsync.visemes import SIL
from face.muscles import Floats

DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
CHUNK = RATE // 50


def by_frame(track: Track, seconds: float) -> np.ndarray:
    middles = np.arange(FRAME / 2, seconds, FRAME)
    return track[np.maximum(np.searchsorted(track[:, START], middles, "right") - 1, 0), SHAPE]


def measure(name: str, recordings: list[Path], hear: Callable[[Floats, str], Track]) -> None:
    agreed = frames = closed = closures = 0
    cpu = seconds = 0.0
    for path in recordings:
        began = time.process_time()
        samples = read_speech(path)
        track = unpack(pack(hear(samples, path.with_suffix(".txt").read_text("utf-8"))))
        cpu, seconds = cpu + time.process_time() - began, seconds + len(samples) / RATE
        labels = read_cues(path.with_suffix(".phones.tsv"))
        wanted, got = by_frame(labels, duration_of(labels)), by_frame(track, duration_of(labels))
        agreed += int(((wanted == got) & (wanted != SIL)).sum())
        frames += int((wanted != SIL).sum())
        shut = [span for span in spans(track) if span[2] == "PP"]
        for start, end, _ in (span for span in spans(labels) if span[2] == "PP"):
            closed += any(first < end and start < last for first, last, _ in shut)
            closures += 1
    print(f"{name:22}{agreed / frames:10.1%}{f'{closed} of {closures}':>12}{cpu / seconds:12.3f}")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else DATA / "speech" / "arctic"
    recordings = [path for path in sorted(folder.glob("*.wav")) if path.with_suffix(".phones.tsv").is_file()]
    if not recordings:
        sys.exit(f"there are no labelled recordings in {folder}")
    sphinx = Sphinx()

    def recorded(samples: Floats, text: str) -> Track:
        return np.concatenate(list(analyse(samples, text, print, sphinx)))

    def live(samples: Floats, _: str) -> Track:
        listener = LiveRecogniser(RATE)
        frames = [frame for at in range(0, len(samples), CHUNK) for frame in listener.hear(samples[at : at + CHUNK])]
        return make_track([(at * FRAME, *frame, 0) for at, frame in enumerate(frames)], len(frames) * FRAME)

    print(f"{len(recordings)} recordings\n{'':22}{'agreement':>10}{'closures':>12}{'CPU/second':>12}")
    measure("with a transcript", recordings, recorded)
    measure("without", recordings, lambda samples, _: recorded(samples, ""))
    measure(f"live, {DELAY * 1000:.0f} ms behind", recordings, live)


if __name__ == "__main__":
    main()
