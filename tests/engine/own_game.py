"""Checks that avatars belong in a game of ordinary Entities, which test_stage.py runs inside one."""

import gc
import math
import tempfile
import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.engine.bare_game import (  # isort: skip (it sets Panda3D up)
    BLUE,
    GREEN,
    MARKED,
    RED,
    app,
    changed,
    frames,
    live,
    on_screen,
    screen,
)

from ursina import (
    AmbientLight,
    DirectionalLight,
    Entity,
    PointLight,
    SpotLight,
    Vec3,
    camera,
    color,
    destroy,
    held_keys,
    mouse,
    raycast,
    scene,
)
from ursina.prefabs.first_person_controller import FirstPersonController

from altiverse import AltiverseError, World
from altiverse.engine import Lighting, PlayerController, Stage
from altiverse.engine.looking_glass import LookingGlass
from altiverse.events import Grabbed
from tests.engine.dummy import ball, model, where
from tests.models.props import write_flag
from ui_mirror import Mirror

CLAY = (0.8, 0.6, 0.4)
FOLDER = tempfile.TemporaryDirectory()
PACK = Path(FOLDER.name)
(PACK / "items").mkdir()
write_flag(PACK / "items" / "flag.glb")
for name, text in {
    "clay": "parts: [{shape: sphere, size: [1, 1, 1], colour: '#cc9966', gloss: 0}]",
    "flag": "model: flag.glb",
    "bare": "size: [0.3, 0.6, 0.3]",
}.items():
    (PACK / "items" / f"{name}.yaml").write_text(text)


def run(check):
    camera.parent, camera.position, camera.rotation, camera.fov = scene, (0, 1, -6), (0, 0, 0), 40
    stage = Stage(World(seed=1, content=PACK), detail=1)
    try:
        globals()[check](stage, stage.world)
    finally:
        held_keys.clear()
        scene.fog_color, scene.fog_density = color.clear, 0
        scene.get_top().clear_light()
        stage.close()
        scene.clear()


def rgb(*levels):
    return color.Color(*levels, 1)


def pixels():
    return np.asarray(screen()).astype(int)


def three_balls(world):
    """The colours in the four quarters of a clay ball at one place: as an Entity, as an item, and as an avatar."""

    def quarters():
        picture = pixels()
        spots = (on_screen((x, 1 + y, -0.4))[1] for x in (-0.2, 0.2) for y in (-0.2, 0.2))
        return np.array([picture[int(y) - 4 : int(y) + 5, int(x) - 4 : int(x) + 5].mean((0, 1)) for x, y in spots])

    entity = Entity(model="sphere", y=1, color=rgb(*CLAY))
    entity.set_shader_off(1)  # lit by OpenGL itself
    yield quarters()
    destroy(entity)
    item = world.add_item("clay", (0, 1, 0))
    yield quarters()
    world.remove(item)
    avatar = world.spawn("Ada", model(ball("hips", 0.5, (*CLAY, 1), material={"gloss": 0})), autonomous=False)
    frames(2)
    avatar.position = np.subtract((0, 1, 0), avatar.bone_position("hips"))
    world.ground = lambda x, z: None
    yield quarters()
    world.remove(avatar)


def check_the_games_lights_fall_on_avatars_and_items_as_on_an_entity(stage, world):
    def spot(target):
        light = SpotLight(position=(0, 2, -4))
        light.look_at(Vec3(*target))
        return light

    def dusk():
        sun = DirectionalLight(shadows=False)
        sun.color = rgb(0.8, 0.4, 0.2)
        sun.look_at(Vec3(1, -0.5, 1))
        return sun

    def fading():
        light = PointLight(position=(1, 2, -2))
        light._light.attenuation = (1, 0, 0.3)
        return light

    def night():
        return AmbientLight(color=rgb(0.1, 0.15, 0.3))

    seen = set()
    for make in (
        lambda: [night()],
        lambda: [night(), AmbientLight(color=rgb(0.6, 0.6, 0.4))],
        lambda: [PointLight(color=rgb(1, 0.6, 0.2), position=(2, 1, -1.5))],
        lambda: [night(), PointLight(parent=Entity(x=-2), color=rgb(0, 0.8, 0), z=-1), fading()],
        lambda: [night(), spot((0.5, 1, 0))],
        lambda: [night(), spot((3, 1, 0))],
        lambda: [night(), dusk()],
    ):
        lights = make()
        entity, item, avatar = three_balls(world)
        assert abs(item - entity).max() < 22 and abs(avatar - entity).max() < 22, (entity, item, avatar)
        seen.add(tuple(entity.ravel().round()))
        for light in lights:
            destroy(light)
        scene.get_top().clear_light()
    assert len(seen) == 6  # the spot that misses leaves the night as it was


