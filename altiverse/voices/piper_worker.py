"""The Piper process, which keeps the model's loading and its locks out of the game's. Only this imports Piper.

It reads a line of JSON with the model's path, and then one for each sentence. It answers each with a line of JSON,
and a sentence with its float samples after that.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from altiverse_kernels.cache import cache_folder


def _load(path: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import onnx
    import onnxruntime
    from piper import PiperConfig, PiperVoice
    from piper.patch_voice_with_alignment import add_alignment_output

    onnxruntime.disable_telemetry_events()
    model = onnx.load(path)
    if len(model.graph.output) == 1:
        add_alignment_output(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(min((os.cpu_count() or 1) // 2, 4), 1)  # the game comes first
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
    voice = PiperVoice(session, config, download_dir=cache_folder() / "piper")
    voice.phonemize("a")  # loads whatever else its language needs
    return voice


def _speak(voice: Any, text: str, speaker: int | None) -> tuple[list[tuple[str, int]], bytes]:
    """Each of the model's symbols with its length in samples, and the samples."""
    from piper import SynthesisConfig

    symbols = {ids[0]: symbol for symbol, ids in voice.config.phoneme_id_map.items() if ids}
    timed, sounds = [], [np.zeros(0, np.float32)]
    for phonemes in filter(None, voice.phonemize(text)):
        ids = voice.phonemes_to_ids(phonemes)
        sound, lengths = voice.phoneme_ids_to_audio(ids, SynthesisConfig(speaker_id=speaker), include_alignments=True)
        timed += [(symbols.get(id, "_"), int(length)) for id, length in zip(ids, lengths, strict=True)]
        sounds.append(sound)
    return timed, np.concatenate(sounds).astype("<f4").tobytes()


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # or what a library prints would pass for an answer

    def answer(samples: bytes = b"", **message: object) -> None:
        answers.write(json.dumps(message | {"size": len(samples)}).encode() + b"\n" + samples)
        answers.flush()

    voice = None
    for request in map(json.loads, sys.stdin.buffer):
        try:
            if voice is None:
                voice = _load(request["model"])
                answer()
            else:
                timed, samples = _speak(voice, request["text"], request["speaker"])
                answer(samples, phonemes=timed)
        except Exception as error:  # onnx, onnxruntime and espeak each have their own
            answer(error=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
