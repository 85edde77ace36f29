"""Rules about the input itself."""

import os
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem

_DAMAGE = {
    "merge-markers": ("the cache has merge conflict markers", "where an entry is repeated, its last value was taken"),
    "truncated": ("the cache is truncated", "what lies in the missing part is unknown"),
    "unfinished": (
        "the cache seems truncated",
        "its internal entries stop early, without the empty line that CMake writes last",
    ),
    "garbled": (
        "the cache has wrapped, changed or foreign lines",
        "they were left out, with any entry that they may continue",
    ),
    "listing": ("this is the output of `cmake -L`, not a whole cache", "it lacks the internal and undeclared entries"),
}


def damaged_cache(case: Case, plan: Plan) -> Iterator[Problem]:
    cache = case.cache
    if not cache.damage:
        return
    title, consequence = _DAMAGE[cache.damage]
    where = f"the first is on line {cache.damage_line}; " if cache.damage_line else ""
    because = (Evidence(where + consequence, "CMakeCache.txt", cache.damage_line),)
    help_text = (
        "CMake refuses such a file: configure in a new build directory" if cache.damage == "merge-markers" else ""
    )
    refused = case.build.local and cache.damage == "merge-markers"
    yield Problem(
        ids.CACHE_DAMAGED,
        title,
        because,
        severity="error" if refused else "warning",
        help=help_text or "for a full diagnosis, give the whole CMakeCache.txt",
        blocked=refused,
        stops_configure=refused,
    )


def not_configured(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.outcome == "never-run" and not case.restart:
        because = Evidence(f"no build directory of {case.build.source_dir} is in it or beside it")
        yield Problem(ids.NOT_CONFIGURED, f"{case.profile.name} has not been configured yet", (because,))


def stray_cache(case: Case, plan: Plan) -> Iterator[Problem]:
    build, stray = case.build, os.path.join(case.build.source_dir, "CMakeCache.txt")
    if build.has_source and build.configured and build.source_dir != build.build_dir and os.path.isfile(stray):
        title = f"`cmake ..` configures {build.source_dir} instead of this build"
        because = (Evidence(f"{stray} is left from a run in the source tree"),)
        help_text = "delete that file and the CMakeFiles beside it, or always give -S and -B"
        yield Problem(ids.STRAY_CACHE, title, because, severity="warning", help=help_text)


def source_gone(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.build.local and case.cache.whole and not case.build.has_source:
        title = f"the source directory {case.build.source_dir} is gone"
        yield Problem(
            ids.SOURCE_MISSING, title, severity="warning", help="CMake cannot configure this build again", blocked=True
        )


def edited_cache(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.outcome == "edited":
        because = Evidence("CMakeCache.txt is newer than the generated files")
        help_text = "the next build configures again by itself"
        yield Problem(
            ids.BUILD_STALE,
            "the cache was changed after the last configure",
            (because,),
            severity="note",
            help=help_text,
        )


def other_builds(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.other_builds:
        title = "this is the latest of several builds of the source tree"
        yield Problem(ids.OTHER_BUILDS, title, severity="note", help=f"the others are {', '.join(case.other_builds)}")
