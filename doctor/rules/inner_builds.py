"""Projects inside projects. One that ExternalProject builds has its own cache, and gets only the flags passed to it."""

import os
import re
from collections.abc import Iterator, Sequence

from doctor.cmake.cache import FILE_NAME
from doctor.cmake.generated import make_holders, ninja_file, tokens, unquoted
from doctor.facts.case import Case, open_case
from doctor.facts.installs import named_toolkit
from doctor.facts.searches import closed_switches
from doctor.facts.state import effective_states
from doctor.fix import shell
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.reading import read_optional
from doctor.rules.problem import Problem

_MOST_INNER = 8


def _configure_commands(case: Case) -> Iterator[str]:
    build = case.build
    if "Ninja" not in build.generator:
        for holder in make_holders(build):
            if os.path.exists(f"{build.directory}/{holder}/Labels.txt"):
                step = build.generated_text(f"{holder}/build.make").partition("Performing configure step for")[2]
                yield "".join(step.split("\n")[1:2])
    elif ninja := ninja_file(build):
        at = 0
        while (at := ninja.find(b"\n  DESC = Performing configure step for", at + 1)) > 0:
            yield os.fsdecode(ninja[ninja.rfind(b"\n", 0, at) : at])


def _inner_cases(case: Case) -> Iterator[tuple[Case, str]]:
    """Each with the text of what it is given."""
    for _, command in zip(range(_MOST_INNER), _configure_commands(case), strict=False):
        words = list(map(unquoted, tokens(command)))
        directory = words[words.index("cd") + 1] if "cd" in words[:-1] else ""
        if directory != case.build.build_dir and os.path.isfile(os.path.join(directory or "/", FILE_NAME)):
            scripts = (word.removeprefix("-C") for word in words if word.endswith(".cmake"))
            try:
                inner = open_case(case.request._replace(path=directory, want=()))
            except DoctorError:
                continue
            yield inner, "\n".join((command, *map(read_optional, scripts)))


def _feature_lost(case: Case, inner: Case, given: str, feature: str) -> Problem | None:
    outer, spec = case.profile.features.get(feature), inner.profile.features[feature]
    is_asked = feature in case.wishes.features
    switched_on = outer and outer.switches and not closed_switches(case.cache, case.profile, feature)
    if not (is_asked or switched_on) or not spec.switches or (case.profile.known and not inner.profile.known):
        return None
    flag, place = spec.switches[0].name, inner.build.build_dir
    because = [Evidence(inner.cache.cite(flag).text.replace("the cache", "its cache"), f"{place}/{FILE_NAME}")]
    if not re.search(rf"(?:-D|set\(){flag}\b", given):
        because.append(Evidence(f"{flag} does not reach it: ExternalProject_Add does not pass that flag on"))
    title = f"{LABELS[feature]} is off in {inner.profile.name}, which this build makes in {place}"
    call = ("cmake-doctor", place, "--want", feature)
    help_text = f"`{shell.join(call)}` gives the command for that build"
    problem = Problem(ids.INNER_BUILD_DIFFERS, title, tuple(because), feature, help=help_text, blocked=True, call=call)
    return problem if is_asked or inner.profile.known else problem._replace(severity="warning", blocked=False)


def inner_builds(case: Case, plan: Plan) -> Iterator[Problem]:
    if not case.build.local or case.outcome != "generated":
        return
    for inner, given in _inner_cases(case):
        states = effective_states(inner)
        lost = (_feature_lost(case, inner, given, name) for name, state in states.items() if state == "off")
        yield from filter(None, [next(filter(None, lost), None)])
        ours, theirs = named_toolkit(case), named_toolkit(inner) if states["cuda"] == "on" else None
        if ours and theirs and plan.states["cuda"] != "off" and ours.version != theirs.version:
            title = f"this build uses CUDA {ours.version}, and {inner.profile.name} inside it uses {theirs.version}"
            because = (Evidence(f"{inner.build.build_dir} has {theirs.prefix}; it searches for a toolkit by itself"),)
            help_text = f"configure {inner.build.build_dir} with the toolkit in {ours.prefix}"
            yield Problem(ids.INNER_BUILD_DIFFERS, title, because, "cuda", "warning", help=help_text)


def overruled_by_parent(case: Case, problems: Sequence[Problem]) -> Iterator[Problem]:
    """A project that takes another in with add_subdirectory() may set its options, and then a -D does nothing."""
    build = case.build
    top = (
        read_optional(build.source_dir, "CMakeLists.txt")
        if build.has_source and build.project_dir != build.source_dir
        else ""
    )
    for edit in (edit for problem in problems if top and problem.severity == "error" for edit in problem.edits):
        if call := re.search(rf"(?im)^\s*set\s*\(\s*{re.escape(edit.name)}\s(?:[^)]*FORCE|(?![^)]*CACHE))", top):
            line = top.count("\n", 0, call.end()) + 1
            title = f"{case.project.name} sets {edit.name} for {case.profile.name} itself"
            because = (Evidence(f"CMakeLists.txt:{line} sets it", "CMakeLists.txt", line),)
            yield Problem(ids.SETTING_IGNORED, title, because, help="change that line, or what it reads", blocked=True)
