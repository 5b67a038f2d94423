"""Robot soccer: rigid bodies on wheels, steered by the same behaviours as any swarm, with avatars who watch.

Each team has a goalie, a defender, and a forward for each wing. The right mouse button orbits and the wheel zooms.
"""

import argparse
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import NodePath, Quat, Vec3

from altiverse import Avatar, World
from altiverse.actors import Arrive, AvoidCollisions, AvoidWalls, Seek, Separation
from altiverse.engine import ItemPart, shape_mesh, solid
from altiverse.engine.vehicles import Vehicles

TICK = 0.05
LONG, WIDE, MOUTH, CORNER, NET = 7.0, 4.5, 1.5, 1.3, 1.0  # half the pitch and half a goal, in metres; blue plays to +x
BALL = 0.2
TEAMS = {"blue": "#3d7fe0", "red": "#e0503d"}
GOALIE, DEFENDER = 0, 1
HOMES = np.array([(-6.4, 0, 0), (-4.2, 0, 0), (-1.6, 0, 1.8), (-1.6, 0, -1.8)])
# Where each goes for the ball: least and most x, and z, as blue has them.
ZONES = np.array([(-8, -5.4, -2, 2), (-8, -1.5, -5, 5), (-4.5, 8, -1, 5), (-4.5, 8, -5, 1)])
END = [(LONG - CORNER, WIDE), (LONG, WIDE - CORNER), (LONG, MOUTH), (LONG + NET, MOUTH)]
END += [(x, -z) for x, z in reversed(END)]
OUTLINE = np.array([(sign * x, 0, sign * z) for sign in (1, -1) for x, z in END])


def boards() -> list[tuple[np.ndarray, float, float]]:
    """The middle, length and heading of each, just outside the outline."""
    found = []
    for start, end in zip(OUTLINE, np.roll(OUTLINE, -1, axis=0), strict=True):
        (x, _, z), length = end - start, float(np.linalg.norm(end - start))
        found.append(((start + end) / 2 + np.array([-z, 0, x]) * 0.1 / length, length, np.arctan2(x, z)))
    return found


def units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


