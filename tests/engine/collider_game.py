"""An Ursina game with no window and a steady clock, and the checks that test_colliders.py runs inside it."""

import math
import time

import numpy as np
import pytest
from panda3d.core import loadPrcFileData

loadPrcFileData("", "load-display p3headlessgl\naudio-library-name null")

from ursina import Entity, Mesh, Terrain, Ursina, Vec3, application, destroy, raycast, scene, window  # noqa: E402
from ursina.prefabs.first_person_controller import FirstPersonController  # noqa: E402

from altiverse import AltiverseError, World  # noqa: E402
from altiverse.engine import Stage  # noqa: E402

app = Ursina(window_type="offscreen", size=(64, 48))
window.editor_ui.enabled = False
app.win.set_active(False)
application.calculate_dt, time.dt = False, 1 / 15


def run(check):
    stage = Stage(World(seed=1))
    try:
        globals()[check](stage, stage.world.store.level)
    finally:
        stage.close()
        scene.clear()


def frames(count):
    for _ in range(count):
        app.step()


def box(position, scale, **more):
    return Entity(model="cube", collider="box", position=position, scale=scale, **more)


def check_every_kind_of_collider_is_where_ursinas_rays_find_it(stage, level):
    holder = Entity(position=(1, 0.5, -1), rotation=(5, 30, 0), scale=1.5)
    box((-2, 0, 2), (2, 0.5, 3), parent=holder, rotation=(20, 10, 5))
    Entity(model="sphere", collider="sphere", position=(3, 1, 3), scale=3)
    Entity(model="cube", collider="box", origin_y=-0.5, position=(-4, 1, -4), scale=2)
    ramp = Mesh(vertices=[(0, 0, 0), (3, 0, 0), (3, 2, 3), (3, 2, 3), (0, 2, 3), (0, 0, 0)])
    Entity(model=ramp, collider="mesh", position=(1, 1, -3), rotation_y=40, parent=holder)
    heights = np.random.default_rng(1).integers(0, 255, (9, 9)).tolist()
    Entity(model=Terrain(height_values=heights), collider="mesh", y=-3, scale=(16, 1, 16))
    frames(1)
    errors = []
    for x, z in np.random.default_rng(2).uniform(-6, 6, (300, 2)).tolist():
        hit = raycast(Vec3(x, 20, z), Vec3(0, -1, 0))
        errors.append(abs(level.floor_beneath((x, 20, z)) - hit.world_point.y))
    assert np.sort(errors)[-4] < 0.03  # but for the rim of the sphere, which is made of flat faces


def check_an_avatar_is_put_on_terrain_and_walks_over_it(stage, level):
    heights = [[128 + 60 * math.sin(x / 3) * math.cos(z / 3) for z in range(17)] for x in range(17)]
    Entity(model=Terrain(height_values=heights), collider="mesh", scale=(32, 6, 32))
    ada = stage.world.spawn("Ada")
    walk = ada.walk_to((5, 0, 4), speed=3)
    frames(60)
    assert (walk.status, walk.reason) == ("finished", "")
    assert ada.position[1] == pytest.approx(raycast(Vec3(5, 20, 4), Vec3(0, -1, 0)).world_point.y, abs=0.01)


def check_avatars_stand_on_a_wide_plane_and_not_above_it(stage, level):
    Entity(model="plane", scale=200, collider="box")
    assert stage.world.spawn("Ada").position[1] == pytest.approx(0, abs=0.001)
    assert level.floor_beneath((9, 1, 9)) == pytest.approx(0, abs=0.001)


def check_changes_are_followed(stage, level):
    def top(x):
        frames(1)
        return level.floor_beneath((x, 9, 0))

    holder, other = Entity(), Entity(x=20)
    crate = box((0, 0, 0), 1, parent=Entity(parent=holder))
    assert top(0) == 0.5
    holder.x, crate.scale_y = 5, 3
    assert (top(0), top(5)) == (None, 1.5)
    for entity, name in ((crate, "enabled"), (holder, "enabled"), (crate, "collision")):
        setattr(entity, name, False)
        assert top(5) is None, name
        setattr(entity, name, True)
        assert top(5) == 1.5, name
    crate.collider = "sphere"
    assert top(5.4) == pytest.approx(0.9, abs=0.1)
    crate.collider = None
    assert top(5) is None
    crate.collider, crate.parent = "box", other
    assert (top(5), top(20)) == (None, 1.5)
    lone, late = box((9, 0, 0), 1), box((12, 0, 0), 1, enabled=False)
    assert (top(9), top(12)) == (0.5, None)
    late.enabled = True
    destroy(lone)
    destroy(other)
    assert (top(9), top(12), top(20)) == (None, 0.5, None)
    scene.clear()
    assert top(12) is None and not len(level)


def check_what_is_no_scenery(stage, level):
    ada, bob = stage.world.spawn("Ada"), stage.world.spawn("Bob", position=(4, 0, 0))
    body, ghost = box((0, 1, 0), 1), box((8, 0, 0), 1)
    box((0, 0, 1), 1, parent=body)
    box((0, 0, 1), 1, parent=ghost)
    box((0, 0, 0), 0.2, parent=stage.socket(bob, "rightHand"))
    stage.collider(bob)
    controller = FirstPersonController.__new__(FirstPersonController)  # without the mouse, which needs a window
    Entity.__init__(controller, collider="box", x=-5, ignore=True)
    stage.bind(ada, body)
    stage.ignore(ghost)
    frames(2)
    assert len(level) == 0
    stage.unbind(ada)
    frames(1)
    assert len(level) == 2
    with pytest.raises(AltiverseError, match="Entity"):
        stage.ignore("wall")
    stage.ignore, before = True, stage.world.time
    frames(2)
    assert stage.ignore and stage.world.time == before


def check_a_stage_can_do_without_and_leaves_none_behind(stage, level):
    box((0, 1, 1), (9, 2, 0.2))
    frames(1)
    stage.close()
    bare = Stage(stage.world, colliders=False)
    ada = bare.world.spawn("Ada")
    ada.move((0, 0, 2))
    frames(20)
    bare.close()
    assert ada.position[2] > 2


def check_a_lift_carries(stage, level):
    box((0, -0.5, 0), (20, 1, 20))
    lift = box((0, 0.1, 0), (2, 0.2, 2))
    ada = stage.world.spawn("Ada")
    for _ in range(20):
        lift.position += Vec3(0.1, 0.15, 0)
        frames(1)
    assert ada.position == pytest.approx((2, 3.2, 0), abs=0.01)


app.run()
