"""The library on plain arrays: against a twin that compares every pair, and by what the agents end up doing."""

import itertools

import numpy as np
import pytest

from altiverse import AltiverseError
from altiverse.actors import (
    Alignment,
    Arrive,
    AvoidCollisions,
    AvoidObstacles,
    AvoidWalls,
    Behaviour,
    Brake,
    Cohesion,
    Evade,
    Flee,
    FollowPath,
    Priority,
    Pursue,
    Seek,
    Separation,
    Sum,
    Swarm,
    Wander,
)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors):
    return vectors / np.maximum(norm(vectors), 1e-12)[..., None]


def trail(swarm, seconds, *behaviours, dt=0.05):
    """(steps, agents, 3)"""
    places = []
    for _ in range(round(seconds / dt)):
        swarm.step(dt, *behaviours)
        places.append(swarm.positions.copy())
    return np.array(places)


def scattered(layout, flying, count=250):
    random = np.random.default_rng(3)
    positions = random.uniform(-8, 8, (count, 3)) * (1, flying, 1)
    if layout == "far apart":  # the grid wraps round many times
        positions += random.integers(-1, 2, (count, 3)) * (9e5, 0, 31_337)
    elif layout == "a line":
        positions *= (4, 0, 0.01)
    velocities = random.normal(0, 1, (count, 3)) * (1, flying, 1)
    return Swarm(positions, velocities, flying=flying, max_speed=3, max_force=random.uniform(1, 9, count), mass=2)


@pytest.mark.parametrize("flying", [False, True])
@pytest.mark.parametrize("layout", ["a square", "far apart", "a line"])
@pytest.mark.parametrize("view", [360, 200])
def test_flocking_over_the_grid_equals_comparing_every_pair(layout, flying, view):
    swarm, random = scattered(layout, flying), np.random.default_rng(4)
    radii, among = random.uniform(0.5, 6, len(swarm)), random.random(len(swarm)) < 0.8
    offsets = swarm.positions[None] - swarm.positions[:, None]
    gaps = norm(offsets)
    ahead = np.einsum("ijk,ik->ij", unit(offsets), unit(swarm.velocities)) >= np.cos(np.radians(view / 2)) - 1e-12
    near = ((gaps < radii[:, None]) & (gaps > 0) & among & ahead)[..., None]
    seen, force = np.maximum(near.sum(1), 1), swarm.max_force[:, None]
    assert near.sum() > 100

    away = (near * -unit(offsets) * (1 - gaps / radii[:, None])[..., None]).sum(1)
    lag = (near * (swarm.velocities[None] - swarm.velocities[:, None])).sum(1) / seen
    centre = (near * offsets).sum(1) / seen / radii[:, None]
    assert Separation(radii, view, among).force(swarm) == pytest.approx(away * force, abs=1e-6)
    assert Alignment(radii, view, among).force(swarm) == pytest.approx(lag * 2 / swarm.response, abs=1e-6)
    assert Cohesion(radii, view, among).force(swarm) == pytest.approx(centre * force, abs=1e-6)


@pytest.mark.parametrize("layout", ["a square", "far apart"])
def test_the_strongest_neighbour_is_that_of_a_full_search(layout):
    swarm = scattered(layout, True)
    values = np.random.default_rng(5).integers(0, 4, len(swarm))
    gaps = norm(swarm.positions[None] - swarm.positions[:, None])
    offered = values * ((gaps < 3) & (gaps > 0))
    assert swarm.strongest_nearby(values, 3).tolist() == np.where(offered.any(1), offered.argmax(1), -1).tolist()


@pytest.mark.parametrize("flying", [False, True])
def test_the_chasing_behaviours_equal_their_formulas(flying):
    swarm, free = scattered("a square", flying), np.array([1, flying, 1])
    target, motion = np.array([1.0, 2, -3]), np.array([0.5, 0.2, 1])
    offset = (target - swarm.positions) * free
    gap = norm(offset)[:, None]
    ahead = np.minimum(gap / 3, 2)
    slowed = np.minimum(3, np.minimum(gap / (4 * swarm.response), np.sqrt(swarm.max_force[:, None] / 2 * gap)))
    for behaviour, wanted in [
        (Seek(target), 3 * unit(offset)),
        (Flee(target, within=6), np.where(gap < 6, -3 * unit(offset), swarm.velocities)),
        (Arrive(target), slowed * unit(offset)),
        (Pursue(target, motion, horizon=2), 3 * unit(offset + motion * free * ahead)),
        (Evade(target, motion, horizon=2), -3 * unit(offset + motion * free * ahead)),
    ]:
        assert behaviour.force(swarm) == pytest.approx((wanted - swarm.velocities) * 2 / swarm.response, abs=1e-6)


