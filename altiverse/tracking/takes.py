"""Records what a tracked player performs, and saves it as a gesture in a pack."""

import contextlib
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from altiverse import checks
from altiverse.body.pose.rotations import product
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONE_COUNT, BONES, HEAD, HIPS, JAW, LEFT_EYE, NECK, PARENT, Doubles
from skeleton.retarget.matrices import to_matrices

LONGEST_TAKE, SHORTEST_TAKE = 16.0, 0.2  # seconds; a gesture has up to 256 keys
_KEYS, _FRAMES = 15, 30  # a second
_SLIGHTEST = 0.03  # of a muscle's weight


class GestureTake(Guarded, fixed="recording"):
    """Made by `FaceTracker.record`."""

    def __init__(self, avatar: Any) -> None:
        self.recording = True
        self._avatar, self._store = avatar, avatar._store
        self._times: list[float] = []
        self._muscles: list[Doubles] = []
        self._poses: list[Doubles] = []
        self._has_body = False

    @property
    def duration(self) -> float:
        return self._times[-1] - self._times[0] if self._times else 0.0

    def stop(self) -> None:
        self._update(recording=False)

    def _add(self, muscles: Doubles, has_body: bool) -> None:
        now, row = self._store.clock.now, self._avatar.row
        if self._times and now > self._times[0] + LONGEST_TAKE:
            self.stop()
        elif not self._times or now > self._times[-1]:
            self._avatar._body.update_lod.watch(row)
            self._times.append(now)
            self._muscles.append(np.nan_to_num(muscles))
            self._poses.append(self._store.posture.arrays.pose[row, :, :BONE_COUNT].T.astype(float))
            self._has_body |= has_body

    def save(self, name: str, pack: str | os.PathLike[str], start: float = 0, end: float | None = None) -> str:
        """Write the seconds from `start` to `end` to a pack's folder, and load that. Returns the name to `play`."""
        label, folder = checks.text("a gesture's name", name, 40).strip(), Path(checks.path("a pack", pack)).absolute()
        start = checks.number("start", start, 0)
        end = self.duration if end is None else min(checks.number("end", end, 0), self.duration)
        if end - start < SHORTEST_TAKE - 1e-6:
            raise AltiverseError(f"a gesture needs {SHORTEST_TAKE} s, and this leaves {max(end - start, 0):.2f} s")
        if not label.isprintable() or not (name := re.sub(r"\W+", "_", label.lower()).strip("_")):
            raise AltiverseError(f"a gesture's name needs letters or digits, unlike {label!r}")
        files, library = self._files(name, label, start, end), self._store.library
        for file in reversed(files):  # the player's own name before those of its parts
            if library.can_play(Path(file).stem) or os.path.lexists(folder / "gestures" / file):
                raise AltiverseError(f'there is a gesture "{Path(file).stem}" already: choose another name')
        self.stop()
        packs = list(library.packs)
        try:
            (folder / "gestures").mkdir(parents=True, exist_ok=True)
            for file, text in files.items():
                (folder / "gestures" / file).write_text(text, "utf-8")
            if folder not in map(Path.absolute, packs):
                library.packs.append(folder)
            self._store.reload_packs()
        except (OSError, AltiverseError) as error:
            library.packs[:] = packs
            for file in files:
                with contextlib.suppress(OSError):
                    (folder / "gestures" / file).unlink()
            raise AltiverseError(f'the gesture "{label}" was not saved: {error}') from None
        return name

    def _files(self, name: str, label: str, start: float, end: float) -> dict[str, str]:
        """A clip has no face, so a take with both is a compound gesture of two hidden ones."""
        face = {"layer": "face" if self._has_body else "head", "looseness": 0, "keys": self._keys(start, end)}
        body, files = {"layer": "upper_body", "clip": f"{name}_motion.bvh"}, {}
        gestures: dict[str, dict[str, Any]] = {name: face}
        if self._has_body:
            files[f"{name}_motion.bvh"] = self._bvh(start, end)
            gestures = {name: body}
            if np.any(self._muscles):
                parts: dict[str, dict[str, Any]] = {f"{name}_face": face, f"{name}_body": body}
                gestures = {part: {"hidden": True, **gesture} for part, gesture in parts.items()}
                gestures[name] = {"states": {part[-4:]: {"do": {"gesture": part}} for part in parts}}
        gestures[name] = {"label": label, **gestures[name]}
        style: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None, "width": 120}
        return files | {f"{each}.yaml": yaml.safe_dump(gesture, **style) for each, gesture in gestures.items()}

    def _at(self, start: float, end: float, rate: int) -> list[int]:
        """The frames nearest to even times."""
        times = self._times[0] + start + np.arange(math.floor((end - start) * rate + 1e-6) + 1) / rate
        return np.rint(np.interp(times, self._times, range(len(self._times)))).astype(int).tolist()  # type: ignore[no-any-return]

    def _keys(self, start: float, end: float) -> list[dict[str, Any]]:
        keys: list[dict[str, Any]] = []
        for index, frame in enumerate(self._at(start, end, _KEYS)):
            weights = zip(MUSCLES, self._muscles[frame].tolist(), strict=True)
            face = {muscle: round(weight, 2) for muscle, weight in weights if weight > _SLIGHTEST}
            keys.append({"time": round(index / _KEYS, 3), "ease": "linear", "face": face})
            if not self._has_body:
                turn, nod, tilt = _degrees(product(*self._poses[frame][[NECK, HEAD]]), "YXZ").round(1).tolist()
                keys[-1]["head"] = {"nod": nod, "turn": turn, "tilt": -tilt}
        return keys

    def _bvh(self, start: float, end: float) -> str:
        rest, order = 100 * self._store.model_of(self._avatar.row).rig.rest, []

        def joint(bone: int) -> str:
            order.append(bone)
            offset = "{:.3f} {:.3f} {:.3f}".format(*(rest[bone] - rest[PARENT[bone]] if bone != HIPS else rest[bone]))
            inside = "".join(joint(c) for c in range(BONE_COUNT) if PARENT[c] == bone and not LEFT_EYE <= c <= JAW)
            kind, channels = ("JOINT" if bone else "ROOT"), "CHANNELS 3 Zrotation Xrotation Yrotation"
            tip = "End Site\n{\nOFFSET 0 0 0\n}\n"
            return f"{kind} {BONES[bone]}\n{{\nOFFSET {offset}\n{channels}\n{inside or tip}}}\n"

        hierarchy, frames = joint(HIPS), self._at(start, end, _FRAMES)
        angles = _degrees(np.array(self._poses)[frames][:, order].reshape(-1, 4), "ZXY").reshape(len(frames), -1)
        motion = "".join(" ".join(f"{angle:.2f}" for angle in row) + "\n" for row in angles)
        return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {len(frames)}\nFrame Time: {1 / _FRAMES:.7f}\n{motion}"


def _degrees(rotations: Doubles, order: str) -> Doubles:
    """Intrinsic Euler angles. SciPy has them, but would add 100 MB to a shipped game."""
    i, j, k = map("XYZ".index, order)
    sign, m = (1 if (j - i) % 3 == 1 else -1), to_matrices(np.asarray(rotations, np.float64))
    first = np.arctan2(-sign * m[..., j, k], m[..., k, k])
    # What is left after the first turn, so that the three still add up where the middle one is a right angle.
    rest = np.cos(first)[..., None] * m[..., j, :] + sign * np.sin(first)[..., None] * m[..., k, :]
    middle, last = np.arcsin(np.clip(sign * m[..., i, k], -1, 1)), np.arctan2(sign * rest[..., i], rest[..., j])
    return np.asarray(np.degrees(np.stack([first, middle, last], -1)))
