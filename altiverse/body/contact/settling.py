"""The stage that lands a hand on the avatar's own body, as this look and this moment have it.

Poses are baked once for a rig, against rounded boxes, and so only come near.
"""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.contact.landing import NEAR, ON
from altiverse.body.contact.measuring import measure_hulls
from altiverse.body.pose.buffers import (
    ModelRows,
    PoseBuffers,
    coming,
    prefetch_bones,
    prefetch_pose,
    prefetch_state,
    prefetch_takes,
)
from altiverse.body.pose.poser import Poser
from altiverse.events import Event, Joined, LookChanged
from altiverse.library.schema.channels import POSE_SLOTS
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.store import Store
from altiverse.state.tables import Posture
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, inlined
from altiverse_kernels.prefetch import prefetch
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.blend.playback import clip_seconds, playback_weight
from skeleton.core.easing import Record, Records, put, turn, vec
from skeleton.core.humanoid import BONE, HAND, HIPS, LOWER_ARM, SPINE, UPPER_ARM, UPPER_CHEST, Floats, Ints
from skeleton.core.kinematics import place, place_fingers, rotation_of
from skeleton.core.lanes import where, wide
from skeleton.core.maths import (
    IDENTITY,
    ZERO,
    Vec,
    Y,
    add,
    approach,
    clamp,
    cross,
    dot,
    get_quat,
    get_vec,
    inverse,
    length,
    lerp,
    mix,
    multiply,
    nlerp,
    rotate,
    scale,
    set_quat,
    smoothstep,
    sub,
    unit,
)
from skeleton.core.simd import WIDTH, Wide, load, load_rows, store, store_rows
from skeleton.ik.hand_placing import elbow_way, move_arm
from skeleton.ik.hulls import HULL, HULL_BONES, clearance

_KNUCKLE, _INDEX = BONE["leftMiddleProximal"], BONE["leftIndexProximal"]  # the right hand's are 15 further on
_RIGHT_ARM = (np.arange(WIDTH) >= 3).astype(np.float32)
_TRUNK, _BODY = range(2)
_ROUNDS, _UNMEANT = 3, 0.01
_SOONEST, _LASTS = 0.045, 0.7  # seconds for which a fit is kept, at least and at most
_HALF_LIFE = 0.045  # seconds in which it is eased to, so that fitting more often would not show
# In arm's lengths:
_SNUG, _FAR = 0.09, 0.2  # between these a hand ceases to be drawn to the skin
_BLUR = 0.012  # gaps that differ by less share the say, so that nothing jumps from one to the other
_STILL = 0.012  # that a wrist may stray before it is fitted again
_MOST = 0.11  # that a wrist moves in a round

_FIT = np.dtype(
    [
        ("until", "f8"),
        ("meant", "f8", 2),  # for each hand, as they were when it was fitted
        ("wrists", "f8", (2, 3)),
        # The further turns of each upper arm, forearm and hand, as the lanes of a pose.
        ("goals", "f4", (4, WIDTH)),
        ("early", "f4", (4, WIDTH)),
        ("turns", "f4", (4, WIDTH)),
    ],
    align=True,
)
_FIT_SIZE, _HULL_SIZE = _FIT.itemsize, HULL.itemsize

Bones = tuple[Floats, Floats, Floats]  # rotations, positions, and offsets at rest


class _Hulls(NamedTuple):
    hulls: Records  # (rows, len(HULL_BONES))
    fits: Records


@inlined
def _from_trunk(hulls: Records, bones: Bones, point: Vec, far: float) -> tuple[Wide, Vec]:
    """Each point is taken back to the T-pose by the bones at its own height."""
    rotations, positions, offsets = bones
    hips, joint = rotation_of(rotations, HIPS), ZERO
    turned = wide(hips[0]), wide(hips[1]), wide(hips[2]), wide(hips[3])
    local = rotate(inverse(hips), sub(point, get_vec(positions, HIPS)))
    for bone in range(SPINE, UPPER_CHEST + 1):
        joint, own = add(joint, get_vec(offsets, bone)), rotation_of(rotations, bone)
        beyond = rotate(inverse(own), sub(point, get_vec(positions, bone)))
        share = smoothstep(-0.5 * far, 0.5 * far, beyond[1])
        local, turned = mix(local, add(joint, beyond), share), nlerp(turned, own, share)
    gap, out = clearance(hulls[0], local, far)
    return gap, rotate(turned, out)


