"""A bare Ursina game with no window and a steady clock, and the checks that test_stage.py runs inside it."""

import math
import time

import numpy as np
import pytest
from panda3d.core import Point3, loadPrcFileData
from PIL import Image, ImageChops

loadPrcFileData("", "load-display p3headlessgl\naudio-library-name null")

from ursina import DirectionalLight, Entity, Ursina, Vec3, application, camera, color, destroy, scene, window  # noqa: E402

from altiverse import AltiverseError, World  # noqa: E402
from altiverse.engine import PlainText, Stage  # noqa: E402
from altiverse.engine.looking_glass import LookingGlass  # noqa: E402
from altiverse.events import Grabbed  # noqa: E402
from altiverse.figure.look import Look  # noqa: E402
from tests.engine.dummy import ball, model, where  # noqa: E402

WIDTH, HEIGHT = 320, 240
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
# Its head is red, its left hand green and its right hand blue.
MARKED = model(
    ball("head", 0.15, (1, 0, 0, 1)), ball("leftHand", 0.1, (0, 1, 0, 1)), ball("rightHand", 0.1, (0, 0, 1, 1))
)

app = Ursina(window_type="offscreen", size=(WIDTH, HEIGHT))
window.editor_ui.enabled = False
window.update_aspect_ratio()
application.calculate_dt, time.dt = False, 1 / 30


def run(check):
    camera.position, camera.rotation = (0, 1, -6), (0, 0, 0)
    stage = Stage(World(seed=1), detail=1)
    try:
        globals()[check](stage, stage.world)
    finally:
        application.paused = False
        scene.get_top().clear_light()
        stage.close()
        scene.clear()


def frames(count):
    for _ in range(count):
        app.step()


def picture_of(texture):
    return Image.frombytes(
        "RGB", (texture.x_size, texture.y_size), texture.get_ram_image_as("RGB").get_data()
    ).transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def screen():
    frames(2)
    return picture_of(app.win.get_screenshot())


def live(portrait):
    frames(2)
    app.graphicsEngine.extract_texture_data(portrait._texture, app.win.gsg)
    picture = picture_of(portrait._texture)
    portrait._texture.clear_ram_image()
    return picture


def changed(a, b):
    return int((np.asarray(ImageChops.difference(a, b)).max(-1) > 24).sum())


def on_screen(point):
    """Where Ursina itself would put a point: in the mouse's units, and in pixels."""
    marker = Entity(position=point)
    flat = Point3()
    camera.lens.project(marker.get_pos(app.cam), flat)
    destroy(marker)
    return (flat.x * WIDTH / HEIGHT / 2, flat.y / 2), ((flat.x + 1) * WIDTH / 2, (1 - flat.y) * HEIGHT / 2)


def check_bones_are_drawn_where_the_world_says(stage, world):
    ada = world.spawn("Ada", MARKED, (0.5, 0, 0), heading=150, autonomous=False)
    ada.reach("left", (1.1, 1.5, -0.2))
    frames(30)
    picture = screen()
    for bone, colour in (("head", RED), ("leftHand", GREEN), ("rightHand", BLUE)):
        assert math.dist(where(picture, colour)[1] + 0.5, on_screen(ada.bone_position(bone))[1]) < 1.5, bone


def check_a_steady_clock_gives_the_very_same_pixels(stage, world):
    stage.close()
    pictures = []
    for seed in (1, 1, 2):
        again = Stage(World(seed=seed))
        again.world.spawn("Ada", position=(0, 0, -2), heading=180).set_mood("happy")
        frames(20)
        pictures.append(screen().tobytes())
        again.close()
    assert pictures[0] == pictures[1] != pictures[2]


def check_a_bare_app_lights_the_face_from_any_side(stage, world):
    ada = world.spawn("Ada", autonomous=False)
    for heading in (0, 120, 240):
        ada.teleport((0, 0, 0), heading)
        camera.rotation_y = heading + 180
        camera.position = Vec3(0, 1.55, 0) - camera.forward * 0.8
        red, green, blue = np.asarray(screen())[110:130, 135:185].mean((0, 1))
        assert red > 170 and red > green > blue > 90, (heading, red, green, blue)


