"""`perform -o` and `replay -o` draw, in a process of their own, with whatever OpenGL this system has."""

import subprocess
import sys

from PIL import Image

from altiverse import World


def colours_drawn(folder, *arguments):
    command = [sys.executable, "-m", "altiverse", *map(str, arguments), "-o", str(folder / "drawn.png")]
    with (folder / "output.txt").open("wb") as output:  # Wine's desktop would keep a pipe open
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, timeout=500)
    assert result.returncode == 0, (folder / "output.txt").read_text(errors="replace")
    return len(Image.open(folder / "drawn.png").convert("RGB").getcolors(1 << 24))


def test_perform_draws(tmp_path):
    (tmp_path / "play.txt").write_text("Ada waves.\n")
    assert colours_drawn(tmp_path, "perform", tmp_path / "play.txt") > 2000


def test_replay_draws(tmp_path):
    with World() as world:
        world.record(tmp_path / "take.rec")
        world.spawn("Ada").play("wave")
        for _ in range(10):
            world.step(0.1)
    assert colours_drawn(tmp_path, "replay", tmp_path / "take.rec", "--size", "200x150", "--fps", 2) > 500
