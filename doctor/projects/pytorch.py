"""PyTorch, from 1.0 on."""

import os
import re

from doctor.cmake.build import Build
from doctor.cmake.outcome import last_outcome
from doctor.projects.architectures import TorchList
from doctor.projects.profile import (
    Bundled,
    FeatureSpec,
    LibrarySearch,
    Part,
    Profile,
    PythonUse,
    Switch,
    ToolkitSearch,
    Versions,
    WhenMissing,
)
from probes.versions import version_key

_ARCHITECTURES = "TORCH_CUDA_ARCH_LIST"
# The build decides these two itself, whatever is exported.
_OPTIONS = r"(?!USE_OBSERVERS$|BUILD_PYTHON$)(?:USE|BUILD|CMAKE)_\w+"
_FORWARDED = rf"{_OPTIONS}|{_ARCHITECTURES}|CUDNN_ROOT|CUDA_HOST_COMPILER"
_OLDEST = {
    "cuDNN": (((2, 3), "8.5"), ((2, 1), "8.1"), ((1, 1), "7")),
    "CUDA": (((2, 14), "12.6"), ((2, 0), "11.0"), ((1, 2), "9.0")),
    "GCC": (((2, 14), "11.3"), ((2, 6), "9.3")),
}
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
        signs = ("TORCH_BUILD_VERSION", "USE_CUDA", "SKBUILD_PROJECT_NAME")
        return any(sign in cache for sign in signs) or bool(build.source_text("caffe2/CMakeLists.txt"))
    if build.source_text("caffe2/CMakeLists.txt") and build.source_text("cmake/EnvVarForwarding.cmake"):
        return True  # Its project() has a variable for a name.
    return not name and "TORCH_BUILD_VERSION" in cache


def _release(version: str | None) -> tuple[int, ...]:
    """(2, 6, 0) for 2.6.0a0+git1234; empty for a name that a packager made up."""
    from packaging.version import Version

    try:
        return Version(version or "").release
    except ValueError:
        return ()


def floor_of(what: str, source: str, version: str | None) -> Versions:
    """The oldest CUDA, cuDNN or GCC that these listfiles accept; without them, that this version does."""
    if not source:
        return Versions(next((floor for since, floor in _OLDEST[what] if _release(version) >= since), None))
    stated = re.findall(rf"(?:PyTorch (?:requires|needs) |\"){what}[ -](\d+(?:\.\d+)?)", source, re.IGNORECASE)
    return Versions(max(stated, key=version_key, default=None))


def _floor(build: Build, what: str, version: str | None) -> Versions:
    files = ("CMakeLists.txt",) if what == "GCC" else ("cmake/public/cuda.cmake", "cmake/Dependencies.cmake")
    return floor_of(what, "".join(map(build.source_text, files)), version)


def _steering(name: str, library_hint: str = "LIBRARY") -> dict[str, Part]:
    """The environment variables that the module for a library reads."""
    parts: dict[str, Part] = {"ROOT": "prefix", "ROOT_DIR": "prefix", "INCLUDE_DIR": "include", library_hint: "lib"}
    return {f"{name}_{suffix}": part for suffix, part in parts.items()}


def _overwritten(build: Build, switch: str, children: tuple[str, ...], has_searched: bool) -> bool:
    """Options that depend on it are declared only by a run that has it on, and with CUDA that run would search."""
    return build.cache.value(switch) == "OFF" and any(map(build.cache.declares, children)) and not has_searched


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
        callers=("aten/src/ATen/cudnn/Descriptors.h",),
        static_switch="USE_STATIC_CUDNN",
        static_copy="CUDNN_STATIC",
        exported=_steering("CUDNN") | {"CUDNN_LIB_DIR": "lib"},
    )


def _nccl_waits_for_distributed(build: Build) -> bool:
    """Newer versions put USE_DISTRIBUTED into the gate of USE_NCCL."""
    if gate := re.search(r"option\(\s*USE_NCCL\s([^)]*)", build.source_text("CMakeLists.txt")):
        return "USE_DISTRIBUTED" in gate[1]
    entry = build.cache.get("USE_NCCL")
    return build.cache.is_on("USE_CUDA") and (entry is None or entry.type == "INTERNAL")


