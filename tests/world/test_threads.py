"""Threads share a step's rows, change no result, and leave nothing behind."""

import os
import threading
import time
from types import SimpleNamespace

import numba
import numpy as np
import pytest

from altiverse import AltiverseError, World
from altiverse_kernels import thread_choice
from altiverse_kernels.threads import scratch, split_kernel, stop_threads, usable_cores, use_threads, worthwhile_threads
from tests.worlds import heard, run

MOODS = ("happy", "sad", "angry", "fear", "bored", "shy", "confident")


@split_kernel
def _tally(rows, counts, places):
    own = scratch((4,), np.int64)
    for row in rows:
        counts[row] += 1
        places[row] = own.ctypes.data


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("altiverse-rows")]


def crowd(threads, count=50):
    world = World(seed=3, threads=threads)
    for index in range(count):
        avatar = world.spawn(f"{index}", position=(index % 7 * 1.5, 0, index // 7 * 1.5))
        avatar.set_mood(MOODS[index % len(MOODS)], 0.9)
        avatar.look_at(world.avatars[index - 1] if index else (0, 1, 3))
        if index % 2:
            avatar.move((0.9, 0, 0.4))
        if index % 3 == 0:
            avatar.play("wave")
        if index % 5 == 0:
            avatar.reach("left", np.add(avatar.position, (0, 1.2, 0.5)))
    return world


@pytest.fixture(autouse=True)
def _no_workers():
    stop_threads()
    yield
    stop_threads()


def test_each_row_is_done_once_and_workers_take_their_share():
    use_threads(3)
    rows, counts, places = np.arange(50_003, dtype=np.int32), np.zeros(50_003, np.int64), np.zeros(50_003, np.uint64)
    rounds, deadline = 0, time.monotonic() + 60
    while rounds < 200 or len(np.unique(places)) < 2:  # each thread has its own scratch
        assert time.monotonic() < deadline
        _tally(rows, counts, places)
        rounds += 1
    assert (counts == rounds).all()
    if numba.config.BOUNDSCHECK:  # which the run under Wine goes without
        with pytest.raises(IndexError):
            _tally(rows + 1, counts, places)
    _tally(rows, counts, places)


def test_events_and_poses_are_the_same_on_any_number_of_threads():
    results = []
    for threads in (1, 3):
        with crowd(threads) as world:
            events = heard(world)
            run(world, 2)
            assert len(workers()) == threads - 1
            store, model = world.store, world.store.models[0]
            palettes = np.zeros((50, model.joint_count, 3, 4), np.float32)
            world.body.poser.write_palettes(store.avatar_rows, model, palettes)
            results.append((list(map(repr, events)), palettes.tobytes(), world.body.head.faces.signals.tobytes()))
        assert not workers()
    assert len(results[0][0]) > 100 and results[0] == results[1]


def test_by_default_only_a_crowd_has_threads():
    with crowd(None, 3) as world:
        world.step(0.1)
        assert not workers()
    assert worthwhile_threads(199) == 1 and worthwhile_threads(10_000) == min(usable_cores(), 4)


def test_the_default_goes_without_threads_while_the_machine_is_busy(monkeypatch):
    clocks, choice = np.zeros(2), thread_choice.ThreadChoice()
    monkeypatch.setattr(
        thread_choice, "time", SimpleNamespace(perf_counter=lambda: clocks[0], thread_time=lambda: clocks[1])
    )
    monkeypatch.setattr(thread_choice, "worthwhile_threads", lambda rows: 2)

    def counts(running):
        for _ in range(1000):
            yield choice.begin_step(1000)
            clocks[:] += 0.01, 0.01 * running
            choice.end_step()

    assert set(counts(0.95)) == {2}
    assert list(counts(0.5)).count(1) > 900
    assert set(list(counts(0.95))[-400:]) == {2}


def test_a_world_goes_on_when_another_closes_and_in_a_forked_child():
    with crowd(2, 2) as world:
        world.step(0.1)
        World().close()
        world.step(0.1)
        assert len(workers()) == 1
        if hasattr(os, "fork"):
            if (child := os.fork()) == 0:
                try:
                    world.step(0.1)
                    os._exit(len(workers()))
                finally:
                    os._exit(9)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1


@pytest.mark.parametrize("threads", [0, -1, 17, 1.5, "2", True])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(AltiverseError, match="threads must be"):
        World(threads=threads)
