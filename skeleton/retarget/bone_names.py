"""What a joint's name says about it, in the habits of the common tools."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

_WORDS = {
    "hips": "hips hip pelvis cog",
    "spine": "spine abdomen waist torso chest upperchest lowerback upperback thorax tummy ribs ribcage",
    "neck": "neck lowerneck upperneck",
    "head": "head skull",
    "eye": "eye eyeball faceeye",
    "jaw": "jaw lowerjaw",
    "collar": "clavicle collar collarbone clav scapula",
    "shoulder": "shoulder shldr",  # a collar bone to some tools, an upper arm to others
    "upperarm": "upperarm uparm armupper humerus bicep",
    "arm": "arm",
    "lowerarm": "lowerarm forearm lowarm loarm armlower elbow radius",
    "hand": "hand wrist",
    "upperleg": "upperleg upleg legupper thigh femur",
    "leg": "leg",  # a shin below an "UpLeg", a thigh above a "knee"
    "lowerleg": "lowerleg lowleg loleg leglower shin calf knee tibia",
    "foot": "foot ankle",
    "toes": "toe toes toebase ball",
    "Thumb": "thumb",
    "Index": "index pointer",
    "Middle": "middle mid",
    "Ring": "ring",
    "Little": "little pinky pinkie",
}
# French, Spanish and German, without their accents.
_FOREIGN_WORDS = {
    "hips": "bassin cadera becken",
    "spine": "torse colonne columna pecho brust",
    "neck": "cou cuello hals",
    "head": "tete cabeza kopf",
    "shoulder": "epaule hombro schulter",
    "upperarm": "oberarm",
    "arm": "bras brazo",
    "lowerarm": "avantbras coude antebrazo codo unterarm",
    "hand": "main mano",
    "upperleg": "cuisse muslo oberschenkel",
    "leg": "jambe pierna bein",
    "lowerleg": "genou mollet rodilla unterschenkel knie",
    "foot": "pied pie fuss",
}
_ROLES = {word: role for table in (_FOREIGN_WORDS, _WORDS) for role, words in table.items() for word in words.split()}
_FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
_SIDE_WORDS = (
    "l left lf lft gauche izquierdo izquierda izq links",
    "r right rt rgt droit droite derecho derecha der rechts",
)
_SIDES = {word: side for side, words in enumerate(_SIDE_WORDS) for word in words.split()}
_CONTROL = re.compile(r"ik|fk|mch|vis|wgt|pole|tweak|ctl|.*(control|ctrl|target|orient|tracker)")
_EXTRA = re.compile(r"roll|share|helper|dummy|weapon|prop|attach|hair|skirt|sleeve|.*(twist|slot|socket)\w*")
_END = {"end", "nub", "leaf", "tip", "site", "top"}
_PALM = {"metacarpal", "carpal", "palm", "in", "meta"}
_FILLER = re.compile(r"\d+|.|def|mixamorig|bip|jnt|joint|bone|armature|cc|base|bind|bend|upper|lower|hand|finger")


@dataclass(frozen=True)
class Meaning:
    role: str = ""  # a key of _WORDS, or empty
    side: int | None = None  # 0 for left, 1 for right
    control: bool = False  # an animator's handle, such as an IK target
    extra: bool = False  # rides on a real bone: a twist bone, a socket, hair
    end: bool = False  # only marks where its parent ends
    palm: bool = False  # a metacarpal
    doubt: int = 0  # how many of its words mean nothing to us


def read_name(name: str) -> Meaning:
    bare = re.split(r"[:|]", name[-200:])[-1]
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", bare))
    bare = re.sub("(?i)(?<=neck)_?twist", "", bare)  # Character Creator has no other neck
    words = [part for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", bare) for part in _unglued(word.lower())]
    side = next((_SIDES[word] for word in words if word in _SIDES), None)
    words = [word for word in words if word not in _SIDES]
    role, used = _role(words)
    return Meaning(
        role,
        side,
        control=any(_CONTROL.fullmatch(word) for word in words),
        extra=any(_EXTRA.fullmatch(word) for word in words),
        end=not _END.isdisjoint(words),
        palm=role != "Thumb" and not _PALM.isdisjoint(words),
        doubt=sum(word not in used and not _FILLER.fullmatch(word) for word in words),
    )


def _unglued(word: str) -> tuple[str, ...]:
    """Part a side from a word that has no capital to mark it, as in "lfemur" and "leftarm"."""
    if word not in _ROLES:
        for side in ("left", "right", "l", "r"):
            if word.startswith(side) and word[len(side) :] in _ROLES:
                return side, word[len(side) :]
    return (word,)


def _role(words: list[str]) -> tuple[str, tuple[str, ...]]:
    if "jaw" in words and "upper" in words:
        return "", ()
    if "toe" not in words:
        for word in words:
            if _ROLES.get(word) in _FINGERS:
                return _ROLES[word], (word,)
    for first, second in pairwise(words):
        if first == "finger" and second[0] in "01234" and len(second) <= 2:  # 3ds Max counts from the thumb, 0
            return "finger" + second[0], (first, second)
        if first + second in _ROLES:
            return _ROLES[first + second], (first, second)
    if "toe" in words:
        return "toes", ("toe",)
    if "finger" in words or "fingers" in words:
        return "finger", ("finger", "fingers")
    known = [word for word in words if word in _ROLES]
    known = [word for word in known if word != "main"] or known  # which is English too, as in "Spine_Main"
    return (_ROLES[known[-1]], (known[-1],)) if known else ("", ())
