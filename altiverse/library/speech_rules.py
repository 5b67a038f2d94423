"""The speech rules of a set of packs, checked and indexed by what calls for them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from altiverse.library.packs import File, Source
from altiverse.library.schema.actions import as_list
from altiverse.library.schema.speech_rules import SpeechRule
from face.lipsync.text import Word, words_of
from hfusm.problems import Problems, quoted


class RuleBook:
    """Wherever it gives rules' names, the one to prefer comes first."""

    def __init__(
        self,
        rules: Mapping[str, SpeechRule],
        sources: Mapping[str, Source],
        files: Sequence[File],
        compounds: Collection[str],
        problems: Problems,
    ) -> None:
        self.rules = rules
        self.on: defaultdict[str, list[str]] = defaultdict(list)
        self._phrases: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        packs = {file.pack: at for at, file in enumerate(files)}
        rank = {
            name: (-rule.priority, -packs[sources[name].file.pack], not rule.moods, name)
            for name, rule in rules.items()
        }
        for name in sorted(rules, key=rank.__getitem__):
            rule, node = rules[name], sources[name].node
            assert node is not None
            if rule.on:
                self.on[rule.on].append(name)
            for at, phrase in enumerate(rule.words):
                if spelt := tuple(word.spelling for word in words_of(phrase, pictures=False)):
                    self._phrases[spelt].append(name)
                else:
                    problems.warn(node.at("words", at).mark, f"{quoted(phrase)} has no effect, as it has no word in it")
            for key, gestures in (("gesture", rule.gesture), ("beat", rule.beat)):
                for gesture in filter(compounds.__contains__, as_list(gestures)):
                    message = f"{quoted(gesture)} has states, but what lands on a word is made of keys or a clip"
                    problems.error(node.at(key).mark, message)
        self._longest = max(map(len, self._phrases), default=0)

    def called_for(self, words: Sequence[Word], last: int) -> list[str]:
        """The rules with a phrase that ends at this word, and has no punctuation inside it. Longer phrases first."""
        found: list[str] = []
        for first in range(last, max(last - self._longest, -1), -1):
            if first < last and words[first].mark:
                break
            found[:0] = self._phrases.get(tuple(word.spelling for word in words[first : last + 1]), ())
        return found
