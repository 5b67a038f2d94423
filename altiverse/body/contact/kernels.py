"""The kernels that fit one of a pair to the other: the stoop, the look, and the hands."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.pose.buffers import ModelRows, Placement, Viewpoint, direction_in_body, in_body, viewpoint
from altiverse.library.schema.pairs import MOST_CONTACTS
from altiverse.state.tables import NO_AIM, Attention, Posture, no_aims
from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.easing import VECTOR, Record, Records, vec
from skeleton.core.humanoid import HAND, NECK, SHIFT, SPINE, UPPER_ARM, UPPER_CHEST, Doubles, Ints
from skeleton.core.kinematics import place, place_fingers, rotation_of
from skeleton.core.maths import ZERO, Vec, add, get_vec, length, mix, rotate, scale, smoothstep, sub, unit
from skeleton.ik.hand_placing import lay_hand
from skeleton.ik.look_at import bend

SPOTS = 6
RELEASE = 0.5  # seconds
PARTNER, POSED, FREE = range(3)  # the gaze
_STOOPING = 0.9  # seconds
_ARC = 0.13  # arm's lengths: a hand comes down onto a surface, and lifts off it

TOUCH = np.dtype(
    [
        ("start", "f8"),  # world times; infinite for none
        ("end", "f8"),
        ("ease", "f8"),
        ("bounce", "f8"),  # metres
        ("rate", "f8"),
        ("fingers", *VECTOR),  # in its own body space
        ("meets", "i4"),  # the side of the other's hand, or -1 on their body
        # Where two hands meet, as directions in the lead's body space.
        ("move", *VECTOR),
        ("palm", *VECTOR),
        # On the other's body: from the place that is meant, to one that a short arm can reach.
        ("bones", "i4", SPOTS),
        ("spots", "f4", (SPOTS, 2, 3)),  # from the bone's joint, and out of the skin
        ("reach", "f8"),  # arm's lengths
    ],
    align=True,
)
LINK = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),  # when it is back at rest
        ("stop", "f8"),  # when it was broken off
        ("bend", "f8"),
        ("drop", "f8"),  # hip heights
        ("back", "f8"),
        ("skin", "f8", (2, 3)),  # of each palm, from the wrist
        ("gaze", "i4"),
        ("leads", "?"),
        ("touches", TOUCH, (2, MOST_CONTACTS)),
    ],
    align=True,
)


class Links(NamedTuple):
    partner: Doubles  # (rows, 4) an aim
    slot: Ints  # of its LINK. Few are in a pair at once, so those are not kept for every row

    @classmethod
    def blank(cls, rows: int) -> "Links":
        return cls(no_aims(rows), np.full(rows, -1, np.int32))


@kernel
def stoop_and_look(
    rows: Ints,
    places: Placement,
    links: Links,
    records: Records,
    called_gaze: Doubles,
    attention: Attention,
    posture: Posture,
    now: float,
) -> None:
    for row in rows:
        other = int(links.partner[row, 3])
        if other < 0:
            continue
        link, pose = records[links.slot[row]], posture.pose[row]
        share = smoothstep(0.0, _STOOPING, now - link["start"]) * smoothstep(_STOOPING, 0.0, now - link["stop"])
        share *= smoothstep(0.0, _STOOPING, min(link["end"] - now, _STOOPING))
        if share > 0.0:
            for bone in range(SPINE, UPPER_CHEST + 1):
                bend(pose, bone, share * link["bend"] / 3.0, 0.0, 0.0)
            bend(pose, NECK, -0.4 * share * link["bend"], 0.0, 0.0)
            for side in range(2):  # they go on hanging
                bend(pose, UPPER_ARM[side], -share * link["bend"], 0.0, 0.0)
            pose[1, SHIFT] -= share * link["drop"]
            pose[2, SHIFT] -= share * link["back"]
        if now < link["stop"] and called_gaze[row, 3] == NO_AIM:
            gaze = link["gaze"] if link["start"] + 0.4 < now < link["end"] - _STOOPING else PARTNER
            if gaze != FREE:
                for axis in range(3):
                    attention.gaze_point[row, axis] = places.position[other, axis]
                attention.gaze_point[row, 1] += places.focus_height[other]
                attention.gaze_weight[row], attention.head_share[row] = 1.0 if gaze == PARTNER else 0.0, 0.85


@inlined
def _turned(mine: Viewpoint, theirs: Viewpoint, v: Vec) -> Vec:
    """From their body space to mine. The way into a body's space is also the way out."""
    return direction_in_body(mine, direction_in_body(theirs, v))


