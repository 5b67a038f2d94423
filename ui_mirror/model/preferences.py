"""Puts a profile on an avatar, and the player's changes on both."""

from typing import cast

from altiverse.avatar import Avatar
from altiverse.figure.default import default_model
from altiverse.figure.look import Look
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.schema.channels import CUES
from altiverse.library.schema.kinds import PersonalityKind
from altiverse.people.directory import Person
from altiverse.world import World
from ui_mirror.model.profile import Answer, Profile

_LISTS = ("friends", "muted", "hidden")


class Preferences:
    """Entries for packs that are not loaded stay in the profile, and take effect if the packs come back."""

    def __init__(self, world: World, me: Avatar, profile: Profile) -> None:
        self._library, self._me, self._profile = world.library, me, profile
        self.put_look_on()
        self._dormant = self._unknown()
        if profile.traits is not None or profile.weights is not None:
            traits, weights = (
                {name: value for name, value in (saved or {}).items() if name not in self._dormant}
                for saved in (profile.traits, profile.weights)
            )
            me.personality.apply(PersonalityKind(traits, weights))
        for mood, rule in profile.consent.items():
            me.consent.set(mood, rule)
        me.consent.players = profile.players
        if profile.withdrawn:
            me.consent.withdraw()
        for source in profile.blocked:
            me.consent.block(source)
        for name in _LISTS:
            for entry in getattr(profile, name):
                getattr(me.consent, name).add(entry)
        me.consent.trust_friends = profile.trust_friends

    @property
    def has_look(self) -> bool:
        """A model from a file has its own."""
        return self._me.model == default_model().key

    def put_look_on(self) -> None:
        if self._profile.look is not None and self.has_look:
            self._me.look = self._profile.look

    def _unknown(self) -> dict[str, float]:
        library, traits, weights = self._library, self._profile.traits or {}, self._profile.weights or {}
        cues = {CUE_PREFIX + cue for cue in CUES}
        return {name: value for name, value in traits.items() if name not in library.traits} | {
            name: value for name, value in weights.items() if name not in cues and not library.states_named(name)
        }

    def follow_packs(self) -> None:
        before, self._dormant = self._dormant, self._unknown()
        for name in before.keys() - self._dormant.keys():
            self._me.personality.set(name, before[name])

    def wear(self, look: Look | str) -> None:
        self._me.look = look
        self._profile.look = self._me.look

    def tune(self, name: str, value: float) -> None:
        self._me.personality.set(name, value)
        self._note_personality()

    def take_after(self, preset: str | None) -> None:
        self._me.personality.apply(preset)
        self._note_personality()

    def _note_personality(self) -> None:
        profile, personality = self._profile, self._me.personality
        traits, weights = (
            {name: value for name, value in (saved or {}).items() if name in self._dormant}
            for saved in (profile.traits, profile.weights)
        )
        profile.traits, profile.weights = traits | personality.traits, weights | personality.weights

    def allow(self, mood: str, rule: Answer) -> None:
        """A rule for one mood, or for "default"."""
        self._me.consent.set(mood, rule)
        self._note_consent()

    def allow_players(self, rule: Answer) -> None:
        self._me.consent.players = self._profile.players = rule

    @property
    def withdrawn(self) -> bool:
        """Also where every rule says never, which is how a profile with no `withdrawn` holds it."""
        rules = self._me.consent.rules
        return self._me.consent.withdrawn or ("default" in rules and set(rules.values()) == {"forbid"})

    def withdraw(self) -> None:
        self._me.consent.withdraw()
        self._profile.withdrawn = True

    def grant(self) -> None:
        if not self._me.consent.withdrawn:  # there is no earlier rule to go back to
            self.allow("default", "ask")
        self._me.consent.grant()
        self._profile.withdrawn = False

    def block(self, source: object) -> None:
        self._me.consent.block(source)
        self._note_consent()

    def unblock(self, source: str) -> None:
        self._me.consent.unblock(source)
        self._note_consent()

    def mark(self, person: Person, what: str, on: bool) -> None:
        """`what` is blocked, muted, hidden or friend."""
        setattr(person, what, on)
        self._note_consent()

    def unlist(self, what: str, entry: str) -> None:
        """For someone who is not here. `what` is friends, muted or hidden."""
        getattr(self._me.consent, what).discard(entry, namesakes=False)
        self._note_consent()

    def trust_friends(self, trust: bool) -> None:
        self._me.consent.trust_friends = self._profile.trust_friends = trust

    def _note_consent(self) -> None:
        consent = self._me.consent
        for name in _LISTS:
            setattr(self._profile, name, sorted(getattr(consent, name)))
        self._profile.consent, self._profile.blocked = cast(dict[str, Answer], consent.rules), sorted(consent.blocked)
