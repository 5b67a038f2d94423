"""What loading a definition gives."""

from typing import TYPE_CHECKING

from hfusm.statechart import Statechart

if TYPE_CHECKING:
    from hfusm.runtime.run import Run


class Machine(Statechart):
    """A statechart that can be started."""

    def start(self, count: int = 1, seed: int = 0) -> "Run":
        """Make `count` independent instances."""
        from hfusm.runtime.run import Run  # brings in numba, which checking a file does not need

        return Run(self, count, seed)
