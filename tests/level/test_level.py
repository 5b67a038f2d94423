"""Avatars among solids, with no engine: floors, walls, routes, falls and platforms."""

import math

import msgspec
import numpy as np
import pytest

from altiverse import AltiverseError, World
from altiverse.events import Arrived, Footstep, Joined, Jumped, Moved
from altiverse.level import primitives
from tests.worlds import heard, run, run_until


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def level(world):
    world.store.level.add_box((0, -0.5, 0), (60, 1, 60))
    return world.store.level


@pytest.fixture
def ada(world, level):
    return world.spawn("Ada", autonomous=False)


def trail(world, avatar, seconds, until=None, fps=20):
    points = []
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)
        points.append(tuple(avatar.position))
        if until is not None and until.done:
            break
    return np.array(points)


def placed(x, y, z, heading=0.0):
    turn, matrix = math.radians(heading), np.eye(4)
    matrix[:3:2, :3:2] = (math.cos(turn), -math.sin(turn)), (math.sin(turn), math.cos(turn))
    matrix[3, :3] = x, y, z
    return matrix


def house(level, heading=0.0):
    """6 m square, with a door in the south wall and stairs along the east one. Returns what places points."""
    matrix = placed(0.07, 0, 8.03, heading)
    boxes = [
        ((-1.7, 2.8, -3), (2.6, 5.6, 0.2)),
        ((1.7, 2.8, -3), (2.6, 5.6, 0.2)),
        ((0, 3.8, -3), (0.8, 3.6, 0.2)),
        ((0, 2.8, 3), (6, 5.6, 0.2)),
        ((-3, 2.8, 0), (0.2, 5.6, 6)),
        ((3, 2.8, 0), (0.2, 5.6, 6)),
        ((-0.55, 2.7, 0), (4.9, 0.2, 6)),
        ((2.45, 2.7, 2.46), (1.1, 0.2, 1.08)),
        *(((2.4, 0.1 * (step + 1), -1.86 + 0.28 * step), (1, 0.2 * (step + 1), 0.28)) for step in range(14)),
    ]
    for centre, size in boxes:
        level.add(primitives.box(centre, size), matrix, closed=True)
    return lambda *point: tuple((np.array([*point, 1]) @ matrix)[:3].tolist())


def hills(x, z):
    return 1 + np.sin(x / 2) * np.cos(z / 3)


def test_floors_and_rays_agree_with_arithmetic_as_solids_come_move_and_go(world):
    random, level, boxes = np.random.default_rng(1), world.store.level, {}
    for _ in range(300):
        centre, size = random.uniform(-20, 20, 3), random.uniform(0.2, 3, 3) ** 2
        boxes[level.add_box(centre, size)] = centre, size
    for key in list(boxes)[::3]:
        boxes[key] = random.uniform(-20, 20, 3), boxes[key][1]
        level.move({key: placed(*boxes[key][0])})
    for key in list(boxes)[::5]:
        level.remove(key)
        del boxes[key]
    centres, sizes = np.array(list(boxes.values())).transpose(1, 0, 2)
    for point in random.uniform(-20, 20, (200, 3)):
        tops = (centres + sizes / 2)[(abs(point - centres) < sizes / 2)[:, ::2].all(axis=1), 1]
        assert level.floor_beneath(point) == pytest.approx(max(tops[tops <= point[1]], default=None), abs=1e-4)
        way = random.normal(size=3)
        ends = (np.array([centres - sizes / 2, centres + sizes / 2]) - point) / (way / np.linalg.norm(way))
        enter, leave = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
        hit = level.cast(point, way, 100)
        assert (hit and hit.distance) == pytest.approx(
            min(enter[(enter > 0) & (enter < leave)], default=None), abs=0.02
        )


@pytest.mark.parametrize("faces", ["floor", np.zeros((2, 5, 3)), np.full((1, 3, 3), math.nan)])
def test_bad_faces_are_refused(level, faces):
    with pytest.raises(AltiverseError, match="faces"):
        level.add(faces)
    assert len(level) == 1


