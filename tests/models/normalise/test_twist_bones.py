import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse.models.export import write_glb
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.scene import Scene
from altiverse.models.loading import load_model
from altiverse.models.motion.animations import SampledAnimation
from altiverse.world import World
from skeleton.core.humanoid import BONE, rest_pose
from tests.models import puppets
from tests.models.puppets import Puppet, assert_sound

BESIDE_THEIR_LIMBS = """Pelvis=hips > Spine=spine > Head=head
    Spine > # Clavicle=*Shoulder > # UpperArm=*UpperArm > # Forearm=*LowerArm > # Hand=*Hand
    # Clavicle > #UpArmTwist@*UpperArm~*LowerArm~0.3
    # UpperArm > # ForeTwist@*LowerArm~*Hand~0.7
    Pelvis > # Thigh=*UpperLeg > # Calf=*LowerLeg > # Foot=*Foot"""


def posed(**turns):
    pose = rest_pose()
    for bone, (axes, degrees) in turns.items():
        pose[:, BONE[bone]] = Rotation.from_euler(axes, degrees, degrees=True).as_quat()
    return pose


def skinned(model, pose):
    """The mesh as it would be drawn, in body space."""
    with World() as world:
        world.spawn("Ada", model)
        (row,), posture = world.store.avatar_rows, world.store.posture.arrays
        rotations, posture.positions[row] = model.rig.place(pose)
        posture.rotations[row] = Rotation.from_matrix(rotations).as_quat()
        palette = np.zeros((1, model.joint_count, 3, 4), np.float32)
        world.body.poser.write_palettes(world.store.avatar_rows, model, palette)
    mesh = model.primitives[0]
    matrices = np.einsum("nk,nkij->nij", mesh.weights, palette[0][mesh.joints])
    return (np.einsum("nij,nj->ni", matrices[:, :, :3], mesh.positions) + matrices[:, :, 3]) * (-1, 1, 1)


def turn_of(puppet, name, points):
    box = puppet.owners == next(n for n, joint in enumerate(puppet.joints) if joint.name == name)
    before, after = puppet.t_points[box], points[box]
    return Rotation.align_vectors(after - after.mean(0), before - before.mean(0))[0]


@pytest.fixture
def styles(monkeypatch):
    monkeypatch.setitem(puppets.STYLES, "max", (("L", "R"), BESIDE_THEIR_LIMBS))


@pytest.mark.usefixtures("styles")
@pytest.mark.parametrize(
    ("style", "name", "share"),
    [
        ("unreal", "lowerarm_twist_01_l", 0.7),
        ("daz", "lForearmTwist", 0.5),
        ("rigify", "DEF-forearm.L.001", 0.5),
        ("max", "L ForeTwist", 0.7),
    ],
)
def test_a_forearms_twist_bone_takes_its_share_of_the_roll_and_none_of_the_wrists_bend(tmp_path, style, name, share):
    puppet = Puppet(style)
    assert_sound(model := load_model(puppet.save(tmp_path / "a.glb")))
    points = skinned(model, posed(leftLowerArm=("xy", (40, -60)), leftHand=("xz", (80, 30))))
    expected = Rotation.from_euler("xy", (share * 120, -60), degrees=True)
    assert np.degrees((turn_of(puppet, name, points) * expected.inv()).magnitude()) < 1
    assert np.abs(skinned(model, rest_pose()) - model.primitives[0].positions).max() < 1e-5


@pytest.mark.usefixtures("styles")
@pytest.mark.parametrize(("style", "name"), [("unreal", "upperarm_twist_01_r"), ("max", "RUpArmTwist")])
def test_the_shoulder_lags_the_upper_arms_roll_and_never_jumps(tmp_path, style, name):
    puppet = Puppet(style)
    model = load_model(puppet.save(tmp_path / "a.glb"))

    def turn(roll):
        return turn_of(puppet, name, skinned(model, posed(rightUpperArm=("xz", (roll, 70)))))

    roll, swing = turn(90).as_euler("xzy", degrees=True)[:2]
    assert 20 < roll < 60 and swing == pytest.approx(70, abs=1)
    assert np.degrees((turn(179) * turn(181).inv()).magnitude()) < 10


def test_twist_bones_leave_the_measurements_alone(tmp_path):
    model = load_model(Puppet("daz").save(tmp_path / "a.glb"))
    assert model.rig.bulk[BONE["leftLowerArm"], 1, 1] - model.rig.rest[BONE["leftLowerArm"], 1] == pytest.approx(0.03)
    assert load_model(Puppet("mixamo").save(tmp_path / "b.glb")).twists is None


def test_an_export_keys_them_and_reads_back(tmp_path):
    model, path = load_model(Puppet("unreal").save(tmp_path / "a.glb")), tmp_path / "out.glb"
    pose = posed(leftHand=("x", 100), rightUpperArm=("xz", (60, 50)))
    write_glb(path, model, poses=np.stack([pose, pose]))
    assert np.allclose(skinned(load_model(path), pose), expected := skinned(model, pose), atol=1e-5)
    scene, mesh = Scene(Document(path, path.read_bytes())), model.primitives[0]
    nodes = scene.document.root.skins[0].joints
    moves = SampledAnimation(scene, scene.document.root.animations[0]).world(nodes)[0] @ np.linalg.inv(
        scene.world[nodes]
    )
    own = moves[mesh.joints[:, 0]]
    assert np.allclose(np.einsum("nij,nj->ni", own[:, :3, :3], mesh.positions) + own[:, :3, 3], expected, atol=1e-4)
