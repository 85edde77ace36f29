"""Why an install will not do."""

import os
from typing import Literal, NamedTuple

from doctor.facts.case import Case
from doctor.facts.intent.spelling import one_typo_apart
from doctor.model import ids
from doctor.model.finding_type import FindingType
from doctor.model.report import Evidence
from doctor.projects.profile import Versions
from probes.versions import version_key


class Fault(NamedTuple):
    id: FindingType
    """The finding that it becomes when the build uses this install."""
    text: str
    """Continues the install's name: "lacks cuBLAS"."""
    because: tuple[Evidence, ...] = ()
    stops_configure: bool = False
    tolerable: bool = False
    """It will do when nothing better is installed."""


def version_fault(
    kind: Literal["toolkit", "library"], version: str | None, versions: Versions, project: str
) -> Fault | None:
    key = version_key(version)
    if key and versions.below and key >= version_key(versions.below):
        because = Evidence(f"{project} needs a version below {versions.below}: {versions.why_below}")
        return Fault(
            ids.LIBRARY_TOO_NEW if kind == "library" else ids.TOOLKIT_TOO_NEW,
            f"is too new for {project}",
            (because,),
            stops_configure=kind == "library",
        )
    floor = version_key(versions.at_least)
    if key and key[: len(floor)] < floor[: len(key)]:
        text = f"is too old for {project}, which needs {versions.at_least} or later"
        return Fault(ids.LIBRARY_TOO_OLD if kind == "library" else ids.TOOLKIT_TOO_OLD, text, stops_configure=True)
    return None


def cpu_fault(case: Case, cpu: str | None) -> Fault | None:
    if cpu and case.cpu and cpu != case.cpu:
        return Fault(ids.WRONG_CPU, f"is built for {cpu}, and this build is for {case.cpu}", stops_configure=True)
    return None


def _respelt(path: str) -> str | None:
    """An existing path one typo away."""
    head, rest = path.rstrip("/"), ""
    while head and not os.path.isdir(parent := os.path.dirname(head)) and parent != head:
        head, rest = parent, os.sep + os.path.basename(head) + rest
    try:
        siblings = sorted(os.listdir(os.path.dirname(head)))
    except (OSError, ValueError):
        return None
    close = (name for name in siblings if one_typo_apart(os.path.basename(head).lower(), name.lower()))
    return next(filter(os.path.exists, (os.path.join(os.path.dirname(head), name) + rest for name in close)), None)


def missing_path(case: Case, entry: str) -> Evidence | None:
    """Evidence that a cache entry names something that is not there."""
    path = next(iter(case.cache.items(entry)), "")
    if not case.build.local or not case.cache.found(entry) or not os.path.dirname(path):
        return None
    if not os.path.isabs(path) and not path.startswith("~"):
        # CMake takes a directory as below the sources, and a file as a name for the linker to find.
        if os.path.isdir(os.path.join(case.build.source_dir, path)):
            return None
        return case.cache.cite(entry, f"{entry} is {path}, a relative path that CMake does not resolve from your shell")
    if os.path.exists(path):
        return None
    if path.startswith("~"):
        guess = ": neither the shell nor CMake expands ~ there"
    else:
        guess = f": a typo for {near}?" if (near := _respelt(path)) else ""
    return case.cache.cite(entry, f"{entry} is {path}, which does not exist{guess}")
