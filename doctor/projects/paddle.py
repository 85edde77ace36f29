"""PaddlePaddle."""

import re
from typing import TYPE_CHECKING

from doctor.cmake.build import Build
from doctor.projects.architectures import ArchName
from doctor.projects.profile import (
    Dependency,
    FeatureSpec,
    LibrarySearch,
    Profile,
    PythonUse,
    Submodules,
    Switch,
    ToolkitSearch,
    Versions,
)
from probes.versions import version_key

if TYPE_CHECKING:
    from probes.packages import Package

_FAMILIES = {
    "Maxwell": (50,),
    "Pascal": (60, 61),
    "Volta": (70,),
    "Turing": (75,),
    "Ampere": (80, 86),
    "Hopper": (90,),
}
_OLD_POLICY = "until September 2025 it set policy CMP0026 to OLD, which CMake 4 refuses"
LOG_SIGNS = (
    r"paddle[/\\](?:fluid|phi|common|cuda|utils)\b",
    r"paddlepaddle",
    r"paddle[/\\](?:build|cmake|third_party|NCCL)",
    r"Paddle (?:needs|version)",
    r"Force WITH_\w+=OFF",
    r"CMakeFiles[/\\]extern_",
    r"CMakeFiles[/\\](?:paddle_(?:inference|fluid)\w*|libpaddle|phi(?:_core|_gpu)?)\.dir",
)


def matches(build: Build, name: str) -> bool:
    return name == "paddle" or (not name and "WITH_GPU" in build.cache and "WITH_DISTRIBUTE" in build.cache)


def _has_option(build: Build, name: str, when_unknown: bool) -> bool:
    cache = build.cache
    if source := build.source_text("CMakeLists.txt"):
        return bool(re.search(rf"option\(\s*{name}\b", source))
    if cache.declares(name):
        return True
    return when_unknown and not (cache.whole and "THIRD_PARTY_PATH" in cache)


def _other_devices(build: Build) -> tuple[Switch, ...]:
    refused = r"if\s*\(WITH_GPU\s+AND\s+(WITH_\w+)\)\s*message\(\s*FATAL_ERROR"
    names = re.findall(refused, build.source_text("CMakeLists.txt"))
    names = names or [name for name in ("WITH_ROCM", "WITH_XPU", "WITH_MLU") if _has_option(build, name, False)]
    return tuple(Switch(name, False, enabling=False, fatal=True) for name in names)


def _submodules(build: Build) -> Submodules | None:
    text = build.source_text("cmake/third_party.cmake")
    if "if(NOT WITH_SETUP_INSTALL)" not in text:
        return None
    cost = "make then packs no wheel, and `python setup.py bdist_wheel` does"
    always = tuple(re.findall(r"(?m)^include\(external/(\w+)\)", text))
    return Submodules("WITH_SETUP_INSTALL", cost, "THIRD_PARTY_PATH", always)


def _known_architectures(cuda: str | None) -> tuple[int, ...]:
    if version_key(cuda) >= (13,):
        return (50, 52, 60, 61, 70, 75, 80, 90)
    return (52, 60, 61, 70, 75, 80, 86, 90) if version_key(cuda) >= (12,) else ()


def _is_version_1(build: Build) -> bool:
    """It has no nccl.cmake, and no CUDA language."""
    dso = "WITH_DSO" in build.cache or "option(WITH_DSO" in build.source_text("CMakeLists.txt")
    return dso and not _enables_language(build)


def _enables_language(build: Build) -> bool:
    if build.cache.declares("CMAKE_CUDA_COMPILER"):
        return True
    top = build.source_text("CMakeLists.txt")
    return "enable_language(CUDA)" in top if top else "WITH_DSO" not in build.cache


def _nccl(build: Build) -> FeatureSpec:
    spec = FeatureSpec((), ("cuda",), systems=("linux",))
    if not _has_option(build, "WITH_NCCL", True):
        return spec  # Before 1.7, every GPU build on Linux has it.
    spec = spec._replace(
        switches=(Switch("WITH_NCCL", True, overwritten_with_parent=True, overwritten_type="STRING"),),
        macro="PADDLE_WITH_NCCL",
    )
    if _is_version_1(build):
        return spec
    search = LibrarySearch(
        "NCCL_INCLUDE_DIR",
        None,
        "fatal",
        ("NCCL_ROOT",),
        reads_prefix_path=False,
        header_reaches_compiler="include_directories(${NCCL_INCLUDE_DIR}" in build.source_text("cmake/nccl.cmake"),
        loaded_at_run_time=True,
        remark="Paddle looks only under NCCL_ROOT, then opens NCCL_INCLUDE_DIR-NOTFOUND/nccl.h without checking",
    )
    return spec._replace(search=search)


def _tensorrt() -> FeatureSpec:
    search = LibrarySearch(
        "TENSORRT_INCLUDE_DIR",
        "TENSORRT_LIBRARY",
        "silent",
        ("TENSORRT_ROOT",),
        reads_prefix_path=False,
        loaded_at_run_time=True,
        remark="Paddle looks only under TENSORRT_ROOT, and goes on without TensorRT after a warning",
    )
    return FeatureSpec((Switch("WITH_TENSORRT", False),), ("cuda",), "PADDLE_WITH_TENSORRT", search=search)


