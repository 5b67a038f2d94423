"""Steering by programs, steering of rigid bodies, and the two examples that are built on them."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from panda3d.bullet import BulletBoxShape, BulletPlaneShape, BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath

from altiverse import AltiverseError, Spoke, World
from altiverse.actors import Arrive, Seek, SteeringProgram, Swarm
from altiverse.engine.vehicles import Vehicles

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_turning_by_the_bearing_is_seeking(tmp_path):
    SteeringProgram(["div", ["mul", "bearing", "k"], ["abs", ["sub", 0, "k"]]]).save(tmp_path / "p.json")
    targets = np.random.default_rng(1).uniform(-9, 9, (20, 3)) * (1, 0, 1)
    targets[0] = np.nan
    program, swarm = SteeringProgram.load(tmp_path / "p.json", targets), Swarm(np.zeros((20, 3)), (0.3, 0, -0.5))
    program.inputs["k"] = 3
    assert program.force(swarm) == pytest.approx(Seek(targets).force(swarm), abs=1e-6)
    assert program.leads(swarm).tolist() == [False] + [True] * 19


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (["eval", 1], "no function"),
        (["add", 1], "takes 2"),
        ([], "number"),
        (["abs", None], "number"),
        ("ahed", "ahead"),
    ],
)
def test_a_bad_tree_is_named(tree, words):
    with pytest.raises(AltiverseError, match=words):
        Swarm([(0, 0, 0)]).step(0.1, SteeringProgram(tree, (1, 0, 0)))


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "tree": 1}', '{"format": 1, "tree": ' + '["abs", ' * 5000])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(AltiverseError, match=r"cannot read .*p\.json"):
        SteeringProgram.load(tmp_path / "p.json")


def test_a_program_needs_a_target_only_if_it_senses_one(tmp_path):
    SteeringProgram(["mul", "lean", np.int64(2)]).save(tmp_path / "p.json")
    program, swarm = SteeringProgram.load(tmp_path / "p.json"), Swarm(np.zeros((2, 3)))
    program.inputs["lean"] = [-0.3, 0.3]
    swarm.step(0.1, program)
    assert np.sign(swarm.velocities[:, 0]).tolist() == [-1, 1] and program.leads(swarm).all()
    assert not SteeringProgram(["abs", "bearing"]).force(swarm).any()


def carts(**settings):
    physics, floor = BulletWorld(), BulletRigidBodyNode("floor")
    physics.set_gravity(0, -9.81, 0)
    floor.add_shape(BulletPlaneShape((0, 1, 0), 0))
    physics.attach(floor)
    return Vehicles(physics, [(0, 0, 0)], **settings)


@pytest.mark.parametrize("grip", [0.2, 0.8])
def test_a_vehicle_arrives_within_its_grip_and_its_turn(grip):
    cart, speeds, headings = carts(grip=grip, max_turn=90), [], []
    for _ in range(300):
        cart.step(0.05, Arrive((4, 0, -4)))
        speeds.append(cart.swarm.speeds[0])
        headings.append(cart.headings[0])
    assert cart.positions[0] == pytest.approx((4, 0, -4), abs=0.2) and speeds[-1] < 0.1
    assert 0.3 * grip * 9.81 < np.abs(np.diff(speeds)).max() / 0.05 < (grip + 0.05) * 9.81
    assert 60 < np.abs(np.diff(np.unwrap(headings, period=360))).max() / 0.05 < 100


def test_a_wedged_vehicle_backs_out():
    cart, wall, depths = carts(), NodePath(BulletRigidBodyNode("wall")), []
    wall.node().add_shape(BulletBoxShape((9, 1, 0.5)))
    wall.set_pos(0, 0, 1.5)
    cart.physics.attach(wall.node())
    for _ in range(60):
        cart.step(0.05, Seek((0, 0, 9)))
        depths.append(cart.positions[0, 2])
    met = int(np.argmax(np.array(depths) > 0.6))
    assert max(depths) < 0.7 and met and min(depths[met:]) < 0.3


def measured(example, *options):
    command = [sys.executable, EXAMPLES / example, "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_soccer_has_goals_and_fans_and_repeats():
    soccer = runpy.run_path(str(EXAMPLES / "soccer.py"))
    world, match, said = World(), soccer["Match"](2), []
    soccer["invite_fans"](world, match)
    world.on(Spoke, lambda event: said.append(event.text))
    while not said and world.time < 150:
        world.step(1)
    assert sorted(said) == ["Goal!", "Oh, no."] and match.longest_stuck < 5
    again = measured("soccer.py", "--seed", "2", "--seconds", str(world.time))
    assert again["goals"] == match.goals and again["times_backed_out"] == match.backed_out


def test_tag_evolves_a_champion_that_steers_a_crowd():
    pytest.importorskip("deap")
    tag, result = runpy.run_path(str(EXAMPLES / "tag.py")), measured("tag.py", "--seed", "1", "--broods", "1")
    assert result["share_not_it_against_first_generation"] > 0.75
    assert result["history"][0][1] == pytest.approx(0.5, abs=0.1)  # the first generation against itself
    assert tag["evolve"](1, 1, iter)[1] == result
    world, said = World(), []
    tag["start_game"](world, SteeringProgram(result["champion"]))
    world.on(Spoke, lambda event: said.append(event.avatar.name))
    world.step(40)
    assert said[:2] == ["Ada", "Bob"]
