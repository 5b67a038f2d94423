"""Replication's figures, on loopback: python benchmarks/network.py [bytes] [relay] [models] [proxy] [phase]

`relay` and `models` need two idle cores: one for the relay, and one for its clients.
"""

import contextlib
import itertools
import math
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from crowding import load
from proxy import Proxy

from altiverse import Event, GestureEnded, GesturePlayed, Joined, ModelShared, Moved, Replay, StateChanged, World
from altiverse.net.client.socket import Admission
from altiverse.net.client.transfers import download, upload
from altiverse.net.protocol.files import name_of
from altiverse.net.protocol.messages import FileTicket
from altiverse.net.relay.hosting import HostedRelay
from altiverse.net.relay.settings import Settings
from altiverse.startup.loading import load_kernels
from skeleton.core.humanoid import BONES


def play(worlds, seconds, each=lambda: None, fps=30):
    """Step at the wall clock's pace. A frame that is late is caught up with, so that each is the same length."""
    began = time.monotonic()
    for frame in range(round(seconds * fps)):
        each()
        for world in worlds:
            world.step(1 / fps)
        time.sleep(max(began + (frame + 1) / fps - time.monotonic(), 0))


def measure_bytes(seconds=40):
    """Every mood at once, each from a world of its own, standing in a ring so that they have company to react to."""
    load_kernels()
    with contextlib.ExitStack() as stack:
        relay = stack.enter_context(HostedRelay(Settings(port=0)))
        names, avatars, proxies, worlds = [*World().library.moods, "circling", "wandering"], {}, {}, []
        for index, name in enumerate(names):
            proxies[name] = stack.enter_context(Proxy(relay.url))
            worlds.append(stack.enter_context(World(seed=index)))
            turn = index / len(names) * math.tau
            avatars[name] = worlds[-1].spawn(
                name, None, (4 * math.sin(turn), 0, 4 * math.cos(turn)), math.degrees(turn) + 180
            )
            worlds[-1].connect(proxies[name].url)
        play(worlds, 2)
        chance, walks = random.Random(1), []
        for name, avatar in avatars.items():
            avatar.set_mood(name if name in worlds[0].library.moods else "happy")

        def steer():
            turn = worlds[0].time * math.radians(120)
            avatars["circling"].move((1.4 * math.sin(turn), 0, 1.4 * math.cos(turn)))
            if not walks or walks[-1].done:
                walks.append(avatars["wandering"].walk_to((chance.uniform(-3, 3), 0, chance.uniform(-3, 3))))

        print("Bytes a second sent, with WebSocket framing and pings")
        for label, span in ((f"first {seconds} s, as names are spelt out", seconds), ("next minute", 60)):
            before = {name: proxy.sent for name, proxy in proxies.items()}
            play(worlds, span, steer)
            rates = {name: (proxy.sent - before[name]) / span for name, proxy in proxies.items()}
            circling, wandering = rates.pop("circling"), rates.pop("wandering")
            print(f"In the {label}")
            print(f"  walking in a circle at 120°/s {circling:.0f}, from place to place {wandering:.0f}")
            print("  standing:", ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items()))


def metric(url, name):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    found = re.search(rf"^{name} (\S+)", opener.open(url.replace("ws:", "http:") + "/metrics").read().decode(), re.M)
    return float(found[1]) if found else math.nan


def fetch_model(url, tickets, data, times):
    """The first ticket's holder uploads it, and then all the others fetch it at once."""
    admissions, stop = [Admission(url, ticket) for ticket in tickets], threading.Event()
    upload(admissions[0], name := name_of(data), data, stop)
    began = time.monotonic()
    with ThreadPoolExecutor(len(tickets)) as pool:
        whole = sum(pool.map(lambda admission: download(admission, name, stop) == data, admissions[1:]))
    times.put((whole, time.monotonic() - began))


