"""The encodings, with good input and with noise."""

import asyncio
import contextlib
import math
import random
import subprocess
import sys
import types

import msgspec
from hypothesis import given, strategies as st

from altiverse import AltiverseError, Identity, events as e, game_events as g, mind_events as m
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol import messages
from altiverse.net.protocol.codec import KINDS, decode, encode
from altiverse.net.protocol.identity import sign
from altiverse.net.protocol.stream import StreamReader, StreamWriter
from altiverse.net.protocol.subject import Subject
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.admission.gate import Refused, RelayGate
from altiverse.net.relay.admission.moderation import Moderation
from altiverse.net.relay.interest import Viewer
from altiverse.net.relay.metrics import Metrics
from altiverse.net.relay.records import Records
from altiverse.net.relay.room import Dropped, Flood, Room
from altiverse.net.relay.session import Session
from altiverse.net.relay.settings import Settings

SAMPLES = [
    e.Joined("Åda 😀", 2**63, "key", False, (1.001, -2.0, 3.0), 359.99),
    e.Left(),
    e.ModelShared(bytes(range(32)), 10_000_000),
    e.LookChanged({"hair": "bun", "height": 1.71}),
    e.CuesChanged({"blink_rate": 2.5}),
    e.StyleChanged({"size": -0.15}),
    e.GesturePlayed("wave", style=0.5, variant="wave_small"),
    e.MoodChanged("happy", 0.805, "npc"),
    e.StateChanged("happy/beam", 0.5),
    e.OutputChanged("shy/energy", 1.0),
    e.GesturePlayed("wave", 127, 0.25, 0.5, True, True, (0.0, 1.0, 2.0), "arms", True, True, True),
    e.GestureEnded("wave", 3, True),
    e.Expressed("smile", 0.25),
    e.Spoke("Hello", 1.234, b""),
    e.SpeechContinued(1.5, b"\0" * 14),
    e.SpeechEnded(),
    e.LookedAt("cup"),
    e.Reached("left", (1.0, 1.0, 0.0), "aim", (0.0, -1.0, 0.0), (0.0, 0.0, 1.0)),
    e.Moved((1000.123, 0.0, -5.5), (1.4, 0.0, -0.01), 271.3),
    e.Jumped(3.21),
    e.StanceChanged("sit", 0.45),
    e.StanceChanged("lie", fallen="front"),
    e.Struck((0.6, 0.0, -0.8), 0.75, "head", "npc"),
    e.GaitChanged("idle", None, "run"),
    e.ItemAdded("cup", (0.0, 0.8, 0.0), 90.0),
    e.Paced(0.503, 0.9312),
    e.Opened(True),
    e.ItemChanged("ale", {"sips": 2.0}),
    e.Sounded("ale", "gulp.wav"),
    e.Grabbed("hat", "head"),
    e.Grabbed("cup", "both"),
    e.Released("cup", "left", (0.0, 0.0, 1.0), 10.0, "npc"),
    e.Used("cup"),
    e.Paired("hug", "npc", "ready", 3, True, (1.0, 0.0, 2.5), 90.0),
    e.InductionAsked("fear", 0.9, 5.0, None, "skull", "skull", {"speed": 1.4}, "ticket", True),
    e.Induced("fear", 0.9, None, 2.0, "skull", "ticket"),
    e.InductionEnded("fear", "refused", None, "ticket"),
    g.GameMoment("SpellCast", b"\x80", "npc"),
    g.GameState("Health", b"\x80", (0.0, 1.0, 2.0)),
    g.MusclesSet(bytes(range(52))),
    m.Remembered(127, "grudge", 0.3, "npc"),
    m.TemperamentChanged("everyday"),
    m.Targeted("idle", "npc"),
    g.Tracked("body", bytes(7)),
    g.BonesSet(bytes(range(10))),
]


def streamed(events):
    writer = StreamWriter()
    for index, event in enumerate(events):
        writer.event(f"id {index % 3}", index // 2 * 100 + index // 7 * 37, event)
    return writer.frames()


def mutations(data, chance, count):
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(changed) + 1)
            noise = chance.choice([chance.randbytes(chance.randint(0, 3)), b"\xff" * 9, b"\xff\x7f"])
            changed[at : at + chance.choice([0, 1, len(noise), len(noise)])] = noise
        yield bytes(changed)


