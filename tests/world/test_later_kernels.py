"""A first start begins without the kernels in `LATER`. Whatever leads to one must ask for them all beforehand."""

import sys
import threading

import pytest

from altiverse import World, warmup
from altiverse.app.lounge import furnish, invite
from altiverse.startup import loading


@pytest.fixture
def calls(monkeypatch):
    """Each later kernel that is called, and whether they had been asked for by then."""
    loading.load_kernels()
    calls = set()
    monkeypatch.setattr(loading, "_all_needed", threading.Event())

    def spy_on(kernel):
        return lambda *arguments: calls.add((kernel.__name__, loading._all_needed.is_set())) or kernel(*arguments)

    for module in [module for name, module in sys.modules.items() if name.startswith("altiverse.")]:
        for kernel in warmup.LATER:
            if vars(module).get(kernel.__name__) is kernel:
                monkeypatch.setattr(module, kernel.__name__, spy_on(kernel))
    return calls


def play(world, ada):
    bo = world.spawn("Bo", position=(1, 0, 1))
    for deed in (
        lambda: ada.walk_to((2, 0, -1)),
        lambda: (bo.walk_to(ada), world.is_clear((0, 1, 0), (3, 1, 0)), world.has_way(ada, (-2, 0, 0))),
        lambda: (ada.jump(), world.place_to_stand(ada, (0, 0, 1))),
        lambda: (ada.hit((0, 1, 2)), bo.fall()),
        bo.get_up,
    ):
        deed()
        for _ in range(8):
            world.step(0.2)


@pytest.mark.parametrize("lounge", [False, True])
def test_a_game_with_no_level_calls_none(calls, lounge):
    with World() as world:
        ada = world.spawn("Ada")
        if lounge:
            furnish(world)
            invite(world)
        play(world, ada)
    assert not calls and not loading._all_needed.is_set()


def test_a_level_asks_for_them_with_its_first_solid(calls):
    with World() as world:
        ada = world.spawn("Ada")
        world.store.level.add_box((0, -0.5, 0), (20, 1, 20))
        play(world, ada)
    assert len(calls) > 3 and all(asked for _, asked in calls)


def test_springs_and_clips_ask_for_them_as_they_are_loaded(calls, data):
    with World() as world:
        world.load_model(data / "avatars" / "vrm0_godette.vrm")
        assert loading._all_needed.is_set()
        loading._all_needed.clear()
        world.load_clips(data / "motion" / "pymo_walk.bvh")
        assert loading._all_needed.is_set()
