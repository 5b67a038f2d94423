"""The parts of the lounge that are no items, under the names that scripts and talking actors know them by."""

from altiverse.actors.scenery import Landmark
from altiverse.app.lounge import plan
from altiverse.app.lounge.plan import FIXTURES, FOOTPRINTS, PLACES, Fixture

# A name, a height, and other words for it.
_FURNITURE = {
    "back_bar": ("shelves", 0.98, "shelf"),
    "sofa_arms": ("upholstery", 0.7, ""),
    "coffee_table": ("coffee table", 0.42, ""),
    "cafe_table": ("cafe table", 0.74, "desk"),
    "floor_lamp": ("floor lamp", 1.2, "light"),
    "fig": ("fig tree", 1.2, "plant fig"),
    "palm": ("palm", 1.2, "plant tree"),
    "bookcase": ("bookcase", 2.0, "bookshelf shelf book"),
    "plinth": ("plinth", 1.0, "pedestal"),
    "speaker": ("speaker", 1.0, "loudspeaker"),
    "microphone": ("microphone", 1.2, "mic"),
    "sideboard": ("sideboard", 0.8, "cabinet cupboard dresser"),
}


def _furniture(fixture: Fixture) -> Landmark:
    footprint, position = FOOTPRINTS[fixture.kind], (fixture.x, plan.ground(fixture.x, fixture.z), fixture.z)
    width, depth = footprint if len(footprint) == 2 else (2 * footprint[0],) * 2
    if fixture.kind == "counter":
        spots = ((-2.48, 0.0, 2.1), (-3.58, 0.0, 2.1), (-4.66, 0.0, 2.1))
        return Landmark("bar", position, (width, 1.08, depth), fixture.heading, spots, (-3.3, 0, 3.4), "counter")
    name, height, also = _FURNITURE.get(fixture.kind, (fixture.kind.replace("_", " "), 1.0, ""))
    return Landmark(name, position, (width, height, depth), fixture.heading, also=also)


def _area(name: str, x: float, z: float, also: str, y: float = 0.0) -> Landmark:
    spots = tuple((x + right, y, z + ahead) for right, ahead in ((0, 0), (0.7, -0.3), (-0.6, 0.5), (0.3, 0.7)))
    return Landmark(name, (x, y, z), (2.0, 0.0, 1.6), spots=spots, also=also)


LANDMARKS = (
    *map(_furniture, FIXTURES),
    Landmark(
        "window",
        (0, plan.WINDOW[1], plan.HALF_DEPTH),
        (plan.WINDOW[2] - plan.WINDOW[0], plan.WINDOW[3] - plan.WINDOW[1], 0.05),
        180,
        (PLACES["window"].position, (0.75, 0, 2.95), (-0.6, 0, 2.9)),
    ),
    Landmark(
        "mirror",
        (plan.GLASS_CENTRE[0], 0.5, plan.GLASS_CENTRE[2]),
        (*plan.GLASS_SIZE, 0.05),
        90,
        (PLACES["mirror"].position, (-4.0, 0, -1.0)),
        also="reflection",
    ),
    Landmark("wall", (2.9, 0, -plan.HALF_DEPTH), (3.0, plan.HEIGHT, 0.05), 0, ((2.9, 0, -3.8), (2.2, 0, -3.6))),
    _area("stage", 3.7, 3.1, "platform step stair", plan.STAGE_TOP),
    _area("middle of the room", 0, 0, "middle centre center lounge floor inside"),
    _area("corner", 3.5, -3.0, ""),
    _area("entrance", -4.0, plan.DOOR_Z + 0.3, ""),
    _area("hall", -6.9, plan.DOOR_Z, "hallway corridor lobby outside"),
)
