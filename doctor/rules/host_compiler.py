"""The host compiler against the toolkit's limit."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.cache import is_true
from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.searches import COMPILER
from doctor.fix.command import on_path, placeholder
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.host_compiler import accepted_compiler, find_cudas_default, host_in_use, refusal
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS, add_to_list
from doctor.rules.problem import Problem
from probes.compilers import identify
from probes.versions import version_key

_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "buildcache")


def host_compiler(case: Case, plan: Plan) -> Iterator[Problem]:
    cuda, search = plan.cuda, case.profile.toolkit
    host = host_in_use(case) if cuda and cuda.version else None
    accepts = cuda and host and refusal(host.family, host.version, cuda)
    if not (cuda and host and accepts and plan.toolkit):
        return
    problem = Problem(
        ids.HOST_COMPILER,
        f"CUDA {cuda.version} does not take {host.family} {host.version} as its host compiler",
        (Evidence(f"it takes {accepts}, and nvcc calls {host.path}"),),
        "cuda",
        folded=plan.toolkit.replaces or plan.toolkit.status == "unsearched",
        stops_configure=search.language,
    )
    if host.family == "msvc" or host.set_by_flag:
        remedy = (
            "change the -ccbin in nvcc's flags"
            if host.set_by_flag
            else "configure a new build directory with an older toolset (-T version=14.NN) or a newer CUDA"
        )
        yield problem._replace(help=remedy, blocked=True)
        return
    compiler = accepted_compiler(case, cuda, host.family)
    path = compiler.cxx if compiler else placeholder("OLDER_CXX")
    edits = [Edit("CMAKE_CUDA_HOST_COMPILER" if search.language else "CUDA_HOST_COMPILER", path)]
    edits += [REDETECT_COMPILERS] if search.language and COMPILER in case.cache else []
    notes = (f"{compiler.family} {compiler.version} is installed",) if compiler else ()
    yield problem._replace(edits=tuple(edits), notes=notes)


def _what_it_is(case: Case, program: str) -> str | None:
    path = program if os.path.isabs(program) else on_path(program, case.env)
    if os.path.basename(program) in _LAUNCHERS:
        return "a launcher, which nvcc cannot call as a compiler"
    if not path or not os.path.exists(path):
        return "not there"
    found = identify(path)
    return "a C compiler without its C++ part" if found and found.family == "gcc" and not found.cxx else None


def not_a_compiler(case: Case, plan: Plan) -> Iterator[Problem]:
    """FindCUDA copies the C compiler's first word, so CC="ccache gcc" makes ccache the host compiler."""
    language, cache = case.profile.toolkit.language, case.cache
    entry = "CMAKE_CUDA_HOST_COMPILER" if language else "CUDA_HOST_COMPILER"
    default = "" if language or entry in cache else find_cudas_default(case)
    # CMake takes the variable over the entry, whenever it detects nvcc.
    detects = language and plan.toolkit and (plan.toolkit.fault or not detected_compiler(case.build, "CUDA"))
    variable = case.env.get("CUDAHOSTCXX", "").partition(" -")[0] if detects else ""
    program = variable or cache.found(entry) or default
    if not (plan.cuda and case.build.local and program and case.build.system != "windows"):
        return
    if (what := _what_it_is(case, program)) and (language or case.profile.known or case.runs_find_cudas_nvcc):
        compiler = accepted_compiler(case, plan.cuda, "gcc")
        edits = (Edit(entry, compiler.cxx if compiler else None), *([REDETECT_COMPILERS] if language else []))
        cited = cache.cite(entry, f"{entry} {'is' if entry in cache else 'will be'} {program}")
        because = () if variable else (cited,)  # The variable is cited with the step that exports it.
        kind = ids.PATH_MISSING if os.path.isabs(program) and not os.path.exists(program) else ids.HOST_COMPILER
        problem = Problem(kind, f"nvcc's host compiler is {what}", because, "cuda", stops_configure=language)
        # Without the entry, FindCUDA takes the C compiler again. A toolchain file keeps that out of the cache.
        comes_back = program in (default, cache.value("CMAKE_C_COMPILER")) or case.cross_compiling
        if not compiler and not language and comes_back:
            remedy = f"install a g++ for this build's target that CUDA takes, and name it in {entry}"
            yield problem._replace(help=remedy, blocked=True)
        else:
            yield problem._replace(edits=edits)


def host_standard(case: Case, plan: Plan) -> Iterator[Problem]:
    """FindCUDA hands a -std to the host compiler alone, unless it is c++11; nvcc then reads the headers as C++17."""
    cache = case.cache
    given = re.search(r"-std=(?:gnu\+\+(11|14)|c\+\+(14))", cache.value("CMAKE_CXX_FLAGS"))
    if (
        not given
        or not plan.cuda
        or case.profile.toolkit.language
        or not is_true(cache.value("CUDA_PROPAGATE_HOST_FLAGS", "ON"))
    ):
        return
    scripts = [one.nvcc_script.words for one in (case.generated.targets if case.generated else ()) if one.nvcc_script]
    listfiles = "\n".join(case.build.main_listfiles.values())
    flags = " ".join(
        (cache.value("CUDA_NVCC_FLAGS"), *(scripts[0] if scripts else re.findall("NVCC_FLAGS.*", listfiles)))
    )
    host = host_in_use(case) if scripts or case.profile.known else None
    if host and host.family == "gcc" and version_key(host.version) >= (11,) and "-std" not in flags:
        title = f"nvcc does not get the {given[0]} that its host compiler gets, so no kernel compiles"
        edits = tuple(add_to_list(case, "CUDA_NVCC_FLAGS", f"-std=c++{given[1] or given[2]}"))
        yield Problem(ids.HOST_COMPILER, title, (cache.cite("CMAKE_CXX_FLAGS"),), "cuda", edits=edits)