def check_a_dim_sun_dims_all_and_a_lighting_overrules(stage, world):
    world.spawn("Ada", model(ball("hips", 0.5, material={})), autonomous=False)

    def brightness():
        return pixels()[110:130, 150:170].mean()

    day, sun = brightness(), DirectionalLight(shadows=False)
    sun.color = rgb(0.1, 0.1, 0.1)
    assert brightness() < 0.15 * day
    destroy(sun)
    AmbientLight(color=rgb(0.1, 0.1, 0.1))
    assert brightness() < 0.15 * day
    stage.lighting = Lighting()
    assert brightness() == pytest.approx(day, abs=4)
    stage.lighting = None
    assert brightness() < 0.15 * day
    for index in range(20):
        PointLight(color=rgb(0.5, 0, 0), z=200 + index)
    PointLight(color=rgb(0, 1, 0), y=1, z=-3)
    assert pixels()[120, 160, 1] > 200  # of too many, the near one counts
    with pytest.raises(AltiverseError, match="Lighting"):
        stage.lighting = "dusk"


def check_fog_hides_them_as_it_does_an_entity(stage, world):
    ada = world.spawn("Ada", model(ball("hips", 0.3, (1, 0, 0, 1))), (1.5, 0, 2), autonomous=False)
    frames(2)
    x, y, z = ada.bone_position("hips")
    Entity(model="sphere", color=rgb(1, 0, 0), position=(-x, y, z), scale=0.6)
    seen = []
    for density in (0, 0.1, (2, 14), (0, 40), (1, 3)):
        scene.fog_color, scene.fog_density = rgb(0, 1, 1), density
        picture = pixels()
        avatar, entity = (picture[tuple(map(int, on_screen((side * x, y, z))[1][::-1]))] for side in (1, -1))
        assert abs(avatar - entity).max() < 6, (density, avatar, entity)
        seen.append(avatar[0])
    assert seen[0] > 220 > seen[2] > 60 and seen[-1] == 0
    assert where(live(stage.portrait(ada, 48, "body")), RED)[0] > 50


def check_an_avatar_is_hidden_faded_and_tinted_with_what_it_holds(stage, world):
    Entity(model="quad", color=rgb(0, 0, 0), scale=30, z=5)
    stage.name_tags, empty = True, screen()
    white = model(ball("hips", 0.4), ball("hips", 0.2, (1, 0, 0, 1)))
    ada, cup = world.spawn("Ada", white, (0, 0, -1), autonomous=False), world.add_item("cup")
    world.store.events.issue(ada.row, Grabbed(cup.id, "right"))
    Entity(parent=stage.socket(ada, "head"), model="cube", scale=0.2)
    ada.say("Hello")
    ada.visible = False
    assert changed(screen(), empty) == 0 and stage.pick(0, 0) is None
    assert where(live(stage.portrait(ada, 48, "body")), (255, 255, 255))[0] > 50
    ada.visible, ada.alpha = True, 0.5
    assert stage.pick(0, 0) is ada
    assert pixels()[125, 160] == pytest.approx((128,) * 3, abs=3)  # and nothing inside her shows
    ada.tint = rgb(0, 1, 0)
    behind = world.spawn("Bob", white, (0, 0, 1), autonomous=False)
    behind.alpha, behind.tint = 0.5, "#0000ff"
    assert pixels()[125, 160] == pytest.approx((0, 128, 64), abs=3)
    behind.position = (0, 0, -2)
    assert pixels()[125, 160] == pytest.approx((0, 64, 128), abs=3)
    world.remove(behind)
    world.spawn("Next", white, (0, 0, -2), autonomous=False)
    assert pixels()[125, 160] == pytest.approx((255,) * 3, abs=3)


