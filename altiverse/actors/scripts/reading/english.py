"""The little of English that is fixed: its small words, and its endings."""

import unicodedata

from altiverse.actors.scripts.lines import Gender


def _table(**meanings: str) -> dict[str, str]:
    """From each phrase to its meaning, the longest phrases first."""
    pairs = [
        (phrase, key.strip("_").replace("_", " ")) for key, text in meanings.items() for phrase in text.split(", ")
    ]
    return dict(sorted(pairs, key=lambda pair: -len(pair[0].split())))


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _table(
    to="to, towards, toward, up to, over to, back to, across to, out to, down to, into",
    at="at",
    on="on, onto, on to, upon, on top of, up on, up onto",
    in_="in, inside",
    by="by, near, near to, close to, against, around, round",
    beside="beside, next to, alongside",
    nearest="nearest, nearest to, closest to",
    farthest="farthest from, furthest from",
    behind="behind",
    in_front_of="in front of, opposite, across from",
    between="between",
    under="under, beneath, below, underneath",
    above="above",
    left_of="left of, to the left of, on the left of",
    right_of="right of, to the right of, on the right of",
    away_from="away from",
    from_="from, off, off of",
    through="through, out of, across, past",
    with_="with",
    for_="for",
    of="of",
    about="about",
    after="after",
)
SPATIAL = frozenset(_table(_="at, on, in, by, beside, nearest, farthest, behind, in front of, under, above, from")) | {
    "left of",
    "right of",
}
DETERMINERS = _table(
    the="the, that, this, these, those, the same",
    a="a, an, some, any, one, one of the",
    another="another, the other, a different, a second, a fresh, a new",
)
POSSESSIVES: dict[str, Gender | None] = {"his": "male", "her": "female", "their": None, "its": None}
PARTICLES = words_in("up down back away over off out around round about along aside")
WAYS = words_in("forward forwards ahead back backward backwards left right aside")
ADVERBS = words_in(
    "again also too now still just first once twice very quite somewhat rather fast hard together aloud forward "
    "forwards backward backwards ahead left right alone hello goodbye please politely"
)
NOT_ADVERBS = words_in("family belly jelly lily fly ally trolley dolly holly lovely ugly friendly lonely jolly silly")
JOINERS = ("and", "then", "but", "so", "before", "after that", "afterwards", ",", ";", "—", "–", "-", "&")
OVERLAPS = ("at the same time", "in the meantime", "meanwhile", "while", "whilst", "as")
OPENERS = ("at last", "at once", "first", "next", "later", "soon")
FULL_STOPS = (".", "!", "?", "…")
STARTS, STOPS = words_in("start begin keep continue"), words_in("stop cease quit finish")
_COUNTING = "zero one two three four five six seven eight nine ten"
NUMBERS = {
    **{word: float(n) for n, word in enumerate(_COUNTING.split())},
    **{"eleven": 11.0, "twelve": 12.0, "fifteen": 15.0, "twenty": 20.0, "thirty": 30.0, "forty": 40.0, "sixty": 60.0},
    **{"half a": 0.5, "a few": 3.0, "a couple of": 2.0, "several": 4.0, "a": 1.0},
}
UNITS = {"second": 1.0, "sec": 1.0, "s": 1.0, "beat": 1.0, "minute": 60.0, "min": 60.0, "moment": 1.5, "while": 4.0}
LENGTHS = {"step": 0.7, "pace": 0.7, "metre": 1.0, "meter": 1.0, "m": 1.0, "yard": 0.9, "foot": 0.3}
DEGREES = {
    **{"a little": 0.4, "a bit": 0.4, "slightly": 0.35, "somewhat": 0.5, "rather": 0.65, "quite": 0.7},
    **dict.fromkeys(("very", "really", "extremely", "terribly", "deeply", "madly"), 1.0),
}
# Nouns for what is on no set, and so is not looked for.
INTANGIBLES = words_in("joke story tale tune secret question news truth audience crowd air distance ceiling sky")
# Nouns that can only be people, and so are cast although they are no role.
PERSONS = words_in(
    "guard soldier king queen prince princess knight wizard witch pirate thief detective policeman policewoman officer "
    "doctor nurse teacher student child mother father son daughter servant butler maid cook host hostess manager boss "
    "owner musician sailor cowboy sheriff priest captain ghost robot tourist traveller traveler villain hero messenger"
)
# What else may stand before a first name.
EPITHETS = words_in(
    "old young little big poor uncle aunt auntie cousin grandma grandpa granny lord dame madam master dr dr. prof "
    "prof. professor st. saint sergeant inspector constable colonel major general agent judge mayor chef"
)

