import json

from typer.testing import CliRunner

from altiverse.app.cli import build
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
