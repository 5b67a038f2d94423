"""Roles between people: friends, couples, rivals, givers and receivers."""

from altiverse.actors.moves import attending, face, hand_over
from altiverse.actors.roles.company import Actor, Part, role
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import distance, is_portable
from altiverse.avatar import Avatar

_CLOSE = 2.2  # metres: near enough to talk


@role("friend", "pal", "buddy", "mate", "companion", "colleague", "neighbour", "brother", "sister", "acquaintance")
def friend(part: Part) -> Steps:
    """Waves on seeing a friend, and makes small talk when near."""
    other = _counterpart(part, "friend")
    if other is None:
        return
    if distance(part.me, other) > _CLOSE:
        if part.due("wave", 60):
            yield from _exchange(part, other, "wave", "nod", "smile")
    elif part.due("talk", 12):
        choose = part.actor.chance.choice
        yield from _exchange(part, other, choose(("explain", "shrug")), choose(("nod", "laugh")), "smile")


@role("lover", "admirer", "sweetheart", "girlfriend", "boyfriend", "mistress", "date", "suitor", "flirt")
def lover(part: Part) -> Steps:
    """Steals glances, and flirts unless the beloved's spouse is watching."""
    other = _counterpart(part, "lover")
    if other is None or not part.due("flirt", 10):
        return
    spouses = [a for a in part.company.playing("spouse") if any(p.of is other for p in a.parts_in("spouse"))]
    if any(spouse.avatar is not part.me and spouse.sight.sees(part.me) for spouse in spouses):
        yield part.me.play(part.actor.chance.choice(("inspect_nails", "rub_neck", "check_watch")))
    else:
        sign = "wink" if distance(part.me, other) < _CLOSE else "blow_kiss"
        yield from _exchange(part, other, sign, part.actor.chance.choice(("giggle", "tuck_hair")), "smile")


@role("spouse", "husband", "wife", "partner", "fiance", "fiancee", "fiancé", "fiancée")
def spouse(part: Part) -> Steps:
    """Is fond, until they see a lover too close to their spouse."""
    me, other = part.me, _counterpart(part, "spouse")
    if other is None:
        return
    lovers = [a.avatar for a in part.partners("lover") if any(p.of is other for p in a.parts_in("lover"))]
    if rival := next((lover for lover in lovers if distance(lover, other) < _CLOSE), None):
        if part.due("glare", 10):
            me.induce("angry", 0.6, hold=6, target=rival)
            yield from _exchange(part, rival, "huff", "rub_neck", "glare")
    elif part.due("smile", 20):
        yield from _exchange(part, other, "nod", "nod", "smile")


@role("rival", "enemy", "foe", "opponent")
def rival(part: Part) -> Steps:
    other = _counterpart(part, "rival")
    if other is not None and part.due("glare", 12):
        yield from _exchange(part, other, part.actor.chance.choice(("huff", "crack_knuckles")), "dismiss", "glare")


@role("giver", urgency=1)
def giver(part: Part) -> Steps:
    """Hands what it holds, or can see lying near, to an empty-handed receiver."""
    me, sight = part.me, part.actor.sight
    takers = (other for other in part.partners("receiver") if other.free and not other.avatar.holding)
    taker = next((other for other in takers if part.of in (None, other.avatar)), None)
    if taker is None or part.actor.on_call:
        return
    loose = (item for item in part.company.world.items if is_portable(item) and not item.holder and sight.sees(item))
    gifts = me.holding or sorted((item for item in loose if distance(me, item) < 4), key=lambda i: distance(me, i))
    if gifts and part.due("give", 8):
        waiting = taker.join_in("receiver", _await(taker, me))
        try:
            yield from hand_over(me, gifts[0], taker.avatar)
        finally:
            waiting.stop()


@role("receiver", "recipient")
def receiver(part: Part) -> Steps:
    """Turns to a giver who has something, so that the two see each other."""
    givers = [other.avatar for other in part.company.playing("giver") if other is not part.actor]
    laden = next((other for other in givers if other.holding and not part.actor.sight.is_hidden(other)), None)
    if laden is not None and not part.me.holding and part.due("turn", 5):
        yield from face(part.me, laden)


@role("dancer", "performer", "singer", "entertainer", urgency=-1)
def dancer(part: Part) -> Steps:
    if part.me.stance == "stand" and part.due("dance", 20):
        dance = part.me.play("dance", loop=True)
        try:
            yield part.actor.chance.uniform(8, 12)
        finally:
            dance.stop()
        yield 1.0
        yield part.me.play(part.actor.chance.choice(("bow", "cheer")))


@role("male", "man", "boy", "gentleman", "guy", urgency=-2)
@role("female", "woman", "girl", "lady", urgency=-2)
@role("stranger", "bystander", "onlooker", "visitor", urgency=-2)
def onlooker(part: Part) -> Steps:
    """Glances at whoever is speaking. "Male" and "female" also settle a script's pronouns."""
    speakers = (other for other in part.company.world.avatars if other.speech and part.actor.sight.sees(other))
    if (speaker := next(speakers, None)) is not None and part.due("glance", 4):
        with attending(part.me, speaker):
            yield 2.0


def _counterpart(part: Part, role: str) -> Avatar | None:
    """The one whom the part is about, or else the nearest who plays the same role: if in sight."""
    if part.of is not None:
        return part.of if part.actor.sight.sees(part.of) else None
    return next((other.avatar for other in part.partners(role)), None)


def _exchange(part: Part, other: Avatar, gesture: str, answer: str, expression: str) -> Steps:
    """Make a sign, which the other answers if they are free and see it."""
    me, partner = part.me, part.company.actors.get(other)
    with attending(me, other):
        me.express(expression, 0.7, hold=2.5)
        sign = me.play(gesture, target=other)
        yield 0.7
        if partner is not None and partner.free and partner.sight.sees(me):
            partner.join_in(part.role.name, _answer(other, me, answer))
        yield sign
        yield 1.0


def _answer(me: Avatar, other: Avatar, gesture: str) -> Steps:
    with attending(me, other):
        yield me.play(gesture, target=other)
        yield 1.0


def _await(actor: Actor, other: Avatar) -> Steps:
    with attending(actor.avatar, other):
        yield 30.0
