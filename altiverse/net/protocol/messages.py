"""The messages between a client and a relay, and the limits on them. docs/protocol.md tells how they are used."""

import enum
import hashlib
import re
import time
from collections.abc import Collection
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from altiverse.events import LONGEST_CHAT
from altiverse.net.protocol.fields import LONGEST_ID
from altiverse.net.protocol.wire import ProtocolError

VERSION, JSON_VERSION = 3, 1  # between games and relays, and of the JSON interface
DEFAULT_PORT = 7777
LARGEST_MESSAGE = 64 * 1024  # bytes, from a client
LARGEST_FRAME = 1024 * 1024  # from a relay
EVENTS_A_SECOND, EVENT_BURST = 120, 900  # for each avatar or item; the burst covers a network that stalls and resumes
CLIENT_EVENTS_A_SECOND = 4000
WHISPERS_A_SECOND, WHISPER_BURST = 10, 40  # for each client
VOICE_FRAME = 0.02  # seconds of sound in one frame of Opus
LARGEST_VOICE_FRAME, LONGEST_VOICE_MESSAGE = 160, 25  # bytes, and frames
VOICE_FRAMES_A_SECOND, VOICE_BURST = 75, 200  # for each avatar
MOST_VOICES = 8  # that one client sends at once, beside its microphone
MOST_OWNED = 1024  # avatars and items, for one client
MOST_IN_SPACE = 4096
PING_INTERVAL, SILENCE = 3.0, 10.0  # seconds: a peer that says nothing for the second is taken for dead
GRACE = 5.0  # seconds for which a dropped client's avatars wait for it
LONGEST_ROLL = 1024  # clients
LOCAL = "#"  # in an id, follows the name of the client that made it up
LONGEST_TIME = 2**50  # milliseconds

Rules = dict[str, Literal["allow", "ask", "forbid", "force"]]
Id = Annotated[str, Meta(min_length=1, max_length=LONGEST_ID)]
Label = Annotated[str, Meta(max_length=64)]
PackSummary = Annotated[str, Meta(max_length=400)]  # a digest of a game's content, and its packs' names and versions
Key = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]  # a public key
Count = Annotated[int, Meta(ge=0, le=2**50)]
Milliseconds = Annotated[int, Meta(ge=-LONGEST_TIME, le=LONGEST_TIME)]
Decoded = TypeVar("Decoded")
_SPACE_NAME = re.compile(r"\w[\w ./-]{0,63}")
_EPOCH = time.time() - time.monotonic()


class Refusal(enum.IntEnum):
    """WebSocket close codes. A client tries again after those from 4400 up."""

    VERSION = 4001
    TOKEN = 4002
    SPACE = 4003
    BANNED = 4004
    KICKED = 4005
    NOT_HOST = 4006
    MALFORMED = 4400
    SILENT = 4408
    FLOOD = 4429
    FULL = 4503


