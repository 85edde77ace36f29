"""Real projects in LAB, each with settings that work and the signs that they did."""

import os
from typing import NamedTuple

LAB = os.environ.get("LAB", "")
CUDA = f"{LAB}/envs/cuda124"
CUDA_FILES = f"{CUDA}/targets/x86_64-linux"
NCCL = f"{LAB}/sdk/nccl-2.26"
CUDNN = f"{LAB}/sdk/cudnn-8.9"


class Project(NamedTuple):
    source: str
    wanted: str
    switches: dict[str, str]
    paths: dict[str, str]
    architectures: tuple[str, str]
    library: str
    """The target that has the features."""
    signs: tuple[str, ...]
    """Words that its commands have when the features are in."""
    objects: tuple[str, ...]
    fixed: tuple[str, ...] = ()
    """Arguments that no mistake touches."""
    has_profile: bool = False
    compiles: bool = True
    """Otherwise a small kernel takes the place of each object's source."""


PROJECTS = {
    "caffe": Project(
        "src/caffe",
        "cuda,nccl",
        {"USE_NCCL": "ON"},
        {
            "CUDA_TOOLKIT_ROOT_DIR": CUDA,
            "CMAKE_INCLUDE_PATH": f"{CUDA_FILES}/include",
            "NCCL_INCLUDE_DIR": f"{NCCL}/include",
            "NCCL_LIBRARIES": f"{NCCL}/lib/libnccl.so",
        },
        ("CUDA_ARCH_BIN", "75"),
        "caffe",
        ("-DUSE_NCCL", "libnccl.so", "libcublas.so"),
        ("caffe.pb.h", "relu_layer.cu.o", "/parallel.cpp.o"),
        ("-DCUDA_ARCH_NAME=Manual", "-DUSE_OPENCV=OFF", "-DBUILD_python=OFF", "-DBUILD_docs=OFF"),
        has_profile=True,
    ),
    "pytorch": Project(
        "pytorch-lab/pytorch",
        "cuda,cudnn,nccl",
        {"USE_CUDA": "ON", "USE_CUDNN": "ON", "USE_SYSTEM_NCCL": "ON"},
        {
            "CUDA_TOOLKIT_ROOT_DIR": CUDA_FILES,
            "CMAKE_CUDA_COMPILER": f"{CUDA}/bin/nvcc",
            "NCCL_ROOT": NCCL,
            "CUDNN_ROOT": CUDNN,
        },
        ("TORCH_CUDA_ARCH_LIST", "7.5"),
        "torch_cuda",
        ("-DUSE_C10D_NCCL", "libnccl.so", "libcudnn.so"),
        ("/Sleep.cu.o",),
        (f"-C{LAB}/pytorch-lab/common.cmake",),
        has_profile=True,
        compiles=False,
    ),
    "gloo": Project(
        "src/gloo",
        "cuda,nccl",
        {"USE_CUDA": "ON", "USE_NCCL": "ON"},
        {"CUDA_TOOLKIT_ROOT_DIR": CUDA, "CMAKE_INCLUDE_PATH": f"{CUDA_FILES}/include", "NCCL_ROOT_DIR": NCCL},
        ("CMAKE_CUDA_ARCHITECTURES", "75"),
        "gloo_cuda",
        ("nccl.cu.o",),
        ("nccl.cu.o",),
    ),
    "llama": Project(
        "other-lab/llama.cpp",
        "cuda",
        {"GGML_CUDA": "ON"},
        {"CMAKE_CUDA_COMPILER": f"{CUDA}/bin/nvcc", "CUDAToolkit_ROOT": CUDA},
        ("CMAKE_CUDA_ARCHITECTURES", "75"),
        "ggml-cuda",
        ("libcublas.so",),
        ("/scale.cu.o",),
        ("-DLLAMA_CURL=OFF",),
    ),
    "xgboost": Project(
        "other-lab/xgboost",
        "cuda,nccl",
        {"USE_CUDA": "ON", "USE_NCCL": "ON", "BUILD_WITH_SHARED_NCCL": "ON"},
        {"CMAKE_CUDA_COMPILER": f"{CUDA}/bin/nvcc", "NCCL_ROOT": NCCL},
        ("CMAKE_CUDA_ARCHITECTURES", "75"),
        "xgboost",
        ("-DXGBOOST_USE_NCCL=1", "libnccl"),
        ("/context.cu.o", "/nccl_stub.cc.o"),
    ),
}
