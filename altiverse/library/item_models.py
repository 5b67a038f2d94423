"""Loads the model that an item names, from within its pack."""

from collections.abc import Callable, Mapping

import msgspec
import numpy as np

from altiverse.errors import AltiverseError
from altiverse.library.clip_files import ClipFile
from altiverse.library.packs import File, Source
from altiverse.library.schema.items import ItemKind
from altiverse.models.model import Primitive
from hfusm.definition.reader import Node
from hfusm.problems import Problems, quoted

_LARGEST = 1000.0  # metres


def load_item_models(
    items: dict[str, ItemKind],
    sources: Mapping[str, Source],
    find: Callable[[Node, File], ClipFile | None],
    problems: Problems,
) -> dict[str, tuple[Primitive, ...]]:
    """By the item's name. An item in `items` that states no `size` is given that of its model."""
    models = {}
    for name, kind in items.items():
        node = sources[name].node
        assert node is not None
        if kind.model is None:
            if scale := node.get("model_scale"):
                problems.warn(scale.key_mark, "model_scale does nothing without a model")
            continue
        mark = node.at("model").mark
        if (found := find(node.at("model"), sources[name].file)) is None:
            problems.error(mark, f"{quoted(kind.model)} lies outside the pack; copy the model into it")
            continue
        if found.animation:
            problems.error(mark, f"an item shows the whole of its model: leave out {quoted('#' + found.animation)}")
            continue
        from altiverse.models.loading import load_static  # with numba, which checking most packs can do without

        try:
            primitives = load_static(found.path)
        except (AltiverseError, OSError, ValueError) as error:
            problems.error(mark, str(error))
            continue
        size = np.ptp(np.vstack([primitive.positions for primitive in primitives]), axis=0) * kind.model_scale
        if size.max() > _LARGEST:
            problems.error(mark, f"this model is {size.max():,.0f} m across; give a model_scale, such as 0.001")
        elif node.get("size") is None:
            items[name] = msgspec.structs.replace(kind, size=tuple(round(metres, 4) for metres in size.tolist()))
        models[name] = primitives
    return models
