"""A servant, who answers to a name and takes simple orders."""

import math
import re
from collections.abc import Callable, Iterable

from altiverse import checks
from altiverse.actors import moves
from altiverse.actors.roles import Company
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import Landmark, Thing, distance, is_portable, is_seat, name_of
from altiverse.actors.scripts.lines import Phrase
from altiverse.actors.scripts.reading.english import PARTICLES, PREPOSITIONS
from altiverse.actors.scripts.reading.people import People
from altiverse.actors.scripts.reading.phrases import PhraseReader, Unreadable
from altiverse.actors.scripts.reading.tokens import Cursor, tokenise
from altiverse.actors.scripts.referents import ReferentFinder, Suits
from altiverse.actors.talking.listener import Listener
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.items.item import Item
from altiverse.world import World

Order = Callable[[Avatar, Cursor], Steps]
_LONGEST_ORDER = 300  # characters that are listened to
_COURTESIES = ("hey", "hi", "hello", "oh", "ah", "please", "excuse", "me", "good", "morning", "evening")


class Servant(Listener, checked={"orders": checks.of_type(dict)}):
    """It heeds whatever is said with its name in it. `orders` maps their first words to what it then does."""

    def __init__(
        self,
        world: World,
        avatar: Avatar,
        landmarks: Iterable[Landmark] = (),
        earshot: float = math.inf,
        aloud: bool = True,
    ) -> None:
        landmarks = checks.several("landmarks", landmarks, Landmark)
        super().__init__(world, avatar, earshot, aloud)
        self._company = Company(world, landmarks)
        self._scenery, self._finder = self._company.scenery, ReferentFinder(self._company)
        self._name = re.compile(rf"(?<!\w){re.escape(avatar.name)}(?!\w)", re.IGNORECASE)
        self._on_errand = False
        self.orders: dict[str, Order] = {
            "come": self._come,
            **dict.fromkeys(("go", "walk", "run", "move"), self._go),
            **dict.fromkeys(("fetch", "bring", "get", "give", "pass", "hand", "have", "want", "like"), self._fetch),
            **dict.fromkeys(("stop", "stay", "wait"), self._halt),
            **dict.fromkeys(("open", "close", "shut"), self._work_door),
            **dict.fromkeys(("thanks", "thank"), self._bow),
            "follow": self._follow,
            "sit": self._sit,
        }

    def stop(self) -> None:
        super().stop()
        self._company.stop()

    def hear(self, speaker: Avatar, text: str) -> None:
        if not self._name.search(text):
            return
        words = Cursor(tokenise(self._name.sub(",", text[:_LONGEST_ORDER])))
        ordered = any(token.word in self.orders for token in words.tokens)
        if ordered or not self._on_errand or self.doing is None:  # a mere mention does not break off an errand
            self._on_errand = ordered
            self.begin(self._obey(speaker, words))

    def _obey(self, caller: Avatar, words: Cursor) -> Steps:
        me = self.avatar
        asked = any(token.kind == "word" and token.word not in _COURTESIES for token in words.tokens)
        while words.peek().kind != "end" and words.peek().word not in self.orders:
            words.take()
        order = self.orders.get(words.take().word)
        me.move((0, 0, 0))
        with moves.attending(me, caller):
            yield me.turn_to(caller) if me.stance == "stand" else 0.3
        try:
            if order is not None:
                yield from order(caller, words)
            else:
                me.say("I can come, follow you, go somewhere or fetch something." if asked else "Yes?")
        except (AltiverseError, Unreadable) as error:
            me.play("shrug")
            yield me.say(f"I am sorry: {error}.")
            return
        with moves.attending(me, caller):
            yield from moves.face(me, None if caller.removed else caller)
            yield me.express("smile", hold=2.5)

    def _come(self, caller: Avatar, words: Cursor) -> Steps:
        if words.skip("to") and not words.skip("me"):
            yield from self._go(caller, words)
            return
        self.avatar.say("Coming.")
        yield from moves.go_to(self._scenery, self.avatar, caller, "in front of")
        if distance(self.avatar, caller) > 2 * moves.TALKING_DISTANCE:  # they have moved meanwhile
            yield from moves.go_to(self._scenery, self.avatar, caller)

    def _go(self, caller: Avatar, words: Cursor) -> Steps:
        words.skip("and", "stand")
        if order := self.orders.get(words.peek().word):  # "go and fetch"
            words.take()
            yield from order(caller, words)
            return
        relation = PREPOSITIONS.get(words.skip(*PREPOSITIONS), "")
        away = not relation and words.skip("away")
        place = caller if away or words.skip("me") else self._find(caller, words)
        self.avatar.say("Very good.")
        yield from moves.go_to(self._scenery, self.avatar, place, "away from" if away else relation)

    def _fetch(self, caller: Avatar, words: Cursor) -> Steps:
        me, receiver = self.avatar, caller
        words.skip("me", "us")
        item = self._find(caller, words, is_portable)
        if isinstance(item, Avatar):  # "give Ada the cup"
            receiver, item = item, self._find(caller, words, is_portable)
        elif words.skip("to", "for") and not words.skip("me", "us"):
            receiver = other if isinstance(other := self._find(caller, words), Avatar) else caller
        if not isinstance(item, Item) or not is_portable(item):
            raise AltiverseError(f"I cannot carry the {name_of(item)}")
        if item.holder not in (None, me):
            raise AltiverseError(f"{item.holder.name} has the {name_of(item)}")
        me.say("At once.")
        yield from moves.hand_over(me, item, receiver)
        me.say("Here you are.")

    def _follow(self, caller: Avatar, words: Cursor) -> Steps:
        self.avatar.say("After you.")
        while not caller.removed:
            if distance(self.avatar, caller) > 2.0:
                yield self.avatar.walk_to(caller, within=1.5)
            yield 0.3

    def _halt(self, caller: Avatar, words: Cursor) -> Steps:
        yield self.avatar.play("nod")

    def _bow(self, caller: Avatar, words: Cursor) -> Steps:
        self.avatar.say("My pleasure.")
        yield self.avatar.play("bow")

    def _work_door(self, caller: Avatar, words: Cursor) -> Steps:
        opening, door = words.tokens[words.at - 1].word == "open", self._find(caller, words)
        if not isinstance(door, Item) or not door.definition.swing:
            raise AltiverseError(f"the {name_of(door)} does not open")
        if door.open != opening:
            yield self.avatar.use(door)

    def _sit(self, caller: Avatar, words: Cursor) -> Steps:
        words.skip("down")
        near = self._find(caller, words, is_seat) if words.skip(*PREPOSITIONS) else self.avatar
        if (seat := moves.free_seat(self._scenery, self.avatar, near)) is None:
            raise AltiverseError("there is no free seat")
        yield from moves.sit_on(self._scenery, self.avatar, seat)

    def _find(self, caller: Avatar, words: Cursor, suits: Suits = None) -> Thing:
        people = People()
        for avatar in self.world.avatars:
            people.named(avatar.name)
        reader = PhraseReader(words, people)
        reader.has_things, reader.subjects = True, (caller.name,)
        words.skip(*PARTICLES)
        words.skip("my", "your")
        if (phrase := reader.read()) is None:
            raise AltiverseError("I did not catch what you meant")
        if phrase.person is not None and self._finder.person(phrase.person) is None:
            phrase = Phrase(phrase.text, noun=phrase.person.split()[-1].casefold())  # "FETCH CUP"
        if (thing := self._finder.find(phrase, self.avatar, suits, loosely=True)) is None:
            raise AltiverseError(f"I cannot find {phrase.text:.60}")
        self._finder.remember(thing)
        return thing
