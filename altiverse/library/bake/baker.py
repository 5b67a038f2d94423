"""Every pose and gesture of a library as clips, baked for each rig when first needed."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import msgspec
import numpy as np

from altiverse.errors import unknown
from altiverse.events import GesturePlayed
from altiverse.library.bake import cache, keyframes
from altiverse.library.bake.keyframes import OPPOSITE_MUSCLE, Baked
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.layers import DEFAULT_LAYER
from altiverse.library.schema.poses import Pose
from skeleton.authoring.control_rig import ControlRig
from skeleton.authoring.inbetween import FPS
from skeleton.blend.cycles import is_cycle
from skeleton.core.clip import Clip
from skeleton.core.humanoid import OPPOSITE, SIDES, Floats, mirrored
from skeleton.core.rig import Rig
from skeleton.retarget import fitted

_CLIP_FADE = 0.2
_SPARE_BAKES = 64  # kept on disk beyond those in use, so that two games with different packs do not evict each other


class Timing(NamedTuple):
    """What is the same about a gesture on every rig. Times are seconds at a speed of 1."""

    duration: float
    fade_in: float
    fade_out: float
    sustain: tuple[float, float]
    markers: dict[str, float]
    layer: str
    additive: bool
    cyclic: bool  # False for a clip with no `sustain` that ends far from how it began

    def repeats(self, event: GesturePlayed) -> bool:
        """A held clip that is no cycle stays on its last frame instead."""
        return event.loop or (event.hold and self.cyclic)

    @property
    def is_blow(self) -> bool:
        """A game counts on when and where it lands."""
        return "hit" in self.markers


class Definitions(Protocol):
    """What the baker reads from the library."""

    @property
    def poses(self) -> Mapping[str, Pose]: ...
    @property
    def gestures(self) -> Mapping[str, Gesture]: ...
    @property
    def clips(self) -> Mapping[str, Clip]: ...
    @property
    def revision(self) -> int: ...
    def muscles(self, name: str) -> Floats: ...


class _RigClips:
    """What has been baked for one rig."""

    def __init__(self, rig: Rig) -> None:
        self.control_rig = ControlRig(rig)
        self.bakes = cache.load(rig)  # by digest
        self.saved = set(self.bakes)
        self.clips: dict[tuple[str, str], Clip] = {}  # by name and digest


class ClipBaker:
    """A clip stays the same object until its definition, or one that it draws on, changes."""

    def __init__(self, library: Definitions) -> None:
        self._library = library
        self._revision: int | None = None
        self._digests: dict[tuple[type, str], str] = {}
        self._timings: dict[str, tuple[int, Timing]] = {}  # each with the library's revision
        self._shelves: dict[str, _RigClips] = {}
        self._imported: dict[tuple[str, str], tuple[Gesture | None, Clip, Clip]] = {}  # definition, source, result

    def timing(self, name: str) -> Timing:
        revision, timing = self._timings.get(name, (None, None))
        if timing is None or revision != self._library.revision:
            _, timing = self._timings[name] = self._library.revision, self._time(name)
        return timing

    def _time(self, name: str) -> Timing:
        gesture = self._library.gestures.get(name)
        if gesture is None:
            clip = self._loaded_clip(name)
            fade = min(_CLIP_FADE, clip.duration / 4)
            return Timing(clip.duration, fade, fade, (0.0, clip.duration), {}, DEFAULT_LAYER, False, is_cycle(clip))
        if gesture.clip is None:
            duration = (keyframes.frame_count(gesture) - 1) / FPS
            start, end = (frame / FPS for frame in keyframes.sustained_frames(gesture))
        else:
            duration = self._loaded_clip(gesture.clip).duration
            start, end = gesture.sustain if gesture.sustain and gesture.sustain[0] < duration else (0.0, duration)
        squeeze = min(1.0, duration / max(gesture.fade_in + gesture.fade_out, 1e-9))
        return Timing(
            duration=duration,
            fade_in=gesture.fade_in * squeeze,
            fade_out=gesture.fade_out * squeeze,
            sustain=(start, min(end, duration)),
            markers={marker: min(time, duration) for marker, time in gesture.markers.items()},
            layer=gesture.layer,
            additive=gesture.additive,
            cyclic=gesture.clip is None or bool(gesture.sustain) or is_cycle(self._loaded_clip(gesture.clip)),
        )

    def pose(self, name: str, rig: Rig) -> Clip:
        if name not in self._library.poses:
            raise unknown("pose", name, self._library.poses)
        return self._baked_clip(name, self._library.poses[name], rig)

    def gesture(self, name: str, rig: Rig) -> Clip:
        """The clip of a gesture, or one that was loaded under this name."""
        gesture = self._library.gestures.get(name)
        if gesture is not None and gesture.clip is None:
            return self._baked_clip(name, gesture, rig)
        source = self._loaded_clip(gesture.clip if gesture and gesture.clip else name)
        known = self._imported.get((name, rig.fingerprint))
        if known is None or known[0] != gesture or known[1] is not source:
            clip = fitted(_mirrored_clip(source) if gesture and gesture.mirror else source, rig)
            clip = dataclasses.replace(clip, name=name, aim=_aim(gesture) if gesture else -1)
            known = self._imported[name, rig.fingerprint] = gesture, source, clip
        return known[2]

    def prepare(self, rig: Rig) -> None:
        """Bake everything now rather than in mid-game, and keep it on disk for the next start."""
        for name in self._library.poses:
            self.pose(name, rig)
        for name in self._library.gestures:
            self.gesture(name, rig)
        shelf, used = self._shelf(rig), set(self._digests.values())
        if not used <= shelf.saved:
            spare = [digest for digest in shelf.bakes if digest not in used][-_SPARE_BAKES:]
            shelf.bakes = {digest: shelf.bakes[digest] for digest in (*spare, *sorted(used))}
            shelf.clips = {key: clip for key, clip in shelf.clips.items() if key[1] in used}
            shelf.saved = set(shelf.bakes)
            cache.save(rig, shelf.bakes)

    def _loaded_clip(self, name: str) -> Clip:
        if name not in self._library.clips:
            raise unknown("gesture", name, [*self._library.gestures, *self._library.clips])
        return self._library.clips[name]

    def _shelf(self, rig: Rig) -> _RigClips:
        if rig.fingerprint not in self._shelves:
            self._shelves[rig.fingerprint] = _RigClips(rig)
        return self._shelves[rig.fingerprint]

    def _baked_clip(self, name: str, definition: Pose | Gesture, rig: Rig) -> Clip:
        shelf, digest = self._shelf(rig), self._digest(name, definition)
        if (name, digest) not in shelf.clips:
            if digest not in shelf.bakes:
                shelf.bakes[digest] = self._bake(definition, shelf.control_rig)
            baked = shelf.bakes[digest]
            shelf.clips[name, digest] = Clip(
                name=name,
                frames=baked.frames,
                mask=baked.mask,
                fps=FPS,
                muscles=baked.muscles if baked.muscles.any() else None,
                added=baked.added,
                keyed=True,
                lifts_feet=baked.lifts_feet,
                touches_head=baked.touches_head,
                aim=_aim(definition) if isinstance(definition, Gesture) else -1,
            )
        return shelf.clips[name, digest]

    def _bake(self, definition: Pose | Gesture, control_rig: ControlRig) -> Baked:
        if isinstance(definition, Pose):
            return keyframes.bake_pose(definition, control_rig)
        return keyframes.bake_gesture(definition, control_rig, self._library.poses, self._library.muscles)

    def _digest(self, name: str, definition: Pose | Gesture) -> str:
        """A hash of everything but the rig that a bake depends on."""
        if self._revision != self._library.revision:
            self._revision, self._digests = self._library.revision, {}
        key = type(definition), name
        if key not in self._digests:
            digest = hashlib.sha256(cache.baker_version() + msgspec.json.encode(definition))
            if isinstance(definition, Gesture):
                digest.update(msgspec.json.encode([self._library.poses[k.pose] for k in definition.keys if k.pose]))
                for face in (*(k.face for k in definition.keys), *(rhythm.face for rhythm in definition.oscillate)):
                    for expression in face or ():
                        digest.update(self._library.muscles(expression).tobytes())
            self._digests[key] = digest.hexdigest()[:24]
        return self._digests[key]


def _aim(gesture: Gesture) -> int:
    return SIDES.index(gesture.aim) ^ gesture.mirror if gesture.aim else -1


def _mirrored_clip(clip: Clip) -> Clip:
    return dataclasses.replace(
        clip,
        frames=mirrored(clip.frames),
        mask=clip.mask[OPPOSITE],
        added=None if clip.added is None else clip.added[OPPOSITE],
        travel=None if clip.travel is None else clip.travel * np.array([-1, 1, 1], np.float32),
        muscles=None if clip.muscles is None else np.ascontiguousarray(clip.muscles[:, OPPOSITE_MUSCLE]),
    )
