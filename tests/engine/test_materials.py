"""Materials from file to pixel, on a card that fills the middle of the picture."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from altiverse import World
from altiverse.engine.film import Film
from altiverse.engine.render.instancing import InstancedModel
from altiverse.engine.stills import render, still_scene
from altiverse.models.export import write_glb
from altiverse.models.loading import load_model
from altiverse.models.model import MToon, TextureMap
from tests.engine.dummy import ball, model, where
from tests.models.cards import MIDDLE, UNLIT, CardHolder

RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)
_names = itertools.count()


@pytest.fixture
def load(tmp_path):
    return lambda holder: load_model(holder.save(tmp_path / f"{next(_names)}.glb"))


def halves(subject, **options):
    """The colours of the card's left and right."""
    picture = render(subject, size=(32, 32), centre=MIDDLE, zoom=3, pitch=0, background=(0, 0, 0), **options)
    return np.asarray(picture, int)[16, [8, 24], :3]


def near(*colours):
    return pytest.approx(np.array(colours), abs=6)


def toon(**settings):
    return {"VRMC_materials_mtoon": {"specVersion": "1.0", **settings}}


def test_colour_that_is_all_in_an_emission_map_shows_and_survives_export(load, tmp_path):
    holder = CardHolder()
    holder.card((0, 0, 0, 1), emissiveFactor=[1, 1, 1], emissiveTexture=holder.texture([[RED, BLUE]]))
    write_glb(tmp_path / "again.glb", first := load(holder))
    for subject in (first, load_model(tmp_path / "again.glb")):
        assert halves(subject) == pytest.approx(np.array([RED, BLUE]), abs=25)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_normal_map_shades_as_the_same_slope_in_the_mesh_would(load, mirrored):
    for slope in ((0.6, 0, 0.8), (0, -0.6, 0.8)):
        mapped, sloped, opposite = CardHolder(), CardHolder(), CardHolder()
        mapped.card(normalTexture=mapped.texture([[np.add(slope, 1) * 127.5]]), mirrored=mirrored)
        sloped.card(more={"NORMAL": np.multiply(slope, (-1 if mirrored else 1, 1, 1))})
        opposite.card(more={"NORMAL": np.multiply(slope, (1 if mirrored else -1, -1, 1))})
        expected = halves(load(sloped))
        assert halves(load(mapped)) == near(*expected) and halves(load(opposite)) != near(*expected)


def test_metal_roughness_and_occlusion_maps_do_what_their_factors_do(load):
    mapped, colour, shots = CardHolder(), (0.8, 0.5, 0.2, 1), []
    mapped.card(colour, {"metallicFactor": 1, "metallicRoughnessTexture": mapped.texture([[(0, 51, 255), GREEN]])})
    for metal, roughness in ((1, 0.2), (0, 1)):
        (plain := CardHolder()).card(colour, {"metallicFactor": metal, "roughnessFactor": roughness})
        shots.append(halves(load(plain)))
    assert halves(load(mapped)) == near(shots[0][0], shots[1][1]) and shots[0] != near(*shots[1])

    occluded = CardHolder()  # by its second coordinates, which all lie on the black
    occluded.card(
        colour, occlusionTexture=occluded.texture([[BLACK, WHITE]], texCoord=1), more={"TEXCOORD_1": (0.2, 0.5)}
    )
    assert (halves(load(occluded))[:, 0] < shots[1][:, 0] - 25).all()


def test_sixteen_bit_grey_and_the_colour_under_no_alpha_are_kept(load):
    holder = CardHolder()
    holder.card(pbr={"baseColorTexture": holder.texture(Image.fromarray(np.full((2, 2), 0x4000, np.uint16)))})
    holder.card(pbr={"baseColorTexture": holder.texture(Image.new("RGBA", (8192, 2), (200, 100, 50, 0)))})
    grey, large = (each.material.texture for each in load(holder).primitives[1:])
    assert sorted([grey[0, 0].tolist(), large[0, 0].tolist()]) == [[64, 64, 64, 255], [200, 100, 50, 0]]


def test_a_map_that_cannot_be_read_costs_only_itself(load, caplog):
    holder = CardHolder()
    holder.card((1, 0, 0, 1), emissiveFactor=[1, 1, 1], emissiveTexture=holder.texture([[WHITE]]))
    holder.glb.lists["images"][0]["bufferView"] = holder.glb.view(b"not a picture")
    assert halves(load(holder))[0, 1] < 40 and "damaged" in caplog.text


