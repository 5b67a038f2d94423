"""VRM's constraints, colliders, gaze and terms. The oracles are the specifications' own formulas, in SciPy."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from altiverse import AltiverseError, World
from altiverse.app.cli import build
from altiverse.models.export import write_glb
from altiverse.models.loading import load_clips, load_model
from face.muscles import MUSCLE
from skeleton.core.humanoid import BONE, LEFT_EYE, rest_pose
from tests.models.cards import CardHolder
from tests.models.puppets import PLACES, Puppet, assert_sound, vrm1_character


def and_exported(puppet, folder):
    write_glb(folder / "again.glb", model := load_model(puppet.save(folder / "model.vrm")))
    assert_sound(model)
    return model, load_model(folder / "again.glb")


def palette(world, avatar, model):
    """In body space, for an avatar at the origin."""
    out = np.zeros((1, model.joint_count, 3, 4), np.float32)
    world.body.poser.write_palettes(np.array([avatar.row]), model, out)
    return out[0] * np.array([-1, 1, 1])[:, None]


@pytest.mark.parametrize("kind", ["roll", "aim", "rotation"])
def test_a_constraint_turns_its_node_as_the_specification_says(tmp_path, kind):
    puppet, place, weight = CardHolder(1), PLACES["leftUpperArm"] + (0, 0.1, 0), 0.6
    source = puppet.node("leftLowerArm")
    rule = {kind: {"source": source, "weight": weight, "rollAxis": "Y", "aimAxis": "NegativeZ"}}
    extensions = {"VRMC_node_constraint": {"constraint": rule}}
    puppet.attach("upperChest", place, mesh=puppet.cube(), extensions=extensions)
    # Its own axes are the file's, but the source's and both parents' are anyhow.
    rests = Rotation.from_matrix(puppet.rolls)
    source_rest, source_parent, parent = (
        rests[source],
        rests[puppet.node("leftUpperArm")],
        rests[puppet.node("upperChest")],
    )
    local_rest, source_local_rest = parent.inv(), source_parent.inv() * source_rest
    turns = {"leftUpperArm": (0.2, 0.5, -0.7), "leftLowerArm": (0.9, -0.6, 0.3)}
    upper, lower = map(Rotation.from_rotvec, turns.values())
    delta = source_rest.inv() * lower * source_rest
    if kind == "roll":
        moved = local_rest.inv() * source_local_rest * delta * source_local_rest.inv() * local_rest
        delta = Rotation.align_vectors([moved.apply((0, 1, 0))], [(0, 1, 0)])[0].inv() * moved
    elif kind == "aim":
        elbow = PLACES["leftUpperArm"] + upper.apply(PLACES["leftLowerArm"] - PLACES["leftUpperArm"])
        delta = Rotation.align_vectors([elbow - place], [(0, 0, -1)])[0]
    expected = Rotation.from_rotvec(delta.as_rotvec() * weight)
    assert expected.magnitude() > 0.1

    for model in and_exported(puppet, tmp_path):
        with World(1) as world:
            ada, pose = world.spawn("Ada", model), rest_pose()
            for bone, turn in turns.items():
                pose[:, BONE[bone]] = Rotation.from_rotvec(turn).as_quat()
            posture = world.store.posture.arrays
            posture.pose[ada.row] = pose
            world.body.poser.place(np.array([ada.row], np.int32))
            assert palette(world, ada, model)[55, :, :3] == pytest.approx(expected.as_matrix(), abs=0.01)


def tail_of(world, avatar, model):
    return palette(world, avatar, model)[56] @ [*model.springs.tails[1], 1]


@pytest.mark.parametrize(
    ("shape", "holds"),
    [
        ({"plane": {"offset": [0, 0, -0.15], "normal": [0, 0, 1]}}, lambda tail: tail[2] > -0.16),
        ({"sphere": {"radius": 0.2, "inside": True}}, lambda tail: np.linalg.norm(tail) < 0.215),
    ],
)
def test_a_plane_and_the_inside_of_a_sphere_hold_hair_in(tmp_path, shape, holds):
    def blown(puppet):
        for joint in puppet.glb.root["extensions"]["VRMC_springBone"]["springs"][0]["joints"]:
            joint |= {"gravityDir": [0, 0, -1], "gravityPower": 2}
        for model in and_exported(puppet, tmp_path):
            with World(1) as world:
                ada = world.spawn("Ada", model, autonomous=False)
                for _ in range(30):
                    world.step(1 / 30)
                    tail = tail_of(world, ada, model)
                head = palette(world, ada, model)[BONE["head"]]
                yield np.linalg.solve(head[:, :3], tail - head[:, 3]) - (0, 1.6, 0)

    puppet = vrm1_character()
    assert not holds(next(blown(puppet)))
    collider = puppet.glb.root["extensions"]["VRMC_springBone"]["colliders"][0]
    collider["extensions"] = {"VRMC_springBone_extended_collider": {"shape": shape}}
    assert all(map(holds, blown(puppet)))


def test_hair_does_not_feel_the_motion_of_its_centre(tmp_path):
    def trailing(model):
        with World(1) as world:
            ada = world.spawn("Ada", model, autonomous=False)
            world.step(0.1)
            for frame in range(20):
                world.store.clock.now += 1 / 60
                world.store.places.arrays.position[ada.row, 0] = frame * 0.05
                tail = tail_of(world, ada, model)
            return abs(tail[0] - (palette(world, ada, model)[BONE["head"]] @ [0, 1.45, -0.12, 1])[0])

    puppet = vrm1_character()
    assert trailing(load_model(puppet.save(tmp_path / "free.vrm"))) > 0.08
    for centre in (puppet.node("hips"), puppet.mesh_node):  # a bone, and a node outside the skeleton
        puppet.glb.root["extensions"]["VRMC_springBone"]["springs"][0]["center"] = centre
        assert max(map(trailing, and_exported(puppet, tmp_path))) < 0.01


def test_each_eye_follows_its_own_range_maps(tmp_path):
    puppet = vrm1_character()
    ranges = {"HorizontalInner": (90, 9), "HorizontalOuter": (10, 14), "VerticalDown": (60, 30), "VerticalUp": (90, 0)}
    puppet.glb.root["extensions"]["VRMC_vrm"]["lookAt"] |= {
        f"rangeMap{way}": {"inputMaxValue": most, "outputScale": output} for way, (most, output) in ranges.items()
    }
    model, again = and_exported(puppet, tmp_path)
    assert again.eye_maps == model.eye_maps
    with World(1) as world:
        ada = world.spawn("Ada", model, autonomous=False)
        for name in ("eyeLookOutLeft", "eyeLookDownLeft"):
            ada.express(name)
        world.step(0.7)
        eyes = Rotation.from_quat(world.store.posture.arrays.pose[ada.row][:, LEFT_EYE : LEFT_EYE + 2].T)
        assert eyes.as_euler("YXZ", degrees=True)[:, :2] == pytest.approx(np.array([[14, 13], [3.2, 13]]), abs=1)


def test_a_gaze_made_of_expressions_follows_its_range_map(tmp_path):
    puppet = CardHolder(1)
    puppet.add_morphs(["glance"])
    puppet.vrm["expressions"] = {"preset": {"lookUp": {"morphTargetBinds": [{"node": puppet.mesh_node, "index": 0}]}}}
    puppet.vrm["lookAt"] = {"type": "expression", "rangeMapVerticalUp": {"inputMaxValue": 52, "outputScale": 0.8}}
    for model in and_exported(puppet, tmp_path):
        with World(1) as world:
            ada, slots = world.spawn("Ada", model, autonomous=False), np.zeros((1, 2, 2), np.float32)
            ada.express("eyeLookUp")  # 26 degrees
            world.step(0.7)
            world.body.head.write_morphs(np.array([ada.row]), model, slots)
            assert slots[0, 0, 1] == pytest.approx(0.4, abs=0.03)


def test_a_vrmas_gaze_moves_the_eyes(tmp_path):
    puppet = CardHolder(1)
    glb, gaze = puppet.glb, puppet.glb.add("nodes", {})
    glb.root["extensions"] = {"VRMC_vrm_animation": puppet.vrm | {"lookAt": {"node": gaze}}}
    keys = Rotation.from_euler("YX", [(0, 0), (16, 13)], degrees=True).as_quat()  # to its left, and down
    sampler = {"input": glb.accessor(np.array([0.0, 1]), bounded=True), "output": glb.accessor(keys)}
    channel = {"sampler": 0, "target": {"node": gaze, "path": "rotation"}}
    glb.add("animations", {"name": "glance", "samplers": [sampler], "channels": [channel]})
    muscles = load_clips(puppet.save(tmp_path / "glance.vrma"))["glance"].muscles
    moved = {name: float(muscles[-1, index]) for name, index in MUSCLE.items() if muscles[-1, index] > 0.01}
    expected = dict.fromkeys(("eyeLookOutLeft", "eyeLookInRight", "eyeLookDownLeft", "eyeLookDownRight"), 0.5)
    assert moved == pytest.approx(expected, abs=0.01) and not muscles[0].any()


OPEN = {"allowRedistribution": True, "modification": "allowModificationRedistribution"}


@pytest.mark.parametrize(
    ("version", "meta", "forbids"),
    [
        (1, {}, ("modification", "redistribution")),
        (1, OPEN, ()),
        (1, OPEN | {"modification": "allowModification"}, ("redistribution",)),
        (0, {"licenseName": "CC_BY_NC"}, ()),
        (0, {"licenseName": "CC_BY_NC_ND"}, ("modification",)),
        (0, {"licenseName": "Redistribution_Prohibited"}, ("redistribution",)),
        (0, {"otherLicenseUrl": "https://example.org/?modification=disallow&redistribution=allow"}, ("modification",)),
    ],
)
def test_export_keeps_the_credit_and_the_terms(tmp_path, version, meta, forbids):
    puppet, output = CardHolder(version), tmp_path / "out.glb"
    puppet.vrm["meta"] = meta | (
        {"name": "Hero", "authors": ["Zoë"]} if version else {"title": "Hero", "author": "Zoë"}
    )
    model = load_model(puppet.save(tmp_path / "hero.vrm"))
    assert model.credit.forbids == forbids
    if forbids:
        with pytest.raises(AltiverseError, match=f"Zoë.*forbid {forbids[0]}.*have_rights"):
            write_glb(output, model)
        assert not output.exists()
    write_glb(output, model, have_rights=bool(forbids))
    assert load_model(output).credit == model.credit and b'"copyright":"Hero by Zo' in output.read_bytes()


def test_the_commands_show_and_heed_the_terms(tmp_path):
    puppet, output = CardHolder(1), tmp_path / "out.glb"
    puppet.vrm["meta"] = {"name": "Hero", "authors": ["Ann\x1b[2J"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    path = str(puppet.save(tmp_path / "hero.vrm"))
    text = CliRunner().invoke(build("inspect"), ["inspect", path]).output
    assert "Author: Ann?[2J" in text and "modification: prohibited" in text and "vrm.dev/licenses" in text
    assert (
        json.loads(CliRunner().invoke(build("inspect"), ["inspect", path, "--json"]).output)["meta"]["title"] == "Hero"
    )
    export = ["export", "happy", "--model", path, "--seconds", "0.1", "-o", str(output)]
    assert CliRunner().invoke(build("export"), export).exit_code != 0 and not output.exists()
    assert CliRunner().invoke(build("export"), [*export, "--have-rights"]).exit_code == 0 and output.exists()


def test_a_plain_files_copyright_is_kept(tmp_path):
    (puppet := Puppet()).glb.root["asset"]["copyright"] = "2020 A Studio"
    assert and_exported(puppet, tmp_path)[1].credit.line == "2020 A Studio"
