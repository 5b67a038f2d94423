"""Altiverse added to a game that already has its own player: a box that moves by its own rules.

W, A, S and D run. A click or the space bar swings the sword, while running too.
"""

from pathlib import Path

from ursina import DirectionalLight, Entity, Sky, Text, Ursina, Vec3, camera, color, held_keys, time, window

from altiverse import Marker, World
from altiverse.engine import Stage, shadow_shader

# The game as it was.
app = Ursina()
Entity(model="plane", scale=24, texture="grass", shader=shadow_shader())
DirectionalLight(shadow_map_resolution=(2048, 2048)).look_at(Vec3(1, -2, 1))
Sky()
Text("WASD: run    click or space: attack", position=window.top_left + Vec3(0.02, -0.02, 0).xy)
player = Entity(model="cube", scale=(0.5, 1.8, 0.5), y=0.9, visible=False)
camera.fov, camera.rotation_x = 60, 18


def update() -> None:
    way = Vec3(held_keys["d"] - held_keys["a"], 0, held_keys["w"] - held_keys["s"]).normalized()
    if way.length():
        player.position += way * 4 * time.dt
        player.look_at_2d(player.position + way, axis="y")
    camera.position = player.position + Vec3(0, 2.2, -6.5)


# What Altiverse adds: a body for the box, a sword in its hand, and people who feel the blow.
stage = Stage(World(content=Path(__file__).with_name("sword")))  # a pack with one gesture
hero = stage.world.spawn("Hero")
stage.bind(hero, player, offset=(0, -0.9, 0))
hand = stage.socket(hero, "rightHand")
sword = Entity(parent=hand, position=(0.08, -0.03, 0), unlit=True)
Entity(parent=sword, model="cube", scale=(0.045, 0.012, 0.8), z=0.47, color=color.light_gray)
Entity(parent=sword, model="cube", scale=(0.18, 0.025, 0.025), z=0.07, color=color.gold)
Entity(parent=sword, model="cube", scale=(0.028, 0.028, 0.16), z=-0.02, color=color.brown)
guards = [stage.world.spawn("Guard", position=(x, 0, 4), heading=180) for x in (-2.5, 0, 2.5)]


def input(key: str) -> None:
    if key in ("left mouse down", "space"):
        hero.play("slash")  # on the upper body, so the legs go on running


def strike(marker: Marker) -> None:
    for guard in guards:
        if marker.name == "hit" and (Vec3(*guard.position) - Vec3(*hero.position)).length() < 1.7:
            guard.play("flinch")
            guard.induce("angry", hold=6, source=hero, target=hero)


stage.world.on(Marker, strike)
app.run()