def check_looks_and_crowds_add_no_draws(stage, world):
    def draws():
        frames(2)
        return sum(not node.is_hidden() for node in stage.renderer.node.find_all_matches("**/+GeomNode"))

    camera.z = -20
    world.spawn("First", look=Look(top_colour="#ff0000"))
    alone, entities = draws(), len(scene.entities)
    for index in range(40):
        world.spawn("Next", position=(index % 8 - 4.5, 0, 1 + index // 8 * 0.2), look=Look(top_colour="#00ff00"))
    assert draws() == alone > 0
    assert len(scene.entities) == entities  # a thousand empty ones would cost most of a frame
    pixels = np.asarray(screen()).astype(int)
    reds, greens = ((pixels[..., lead] > 120) & (pixels[..., 1 - lead] < 60) for lead in (0, 1))
    assert greens.sum() > 5 * reds.sum() > 0


def check_those_out_of_sight_are_not_drawn(stage, world):
    seen, behind, aside = (world.spawn("A", MARKED, at) for at in ((0, 0, 0), (0, 0, -12), (30, 0, 0)))
    frames(1)
    assert stage.renderer.drawn.tolist() == [seen.row]
    camera.rotation_y = 180
    assert where(screen(), RED)[0] > 20
    assert stage.renderer.drawn.tolist() == [behind.row]
    world.remove(aside)
    world.remove(behind)
    assert where(screen(), RED)[0] == 0


def check_those_out_of_sight_take_turns_to_be_posed(stage, world):
    seen, carried, *unseen = (world.spawn("A", MARKED, (0, 0, z), autonomous=False) for z in (0, *[-20] * 40))
    stage.socket(carried, "head")
    hands = []
    for avatar in (seen, carried, unseen[0]):
        avatar.play("wave")
    for _ in range(16):
        frames(1)
        hands.append([world.body.poser.bone_position(each.row, "rightHand") for each in (seen, carried, unseen[0])])
    assert [len(set(track)) for track in zip(*hands[4:], strict=True)] in ([12, 12, 1], [12, 12, 2])
    for avatar in unseen:
        avatar.play("cheer")
    frames(20)
    camera.rotation_y = 180
    frames(1)
    heights = [world.body.poser.bone_position(each.row, "leftHand")[1] for each in unseen]
    assert min(heights) > 1.3, "they are posed in the very frame in which they come into view"


def check_the_games_light_casts_a_posed_shadow(stage, world):
    from ursina.shaders import lit_with_shadows_shader

    camera.position, camera.rotation_x = (0, 9, 0), 90
    Entity(model="plane", scale=8, color=color.gray, shader=lit_with_shadows_shader)
    sun = DirectionalLight()
    sun.look_at(Vec3(0, -1, 0.5))
    sun.shadows = True
    sun._light.get_lens().set_film_size(8, 8)
    sun._light.get_lens().set_near_far(-10, 10)
    empty = np.asarray(screen()).astype(int)
    ada = world.spawn("Ada", MARKED, (1, 0, -1), autonomous=False)
    frames(3)
    x, y, z = ada.bone_position("head")
    column, row = map(round, on_screen((x, 0, z + y / 2))[1])
    assert (empty - np.asarray(screen()))[row, column].sum() > 40
    destroy(sun)
    assert where(screen(), RED)[0] > 20


def check_a_bound_avatar_follows_in_the_same_frame_and_walks(stage, world):
    ada, carrier = world.spawn("Ada", autonomous=False), Entity(x=2, rotation_y=90)
    player = Entity(parent=carrier, y=0.9, scale=3)
    stage.bind(ada, player, offset=(0, -0.9, 0))
    # Made after the Stage, so that Ursina would update it later.
    Entity(update=lambda: setattr(player, "z", player.z + 1.5 * time.dt))
    strides = []
    for _ in range(45):
        frames(1)
        assert ada.position == pytest.approx((player.world_x, 0, player.world_z), abs=2e-3)
        strides.append(ada.bone_position("leftFoot")[0] - ada.bone_position("rightFoot")[0])
    assert ada.heading == pytest.approx(90, abs=0.1)
    assert min(strides) < -0.3 and max(strides) > 0.3
    stage.unbind(ada)
    frames(45)
    assert player.world_x - ada.position[0] > 1 and np.linalg.norm(ada.velocity) < 0.05


def check_a_socket_carries_things_with_the_bone(stage, world):
    ada = world.spawn("Ada", heading=40, autonomous=False)
    socket = stage.socket(ada, "rightHand")
    tip = Entity(parent=socket, x=0.09)
    ada.play("wave")
    frames(25)
    assert tuple(socket.world_position) == pytest.approx(ada.bone_position("rightHand"), abs=1e-4)
    assert math.dist(tip.world_position, ada.bone_position("rightMiddleProximal")) < 0.03
    with pytest.raises(AltiverseError, match="rightHand"):
        stage.socket(ada, "rihgtHand")
    world.remove(ada)
    frames(1)
    assert not socket.enabled


def check_it_survives_clearing_and_destruction(stage, world):
    ada, player = world.spawn("Ada", MARKED), Entity()
    stage.bind(ada, player)
    socket, portrait = stage.socket(ada, "head"), stage.portrait(ada, (64, 64))
    Entity(parent=socket)
    frames(2)
    scene.clear()
    began = world.time
    assert where(screen(), RED)[0] > 20 and where(live(portrait), RED)[0] > 200
    assert world.time > began
    assert tuple(socket.world_position) == pytest.approx(ada.bone_position("head"), abs=1e-4)
    with pytest.raises(AltiverseError, match="destroyed"):
        stage.bind(ada, player)
    world.remove(ada)
    frames(1)
    assert portrait.closed
    with pytest.raises(AltiverseError, match="not an avatar"):
        stage.portrait(ada)


def check_a_pause_stops_time_but_not_the_network(stage, world):
    class Link:
        polls = 0

        def receive(self, until):
            self.polls += 1

        def send(self): ...

    world.spawn("Ada", MARKED)
    world.links.append(link := Link())
    frames(2)
    application.paused, began = True, world.time
    frames(5)
    assert (world.time, link.polls) == (began, 7)
    assert where(screen(), RED)[0] > 20


def check_a_portrait_shows_one_avatar_live(stage, world):
    ada = world.spawn("Ada", MARKED, (50, 0, 50), heading=77, autonomous=False)  # far out of the main camera's sight
    world.spawn("Bob", position=(50.5, 0, 50.1))
    portrait = stage.portrait(ada, (96, 96), framing="body", background=(0, 0, 0))
    picture = live(portrait)
    assert where(picture, GREEN)[1][0] > where(picture, BLUE)[1][0]  # as another sees her, her left is on the right
    assert sum(where(picture, colour, 0)[0] for colour in (RED, GREEN, BLUE, (0, 0, 0))) == picture.width**2
    portrait.mirrored = True
    picture = live(portrait)
    assert where(picture, GREEN)[1][0] < where(picture, BLUE)[1][0]
    portrait.active, portrait.framing = False, "face"
    assert changed(live(portrait), picture) == 0
    portrait.active = True
    frames(20)
    assert where(live(portrait), RED)[0] > 10 * where(picture, RED)[0]
    Entity(parent=camera.ui, model="quad", texture=portrait)
    assert where(screen(), RED)[0] > 2000


def check_stills_make_faces_without_touching_the_avatar(stage, world):
    ada = world.spawn("Ada", autonomous=False)
    plain, happy, again = (stage.still(ada, face) for face in (None, "laugh", None))
    assert plain.size == (96, 96) and plain.getpixel((0, 0))[3] == 0 and plain.getpixel((48, 48))[3] == 255
    assert changed(plain, happy) > 100 > 10 > changed(plain, again)
    frames(2)
    assert ada.muscles["mouthSmileLeft"] < 0.05
    with pytest.raises(AltiverseError, match="smile"):
        stage.still(ada, "smiel")


def check_picking_finds_the_nearest_posed_thing(stage, world):
    ada, bob = (world.spawn("A", position=(0, 0, z), heading=180, autonomous=False) for z in (0, 2))
    skull = world.add_item("cursed_skull", (-1.2, 1, 0))
    ada.reach("left", (0.7, 1.5, 0))
    frames(30)
    assert stage.pick(*on_screen(ada.bone_position("chest"))[0]) is ada
    assert stage.pick(*on_screen(ada.bone_position("leftHand"))[0]) is ada
    assert stage.pick(*on_screen((-0.7, 1.4, 0))[0]) is None  # where her other hand would be in the T-pose
    assert stage.pick(*on_screen((-1.2, 1.1, 0))[0]) is skull
    world.remove(ada)
    assert stage.pick(*on_screen(bob.bone_position("chest"))[0]) is bob
    assert stage.hovered is None


def check_a_held_item_follows_the_hand(stage, world):
    ada, potion = world.spawn("Ada", heading=180, autonomous=False), world.add_item("love_potion", (1.5, 0, 0))

    def seen_at():
        red, green, blue = np.moveaxis(np.asarray(screen()).astype(int), -1, 0)
        rows, columns = np.nonzero((red > 180) & (green < 100) & (blue > 110))
        return columns.mean(), rows.mean()

    assert math.dist(seen_at(), on_screen((1.5, 0.08, 0))[1]) < 4
    world.store.events.issue(ada.row, Grabbed(potion.id, "right"))
    ada.move((-0.8, 0, 0), face=180)
    frames(30)
    assert math.dist(seen_at(), on_screen(ada.bone_position("rightHand"))[1]) < 12

    # Between two stills much time passes, and the item is not left where it was last drawn.
    bea = world.spawn("Bea", position=(1.2, 0, 0), heading=180, autonomous=False)
    world.remove(potion)
    potion = world.add_item("love_potion", (-1.5, 0, 0))
    frames(1)
    world.store.events.issue(bea.row, Grabbed(potion.id, "right"))
    world.step(1)
    frames(1)
    assert math.dist(seen_at(), on_screen(bea.bone_position("rightHand"))[1]) < 12


def check_any_name_or_speech_is_drawn_as_text(stage, world):
    stage.name_tags, camera.z = True, -5
    ada = world.spawn("<red>", MARKED, (0, -0.4, 0), autonomous=False)
    sizes = []
    for line in ("a", "a < b <scale:9>", "<", "你好 \ud800 😀", "x" * 1000):
        ada.say(line)
        picture = screen()
        sizes.append(where(picture, (245, 242, 236), 14)[0])
    assert min(sizes) > 100 and sizes[1] > 2 * sizes[0]
    ada.say("Hi").stop()
    frames(60)
    assert where(screen(), (245, 242, 236), 6)[0] < 20
    label = PlainText("<red>a < b\ud800", ink=GREEN)
    assert where(screen(), GREEN, 60)[0] > where(picture, GREEN, 60)[0] + 50
    assert label.text == "<red>a < b\ud800"


def check_a_looking_glass_shows_what_is_behind_the_camera(stage, world):
    LookingGlass(stage, (0, 1, -3), (1.6, 2), 180)
    ada = world.spawn("Ada", MARKED, (1, 0, -7), autonomous=False)
    picture = screen()
    for bone, colour in (("head", RED), ("leftHand", GREEN)):
        x, y, z = ada.bone_position(bone)
        assert math.dist(where(picture, colour, 90)[1] + 0.5, on_screen((x, y, -6 - z))[1]) < 1.5, bone


if __name__ == "__main__":
    app.run()
