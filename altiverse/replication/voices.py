"""A connection's voices: ours to the relay, others' to be heard, and word of who records them."""

import time

from altiverse.events import VoicesRecorded
from altiverse.net.client.socket import Client
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol.messages import RecordsVoices, pack
from altiverse.replication.downlink import DELAY
from altiverse.replication.hearing import Hearing
from altiverse.replication.names import Names
from altiverse.replication.transmitter import Transmitter
from altiverse.roster import Roster

_STALE = 1.2  # seconds after it was spoken at which sound is no longer played


class VoiceLink:
    def __init__(self, roster: Roster, client: Client, uplink: Uplink, names: Names) -> None:
        self._roster, self._store, self._client, self._uplink, self._names = roster, roster.store, client, uplink, names
        self._transmitter, self._hearing = Transmitter(self._store), Hearing(self._store, realtime=True)
        self._is_recording: bool | None = False  # as the relay has it
        self._recorders: dict[str, str] = {}  # as the game has been told

    def reopen(self) -> None:
        self._is_recording = None

    def receive(self, wall: float) -> None:
        store, offset = self._store, self._client.relay_time(0.0)
        for message in self._client.voices():
            row, spoken = store.rows.get(self._names.inward(message.id)), message.at / 1000 - offset
            if row is None or row in store.muted or not store.places.arrays.remote[row] or spoken < wall - _STALE:
                continue
            # A gesture that goes with a recording runs behind by DELAY. A live voice does not wait for that.
            heard = self._hearing.take(row, message, spoken + (0.0 if message.live else DELAY), wall)
            for record in store.sounds.recorders if heard is not None else ():
                record(row, store.clock.now + (heard or wall) - wall, message)
        self._tell_of_recorders()

    def declare(self) -> None:
        is_recording = bool(self._store.sounds.recorders)
        if is_recording != self._is_recording and self._uplink.tell(RecordsVoices(is_recording)):
            self._is_recording = is_recording

    def send(self, line: int) -> None:
        packed, wall = [], time.monotonic()
        for row, due, message in self._transmitter.take() if self._client.status == "connected" else ():
            outbox = self._uplink.outboxes.get(self._names.outward(self._store.ids.get(row, "")))
            if outbox and outbox.offered and due > wall - _STALE:
                message.id, message.at = outbox.subject.id, round(self._client.relay_time(due) * 1000)
                packed.append(pack(message))
        self._client.send_voices(line, packed)

    def close(self) -> None:
        self._hearing.close()
        self._tell_of_recorders()

    def _tell_of_recorders(self) -> None:
        directory = self._roster.directory
        if directory.recorders.keys() != self._recorders.keys():
            for client in sorted(directory.recorders.keys() ^ self._recorders.keys()):
                person, name = directory.people.get(client), (self._recorders | directory.recorders)[client]
                event = VoicesRecorded(name, client in directory.recorders, time=self._store.clock.now)
                self._roster.bus.post(person.avatar if person else None, event)
            self._recorders = dict(directory.recorders)
