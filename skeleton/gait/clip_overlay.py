"""Play a game's own idle, walk and run over the procedural pose, in the phase of the body's rhythm."""

import math

from altiverse_kernels.jit import helper
from skeleton.core.humanoid import BONE_COUNT, HIPS, SHIFT, TOES, Floats
from skeleton.core.maths import approach, clamp, get_quat, lerp, multiply, nlerp, set_quat, smoothstep, spring
from skeleton.gait.feet import attitude, ground_at, rolled
from skeleton.gait.gait_pose import get_hips
from skeleton.gait.step_timing import running
from skeleton.gait.trajectory import Record, Records, Root, from_floor, record, shortest, to_floor, turned_to_body
from skeleton.ik.two_bone_leg import euler, overreach, pose_leg, posed_foot

IDLE, WALK, RUN = range(3)
SLOTS = 6  # two for each of those, so that a clip fades out as the next fades in
_ROUGH = 1.2  # seconds for which the feet stay procedural after a step over an edge
_HANDOVER = 5.0  # a foot passes between a clip and the procedural gait in a fifth of a cycle
# One clip in a bank of frames, as one avatar plays it. `count` is 0 where it has none.
SLOT = record("first count seconds stride weight goal")
GRIP = record(
    "x z yaw held_x held_z held_yaw lift "  # how far a foot is from where its clip has it, and where it is held
    "rate_x rate_z "  # how fast that distance changes
    "clip_x clip_z contact "  # where the clip had it a frame ago, and how far it was past touching
    "warp share "  # by how much the clip's step is lengthened, and how far the handover to the clip has come
    "rough_until",  # the clip cannot have the foot before this time
    "down torn spent taking",  # a hold that is torn lasts no longer, and one that is spent is not taken again
)


@helper
def _lay(pose: Floats, frames: Floats, mask: Floats, frame: int, between: float, weight: float) -> None:
    for lane in range(BONE_COUNT):
        if mask[lane] > 0.0:
            turn = nlerp(get_quat(frames[frame], lane), get_quat(frames[frame + 1], lane), between)
            set_quat(pose, lane, nlerp(get_quat(pose, lane), turn, weight * mask[lane]))
    for axis in range(3):
        shift = lerp(frames[frame, axis, SHIFT] + 0.0, frames[frame + 1, axis, SHIFT] + 0.0, between)
        pose[axis, SHIFT] += (shift - pose[axis, SHIFT]) * weight * mask[SHIFT]


@helper
def _floor(foot: Record, build: Record, root: Root, x: float, z: float) -> float:
    """The height in body space of the ground at a place in floor space, from the plane of the foot's latest step."""
    height = foot.y if foot.rough else ground_at(foot, x, z)
    return clamp((height - root.position[1]) / root.size, -0.6 * build.clearance, 0.6 * build.clearance)