def check_first_person_flags_say_who_sees_each_mesh(stage, world):
    flags = {"both": RED, "firstPersonOnly": GREEN, "thirdPersonOnly": (0, 0, 255), "auto": (255, 255, 0)}
    balls = [
        replace(ball("head", 0.12, (*np.divide(colour, 255), 1), (0.3 * place, 0, 0)), seen=flag)
        for place, (flag, colour) in enumerate(flags.items())
    ]
    ada = world.spawn("Ada", model(*balls), autonomous=False)
    for ada.first_person, hidden in ((False, ["firstPersonOnly"]), (True, ["thirdPersonOnly", "auto"])):
        picture = screen()
        assert [flag for flag, colour in flags.items() if not where(picture, colour)[0]] == hidden


def check_first_person_hides_the_head_from_the_players_camera_alone(stage, world):
    from ursina.shaders import lit_with_shadows_shader

    ada = world.spawn("Ada", MARKED, (1, 0, -1), autonomous=False)
    Entity(parent=stage.socket(ada, "head"), model="cube", y=0.3, scale=0.2, color=rgb(1, 1, 0))
    assert where(screen(), RED)[0] > 20 and where(screen(), (255, 255, 0))[0] > 20
    ada.first_person = True
    assert where(screen(), RED)[0] == where(screen(), (255, 255, 0))[0] == 0 < where(screen(), GREEN)[0]
    assert where(live(stage.portrait(ada, 64)), RED)[0] > 200

    glass = LookingGlass(stage, (0, 1, -3), (1.6, 2), 180)
    ada.position = (1, 0, -7)
    assert where(screen(), RED, 90)[0] > 20
    glass.node.hide()

    ada.position, camera.position, camera.rotation_x = (1, 0, -1), (0, 9, 0), 90
    Entity(model="plane", scale=8, color=color.gray, shader=lit_with_shadows_shader)
    sun = DirectionalLight()
    sun.look_at(Vec3(0, -1, 0.5))
    sun.shadows = True
    sun._light.get_lens().set_film_size(8, 8)
    sun._light.get_lens().set_near_far(-10, 10)
    frames(3)
    x, y, z = ada.bone_position("head")
    column, row = map(round, on_screen((x, 0, z + y / 2))[1])
    shaded, ada.visible = pixels()[row, column], False
    assert (pixels()[row, column] - shaded).sum() > 40


def check_an_items_model_is_drawn_as_it_is_in_the_file(stage, world):
    AmbientLight(color=rgb(1, 1, 1))
    flag = world.add_item("flag", (0.5, 0.2, 0), heading=180)
    picture = screen()
    # Seen from its front, as in any glTF viewer: +x is to the right, and the texture's first row is at the top.
    for colour, place in ((RED, (0.75, 0.95, 0)), (GREEN, (1.25, 0.95, 0)), (BLUE, (0.75, 0.45, 0))):
        assert math.dist(where(picture, colour, 40)[1] + 0.5, on_screen(place)[1]) < 1.5, colour
    assert where(picture, (255, 255, 255), 40)[0] == 0  # that quarter is cut out
    assert stage.pick(*on_screen((1.2, 1, 0))[0]) is flag


