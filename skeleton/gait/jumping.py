"""Feet in a jump. They leave at the speed that they had, travel with the body, and meet the floor at rest."""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.maths import clamp, lerp, smoothstep
from skeleton.gait.feet import LANDING_PITCH, Pace, pick_up, put_down, swing_on
from skeleton.gait.step_timing import NEVER
from skeleton.gait.trajectory import Record, Root, from_floor, shortest, turned_to_body
from skeleton.ik.two_bone_leg import DEGREE

_MATCHING = 0.08  # the most seconds in which a foot changes between the floor's speed and the body's
_BOUND = 0.36  # leg lengths above the floor at which a runner's trailing foot is carried through the landing


@inlined
def _coasted(seconds: float, span: float) -> float:
    """How far something gets that starts at a speed of 1 and brakes evenly for `span` seconds."""
    seconds = min(seconds, span)
    return seconds if seconds < 0.0 else seconds * (1.0 - 0.5 * seconds / span)


@helper
def take_off(foot: Record, root: Root, floor: float, age: float, dt: float) -> None:
    """Note where the foot was in body space, and how it moved, as the jump began `age` seconds ago."""
    vx, vz = (foot.speed_x, foot.speed_z) if foot.swinging else (0.0, 0.0)
    age, lift = clamp(age, 0.0, dt), foot.lift + (foot.y - floor) / root.size
    pick_up(foot, False)
    foot.from_x, foot.from_z = from_floor(
        root, foot.x + vx * (dt - age) + root.velocity[0] * age, foot.z + vz * (dt - age) + root.velocity[2] * age
    )
    foot.speed_x, foot.speed_z = turned_to_body(root, vx - root.velocity[0], vz - root.velocity[2])
    foot.from_yaw, foot.from_lift = shortest(foot.yaw - root.yaw, math.tau), lift
    foot.aloft, foot.outstretched, foot.leaping = age - dt, 0.0, True


@helper
def leap(foot: Record, side: int, build: Record, root: Root, pace: Pace, dt: float) -> None:
    """Trail, tuck, and reach for the landing. Called once more after it, this leaves the foot where it came down."""
    u = pace.flight if pace.flight >= 0.0 else 1.0
    if pace.last_phase < NEVER and u < 0.9:
        foot.leads = (pace.last_phase - 0.5 * side) % 1.0 == 0.0
    foot.aloft += dt
    across, along = turned_to_body(root, root.velocity[0], root.velocity[2])
    speed = max(math.hypot(across, along), 1e-6)
    span = min(_MATCHING, 0.5 * build.leg / speed)
    bound = 0.0 if foot.leads else smoothstep(0.35, 0.65, pace.run)
    ahead = min(0.16, lerp(0.3, 0.22, pace.run) * build.leg / speed) * (1.0 if foot.leads else -0.4 - 1.2 * bound)
    # A carried jump may end sooner than was foreseen, but the foot is never drawn back faster than the floor goes by.
    foot.outstretched = max(_coasted(-pace.landed, span), foot.outstretched - dt)
    ahead += (1.0 - bound) * foot.outstretched  # seconds of travel
    share, drift = smoothstep(0.0, 0.7, u), _coasted(foot.aloft, span)
    x = lerp(foot.from_x + foot.speed_x * drift, foot.home_x + across * ahead, share)
    z = lerp(foot.from_z + foot.speed_z * drift, foot.home_z + along * ahead, share)
    put_down(foot, root, x, z, lerp(foot.from_yaw, foot.home_yaw, share))
    foot.y = foot.to_y = foot.ground = root.position[1]
    foot.grade_x = foot.grade_z = 0.0
    tuck = smoothstep(0.1, 0.5, u) * smoothstep(1.0, 0.55, u)
    foot.lift = foot.from_lift * (1.0 - share) + build.leg * tuck * (0.3 if foot.leads else 0.24)
    foot.lift += bound * _BOUND * build.leg * u**3
    pointed = lerp(lerp(LANDING_PITCH, 60.0 * DEGREE, bound), 38.0 * DEGREE, smoothstep(1.0, 0.6, u))
    foot.pitch = foot.from_pitch * (1.0 - share) + pointed * smoothstep(0.0, 0.2, u)
    foot.leaping = pace.flight >= 0.0
    if not foot.leaping:
        foot.probe, foot.urge = True, 0.0
        if bound > 0.0:  # it swings on through
            swing_on(foot, side, pace, 0.5, bound * root.velocity[0], bound * root.velocity[2])
