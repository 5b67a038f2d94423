"""Reads jumps and falls from the height of an Entity that a game's own controller moves."""

import math
from dataclasses import dataclass

_LAUNCH = 1.2  # metres a second, up or down
_LEAST_GRAVITY = 3.0  # a slope or a lift keeps its speed, and a body in the air does not
_EVIDENCE = 0.03  # seconds: a step up a stair is over at once
_AT_REST = 0.25  # metres a second
_HANG = 0.25  # seconds at rest after a rise that mean a ledge, and not the top of the arc
_LONGEST = 6.0


@dataclass
class JumpDetector:
    """Give `see` the height in every frame."""

    time: float
    height: float
    speed: float = 0.0  # upward
    gravity: float = 13.0
    airborne: bool = False
    _falling_freely: float = 0.0  # for how many seconds
    _frames: int = 0  # and frames
    _floor: float = 0.0
    _since: float = 0.0
    _resting: float = 0.0
    _fastest_fall: float = 0.0

    def see(self, time: float, height: float) -> None:
        if (dt := time - self.time) <= 1e-5:
            return
        speed = (height - self.height) / dt
        pull = (self.speed - speed) / dt
        if self.airborne:
            self._fastest_fall = max(self._fastest_fall, -speed)
            self._resting = self._resting + dt if abs(pull) < 0.3 * _LEAST_GRAVITY or abs(speed) < _AT_REST else 0.0
            checked = self._fastest_fall > 0.6 and -speed < 0.5 * self._fastest_fall
            self.airborne = not (checked or self._resting > _HANG or time - self._since > _LONGEST)
            self._frames, self._falling_freely = 0, 0.0
        elif pull > _LEAST_GRAVITY and abs(speed) > _LAUNCH and speed * self.speed > 0.4 * self.speed**2:
            self._frames, self._falling_freely = self._frames + 1, self._falling_freely + dt
            if self._frames > 1 and self._falling_freely > _EVIDENCE:
                self.airborne, self.gravity = True, min(max(pull, 8.0), 30.0)
                self._since, self._resting, self._fastest_fall = time, 0.0, 0.0
        else:
            self._frames, self._falling_freely, self._floor = 0, 0.0, self.height
        self.time, self.height, self.speed = time, height, speed

    @property
    def seconds_left(self) -> float:
        """Until it is back at the height that it left, or 0 once it is below that."""
        room = self.speed**2 + 2 * self.gravity * (self.height - self._floor)
        return max((self.speed + math.sqrt(max(room, 0.0))) / self.gravity, 0.0)
