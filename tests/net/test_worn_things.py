"""Items' state, wearing, stacking and a space's things, between games."""

import pytest

from tests.mind.items.test_item_language import write_inn


def test_two_games_and_a_late_one_agree(party, host, tmp_path):
    pack, url = write_inn(tmp_path), host().url + "/inn"
    a = party.join(url, content=pack, space="inn")
    ale, ring = a.add_item("ale", (0, 1, 0.5), id="ale"), a.add_item("ring", (0.3, 1, 0.5), id="ring")
    party.until(lambda: a.connection.connected)
    party.run(0.3)
    b = party.join(url, content=pack, space="inn")
    bob = b.spawn("Bob")
    party.until(lambda: b.find("ale") and b.find("ring") and b.find("Mara").remote)
    for sips in (2, 1):
        drinking = bob.use(b.find("ale"))
        party.until(lambda: drinking.done and b.find("ale").state == {"sips": sips}, haste=4)  # noqa: B023
    assert bob.moods["happy"] == pytest.approx(0.6) and ale.state == {"sips": 1}
    bob.wear(b.find("ring"), instant=True)
    party.until(lambda: ring.worn and "angry" in ring.holder.moods)
    c = party.join(url, content=pack, space="inn")
    party.until(lambda: c.find("ring") and c.find("ring").worn and c.find("ale") and c.find("ale").state == {"sips": 1})
    party.until(lambda: all(world.find("Mara").wearing for world in party.worlds))
    assert [(len(world.avatars), len(world.items)) for world in party.worlds] == [(2, 7)] * 3
