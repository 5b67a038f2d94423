"""Moving, finding the way, and what replicas are told."""

import math

import msgspec
import numpy as np
import pytest

from altiverse import AltiverseError, World
from altiverse.events import Arrived, Footstep, Joined, Jumped, Moved, StanceChanged
from altiverse_kernels.grid import Grid, fill, find_near


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def ada(world):
    return world.spawn("Ada", autonomous=False)


def trail(world, avatars, seconds, until=None, fps=20):
    """(frames, avatars, 2) on the floor plan."""
    frames = []
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)
        frames.append([avatar.position[::2] for avatar in avatars])
        if until is not None and all(playing.done for playing in until):
            break
    return np.array(frames)


def from_box(points, centre, size, heading=0):
    turned = (points - centre) @ [1, 1j] * np.exp(1j * math.radians(heading))
    return np.hypot((abs(turned.real) - size[0] / 2).clip(0), (abs(turned.imag) - size[1] / 2).clip(0))


def test_move_shows_on_the_next_step_and_eases_to_the_velocity(world, ada):
    ada.move((2, 0, 0))
    world.step(1 / 144)
    assert 0 < ada.velocity[0] < 0.2
    world.step(0.5)
    assert (ada.velocity, ada.heading) == ((2, 0, 0), 90)
    ada.move((0, 0, 1), face=90)
    world.step(0.5)
    assert (ada.velocity, ada.heading) == ((0, 0, 1), 90)


@pytest.mark.parametrize("speed", [0.3, 1.4, 5.5])
@pytest.mark.parametrize("goal", [(0, 0, 0), (0.05, 0, 0), (0, 0, -0.5), (3, 0, -3)])
def test_a_walk_ends_on_its_point(world, ada, goal, speed):
    arrivals = []
    world.on(Arrived, arrivals.append)
    walk = ada.walk_to(goal, speed=speed, heading=200)
    trail(world, [ada], math.hypot(*goal) / speed + 2.5, [walk], fps=10)
    assert walk.status == "finished"
    assert ada.position == pytest.approx(goal, abs=0.005)
    assert ada.heading == 200
    assert [arrival.target for arrival in arrivals] == [goal]


def test_a_walk_to_someone_catches_up_and_keeps_a_polite_distance(world, ada):
    bob = world.spawn("Bob", position=(2, 0, 3), autonomous=False)
    bob.move((0.9, 0, 0))
    walk = ada.walk_to(bob)
    gaps = np.linalg.norm(np.diff(trail(world, [ada, bob], 10, [walk]), axis=1), axis=2)
    assert walk.status == "finished"
    assert 0.9 < gaps.min() <= gaps[-1, 0] < 1.7


def test_a_walk_fails_and_stops_when_its_target_leaves(world, ada):
    bob = world.spawn("Bob", position=(0, 0, 9))
    walk = ada.walk_to(bob)
    world.step(1)
    world.remove(bob)
    world.step(1)
    assert walk.failed and "gone" in walk.reason
    assert ada.velocity == (0, 0, 0)


def test_a_new_order_stops_the_old_walk(world, ada):
    first, second = ada.walk_to((0, 0, 9)), ada.walk_to((9, 0, 0))
    world.step(1)
    second.stop()
    world.step(1)
    assert (first.status, second.status, ada.velocity) == ("stopped", "stopped", (0, 0, 0))


@pytest.mark.parametrize("speed", [1.4, 5])
def test_a_walk_finds_its_way_out_of_a_dead_end(world, ada, speed):
    boxes = [((0, 2), (3, 0.2), 0), ((1.5, 1), (0.2, 2), 0), ((-1.5, 1), (0.2, 2), 0), ((2, 3.5), (3, 0.5), 30)]
    for box in boxes:
        world.obstacles.add_box(*box)
    walk = ada.walk_to((1, 0, 5), speed=speed)
    points = trail(world, [ada], 12, [walk], fps=60)[:, 0]
    assert walk.status == "finished"
    assert min(from_box(points, *box).min() for box in boxes) > 0.18


def test_a_way_with_more_corners_than_are_held_at_once(world, ada):
    for wall in range(8):
        world.obstacles.add_box((20 * (-1) ** wall, 1 + wall), (41, 0.1))
    walk = ada.walk_to((0, 0, 9))
    trail(world, [ada], 40, [walk], fps=5)
    assert walk.status == "finished"


def test_with_no_way_a_walk_says_so_until_the_wall_is_removed(world, ada):
    walls = [
        world.obstacles.add_box((2 * math.sin(a), 2 * math.cos(a)), (4.2, 0.1), math.degrees(a))
        for a in np.arange(4) * math.pi / 2
    ]
    walk = ada.walk_to((0, 0, 5))
    assert walk.failed and "no way" in walk.reason
    world.obstacles.remove(walls[2])
    walk = ada.walk_to((0, 0, 5))
    trail(world, [ada], 15, [walk], fps=5)
    assert walk.status == "finished"


