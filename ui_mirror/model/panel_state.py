"""Everything that the panel shows and changes. The pages are functions of it."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from altiverse import Effect, Invitation, Person, Playing
from altiverse.avatar import Avatar
from altiverse.engine.stage import Stage
from altiverse.items.item import Item
from ui_mirror.buttons import Button
from ui_mirror.model.chat_line import ChatLine
from ui_mirror.model.chat_log import ChatLog
from ui_mirror.model.game_menu import GameMenu
from ui_mirror.model.gestures import Gestures
from ui_mirror.model.mood_choice import MoodChoice
from ui_mirror.model.mood_icons import MoodIcons
from ui_mirror.model.own_face import OwnFace
from ui_mirror.model.person_menu import PersonMenu, owner_of
from ui_mirror.model.preferences import Preferences
from ui_mirror.model.profile import Corner, Profile
from ui_mirror.model.saved_choices import SavedChoices
from ui_mirror.model.text_entry import TextEntry
from ui_mirror.model.voice_chat import VoiceChat
from ui_mirror.picking import Pick, Question, shortlist

CORNERS: tuple[Corner, ...] = get_args(Corner)
KEYS = {"focus": "tab", "chat": "enter", "fold": "m", "shake_off": "x", "accept": "y", "decline": "n", "talk": "b"}
_MOST_NOTICES = 3
_READING = 1.0  # seconds before a request can be allowed, if it has taken the place of one that was taken back


@dataclass(eq=False)
class NoticeCard:
    title: str
    text: str
    seconds: float  # that it has left on show
    icon: str = "warning"


class PanelState:
    def __init__(
        self, stage: Stage, me: Avatar, profile: Profile, dock: Corner, keys: Mapping[str, str | None]
    ) -> None:
        self.stage, self.world, self.library, self.me = stage, stage.world, stage.world.library, me
        self.profile, self.keys, self._usual_dock = profile, keys, dock
        self.preferences = Preferences(self.world, me, profile)
        self.moods = MoodChoice(self.library, me)
        self.gestures = Gestures(self.world, me, profile, lambda: self.moods.target)
        self.saved = SavedChoices(self.world, me, profile, self.moods, self.gestures)
        self.own_face = OwnFace(self.world, me, self.gestures, self.notify)
        self.voice_chat = VoiceChat(stage, me, profile, keys["talk"], self.notify, self.withdraw)
        self.menu: GameMenu | None = None  # if the game has added it
        self.popup: GameMenu | PersonMenu | None = None
        self.entry: TextEntry | None = None  # the field that has the keyboard
        self.search: TextEntry | None = None  # among the gestures
        self.shows_mixes = False  # in place of the moods
        if profile.personal_space is not None:
            stage.personal_space = profile.personal_space
        self.faces = MoodIcons(stage, me)
        self.chat, self.log = ChatLine(), ChatLog(self.world, me)
        self.buttons: list[Button] = []
        self.notices: list[NoticeCard] = []
        self._recorders: list[str] = []
        self.question: Question | None = None  # what the next click in the scene answers
        self.choices: list[Pick] = []  # answers to it that need no mouse
        self.page = "express"
        self.opened: str | None = None  # the mood whose behaviours are listed
        self.mixing: tuple[str, tuple[float, float, float]] | None = None  # a look's field, and its colour as HLS
        self.forced: tuple[str, ...] = ()  # by the space
        self._request: Effect | Invitation | None = None  # the last that was on show
        self._readable_at = 0.0

    @property
    def dock(self) -> Corner:
        return self.profile.dock or self._usual_dock

    def next_dock(self) -> None:
        self.profile.dock = CORNERS[(CORNERS.index(self.dock) + 1) % len(CORNERS)]

    def fold(self) -> None:
        self.profile.collapsed = not self.profile.collapsed

    def switch_view(self) -> None:
        self.profile.whole_body = not self.profile.whole_body

    def turn_to(self, page: str) -> None:
        self.page = page

    def notify(self, title: str, text: str, seconds: float = 6, icon: str = "warning") -> None:
        others = [notice for notice in self.notices if (notice.title, notice.text) != (title, text)]
        others.sort(key=lambda notice: notice.seconds == math.inf)  # those that stay are the last to make room
        self.notices = [*others, NoticeCard(title, text, seconds, icon)][-_MOST_NOTICES:]

    def withdraw(self, *titles: str) -> None:
        self.notices = [notice for notice in self.notices if notice.title not in titles]

    def note_recorders(self) -> None:
        """The notice stays until it is dismissed, or nobody records any more."""
        names = ["this game"] * self.world.records_voices + [each.label for each in self.world.people if each.recording]
        if names != self._recorders:
            self._recorders, title = names, "Voices are being recorded"
            self.withdraw(title)
            if names:
                self.notify(title, f"What is said aloud here is being recorded by {', '.join(names)}.", math.inf)

    def enter_space(self, name: str | None, forced: tuple[str, ...]) -> None:
        self.forced = forced
        self.notices = [notice for notice in self.notices if notice.icon != "lock"]
        if forced:
            self.notify(self.label("spaces", name) if name else "This space", self.forcing, 20, "lock")

    @property
    def forcing(self) -> str:
        moods = "any mood" if "default" in self.forced else ", ".join(self.label("moods", m) for m in self.forced)
        return f"This space can force a mood on you: {moods}. Leaving, or withdrawing consent, ends it."

    def ask(self, question: Question | None) -> None:
        earlier, self.question = self.question, None
        if earlier and earlier.cancel:
            earlier.cancel()
        self.question = question
        self.choices = shortlist(self.stage, self.me) if question else []

    def answer(self, pick: Pick) -> None:
        question, self.question = self.question, None
        if pick.thing is not None and pick.thing.removed:
            self.question = question
        elif question:
            question.answer(pick._replace(point=pick.thing.position) if pick.thing else pick)

    @property
    def aiming(self) -> bool:
        return self.question is not None and self.question.answer == self._take_aim

    def toggle_target(self) -> None:
        if self.aiming:
            self.ask(None)
        elif self.moods.target is not None:
            self.moods.aim(None)
        else:
            self.ask(Question("Click someone, something or a wall.", self._take_aim, None))

    def _take_aim(self, pick: Pick) -> None:
        self.moods.aim(None if pick.thing is self.me else pick.thing or pick.point)

    def aim_at(self, avatar: Avatar | None) -> None:
        self.moods.aim(avatar)
        self.close_popup()

    def click_on(self, thing: object, pixel: tuple[float, float]) -> None:
        """A click on one of the game's own characters is the game's business, unless it has added the menu."""
        if isinstance(thing, Avatar) and thing is not self.me:
            owner = owner_of(self.world, thing)
            if owner or self.menu:
                self.popup = PersonMenu(thing, owner, pixel)

    def pair_with(self, other: Avatar, name: str) -> None:
        title = self.label("pairs", name)

        def ended(playing: Playing) -> None:
            if playing.failed:
                self.notify(title, f"{playing.reason}.")

        self.close_popup()
        self.me.pair(name, other).then(ended)

    def close_popup(self) -> None:
        self.popup = None
        self.edit(None)

    def change_setting(self, name: str, value: float) -> None:
        """One that the Stage and the profile both have."""
        setattr(self.stage, name, value)
        setattr(self.profile, name, value)

    def toggle_search(self) -> None:
        self.search = None if self.search else TextEntry()
        self.edit(self.search)

    def edit(self, entry: TextEntry | None) -> None:
        """Give a field the keyboard, or with None give it back."""
        if self.entry:
            self.entry.active = False
            if self.stage.keyboard_owner is self.entry:
                self.stage.keyboard_owner = None
        self.entry = entry
        if entry:
            self.close_chat()
            entry.active, self.stage.keyboard_owner = True, entry
            entry.select_all()

    def open_chat(self) -> None:
        self.edit(None)
        self.log.begin_line()
        self.chat.active = True
        self.stage.keyboard_owner = self.chat

    def close_chat(self) -> None:
        self.chat.active, self.chat.unfinished = False, ""
        if self.stage.keyboard_owner is self.chat:
            self.stage.keyboard_owner = None

    def send_chat(self) -> None:
        """A whisper whose hearer is in doubt raises, and stays in the line."""
        hearer, words = self.log.address(self.chat.text.strip())
        if self.chat.take() and not words:  # only a name
            self.whisper_to(hearer)
            return
        self.close_chat()
        if words:
            self.log.say(hearer, words)

    def whisper_to(self, hearer: Avatar | Person | None) -> None:
        """Until it is called with None."""
        self.log.hearer = hearer
        if not self.chat.active:
            self.close_popup()
            self.open_chat()

    def label(self, kind: str, name: str) -> str:
        """Names from the network, or from before a reload, need not be in our packs."""
        return self.library.label(kind, name) if name in getattr(self.library, kind) else name.replace("_", " ")

    def name_of(self, thing: object) -> str:
        if isinstance(thing, Item):
            return self.label("items", thing.kind)
        if isinstance(thing, Avatar):
            return thing.name if thing.removed else self.world.label(thing)
        return self.label("items", thing) if isinstance(thing, str) and thing in self.library.items else str(thing)

    def is_player(self, thing: object) -> bool:
        return isinstance(thing, Avatar) and not thing.removed and self.world.person(thing) is not None

    @property
    def effects(self) -> list[Effect]:
        """Those that are felt or waiting."""
        return [effect for effect in self.me.effects if not effect.superseded]

    @property
    def requests(self) -> list[Effect | Invitation]:
        """The one on show stays first, so that no newcomer takes its place under the pointer."""
        waiting: list[Effect | Invitation] = [effect for effect in self.me.effects if effect.status == "pending"]
        return sorted([*waiting, *self.me.invitations], key=lambda request: request is not self._request)

    def wish(self, request: Effect | Invitation) -> str:
        """What follows the asker's name."""
        if isinstance(request, Effect):
            return f"wants to make you feel {self.label('moods', request.mood).lower()}."
        pair = self.library.pairs.get(request.pair)
        words = pair and pair.invitation
        return f"wants to {words}." if words else f"invites you: {self.label('pairs', request.pair).lower()}."

    def show_request(self) -> None:
        """A click that is on its way to one request must not allow another that the asker has slipped in."""
        if self._request and self._request.status in ("cancelled", "ended"):
            self._readable_at = time.monotonic() + _READING
        self._request = next(iter(self.requests), None)

    def accept(self, request: Effect | Invitation) -> None:
        self.show_request()
        if time.monotonic() >= self._readable_at:
            request.accept()

    def cap(self, action: str) -> str:
        """What is written on an action's key."""
        return ((self.voice_chat.key if action == "talk" else self.keys[action]) or "").capitalize()

    def shows(self, page: str) -> bool:
        return self.page == page and not self.profile.collapsed

    def _their_model(self) -> object:
        avatar = self.popup.avatar if isinstance(self.popup, PersonMenu) else None
        return avatar and (avatar.removed or self.world.sharing.status(avatar))

    def outside_state(self) -> object:
        """What is shown but can change without the player's hand, rounded to what can be seen."""
        me, effects, link = self.me, self.effects, self.world.connection
        if isinstance(self.popup, PersonMenu) and not self.popup.is_open(self.world):
            self.popup = None
        return (
            (self.library.revision, self.forced, self.moods.target, self.gestures.playing, self.question),
            {mood: round(level * 40) for mood, level in me.moods.items()},
            (me.invitations, me.caught_moods, me.consent.players, me.consent.withdrawn),
            [(e, e.status, round(e.level * 40), math.ceil(min(e.remaining, 1e6))) for e in effects],
            (me.chosen_moods, me.look, me.consent.rules, me.consent.blocked, list(self.notices)),
            self._their_model(),
            (link and (link.url, link.status, link.error), self.popup, me.pairing, me.name, me.model),
            [(person, person.avatar) for person in self.world.people] if self.shows("people") else None,
            self.own_face.shown if self.shows("tracking") else None,
            self.voice_chat.shown(self.shows("voice")),
            self.log.look(self.chat.active),
            (me.personality.traits, me.personality.weights) if self.page == "character" else None,
            [(button, button.label, button.tooltip, button.on) for button in self.buttons],
        )