def check_a_game_draws_an_item_on_its_socket(stage, world):
    empty, bare = screen(), world.add_item("bare", (1, 0.5, 0), heading=30)
    assert changed(screen(), empty) == 0
    assert stage.pick(*on_screen((1, 0.8, 0))[0]) is bare
    socket = stage.socket(bare)
    assert (*socket.world_position, socket.world_rotation_y) == pytest.approx((1, 0.5, 0, 30), abs=1e-4)
    grip = Entity(parent=socket, model="cube", y=0.3, scale=0.25, color=rgb(1, 0, 1), unlit=True)
    bare.position = (-1, 0, 0)
    frames(1)
    assert tuple(grip.world_position) == pytest.approx((-1, 0.3, 0), abs=1e-4)

    ada, potion = world.spawn("Ada", MARKED, autonomous=False), world.add_item("love_potion")
    portrait = stage.portrait(ada, 128, "body", background=(0, 0, 0))
    alone = live(portrait)
    world.store.events.issue(ada.row, Grabbed(potion.id, "left"))
    frames(20)
    red, green, blue = np.moveaxis(np.asarray(live(portrait)).astype(int), -1, 0)
    assert ((red > 150) & (green < 100) & (blue > 90)).sum() > 2 and where(alone, (255, 0, 255), 100)[0] == 0
    world.store.events.issue(ada.row, Grabbed(bare.id, "right"))
    ada.reach("right", (0.5, 1.5, 0.3), palm=(0, 1, 0))
    frames(30)
    assert math.dist(grip.world_position, ada.bone_position("rightHand")) < 0.15
    assert socket.up.normalized().dot(stage.socket(ada, "rightHand").forward.normalized()) > 0.99  # along the thumb
    assert where(live(portrait), (255, 0, 255))[0] > 50

    door = world.add_item("door")
    door.open = True
    frames(60)
    assert abs(stage.socket(door).world_rotation_y) == pytest.approx(abs(door.definition.swing), abs=1)
    world.remove(bare)
    frames(1)
    assert not socket.enabled and where(live(portrait), (255, 0, 255))[0] == 0
    with pytest.raises(AltiverseError, match="not an item"):
        stage.socket(bare)


def check_rays_and_colliders_meet_a_posed_body(stage, world):
    ada = world.spawn("Ada", position=(2, 0, 1), heading=200, autonomous=False)
    body = stage.collider(ada)
    ada.reach("left", (2.75, 1.6, 0.7))
    frames(30)
    for bone, towards in (("head", "head"), ("leftLowerArm", "leftHand"), ("rightLowerLeg", "rightFoot")):
        target = (Vec3(*ada.bone_position(bone)) + Vec3(*ada.bone_position(towards))) / 2 + Vec3(0, 0.03, 0)
        hit = raycast(target - Vec3(0, 0, 5), Vec3(0, 0, 1))
        assert hit.entity is body and body.avatar is ada and body.bone_at(hit) == bone
        assert 4.8 < hit.distance < 5 and hit.world_normal.z < 0
        assert not raycast(target - Vec3(0, 0, 5), Vec3(0, 0, 1), ignore=[body]).hit
    assert not raycast(Vec3(1.3, 1.4, -5), Vec3(0, 0, 1)).hit  # where her other arm would be in the T-pose

    Entity(model="cube", collider="box", scale=(20, 1, 20), y=-0.5)
    assert not body.intersects().hit
    for shape in ("box", "sphere"):
        bullet = Entity(model="cube", collider=shape, scale=0.2, position=ada.bone_position("chest"))
        assert bullet.intersects().entity is body and body.intersects().entity is bullet
        bullet.z -= 0.6
        assert not bullet.intersects().hit, shape
        assert not body.intersects().hit, shape
        destroy(bullet)
    scene.clear()
    ada.stance = "lie"
    frames(90)
    assert raycast(Vec3(*ada.bone_position("chest")) + Vec3(0, 3, 0), Vec3(0, -1, 0)).world_point.y < 0.5
    assert stage.collider(ada) is body
    destroy(body)
    again = stage.collider(ada)
    assert again is not body and again in scene.collidables
    world.remove(ada)
    frames(1)
    assert again not in scene.collidables and again not in scene.entities


def check_a_first_person_controller_stops_at_others_and_not_at_its_own_body(stage, world):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(mouse), "locked", False)  # there is no window to lock it to
        Entity(model="cube", collider="box", scale=(20, 1, 20), y=-0.5)
        player, me = FirstPersonController(), world.spawn("Me", position=(5, 0, 5))
        stage.collider(me)
        stage.bind(me, player)
        ada = world.spawn("Ada", autonomous=False)
        stage.collider(ada)
        held_keys["w"] = 1
        for bearing in range(0, 360, 45):
            player.rotation_y = ada.heading = bearing
            ada.heading += 180
            way = player.forward
            player.position = way * -2
            frames(20)
            assert -0.8 < player.position.dot(way) < -0.2, (bearing, player.position)
        camera.parent = scene
        scene.clear()


