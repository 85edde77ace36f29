"""The pip command that builds a package anew, with arguments for CMake."""

import re
from collections.abc import Iterable, Mapping, Sequence

from doctor.model.report import Fix

_ANEW = ("--force-reinstall", "--no-cache-dir", "--no-deps")
"""Else pip keeps what is installed, or takes the wheel that it built last time."""

DEPENDENCIES_NOTE = "Leave out --no-deps if its dependencies are not installed yet."
KEEP_BUILD_NOTE = (
    "pip deletes its build directory: to keep one for cmake-doctor, "
    "add --config-settings=build-dir=DIR (scikit-build-core)."
)


def from_index(package: str, version: str = "") -> tuple[str, ...]:
    """A ready-made wheel would be installed without running CMake at all."""
    return ("--no-binary", package, f"{package}=={version}" if version else package)


def _quoted(word: str) -> str:
    """The build backend splits the variable as a shell does. Double quotes stay legible inside the single ones."""
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"' if re.search(r"""[\s'"\\]""", word) else word


def pip_fix(
    arguments: Iterable[str],
    target: Sequence[str],
    notes: Iterable[str],
    pip: Sequence[str] = ("pip",),
    env: Mapping[str, str] = {},
    variable: str = "CMAKE_ARGS",
) -> Fix:
    value = " ".join(map(_quoted, arguments))
    placeholders = dict.fromkeys(re.findall(r"<[A-Z_]+>", " ".join((value, *target))))
    return Fix((*pip, "install", *_ANEW, *target), {**env, variable: value}, tuple(placeholders), notes=tuple(notes))