def test_a_walk_into_an_obstacle_goes_as_near_as_it_can(world, ada):
    world.obstacles.add_circle((0, 0, 3), 1)
    walk = ada.walk_to((0, 0, 3))
    world.step(4)
    assert walk.failed and "stands there" in walk.reason
    assert ada.position == pytest.approx((0, 0, 1.75), abs=0.1)


def test_a_walker_goes_round_what_is_put_in_its_way(world, ada):
    walk = ada.walk_to((0, 0, 6))
    world.step(0.5)
    world.obstacles.add_box((0, 3), (3, 0.5))
    points = trail(world, [ada], 14, [walk])[:, 0]
    assert walk.status == "finished"
    assert from_box(points, (0, 3), (3, 0.5)).min() > 0.18


def test_a_wedged_walker_backs_out_and_in_the_end_gives_up(world, ada):
    for box in (((0.5, 2), (0.2, 8)), ((-0.5, 2), (0.2, 8)), ((0, -2), (1, 0.2))):
        world.obstacles.add_box(*box)
    world.spawn("Bob", position=(0, 0, 2))
    walk = ada.walk_to((0, 0, 4))
    along = trail(world, [ada], 20, [walk], fps=10)[:, 0, 1]
    assert walk.failed and "blocked" in walk.reason
    assert along.max() < 1.75
    assert (np.maximum.accumulate(along) - along).max() > 0.2


def test_a_dozen_people_cross_a_circle_without_touching(world):
    places = [(4 * math.sin(a), 0, 4 * math.cos(a)) for a in np.arange(12) * math.tau / 12]
    people = [world.spawn("someone", position=place, autonomous=False) for place in places]
    walks = [person.walk_to(places[index - 6]) for index, person in enumerate(people)]
    points = trail(world, people, 15, walks)
    assert {walk.status for walk in walks} == {"finished"}
    assert (np.linalg.norm(points[:, :, None] - points[:, None], axis=3) + np.eye(12)).min() > 0.35


def test_a_walk_to_where_someone_stands_ends_beside_them(world, ada):
    world.spawn("Bob", position=(0, 0, 3))
    walk = ada.walk_to((0, 0, 3))
    world.step(4)
    assert walk.status == "finished"
    assert ada.position == pytest.approx((0, 0, 2.4), abs=0.1)


def test_a_sprint_slides_along_a_thin_wall_and_stops_in_the_corner(world, ada):
    boxes = [((0, 3), (30, 0.02)), ((8, 0), (0.02, 30))]
    for box in boxes:
        world.obstacles.add_box(*box)
    ada.move((4, 0, 4))
    points = trail(world, [ada], 4, fps=60)[:, 0]
    assert min(from_box(points, *box).min() for box in boxes) > 0.19
    assert points[-1] == pytest.approx((7.79, 2.79), abs=0.03)


@pytest.mark.parametrize("arguments", [((0, 0), (1, -1)), ((0, math.nan), (1, 1)), ("here", (1, 1)), ((0, 0), 3)])
def test_a_bad_obstacle_is_refused(world, arguments):
    with pytest.raises(AltiverseError, match="obstacle"):
        world.obstacles.add_box(*arguments)


def test_someone_lying_down_gets_up_before_going(world, ada):
    ada.stance = "lie"
    world.step(4)
    ada.move((0, 0, 1))
    while ada.position[2] == 0:
        world.step(0.05)
        assert world.time < 8
    assert ada.stance == "stand"
    assert ada.bone_position("hips")[1] > 0.7


def test_a_followed_place_is_met_exactly_and_sets_the_feet_going(world, ada):
    steps = []
    world.on(Footstep, steps.append)
    z = 0.0
    for dt in np.random.default_rng(0).uniform(0.005, 0.03, 200):
        z += 1.4 * dt
        ada.follow((1, 2, z), 0)
        world.step(dt)
        assert ada.position == pytest.approx((1, 2, z))
    assert ada.velocity == pytest.approx((0, 0, 1.4), abs=0.01)
    assert 6 <= len(steps) <= 8


def outing(world, ada):
    """Calls for each half second."""
    world.obstacles.add_box((2, 2), (1, 1))
    return {
        0: lambda: ada.walk_to((4, 0, 4)),
        10: lambda: ada.move((-3, 0, 0)),
        12: ada.jump,
        15: lambda: ada.move((0, 0, -1), face=10),
        18: lambda: setattr(ada, "stance", "sit"),
        19: lambda: ada.walk_to((0, 0, 0), heading=33.33),
    }


