import numpy as np
import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from altiverse.app.cli import build
from altiverse.errors import AltiverseError


def preview(*arguments):
    result = CliRunner().invoke(build("preview"), ["preview", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def differing(a, b):
    return int((abs(np.asarray(a.convert("RGB"), int) - np.asarray(b.convert("RGB"), int)).max(-1) > 40).sum())


def test_an_expression_by_its_file_and_by_its_name_in_a_pack(tmp_path):
    file = tmp_path / "pack" / "expressions" / "gape.yaml"
    file.parent.mkdir(parents=True)
    file.write_text("muscles: {jawOpen: 1}")
    preview(file, "-o", tmp_path / "file.png")
    preview("gape", "--content", tmp_path / "pack", "-o", tmp_path / "name.png")
    preview("gape", "--content", tmp_path / "pack", "--level", 0, "-o", tmp_path / "shut.png")
    by_file, by_name, shut = (Image.open(tmp_path / f"{name}.png") for name in ("file", "name", "shut"))
    assert differing(by_file, by_name) == 0 and differing(by_name, shut) > 1500


def test_a_pose_is_held(tmp_path):
    for level in (0, 1):
        preview("poses/hands_on_hips", "--level", level, "-o", tmp_path / f"{level}.png")
    assert differing(*(Image.open(tmp_path / f"{level}.png") for level in (0, 1))) > 3000


def test_a_gesture_moves_on_a_loaded_model(tmp_path, data):
    preview("wave", "--model", data / "avatars" / "vrm0_godette.vrm", "--seconds", 0.5, "-o", tmp_path / "wave.gif")
    frames = [frame.copy() for frame in ImageSequence.Iterator(Image.open(tmp_path / "wave.gif"))]
    assert len(frames) == 10 and differing(frames[0], frames[-1]) > 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hapy"], 'did you mean "happy"'),
        (["poses/happy"], 'no pose "happy"'),
        (["missing.yaml"], "no such file"),
        (["happy", "-o", "happy.mp4"], "must end in"),
        (["happy", "-o", "nowhere/happy.png"], "no folder"),
        (["happy", "--model", "missing.vrm"], "missing.vrm"),
    ],
)
def test_mistakes_are_named(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AltiverseError, match=message):
        preview(*arguments)
    assert not list(tmp_path.iterdir())
