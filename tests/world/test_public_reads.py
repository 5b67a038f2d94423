import numpy as np

from altiverse import World


def test_a_world_says_what_it_holds_and_how_it_was_made():
    world, other = World(seed=7), World()
    ada, bob = world.spawn("Ada"), world.spawn("Bob", autonomous=False)
    stranger, cup = other.spawn("Ada"), world.add_item("cup")
    assert (world.seed, ada.autonomous, bob.autonomous, ada.model) == (7, True, False, "default")
    world.remove(bob)
    assert [thing in world for thing in (ada, cup, bob, stranger, "Ada")] == [True, True, False, False, False]


def test_obstacles_can_be_read_back():
    obstacles = World().obstacles
    obstacles.add_box((2, 0, 0), (2, 1, 4), heading=90)
    obstacles.add_circle((0, 5), 0.5)
    assert {(x, z) for x, _, z in np.round(obstacles.walls, 6).reshape(-1, 3)} == {(0, -1), (0, 1), (4, -1), (4, 1)}
    assert [array.tolist() for array in obstacles.circles] == [[[0, 0, 5]], [0.5]]
    assert obstacles.between((3.5, -3), (3.5, 0, 3)) == [(2, 0)]
    assert obstacles.between((-1, 2), (5, 2)) == []
