"""The compiler that nvcc hands host code to, and whether a toolkit takes it."""

import os
import re
from typing import NamedTuple

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.searches import NVCC_FLAG_ENTRIES
from doctor.fix.command import on_path
from probes.model import Compiler, Toolkit
from probes.versions import version_key

_FAMILIES = {"GNU": "gcc", "Clang": "clang", "MSVC": "msvc"}
_FLAG_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")


class Host(NamedTuple):
    family: str
    version: str
    path: str
    set_by_flag: bool = False
    """A -ccbin among nvcc's flags chose it, and would override any entry."""


def _identify(case: Case, path: str | None) -> Host | None:
    for language in ("C", "CXX"):
        seen = detected_compiler(case.build, language)
        if seen and (seen.path == path or seen.id == "MSVC"):
            return Host(_FAMILIES[seen.id], seen.version, seen.path) if seen.id in _FAMILIES else None
    if not path or not case.build.local:
        return None
    from probes.compilers import identify

    compiler = identify(path if os.path.isabs(path) else on_path(path, case.env) or path)
    return Host(compiler.family, compiler.version, path) if compiler else None


def find_cudas_default(case: Case) -> str:
    """What FindCUDA makes CUDA_HOST_COMPILER where the cache has none."""
    exported = case.env.get("CUDAHOSTCXX") if "CUDA_HOST_COMPILER" not in case.cache else None
    return exported or case.cache.found("CMAKE_C_COMPILER") or case.env.get("CC", "").partition(" ")[0]


def host_in_use(case: Case) -> Host | None:
    """None when it is not known, or when the user has told nvcc not to check."""
    cache, search = case.cache, case.profile.toolkit
    flags = " ".join([*map(cache.value, NVCC_FLAG_ENTRIES), *(case.env.get(name, "") for name in _FLAG_VARIABLES)])
    if "allow-unsupported-compiler" in flags + (case.generated.compiling if case.generated else ""):
        return None
    if ccbin := re.findall(r"(?:-ccbin|--compiler-bindir)[ =;]+([^\s;]+)", flags):
        host = _identify(case, ccbin[-1])
        return host and host._replace(set_by_flag=True)
    if not search.language:
        compiles_kernels = case.profile.known or "CUDA_ADDITIONAL_CLEAN_FILES" in cache
        path = cache.found("CUDA_HOST_COMPILER") or find_cudas_default(case) or "cc"
        return _identify(case, path) if compiles_kernels else None
    cuda = detected_compiler(case.build, "CUDA")
    if cuda and cuda.id != "NVIDIA":
        return None
    if cuda and cuda.settings.get("SIMULATE_ID") in _FAMILIES and cuda.settings.get("SIMULATE_VERSION"):
        family = _FAMILIES[cuda.settings["SIMULATE_ID"]]
        return Host(family, cuda.settings["SIMULATE_VERSION"], cuda.settings.get("HOST_COMPILER") or family)
    given = case.env.get("CUDAHOSTCXX") or cache.found("CMAKE_CUDA_HOST_COMPILER") or case.env.get("NVCC_CCBIN")
    return _identify(case, given or on_path("gcc", case.env))


def refusal(family: str, version: str, toolkit: Toolkit) -> str | None:
    """What the toolkit accepts, if not this."""
    key, limits = version_key(version), toolkit.limits
    if family == "msvc":
        number = key[0] * 100 + key[1] if len(key) > 1 else None
        if number and not (limits.min_msvc or 0) <= number <= (limits.max_msvc or number):
            return f"MSVC with _MSC_VER from {limits.min_msvc or 'any'} to {limits.max_msvc}"
        return None
    newest = limits.max_gcc if family == "gcc" else limits.max_clang
    return f"{family} up to {newest}" if newest and key and key[0] > newest else None


def accepted_compiler(case: Case, toolkit: Toolkit, family: str) -> Compiler | None:
    """The newest installed compiler that the toolkit takes, of the same family if possible."""
    if not case.build.local or case.cross_compiling:
        return None
    from probes.compilers import host_compilers

    directories = [f"{module.prefix}/bin" for module in case.modules if module.component == "gcc" and module.prefix]
    env = {**case.env, "PATH": os.pathsep.join((case.env.get("PATH", ""), *directories))}
    usable = [one for one in host_compilers(env) if one.cxx and not refusal(one.family, one.version, toolkit)]
    return max(usable, key=lambda one: (one.family == family, version_key(one.version)), default=None)
