"""Pigeons that feed, edge away from a walker, scatter before a runner, wheel round together, and land again.

W, A, S and D walk, and Shift runs. The birds are a bare `Swarm`, not avatars: what each is doing only changes the
weights of its behaviours. `--picture F` draws four moments to a file, with no window.
"""

import argparse
from typing import Any

import numpy as np
from panda3d.core import SwitchNode

from altiverse import Avatar, World
from altiverse.actors import (
    Alignment,
    Arrive,
    AvoidObstacles,
    Cohesion,
    Evade,
    FollowPath,
    Priority,
    Separation,
    Sum,
    Swarm,
)
from altiverse.engine import ItemPart, ShapeMesh, shape_mesh, solid

FEEDING, FLYING, LANDING = range(3)
TICK = 1 / 60
CRUMBS = np.array([(0.0, 0, 0), (-6.0, 0, 4.0)])
TREE = (4.5, 2.9, 6.0)
CIRCUIT = [
    (6.5 * np.sin(turn) - 2, 3.2 + 0.6 * np.sin(2 * turn), 6.5 * np.cos(turn) + 3) for turn in np.arange(12) / 1.91
]


class Pigeons:
    def __init__(self, world: World, intruder: Avatar, count: int) -> None:
        self.world, self.intruder, self.random = world, intruder, np.random.default_rng(1)
        self.site = CRUMBS[0]
        self.spots = self._near_crumbs(count)  # where each is walking to, or will land
        self.birds = Swarm(self.spots, radius=0.15, response=0.2, seed=1)
        self.state = np.full(count, FEEDING)
        self.since = np.full(count, -10.0)  # when each last took off, or landed
        self.stamina = self.random.uniform(5.0, 6.5, count)
        world.every(TICK, self._tick)

    def _near_crumbs(self, count: int) -> np.ndarray:
        return self.site + self.random.normal(0, (1.2, 0, 1.2), (count, 3))

    def _tick(self) -> None:
        self._decide()
        birds, (feeding, flying, landing) = self.birds, self.state == np.arange(3)[:, None]
        fresh = flying & (self.world.time - self.since < 0.7)
        birds.flying, birds.max_force = ~feeding, np.where(feeding, 5.0, 14.0)
        birds.max_speed = np.where(feeding, np.where(self._gaps() < 1.8, 1.3, 0.4), 5.5)
        # A landing bird aims above its spot until it is nearly there, and so comes down and not in along the ground.
        aims = self.spots.copy()
        aims[:, 1] = 0.25 * np.linalg.norm((self.spots - birds.positions)[:, ::2], axis=1) - 0.2
        aims[fresh] = birds.positions[fresh] + (0, 10, 0)
        birds.step(
            TICK,
            Priority(
                AvoidObstacles([TREE], 1.6, seconds=0.6, weight=~feeding),
                Separation(np.where(flying, 0.8, 0.42)),
                Sum(
                    Evade(self.intruder, within=np.where(feeding, 1.8, 4.0), horizon=0.5, weight=2.0 * feeding + fresh),
                    Arrive(aims, within=0.05, weight=feeding | landing | fresh),
                    FollowPath(CIRCUIT, radius=1.0, loop=True, weight=flying & ~fresh),
                    Alignment(2.0, view=270, among=flying, weight=0.6 * flying),
                    Cohesion(3.0, view=270, among=flying, weight=0.6 * flying),
                ),
            ),
        )
        birds.positions[:, 1] = birds.positions[:, 1].clip(0)

    def _gaps(self) -> np.ndarray:
        return np.linalg.norm(self.birds.positions - self.intruder.position, axis=1)

    def _decide(self) -> None:
        birds, state, now = self.birds, self.state, self.world.time
        age, chance = now - self.since, self.random.random(len(birds))
        threatened = self._gaps() < 0.4 + 0.45 * np.linalg.norm(self.intruder.velocity)
        alarmed = birds.strongest_nearby((state == FLYING) & (age < 0.4), 1.0) >= 0
        off = (state != FLYING) & (threatened | (alarmed & (chance < 7 * TICK)))
        if off.any() and not (state == FLYING).any():
            self.site = max(CRUMBS, key=lambda site: np.linalg.norm(site - self.intruder.position))
        tired = (state == FLYING) & (age > self.stamina)
        down = (state == LANDING) & (birds.positions[:, 1] < 0.02) & ~off
        restless = tired | ((state == FEEDING) & (chance > 1 - TICK / 8))
        self.spots[restless] = self._near_crumbs(np.count_nonzero(restless))
        self.spots[down] = birds.positions[down]
        birds.velocities[off, 1] = 2.5
        birds.positions[down, 1] = 0
        state[off], state[tired], state[down], self.since[off | down] = FLYING, LANDING, FEEDING, now


