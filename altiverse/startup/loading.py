"""The warm start, and the way into a cold one."""

import threading
from collections.abc import Callable

from altiverse.startup.plan import Plan

WORLD_REHEARSAL = "altiverse.warmup"
begun: set[str] = set()  # a rehearsal makes a World of its own, which must not begin another
_one_at_a_time = threading.RLock()


def load_kernels(rehearsal: str = WORLD_REHEARSAL, meanwhile: Callable[[], object] = lambda: None) -> bool:
    """Load every kernel that `rehearsal` calls, once a process. True if some had to be compiled first.

    `meanwhile` is work for this process while others compile.
    """
    with _one_at_a_time:
        if rehearsal in begun:
            return False
        begun.add(rehearsal)
        try:
            plan = Plan.of(rehearsal)
            if (ready := plan.load()) and all(ready.values()):
                return False
            from altiverse.startup.compiling import compile_kernels  # a warm start is spared its imports

            return compile_kernels(rehearsal, plan, meanwhile)
        except BaseException:
            begun.discard(rehearsal)
            raise