def test_mtoon_has_a_shade_texture_and_a_shift_map_and_ignores_vertex_colours(load):
    holder = CardHolder(1)
    maps = {
        "shadeMultiplyTexture": holder.texture([[BLUE]]),
        "shadingShiftTexture": holder.texture([[BLACK, WHITE]], scale=4),
    }
    settings = toon(shadeColorFactor=[1, 1, 1], shadingShiftFactor=-2, **maps)
    holder.card((1, 0, 0, 1), extensions=settings, more={"COLOR_0": (0, 0, 0, 1)})
    shaded, lit = halves(load(holder))
    assert shaded[2] > 190 > 140 > shaded[0] and lit[0] > 220 and lit[2] < 10 and shaded[1] < 10


def test_mtoon_has_a_rim_a_matcap_and_an_outline_of_the_right_width():
    def shot(maps=None, zoom=1, **settings):
        material = {
            "shading": "toon",
            "mtoon": MToon(rim_lighting=0, outline_lighting=0, **settings),
            "maps": maps or {},
        }
        subject = model(ball("hips", 0.4, (0, 0, 0, 1), material=material))
        return render(subject, size=(120, 120), pitch=0, zoom=zoom, background=(0, 1, 0))

    body, middle = where(shot(), BLACK, 127)
    assert where(shot(outline=(1, 0, 0), outline_width=0.1), RED, 127)[0] / body == pytest.approx(
        0.5**2 / 0.4**2 - 1, abs=0.06
    )
    for zoom in (0.6, 1):
        picture = shot(zoom=zoom, outline=(1, 0, 0), outline_width=0.05, outline_on_screen=True)
        inner, ring = where(picture, BLACK, 127)[0], where(picture, RED, 127)[0]
        assert ((inner + ring) / np.pi) ** 0.5 - (inner / np.pi) ** 0.5 == pytest.approx(6, abs=0.7)
    rimmed = shot(rim=(0, 0, 1), rim_power=2)
    assert rimmed.getpixel(tuple(middle.astype(int)))[2] < 10 and where(rimmed, BLUE, 100)[0] > 0.05 * body
    corner = np.zeros((8, 8, 4), np.uint8)
    corner[:4, 4:] = (*RED, 255)
    right, down = where(shot({"matcap": TextureMap(corner)}), RED, 60)[1] - middle
    assert right > 5 and down < -5


def test_a_vrm0_material_is_read_from_unitys_properties(load):
    holder = CardHolder(0)
    holder.card(name="skin", extensions=UNLIT)
    picture = holder.texture([[RED]])["index"]
    numbers = {"_ShadeShift": -0.4, "_ShadeToony": 0.5, "_OutlineWidthMode": 1, "_OutlineWidth": 0.3, "_BlendMode": 3}
    holder.vrm["materialProperties"] = [
        {
            "shader": "VRM/MToon",
            "renderQueue": 2510,
            "floatProperties": numbers,
            "textureProperties": {"_MainTex": picture},
        }
        | {"vectorProperties": {"_Color": [0.5, 0.5, 0.5, 1], "_RimColor": [0, 0.5, 0, 1]}}
    ]
    material = load(holder).primitives[1].material
    assert (material.alpha, material.queue, material.writes_depth) == ("blend", 2510, True)
    assert (*material.colour, *material.mtoon.rim) == pytest.approx((0.5, 0.5, 0.5, 1, 0, 0.5, 0))
    # Its shade ends at a cosine of -0.4, and its light begins at 0.3.
    toony, shift = material.mtoon.toony, material.mtoon.shift
    assert (toony - 1 - shift, 1 - toony - shift, material.mtoon.outline_width) == pytest.approx((-0.4, 0.3, 0.003))
    assert material.maps["shade"].pixels is material.texture


def test_a_small_avatar_keeps_its_emission_and_loses_its_outline():
    glow = {"emission": TextureMap(np.full((1, 1, 4), (*BLUE, 255), np.uint8))}
    material = {"shading": "toon", "mtoon": MToon(outline=(1, 0, 0), outline_width=0.1, outline_lighting=0)}
    subject = model(ball("hips", 0.4, (0, 0, 0, 1), material=material | {"emission": (1, 1, 1), "maps": glow}))
    for level in (0, 1):
        still = still_scene((32, 32))
        crowd = InstancedModel(subject, still.canvas.scene, level)
        crowd.dress(0, subject.appearance)
        crowd.begin(np.zeros(1, np.int32))[:] = np.diag([-1, 1, 1, 0])[:3]
        picture = still.shoot(np.array([0, 1.0, 0]), 2, 0, 0, (0, 0, 0))
        crowd.remove()
        assert where(picture, BLUE)[0] > 50 and (where(picture, RED, 100)[0] > 0) == (level == 0)


