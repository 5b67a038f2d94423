"""Items that play on feelings, in YAML and in Python. It needs no window, and prints what happens."""

from pathlib import Path

from altiverse import Induced, InductionEnded, World

world = World(seed=1, content=[Path(__file__).parent / "haunted"], space="crypt")
ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(-3, 0, 0))
world.add_item("wishing_well", position=(1, 0, 3))
potion = world.add_item("love_potion", position=(-3, 0.8, 1))
skull = world.add_item("cursed_skull", position=(0, 0, 9))

skull.on("enter", lambda event: event.avatar.say("I do not like the look of that."))
potion.on("give", lambda event: event.avatar.use(potion))
world.on(Induced, lambda e: print(f"{e.time:5.1f}  {e.avatar.name} feels {e.mood} at {e.level:.2f}: {e.source.kind}"))
world.on(InductionEnded, lambda e: print(f"{e.time:5.1f}  {e.avatar.name} is over {e.mood}"))

ada.walk_to((0, 0, 7)).then(lambda _: bob.give(potion, ada))
world.step(30)
print(f"Ada ends up feeling {', '.join(ada.moods)} about {ada.mood_target('flirty').name}")
