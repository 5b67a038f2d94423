"""What a relay counts, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        self.events = self.received = 0  # since they were last shown; a Counter is too slow to touch for each message
        ProcessCollector(registry=registry)
        self.clients = Gauge("altiverse_clients", "Games that are connected", registry=registry)
        self.brains = Gauge("altiverse_brains", "Programs connected through the JSON interface", registry=registry)
        self.spaces = Gauge("altiverse_spaces", "Spaces in use", registry=registry)
        self.residents = Gauge("altiverse_residents", "Avatars and items in those spaces", registry=registry)
        self.peers = Gauge("altiverse_peers", "Other relays heard through NATS", registry=registry)
        self._events = Counter("altiverse_events", "Events received from clients", registry=registry)
        self._received = Counter("altiverse_received_bytes", "Bytes of messages from clients", registry=registry)
        self.sent = Counter("altiverse_sent_bytes", "Bytes of messages to clients", registry=registry)
        self.refused = Counter("altiverse_refused", "Messages and clients refused", ["rule"], registry=registry)
        self.ticks = Histogram("altiverse_tick_seconds", "Time taken to send one tick's news", registry=registry)

    def text(self) -> str:
        self._events.inc(self.events)
        self._received.inc(self.received)
        self.events = self.received = 0
        return generate_latest(self._registry).decode()
