"""A character who walks up to people in the lounge and chats, as a process of its own.

    altiverse serve
    altiverse play --connect ws://127.0.0.1:7777/lounge
    python examples/conversationalist.py ws://127.0.0.1:7777/lounge

For a language model, pass any function from a Conversation to a line of text in place of the rules.
"""

import argparse
import sys
from pathlib import Path

from altiverse import AltiverseError, World
from altiverse.actors import Conversationalist, Scenery, load_chat_rules, run_connected
from altiverse.app.lounge import LANDMARKS, furnish
from altiverse.voices import installed_voice

options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
options.add_argument("url", nargs="?", default="ws://127.0.0.1:7777/lounge")
options.add_argument("--name", default="Eliza")
options.add_argument("--rules", default=Path(__file__).with_name("small_talk.yaml"))
options.add_argument("--token")
options.add_argument("--voice", help="a Piper voice, such as en_US-ljspeech-medium, which is downloaded if need be")
arguments = options.parse_args()

try:
    reply = load_chat_rules(arguments.rules)
    world = World()
    furnish(world)
    eliza = world.spawn(arguments.name, position=(1.2, 0, -2.4), heading=320, look="rosa")
    eliza.voice = arguments.voice or installed_voice("en_US-ljspeech-medium")
    eliza.set_mood("curious", 0.5)
    Conversationalist(
        world,
        eliza,
        reply,
        scenery=Scenery(world, LANDMARKS),
        approaches=lambda other: not other.id.startswith("lounge/"),  # the regulars do not chat back
    )
    run_connected(world, arguments.url, arguments.token, lambda: print(f"{eliza.name} is here.", flush=True))
except AltiverseError as error:
    sys.exit(str(error))