MOOD_WORDS = _table(
    angry="cross, furious, mad, annoyed, irritated, jealous, enraged, livid, outraged",
    bored="indifferent, impatient, restless",
    confident="proud, bold, brave, smug",
    curious="interested, intrigued, suspicious, puzzled, confused",
    disgusted="revolted, sick, appalled",
    fear="afraid, scared, frightened, fearful, terrified, nervous, anxious, worried, alarmed, uneasy",
    flirty="flirtatious, in love, amorous, smitten",
    happy="glad, cheerful, pleased, delighted, joyful, excited, amused, merry, content, friendly, relieved, thrilled",
    sad="unhappy, upset, gloomy, miserable, depressed, heartbroken, lonely, disappointed, hurt, sorry",
    shy="embarrassed, ashamed, timid, bashful, guilty",
    surprised="astonished, amazed, shocked, startled, stunned",
    tired="sleepy, exhausted, weary, drunk",
    idle="calm, relaxed, neutral, fine, better",
)

_MALE = words_in(
    "male man boy gentleman guy husband boyfriend brother father son barman waiter landlord fiance mr mr. sir "
    "adam alan albert alfred andrew anthony arnold arthur ben bert bill bob boris brian bruno carl carlos charles "
    "colin dan daniel dave david dennis derek diego ed eddie edward eric frank fred george gus hans harry henry hugo "
    "ian ivan jack jake james jim joe john jose kevin kofi leo louis luis luke marco mark martin max michael "
    "mike nick oliver omar oscar otto paul pedro pete peter phil ralph richard robert roger simon steve ted theo "
    "andre bjorn emile francois jurgen rene soren thomas tim tom tony victor walter william"
)
_FEMALE = words_in(
    "female woman girl lady wife girlfriend mistress sister mother daughter barmaid waitress fianceee mrs mrs. "
    "ms ms. miss agnes alice amy ann anne beth betty carol caroline catherine chloe claire daisy diane dolly "
    "doris dorothy edith elizabeth ellen emily eve grace helen ines ingrid irene iris jane janet jenny jill joan judy "
    "julie june karen kate lily liz lucy margaret marie mary mei molly nancy rachel rose ruth sally sarah sophie sue "
    "amelie ingeborg maud renee susan wendy zoe"
)
_IRREGULAR = _table(
    be="is, are, am, was, were, being",
    have="has, had",
    hope="hopes, hoped, hoping",
    go="went, gone",
    sit="sat",
    stand="stood",
    take="took, taken",
    give="gave, given",
    say="said",
    run="ran",
    come="came",
    lie="lying",
    drink="drank",
    feel="felt",
    become="became",
    get="got",
    leave="left",
    shake="shook",
    begin="began",
    tell="told",
    see="saw",
    fall="fell, fallen",
    hear="heard",
    hold="held",
    bring="brought",
    speak="spoke, spoken",
    shelf="shelves",
    foot="feet",
)


def stems(word: str) -> list[str]:
    """What a word may be a form of, itself first: "sitting" gives "sit" among others."""
    if word in _IRREGULAR:
        return [word, _IRREGULAR[word]]
    found = [word]
    if word.endswith("s") and not word.endswith("ss"):
        found += [word[:-1], *([word[:-2]] if word.endswith("es") else [])]
    if word.endswith(("ies", "ied")):
        found.append(word[:-3] + "y")
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            found += [stem + "e", stem, *([stem[:-1]] if stem[-1] == stem[-2] else [])]
    return found


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and len(word) > 4 and word not in NOT_ADVERBS)


def gender_of(word: str) -> Gender | None:
    """Of a noun or a common first name."""
    word = unicodedata.normalize("NFD", word.casefold()).encode("ascii", "ignore").decode()
    return "male" if word in _MALE else "female" if word in _FEMALE else None