PLUMAGES = [("#7f8aa0", "#a9b2c4", "#3f7d6e")] * 3 + [
    ("#565c6e", "#6f778a", "#6b4f86"),
    ("#d9d2c8", "#f1ece4", "#b08a6c"),
]
STEPS, PECKS, BEATS = 4, 4, 8  # how many models of each


def pigeon(plumage: tuple[str, str, str], stride: float = 0, peck: float = 0, beat: float | None = None) -> ShapeMesh:
    """One pose, 33 cm long and facing +z. `beat` is the phase of the wings in flight, in radians."""
    grey, pale, sheen, dark, pink = *plumage, "#33363f", "#d9737a"
    head = shape_mesh(
        [
            ItemPart("capsule", (0.062, 0.115, 0.066), (0, 0.025, -0.004), (10, 0, 0), sheen, gloss=0.7),
            ItemPart("sphere", (0.054, 0.054, 0.06), (0, 0.08, 0.012), colour=grey),
            ItemPart("cone", (0.015, 0.032, 0.015), (0, 0.074, 0.053), (102, 0, 0), dark),
            ItemPart("sphere", (0.011, 0.011, 0.011), (0.023, 0.087, 0.022), colour="#f08a24", mirror=True),
        ]
    )
    trunk = [
        ItemPart("sphere", (0.115, 0.115, 0.2), colour=grey),
        ItemPart("sphere", (0.06 if beat is None else 0.12, 0.018, 0.17), (0, 0.005, -0.125), colour=grey),
        ItemPart("sphere", (0.055 if beat is None else 0.11, 0.02, 0.05), (0, 0.005, -0.19), colour=dark),
    ]
    if beat is None:
        trunk += [
            ItemPart("sphere", (0.05, 0.085, 0.2), (0.037, 0.015, -0.035), (0, 9, -22), pale, mirror=True),
            ItemPart("sphere", (0.04, 0.07, 0.02), (0.04, 0.016, -0.06), (0, 9, -22), dark, mirror=True),
            ItemPart("sphere", (0.022, 0.03, 0.09), (0.018, 0.024, -0.125), (0, 12, 0), dark, mirror=True),
        ]
        head = head.moved((0, 0.03, 0.068 + 0.012 * stride), (25 + 45 * peck - 8 * stride, 0, 0))
        body = shape_mesh([*trunk, head]).moved((0, 0.105, 0), (-20 + 45 * peck, 0, 0))
        leg = shape_mesh([ItemPart("box", (0.008, 0.06, 0.008), (0, -0.03, 0), colour=pink)])
        leg = shape_mesh([leg, ItemPart("box", (0.026, 0.005, 0.036), (0, -0.06, 0.008), colour=pink)])
        return shape_mesh(
            [body, *(leg.moved((0.022 * side, 0.063, 0), (25 * stride * side, 0, 0)) for side in (-1, 1))]
        )
    feathers = [ItemPart("sphere", (0.21, 0.012, 0.1), (0.065, 0, -0.015), (0, 14, 0), grey)]
    feathers += [ItemPart("sphere", (0.1, 0.013, 0.055), (0.135, 0, -0.036), (0, 24, 0), dark)]
    hand = shape_mesh(feathers).moved((0.12, 0, 0), (0, 0, -28 * np.sin(beat - 1.0)))  # the tip trails the shoulder
    arm = shape_mesh([ItemPart("sphere", (0.2, 0.02, 0.125), (0.07, 0, 0), colour=pale)])
    wing = shape_mesh([arm, hand]).moved((0.03, 0.03, 0.02), (0, 0, -12 - 48 * np.sin(beat)))
    head = head.moved((0, 0.012, 0.07), (58, 0, 0))
    return shape_mesh([*trunk, head, wing, wing.reflected()]).moved((0, 0.105 - 0.012 * np.sin(beat), 0), (-8, 0, 0))


