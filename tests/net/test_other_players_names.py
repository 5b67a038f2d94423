"""What another player calls things cannot take over a look-up, or write to a terminal."""

import io
import logging
import subprocess
import sys

import pytest

from altiverse import AltiverseError, Joined, World
from altiverse.events import ItemAdded
from altiverse.net.relay.session import log as relay_log
from tests.worlds import write_pack

NASTY = "Zoë\x1b[2J\x9b1m\r\u202e\u2028\nERROR: forged"


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    yield handler.stream
    logging.getLogger().removeHandler(handler)


def assert_harmless(text):
    assert r"Zoë\x1b[2J" in text and text.replace("\n", "").isprintable()
    assert not any(line.startswith("ERROR: forged") for line in text.splitlines())


def test_a_visitor_takes_over_neither_an_id_nor_a_name(party, host):
    url = host().url
    visitors = party.join(url)
    for name, id in (("door", None), ("Ada", None), ("Cy", "Bob"), ("gate", None)):
        visitors.spawn(name, id=id)
    visitors.add_item("door", id="gate")
    world = party.join(url)
    party.until(lambda: len(world.avatars) == 4 and world.items)
    ours = [world.add_item("door", id="door"), world.spawn("Ada"), world.spawn("Bob")]
    assert [world.find(name) for name in ("door", "Ada", "Bob")] == ours
    assert (world.find("gate").kind, world.find("Cy").remote, world.find("Di")) == ("door", True, None)


def test_names_from_the_network_are_logged_as_text(party, host, log):
    url, names = host().url, []
    other, world = party.join(url), party.join(url)
    other.spawn(NASTY)
    other.roster.admit_item("thing", ItemAdded(NASTY), remote=False)

    def greet(event):
        names.append(event.name)
        raise RuntimeError(f"no greeting for {event.name}")

    world.on(Joined, greet)
    party.until(lambda: world.items and names)
    assert names == [NASTY] and "Traceback" in log.getvalue() and "none of our packs" in log.getvalue()
    assert_harmless(log.getvalue())
    with pytest.raises(AltiverseError) as refusal:
        world.avatars[0].say("Hello")
    assert_harmless(str(refusal.value))


def test_the_relay_logs_them_as_text_too(log):
    relay_log.warning("dropped a message from %s: %s", NASTY, ValueError(NASTY))
    assert_harmless(log.getvalue())
    assert log.getvalue().count("\n") == 1


def test_commands_print_a_packs_text_as_text(tmp_path):
    write_pack(tmp_path, moods__a='do: {face: "x\\e]0;title\\a"}', moods__b='do: {say: "x\\e]0;title\\a"}')
    for arguments in (("check", tmp_path), ("simulate", tmp_path / "moods" / "b.yaml", "--seconds", "1")):
        ran = subprocess.run([sys.executable, "-m", "altiverse", *arguments], capture_output=True, text=True)
        assert "]0;title" in ran.stdout and "\x1b" not in ran.stdout + ran.stderr


def test_a_broken_pack_is_still_logged_with_a_line_for_each_problem(tmp_path, log):
    world = World(content=write_pack(tmp_path, moods__a="{}"))
    write_pack(tmp_path, moods__a="do: {face: nope, pose: nope}")
    world._reload_quietly()
    assert sum("a.yaml:1:" in line for line in log.getvalue().splitlines()) == 2
