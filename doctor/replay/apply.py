"""Runs a verified command on the real build, and takes it back if that goes wrong."""

import contextlib
import filecmp
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from doctor.cmake.build import Build
from doctor.cmake.cache import FILE_NAME, Cache
from doctor.diagnosis.examine import examine
from doctor.facts.case import Case, open_case
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.report import Fix, Report
from doctor.reading import decode
from doctor.replay import undo
from doctor.replay.clock import Clock
from doctor.replay.sandbox.process import Job, interruptible, own_function, run_bounded, uninterrupted
from doctor.replay.session import program_of

BACKUP_SUFFIX = ".before-cmake-doctor"
_RESTORED = "The old cache and compiler settings are back, and the next build configures again from them."


class Change(NamedTuple):
    name: str
    before: str | None
    after: str | None


class Applied(NamedTuple):
    report: Report
    """The diagnosis afterwards."""
    backup: str | None
    changes: tuple[Change, ...]


class NotApplied(Exception):
    """The message is a sentence for the user. The old cache is back."""


@contextlib.contextmanager
def locked(build: Build) -> Iterator[Sequence[int]]:
    """Locks the directory itself, which leaves nothing behind. It gives the descriptors that hold the lock."""
    with contextlib.ExitStack() as stack:
        held = []
        try:
            if sys.platform == "win32":
                raise OSError
            import fcntl

            # A first configure makes its build directory while the lock is held.
            for directory in (build.build_dir, *([] if build.configured else [build.source_dir])):
                if os.path.isdir(directory):
                    held.append(os.open(directory, os.O_RDONLY))
                    stack.callback(os.close, held[-1])
                    fcntl.flock(held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DoctorError(f"Another `fix --apply` is running on {build.build_dir}.") from None
        except OSError:  # Without such locks, as on NFS, the folder of saved files has to serve as one.
            if os.path.exists(holder := os.path.join(build.build_dir, undo.FOLDER)):
                raise DoctorError(f"Another `fix --apply` is running here; if none is, remove {holder}.") from None
        yield held


def _back_up(build_dir: str) -> str | None:
    """No backup is ever overwritten, so the first one stays the user's original."""
    saved = os.path.join(build_dir, undo.FOLDER, FILE_NAME)
    if not os.path.isfile(saved):
        return None
    names = (os.path.join(build_dir, FILE_NAME + BACKUP_SUFFIX + f".{number}" * (number > 1)) for number in count(1))
    backup = next(name for name in names if not os.path.exists(name) or filecmp.cmp(name, saved, shallow=False))
    os.replace(shutil.copy2(saved, saved + ".new"), backup)
    return backup


@contextlib.contextmanager
def _restored_on_failure(build_dir: str, clock: Clock) -> Iterator[str | None]:
    existed = os.path.isdir(build_dir)
    try:
        undo.forget(build_dir)
        os.makedirs(os.path.join(build_dir, undo.FOLDER))
        undo.save(build_dir)
        backup = _back_up(build_dir)
        try:
            yield backup
        except BaseException:
            with uninterrupted():
                undo.restore(build_dir)
                if not existed:
                    shutil.rmtree(build_dir, ignore_errors=True)
                clock.say(_RESTORED if backup else f"{build_dir} is unconfigured again.")
            raise
    finally:
        with uninterrupted():
            undo.forget(build_dir)
            clock.clear()


def _run(case: Case, fix: Fix, clock: Clock, held: Sequence[int]) -> None:
    argv, build_dir = [program_of(fix, case.env), *fix.argv[1:]], case.build.build_dir
    if fix.removes:
        os.remove(fix.removes)
    restore = own_function(undo.__name__, "restore", build_dir)
    job = Job(argv, fix.environment(case.env), build_dir, if_orphaned=restore, held=held)
    with tempfile.TemporaryFile() as output:

        def waiting() -> bool:
            clock.tick()
            return False

        status = run_bounded(job, output, waiting).status
        output.seek(0)
        text = decode(output.read())
    if status:
        raise NotApplied(f"The command failed: {' '.join(text[max(0, text.find('CMake Error')) :].split()[:40])}")


def _changes(before: Cache, after: Cache) -> Iterator[Change]:
    for name in sorted(
        {entry.name for cache in (before, after) for entry in cache if entry.type not in ("INTERNAL", "STATIC")}
    ):
        old, new = (cache.value(name) if name in cache else None for cache in (before, after))
        if old != new:
            yield Change(name, old, new)


def apply(case: Case, fix: Fix, clock: Clock, held: Sequence[int] = ()) -> Applied:
    build_dir = case.build.build_dir
    with interruptible(), _restored_on_failure(build_dir, clock) as backup:
        clock.begin(f"configuring {build_dir}")
        _run(case, fix, clock, held)
        # A flag that the command cleared or replaced is no longer asked for by that name.
        gone = {edit.name for edit in fix.edits if edit.value is None}
        names = (wish.partition("=")[0] for wish in case.request.want)
        now = open_case(case.request._replace(path=build_dir, want=())).cache
        want = [wish for wish, name in zip(case.request.want, names, strict=True) if name in now and name not in gone]
        after = open_case(case.request._replace(path=build_dir, want=(*want, *case.wishes.features)))
        report = examine(after)
        if errors := [finding.title for finding in report.findings if finding.severity == "error"]:
            raise NotApplied(f"The command ran, but {errors[0]}.")
    findings = tuple(finding for finding in report.findings if finding.id != ids.EFFECT_UNKNOWN)
    return Applied(report._replace(findings=findings), backup, tuple(_changes(case.cache, after.cache)))