def _bundled_nccl(build: Build) -> Bundled:
    """A submodule at first; then setup.py cloned it, and now the configure does, if its directory is not there."""
    recipe = build.source_text("cmake/External/nccl.cmake")
    sources = re.search(r"SOURCE_DIR \$\{PROJECT_SOURCE_DIR\}/(\S+)", recipe)
    bundled = Bundled(Switch("USE_SYSTEM_NCCL", False), sources[1] if sources else None)
    if re.search(r"\bclone\b|GIT_REPOSITORY", recipe + build.source_text("cmake/PreBuildSteps.cmake")):
        was_tried = "FETCHCONTENT_SOURCE_DIR_NCCL" in build.cache and last_outcome(build) == "failed"
        is_settled = was_tried or os.path.exists(os.path.join(build.source_dir, bundled.directory or ""))
        return bundled._replace(directory=bundled.directory if is_settled else None, cloned_by="the configure")
    is_cloned = "checkout_nccl" in build.source_text("tools/build_pytorch_libs.py")
    return bundled._replace(cloned_by="setup.py" * is_cloned)


def _nccl_switch(build: Build) -> Switch:
    # The bundled one leaves nothing in the cache.
    unbuilt = build.local and not os.path.isdir(os.path.join(build.build_dir, "nccl_external-prefix"))
    has_searched = "NCCL_LIBRARIES" in build.cache or not (unbuilt or build.cache.is_on("USE_SYSTEM_NCCL"))
    overwritten = _overwritten(build, "USE_NCCL", ("USE_RCCL", "USE_C10D_NCCL"), has_searched)
    return Switch("USE_NCCL", True, overwritten_with_parent=True, overwritten=overwritten)


def _nccl(build: Build, version: str | None) -> FeatureSpec:
    cache = build.cache
    search = LibrarySearch(
        "NCCL_INCLUDE_DIRS",
        "NCCL_LIBRARIES",
        "fatal",
        ("NCCL_ROOT",),
        ("NCCL_INCLUDE_DIR", "NCCL_LIB_DIR"),
        # USE_SYSTEM_LIBS turns the system's on through a plain variable, and the cache keeps OFF.
        bundled=None if cache.is_on("USE_SYSTEM_LIBS") else _bundled_nccl(build),
        static_switch="USE_STATIC_NCCL",
        exported=_steering("NCCL", "LIB_DIR"),
        soname_variable="NCCL_VERSION",
        runs_without=() if _nccl_waits_for_distributed(build) else ("distributed",),
    )
    switches: tuple[Switch, ...] = (_nccl_switch(build),)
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
    return FeatureSpec((switch,), ("cuda",), search=search._replace(exported=_steering(name)))


def _python(build: Build, version: str | None) -> PythonUse:
    """Its operator generator runs at configure time, with or without the bindings."""
    listfile = "cmake/Dependencies.cmake"
    floor = re.search(r"(?i)Python\w*_VERSION\w*\}? VERSION_LESS (3\.\d+)", build.source_text(listfile))
    modules = ("yaml", "typing_extensions") if _release(version) >= (1, 8) else ("yaml",)
    return PythonUse("BUILD_PYTHON", listfile, modules, at_least=floor[1] if floor else None)


def _imports_environment(build: Build, version: str | None) -> bool:
    """From 2.14 on the CMake code does, and setup.py is gone. For a while a tree had both."""
    if build.has_source:
        return bool(build.source_text("cmake/EnvVarForwarding.cmake"))
    signs = "SKBUILD_CORE_VERSION" in build.cache or any(entry.help.startswith("From env") for entry in build.cache)
    return signs or _release(version) >= (2, 14)


def _has_setup_py(build: Build, version: str | None) -> bool:
    if build.has_source:
        return "scikit_build_core" not in build.source_text("pyproject.toml")
    return not _imports_environment(build, version)


