"""Trackers' packets, written from their specifications and sent over loopback."""

import socket
import struct

from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message_builder import build_msg


def vmc(shapes=(), bones=()):
    bundle = OscBundleBuilder(0)
    for name, turn in dict(bones).items():
        bundle.add_content(build_msg("/VMC/Ext/Bone/Pos", [name, 0.0, 0.0, 0.0, *map(float, turn)]))
    for name, value in dict(shapes).items():
        bundle.add_content(build_msg("/VMC/Ext/Blend/Val", [name, float(value)]))
    bundle.add_content(build_msg("/VMC/Ext/Blend/Apply", []))
    return bundle.build().dgram


def live_link(values):
    names = b"".join(struct.pack(">I", len(name)) + name for name in (b"0" * 36, b"iPhone"))
    return b"\6" + names + struct.pack(f">ifiiB{len(values)}f", 1, 0, 60, 1, len(values), *values)


def post(tracker, *packets):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for packet in packets:
            sender.sendto(packet, ("127.0.0.1", tracker.port))


def perform(world, tracker, packets, watch=lambda: None):
    """A packet a frame. Returns what `watch` gave after each."""
    seen = []
    for packet in packets:
        post(tracker, *[packet] * bool(packet))
        world.step(1 / 60)
        seen.append(watch())
    return seen
