"""NVIDIA's Caffe: the same project name, but NCCL is used wherever it is found."""

from doctor.cmake.build import Build
from doctor.projects import caffe
from doctor.projects.profile import FeatureSpec, LibrarySearch, Profile, Switch, ToolkitSearch, Versions

LOG_SIGNS = (r"libcaffe-nv\.", r"\bnvcaffe[/\\]", r"-- TEST_FP16 :", r"Found JPEGTurbo \(include")


def matches(build: Build, name: str) -> bool:
    cache = build.cache
    if not caffe.matches(build, name) or "CAFFE_TARGET_VERSION" in cache:
        return False
    typed_string = (entry := cache.get("USE_NCCL")) is not None and entry.type == "STRING"
    signs = ("NO_NVML", "TEST_FP16", "NVML_LIBRARY")
    return typed_string or any(sign in cache for sign in signs) or "USE_NCCL_SET" in build.source_text("CMakeLists.txt")


def profile(build: Build) -> Profile:
    base, cache = caffe.profile(build), build.cache
    top = build.source_text("CMakeLists.txt")
    # Up to 0.15 it has CPU_ONLY and Caffe's own cuDNN search.
    has_cpu_only = "option(CPU_ONLY" in top or cache.declares("CPU_ONLY")
    features = dict(base.features)
    if not has_cpu_only:
        features["cuda"] = FeatureSpec(linked="cudart")
    if not has_cpu_only or "FIND_PACKAGE_MESSAGE_DETAILS_CUDNN" in cache:
        cudnn = LibrarySearch(
            "CUDNN_INCLUDE",
            "CUDNN_LIBRARY",
            "silent",
            ("CUDNN_DIR",),
            ("CUDNN_PATH",),
            versions=Versions("3"),
            callers=caffe.CUDNN_CALLERS,
            directory_hint="CUDNN_DIR",
        )
        features["cudnn"] = features["cudnn"]._replace(search=cudnn)
    required = cache.value("USE_NCCL", "NONE") != "NONE"
    nccl = LibrarySearch("NCCL_INCLUDE_DIR", "NCCL_LIBRARY", "fatal" if required else "silent", ("NCCL_ROOT_DIR",))
    # The default, NONE, is a true value that means "if it is found".
    features["nccl"] = FeatureSpec((Switch("USE_NCCL", not required),), ("cuda",), "USE_NCCL", "nccl", nccl, ("linux",))
    families = {"Kepler": (30, 35), "Maxwell": (50, 52), "Pascal": (60, 61), "Volta": (70,), "Turing": (75,)}
    versions = caffe.toolkit_versions(build, "5.5" if has_cpu_only else "8.0")
    return base._replace(
        id="nvcaffe",
        name="NVCaffe",
        features=features,
        toolkit=ToolkitSearch("silent" if has_cpu_only else "fatal", ("cublas", "curand"), versions=versions),
        architectures=caffe.architectures(build, families, "30 35 50 52 60 61 70 75"),
    )
