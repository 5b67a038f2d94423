import subprocess
import sys
from pathlib import Path

from tests.windows import Display, Game

MINIMAL = Path(__file__).parents[2] / "examples" / "minimal.py"
STILLS = """
def wrong_stills():
    faces = {face: stage.still(me, face, size=(32, 32)).tobytes() for face in ("happy", "sad")}
    wrong = 0
    for step, face in enumerate(list(faces) * 15):
        window.position = (7 * step + 3, 0)
        base.graphicsEngine.open_windows()
        wrong += stage.still(me, face, size=(32, 32)).tobytes() != faces[face]
    return wrong
"""


def test_a_still_is_drawn_afresh_while_the_window_is_being_moved(program):
    """Until X confirms a move, Panda3D skips all drawing and leaves the last picture. That is a race, so try often."""
    program("Xvfb")
    with Display() as display, Game([MINIMAL], display) as game:
        game.ask(STILLS)
        assert game.ask("wrong_stills()") == 0


def test_a_display_with_no_other_client_is_found_every_time(program):
    """When it was missed, drawing fell back on EGL, and the window that opened next stayed black."""
    script = "from altiverse.engine.capture.offscreen import has_display; print({has_display() for _ in range(40)})"
    command = [program("xvfb-run"), "-a", sys.executable, "-c", script]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1] == "{True}"
