"""Small skinned characters in the manner of the common tools, whose true bones are known."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from altiverse.models.gltf.glb_writer import GlbWriter
from skeleton.core.humanoid import BONE, BONES, PARENT
from skeleton.core.rig import standard_rig

REST = standard_rig().rest.astype(float)
for _side in ("left", "right"):
    REST[[BONE[_side + "LowerLeg"], BONE[_side + "Foot"]], 2] = 0
PLACES = dict(zip(BONES, REST, strict=True)) | {"floor": np.zeros(3), "crown": np.array([0, 1.72, 0])}
for _side, _sign in (("left", 1), ("right", -1)):
    PLACES[_side + "Tiptoe"] = np.array([0.09 * _sign, 0.02, 0.18])
    PLACES[_side + "Pigtail"] = np.array([0.3 * _sign, 0.5, -0.2])


def fingers(hand, pattern, names, numbers=("1", "2", "3"), palm=None):
    rows = []
    for finger, name in zip(("Thumb", "Index", "Middle", "Ring", "Little"), names.split(), strict=True):
        parts = ("Metacarpal", "Proximal", "Distal") if finger == "Thumb" else ("Proximal", "Intermediate", "Distal")
        chain = [f"{pattern.format(name, n)}=*{finger}{part}" for n, part in zip(numbers, parts, strict=True)]
        if palm and finger != "Thumb":
            chain.insert(0, f"{palm.format(name)}@*Hand~*{finger}Proximal~0.3")
        rows.append(" > ".join([hand, *chain]))
    return "\n".join(rows)


# Each line is a chain. `name=bone` is that bone; `name@place` is some other joint, and `a~b~t` lies between two places.
# A name with # is made for each side, * being the bone's side. A leading ! is a joint that moves no flesh.
STYLES = {
    "mixamo": (
        ("Left", "Right"),
        """mixamorig:Hips=hips > mixamorig:Spine=spine > mixamorig:Spine1=chest > mixamorig:Spine2=upperChest
        mixamorig:Spine2 > mixamorig:Neck=neck > mixamorig:Head=head > !mixamorig:HeadTop_End@crown
        mixamorig:Spine2 > #Shoulder=*Shoulder > #Arm=*UpperArm > #ForeArm=*LowerArm > #Hand=*Hand
        mixamorig:Hips > #UpLeg=*UpperLeg > #Leg=*LowerLeg > #Foot=*Foot > #ToeBase=*Toes > !#Toe_End@*Tiptoe
        """
        + fingers("#Hand", "#Hand{}{}", "Thumb Index Middle Ring Pinky"),
    ),
    "unreal": (
        ("l", "r"),
        """!root@floor > pelvis=hips > spine_01=spine > spine_02@spine~chest~0.4 > spine_03=chest
        spine_03 > spine_04@chest~upperChest~0.6 > spine_05=upperChest > neck_01=neck > neck_02@neck~head~0.5
        neck_02 > head=head
        spine_05 > clavicle_#=*Shoulder > upperarm_#=*UpperArm > lowerarm_#=*LowerArm > hand_#=*Hand
        upperarm_# > upperarm_twist_01_#@*UpperArm~*LowerArm~0.3
        lowerarm_# > lowerarm_twist_01_#@*LowerArm~*Hand~0.7
        pelvis > thigh_#=*UpperLeg > calf_#=*LowerLeg > foot_#=*Foot > ball_#=*Toes
        thigh_# > thigh_twist_01_#@*UpperLeg~*LowerLeg~0.4
        root > !ik_foot_root@floor > !ik_foot_#@*Foot
        root > !ik_hand_root@floor > !ik_hand_#@*Hand
        """
        + fingers("hand_#", "{}_0{}_#", "thumb index middle ring pinky", palm="{}_metacarpal_#"),
    ),
    "rigify": (
        ("L", "R"),
        """DEF-spine=hips > DEF-spine.001=spine > DEF-spine.002=chest > DEF-spine.003=upperChest > DEF-spine.004=neck
        DEF-spine.004 > DEF-spine.005@neck~head~0.5 > DEF-spine.006=head
        DEF-spine.003 > DEF-shoulder.#=*Shoulder > DEF-upper_arm.#=*UpperArm
        DEF-upper_arm.# > DEF-upper_arm.#.001@*UpperArm~*LowerArm~0.5 > DEF-forearm.#=*LowerArm
        DEF-forearm.# > DEF-forearm.#.001@*LowerArm~*Hand~0.5 > DEF-hand.#=*Hand
        DEF-spine > DEF-pelvis.#@hips~*UpperLeg~0.1
        DEF-spine > DEF-thigh.#=*UpperLeg > DEF-thigh.#.001@*UpperLeg~*LowerLeg~0.5 > DEF-shin.#=*LowerLeg
        DEF-shin.# > DEF-shin.#.001@*LowerLeg~*Foot~0.5 > DEF-foot.#=*Foot > DEF-toe.#=*Toes
        """
        + fingers("DEF-hand.#", "DEF-{}.0{}.#", "thumb f_index f_middle f_ring f_pinky", palm="DEF-palm.{}.#"),
    ),
    "rigify with controls": (
        ("L", "R"),
        """!root@floor > !torso@hips > !hips@spine
        torso > !chest@chest > !neck@neck > !MCH-ROT-head@head
        root > DEF-spine=hips > DEF-spine.001=spine > DEF-spine.002=chest > DEF-spine.003=upperChest
        DEF-spine.003 > DEF-spine.004=neck > DEF-spine.005@neck~head~0.5 > DEF-spine.006=head
        MCH-ROT-head > !head@head
        root > !hand_ik.#@*Hand
        root > !foot_ik.#@*Foot
        root > !ORG-upper_arm.#@*UpperArm > !ORG-forearm.#@*LowerArm > !ORG-hand.#@*Hand
        root > DEF-shoulder.#=*Shoulder
        root > DEF-upper_arm.#=*UpperArm > DEF-forearm.#=*LowerArm > DEF-hand.#=*Hand
        root > DEF-thigh.#=*UpperLeg > DEF-shin.#=*LowerLeg > DEF-foot.#=*Foot > DEF-toe.#=*Toes""",
    ),
    "daz": (
        ("l", "r"),
        """hip=hips > abdomenLower=spine > abdomenUpper@spine~chest~0.4 > chestLower=chest > chestUpper=upperChest
        chestUpper > neckLower=neck > neckUpper@neck~head~0.5 > head=head > lowerJaw=jaw
        head > #Eye=*Eye
        chestUpper > #Collar=*Shoulder > #ShldrBend=*UpperArm > #ShldrTwist@*UpperArm~*LowerArm~0.5
        #ShldrTwist > #ForearmBend=*LowerArm > #ForearmTwist@*LowerArm~*Hand~0.5 > #Hand=*Hand
        hip > pelvis@hips~floor~0.02 > #ThighBend=*UpperLeg > #ThighTwist@*UpperLeg~*LowerLeg~0.5 > #Shin=*LowerLeg
        #Shin > #Foot=*Foot > #Metatarsals@*Foot~*Toes~0.3 > #Toe=*Toes > #BigToe@*Tiptoe
        """
        + fingers("#Hand", "#{}{}", "Thumb Index Mid Ring Pinky", palm="#Carpal{}"),
    ),
    "biped": (
        ("L", "R"),
        """!Bip01@hips > Bip01 Pelvis=hips > Bip01 Spine=spine > Bip01 Spine1=chest > Bip01 Spine2=upperChest
        Bip01 Spine2 > Bip01 Neck=neck > Bip01 Head=head > !Bip01 HeadNub@crown
        Bip01 > !Bip01 Footsteps@floor
        Bip01 Neck > Bip01 # Clavicle=*Shoulder > Bip01 # UpperArm=*UpperArm > Bip01 # Forearm=*LowerArm
        Bip01 # Forearm > Bip01 # Hand=*Hand
        Bip01 Spine > Bip01 # Thigh=*UpperLeg > Bip01 # Calf=*LowerLeg > Bip01 # Foot=*Foot > Bip01 # Toe0=*Toes
        """
        + fingers("Bip01 # Hand", "Bip01 # Finger{}{}", "0 1 2 3 4", ("", "1", "2")),
    ),
    "smpl": (
        ("left", "right"),
        """pelvis=hips > spine1=spine > spine2=chest > spine3=upperChest > neck=neck > head=head
        spine3 > #_collar=*Shoulder > #_shoulder=*UpperArm > #_elbow=*LowerArm > #_wrist=*Hand
        pelvis > #_hip=*UpperLeg > #_knee=*LowerLeg > #_ankle=*Foot > #_foot=*Toes""",
    ),
    "loose feet": (
        ("L", "R"),
        """!Bone@floor > Body=hips > Abdomen=spine > Torso=chest > Neck=neck > Head=head
        Torso > Shoulder.#=*Shoulder > UpperArm.#=*UpperArm > LowerArm.#=*LowerArm > Palm.#=*Hand
        Body > UpperLeg.#=*UpperLeg > LowerLeg.#=*LowerLeg
        Bone > Foot.#=*Foot
        Bone > !PoleTarget.#@*LowerLeg~*Tiptoe~0.2""",
    ),
    "pigtails": (
        ("左", "右"),
        """下半身=hips > 上半身=spine > 上半身2=chest > 首=neck > 頭=head
        上半身2 > #肩=*Shoulder > #腕=*UpperArm > #ひじ=*LowerArm > #手首=*Hand
        下半身 > #足=*UpperLeg > #ひざ=*LowerLeg > #足首=*Foot > #つま先=*Toes
        頭 > #髪1@crown~*Pigtail~0.2 > #髪2@crown~*Pigtail~0.5 > #髪3@crown~*Pigtail~0.8 > #髪4@*Pigtail""",
    ),
    "bare": (
        ("L", "R"),
        """Hips=hips > Chest=spine > Head=head
        Chest > Arm_#=*UpperArm > Elbow_#=*LowerArm
        Hips > Leg_#=*UpperLeg > Knee_#=*LowerLeg > Foot_#=*Foot""",
    ),
}


