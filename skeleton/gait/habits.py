"""What makes a walk one person's, and no two of their strides alike. All of it follows from the seed and the age."""

import random

from altiverse_kernels.jit import inlined
from skeleton.core.easing import wobble
from skeleton.gait.trajectory import Record

# Each is from -1 to 1: longer steps, more swing of the arms, more of it on the left, a wider tread, toes further out,
# and where this person is in the waves below.
HABITS = 6
LONG_STEPS, ARM_SWING, LEFT_HANDED, WIDE_TREAD, TOES_OUT, _OFFSET = range(HABITS)


def habits_of(seed: int) -> list[float]:
    chance = random.Random(f"gait {seed}")
    return [chance.triangular(-1, 1) for _ in range(HABITS - 1)] + [chance.uniform(-1, 1)]


@inlined
def wander(rhythm: Record, time: float, rate: float) -> float:
    """From -1 to 1, at about `rate` cycles a second, and never quite repeating."""
    cycles = (time - rhythm.born + 500.0 * rhythm.habits[_OFFSET]) * rate
    return 0.62 * wobble(cycles) + 0.38 * wobble(1.618 * cycles)


@inlined
def drift(rhythm: Record, time: float) -> float:
    """The cycles by which its steps are ahead of a metronome. A replica knows this too, so it is never reported."""
    return 0.013 * wander(rhythm, time, 0.23)