@pytest.mark.parametrize("flying", [False, True])
def test_obstacles_find_in_the_grid_every_agent_that_would_hit_them(flying):
    swarm, random = scattered("a square", flying), np.random.default_rng(6)
    centres, radii = random.uniform(-8, 8, (12, 3)), random.uniform(0.2, 2, 12)
    future = swarm.positions + np.linspace(0, 1.2, 2000)[:, None, None] * swarm.velocities
    hits = (norm((future[:, :, None] - centres) * (1, flying, 1)) < radii + 0.3).any(axis=(0, 2))
    assert 20 < hits.sum() < len(swarm)
    assert AvoidObstacles(centres, radii, seconds=1.2).force(swarm).any(axis=1).tolist() == hits.tolist()


def test_walls_find_in_the_grid_every_agent_that_would_touch_them():
    swarm, walls = scattered("a square", False), np.random.default_rng(7).uniform(-8, 8, (4, 2, 3)) * (1, 0, 1)
    future = swarm.positions + np.linspace(0, 1, 500)[:, None, None] * swarm.velocities
    way, offsets = walls[:, 1] - walls[:, 0], future[:, :, None] - walls[:, 0]
    shares = np.clip((offsets * way).sum(-1) / norm(way) ** 2, 0, 1)
    touches = (norm(offsets - shares[..., None] * way) < 0.3).any(axis=(0, 2))
    assert 20 < touches.sum() < len(swarm)
    assert AvoidWalls(walls).force(swarm).any(axis=1).tolist() == touches.tolist()


def test_force_and_speed_stay_within_their_limits_and_walkers_keep_their_height():
    swarm = scattered("a square", True)
    swarm.flying, swarm.velocities = np.arange(len(swarm)) % 2, (0, 0, 0)
    heights = swarm.positions[:, 1].copy()
    for _ in range(60):
        before = swarm.velocities.copy()
        swarm.step(0.1, Seek((0, 50, 0), weight=40), Separation(weight=30), Wander())
        assert (norm(swarm.velocities - before) / 0.1 * swarm.mass <= swarm.max_force + 1e-9).all()
        assert swarm.speeds.max() <= 3 + 1e-9
    assert ((swarm.positions[:, 1] != heights) == swarm.flying).all()


class Push(Behaviour):
    def __init__(self, push, **weight):
        super().__init__(**weight)
        self.push = push

    def force(self, swarm):
        return self.push


def test_a_sum_weighs_and_a_priority_rations():
    swarm = Swarm([(0, 0, 0)] * 3, max_force=4)
    east, north = Push((3, 0, 0), weight=[1, 0, 2]), Push((0, 0, 2))
    assert Sum(east, north).force(swarm).tolist() == [[3, 0, 2], [0, 0, 2], [6, 0, 2]]
    assert Priority(east, north).force(swarm) == pytest.approx(np.array([[3, 0, 1], [0, 0, 2], [4, 0, 0]]))


@pytest.mark.parametrize("dt", [1 / 144, 0.1, 1])
def test_arriving_stops_on_the_target_where_seeking_overshoots(dt):
    arriving = trail(Swarm([(0, 0, 0)], max_speed=4, max_force=2), 30 if dt > 0.01 else 12, Arrive((10, 0, 0)), dt=dt)
    assert arriving[:, 0, 0].max() < 10.01
    assert arriving[-1, 0, 0] == pytest.approx(10, abs=0.02)
    assert trail(Swarm([(0, 0, 0)], max_speed=4, max_force=2), 8, Seek((10, 0, 0)), dt=dt)[:, 0, 0].max() > 11


def test_a_pursuer_catches_sooner_than_a_seeker():
    def seconds_to_catch(kind):
        swarm, quarry, motion = Swarm([(0, 0, 0)], max_speed=2), np.array([-8.0, 0, 8]), np.array([1.6, 0, 0])
        for step in range(2000):
            if norm(swarm.positions[0] - quarry) < 0.3:
                return step * 0.05
            swarm.step(0.05, Pursue(quarry, motion) if kind is Pursue else Seek(quarry))
            quarry += motion * 0.05
        raise AssertionError("it never caught up")

    assert seconds_to_catch(Pursue) < 0.8 * seconds_to_catch(Seek)


