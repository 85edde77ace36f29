"""What a failed check of an earlier CUDA compiler left in the cache, where that alone stops the build."""

import os
import re
from collections.abc import Iterator

from doctor.facts.architectures import compiler_check_failed
from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.facts.searches import COMPILER
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.failed_check import ABI_TESTED, abi_test_failed
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.rules.problem import Problem
from probes.files import path_list


def empty_default(case: Case, plan: Plan) -> Iterator[Problem]:
    """CMake caches no architecture for a compiler that is no nvcc, and then refuses that for a real one."""
    entry, nvcc = case.cache.get("CMAKE_CUDA_ARCHITECTURES"), case.cache.value(COMPILER)
    is_nvcc = case.build.local and os.path.basename(nvcc) == "nvcc" and os.path.isfile(nvcc)
    if entry and not entry.value and is_nvcc and compiler_check_failed(case):
        title, because = f"CMake refuses the empty {entry.name} in its cache", (case.cache.cite(entry.name),)
        yield Problem(ids.ARCHITECTURE_INVALID, title, because, "cuda", edits=(Edit(entry.name),), stops_configure=True)


def half_detected(case: Case, plan: Plan) -> Iterator[Problem]:
    """The configure passes, and CMake does not know where the runtime is that it links."""
    if not abi_test_failed(case) or not case.generated or not case.build.local or not plan.cuda:
        return
    directory, linking = os.path.dirname(plan.cuda.libraries.get("cudart_static", "")), case.generated.linking
    is_searched = directory.startswith("/usr/lib") or any(
        same_place(one, directory)
        for one in (*re.findall(r'-L"?([^\s"]+)', linking), *path_list(case.env, "LIBRARY_PATH"))
    )
    if directory and "-lcudart_static" in linking and not is_searched:
        title = "CMake keeps a failed test of an earlier CUDA compiler, so the link will not find the CUDA runtime"
        because = (case.cache.cite(ABI_TESTED), Evidence(f"no link line names {directory}", case.generated.file))
        yield Problem(ids.TOOLKIT_STALE, title, because, "cuda", edits=(REDETECT_COMPILERS,))
