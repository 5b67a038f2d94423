"""Runs each check of bare_game.py in one game. They look at pixels, since a shader's errors are only logged."""

import re
from pathlib import Path

import pytest

from tests.windows import Game

SCRIPT = Path(__file__).with_name("bare_game.py")
CHECKS = re.findall(r"^def (check_\w+)", SCRIPT.read_text("utf-8"), re.MULTILINE)


@pytest.fixture(scope="module")
def game():
    with Game([SCRIPT]) as game:
        yield game
        assert "glgsg(error)" not in game.output, game.output


@pytest.mark.parametrize("check", CHECKS)
def test_stage(game, check):
    game.ask(f"run({check!r})")
