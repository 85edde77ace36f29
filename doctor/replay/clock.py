"""The time limit of a command that runs CMake, and its signs of life."""

import time
from collections.abc import Callable

from doctor.model.errors import DoctorError

_REDRAW_SECONDS = 0.2


class OutOfTime(DoctorError):
    pass


class Clock:
    """One time limit for everything that a command of the doctor runs, and what it reports on standard error."""

    def __init__(
        self,
        seconds: float,
        say: Callable[[str], None] = lambda sentence: None,
        draw: Callable[[str], None] | None = None,
    ) -> None:
        """`draw` replaces a terminal's live line. Without it, each task is said once."""
        self.seconds = seconds
        self._say = say
        self._draw = draw
        self._task = ""
        self._start = self._drawn = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def clear(self) -> None:
        if self._draw:
            self._draw("")

    def say(self, sentence: str) -> None:
        self.clear()
        self._say(sentence)

    def begin(self, task: str) -> None:
        self._task = task
        if self._draw:
            self._draw(f"{self.elapsed:.0f} s, {task}")
        else:
            self._say(task)

    def tick(self, stage: Callable[[], str] = str) -> None:
        if self.elapsed > self.seconds:
            raise OutOfTime(f"Stopped after {self.seconds:g} seconds; --timeout allows more.")
        if self._draw and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            which, colon, what = self._task.partition(": ")
            now = stage()
            self._draw(", ".join(filter(None, (f"{self.elapsed:.0f} s", which, now))) + colon + what)