@dataclass
class Joint:
    name: str
    parent: int
    place: np.ndarray
    bone: str | None
    carrier: str  # the humanoid bone that it moves with
    fleshy: bool


def joints_of(style):
    sides, text = STYLES[style]
    joints = {}
    for line in text.splitlines():
        for mark, side in zip(sides, ("left", "right"), strict=True):
            parent = -1
            for entry in line.strip().replace("#", mark).replace("*", side).split(" > "):
                name, _, where = entry.lstrip("!").replace("=", "@").partition("@")
                if name not in joints:
                    start, end, share = where.split("~") if "~" in where else (where, where, 0)
                    place = PLACES[start] + (PLACES[end] - PLACES[start]) * float(share)
                    carrier = (
                        start if start in BONE else list(joints.values())[parent].carrier if parent >= 0 else "hips"
                    )
                    joints[name] = Joint(name, parent, place, where if "=" in entry else None, carrier, entry[0] != "!")
                parent = list(joints).index(name)
    return list(joints.values())


def a_pose():
    """Arms lowered with bent elbows and curled fingers, and legs apart with the feet flat."""
    pose = {}
    for side, sign in (("left", 1), ("right", -1)):
        pose[side + "UpperArm"] = Rotation.from_euler("z", -50 * sign, degrees=True)
        pose[side + "LowerArm"] = Rotation.from_euler("y", -30 * sign, degrees=True)
        pose[side + "IndexIntermediate"] = Rotation.from_euler("z", -35 * sign, degrees=True)
        pose[side + "UpperLeg"] = Rotation.from_euler("z", 8 * sign, degrees=True)
        pose[side + "Foot"] = Rotation.from_euler("z", -8 * sign, degrees=True)
    return pose