class Park:
    """Draws the tree, the crumbs, and each bird as one page of a flip book."""

    def __init__(self, pigeons: Pigeons, scene: Any) -> None:
        self.pigeons, random = pigeons, np.random.default_rng(2)
        parts = [ItemPart("cylinder", (0.3, 2.4, 0.3), (TREE[0], 1.2, TREE[2]), colour="#7a5a3e")]
        for offset in random.normal(0, 0.42, (9, 3)):
            parts.append(ItemPart("sphere", (1.7, 1.4, 1.7), tuple(TREE + offset), colour="#5f9552"))
        for place in CRUMBS.repeat(70, axis=0) + random.normal(0, (1.1, 0, 1.1), (140, 3)):
            parts.append(ItemPart("box", (0.025, 0.025, 0.025), tuple(place), (0, 900 * place[0], 0), "#d9a75a"))
        solid(shape_mesh(parts)).reparent_to(scene)
        pages = [{"stride": stride} for stride in (0, 1, 0, -1)] + [{"peck": peck} for peck in (0.3, 0.7, 1, 0.7)]
        pages += [{"beat": 2 * np.pi * page / BEATS} for page in range(BEATS)]
        books = {plumage: [solid(pigeon(plumage, **page)) for page in pages] for plumage in set(PLUMAGES)}
        self.nodes = [scene.attach_new_node(SwitchNode("pigeon")) for _ in range(len(pigeons.birds))]
        for index, node in enumerate(self.nodes):
            for page in books[PLUMAGES[index % len(PLUMAGES)]]:
                page.instance_to(node)
        self.phases = random.random(len(self.nodes)) * 10

    def draw(self, *_: object) -> None:
        birds, state, clock = self.pigeons.birds, self.pigeons.state, self.pigeons.world.time + self.phases
        pecking = np.where(clock % 1.3 < 0.9, STEPS + clock * 9 % PECKS, 0)
        afoot = np.where(birds.speeds > 0.1, clock * 12 % STEPS, pecking)
        gliding = (state == LANDING) & (birds.speeds > 3)
        pages = np.where(state == FEEDING, afoot, STEPS + PECKS + np.where(gliding, 1, clock * 7 * BEATS % BEATS))
        # Nose up to climb, and to brake for a landing.
        pitches = np.where(state == LANDING, 8 * (4 - birds.speeds), 40 * birds.forward[:, 1]) * (state != FEEDING)
        for node, place, heading, pitch, page in zip(
            self.nodes, birds.positions.tolist(), birds.headings, pitches, pages, strict=True
        ):
            node.set_pos_hpr(*place, -heading, pitch, 0)
            node.node().set_visible_child(int(page))


def play(world: World, pigeons: Pigeons) -> None:
    from ursina import DirectionalLight, Entity, Ursina, Vec3, camera, color, window

    from altiverse.engine import PlainText, PlayerController, Stage, shadow_shader

    app = Ursina(title="Pigeons")
    window.color = color.hex("#bcd6ee")
    Entity(model="plane", scale=36, color=color.hex("#858076"), shader=shadow_shader())
    DirectionalLight(shadow_map_resolution=(2048, 2048)).look_at(Vec3(1, -2, 1))
    PlainText("WASD: walk   Shift: run", ink=(40, 40, 50), position=window.top_left + Vec3(0.02, -0.02, 0).xy)
    stage = Stage(world)
    PlayerController(stage, pigeons.intruder, distance=4.5)
    camera.fov = 65
    stage.after_step.append(Park(pigeons, stage.lit).draw)
    app.run()


def draw(world: World, pigeons: Pigeons, path: str) -> None:
    from altiverse.engine import Film
    from altiverse.engine.film import save
    from altiverse.engine.stills import sheet

    frames, labels = [], []

    def shoot(label: str, centre: Any, span: float, pitch: float) -> None:
        park.draw()
        film.subject, film.pitch = (centre, span), pitch
        frames.append(film.frame())
        labels.append(label)
        print(f"{label}: {np.count_nonzero(pigeons.state != FEEDING)} of {len(pigeons.birds)} in the air")

    with Film(world, view=160, size=(480, 270), marks=False) as film:
        park = Park(pigeons, film.scene)
        film.advance(1.5)
        shoot("feeding", (0, 0.15, 0), 1.3, 17)
        pigeons.intruder.walk_to((1.5, 0, -0.5), speed=4)
        film.advance(1.05)
        shoot("scattering", (-0.8, 1.05, -0.5), 3.2, 9)
        film.advance(3.8)
        shoot("wheeling", pigeons.birds.positions.mean(axis=0) * (1, 0.8, 1), 5.5, 9)
        while np.mean(pigeons.state == FEEDING) < 0.35 and world.time < 30:
            film.advance(0.1)
        shoot("landing", np.add(pigeons.site, (0, 0.5, 0)), 2.4, 12)
    save([sheet(frames, labels, 2).quantize(255)], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", metavar="F", help="write a PNG instead of opening a window")
    parser.add_argument("--count", type=int, default=70, help="how many birds")
    options = parser.parse_args()
    with World(seed=1) as park:
        flock = Pigeons(park, park.spawn("You", position=(-4.5, 0, -2.5), heading=60), options.count)
        draw(park, flock, options.picture) if options.picture else play(park, flock)
