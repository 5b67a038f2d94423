"""Plays a world through everything, in a fresh process, and prints what was compiled, loaded or baked on the way."""

import json
import sys
from pathlib import Path

import numpy as np
from numba.core import event

from altiverse import World
from altiverse.library.bake.baker import ClipBaker
from altiverse.startup import loading
from altiverse.startup.plan import Plan
from altiverse.startup.worker import dry_run
from altiverse_kernels.jit import KERNELS


def rigs_and_motion(world, data):
    models = [world.load_model(data / "avatars" / name) for name in ("vrm0_godette.vrm", "kaykit_knight.glb")]
    assert models[0].springs is not None
    return models, world.load_clips(data / "motion" / "pymo_walk.bvh")[0]


def draw(world):
    """As the engine does, and with views of other layouts."""
    store = world.store
    for index, model in enumerate(store.models):
        wearers = store.avatar_rows[store.places.arrays.model[store.avatar_rows] == index]
        for rows in (wearers, wearers[:1], wearers.astype(np.int64)[::2]):
            texels = np.zeros((len(rows), model.joint_count * 12 + 96), np.float32)
            world.body.poser.write_palettes(rows, model, texels[:, :-96].reshape(len(rows), model.joint_count, 3, 4))
            world.body.head.write_morphs(rows, model, texels[:, -96:].reshape(len(rows), 48, 2))
            world.body.head.write_morphs(rows, model, np.zeros((len(rows), 48, 2), np.float32))


def play(world, ada, visitors, clip, data):
    def run(seconds=1):
        for _ in range(seconds * 4):
            world.step(np.float32(0.25))
        draw(world)

    crowd = [world.spawn(f"Extra {n}", position=(n % 8 * 2, 0, 6 + n // 8 * 2)) for n in range(40)]
    for extra, mood in zip(crowd, world.library.moods, strict=False):
        extra.set_mood(mood, target=ada)
    items = {kind: world.add_item(kind, (-2 * n, 0, 2)) for n, kind in enumerate(world.library.items)}
    world.obstacles.add_box((0, 0, 1), (1, 1, 0.3))
    world.ground = lambda x, z: 0
    world.step(1)
    world.step(0)
    for avatar in (ada, *visitors):
        avatar.walk_to((0, 0, 4), speed=2)
        avatar.play("wave", speed=2, target=crowd[0])
        avatar.express("happy", 1)
        avatar.look_at(crowd[1])
        avatar.point_at((0, 1, 5))
        avatar.reach("left", crowd[2])
        avatar.induce("sad", 1)
        avatar.say("Hello there!")
    run()
    for avatar in (ada, *visitors):
        avatar.jump(height=1)
        avatar.set_gait(idle=clip, walk=clip, run=clip)
        avatar.move((1, 0, 0))
        avatar.play(clip)
        avatar.say(cues=[(0, 1, "aa")])
    run(2)
    for extra, stance in zip(crowd, ("crouch", "kneel", "bend", "sit", "lie", "climb"), strict=False):
        extra.stance = stance
    for extra, gesture in zip(crowd[10:], world.library.compounds, strict=False):
        extra.play(gesture)
    crowd[20].follow((1, 0, 1), 90)
    crowd[21].shake_hands(crowd[22])
    crowd[23].stream().feed(np.sin(np.arange(16000) / 9))
    crowd[24].say(audio=next((data / "speech" / "arctic").rglob("*.wav")))
    crowd[25].look = "mei"
    for extra, kind in zip((ada, *visitors), ("cup", "chair", "door"), strict=True):
        extra.teleport(np.add(items[kind].position, (0, 0, -1)))
    ada.pick_up(items["cup"])
    visitors[0].sit(items["chair"])
    visitors[1].use(items["door"])
    run(4)
    world.body.update_lod.pace(world.store.avatar_rows[:2])
    run()
    world.remove(crowd[0])
    world.reload()
    run()


def signatures():
    return {f"{kernel.__name__}{signature}" for kernel in KERNELS for signature in kernel.signatures}


def main(data):
    # Afresh, since a plan outlives a change to the code that calls a kernel.
    Plan.of(loading.WORLD_REHEARSAL).write(dry_run(loading.WORLD_REHEARSAL))
    loading.begun.clear()
    with World() as world:
        ada = world.spawn("Ada")
        world.step(1 / 60)
        ready, unready = signatures(), [kernel.__name__ for kernel in KERNELS if not kernel.signatures]
        with event.install_recorder("numba:compile") as compiles:
            models, clip = rigs_and_motion(world, data)
            bakes, bake = [], ClipBaker._bake
            ClipBaker._bake = lambda *arguments: bakes.append(repr(arguments[1])) or bake(*arguments)
            visitors = [world.spawn(f"Visitor {n}", model, position=(2 + n, 0, -2)) for n, model in enumerate(models)]
            play(world, ada, visitors, clip, data)
    compiled = [str(compiling.data["dispatcher"]) for _, compiling in compiles.buffer]
    late = {"unready": unready, "compiled": compiled, "loaded": sorted(signatures() - ready), "baked": bakes}
    print(json.dumps({"ready": len(ready), "late": late}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
