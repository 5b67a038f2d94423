"""Labelled speech for fit.py: `python -m tools.lips.gather OUT [VOICE ...] [--root /]`.

It needs ffmpeg, espeak-ng, and Debian's flite, festvox-ru, asterisk-core-sounds-{en,fr,it} and their -g722 packages,
installed or unpacked under --root. Each voice gets a folder of NAME.wav and NAME.phones.tsv.
"""

import argparse
import gzip
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from face.lipsync.audio import RATE, read_speech
from face.lipsync.sphinx import Sphinx
from face.lipsync.text import words_of
from face.muscles import Floats

Labelled = Iterator[tuple[Floats, list[float], list[str]]]  # samples, and each phone's start and name

SECONDS = {"en": 600, "fr": 360, "it": 480, "nsh": 600, "awb": 300}
_IPA = """
    tʃ=CH dʒ=JH ts=T,S dz=D,Z ɑ̃=AA ɔ̃=AO ɛ̃=AE œ̃=AH a=AA ɑ=AA ɐ=AH ʌ=AH ə=AH æ=AE e=EY ɛ=EH i=IY ɪ=IH ɨ=IH y=UW u=UW ʊ=UH
    o=AO ɔ=AO ɵ=AO ø=UH œ=AH p=P b=B m=M t=T d=D n=N ɲ=N,Y ŋ=NG k=K ɡ=G f=F v=V s=S z=Z ʃ=SH ɕ=SH ʒ=ZH ʑ=ZH x=HH ʁ=HH
    r=R ɾ=R ɹ=R l=L ɭ=L ʎ=Y j=Y w=W ɥ=W
"""
IPA = {rule.split("=")[0]: rule.split("=")[1].split(",") for rule in _IPA.split()}
_RUSSIAN = """
    pau=SIL aa=AA a=AH ay=AH ae=AH ee=EH e=IH ii=IY i=IH yy=IH y=IH oo=AO uu=UW u=UH ur=UH j=Y c=S ch=CH sh=SH sch=SH
    zh=ZH h=HH hh=HH
"""
RUSSIAN = dict(rule.split("=") for rule in _RUSSIAN.split())  # the rest are a letter, doubled where it is soft


def run(*command: object, given: bytes = b"") -> bytes:
    return subprocess.run([str(part) for part in command], input=given, capture_output=True, check=True).stdout


def sentences(voice: str) -> list[str]:
    """From the manual, in another order for each voice."""
    pages = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
    found = re.findall(
        r"(?<=\. )[A-Z][a-z ,']{30,140}\.", " ".join(p.read_text("utf-8") for p in pages).replace("\n", " ")
    )
    random.Random(voice).shuffle(found)
    return found


def aligned(sphinx: Sphinx, samples: Floats, words: list[str]) -> Labelled:
    if (alignment := sphinx.align(samples, words)) and alignment.misfit < 60:
        yield samples, alignment.starts, alignment.phones


def prompts(root: Path, language: str) -> Labelled:
    """Telephone prompts. Other languages are aligned as the nearest English sounds."""
    sphinx, folder = Sphinx(), next((root / "usr/share/asterisk/sounds").glob(f"{language}_*"))
    listing = root / f"usr/share/doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
    lines = re.findall(r"^([\w/-]+): ([^\[\](<\d*#\n]{20,300})$", gzip.decompress(listing.read_bytes()).decode(), re.M)
    random.Random(0).shuffle(lines)
    coded = [(path.read_bytes(), text) for name, text in lines if (path := folder / f"{name}.g722").is_file()]
    decoded = run("ffmpeg", "-f", "g722", "-i", "-", "-f", "f32le", "-", given=b"".join(data for data, _ in coded))
    sounds = np.split(np.frombuffer(decoded, np.float32), np.cumsum([2 * len(data) for data, _ in coded]))
    for samples, (_, text) in zip(sounds, coded, strict=False):
        if language == "en":
            words = [word.spelling for word in words_of(text)]
        else:
            spoken = re.sub(r"\(.*?\)", "", run("espeak-ng", "-q", "--ipa", "-v", language, text).decode()).split()
            said = [[p for sign in re.findall("|".join(IPA), word) for p in IPA[sign]] for word in spoken]
            words = ["_".join(["", *phones]) for phones in said if phones]
            for word in words:
                if sphinx._aligner.lookup_word(word) is None:
                    sphinx._aligner.add_word(word, word[1:].replace("_", " "), False)
        yield from aligned(sphinx, samples, words)


def festvox(root: Path) -> Labelled:
    for path in sorted(root.glob("usr/share/festival/voices/russian/*/lab/*.lab")):
        rows = [line.split() for line in path.read_text().partition("#\n")[2].splitlines()]
        starts = [0.0, *(float(row[0]) for row in rows[:-1])]
        phones = [RUSSIAN.get(row[2], row[2][0].upper()) for row in rows]
        yield read_speech(path.parents[1] / "wav" / f"{path.stem}.wav"), starts, phones


def flite(root: Path, voice: str) -> Labelled:
    sphinx = Sphinx()
    with tempfile.TemporaryDirectory() as folder:
        for text in sentences(voice):
            run(root / "usr/bin/flite", "-voice", voice, "-t", text, "-o", wav := Path(folder, "said.wav"))
            yield from aligned(sphinx, read_speech(wav), [word.spelling for word in words_of(text)])


def save(stem: Path, samples: Floats, starts: list[float], phones: list[str]) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(stem.with_suffix(".wav"), samples.clip(-1, 1), RATE)
    rows = zip(starts, [*starts[1:], len(samples) / RATE], phones, strict=True)
    lines = (f"{start:.3f}\t{end:.3f}\t{'SIL' if '+' in phone else phone}\n" for start, end, phone in rows)
    stem.with_suffix(".phones.tsv").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("voices", nargs="*", default=list(SECONDS))
    parser.add_argument("--root", type=Path, default=Path("/"))
    options = parser.parse_args()
    for voice in options.voices:
        if len(voice) == 2:
            source = prompts(options.root, voice)
        else:
            source = festvox(options.root) if voice == "nsh" else flite(options.root, voice)
        seconds = 0.0
        for index, labelled in enumerate(source):
            save(options.out / voice / f"{index:04}", *labelled)
            if (seconds := seconds + len(labelled[0]) / RATE) > SECONDS[voice]:
                break
        print(f"{voice}: {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
