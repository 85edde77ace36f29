"""Caffe, PyTorch and Paddle, asked at run time for something that they were built without."""

from doctor.logs.signature import Advice, Seen, binary_fault, warning
from doctor.logs.signatures.forms import missing_header, unlinkable


def built_without(project: str, name: str, feature: str, label: str, *notes: str) -> Advice:
    title, help_ = f"this {name} was built without {label}", f"Rebuild it with {label} on."
    return Advice(title, help_, notes, remedy=f"{feature} on", wants=(feature,), project=project)


def _torch_backend(seen: Seen) -> Advice:
    if seen.value("backend").upper() == "MPI":
        help_ = "Build PyTorch from source with MPI installed and USE_MPI=1, or use the nccl or gloo backend."
        return Advice("this PyTorch was built without MPI", help_, ("no official wheel has it",))
    note = "NCCL exists for Linux only: on Windows, macOS and Jetson, use the gloo backend"
    return built_without("pytorch", "PyTorch", "nccl", "NCCL", note, "on Linux, the CUDA wheels have it")


def _paddle(seen: Seen) -> Advice:
    if seen.value("feature").upper() == "NCCL":
        return built_without("paddle", "Paddle", "nccl", "NCCL", "NCCL exists for Linux only")
    return built_without("paddle", "Paddle", "cuda", "CUDA", "or uninstall paddlepaddle and install paddlepaddle-gpu")