def test_the_same_calls_give_the_same_events_at_any_frame_rate():
    def events(fps):
        with World(seed=1) as world:
            heard = []
            world.ground = lambda x, z: 0.1 * x
            ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(4, 0, 3))
            for kind in (Moved, Footstep, Arrived, Jumped):
                world.on(kind, lambda event: heard.append(msgspec.structs.replace(event, avatar=event.avatar.name)))
            ada.set_mood("sad")
            bob.walk_to((0, 0, 1))
            calls = outing(world, ada)
            for half in range(30):
                calls.get(half, lambda: None)()
                for _ in range(fps // 2):
                    world.step(1 / fps)
            return heard

    slow = events(30)
    assert {type(event) for event in slow} == {Moved, Footstep, Arrived, Jumped}
    assert slow == events(144) == events(2)


def test_a_replica_follows_without_jumps_and_settles_exactly(world, ada):
    post = []
    world.store.events.senders.append(lambda row, event: post.append(msgspec.structs.replace(event)))
    with World() as far:
        twin = far.roster.admit_avatar("twin", Joined("Ada", autonomous=False), remote=True)
        calls, paths, reports = outing(world, ada), [], []
        for frame in range(18 * 60):
            calls.get(frame / 30, lambda: None)()
            world.step(1 / 60)
            while post and post[0].time <= far.time:
                if isinstance(event := post.pop(0), Moved | Jumped | StanceChanged):
                    far.store.events.perform(twin.row, event)
                    reports += [event.time] * isinstance(event, Moved)
            far.step(1 / 60)
            paths.append((ada.position, twin.position))
        paths = np.array(paths)
        assert np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).max() < 0.2
        assert np.abs(np.diff(paths[:, 1, ::2], 2, axis=0)).max() < 0.015
        assert np.diff(reports).min() > 0.0999
        assert twin.position == pytest.approx(ada.position, abs=0.001)
        assert twin.heading == pytest.approx(ada.heading, abs=0.1)
        for bone in ("head", "leftHand", "rightFoot", "leftToes"):
            assert math.dist(twin.bone_position(bone), ada.bone_position(bone)) < 0.01, bone


def test_standing_or_going_straight_sends_nothing(world, ada):
    reports = []
    world.on(Moved, reports.append)
    world.step(5)
    assert not reports
    for _ in range(200):
        ada.move((1, 0, 1))
        world.step(0.05)
    assert reports and reports[-1].time < 6


def test_the_heading_is_from_0_up_to_360(world, ada):
    for velocity, heading in (((-1, 0, 0), 270), ((0, 0, -1), 180), ((1, 0, 0), 90), ((-0.001, 0, 1), 0)):
        ada.move(velocity)
        world.step(1)
        assert ada.heading == pytest.approx(heading)


def test_the_grid_finds_everyone_near_a_spot_once():
    random = np.random.default_rng(1)
    positions, everyone, grid = (
        random.uniform(-40, 40, (2000, 3)),
        np.arange(2000, dtype=np.int32),
        Grid.blank(2000, 3.0),
    )
    fill(grid, positions, everyone)
    for x, z, radius in random.uniform((-40, -40, 0), (40, 40, 8), (50, 3)).tolist():
        found = grid.owner[grid.found[: find_near(grid, x, 0.0, z, radius)]].tolist()
        near = np.flatnonzero(np.hypot(positions[:, 0] - x, positions[:, 2] - z) <= radius).tolist()
        assert set(near) <= set(found) and len(set(found)) == len(found) < 250


def test_a_narrow_gap_is_taken_where_the_way_round_is_long(world, ada):
    for x in (-2.25, 2.25):
        world.obstacles.add_box((x + 1, 0, 2), (4, 1, 0.4))
    walk = ada.walk_to((0, 0, 4))
    path = trail(world, [ada], 10, until=[walk])
    assert walk.status == "finished"
    assert np.abs(path[:, 0, 0]).max() < 1.5


@pytest.mark.parametrize("within", [0.8, 1.1, 2.0])
@pytest.mark.parametrize(("centre", "size"), [((0.3, -0.7), (1.2, 0.7)), ((-0.9, -0.5), (2.5, 0.1))])
def test_a_walk_round_furniture_ends_at_its_distance_and_in_sight(world, ada, centre, size, within):
    bob = world.spawn("Bob", autonomous=False)
    world.obstacles.add_box(centre, size)
    ada.teleport((0, 0, -4))
    walk = ada.walk_to(bob, within=within)
    gaps = np.hypot(*trail(world, [ada], 10, [walk])[:, 0].T)
    assert walk.status == "finished"
    assert gaps[-1] == pytest.approx(within, abs=0.1)
    assert gaps.min() > 0.6
    assert from_box(np.linspace((0, 0), ada.position[::2]), centre, size).min() > 0
