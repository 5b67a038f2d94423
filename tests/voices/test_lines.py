"""Lines that are spoken aloud, by functions and by Piper."""

import logging
import os
import sys
import threading
import time

import numpy as np
import pytest

from altiverse import AltiverseError, GesturePlayed, SpeechEnded, Spoke, World
from altiverse.actors import Company, Servant
from altiverse.actors.scripts.performance import Performance
from altiverse.actors.scripts.reading.reader import read_script
from altiverse.engine.sound.mixer import Ears, Sound
from altiverse.voices import PiperVoice, fetch_voice, installed_voices
from altiverse.voices.bending import Bender
from altiverse.voices.files import need_piper
from face.lipsync.text import words_of
from face.lipsync.track import spans
from tests.worlds import heard, run, write_pack

LINE = "Maybe we can meet. Bring the map."
PIPER = "en_US-ljspeech-medium"
ALREADY_HERE = installed_voices().get(PIPER)  # before the user's voices are hidden from the tests


def hum(_text, seconds=1.0):
    phase = np.arange(round(16_000 * seconds)) * 2 * np.pi * 150 / 16_000
    return sum(0.2 / n * np.sin(n * phase) for n in range(1, 9)), 16_000


@pytest.fixture
def world():
    with World() as world:
        yield world


@pytest.fixture
def ada(world):
    return world.spawn("Ada")


def speak(world, until, patience=30):
    """Steps at ten times real time. Returns what was there to be played, at 24 kHz, and the jaw's widest opening."""
    readers, pcm, jaw, deadline = {}, b"", 0.0, time.monotonic() + patience
    while not until():
        assert time.monotonic() < deadline
        world.step(0.05)
        jaw = max(jaw, *(avatar.muscles["jawOpen"] for avatar in world.avatars))
        for passage in world.store.sounds.passages:
            pcm += readers.setdefault(passage, passage.open(0.0))(1e4, 0.0) or b""
        time.sleep(0.005)
    return np.frombuffer(pcm, "<i2") / 32768, jaw


