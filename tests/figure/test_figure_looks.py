from pathlib import Path
from typing import get_args

import msgspec
import pytest
import yaml

import content
from altiverse.errors import AltiverseError
from altiverse.figure.look import SLIDERS, SWATCHES, Beard, Glasses, Hair, Look, Outfit, Tint, appearance, random_look

CHOICES = {"hair": Hair, "outfit": Outfit, "beard": Beard, "glasses": Glasses}


def test_the_choices_are_exactly_the_models_parts(model):
    looks = [Look(**{field: choice}) for field, kind in CHOICES.items() for choice in get_args(kind)]
    chosen = frozenset().union(*(appearance(look).parts for look in looks))
    assert chosen == {primitive.part for primitive in model.primitives} - {None}


@pytest.mark.parametrize("field", SLIDERS)
def test_each_end_of_a_slider_turns_on_its_own_morph(model, field):
    for value, name in zip((-0.5, 0.5), SLIDERS[field], strict=True):
        ((index, weight),) = appearance(Look(**{"frame": 0, field: value})).shapes
        assert (model.morph_names[index], weight) == (name, 0.5)
        assert abs(model.primitives[0].morphs[index].offsets).max() > 0.002


def test_colours_and_height_reach_the_appearance():
    drawn = appearance(Look(top_colour="#FF0033", height=1.892))
    assert drawn.tints[Tint.TOP] == (1, 0, 0.2)
    assert drawn.scale == pytest.approx(1.1)


@pytest.mark.parametrize(
    "fields",
    [
        {"skin": "red"},
        {"skin": "#ffffff\n"},
        {"hair": "mullet"},
        {"height": 3.0},
        {"jaw": float("nan")},
        {"build": "1"},
    ],
)
def test_a_bad_look_is_refused_by_the_fields_name(fields):
    with pytest.raises(AltiverseError, match=next(iter(fields))):
        appearance(Look(**fields))


def test_every_colour_has_valid_swatches():
    colours = {field.name for field in msgspec.structs.fields(Look) if str(field.default).startswith("#")}
    assert colours == set(SWATCHES)
    for field, swatches in SWATCHES.items():
        assert len({appearance(Look(**{"lipstick": 1, field: swatch})) for swatch in swatches}) == len(swatches)


def test_random_looks_repeat_and_cover_the_choices():
    looks = [random_look(seed) for seed in range(300)]
    assert looks == [random_look(seed) for seed in range(300)]
    assert len(set(looks)) == 300
    assert {look.skin for look in looks} == set(SWATCHES["skin"])
    for field, kind in CHOICES.items():
        assert {getattr(look, field) for look in looks} == set(get_args(kind))


def test_the_presets_are_distinct_valid_looks():
    files = [yaml.safe_load(path.read_text()) for path in (Path(content.__file__).parent / "looks").glob("*.yaml")]
    looks = {msgspec.convert({key: file[key] for key in file.keys() - {"description"}}, Look) for file in files}
    assert len(looks) == len(files) >= 8
    assert Look() in looks
