"""Biovision hierarchy files."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from altiverse.errors import AltiverseError, log
from altiverse.models.files import MAX_JOINTS, MAX_SECONDS, Budget
from altiverse.models.gltf.scene import too_many_joints
from hfusm.definition.text import decode
from skeleton.core.humanoid import Doubles
from skeleton.retarget.capture import Capture
from skeleton.retarget.matrices import about, slerp, to_matrices, to_quaternions

_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_KEYWORDS = {"{", "}", "offset", "channels"}
_TIMING = re.compile(r"\s*Frames\s*:?\s*(\S+)\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE)
_FAR = 1e9


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: dict[str, int] = field(default_factory=dict)  # their columns, in the order in which rotations nest


def read_bvh(data: bytes) -> Capture:
    """At the file's own rate if that is from 30 to 60 frames a second, and otherwise at the nearer of those."""
    text = decode(data, "replace").replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
    if not re.search(r"^\s*HIERARCHY\b", text[:4096], re.IGNORECASE | re.MULTILINE):
        raise AltiverseError("it is not a BVH file, which starts with HIERARCHY")
    motion = re.search(r"(?<=[\n}])[ \t]{0,99}MOTION\b", text, re.IGNORECASE)
    if motion is None:
        raise AltiverseError("it is truncated: it has no MOTION section; download or export it again")
    joints = _hierarchy(text[: motion.start()])
    timing = _TIMING.match(text, motion.end())
    line = text.count("\n", 0, motion.end()) + 1
    if timing is None:
        raise AltiverseError(f'line {line}: MOTION must be followed by "Frames:" and "Frame Time:"')
    promised, step = _number(timing[1], line + 1), _number(timing[2], line + 2)
    if step == 0 and promised <= 1:  # a single pose
        step = 1 / 30
    if not 1e-4 <= step <= 10:
        raise AltiverseError(f"line {line + 2}: the frame time is {step:g}; it should be in seconds, such as 0.0333")
    width = sum(len(joint.channels) for joint in joints)
    rows = _rows(text[timing.end() :], width, text.count("\n", 0, timing.end()) + 1)
    if len(rows) < max(promised - 1, 1):  # some exporters count one too many
        raise AltiverseError(f"it is truncated: it has {len(rows)} of its {promised:g} frames; export it again")
    if len(rows) > promised + 1:
        log.warning("a BVH file says that it has %g frames but has %d; all are used", promised, len(rows))
    return _resampled(joints, rows, step)


def _number(word: str, line: int) -> float:
    try:
        value = float(word.replace(",", "."))  # exporters on European systems write decimal commas
    except ValueError:
        value = math.nan
    if not abs(value) < _FAR:
        raise AltiverseError(f"line {line}: expected a number, not {word[:30]!r}")
    return value


def _hierarchy(text: str) -> list[_Joint]:
    if len(text) > 2**22:
        raise AltiverseError(f"its hierarchy is too long for the limit of {MAX_JOINTS:,} joints")
    words: list[tuple[str, int]] = [
        (word, number)
        for number, line in enumerate(text.split("\n"), 1)
        if not line.lstrip().startswith(("#", "//"))
        for word in re.findall(r"[{}]|[^\s{}]+", line)
    ][::-1]
    joints: list[_Joint] = []
    open_joints: list[int] = []
    columns = 0

    def take(line: int) -> str:
        if not words:
            raise AltiverseError(f"line {line}: the hierarchy ends too soon")
        return words.pop()[0]

    while words:
        word, line = words.pop()
        keyword = re.sub("^end_?site$", "end", word.lower())
        if keyword == "root" or (keyword in ("joint", "end") and open_joints):
            parts = []
            while words and words[-1][1] == line and words[-1][0].lower() not in _KEYWORDS:
                parts.append(take(line))
            if take(line) != "{":
                raise AltiverseError(f'line {line}: expected "{{" after the joint\'s name')
            parent = open_joints[-1] if open_joints else -1
            joints.append(_Joint("End Site" if keyword == "end" else " ".join(parts), parent))
            open_joints.append(len(joints) - 1)
            if len(joints) > 2 * MAX_JOINTS:
                raise too_many_joints(len(joints))
        elif keyword == "offset" and open_joints:
            joints[open_joints[-1]].offset = [_number(take(line), line) for _ in range(3)]
        elif keyword == "channels" and open_joints:
            channels = joints[open_joints[-1]].channels
            for _ in range(int(_number(take(line), line))):
                channel = take(line).lower()
                if not _CHANNEL.fullmatch(channel) or channel in channels:
                    raise AltiverseError(f"line {line}: expected a new channel such as Xrotation, not {channel[:30]!r}")
                channels[channel] = columns
                columns += 1
        elif keyword == "}" and open_joints:
            open_joints.pop()
        elif keyword != "hierarchy":
            raise AltiverseError(f"line {line}: {word[:30]!r} does not belong here")
    if open_joints or not columns:
        raise AltiverseError('its hierarchy has no channels, or a "{" that is never closed')
    if (count := sum(joint.name != "End Site" for joint in joints)) > MAX_JOINTS:
        raise too_many_joints(count)
    return joints