class Match:
    def __init__(self, seed: int) -> None:
        self.physics, self.random = BulletWorld(), np.random.default_rng(seed)
        self.physics.set_gravity(Vec3(0, -9.81, 0))
        self._add(BulletBoxShape(Vec3(20, 1, 20)), (0, -1, 0))
        for middle, length, heading in boards():
            self._add(BulletBoxShape(Vec3(0.1, 2, length / 2)), middle, heading).node().restitution = 1
        self.ball = self._add(BulletSphereShape(BALL), (0, BALL, 0), mass=0.4)
        ball = self.ball.node()
        ball.restitution, ball.linear_damping, ball.angular_damping, ball.deactivation_enabled = 0.7, 0.3, 0.3, False
        self.side = np.repeat([1, -1], len(HOMES))  # a half turn makes red's view of the pitch blue's
        self.role = np.tile(np.arange(len(HOMES)), 2)
        self.robots = Vehicles(self.physics, HOMES[self.role] * self.side[:, None], seed=seed)
        for node in self.robots.nodes:
            node.node().restitution = 0.8
        self.walls = AvoidWalls.around(OUTLINE)
        self.walls.seconds = 0.3
        self.time, self.goals, self.restarts, self.backed_out = 0.0, dict.fromkeys(TEAMS, 0), 0, 0
        self.on_goal: Callable[[str], None] = lambda team: None
        self.longest_stuck, self._stuck = 0.0, np.zeros(len(self.role))
        self._scored_at: float | None = None
        self._kick_off()

    @property
    def world_position(self) -> tuple[float, float, float]:
        """The ball's, so that an avatar can look at the match."""
        x, y, z = self.ball.get_pos()
        return x, y, z

    def tick(self) -> None:
        robots, ball = self.robots, np.multiply(self.world_position, (1, 0, 1))
        aims, chasing, shooting = self._plan(ball)
        was_backing, self.walls.weight = robots.backing, 0.3 * ~chasing
        robots.step(
            TICK,
            Seek(aims, weight=shooting),
            Arrive(aims, weight=~shooting),
            Separation(1.0, weight=np.where(shooting, 0.05, 0.35)),
            AvoidCollisions(0.8, seconds=0.7, radius=2.5, weight=0.3 * ~shooting),
            self.walls,
        )
        self.time += TICK
        self.backed_out += int((robots.backing & ~was_backing).sum())
        self._time_the_stuck(aims)
        self._referee(ball)

    def _plan(self, ball: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each should go, who goes for the ball, and who is lined up to shoot. All is worked out as for blue."""
        side, role = self.side[:, None], self.role
        here = self.robots.positions * side
        ball = np.clip(ball + np.multiply(self.ball.node().linear_velocity, (0.25, 0, 0.25)), -LONG, LONG) * side
        ball[:, 2] = ball[:, 2].clip(BALL - WIDE, WIDE - BALL)
        gaps, (left, right, near, far) = np.linalg.norm(ball - here, axis=1), ZONES[role].T
        in_zone = (left < ball[:, 0]) & (ball[:, 0] < right) & (near < ball[:, 2]) & (ball[:, 2] < far)
        costs = np.where(in_zone, gaps + 1.5 * (here[:, 0] > ball[:, 0]), np.inf).reshape(2, -1)
        chasing = (costs == costs.min(axis=1, keepdims=True)).ravel() & in_zone & (self._scored_at is None)

        keeper = here[role == GOALIE][::-1].repeat(len(HOMES), axis=0)[:, 2] * -1
        corner = np.column_stack([np.full(len(role), LONG + 0.3), 0 * gaps, -np.sign(keeper) * 0.55 * MOUTH])
        shot = units(corner - ball)
        shot[np.abs(ball[:, 2]) > WIDE - 0.6] = (1, 0, 0)  # nobody can get behind a ball on the boards but along them
        offset = here - ball
        along = (offset * shot).sum(axis=1)
        across = offset - along[:, None] * shot
        shooting = chasing & (along < 0) & (np.linalg.norm(across, axis=1) < 0.2 - 0.45 * along)
        # One who is on the wrong side goes round the ball, and not through it into its own goal.
        behind = ball - 0.9 * shot + units(across) * np.clip(along + 0.6, 0, 0.9)[:, None]

        waiting = HOMES[role] + ball * (0.55, 0, 0.3) * (role > DEFENDER)[:, None]
        goal = np.array([-LONG, 0, 0])
        guarding = goal + units(ball - goal) * np.where(role == GOALIE, 0.8, 3.0)[:, None]
        aims = np.where((role <= DEFENDER)[:, None], guarding, waiting)
        aims = np.where(chasing[:, None], behind, aims).clip((0.45 - LONG, 0, 0.4 - WIDE), (LONG - 0.45, 0, WIDE - 0.4))
        aims = np.where(shooting[:, None], ball - 0.25 * shot * np.minimum(gaps - 0.5, 1)[:, None], aims)
        return aims * side, chasing, shooting

    def _time_the_stuck(self, aims: np.ndarray) -> None:
        """Stuck is wanting to be over a metre away, and staying within 30 cm."""
        here = self.robots.positions
        free = (np.linalg.norm(here - self._spots, axis=1) > 0.3) | (np.linalg.norm(aims - here, axis=1) < 1)
        self._spots[free] = here[free]
        self._stuck = np.where(free, 0, self._stuck + TICK)
        self.longest_stuck = max(self.longest_stuck, self._stuck.max())

    def _referee(self, ball: np.ndarray) -> None:
        if self._scored_at is not None:
            if self.time > self._scored_at + 3:
                self._kick_off()
        elif abs(ball[0]) > LONG + BALL:
            team, self._scored_at = list(TEAMS)[int(ball[0] < 0)], self.time
            self.goals[team] += 1
            self.on_goal(team)
        elif np.linalg.norm(ball - self._lay[0]) > 1:
            self._lay = ball, self.time
        elif self.time > self._lay[1] + 8:  # a dead ball
            self.restarts += 1
            self._drop_ball(1.0)

    def _kick_off(self) -> None:
        for index, (role, side) in enumerate(zip(self.role, self.side, strict=True)):
            self.robots.put(index, HOMES[role] * side + self.random.uniform(-0.2, 0.2, 3) * (1, 0, 1), 90 * side)
        self._spots, self._scored_at = self.robots.positions, None
        self._drop_ball(0.5)

    def _drop_ball(self, height: float) -> None:
        self.ball.set_pos(0, height, self.random.uniform(-1, 1))
        self.ball.node().linear_velocity = self.ball.node().angular_velocity = Vec3(0)
        self._lay = np.zeros(3), self.time

    def _add(self, shape: Any, place: Any, heading: float = 0, mass: float = 0) -> NodePath:
        node = NodePath(BulletRigidBodyNode("part"))
        node.node().add_shape(shape)
        node.node().mass = mass
        node.set_pos_quat(Vec3(*place), Quat(np.cos(heading / 2), 0, np.sin(heading / 2), 0))
        self.physics.attach(node.node())
        return node


def invite_fans(world: World, match: Match) -> dict[str, list[Avatar]]:
    fans: dict[str, list[Avatar]] = {}
    for (team, colour), side in zip(TEAMS.items(), (-1, 1), strict=True):
        places = [(side * (0.9 + 1.1 * index), 0, WIDE + 0.9 + 0.3 * (index % 2)) for index in range(4)]
        fans[team] = [world.spawn(f"{team} fan", position=place, heading=180) for place in places]
        for fan in fans[team]:
            fan.look = replace(fan.look, top_colour=colour)
            fan.set_mood("curious", 0.4)
            fan.look_at(match)

    def react(scorers: str) -> None:
        for team, avatars in fans.items():
            glad = team == scorers
            gestures = (
                ("cheer", "fist_pump", "celebrate", "clap") if glad else ("facepalm", "hang_head", "sigh", "stomp")
            )
            for fan, gesture in zip(avatars, np.roll(gestures, sum(match.goals.values())), strict=True):
                fan.induce("happy" if glad else "sad", hold=4, decay=3)
                fan.play(str(gesture))
            avatars[1].say("Goal!" if glad else "Oh, no.")

    match.on_goal = react
    world.every(TICK, match.tick)
    return fans


def decorate(match: Match, scene: Any) -> Callable[..., None]:
    """Draw the pitch. The function returned moves the robots and the ball."""
    white, parts = "#f4f4ee", [ItemPart("torus", (2.6, 0.01, 2.6), (0, 0.012, 0), colour="#f4f4ee")]
    for stripe, x in enumerate(np.arange(-LONG - NET, LONG + NET) + 0.5):
        parts.append(ItemPart("box", (1, 0.02, 2 * WIDE + 0.4), (x, 0, 0), colour=("#5c9c52", "#67a85b")[stripe % 2]))
    for x, width in ((0, 2 * WIDE), (-LONG, 2 * MOUTH), (LONG, 2 * MOUTH)):
        parts.append(ItemPart("box", (0.06, 0.024, width), (x, 0, 0), colour=white))
    for (x, _, z), length, heading in boards():
        colour = list(TEAMS.values())[int(x > 0)] if abs(x) > LONG + 0.2 else white
        parts.append(ItemPart("box", (0.2, 0.4, length + 0.1), (x, 0.2, z), (0, np.degrees(heading), 0), colour))
    for x in (-LONG - 0.1, LONG + 0.1):
        parts += [ItemPart("box", (0.1, 1.1, 0.1), (x, 0.55, z), colour=white) for z in (-MOUTH - 0.1, MOUTH + 0.1)]
        parts.append(ItemPart("box", (0.1, 0.1, 2 * MOUTH + 0.3), (x, 1.1, 0), colour=white))
    solid(shape_mesh(parts)).reparent_to(scene)

    def robot(colour: str, is_goalie: bool) -> Any:
        return [
            ItemPart("box", (0.5, 0.24, 0.64), (0, 0.02, -0.02), colour=colour, gloss=0.5),
            ItemPart("box", (0.6, 0.16, 0.07), (0, -0.04, 0.32), colour="#d9dde2"),
            ItemPart("cylinder", (0.34, 0.07, 0.34), (0.28, 0, 0), (0, 0, 90), "#23252b", mirror=True),
            ItemPart("sphere", (0.34, 0.3, 0.34), (0, 0.15, 0), colour="#f2c744" if is_goalie else white, gloss=0.6),
            ItemPart("sphere", (0.07, 0.07, 0.07), (0.06, 0.21, 0.13), colour="#23252b", mirror=True),
        ]

    patches = [(0.24, 0.24, 0.412), (0.24, 0.412, 0.24), (0.412, 0.24, 0.24)]
    ball = [
        ItemPart("sphere", (2 * BALL,) * 3, colour=white),
        *(ItemPart("sphere", p, colour="#23252b") for p in patches),
    ]
    models = [ball, *(robot(colour, role == GOALIE) for colour in TEAMS.values() for role in range(len(HOMES)))]
    shown = [solid(shape_mesh(parts)).copy_to(scene) for parts in models]

    def move(share: float = 1.0) -> None:
        for node, body in zip(shown, (match.ball, *match.robots.nodes), strict=True):
            turn = body.get_quat() * np.copysign(share, body.get_quat().dot(node.get_quat())) + node.get_quat() * (
                1 - share
            )
            turn = Quat(turn)
            turn.normalize()
            node.set_pos_quat(node.get_pos() + (body.get_pos() - node.get_pos()) * share, turn)

    move()
    return move


def play(world: World, match: Match) -> None:
    from ursina import DirectionalLight, EditorCamera, Entity, Ursina, camera, color, window

    from altiverse.engine import PlainText, Stage, shadow_shader

    app = Ursina(title="Robot soccer")
    window.color = color.hex("#bcd6ee")
    Entity(model="plane", scale=30, color=color.hex("#a9a598"), shader=shadow_shader())
    DirectionalLight(shadow_map_resolution=(2048, 2048)).look_at(Vec3(1, -2, 1))
    EditorCamera(rotation_x=32).target_z = camera.z = -27
    score, stage = PlainText("Blue 0, Red 0", ink=(40, 40, 50), position=(-0.08, 0.47)), Stage(world)
    invite_fans(world, match)
    move = decorate(match, stage.lit)
    world.every(1 / 60, lambda: move(0.4))  # it eases, since the match moves only 20 times a second
    world.every(0.5, lambda: setattr(score, "text", "Blue {blue}, Red {red}".format(**match.goals)))
    app.run()


def draw(world: World, match: Match, path: str) -> None:
    from altiverse.engine import Film
    from altiverse.engine.film import save
    from altiverse.engine.stills import sheet

    invite_fans(world, match)
    with Film(world, view="back", size=(480, 320), pitch=35, marks=False) as film:
        move, frames = decorate(match, film.scene), []
        film.advance(3)
        move()
        film.subject = (0, 0.5, 0.3), 12.2
        frames.append(film.frame())
        while not any(match.goals.values()) and world.time < 300:
            world.step(0.25)
        film.advance(1.0)
        move()
        film.subject, film.pitch = ((0, 0.7, WIDE), 6.4), 14
        frames.append(film.frame())
    save([sheet(frames, ["play", f"a goal, after {world.time:.0f} s"], 2).quantize(255)], path)


def measure(match: Match, seconds: float) -> dict[str, Any]:
    for _ in range(round(seconds / TICK)):
        match.tick()
    return {
        "goals": match.goals,
        "seconds": seconds,
        "longest_stuck_seconds": round(match.longest_stuck, 2),
        "times_backed_out": match.backed_out,
        "dead_balls": match.restarts,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", action="store_true", help="play a match with no window, and print what was measured")
    parser.add_argument("--seconds", type=float, default=300, help="how long that match lasts")
    parser.add_argument("--picture", metavar="F", help="write a PNG instead of opening a window")
    options = parser.parse_args()
    if options.seed < 0 or not 0 <= options.seconds < np.inf:
        parser.error("--seed and --seconds cannot be negative")
    if options.json:
        print(json.dumps(measure(Match(options.seed), options.seconds)))
    else:
        with World(options.seed) as ground:
            draw(ground, Match(options.seed), options.picture) if options.picture else play(ground, Match(options.seed))
