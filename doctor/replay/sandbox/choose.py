"""Offers the sandboxes that this machine allows, the best first, and removes them however the work ends."""

import errno
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from doctor.model.errors import DoctorError
from doctor.replay.clock import Clock
from doctor.replay.sandbox.base import Sandbox, allows_programs, checkout_of, is_inside, no_room, remove_tree
from doctor.replay.sandbox.copying import CopyingSandbox
from doctor.replay.sandbox.overlay import OverlaySandbox
from doctor.replay.sandbox.process import interruptible, uninterrupted

CHOICE_VARIABLE = "CMAKE_DOCTOR_SANDBOX"
_KINDS: dict[str, type[Sandbox]] = {"overlay": OverlaySandbox, "copy": CopyingSandbox}
_NOT_CONTAINED = (
    "this system cannot deny writes, so what the project writes by an absolute path or through a link, "
    "outside of its source and build directories, is not contained"
)


def _scratch_parent(source: str, build: str, home: str) -> str:
    """Outside the trees that the sandbox copies or covers, and if possible where test programs can run."""
    trees = [os.path.realpath(path) for path in (checkout_of(source, home), build)]
    places = [os.path.realpath(path) for path in (tempfile.gettempdir(), "/tmp", "/var/tmp")]
    usable = [path for path in places if os.access(path, os.W_OK) and not any(is_inside(path, t) for t in trees)]
    if not usable:
        raise DoctorError("The temporary directory is inside the source or build directory; set TMPDIR to another.")
    return next(filter(allows_programs, usable), usable[0])


@contextmanager
def open_sandboxes(source: str, build: str, env: Mapping[str, str], clock: Clock) -> Iterator[Iterator[Sandbox]]:
    """There is at least one, and each is started when it is asked for. Call `reset` before the first command."""
    home = env.get("HOME") or env.get("USERPROFILE") or ""
    choice = env.get(CHOICE_VARIABLE) or os.environ.get(CHOICE_VARIABLE) or "auto"
    if choice not in ("auto", *_KINDS):
        raise DoctorError(f"{CHOICE_VARIABLE} must be auto, overlay or copy, not {choice}.")
    parent, scratch = _scratch_parent(source, build, home), ""

    def started() -> Iterator[Sandbox]:
        for name in _KINDS if choice == "auto" else (choice,):
            sandbox = _KINDS[name](source, build, home, os.path.join(scratch, name), clock)
            if sandbox.start(env):
                clock.say(f"running the project's own CMake code in a sandbox ({sandbox.description})")
                if not sandbox.barrier:
                    clock.say(_NOT_CONTAINED)
                yield sandbox
            elif choice != "auto":
                needs = "user namespaces and directories that an overlay can cover"
                raise DoctorError(f"{CHOICE_VARIABLE}={choice} needs {needs}.")

    with interruptible():
        try:
            scratch = tempfile.mkdtemp(prefix="cmake-doctor-", dir=parent)
            yield started()
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise no_room(os.path.join(parent, "")) from None
            raise
        finally:
            with uninterrupted():
                clock.clear()
                if scratch:
                    remove_tree(scratch)
