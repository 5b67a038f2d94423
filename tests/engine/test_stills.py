"""The skinning renderer, judged by where unlit balls land in its pictures."""

import math

import numpy as np
import pytest

from altiverse.engine.render import gpu
from altiverse.engine.render.instancing import InstancedModel
from altiverse.engine.render.simplify import simplified
from altiverse.engine.stills import render, sheet, still_scene
from altiverse.errors import AltiverseError
from altiverse.figure.default import default_model
from altiverse.models.loading import load_model
from altiverse.models.model import Appearance
from skeleton.core.humanoid import BONE, rest_pose
from tests.engine.dummy import FLAT, RIG, ball, model, where

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
SIZE = (120, 120)


def shot(subject, *arguments, **options):
    return render(subject, *arguments, **{"size": SIZE, "pitch": 0, "background": (0, 0, 0), **options})


def test_a_posed_hand_lands_where_numpy_puts_it():
    marked = model(
        ball("leftHand", 0.07, (1, 0, 0, 1)), ball("hips", 0.07, (0, 1, 0, 1)), ball("head", 0.07, (0, 0, 1, 1))
    )
    pose = rest_pose()
    pose[:, BONE["leftUpperArm"]] = (0, 0, math.sin(0.4), math.cos(0.4))
    picture, places = shot(marked, RIG.skinning(pose)), RIG.place(pose)[1]
    hips, head, hand = (where(picture, colour)[1] for colour in (GREEN, BLUE, RED))
    metre = (hips - head)[1] / (places[BONE["head"], 1] - places[BONE["hips"], 1])
    expected = (places[BONE["leftHand"]] - places[BONE["hips"]])[:2] * (metre, -metre)
    assert expected[0] > 20  # her left is on the viewer's right
    assert hand - hips == pytest.approx(expected, abs=1.2)


def test_many_morphs_add_up_across_lines_of_their_texture():
    moves = {index: (0.02 if index % 2 else 0, 0.5 if index == 58 else 0, 0) for index in range(60)}
    subject = model(ball("hips", 0.1, (1, 0, 0, 1), morphs=moves), morph_count=60)
    rest = where(shot(subject), RED)
    up = rest[1] - where(shot(subject, morphs={"morph58": 1}), RED)[1]
    count, place = where(
        shot(subject, morphs=dict.fromkeys(range(50), 1), appearance=Appearance(shapes=((58, 0.5),))), RED
    )
    assert place - rest[1] == pytest.approx((up[1], -up[1] / 2), abs=1)  # 25 morphs of 2 cm go as far as one of 50
    assert count == pytest.approx(rest[0], rel=0.15)  # and no vertex is left behind
    with pytest.raises(AltiverseError, match="morph58"):
        shot(subject, morphs={"morph58x": 1})


def test_each_instance_has_its_own_parts_and_tints():
    subject = model(ball("hips", 0.1, tint=1), ball("head", 0.1, (0, 0, 1, 1), part="hat"))
    booth = still_scene(SIZE)
    crowd = InstancedModel(subject, booth.canvas.scene)
    looks = [((1, 0, 0), ()), ((0, 1, 0), ("hat",)), ((1, 1, 0), ("hat",))]
    for row, (tint, parts) in zip((5, 2, 9), looks, strict=True):
        crowd.dress(row, Appearance(frozenset(parts), ((0, 0, 0), tint)))
    palettes = crowd.begin(np.array([5, 2], np.int32))
    palettes[:] = np.eye(3, 4) * [[-1], [1], [1]]
    palettes[:, :, 0, 3] = [[-0.5], [0.5]]
    picture = booth.shoot(np.array([0, 1, 0]), 2.0, 180, 0, (0, 0, 0))
    crowd.remove()
    (_, red), (_, green), (_, hat) = (where(picture, colour) for colour in (RED, GREEN, BLUE))
    assert red[0] < 40 and green[0] > 80
    assert hat[0] == pytest.approx(green[0], abs=1)
    assert where(picture, (255, 255, 0))[0] == 0