def measure_relay(counts=(125, 500), seconds=8, fetching=0):
    data = random.Random(1).randbytes(10_000_000 if fetching else 0)
    standing = [ModelShared(name_of(data).digest, len(data))] if fetching else []
    for count in counts:
        command, marks = [sys.executable, "-m", "altiverse", "serve", "--port", "0"], []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as relay:
            url = re.search(r"ws://\S+", relay.stdout.readline())[0]

            times = multiprocessing.Queue()

            def mark(walkers, url=url, marks=marks, times=times):
                if fetching and not marks:  # in another process, so that it does not hold up the stamping
                    told = ((message for _, message in walker.messages()) for walker in walkers[: fetching + 1])
                    tickets = [next(each for each in own if isinstance(each, FileTicket)) for own in told]
                    multiprocessing.Process(target=fetch_model, args=(url, tickets, data, times), daemon=True).start()
                marks.append(
                    np.array([metric(url, "process_cpu_seconds_total"), time.process_time(), time.monotonic()])
                )

            def taken(url=url, times=times):
                """The clients stay until the fetching is over."""
                return -1 if fetching and times.empty() else metric(url, "altiverse_events_total")

            try:
                delays, lost, received = load(url, count, seconds, mark, taken, standing=standing)
                fetched = times.get(timeout=10) if fetching else None
            finally:
                relay.terminate()
        busy, ours, span = marks[1] - marks[0]
        median, tail = np.percentile(delays, [50, 99]) * 1000
        print(f"{count} clients in one space, each sending 11 events a second")
        if fetched:
            print(f"  {fetched[0]} of {fetching} fetched a 10 MB model meanwhile, the last after {fetched[1]:.1f} s")
        print(
            f"  {len(delays) / span:,.0f} deliveries a second: "
            f"median {median:.0f} ms, 99% within {tail:.0f} ms (target 100), {lost} lost"
        )
        print(
            f"  the relay used {busy / span:.0%} of a core and the clients {ours / span:.0%}; "
            f"each received {received / 1000:.0f} KB/s"
        )


def worst_bone(one, other):
    return max(math.dist(one.bone_position(bone), other.bone_position(bone)) for bone in BONES)


def rest_of(world, settled=2.0):
    """Returns a test of whether an avatar has for `settled` seconds played no gesture, changed no state and stood."""
    stirred, playing = {}, set()

    def note(event):
        if isinstance(event, GesturePlayed | GestureEnded):
            (playing.discard if event.closes else playing.add)((event.avatar, event.take))
        if isinstance(event, GesturePlayed | GestureEnded | StateChanged | Moved):
            stirred[event.avatar] = event.time

    world.on(Event, note)
    return lambda avatar: world.time > stirred.get(avatar, 0) + settled and all(avatar is not by for by, _ in playing)


