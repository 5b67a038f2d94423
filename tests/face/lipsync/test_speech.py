"""Speech from text, from timed cues and from live sound."""

import json
import subprocess
import sys

import msgspec
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings, strategies as st
from scipy.signal import resample_poly

from altiverse.errors import AltiverseError
from altiverse.events import SpeechContinued, SpeechEnded, Spoke
from face.lipsync.cue_files import read_cues, to_json, to_tsv
from face.lipsync.live import LiveRecogniser
from face.lipsync.pronounce import NO_MODEL, look_up, model_folder, number_words
from face.lipsync.text import track_of_text, words_of
from face.lipsync.track import SHAPE, START, duration_of, spans
from face.muscles import FaceError

needs_model = pytest.mark.skipif(not model_folder().is_dir(), reason=NO_MODEL)


def visemes(track):
    return " ".join(name for _, _, name in spans(track) if name != "sil")


@needs_model
def test_the_dictionary_is_searched_as_if_it_were_parsed():
    for line in (model_folder() / "cmudict-en-us.dict").read_text().splitlines()[::97]:
        word, *phones = line.split()
        assert look_up(word) == tuple(phones)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Map", "PP aa PP"),
        ("laugh", "nn aa FF"),
        ("5", "FF aa FF"),
        ("CAFÉ", "kk aa FF E"),
        ("zoomph", "SS ou PP FF"),
        ("мама", "PP aa PP aa"),
        ("まみ", "PP aa PP ih"),
    ],
)
@needs_model
def test_words_become_visemes(text, wanted):
    assert visemes(track_of_text(text)) == wanted


def test_numbers_are_read_as_words():
    assert " ".join(number_words("2,040.5")) == "two thousand forty point five"
    assert " ".join(number_words("1984") + number_words("007")) == "nineteen eighty four zero zero seven"


@settings(max_examples=150)
@given(st.text(max_size=40) | st.text("🙂1.,!am 你'", max_size=40) | st.characters().map(lambda c: c * 40))
def test_no_text_fails_or_freezes_the_mouth(text):
    timed = spans(track_of_text(text))
    assert any(name != "sil" for _, _, name in timed) == bool(words_of(text))
    assert max(end - start for start, end, _ in timed) < 0.6


@pytest.mark.parametrize(("text", "moves"), [("...", False), ("… ?!", False), ("...oh", True), ("🙂", True)])
def test_marks_alone_are_said_with_the_mouth_shut(heads, text, moves):
    faces = heads()
    speech = faces.voice.say(0, text)
    assert faces.events[-1].text == text and not speech.done
    assert (faces.record(1.5, faces.gap).max() > 0.05) == moves
    assert speech.status == "finished"


@needs_model
def test_text_ends_on_time_with_beats_and_a_replica_says_the_same(heads):
    owner, replica = heads(), heads()
    speech = owner.voice.say(0, "What a wonderful morning! " * 12)
    spoke = owner.events[-1]
    assert not spoke.visemes and 130 < 48 / spoke.duration * 60 < 210
    owner.step(5)
    replica.step(5)
    replica.store.events.perform(0, spoke)  # late, so it is entered part-way
    said, heard = (faces.record(spoke.duration - 5.1, lambda f=faces: f.head.muscles(0)) for faces in (owner, replica))
    assert np.array_equal(said, heard) and said[-60:, 24].max() > 0.3 and said[:, 3].max() > 0.2
    assert not speech.done and owner.head.speaking[0]
    owner.step(1)
    assert speech.status == "finished" and not owner.head.speaking[0] and not owner.head.muscles(0).any()
    assert isinstance(owner.events[-1], SpeechEnded) and owner.events[-1].time == pytest.approx(spoke.duration)


