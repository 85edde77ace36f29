"""What is still wrong after every other rule has spoken. Here the doctor says that it does not know."""

import os
import re
from collections.abc import Iterator, Sequence

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def _empty_submodules(case: Case) -> list[str]:
    paths = re.findall(r"^\s*path\s*=\s*(\S+)", case.build.source_text(".gitmodules"), re.MULTILINE)
    directories = ((path, os.path.join(case.build.source_dir, path)) for path in paths)
    return [
        path
        for path, full in directories
        if not (os.access(full, os.R_OK) and os.path.isdir(full) and os.listdir(full))
    ]


def _failed_configure(case: Case) -> Problem:
    because = [
        case.cache.cite(name, f"a target links {name}, which is NOTFOUND") for name in case.build.unresolved_links[:3]
    ]
    because = because or [Evidence("CMake saved the cache and did not finish generating from it")]
    notes = [case.profile.usual_failure] if case.profile.usual_failure else []
    if empty := _empty_submodules(case):
        more = f" and {len(empty) - 3} more" if len(empty) > 3 else ""
        notes = [f"submodules are empty ({', '.join(empty[:3])}{more}): `git submodule update --init --recursive`"]
    help_text = (
        "CMake stores no error; to see it explained, run `cmake . 2>&1 | cmake-doctor explain` in the build directory"
    )
    if case.build.local:
        help_text += ", or let `cmake-doctor fix` look for a command by configuring in a sandbox"
    title = "the last configure failed, and the cache does not show why"
    return Problem(
        ids.CONFIGURE_FAILED, title, tuple(because), notes=tuple(notes), help=help_text, blocked=True, asks_cmake=True
    )


def unexplained(case: Case, plan: Plan, found: Sequence[Problem]) -> Iterator[Problem]:
    errors = [problem for problem in found if problem.severity == "error"]
    if case.outcome == "failed" and not any(problem.stops_configure for problem in errors):
        yield _failed_configure(case)
    if errors or not case.profile.known or case.outcome == "failed":
        return
    for feature in (name for name in case.profile.features if name in plan.wanted):
        switches = case.profile.features[feature].switches
        if plan.states[feature] == "off" and case.outcome == "edited":
            yield Problem(ids.BUILD_STALE, f"{LABELS[feature]} was turned on after the last configure", feature=feature)
        elif plan.states[feature] == "off":
            because = (
                (Evidence(f"{case.generated.file} does not compile it in", case.generated.file),)
                if case.generated
                else ()
            )
            help_text = f"`cmake-doctor why {switches[0].name if switches else feature}` asks CMake itself"
            title = f"{LABELS[feature]} is off, although its options are on"
            yield Problem(ids.FEATURE_OFF, title, because, feature, help=help_text, blocked=True, asks_cmake=True)
            return