def measure_proxy(seconds=24, resting=60):
    load_kernels()
    with (
        HostedRelay(Settings(port=0)) as relay,
        Proxy(relay.url, 0.15, 0.05) as up,
        Proxy(relay.url, 0.15, 0.05) as down,
        World(1) as a,
        World(2) as b,
        World(3) as late,
    ):
        a.connect(up.url)
        at_rest = rest_of(a)
        owners = [a.spawn("Plain", autonomous=False), a.spawn("Lively", position=(30, 0, 0))]
        play([b], 1.3)  # so that the two worlds' clocks differ
        b.connect(down.url)
        play([a, b], 3)
        replicas, logs, joins, paths = [b.find(owner.name) for owner in owners], ([], []), [], []
        for world, log in zip((a, b), logs, strict=True):
            world.on(GesturePlayed, lambda event, log=log: log.append((event.avatar.name, event.gesture)))
        b.on(Joined, joins.append)
        chance, cuts = random.Random(1), itertools.cycle([up, down])
        for beat in range(seconds // 2):
            for owner, home in zip(owners, (0, 30), strict=True):
                owner.play(chance.choice(["wave", "nod", "shrug", "clap", "bow"]))
                owner.set_mood(chance.choice(["happy", "sad", "angry"]), chance.uniform(0.3, 1))
                owner.walk_to((home + chance.uniform(-3, 3), 0, chance.uniform(-3, 3)))
            if beat % 3 == 1:
                next(cuts).cut(1.0)
            play([a, b], 2, lambda: paths.append([replica.position for replica in replicas]), fps=60)
        others = [a.spawn("Calm", position=(15, 0, 0)), a.spawn("Facing", position=(15, 0, 1.5), heading=180)]
        play([a, b], 10)
        late.connect(down.url)
        play([a, b, late], 2)
        gaps = {owner: [] for owner in (*owners, *others)}

        def compare():
            """At the same moment by the wall clock, so whatever an event sets moving shows the whole lag."""
            for owner, found in gaps.items():
                found.append([at_rest(owner), *(worst_bone(owner, world.find(owner.name)) for world in (b, late))])

        play([a, b, late], resting, compare, fps=15)
        print("Owner and replica each behind 150 ± 50 ms, with a 1 s cut of one or the other every 6 s")
        print(
            f"  the longest step in a frame at 60 a second: "
            f"{np.linalg.norm(np.diff(paths, axis=0), axis=2).max() * 100:.1f} cm"
        )
        for owner, replica in zip(owners, replicas, strict=True):
            played, shown = ([gesture for name, gesture in log if name == owner.name] for log in logs)
            moods = max(abs(owner.moods.get(mood, 0) - replica.moods.get(mood, 0)) for mood in a.library.moods)
            print(
                f"  {owner.name}: {len(played)} gestures, {len(shown)} shown, "
                f"same order: {played[: len(shown)] == shown}; a mood's error at rest: {moods:.3f}"
            )
        print(f"  joined again: {len(joins) - len(others)}")
        print(f"The worst bone's error in cm, over {resting} s of standing (target 1 at rest)")
        for owner, found in gaps.items():
            rest, *errors = np.array(found).T
            for who, error in zip(("replica", "late joiner"), np.array(errors) * 100, strict=True):
                calm = error[rest > 0] if rest.any() else np.full(1, math.nan)
                print(
                    f"  {owner.name}, {who}: at rest ({rest.mean():.0%} of the time) median {np.median(calm):.2f}, "
                    f"{np.mean(calm <= 1):.1%} within 1, at most {calm.max():.2f}; "
                    f"at any time median {np.median(error):.2f}, {np.mean(error <= 1):.0%} within 1"
                )


def bones_of(world):
    return {avatar.name: np.array([avatar.bone_position(bone) for bone in BONES]) for avatar in world.avatars}


def print_gaps(title, pairs):
    print(title)
    for name in ("walking", "running", "circling", "dancing"):
        gaps = [100 * np.linalg.norm(one[name] - other[name], axis=1).max() for one, other in pairs]
        print(f"  {name}: median {np.median(gaps):.1f} cm, 95% {np.percentile(gaps, 95):.1f}, worst {max(gaps):.1f}")


def measure_phase(joiners=10, seeks=60):
    """The worst bone: of late joiners against an early one, and of seeks against a replay that is played through."""
    load_kernels()
    with tempfile.TemporaryDirectory() as folder, HostedRelay(Settings(port=0)) as relay:
        with World() as owner, World() as early:
            owner.record(path := f"{folder}/troupe.rec")
            owner.connect(relay.url), early.connect(relay.url)
            for name, velocity in (("walking", (0, 0, 1.3)), ("running", (3.1, 0, 0)), ("dancing", (0, 0, 0))):
                owner.spawn(name, autonomous=False).move(velocity)
            owner.find("dancing").play("dance", loop=True)
            circling, pairs = owner.spawn("circling", autonomous=False), []

            def run(seconds, *late, watched=False):
                """Each frame is as long as it took, as in a game."""
                end = owner.time + seconds
                while owner.time < end:
                    circling.move((math.cos(owner.time), 0, math.sin(owner.time)))
                    dt = time.monotonic() - began - owner.time
                    for world in (owner, early, *late):
                        world.step(dt)
                    if watched:
                        pairs.append((bones_of(early), bones_of(*late)))
                    time.sleep(1 / 60)

            latecomers, began = [World() for _ in range(joiners)], time.monotonic()
            for late in latecomers:
                with late:
                    run(0.7)
                    late.connect(relay.url)
                    while len(late.avatars) < 4:
                        run(0.01, late)
                    run(1, late)
                    run(1, late, watched=True)
        print_gaps("a late joiner, in its second second", pairs)
        with Replay(path) as replay:
            played, pairs = [], []
            while not replay.finished:
                played.append(bones_of(replay.world))
                replay.step(1 / 30)
            for frame in sorted(random.Random(1).sample(range(30, len(played)), seeks), reverse=True):
                replay.seek(frame / 30)
                pairs.append((played[frame], bones_of(replay.world)))
        print_gaps("a seek", pairs)


if __name__ == "__main__":
    parts = {
        "bytes": measure_bytes,
        "relay": measure_relay,
        "models": partial(measure_relay, [500], seconds=16, fetching=20),
        "proxy": measure_proxy,
        "phase": measure_phase,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
