"""Runs the checks of each script in one game."""

import contextlib
import functools
import re
from pathlib import Path

import pytest

from tests.windows import Game

SCRIPTS = [Path(__file__).with_name(name) for name in ("bare_game.py", "own_game.py")]
CHECKS = {
    check: script for script in SCRIPTS for check in re.findall(r"^def (check_\w+)", script.read_text("utf-8"), re.M)
}


@pytest.fixture(scope="module")
def game_of():
    with contextlib.ExitStack() as games:
        yield functools.cache(lambda script: games.enter_context(Game([script])))


@pytest.mark.parametrize("check", CHECKS)
def test_stage(game_of, check):
    game = game_of(CHECKS[check])
    game.ask(f"run({check!r})")
    assert "glgsg(error)" not in game.output, game.output
