"""What makes one avatar's moods unlike another's."""

from collections.abc import Callable

from altiverse import checks
from altiverse.errors import unknown
from altiverse.handles.guarded import Guarded
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.library import Library
from altiverse.library.schema.channels import CUES, STYLE, TRAIT_STYLE
from altiverse.library.schema.kinds import PersonalityKind
from altiverse.library.schema.senses import TRAITS, USUAL_TRAIT


class Personality(Guarded, advice={" ".join(("traits", "weights", *TRAITS)): "call `set(name, value)`"}):
    """Traits from 0 to 1, which moods can read, and weights that multiply states and hidden cues."""

    def __init__(self, library: Library, changed: "Callable[[Personality], None]") -> None:
        self._library, self._changed = library, changed
        self._traits: dict[str, float] = {}
        self._weights: dict[str, float] = {}

    @property
    def traits(self) -> dict[str, float]:
        return dict.fromkeys(self._library.traits, USUAL_TRAIT) | self._traits

    @property
    def weights(self) -> dict[str, float]:
        """Those that are not 1, by a state's full path or by "cues/NAME"."""
        return dict(self._weights)

    @property
    def style(self) -> dict[str, float]:
        """What its traits add to the style dials, leaving out those to which they add nothing."""
        shifts = dict.fromkeys(STYLE, 0.0)
        for trait, value in self._traits.items():
            for dial, slope in TRAIT_STYLE.get(trait, {}).items():
                shifts[dial] += slope * (value - USUAL_TRAIT)
        return {dial: round(shift, 2) for dial, shift in shifts.items() if round(shift, 2)}

    def get(self, name: str) -> float:
        if checks.text("a personality's key", name) in self._library.traits:
            return self._traits.get(name, USUAL_TRAIT)
        return self._weights.get(self._keys(name)[0], 1.0)

    def set(self, name: str, value: float) -> None:
        """Set a trait ("extraversion"), a state's weight ("flirty/wink") or a cue's ("cues/blink_rate")."""
        if checks.text("a personality's key", name) in self._library.traits:
            self._traits[name] = checks.number(name, value, 0, 1)
        else:
            self._weights |= dict.fromkeys(self._keys(name), checks.number(name, value, 0, 100))
            self._weights = {key: weight for key, weight in self._weights.items() if weight != 1}
        self._changed(self)

    def apply(self, preset: str | PersonalityKind | None) -> None:
        """Start afresh from a personality in the packs, or with None from the usual one.

        Weights for states that the packs lack are kept, in case another pack brings them back.
        """
        if not isinstance(preset, PersonalityKind | None):
            if not isinstance(preset, str) or preset not in self._library.personalities:
                raise unknown("personality", preset, self._library.personalities)
            preset = self._library.personalities[preset]
        preset = preset or PersonalityKind()
        self._traits = dict(preset.traits)
        self._weights = {
            key: weight for name, weight in preset.weights.items() for key in self._library.states_named(name) or [name]
        }
        self._changed(self)

    def as_preset(self) -> PersonalityKind:
        """What `apply` would take to make another like this."""
        return PersonalityKind(dict(self._traits), self.weights)

    def _keys(self, name: str) -> list[str]:
        if (cue := str(name).removeprefix(CUE_PREFIX)) in CUES:
            return [CUE_PREFIX + cue]
        if states := self._library.states_named(str(name)):
            return states
        known = [*self._library.traits, *(CUE_PREFIX + cue for cue in CUES), *self._library.state_names]
        raise unknown("trait, state or cue", name, known)
