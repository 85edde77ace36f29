"""The time limit of a command that runs CMake, and its signs of life."""

import time
from collections.abc import Callable

from doctor.model.errors import DoctorError

_PROGRESS_SECONDS = 10


class OutOfTime(DoctorError):
    pass


class Clock:
    """One time limit for everything that a command of the doctor runs, and its voice on standard error."""

    def __init__(self, seconds: float, say: Callable[[str], None] = lambda sentence: None) -> None:
        self.seconds = seconds
        self._say = say
        self._start = self._last_heard = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def say(self, sentence: str) -> None:
        self._last_heard = time.monotonic()
        self._say(sentence)

    def tick(self, doing: Callable[[], str]) -> None:
        if self.elapsed > self.seconds:
            raise OutOfTime(f"Stopped after {self.seconds:g} seconds; --timeout allows more.")
        if time.monotonic() - self._last_heard > _PROGRESS_SECONDS:
            self.say(f"{self.elapsed:.0f} s: {doing()}")
