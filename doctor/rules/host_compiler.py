"""The host compiler against the toolkit's limit."""

import os
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.searches import COMPILER
from doctor.fix.command import placeholder
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.fault import missing_path
from doctor.plan.host_compiler import accepted_compiler, host_in_use, refusal
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.rules.problem import Problem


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


def host_compiler_gone(case: Case, plan: Plan) -> Iterator[Problem]:
    language = case.profile.toolkit.language
    entry = "CMAKE_CUDA_HOST_COMPILER" if language else "CUDA_HOST_COMPILER"
    if not plan.cuda or not os.path.isabs(case.cache.value(entry)) or not (gone := missing_path(case, entry)):
        return
    compiler = accepted_compiler(case, plan.cuda, "gcc")
    edits = [Edit(entry, compiler.cxx if compiler else None), *([REDETECT_COMPILERS] if language else [])]
    title = "nvcc's host compiler is not there"
    yield Problem(ids.PATH_MISSING, title, (gone,), "cuda", edits=tuple(edits), stops_configure=language)
