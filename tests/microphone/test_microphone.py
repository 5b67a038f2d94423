"""`avatar.microphone`, with no window, on the devices of a real sound server."""

import dataclasses
import plistlib
import sys
import threading
import time

import pytest
from panda3d.core import AudioManager

from altiverse import AltiverseError, Microphone, Spoke, World
from altiverse.app import diagnosis
from altiverse.app.relays import settings_for
from altiverse.engine.sound.mixer import Ears, Sound
from altiverse.microphone import devices
from altiverse.microphone.cleaning import VoiceCleaner
from altiverse.net.relay.hosting import HostedRelay
from tests.pulse import Pulse
from tests.worlds import heard


@pytest.fixture
def pulse(program, monkeypatch):
    program("pulseaudio")
    with Pulse() as server:
        monkeypatch.setenv("PULSE_SERVER", server.address)
        monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "pulseaudio")
        yield server


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def microphone(world):
    microphone = world.spawn("Ada", autonomous=False).microphone
    world.step(0)
    return microphone


def until(world, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
        world.step(0.05)


def test_a_voice_moves_the_lips_and_the_device_is_open_only_when_asked(pulse, world, microphone, data):
    pulse.plug("Headset")
    said = heard(world, Spoke)
    assert microphone.devices()[0] == "Headset"
    assert not microphone.live and pulse.recording == []
    microphone.open(detect_voice=True)
    until(world, lambda: microphone.ready)
    assert pulse.recording == ["Headset"] and not microphone.sending and not said
    pulse.play(data / "speech" / "polyglot" / "acoustic_corpus.wav")
    until(world, lambda: said and microphone.level > 0.3 and microphone.avatar.muscles["jawOpen"] > 0.1)
    microphone.avatar.say("A typed line")
    until(world, lambda: [each.text for each in said[-2:]] == ["A typed line", ""])
    microphone.close()
    assert not microphone.live
    until(world, lambda: pulse.recording == [])


def test_another_player_hears_it_through_a_relay(pulse, world, microphone, data, monkeypatch):
    def is_heard():
        other.step(0.05)
        sound.update(Ears())
        return any(avatar.name == "Ada" and level > 0.3 for avatar, level in sound.heard.items())

    pulse.plug("Headset")
    monkeypatch.setenv("ALSOFT_DRIVERS", "null")
    with HostedRelay(dataclasses.replace(settings_for(), port=0)) as relay, World(seed=2) as other:
        sound = Sound(other, AudioManager.create_AudioManager())
        other.spawn("Bob", position=(0, 0, 2), autonomous=False)
        world.connect(relay.url), other.connect(relay.url)
        microphone.open()
        until(world, lambda: not is_heard() and other.find("Ada") and microphone.sending)
        pulse.play(data / "speech" / "polyglot" / "acoustic_corpus.wav")
        until(world, is_heard)
        sound.close()


def test_it_is_not_said_to_be_sending_while_a_slow_driver_closes(world, microphone, monkeypatch):
    def start_slowly_closing(*arguments):
        close = start_capture(*arguments)
        return lambda: (closing.set(), closed.wait(30), close())

    start_capture, closing, closed = devices.start_capture, threading.Event(), threading.Event()
    monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "null")
    monkeypatch.setattr(devices, "start_capture", start_slowly_closing)
    microphone.open()
    until(world, lambda: microphone.sending)
    microphone.close(after=0.05)
    until(world, closing.is_set)
    was_sending = microphone.sending
    closed.set()
    assert not was_sending


def test_an_unplugged_device_is_reported_and_no_other_takes_its_place(pulse, world, microphone):
    pulse.plug("Headset"), pulse.plug("Webcam")
    microphone.open()
    until(world, lambda: microphone.ready)
    microphone.device = "Webcam"
    until(world, lambda: microphone.ready and pulse.recording == ["Webcam"])
    pulse.unplug("Webcam")
    until(world, lambda: not microphone.live)
    assert "unplugged" in microphone.problem and pulse.recording == []
    microphone.open()
    until(world, lambda: not microphone.live)
    assert microphone.problem == '"Webcam" is not plugged in'
    pulse.plug("Webcam")
    microphone.open()
    until(world, lambda: microphone.ready)
    assert microphone.problem == ""
    world.remove(microphone.avatar)
    until(world, lambda: pulse.recording == [])


def test_the_speakers_own_sound_does_not_stand_in_for_a_microphone(pulse, world, microphone):
    assert Microphone.devices() == ["Monitor of Null Output"]
    microphone.open()
    until(world, lambda: not microphone.live)
    assert microphone.problem == next(diagnosis._microphone()).text == "no microphone is plugged in"
    pulse.plug("Headset")
    assert next(diagnosis._microphone()).text.endswith("first: Headset")


def test_it_can_close_late_and_be_kept_open(world, microphone, monkeypatch):
    monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "null")
    microphone.open()
    until(world, lambda: microphone.sending)
    microphone.close(after=10)
    microphone.open()
    assert microphone.ready, "it was not opened anew"
    microphone.close(after=0.1)
    assert microphone.live
    until(world, lambda: not microphone.live)
    assert microphone.problem == ""
    microphone.open()
    world.close()
    assert not microphone.live


def test_a_quick_second_opening_does_not_share_the_canceller_with_a_slow_first(world, microphone, monkeypatch):
    def slowly(*_):
        inside.append(threading.current_thread())
        most.append(len(inside))
        time.sleep(2.5 if len(most) == 1 else 0)  # longer than an opening waits for the last one to close
        inside.pop()
        return []

    inside, most = [], []
    monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "null")
    monkeypatch.setattr(VoiceCleaner, "hear", slowly)
    microphone.open()
    until(world, lambda: most)
    microphone.close(), microphone.open()
    until(world, lambda: len(most) > 1)
    assert max(most) == 1


def test_an_app_that_macos_would_end_is_refused(world, microphone, monkeypatch, tmp_path):
    monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "null")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "MacOS" / "game"))
    (tmp_path / "Info.plist").write_bytes(plistlib.dumps({"CFBundleName": "game"}))
    microphone.open()
    until(world, lambda: not microphone.live)
    assert "NSMicrophoneUsageDescription" in microphone.problem


def test_bad_calls_say_why(world, microphone, monkeypatch):
    for call in (
        lambda: microphone.open("yes"),
        lambda: microphone.close(-1),
        lambda: setattr(microphone, "device", 3),
    ):
        with pytest.raises(AltiverseError):
            call()
    with pytest.raises(AltiverseError, match="call `open`"):
        microphone.live = True
    monkeypatch.setenv("ALTIVERSE_MICROPHONE_BACKEND", "puls")
    with pytest.raises(AltiverseError, match="pulseaudio"):
        microphone.devices()
    world.remove(microphone.avatar)
    with pytest.raises(AltiverseError, match="removed"):
        microphone.open()
