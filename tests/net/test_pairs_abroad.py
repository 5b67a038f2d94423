import math

from altiverse import Invited
from tests.worlds import heard


def test_another_player_is_asked_and_both_games_show_the_hands_meet(party, host):
    url = f"{host().url}"
    here, there = party.join(url), party.join(url)
    ada, bob = here.spawn("Ada"), there.spawn("Bob", position=(0, 0, 1.5), look="kofi")
    far_bob, far_ada = party.until(lambda: here.find("Bob")), party.until(lambda: there.find("Ada"))
    asked = heard(there, Invited)

    hug = ada.hug(far_bob)
    invitation = party.until(lambda: bob.invitations)[0]
    party.run(0.3)
    assert (invitation.pair, invitation.source, len(asked)) == ("hug", far_ada, 1)
    assert (ada.position, bob.heading, bob.pairing) == ((0, 0, 0), 0, None)
    invitation.decline()
    party.until(lambda: hug.done)
    assert (hug.status, hug.reason) == ("failed", "Bob declined")

    ada.hug(far_bob)
    invitation = party.until(lambda: bob.invitations)[0]
    shake = ada.shake_hands(far_bob)
    party.until(lambda: invitation.status == "cancelled" and bob.invitations)[0].accept()
    gaps = []

    def measure():
        hands = [one.bone_position("rightMiddleProximal") for one in (ada, far_bob, far_ada, bob)]
        gaps.append(max(math.dist(hands[0], hand) for hand in hands))

    while not shake.done:
        party.run(0.1, each=measure)
    assert shake.status == "finished"
    assert sum(gap < 0.12 for gap in gaps) > 40

    bob.consent.block(far_ada)
    again = ada.high_five(far_bob)
    party.until(lambda: again.done)
    assert again.reason == "Bob declined" and len(asked) == 3
