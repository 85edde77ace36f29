"""python -m benchmarks.counted FILE ARGUMENT...: the doctor, which then appends to FILE how often it started CMake."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from doctor.cli.main import exit_status
from doctor.replay.sandbox.base import Sandbox


@contextmanager
def counting_cmake() -> Iterator[Callable[[], int]]:
    with mock.patch.object(Sandbox, "run", autospec=True, side_effect=Sandbox.run) as run:
        yield lambda: sum(Path(call.args[1][0]).name == "cmake" for call in run.call_args_list)


if __name__ == "__main__":
    with counting_cmake() as runs, open(sys.argv[1], "a", encoding="utf-8") as counts:
        status = exit_status(sys.argv[2:])
        print(runs(), file=counts)
    sys.exit(status)
