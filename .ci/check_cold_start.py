"""Start with an empty cache, which workers must fill without the game's help, and have the doctor draw an avatar.

Usage: python .ci/check_cold_start.py, with ALTIVERSE_CACHE naming a new folder.
"""

import sys
import time

from numba.core import event

from altiverse import World
from altiverse.app import cli

began = time.monotonic()
with event.install_recorder("numba:compile") as compiles, World() as world:
    world.spawn("Ada")
    world.step(0.1)
print(f"A cold start took {time.monotonic() - began:.0f} s")
if compiles.buffer:
    sys.exit("the workers hung or died, and the game had to compile by itself")
sys.argv[1:] = ["doctor"]
cli.main()
