"""How each avatar is shown in this game. None of it is sent to other clients or recorded."""

from typing import NamedTuple

import numpy as np

from skeleton.core.humanoid import Flags, Floats


class Display(NamedTuple):
    colour: Floats  # (rows, 4) the tint, and an opacity that is 0 for the invisible
    first_person: Flags
    veil: Floats  # the share by which it fades from the player's camera alone, for being in the way
    intruding: Floats  # likewise, for being in the player's personal space

    @classmethod
    def blank(cls, rows: int) -> "Display":
        fades = (np.zeros(rows, np.float32) for _ in range(2))
        return cls(np.ones((rows, 4), np.float32), np.zeros(rows, np.bool_), *fades)