@helper
def _grip(
    pose: Floats,
    side: int,
    grip: Record,
    foot: Record,
    build: Record,
    limb: Record,
    root: Root,
    sunk: float,
    contact: float,
    dt: float,
) -> None:
    """Lengthen or shorten the clip's step, put it on the ground, and hold a foot that is down where it landed."""
    hips, pelvis = get_hips(pose, build), get_quat(pose, HIPS)
    ankle, turn = posed_foot(pose, side, limb, hips, pelvis)
    (yaw, pitch), fading = attitude(turn), 1.0 - approach(0.05, dt)
    level = rolled(build, (0.0, 0.0, 0.0), yaw, 0.0, pitch, 0.0)[0]
    grip.spent = grip.spent and grip.taking and contact > 0.0
    if grip.taking and contact > 0.0:  # between a walk and a run, a foot must leave before either clip says so
        raised = (ankle[1] + sunk - level[1]) / (0.07 * build.clearance)
        stretched = math.hypot(grip.x, grip.z) / (0.25 * build.leg * root.size) if grip.down else 0.0
        contact = -1.0 if grip.spent else min(contact, 1.0 - max(raised, stretched))
        grip.spent = grip.spent or (grip.down and contact <= 0.0)
    down = contact > 0.0
    if down and not grip.down:
        grip.held_yaw = root.yaw + yaw + grip.yaw
    grip.yaw = clamp(shortest(grip.held_yaw - root.yaw - yaw, math.tau), -1.2, 1.2) if down else grip.yaw * fading
    # A leg that cannot fold far would drive a long, pointed foot into the floor.
    flatter = max(pitch, 0.0) * (1.0 - build.roll) * smoothstep(0.42, 0.52, build.fold / build.leg)
    turn = multiply(
        euler(-foot.slope - flatter, shortest(yaw + grip.yaw, math.tau), 0.0), multiply(euler(0.0, -yaw, 0.0), turn)
    )
    level = rolled(build, (0.0, 0.0, 0.0), yaw + grip.yaw, 0.0, pitch, 0.0)[0]
    scuff = 0.0 if down and not grip.torn else 0.025 * build.clearance  # it clears the floor by this at least
    grip.lift = lerp(grip.lift, scuff, approach(0.012, dt))
    x, z = to_floor(root, ankle[0] - level[0], ankle[2] * grip.warp - level[2])
    # The share of this frame that has passed since it touched or left the floor.
    past = contact / (contact - grip.contact) if grip.taking and contact * grip.contact < 0.0 else 0.0
    if down and not grip.down:
        grip.held_x, grip.held_z = lerp(x, grip.clip_x, past) + grip.x, lerp(z, grip.clip_z, past) + grip.z
    elif grip.down and not grip.torn and past > 0.0:
        grip.x, grip.z = grip.held_x - lerp(x, grip.clip_x, past), grip.held_z - lerp(z, grip.clip_z, past)
        dt *= past
    grip.down, grip.contact, grip.clip_x, grip.clip_z = down, contact, x, z
    grip.torn = down and (grip.torn or math.hypot(grip.held_x - x, grip.held_z - z) > 0.6 * build.leg * root.size)
    if down and not grip.torn:
        grip.rate_x, grip.rate_z = (
            (grip.held_x - x - grip.x) / max(dt, 1e-3),
            (grip.held_z - z - grip.z) / max(dt, 1e-3),
        )
        grip.x, grip.z = grip.held_x - x, grip.held_z - z
    else:
        grip.x, grip.rate_x = spring(grip.x, grip.rate_x, 0.0, 0.06, dt)
        grip.z, grip.rate_z = spring(grip.z, grip.rate_z, 0.0, 0.06, dt)
    across, along = from_floor(root, x + grip.x, z + grip.z)
    at = across, _floor(foot, build, root, x + grip.x, z + grip.z), along
    ankle = rolled(build, at, yaw + grip.yaw, foot.slope, pitch - flatter, max(ankle[1] + sunk - level[1], grip.lift))[
        0
    ]
    excess = clamp(overreach(limb, hips, pelvis, ankle), 0.0, 0.1 * build.leg)
    toes = get_quat(pose, TOES[side])
    pose_leg(pose, side, limb, hips, pelvis, (ankle[0], ankle[1] + excess, ankle[2]), turn, 0.0, 1.0)
    set_quat(pose, TOES[side], toes)


