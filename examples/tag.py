"""Evolves players of tag by competition alone, plots their progress, and then has avatars play with the champion.

Whoever is "it" runs faster, and after a tag must count to one. It needs DEAP: pip install deap
"""

import argparse
import json
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from altiverse import Avatar, World
from altiverse.actors import Arrive, Behaviour, Crowd, Evade, Pursue, SteeringProgram, Sum, Swarm
from altiverse.figure.look import Look

try:
    from deap import gp
except ImportError:
    sys.exit("This example needs another package: run `pip install deap`")

CHASING, FLEEING, FORCE = 3.6, 2.2, 7.0  # metres a second, and on a mass of 1
REACH, COUNT = 0.9, 1.0  # metres, and seconds
TICK, GAME = 0.1, 15.0  # seconds
POPULATION, BROOD, MOST_NODES = 160, 16, 15
RIVALS = (2, 4, 8, 16, 32, 64)  # each is the best of so many, drawn from the population
SENSES = ("ahead", "right", "distance", "bearing", "going_ahead", "going_right", "speed")
BY_HAND = None  # in place of a program: Pursue and Evade


class Rules:
    """Any number of games at once. Agents 2n and 2n + 1 play each other, and the even ones begin as "it"."""

    def __init__(self, agents: int, reach: float = REACH, count: float = COUNT) -> None:
        self.reach, self.count = reach, count
        self.other = np.arange(agents) ^ 1
        self.it = np.arange(agents) % 2 == 0
        self.counting = np.zeros(agents)

    def referee(self, positions: np.ndarray) -> np.ndarray:
        """Swap roles where someone is tagged, and return each one's top speed."""
        self.counting -= TICK
        tagged = (np.linalg.norm(positions - positions[self.other], axis=1) < self.reach) & (self.counting <= 0)
        self.it ^= tagged
        self.counting[tagged] = self.count
        return np.where(self.it, CHASING * (self.counting <= 0), FLEEING)


class Players(Behaviour):
    """Many programs on one swarm, each with the rows that it plays."""

    def __init__(self, programs: Sequence[SteeringProgram | None], seats: np.ndarray, rules: Rules) -> None:
        super().__init__()
        self.rules = rules
        self.rows = [(program, np.flatnonzero(seats == index)) for index, program in enumerate(programs)]

    def force(self, swarm: Swarm) -> np.ndarray:
        it, there, going = self.rules.it, swarm.positions[self.rules.other], swarm.velocities[self.rules.other]
        body, turns = SteeringProgram(0, there, going, {"it": it}), np.full(len(swarm), np.nan)
        senses = body.sense(swarm)
        for program, rows in self.rows:
            if program is not BY_HAND:
                turns[rows] = program.turns({name: values[rows] for name, values in senses.items()})
        by_hand = np.isnan(turns)
        written = Sum(Pursue(there, going, weight=by_hand & it), Evade(there, going, weight=by_hand & ~it))
        return body.steer(swarm, turns) + written.force(swarm)


def tournament(players: Sequence[Any], rivals: Sequence[Any], seed: int, rounds: int = 1) -> np.ndarray:
    """The share of the time for which each player is not "it" against each rival. Both begin as "it" equally often."""
    pairs = np.array([(a, len(players) + b) for a in range(len(players)) for b in range(len(rivals))])
    seats = np.stack([pairs, pairs[:, ::-1]], axis=1)[:, None].repeat(rounds, axis=1)
    # Every pair has the same starts, so that luck favours nobody.
    chance = np.random.default_rng(seed)
    starts, turns = chance.uniform(-4, 4, (rounds, 1, 2, 3)) * (1, 0, 1), chance.uniform(0, 7, (rounds, 1, 2))
    starts, turns = np.broadcast_to(starts, (*seats.shape, 3)), np.broadcast_to(turns, seats.shape).ravel()
    swarm = Swarm(starts.reshape(-1, 3), np.column_stack([np.sin(turns), 0 * turns, np.cos(turns)]), max_force=FORCE)
    swarm.step(0)
    rules, free = Rules(len(swarm)), np.zeros(len(swarm))
    everyone = Players([*players, *rivals], seats.ravel(), rules)
    for _ in range(ticks := round(GAME / TICK)):
        swarm.max_speed = rules.referee(swarm.positions)
        swarm.step(TICK, everyone)
        free += ~rules.it
    return free[seats.ravel() < len(players)].reshape(len(players), len(rivals), -1).mean(axis=2) / ticks


class Player:
    """A genome for chasing and one for being chased, and how it has lately done."""

    def __init__(self, genomes: list[Any]) -> None:
        self.genomes, self.fitness = genomes, 0.5
        self.program = SteeringProgram(["if", "it", *(tree_of(iter(genome)) for genome in genomes)])


def tree_of(nodes: Iterator[Any]) -> Any:
    node = next(nodes)
    return [node.name, *(tree_of(nodes) for _ in range(node.arity))] if node.arity else node.value


