"""Behaviour written as a generator, which yields what it waits for."""

from collections.abc import Callable, Generator

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.playing import Playing
from altiverse.world import World

Steps = Generator[float | Playing, None, None]  # yields seconds, or something under way
TICK = 0.1  # seconds between an actor's decisions
_ROUNDING = 1e-6


class Routine(Playing):
    """Runs steps, each time that it is advanced, as far as they can go.

    Something awaited that fails is raised at its `yield` as an AltiverseError. Uncaught, that fails the routine.
    """

    def __init__(self, world: World, name: str, steps: Steps) -> None:
        super().__init__(name, self._abandon)
        self._world = checks.instance("world", world, World)
        if not isinstance(steps, Generator):
            raise AltiverseError(f"steps must come from a function that yields, and {steps!r:.80} does not")
        self._steps = steps
        self._awaited: Playing | None = None
        self._until = 0.0

    def advance(self) -> None:
        while not self.done and self._world.time + _ROUNDING >= self._until:
            awaited = self._awaited
            if awaited is not None and not awaited.done:
                return
            self._awaited = None
            try:
                failure = AltiverseError(awaited.reason) if awaited is not None and awaited.failed else None
                step = next(self._steps) if failure is None else self._steps.throw(failure)
            except StopIteration:
                self.end()
            except AltiverseError as error:
                self.end("failed", str(error))
            except Exception as error:
                self.end("failed", repr(error))
                raise
            else:
                if isinstance(step, Playing):
                    self._awaited = step
                else:
                    self._until = self._world.time + max(step, TICK)

    def _abandon(self) -> None:
        # An avatar that has left, or has another owner now, refuses the calls that would tidy up after it.
        for tidy in (self._awaited.stop if self._awaited else None, self._steps.close):
            try:
                if tidy is not None:
                    tidy()
            except AltiverseError:
                continue


def until(condition: Callable[[], object], seconds: float) -> Steps:
    """Wait for a condition, but no longer than `seconds`."""
    for _ in range(round(seconds / TICK)):
        if condition():
            return
        yield TICK