def _rows(text: str, width: int, first_line: int) -> Doubles:
    Budget().spend(8 * (text.count(" ") + text.count("\t") + 8 * text.count("\n")))
    rows, carried = [], list[str]()
    for number, line in enumerate(text.split("\n"), first_line):
        words = carried + line.replace(",", ".").split()
        if not words or words[0].startswith(("#", "//")):
            continue
        carried = words if len(words) < width else []  # a frame may be wrapped over several lines
        if len(words) > width:
            raise AltiverseError(f"near line {number}: a frame does not have the {width} numbers of its channels")
        if not carried:
            try:
                row = np.array(words, np.float64)
            except ValueError:
                row = np.array([np.nan])
            rows.append(row if np.abs(row).max() < _FAR else np.array([_number(word, number) for word in words]))
    if carried:
        raise AltiverseError(f"it is truncated: its last frame has {len(carried)} of {width} numbers; export it again")
    return np.array(rows).reshape(-1, width)


def _resampled(joints: list[_Joint], rows: Doubles, step: float) -> Capture:
    duration = (len(rows) - 1) * step
    if duration > MAX_SECONDS:
        raise AltiverseError(f"it lasts {duration:,.0f} s; the limit is 30 minutes")
    fps = float(np.clip(round(1 / step, 1), 30, 60))
    count = round(duration * fps) + 1
    Budget().spend(count * max(len(joints), 55) * 72)
    calibration = None
    if settled := _calibration_frames(joints, rows):
        calibration = np.array([_rotations(joint, rows[0]) for joint in joints])
        rows[:settled] = rows[settled]
    places = np.linspace(0, len(rows) - 1, count)
    before = places.astype(np.int64)
    pair, t = rows[np.stack([before, np.minimum(before + 1, len(rows) - 1)])], (places - before)[:, None]
    rotations, offsets = np.empty((count, len(joints), 3, 3)), np.empty((count, len(joints), 3))
    for index, joint in enumerate(joints):
        first, second = _offsets(joint, pair)
        offsets[:, index] = first + (second - first) * t
        first, second = to_quaternions(_rotations(joint, pair))
        rotations[:, index] = to_matrices(slerp(first, second, t))
    names, parents = [joint.name for joint in joints], [joint.parent for joint in joints]
    return Capture(names, parents, rotations, offsets, fps, calibration)


def _rotations(joint: _Joint, rows: Doubles) -> Doubles:
    turns = np.tile(np.eye(3), (*rows.shape[:-1], 1, 1))
    for channel, column in joint.channels.items():
        if channel.endswith("rotation"):
            turns = turns @ about(np.eye(3)["xyz".index(channel[0])], np.radians(rows[..., column]))
    return turns


def _offsets(joint: _Joint, rows: Doubles) -> Doubles:
    moves = np.tile(joint.offset, (*rows.shape[:-1], 1))
    for channel, column in joint.channels.items():
        if channel.endswith("position"):
            moves[..., "xyz".index(channel[0])] = rows[..., column]
    # Position channels usually stand in for the offset, but some tools write only the departure from it.
    if joint.parent >= 0 and np.linalg.norm(moves, axis=-1).mean() < 0.5 * np.linalg.norm(joint.offset):
        moves += joint.offset
    return moves


def _calibration_frames(joints: list[_Joint], rows: Doubles) -> int:
    """Many conversions open with a frame of T-pose, at times smeared over a few more, which would flash on screen."""
    columns = [column for joint in joints for name, column in joint.channels.items() if name.endswith("rotation")]
    if len(rows) <= 20 or not columns or np.abs(rows[0, columns[:3]]).max() > 0.01:
        return 0
    changes = np.abs((np.diff(rows[:21, columns], axis=0) + 180) % 360 - 180).sum(axis=1)
    usual = np.median(changes)
    settled = int(np.argmax(changes < 20 + 2 * usual))
    return settled if changes[0] > 90 + 5 * usual and settled <= 6 else 0
