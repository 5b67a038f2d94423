"""An avatar takes another name in mid-game."""

import pytest

from altiverse import AltiverseError, Replay


def test_others_and_a_recording_see_the_new_name_and_the_rest_stands(party, host, tmp_path):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, cup = a.spawn("Ada", position=(2, 0, 1)), a.add_item("cup", (2, 1, 1.3))
    ada.set_mood("happy")
    ada.pick_up(cup, instant=True)
    recorder = a.record(tmp_path / "a.rec")
    party.until(lambda: b.find("Ada") and b.find("Ada").holding and recorder.time > 0.3)
    b.spawn("Bob")
    b.people[0].muted = True
    a.rename(ada, "Eve")
    eve = party.until(lambda: b.find("Eve"))
    party.until(lambda: eve.holding and eve.moods.get("happy", 0) > 0.9 and not b.find("Ada"))
    assert ada.name == "Eve" and eve.position == pytest.approx(ada.position, abs=0.05)
    assert b.person(eve).muted and b.person(eve).key == a.identity.key
    with pytest.raises(AltiverseError, match="own"):
        b.rename(eve, "Mal")
    recorder.close()
    with Replay(recorder.path) as replay:
        world = replay.world
        replay.step(0.1)
        assert world.find("Ada")
        replay.step(replay.duration)
        assert not world.find("Ada") and world.find("Eve").moods["happy"] > 0.9
