"""Caffe's Python module, which it drops without saying why when a part is missing."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.cache import is_true
from doctor.cmake.generated import read_target
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Detail, Edit, Evidence, LeavesOut
from doctor.plan.planning import Plan
from doctor.plan.python import INCLUDE, LIBRARY, CachedPython, cached_python, python_edits, replacements
from doctor.projects.profile import PythonUse
from doctor.rules.problem import Problem
from doctor.rules.python import disagreement, has_bindings, install_headers, the_one_to_use
from doctor.rules.python_modules import install_modules
from probes.cpus import MULTIARCH
from probes.files import exists, names, sysroot
from probes.pythons import Python, lacks_module


def _is_built(case: Case, directory: str) -> bool:
    if "Makefiles" in case.build.generator and case.build.local:
        return f"{directory}/" in case.build.generated_text("CMakeFiles/Makefile.cmake")
    if case.build.generator == "Ninja" and case.build.local:
        return read_target(case.build, directory) is not None
    return os.path.basename(directory).replace(".dir", "_LIB_DEPENDS") in case.cache


def _has_boost_python(case: Case, python: Python) -> bool:
    """Under a name that Caffe asks for. Since Boost 1.67 only Boost's own CMake files lead there."""
    prefix, digits = (
        os.path.dirname(case.cache.found("Boost_INCLUDE_DIR") or f"{sysroot(case.env)}/usr/include"),
        python.version.replace(".", ""),
    )
    for directory in (f"{prefix}/lib/{MULTIARCH.get(case.cpu or '')}", f"{prefix}/lib64", f"{prefix}/lib"):
        files = [f"-py{digits}", *([""] if python.version.startswith("2") else [])]
        has_config = not case.cache.not_found("Boost_DIR") and names(f"{directory}/cmake", "boost_python-")
        files += [digits] if has_config else []
        if any(exists(f"{directory}/libboost_python{name}.so") for name in files):
            return True
    return False


def _lacks(case: Case, use: PythonUse, python: Python) -> list[str]:
    """What to do about each thing that it lacks."""
    missing = [module for module in use.binding_modules if lacks_module(python, module)]
    boost = f"install Boost.Python for Python {python.version} (`apt install libboost-python-dev` has the system's)"
    return [
        *([install_headers(python.version)] if not python.include_dir or not python.library else []),
        *([install_modules(python.executable, missing)] if missing else []),
        *([boost] if not _has_boost_python(case, python) else []),
    ]


def _reasons(case: Case, use: PythonUse, cached: CachedPython) -> Iterator[Evidence]:
    cache, requested = case.cache, case.cache.value(use.requested or "")[:1]
    for name in ("PYTHON_EXECUTABLE", INCLUDE, LIBRARY):
        if cache.not_found(name):
            yield cache.cite(name, f"{name} is NOTFOUND: {use.requested} asks for Python {requested}")
            return
    if older := next((part for part in cached.parts if part.version and part.version[0] < requested), None):
        yield older.cite(case)._replace(text=f"{use.requested} is {requested}, but {older.cite(case).text}")
    elif cached.interpreter and (
        "FIND_PACKAGE_MESSAGE_DETAILS_NumPy" not in cache or (cached.install and lacks_module(cached.install, "numpy"))
    ):
        yield cache.cite(cached.interpreter.entry, f"NumPy was not found for {cached.interpreter.path}")
    elif cached.install and not _has_boost_python(case, cached.install):
        yield Evidence(f"no Boost.Python for Python {cached.install.version} lies beside Boost")


