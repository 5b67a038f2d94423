"""The defaults of websockets, msgspec and NATS that would trip a relay up."""

import socket

import numpy as np
import pytest

from altiverse import AltiverseError, events as e
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol.messages import Offer, Snapshot, pack
from tests.net.relay.test_trust import Bare


def test_a_nats_that_never_answers_is_given_up_with_one_message(host, monkeypatch):
    monkeypatch.setattr("altiverse.net.relay.cluster._CONNECT_TIMEOUT", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(AltiverseError, match="cannot reach NATS"):
        host(nats=f"nats://127.0.0.1:{silent.getsockname()[1]}")


def test_a_relay_declines_to_compress(host):
    with Bare(host().url, compression="deflate").socket as socket:
        assert "permessage-deflate" in socket.request.headers["Sec-WebSocket-Extensions"]
        assert "Sec-WebSocket-Extensions" not in socket.response.headers


def test_a_late_joiner_gets_a_space_that_is_too_large_for_one_message(host):
    url, speech = host().url, e.Spoke("喜" * 1000, 60.0)
    speakers = [Bare(url, max_queue=None) for _ in range(4)]
    ids = {f"{speaker.id}{number}": speaker for speaker in speakers for number in range(100)}
    assert len(ids) * len(speech.text.encode()) > 2**20
    for id, speaker in ids.items():
        speaker.socket.send(pack(Offer(Outbox(id, [e.Joined("Someone"), speech]).subject.story())))

    def meet_everyone():
        client, unmet = Bare(url, max_size=2**20), set(ids)
        with client.socket:
            for message in client.messages():
                if isinstance(message, Snapshot):
                    unmet.discard(message.story.id)
                if not unmet:
                    return True
        return False

    assert meet_everyone()  # so that the relay has them all before the late one comes
    assert meet_everyone()
    for speaker in speakers:
        speaker.socket.close()


def test_numpy_scalars_in_calls_reach_a_replica(party, host):
    url, half = host().url, np.float32(0.5)
    here, there = party.join(url), party.join(url)
    ada = here.spawn("Ada", position=np.array([1, 0, 2], np.int64), heading=np.int32(90), autonomous=np.False_)
    ada.set_mood("happy", half, target=np.ones(3, np.float32))
    ada.play("wave", speed=half, weight=half, loop=np.True_)
    ada.express("smile", half)
    twin = party.until(lambda: there.find("Ada"))
    ada.teleport(np.array([3, 0, 4], np.float32), np.float64(45))
    ada.reach("left", np.ones(3), palm=np.array([0, 1, 0]))
    twin.induce("sad", half, hold=np.int64(60), set={"speed": half})
    party.until(lambda: twin.moods == {"happy": 0.25, "sad": 0.5} and twin.position == (3, 0, 4))
