"""How CMake is told of a HIP compiler."""

from doctor.facts.case import Case
from doctor.model.report import Edit
from doctor.projects.rocm import HIP_COMPILER
from probes.model import HipCompiler


def hip_edits(case: Case, compiler: HipCompiler) -> tuple[Edit, ...]:
    """Clang finds the rest of ROCm by itself only in AMD's own layout and in a distribution's."""
    root, bitcode = compiler.root, compiler.device_libraries
    edits = (Edit(HIP_COMPILER, compiler.path), Edit(f"{HIP_COMPILER}_ROCM_ROOT", root))
    if root == "/usr" or bitcode in (None, f"{root}/amdgcn/bitcode"):
        return edits
    kept = (word for word in case.cache.value("CMAKE_HIP_FLAGS").split(" ") if word and not word.startswith("--rocm-"))
    return (
        *edits,
        Edit("CMAKE_HIP_FLAGS", " ".join((*kept, f"--rocm-path={root}", f"--rocm-device-lib-path={bitcode}"))),
    )