@pytest.mark.parametrize("speed", [1.4, 9])
def test_a_body_slides_along_a_thin_wall_and_stops_in_the_corner(world, level, ada, speed):
    level.add_box((0, 1, 2), (30, 2, 0.01))
    level.add([[(4, 0, -9), (4, 3, -9), (4, 3, 9), (4, 0, 9)]])
    ada.move((speed, 0, speed))
    points = trail(world, ada, 5)
    assert (points.max(axis=0) < (3.83, 0.001, 1.83)).all()
    assert points[-1] == pytest.approx((3.8, 0, 1.8), abs=0.04)


@pytest.mark.parametrize(("height", "end"), [(0.15, 0.15), (0.4, 0.4), (0.6, 0)])
def test_a_kerb_is_stepped_up_and_a_crate_is_not(world, level, ada, height, end):
    level.add_box((0, height / 2, 6), (4, height, 10))
    ada.move((0, 0, 1.4))
    run(world, 3)
    assert ada.position[1] == pytest.approx(end, abs=0.001)
    assert (ada.position[2] > 3) == (end > 0)


def test_a_jump_gets_onto_a_crate_and_stays_under_a_ceiling(world, level, ada):
    level.add_box((0, 0.3, 5), (4, 0.6, 8))
    level.add_box((9, 2.1, 0), (2, 0.2, 2))
    ada.move((0, 0, 1.4))
    run(world, 1)
    ada.jump()
    run(world, 2)
    assert ada.position[1] == pytest.approx(0.6) and ada.position[2] > 2
    ada.move((0, 0, 0))
    ada.teleport((9, 0, 0))
    ada.jump(height=1)
    assert 0.1 < trail(world, ada, 1)[:, 1].max() < 0.35


def test_a_low_beam_stops_all_but_a_crouch(world, level, ada):
    level.add_box((0, 1.65, 1.5), (9, 0.3, 0.3))
    ada.move((0, 0, 1))
    run(world, 3)
    assert ada.position[2] < 1.2
    ada.stance = "crouch"
    run(world, 3)
    assert ada.position[2] > 2


def test_a_body_falls_off_a_ledge_and_lands(world, level, ada):
    level.add_box((0, 2, 0), (2, 4, 2))
    ada.teleport((0, 4, 0))
    jumps = heard(world, Jumped)
    ada.move((0, 0, 1.4))
    heights = trail(world, ada, 3, fps=60)[:, 1]
    assert ((heights > 0.001) & (heights < 3.999)).sum() / 60 == pytest.approx(math.sqrt(2 * 4 / 13), abs=0.06)
    assert heights.min() > -0.01 and heights[-1] == 0
    assert [jump.carried for jump in jumps] == [True]


def test_it_falls_when_its_floor_goes_and_keeps_its_height_over_nothing(world, level, ada):
    shelf = level.add_box((0, 1.9, 0), (2, 0.2, 2))
    ada.teleport((0, 2, 0))
    bob = world.spawn("Bob", position=(50, 3, 0))
    run(world, 0.5)
    level.remove(shelf)
    run(world, 1.5)
    assert (ada.position[1], bob.position[1]) == (0, 3)


def test_a_games_own_ground_stays_and_walls_still_stop(world, level, ada):
    world.ground = lambda x, z: 0.3
    level.add_box((0, 1, 2), (3, 2, 0.2))
    ada.move((0, 0, 1.4))
    run(world, 3)
    assert ada.position == pytest.approx((0, 0.3, 1.7), abs=0.03)
    walk = ada.walk_to((0, 0, 4))
    trail(world, ada, 10, walk)
    assert walk.status == "finished" and ada.position[1] == pytest.approx(0.3)


@pytest.mark.parametrize(("heading", "speed"), [(0, 1.4), (33, 1.4), (200, 4)])
def test_a_walk_goes_through_a_door_upstairs_and_down_again(world, level, ada, heading, speed):
    at = house(level, heading)
    for goal in (at(-2, 2.8, -2), at(-2, 0, -2), (0, 0, 0)):
        walk = ada.walk_to(goal, speed=speed)
        trail(world, ada, 40, walk, fps=10)
        assert (walk.status, walk.reason) == ("finished", "")
        assert ada.position == pytest.approx(goal, abs=0.02)


