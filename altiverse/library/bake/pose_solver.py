"""From the words of a pose to the dials of one rig."""

import math
from typing import Any

import msgspec
import numpy as np

from altiverse.library.schema.poses import DIRECTIONS, Body, direction
from skeleton.authoring import dials as dial
from skeleton.authoring.arm_solver import HIGHEST, LOWEST
from skeleton.authoring.control_rig import ControlRig, Reach, bone_frame, heading, upper_arm_dials
from skeleton.authoring.dials_to_bones import arm_rotations
from skeleton.core.humanoid import (
    FOOT,
    HAND,
    HEAD,
    HIPS,
    LANES,
    LOWER_LEG,
    NECK,
    SHIFT,
    SHOULDER,
    SIDES,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    Doubles,
    Floats,
)
from skeleton.core.maths import IDENTITY, ZERO, Vec, X, Z, about, add, inverse, multiply, rotate, scale, smoothstep

# A pose flattened to paths such as "right.move.out", with `hands` and `feet` written out for each side.
Words = dict[str, Any]

_BOTH = {"hands": SIDES, "feet": ("left_foot", "right_foot")}
_PLACING = ("at", "move", "with", "palm", "fingers", "elbow", "arm", "wrist")
_HANDED = {"twist", "lean", "turn", "tilt"}  # the trunk's words whose sign says left
_SWAPPED = {"left": "right", "right": "left", "left_foot": "right_foot", "right_foot": "left_foot"}
_LEG_WORDS = {"weight", "stance", "crouch", "hop", "seat", "knees", "hips", "left_foot", "right_foot"}
_TOE_OUT, _STANCE = 9.0, 19.0  # degrees, and an adult's centimetres between the ankles
_HANGING_ELBOW, _HANGING_TWIST = math.radians(15), math.radians(5)


def words_of(body: Body) -> Words:
    """What a pose, key or oscillation says about the body."""
    words: Words = {}

    def flatten(path: str, value: object) -> None:
        if isinstance(value, dict):
            for key, inner in value.items():
                flatten(f"{path}.{key}", inner)
        else:
            words[path] = value

    for field in Body.__struct_fields__:  # `hands` comes before `left` and `right`, which overrule it
        if (value := getattr(body, field)) is not None:
            for name in _BOTH.get(field, (field,)):
                flatten(name, msgspec.to_builtins(value))
    return words


def inherit(before: Words, words: Words) -> Words:
    """`words` over `before`. A hand that names a landmark starts afresh, and a `move` is replaced whole."""
    stale = [f"{side}.{word}" for side in SIDES if f"{side}.at" in words for word in _PLACING]
    stale += [path[: path.index(".move.") + 5] for path in words if ".move." in path]
    return {path: value for path, value in before.items() if not path.startswith(tuple(stale))} | words


def nudge(words: Words, amplitudes: Words, amount: float) -> Words:
    """Add `amount` of each number in `amplitudes`. Its words, such as a hand shape, apply on the positive side."""
    nudged = dict(words)
    for path, value in amplitudes.items():
        if not isinstance(value, str):
            nudged[path] = words.get(path, _STANCE if path == "stance" else 0.0) + amount * value
        elif amount > 0:
            nudged[path] = value
    return nudged


def mirror(words: Words) -> Words:
    mirrored: Words = {}
    for path, value in words.items():
        steps = path.split(".")
        if steps[0] in ("hips", "spine", "head") and steps[-1] in _HANDED:
            value = -value
        elif path == "weight":
            value = _SWAPPED.get(value, value)
        mirrored[".".join(_SWAPPED.get(step, step) for step in steps)] = value
    return mirrored


def masks(paths: set[str]) -> tuple[Floats, Floats]:
    """The lanes that these words speak for, and the lanes of arms that they only keep hanging as the trunk moves."""
    mask, carried = np.zeros(LANES, np.float32), np.zeros(LANES, np.float32)
    parts = {path.split(".")[0] for path in paths}
    if parts & _LEG_WORDS:
        mask[[HIPS, SHIFT]] = mask[UPPER_LEG[0] : SHOULDER[0]] = 1
    if parts & {"spine", "weight"}:
        mask[SPINE:NECK] = 1
    if parts & {"head", "weight"}:
        mask[[NECK, HEAD]] = 1
    for side, name in enumerate(SIDES):
        said = {path.split(".")[1] for path in paths if path.startswith(name + ".")}
        if said.intersection(_PLACING):
            mask[SHOULDER[side] : HAND[side] + 1] = 1
        elif (parts | said) & {"shrug", "hunch"}:
            carried[[SHOULDER[side], UPPER_ARM[side]]] = 1
        elif paths & {"spine.bend", "hips.bend"}:
            carried[UPPER_ARM[side]] = 1
        if said.intersection((*_PLACING, "shape")):
            mask[HAND[1] + 1 + 15 * side :][:15] = 1
    return np.maximum(mask, carried), carried