def test_every_replicated_kind_survives_both_encodings():
    replicated = {
        kind
        for kind in e.Event.__subclasses__()
        if kind.replicated and kind.__module__ in (e.__name__, g.__name__, m.__name__)
    }
    assert {type(sample) for sample in SAMPLES} == set(KINDS) == replicated
    assert [decode(encode(sample)) for sample in SAMPLES] == SAMPLES
    reader = StreamReader()
    told = [spoken[:3] for frame in streamed(SAMPLES * 50) for spoken in reader.read(frame)]
    assert told == [
        (f"id {index % 3}", index // 2 * 100 + index // 7 * 37, event) for index, event in enumerate(SAMPLES * 50)
    ]


@given(st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 3, st.integers(-30_000, 30_000), st.integers(0, 3599))))
def test_places_sent_as_changes_come_out_exact(courses):
    moves = [e.Moved((x / 1000, y / 1000, z / 1000), (v / 100, 0.0, -v / 100), h / 10) for x, y, z, v, h in courses]
    reader = StreamReader()
    assert [spoken.event for frame in streamed(moves) for spoken in reader.read(frame)] == moves


def test_recent_states_take_a_byte_and_all_come_out_exact():
    chance, writer, reader, told, time = random.Random(1), StreamWriter(), StreamReader(), [], 0
    for _ in range(3000):
        time += chance.choice([0, 0, 0, 100, 3200, 3300, 37, -100])
        told.append(("ada", time, e.StateChanged(f"happy/{chance.randrange(60)}", chance.choice([0.0, 1.0, 0.5]))))
    heard = []
    for record in told:
        writer.event(*record)
        heard += [spoken[:3] for frame in writer.frames() for spoken in reader.read(frame)]
    assert heard == told
    for goal, (*_, event) in enumerate(told[-2:]):
        writer.event("ada", time + 1200, e.StateChanged(event.state, goal))
    assert [len(frame) for frame in writer.frames()] == [4]


@given(st.floats(), st.text(st.characters(), max_size=1100))
def test_whatever_we_write_can_be_read(number, text):
    for event in (e.GesturePlayed(text, speed=number, weight=number), e.Induced(text, number, number, source=text)):
        assert type(decode(encode(event))) is type(event)


def test_the_decoders_meet_noise_with_a_protocol_error_or_a_sane_event():
    def numbers(value):
        if isinstance(value, dict | list | tuple):
            return [n for each in (value.values() if isinstance(value, dict) else value) for n in numbers(each)]
        return [value] if isinstance(value, float) else []

    chance, accepted = random.Random(1), []
    for sample in SAMPLES:
        for data in mutations(encode(sample), chance, 300):
            with contextlib.suppress(ProtocolError):
                accepted.append(decode(data))
    for frame in mutations(streamed(SAMPLES)[0], chance, 1000):
        with contextlib.suppress(ProtocolError):
            accepted += [record.event for record in StreamReader().read(frame) if hasattr(record, "event")][-1:]
    assert 200 < len(accepted) < 7000
    assert all(math.isfinite(number) for event in accepted for number in numbers(msgspec.structs.asdict(event)))
    assert all(event.speed > 0 for event in accepted if isinstance(event, e.GesturePlayed))


def test_a_room_meets_noisy_offers_with_a_refusal():
    avatar = [
        sample
        for sample in SAMPLES
        if not isinstance(sample, e.Left | e.ItemAdded | e.Opened | e.ItemChanged | e.Sounded | e.InductionAsked)
    ]
    offer, room, viewer = messages.Offer(Outbox("npc", avatar).subject.story()), Room("r", None), Viewer("v", "", False)
    room.enter(viewer, messages.Member("v", "0" * 64))
    outcomes = set()
    for data in mutations(messages.pack(offer), random.Random(2), 3000):
        try:
            room.offer(viewer, messages.unpack(messages.UPWARD, data).story)
            outcomes.add(None)
        except (ProtocolError, Dropped, Flood) as error:
            outcomes.add(type(error))
    assert {None, ProtocolError} <= outcomes


