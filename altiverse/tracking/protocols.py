"""Reads the packets of VMC, iFacialMocap and Live Link Face. Rotations come out in body space."""

import math
import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from pythonosc import osc_message
from pythonosc.parsing import osc_types

from altiverse.body.pose.rotations import MIRRORED, blended, from_degrees
from face.mixing.eyes import SIDEWAYS_RANGE, VERTICAL_RANGE
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONES, HEAD, JAW, LEFT_EYE, NECK, RIGHT_EYE, Doubles

REST = np.array([0, 0, 0, 1.0])
BUNDLE = b"#bundle\0"
# Unity counts a thumb's joints as a finger's.
UNITY_BONES = tuple(
    (name[0].upper() + name[1:]).replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal")
    for name in BONES
)
# VRM's expressions, as muscles or as expressions of the packs.
VRM_SHAPES: dict[str, dict[str, float]] = {
    "aa": {"jawOpen": 0.7},
    "ih": {"jawOpen": 0.15, "mouthStretch": 0.5},
    "ou": {"jawOpen": 0.12, "mouthPucker": 0.8},
    "ee": {"jawOpen": 0.3, "mouthStretch": 0.4},
    "oh": {"jawOpen": 0.45, "mouthFunnel": 0.7},
    "blink": {"eyeBlink": 1},
    "blinkLeft": {"eyeBlinkLeft": 1},
    "blinkRight": {"eyeBlinkRight": 1},
    "lookUp": {"eyeLookUp": 1},
    "lookDown": {"eyeLookDown": 1},
    "lookLeft": {"eyeLookOutLeft": 1, "eyeLookInRight": 1},
    "lookRight": {"eyeLookInLeft": 1, "eyeLookOutRight": 1},
    "neutral": {},
}
VRM_EMOTIONS = {"happy": "happy", "angry": "angry", "sad": "sad", "relaxed": "smile", "surprised": "surprised"}
VRM_0 = {"A": "aa", "I": "ih", "U": "ou", "E": "ee", "O": "oh", "Joy": "happy", "Sorrow": "sad", "Fun": "relaxed"}
_NAMES = {name.lower(): name for name in (*MUSCLES, *VRM_SHAPES, *VRM_EMOTIONS)}
_SHAPES = _NAMES | {old.lower(): new for old, new in VRM_0.items()}
_SHAPES |= {re.sub("(l)eft$|(r)ight$", r"_\1\2", lower): name for lower, name in _NAMES.items()}
_BONES = {name.lower(): index for names in (BONES, UNITY_BONES) for index, name in enumerate(names)}
# As on the wire. The app's CSV files head the jaw's and the mouth's sideways columns the other way round.
_LIVE_LINK = """
    eyeBlinkLeft eyeLookDownLeft eyeLookInLeft eyeLookOutLeft eyeLookUpLeft eyeSquintLeft eyeWideLeft eyeBlinkRight
    eyeLookDownRight eyeLookInRight eyeLookOutRight eyeLookUpRight eyeSquintRight eyeWideRight jawForward jawLeft
    jawRight jawOpen mouthClose mouthFunnel mouthPucker mouthLeft mouthRight mouthSmileLeft mouthSmileRight
    mouthFrownLeft mouthFrownRight mouthDimpleLeft mouthDimpleRight mouthStretchLeft mouthStretchRight mouthRollLower
    mouthRollUpper mouthShrugLower mouthShrugUpper mouthPressLeft mouthPressRight mouthLowerDownLeft
    mouthLowerDownRight mouthUpperUpLeft mouthUpperUpRight browDownLeft browDownRight browInnerUp browOuterUpLeft
    browOuterUpRight cheekPuff cheekSquintLeft cheekSquintRight noseSneerLeft noseSneerRight tongueOut
"""
_FIELD = re.compile(r"([^-&#]+)([-&#])(.*)")
_NECK_SHARE = 0.4