def check_the_camera_keeps_out_of_scenery_and_fades_people(stage, world):
    me = world.spawn("Me", MARKED, autonomous=False)
    stage.collider(me)
    stage.ignore(Entity(collider="box", scale=(4, 4, 0.2), z=-2.5))  # a trigger
    controller = PlayerController(stage, me)
    other = world.spawn("Bob", MARKED, (0, 0, -1.5), autonomous=False)
    other.tint = (0.6, 0, 0)
    stage.collider(other)
    frames(20)
    assert camera.z == pytest.approx(-3.24, abs=0.05)
    assert (
        where(screen(), (153, 0, 0))[0] == 0
        and where(screen(), RED)[0] > 100
        and where(screen(), (86, 48, 48))[0] > 100
    )
    other.position = (0.6, 0, -0.6)
    frames(20)
    assert where(screen(), (153, 0, 0))[0] > 100 and other.alpha == 1

    controller.pitch, controller.distance = -25, 7
    frames(30)
    assert 0.1 < camera.y < 0.3
    world.add_item("jukebox", (0, 0, -2))
    frames(1)
    assert camera.z > -1.75

    wall = Entity(model="cube", collider="box", scale=(1, 6, 30), x=-0.9, rotation_y=5)
    ceiling = Entity(model="cube", collider="box", scale=(30, 1, 30), y=2.9)
    chance = np.random.default_rng(1)
    for _ in range(60):
        controller.yaw, controller.pitch = chance.uniform(0, 360), chance.uniform(-25, 75)
        frames(1)
        assert camera.get_x(wall) > 0.58 and camera.get_y(ceiling) < -0.58 and camera.y > 0.1


def check_a_first_person_view_and_a_gamepad(stage, world):
    me = world.spawn("Me", autonomous=False)
    controller = PlayerController(stage, me)
    held_keys["gamepad left stick x"] = 0.12
    frames(10)
    assert me.position == (0, 0, 0)
    for push, running, speed in ((0.575, 0, 0.75), (1, 0, 1.5), (1, 1, 4)):
        held_keys["gamepad left stick x"], held_keys["gamepad right trigger"] = push, running
        frames(30)
        assert me.velocity == pytest.approx((speed, 0, 0), abs=0.05)
    held_keys.clear()
    app.input("gamepad right stick")
    frames(30)
    assert me.first_person and math.dist(camera.world_position, me.bone_position("leftEye")) < 0.25
    held_keys["gamepad right stick x"] = -1
    frames(15)
    held_keys.clear()
    frames(45)
    assert controller.yaw == pytest.approx(-85, abs=1) and abs(me.heading - 275) < 45
    held_keys["s"] = 1
    frames(30)
    assert me.heading == pytest.approx(275, abs=2) and me.velocity.x > 1.4  # backwards, without turning round
    held_keys.clear()
    frames(20)
    cup = world.add_item("cup", np.add(me.position, (-1, 0.8, 0)))
    frames(1)
    app.input("gamepad x")
    for _ in range(120):
        controller.yaw += 2
        frames(1)
    assert cup.holder is me
    app.input("p", is_raw=True)
    app.input("gamepad a")
    frames(9)
    assert me.position.y > 0.1 and math.dist(camera.world_position, me.position) > 2


def check_destroy_ends_each_and_clearing_the_scene_does_not(stage, world):
    empty, me = screen(), world.spawn("Me")
    controller, mirror = PlayerController(stage, me, first_person=True), Mirror(stage, me, profile=False)
    held_keys["w"] = 1
    scene.clear()
    frames(10)
    assert me.velocity.z > 1 and not (stage.closed or controller.closed or mirror.closed)
    destroy(controller)
    destroy(mirror)
    camera.position, camera.rotation = (0, 1, -6), (0, 0, 0)
    frames(30)
    assert camera.position == Vec3(0, 1, -6) and me.velocity.z == 0 and not me.first_person and mirror.closed
    controller, mirror = PlayerController(stage, me), Mirror(stage, me, profile=False)
    world.every(0.1, lambda: destroy(stage))  # from inside its own step
    frames(5)
    then = world.time
    assert changed(screen(), empty) == 0 and world.time == then and controller.closed and mirror.closed
    with pytest.raises(AltiverseError, match="destroyed"):
        stage.portrait(me)


