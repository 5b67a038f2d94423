"""Avatars that feel alive. This package never imports Ursina: `altiverse.engine` draws."""

import importlib
from typing import TYPE_CHECKING, Any

from altiverse.errors import AltiverseError
from altiverse.events import (
    Arrived,
    ConsentAsked,
    Event,
    Expressed,
    Footstep,
    GestureEnded,
    GesturePlayed,
    Grabbed,
    Induced,
    InductionEnded,
    Invited,
    ItemAdded,
    ItemChanged,
    Joined,
    Jumped,
    Left,
    LookChanged,
    LookedAt,
    Marker,
    ModelShared,
    MoodChanged,
    Moved,
    Opened,
    OutputChanged,
    Paced,
    Paired,
    Reached,
    Released,
    Sounded,
    SpaceEntered,
    SpeechEnded,
    Spoke,
    StanceChanged,
    StateChanged,
    Struck,
    Triggered,
    Used,
    VoicesRecorded,
    Whispered,
)
from altiverse.game_events import Acted, GameEvent
from altiverse.mind_events import Remembered
from altiverse.playing import Playing
from altiverse.shadowing import refuse_shadows

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.extending.stages import PoseBatch
    from altiverse.figure.look import Look
    from altiverse.items.item import Item
    from altiverse.microphone.microphone import Microphone
    from altiverse.mind.mood.inductions import Effect
    from altiverse.mind.pairing.invitation import Invitation
    from altiverse.net.protocol.identity import Identity
    from altiverse.people.directory import Person
    from altiverse.replay import Replay
    from altiverse.world import World

# These bring numba with them, which a relay has no use for.
_HEAVY = {
    "World": "world",
    "Avatar": "avatar",
    "Identity": "net.protocol.identity",
    "Person": "people.directory",
    "Item": "items.item",
    "Effect": "mind.mood.inductions",
    "Invitation": "mind.pairing.invitation",
    "Microphone": "microphone.microphone",
    "Look": "figure.look",
    "PoseBatch": "extending.stages",
    "Replay": "replay",
}

__all__ = [
    "Acted",
    "AltiverseError",
    "Arrived",
    "Avatar",
    "ConsentAsked",
    "Effect",
    "Event",
    "Expressed",
    "Footstep",
    "GameEvent",
    "GestureEnded",
    "GesturePlayed",
    "Grabbed",
    "Identity",
    "Induced",
    "InductionEnded",
    "Invitation",
    "Invited",
    "Item",
    "ItemAdded",
    "ItemChanged",
    "Joined",
    "Jumped",
    "Left",
    "Look",
    "LookChanged",
    "LookedAt",
    "Marker",
    "Microphone",
    "ModelShared",
    "MoodChanged",
    "Moved",
    "Opened",
    "OutputChanged",
    "Paced",
    "Paired",
    "Person",
    "Playing",
    "PoseBatch",
    "Reached",
    "Released",
    "Remembered",
    "Replay",
    "Sounded",
    "SpaceEntered",
    "SpeechEnded",
    "Spoke",
    "StanceChanged",
    "StateChanged",
    "Struck",
    "Triggered",
    "Used",
    "VoicesRecorded",
    "Whispered",
    "World",
]

refuse_shadows()


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HEAVY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
