"""`altiverse doctor` passes a sound machine, and names the cause and the cure on a broken one."""

import pytest
from PIL import Image, ImageDraw

from altiverse.app import diagnosis
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.voices import files
from tests.commands import altiverse


def line_of(report, topic):
    return next(line for line in report.splitlines() if line[8:].startswith(topic))


@pytest.fixture
def deaf(monkeypatch):
    """Spares a second of pocketsphinx."""
    monkeypatch.setattr(diagnosis, "_lip_sync", lambda: iter(()))


def test_a_sound_machine_passes_and_the_report_holds_no_password(tmp_path, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://ada:hunter2@127.0.0.1:3128")
    result = altiverse("doctor", "-o", tmp_path / "ada.png")
    assert result.status == 0, result.out
    assert "numba 0." in line_of(result.out, "packages")
    assert "OpenGL" in line_of(result.out, "graphics")
    assert line_of(result.out, "avatar").startswith("ok")
    assert line_of(result.out, "lip sync").startswith("ok")
    assert "127.0.0.1:3128" in result.out and "hunter2" not in result.out
    assert len(Image.open(tmp_path / "ada.png").getcolors(1 << 24)) > 500


def test_it_says_what_speech_from_text_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "has_piper", lambda: False)
    assert ".[voices]" in next(diagnosis._speech()).advice
    monkeypatch.setattr(files, "has_piper", lambda: True)
    assert "no voice" in next(diagnosis._speech()).text
    for name in ("en_GB-ada-low.onnx", "en_GB-ada-low.onnx.json"):
        (tmp_path / name).touch()
    monkeypatch.setenv("ALTIVERSE_VOICES", str(tmp_path))
    assert list(diagnosis._speech()) == [diagnosis.Finding("Piper has the voices en_GB-ada-low")]


def test_each_problem_has_its_cure_and_the_other_checks_still_run(tmp_path, monkeypatch, deaf):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ALTIVERSE_CONFIG", str(tmp_path / "file" / "config"))
    monkeypatch.setattr(AvatarRenderer, "draw", lambda *_, **__: None)
    monkeypatch.setattr(diagnosis, "_packages", lambda: __import__("no_such_package"))
    result = altiverse("doctor")
    assert result.status == 1
    failed = [line.split()[1] for line in result.out.splitlines() if "PROBLEM" in line]
    assert failed == [
        "packages",
        "profile",
        "avatar",
    ]
    for words in ("no_such_package", "Set ALTIVERSE_CONFIG", "missing from the picture", "driver", "3 problems"):
        assert words in result.out


@pytest.mark.parametrize(
    ("box", "fault"), [((45, 20, 75, 150), "no colours"), ((0, 0, 120, 160), "shape"), ((0, 140, 120, 160), "shape")]
)
def test_a_black_exploded_or_flattened_avatar_is_no_avatar(box, fault):
    empty = Image.new("RGB", (120, 160), "white")
    ImageDraw.Draw(drawn := empty.copy()).rectangle(box, "black")
    finding = diagnosis.judge_picture(empty, drawn)
    assert finding.fatal and fault in finding.text
