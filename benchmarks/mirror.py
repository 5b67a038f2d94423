"""What the Mirror adds to a frame of the lounge, in processor time. Needs Xvfb and xdotool.

python -m benchmarks.mirror
"""

import statistics
import tempfile

from tests.windows import Display, Game

FRAMES, ROUNDS = 12, 3  # what is not drawn in every frame comes round within six
STATES = {
    "without the Mirror": "mirror.enabled = False",
    "folded": "mirror.enabled = mirror.collapsed = True",
    "open": "mirror.collapsed = False",
}


def milliseconds(game: Game) -> float:
    """Timed inside the game, since on a busy machine several frames may pass between two questions."""
    game.frames(2)
    game.ask(f"began = process_time(); [base.step() for _ in range({FRAMES})]; spent = process_time() - began")
    return float(1000 * game.ask("spent") / FRAMES)


def measure(game: Game) -> None:
    game.ask("mirror = next(entity for entity in scene.entities if type(entity).__name__ == 'Mirror')")
    game.ask("from time import process_time")
    # With the clock's own steps, a slow spell would also give the world more to do in each frame.
    game.ask("import time; application.calculate_dt = False; time.dt = time.dt_unscaled = 1 / 25")
    game.wait_until("all(map(mirror._model.faces.get, mirror._view.moods_shown))")
    frames: dict[str, list[float]] = {state: [] for state in STATES}
    for _ in range(ROUNDS):
        for state, code in STATES.items():
            game.ask(code)
            frames[state].append(milliseconds(game))
    bare = statistics.median(frames["without the Mirror"])
    print(game.ask("base.win.gsg.driver_renderer"))
    for state, samples in frames.items():
        print(f"{state:20}{statistics.median(samples):7.1f} ms{statistics.median(samples) / bare:6.2f}x")
    game.ask("began = process_time(); [mirror.update() for _ in range(1000)]; spent = process_time() - began")
    print(f"{'Python, at rest':20}{game.ask('spent'):7.2f} ms")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as config,
        Display() as display,
        Game(["altiverse", "play"], display, {"ALTIVERSE_CONFIG": config}) as lounge,
    ):
        measure(lounge)
