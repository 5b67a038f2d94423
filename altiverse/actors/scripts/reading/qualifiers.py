"""Words that could change whether or when something happens, and the few kinds that are known not to.

The reader passes over a word only if it is listed here as harmless. A name or a description may be any word at all, so
the conditions, negations, modals and times that could hide in one are listed too.
"""

from collections.abc import Container, Sequence

from altiverse.actors.scripts.reading.english import ADVERBS, is_adverb, words_in
from altiverse.actors.scripts.reading.tokens import Token

# Those that can also describe a thing: "the last stool", "the morning paper".
DESCRIBING = words_in("first second last next only early late long morning evening night day can")
# Those that are also names, when they have a capital.
_ALSO_NAMES = words_in("will may can hope dawn day long soon")
QUALIFIERS = DESCRIBING | words_in(
    # Conditions and alternatives
    "if unless when whenever wherever whether until till til once since because although though whereas lest provided "
    "providing assuming suppose supposing depending given granted otherwise else or either nor neither except without "
    "instead than despite regardless whoever whatever whichever whomever case event condition save barring "
    # Negation
    "no not never none nobody nothing nowhere noone no-one cannot almost zero "
    # Modals, attempts, hopes and reports
    "will would shall should may might must could ought maybe perhaps perchance likely unlikely chance optional "
    "try tries tried trying hope hopes hoped hoping wants wanting wishes wishing intending meaning planning pretending "
    "according imaginary imagined hypothetical nonexistent non-existent supposed alleged would-be former future "
    "pretend possible potential dream dreams imagination ex wannabe aspiring fake vain "
    # Frequency
    "always often sometimes seldom ever every each forever anymore oftentimes thrice "
    # Time
    "after before during within ago earlier later soon already yet beforehand afterward today tomorrow yesterday "
    "tonight someday sometime time times seconds minute minutes moment moments hour hours days week weeks weekend "
    "weekends month months year years nights mornings evenings afternoon noon midday midnight dawn dusk sunrise sunset "
    "o'clock christmas monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays "
    "fridays saturdays sundays overnight henceforth hereafter thereafter anon ?"
)
# Those of two words, each of which is harmless by itself.
QUALIFYING_PAIRS = ("on cue", "on demand", "on request", "at random", "at most", "at least", "some point", "short of")
# A capital at the start of a sentence does not make these names.
NO_NAMES = words_in(
    "is are was were do does did has have had let imagine say assume pretend someone somebody anyone anybody who what "
    "why how where much many most few half just even still now also again however therefore thus hence anyway "
    "elsewhere nevertheless nonetheless somehow sooner following pending failing upon note todo"
)

# Adverbs that say how and nothing more. Those made from a mood, such as "gloomily", need not be listed.
MANNERS = ADVERBS | words_in(
    "abruptly absently absent-mindedly affectionately aimlessly apologetically approvingly attentively awkwardly "
    "bitterly blankly briefly brightly briskly broadly carefully carelessly casually cautiously cheekily closely "
    "clumsily coldly comfortably completely contentedly coolly courteously coyly darkly deeply defiantly deliberately "
    "desperately directly disapprovingly dramatically dreamily drily drunkenly dryly eagerly earnestly easily "
    "elegantly emphatically encouragingly energetically enthusiastically extremely faintly feebly fiercely finally "
    "firmly flatly fondly formally frantically gaily gently gingerly gleefully gracefully graciously gratefully "
    "gravely greedily grimly gruffly grumpily half-heartedly harshly hastily heartily heavily helplessly hesitantly "
    "hoarsely humbly hungrily hurriedly hysterically icily idly immediately innocently instantly intently kindly "
    "knowingly lazily lightly longingly loudly lovingly madly meekly menacingly mischievously mockingly mysteriously "
    "neatly noisily nonchalantly openly passionately patiently playfully pleasantly pointedly promptly quickly "
    "quietly rapidly really reassuringly reluctantly respectfully roughly rudely sarcastically scornfully seriously "
    "sharply sheepishly silently simply sincerely slightly slowly slyly smoothly softly solemnly steadily stealthily "
    "sternly stiffly suddenly sullenly sweetly swiftly sympathetically tearfully tenderly terribly theatrically "
    "thoughtfully tightly triumphantly unsteadily urgently vigorously violently warily warmly weakly widely wildly "
    "wistfully wordlessly wryly clearly increasingly obviously thoroughly totally utterly visibly"
)
# Nouns that do the same after "with" or "in".
MANNER_NOUNS = words_in(
    "admiration affection agreement alarm amazement amusement anger approval awe boredom care cold confidence "
    "confusion contempt curiosity delight despair difficulty dignity disbelief disgust disappointment ease "
    "embarrassment enthusiasm excitement farewell fear fright frustration fury glee grace gratitude greeting grief "
    "gusto happiness haste horror impatience interest joy laughter love pain panic passion pleasure pride rage relief "
    "reply respect response return sadness satisfaction shame shock silence sorrow surprise suspicion sympathy tears "
    "terror thanks triumph unison welcome wonder"
)
# Nouns that are plainly things. Nothing else may stand where it would not be looked for on the set.
THINGS = words_in(
    "arm arms armchair bar bench bookcase chair corner couch counter door doorway entrance eyes face finger fist floor "
    "foot hall hand hands head jukebox lamp middle mirror room seat shelf shoulder sofa stage stool table wall window "
    "ale beer bottle brandy champagne cider cocktail coffee cola cup drink drinks gin glass juice lemonade martini "
    "milk mug pint round rum soda tea vodka water whiskey whisky wine voice inside outside"
)
_ADJECTIVES = words_in("big cold double dry fresh hot iced large little old red small stiff strong warm white")


def is_doubtful(token: Token, names: Container[str], moods: Container[str]) -> bool:
    """Whether the word may not be passed over. `names` are the words of the cast's names, in lower case."""
    word = token.word
    if word in QUALIFIERS or word.endswith(("n't", "'ll", "'d")):
        return not (word in _ALSO_NAMES and token.text[0].isupper() and word in names)
    if not is_adverb(word) or word in MANNERS or word in names:
        return False
    return not any(adjective in moods for adjective in (word[:-2], word[:-3] + "y", word[:-1] + "e"))


def is_plain(description: Sequence[str]) -> bool:
    """Whether its last word is its noun, and not a stray as in "a drink betimes"."""
    return description[-1] in THINGS or _ADJECTIVES.issuperset(description[:-1])


def complaint(words: str) -> str:
    return f'I cannot act on "{words:.40}", which could change whether or when this happens; write only what happens'
