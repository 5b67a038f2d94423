"""The warm start, and the way into a cold one."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from altiverse.startup.plan import Plan

if TYPE_CHECKING:
    from altiverse.startup.compiling import ColdStart

WORLD_REHEARSAL = "altiverse.warmup"
begun: set[str] = set()  # a rehearsal makes a World of its own, which must not begin another
# Each draws the share that is done and the seconds that it took, and returns False if it has no window for that.
screens: list[Callable[[float, float], bool]] = []
_unfinished: list["ColdStart"] = []  # their workers go on behind the game
_all_needed = threading.Event()
_one_at_a_time = threading.RLock()


def load_kernels(rehearsal: str = WORLD_REHEARSAL, meanwhile: Callable[[], object] = lambda: None) -> bool:
    """Load every kernel that `rehearsal` calls, once a process. True if some had to be compiled first.

    `meanwhile` is work for this process while others compile. If somebody is waiting at a window, those in the
    rehearsal's `LATER` are left to compile behind the game, and further calls take them up.
    """
    with _one_at_a_time:
        if rehearsal in begun:
            if _unfinished:
                _unfinished[:] = [start for start in _unfinished if not start.catch_up()]
            return False
        begun.add(rehearsal)
        try:
            plan = Plan.of(rehearsal)
            if (ready := plan.load()) and all(ready.values()):
                return False
            from altiverse.startup.compiling import ColdStart  # a warm start is spared its imports

            start = ColdStart(rehearsal, plan, screens)
            if not start.run(meanwhile, whole=_all_needed.is_set()):
                _unfinished.append(start)
            return start.compiled
        except BaseException:
            begun.discard(rehearsal)
            raise


def need_all_kernels() -> None:
    """Call this on loading what a kernel in `LATER` works on, so that any wait comes now and not at its first use."""
    with _one_at_a_time:
        _all_needed.set()
        while _unfinished:
            _unfinished.pop().finish()
