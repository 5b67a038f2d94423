import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from altiverse.app.cli import build
from altiverse.errors import AltiverseError
from tests.models.puppets import Puppet, vrm1_character


def inspect(*arguments):
    return CliRunner().invoke(build("inspect"), ["inspect", *map(str, arguments)], catch_exceptions=False).stdout


def test_json_tells_bones_and_face(tmp_path):
    facts = json.loads(inspect(vrm1_character().save(tmp_path / "hero.vrm"), "--json"))
    assert facts["bones"]["leftUpperArm"] == {"joint": "lShldrBend", "how": "VRM 1.0"}
    assert facts["missing"] == [] and facts["spring_joints"] == 2
    assert "ARKit morphs" in facts["face"]["kinds"]


def test_text_tells_what_is_missing_and_keeps_names_harmless(tmp_path):
    puppet = Puppet("bare")
    puppet.glb.lists["nodes"][0]["name"] = "Hips\x1b[2J"
    text = inspect(puppet.save(tmp_path / "bare.glb"))
    assert "Missing bones: chest, upperChest, neck" in text and "Elbow_L" in text and "\x1b" not in text


def test_motion_files_list_their_clips(data):
    assert "cmu_jumping_jacks: 4.133 s at 30" in inspect(data / "motion" / "cmu_jumping_jacks.bvh")


def test_an_fbx_of_motion_lists_its_clips(data):
    assert "f_idle_neutral_01.max: 15.533 s at 30" in inspect(data / "fbx" / "f_idle_neutral_01.max.fbx")


def test_the_sheet_shows_a_model_walking_and_making_faces(data, tmp_path):
    inspect(data / "avatars" / "vrm0_godette.vrm", "-o", tmp_path / "sheet.png")
    cells = np.array(Image.open(tmp_path / "sheet.png"), float).reshape(3, 320, 6, 240, 3).swapaxes(1, 2)[:, :, 30:]
    assert cells.std(axis=(2, 3)).min() > 5
    assert np.abs(cells[1, 0] - cells[1, 2]).mean() > 1 and np.abs(cells[2, 0] - cells[2, 3]).mean() > 1
    with pytest.raises(AltiverseError, match=r"must end in \.png"):
        inspect(data / "avatars" / "vrm0_godette.vrm", "-o", tmp_path / "sheet.txt")