def test_without_pocketsphinx_text_is_sounded_out_by_rule():
    script = """
import sys
sys.modules["pocketsphinx"] = None
from face.lipsync.text import track_of_text
from face.lipsync.track import spans
print(*(name for _, _, name in spans(track_of_text("five maps")) if name != "sil"))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "FF ih FF PP aa PP SS"


def test_stressed_words_move_the_head(heads):
    faces = heads()
    faces.voice.say(0, "it is a DISASTER")
    nod = faces.record(1.5, lambda: faces.store.attention.arrays.head_motion[0, 0])
    assert nod.max() > 3 and not nod[:20].any()


def test_new_speech_replaces_old_and_stopping_is_smooth(heads):
    faces = heads()
    first = faces.voice.say(0, "a long story about nothing")
    faces.step(0.5)
    second = faces.voice.say(0, "", cues=[(0, 5, "aa")])
    first.stop()
    jaw = faces.record(2.5, faces.gap)
    assert (first.status, second.status) == ("stopped", "playing")
    second.stop()
    closing = np.hstack([jaw[-1], faces.record(0.5, faces.gap)])
    assert closing[0] > 0.4 and closing[-1] == 0 and np.abs(np.diff(closing)).max() < 0.15


def test_bad_speech_is_refused_and_leaves_the_old_alone(heads):
    faces = heads()
    speech = faces.voice.say(0, "hello")
    with pytest.raises(AltiverseError, match="1,000"):
        faces.voice.say(0, "x" * 1001)
    with pytest.raises(AltiverseError, match='no viseme "zz"'):
        faces.voice.say(0, "", cues=[(0, 1, "zz")])
    assert not speech.done
    assert faces.voice.say(0, " ").done


@given(st.binary(max_size=70), st.floats())
def test_damaged_visemes_from_the_network_do_no_harm(heads, data, start):
    faces = heads()
    faces.store.events.perform(0, Spoke("", start, data))
    faces.store.events.perform(0, SpeechContinued(start, data))
    muscles = faces.record(0.2, lambda: faces.head.muscles(0), rate=10)
    assert ((muscles >= 0) & (muscles <= 1)).all()


@pytest.mark.parametrize("write", [to_tsv, to_json])
def test_our_cue_files_round_trip(tmp_path, write):
    track = track_of_text("Every viseme, from the big chief's shoe: oh, rather!")
    (tmp_path / "cues").write_text(write(track), "utf-8-sig")
    assert spans(read_cues(tmp_path / "cues")) == spans(track)


def test_rhubarbs_tsv(tmp_path):
    (tmp_path / "cues.tsv").write_text("0.00\tX\n0.05\tD\n0.27\tA\n0.31\tE\n0.43\tX\n")
    wanted = [(0, 0.05, "sil"), (0.05, 0.27, "aa"), (0.27, 0.31, "PP"), (0.31, 0.43, "oh")]
    assert spans(read_cues(tmp_path / "cues.tsv")) == wanted


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        ([(0, 1500, "aa")], "unit"),
        ([(1, 0.5, "aa")], "cue 1"),
        ([(0, 1, "aa"), (float("nan"), 2, "aa")], "cue 2"),
        ([7], "cue 1"),
        ({"frames": []}, "no list of cues"),
        ("nowhere.tsv", "nowhere.tsv"),
    ],
)
def test_bad_cues_name_the_cause(cues, message):
    with pytest.raises(FaceError, match=message):
        read_cues(cues, sound_length=2.0)


def test_six_minutes_of_rhubarbs_cues_go_out_in_small_pieces_and_keep_time(heads, data):
    path = data / "speech" / "rhubarb" / "threelittlekittens_01_rountreesmith-expected.json"
    faces = heads()
    speech = faces.voice.say(0, "", cues=path)
    cues = [cue for cue in json.loads(path.read_text())["mouthCues"] if cue["end"] - cue["start"] > 0.06]
    for cue in (cue for cue in cues if cue["value"] in "AD"):
        faces.step((cue["start"] + cue["end"]) / 2 - faces.time)
        assert faces.gap() < 1e-5 if cue["value"] == "A" else faces.gap() > 0.12, cue
    faces.step(60)
    assert speech.status == "finished" and faces.events[-1].time == pytest.approx(356.57)
    assert max(len(msgspec.msgpack.encode(event)) for event in faces.events) < 1000


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@needs_model
def test_live_visemes_agree_with_the_labels(data, rate):
    agreed = []
    for path in sorted((data / "speech" / "arctic").glob("*.wav"))[:3]:
        samples, own_rate = soundfile.read(path, dtype="float32")
        listener, samples = LiveRecogniser(rate), resample_poly(samples, rate, own_rate)
        got = np.array([viseme for chunk in np.array_split(samples, 97) for viseme, _ in listener.hear(chunk)])
        labels = read_cues(path.with_suffix(".phones.tsv"))
        assert len(got) == pytest.approx(len(samples) / rate * 100 - 7, abs=1.5)
        wanted = labels[np.searchsorted(labels[:, START], np.arange(len(got)) / 100 + 0.005) - 1, SHAPE]
        agreed += list((got == wanted)[wanted > 0])
    assert np.mean(agreed) > (0.33 if rate == 8000 else 0.48)


@needs_model
def test_a_live_mouth_opens_within_100_ms_and_rests_in_silence(heads, data):
    voice, rate = soundfile.read(data / "speech" / "arctic" / "slt_a0001.wav", dtype="int16")
    vowel = voice[round(0.22 * rate) : round(0.34 * rate)]
    pcm = np.concatenate([np.zeros(rate, np.int16), vowel, np.zeros(2 * rate, np.int16)]).tobytes()
    faces = heads()
    stream, jaw, speaking = faces.voice.stream(0, rate), [], []
    size = 2 * rate // 50
    for start in range(0, len(pcm), size):
        stream.feed(pcm[start : start + 7])  # a chunk may end inside a sample
        stream.feed(pcm[start + 7 : start + size])
        faces.step(0.02)
        jaw.append(faces.gap())
        speaking.append(faces.head.speaking[0])
    assert 1 < (np.argmax(np.array(jaw) > 0.08) + 1) * 0.02 <= 1.1
    assert not any(speaking[:50]) and speaking[56] and not speaking[-1] and jaw[-1] == 0
    assert not stream.done


@needs_model
def test_a_stream_that_comes_in_a_burst_is_spoken_at_its_own_pace(heads, data):
    path = data / "speech" / "arctic" / "slt_a0001.wav"
    voice, rate = soundfile.read(path, dtype="float32")
    faces = heads()
    stream = faces.voice.stream(0, rate)
    stream.feed(np.column_stack([voice, voice]))
    stream.close()
    jaw = faces.record(3, faces.gap)
    assert not stream.done and all(second.max() > 0.2 for second in jaw.reshape(3, -1))
    faces.record(duration_of(read_cues(path.with_suffix(".phones.tsv"))) - 2.7, tuple)
    assert stream.status == "finished" and not faces.head.speaking[0]
    with pytest.raises(AltiverseError, match="closed"):
        stream.feed(voice)
    with pytest.raises(AltiverseError, match="samples"):
        faces.voice.stream(0, rate).feed("hello")


@pytest.fixture
def vowels(data):
    """Two, which begin at 0.5 and 1.62 s."""
    voice, _ = soundfile.read(data / "speech" / "arctic" / "slt_a0001.wav", dtype="float32")
    vowel = voice[3520:5440]
    return np.concatenate([np.zeros(8000), vowel, np.zeros(16_000), vowel, np.zeros(3200)])


def openings(jaw):
    return np.flatnonzero(np.diff((np.array(jaw) > max(jaw) / 3).astype(int)) > 0) + 2


def test_a_played_stream_has_its_lips_on_its_sound_across_a_gap_and_says_its_text_once(heads, vowels):
    faces, jaw, passages = heads(), [], {}
    stream = faces.voice.stream(0, 16_000, text="Oh, oh", kind="played")
    chunks = np.split(vowels, len(vowels) // 320)
    for chunk in [*chunks[:50], *[[]] * 30, *chunks[50:], *[[]] * 30]:
        stream.feed(np.asarray(chunk, float))
        faces.step(0.02)
        jaw.append(faces.gap())
        passages |= dict.fromkeys(faces.store.sounds.passages)
    first, second = passages
    assert openings(jaw) * 0.02 == pytest.approx([first.began + 0.5, second.began + 0.62], abs=0.06)
    assert [event.text for event in faces.events if isinstance(event, Spoke)] == ["Oh, oh"] and faces.head.speaking[0]


def test_a_stream_that_the_game_plays_keeps_to_real_time_in_slow_motion(heads, vowels):
    faces = heads()
    faces.store.sounds.pace = 0.25
    faces.voice.stream(0, 16_000).feed(vowels)
    assert openings(faces.record(0.6, faces.gap, rate=200)) / 200 == pytest.approx([0.125, 0.405], abs=0.05)


def test_speech_whose_end_never_comes_stops_by_itself(heads):
    faces = heads()
    faces.store.events.perform(0, Spoke("hello", 1.0))
    assert faces.record(5, lambda: faces.head.speaking[0], rate=2).tolist() == [True] * 7 + [False] * 3
