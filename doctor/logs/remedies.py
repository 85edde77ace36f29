"""A remedy in a project's spelling: its profile's, if it has one. Text in angle brackets is for the user to fill in.

A remedy's key is "architectures", "host compiler", a feature (where it is installed), or a feature with "on" or "off".
"""

import re

from doctor.logs.context import Context
from doctor.logs.profile_remedies import (
    FIND_CUDA,
    FIND_CUDA_HOST,
    NEW_COMPILER,
    NVCC,
    Remedy,
    architecture_flags,
    from_profile,
    library_files,
    stays_off,
)
from doctor.logs.profiles import profile_named
from doctor.projects.architectures import CMakeList

_ANY_PROJECT = {
    "cuda": Remedy(f"{NVCC} -DCUDAToolkit_ROOT=<CUDA_DIR> {FIND_CUDA}", NEW_COMPILER),
    "cudnn": Remedy(note="projects differ in what they read: try CUDNN_ROOT, or CUDNN_INCLUDE_DIR and CUDNN_LIBRARY"),
    "nccl": Remedy(note="projects differ in what they read: try NCCL_ROOT, NCCL_ROOT_DIR or CMAKE_PREFIX_PATH"),
    "architectures": Remedy(
        architecture_flags(CMakeList()), "a Makefile or setup.py lists them as -gencode options instead"
    ),
    "host compiler": Remedy(
        "-DCMAKE_CUDA_HOST_COMPILER={compiler}", "use an empty build directory; outside CMake, give nvcc -ccbin"
    ),
}
_WITHOUT_PROFILE = {
    "torch-extension": {
        "cuda": Remedy(note="a torch extension takes its toolkit from the environment: export CUDA_HOME=<CUDA_DIR>"),
        "architectures": Remedy(
            note="a torch extension takes them from the environment: export TORCH_CUDA_ARCH_LIST={capability}+PTX"
        ),
        "host compiler": Remedy(
            note="a torch extension takes its compiler from the environment: export CC and CXX ({compiler})"
        ),
    },
    "ggml": {
        "cuda on": Remedy("-DGGML_CUDA=ON", "older releases call the option LLAMA_CUDA or LLAMA_CUBLAS"),
        "cuda": Remedy(f"{NVCC} -DCUDAToolkit_ROOT=<CUDA_DIR>", NEW_COMPILER),
        "architectures": Remedy(architecture_flags(CMakeList())),
    },
    "xgboost": {
        "cuda on": Remedy("-DUSE_CUDA=ON"),
        "nccl on": Remedy("-DUSE_CUDA=ON -DUSE_NCCL=ON"),
        "nccl": Remedy("-DNCCL_ROOT=<NCCL_DIR>", "XGBoost wants libnccl_static.a unless BUILD_WITH_SHARED_NCCL is ON"),
    },
    "mxnet": {
        "cuda on": Remedy("-DUSE_CUDA=ON"),
        "nccl on": Remedy("-DUSE_CUDA=ON -DUSE_NCCL=ON"),
    },
    "opencv": {
        "cuda on": Remedy("-DWITH_CUDA=ON", "CUDA also needs the opencv_contrib modules in OPENCV_EXTRA_MODULES_PATH"),
        "cudnn on": Remedy("-DWITH_CUDA=ON -DWITH_CUDNN=ON -DOPENCV_DNN_CUDA=ON"),
        "cuda": Remedy(FIND_CUDA),
        "cudnn": Remedy(library_files("cudnn", "CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY")),
        "architectures": Remedy("-DCUDA_ARCH_BIN={capability} -DCUDA_ARCH_PTX={capability}"),
        "host compiler": FIND_CUDA_HOST,
        "cudnn off": Remedy("-DWITH_CUDNN=OFF -DOPENCV_DNN_CUDA=OFF"),
    },
}
# Caffe's own Makefile takes no CMake arguments.
_MAKEFILE_CONFIG = {
    "cuda on": "comment out CPU_ONLY",
    "cudnn on": "set USE_CUDNN := 1",
    "nccl on": "set USE_NCCL := 1",
    "cuda": "set CUDA_DIR to the toolkit",
    "cudnn": "add cuDNN's directories to INCLUDE_DIRS and LIBRARY_DIRS",
    "nccl": "add NCCL's directories to INCLUDE_DIRS and LIBRARY_DIRS",
    "architectures": "make CUDA_ARCH -gencode arch=compute_{sm},code=[sm_{sm},compute_{sm}]",
    "host compiler": "set CUSTOM_CXX := {compiler}",
    "cudnn off": "comment out USE_CUDNN",
}


_WITHOUT_CMAKE = {
    "architectures": "the build lists them in nvcc's -gencode or -arch options",
    "host compiler": "give nvcc the option -ccbin {compiler}",
}
_SEARCHED_BY_LIBTORCH = ("cuda", "cudnn", "architectures")


def remedy_for(keys: str, context: Context) -> Remedy:
    """`keys` has commas between them."""
    remedies = [_remedy(key, context) for key in keys.split(", ") if key]
    flags = dict.fromkeys(flag for remedy in remedies for flag in remedy.flags.split())
    return Remedy(" ".join(flags), "; ".join(dict.fromkeys(remedy.note for remedy in remedies if remedy.note)))


def flag_of(feature: str, context: Context) -> str | None:
    """The project's own option for it."""
    if profile := context.profile or profile_named(context.project):
        spec = profile.features.get(feature)
        return spec.switches[0].name if spec and spec.switches else None
    flags = _WITHOUT_PROFILE.get(context.project, {}).get(f"{feature} on", Remedy()).flags
    return next((name for name in re.findall(r"-D(\w+)", flags) if name.endswith(feature.upper())), None)


def _remedy(key: str, context: Context) -> Remedy:
    project = "pytorch" if context.project == "libtorch" and key in _SEARCHED_BY_LIBTORCH else context.project
    profile = context.profile or profile_named(project, context.missing)
    if profile and context.makefile and any(file.syntax == "make" for file in profile.settings_files):
        edit = _MAKEFILE_CONFIG.get(key)
        return Remedy(note=f"in Makefile.config, {edit}; then `make clean`" if edit else "")
    own = from_profile(key, profile) if profile else _WITHOUT_PROFILE.get(project, {}).get(key)
    if context.cmake is False and (not own or own.flags):
        return Remedy(note=_WITHOUT_CMAKE.get(key, ""))
    if own and profile and context.project != "libtorch" and stays_off(key, profile):
        return own._replace(flags=f"{_remedy(f'{key} on', context).flags} {own.flags}")
    return own or _ANY_PROJECT.get(key, Remedy())
