"""Voices on their way: through relays, the jitter buffer and recordings. tests/engine/test_sound.py listens to them."""

import itertools
import time

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from altiverse import Replay, VoicesRecorded, World, events as e
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import Refusal, VoiceFrames, pack
from altiverse.net.protocol.opus import DECODED_RATE, VoiceEncoder
from altiverse.net.recording import Recording
from altiverse.net.relay.voices import VoiceOutlet
from altiverse.replication.hearing import HeardPassage
from face.lipsync import track as tracks
from face.lipsync.visemes import AA, SIL
from tests.net.relay.test_trust import Bare
from tests.net.test_outages import nats  # noqa: F401

PART = VoiceFrames("", 1, 0, 0, [b"\x08"], 0, b"", None, True)


@pytest.fixture(autouse=True)
def close_bare_clients():
    with Bare.opened:
        yield


def pitch_of(frame):
    """Each tenth of a second has its own."""
    return 300 + 50 * (frame // 5)


@pytest.fixture(scope="module")
def parts():
    """Four seconds of a microphone, with an open mouth in every other half second."""
    encoder, pitches = VoiceEncoder(24_000), np.repeat([pitch_of(frame) for frame in range(200)], 480)
    samples = (8000 * np.sin(np.cumsum(pitches) * 2 * np.pi / 24_000)).astype(np.int16).reshape(200, 480)
    return [
        replace(
            PART, first=n, frames=[encoder.encode(pcm)], lips_from=2 * n, lips=bytes((AA * (n // 25 % 2), 200, 0)) * 2
        )
        for n, pcm in enumerate(samples)
    ]


def listen(parts, arrival, seconds=4.6):
    """For each 20 ms that is played: its pitch, or 0 in silence, and whether the mouth is open."""
    passage, pcm, mouths = HeardPassage(0, 0.1, parts[0], realtime=True), b"", []
    read, waiting = passage.open(0.0), [part for part in parts if arrival(part.first) is not None]
    for step in range(round(seconds / 0.02)):
        clock = step * 0.02 - 0.1
        while waiting and arrival(waiting[0].first) <= step * 0.02:
            passage.add(waiting.pop(0), clock)
        pcm += read(clock + 2.5, clock + 0.04) or b""
        track, at = passage.mouth(clock + 0.01)
        mouths += [track[tracks.cue_at(track, at), tracks.SHAPE] != SIL] * (step >= 5)
    frames = np.frombuffer(pcm, "<i2").reshape(-1, 480)[: len(mouths)]
    pitches = np.abs(np.fft.rfft(frames * np.hanning(480), 4800)).argmax(1) * DECODED_RATE / 4800
    return np.where(frames.std(1) > 500, np.round(pitches / 50) * 50, 0), np.array(mouths[: len(frames)])


def test_jitter_loses_nothing_and_the_lips_wait_with_the_sound(parts):
    delays = np.random.default_rng(0).uniform(0, 0.2, 200)
    pitches, mouths = listen(parts, lambda n: n * 0.02 + delays[n] * (n > 0))
    assert {pitch_of(frame) for frame in range(200)} <= set(pitches) and pitches[:200].all()
    should_be_open = ((pitches[:200] - 300) // 250 % 2).astype(bool)
    assert (mouths[:200] != should_be_open).sum() <= 8  # one frame at each change


def test_a_lost_frame_is_concealed_and_delays_nothing(parts):
    pitches, _ = listen(parts, lambda n: None if n % 10 == 7 else n * 0.02)
    assert pitches[:190].all() and pitches[152] == pitch_of(152)


@pytest.mark.parametrize("lost", [False, True])
def test_after_a_stall_late_sound_is_dropped_and_the_mouth_was_shut(parts, lost):
    pitches, mouths = listen(parts, lambda n: n * 0.02 if not 30 <= n < 75 else None if lost else 1.5)
    assert not pitches[42:65].any() and not mouths[42:65].any()
    assert pitch_of(50) not in pitches and pitch_of(142) <= pitches[152] <= pitch_of(157)


def test_damaged_frames_and_lips_are_silence(parts):
    noise = np.random.default_rng(0)
    damaged = [replace(part, frames=[b"\xff" + noise.bytes(3)], lips=b"\xff" * 5) for part in parts[:20]]
    pitches, mouths = listen([*damaged, replace(PART, first=2**50, lips_from=2**50, lips=bytes(6))], lambda n: 0, 0.5)
    assert not pitches.any() and not mouths.any()


def test_only_an_avatars_owner_gives_it_a_voice_and_only_so_much(host):
    relay = host()
    ada, mal, bob = (Bare(relay.url).offer() for _ in range(3))
    bob.meet(ada.id)
    mal.socket.send(pack(replace(PART, id=ada.id, run=666)))
    for number in range(20):
        ada.socket.send(pack(replace(PART, id=ada.id, first=25 * number, frames=[b"\x08"] * 25)))
    next(each for each in ada.messages() if each == messages.VoicesTaken(20))
    next(each for each in mal.messages() if each == messages.VoicesTaken(1))
    time.sleep(0.05)  # for the voices' allowance to grow by one
    ada.socket.send(pack(replace(PART, id=ada.id, run=2)))
    voices = (each for each in bob.messages() if isinstance(each, VoiceFrames))
    heard = list(itertools.takewhile(lambda part: part.run != 2, voices))
    assert {part.run for part in heard} == {1} and messages.VOICE_BURST <= 25 * len(heard) < 500
    assert relay.relay.metrics.refused["ownership"] == 1 and relay.relay.metrics.refused["flood"]
    mal.socket.send(pack(replace(PART, id=mal.id, frames=[bytes(161)])))
    assert mal.farewell().code == Refusal.MALFORMED


def test_a_narrow_line_gets_no_voices_until_it_is_clear_and_then_the_nearest():
    outlet, counts, taken = VoiceOutlet(lambda speaker: speaker), [], 0
    for step in range(200):
        outlet.waiting += [(speaker, bytes([speaker])) for speaker in (3, 1, 2, 0)]
        counts.append(going := outlet.release(now := step * 0.02, has_room=True))
        taken += len(going)
        if not 20 <= step < 100:
            outlet.congestion.taken(taken, now + 0.01)
    assert len(counts[25]) == 4 and not any(counts[50:100]) and sorted(counts[150]) == [b"\0", b"\1"]


def test_visemes_that_wait_together_go_as_one_event_with_the_same_effect():
    pieces = [
        (0.1, [(0.1, AA, 1, 0)], 0.19),
        (0.12, [(0.12, 1, 1, 0), (0.13, AA, 0.2, 0)], 0.2),
        (0.3, [(0.3, 2, 1, 0)], 0.4),
    ]
    outbox, whole = Outbox("a#1", [e.Joined("Ada")]), np.zeros((0, 4))
    for start, cues, end in pieces:
        outbox.put(e.SpeechContinued(start, tracks.pack(track := tracks.make_track(cues, end))), 0.0)
        whole = tracks.splice(whole, start, track)
    [(_, joined)] = outbox.release(1.0, 1.0, 10)
    assert joined.start == 0.1 and tracks.unpack(joined.visemes) == pytest.approx(whole)


def voices_in(world):
    return [passage for passage in world.store.sounds.passages if not passage.is_ours]


def test_a_voice_crosses_relays_and_reaches_only_those_in_range(party, host, nats):  # noqa: F811
    nats()
    first, second = host(nats=nats.url), host(nats=nats.url)
    a, near, far = party.join(first.url), party.join(second.url), party.join(second.url)
    ada = a.spawn("Ada")
    near.spawn("Bob", position=(5, 0, 0)), far.spawn("Cy", position=(200, 0, 0))
    party.until(lambda: near.find("Ada") and far.find("Ada"))
    party.run(0.8)  # until the relay has seen where each stands
    ada.stream(play=False).feed(np.full(8000, 0.1))
    party.run(0.3)
    assert not voices_in(near)
    ada.stream(text="Hello there", play=True).feed(np.full(160_000, 0.1))
    party.until(lambda: voices_in(near) and near.find("Ada").speech == "Hello there")
    assert not voices_in(far)
    ada.say("")
    party.until(lambda: not voices_in(near))


def test_those_present_and_those_who_come_are_told_of_a_recording_with_voices(party, host, tmp_path):
    url, told = host().url, []
    a, b = party.join(url), party.join(url)
    a.spawn("Ada"), b.spawn("Bob")
    b.on(VoicesRecorded, lambda event: told.append((event.name, event.recording, event.avatar)))
    a.record(tmp_path / "quiet.rec")
    ada = party.until(lambda: b.find("Ada"))
    party.run(0.1)
    assert not told and not b.person(ada).recording
    recorder = a.record(tmp_path / "loud.rec", voices=True)
    party.until(lambda: told)
    late = party.join(url)
    party.until(lambda: [person.name for person in late.people if person.recording] == ["Ada"])
    recorder.close()
    party.until(lambda: len(told) == 2)
    assert told == [("Ada", True, ada), ("Ada", False, ada)]


def test_a_recording_has_voices_only_if_asked_however_long_its_steps_and_can_be_entered(compiled, tmp_path):
    pitches = np.repeat(300 + 100 * np.arange(8), 44_100)
    soundfile.write(tmp_path / "a.wav", 0.3 * np.sin(np.cumsum(pitches) * 2 * np.pi / 44_100), 44_100)
    with World() as world:
        world.record(tmp_path / "quiet.rec"), world.record(tmp_path / "loud.rec", voices=True)
        ada = world.spawn("Ada", autonomous=False)
        world.step(1)
        ada.say("", tmp_path / "a.wav", cues=[(0, 8, "aa")])
        for _ in range(3):
            world.step(3)
    quiet = Recording(tmp_path / "quiet.rec")
    quiet.close()
    assert not quiet.voice_records
    with Replay(tmp_path / "loud.rec") as replay:
        for moment, pitch in ((8.2, 1000), (1.2, 300), (6.2, 800)):
            replay.seek(moment)
            [passage] = voices_in(replay.world)
            start = replay.world.time - passage.began
            pcm = np.frombuffer(passage.open(start)(start + 0.2, start), "<i2")
            assert np.abs(np.fft.rfft(pcm, DECODED_RATE)).argmax() == pytest.approx(pitch, abs=5)


def test_a_line_from_a_voice_function_is_heard_by_another_player(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, _ = a.spawn("Ada"), b.spawn("Bob", position=(2, 0, 0))
    party.until(lambda: b.find("Ada"))
    ada.voice = lambda text: (0.3 * np.sin(np.arange(80_000) * 2 * np.pi * 500 / 16_000), 16_000)
    line = ada.say("Hello there.")
    party.until(lambda: voices_in(b) and b.find("Ada").speech == "Hello there.")
    party.run(0.3)
    sound = np.frombuffer(voices_in(b)[0].open(0.0)(0.2, 0.2), "<i2")
    assert np.abs(np.fft.rfft(sound, DECODED_RATE)).argmax() == pytest.approx(500, abs=10)
    line.stop()
    party.until(lambda: not voices_in(b) and b.find("Ada").speech is None)
