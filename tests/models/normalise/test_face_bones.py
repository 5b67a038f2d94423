import numpy as np
import pytest

from altiverse.models.fbx import geometry
from altiverse.models.loading import load_model
from altiverse.models.normalise.face_features import Face
from altiverse.world import World
from face.morphs.mapping import map_face
from tests.models import puppets
from tests.models.puppets import Puppet, assert_sound

BODY = """Hips=hips > Spine=spine > Head=head
    Spine > UpperArm.#=*UpperArm > Forearm.#=*LowerArm > Hand.#=*Hand
    Hips > Thigh.#=*UpperLeg > Shin.#=*LowerLeg > Foot.#=*Foot
    Head > HairClip.#@*Eye
    Head > BrownHat@head
    Head > {}@*Eye
    Head > {}@upperEyelid
    Head > {}@lipCorner"""


def faced(monkeypatch, *names):
    places = {"leftUpperEyelid": (0.035, 1.61, 0.08), "leftLipCorner": (0.025, 1.53, 0.09)}
    for name, (x, y, z) in places.items():
        monkeypatch.setitem(puppets.PLACES, name, np.array([x, y, z]))
        monkeypatch.setitem(puppets.PLACES, name.replace("left", "right"), np.array([-x, y, z]))
    text = BODY.format(*names).replace("@upperEyelid", "@*UpperEyelid").replace("@lipCorner", "@*LipCorner")
    monkeypatch.setitem(puppets.STYLES, "faced", (("L", "R"), text))
    return Puppet("faced")


def test_shapes_from_rocketboxs_bones_are_like_her_own_morphs(data, tmp_path, monkeypatch):
    drawn = load_model(source := data / "fbx" / "Female_Adult_01_facial.fbx")
    assert not any(name.startswith("bones.") for name in drawn.morph_names)
    (tmp_path / "bare.fbx").write_bytes(source.read_bytes())
    monkeypatch.setattr(geometry, "morph_targets", lambda *_: ())
    assert_sound(boned := load_model(tmp_path / "bare.fbx"))
    face = map_face(boned.morph_names, jaw=True, eyes=True)
    assert face.kinds == ("face bones", "jaw bone", "eye bones") and not face.missing
    own, theirs, ours = map_face(drawn.morph_names).shown_by, Face(drawn), Face(boned)
    for muscle in ("browInnerUp", "browOuterUpLeft", "mouthSmileRight", "mouthFrownLeft", "mouthLeft", "eyeBlinkRight"):
        a = theirs.motion({drawn.morph_names.index(own[muscle][0]): 1})
        b = ours.motion({boned.morph_names.index("bones." + muscle): 1})
        assert np.sum(a * b) / np.linalg.norm(a) / np.linalg.norm(b) > 0.75, muscle
    assert np.abs(b).max() == pytest.approx(np.abs(a).max(), rel=0.2)  # the lid falls as far


@pytest.mark.parametrize(
    "names",
    [
        ("DEF-brow.T.#", "DEF-lid.T.#.001", "DEF-lips.#"),
        ("#BrowInner", "#EyelidUpper", "#LipCorner"),
        ("eyebrow_#", "uppereyelid_#", "mouth_corner_#"),
    ],
)
def test_an_avatar_smiles_with_its_lip_bones_alone(tmp_path, monkeypatch, names):
    puppet = faced(monkeypatch, *names)
    assert_sound(model := load_model(puppet.save(tmp_path / "a.glb")))
    assert {"bones.eyeBlinkLeft", "bones.browDownRight"} <= set(model.morph_names)
    slots = np.zeros((1, 32, 2), np.float32)
    with World() as world:
        world.spawn("Ada", model, autonomous=False).express("mouthSmileLeft", hold=2)
        for _ in range(10):
            world.step(0.05)
        world.body.head.write_morphs(world.store.avatar_rows, model, slots)
    moves = Face(model).motion({int(m): w for m, w in slots[0] if w and "mouthSmile" in model.morph_names[int(m)]})
    assert {puppet.joints[n].name for n in puppet.owners[moves[:, 1] > 0.002]} == {names[2].replace("#", "L")}
    every = Face(model).motion(dict.fromkeys(range(len(model.morph_names)), 1.0))
    assert not any(word in puppet.joints[n].name for n in puppet.owners[every.any(1)] for word in ("Clip", "Hat"))


def test_morphs_come_before_bones_and_the_yaml_can_refuse_them(tmp_path, monkeypatch):
    puppet = faced(monkeypatch, "Brow.#", "Lid.#", "Lip.#")
    puppet.add_morphs(["mouthSmileLeft", "mouthSmileRight"])
    made = [name for name in load_model(puppet.save(tmp_path / "a.glb")).morph_names if name.startswith("bones.")]
    assert "bones.browInnerUp" in made and not any("mouth" in name for name in made)
    (tmp_path / "a.yaml").write_text("sculpt: false")
    assert len(load_model(tmp_path / "a.glb").morph_names) == 2
