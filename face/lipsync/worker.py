"""The lip sync process. It reads one JSON request, and answers with a line of JSON a step."""

import contextlib
import importlib.util
import json
import os
import sys
from pathlib import Path

from face.lipsync.audio import convert, read_speech
from face.lipsync.pronounce import NO_MODEL
from face.lipsync.track import START, pack
from face.muscles import FaceError


def _tell(**message: object) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    request = json.load(sys.stdin)
    path = Path(request["audio"])
    with contextlib.suppress(AttributeError, OSError):  # not on Windows
        os.nice(5)  # the game comes first
    try:
        if request["wav"]:
            wav = Path(request["wav"])
            partial = wav.with_suffix(f".{os.getpid()}")
            convert(path, partial)
            path = partial.replace(wav)
            _tell(converted=True)
        if importlib.util.find_spec("pocketsphinx") is None:
            raise FaceError(f"{request['audio']} cannot be analysed: {NO_MODEL}")
        from face.lipsync.recorded import analyse  # only now, so that the sound can play even if pocketsphinx is broken

        for track in analyse(read_speech(path), request["text"], lambda warning: _tell(warning=warning)):
            _tell(start=float(track[0, START]), visemes=pack(track).hex())
    except (FaceError, OSError) as error:
        _tell(error=str(error))
    else:
        _tell(done=True)


if __name__ == "__main__":
    main()
