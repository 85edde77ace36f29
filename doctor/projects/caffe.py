"""BVLC Caffe and its forks."""

import re

from doctor.cmake.build import Build
from doctor.projects.architectures import ArchName, numbers
from doctor.projects.caffe_dependencies import dependencies
from doctor.projects.profile import (
    FeatureSpec,
    LibrarySearch,
    Profile,
    PythonUse,
    SettingsFile,
    Switch,
    ToolkitSearch,
    Versions,
)

SETTINGS_FILES = (
    SettingsFile(
        "Makefile.config",
        "make",
        "CMake never reads that file",
        ("CUDA_DIR", "INCLUDE_DIRS", "LIBRARY_DIRS"),
    ),
    SettingsFile(
        "scripts/build_win.cmd",
        "cmd",
        "its variables reach CMake only when that script runs it, and those in its APPVEYOR block only on that service",
    ),
)

CUDNN_CALLERS = ("include/caffe/util/cudnn.hpp", "src/caffe/layers/cudnn_conv_layer.cpp")
PYTHON = PythonUse(
    "BUILD_python",
    "cmake/Dependencies.cmake",
    binding_modules=("numpy",),
    requested="python_version",
    optional_target="python/CMakeFiles/pycaffe.dir",
)
LOG_SIGNS = (
    r"(?:src|include)[/\\]caffe[/\\]",
    r"libcaffe\.",
    r"\.build_release",
    r"Caffe Configuration Summary",
    r"\bcaffe::",
    r"\bcaffe\.cpp:",
    r"Target GPU\(s\)",
    r"detect_cuDNN",
    r"Found lmdb \(include",
)


def matches(build: Build, name: str) -> bool:
    return name == "Caffe" or (not name and any(flag in build.cache for flag in ("CPU_ONLY", "BUILD_python")))


def _cudnn_versions(build: Build) -> Versions:
    """Forks that were ported to cuDNN 8 read the header to which it moved its version."""
    if "cudnn_version.h" in build.source_text("cmake/Cuda.cmake"):
        return Versions("3")
    why = "it looks for the version in cudnn.h, not cudnn_version.h, and its layers call functions that 8 removed"
    return Versions("3", "8", why)


def toolkit_versions(build: Build, at_least: str) -> Versions:
    common = build.source_text("src/caffe/common.cpp")
    if "prop.clockRate" in common and not re.search("CUDART_VERSION|CUDA_VERSION *[<>]=? *13", common):
        return Versions(at_least, "13", "src/caffe/common.cpp reads cudaDeviceProp fields that CUDA 13 removed")
    return Versions(at_least)


def architectures(build: Build, families: dict[str, tuple[int, ...]], usual: str) -> ArchName:
    source = build.source_text("cmake/Cuda.cmake")
    listed = re.findall(r'^\s*set\(Caffe_known_gpu_archs "([^"]*)"', source, re.MULTILINE)
    known = numbers(listed[-1] if listed else usual)
    filters = "iscudaolderthan90" in source or not source

    def for_toolkit(cuda: str | None) -> tuple[int, ...]:
        # Caffe drops Fermi for CUDA 9 by comparing versions as text, so "12.4" counts as older.
        return tuple(n for n in known if n >= 30) if filters and (cuda or "") >= "9.0" else known

    return ArchName(families, for_toolkit, default_ptx="50")


def _cuda(build: Build) -> FeatureSpec:
    cpu_only = Switch("CPU_ONLY", False, enabling=False)
    if build.cache.declares("USE_CUDA"):
        return FeatureSpec((Switch("USE_CUDA", None), cpu_only), (), "USE_CUDA", "cudart")  # The OpenCL branch.
    return FeatureSpec((cpu_only,), (), "!CPU_ONLY", "cudart")


def _has_nccl_option(build: Build) -> bool:
    cache = build.cache
    if cache.declares("USE_NCCL"):
        return True
    if build.has_source:
        return "USE_NCCL" in build.source_text("CMakeLists.txt")
    return not (cache.whole and cache.declares("CPU_ONLY"))


def _nccl(build: Build) -> FeatureSpec:
    library = "NCCL_LIBRARY" if build.cache.declares("NCCL_LIBRARY") and "NCCL_LIBRARIES" not in build.cache else None
    search = LibrarySearch(
        "NCCL_INCLUDE_DIR",
        library or "NCCL_LIBRARIES",
        "fatal",
        callers=("src/caffe/parallel.cpp",),
        runs_without=("cuda",),
    )
    spec = FeatureSpec((Switch("USE_NCCL", False),), ("cuda",), "USE_NCCL", "nccl", search, ("linux",))
    if _has_nccl_option(build):
        return spec
    if any(entry.name.startswith("NCCL_") and not entry.undeclared for entry in build.cache):
        return spec._replace(switches=(), macro=None)  # A fork that always uses it.
    return FeatureSpec(absent="this Caffe has no USE_NCCL option and never looks for NCCL; BVLC Caffe 1.0 does")


def profile(build: Build) -> Profile:
    cudnn = LibrarySearch(
        "CUDNN_INCLUDE_DIR"
        if build.cache.declares("CUDNN_INCLUDE_DIR") and "CUDNN_INCLUDE" not in build.cache
        else "CUDNN_INCLUDE",
        "CUDNN_LIBRARY",
        "silent",
        other_hints=("CUDNN_ROOT",),
        versions=_cudnn_versions(build),
        callers=CUDNN_CALLERS,
        remark="Caffe does not append include/ or lib/ to CUDNN_ROOT, so a prefix there finds nothing",
    )
    families = {"Fermi": (20, 21), "Kepler": (30, 35), "Maxwell": (50,), "Pascal": (60, 61)}
    return Profile(
        "caffe",
        "Caffe",
        build.cache.found("CAFFE_TARGET_VERSION"),
        {
            "cuda": _cuda(build),
            "cudnn": FeatureSpec((Switch("USE_CUDNN", True),), ("cuda",), "USE_CUDNN", "cudnn", cudnn),
            "nccl": _nccl(build),
        },
        ToolkitSearch("silent", ("cublas", "curand"), versions=toolkit_versions(build, "5.5")),
        architectures(build, families, "20 21 30 35 50 60 61"),
        target="src/caffe/CMakeFiles/caffe.dir",
        cmake_minimum="2.8.7",
        dependencies=dependencies(build),
        settings_files=SETTINGS_FILES,
        python=PYTHON,
    )
