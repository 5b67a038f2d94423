"""Runs each check of collider_game.py in one game."""

import re
from pathlib import Path

import pytest

from tests.windows import Game

SCRIPT = Path(__file__).with_name("collider_game.py")


@pytest.fixture(scope="module")
def game():
    with Game([SCRIPT]) as game:
        yield game


@pytest.mark.parametrize("check", re.findall(r"^def (check_\w+)", SCRIPT.read_text("utf-8"), re.MULTILINE))
def test_colliders(game, check):
    game.ask(f"run({check!r})")
