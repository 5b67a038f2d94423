"""Play a game's own idle, walk and run over the procedural pose, in the phase of the body's rhythm."""

import math

from skeleton.cadence import running
from skeleton.feet import attitude, footprint, rolled
from skeleton.gait import get_hips
from skeleton.humanoid import BONE_COUNT, HIPS, SHIFT, TOES, Floats
from skeleton.jit import helper
from skeleton.legs import euler, overreach, pose_leg, posed_foot
from skeleton.maths import approach, clamp, get_quat, lerp, multiply, nlerp, set_quat, smoothstep
from skeleton.track import Record, Records, Root, record, shortest, to_floor, turned_to_body

IDLE, WALK, RUN = range(3)
SLOTS = 6  # two for each of those, so that a clip fades out as the next fades in
_HANDOVER = 5.0  # a foot passes between a clip and the procedural gait in a fifth of a cycle
# One clip in a bank of frames, as one avatar plays it. `count` is 0 where it has none.
SLOT = record("first count seconds stride weight goal")
# How far a foot is from where its clip has it, where it is held, and the height of the ground there.
GRIP = record("x z yaw held_x held_z held_yaw floor lift", "down torn")  # a hold that is torn lasts no longer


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
def _grip(
    pose: Floats, side: int, grip: Record, build: Record, limb: Record, root: Root, warp: float, down: bool, dt: float
) -> None:
    """Lengthen or shorten the clip's step by `warp`, and hold a foot that is down where it landed."""
    hips, pelvis = get_hips(pose, build), get_quat(pose, HIPS)
    ankle, turn = posed_foot(pose, side, limb, hips, pelvis)
    (yaw, pitch), fading = attitude(turn), 1.0 - approach(0.05, dt)
    if down and not grip.down:
        grip.held_yaw = root.yaw + yaw + grip.yaw
    grip.yaw = clamp(shortest(grip.held_yaw - root.yaw - yaw, math.tau), -1.2, 1.2) if down else grip.yaw * fading
    turn = multiply(euler(0.0, grip.yaw, 0.0), turn)
    roll = rolled(build, (0.0, 0.0, 0.0), yaw + grip.yaw, 0.0, pitch, 0.0)[0]
    grip.lift = lerp(
        grip.lift, 0.0 if down and not grip.torn else 0.025 * build.clearance, approach(0.012, dt)
    )  # so that it never scuffs
    ankle = (ankle[0], max(ankle[1], roll[1] + grip.lift) + grip.floor, ankle[2] * warp)
    x, z = to_floor(root, ankle[0] - roll[0], ankle[2] - roll[2])
    if down and not grip.down:
        grip.held_x, grip.held_z = x + grip.x, z + grip.z
    grip.down = down
    grip.torn = down and (grip.torn or math.hypot(grip.held_x - x, grip.held_z - z) > 0.6 * build.leg * root.size)
    if down and not grip.torn:
        grip.x, grip.z = grip.held_x - x, grip.held_z - z
    else:
        grip.x, grip.z = grip.x * fading, grip.z * fading
    across, along = turned_to_body(root, grip.x, grip.z)
    ankle = (ankle[0] + across, ankle[1], ankle[2] + along)
    excess = clamp(overreach(limb, hips, pelvis, ankle), 0.0, 0.1 * build.leg)
    toes = get_quat(pose, TOES[side])
    pose_leg(pose, side, limb, hips, pelvis, (ankle[0], ankle[1] + excess, ankle[2]), turn, 0.0, 1.0)
    set_quat(pose, TOES[side], toes)


@helper
def tread(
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
    changing: bool,
    now: float,
    dt: float,
) -> None:
    """Lay the clips over `pose`, less the share `leave` that a stance or a jump needs.

    Backing, side-stepping and turning on the spot stay procedural: the clips only go forwards. While the body is
    `changing` its speed or its course sharply, the feet are placed procedurally too.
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
                left, right = left + weight * contacts[frame, 0], right + weight * contacts[frame, 1]

    warp = lerp(1.0, clamp(speed / rate * striding / stride, 0.3, 1.4), striding) if stride > 0.0 else 1.0
    for side in range(2):
        grips[side].floor = footprint(feet[side], build, root)[0][1] * striding
    pose[1, SHIFT] += min(grips[0].floor, grips[1].floor, 0.0) / build.hip_height
    steady = min(wanted, striding + 0.2) > 0.9 and not changing
    for side in range(2):
        foot, grip = feet[side], grips[side]
        down = (right if side else left) > 0.6 * striding if steady else not foot.swinging
        # So that nothing drags it, a foot is borrowed only in the air, and is given back where it stands.
        if not steady:
            if down and grip.down and not grip.torn:
                foot.x = grip.held_x = lerp(foot.x, grip.held_x, foot.borrowed)
                foot.z = grip.held_z = lerp(foot.z, grip.held_z, foot.borrowed)
                foot.yaw = grip.held_yaw = foot.yaw + shortest(grip.held_yaw - foot.yaw, math.tau) * foot.borrowed
            foot.borrowed = max(foot.borrowed - dt * _HANDOVER * max(rate, 1.0), 0.0)
        elif foot.swinging and not down:
            foot.borrowed = min(foot.borrowed + dt * _HANDOVER * rate, 1.0)
        if foot.borrowed > 0.0:
            _grip(pose, side, grip, build, limbs[side], root, warp, down, dt)
        else:
            grip.down, grip.x, grip.z, grip.yaw = False, 0.0, 0.0, 0.0
