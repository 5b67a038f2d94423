"""Makes the picture in voice.md, by playing the lounge under Xvfb. Needs Xvfb, xdotool, PulseAudio and espeak-ng.

python -m tools.pictures.voice
"""

import subprocess
import tempfile
from pathlib import Path

from tests.pulse import Pulse
from tests.windows import Display, Game
from tools.pictures.chat import GUESTS, STORY
from tools.pictures.players import save


def begin(game: Game, pulse: Pulse, speech: Path) -> None:
    subprocess.run(["espeak-ng", "-w", speech, STORY * 12], check=True)
    for name in ("USB headset", "Webcam"):
        pulse.plug(name)
    game.place(0, 0)
    game.ask(GUESTS)
    game.ask("come('Kofi', 'kofi', -0.9, 0.4); come('Mei', 'mei', 1.0, 1.4)")
    game.wait_until("world.find('Kofi') and world.find('Mei') and games['Kofi'].find('Ada')")
    game.play_for(7)
    for name in ("tab:voice", "voice_mode:push"):
        game.click(*game.ask(f"mirror.locate({name!r})"))
    game.point(5, 5)
    game.ask(f"world.find('June').say(audio={str(speech)!r})")
    pulse.play(speech)
    game.keys("keydown", "b")
    game.wait_until("me.microphone.level > 0.5 and bool(stage.speakers)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as config, Pulse() as pulse, Display() as display:
        settings = {"ALTIVERSE_CONFIG": config, "PULSE_SERVER": pulse.address, "ALSOFT_DRIVERS": "null"}
        with Game(["altiverse", "play"], display, settings) as lounge:
            begin(lounge, pulse, Path(config, "story.wav"))
            save("voice.png", lounge.screenshot().crop((940, 0, 1280, 720)))
