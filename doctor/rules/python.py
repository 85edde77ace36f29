"""Python in a build that cannot do without it."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.cache import is_true
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Edit, Evidence, Uses
from doctor.plan.planning import Plan
from doctor.plan.python import (
    INCLUDE,
    LIBRARY,
    CachedPython,
    cached_python,
    first_on_path,
    is_the_systems,
    python_edits,
    replacements,
    uses_find_python,
)
from doctor.projects.profile import PythonUse
from doctor.rules.problem import Problem
from doctor.rules.python_modules import install_modules, module_needs
from probes.pythons import Python, find_pythons, lacks_module
from probes.versions import version_key


def has_bindings(case: Case, plan: Plan, use: PythonUse) -> bool:
    return is_true(plan.overrides.get(use.switch) or case.cache.value(use.switch, "ON"))


def install_headers(version: str) -> str:
    return f"install its development files (`apt install python{version}-dev`), or activate a conda environment"


def the_one_to_use(python: Python) -> str:
    return Uses(f"Python {python.version} ({python.executable})")


def disagreement(case: Case, cached: CachedPython) -> Problem:
    versions = " and ".join(dict.fromkeys(part.version for part in cached.parts if part.version))
    title = f"the build mixes Python {versions}, so its module will not import"
    return Problem(ids.PYTHON_MISMATCH, title, tuple(part.cite(case) for part in cached.parts))


def _refused_request(case: Case, use: PythonUse) -> Problem | None:
    requested = case.cache.value(use.requested or "")
    if not use.requested or not use.at_least or requested.upper() in ("", "OFF"):
        return None
    if re.fullmatch(r"\d+(\.\d+)+", requested) and version_key(requested) >= version_key(use.at_least):
        return None
    title = f"{case.profile.name} refuses {use.requested}={requested}"
    because = case.cache.cite(use.requested, f"it takes a major and a minor version, from {use.at_least} on")
    return Problem(ids.VALUE_UNKNOWN, title, (because,), edits=(Edit(use.requested),), stops_configure=True)


def _floor(case: Case, use: PythonUse) -> tuple[str | None, Evidence]:
    requested = case.cache.value(use.requested or "")
    is_higher = version_key(requested) > max(version_key(use.at_least), (1,))
    if use.requested and is_higher and not _refused_request(case, use):
        return requested, case.cache.cite(use.requested)
    return use.at_least, Evidence(f"{case.profile.name} needs Python {use.at_least} or later")


class _Needs:
    def __init__(self, case: Case, use: PythonUse, bindings: bool) -> None:
        self.case = case
        self.modules = use.modules + use.binding_modules * bindings
        self.floor, self.floor_evidence = _floor(case, use)
        self.bindings = bindings
        # FindPython reports missing headers to the project, which may go on without them.
        self.headers = bindings and (use.needs_library or not uses_find_python(case))
        self.library = bindings and use.needs_library

    def obstacle(self, python: Python) -> Problem | None:
        name, project = f"Python {python.version} ({python.executable})", self.case.profile.name
        if version_key(python.version) < version_key(self.floor)[:2]:
            help_text = f"activate an environment with Python {self.floor} or later"
            return Problem(ids.PYTHON_TOO_OLD, f"{name} is too old", (self.floor_evidence,), help=help_text)
        if missing := [module for module in self.modules if lacks_module(python, module)]:
            title = f"{name} lacks {', '.join(missing)}, which {project} imports while it configures"
            because = Evidence(f"searched {', '.join(python.module_dirs) or 'its site-packages'}")
            help_text, needs = install_modules(python.executable, missing), module_needs(self.case, python, missing)
            return Problem(ids.PYTHON_MODULE_MISSING, title, (because,), help=help_text, needs=needs)
        return self.incomplete(python)

    def incomplete(self, python: Python) -> Problem | None:
        name = f"Python {python.version} ({python.executable})"
        has_own = self.case.cache.found(INCLUDE) and self.case.cache.found(LIBRARY)
        if not has_own and ((self.headers and not python.include_dir) or (self.library and not python.library)):
            title = f"{name} has no {'shared library' if python.include_dir else 'headers'}"
            return Problem(ids.PYTHON_INCOMPLETE, title, help=install_headers(python.version))
        return None

    def is_whole(self, python: Python) -> bool:
        return not self.obstacle(python) and bool(
            not self.bindings or (python.include_dir and (python.library or not self.library))
        )

    def cure(self, problem: Problem, current: Python | None) -> Problem:
        if python := next(filter(self.is_whole, replacements(self.case, current)), None):
            edits = tuple(python_edits(self.case, python, self.bindings))
            return problem._replace(help="", notes=(the_one_to_use(python),), edits=edits, needs=())
        if problem.needs and current and not self.incomplete(current):
            return problem._replace(help="", edits=tuple(python_edits(self.case, current, self.bindings)))
        return problem._replace(help=f"{problem.help}; then rerun cmake-doctor", needs=(), blocked=True)


def _module_not_found(case: Case, needs: _Needs, cached: CachedPython) -> Iterator[Problem]:
    """From the cache alone, for a project that records each module as it finds it."""
    if not (cached.interpreter and cached.headers and cached.library and case.cache.whole and needs.library):
        return
    recorded = [f"PY_{module.upper()}" in case.cache for module in needs.modules]
    if False in recorded and "FIND_PACKAGE_MESSAGE_DETAILS_PythonLibs" in case.cache:
        missing = list(needs.modules[recorded.index(False) :])
        because = case.cache.cite(f"PY_{missing[0].upper()}")
        help_text = install_modules(cached.interpreter.path, missing) + "; then configure again"
        title = f"{cached.interpreter.path} could not import {missing[0]}"
        yield Problem(ids.PYTHON_MODULE_MISSING, title, (because,), help=help_text, blocked=True, stops_configure=True)


def _library_out_of_reach(case: Case, needs: _Needs, python: Python) -> Iterator[Problem]:
    """FindPythonLibs does not ask the interpreter, and looks only in the system's directories."""
    unfound = [name for name in (INCLUDE, LIBRARY) if not case.cache.found(name)]
    failed = tuple(case.cache.cite(name) for name in unfound if case.cache.not_found(name))
    if needs.library and unfound and needs.is_whole(python) and (failed or not is_the_systems(python)):
        title = f"CMake does not find the headers and the library of {python.executable} by itself"
        edits = tuple(python_edits(case, python, with_bindings=True))
        yield Problem(
            ids.PYTHON_INCOMPLETE, title, failed, edits=edits, folded=not failed, stops_configure=bool(failed)
        )


