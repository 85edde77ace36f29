"""What a cache shows of AMD's ROCm, and what that changes about a profile."""

from collections.abc import Sequence

from doctor.cmake.build import Build
from doctor.cmake.cache import Cache
from doctor.model.features import feature_named
from doctor.projects.guessed_switches import guessed_switches
from doctor.projects.profile import Profile

HIP_COMPILER = "CMAKE_HIP_COMPILER"
HIP_RESULTS = (HIP_COMPILER, "hip_DIR", "HIP_DIR", "HIP_HIPCC_EXECUTABLE", "rocblas_DIR", "hipblas_DIR")
FOR_ROCM = "this is a ROCm build"


def found_hip(cache: Cache) -> str | None:
    """A path in the ROCm that CMake found. HIP can also stand on CUDA, and is then no ROCm."""
    if any(cache.value(name) in ("nvidia", "nvcc") for name in ("CMAKE_HIP_PLATFORM", "HIP_PLATFORM")):
        return None
    compiler = cache.value("CMAKE_CXX_COMPILER")
    return cache.found(*filter(cache.declares, HIP_RESULTS)) or (compiler if compiler.endswith("/hipcc") else None)


def _is_for_rocm(build: Build, profile: Profile, is_wanted: bool) -> bool:
    """A switch that is ON by default says nothing until a configure has got to its end with it."""
    cache, own = build.cache, profile.features["cuda"].switches
    only_hip = found_hip(cache) and not cache.found("CUDA_NVCC_EXECUTABLE", "CMAKE_CUDA_COMPILER")
    if not own or (cache.is_on(own[0].name) == own[0].enabling and not only_hip):
        return False
    if is_wanted:
        return True
    switch = next(iter(guessed_switches(build, "rocm")), None)
    if switch is None or not cache.declares(switch.name) or not switch.admits(cache.value(switch.name)):
        return False
    is_users = profile.switch(switch.name) is not None or switch.default is False
    return bool(found_hip(cache)) or is_users or cache.value("CMAKE_NUMBER_OF_MAKEFILES") != "1"


def with_rocm(profile: Profile, build: Build, want: Sequence[str]) -> Profile:
    """CUDA and what stands on it are no part of a ROCm build, unless --want names CUDA itself."""
    wanted = {feature_named(text.removeprefix("-D").partition("=")[0]) for text in want}
    if not profile.known or "cuda" in wanted or not _is_for_rocm(build, profile, "rocm" in wanted):
        return profile
    nvidias = [name for name in profile.features if "cuda" in profile.with_parents({name})]
    absent = {name: profile.features[name]._replace(absent=FOR_ROCM) for name in nvidias}
    return profile._replace(features={**profile.features, **absent})
