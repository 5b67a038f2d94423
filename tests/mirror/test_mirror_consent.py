"""Requests, withdrawing, the rule for other players, and caught moods."""

import json

import pytest

from altiverse.engine.widgets import theme


@pytest.mark.parametrize(("dock", "collapsed"), [("top_right", False), ("bottom_left", False), ("bottom_right", True)])
def test_nothing_moves_a_requests_buttons_or_takes_its_turn(player, dock, collapsed):
    player.ask(f"mirror.dock = {dock!r}; mirror.collapsed = {collapsed}; me.consent.set('default', 'ask')")
    player.ask("me.consent.set('happy', 'allow'); first = me.induce('flirty', source=bob)")
    places = [player.locate(name) for name in ("accept", "decline", "block")]
    player.ask("me.induce('sad', source=chair); me.induce('flirty', source=bob); me.induce('happy', 0.1)")
    player.ask("[mirror.notify(str(n), 'word ' * 60) for n in range(3)]; mirror.pick('Where?', print)")
    assert [player.locate(name) for name in ("accept", "decline", "block")] == places
    player.tap(*places[0])
    assert player.ask("first.status") == "active"


def test_withdrawing_keeps_the_players_answers_across_a_restart(player):
    statuses = "[me.induce(mood).status for mood in ('sad', 'fear', 'happy')]"
    player.use("consent:default:ask", "consent:fear:forbid", "consent:happy:allow", "withdraw")
    player.ask("start()")
    assert player.ask(statuses) == ["refused"] * 3
    player.use("grant")
    player.ask("start()")
    assert player.ask(statuses) == ["pending", "refused", "active"]


def test_a_new_profile_asks_about_players_and_an_older_one_means_what_it_did(player):
    assert player.ask("me.consent.players, me.induce('sad', source=bob).status") == ["ask", "active"]
    player.use("dock")
    player.ask("start()")
    assert player.ask("me.consent.players") == "ask"
    player.use("players:forbid")
    player.ask("start()")
    assert player.ask("me.consent.players") == "forbid"
    player.profile.write_text(json.dumps({"format": 1, "consent": {"default": "forbid"}}))
    player.ask("start()")
    assert player.ask("me.consent.players, me.induce('sad').status") == ["allow", "refused"]
    player.use("grant")
    assert player.ask("me.induce('sad').status") == "pending"


def test_a_caught_mood_has_its_own_colour_and_is_among_the_effects(player):
    player.ask("cy = world.spawn('Cy', position=(1, 0, 0)); cy.set_mood('sad'); world.step(15)")
    try:
        player.locate("feeling:sad")
        assert tuple(player.ask("mirror._view.find('feeling:sad').args[2]")) == theme.CAUGHT != theme.ACCENT
        player.use("block:0")
        assert player.ask("me.moods, sorted(me.consent.blocked)") == [{}, ["Cy"]]
    finally:
        player.ask("world.remove(cy)")


def test_a_request_that_is_swapped_under_the_pointer_is_not_allowed_unread(player):
    player.ask("me.consent.set('default', 'ask'); first, second = me.induce('happy'), me.induce('angry')")
    player.locate("accept")
    assert player.ask("(first.cancel(), mirror._input.key_down('y', False), second.status)[2]") == "pending"
    player.wait_until("(mirror._input.key_down('y', False), second.status == 'active')[1]")


def test_another_players_hug_is_shown_as_a_request(player):
    player.ask("from altiverse.app.relays import settings_for; from altiverse.net.relay.hosting import HostedRelay")
    player.ask("import dataclasses; relay = HostedRelay(dataclasses.replace(settings_for(()), port=0)); far = World()")
    try:
        player.ask("link = world.connect(relay.url); far.connect(relay.url); cy = far.spawn('Cy', position=(0, 0, -1))")
        player.wait_until("(far.step(0.02), bool(far.find('Ada')))[1]")
        player.ask("hug = cy.hug(far.find('Ada'))")
        player.wait_until("(far.step(0.02), bool(me.invitations))[1]")
        assert player.ask("mirror._model.wish(me.invitations[0]), me.pairing") == ["wants to hug you.", None]
        player.use("accept")
        assert player.ask("me.partner.name, me.invitations") == ["Cy", []]
    finally:
        player.ask("link.close(); far.close(); relay.close()")