@helper
def overlay_clips(
    pose: Floats,
    state: Record,
    feet: Records,
    rate: float,
    slots: Records,
    masks: Floats,
    grips: Records,
    frames: Floats,
    contacts: Floats,
    build: Record,
    limbs: Records,
    root: Root,
    leave: float,
    settled: float,
    now: float,
    dt: float,
) -> None:
    """Lay the clips over `pose`, less the share `leave` that a stance or a jump needs.

    Backing, side-stepping and turning on the spot stay procedural: the clips only go forwards. Until the body has
    been `settled` on a speed and a course for more than 0 s, and on rough ground, the feet are placed procedurally too.
    """
    across, along = turned_to_body(root, root.velocity[0], root.velocity[2])
    speed = math.hypot(across, along)
    going, run = smoothstep(0.0, 0.3, speed), running(speed * root.size, build.leg * root.size)
    ahead = going * smoothstep(0.5, 0.8, along / max(speed, 1e-6))
    shares = (1.0 - going, ahead * (1.0 - run), ahead * run)
    beneath = 1.0
    wanted = 0.0
    for clip in range(SLOTS):
        slots[clip].weight = lerp(slots[clip].weight, shares[clip % 3] * slots[clip].goal, approach(0.06, dt))
        beneath -= slots[clip].weight * (1.0 - leave)
        wanted += shares[clip % 3] * slots[clip].goal * (1.0 - leave) if clip % 3 != IDLE else 0.0

    striding = stride = left = right = 0.0
    for clip in range(SLOTS):
        slot = slots[clip]
        weight = slot.weight * (1.0 - leave)
        if weight > 1e-3:
            at = (now / slot.seconds if clip % 3 == IDLE else state.phase) % 1.0 * (slot.count - 1.0)
            frame = int(slot.first + min(at, slot.count - 1.5))
            beneath += weight
            _lay(pose, frames, masks[clip], frame, slot.first + at - frame, weight / max(beneath, weight))
            if clip % 3 != IDLE:
                striding, stride = striding + weight, stride + weight * slot.stride
                left += weight * lerp(contacts[frame, 0] + 0.0, contacts[frame + 1, 0] + 0.0, slot.first + at - frame)
                right += weight * lerp(contacts[frame, 1] + 0.0, contacts[frame + 1, 1] + 0.0, slot.first + at - frame)

    warp = lerp(1.0, clamp(speed / rate * striding / stride, 0.3, 1.4), striding) if stride > 0.0 else 1.0
    sunk = 0.0
    for side in range(2):  # the hips come down far enough for a foot to reach the low side of a slope
        x, z = to_floor(root, feet[side].home_x, feet[side].home_z)
        sunk = max(sunk, -_floor(feet[side], build, root, x, z))
        if feet[side].rough and feet[side].swinging:
            grips[side].rough_until = now + _ROUGH
    sunk = striding * (sunk * min(feet[0].borrowed, feet[1].borrowed) + 0.3 * build.leg * state.grade)
    pose[1, SHIFT] -= sunk / build.hip_height
    steady = (
        min(wanted, striding + 0.2) > 0.9 and settled > 0.0 and now > max(grips[0].rough_until, grips[1].rough_until)
    )
    for side in range(2):
        foot, grip = feet[side], grips[side]
        contact = (right if side else left) - 0.6 * striding
        if grip.share == 0.0:
            grip.warp = warp
        elif steady:
            grip.warp = lerp(grip.warp, warp, approach(0.08, dt))
        # So that nothing drags it, a foot is borrowed only well into the air, and is given back where it stands.
        cycles = min(dt, settled) * rate
        spare = (1.0 - (state.phase - 0.5 * side) % 1.0 + cycles) * _HANDOVER - (1.0 - grip.share)
        start = foot.swinging and contact <= 0.0 and not foot.shuffling and foot.swing > 0.05 and spare > 0.0
        grip.taking = steady and (grip.taking or start)
        if grip.taking:
            cycles = cycles if grip.share > 0.0 else min(cycles, (foot.swing - 0.05) * foot.span)
            grip.share = min(grip.share + _HANDOVER * cycles, 1.0)
        else:
            contact = -1.0 if foot.swinging else 1.0
            if not foot.swinging and grip.down and not grip.torn:
                foot.x = grip.held_x = lerp(foot.x, grip.held_x, foot.borrowed)
                foot.z = grip.held_z = lerp(foot.z, grip.held_z, foot.borrowed)
                foot.yaw = grip.held_yaw = foot.yaw + shortest(grip.held_yaw - foot.yaw, math.tau) * foot.borrowed
                if foot.x != foot.to_x or foot.z != foot.to_z:  # it stands on other ground than was probed
                    foot.to_x, foot.y, foot.to_z, foot.probe = foot.x, ground_at(foot, foot.x, foot.z), foot.z, True
            grip.share = max(grip.share - dt * _HANDOVER * max(rate, 1.0), 0.0)
        foot.borrowed = smoothstep(0.0, 1.0, grip.share)
        if grip.share > 0.0:
            _grip(pose, side, grip, foot, build, limbs[side], root, sunk, contact, dt)
        else:
            grip.down, grip.x, grip.z, grip.yaw, grip.lift = False, 0.0, 0.0, 0.0, 0.025 * build.clearance
            grip.rate_x = grip.rate_z = grip.contact = 0.0
