"""The parameters of the generated avatar, and how they pick its parts, tints and shape morphs."""

import functools
import random
from enum import IntEnum
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.models.model import Appearance, Colour

Hair = Literal["short", "quiff", "buzz", "bob", "long", "bun", "ponytail", "curly", "none"]
Outfit = Literal["sweater", "tshirt", "suit", "dress", "hoodie"]
Beard = Literal["none", "moustache", "goatee", "full"]
Glasses = Literal["none", "round", "square"]

_HEX = r"^#[0-9a-fA-F]{6}\Z"
HEIGHT = 1.72  # of the mesh, in metres, before an appearance scales it


class Look(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each field's type carries its range or its choices, and `SWATCHES` suggests colours."""

    frame: Annotated[float, Meta(ge=-1, le=1, description="From masculine to feminine")] = 0.6
    build: Annotated[float, Meta(ge=-1, le=1, description="From slim to heavy")] = 0.0
    height: Annotated[float, Meta(ge=1.5, le=2, description="In metres")] = HEIGHT
    skin: Annotated[str, Meta(pattern=_HEX, description="Skin colour")] = "#eab897"

    jaw: Annotated[float, Meta(ge=-1, le=1, description="From pointed to square")] = 0.0
    cheeks: Annotated[float, Meta(ge=-1, le=1, description="From lean to round")] = 0.0
    nose: Annotated[float, Meta(ge=-1, le=1, description="From long and narrow to short and broad")] = 0.0
    lips: Annotated[float, Meta(ge=-1, le=1, description="From thin to full")] = 0.0
    eyes: Annotated[float, Meta(ge=-1, le=1, description="From downturned to upturned")] = 0.0
    eye_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of the irises")] = "#4f9a86"
    lipstick: Annotated[float, Meta(ge=0, le=1, description="From bare lips to painted ones")] = 0.0
    lipstick_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of the lipstick")] = "#b8394a"

    hair: Annotated[Hair, Meta(description="Hairstyle")] = "bob"
    hair_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of hair, brows and beard")] = "#7a462b"
    beard: Annotated[Beard, Meta(description="Facial hair")] = "none"
    glasses: Annotated[Glasses, Meta(description="Glasses")] = "none"

    outfit: Annotated[Outfit, Meta(description="Clothes")] = "sweater"
    top_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of the top, jacket or dress")] = "#2f8a99"
    accent_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of trim, tie or belt")] = "#f2e6cf"
    bottom_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of trousers or skirt")] = "#3f5078"
    shoe_colour: Annotated[str, Meta(pattern=_HEX, description="Colour of the shoes")] = "#c9593f"


_SWATCHES = {
    "skin": "#f6d2ba #f1c4a4 #eab897 #dfae84 #cf986c #b98158 #a06b48 #86573b #6e4631",
    "eye_colour": "#5a3620 #8a5a2b #a38a3c #5f8f45 #4f9a86 #4f88c2 #8496a3",
    "lipstick_colour": "#b8394a #d9667a #d9694f #8e2f4f #7a3b33",
    "hair_colour": "#2e2826 #483128 #7a462b #a66c42 #bc522f #ecc27c #bcbab9 #f5f0e8 #c85c8e #477cb0",
    "top_colour": "#2f8a99 #c4503f #e0a93e #5a8a58 #34466b #7d5a9e #df8f94 #ece6da #4a4d57 #8a3446",
    "accent_colour": "#f2e6cf #f0c04f #d6604a #2c3550 #86c2c4 #9c3345",
    "bottom_colour": "#3f5078 #6784ab #2e3038 #b39a72 #5b6446 #6e4a3a #787c86",
    "shoe_colour": "#c9593f #ece8e0 #33343c #7a4a2e #e0a93e #3f6f9e",
}
SWATCHES = {field: tuple(colours.split()) for field, colours in _SWATCHES.items()}


class Tint(IntEnum):
    """Places in an appearance's tints."""

    NONE = -1
    SKIN = 0
    LIPS = 1
    HAIR = 2
    EYES = 3
    TOP = 4
    ACCENT = 5
    BOTTOM = 6
    SHOES = 7


# Each slider has a morph for either end, so that no weight is negative. They are the model's first morphs.
SLIDERS = {
    "frame": ("shapeMasculine", "shapeFeminine"),
    "build": ("shapeSlim", "shapeHeavy"),
    "jaw": ("shapeJawPointed", "shapeJawSquare"),
    "cheeks": ("shapeCheeksLean", "shapeCheeksRound"),
    "nose": ("shapeNoseLong", "shapeNoseBroad"),
    "lips": ("shapeLipsThin", "shapeLipsFull"),
    "eyes": ("shapeEyesDownturned", "shapeEyesUpturned"),
}
OVER_HOOD = "shapeOverHood"  # lifts long hair over a hood, which it presses down
SHAPES = (*(name for ends in SLIDERS.values() for name in ends), OVER_HOOD)


def appearance(look: Look) -> Appearance:
    """How to draw the default model so that it has this look."""
    checks.instance("a look", look, Look)
    try:  # a Struct's constructor checks nothing
        look = msgspec.convert(msgspec.structs.asdict(look), Look)
    except msgspec.ValidationError as error:
        raise AltiverseError(f"this look is not valid: {error}") from None
    choices = {"hair": look.hair, "outfit": look.outfit, "beard": look.beard, "glasses": look.glasses}
    sliders = {ends: getattr(look, field) for field, ends in SLIDERS.items()}
    clothes = (look.top_colour, look.accent_colour, look.bottom_colour, look.shoe_colour)
    shapes = [(SHAPES.index(ends[value > 0]), abs(value)) for ends, value in sliders.items() if value]
    if look.outfit == "hoodie" and look.hair in ("long", "ponytail"):  # a broad back carries the hood further out
        shapes.append((SHAPES.index(OVER_HOOD), 0.55 + 0.25 * max(look.build, 0) + 0.2 * max(-look.frame, 0)))
    return Appearance(
        parts=frozenset(f"{kind}/{choice}" for kind, choice in choices.items() if choice != "none"),
        tints=(_rgb(look.skin), _lip_colour(look), _rgb(look.hair_colour), _rgb(look.eye_colour), *map(_rgb, clothes)),
        shapes=tuple(shapes),
        scale=look.height / HEIGHT,
    )


def random_look(seed: int) -> Look:
    """An adult whose colours go together. The same seed always gives the same one."""
    chance = random.Random(f"look {seed}".encode(errors="replace"))

    def weighted(choices: object, *weights: float) -> str:
        return str(chance.choices(get_args(choices), weights)[0])

    def slider(middle: float = 0.0) -> float:
        return round(chance.triangular(-1, 1, middle), 2)

    feminine = chance.random() < 0.5
    tone = chance.randrange(len(SWATCHES["skin"]))
    dark = tone >= 5
    hair_colours = (8, 5, 1, 0.3, 0.3, 0.2, 1, 0.3, 0.2, 0.2) if dark else (3, 4, 4, 3, 2, 3, 1, 0.5, 0.3, 0.3)
    curls = 5 if dark else 1
    if feminine:
        hair, outfit = weighted(Hair, 1, 0, 0.2, 3, 3, 3, 3, curls, 0), weighted(Outfit, 3, 2, 1, 4, 2)
    else:
        hair, outfit = weighted(Hair, 4, 4, curls, 0, 0.3, 0.4, 0, curls / 2, 1), weighted(Outfit, 3, 3, 2, 0, 3)
    top, bottom = chance.choice(SWATCHES["top_colour"]), chance.choice(SWATCHES["bottom_colour"])
    shoes = chance.choice(SWATCHES["shoe_colour"])
    if outfit == "suit":
        top = bottom = chance.choice(("#34466b", "#4a4d57", "#787c86", "#8a3446", "#b39a72"))
        shoes = chance.choice(("#33343c", "#7a4a2e"))
    elif outfit == "dress":
        bottom = top
    accents = sorted(SWATCHES["accent_colour"], key=lambda accent: -abs(sum(_rgb(accent)) - sum(_rgb(top))))
    if outfit == "suit":
        accents = ["#9c3345", "#d6604a", "#f0c04f"]  # a tie must show on a white shirt
    fields = {
        "frame": round(chance.uniform(0.55, 1) * (1 if feminine else -1), 2),
        "build": slider(-0.2),
        "height": round(chance.triangular(1.56, 1.78) if feminine else chance.triangular(1.67, 1.9), 2),
        "skin": SWATCHES["skin"][tone],
        **{field: slider() for field in ("jaw", "cheeks", "nose", "lips", "eyes")},
        "eye_colour": chance.choice(SWATCHES["eye_colour"][: 3 if dark else None]),
        "lipstick": chance.choice((0.0, 0.3, 0.7)) if feminine else 0.0,
        "lipstick_colour": chance.choice(SWATCHES["lipstick_colour"]),
        "hair": hair,
        "hair_colour": chance.choices(SWATCHES["hair_colour"], hair_colours)[0],
        "beard": "none" if feminine else weighted(Beard, 6, 0.7, 1.3, 3),
        "glasses": weighted(Glasses, 8, 1, 1),
        "outfit": outfit,
        "top_colour": top,
        "accent_colour": chance.choice(accents[:3]),
        "bottom_colour": bottom,
        "shoe_colour": shoes,
    }
    return msgspec.convert(fields, Look)


@functools.lru_cache(256)  # a crowd shares its colours
def _rgb(colour: str) -> Colour:
    red, green, blue = bytes.fromhex(colour[1:])
    return red / 255, green / 255, blue / 255


def _lip_colour(look: Look) -> Colour:
    """Bare lips are a rosier skin, and more so on a feminine frame."""
    rosy = 0.8 + 0.25 * look.frame
    bare = (skin * (1 - rosy * loss) for skin, loss in zip(_rgb(look.skin), (0.08, 0.33, 0.22), strict=True))
    depth = 0.45 + 0.55 * max(_rgb(look.skin))  # lipstick is not opaque, so it is deeper on darker skin
    paints = (paint * depth for paint in _rgb(look.lipstick_colour))
    red, green, blue = (lip + (paint - lip) * look.lipstick for lip, paint in zip(bare, paints, strict=True))
    return red, green, blue
