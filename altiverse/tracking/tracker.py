"""Listens to a tracker, and makes an avatar's face and bones follow it."""

import contextlib
import ipaddress
import math
import struct
from collections import Counter, deque
from typing import Any

import numpy as np

from altiverse import checks
from altiverse.body.pose.rotations import MIRRORED, product
from altiverse.body.pose.tracked import HEAD_BONES, LEG_BONES, PARTS, UPPER_BONES, packed
from altiverse.errors import AltiverseError
from altiverse.events import Event, GestureEnded, GesturePlayed
from altiverse.game_events import Tracked
from altiverse.handles.guarded import Guarded
from altiverse.tracking.protocols import PROTOCOLS, REST, VRM_EMOTIONS, VRM_SHAPES, Arrivals
from altiverse.tracking.smoothing import OneEuro
from altiverse.tracking.sockets import address_of, open_socket
from altiverse.tracking.takes import GestureTake
from face.muscles import MUSCLE, MUSCLE_COUNT, MUSCLES, muscle_indices, muscle_vector
from skeleton.core.humanoid import BONE_COUNT, BONES, HEAD, HIPS, LOWER_ARM, NECK, OPPOSITE, UPPER_ARM, Doubles, Flags

FACE_TEMPERAMENT = "own_face"
_PATIENCE = 0.5  # seconds of silence after which a part is lost
_INTERVAL, _THOUGHT = 1 / 15, 0.1  # seconds between events for one part, and between feeds of the temperament
_MOST_READ, _MOST_KEPT, _MOST_BYTES = 4096, 512, 96 * 1024  # packets in one frame; the newest are kept
_LARGEST_NEUTRAL = 0.6  # beyond this it was a blink or a grimace
_UNTURNED = math.cos(math.radians(1) / 2)  # the w of a turn of one degree
_GREETING = b"iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719"
_OTHER_SIDE = [MUSCLE[n.replace("Left", "Right") if "Left" in n else n.replace("Right", "Left")] for n in MUSCLES]
_SHAPES = {name: muscle_vector(muscles) for name, muscles in VRM_SHAPES.items()}
_NO_FACE = np.full(MUSCLE_COUNT, np.nan)


