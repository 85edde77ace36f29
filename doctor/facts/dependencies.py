"""Where CMake has found, or will find, what a project needs besides the GPU libraries."""

import os
import re
from collections.abc import Iterable

from doctor.cmake.cache import is_true
from doctor.facts.case import Case
from doctor.facts.choices import intended_value
from doctor.projects.profile import Dependency
from doctor.reading import read_optional
from probes.files import is_program, path_list, sysroot

_CONDA_COMPILER = re.compile(r"-conda(?:_cos\d)?-linux-gnu-")


def conda_compiler(case: Case) -> str | None:
    """conda's compilers have a sysroot of their own, and CMake then looks in none of the system's libraries."""
    if not case.build.local:
        return None
    names = (("CMAKE_CXX_COMPILER", "CXX"), ("CMAKE_C_COMPILER", "CC"))
    compilers = (case.cache.found(entry) or case.env.get(variable, "") for entry, variable in names)
    return next((path for path in compilers if path and _CONDA_COMPILER.search(os.path.realpath(path))), None)


def system_prefixes(case: Case) -> list[str]:
    return [sysroot(case.env) + prefix for prefix in ("/usr/local", "/usr", "/opt/homebrew")]


def searched_prefixes(case: Case, needed: Dependency, by_the_system: bool = True) -> list[str]:
    """In CMake's order. Only a search for a package's own CMake files goes through PATH."""
    about = {needed.label.upper() + gap + end for gap in ("", "_") for end in ("ROOT", "HOME", "DIR", "ROOT_DIR")}
    given = {entry.name: entry.value for entry in case.cache} | dict(case.env)
    prefixes = [value for name, value in given.items() if name.upper() in about and os.path.isabs(value)]
    prefixes += [*case.cache.items("CMAKE_PREFIX_PATH"), *path_list(case.env, "CMAKE_PREFIX_PATH")]
    prefixes += (
        map(os.path.dirname, path_list(case.env, "PATH")) if needed.entry.endswith(f"{needed.label}_DIR") else ()
    )
    if compiler := conda_compiler(case):
        own = os.path.dirname(os.path.dirname(compiler))
        return [*(prefix for prefix in prefixes if prefix not in ("/", *system_prefixes(case))), own]
    return [*prefixes, *system_prefixes(case) * by_the_system]


def prefix_with(case: Case, needed: Dependency, prefixes: Iterable[str]) -> str | None:
    markers = [marker.replace("*", f"{case.cpu}-linux-gnu") for marker in needed.markers]
    return next((prefix for prefix in prefixes if any(os.path.exists(f"{prefix}/{one}") for one in markers)), None)


def found_at(case: Case, needed: Dependency) -> str | None:
    """The build's result where that is still there, and otherwise the prefix that a search will come to."""
    cached = case.cache.found(needed.entry)
    if cached and os.path.exists(cached):
        return re.sub(r"/(?:include|lib(?:64)?|share)(?:/.*)?$", "", cached)
    if needed.program:
        prefixes = (*searched_prefixes(case, needed), *system_prefixes(case))
        places = (*path_list(case.env, "PATH"), *(f"{prefix}/bin" for prefix in prefixes))
        return next((place for place in places if is_program(f"{place}/{needed.program}")), None)
    return prefix_with(case, needed, searched_prefixes(case, needed))


def is_too_new(needed: Dependency, prefix: str) -> bool:
    return bool(needed.too_new) and needed.too_new[1] in read_optional(prefix, needed.too_new[0])


def prefix_to_use(case: Case, needed: Dependency) -> str | None:
    prefix = found_at(case, needed)
    if prefix and is_too_new(needed, prefix):
        return prefix_with(case, needed, (one for one in system_prefixes(case) if not is_too_new(needed, one)))
    return prefix


def is_required(case: Case, needed: Dependency) -> bool:
    if needed.when and not re.fullmatch(needed.when[1], intended_value(case, needed.when[0])):
        return False
    asked = {ask.name: ask.value for ask in (*case.wishes.settings, *case.wishes.flags)}
    return not needed.switch or is_true(asked.get(needed.switch) or case.cache.value(needed.switch, "ON"))


def required(case: Case) -> list[Dependency]:
    """A fork may have dropped one, so only those that its listfiles or its cache name."""
    sources = "\n".join(case.build.main_listfiles.values()) if case.profile.dependencies else ""
    sources += "\n".join(case.build.source_text(one.listfile) for one in case.profile.dependencies if one.listfile)
    named = (one for one in case.profile.dependencies if one.entry in case.cache or one.package_name in sources)
    return [one for one in named if is_required(case, one)]
