"""A servant in the lounge, as a process of its own.

    altiverse serve
    altiverse play --connect ws://127.0.0.1:7777/lounge
    python examples/servant.py ws://127.0.0.1:7777/lounge

Then press Enter and say "James, come here", "James, go to the window" or "James, bring me the potion".
"""

import argparse
import sys

from altiverse import AltiverseError, World
from altiverse.actors import Servant, run_connected
from altiverse.app.lounge import LANDMARKS, furnish
from altiverse.voices import installed_voice

options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
options.add_argument("url", nargs="?", default="ws://127.0.0.1:7777/lounge")
options.add_argument("--name", default="James")
options.add_argument("--token")
options.add_argument("--voice", help="a Piper voice, such as en_US-john-medium, which is downloaded if need be")
arguments = options.parse_args()

try:
    world = World()
    furnish(world)  # the items have fixed ids, so these are the ones that everyone else sees
    james = world.spawn(arguments.name, position=(-3.6, 0, -1.6), heading=70, look="walter")
    james.voice = arguments.voice or installed_voice("en_US-john-medium")
    Servant(world, james, LANDMARKS)
    run_connected(world, arguments.url, arguments.token, lambda: print(f"{james.name} is waiting.", flush=True))
except AltiverseError as error:
    sys.exit(str(error))