@inlined
def _note(found: Floats, kind: int, gap: Wide, out: Vec) -> None:
    for column, values in enumerate((out[0], out[1], out[2], gap)):
        store(found, (kind, column, 0), values)


@inlined
def _found(found: Floats, kind: int, probe: int) -> tuple[float, Vec]:
    x, y, z, gap = get_quat(found[kind], probe)
    return gap, (x, y, z)


@inlined
def _probe(hulls: Records, bones: Bones, side: int, probes: tuple[Vec, ...], size: float, found: Floats) -> None:
    """Note the gap and the way out of eight points: from the trunk, and from that, the head and the other arm.

    Between two of those the way out is shorter than 1.
    """
    for lane, probe in enumerate(probes):
        found[0, 0, lane], found[0, 1, lane], found[0, 2, lane] = probe
    point = load(found, (0, 0, 0)), load(found, (0, 1, 0)), load(found, (0, 2, 0))
    gap, out = _from_trunk(hulls, bones, point, _FAR * size)
    _note(found, _TRUNK, gap, out)
    for index in (1, 4 - 2 * side, 5 - 2 * side):
        bone = HULL_BONES[index]
        turned = rotation_of(bones[0], bone)
        other, way = clearance(hulls[index], rotate(inverse(turned), sub(point, get_vec(bones[1], bone))), _FAR * size)
        share = smoothstep(2.0 * _BLUR * size, -2.0 * _BLUR * size, other - gap)
        gap, out = min(gap, other), mix(out, rotate(turned, way), share)
    _note(found, _BODY, gap, out)


@helper
def _settle(hulls: Records, pose: Floats, bones: Bones, arm: Record, side: int, push: float, pull: float) -> None:
    rotations, positions, _ = bones
    size, hand = arm["upper"] + arm["lower"], rotation_of(rotations, HAND[side])
    elbow, wrist = get_vec(positions, LOWER_ARM[side]), get_vec(positions, HAND[side])
    knuckle, flesh = get_vec(positions, _KNUCKLE + 15 * side), 0.13 * arm["hand"]
    heel, middle = mix(wrist, knuckle, 0.25), get_vec(positions, _KNUCKLE + 15 * side + 1)
    tips = get_vec(positions, _KNUCKLE + 15 * side + 2), get_vec(positions, _INDEX + 15 * side + 2)
    forearm, found = (mix(elbow, wrist, 0.25), mix(elbow, wrist, 0.7)), scratch((2, 4, WIDTH), np.float32)
    _probe(hulls, bones, side, (heel, knuckle, middle, tips[0], tips[1], forearm[0], forearm[1], heel), size, found)
    least, total, out, heel_gap, finger_gap = 1e9, 0.0, ZERO, 0.0, 1e9
    for index in range(5):
        gap, way = _found(found, _BODY, index)
        gap -= flesh * (1.2 if index == 0 else 1.0 if index == 1 else 0.4)
        say = math.exp(clamp(-gap / (_BLUR * size), -40.0, 40.0))
        least, total, out = min(least, gap), total + say, add(out, scale(way, say))
        heel_gap, finger_gap = gap if index == 0 else heel_gap, min(finger_gap, gap) if index > 1 else finger_gap
    out = scale(out, 1.0 / total)
    drawn = pull * smoothstep(_FAR * size - flesh * 1.2, _SNUG * size, least)
    move = scale(out, -least * (push if least < 0.0 else drawn))

    # A palm that faces the skin tips until its heel and its fingers both lie on it.
    palm, along = scale(rotate(hand, Y), -1.0), sub(middle, heel)
    tip = clamp((finger_gap - heel_gap) / (length(along) + 0.5 * arm["hand"]), -0.14, 0.14)
    tip *= (
        drawn
        * smoothstep(0.4, 0.8, -dot(palm, out))
        * smoothstep(0.5, 0.8, dot(unit(along), unit(sub(knuckle, wrist))))
    )
    x, y, z = scale(unit(cross(sub(knuckle, wrist), palm)), tip)

    # The elbow swings out of a broad trunk, and what is left of the forearm in it lifts the wrist.
    gap, way = _found(found, _TRUNK, 5)
    pole = add(elbow_way(rotations, positions, side), scale(way, push * clamp(5.0 * (0.04 - gap / size), 0.0, 0.35)))
    gap, way = _found(found, _TRUNK, 6)
    move = add(move, scale(way, push * max(0.03 * size - gap - dot(move, way), 0.0)))
    move = scale(move, min(_MOST * size / (length(move) + 1e-12), 1.0))
    goal = add(add(wrist, move), sub(sub(knuckle, wrist), rotate(turn(x, y, z), sub(knuckle, wrist))))
    move_arm(pose, rotations, positions, side, (goal, unit(pole)), multiply(turn(x, y, z), hand), 1.0)


