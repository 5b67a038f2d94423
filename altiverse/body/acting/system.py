"""The stage that brings the whole body into a gesture, in the style of the mood, and keeps a standing body alive."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.body.acting.standing import stand
from altiverse.body.acting.styling import effort_of, read_around, style_arm, style_trunk
from altiverse.body.acting.support import activity, support, take_step, turn_toward
from altiverse.body.acting.tracks import COLUMNS
from altiverse.body.head.system import HeadSystem
from altiverse.body.locomotion.system import Locomotion
from altiverse.body.pose.buffers import (
    ModelRows,
    Placement,
    PoseBuffers,
    aimed_at,
    coming,
    prefetch_pose,
    prefetch_state,
    prefetch_takes,
    viewpoint,
)
from altiverse.body.pose.poser import Poser
from altiverse.library.schema.channels import FIDGET, RISE, SIZE, STYLE_TENSION, TEMPO
from altiverse.state.store import Store
from altiverse.state.tables import NO_AIM, Posture
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined
from altiverse_kernels.prefetch import prefetch, prefetch_row
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.blend.playback import clip_seconds, playback_weight
from skeleton.core.easing import Record, Records, put, vec
from skeleton.core.humanoid import Doubles, Flags, Floats, Ints
from skeleton.core.maths import ZERO, add, smoothstep
from skeleton.ik.look_at import angles, facing_share
from skeleton.ik.two_bone_arm import AIM

_LEAP, _LEAP_FADE, _NEVER = 0.1, 0.8, -1e18  # seconds
_READ = 24  # frames about the playhead, roughly, that `read_around` takes
_SETTING_OUT, _SETTLING = 0.45, 0.6  # seconds: the body's mass is slower than an arm


class _AgeLeaps(NamedTuple):
    """An age leaps when its owner has paused, and the sway that follows from it must not."""

    leaps: Doubles  # (rows, 3) when it was born as last seen, the same before the last leap, and the time of that


class Temperament(NamedTuple):
    """The parts of other tables that say how each avatar carries itself."""

    autonomous: Flags
    seed: NDArray[np.uint64]
    born: Doubles
    leaps: Doubles
    weight_shift: Floats
    style: Floats
    cues: Floats
    cue_weights: Floats


@inlined
def _slow_weight(playback: Record, now: float) -> float:
    weight = playback["weight"] * smoothstep(0.0, _SETTING_OUT, now - playback["start"])
    weight *= smoothstep(0.0, _SETTLING, min(playback["end"] - now, _SETTLING))
    if now > playback["stop"]:
        weight *= smoothstep(playback["release"], 0.0, now - playback["stop"])
    return float(weight)


@inlined
def _style_reach(hand: Record, dials: Floats) -> None:
    """A weapon is aimed alike in any mood."""
    if hand["manner"] == AIM:
        hand["haste"] = hand["elbow"] = 0.0
    else:
        hand["haste"], hand["elbow"] = math.sqrt(dials[TEMPO]) - 1.0, 0.5 * (dials[SIZE] - 1.0) + 0.12 * dials[RISE]


@direct
@split_kernel
def act(
    rows: Ints,
    places: Placement,
    bodies: ModelRows,
    buffers: PoseBuffers,
    tracks: Floats,
    people: Temperament,
    gaits: Records,
    posture: Posture,
    now: float,
) -> None:
    """Restyle the pose, and write `posture.balance` afresh."""
    readings = scratch((4, COLUMNS), np.float32)
    for index, row in enumerate(rows):
        following, ahead = coming(rows, index)
        prefetch_state(buffers, ahead)
        prefetch_takes(buffers, ahead)
        prefetch_row(posture.balance, ahead)
        if buffers.bearings[following]["takes"]:
            prefetch(tracks, buffers.bearings[following]["frame"] - _READ // 2, 4 * COLUMNS * _READ)
        prefetch_pose(posture, ahead)
        pose, balance, dials, model = posture.pose[row], posture.balance[row], people.style[row], places.model[row]
        state, hands = buffers.bearings[row], buffers.hands[row]
        put(balance["shift"], ZERO)
        put(balance["turn"], ZERO)
        for side in range(2):
            put(balance["steps"][side], ZERO)
            if hands[side]["aim"][3] != NO_AIM:
                _style_reach(hands[side], dials)
        # A reach has worked out its own lean, and counts on the trunk's being there.
        unhurried = 1.0 - max(hands[0]["weight"][0], hands[1]["weight"][0])
        legs = (1.0 - posture.travel[row]) * (1.0 - posture.free_legs[row])
        idle = 1.0, 1.0  # how far the gestures above have left each arm alone
        shown = 1.0  # and the trunk
        for slot in range(state["takes"] - 1, -1, -1):
            playback = buffers.playbacks[row, slot]
            weight = playback_weight(playback, now)
            if weight <= 0.0:
                continue
            if playback["style"] > 0.0 or playback["support"] > 0.0:
                seconds, effort = clip_seconds(playback, now), effort_of(dials, playback)
                read_around(playback, tracks, seconds, readings)
                slow = _slow_weight(playback, now) * shown * unhurried
                share = slow * playback["support"]
                if share > 0.0:
                    support(pose, balance, readings, effort, playback, share, legs)
                    going = now < playback["stop"] and legs * unhurried * playback["weight"] * playback["support"] > 0.6
                    yaw = 0.0
                    if playback["aim"][3] != NO_AIM and not playback["legs"]:
                        target = aimed_at(places.position, places.focus_height, viewpoint(places, row), playback["aim"])
                        yaw, _, level = angles(target)
                        yaw *= facing_share(yaw) * smoothstep(0.1, 0.4, level)
                    onward = share * legs * smoothstep(0.9, 0.6, abs(yaw))
                    take_step(balance, playback, effort, seconds, onward, going)
                    turn_toward(balance, yaw, share * legs, going and now < playback["end"] - _SETTLING)
                share = weight * playback["style"]
                if share > 0.0:
                    if playback["support"] > 0.0:
                        touching, busy = playback["free"][0] + playback["free"][1] < 2, activity(readings)
                        turned = style_trunk(pose, readings, effort, touching, busy, share * shown * unhurried)
                        put(state["accent"], add(vec(state["accent"]), turned))
                    for side in range(2):
                        arm_share = share * playback["arms"][side] * idle[side]
                        if arm_share > 0.0:
                            arm, offsets = bodies.arms[model, side], bodies.offsets[model]
                            style_arm(pose, arm, offsets, side, readings, effort, playback, seconds, arm_share)
            idle = idle[0] * (1.0 - weight * playback["arms"][0]), idle[1] * (1.0 - weight * playback["arms"][1])
            shown *= 1.0 - weight * playback["trunk"]
        leap = people.leaps[row]
        if abs(people.born[row, 0] - leap[0]) > _LEAP and leap[0] > _NEVER:
            leap[1], leap[2] = leap[0], now
        leap[0] = people.born[row, 0]
        share = legs * shown * max(1.0 - gaits[row].free, 0.0)  # a game's own idle clip is left as it is
        if people.autonomous[row] and share > 0.0:
            amount = min(2.0 * people.cues[row, FIDGET] * people.cue_weights[row, FIDGET], 1.0)
            amount *= (1.0 - 0.35 * dials[STYLE_TENSION]) * unhurried
            idle = idle[0] * (1.0 - hands[0]["closed"]), idle[1] * (1.0 - hands[1]["closed"])
            onto, since = people.weight_shift[row] * unhurried, smoothstep(0.0, _LEAP_FADE, min(now - leap[2], 9.0))
            for which in range(1 + (since < 1.0)):
                part = share * (1.0 - since if which else since)
                stand(pose, balance, people.seed[row], now - leap[which], amount, onto, idle, part)
        posture.sway[row, 0] += balance["shift"][0]


class Acting:
    def __init__(self, store: Store, poser: Poser, locomotion: Locomotion, head: HeadSystem) -> None:
        self._store, self._poser, self._locomotion, self._head = store, poser, locomotion, head
        self._leaps = store.table(lambda rows: _AgeLeaps(np.full((rows, 3), _NEVER)))

    def run(self, now: float, dt: float) -> None:
        store, poser, clocks = self._store, self._poser, self._head.clocks
        places, intent, slots = store.places.arrays, store.intent.arrays, poser.playbacks
        standing = (
            places.autonomous,
            places.seed,
            clocks.born,
            self._leaps.arrays.leaps,
            store.attention.arrays.weight_shift,
        )
        people = Temperament(*standing, intent.style, intent.cues, clocks.weights)
        common = store.avatar_rows, poser.placement(), poser.measured(), slots.table.arrays, slots.tracks
        act(*common, people, self._locomotion.gait_states, store.posture.arrays, float(now))
