"""`python -m altiverse.shipping.bake REHEARSAL...` fills the cache, and prints as JSON the files that a game needs."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from altiverse.startup.loading import WORLD_REHEARSAL, load_kernels
from altiverse.world import World
from altiverse_kernels.cache import cache_folder


def main() -> None:
    touched: set[str] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.rename") and not isinstance(path := arguments[event == "os.rename"], int):
            touched.add(os.fsdecode(path))

    sys.addaudithook(note)  # the cache also holds what older versions left
    with World() as world:
        world.spawn("Ada")
    for rehearsal in sys.argv[1:]:
        if rehearsal != WORLD_REHEARSAL:
            load_kernels(rehearsal)
    files = [path for path in map(Path, sorted(touched)) if path.parent.parent == cache_folder()]
    print(json.dumps([str(path) for path in files if path.is_file() and path.suffix != ".lock"]))


if __name__ == "__main__":
    main()