@inlined
def _meant(
    buffers: PoseBuffers, moods: tuple[Ints, Floats, Floats], landings: Floats, row: int, legs: float, now: float
) -> tuple[float, float]:
    """For each hand, from 0 in the air, through NEAR to ON, as the layers have it."""
    left, right, state, hands = 0.0, 0.0, buffers.bearings[row], buffers.hands[row]
    for slot in range(POSE_SLOTS):
        pose, weight = moods[0][row, slot], moods[1][row, slot]
        if not 0 <= pose < len(moods[2]):
            break
        left, right = left + weight * moods[2][pose, 0], right + weight * moods[2][pose, 1]
    still = 1.0 - legs * state["moving"][0]
    left = min(left, ON) * still * (1.0 - hands[0]["freed"][0])
    right = min(right, ON) * still * (1.0 - hands[1]["freed"][0])
    for slot in range(state["takes"]):
        playback = buffers.playbacks[row, slot]
        arms, first, count = playback["arms"], playback["frames"][0], playback["frames"][1]
        if arms[0] > 0.0 or arms[1] > 0.0:
            place = clamp(min(clip_seconds(playback, now), playback["lap_end"]) * playback["fps"], 0.0, count - 1.0)
            before, after = landings[first + int(place)], landings[first + min(int(place) + 1, count - 1)]
            share, weight = place - int(place), playback_weight(playback, now)
            left = lerp(left, lerp(before[0] + 0.0, after[0] + 0.0, share), weight * arms[0])
            right = lerp(right, lerp(before[1] + 0.0, after[1] + 0.0, share), weight * arms[1])
    return left * (1.0 - hands[0]["weight"][0]), right * (1.0 - hands[1]["weight"][0])


@inlined
def _is_stale(fit: Record, rotations: Floats, positions: Floats, size: float, now: float) -> bool:
    """Whether a wrist has moved on the chest since the two were fitted, or it is time to look again."""
    unturn, chest = inverse(rotation_of(rotations, UPPER_CHEST)), get_vec(positions, UPPER_CHEST)
    wrists = (
        rotate(unturn, sub(get_vec(positions, HAND[0]), chest)),
        rotate(unturn, sub(get_vec(positions, HAND[1]), chest)),
    )
    moved = max(
        length(sub(wrists[0], vec(fit["wrists"][0]))) * fit["meant"][0],
        length(sub(wrists[1], vec(fit["wrists"][1]))) * fit["meant"][1],
    )
    if moved < _STILL * size and now < fit["until"]:
        return False
    for side in range(2):
        put(fit["wrists"][side], wrists[side])
    fit["until"] = now + _LASTS
    return True


@helper
def _fit(fit: Record, hulls: Records, pose: Floats, bones: Bones, body: Record, arms: Records) -> None:
    """Find each joint's turn from the pose, and leave the pose as it was."""
    goals = fit["goals"]
    for index in range(len(HULL_BONES)):
        prefetch(hulls, index, _HULL_SIZE if index == 0 else 128)  # of the others, few cells are read
    for side in range(2):
        for joint in range(3):
            set_quat(goals, 3 * side + joint, get_quat(pose, UPPER_ARM[side] + joint))
    for rounds in range(1, _ROUNDS + 1):
        for side in range(2):
            meant = fit["meant"][side]
            if meant >= _UNMEANT:
                push, pull = smoothstep(_UNMEANT, NEAR, meant), smoothstep(NEAR, 0.95 * ON, meant)
                _settle(hulls, pose, bones, arms[side], side, push, pull)
                place(pose, bones[2], body, bones[0], bones[1], UPPER_ARM[side], HAND[side] + 1)
        if rounds < _ROUNDS:
            place_fingers(pose, body, bones[0], bones[1])
    for side in range(2):
        for joint in range(3):
            bone, before = UPPER_ARM[side] + joint, get_quat(goals, 3 * side + joint)
            set_quat(goals, 3 * side + joint, multiply(inverse(before), get_quat(pose, bone)))
            set_quat(pose, bone, before)


