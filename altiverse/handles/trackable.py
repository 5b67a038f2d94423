"""An avatar's calls that bring a tracker's motion in, and send its own out."""

from abc import ABC, abstractmethod

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from altiverse.tracking.broadcast import VmcBroadcast
from altiverse.tracking.protocols import PROTOCOLS
from altiverse.tracking.tracker import FaceTracker


class Trackable(Guarded, ABC, advice={"tracker": "call `track`, or close it"}):
    _tracker: FaceTracker | None = None

    @property
    @abstractmethod
    def row(self) -> int: ...

    @property
    @abstractmethod
    def _own_row(self) -> int: ...

    @property
    def tracker(self) -> FaceTracker | None:
        return None if self._tracker is None or self._tracker.closed else self._tracker

    def track(
        self,
        protocol: str,
        port: int | None = None,
        host: str = "127.0.0.1",
        phone: str | None = None,
        moods: bool = False,
    ) -> FaceTracker:
        """Follow "vmc", "ifacialmocap" or "livelink", in place of any earlier tracker. A `port` of 0 picks one.

        It listens on `host`: "0.0.0.0" lets a phone in. `phone` is the address at which iFacialMocap is asked to begin.
        """
        _, moods = self._own_row, checks.flag("moods", moods)
        if checks.choice("protocol", protocol, PROTOCOLS) != "ifacialmocap" and phone is not None:
            raise AltiverseError("only iFacialMocap is asked to begin: give the sender this machine's address")
        port = PROTOCOLS[protocol].port if port is None else checks.whole_number("port", port)
        if (earlier := self.tracker) and earlier.port == port:
            earlier.close()
        tracker = FaceTracker(self, protocol, port, host, phone)
        if earlier:
            earlier.close()
        try:
            tracker.moods = moods
        except AltiverseError:
            tracker.close()
            raise
        self._tracker = tracker
        return tracker

    def broadcast(
        self, protocol: str, host: str = "127.0.0.1", port: int = 39539, shapes: str = "arkit"
    ) -> VmcBroadcast:
        """Send its bones and face by "vmc" until closed. `shapes` is "vrm" for a model without the 52 muscles."""
        _ = self.row, checks.choice("protocol", protocol, ("vmc",))
        return VmcBroadcast(self, host, port, checks.choice("set of shapes", shapes, ("arkit", "vrm")))
