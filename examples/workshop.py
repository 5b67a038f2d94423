"""Walter has two goals: to sand a board and to paint himself. Nobody has told him how, or in what order.

Walk up to a tool, take it with E and put it down elsewhere with Q, or click it to whisk it to another bench. He goes
after it, and is crosser each time. `--picture F` draws the job to a file, with no window.
"""

import argparse
from pathlib import Path

import msgspec

from altiverse import Avatar, Item, Marker, World
from altiverse.actors import GoalActor

PACK = Path(__file__).with_name("workshop")
BENCHES = [((-2.0, 0, 1.1), 150), ((0, 0, 1.7), 180), ((2.0, 0, 1.1), 210)]
SPOTS = [(-2.2, 0.86, 0.85), (1.7, 0.86, 1.15), (2.2, 0.86, 0.85), (-1.65, 0.86, 1.17), (-0.4, 0.86, 1.6)]
PAINT = "#2f6fe0"


def set_up(world: World, player: Avatar) -> GoalActor:
    for position, heading in BENCHES:
        world.add_item("bench", position, heading=heading)
    things = {"player": player, "vise": world.add_item("vise", (0.25, 0.86, 1.58), heading=180)}
    for kind, spot in zip(("sander", "board", "sprayer"), SPOTS, strict=False):
        things[kind], things[f"{kind}_home"] = world.add_item(kind, spot, heading=180), spot
    walter = world.spawn("Walter", position=(0, 0, -0.6), look="walter")

    def paint(marker: Marker) -> None:
        if marker.avatar is walter and marker.gesture == "spray_self":
            walter.look = msgspec.structs.replace(walter.look, **{f"{marker.name}_colour": PAINT})

    world.on(Marker, paint)
    return GoalActor(world, walter, PACK / "goals/sand_and_paint.yaml", things | {"open_floor": (0, 0, -0.2)})


def whisk_away(world: World, tool: Item) -> None:
    """Put a tool on the free spot that is furthest from it."""
    if tool.holder is None and tool.definition.portable:
        free = [spot for spot in SPOTS if all(item.position != spot for item in world.items)]
        tool.position = max(free, key=lambda spot: abs(spot[0] - tool.position[0]))


def play(world: World) -> None:
    from ursina import DirectionalLight, Entity, Ursina, Vec3, camera, color, window

    from altiverse.engine import PlainText, PlayerController, Stage, shadow_shader

    app = Ursina(title="Workshop")
    window.color = color.hex("#d1deeb")
    Entity(model="plane", scale=14, color=color.hex("#80796e"), shader=shadow_shader())
    DirectionalLight(shadow_map_resolution=(2048, 2048)).look_at(Vec3(1, -2, 1))
    stage, player = Stage(world), world.spawn("You", position=(1.2, 0, -1.6))
    actor = set_up(world, player)
    PlayerController(stage, player, distance=4.5).pitch = 20
    camera.fov = 65
    label = PlainText("", ink=(40, 40, 50), position=window.top_left + Vec3(0.02, -0.02, 0).xy)

    def show() -> None:
        doing = ", ".join(actor.running) or ("done" if actor.satisfied else "thinking")
        label.text = f"WASD: walk   E: take   Q: put down   click: move a tool\nWalter: {doing}"

    def click(key: str) -> None:
        if key == "left mouse down" and isinstance(stage.hovered, Item):
            whisk_away(world, stage.hovered)

    world.every(0.2, show)
    Entity(input=click)
    app.run()


def draw(world: World, path: str) -> None:
    """Six moments of a run in which the sander is moved three times."""
    from altiverse.engine import Film
    from altiverse.engine.film import save
    from altiverse.engine.stills import sheet

    actor = set_up(world, world.spawn("You", position=(-3, 0, -9)))
    walter, sander, frames, labels = actor.avatar, actor.things["sander"], [], []

    def wait_for(skill: str, seconds: float) -> None:
        while skill not in actor.running:
            if world.time > 180:
                raise SystemExit(f"Walter never came to {skill}")
            world.step(0.05)
        film.advance(seconds - 0.5)
        film.frame()  # an item eases into a hand from the frame in which it is first drawn there
        film.advance(0.5)

    def shoot(label: str, turn: float) -> None:
        x, _, z = walter.position
        film.subject = (x, 1.05, z), 2.0
        frames.append(film.frame(turn - walter.heading))
        labels.append(f"{world.time:.0f} s: {label}")

    with Film(world, size=(300, 300), pitch=16, marks=False) as film:
        for _ in range(3):
            wait_for("pick-up-sander", 2.0)
            whisk_away(world, sander)
        film.advance(1.0)
        shoot(f"sander moved again, anger {actor.annoyance:.1f}", 25)
        for skill, seconds, turn in [("pick-up-board", 3, 70), ("sand-board-in-hand", 3.5, 25)]:
            wait_for(skill, seconds)
            shoot(skill, turn)
        for skill, seconds, turn in [("place-board-in-vise", 3.1, -80), ("spray-paint-self", 3.6, -35)]:
            wait_for(skill, seconds)
            shoot(skill, turn)
        film.advance(4)
        shoot("both goals met" if actor.satisfied else "not done yet", 20)
    save([sheet(frames, labels, 3).quantize(255)], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", metavar="F", help="write a PNG instead of opening a window")
    picture = parser.parse_args().picture
    with World(seed=1, content=PACK) as workshop:
        draw(workshop, picture) if picture else play(workshop)
