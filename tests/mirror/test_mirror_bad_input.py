"""The Mirror's calls and attributes work or raise an AltiverseError, whatever they are given."""

CHECK = """
from tests import bad_input
sound = {"label": "Boo", "prompt": "Where?", "answer": print, "title": "Hi", "name": "mood:happy"}
found = bad_input.raw_errors_of_methods(mirror, sound, mirror.update)
mirror.cancel_pick()
found |= bad_input.unguarded(mirror.add_button("Boo"), mirror.update)
found |= bad_input.unguarded(mirror, mirror.update, besides=bad_input.entity_names())
found |= bad_input.raw_errors_of_call(Mirror, {"stage": stage, "avatar": me, "profile": False}, Mirror.close, "profile")
found |= bad_input.accepted(mirror, x=0.3, position=(0.1, 0.1), scale=2)
"""


def test_bad_input(player):
    player.ask(CHECK)
    assert player.ask("found") == {}
