"""PyTorch, from 1.0 on."""

import re

from doctor.cmake.build import Build
from doctor.projects.architectures import TorchList
from doctor.projects.profile import (
    Bundled,
    FeatureSpec,
    LibrarySearch,
    Profile,
    PythonUse,
    Switch,
    ToolkitSearch,
    Versions,
    WhenMissing,
)
from probes.versions import version_key

_FORWARDED = r"(?:USE|BUILD|CMAKE)_\w+|TORCH_CUDA_ARCH_LIST|CUDNN_ROOT|CUDA_HOST_COMPILER"
_OLDEST = {"cuDNN": (((2, 3), "8.5"), ((2, 1), "8.1"), ((1, 1), "7")), "CUDA": (((2, 0), "11.0"), ((1, 2), "9.0"))}
"""The floor from each PyTorch version on, for when the source is not at hand."""
LOG_SIGNS = (
    r"cmake[/\\]public[/\\]cuda\.cmake",
    r"Modules_CUDA_fix",
    r"caffe2[/\\]CMakeFiles",
    r"aten[/\\]src[/\\]ATen",
    r"pytorch[/\\](?:third_party|build|cmake|torch|c10|caffe2)\b",
    r"Building wheel torch-",
    r"TORCH_VERSION",
    r"tools[/\\]setup_helpers",
)


def matches(build: Build, name: str) -> bool:
    cache = build.cache
    if name in ("Torch", "torch", "Caffe2"):
        return "TORCH_BUILD_VERSION" in cache or "USE_CUDA" in cache or bool(build.source_text("caffe2/CMakeLists.txt"))
    return not name and "TORCH_BUILD_VERSION" in cache


def _release(version: str | None) -> tuple[int, ...]:
    """(2, 6, 0) for 2.6.0a0+git1234; empty for a name that a packager made up."""
    from packaging.version import Version

    try:
        return Version(version or "").release
    except ValueError:
        return ()


def _floor(build: Build, what: str, version: str | None) -> Versions:
    source = build.source_text("cmake/public/cuda.cmake") + build.source_text("cmake/Dependencies.cmake")
    if source:
        pattern = rf"PyTorch (?:requires|needs) {what}[ -](\d+(?:\.\d+)?)"
        return Versions(max(re.findall(pattern, source, re.IGNORECASE), key=version_key, default=None))
    return Versions(next((floor for since, floor in _OLDEST[what] if _release(version) >= since), None))


def _cudnn(build: Build, version: str | None) -> LibrarySearch:
    versions = _floor(build, "cuDNN", version)
    if "CUDNN_INCLUDE_PATH" not in build.cache and (1,) <= _release(version) < (1, 3):
        return LibrarySearch("CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY", "forced-off", ("CUDNN_ROOT_DIR",), versions=versions)
    module = build.source_text("cmake/Modules_CUDA_fix/FindCUDNN.cmake") + build.source_text("cmake/public/cuda.cmake")
    if module and "cudnn_version.h" not in module:
        versions = versions._replace(below="8", why_below="it reads the version from cudnn.h, which cuDNN 8 left")
    return LibrarySearch(
        "CUDNN_INCLUDE_PATH",
        "CUDNN_LIBRARY_PATH",
        "forced-off",
        ("CUDNN_ROOT",),
        ("CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY"),
        versions=versions,
        static_switch="USE_STATIC_CUDNN",
    )


def _nccl_waits_for_distributed(build: Build) -> bool:
    """Newer versions put USE_DISTRIBUTED into the gate of USE_NCCL."""
    if gate := re.search(r"option\(\s*USE_NCCL\s([^)]*)", build.source_text("CMakeLists.txt")):
        return "USE_DISTRIBUTED" in gate[1]
    entry = build.cache.get("USE_NCCL")
    return build.cache.is_on("USE_CUDA") and (entry is None or entry.type == "INTERNAL")


