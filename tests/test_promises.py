"""What has been released keeps working: the public names, and packs and recordings in format 1."""

import importlib
import inspect
import re
import runpy
import sys
from functools import cached_property
from pathlib import Path

import pytest
import typer

from altiverse import Event, Marker, Replay, Spoke, World
from altiverse.app.cli import build
from tests.worlds import heard, run

HERE = Path(__file__).parent
PINNED = HERE / "public_api.txt"
PUBLIC = ("altiverse", "altiverse.engine", "altiverse.actors", "altiverse.voices", "hfusm", "ui_mirror")
MIXINS = ("altiverse.handles", "altiverse.people", "altiverse.extending")
# What the packages need of each other, and the constructors of things that a World or a Stage hands out.
INTERNAL = re.compile(r"\.(row|hooks|channel|closes|enter_space)\b|\.(Avatar|Item|Effect|Portrait|Button|PoseBatch)\(")


def signature(function):
    """Names, order and defaults: what a caller can depend on."""
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    text = str(inspect.Signature([parameter for parameter in parameters if parameter.name != "self"]))
    return re.sub(r"<function (\S+) at 0x\w+>", r"\1", text)


def members(path, thing):
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        yield path
    elif not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield path + signature(thing.__init__ if "__init__" in vars(thing) else thing)
    bases = thing.__mro__ if inspect.isclass(thing) else ()
    parts = (
        base for base in bases if base.__module__.startswith(MIXINS) or base.__name__ in ("Statechart", "Persistent")
    )
    inherited = {name: member for base in parts for name, member in vars(base).items()}
    for name, member in (inherited | vars(thing)).items() if inspect.isclass(thing) else ():
        if not name.startswith("_") and inspect.isfunction(member):
            yield f"{path}.{name}{signature(member)}"
        elif not name.startswith("_") and isinstance(member, property | cached_property):
            yield f"{path}.{name}{' =' if getattr(member, 'fset', None) else ''}"


def public_interface():
    lines = []
    for module in map(importlib.import_module, PUBLIC):
        for name in module.__all__:
            lines += members(f"{module.__name__}.{name}", getattr(module, name))
    for name, command in typer.main.get_command(build()).commands.items():
        lines += [f"$ altiverse {name} {'/'.join(parameter.opts)}" for parameter in command.params]
    return sorted(line for line in lines if not INTERNAL.search(line))


def test_the_public_names_and_signatures_are_as_pinned():
    """After adding to them, run `python -m tests.test_promises`. A line may gain defaults, but must never go."""
    assert public_interface() == PINNED.read_text(encoding="utf-8").splitlines()


def test_a_pack_in_format_1_still_means_what_it_did():
    world = World(seed=1, content=[HERE / "fixtures" / "pack-1"], space="watchtower")
    said, markers = heard(world, Spoke), heard(world, Marker)
    ada = world.spawn("Ada", personality="jumpy", look="sentry")
    world.add_item("bell", position=(0, 0, 2))
    run(world, 3)
    ada.shake_off()
    assert world.library.catalogue.problems.all == []
    assert (ada.moods, ada.variables, ada.look.height) == ({"wary": 0.9}, {"noise": 10, "speed": 1.4}, 1.8)
    assert (ada.states["wary/brace"], ada.states["wary/guard/alert"]) == pytest.approx((0.9, 0.9), abs=0.01)
    assert ada.outputs["nerve"] == pytest.approx(0.2, abs=1e-3)
    assert (said[0].text, markers[0].name, "wary/habits/wait" in ada.states) == ("Who goes there?", "seen", False)
    assert ada.muscles["browDownLeft"] > ada.muscles["browDownRight"]
    assert ada.bone_position("leftHand")[1] > 1.2
    assert "wary_and_silent" in world.library.moods.keys() - world.library.listed("moods")
    both_ways = ada.play("check_both_ways")
    run(world, 3)
    assert both_ways.status == "finished"


def test_a_recording_in_format_1_still_shows_what_it_did(caplog):
    world = World(content=[HERE / "fixtures" / "pack-1"])
    events = heard(world, Event)
    with Replay(HERE / "fixtures" / "recording_format_1.rec", world) as replay:
        ada, bob, (cup, door) = world.find("Ada"), world.find("Böb"), world.items
        assert (replay.duration, ada.look.height, bob.position, bob.heading) == (12, 1.8, (2, 0, 1), 270)
        assert (bob.moods, cup.kind, cup.position, door.kind) == ({"wary": 0.8}, "cup", (0.2, 0.9, 0.5), "door")
        replay.seek(1.1)
        assert (bob.moods, bob.speech) == ({"wary": 0.4, "fear": 0.5}, "Who goes there?")
        assert ada.bone_position("leftHand")[1] > 1.2 > ada.bone_position("rightHand")[1]
        replay.seek(6)
        cy = world.find("Cy")
        assert (cup.holder, cup.hand, cy.stance, cy.look.hair, cy.look.height) == (ada, "right", "kneel", "bun", 1.5)
        replay.seek(12)
        assert (bob.removed, cup.holder, cup.position, door.open) == (True, None, (0.3, 0.9, 0.5), True)
        assert (*cy.position, cy.heading, *ada.position) == pytest.approx((-3, 0, 1, 90, -0.371, 0, 2.39), abs=0.01)

        first = {type(event).__name__: event for event in reversed(events) if event.replicated and event.time > 0}
        assert {kind: round(event.time, 2) for kind, event in first.items()}.items() >= {
            **{"GesturePlayed": 0.2, "Expressed": 0.2, "CuesChanged": 0.2, "Spoke": 0.5, "LookedAt": 0.5},
            **{"Induced": 1, "MoodChanged": 1, "OutputChanged": 1, "SpeechEnded": 1.39, "GestureEnded": 2},
            **{"InductionEnded": 2.46, "Grabbed": 3.15, "Joined": 4, "LookChanged": 4, "GaitChanged": 4},
            **{"Jumped": 4.5, "SpeechContinued": 4.5, "StanceChanged": 5.5, "Released": 7.2, "ItemAdded": 7.2},
            **{"Left": 9, "Used": 10.59, "Opened": 10.59},
        }.items()
        assert first.keys() >= {"Moved", "Reached", "StateChanged"}
        wave, fright = first["GesturePlayed"], first["Induced"]
        assert (wave.avatar, wave.gesture, wave.speed, wave.mirror, wave.target) == (ada, "wave", 1.5, True, bob)
        assert (fright.level, fright.hold, fright.decay, fright.source) == (0.5, 1, pytest.approx(0.1), ada)
        assert (first["Jumped"].speed, first["CuesChanged"].weights) == (3.78, {"fidget": 0.5})

        replay.seek(8.5)  # from the snapshot at 5 s
        assert world.find("Böb").moods == {"wary": 0.8} and world.find("Cy").stance == "kneel"
    # The built-in pack may change, of which there is a warning, but no event may become unreadable.
    assert not re.search("skipping (an event|part|a .* event)|damaged", caplog.text)


@pytest.mark.parametrize("page", ["api.md", "items.md", "saving.md"])
def test_the_python_in_the_manual_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (HERE.parent / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {})


def test_the_items_example_tells_its_story(capsys):
    runpy.run_path(str(HERE.parent / "examples" / "items.py"))
    story = capsys.readouterr().out
    assert all(line in story for line in ("feels curious", "feels fear at 0.90", "feeling flirty about Bob"))


if __name__ == "__main__":
    sys.exit(not PINNED.write_text("\n".join(public_interface()) + "\n", encoding="utf-8"))
