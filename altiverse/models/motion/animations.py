"""A glTF animation, sampled at even times."""

from dataclasses import dataclass

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.files import MAX_SECONDS, Budget
from altiverse.models.gltf import schema
from altiverse.models.gltf.document import Document, pick
from altiverse.models.gltf.scene import Scene, compose
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import slerp, unit

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


def clip_names(document: Document) -> list[str]:
    """Distinct, in the file's order. A clip with no name of its own takes the file's."""
    names: dict[str, None] = {}
    for number, animation in enumerate(document.root.animations, 1):
        name = animation.name or document.path.stem
        if name.endswith(("mixamo.com", "mixamo.com|Layer0")):  # what Mixamo calls every clip
            name = document.path.stem
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


@dataclass(frozen=True, eq=False)
class Track:
    times: Doubles  # (keys,) never falling
    values: Doubles  # (keys, width), or (keys, 3, width) with tangents on either side
    interpolation: str
    turns: bool

    def at(self, times: Doubles) -> Doubles:
        # Key times are float32, so a sample meant to fall on a key may fall just before it.
        before = np.clip(np.searchsorted(self.times, times + 1e-5, side="right") - 1, 0, len(self.times) - 1)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-9), 0, 1)
        a, b = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return a
        if self.interpolation == "CUBICSPLINE":
            ease = t * t * (3 - 2 * t)
            slopes = t * (1 - t) * ((1 - t) * a[:, 2] - t * b[:, 0]) * span
            return np.asarray(a[:, 1] + (b[:, 1] - a[:, 1]) * ease + slopes)
        return slerp(unit(a), unit(b), t) if self.turns else np.asarray(a + (b - a) * t)


class SampledAnimation:
    """One animation. `times` run from its first key to its last, at its own rate between 30 and 60 a second."""

    def __init__(self, scene: Scene, animation: schema.Animation) -> None:
        self.scene = scene
        self.tracks: dict[tuple[int, str], Track] = {}
        for channel in animation.channels:
            node, path = channel.target.node, channel.target.path
            if node != schema.ABSENT and path in _WIDTHS:
                pick(scene.nodes, node, "node")
                self.tracks[node, path] = _track(
                    scene.document, pick(animation.samplers, channel.sampler, "sampler"), path
                )
        keyed = [track.times for track in self.tracks.values()] or [np.zeros(1)]
        start, end = min(times[0] for times in keyed), max(times[-1] for times in keyed)
        start = start if start < 0.1 or start > 10 else 0.0  # Blender's first frame is 1; a later start is a wait
        if end - start > MAX_SECONDS:
            raise AltiverseError(f"a clip lasts {end - start:,.0f} s; the limit is 30 minutes")
        densest = max(keyed, key=len)
        rate = 1 / max(float(np.median(np.diff(densest))), 1e-6) if len(densest) > 2 else 30
        rate = rate * 2 if 15 < rate < 29 else rate  # a whole multiple keeps every key
        steps = round((end - start) * np.clip(rate, 30, 60))
        self.times = np.linspace(start, end, steps + 1)
        self.fps = round(float(steps / (end - start)), 4) if steps else 30.0
        scene.document.budget.spend(2**15 + 16 * len(scene.nodes) + 1024 * len(self.times))

    def sampled(self, node: int, path: str) -> Doubles | None:
        return self.tracks[node, path].at(self.times) if (node, path) in self.tracks else None

    def moves(self, node: int) -> bool:
        return (node, "rotation") in self.tracks or (node, "translation") in self.tracks

    def world(self, nodes: list[int], most: int | None = None) -> Doubles:
        """Matrices (frames, nodes, 4, 4), of every frame or of the `most` that are wanted."""
        scene, times = self.scene, self.times[:: 1 + len(self.times) // most if most else 1]
        needed = set(nodes)
        for node in reversed(scene.order):
            if node in needed:
                needed.add(scene.parents[node])
        Budget().spend(len(times) * len(needed) * 64)
        world = {-1: np.tile(np.eye(4), (len(times), 1, 1))}
        for node in (node for node in scene.order if node in needed):
            local = scene.local[node]
            if paths := [path for path in ("translation", "rotation", "scale") if (node, path) in self.tracks]:
                parts = scene.parts(node) | {path: self.tracks[node, path].at(times) for path in paths}
                local = compose(parts["translation"], parts["rotation"], parts["scale"])
            world[node] = world[scene.parents[node]] @ local
        matrices = np.stack([world[node] for node in nodes], axis=1)
        if not (np.abs(matrices) < 1e12).all():
            raise AltiverseError("a clip has absurdly large transforms; export it again")
        return matrices


def _track(document: Document, keys: schema.Keys, path: str) -> Track:
    times = document.finite(keys.input, "key times", 1)[:, 0].astype(np.float64)
    values = document.finite(keys.output, "keys", _WIDTHS[path]).astype(np.float64)
    document.budget.spend(256 + times.nbytes + values.nbytes)
    rows = len(times) * (3 if keys.interpolation == "CUBICSPLINE" else 1)
    if not rows or not len(values) or len(values) % rows or (len(values) != rows and path != "weights"):
        raise AltiverseError(f"a clip has {len(times)} key times for {len(values)} values; export it again")
    if (np.diff(times) < 0).any():
        raise AltiverseError("a clip's key times run backward; export it again")
    shape = (len(times), 3, -1) if rows > len(times) else (len(times), -1)
    return Track(times, values.reshape(shape), keys.interpolation, path == "rotation")
