"""The Mirror's attack mode between two games."""

from types import SimpleNamespace

from altiverse import Struck
from altiverse.events import Marker
from tests.worlds import heard
from ui_mirror.extras import add_attack_mode


def test_another_player_s_blow_lands_only_with_consent(party, host):
    url, button = host().url, SimpleNamespace(on=False)
    mine, theirs = party.join(url), party.join(url)
    me, bob = mine.spawn("Ada", autonomous=False), theirs.spawn("Bob", position=(0, 0, -0.7), autonomous=False)
    add_attack_mode(SimpleNamespace(stage=SimpleNamespace(world=mine), avatar=me, add_button=lambda *_, **__: button))
    party.until(lambda: len(mine.avatars) == len(theirs.avatars) == 2)
    swings, felt, seen = heard(mine, Marker), heard(mine, Struck), heard(theirs, Struck)

    def lands():
        del swings[:], felt[:]
        bob.play("punch_right")
        party.until(lambda: swings)
        party.run(0.05)
        return bool(felt)

    me.consent.players = "ask"
    assert not lands()
    button.on = True
    me.consent.block("Bob")
    assert not lands()
    me.consent.unblock("Bob")
    assert lands()
    party.until(lambda: seen and theirs.find("Ada").position.z > 0.25)
    assert (seen[0].avatar.name, seen[0].source) == ("Ada", bob)