def _nccl(build: Build, version: str | None) -> FeatureSpec:
    cache = build.cache
    recipe = build.source_text("cmake/External/nccl.cmake")
    sources = re.search(r"SOURCE_DIR \$\{PROJECT_SOURCE_DIR\}/(\S+)", recipe)
    fetched = re.search(r"\bclone\b|GIT_REPOSITORY", recipe + build.source_text("cmake/PreBuildSteps.cmake"))
    bundled = Bundled(Switch("USE_SYSTEM_NCCL", False), sources[1] if sources and not fetched else None)
    search = LibrarySearch(
        "NCCL_INCLUDE_DIRS",
        "NCCL_LIBRARIES",
        "fatal",
        ("NCCL_ROOT",),
        ("NCCL_INCLUDE_DIR", "NCCL_LIB_DIR"),
        # USE_SYSTEM_LIBS turns the system's on through a plain variable, and the cache keeps OFF.
        bundled=None if cache.is_on("USE_SYSTEM_LIBS") else bundled,
        static_switch="USE_STATIC_NCCL",
        runs_without=() if _nccl_waits_for_distributed(build) else ("distributed",),
    )
    switches: tuple[Switch, ...] = (Switch("USE_NCCL", True, overwritten_with_parent=True),)
    if "USE_C10D_NCCL" in cache or not (1,) <= _release(version) < (1, 5):
        switches += (Switch("USE_C10D_NCCL", True),)
    if cache.is_on("USE_ROCM") and not cache.is_on("USE_CUDA") and cache.value("CMAKE_NUMBER_OF_MAKEFILES") != "1":
        return FeatureSpec(switches, ("distributed",))  # AMD's RCCL, under the same flag.
    macro = "USE_C10D_NCCL" if _release(version) >= (1, 10) else None
    cost = "without it USE_C10D_NCCL, the NCCL backend of torch.distributed, is hidden and not compiled"
    return FeatureSpec(switches, ("cuda", "distributed"), macro, None, search, ("linux",), without_parent=cost)


def _found_by_module(build: Build, name: str, when_missing: WhenMissing) -> FeatureSpec:
    """A library that cmake/Modules finds in the way of cuDNN."""
    switch = Switch(f"USE_{name}", True, overwritten_with_parent=when_missing == "forced-off")
    if not build.cache.declares(switch.name) and not build.source_text(f"cmake/Modules/Find{name}.cmake"):
        return FeatureSpec(absent=f"it has no {switch.name} option")
    hints = (f"{name}_INCLUDE_DIR", f"{name}_LIBRARY")
    search = LibrarySearch(f"{name}_INCLUDE_PATH", f"{name}_LIBRARY_PATH", when_missing, (f"{name}_ROOT",), hints)
    return FeatureSpec((switch,), ("cuda",), search=search)


def _python(build: Build, version: str | None) -> PythonUse:
    """Its operator generator runs at configure time, with or without the bindings."""
    listfile = "cmake/Dependencies.cmake"
    floor = re.search(r"(?i)Python\w*_VERSION\w*\}? VERSION_LESS (3\.\d+)", build.source_text(listfile))
    modules = ("yaml", "typing_extensions") if _release(version) >= (1, 8) else ("yaml",)
    return PythonUse("BUILD_PYTHON", listfile, modules, at_least=floor[1] if floor else None)


def profile(build: Build) -> Profile:
    version = build.cache.found("TORCH_BUILD_VERSION") or build.source_text("version.txt").strip() or None
    cuda_cmake = build.source_text("cmake/public/cuda.cmake")
    if cuda_cmake:
        language = "enable_language(CUDA)" in cuda_cmake
    else:
        language = "CMAKE_CUDA_COMPILER" in build.cache or not (1,) <= _release(version) < (1, 11)
    find_cuda = not cuda_cmake or bool(re.search(r"find_package\(CUDA[ )]", cuda_cmake))
    cudnn_switch = Switch("USE_CUDNN", True, overwritten_with_parent=True)
    return Profile(
        "pytorch",
        "PyTorch",
        version,
        {
            "cuda": FeatureSpec((Switch("USE_CUDA", True),)),
            "cudnn": FeatureSpec((cudnn_switch,), ("cuda",), search=_cudnn(build, version)),
            "distributed": FeatureSpec((Switch("USE_DISTRIBUTED", build.system != "macos"),)),
            "nccl": _nccl(build, version),
            "cusparselt": _found_by_module(build, "CUSPARSELT", "forced-off"),
            "cudss": _found_by_module(build, "CUDSS", "silent"),
        },
        ToolkitSearch(
            "forced-off",
            ("cublas", "curand", "cufft", "cusparse"),
            find_cuda=find_cuda,
            language=language,
            find_toolkit=not find_cuda,
            versions=_floor(build, "CUDA", version),
            derived=("CUDA_NVRTC_*",),
        ),
        TorchList(),
        target="caffe2/CMakeFiles/torch_cuda.dir",
        options=("USE_SYSTEM_NCCL", "USE_C10D_NCCL", "USE_STATIC_NCCL", "USE_STATIC_CUDNN"),
        python=_python(build, version),
        setup_py_reads=_FORWARDED,
        setup_py_rerun=("build", "--cmake"),
    )