def test_an_item_upstairs_is_fetched_from_a_table(world, level, ada):
    at = house(level)
    level.add_box(at(-2, 3.2, 0), (1, 0.8, 1))
    skull = world.add_item("cursed_skull", at(-2, 3.6, 0))
    task = ada.pick_up(skull)
    trail(world, ada, 40, task, fps=10)
    assert (task.status, task.reason) == ("finished", "")
    assert ada.position[1] == pytest.approx(2.8)


def test_a_shut_room_and_a_roof_give_a_reason_and_an_open_door_a_way(world, level, ada):
    at = house(level)
    door = level.add_box(at(0, 1, -3), (0.8, 2, 0.1))
    level.add_box((-9, 2, 0), (3, 4, 3))
    for goal in (at(0, 0, 0), (-9, 4, 0)):
        walk = ada.walk_to(goal)
        assert walk.failed and "no way" in walk.reason
    level.remove(door)
    walk = ada.walk_to(at(0, 0, 0))
    run(world, 1)
    level.add_box(at(0, 1, -3), (0.8, 2, 0.1))
    trail(world, ada, 20, walk, fps=10)
    assert walk.failed and "no way" in walk.reason


def test_a_walker_gets_down_from_a_crate(world, level, ada):
    level.add_box((0, 0.4, 0), (0.8, 0.8, 0.8), heading=20)
    ada.teleport((0.1, 0.8, 0))
    walk = ada.walk_to((-9, 0, 4))
    trail(world, ada, 10, walk, fps=10)
    assert walk.status == "finished"


def test_a_walk_takes_the_bridge_and_not_the_gap(world):
    for centre, size in (((0, -0.5, 0), (12, 1, 4)), ((0, -0.5, 8), (12, 1, 4)), ((4, -0.1, 4), (0.9, 0.2, 4))):
        world.store.level.add_box(centre, size)
    ada = world.spawn("Ada", autonomous=False)
    walk = ada.walk_to((0, 0, 8))
    points = trail(world, ada, 20, walk)
    assert walk.status == "finished"
    assert np.abs(points[np.abs(points[:, 2] - 4) < 1.8, 0] - 4).max() < 0.45


def test_a_body_and_its_feet_follow_terrain(world):
    x, z = np.meshgrid(np.arange(-12, 12, 0.5), np.arange(-12, 12, 0.5), indexing="ij")
    grid = np.stack([x, hills(x, z), z], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    world.store.level.add(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3))
    ada = world.spawn("Ada", autonomous=False)
    assert ada.position[1] == pytest.approx(1, abs=0.001)
    run(world, 0.3)
    walk, toes = ada.walk_to((9, 0, 7)), []
    while not walk.done and world.time < 15:
        world.step(1 / 30)
        x, y, z = ada.position
        assert y == pytest.approx(hills(x, z), abs=0.08)
        toes.append(min(y - hills(x, z) for x, y, z in map(ada.bone_position, ("leftToes", "rightToes"))))
    assert walk.status == "finished"
    assert min(toes) > -0.02 and np.median(toes) < 0.05


def test_feet_tread_a_levels_stairs_as_they_do_the_same_stairs_given_as_ground():
    def ankles(solid):
        with World(seed=1) as world:
            if solid:
                for step in range(12):
                    world.store.level.add_box((0, 0.17 * step - 0.5, 15.7 + 0.3 * step if step else 0), (4, 1, 30))
            else:
                world.ground = lambda x, z: 0.17 * min(max(math.floor((z - 0.7) / 0.3), 0), 11)
            ada, path = world.spawn("Ada", autonomous=False), []
            ada.move((0, 0, 1))
            for _ in range(120):
                world.step(1 / 30)
                path.append([ada.bone_position("leftFoot"), ada.bone_position("rightFoot")])
            return np.array(path)

    solid = ankles(True)
    assert solid[-1, :, 1].min() > 1
    assert np.abs(solid - ankles(False)).max() < 0.02


@pytest.mark.parametrize("heading", [0, 90, 180])
@pytest.mark.parametrize("solid", [True, False])
def test_a_lying_body_rests_on_a_slope(world, heading, solid):
    if solid:
        world.store.level.add([[(x, 0.4 * z, z) for x, z in ((-9, -9), (-9, 9), (9, 9), (9, -9))]])
    else:
        world.ground = lambda x, z: 0.4 * z
    ada = world.spawn("Ada", heading=heading, autonomous=False)
    ada.stance = "lie"
    run(world, 5, fps=5)
    for bone in ("head", "hips", "leftFoot", "rightFoot"):
        _, y, z = ada.bone_position(bone)
        assert 0.02 < y - 0.4 * z < 0.25, bone


