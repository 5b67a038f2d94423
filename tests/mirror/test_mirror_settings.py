"""Effects and consent, character and look, and that they are there the next time."""

import json
import shutil
from pathlib import Path

import pytest


def test_an_effect_is_shown_and_can_be_shaken_off_or_blocked(player):
    for shake in (lambda: player.use("shake_off"), lambda: player.hit("x"), lambda: player.use("shake_off_all")):
        player.ask("effect = me.induce('fear', hold=600, source=bob)")
        shake()
        assert player.ask("effect.status") == "shaken_off"
    player.ask("effect = me.induce('fear', hold=None, source=bob)")
    player.use("block:0")
    assert player.ask("effect.done, me.induce('sad', source=bob).status") == [True, "refused"]
    player.use("unblock:" + player.ask("bob.name"))
    assert player.ask("me.induce('sad', source=bob).status") == "active"


def test_a_card_names_the_source_and_counts_down(player):
    def card():
        player.locate("shake_off")
        return player.ask("[c.args[0] for c in mirror._view.cards.form.controls if isinstance(c.args[0], str)]")

    player.ask("application.paused = True; me.induce('fear', hold=30, decay=0.01, source=chair)")
    assert card()[:3] == ["Afraid", "31 s", "Chair"]
    player.skip(10)
    assert card()[1] == "21 s"


def test_consent_prompts(player):
    player.use("consent:default:ask")
    answers = {"accept": "active", "decline": "refused", "y": "active", "n": "refused", "block": "refused"}
    for answer, status in answers.items():
        assert player.ask("(me.shake_off(), effect := me.induce('flirty', hold=99, source=bob))[1].status") == "pending"
        player.hit(answer) if len(answer) == 1 else player.use(answer)
        assert player.ask("effect.status") == status
    assert player.ask("me.consent.blocked == {bob.name}")
    player.use("consent:sad:forbid")
    assert player.ask("me.induce('sad').status") == "refused"


def test_a_forcing_space_says_so_and_consent_can_still_be_withdrawn(player):
    player.ask("world.space = 'haunted_house'; effect = me.induce('fear', hold=None)")
    (notice,) = player.wait_until("mirror.notices")
    assert "Haunted house" in notice and "force" in notice and "Afraid" in notice
    player.hit("x")
    assert player.ask("effect.status") == "active"
    player.use("leave")
    assert player.ask("effect.done")
    player.use("dismiss:0", "grant")
    assert player.ask("mirror.notices, me.induce('fear').status") == [[], "active"]
    player.use("withdraw")
    assert player.ask("me.effects") == []
    player.ask("start()")
    assert player.ask("mirror.notices") == [notice], "also for a Mirror that opens there"


def test_character_and_look_are_set_and_kept(player):
    player.use("personality:stoic")
    assert player.ask("me.personality.traits['empathy'], me.personality.weights['cues/fidget']") == [0, 0.3]
    player.use("personality:", "switch:happy/beam/grin", "switch:cues/fidget")
    state = player.ask("world.library.moods['sad'].states[1].path")
    player.use("trait:empathy", "weight:cues/blink_rate", f"weight:sad/{state}", along=0.99)
    weights = player.ask("me.personality.weights")
    assert sorted(weights.values()) == [0, 0, 3, 3] and weights["happy/beam/grin"] == 0
    assert player.ask("me.personality.traits['empathy']") == 1

    player.use("random_look")
    assert player.ask("me.look != world.library.looks['ada']")
    player.use("looks:kofi")
    assert player.ask("me.look == world.library.looks['kofi']")
    player.use("look:hair:bun", "look:outfit:dress", "look:skin:#f1c4a4", "look:top_colour:mix")
    player.use("look:height", "look:top_colour:lightness", along=0.99)
    look = player.ask("me.look.hair, me.look.outfit, me.look.skin, me.look.height, me.look.top_colour")
    assert look == ["bun", "dress", "#f1c4a4", 2, "#ffffff"]

    player.use("consent:fear:ask", "dock", "view")
    player.use("gesture:wave", button=3)
    everything = "me.look, me.personality.weights, me.personality.traits, me.consent.rules, mirror.dock, mirror.rect"
    before = player.ask(everything)
    player.ask("start(look='mei', personality='fiery')")
    assert player.ask(everything) == before
    player.hit("1", "2")
    assert player.ask("[e.gesture for e in played()]") == ["nod"]


def test_every_field_of_a_look_has_a_control(player):
    player.use("tab:look")
    names = player.ask("[c.name for c in mirror._view.controls if c.name.startswith('look:')]")
    assert {name.split(":")[1] for name in names} == set(player.ask("me.look.__struct_fields__"))


def test_what_the_player_never_chose_is_left_to_the_game(player):
    player.use("dock")
    player.wait_until(f"__import__('os').path.exists({str(player.profile)!r})")
    player.ask("start(look='mei', personality='fiery')")
    assert player.ask("me.look == world.library.looks['mei'], mirror.dock") == [True, "bottom_right"]
    assert player.ask("world.library.personalities['fiery'].traits.items() <= me.personality.traits.items()")


def test_a_format_1_profile_loads_and_keeps_entries_for_absent_packs(player):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "profile_format_1.json", player.profile)
    player.ask("start()")
    assert player.ask("me.look.beard, mirror.dock, mirror.notices") == ["goatee", "bottom_left", []]
    assert player.ask("me.personality.weights") == {"happy/beam/grin": 0, "cues/blink_rate": 2}
    assert player.ask("me.induce('fear').status, me.induce('sad').status") == ["refused", "pending"]
    player.hit("2", "1")
    assert player.ask("[e.gesture for e in played()]") == ["bow"]

    player.use("personality:gentle", "consent:sad:allow")
    player.use("gesture:wave", button=3)
    player.ask("mirror.close()")
    saved = json.loads(player.profile.read_text())
    assert saved["format"] == 1 and saved["favourites"] == {"1": "bow", "2": "hornpipe", "3": "wave"}
    assert (saved["traits"]["piracy"], saved["weights"]["seasick/retch"], saved["consent"]["seasick"]) == (
        1,
        0.5,
        "allow",
    )


@pytest.mark.parametrize(("content", "word"), [('{"format": 1, "lo', "damaged"), ('{"format": 2}', "newer")])
def test_an_unusable_profile_is_reported(player, content, word):
    player.profile.write_text(content)
    player.ask("start()")
    (notice,) = player.ask("mirror.notices")
    (kept,) = player.profile.parent.iterdir()
    assert word in notice and kept.name in notice and kept.read_text() == content