def test_evading_a_fast_threat_never_runs_toward_it():
    assert Evade((-2, 0, 0), (20, 0, 0)).force(Swarm([(0, 0, 0)]))[0, 0] > 0


def test_wandering_is_smooth_varied_and_repeats_with_its_seed():
    first, again, other = (trail(Swarm(np.zeros((40, 3)), seed=seed), 20, Wander()) for seed in (1, 1, 2))
    assert (first == again).all()
    assert not np.allclose(first, other)
    ways = unit(np.diff(first[40:], axis=0))
    assert (ways[1:] * ways[:-1]).sum(-1).min() > 0.98
    assert (ways[0] * ways[-1]).sum(-1).mean() < 0.5


def test_a_path_is_kept_to_and_stopped_at_its_end():
    path = np.array([(0, 0, 0), (6, 0, 0), (6, 0, 0), (6, 0, 6), (0, 0, 6)])
    swarm = Swarm([(0, 0, 0.3), (1, 0, -3)])
    places = trail(swarm, 25, FollowPath(path, radius=0.5))
    line = np.concatenate([np.linspace(a, b, 200) for a, b in itertools.pairwise(path)])
    assert norm(places[80:, :, None] - line).min(-1).max() < 0.6
    assert norm(places - (6, 0, 3)).min(0).max() < 0.6
    assert norm(swarm.positions - path[-1]).max() < 0.6
    assert swarm.speeds.max() < 0.01


def test_a_figure_of_eight_is_flown_through_its_crossing_lap_after_lap():
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    eight = np.column_stack([8 * np.sin(turns), 3 + np.sin(turns), 4 * np.sin(2 * turns)])
    swarm = Swarm(eight[3:4], flying=True, max_speed=4, max_force=12)
    sides = np.sign(trail(swarm, 50, FollowPath(eight, loop=True))[:, 0, 0])
    assert np.count_nonzero(np.diff(sides)) in (7, 8)  # 200 m, at 49 m a lap


@pytest.mark.parametrize("flying", [False, True])
def test_seekers_go_round_obstacles_even_dead_ahead(flying):
    centres, radii = np.array([(0, 0, 0), (2.5, 0, 4), (-2, 0, 5)]), np.array([1.5, 1, 0.7])
    swarm = Swarm([(x, 0, -8) for x in np.linspace(-3, 3, 13)], flying=flying, max_speed=2.5, max_force=6)
    places = trail(swarm, 20, Priority(AvoidObstacles(centres, radii), Arrive((0, 0, 12))))
    assert (norm(places[:, :, None] - centres) - radii).min() > 0.2
    assert norm(swarm.positions - (0, 0, 12)).max() < 0.1


def test_wanderers_stay_in_a_room_and_keep_moving():
    swarm = Swarm(np.random.default_rng(1).uniform(-3, 3, (60, 3)) * (1, 0, 1), max_speed=2)
    walls = AvoidWalls.around([(-4, 0, -4), (4, 0, -4), (4, 0, 4), (-4, 0, 4)])
    assert abs(trail(swarm, 40, Priority(walls, Wander()))).max() < 3.85
    assert swarm.speeds.mean() > 1


def test_a_doorway_slows_nobody_and_a_wall_can_be_flown_over():
    walls = AvoidWalls([[(-5, 0, 0), (-0.5, 0, 0)], [(0.5, 0, 0), (5, 0, 0)]], top=2)
    swarm = Swarm([(0, 0, -1), (2, 3, -1), (2, 1, -1)], (0, 0, 1.4), flying=[False, True, True])
    assert walls.force(swarm).any(axis=1).tolist() == [False, False, True]


def test_a_flock_forms_from_disorder_without_bunching():
    swarm = scattered("a square", True, 120)
    swarm.max_force = 8
    assert norm(swarm.forward.mean(0)) < 0.2
    trail(swarm, 30, Separation(1.5, weight=2), Alignment(6), Cohesion(6), Wander(weight=0.15))
    gaps = norm(swarm.positions[None] - swarm.positions[:, None]) + 99 * np.eye(120)
    assert norm(swarm.forward.mean(0)) > 0.9
    assert 0.7 < np.median(gaps.min(1)) < 2