def test_a_texture_scrolls_with_the_worlds_time(load):
    holder = CardHolder(1)
    settings = toon(uvAnimationScrollXSpeedFactor=0.5, shadingShiftFactor=2)
    holder.card(pbr={"baseColorTexture": holder.texture([[RED, BLUE]])}, extensions=settings)
    with (
        World(1) as world,
        Film(world, world.spawn("Ada", load(holder), autonomous=False), "front", size=(40, 40)) as film,
    ):
        sides = []
        for _ in range(2):
            picture = film.frame()
            sides.append(where(picture, RED, 60)[1][0] < where(picture, BLUE, 60)[1][0])
            film.advance(1)
    assert sides == [True, False]


@pytest.mark.parametrize("version", [0, 1])
def test_an_expression_changes_a_colour_and_moves_a_texture(load, tmp_path, version):
    holder = CardHolder(version)
    quarter = {"KHR_texture_transform": {"scale": [0.5, 0.5]}}
    texture = holder.texture([[WHITE, BLACK], [BLACK, (0, 255, 255)]], extensions=quarter)
    holder.card(pbr={"baseColorTexture": texture}, name="face", extensions=UNLIT)
    if version:
        happy = {"materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0.214, 0, 1]}]}
        sad = {"textureTransformBinds": [{"material": 0, "scale": [0.5, 0.5], "offset": [0.5, 0.5]}]}
        holder.vrm["expressions"] = {"preset": {"happy": happy, "sad": sad}}
    else:
        holder.vrm["blendShapeMaster"] = {
            "blendShapeGroups": [
                {
                    "presetName": name,
                    "materialValues": [{"materialName": "face", "propertyName": key, "targetValue": value}],
                }
                for name, key, value in (
                    ("joy", "_Color", [1, 0.5, 0, 1]),
                    ("sorrow", "_MainTex_ST", [0.5, 0.5, 0.5, 0]),
                )
            ]
        }
    write_glb(tmp_path / "again.glb", first := load(holder))
    for subject in (first, load_model(tmp_path / "again.glb")):
        shown = [
            halves(subject, morphs=morphs)[:1] for morphs in ({}, *(each.morphs for each in subject.presets.values()))
        ]
        assert np.vstack(shown) == near(WHITE, (255, 128, 0), (0, 255, 255))
    with World(1) as world:
        ada, _ = world.spawn("Ada", first, autonomous=False), world.spawn("Bob", first, (1.2, 0, 0), autonomous=False)
        ada.express("happy")
        with Film(world, view="front", size=(60, 40)) as film:
            film.advance(0.6)
            assert min(where(film.frame(), colour, 50)[0] for colour in ((255, 128, 0), WHITE)) > 30


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    ("pane", "eye", "expected"),
    [
        ({}, {"renderQueueOffsetNumber": -1}, (204, 0, 51)),
        ({"renderQueueOffsetNumber": -1}, {}, RED),  # as brows are drawn over a fringe
        ({"transparentWithZWrite": True}, {}, (0, 0, 51)),
        (None, None, (204, 0, 51)),
    ],
)
def test_blended_cards_follow_their_queues_in_either_file_order(load, pane, eye, expected, backward):
    holder = CardHolder(1)
    for colour, forward, settings in [((0, 0, 1, 0.2), 0.1, pane), ((1, 0, 0, 1), 0, eye)][:: -1 if backward else 1]:
        extensions = UNLIT if settings is None else toon(**settings)
        colour, glow = (colour, [0, 0, 0]) if settings is None else ((0, 0, 0, colour[3]), colour[:3])
        holder.card(colour, forward=forward, alphaMode="BLEND", extensions=extensions, emissiveFactor=glow)
    assert halves(load(holder))[1:] == near(expected)


def test_avatars_of_any_models_are_blended_from_back_to_front():
    glass = {"shading": "unlit", "alpha": "blend"}
    red, blue = (model(ball("hips", 0.4, colour, material=glass)) for colour in ((1, 0, 0, 0.7), (0, 0, 1, 0.7)))
    with World(1) as world:
        world.spawn("Ada", red, (0, 0, 1), autonomous=False)
        world.spawn("Bob", replace(blue, key="blue"), (0, 0, -1), autonomous=False)
        with Film(world, size=(24, 24), pitch=0) as film:
            film.subject = (0, 0.95, 0), 2
            front, back = (film.frame(view).getpixel((12, 12)) for view in (0, 180))
    assert front[0] > 170 > 90 > front[2] and back[2] > 170 > 90 > back[0]
