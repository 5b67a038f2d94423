"""What a relay counts. Prometheus's library is loaded only to show it, so that a shipped game can go without."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

_GAUGES = {
    "clients": "Games that are connected",
    "brains": "Programs connected through the JSON interface",
    "spaces": "Spaces in use",
    "residents": "Avatars and items in those spaces",
    "peers": "Other relays heard through NATS",
}
_TICK_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0)  # seconds


class Metrics:
    def __init__(self) -> None:
        self.events = self.received = self.sent = 0
        self.refused: Counter[str] = Counter()  # by rule
        self._ticks = [0] * (len(_TICK_BOUNDS) + 1)
        self._tick_seconds = 0.0

    def count_tick(self, seconds: float) -> None:
        self._ticks[bisect.bisect_left(_TICK_BOUNDS, seconds)] += 1
        self._tick_seconds += seconds

    def text(self, **gauges: int) -> str:
        from prometheus_client import generate_latest

        collector: Any = SimpleNamespace(collect=lambda: self._families(gauges))
        return generate_latest(collector).decode()

    def _families(self, gauges: Mapping[str, int]) -> Iterator[Any]:
        from prometheus_client import PROCESS_COLLECTOR
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        yield from PROCESS_COLLECTOR.collect()
        for name, value in gauges.items():
            yield GaugeMetricFamily(f"altiverse_{name}", _GAUGES[name], value)
        yield CounterMetricFamily("altiverse_events", "Events received from clients", self.events)
        yield CounterMetricFamily("altiverse_received_bytes", "Bytes of messages from clients", self.received)
        yield CounterMetricFamily("altiverse_sent_bytes", "Bytes of messages to clients", self.sent)
        refused = CounterMetricFamily("altiverse_refused", "Messages and clients refused", labels=["rule"])
        for rule, count in self.refused.items():
            refused.add_metric([rule], count)
        yield refused
        buckets = list(zip([*map(str, _TICK_BOUNDS), "+Inf"], itertools.accumulate(self._ticks), strict=True))
        meaning = "Time taken to send one tick's news"
        yield HistogramMetricFamily("altiverse_tick_seconds", meaning, buckets, self._tick_seconds)