def test_a_platform_carries_and_turns_a_rider_with_still_feet_and_a_replica_agrees(world, level, ada):
    raft, post = level.add_box((0, 0.9, 0), (4, 0.2, 4)), []
    ada.teleport((1, 1, 0))
    world.store.events.senders.append(lambda row, event: post.append(msgspec.structs.replace(event)))
    with World() as far:
        far.store.level.add_box((0, -0.5, 0), (60, 1, 60))
        assert far.store.level.add_box((0, 0.9, 0), (4, 0.2, 4)) == raft
        twin = far.roster.admit_avatar("twin", Joined("Ada", autonomous=False, position=(1, 1, 0)), remote=True)
        steps = heard(world, Footstep)
        for frame in range(150):
            done = min(max(frame - 10, 0), 90) / 90
            for each in (world, far):
                each.store.level.move({raft: placed(6 * done, 0.9 + 3 * done, 0, 90 * done)})
                each.step(1 / 30)
            while post:
                if isinstance(event := post.pop(0), Moved):
                    far.store.events.perform(twin.row, event)
            assert math.dist(twin.position, ada.position) < 0.45
            assert ada.bone_position("leftToes")[1] - ada.position[1] == pytest.approx(0.02, abs=0.04)
        assert ada.position == pytest.approx((6, 4, -1), abs=0.01) and ada.heading == pytest.approx(90)
        assert twin.position == pytest.approx(ada.position, abs=0.005)
        assert not steps


def test_a_moving_wall_pushes(world, level, ada):
    wall = level.add_box((0, 1, -1), (3, 2, 0.2))
    for frame in range(61):
        level.move({wall: placed(0, 1, frame / 20 - 1)})
        world.step(1 / 30)
    assert ada.position == pytest.approx((0, 0, 2.3), abs=0.05)


def test_the_same_events_at_any_frame_rate():
    def events(fps):
        with World(seed=1) as world:
            world.store.level.add_box((0, -0.5, 0), (60, 1, 60))
            at, ada, log = house(world.store.level), world.spawn("Ada"), []
            for kind in (Moved, Footstep, Arrived, Jumped):
                world.on(kind, lambda event: log.append(msgspec.structs.replace(event, avatar="")))
            ada.walk_to(at(0, 2.8, -2.3), speed=3).then(lambda _: ada.move((2, 0, 0)))
            run(world, 14, fps)
            return log

    slow = events(2)
    assert {type(event) for event in slow} == {Moved, Footstep, Arrived, Jumped}
    assert slow == events(45)


@pytest.mark.parametrize("speed", [1.4, 5])
def test_people_do_not_walk_through_each_other(world, speed):
    ada, bob, cy = (world.spawn("someone", position=(x, 0, z), autonomous=False) for x, z in ((0, 0), (0, 3), (0.1, 9)))
    ada.move((0, 0, speed))
    cy.move((0, 0, -speed))
    for _ in range(200):
        world.step(1 / 30)
        assert min(math.dist(a.position, b.position) for a, b in ((ada, bob), (bob, cy), (ada, cy))) > 0.35
    assert ada.position[2] > 2.5 and cy.position[2] < 3


@pytest.mark.parametrize(("ahead", "at", "rest"), [("table", None, 1.8), ("ledge", None, 1), ("", (0.5, 2, 0), 1)])
def test_a_dropped_item_ends_on_what_is_beneath_it(world, level, ada, ahead, at, rest):
    level.add_box((0, 0.5, -1.7), (4, 1, 4))
    ada.teleport((0, 1, 0))
    skull = world.add_item("cursed_skull", (0.4, 1, -0.2))
    ada.pick_up(skull)
    run_until(world, lambda: skull.holder is ada)
    run(world, 2)
    ada.teleport((0, 1, 0), heading=0)
    if ahead == "table":
        level.add_box((0, 0.9, 0.8), (2, 1.8, 1))
    ada.drop(skull, at)
    run_until(world, lambda: skull.holder is None)
    assert skull.position[1] == pytest.approx(rest) == level.floor_beneath(skull.position)