class Evolution:
    """A steady state: each brood plays some of the population, and takes the places of some who have done badly."""

    def __init__(self, seed: int) -> None:
        random.seed(seed)  # which DEAP draws from
        self.parts = gp.PrimitiveSet("tag", len(SENSES))
        self.parts.renameArguments(**{f"ARG{index}": name for index, name in enumerate(SENSES)})
        for name, arguments in {"add": 2, "sub": 2, "mul": 2, "div": 2, "min": 2, "max": 2, "abs": 1, "if": 3}.items():
            self.parts.addPrimitive(None, arguments, name)
        self.parts.addEphemeralConstant("constant", partial(random.uniform, -2, 2))
        self.population = [Player([self._sprout(1, 3), self._sprout(1, 3)]) for _ in range(POPULATION)]
        self.first_generation = [player.program for player in self.population]
        self._assess(self.population)

    def advance(self) -> None:
        brood = [self._child() for _ in range(BROOD)]
        # Old scores were won against weaker players, so the best are tried again.
        self._assess(brood, again=self.best(4))
        for child in brood:
            self.population[min(random.sample(range(POPULATION), 4), key=lambda at: self.population[at].fitness)] = (
                child
            )
        for player in self.population:
            player.fitness -= 0.003

    def best(self, count: int) -> list[Player]:
        return sorted(self.population, key=lambda player: -player.fitness)[:count]

    def champion(self) -> SteeringProgram:
        """The winner of a play-off among the best."""
        best = [player.program for player in self.best(10)]
        return best[tournament(best, best, random.getrandbits(32), 4).mean(axis=1).argmax()]

    def _assess(self, new: list[Player], again: Sequence[Player] = ()) -> None:
        rivals = [self._pick(among).program for among in RIVALS]
        scores = tournament([player.program for player in (*new, *again)], rivals, random.getrandbits(32), 4).mean(1)
        for player, score in zip((*new, *again), scores.tolist(), strict=True):
            player.fitness = score if player in new else (player.fitness + score) / 2

    def _pick(self, among: int) -> Player:
        return max(random.sample(self.population, among), key=lambda player: player.fitness)

    def _sprout(self, shortest: int, tallest: int) -> Any:
        return gp.PrimitiveTree(gp.genHalfAndHalf(self.parts, shortest, tallest))

    def _child(self) -> Player:
        """One of its two genomes is new, and it is no copy of anyone."""
        while True:
            genomes, role = list(self._pick(6).genomes), random.randrange(2)
            genome, _ = gp.cxOnePoint(gp.PrimitiveTree(genomes[role]), gp.PrimitiveTree(self._pick(3).genomes[role]))
            if random.random() < 0.6:
                [genome] = gp.mutUniform(genome, lambda pset, type_: self._sprout(0, 2), self.parts)
            genomes[role] = genome
            if len(genome) <= MOST_NODES and all(genomes != player.genomes for player in self.population):
                return Player(genomes)


