"""A project that builds against an installed PyTorch, whose CMake files then make the search for CUDA."""

import os
import re
from collections.abc import Mapping, Sequence

from doctor.cmake.build import Build
from doctor.cmake.outcome import last_outcome
from doctor.projects.profile import Profile
from doctor.projects.pytorch import floor_of
from doctor.reading import read_optional
from probes.files import path_list
from probes.torches import CONFIG_DIR, Torch, find_torches, torch_of

_PYTHON_ENTRIES = (
    "Python_EXECUTABLE",
    "Python3_EXECUTABLE",
    "PYTHON_EXECUTABLE",
    "_Python_EXECUTABLE",
    "_Python3_EXECUTABLE",
)
_ROOT_NAMES = ("Torch_DIR", "Torch_ROOT", "TORCH_ROOT", "TORCH_DIR", "LIBTORCH", "LIBTORCH_HOME", "LIBTORCH_DIR")


def _requires_torch(build: Build) -> bool:
    top = build.source_text("CMakeLists.txt")
    below = (
        build.source_text(f"{name}/CMakeLists.txt") for name in re.findall(r"add_subdirectory\(\s*([\w./-]+)", top)
    )
    return any(re.search(r"(?im)^\s*find_package\s*\(\s*Torch\b[^)]*REQUIRED", text) for text in (top, *below))


def installed_torches(build: Build, env: Mapping[str, str], search: Sequence[str]) -> list[Torch]:
    """Those that the user named come first."""
    cache = build.cache
    places = [item for name in ("CMAKE_PREFIX_PATH", *_ROOT_NAMES) for item in cache.items(name)]
    places += [*search, *(path for name in ("CMAKE_PREFIX_PATH", *_ROOT_NAMES) for path in path_list(env, name))]
    places += [os.path.dirname(os.path.dirname(path)) for name in _PYTHON_ENTRIES if (path := cache.found(name))]
    places += [path for name in ("VIRTUAL_ENV", "CONDA_PREFIX") for path in path_list(env, name)]
    places += map(os.path.dirname, path_list(env, "PATH"))
    places += [build.source_dir, os.path.dirname(build.source_dir)]
    places += [home + inner for home in path_list(env, "HOME") for inner in ("", "/.local")]
    return find_torches(filter(os.path.isabs, places))


def lacks_torch(build: Build) -> bool:
    return build.cache.not_found("Torch_DIR") and last_outcome(build) == "failed" and _requires_torch(build)


def torch_to_use(build: Build, env: Mapping[str, str], search: Sequence[str], cpu: str | None) -> Torch | None:
    """The one that the build has found, or else the one that the fix will name."""
    if directory := build.cache.found("Torch_DIR"):
        return torch_of(directory)
    candidates = installed_torches(build, env, search) if lacks_torch(build) else ()
    return next((torch for torch in candidates if not cpu or torch.cpu in (None, cpu)), None)


def torch_cuda_file(torch: Torch) -> str:
    return read_optional(torch.prefix, "share/cmake/Caffe2/public/cuda.cmake")


def with_torch(profile: Profile, torch: Torch) -> Profile:
    """A PyTorch with CUDA stops the configure without a toolkit, even for code that has no kernels."""
    profile = profile._replace(gcc_minimum=floor_of("GCC", "", torch.version).at_least)
    text = torch_cuda_file(torch) if torch.has_cuda else ""
    if not text:
        return profile
    linked = read_optional(torch.prefix, "share/cmake/Caffe2/Caffe2Targets.cmake")
    own = re.findall(r"(?:caffe2::|/lib)(cublas|curand|cufft)\b", linked)
    own += ["nvrtc"] if "CUDA_NVRTC_LIB" in read_optional(torch.prefix, CONFIG_DIR, "TorchConfig.cmake") else []
    libraries = tuple(dict.fromkeys((*profile.toolkit.libraries, *own)))
    toolkit = profile.toolkit._replace(
        when_missing="fatal",
        libraries=libraries,
        find_cuda=bool(re.search(r"find_package\(CUDA[ )]", text)),
        language=profile.toolkit.language or "enable_language(CUDA)" in text,
        versions=floor_of("CUDA", text, torch.version),
        derived=("CUDA_NVRTC_*",),
    )
    return profile._replace(toolkit=toolkit)
