"""Play a game's own idle, walk and run over the procedural pose, in the phase of the body's rhythm."""

import math

from skeleton.cadence import running
from skeleton.feet import attitude, footprint, rolled
from skeleton.gait import get_hips
from skeleton.humanoid import BONE_COUNT, HIPS, SHIFT, TOES, Floats
from skeleton.jit import helper
from skeleton.legs import overreach, pose_leg, posed_foot
from skeleton.maths import approach, clamp, get_quat, lerp, nlerp, set_quat, smoothstep
from skeleton.track import Record, Records, Root, record, to_floor, turned_to_body

IDLE, WALK, RUN = range(3)
# One clip in a bank of frames, as one avatar plays it. `count` is 0 where it has none.
SLOT = record("first count seconds stride weight goal")
# How far a foot is from where its clip has it, where it is held, and the height of the ground there.
GRIP = record("x z held_x held_z floor lift", "down")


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
    yaw, pitch = attitude(turn)
    roll = rolled(build, (0.0, 0.0, 0.0), yaw, 0.0, pitch, 0.0)[0]
    grip.lift = lerp(grip.lift, 0.0 if down else 0.025 * build.leg, approach(0.012, dt))  # so that it never scuffs
    ankle = (ankle[0], max(ankle[1], roll[1] + grip.lift) + grip.floor, ankle[2] * warp)
    x, z = to_floor(root, ankle[0] - roll[0], ankle[2] - roll[2])
    if down and not grip.down:
        grip.held_x, grip.held_z = x + grip.x, z + grip.z
    grip.down = down and math.hypot(grip.held_x - x, grip.held_z - z) < 0.3 * build.leg * root.size
    if grip.down:
        grip.x, grip.z = grip.held_x - x, grip.held_z - z
    else:
        grip.x, grip.z = grip.x * (1.0 - approach(0.05, dt)), grip.z * (1.0 - approach(0.05, dt))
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
    now: float,
    dt: float,
) -> None:
    """Lay the clips over `pose`, less the share `leave` that a stance or a jump needs.

    Backing, side-stepping and turning on the spot stay procedural: the clips only go forwards.
    """
    across, along = turned_to_body(root, root.velocity[0], root.velocity[2])
    speed = math.hypot(across, along)
    going, run = smoothstep(0.0, 0.3, speed), running(speed * root.size, build.leg * root.size)
    ahead = going * smoothstep(0.5, 0.8, along / max(speed, 1e-6))
    shares = (1.0 - going, ahead * (1.0 - run), ahead * run)
    beneath = 1.0
    for clip in range(3):
        slots[clip].weight = lerp(slots[clip].weight, slots[clip].goal, approach(0.08, dt))
        beneath -= shares[clip] * slots[clip].weight * (1.0 - leave)

    striding = stride = left = right = 0.0
    for clip in range(3):
        slot = slots[clip]
        weight = shares[clip] * slot.weight * (1.0 - leave)
        if weight > 1e-3:
            at = (now / slot.seconds if clip == IDLE else state.phase) % 1.0 * (slot.count - 1.0)
            frame = int(slot.first + min(at, slot.count - 1.5))
            beneath += weight
            _lay(pose, frames, masks[clip], frame, slot.first + at - frame, weight / max(beneath, weight))
            if clip != IDLE:
                striding, stride = striding + weight, stride + weight * slot.stride
                left, right = left + weight * contacts[frame, 0], right + weight * contacts[frame, 1]

    state.loose = max(state.loose, smoothstep(0.0, 0.95, striding))
    if striding > 0.0:
        warp = lerp(1.0, clamp(speed / rate * striding / stride, 0.3, 1.4), striding) if stride > 0.0 else 1.0
        for side in range(2):
            grips[side].floor = footprint(feet[side], build, root)[0][1] * state.loose
        pose[1, SHIFT] += min(grips[0].floor, grips[1].floor, 0.0) / build.hip_height
        for side in range(2):
            down = (right if side else left) > 0.6 * striding
            _grip(pose, side, grips[side], build, limbs[side], root, warp, down, dt)
