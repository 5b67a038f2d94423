"""Baked poses and gestures on disk: one file for each rig, of plain arrays. Any damage only costs a new bake."""

from pathlib import Path

import numpy as np

from altiverse.archives import read_arrays, write_arrays
from altiverse.library.bake.keyframes import Baked
from altiverse_kernels.cache import cache_folder, copies
from altiverse_kernels.sources import fingerprint
from face.muscles import MUSCLES
from skeleton.core.humanoid import LANES
from skeleton.core.rig import Rig


def baker_version() -> bytes:
    """A hash of the code that bakes, so that a bake never outlives it."""
    return fingerprint(__name__).encode()


def path_for(rig: Rig) -> Path:
    return cache_folder() / "repertoire" / f"{rig.fingerprint}.npz"


def load(rig: Rig) -> dict[str, Baked]:
    """The bakes stored for a rig, by digest."""
    return {digest: baked for path in copies(path_for(rig)) for digest, baked in _read(path).items()}


def _read(path: Path) -> dict[str, Baked]:
    try:
        stored = read_arrays(path)
        digests, counts, flags = (stored[name].tolist() for name in ("digests", "counts", "flags"))
        frames, muscles, lanes = (stored[name] for name in ("frames", "muscles", "lanes"))
        total = sum(counts)
        shapes = ((frames, (total, 4, LANES)), (muscles, (total, len(MUSCLES))), (lanes, (len(digests), 2, LANES)))
        if min(counts) < 1 or any(a.shape != s or a.dtype != np.float32 or not np.isfinite(a).all() for a, s in shapes):
            return {}
        cuts = np.cumsum(counts)[:-1]
        bakes = map(
            Baked, np.split(frames, cuts), np.split(muscles, cuts), lanes[:, 0], lanes[:, 1], *zip(*flags, strict=True)
        )
        return dict(zip(digests, bakes, strict=True))
    except Exception:  # a damaged archive can raise almost anything
        return {}


def save(rig: Rig, bakes: dict[str, Baked]) -> None:
    """Replace the rig's file in one step. With nowhere to write, every start bakes again."""
    values = list(bakes.values())
    arrays = {
        "digests": np.array(list(bakes)),
        "counts": np.array([len(baked.frames) for baked in values]),
        "flags": np.array([(baked.lifts_feet, baked.touches_head) for baked in values]),
        "frames": np.concatenate([baked.frames for baked in values]),
        "muscles": np.concatenate([baked.muscles for baked in values]),
        "lanes": np.array([(baked.mask, baked.added) for baked in values]),
    }
    write_arrays(path_for(rig), arrays)