@inlined
def _ease(fit: Record, first: bool, share: float, meant: tuple[float, float], shown: Floats) -> None:
    """Twice over, so that a hand sets out for the skin with no jolt. It fills `shown` with this frame's turns."""
    early, turns = load_rows(fit["early"], (0, 0), WIDTH), load_rows(fit["turns"], (0, 0), WIDTH)
    early = nlerp(where(first, IDENTITY, early), load_rows(fit["goals"], (0, 0), WIDTH), share)
    turns = nlerp(where(first, IDENTITY, turns), early, share)
    store_rows(fit["early"], (0, 0), WIDTH, early)
    store_rows(fit["turns"], (0, 0), WIDTH, turns)
    weight = smoothstep(_UNMEANT, 0.6 * NEAR, lerp(meant[0], meant[1], load(_RIGHT_ARM, (0,))))
    store_rows(shown, (0, 0), WIDTH, nlerp(IDENTITY, turns, weight))


@direct
@split_kernel
def settle_hands(
    rows: Ints,
    models: Ints,
    bodies: ModelRows,
    buffers: PoseBuffers,
    moods: tuple[Ints, Floats, Floats],
    landings: Floats,
    table: _Hulls,
    posture: Posture,
    now: float,
    dt: float,
) -> None:
    """A fit is costly, so a held pose keeps its own for a while."""
    share, shown = approach(_HALF_LIFE, dt), scratch((4, WIDTH), np.float32)
    for index, row in enumerate(rows):
        following, ahead = coming(rows, index)
        prefetch_state(buffers, ahead)
        prefetch_takes(buffers, ahead)
        prefetch(landings, buffers.bearings[following]["frame"], 1)
        prefetch(table.fits, ahead, 1)
        if table.fits[following]["until"] != 0.0:
            prefetch(table.fits, following, _FIT_SIZE)
            prefetch_pose(posture, following)
            prefetch_bones(posture, following)
        fit, meant = table.fits[row], _meant(buffers, moods, landings, row, posture.travel[row] + 0.0, now)
        if max(meant) < _UNMEANT:
            fit["until"] = 0.0
            continue
        pose, model, first = posture.pose[row], models[row], fit["until"] == 0.0
        body, bones = bodies.physiques[model], (posture.rotations[row], posture.positions[row], bodies.offsets[model])
        arms, changed = bodies.arms[model], abs(meant[0] - fit["meant"][0]) + abs(meant[1] - fit["meant"][1]) > 0.02
        if first or now >= fit["until"] - _LASTS + _SOONEST:
            if changed or first:
                fit["meant"][0], fit["meant"][1], fit["until"] = meant[0], meant[1], 0.0
            if _is_stale(fit, bones[0], bones[1], arms[0]["upper"] + arms[0]["lower"], now):
                _fit(fit, table.hulls[row], pose, bones, body, arms)
        _ease(fit, first, share, meant, shown)
        for side in range(2):
            for joint in range(3):
                bone = UPPER_ARM[side] + joint
                set_quat(pose, bone, multiply(get_quat(pose, bone), get_quat(shown, 3 * side + joint)))
            place(pose, bones[2], body, bones[0], bones[1], UPPER_ARM[side], HAND[side] + 1)
        place_fingers(pose, body, bones[0], bones[1])


class Settling:
    def __init__(self, store: Store, poser: Poser) -> None:
        self._store, self._poser = store, poser
        self._hulls = store.table(lambda rows: _Hulls(np.zeros((rows, len(HULL_BONES)), HULL), np.zeros(rows, _FIT)))
        self._unmeasured: set[int] = set()  # a look is put on after its event has come here
        store.events.on(Joined, self._changed)
        store.events.on(LookChanged, self._changed)
        store.events.on(ModelChanged, self._changed)

    def _changed(self, row: int, event: Event | ModelChanged) -> None:
        self._unmeasured.add(row)

    def run(self, now: float, dt: float) -> None:
        store, slots, hulls = self._store, self._poser.playbacks, self._hulls.arrays.hulls
        while self._unmeasured:
            if (row := self._unmeasured.pop()) in store.appearances:
                hulls[row] = measure_hulls(store.model_of(row), store.appearances[row])
        moods = store.intent.arrays.poses, store.intent.arrays.pose_weights, slots.pose_landings
        common = store.avatar_rows, store.places.arrays.model, self._poser.measured(), slots.table.arrays
        settle_hands(
            *common,
            moods,
            slots.landings,
            self._hulls.arrays,
            store.posture.arrays,
            float(now),
            float(dt),
        )
