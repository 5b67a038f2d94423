"""The game that check_build.py ships. It plays until a recording has been analysed, and reports on that in JSON.

Usage: small_game RECORDING PICTURE
"""

import json
import os
import sys
import time
from pathlib import Path

from numba.core import event
from panda3d.core import Filename
from ursina import Entity, Text, Ursina, camera

from altiverse.actors import Swarm
from altiverse.engine import Stage
from altiverse.net.relay.hosting import HostedRelay
from altiverse.net.relay.settings import Settings
from face.lipsync.analysis import Analysis
from face.lipsync.track import SHAPE
from ui_mirror import Mirror

recording, picture = sys.argv[1:]
with event.install_recorder("numba:compile") as compiles:
    app = Ursina(size=(640, 400))
    stage = Stage()
    Entity(model="plane", texture="grass", scale=8)
    Text("Shipped", position=(-0.7, 0.4))
    me = stage.world.spawn("Ada", heading=180)
    me.set_mood("happy")
    me.play("wave")
    me.say(audio=recording)
    Mirror(stage, me)
    camera.position = (0.5, 1.1, -6)
    app.step()
    report = {"first_frame": time.time(), "processor_seconds": time.process_time()}

    Swarm([(0, 0, 0), (1, 0, 1)])
    analysis = Analysis(Path(recording))
    analysis.finished.wait(120)
    with HostedRelay(Settings(port=0)) as relay:
        connection, deadline = stage.world.connect(f"{relay.url}/lounge"), time.monotonic() + 60
        while connection.status == "connecting" and time.monotonic() < deadline:
            app.step()
        report["relay"] = connection.status
        os.environ["ALTIVERSE_MICROPHONE_BACKEND"] = "null"
        me.microphone.open()
        while me.microphone.live and not me.microphone.sending and time.monotonic() < deadline:
            app.step()
        app.step()
        report["microphone"] = me.microphone.problem or me.microphone.sending
        app.step()
        app.win.save_screenshot(Filename.from_os_specific(picture))
        stage.world.close()

report["compiled"] = len(compiles.buffer)
report["lip_sync"] = analysis.failure or len(set(analysis.track[:, SHAPE]))
print(json.dumps(report))
