"""A pack's items and characters in the tools, and what the tools aim at."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from altiverse import World
from altiverse.app.studio.session import StudioSession
from altiverse.engine.film import Film
from altiverse.engine.sound.mixer import Ears, Sound
from tests.commands import altiverse
from tests.mind.items.test_item_language import write_inn
from tests.worlds import write_pack

GREEN = 'parts: [{shape: box, size: [0.2, 0.2, 0.2], at: [0, 0.1, 0], colour: "#00ff00", glow: 1}]'


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = write_inn(tmp_path_factory.mktemp("inn"))
    return write_pack(folder, items__block=f"wear: head\n{GREEN}", gestures__brandish="{extends: wave, prop: block}")


def green(image):
    """The rows of its green pixels."""
    red, green, blue = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    return np.nonzero((green > 150) & (red < 90) & (blue < 90))[0]


def test_a_script_plays_with_the_only_space_that_places_anything(pack, tmp_path):
    lines = "Ada drinks the ale. Mara takes off the mask. Mara gives the mask to Ada. Ada puts the mask on."
    (script := tmp_path / "scene.txt").write_text(f"{lines} Ada puts the ale on the bar.")
    result = altiverse("perform", script, "--trace", "--content", pack)
    assert result.status == 0, result.err
    assert "Ada\tputs on\tmask" in result.out and "Ada\tdrinks\tale" in result.out
    assert "there is no space" in altiverse("perform", script, "--trace", "--content", pack, "--space", "in").err


def test_simulate_takes_a_target_and_supplies_a_partner():
    def report(*arguments):
        return json.loads(altiverse("simulate", *arguments, "--seconds", "7", "--json").out)

    assert report("shy", "--target", "0.8")["inputs"]["distance"]["max"] == pytest.approx(0.8, abs=0.1)
    assert report("shy", "--target", "0,1,4")["inputs"]["distance"]["max"] == pytest.approx(4, abs=0.1)
    assert all(report("give")["entries"].values())
    assert 'did you mean "jukebox"' in altiverse("simulate", "shy", "--target", "jukebx").err


def test_the_studio_tries_an_item_again_and_again(pack):
    with StudioSession(pack / "items" / "ale.yaml", [pack], space="inn") as session:
        sips = []
        for _ in range(40):
            session.world.step(0.5)
            session.update()
            sips += [item.state["sips"] for item in session.avatar.holding]
        assert sips.count(3) and sips.count(2) and sips[sips.index(2) :].count(3), "a fresh one takes its place"
        assert session.world.find("Mara") and len(session.world.items) == 7


def test_what_is_worn_and_a_prop_are_drawn(pack):
    world = World(content=pack)
    ada = world.spawn("Ada", autonomous=False)
    with Film(world, ada, size=(60, 120), zoom=0.8) as film:
        playing = ada.play("brandish")
        world.step(0.8)
        assert len(green(film.frame())) > 20
        playing.stop()
        world.step(1)
        assert not len(green(film.frame()))
        ada.wear(world.add_item("block"), instant=True)
        world.step(1)
        assert len(rows := green(film.frame())) > 20 and rows.max() < 30


def test_preview_draws_an_item(pack, tmp_path):
    assert altiverse("preview", "block", "--content", pack, "-o", tmp_path / "a.png").status == 0
    with Image.open(tmp_path / "a.png") as picture:
        assert (green(picture) < picture.height / 3).sum() > 50_000


def test_a_tune_goes_round_and_stops(pack):
    class Card:
        """Stands in for the sound card, and for the one sound on it."""

        def get_sound(self, source, *_):
            self.is_playing = False
            return self

        def play(self):
            self.is_playing = True

        def stop(self):
            self.is_playing = False

        def set_volume(self, volume):
            self.volume = volume

        def __getattr__(self, name):
            return lambda *_: None

    world, card = World(content=pack), Card()
    radio, sounds = world.add_item("radio"), Sound(world, card)
    assert not sounds.is_needed
    radio.set(playing=True)
    for _ in range(5):
        world.step(1)
        sounds.update(Ears((5, 0, 0)))
    assert card.is_playing and card.volume == 0.25
    radio.set(playing=False)
    sounds.update(Ears((5, 0, 0)))
    assert not card.is_playing and not sounds.is_needed


def test_play_puts_a_zips_space_in_the_lounge(pack, tmp_path, monkeypatch):
    found = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("altiverse.engine.capture.offscreen.has_display", lambda: False)
    monkeypatch.setattr("altiverse.app.lounge.tour.write_tour", lambda world, *_: found.append(world.find("inn/Mara")))
    assert altiverse("play", "--content", shutil.make_archive("inn", "zip", pack)).status == 0
    assert found[0].name == "Mara"
