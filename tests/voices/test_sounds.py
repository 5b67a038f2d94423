"""What a voice function may return, and how its sound is bent."""

import io

import numpy as np
import pytest
import soundfile

from altiverse import AltiverseError
from altiverse.voices.bending import Bender
from altiverse.voices.phonemes import track_of_phonemes
from altiverse.voices.sentences import sentences_of
from altiverse.voices.sounds import sounds_of
from face.lipsync.track import spans

RATE = 16_000
TONE = (0.4 * np.sin(np.arange(RATE // 2) * 2 * np.pi * 200 / RATE)).astype(np.float32)
PCM = np.rint(TONE * 32767).astype("<i2")


def file_of(format, samples=TONE):
    soundfile.write(file := io.BytesIO(), samples, RATE, format=format)
    return file.getvalue()


def parts(data, size):
    return (data[start : start + size] for start in range(0, len(data), size))


async def later():
    return TONE, RATE


async def trickle():
    for part in parts(TONE, 999):
        yield part, RATE


RETURNS = {
    "floats": lambda: (TONE, RATE),
    "the rate first": lambda: (RATE, PCM),
    "a list": lambda: [PCM.tolist(), RATE],
    "stereo": lambda: (np.stack([TONE, TONE], 1), RATE),
    "channels first": lambda: (np.stack([TONE, TONE]), float(RATE)),
    "a dict": lambda: {"audio": TONE[None], "sampling_rate": RATE},
    "raw bytes": lambda: (PCM.tobytes(), RATE),
    "a file's bytes": lambda: file_of("FLAC"),
    "a file's bytes and a rate": lambda: (file_of("WAV"), RATE),
    "an open file": lambda: io.BytesIO(file_of("WAV")),
    "a file in parts": lambda: parts(file_of("WAV"), 1001),
    "a file for each chunk": lambda: (file_of("WAV", part) for part in parts(TONE, 3000)),
    "raw bytes in odd parts": lambda: (parts(PCM.tobytes(), 1001), RATE),
    "chunks with rates": lambda: ((part, RATE) for part in parts(TONE, 999)),
    "a coroutine": later,
    "an asynchronous iterator": trickle,
}


@pytest.mark.parametrize("kind", RETURNS)
def test_each_kind_of_return_gives_the_same_sound(kind):
    sounds = list(sounds_of(RETURNS[kind]()))
    assert {sound.rate for sound in sounds} == {RATE}
    np.testing.assert_allclose(np.concatenate([sound.samples for sound in sounds]), TONE, atol=1e-3)


def test_a_path_is_read_and_cues_are_kept(tmp_path):
    (path := tmp_path / "line").write_bytes(file_of("WAV"))
    assert [len(sound.samples) for sound in sounds_of(str(path))] == [len(TONE)]
    (sound,) = sounds_of((TONE, RATE, [(0.0, 0.1, "M"), (0.1, 0.5, "aa")]))
    assert [span[2] for span in spans(sound.visemes)] == ["PP", "aa"]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (None, "it returned None"),
        (TONE, "without their rate"),
        (PCM.tobytes(), "raw samples need a rate"),
        ((TONE, 3), "not 3"),
        ("Hello", "no such audio file"),
        ((np.zeros((2, 2, 2)), RATE), "one or two dimensions"),
        ((PCM * 0.5, RATE), "divide them by 32768"),
    ],
    ids=range(7),
)
def test_a_useless_return_says_what_is_wrong(result, cause):
    with pytest.raises(AltiverseError, match=cause):
        list(sounds_of(result))


@pytest.mark.parametrize(("speed", "semitones"), [(1, 0), (0.5, 6), (2, -6), (0.8, 0), (1, 2), (1.2, -1)])
@pytest.mark.parametrize("size", [97, 10**6])
def test_speed_and_pitch_change_apart_and_chunks_leave_no_clicks(speed, semitones, size):
    bender = Bender(RATE, 24_000, speed, semitones)
    bent = np.concatenate([*map(bender.push, parts(np.tile(TONE, 2), size)), bender.push(TONE[:0], last=True)])
    assert len(bent) / 24_000 == pytest.approx(1 / speed, abs=0.03)
    middle = bent[1200:-1200]
    power = np.abs(np.fft.rfft(middle * np.hanning(len(middle)), 240_000)) ** 2  # in tenths of a hertz
    assert power.argmax() / 10 == pytest.approx(200 * 2 ** (semitones / 12), rel=0.01)
    assert power[power.argmax() - 100 : power.argmax() + 100].sum() > 0.995 * power.sum()


@pytest.mark.parametrize(
    ("symbols", "pinyin", "shapes"),
    [
        ("ʃpʁˈyːçə", False, "CH PP kk ou kk aa"),
        ("bɔ̃ʒˈuʁ", False, "PP oh CH ou kk"),
        ("mʲˈæɡkʲɪj", False, "PP aa kk ih"),
        ("мова", False, "PP oh FF aa"),
        (["zh", "ong", "1", "Ø", "ai", "4"], True, "CH oh kk aa ih"),
    ],
)
def test_phonemes_of_other_languages_get_their_shapes(symbols, pinyin, shapes):
    timed = [("^", 0.1), *((symbol, 0.05) for symbol in symbols), ("$", 0.1)]
    track = track_of_phonemes(timed, np.tile(TONE, 2), RATE, pinyin=pinyin)
    assert " ".join(span[2] for span in spans(track)) == f"sil {shapes} sil"


def test_a_line_is_split_where_sentences_end():
    assert sentences_of('Dr. Li paid 3.50. "Why?" Well... who knows! ...') == [
        "Dr. Li paid 3.50.",
        '"Why?"',
        "Well... who knows! ...",
    ]
    assert sentences_of('"Really?" she asked. No. Try No. 5.') == ['"Really?" she asked.', "No.", "Try No. 5."]
    assert sentences_of("你好。再见！") == ["你好。", "再见！"]
    long = sentences_of(text := "and then we went on, " * 40)
    assert " ".join(long) == text.strip() and all(len(part) <= 200 and part.endswith(",") for part in long)
