"""Compiles and generates everything ahead of play, so that nothing stalls a game half-way."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba.core import event

from altiverse.world import World

Progress = Callable[[str], None]


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, compiling: Any) -> None:
        function = compiling.data["dispatcher"].py_func
        if function.__module__.partition(".")[0] in ("altiverse", "hfusm", "skeleton", "face"):
            self._progress(f"{function.__module__}.{function.__name__}")

    def on_end(self, compiling: Any) -> None:
        pass


@contextlib.contextmanager
def announcing(progress: Progress) -> Iterator[None]:
    """Call `progress` with the name of each kernel that has to be compiled, rather than loaded from the cache."""
    with event.install_listener("numba:compile", _Announcer(progress)):
        yield


def rehearse() -> None:
    """Run a small world through everything that has a kernel."""
    with World() as world:
        ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 2))
        world.ground = lambda x, z: 0.0
        world.add_item("cursed_skull", (1, 0, 0))
        world.mind.mover.warm_up()
        ada.set_mood("happy", target=bob)
        ada.walk_to((0, 0, 4))
        ada.play("wave")
        ada.say("Hello")
        bob.reach("left", ada)
        bob.look_at(ada)
        world.step(0.2)
        rows, model = world.cast.avatar_rows, world.cast.models[0]
        # Strided, like the engine's views into its texture.
        texels = np.zeros((len(rows), model.joint_count * 12 + 100), np.float32)
        world.body.poser.write_palettes(rows, model, texels[:, :-100].reshape(len(rows), -1, 3, 4))
        world.body.head.write_morphs(rows, model, texels[:, -96:].reshape(len(rows), -1, 2))
