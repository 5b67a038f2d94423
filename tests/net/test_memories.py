"""Noticing and memory between games."""

import pytest


def test_a_shared_character_resents_a_remote_player_whoever_comes_to_own_it(party, host):
    url = host().url + "/inn"
    owner, guest = party.join(url), party.join(url)
    marlo = owner.spawn("Marlo", id="marlo", temperament="everyday")
    ada = guest.spawn("Ada", position=(0, 0, 4), heading=180)
    party.until(lambda: owner.find("Ada") and guest.find("marlo"))
    ada.say("Marlo, you idiot!")
    party.until(lambda: guest.find("marlo").mood == "angry")
    assert marlo.mood_target("angry") is owner.find("Ada")
    late = party.join(url)
    party.until(lambda: late.find("Ada") and late.find("marlo") and late.find("marlo").variables)
    held = marlo.recall("resentment", owner.find("Ada"))
    for world in (guest, late):
        assert world.find("marlo").recall("resentment", world.find("Ada")) == pytest.approx(held, rel=0.01) != 0
    heir = late.spawn("Marlo", id="marlo")
    party.run(0.2)
    party.part(owner)
    party.until(lambda: not heir.remote)
    party.run(0.3)
    assert (heir.mood, heir.mood_target("angry"), heir.chosen_moods) == ("angry", late.find("Ada"), {})
    late.step(60)
    assert heir.moods == {} and heir.recall("resentment", late.find("Ada")) > 0.8 * held