def _stops_configure(case: Case, needs: _Needs, cached: CachedPython) -> Iterator[Problem]:
    interpreter = cached.interpreter
    if not case.build.local:
        yield from _module_not_found(case, needs, cached)
    elif interpreter and os.path.isabs(interpreter.path) and not os.path.exists(interpreter.path):
        problem = Problem(
            ids.PYTHON_NOT_FOUND, "the build's Python is gone", (interpreter.cite(case),), stops_configure=True
        )
        yield needs.cure(problem._replace(help="activate the environment to build for"), None)
    elif interpreter:
        if cached.install and (obstacle := needs.obstacle(cached.install)):
            because = (interpreter.cite(case), *obstacle.because)
            yield needs.cure(obstacle._replace(because=because, stops_configure=True), cached.install)
        elif cached.install:
            yield from _library_out_of_reach(case, needs, cached.install)
    elif (first := next(iter(find_pythons(case.env)), None)) and (obstacle := needs.obstacle(first)):
        # Which one CMake would take is a guess, and a launcher on PATH may lead to another.
        sure = obstacle.needs if first == first_on_path(case) else ()
        cured = needs.cure(obstacle._replace(folded=True, needs=sure), first)
        yield cured._replace(severity="warning", blocked=False) if cured.blocked else cured
    elif first and first == first_on_path(case):
        yield from _library_out_of_reach(case, needs, first)


def _mixed(case: Case, needs: _Needs, cached: CachedPython) -> Problem:
    problem, install = disagreement(case, cached), cached.install
    if not install:
        return problem._replace(severity="warning", help=f"set {INCLUDE} and {LIBRARY} to the interpreter's own")
    if install.include_dir and install.library:
        return problem._replace(edits=tuple(python_edits(case, install, with_bindings=True)))
    return needs.cure(problem._replace(help=install_headers(install.version)), install)


def python(case: Case, plan: Plan) -> Iterator[Problem]:
    use = case.profile.python
    if use is None or case.cross_compiling:
        return
    needs, cached = _Needs(case, use, has_bindings(case, plan, use)), cached_python(case)
    stopping = list(_stops_configure(case, needs, cached)) if case.outcome in ("failed", "never-run") else []
    if needs.bindings and case.outcome in ("failed", "never-run") and (refused := _refused_request(case, use)):
        stopping.insert(0, refused)
    yield from stopping
    if stopping or not needs.bindings:
        return
    used, requested = cached.interpreter, version_key(case.cache.value(use.requested or ""))[:2]
    if cached.disagrees:
        yield _mixed(case, needs, cached)
    elif used and used.version and use.requested and len(requested) == 2 and version_key(used.version) != requested:
        because = (case.cache.cite(use.requested), used.cite(case))
        help_text = f"it is only a lower bound; to build for that version, set {used.entry} to its interpreter"
        title = f"the build is for Python {used.version}, not the version in {use.requested}"
        yield Problem(ids.PYTHON_NOT_AS_REQUESTED, title, because, severity="warning", help=help_text)