def lifts_feet(words: Words) -> bool:
    """Whether the legs do something that a foot pinned flat to the floor would spoil."""
    feet = [f"{foot}.{word}" for foot in _BOTH["feet"] for word in ("move.up", "heel")]
    return any(words.get(path) for path in ("hop", "seat", *feet))


def touches_head(control_rig: ControlRig, words: Words) -> bool:
    places = (words.get(f"{side}.at", "rest") for side in SIDES)
    return any(place != "rest" and control_rig.landmarks[place].bone in (NECK, HEAD) for place in places)


def solve(control_rig: ControlRig, words: Words, before: Doubles | None = None, nearby: bool = False) -> Doubles:
    """The dials (DIALS,) of a pose. Arms stay like those `before` where they can, and must if `nearby`."""
    dials = np.zeros((1, dial.DIALS))
    row = dials[0]
    _set_trunk_and_legs(control_rig, words, row)
    chest = control_rig.place(dials)
    for side, name in enumerate(SIDES):
        first = dial.ARMS[side]
        control_rig.set_shape(row, side, words.get(f"{name}.shape", "relaxed"))
        for word, offset in (("shrug", dial.SHRUG), ("hunch", dial.HUNCH)):
            row[first + offset] = math.radians(words.get(word, 0) + words.get(f"{name}.{word}", 0))
        turn = bone_frame(chest, UPPER_CHEST, side)[0]
        plumb = multiply(multiply(inverse(turn), heading(turn)), control_rig.hanging)
        row[first : first + 5] = *upper_arm_dials(plumb), _HANGING_ELBOW, _HANGING_TWIST

    # A hand that goes to the other arm is solved second, and an arm is only in the way once it has been solved.
    places = [words.get(f"{name}.at", "rest") for name in SIDES]
    waits = [place != "rest" and control_rig.landmarks[place].bone >= SHOULDER[0] for place in places]
    said = [
        list(words).index(f"{name}.at") if place != "rest" else -1 for name, place in zip(SIDES, places, strict=True)
    ]
    for order, side in enumerate(sorted((0, 1), key=lambda side: (waits[side], said[side]))):
        name, joints = SIDES[side], slice(dial.ARMS[side], dial.ARMS[side] + dial.JOINT_DIALS)
        placed = control_rig.place(dials) if order else chest
        if not order and waits[side]:
            placed = control_rig.place(dials)
        elif not order:
            placed.positions[0, SHOULDER[0] : HAND[1] + 1] = 1e3
        if places[side] == "rest":
            _add_angles(words, name, row[joints])
            control_rig.clear(dials, placed, side, np.zeros(1))
        else:
            if before is not None:
                row[joints] = before[joints]
            control_rig.reach(dials, placed, side, _reach(control_rig, words, side, placed), nearby)
            _add_angles(words, name, row[joints])
    solved: Doubles = row
    return solved


def _move(words: Words, part: str, size: float) -> Vec:
    move = ZERO
    for word, axis in DIRECTIONS.items():
        if amount := words.get(f"{part}.move.{word}"):
            move = add(move, scale(axis, amount * size / 100))
    return move


