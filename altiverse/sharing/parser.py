"""Reads what others have sent in a process of its own, so that no file can stall the game or crash it.

It also bakes the gestures into the cache, where the game then finds them.
"""

import contextlib
import pickle
import subprocess
import sys
import threading
import time
from pathlib import Path

from altiverse.errors import AltiverseError
from altiverse.models.model import Model
from altiverse_kernels.processes import module_command

MOST_PRIMITIVES = 256
_LONGEST = 120.0  # seconds
_ONE_AT_A_TIME = threading.Lock()


def parse(data: bytes | None, most_triangles: int, packs: list[Path], stop: threading.Event) -> Model | None:
    """Blocks. With no `data`, it is the packs that are tried."""
    job = pickle.dumps((data, most_triangles, packs))
    pipe, command = subprocess.PIPE, module_command("altiverse.sharing.parser")
    with _ONE_AT_A_TIME, subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        deadline = time.monotonic() + _LONGEST
        watch = threading.Thread(target=_end_when_due, args=(child, stop, deadline), daemon=True)
        watch.start()
        answer = child.communicate(job)[0]
    if child.returncode:
        late = time.monotonic() > deadline
        raise AltiverseError(f"reading it took over {_LONGEST:g} s" if late else "reading it crashed the reader")
    found: Model | str | None = pickle.loads(answer)  # our own child's, and not what was sent
    if isinstance(found, str):
        raise AltiverseError(found)
    return found


def _end_when_due(child: "subprocess.Popen[bytes]", stop: threading.Event, deadline: float) -> None:
    while child.returncode is None:
        if stop.wait(0.2) or time.monotonic() > deadline:
            child.kill()
            return


def triangles_of(model: Model) -> int:
    return sum(len(primitive.triangles) for primitive in model.primitives)


def _read(data: bytes | None, most_triangles: int, packs: list[Path]) -> Model | None:
    from altiverse.figure.default import default_model
    from altiverse.library.library import Library
    from altiverse.models.loading import load_alone

    if data is None:
        Library(packs).baker.prepare(default_model().rig)
        return None
    model = load_alone(data)
    if (triangles := triangles_of(model)) > most_triangles:
        raise AltiverseError(f"it has {triangles:,} triangles, and the limit is {most_triangles:,}")
    if len(model.primitives) > MOST_PRIMITIVES:
        raise AltiverseError(f"it has {len(model.primitives):,} materials, and the limit is {MOST_PRIMITIVES}")
    with contextlib.suppress(AltiverseError):  # a pack that is being edited is no fault of the model's
        Library(packs).baker.prepare(model.rig)
    return model


def main() -> None:
    out, sys.stdout = sys.stdout.buffer, sys.stderr
    found: Model | str | None
    try:
        found = _read(*pickle.load(sys.stdin.buffer))
    except AltiverseError as error:
        found = str(error)[:1000]
    pickle.dump(found, out, pickle.HIGHEST_PROTOCOL)
    out.flush()


if __name__ == "__main__":
    main()