def _cure(case: Case, use: PythonUse, cached: CachedPython, problem: Problem, may_drop: bool = False) -> Problem:
    is_error = problem.severity == "error"
    if not case.build.local:
        return problem._replace(help="ask on the build's own machine for the paths", blocked=is_error)
    candidates = [*filter(None, [cached.install]), *replacements(case, cached.install)]
    judged = [(python, _lacks(case, use, python)) for python in candidates]
    python, lacking = min(judged, key=lambda pair: len(pair[1]), default=(None, ["install Python 3"]))
    if (lacking or not python) and may_drop:
        note = LeavesOut("the Python module")
        return problem._replace(
            notes=(note, Detail(f"to have the Python module, {'; '.join(lacking)}")), edits=(Edit(use.switch, "OFF"),)
        )
    if lacking or not python:
        notes = (f"-D{use.switch}=OFF builds without it",)
        return problem._replace(notes=notes, help="; ".join((*lacking, "then rerun cmake-doctor")), blocked=is_error)
    edits = python_edits(case, python, with_bindings=True)
    if use.requested and case.cache.value(use.requested)[:1] != python.version[0]:
        edits.append(Edit(use.requested, python.version[0]))
    edits += [Edit("Boost_PYTHON*")] if any(entry.name.startswith("Boost_PYTHON") for entry in case.cache) else []
    help_text = "" if is_error or edits else "all is there now: configure again"
    notes = (the_one_to_use(python),)
    return problem._replace(
        notes=notes, help=help_text, lead_in=None if is_error else "to have it, ", edits=tuple(edits)
    )


def _still_depends_on_it(case: Case) -> Evidence | None:
    """Later versions drop the module and keep a target that needs it, so that generating fails."""
    top = case.build.source_text("CMakeLists.txt")
    call = re.search(r"if\(BUILD_python\)\n.*\n\s*add_dependencies\(\s*pytest\s+pycaffe", top)
    if not call or not re.search(r"CMP0046\s+NEW", top):
        return None
    line = top.count("\n", 0, call.end()) + 1
    return Evidence(
        f"CMakeLists.txt:{line} makes pytest depend on it, so CMake fails without it", "CMakeLists.txt", line
    )


def _before_success(case: Case, use: PythonUse, cached: CachedPython, may_drop: bool) -> Iterator[Problem]:
    """The last configure failed, or there was none."""
    cache, needed = case.cache, _still_depends_on_it(case)
    reasons = tuple(_reasons(case, use, cached)) if cache.declares("PYTHON_EXECUTABLE") else None
    # Caffe takes the version of Python 3's headers apart without checking that there are any.
    lacks_headers = cache.value(use.requested or "")[:1] == "3" and cache.not_found(INCLUDE)
    if reasons and (needed or lacks_headers):
        problem = Problem(
            ids.PYTHON_BINDINGS_OFF, _dropped(use), (*reasons, *filter(None, [needed])), stops_configure=True
        )
        yield _cure(case, use, cached, problem, may_drop)
    elif needed and reasons is None:
        problem = Problem(ids.PYTHON_BINDINGS_OFF, f"{use.switch} needs Python, NumPy and Boost.Python", folded=True)
        yield _cure(case, use, cached, problem, may_drop)


def _dropped(use: PythonUse) -> str:
    return f"{use.switch} is ON, but the Python module is not built"


def optional_bindings(case: Case, plan: Plan) -> Iterator[Problem]:
    use, cache = case.profile.python, case.cache
    if not use or not use.optional_target or case.cross_compiling or not has_bindings(case, plan, use):
        return
    asks = [is_true(ask.value) for ask in case.wishes.flags if ask.name == use.switch]
    if not all(asks):
        return
    cached = cached_python(case)
    if case.outcome in ("failed", "never-run"):
        is_meant = cache.value(use.requested or "", "2") != "2" or cache.from_command_line("PYTHON_EXECUTABLE")
        yield from _before_success(case, use, cached, may_drop=not (asks or is_meant))
        return
    if case.outcome == "edited" or not cache.whole or not cache.declares("PYTHON_EXECUTABLE"):
        return
    if not _is_built(case, use.optional_target):
        problem = Problem(ids.PYTHON_BINDINGS_OFF, _dropped(use), tuple(_reasons(case, use, cached)))
    elif cached.disagrees:
        problem = disagreement(case, cached)
    else:
        return
    yield _cure(case, use, cached, problem._replace(severity="error" if asks else "warning"))
