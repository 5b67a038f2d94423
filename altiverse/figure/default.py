"""The avatar that Altiverse generates itself."""

import functools
from pathlib import Path

from altiverse.figure import storage
from altiverse.figure.look import Look, appearance
from altiverse.models.model import Model
from altiverse_kernels.cache import cache_folder, copies, digest
from altiverse_kernels.sources import fingerprint


def cache_file() -> Path:
    """Named by a hash of all that the figure is made from."""
    version = digest((fingerprint("altiverse.figure.assembly"), fingerprint(storage.__name__)))
    return cache_folder() / "figure" / f"{version}.npz"


@functools.cache
def default_model() -> Model:
    """One model with every hairstyle and outfit. It takes a few seconds to build, so it is kept on disk."""
    path = cache_file()
    try:
        rig, primitives = storage.load(copies(path)[0])
    except Exception:  # missing, or damaged in any of the many ways that an archive can be
        from altiverse.figure.assembly import assemble  # spares every later start the import of scipy

        rig, primitives = assemble()
        storage.save(path, rig, primitives)
    return Model("default", "default", rig, primitives, storage.MORPH_NAMES, appearance=appearance(Look()))