@pytest.mark.parametrize(("alpha", "lower_half"), [("opaque", GREEN), ("mask", BLACK), ("blend", (0, 64, 0))])
def test_textures_are_upright_and_alpha_is_honoured(alpha, lower_half):
    texture = np.array([[(255, 0, 0, 255)] * 8] * 4 + [[(0, 255, 0, 64)] * 8] * 4, np.uint8)
    picture = shot(model(ball("hips", 0.5, material={**FLAT, "texture": texture, "alpha": alpha})))
    x, y = where(picture, RED)[1]
    assert picture.getpixel((round(x), round(y) + 24)) == pytest.approx(lower_half, abs=3)


def test_the_key_light_shades_and_one_part_shadows_another():
    body = ball("hips", 0.4, material={})
    open_air = np.asarray(shot(model(body))).astype(int)
    assert open_air[55, 50].sum() > open_air[74, 74].sum() + 120
    shaded = np.asarray(shot(model(body, ball("hips", 0.12, offset=(-0.36, 0.42, 0.54), material={})))).astype(int)
    assert (open_air - shaded)[49, 49].sum() > 60 and shaded[49, 49].min() > 100


def test_the_front_of_a_two_sided_surface_is_lit_as_a_one_sided_one():
    subject = model(ball("hips", 0.4, material={"double_sided": True}))
    one_sided = np.asarray(shot(model(ball("hips", 0.4, material={})))).astype(int)
    assert abs(np.asarray(shot(subject)) - one_sided)[50:75, 48:72].max() < 12


def test_coarse_meshes_keep_the_silhouette():
    figure = default_model()
    worn = [p for p in figure.primitives if p.part is None or p.part in figure.appearance.parts]
    coarse = [simplified(primitive, np.full(len(primitive.positions), 0.04)) for primitive in worn]
    assert sum(len(p.triangles) for p in coarse) < 0.4 * sum(len(p.triangles) for p in worn)
    masks = [
        np.asarray(
            shot(model(*parts, morph_count=len(figure.morph_names)), None, {}, figure.appearance, background=(0,) * 4)
        )[..., 3]
        > 127
        for parts in (worn, [primitive for primitive in coarse if len(primitive.triangles)])
    ]
    assert (masks[0] & masks[1]).sum() > 0.9 * (masks[0] | masks[1]).sum()


def test_a_loaded_model_shows_its_textures(data):
    pixels = np.asarray(shot(load_model(data / "avatars" / "vrm0_godette.vrm"), framing="face")).astype(int)
    hair, cheek = pixels[25, 40], pixels[88, 50]
    assert hair[2] > hair[0] + 60 and cheek[0] > cheek[2] > 120


def test_tables_are_the_textures_own_memory():
    table = gpu.table(2, 3)
    gpu.cells(table)[1, 2] = (1, 2, 3, 4)
    assert np.frombuffer(table.get_ram_image().get_data(), np.float32)[-4:].tolist() == [1, 2, 3, 4]


def test_a_sheet_lays_pictures_out_in_rows():
    pictures = [shot(model(ball("hips", 0.3, (*np.divide(colour, 255), 1)))) for colour in (RED, GREEN, BLUE)]
    grid = sheet(pictures, ["a", "b", "c"], 2)
    assert grid.size == (240, 240)
    assert [tuple(where(grid, colour)[1] // 120) for colour in (RED, GREEN, BLUE)] == [(0, 0), (1, 0), (0, 1)]


def test_a_shadow_is_posed_as_its_owner_is():
    subject, pose = model(ball("leftHand", 0.2, (1, 0, 0, 1))), rest_pose()
    pose[:, BONE["leftUpperArm"]] = (0, 0, math.sin(-0.7), math.cos(-0.7))

    def shadow(skinning):
        pixels = np.asarray(render(subject, skinning, size=SIZE, pitch=50, zoom=0.5), int)[..., 2]
        return np.argwhere((pixels > 100) & (pixels < np.median(pixels) - 15)).mean(0)

    assert np.linalg.norm(shadow(RIG.skinning(pose)) - shadow(None)) > 5
