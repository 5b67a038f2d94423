"""Voices' figures, on loopback: python benchmarks/voice.py [latency] [network] [cost] [relay]

The listener is a game with no window, whose sound goes to a file through OpenAL's wave writer. The speakers say
the CMU ARCTIC sentences of the public test data. `relay` needs two idle cores.
"""

import contextlib
import functools
import gc
import math
import multiprocessing
import os
import re
import selectors
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import soundfile
from crowding import Walker, masked
from network import metric
from proxy import Proxy
from scipy.signal import resample_poly

from altiverse import World
from altiverse.net.protocol.messages import Ping, Update, VoiceFrames, VoicesTaken, pack, relay_clock
from altiverse.net.protocol.opus import VoiceEncoder
from altiverse.startup.loading import load_kernels

DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
RATE, OUTPUT_RATE, CHUNK = 16_000, 48_000, 0.02
PROCESSES = multiprocessing.get_context("spawn")


def sentences(count):
    paths = sorted((DATA / "speech" / "arctic").glob("slt*.wav"))[:count]
    if not paths:
        sys.exit(f"this needs the public test data in {DATA}: see docs/contributing.md")
    return [(soundfile.read(path, dtype="float32")[0], path.with_suffix(".txt").read_text()) for path in paths]


@contextlib.contextmanager
def serving():
    command = [sys.executable, "-m", "altiverse", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as relay:
        try:
            yield re.search(r"ws://\S+", relay.stdout.readline())[0]
        finally:
            relay.terminate()


def frames(until):
    """The length of each, at 60 a second."""
    last = time.monotonic()
    while not until():
        time.sleep(max(last + 1 / 60 - time.monotonic(), 0))
        dt, last = time.monotonic() - last, time.monotonic()
        yield dt


def speak(url, count, orders):
    """The speakers' game. An order is a kind of speech, its samples, and when to begin."""

    def capture(streams, samples, began):
        size = round(CHUNK * RATE)
        for start in range(0, len(samples), size):
            time.sleep(max(began + (start + size) / RATE - time.monotonic(), 0))
            for index, stream in enumerate(streams):
                stream.feed(np.take(samples, np.arange(start, start + size) + index * 20_000, mode="wrap"))

    with World() as world, tempfile.TemporaryDirectory() as folder:
        avatars = [world.spawn(f"Speaker {at}", position=(at * 0.7, 0, 2), autonomous=False) for at in range(count)]
        avatars[0].stream().stop()  # loads the recogniser
        world.step(0)
        world.connect(url)
        for dt in frames(lambda: False):
            world.step(dt)
            if orders.empty():
                continue
            kind, samples, began = orders.get()
            if kind in ("microphone", "played"):
                streams = [world.voice.stream(avatar.row, RATE, kind=kind) for avatar in avatars]
                threading.Thread(target=capture, args=(streams, samples, began), daemon=True).start()
            elif kind == "recording":
                soundfile.write(path := Path(folder, "speech.wav"), samples, RATE)
                avatars[0].say("", path, cues=[(0, len(samples) / RATE, "aa")])
            else:
                return


class Listener:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._file, settings = Path(self._folder.name, "speakers.wav"), Path(self._folder.name, "alsoft.ini")
        general = f"frequency={OUTPUT_RATE}\nchannels=stereo\nsample-type=int16"
        settings.write_text(f"[general]\n{general}\n[wave]\nfile={self._file}\n")
        os.environ |= {"ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": str(settings)}
        from ursina import Audio, Ursina, camera

        from altiverse.engine import Stage

        load_kernels()
        self.app, self.stage = Ursina(window_type="none"), Stage()
        Audio.volume_multiplier, camera.world_position = 1, (0, 1.6, 0)
        self.stage.world.spawn("Listener", autonomous=False)
        self._lead = -math.inf  # of the file's clock over the wall's

    def run(self, seconds, each=lambda: None):
        """Returns the CPU seconds of each frame."""
        end, costs = time.monotonic() + seconds, []
        for _ in frames(lambda: time.monotonic() > end):
            began = time.thread_time()
            self.app.step()
            costs.append(time.thread_time() - began)
            each()
            self._lead = max(self._lead, self._file.stat().st_size / 4 / OUTPUT_RATE - time.monotonic())
        return np.array(costs)

    def heard(self, start, end):
        """In mono at RATE, between two readings of the wall clock."""
        data = self._file.read_bytes()
        first, last = (data.index(b"data") + 8 + 4 * round((at + self._lead) * OUTPUT_RATE) for at in (start, end))
        data = data[first:last]
        return resample_poly(np.frombuffer(data[: len(data) // 4 * 4], "<i2").reshape(-1, 2).sum(1) / 32768, 1, 3)

    @contextlib.contextmanager
    def with_speakers(self, url, own_url, count=1):
        world, orders = self.stage.world, PROCESSES.Queue()
        (process := PROCESSES.Process(target=speak, args=(url, count, orders))).start()
        try:
            world.connect(own_url)
            while len(world.avatars) <= count:
                assert process.is_alive()
                self.run(0.5)
            self.run(2)
            yield orders
        finally:
            orders.put(("leave", None, None))
            process.join()
            world.connection.close()


listener = functools.cache(Listener)


def measure_latency(count=12, kinds=("microphone", "played")):
    """A spoken vowel, once a second, fed 20 ms at a time as a microphone gives them."""
    second = np.zeros(RATE, np.float32)
    second[8000:9920] = sentences(1)[0][0][3520:5440]
    samples = np.tile(second, count)
    with serving() as url, listener().with_speakers(url, url) as orders:
        for kind in kinds:
            time_bursts(orders, kind, samples, count)
            time_sentences(orders, kind)


def time_sentences(orders, kind, count=5):
    """For each, the shift at which the listener's jaw best matches the loudness of what is heard."""
    game, lags = listener(), []
    speaker = game.stage.world.find("Speaker 0")
    for samples, _ in sentences(count):
        jaw, seconds = [], len(samples) / RATE + 0.6
        orders.put((kind, samples, began := time.monotonic() + 0.3))
        game.run(seconds + 0.6, lambda jaw=jaw: jaw.append((time.monotonic(), speaker.muscles["jawOpen"])))
        heard = game.heard(began, began + seconds)
        loudness = np.abs(heard[: len(heard) // 80 * 80]).reshape(-1, 80).mean(1)
        times, shifts = began + (np.arange(len(loudness)) + 0.5) * 80 / RATE, np.arange(-200, 205, 5)
        matches = [np.corrcoef(loudness, np.interp(times + shift / 1000, *np.array(jaw).T))[0, 1] for shift in shifts]
        lags.append(shifts[np.argmax(matches)])
    print(f"  in sentences it lags by {np.median(lags):+.0f} ms, from {min(lags):+.0f} to {max(lags):+.0f}")


def time_bursts(orders, kind, samples, count):
    game, jaw = listener(), []
    speaker = game.stage.world.find("Speaker 0")
    orders.put((kind, samples, began := time.monotonic() + 0.5))
    game.run(count + 1.5, lambda: jaw.append((time.monotonic() - began, speaker.muscles["jawOpen"])))
    heard, (shown, jaw) = np.abs(game.heard(began, began + count + 0.5)), np.array(jaw).T
    delays, gaps = [], []
    for second in range(count):
        loud = np.flatnonzero(heard[round((second + 0.5) * RATE) : round((second + 1.5) * RATE)] > 0.02) / RATE
        now = (shown > second + 0.5) & (shown < second + 1.5)
        if len(loud):
            opened = shown[now][jaw[now] >= jaw[now].max() / 2] - second - 0.5
            delays.append(1000 * loud[0])
            gaps.append(1000 * (opened[0] - loud[0]))
    if not delays:
        sys.exit("nothing was heard in time: is the machine busy?")
    print(f"Mouth to ear, from a {'played stream' if kind == 'played' else kind}, for {len(delays)} of {count} sounds")
    print(f"  median {np.median(delays):.0f} ms, worst {max(delays):.0f}")
    print(
        f"  the jaw is half open {np.median(gaps):+.0f} ms after the sound, from {min(gaps):+.0f} to {max(gaps):+.0f}"
    )


def word_errors(samples, text):
    """The share of the words that pocketsphinx gets wrong, by their edit distance."""
    from pocketsphinx import Decoder

    decoder = Decoder(loglevel="FATAL")
    decoder.start_utt()
    dithered = samples / np.abs(samples).max() * 20_000 + np.random.default_rng(0).normal(0, 3, len(samples))
    decoder.process_raw(dithered.astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
    said, found = re.findall(r"[a-z']+", text.lower()), decoder.hyp().hypstr.split()
    row = list(range(len(found) + 1))
    for index, word in enumerate(said, 1):
        above, row = row, [index]
        for at, other in enumerate(found):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
    return row[-1] / len(said)


def measure_network(count=8):
    """The listener is behind a proxy that delays each way by 150 ± 50 ms."""
    parts = sentences(count)
    samples, text = np.concatenate([sound for sound, _ in parts]), " ".join(line for _, line in parts)
    seconds, game, takes = len(samples) / RATE, listener(), {}
    with serving() as url, Proxy(url, 0.15, 0.05) as proxy, game.with_speakers(url, proxy.url) as orders:
        for kind, cut in (("recording", 0), ("microphone", 0), ("microphone", 1)):
            orders.put((kind, samples, began := time.monotonic() + 0.2))
            game.run(seconds / 2)
            if cut:
                proxy.cut(cut)
            game.run(seconds / 2 + 2)
            takes[f"a {kind}{', with the line cut for 1 s' * cut}"] = game.heard(began, began + seconds + 1.5)
    print(f"Words that a recogniser gets wrong, of {len(text.split())} in {seconds:.0f} s, through 150 ± 50 ms")
    print(f"  the original: {word_errors(samples, text):.0%}")
    for name, heard in takes.items():
        silent = np.diff(np.flatnonzero(np.abs(heard) > 2e-4)).max() / RATE
        print(f"  {name}: {word_errors(heard, text):.0%}; its longest silence is {silent:.2f} s")


def measure_cost(count=8, seconds=8):
    samples, game, voices = np.concatenate([sound for sound, _ in sentences(4)]), listener(), []

    def spent():
        began, costs = time.process_time(), game.run(seconds, lambda: voices.append(len(game.stage.sound._voices)))
        return np.array([costs.sum(), time.process_time() - began]) / len(costs) * 1000, len(costs) / seconds

    with serving() as url, game.with_speakers(url, url, count) as orders:
        quiet, _ = spent()
        orders.put(("microphone", samples, time.monotonic()))
        game.run(2)
        voices.clear()
        loud, rate = spent()
    frame, whole = loud - quiet
    print(f"{np.mean(voices):.1f} microphones heard at once, at {rate:.0f} frames a second, with their lips")
    print(f"  add {frame:.2f} ms to a frame of {quiet[0]:.2f}, and {whole - frame:.2f} ms in other threads")


def measure_relay(count=200, speaking=20, seconds=8, warm_up=8):
    """All stand 2 m apart, and walk and gesture as in network.py."""
    encoder, sound = VoiceEncoder(RATE), (np.concatenate([s for s, _ in sentences(2)]) * 32767).astype(np.int16)
    opus = [encoder.encode(sound[at : at + 320]) for at in range(0, len(sound) - 320, 320)]
    steps, side = round((warm_up + seconds) / CHUNK), math.ceil(math.sqrt(count))
    walkers = [Walker(index, side, steps // 5 + 1) for index in range(count)]
    speakers, selector = walkers[:: count // speaking], selectors.DefaultSelector()
    taken, spoken, marks = masked(pack(VoicesTaken(2**40))), {}, []  # they read nothing until afterwards
    with serving() as url:
        for walker in walkers:
            walker.connect(url)
            selector.register(walker.socket, selectors.EVENT_READ, walker)
            for other in walkers[: walkers.index(walker)] if walkers.index(walker) % 50 == 0 else ():
                other.socket.sendall(masked(pack(Ping())))
        gc.disable()
        start = time.monotonic()
        for step in range(steps + 50):
            if step in (round(warm_up / CHUNK), steps):
                marks.append(np.array([metric(url, "process_cpu_seconds_total"), time.monotonic()]))
            while True:
                for key, _ in selector.select(max(start + step * CHUNK - time.monotonic(), 0)):
                    key.data.chunks.append((time.monotonic(), key.fileobj.recv(1 << 17)))
                if time.monotonic() >= start + step * CHUNK:
                    break
            for walker in speakers if step < steps else ():
                frame = [opus[step % len(opus)]]
                part = VoiceFrames(walker.id, 1, step, relay_clock(), frame, 2 * step, bytes(6), None, True)
                spoken[walker.id, step] = time.monotonic()
                walker.socket.sendall(masked(pack(part)))
            for walker in walkers[step % 5 :: 5]:
                data, events = walker.script[step // 5] if step < steps else (b"", 0)
                walker.sent_at += [time.monotonic()] * events
                walker.socket.sendall(data + taken * (step // 5 % 2))
        gc.enable()
    sent_at, voices, events, lost = {walker.id: walker.sent_at for walker in walkers}, [], [], 0
    for walker in walkers:
        latest = {}
        for arrived, message in walker.messages():
            if isinstance(message, VoiceFrames) and (at := spoken[message.id, message.first]) >= marks[0][1]:
                voices.append(arrived - at)
                gap, latest[message.id] = message.first - latest.get(message.id, message.first - 1) - 1, message.first
                lost += gap * (gap < 50)  # a longer one was out of range
            elif isinstance(message, Update) and arrived >= marks[0][1]:
                events += (arrived - sent_at[message.id][entry.sequence] for entry in message.entries)
        walker.socket.close()
    busy, span = marks[1] - marks[0]
    print(f"{count} clients in one space, {speaking} of them speaking: the relay used {busy / span:.0%} of a core")
    for name, delays in (("frames of voice", voices), ("events", events)):
        median, tail = np.percentile(delays, [50, 99]) * 1000
        print(f"  {len(delays) / span:,.0f} {name} a second: median {median:.0f} ms, 99% within {tail:.0f} ms")
    print(f"  {lost} frames of voice were dropped; each is {np.mean([len(frame) for frame in opus]):.0f} bytes of Opus")


if __name__ == "__main__":
    parts = {"latency": measure_latency, "network": measure_network, "cost": measure_cost, "relay": measure_relay}
    for name in sys.argv[1:] or parts:
        parts[name]()