def evolve(seed: int, broods: int, progress: Callable[[range], Any]) -> tuple[SteeringProgram, dict[str, Any]]:
    """The yardsticks are only measured against. They play no part in selection."""
    evolution, history = Evolution(seed), []
    for brood in progress(range(broods + 1)):
        if brood:
            evolution.advance()
        if brood % max(broods // 15, 1) == 0:
            rivals = [*evolution.first_generation[:15], BY_HAND]
            shares = tournament([player.program for player in evolution.population[::4]], rivals, seed, 2).mean(axis=0)
            history.append([brood * BROOD, round(shares[:-1].mean(), 3), round(shares[-1], 3)])
    champion = evolution.champion()
    against_first = tournament([champion], evolution.first_generation, seed + 1, 4).mean()
    return champion, {
        "share_not_it_against_first_generation": round(against_first, 3),
        "share_not_it_against_hand_written": round(tournament([champion], [BY_HAND], seed + 1, 200).mean(), 3),
        "programs_bred": broods * BROOD,
        "history": history,
        "champion": champion.tree,
    }


def plot(history: list[list[float]]) -> Any:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    figure = Figure((4.8, 2.7), dpi=100, layout="constrained")
    axes, (bred, first, written) = figure.subplots(), np.transpose(history)
    axes.axhline(50, color="0.8")
    axes.plot(bred, 100 * first, label="against the first generation")
    axes.plot(bred, 100 * written, label="against Pursue and Evade")
    axes.set(xlabel="programs bred", ylabel='% of the time not "it"', title="the population's mean", ylim=(0, 100))
    axes.legend(frameon=False, fontsize=8)
    return Image.frombytes("RGBA", *FigureCanvasAgg(figure).print_to_buffer()[::-1]).convert("RGB")


def start_game(world: World, champion: SteeringProgram) -> list[Avatar]:
    """Two avatars, steered by the champion and drawn back toward the middle of the lawn."""
    players = [world.spawn("Ada", position=(-3, 0, 0), heading=90), world.spawn("Bob", position=(2, 0, 1))]
    players[1].look = Look(frame=0.6, hair="curly", outfit="hoodie", top_colour="#e0a93e")
    rules, was_it = Rules(2, 1.2, 2.5), np.zeros(2, bool)  # bodies take more room, and turn more slowly
    champion.inputs["it"] = rules.it  # which the referee changes in place
    crowd = Crowd(world, players, champion, homeward := Arrive((0, 0, 0)), space=0.9)

    def referee() -> None:
        positions = world.positions(players)
        crowd.speed = rules.referee(positions)
        champion.target, champion.velocity = positions[::-1], world.velocities(players)[::-1]
        homeward.weight = np.clip(np.linalg.norm(positions, axis=1) / 3 - 2, 0, 2) * ~rules.it
        if (rules.it != was_it).any():
            was_it[:] = rules.it
            chaser, runner = players if rules.it[0] else players[::-1]
            chaser.set_mood("confident", target=runner)
            chaser.look_at(runner)
            runner.set_mood("happy")
            runner.look_at(None)
            if world.time > TICK:
                runner.say("You're it!")
                chaser.play("stomp")

    referee()
    world.every(TICK, referee)
    return players


def play(world: World, champion: SteeringProgram) -> None:
    from ursina import DirectionalLight, EditorCamera, Entity, Ursina, Vec3, camera, color, window

    from altiverse.engine import Stage, shadow_shader

    app = Ursina(title="Tag")
    window.color = color.hex("#bcd6ee")
    for stripe in range(-12, 13):  # without them the camera, which follows, would seem to stand still
        green = color.hex(("#5c8448", "#668f50")[stripe % 2])
        Entity(model="plane", x=2 * stripe, scale=(2, 1, 50), color=green, shader=shadow_shader())
    DirectionalLight(shadow_map_resolution=(2048, 2048)).look_at(Vec3(1, -2, 1))
    view = EditorCamera(rotation_x=22, y=1)
    view.target_z = camera.z = -16
    stage, players = Stage(world), start_game(world, champion)

    def follow() -> None:
        view.position += (Vec3(*world.positions(players).mean(axis=0)) + Vec3(0, 1, 0) - view.position) * 0.02

    stage.world.every(1 / 60, follow)
    app.run()


def draw(world: World, champion: SteeringProgram, chart: Any, path: Path) -> None:
    from altiverse.engine import Film
    from altiverse.engine.film import save
    from altiverse.engine.stills import sheet

    players, frames, labels = start_game(world, champion), [chart], ["", "the chase", "a tag", "away again"]
    with Film(world, size=(480, 270), pitch=12) as film:

        def shoot() -> None:
            (x, _, z), middle = np.subtract(*world.positions(players)), world.positions(players).mean(axis=0)
            film.subject = np.add(middle, (0, 1, 0)), max(0.75 * np.hypot(x, z), 2.5)
            film.view = np.degrees(np.arctan2(x, z)) + 70
            frames.append(film.frame())

        film.advance(0.9)
        shoot()
        while not players[0].speech and world.time < 60:
            film.advance(0.1)
        for seconds in (0.2, 2.0):
            film.advance(seconds)
            shoot()
    save([sheet(frames, labels, 2).quantize(255)], path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--broods", type=int, default=100, help=f"how long to evolve, in broods of {BROOD} programs")
    parser.add_argument("--json", action="store_true", help="print what was measured, and open no window")
    parser.add_argument("--load", type=Path, metavar="F", help="play with a champion that was saved")
    parser.add_argument("--picture", type=Path, metavar="F", help="write a PNG instead of opening a window")
    options = parser.parse_args()
    if options.seed < 0 or options.broods < 0 or (options.load and (options.json or options.picture)):
        parser.error("--seed and --broods cannot be negative, and --load goes with neither --json nor --picture")
    if options.json:
        print(json.dumps(evolve(options.seed, options.broods, iter)[1]))
        return
    if options.load:
        champion = SteeringProgram.load(options.load)
    else:
        from rich.progress import track

        champion, measured = evolve(options.seed, options.broods, partial(track, description="Evolving"))
        chart, name = plot(measured["history"]), f"tag-{options.seed}-{options.broods}"
        first, written = (measured[f"share_not_it_against_{each}"] for each in ("first_generation", "hand_written"))
        print(f'Not "it" for {first:.0%} of the time against the first generation, and {written:.0%} against Pursue.')
        if not options.picture:
            champion.save(f"{name}.json")
            chart.save(f"{name}.png")
            print(f"Wrote the champion to {name}.json, and its progress to {name}.png")
    with World(options.seed) as world:
        draw(world, champion, chart, options.picture) if options.picture else play(world, champion)


if __name__ == "__main__":
    main()