def _cufile(build: Build) -> dict[str, Switch]:
    default = re.findall(r'USE_CUFILE\s+"[^"]*"\s+(ON|OFF)', build.source_text("CMakeLists.txt"))
    has_option = (default or build.cache.declares("USE_CUFILE")) and build.system == "linux"
    return {"cufile": Switch("USE_CUFILE", default[-1] == "ON" if default else None)} if has_option else {}


def _toolkit(build: Build, version: str | None) -> ToolkitSearch:
    cuda_cmake = build.source_text("cmake/public/cuda.cmake")
    if cuda_cmake:
        language = "enable_language(CUDA)" in cuda_cmake
    else:
        language = "CMAKE_CUDA_COMPILER" in build.cache or not (1,) <= _release(version) < (1, 11)
    find_cuda = not cuda_cmake or bool(re.search(r"find_package\(CUDA[ )]", cuda_cmake))
    # Newer versions stop rather than go without a CUDA that the cache asks for.
    insists = "_USE_CUDA_EXPLICITLY_SET" in cuda_cmake if cuda_cmake else _release(version) >= (2, 14)
    exported: dict[str, Part] = {"CUDA_PATH": "include", "CUDA_BIN_PATH": "include"}
    exported |= dict.fromkeys(("CUDA_NVCC_EXECUTABLE", "CUDACXX"), "nvcc")
    if _imports_environment(build, version) or build.cache.value("CMAKE_INSTALL_PREFIX").endswith("/torch"):
        exported = {"CUDA_PATH": "include", "CUDA_HOME": "prefix", **exported, "CMAKE_CUDA_COMPILER": "nvcc"}
    return ToolkitSearch(
        "fatal" if insists and build.cache.is_on("USE_CUDA") else "forced-off",
        ("cublas", "curand", "cufft", "cusparse"),
        find_cuda=find_cuda,
        language=language,
        find_toolkit=not find_cuda,
        versions=_floor(build, "CUDA", version),
        derived=("CUDA_NVRTC_*",),
        flag_variables=("TORCH_NVCC_FLAGS",),
        optional=_cufile(build),
        exported=exported,
    )


def profile(build: Build) -> Profile:
    version = (
        build.cache.found("TORCH_BUILD_VERSION", "SKBUILD_PROJECT_VERSION_FULL", "CMAKE_PROJECT_VERSION")
        or build.source_text("version.txt").strip()
        or None
    )
    overwritten = _overwritten(build, "USE_CUDNN", ("USE_STATIC_CUDNN",), "CUDNN_INCLUDE_PATH" in build.cache)
    cudnn_switch = Switch("USE_CUDNN", True, overwritten_with_parent=True, overwritten=overwritten)
    # Meaning to append the old entry to the list, it puts in the list's own name.
    trips_on_old_name = f"set({_ARCHITECTURES} {_ARCHITECTURES} " in build.source_text("cmake/public/utils.cmake")
    imports = _imports_environment(build, version)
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
        _toolkit(build, version),
        TorchList(),
        target="caffe2/CMakeFiles/torch_cuda.dir",
        options=("USE_SYSTEM_NCCL", "USE_C10D_NCCL", "USE_STATIC_NCCL", "USE_STATIC_CUDNN", "USE_CUFILE"),
        python=_python(build, version),
        retired={"CUDA_ARCH_NAME": _ARCHITECTURES} if trips_on_old_name else {},
        gcc_minimum=_floor(build, "GCC", version).at_least,
        cmake_minimum="3.27" if _release(version) >= (2, 14) else None,
        imports_exported=_FORWARDED if imports else None,
        exported_beats_cache=f"{_OPTIONS}|{_ARCHITECTURES}" if imports else _ARCHITECTURES,
        final_options="caffe2/core/macros.h",
        setup_py_reads=_FORWARDED if _has_setup_py(build, version) else None,
        setup_py_rerun=("build", "--cmake"),
    )