class FaceTracker(
    Guarded,
    fixed="avatar protocol host port closed packets drops",
    checked={"mirror": checks.flag, "body": checks.flag},
):
    """Made by `Avatar.track`."""

    def __init__(self, avatar: Any, protocol: str, port: int, host: str, phone: str | None) -> None:
        """`avatar` is an Avatar, which is above this module."""
        self.avatar, self.protocol, self.closed = avatar, protocol, False
        self.mirror, self.body = False, True
        self.packets = 0
        self.drops: Counter[str] = Counter()
        self._store, self._pose, self._row = avatar._store, avatar._body.tracked, avatar.row
        family, address = address_of(host, port, lowest=0)
        self._phone = None if phone is None else address_of(phone, PROTOCOLS[protocol].port)[1]
        if (
            self._phone
            and ipaddress.ip_address(address[0]).is_loopback > ipaddress.ip_address(self._phone[0]).is_loopback
        ):
            raise AltiverseError(f'a phone cannot reach {address[0]}: listen on "0.0.0.0"')
        self._socket = open_socket(family, address)
        self.host, self.port = self._socket.getsockname()[:2]
        self._shapes: dict[str, float] = {}
        self._gaze: dict[str, float] = {}
        self._raw = np.full((BONE_COUNT, 4), np.nan)
        self._heard = np.full(BONE_COUNT + 1, -np.inf)  # when each bone last came, and then the face
        self._turned = np.zeros(BONE_COUNT, bool)  # whether each has left the T-pose since it began to come
        self._sees = True
        self._face_filter, self._bone_filter = OneEuro((MUSCLE_COUNT, 1), 5), OneEuro((BONE_COUNT, 4), 12)
        self._neutral, self._neutral_head = np.zeros(MUSCLE_COUNT), np.tile(REST, (2, 1))
        self._muscles, self._rotations = _NO_FACE, self._raw.copy()
        self._sent = dict.fromkeys(PARTS, (b"", -math.inf))
        self._called: dict[str, tuple[Flags | bool, bool]] = {}  # by channel: the bones, and whether the face too
        self._time, self._fed_at, self._greeted_at = self._store.clock.now, -math.inf, -math.inf
        self._take: GestureTake | None = None
        self._fed: list[str] = []
        self._own_temperament: str | None = None
        self._store.links.append(self)
        self._store.events.observers.append(self._observe)

    @property
    def active(self) -> bool:
        """Whether anything is being tracked now."""
        return bool(self.muscles or self.bones)

    @property
    def muscles(self) -> dict[str, float]:
        """Those that are tracked, smoothed and calibrated, before the limiters."""
        return {name: value for name, value in zip(MUSCLES, self._muscles.tolist(), strict=True) if value >= 0}

    @property
    def bones(self) -> list[str]:
        return [BONES[bone] for bone in np.flatnonzero(~np.isnan(self._rotations[:, 3]))]

    @property
    def dropped(self) -> int:
        return self.drops.total()

    @property
    def moods(self) -> bool:
        """Whether the face sets the mood. Meanwhile the avatar has the temperament "own_face"."""
        return not self.closed and bool(self.avatar.temperament == FACE_TEMPERAMENT)

    @moods.setter
    def moods(self, on: bool) -> None:
        if checks.flag("moods", on) == self.moods:
            return
        if self.closed:
            raise AltiverseError("this tracker is closed")
        own = self.avatar.temperament
        self.avatar.temperament, self._own_temperament = FACE_TEMPERAMENT if on else self._own_temperament, own

    def calibrate(self) -> None:
        """Take the face and the head, as they are now, for neutral."""
        if not self.active:
            raise AltiverseError("there is nothing to calibrate, as no tracking is arriving")
        face, head = np.nan_to_num(self._face_filter.value[:, 0]), _unit(self._bone_filter.value[HEAD_BONES])
        self._neutral = np.where(face > _LARGEST_NEUTRAL, 0, face)
        self._neutral_head = np.where(np.isnan(head), REST, head * (-1, -1, -1, 1))

    def record(self) -> GestureTake:
        """Begin to record a gesture, until the take is stopped or is 16 s long."""
        if not self.active:
            raise AltiverseError("there is nothing to record, as no tracking is arriving")
        if self._take:
            self._take.stop()
        self._take = GestureTake(self.avatar)
        return self._take

    def close(self) -> None:
        """Stop listening. The moods take over."""
        if self.closed:
            return
        self._muscles, self._rotations = _NO_FACE, np.full_like(self._raw, np.nan)
        if not (self.avatar.removed or self.avatar.remote):
            self.moods = False
            self.avatar.set(**dict.fromkeys(self._fed))
        if not self.avatar.removed:
            self._perform(self._store.clock.now)
        if self._take:
            self._take.stop()
        self._update(closed=True)
        self._socket.close()
        self._store.events.observers.remove(self._observe)
        if self in self._store.links:
            self._store.links.remove(self)

    def __enter__(self) -> "FaceTracker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def receive(self, until: float) -> None:
        if self.avatar.removed or self.avatar.remote:
            self.close()
            return
        dt, self._time = max(until - self._time, 0.0), until
        self._listen(until)
        muscles = self._face_filter.step(self._raw_muscles()[:, None], dt)[:, 0]
        raw = np.where(self._placeholders()[:, None], np.nan, self._raw)
        flipped = (raw * self._bone_filter.value).sum(1, keepdims=True) < 0
        rotations = _unit(self._bone_filter.step(np.where(flipped, -raw, raw), dt))
        if np.isnan(rotations[NECK, 3]) and not np.isnan(rotations[HEAD, 3]):
            rotations[NECK] = REST  # or the gaze would go on turning it
        rotations[HEAD_BONES] = product(self._neutral_head, rotations[HEAD_BONES])
        muscles = np.clip((muscles - self._neutral) / (1 - self._neutral), 0, 1)
        if self.mirror:
            muscles, rotations = muscles[_OTHER_SIDE], rotations[OPPOSITE[:-1]] * MIRRORED
        self._muscles, self._rotations = muscles, rotations
        self._perform(self._store.clock.now)
        if until >= self._fed_at + _THOUGHT - 1e-6 and self.moods:
            self._fed_at = until
            self._feed()

    def send(self) -> None:
        if self._take and self._take.recording and not self.avatar.removed:
            self._take._add(self._muscles, self.body and not np.isnan(self._rotations[UPPER_BONES]).all())
        if self._phone and self._time > max(self._greeted_at, self._heard[-1]) + 1:  # it begins when it is asked to
            self._greeted_at = self._time
            with contextlib.suppress(OSError):
                self._socket.sendto(_GREETING, self._phone)

    def _packets(self) -> deque[bytes]:
        packets: deque[bytes] = deque()
        size = 0
        for _ in range(_MOST_READ):
            try:
                packet, sender = self._socket.recvfrom(65536)
            except ConnectionError:  # Windows reports here that a greeting found nobody
                continue
            except OSError:
                break
            self._update(packets=self.packets + 1)
            if self._phone and sender[0] != self._phone[0]:
                self.drops["stranger"] += 1
                continue
            packets.append(packet)
            size += len(packet)
            while len(packets) > _MOST_KEPT or size > _MOST_BYTES:
                size -= len(packets.popleft())
                self.drops["flood"] += 1
        return packets

    def _listen(self, now: float) -> None:
        news = Arrivals(self.drops)
        for packet in self._packets():
            try:
                PROTOCOLS[self.protocol].read(packet, news)
            except (ValueError, struct.error):
                self.drops["junk"] += 1
        self._heard[:-1][list(news.bones)] = now
        if news.shapes or news.gaze:
            self._heard[-1] = now
        if news.sees is not None:
            self._sees = news.sees
        elif not news.shapes and not news.bones and now > self._heard.max() + _PATIENCE:
            self._sees = True  # the next sender may never say
        # Senders give every emotion, always. One that has never shown is left to the moods.
        self._shapes |= {n: v for n, v in news.shapes.items() if v or n in self._shapes or n not in VRM_EMOTIONS}
        self._gaze = news.gaze or self._gaze
        for bone, rotation in news.bones.items():
            self._raw[bone] = rotation
        lost = (now > self._heard + _PATIENCE) | (not self._sees)
        self._raw[lost[:-1]] = np.nan
        self._turned = (self._turned | (np.abs(self._raw[:, 3]) < _UNTURNED)) & ~lost[:-1]
        if lost[-1]:
            self._shapes, self._gaze = {}, {}

    def _placeholders(self) -> Flags:
        """A sender that tracks no arms may still send its whole skeleton, with what it does not track in the T-pose."""
        if np.isnan(self._raw[[*UPPER_ARM]]).any() or self._turned[[*UPPER_ARM, *LOWER_ARM]].any():
            return np.zeros(BONE_COUNT, bool)
        has_legs = np.delete(self._turned & LEG_BONES, HIPS).any()  # a straight knee is then meant
        return np.asarray(~(self._turned | (LEG_BONES & has_legs)))

    def _raw_muscles(self) -> Doubles:
        named, mixed, library = _NO_FACE.copy(), _NO_FACE.copy(), self._store.library
        shapes = self._shapes if "eyeLookOutLeft" in self._shapes else self._shapes | self._gaze
        for name, value in shapes.items():
            if name in MUSCLE:
                named[MUSCLE[name]] = value
            else:
                muscles = _SHAPES[name] if name in _SHAPES else library.muscles(VRM_EMOTIONS[name])
                used = muscles > 0
                mixed[used] = np.nan_to_num(mixed[used]) + muscles[used] * max(value, 0)
        return np.minimum(np.fmax(named, mixed), 1)  # type: ignore[no-any-return]

    def _perform(self, now: float) -> None:
        avatar, free = self.avatar, HEAD_BONES | self.body
        if math.hypot(*avatar.velocity) > 0.05 or avatar.stance != "stand":
            free &= ~LEG_BONES
        face = self._muscles
        for borrowed, with_face in self._called.values():
            free, face = free & np.logical_not(borrowed), _NO_FACE if with_face else face
        for part, bones in PARTS.items():
            muscles = face if part == "face" else _NO_FACE
            rotations = np.where((free & bones)[:, None], self._rotations, np.nan)
            data, (last, then) = packed(muscles, rotations), self._sent[part]
            if not data and not last:
                continue
            self._pose.show(self._row, part, muscles, rotations, now)
            if data != last and (not data or now >= then + _INTERVAL - 1e-3) and not avatar.remote:
                self._sent[part] = data, now
                self._store.events.issue(self._row, Tracked(part, data))

    def _feed(self) -> None:
        muscles, machine = np.nan_to_num(self._muscles), self._store.library.temperaments[FACE_TEMPERAMENT]
        inputs = {name: float(muscles[list(at)].mean()) for name in machine.inputs if (at := muscle_indices(name))}
        self.avatar.set(**inputs)
        self._fed = list(inputs)

    def _observe(self, row: int, event: Event) -> None:
        """A gesture that the player calls for borrows its part of the body."""
        if row != self._row:
            return
        if isinstance(event, GestureEnded):
            self._called.pop(event.channel, None)
        elif isinstance(event, GesturePlayed) and not event.spontaneous:
            gesture = self._store.library.gestures.get(event.gesture)
            layer, keys = event.layer or (gesture and gesture.layer), gesture.keys if gesture else ()
            bones = layer != "face" and PARTS["face" if layer == "head" else "body"]
            is_a_face = layer == "head" and bool(keys) and all(key.face is not None for key in keys)
            self._called[event.channel] = bones, layer == "face" or is_a_face


def _unit(rotations: Doubles) -> Doubles:
    return rotations / np.linalg.norm(rotations, axis=-1, keepdims=True)  # type: ignore[no-any-return]