@dataclass
class Arrivals:
    """What the packets of one frame said. A later value replaces an earlier one."""

    drops: Counter[str]
    shapes: dict[str, float] = field(default_factory=dict)
    bones: dict[int, Doubles] = field(default_factory=dict)
    gaze: dict[str, float] = field(default_factory=dict)  # from the eyes' angles, as VRM's looks
    sees: bool | None = None  # whether the sender sees the player, if it says

    def shape(self, name: str, value: float) -> None:
        if (known := _SHAPES.get(name.lower())) is None:
            self.drops["unknown name"] += 1
        elif self.sound(value, limit=2):
            self.shapes[known] = min(max(value, 0.0), 1.0)

    def bone(self, name: str, rotation: list[float]) -> None:
        if (index := _BONES.get(name.lower())) is None:
            self.drops["unknown name"] += 1
        elif self.sound(*rotation, limit=2):
            if (length := math.hypot(*rotation)) < 0.1:
                self.drops["bad number"] += 1
            elif index in (LEFT_EYE, RIGHT_EYE):
                self.look(*(math.degrees(2 * part / math.copysign(length, rotation[3])) for part in rotation[:2]))
            elif index != JAW:
                self.bones[index] = np.array(rotation) / length * MIRRORED

    def look(self, down: float, right: float) -> None:
        down, right = down / VERTICAL_RANGE, right / SIDEWAYS_RANGE
        self.gaze = {"lookDown": down, "lookUp": -down, "lookRight": right, "lookLeft": -right}

    def head(self, down: float, right: float, tilt_right: float) -> None:
        """Degrees. A phone gives the head's whole turn, of which the neck takes a share."""
        if self.sound(down, right, tilt_right, limit=360):
            angles = (np.array([down, right, tilt_right]) + 180) % 360 - 180
            whole = from_degrees(np.clip(angles, (-60, -85, -50), (60, 85, 50))) * MIRRORED
            shares = np.array([[_NECK_SHARE], [1 - _NECK_SHARE]])
            self.bones[NECK], self.bones[HEAD] = blended(REST, whole, shares)

    def sound(self, *values: float, limit: float) -> bool:
        if not (sound := all(abs(value) <= limit for value in values)):  # NaN too
            self.drops["bad number"] += 1
        return sound


def _messages(packet: bytes, depth: int = 0) -> Iterator[bytes]:
    """python-osc's own walk of a bundle never ends if an element's size is negative."""
    if not packet.startswith(BUNDLE):
        yield packet
        return
    at = 16
    while at < len(packet):
        size = int.from_bytes(packet[at : at + 4])
        if not 0 < size <= len(packet) - at - 4 or depth > 4:
            raise ValueError("a broken bundle")
        yield from _messages(packet[at + 4 : at + 4 + size], depth + 1)
        at += 4 + size


def _read_vmc(packet: bytes, into: Arrivals) -> None:
    for data in _messages(packet):
        if not data.startswith((b"/VMC/Ext/Bone/Pos\0", b"/VMC/Ext/Blend/Val\0", b"/VMC/Ext/OK\0")):
            if not data.startswith(b"/VMC/"):  # its cameras, lights and keys are sound, but of no use here
                into.drops["junk"] += 1
            continue
        try:
            if osc_types.get_string(data, osc_types.get_string(data, 0)[1])[0].strip(",sfid"):
                raise ValueError("types that VMC does not use")
            message = osc_message.OscMessage(data)
            values: list[Any] = message.params
        except (ValueError, osc_types.ParseError, osc_message.ParseError):
            into.drops["junk"] += 1
            continue
        match message.address.rpartition("/")[2], values:
            case "Pos", [str(name), _, _, _, *turn] if len(turn) > 3 and str not in map(type, turn[:4]):
                into.bone(name, turn[:4])
            case "Val", [str(name), float(value) | int(value), *_]:
                into.shape(name, value)
            case "OK", [int(loaded), *others]:
                into.sees = bool(loaded) and others[2:3] != [0]
            case _:
                into.drops["junk"] += 1


def _read_ifacialmocap(packet: bytes, into: Arrivals) -> None:
    parts = [_FIELD.fullmatch(part) for part in packet.decode("ascii").replace("=", "|").strip().split("|") if part]
    fields = [(part[1], [float(value) for value in part[3].split(",")]) for part in parts if part]
    if not fields or len(fields) < len(parts):
        raise ValueError("not names and values")
    for name, values in fields:
        if name == "trackingStatus":
            into.sees = values[0] != 0
        elif name in ("head", "leftEye", "rightEye"):
            down, left, tilt_right = values[:3]  # its yaw grows with eyeLookOut_L
            if name == "head":
                into.head(down, -left, tilt_right)
            elif into.sound(down, left, limit=360):
                into.look(down, -left)
        else:
            into.shape(name, values[0] / 100)


def _read_live_link(packet: bytes, into: Arrivals) -> None:
    at = 1
    for _ in ("device", "subject"):
        at += 4 + struct.unpack_from(">I", packet, at)[0]
    if packet[0] != 6 or at > len(packet):
        raise ValueError("not version 6")
    if packet[at + 16 : at + 17] in (b"", b"\0"):  # it goes on sending while it sees no face
        into.sees = False
        return
    count, *values = struct.unpack(">B61f", packet[at + 16 :])
    if count != len(values):
        raise ValueError("not 61 values")
    into.sees = True
    for name, value in zip(_LIVE_LINK.split(), values, strict=False):
        into.shape(name, value)
    right, up, tilt_right = map(math.degrees, values[52:55])
    into.head(-up, right, tilt_right)


class TrackingProtocol(NamedTuple):
    title: str
    port: int
    read: Callable[[bytes, Arrivals], None]  # raises ValueError or struct.error for junk


PROTOCOLS = {
    "vmc": TrackingProtocol("VMC", 39539, _read_vmc),
    "ifacialmocap": TrackingProtocol("iFacialMocap", 49983, _read_ifacialmocap),
    "livelink": TrackingProtocol("Live Link Face", 11111, _read_live_link),
}
