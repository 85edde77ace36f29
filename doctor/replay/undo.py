"""Takes back a configure of the real build. It needs only the directory, so it can run after the doctor was killed."""

import contextlib
import glob
import os
import shutil
import time

FOLDER = ".cmake-doctor-undo"
_STATE = ("CMakeCache.txt", "CMakeFiles/cmake.check_cache", "CMakeFiles/[0-9]*.[0-9]*/*.cmake")
"""The cache, and the compiler detection that has to match it."""
_GENERATED = ("build.ninja", "CMakeFiles/Makefile.cmake", "CMakeFiles/generate.stamp")


def _files(directory: str, patterns: tuple[str, ...]) -> list[str]:
    return [name for pattern in patterns for name in glob.glob(pattern, root_dir=directory)]


def save(build_dir: str) -> None:
    """Copies wait beside the originals, so that putting them back is a rename and needs no room on the disk."""
    for name in _files(build_dir, _STATE):
        os.makedirs(os.path.dirname(copy := os.path.join(build_dir, FOLDER, name)), exist_ok=True)
        shutil.copy2(os.path.join(build_dir, name), copy)


def forget(build_dir: str) -> None:
    shutil.rmtree(os.path.join(build_dir, FOLDER), ignore_errors=True)


def _make_newest(path: str) -> None:
    """File times move in steps, and what was written in the same step would count as up to date."""
    os.utime(path)
    written = os.stat(path).st_mtime_ns
    while os.stat(path).st_mtime_ns == written:
        time.sleep(0.01)
        os.utime(path)


def restore(build_dir: str) -> None:
    """The run may have rewritten any header or rule, so the next build is made to configure again."""
    holder = os.path.join(build_dir, FOLDER)
    saved = _files(holder, _STATE)
    began = os.stat(holder).st_mtime_ns if saved else 0
    has_generated = any(os.stat(f"{build_dir}/{name}").st_mtime_ns >= began for name in _files(build_dir, _GENERATED))
    for name in set(_files(build_dir, _STATE)) - set(saved):
        os.remove(os.path.join(build_dir, name))
    for name in saved:
        os.makedirs(os.path.dirname(path := os.path.join(build_dir, name)), exist_ok=True)
        os.replace(os.path.join(holder, name), path)
    # Every generator watches CMakeSystem.cmake. The cache's own time tells a later diagnosis how the last run ended.
    for name in _files(build_dir, ("CMakeFiles/*/CMakeSystem.cmake", *_STATE[:has_generated])):
        with contextlib.suppress(OSError):
            _make_newest(os.path.join(build_dir, name))
    forget(build_dir)