@inlined
def _brought(mine: Viewpoint, theirs: Viewpoint, point: Vec) -> Vec:
    return in_body(mine, add(theirs[3], scale(direction_in_body(theirs, point), theirs[2])))


@inlined
def _excess(point: Vec, socket: Vec, reach: float) -> Vec:
    line = sub(point, socket)
    return scale(unit(line), max(length(line) - reach, 0.0))


@helper
def _meeting(mine: Vec, theirs: Vec, my_reach: float, their_reach: float, move: Vec) -> Vec:
    """A point that both can reach. Each works out the same one."""
    point = add(mix(mine, theirs, my_reach / (my_reach + their_reach)), move)
    for _ in range(12):
        point = sub(point, scale(add(_excess(point, mine, my_reach), _excess(point, theirs, their_reach)), 0.8))
    return point


@inlined
def _on_body(
    touch: Record, posture: Posture, other: int, views: tuple[Viewpoint, Viewpoint], socket: Vec, reach: float
) -> tuple[Vec, Vec]:
    """The first place along the spots that is within reach, and the way out of the skin there."""
    point, normal, short = ZERO, ZERO, 0.0
    for index in range(SPOTS):
        bone, spot = touch["bones"][index], touch["spots"][index]
        turn = rotation_of(posture.rotations[other], bone)
        there = _brought(*views, add(get_vec(posture.positions[other], bone), rotate(turn, get_vec(spot, 0))))
        out, missing = _turned(*views, rotate(turn, get_vec(spot, 1))), length(sub(there, socket)) - reach
        if missing <= 0.0:
            share = short / (short - missing) if index else 1.0
            return mix(point, there, share), unit(mix(normal, out, share))
        point, normal, short = there, out, missing
    return point, normal


@inlined
def _reach_of(arm: Record) -> float:
    return float(0.97 * (arm["upper"] + arm["lower"]) + 0.4 * arm["hand"])


@kernel
def lay_hands(
    rows: Ints, places: Placement, bodies: ModelRows, links: Links, records: Records, posture: Posture, now: float
) -> None:
    """Only arms move, and only trunks and heads are aimed at, so the order of the two does not matter."""
    for row in rows:
        other = int(links.partner[row, 3])
        if other < 0:
            continue
        link, model = records[links.slot[row]], places.model[row]
        mine, theirs = viewpoint(places, row), viewpoint(places, other)
        pose, rotations, positions = posture.pose[row], posture.rotations[row], posture.positions[row]
        body, moved = bodies.physiques[model], False
        for side in range(2):
            socket, reach = get_vec(positions, UPPER_ARM[side]), _reach_of(bodies.arms[model, side])
            for slot in range(MOST_CONTACTS):
                touch = link["touches"][side, slot]
                since, left = min(now, link["stop"]) - touch["start"], min(touch["end"], link["stop"]) - now
                weight = smoothstep(-touch["ease"], 0.0, min(since, 0.0)) * smoothstep(-RELEASE, 0.0, min(left, 0.0))
                if weight <= 0.0:
                    continue
                beat = math.tau * touch["rate"] * max(since, 0.0)
                bounce = touch["bounce"] / mine[2] * smoothstep(0.0, 0.25, min(since, left))
                if touch["meets"] >= 0:
                    lead, hand = mine if link["leads"] else theirs, touch["meets"]
                    far = _brought(mine, theirs, get_vec(posture.positions[other], UPPER_ARM[hand]))
                    their_reach = _reach_of(bodies.arms[places.model[other], hand]) * theirs[2] / mine[2]
                    move = scale(_turned(mine, lead, vec(touch["move"])), 1.0 / mine[2])
                    point = _meeting(socket, far, reach, their_reach, add(move, (0.0, bounce * math.sin(beat), 0.0)))
                    palm, lift = _turned(mine, lead, vec(touch["palm"])), 0.0
                else:
                    point, out = _on_body(touch, posture, other, (mine, theirs), socket, reach * touch["reach"])
                    palm, lift = scale(out, -1.0), bounce * (0.5 - 0.5 * math.cos(beat))
                weight *= smoothstep(2.0 * reach, 1.3 * reach, length(sub(point, socket)))  # they have come apart
                point = sub(point, scale(palm, lift + 4.0 * _ARC * reach * (1.0 - weight)))
                ask = point, palm, vec(touch["fingers"]), vec(link["skin"][side])
                lay_hand(pose, rotations, positions, side, ask, weight)
                place(pose, bodies.offsets[model], body, rotations, positions, UPPER_ARM[side], HAND[side] + 1)
                moved = True
        if moved:
            place_fingers(pose, body, rotations, positions)