def length_of(sound):
    return (np.abs(sound[: len(sound) // 240 * 240]).reshape(-1, 240).max(1) > 0.02).sum() / 100


def test_the_first_sentence_is_heard_while_the_second_is_still_being_made(world, ada):
    asked, go_on, lines, ends = [], threading.Event(), heard(world, Spoke), heard(world, SpeechEnded)

    def voice(text):
        asked.append((text, threading.current_thread() is threading.main_thread()))
        assert len(asked) == 1 or go_on.wait(30)
        return hum(text)

    ada.voice = voice
    line = ada.say(LINE)
    assert ada.voice is voice and ada.speech == LINE
    speak(world, lambda: world.store.sounds.passages and len(asked) == 2)
    run(world, 15)
    assert not line.done and ada.speech == LINE
    go_on.set()
    sound, jaw = speak(world, lambda: line.done)
    assert jaw > 0.1
    assert asked == [("Maybe we can meet.", False), ("Bring the map.", False)]
    assert length_of(sound) == pytest.approx(1, abs=0.05)
    assert (line.status, line.reason, ada.speech) == ("finished", "", None)
    assert ([each.text for each in lines], len(ends)) == ([LINE], 1)


def test_the_lips_move_however_long_the_first_sentence_took(world, ada):
    loaded = threading.Event()
    ada.voice = lambda text: loaded.wait(30) and (*hum(text), [(0, 1, "aa")])
    ada.voice.patience = 60
    line = ada.say("Ah.")
    run(world, 8)
    loaded.set()
    assert speak(world, lambda: line.done)[1] > 0.2 and line.reason == ""


def test_the_lips_go_on_after_a_stream_has_stalled(world, ada):
    live = ada.stream(16_000, text=LINE, play=True)
    live.feed(hum("")[0])
    run(world, 8)
    live.feed(hum("")[0])
    live.close()
    assert speak(world, lambda: live.done)[1] > 0.1


def test_floats_on_the_scale_of_integers_are_refused_rather_than_blared(ada):
    live = ada.stream(16_000, play=True)
    live.feed(hum("")[0] * 6)  # only too loud
    with pytest.raises(AltiverseError, match="divide them by 32768"):
        live.feed(hum("")[0] * 32768)


def test_a_line_that_begins_in_a_long_frame_is_heard_from_its_start(world, ada):
    ada.voice, sound = lambda text: (*hum(text, 0.6), [(0, 0.6, "aa")]), Sound(world)
    line = ada.say("Stop.")
    for thread in (thread for thread in threading.enumerate() if thread.name == "voice"):
        thread.join(10)
    world.step(1.5)
    sound.update(Ears())
    world.step(0.2)
    sound.update(Ears())
    assert ada in sound.heard and ada.muscles["jawOpen"] > 0.2 and not line.done
    sound.close()


def breaks_off(_text):
    yield hum("", 0.7)
    raise ConnectionError("the service hung up")


@pytest.mark.parametrize(
    ("voice", "reason"),
    [
        (lambda text: 1 / 0, "ZeroDivisionError"),
        (lambda text: sys.exit(), "SystemExit"),
        (lambda text: iter(()), "no sound"),
        (breaks_off, "hung up"),
    ],
)
def test_a_failing_voice_leaves_the_line_mouthed_and_says_why(world, ada, voice, reason, caplog):
    ada.voice = voice
    with caplog.at_level(logging.WARNING, "altiverse"):
        line = ada.say(LINE)
        _, jaw = speak(world, lambda: line.done)
    assert line.status == "finished" and reason in line.reason and reason in caplog.text
    assert jaw > 0.1 and world.time > 2


def test_a_hanging_voice_is_given_up_and_then_not_called(world, ada):
    calls, release = [], threading.Event()

    def voice(text):
        calls.append(text)
        release.wait(60)

    voice.patience, ada.voice = 0.05, voice
    for reason in [*["no sound came in 0.05 seconds"] * 4, "have not returned"]:
        line = ada.say("Ah.")
        assert speak(world, lambda line=line: line.done)[1] > 0.1 and reason in line.reason
    release.set()
    assert len(calls) == 4


def test_stopping_replacing_and_leaving_end_the_sound_and_the_synthesis(world, ada):
    asked = []
    ada.voice = lambda text: asked.append(text) or (*hum(text, 9), [(0, 9, "aa")])
    for end, reason in (
        (lambda line: line.interrupt("enough"), "enough"),
        (lambda _: ada.say("..."), "other speech"),
        (lambda _: world.remove(ada), "has left"),
    ):
        line = ada.say("One. Two. Three. Four.")
        speak(world, lambda: world.store.sounds.passages)
        end(line)
        world.step(0.05)
        assert line.status == "stopped" and reason in line.reason and not world.store.sounds.passages
    for thread in (thread for thread in threading.enumerate() if thread.name == "voice"):
        thread.join(10)
    assert asked == ["One."] * 3
    assert world.spawn("Bob").voice is None


def test_whispers_and_cues_are_not_voiced_and_a_wrong_voice_is_refused(world, ada):
    asked = []
    ada.voice = asked.append
    ada.whisper(world.spawn("Bob"), "A secret.")
    ada.say("Ah.", cues=[(0, 0.3, "aa")])
    run(world, 1)
    assert not asked and not world.store.sounds.passages
    with pytest.raises(AltiverseError, match="a function from text to sound"):
        ada.voice = 3


def test_restoring_a_game_stops_the_line_and_keeps_the_voice(world, ada, tmp_path):
    ada.voice = hum
    line = ada.say(LINE)
    world.save(tmp_path / "game.json")
    world.restore(tmp_path / "game.json")
    assert "saved game" in line.reason and ada.voice is hum and ada.speech is None


def test_a_script_waits_for_the_spoken_line(world, ada):
    ada.voice, nods = lambda text: (*hum(text, 5), [(0, 5, "aa")]), heard(world, GesturePlayed)
    performance = Performance(Company(world), read_script('Ada says "Ah." She bows.', "play.txt", world.library))
    speak(world, lambda: performance.done)
    assert not performance.problems and next(each.time for each in nods if each.gesture == "bow") > 5


def test_a_packs_mood_says_its_line_at_its_own_rate_and_pitch(tmp_path):
    mood = "do: {cues: {speech_rate: 0.5, voice_pitch: -4}}\nstates: {greet: {do: {say: Welcome.}}}"
    with World(content=write_pack(tmp_path, moods__solemn=mood)) as world:
        ada, ends = world.spawn("Ada"), heard(world, SpeechEnded)
        ada.voice = hum
        ada.set_mood("solemn")
        sound, _ = speak(world, lambda: ends)
    assert length_of(sound) == pytest.approx(2, abs=0.06)
    assert np.abs(np.fft.rfft(sound, 240_000)).argmax() / 10 == pytest.approx(150 * 2 ** (-4 / 12), rel=0.01)


@pytest.fixture(scope="module")
def piper():
    try:
        need_piper()
        voice = PiperVoice(ALREADY_HERE or fetch_voice(PIPER))
    except AltiverseError as error:
        pytest.skip(str(error))
    voice("Ah.")  # on a busy machine, loading may outlast a line's patience
    return voice


def test_pipers_lips_shut_when_its_sound_has_a_p_b_or_m(piper):
    sphinx = pytest.importorskip("face.lipsync.sphinx")
    text = "Maybe Peter bought a map of the big blue mountain."
    sound = piper(text)
    samples = Bender(sound.rate, 16_000, 1, 0).push(sound.samples, last=True)
    truth = sphinx.Sphinx().align(samples, [word.spelling for word in words_of(text)])
    phones = zip(truth.phones, truth.starts, truth.starts[1:], strict=False)
    wanted = np.array([(start + end) / 2 for phone, start, end in phones if phone in ("P", "B", "M")])
    shut = np.array([(start + end) / 2 for start, end, viseme in spans(sound.visemes) if viseme == "PP"])
    assert len(shut) == len(wanted) == 9
    assert abs(np.median(shut - wanted)) < 0.03
    assert "onnxruntime" not in sys.modules


def test_an_actor_takes_an_installed_voice_and_its_hands_keep_time(world, ada, piper, monkeypatch):
    monkeypatch.setenv("ALTIVERSE_VOICES", os.fspath(piper.path.parent))
    Servant(world, quiet := world.spawn("James", position=(9, 0, 0)), aloud=False)
    Servant(world, ada)
    assert (ada.voice, quiet.voice) == (PIPER, None)
    gestures = heard(world, GesturePlayed)
    line = ada.say("No, I never saw such a huge dog.")
    sound, jaw = speak(world, lambda: line.done, 60)
    assert line.reason == "" and 1 < length_of(sound) < 4 and jaw > 0.2
    assert [each for each in gestures if each.avatar is ada]


def test_a_damaged_model_says_so(world, ada, piper, tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a model")
    (tmp_path / "bad.onnx.json").write_bytes(piper.path.with_suffix(".onnx.json").read_bytes())
    ada.voice = tmp_path
    line = ada.say("Hello.")
    speak(world, lambda: line.done, 60)
    assert "bad.onnx could not be loaded" in line.reason