def _set_trunk_and_legs(control_rig: ControlRig, words: Words, row: Doubles) -> None:
    def angles(part: str, *names: str) -> Doubles:
        return np.radians([words.get(f"{part}.{name}", 0.0) for name in names])

    def metres(path: str) -> float:
        return float(words.get(path, 0.0)) * control_rig.leg_scale / 100

    # Standing on one leg pushes that hip out and up, and the spine and head make up for it.
    weight = {"left": 1, "right": -1}.get(words.get("weight", "both"), 0)
    lean = math.radians(weight)
    row[dial.HIP_ANGLES :][:3] = angles("hips", "bend", "twist", "lean") + np.multiply((0, -3, -4.5), lean)
    row[dial.SPINE_ANGLES :][:3] = angles("spine", "bend", "twist", "lean") + np.multiply((0, 3, 7), lean)
    row[dial.HEAD_ANGLES :][:4] = angles("head", "nod", "turn", "tilt", "jut") + np.multiply((0, 0, -2.5, 0), lean)
    row[dial.CROUCH], row[dial.HOP] = metres("crouch"), metres("hop")
    row[dial.SWAY_X] = metres("hips.move.left") - metres("hips.move.right") + 0.04 * weight * control_rig.leg_scale
    # The pelvis goes back as the knees bend and the trunk tips forward, to keep the weight over the feet.
    tipping = (0.14 * row[dial.HIP_ANGLES] + 0.05 * row[dial.SPINE_ANGLES]) * control_rig.leg_scale
    row[dial.SWAY_Z] = metres("hips.move.forward") - metres("hips.move.back") - 0.3 * row[dial.CROUCH] - tipping

    rest, ahead = control_rig.rig.rest, 0.0
    if "seat" in words:
        drop = max(rest[UPPER_LEG[0], 1] - metres("seat") - 0.09 * control_rig.leg_scale, 0.0)
        ahead = min(rest[UPPER_LEG[0], 1] - rest[LOWER_LEG[0], 1], drop)
        leg = rest[UPPER_LEG[0], 1] - rest[FOOT[0], 1]
        row[dial.CROUCH], row[dial.SWAY_Z] = drop - leg + math.sqrt(max(leg * leg - ahead * ahead, 0.0)), 0.0
    across = max(control_rig.footprint[0] + (words.get("stance", _STANCE) - _STANCE) * control_rig.leg_scale / 200, 0.0)
    stand = (across - rest[FOOT[0], 0], 0.0, control_rig.footprint[1] - rest[FOOT[0], 2] + ahead)
    knees = {"in": -18.0, "out": 20.0}.get(words.get("knees", "ahead"), 0.0)
    for first, foot in zip(dial.LEGS, _BOTH["feet"], strict=True):
        row[first + dial.STEP :][:3] = add(_move(words, foot, control_rig.leg_scale), stand)
        row[first + dial.TOE_OUT :][:3] = angles(foot, "turn", "heel", "knee") + np.radians((_TOE_OUT, 0, knees))


def _reach(control_rig: ControlRig, words: Words, side: int, placed: dial.Placed) -> Reach:
    name = SIDES[side]
    landmark = control_rig.landmarks[words[f"{name}.at"]]
    turn, joint = bone_frame(placed, landmark.bone, side)
    chest = bone_frame(placed, UPPER_CHEST, side)[0]
    # On the skin, directions turn with the head or trunk that is touched. In the air they are the avatar's own.
    compass = IDENTITY if landmark.normal is None else turn if landmark.bone <= HEAD else heading(chest)

    def said(word: str) -> Vec:
        if f"{name}.{word}" not in words:
            return ZERO
        return rotate(heading(chest) if word == "elbow" else compass, direction(words[f"{name}.{word}"]))

    touch, palm = words.get(f"{name}.with", "palm"), said("palm")
    if palm == ZERO and landmark.normal is not None and touch in ("palm", "fingers", "back"):
        palm = scale(rotate(turn, landmark.normal), 1.0 if touch == "back" else -1.0)
    move = _move(words, name, control_rig.arm_scale)
    if words[f"{name}.at"] == "shoulder" and move[0] > 0:  # a hand raised beside a cartoon's head must clear it
        move = add(
            move, (control_rig.head_overhang * smoothstep(0.0, 0.2 * control_rig.arm_scale, min(move[:2])), 0.0, 0.0)
        )
    target = add(add(joint, rotate(turn, landmark.offset)), rotate(compass, move))
    contact = control_rig.contact(touch, words.get(f"{name}.shape", "relaxed"))
    return Reach(target, contact, palm, said("fingers"), said("elbow"))


def _add_angles(words: Words, name: str, joints: Doubles) -> None:
    swing, out, roll, bend = (
        math.radians(words.get(f"{name}.arm.{word}", 0)) for word in ("swing", "out", "roll", "bend")
    )
    flex, tilt, twist = (math.radians(words.get(f"{name}.wrist.{word}", 0)) for word in ("flex", "tilt", "twist"))
    if swing or out or roll:
        turn = multiply(about(X, -swing), about(Z, out))
        joints[:3] = upper_arm_dials(multiply(multiply(turn, arm_rotations(joints, 0.0, 0.0)[1]), about(X, -roll)))
    joints[dial.ELBOW :] += bend, -twist, flex, tilt
    np.clip(joints, LOWEST, HIGHEST, out=joints)
