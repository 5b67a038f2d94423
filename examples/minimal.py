"""The smallest game: a happy avatar who waves and speaks, and the Mirror to play her with."""

from ursina import Ursina, camera

from altiverse.engine import Stage
from ui_mirror import Mirror

app = Ursina()
stage = Stage()
me = stage.world.spawn("Ada", heading=180)
me.set_mood("happy")
me.play("wave")
me.say("Hello there!")
Mirror(stage, me)
camera.position = (0.5, 1.1, -6)
app.run()
