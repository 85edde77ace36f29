"""Building for another machine, and what a toolchain file decides over the command line."""

import os
from collections.abc import Iterator, Mapping, Sequence

from doctor.cmake.cache import same_value
from doctor.cmake.compilers import detected_compiler
from doctor.cmake.toolchain import Assignment, compiled_for
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.rules.problem import Problem

_HOST_COMPILER = "CMAKE_CUDA_HOST_COMPILER"


def _toolchain(case: Case) -> Mapping[str, Assignment]:
    return case.platform.assignments if case.platform else {}


def nvcc_for_host(case: Case, plan: Plan) -> Iterator[Problem]:
    """CMake does not hand the cross compiler to nvcc, which then calls this machine's gcc."""
    cxx = detected_compiler(case.build, "CXX")
    if not (case.cross_compiling and case.profile.toolkit.language and plan.cuda and plan.toolkit and cxx):
        return
    made_for = compiled_for(case.build, "CUDA")
    told = case.cache.found(_HOST_COMPILER) or case.env.get("CUDAHOSTCXX") or _HOST_COMPILER in _toolchain(case)
    told = told or "-ccbin" in case.cache.value("CMAKE_CUDA_FLAGS") + case.env.get("NVCC_PREPEND_FLAGS", "")
    if made_for == case.cpu or (told and not made_for) or case.cpu == case.machine.cpu or not case.build.local:
        return
    because = Evidence(f"nvcc calls this machine's gcc unless {_HOST_COMPILER} names the cross compiler")
    yield Problem(
        ids.WRONG_CPU,
        f"nvcc compiles for {made_for or case.machine.cpu}, and this build is for {case.cpu}",
        (because,),
        "cuda",
        notes=(("Make keeps the objects that it has: rebuild with --clean-first",) if made_for else ()),
        edits=(REDETECT_COMPILERS, Edit(_HOST_COMPILER, cxx.path)),
        folded=plan.toolkit.replaces or not made_for,
    )


def overruled_by_toolchain(case: Case, problems: Sequence[Problem]) -> Iterator[Problem]:
    """A command would change the cache and nothing else."""
    edits = {edit.name: edit.value for problem in problems if problem.severity == "error" for edit in problem.edits}
    for name, value in edits.items():
        fixed = _toolchain(case).get(name)
        if not fixed or not fixed.binding or value is None or same_value(fixed.value, value):
            continue
        because = Evidence(f"{os.path.basename(fixed.file)}:{fixed.line} sets it on every run", fixed.file, fixed.line)
        title = f"the toolchain file sets {name}, so no command can"
        help_text = f"change it there to {value}, and rerun cmake-doctor"
        yield Problem(ids.TOOLCHAIN_OVERRULES, title, (because,), help=help_text, blocked=True)