FEATURE_OFF = warning(
    "feature-off",
    "the configure summary shows that CUDA, or a feature that --want names, is off",
    help="Turn on the project's option for it, or tell the build where the library is.",
)
"""It has no patterns: the log's feature table decides."""
SIGNATURES = (
    FEATURE_OFF,
    binary_fault(
        "caffe-without-nccl",
        built_without("caffe", "Caffe", "nccl", "NCCL"),
        r"rebuild with USE_NCCL",
        r"USE_NCCL(?: := 1)? must be specified for multi-GPU",
        r"has no attribute 'new_uid'",
    ),
    binary_fault(
        "caffe-without-cuda",
        built_without(
            "caffe",
            "Caffe",
            "cuda",
            "CUDA",
            "Caffe also falls back to CPU_ONLY when it finds no toolkit",
            "to run without a GPU, set solver_mode: CPU or call set_mode_cpu()",
        ),
        r"Cannot use GPU in CPU-only Caffe",
        r"CPU-only Mode: cannot make GPU call",
        r"\] CPU-only Mode$",
    ),
    binary_fault(
        "caffe-without-cudnn",
        built_without("caffe", "Caffe", "cudnn", "cuDNN", "or take `engine: CUDNN` out of the prototxt"),
        r"Layer \S+ has unknown engine",
    ),
    binary_fault(
        "caffe-without-part",
        "this Caffe was built without Python layers or OpenCV",
        r"Unknown layer type: (?P<name>Python)\b",
        r"requires (?P<name>OpenCV); compile with USE_OPENCV",
        advise=lambda seen: Advice(
            f"this Caffe was built without {seen.value('name')}",
            "Rebuild it with the option on (in Makefile.config: WITH_PYTHON_LAYER or USE_OPENCV).",
            flags=("-DBUILD_python_layer=ON",) if seen.value("name").lower() == "python" else ("-DUSE_OPENCV=ON",),
            project="caffe",
        ),
    ),
    binary_fault(
        "torch-without-cuda",
        built_without(
            "pytorch",
            "PyTorch",
            "cuda",
            "CUDA",
            "if it came from pip or conda, it is the CPU-only package: uninstall it and install a CUDA one "
            "(--index-url)",
            "a C++ program gets this when the linker drops torch_cuda: link with -Wl,--no-as-needed",
        ),
        r"Torch not compiled with CUDA",
        r"PyTorch is not linked with support for cuda",
        r"Cannot initialize CUDA without ATen_cuda",
        r"torch\._C' has no attribute '_cuda_(?:setDevice|getDevice)",
        r"PyTorch (?:was |is )?(?:not (?:compiled|built) with|(?:compiled|built) without) CUDA",
        r"Could not run 'aten::(?:empty_strided|empty\.memory_format)' with arguments from the 'CUDA' backend",
        r"Error: type torch\.cuda\.\w+ not available",
        r"torch\.version\.cuda\.split.{0,200}?'NoneType' object",
        *unlinkable("c10_cuda|torch_cuda"),
        *missing_header(r"c10/cuda/impl/cuda_cmake_macros\.h"),
        unless=r"warn",
    ),
    binary_fault(
        "torch-without-backend",
        "this PyTorch was built without NCCL or MPI",
        r"Distributed package doesn't have (?P<backend>NCCL|MPI)",
        r"c10d (?:was )?not compiled with (?:the )?(?P<backend>NCCL|MPI)",
        r"timeout for (?P<backend>nccl) backend, but NCCL support is not compiled",
        advise=_torch_backend,
    ),
    binary_fault(
        "torch-without-distributed",
        built_without("pytorch", "PyTorch", "distributed", "torch.distributed"),
        r"torch\.distributed' has no attribute '(?:init_process_group|is_initialized|ReduceOp|group|get_rank)'",
        r"No module named 'torch\._C\._distributed_c10d",
        r"torch\._C' has no attribute '_c10d_init",
        r"Error: torch\.distributed is not available",
        r"cannot import name '(?:ProcessGroup|ReduceOp|Store|init_process_group)' from 'torch\.distributed'",
    ),
    binary_fault(
        "torch-without-library",
        "this PyTorch was built without {name}",
        r"(?P<name>MAGMA|LAPACK) library not found in compilation",
        r"requires compiling PyTorch with (?P<name>MAGMA|LAPACK)",
        r"ATen not compiled with (?P<name>MKL|cuDNN)\b",
        r"PyTorch was compiled without (?P<name>NumPy) support",
        r"PyTorch was buil[dt] without (?P<name>libuv) support",
        help="Install {name} where the build finds it, and rebuild from clean; or use an official package.",
    ),
    binary_fault(
        "paddle-without-gpu",
        "this Paddle was built without CUDA or NCCL",
        r"while you are using paddlepaddle cpu version",
        r"Paddle(?:Paddle)? (?:is not|should|isn't) compiled? with (?P<feature>CUDA|GPU|NCCL)",
        r"recompile or reinstall Paddle with (?P<feature>GPU|CUDA|NCCL)",
        r"CUDAPlace is not supported in CPU only",
        r"re-?compile with WITH_(?P<feature>GPU|NCCL)",
        r"Please compile with gpu to EnableGpu",
        r"Cannot use (?P<feature>GPU|CUDAPlace)[^\n]*CPU (?:only|version)",
        r"not (?:been )?compiled with (?P<feature>CUDA|GPU|NCCL)[^\n]*paddle",
        r"(?:core|libpaddle)\w*' has no attribute '(?:get_)?(?P<feature>NCCL|CUDA)\w+",
        r"please compile inference lib with (?P<feature>GPU)",
        advise=_paddle,
    ),
    binary_fault(
        "caffe-without-database",
        "this Caffe was built without LMDB or LevelDB, whichever the data layer names",
        r"\] Unknown database backend",
        help="Rebuild it with both on.",
        flags=("-DUSE_LMDB=ON", "-DUSE_LEVELDB=ON"),
        project="caffe",
    ),
    binary_fault(
        "caffe-layer-unknown",
        "this Caffe does not have {name}",
        r"Unknown layer type: (?!Python)(?P<name>\w+)",
        r"'caffe\.\w+Parameter' has no field named '(?P<name>\w+)'",
        help="Unless it is misspelt, the model needs another fork of Caffe: build that one, and load it first.",
        note="a static libcaffe loses its layers unless it is linked with --whole-archive",
    ),
)