def test_a_ring_of_walkers_change_sides_without_meeting():
    turns = np.arange(8) * np.pi / 4
    ring = 6 * np.column_stack([np.sin(turns), 0 * turns, np.cos(turns)])

    def nearest(*avoiding):
        places = trail(Swarm(ring), 20, Priority(*avoiding, Arrive(-ring)))
        assert places[-1] == pytest.approx(-ring, abs=0.05)
        return (norm(places[:, None] - places[:, :, None]) + np.eye(8)).min()

    assert nearest() < 0.1
    assert nearest(AvoidCollisions(), Separation(0.8)) > 0.5


def test_agents_on_one_spot_part():
    swarm = Swarm(np.zeros((6, 3)))
    trail(swarm, 6, Separation(1.0), Brake(weight=0.5))
    assert (norm(swarm.positions[None] - swarm.positions[:, None]) + np.eye(6)).min() > 0.8


def test_the_absent_neither_move_nor_are_noticed_and_nan_is_no_target():
    swarm = Swarm([(0, 0, 0), (0.1, 0, 0), (9, 0, 0)])
    swarm.present = [True, False, True]
    trail(swarm, 1, Separation(), Seek([(np.nan,) * 3, (5, 0, 5), (9, 0, 5)]))
    assert swarm.positions[:2].tolist() == [[0, 0, 0], [0.1, 0, 0]]
    assert swarm.positions[2, 2] > 0.5


def test_a_swarm_of_none_steps():
    swarm, everything = Swarm([]), (Seek((0, 0, 0)), Wander(), Cohesion(), AvoidObstacles([(0, 0, 0)], 1))
    swarm.step(0.1, *everything)
    assert swarm.positions.shape == (0, 3)
    assert len(swarm.strongest_nearby(1, 2)) == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda swarm: Swarm([(0, 0)]), "positions must be a list of points"),
        (lambda swarm: Swarm([(0, np.nan, 0)]), "positions must be from"),
        (lambda swarm: Swarm([(0, 0, 0), (1,)]), "positions must be numbers"),
        (lambda swarm: setattr(swarm, "mass", 0), "mass must be from"),
        (lambda swarm: (swarm.mass.fill(0), swarm.step(0.1)), "mass must be from"),
        (lambda swarm: setattr(swarm, "max_speed", [1, 2, 3]), "each of the 2 agents"),
        (lambda swarm: swarm.step(-1), "dt must be from"),
        (lambda swarm: swarm.step(0.1, Seek), "expected a steering behaviour"),
        (lambda swarm: swarm.step(0.1, Seek("door")), "a target must be numbers"),
        (lambda swarm: swarm.step(0.1, Wander(weight=-1)), "the weight of Wander"),
        (lambda swarm: swarm.step(0.1, Push((np.nan, 0, 0))), "the force of Push"),
        (lambda swarm: swarm.step(0.1, FollowPath([(0, 0, 0)])), "two points or more"),
        (lambda swarm: swarm.step(0.1, AvoidWalls([(0, 0, 0), (1, 0, 0)])), "pairs of points"),
        (lambda swarm: (swarm.positions.fill(np.inf), swarm.step(0.1, Separation())), "positions must be from"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(AltiverseError, match=message):
        mistake(Swarm([(0, 0, 0), (1, 0, 0)]))


def test_flocking_rules_that_share_a_search_give_what_each_gives_alone():
    class Timid(Separation):
        def force(self, swarm):
            return super().force(swarm) / 2

    swarm, random = scattered("a square", True), np.random.default_rng(8)
    some, radii = random.random(len(swarm)) < 0.5, random.uniform(0, 6, len(swarm))
    swarm.present = random.random(len(swarm)) < 0.9
    rules = [
        Separation(2, weight=some),
        Alignment(radii, 200),
        Cohesion(4),
        Timid(3),
        Separation(3, others=[(0, 0, 0)]),
    ]
    rules += [Cohesion(5, among=some), Alignment(2, among=some), rules[0]]
    assert Sum(*rules).force(swarm) == pytest.approx(sum(rule.weighted(swarm) for rule in rules), abs=1e-9)
    with pytest.raises(AltiverseError, match="the force of Push"):
        swarm.step(0.1, Push(np.full((len(swarm), 3), np.nan)))
