"""Runs the stages of a pose in order. `BodySystem` lists the built-in ones."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from altiverse.errors import AltiverseError, unknown


class PoseStage(NamedTuple):
    """`run(now, dt)` works on `store.posture` for `store.avatar_rows`.

    Stages that share a kernel each name their `part` of it as a bit. Neighbours then cost one `run(now, dt, parts)`.
    """

    name: str
    run: Callable[..., None]
    part: int = 0


def _fused(stages: Iterable[PoseStage]) -> list[PoseStage]:
    calls: list[PoseStage] = []
    for stage in stages:
        if calls and stage.part and stage.run == calls[-1].run:
            stage = stage._replace(part=stage.part | calls.pop().part)
        calls.append(stage)
    return calls


class Pipeline:
    def __init__(self, *stages: PoseStage) -> None:
        self.stages = list(stages)
        self._calls = self._built_in_calls = _fused(stages)
        self._follows: dict[str, str] = {}  # the stage that each was put after

    @property
    def names(self) -> list[str]:
        return [stage.name for stage in self.stages]

    def insert(self, stage: PoseStage, beside: str, after: bool) -> None:
        """Several that ask for one place run in the order in which they asked."""
        names = self.names
        if stage.name in names:
            raise AltiverseError(f'there is a pose stage "{stage.name}" already')
        if beside not in names:
            raise unknown("pose stage", beside, names)
        index = names.index(beside)
        if after:
            self._follows[stage.name] = beside
            start, index = index, index + 1
            while index < len(names) and self._follows.get(names[index]) in names[start:index]:
                index += 1
        self.stages.insert(index, stage)
        self._calls = _fused(self.stages)

    def remove(self, name: str) -> None:
        self._follows.pop(name, None)
        self.stages = [stage for stage in self.stages if stage.name != name]
        self._calls = _fused(self.stages)

    def run(self, now: float, dt: float, built_in_only: bool = False) -> None:
        for _, run, parts in self._built_in_calls if built_in_only else self._calls:
            if parts:
                run(now, dt, parts)
            else:
                run(now, dt)
