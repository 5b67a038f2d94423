"""Sends an avatar's performance to another program, as a VMC performer."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from altiverse.body.pose.rotations import MIRRORED, from_degrees
from altiverse.handles.guarded import Guarded
from altiverse.tracking.protocols import UNITY_BONES
from altiverse.tracking.sockets import address_of, open_socket
from skeleton.core.humanoid import BONE_COUNT, HIPS, PARENT

_INTERVAL = 1 / 60
_LARGEST = 1400  # bytes in a packet, so that no network splits it
_FLIP = np.array([-1.0, 1, 1])


class VmcBroadcast(Guarded, fixed="avatar host port closed dropped"):
    """Made by `Avatar.broadcast`."""

    def __init__(self, avatar: Any, host: str, port: int, shapes: str) -> None:
        family, self._address = address_of(host, port)
        self.avatar, self.host, self.port, self.closed, self.dropped = avatar, host, port, False, 0
        self._store, self._socket, self._shapes = avatar._store, open_socket(family), shapes
        self._due = -math.inf
        self._store.links.append(self)

    def close(self) -> None:
        self._update(closed=True)
        self._socket.close()
        if self in self._store.links:
            self._store.links.remove(self)

    def __enter__(self) -> "VmcBroadcast":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def receive(self, until: float) -> None:
        if not self.avatar.removed:
            self.avatar._body.update_lod.watch(self.avatar.row)  # posed in every frame, even out of sight

    def send(self) -> None:
        now = self._store.clock.now
        if self.avatar.removed:
            self.close()
        elif now >= self._due - 1e-3:
            self._due = max(self._due + _INTERVAL, now + _INTERVAL / 2)
            bundle, size = OscBundleBuilder(IMMEDIATELY), 16
            for address, values in self._messages(now):
                message = build_msg(f"/VMC/Ext/{address}", values)
                if (size := size + 4 + message.size) > _LARGEST:
                    self._post(bundle)
                    bundle, size = OscBundleBuilder(IMMEDIATELY), 20 + message.size
                bundle.add_content(message)
            self._post(bundle)

    def _post(self, bundle: OscBundleBuilder) -> None:
        try:
            self._socket.sendto(bundle.build().dgram, self._address)
        except OSError:
            self._update(dropped=self.dropped + 1)

    def _messages(self, now: float) -> Iterator[tuple[str, list[Any]]]:
        avatar, posture, row = self.avatar, self._store.posture.arrays, self.avatar.row
        yield "OK", [1]
        yield "T", [float(now)]
        yield "Root/Pos", ["root", *avatar.position, *from_degrees((0, avatar.heading, 0)).tolist()]
        rest = self._store.model_of(row).rig.rest[:BONE_COUNT]
        places = rest - rest[PARENT]
        places[HIPS] = posture.positions[row, HIPS]
        bones = np.hstack([places * _FLIP, posture.pose[row, :, :BONE_COUNT].T * MIRRORED])
        for name, values in zip(UNITY_BONES, bones.tolist(), strict=True):
            yield "Bone/Pos", [name, *values]
        muscles = avatar.muscles
        shapes = _vrm(muscles) if self._shapes == "vrm" else {n[0].upper() + n[1:]: v for n, v in muscles.items()}
        for name, weight in shapes.items():
            yield "Blend/Val", [name, min(max(weight, 0.0), 1.0)]
        yield "Blend/Apply", []


def _vrm(muscles: dict[str, float]) -> dict[str, float]:
    """For a model that has only VRM's own expressions."""

    def both(name: str) -> float:
        return (muscles[f"{name}Left"] + muscles[f"{name}Right"]) / 2

    return {
        "A": (muscles["jawOpen"] - muscles["mouthClose"]) / 0.7 * (1 - muscles["mouthFunnel"]),
        "I": both("mouthStretch"),
        "U": muscles["mouthPucker"],
        "O": muscles["mouthFunnel"],
        "Blink_L": muscles["eyeBlinkLeft"],
        "Blink_R": muscles["eyeBlinkRight"],
        "Fun": both("mouthSmile"),
        "Angry": both("browDown") - muscles["browInnerUp"],
        "Sorrow": min(both("mouthFrown"), muscles["browInnerUp"]),
    }