def deformations(pose):
    """Each bone's 4x4 matrix from the T-pose to `pose`, a dict of local rotations."""
    matrices = {}
    for index, bone in enumerate(BONES):
        local = np.eye(4)
        local[:3, :3] = pose.get(bone, Rotation.identity()).as_matrix()
        local[:3, 3] = REST[index] - local[:3, :3] @ REST[index]
        matrices[bone] = matrices[BONES[PARENT[index]]] @ local if index else local
    return matrices


_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
_FACES = np.array(
    [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]
)


def _box(joint):
    part = (joint.bone or "").removeprefix("left").removeprefix("right")
    if part == "head":
        return np.array([0, 1.62, 0]) + _CORNERS * (0.08, 0.1, 0.09)
    if part == "Foot":
        return np.array([joint.place[0], 0.04, 0.05]) + _CORNERS * (0.04, 0.04, 0.1)
    if part == "LowerArm":
        return joint.place + (0.125 * np.sign(joint.place[0]), 0, 0) + _CORNERS * (0.1, 0.03, 0.03)
    return joint.place + _CORNERS * 0.01


class Puppet:
    """A box on every joint. Edit `glb` before `save` to add to it."""

    def __init__(self, style="mixamo", pose=None, turn=None, unit=1.0, named=True, saved_in=None):
        self.joints = joints_of(style)
        self.glb = glb = GlbWriter()
        self.world = np.eye(4)
        self.world[:3, :3] = (turn or Rotation.identity()).as_matrix() * unit
        self.rolls = Rotation.random(len(self.joints), random_state=1).as_matrix()  # tools aim joints' axes anyhow
        bound = self.placed(pose or {})
        for joint, local in zip(self.joints, self.relative(self.placed(saved_in) if saved_in else bound), strict=True):
            node = glb.add("nodes", ({"name": joint.name} if named else {}) | local)
            if joint.parent >= 0:
                glb.lists["nodes"][joint.parent].setdefault("children", []).append(node)
        fleshy = [index for index, joint in enumerate(self.joints) if joint.fleshy]
        self.owners = np.repeat(fleshy, 8)
        self.t_points = np.concatenate([_box(self.joints[index]) for index in fleshy])
        moves = deformations(pose or {})
        moved = self.world @ np.array([moves[self.joints[owner].carrier] for owner in self.owners])
        self.points = np.einsum("nij,nj->ni", moved[:, :3, :3], self.t_points) + moved[:, :3, 3]
        self.t_normals = np.tile(_CORNERS / np.sqrt(3), (len(fleshy), 1))
        attributes = {
            "POSITION": glb.accessor(self.points, bounded=True),
            "NORMAL": glb.accessor(np.einsum("nij,nj->ni", moved[:, :3, :3], self.t_normals) / unit),
            "JOINTS_0": glb.accessor(np.outer(self.owners, [1, 0, 0, 0]).astype(np.uint16)),
            "WEIGHTS_0": glb.accessor(np.tile([1.0, 0, 0, 0], (len(self.owners), 1))),
        }
        corners = (_FACES + 8 * np.arange(len(fleshy))[:, None]).ravel().astype(np.uint16)
        self.surface = {"attributes": attributes, "indices": glb.accessor(corners)}
        self.mesh = {"primitives": [self.surface]}
        binds = glb.accessor(np.linalg.inv(bound).transpose(0, 2, 1))
        skin = glb.add("skins", {"joints": list(range(len(self.joints))), "inverseBindMatrices": binds})
        self.mesh_node = glb.add("nodes", {"name": "Skin", "mesh": glb.add("meshes", self.mesh), "skin": skin})
        self.roots = [0, self.mesh_node]
        glb.add("scenes", {"nodes": self.roots})

    def placed(self, pose):
        moves, matrices = deformations(pose), np.tile(np.eye(4), (len(self.joints), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = self.rolls, [joint.place for joint in self.joints]
        return self.world @ np.array([moves[joint.carrier] for joint in self.joints]) @ matrices

    def relative(self, world):
        for joint, matrix in zip(self.joints, world, strict=True):
            local = np.linalg.solve(world[joint.parent], matrix) if joint.parent >= 0 else matrix
            scale = np.linalg.norm(local[:3, 0])
            rotation = Rotation.from_matrix(local[:3, :3] / scale).as_quat()
            yield {"translation": local[:3, 3].tolist(), "rotation": rotation.tolist(), "scale": [scale] * 3}

    def node(self, bone):
        return next(index for index, joint in enumerate(self.joints) if joint.bone == bone)

    def attach(self, bone, place, **more):
        """A plain node under a bone, at a place given in the T-pose's space."""
        local = np.linalg.solve(self.placed({})[self.node(bone)], self.world)
        local[:3, 3] += local[:3, :3] @ place
        node = self.glb.add("nodes", {"matrix": local.T.ravel().tolist(), **more})
        self.glb.lists["nodes"][self.node(bone)].setdefault("children", []).append(node)
        return node

    def cube(self, **more):
        surface = {"attributes": {"POSITION": self.glb.accessor(_CORNERS * 0.02, bounded=True)}}
        surface["indices"] = self.glb.accessor(_FACES.astype(np.uint8))
        return self.glb.add("meshes", {"primitives": [surface | more]})

    def add_morphs(self, names):
        """Morph n moves one corner of the head by n + 1 millimetres along the file's z."""
        corner = np.flatnonzero(self.owners == self.node("head"))[:1]
        offsets = [np.array([[0, 0, 0.001 * (number + 1)]]) for number in range(len(names))]
        self.surface["targets"] = [{"POSITION": self.glb.sparse(len(self.points), corner, row)} for row in offsets]
        self.mesh["extras"] = {"targetNames": list(names)}

    def animate(self, poses, times, name="take", interpolation="LINEAR", only=None):
        keys = [list(self.relative(self.placed(pose))) for pose in poses]
        clock, samplers, channels = self.glb.accessor(np.array(times, float), bounded=True), [], []
        for node in range(len(self.joints)) if only is None else map(self.node, only):
            for path in ("rotation", "translation"):
                values = np.array([key[node][path] for key in keys])
                if path == "rotation" and values[0] @ values[-1] < 0:
                    values[-1] *= -1
                if interpolation == "CUBICSPLINE":
                    values = np.stack([values * 0, values, values * 0], axis=1).reshape(-1, values.shape[1])
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                samplers.append({"input": clock, "output": self.glb.accessor(values), "interpolation": interpolation})
        self.glb.add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def save(self, path):
        path.write_bytes(self.glb.to_bytes())
        return path


def vrm1_character():
    """With ARKit morphs, expressions, a toon material, and a ponytail that swings against the head."""
    from face.muscles import MUSCLES

    puppet = Puppet("daz")
    glb = puppet.glb
    puppet.add_morphs(MUSCLES)
    toon = {"VRMC_materials_mtoon": {"shadeColorFactor": [0.5, 0.25, 0.25]}}
    puppet.surface["material"] = glb.add("materials", {"name": "Toon", "extensions": toon})
    tip = glb.add("nodes", {"translation": [0, -0.1, 0]})
    lower = glb.add("nodes", {"translation": [0, -0.1, 0], "children": [tip], "mesh": puppet.cube()})
    upper = puppet.attach("head", (0, 1.65, -0.12), children=[lower])
    skull = puppet.attach("head", (0, 1.6, 0))

    def binds(*names):
        return [{"node": puppet.mesh_node, "index": MUSCLES.index(name), "weight": 0.5} for name in names]

    glb.root["extensions"] = {
        "VRMC_vrm": {
            "humanoid": {"humanBones": {j.bone: {"node": n} for n, j in enumerate(puppet.joints) if j.bone}},
            "lookAt": {"type": "bone", "rangeMapHorizontalOuter": {"outputScale": 12}},
            "expressions": {
                "preset": {"happy": {"morphTargetBinds": binds("mouthSmileLeft"), "overrideBlink": "block"}},
                "custom": {"blep": {"morphTargetBinds": binds("tongueOut"), "isBinary": True}},
            },
        },
        "VRMC_springBone": {
            "colliders": [{"node": skull, "shape": {"capsule": {"radius": 0.09, "tail": [0, 0.05, 0]}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [
                {
                    "joints": [{"node": node, "stiffness": 2, "gravityPower": 0.5} for node in (upper, lower, tip)],
                    "colliderGroups": [0],
                }
            ],
        },
    }
    return puppet


def assert_sound(model):
    """Nothing here could take a kernel or a shader out of bounds."""
    rig = model.rig
    assert np.isfinite(rig.rest).all() and np.isfinite(rig.bulk).all() and rig.hip_height > 0
    assert np.isfinite([model.eye_range, *(weight for _, weight in model.appearance.shapes)]).all()
    for primitive in model.primitives:
        count = len(primitive.positions)
        for values in (primitive.positions, primitive.normals, primitive.weights, primitive.uvs, primitive.colours):
            assert values is None or (len(values) == count and values.dtype == np.float32 and np.isfinite(values).all())
        assert primitive.triangles.min() >= 0 and primitive.triangles.max() < count
        assert primitive.joints.min() >= 0 and primitive.joints.max() < model.joint_count
        assert np.allclose(primitive.weights.sum(1), 1, atol=1e-4) and primitive.weights.min() >= 0
        assert np.isfinite([*primitive.material.colour, *primitive.material.shade]).all()
        for index, morph in primitive.morphs.items():
            assert index < len(model.morph_names) and morph.vertices.max() < count
            assert np.isfinite(morph.offsets).all() and (morph.normals is None or np.isfinite(morph.normals).all())
    assert all(index < len(model.morph_names) for preset in model.presets.values() for index in preset.morphs)
    if springs := model.springs:
        assert (springs.parents >= 0).all() and (springs.parents < 55 + np.arange(len(springs.parents))).all()
        assert ((springs.collider_joints >= -1) & (springs.collider_joints < model.joint_count)).all()
        assert (springs.centres < model.first_twist).all() and (springs.centres >= -2).all()
        assert ((springs.constraints >= 0) & (springs.constraints < model.first_twist)).all()
        assert springs.collides.shape == (len(springs.parents), len(springs.colliders))
        assert all(np.isfinite(values).all() for values in vars(springs).values())
