"""A limit on a rate, which lets a burst through."""


class Bucket:
    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._left = burst
        self._then = 0.0

    def left(self, now: float) -> float:
        if now > self._then:
            left = self._left + (now - self._then) * self._rate
            self._left, self._then = left if left < self._burst else self._burst, now
        return self._left

    def spend(self, amount: float, now: float) -> float:
        """Returns the seconds until the debt is paid off: 0 within the limit."""
        self._left = self.left(now) - amount
        return 0.0 if self._left >= 0 else -self._left / self._rate