class Entry(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """One event of one avatar or item."""

    sequence: Count
    time: Milliseconds  # by its owner's world; the owner's `offset` turns that into the relay's clock
    data: bytes


class Story(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    """An avatar or item as it stands, and what it has lately done."""

    id: Id
    life: Count  # drawn by each owner; sequence numbers compare only within one
    sequence: Count
    offset: Milliseconds
    entries: Annotated[list[Entry], Meta(max_length=512)]  # in order; those that the receiver has may be left out
    standing: Annotated[list[Count], Meta(max_length=512)]  # the sequence number of the latest event on each channel


class Message(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    pass


class Hello(Message, tag=0):
    version: int  # in every version, the item after the tag
    key: Annotated[bytes, Meta(min_length=16, max_length=16)]  # a secret, which names the client to any relay
    token: Annotated[str, Meta(max_length=1024)]
    packs: PackSummary
    returning: bool


class Offer(Message, tag=1):
    """The client takes itself for the owner."""

    story: Story


class Want(Message, tag=2):
    """The client has added this shared id too, and would take it over."""

    id: Id


class Ready(Message, tag=3):
    """The client has offered all that it owns."""


class Ping(Message, tag=4):
    pass


class Decline(Message, tag=5):
    """What the client added under this shared id is another kind of thing. It is to be told of this one afresh."""

    id: Id


class Roll(Message, tag=6):
    """Are these clients still in the space? A game asks for as long as their inductions act on its avatars."""

    clients: Annotated[list[Label], Meta(max_length=LONGEST_ROLL)]
    asker: Label = ""  # between relays


class Proof(Message, tag=7):
    """Answers a Challenge, and is the second message of every game."""

    key: Key
    signature: Annotated[bytes, Meta(min_length=64, max_length=64)]


class Introduce(Message, tag=8):
    """Which of the client's avatars is its player, and what that is called. Its others are characters."""

    avatar: Annotated[str, Meta(max_length=LONGEST_ID)]
    name: Annotated[str, Meta(max_length=100)]


class Order(Message, tag=9):
    """A host's first message, in place of a Hello. A Challenge, a Proof and an Answer follow."""

    version: int
    action: Literal["people", "kick", "ban", "unban", "bans", "invite", "revoke", "invitations"]
    subject: Annotated[str, Meta(max_length=100)] = ""


class Whisper(Message, tag=10):
    """For one client alone. It is repeated until a Receipt comes."""

    number: Count
    to: Label
    source: Id
    target: Annotated[str, Meta(max_length=LONGEST_ID)]  # the hearer's avatar, if it has one
    text: Annotated[str, Meta(min_length=1, max_length=LONGEST_CHAT)]
    sender: Label = ""  # the relay fills this in


class Receipt(Message, tag=11):
    """Answers a Whisper or a Confirm."""

    number: Count
    to: Label
    refusal: Annotated[str, Meta(max_length=100)] = ""
    sender: Label = ""  # the relay fills this in, and leaves it empty in its own


class Confirm(Message, tag=12):
    """Has the relay taken what this avatar has said so far?"""

    number: Count
    id: Id


class VoiceFrames(Message, tag=13):
    """Part of an avatar's voice. A relay passes it on at once to those in range, or drops it."""

    id: Id
    run: Count  # drawn for each unbroken stretch of sound, whose frames are numbered from 0
    first: Count
    at: Milliseconds  # by the relay's clock, when the first of these is spoken
    frames: Annotated[
        list[Annotated[bytes, Meta(max_length=LARGEST_VOICE_FRAME)]], Meta(max_length=LONGEST_VOICE_MESSAGE)
    ]
    lips_from: Count  # in hundredths of a second into the run
    lips: Annotated[bytes, Meta(max_length=6 * LONGEST_VOICE_MESSAGE)]  # a viseme, loudness and stress for each
    end: Count | None  # the frame at which the run is over, though more of it may have been sent
    live: bool  # it comes as it is spoken, as from a microphone, and so cannot be sent ahead


class VoicesTaken(Message, tag=14):
    """How many VoiceFrames have arrived on this connection. Whoever sends them stops while too many are on the way."""

    count: Count


class RecordsVoices(Message, tag=15):
    """Whether the client is recording the voices that it hears. Everyone is told."""

    recording: bool


class Member(msgspec.Struct, array_like=True, forbid_unknown_fields=True, frozen=True):
    """A client that is in a space, whether or not it has an avatar."""

    client: Label
    key: Key
    is_proxy: bool = False  # it gives bodies to a relay's JSON clients
    avatar: Annotated[str, Meta(max_length=LONGEST_ID)] = ""
    name: Annotated[str, Meta(max_length=100)] = ""
    records_voices: bool = False


class Attendees(Message, tag=28):
    here: list[Member]  # who are new, or have changed
    gone: list[Label]


class Challenge(Message, tag=27):
    nonce: Annotated[bytes, Meta(min_length=32, max_length=32)]


class Answer(Message, tag=29):
    lines: list[str]
    failed: bool = False


class Welcome(Message, tag=16):
    clock: Milliseconds
    space: Label
    rules: Rules | None
    persist: bool = False


class Pong(Message, tag=17):
    clock: Milliseconds


class Snapshot(Message, tag=18):
    story: Story
    packs: PackSummary
    live: bool  # every later event will follow as it happens
    owner: Label = ""


class Update(Message, tag=19):
    id: Id
    life: Count
    offset: Milliseconds
    entries: list[Entry]


class Gone(Message, tag=20):
    id: Id
    life: Count
    vacated: bool  # its owner left, as opposed to removing it


class Granted(Message, tag=21):
    """The client owns this shared id. Unless `life` is its own, it must offer it."""

    id: Id
    life: Count


class Asked(Message, tag=22):
    """An InductionAsked, on its way to the avatar's owner. Its ticket begins with its sender's name."""

    id: Id
    data: bytes
    proxy: bool = False  # that client is a relay's own, and the ticket goes on to name the JSON client's avatar


class Denied(Message, tag=23):
    """The relay has refused an induction itself."""

    id: Id
    ticket: Label


class Relays(Message, tag=24):
    """Other relays that serve the same spaces."""

    urls: Annotated[list[Annotated[str, Meta(max_length=512)]], Meta(max_length=16)]


class Notice(Message, tag=25):
    """Something was refused, and the player should know."""

    text: Annotated[str, Meta(max_length=512)]


class Presence(Message, tag=26):
    """Those of a Roll who are here, or else a client that has induced and has now left."""

    clients: Annotated[list[Label], Meta(max_length=LONGEST_ROLL)]
    here: bool
    asker: Label = ""  # between relays


Secret = Annotated[bytes, Meta(min_length=16, max_length=16)]
MOST_HOST_PACKS = 16


class FileName(msgspec.Struct, array_like=True, forbid_unknown_fields=True, frozen=True):
    digest: Annotated[bytes, Meta(min_length=32, max_length=32)]  # SHA-256
    size: Count


class HostPack(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    file: FileName  # a zip
    definitions: Label  # their digest, by which a game knows that it has the pack already


class FileTicket(Message, tag=48):
    """Lets the client send and fetch files, on other sockets, until this connection ends."""

    secret: Secret
    packs: Annotated[list[HostPack], Meta(max_length=MOST_HOST_PACKS)]


Upward = (
    Introduce
    | Offer
    | Want
    | Decline
    | Ready
    | Ping
    | Roll
    | Whisper
    | Receipt
    | Confirm
    | VoiceFrames
    | VoicesTaken
    | RecordsVoices
)
Downward = (
    Attendees
    | Welcome
    | Pong
    | Snapshot
    | Update
    | Gone
    | Granted
    | Asked
    | Denied
    | Relays
    | Notice
    | Presence
    | FileTicket
    | Whisper
    | Receipt
    | VoiceFrames
    | VoicesTaken
)

pack = msgspec.msgpack.Encoder().encode
PROOF, ORDER = msgspec.msgpack.Decoder(Proof), msgspec.msgpack.Decoder(Order)
CHALLENGE, ANSWER = msgspec.msgpack.Decoder(Challenge), msgspec.msgpack.Decoder(Answer)
HELLO = msgspec.msgpack.Decoder(Hello)
UPWARD: msgspec.msgpack.Decoder[Upward] = msgspec.msgpack.Decoder(Upward)
DOWNWARD = msgspec.msgpack.Decoder(list[Downward])


def unpack(decoder: msgspec.msgpack.Decoder[Decoded], data: bytes) -> Decoded:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise ProtocolError(f"a message is malformed: {error!s:.80}") from None


def frame_of(packed: Collection[bytes]) -> bytes:
    """Messages that are packed already, as one MessagePack array."""
    return b"\xdd" + len(packed).to_bytes(4) + b"".join(packed)


def version_of(hello: bytes) -> int | None:
    """Read from the first bytes alone, since the rest may differ from version to version."""
    return hello[2] if len(hello) > 2 and hello[0] >> 4 == 9 and hello[1] == 0 and hello[2] < 0x80 else None


def is_order(first: bytes) -> bool:
    return first[1:2] == b"\x09"


def is_voice(frame: bytes) -> bool:
    """Whether it is a VoiceFrames or a VoicesTaken."""
    return frame[1:2] in (b"\x0d", b"\x0e")


def client_of(key: bytes) -> str:
    """The public name that only the holder of `key` can speak under."""
    return hashlib.blake2s(key, digest_size=8).hexdigest()


def is_space_name(name: str) -> bool:
    return _SPACE_NAME.fullmatch(name) is not None


def relay_clock() -> int:
    """Milliseconds of Unix time, so that relays agree with each other, but never stepping back."""
    return round((_EPOCH + time.monotonic()) * 1000)
