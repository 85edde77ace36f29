"""The C and C++ compilers that the build will use."""

import os
import re

from doctor.facts.case import Case

_CONDA_COMPILER = re.compile(r"-conda(?:_cos\d)?-linux-gnu-")


def has_own_sysroot(case: Case) -> bool:
    """conda's compilers look only in their environment, never among the system's libraries."""
    compiler = case.cache.found("CMAKE_CXX_COMPILER") or case.env.get("CXX", "")
    return case.build.local and bool(compiler and _CONDA_COMPILER.search(os.path.realpath(compiler)))
