"""Nobody stands still or square. All of this follows from the avatar's seed and age, so every copy of it agrees."""

import numpy as np

from altiverse.body.acting.support import hangs
from altiverse_kernels.jit import helper, inlined
from face.mixing.curves import chance
from skeleton.core.easing import Record, wobble
from skeleton.core.humanoid import CHEST, HAND, LOWER_ARM, NECK, SHOULDER, SPINE, UPPER_ARM, Floats
from skeleton.ik.arm_offset import curl_fingers
from skeleton.ik.look_at import bend

_KEY = 3e12  # clear of those that the hidden cues draw with


@inlined
def _sway(time: float, rate: float) -> float:
    """Three slow waves that never fall into step. Most of a person's sway is below 0.5 Hz."""
    return wobble(rate * time) + 0.55 * wobble(2.17 * rate * time + 0.3) + 0.16 * wobble(4.43 * rate * time + 0.7)


@helper
def stand(
    pose: Floats,
    balance: Record,
    seed: np.uint64,
    age: float,
    amount: float,
    onto: float,
    arms: tuple[float, float],
    share: float,
) -> None:
    """Sway by `amount`, and let the arms hang in this person's own way, as far as `arms` says that each is idle.

    `onto` is the leg that has the weight, from -1 for the right to 1 for the left.
    """
    own, habit = chance(seed, _KEY), chance(seed, _KEY + 1.0)
    time, way = age * (0.85 + 0.3 * habit) + 1000.0 * own, 1.0 if own < 0.5 else -1.0
    amount *= share
    across, along, twist = amount * _sway(time, 0.097), amount * _sway(time, 0.121), amount * _sway(time, 0.053)
    balance["shift"][0] += 0.0065 * across
    balance["shift"][2] += 0.0065 * along
    balance["turn"][1] += 0.02 * twist + 0.04 * way * share
    # The hip of the leg that rests drops, its knee gives, and the shoulders tilt the other way.
    slant = share * (0.045 * onto + 0.018 * way)
    balance["turn"][2] += 0.008 * across + slant
    # It sways from the ankles, so the head goes farther than the hips.
    bend(pose, SPINE, 0.006 * along, 0.016 * twist, -0.005 * across)
    bend(pose, CHEST, 0.0, 0.0, -0.5 * slant)
    bend(pose, NECK, -0.004 * along, -0.01 * twist, 0.003 * across + 0.9 * slant)
    for side in range(2):
        idle = share * arms[side] * hangs(pose, side)
        if idle > 0.0:
            outward = 1.0 - 2.0 * side
            slack, drift = way * outward, amount * wobble(0.083 * time + 0.4 * side)  # slack is 1 on the lower side
            drop = -(0.018 + 0.012 * habit) * (slack + 0.6) * outward * idle
            bend(pose, SHOULDER[side], 0.0, -0.035 * outward * idle, drop)
            swing = 0.03 + 0.045 * slack + 0.012 * along - 0.012 * drift
            bend(
                pose, UPPER_ARM[side], idle * swing, 0.0, idle * (0.008 * across + 0.5 * slant + 0.025 * outward) - drop
            )
            elbow = 0.11 - (0.04 + 0.06 * habit) * slack + 0.03 * drift
            bend(pose, LOWER_ARM[side], 0.0, -outward * idle * elbow, 0.0)
            bend(pose, HAND[side], idle * (0.2 + 0.12 * slack + 0.06 * drift), 0.0, -outward * idle * 0.05 * drift)
            curl = idle * (0.07 - 0.06 * slack + 0.05 * drift)
            curl_fingers(pose, side, 0.4 * curl, 1.5 * curl)