def level(end):
    stage = Stage(World(content=PACK))
    me, flag = stage.world.spawn("Me"), stage.world.add_item("flag")
    PlayerController(stage, me), Mirror(stage, me, profile=False), LookingGlass(stage, (0, 1, 3), (1, 1), 180)
    stage.collider(me), stage.portrait(me, 32), Entity(parent=stage.socket(flag)), stage.socket(me, "head")
    frames(3)
    end(stage)
    scene.clear()
    return weakref.ref(stage.world)


def check_level_changes_leave_nothing_behind(stage, world):
    def census():
        frames(10)
        nodes = scene.get_top().find_all_matches("**;+s"), camera.ui.find_all_matches("**;+s")
        lists = scene.entities, scene._children, scene.collidables, app.graphicsEngine.windows, app.taskMgr.getTasks()
        return [*map(len, (*nodes, *lists)), app.win.gsg.prepared_objects.get_num_prepared_textures()]

    level(destroy)
    level(destroy)
    before = census()
    worlds = [level(end) for end in (destroy, Stage.close, destroy)]
    assert not worlds[0]()  # without the game collecting
    assert census() == before
    gc.collect()
    assert not any(world() for world in worlds)


def until(condition, each=lambda: None):
    app.win.set_active(False)  # nothing need be drawn on the way
    try:
        for _ in range(900):
            if condition():
                return
            each()
            frames(1)
    finally:
        app.win.set_active(True)
    raise AssertionError("it never came about")


def check_tasks_take_a_bound_controller_along_until_the_player_moves(stage, world):
    floor = Entity(model="cube", collider="box", scale=(30, 1, 30), y=-0.5)
    patch = pytest.MonkeyPatch()
    patch.setattr(type(mouse), "locked", False)  # there is no window to lock it to
    fov, player = camera.fov, FirstPersonController()
    me, bob = world.spawn("Me"), world.spawn("Bob", position=(-2, 0, 2))
    cup, chair = world.add_item("cup", (1, 1, 1.5)), world.add_item("chair", (0, 0, 3), heading=150)
    stage.bind(me, player)
    try:
        for begin in (partial(me.pick_up, cup), partial(me.shake_hands, bob), partial(me.sit, chair)):
            task = begin()
            until(partial(getattr, task, "done"))
            assert (task.status, task.reason) == ("finished", "")
            assert math.dist(me.position, player.position) < 0.01
        player.rotation_y += 80
        frames(5)
        assert (me.holding, me.seat, round(me.heading)) == ([cup], chair, 150)
        world.save(PACK / "save")
        seated = player.position

        held_keys["w"] = 1
        frames(8)
        assert me.stance == "stand" and math.dist(me.position, player.position) < 0.01 < math.dist(me.position, seated)
        held_keys["w"] = 0
        for interrupt in (partial(setattr, player, "x", 5), partial(setattr, player, "y", 1)):
            walk = me.walk_to((8, 0, -8))
            frames(10)
            assert not walk.done
            interrupt()
            frames(2)
            assert (walk.status, walk.reason) == ("stopped", "the player moved")

        world.restore(PACK / "save")
        assert math.dist(player.position, seated) < 0.01
        frames(5)
        assert me.seat is chair and math.dist(player.position, seated) < 0.01
    finally:
        held_keys["w"] = 0
        camera.parent, camera.fov = scene, fov
        for entity in (player, player.cursor, floor):
            destroy(entity)
        patch.undo()


def check_a_bound_entity_may_have_an_offset_and_a_parent_and_be_moved_just_before_an_order(stage, world):
    entity, me = Entity(parent=Entity(scale=2, rotation_y=40, x=1), y=0.5), world.spawn("Me")
    stage.bind(me, entity, offset=(0, -1, 0.3))
    frames(2)
    entity.world_position = (6, 1, 0)
    walk = me.walk_to((6, 0, 2), heading=90)
    until(lambda: walk.done, each=lambda: np.testing.assert_allclose(entity.world_x, 6, atol=0.6))
    frames(10)
    assert walk.status == "finished" and me.heading == pytest.approx(90, abs=5)
    assert (*me.position, *entity.world_position) == pytest.approx((6, 0, 2, 5.7, 1, 2), abs=0.06)
    me.sit(height=0.4)
    for _ in range(20):
        entity.x += 0.02
        frames(1)
    assert me.stance == "sit" and math.dist(me.position, (6, 0, 2)) > 0.7


if __name__ == "__main__":
    app.run()