def test_a_story_stays_small_whatever_its_subject_does():
    subject = Outbox("npc", SAMPLES[:1]).subject
    for count in range(5000):
        event = e.Expressed(f"{count:0>300}") if count % 2 else e.Spoke("語" * 1000)
        subject.add(messages.Entry(subject.sequence + 1, count, encode(event)), event)
    assert len(messages.pack(messages.Offer(subject.story()))) < messages.LARGEST_MESSAGE
    assert Subject.from_story(subject.story()).standing == subject.standing


def test_noise_that_passes_the_decoder_does_not_harm_a_world(party):
    from altiverse.net.protocol.codec import suits

    world, chance = party.join(), random.Random(3)
    world.add_item("cup", id="cup")
    ghost = world.roster.admit_avatar("npc", e.Joined("Ghost"), remote=True)
    for sample in SAMPLES:
        for data in mutations(encode(sample), chance, 150):
            with contextlib.suppress(ProtocolError):
                if suits(event := decode(data), is_avatar=True):
                    event.time = world.time - chance.choice([0, 0.2, 1e6])
                    world.store.events.perform(ghost.row, event)
                    world.step(0.01)
    assert all(map(math.isfinite, [*ghost.bone_position("rightHand"), *ghost.muscles.values()]))


def test_a_relay_needs_neither_numba_nor_a_world():
    code = "import sys, altiverse.app.relays; print(list({'numba', 'altiverse.world'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


class NoisySocket:
    """Answers a challenge with `reply`."""

    def __init__(self, reply):
        self.reply = reply

    async def send(self, packed):
        self.nonce = messages.unpack(messages.CHALLENGE, packed).nonce

    async def recv(self):
        return self.reply(self.nonce)


def test_a_noisy_proof_or_order_is_refused_unless_a_host_signed_it():
    host, chance, member = Identity(), random.Random(4), messages.Member("v", "0" * 64, name="Mal")
    moderation = Moderation(Records(), lambda: [("r", member)], has_token=True)
    gate, outcomes = RelayGate(Settings(hosts={host.key}), moderation), set()

    async def give(order, spoil):
        def reply(nonce):
            proof = messages.Proof(host.key, sign(host, f"order {order.hex()}", nonce))
            sent = next(mutations(messages.pack(proof), chance, 1)) if spoil else messages.pack(proof)
            replies.append((proof, sent))
            return sent

        replies = []
        try:
            admitted = await gate.admit_order(NoisySocket(reply), order)
            assert messages.unpack(messages.PROOF, replies[0][1]) == replies[0][0]
            messages.unpack(messages.ANSWER, messages.pack(messages.Answer(moderation.obey(admitted))))
            outcomes.add(None)
        except (ProtocolError, Refused, AltiverseError) as error:
            outcomes.add(type(error))

    async def give_all():
        for action in ("people", "kick", "ban", "unban", "bans", "invite", "revoke", "invitations"):
            order = messages.pack(messages.Order(messages.VERSION, action, "Mal"))
            for noisy in mutations(order, chance, 300):
                await give(noisy, spoil=False)
                await give(order, spoil=True)

    asyncio.run(give_all())
    assert outcomes == {None, ProtocolError, Refused, AltiverseError}


def test_a_session_meets_noisy_messages_with_a_refusal_and_passes_on_only_what_can_be_read():
    room, speaker, hearer = Room("r", None), Viewer("v", "", False), Viewer("w", "", False)
    for viewer in (speaker, hearer):
        room.enter(viewer, messages.Member(viewer.name, "0" * 64))
    room.offer(speaker, Outbox("v#1", SAMPLES[:1]).subject.story())
    chance, socket = random.Random(5), types.SimpleNamespace(remote_address=None)
    for message in (
        messages.Introduce("v#1", "Åda 😀"),
        messages.Whisper(1, "w", "v#1", "w#1", "Hello", "w"),
        messages.Receipt(1, "w", "no", "w"),
        messages.Confirm(1, "v#1"),
    ):
        for data in mutations(messages.pack(message), chance, 500):
            with contextlib.suppress(ProtocolError):
                Session(socket, room, speaker, Metrics(), lambda: None)._take(data)
    told = messages.unpack(messages.DOWNWARD, messages.frame_of(hearer.backlog))
    assert {type(each) for each in told} >= {messages.Attendees, messages.Whisper, messages.Receipt}
    assert {each.sender for each in told if hasattr(each, "sender")} == {"v"}
