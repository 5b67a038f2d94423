"""KHR_draco_mesh_compression, through the optional `DracoPy` package."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.errors import AltiverseError

EXTENSION = "KHR_draco_mesh_compression"
FACES = -1  # stands for the triangles among the attributes' numbers


def can_decode_draco() -> bool:
    return find_spec("DracoPy") is not None


def decode_draco(packed: bytes) -> dict[int, NDArray[Any]]:
    """Each attribute as (vertices, width), by its number."""
    try:
        import DracoPy
    except ImportError:
        raise AltiverseError(
            "its meshes are compressed with Draco; run `pip install DracoPy`, or export it uncompressed"
        ) from None
    try:
        mesh = DracoPy.decode(packed)
        arrays = {attribute["unique_id"]: np.asarray(attribute["data"]) for attribute in mesh.attributes}
        return arrays | {FACES: np.asarray(getattr(mesh, "faces", ()), np.uint32).reshape(-1, 1)}
    except Exception as error:  # its own errors have no common base
        raise AltiverseError(f"its Draco data is damaged ({error}); download or export it again") from None