def _mlu(build: Build) -> dict[str, FeatureSpec]:
    if _has_option(build, "WITH_MLU", False):
        # WITH_GPU is ON by default wherever CUDA is found.
        switches = (Switch("WITH_MLU", False), Switch("WITH_GPU", None, enabling=False, fatal=True))
        return {
            "mlu": FeatureSpec(switches, macro="PADDLE_WITH_MLU"),
            "cncl": FeatureSpec((Switch("WITH_CNCL", False),), ("mlu",), "PADDLE_WITH_CNCL"),
        }
    gone = (
        "this Paddle has no WITH_MLU: only 2.3 and 2.4 had Cambricon support in the tree, and it is now the "
        "paddle-custom-mlu plugin (PaddleCustomDevice) over a CPU build"
    )
    return {"mlu": FeatureSpec(absent=gone), "cncl": FeatureSpec(absent=gone)}


def _program(label: str) -> Dependency:
    name = label.lower()
    package: Package = {"apt": name, "dnf": name, "pacman": name, "brew": name, "conda": name}
    return Dependency(label, f"{label.upper()}_EXECUTABLE", (), package, program=name)


def _programs(build: Build) -> tuple[Dependency, ...]:
    with_bindings = ("WITH_PYTHON", "(?i)ON|TRUE|YES|Y|1|")
    patchelf = _program("patchelf")._replace(when=with_bindings, listfile="python/CMakeLists.txt")
    goes_without = build.system != "linux" or any(map(build.cache.is_on, ("WITH_ARM", "WITH_SW", "WITH_NV_JETSON")))
    return (_program("Git"),) if goes_without else (_program("Git"), patchelf)


def _mpi(build: Build) -> FeatureSpec:
    if not _has_option(build, "WITH_MPI", False):
        return FeatureSpec(absent="it has no WITH_MPI option")
    return FeatureSpec((Switch("WITH_MPI", False, overwritten_type="STRING"),), ("distributed",), "PADDLE_WITH_MPI")


def _python(build: Build) -> PythonUse:
    floor = re.search(r"PY_VERSION\} VERSION_LESS 3\.(\d+)", build.source_text("CMakeLists.txt"))
    floor = floor or re.search(r"version_minor GREATER_EQUAL (\d+)", build.source_text("cmake/python_module.cmake"))
    return PythonUse(
        "WITH_PYTHON",
        "cmake/external/python.cmake",
        binding_modules=("pip", "numpy", "wheel", "google.protobuf"),
        at_least=f"3.{floor[1]}" if floor else None,
        requested="PY_VERSION",
        needs_library=True,
    )


def profile(build: Build) -> Profile:
    top = build.source_text("CMakeLists.txt")
    old_policy = bool(re.search(r"CMP0026\s+OLD", top)) if top else True
    cudnn = LibrarySearch(
        "CUDNN_INCLUDE_DIR",
        "CUDNN_LIBRARY",
        "fatal",
        ("CUDNN_ROOT",),
        reads_prefix_path=False,
        versions=Versions("8" if build.cache.is_on("WITH_CUDNN_FRONTEND") else "7"),
        callers=("paddle/phi/backends/dynload/cudnn.h", "paddle/fluid/platform/dynload/cudnn.h"),
        loaded_at_run_time=True,
        remark="a GPU build of Paddle cannot do without cuDNN, and looks only under CUDNN_ROOT and in the toolkit",
    )
    distribute = Switch(
        "WITH_DISTRIBUTE", False, copied_by=("WITH_PSCORE", "WITH_DGC", "WITH_RPC"), needed_by=("WITH_BRPC_RDMA",)
    )
    gpu = Switch("WITH_GPU", None, needed_by=("WITH_CUDNN_FRONTEND",))
    return Profile(
        "paddle",
        "Paddle",
        None,
        {
            "cuda": FeatureSpec((gpu, *_other_devices(build)), macro="PADDLE_WITH_CUDA"),
            "cudnn": FeatureSpec((), ("cuda",), search=cudnn),
            "nccl": _nccl(build),
            "distributed": FeatureSpec((distribute,), macro="PADDLE_WITH_DISTRIBUTE", systems=("linux", "macos")),
            "mpi": _mpi(build),
            "tensorrt": _tensorrt(),
            **_mlu(build),
        },
        ToolkitSearch(
            "default-off",
            ("cublas", "curand"),
            language=_enables_language(build),
            versions=Versions("7" if _is_version_1(build) else "10.1"),
            derived=("CUPTI_INCLUDE_DIR", "CUPTI_LIBRARY"),
        ),
        ArchName(_FAMILIES, _known_architectures, has_ptx=False),
        target="paddle/common/CMakeFiles/common.dir",
        cmake_below=Versions(None, "4", _OLD_POLICY) if old_policy else Versions(),
        # WITH_OPENVINO came before the policy went.
        cmake_below_is_certain=bool(top) or (build.cache.declares("WITH_GPU") and "WITH_OPENVINO" not in build.cache),
        setup_py_reads=r"(?:WITH|CMAKE)_\w+|CUDA_ARCH_(?:NAME|BIN)|PY_VERSION|PYTHON_(?:INCLUDE_DIR|LIBRARY)",
        setup_py_rerun=("develop", "rerun-cmake"),
        dependencies=_programs(build),
        neuware_home="/usr/local/neuware",
        python=_python(build),
        submodules=_submodules(build),
        downloads="third_party/*/*/*.t*z",
        architecture_record="COMPILED_CUDA_ARCHS",
    )
