"""Headers and libraries of the CUDA toolkit that are missing when compiling, linking or loading."""

import re

from doctor.logs.library_advice import onto_loader_path
from doctor.logs.signature import Advice, Seen, binary_fault, build_fault, warning
from doctor.logs.signatures.forms import (
    CUDA_LIBRARIES,
    OPTIONAL_LOAD,
    missing_dll,
    missing_header,
    unlinkable,
    unloadable,
    unresolved,
)

_CUDA = ("cuda",)


def _not_loaded(seen: Seen) -> Advice:
    name = seen.value("name")
    version = re.search(r"(?:cudart|cublas(?:Lt)?|nvrtc)\.so\.(\d+)(\.\d)?", name)
    # From CUDA 11 on, the minor in a library's name is not the toolkit's.
    needed = (
        f"CUDA {version[1]}{(version[2] or '') if int(version[1]) < 10 else '.x'}"
        if version
        else "the CUDA release that has it"
    )
    help_ = (
        f"Install {needed}, and {onto_loader_path(name)}. Or rebuild or reinstall the program, matching the CUDA "
        "that you have."
    )
    return Advice(f"the loader cannot find {name}", help_, ("a link from another major version does not work",))


def _partial(seen: Seen) -> Advice:
    name = seen.value("name")
    notes = ["conda, pip and apt split it into packages, and nvcc alone brings few of the libraries"]
    if name.startswith(("thrust/", "nv/", "cuda/")):
        notes = ["it is part of CCCL: conda has it as cuda-cccl, and CUDA 13 moved it to include/cccl"]
    elif name.lower().startswith("cublas"):
        notes.append("CUDA 10.1 and 10.2 keep libcublas outside the toolkit, in /usr/lib/x86_64-linux-gnu")
    if seen.near("CUDA::"):
        notes.append(
            "CUDA:: targets exist only after find_package(CUDAToolkit), which needs CMake 3.17; for some, upgrade CMake"
        )
    help_ = "Install the full toolkit, or point the build (or CUDA_HOME) at one that is complete."
    if name.endswith(".h"):
        help_ += " If the file is there, add the toolkit's include directory to the include path."
    return Advice(f"the toolkit that the build chose lacks {name}", help_, tuple(notes), remedy="cuda", wants=_CUDA)


SIGNATURES = (
    build_fault(
        "cuda-headers-missing",
        "the compiler does not see the CUDA headers ({name})",
        *missing_header(
            r"(?:[\w/]*/)?cuda(?:_runtime(?:_api)?|_fp16|_profiler_api)?\.h|crt/host_\w+\.h|driver_types\.h"
            r"|device_launch_parameters\.h|vector_types\.h|host_defines\.h|cuComplex\.h"
        ),
        help="Point the build (or CUDA_HOME) at a full toolkit, or add its include directory to the include path "
        "(CPATH).",
        note=(
            "in conda they are in <env>/targets/x86_64-linux/include; a partial install lacks cuda-cudart-dev or "
            "cuda-nvcc",
            "if you meant to build without CUDA, a CUDA-only option is still on",
        ),
        remedy="cuda",
        wants=_CUDA,
    ),
    build_fault(
        "toolkit-incomplete",
        "the toolkit that the build chose lacks a library or header",
        rf"set to NOTFOUND\..{{0,900}}?\bCUDA_(?P<name>{CUDA_LIBRARIES}|include)_(?:LIBRARY|DIRS)",
        rf"links to(?::| target) '?CUDA::(?P<name>{CUDA_LIBRARIES})",
        *missing_header(
            r"(?:cublas\w*|curand\w*|cusparse\w*|cusolver\w*|cufft\w*|nvrtc|npp\w*|cupti|nvml|cuda_bf16)\.h|"
            r"nv/target|cuda/std/\w+|thrust/[\w/]+\.h"
        ),
        rf"(?:-l|target ')CUDA_(?P<name>{CUDA_LIBRARIES})_LIBRARY-NOTFOUND",
        rf"CUDA_(?P<name>{CUDA_LIBRARIES})_LIBRARY(?: \(ADVANCED\))? linked by target",
        advise=_partial,
    ),
    build_fault(
        "cuda-library-not-on-path",
        "the linker does not find the CUDA library {name}",
        *unlinkable(rf"(?:{CUDA_LIBRARIES})(?:_static)?"),
        help="Add the toolkit's lib64 (lib in conda) to LIBRARY_PATH or -L; LD_LIBRARY_PATH does not count for "
        "linking. If the file is not there, install it.",
        remedy="cuda",
        wants=_CUDA,
    ),
    binary_fault(
        "cuda-library-not-linked",
        "{name} is not linked: its CUDA library is left out, or comes from another toolkit than the headers",
        *unresolved(
            r"(?:__cuda(?:Register(?!Linked)|Unregister|Pop|Push)|cuda|cublas|curand|cufft|cusparse|cusolver|"
            r"nvrtc)[A-Z]\w+(?=['\s,.@]|$)"
        ),
        help="Link it (-lcudart, -lcublas and so on) from the same toolkit that compiled the code, and rebuild from "
        "clean.",
        note="if only a few names are missing, an older CUDA comes first: compare `nvcc --version` with `ldd`, and "
        "check LD_LIBRARY_PATH",
        wants=_CUDA,
        vague=True,
    ),
    binary_fault(
        "cuda-library-not-loaded",
        "the loader cannot find a CUDA library",
        *unloadable(CUDA_LIBRARIES),
        *missing_dll(CUDA_LIBRARIES),
        r"dynamic library \((?P<name>(?:lib)?cu(?:blas|rand|solver|sparse|fft)[\w.]*)\) that Paddle depends on",
        r"Can not find library: (?P<name>libcu(?!dnn)\w+\.so)[^\n]*\s+Traceback",
        advise=_not_loaded,
        unless=OPTIONAL_LOAD,
    ),
    binary_fault(
        "toolkit-missing-at-run-time",
        "the program compiles kernels as it runs, and does not find the toolkit's {name}",
        r"(?P<name>libdevice) not found at",
        r"(?:Couldn't invoke|Failed to launch|Cannot find) (?P<name>ptxas)(?!.{0,300}Relying on driver)",
        r"failed to open (?P<name>(?:lib)?nvrtc-builtins[\w.]*\w)",
        r"(?P<name>libNVVM) cannot be found",
        r"(?P<name>CUPTI) could not be loaded",
        r"Unable to load (?P<name>cu(?:SPARSE|SOLVER|FFT|BLAS|PTI))\. Is it installed",
        r"Can't find (?P<name>libdevice) directory.{0,1200}?(?:error|failed)",
        r"Missing (?P<name>libdevice) file",
        help="Install the CUDA toolkit, set CUDA_HOME, put its bin on PATH and its lib64 on LD_LIBRARY_PATH; for XLA, "
        "set XLA_FLAGS=--xla_gpu_cuda_data_dir=<CUDA_DIR>.",
    ),
    build_fault(
        "nvcc-for-another-cpu",
        "this nvcc cannot run here: the toolkit is for another processor, or the file is damaged",
        r"nvcc: (?:Syntax error: (?:word|'\(') unexpected|cannot execute binary file|Exec format error)",
        help="Compare `file` on nvcc with `uname -m`, and install the toolkit for this machine.",
    ),
    warning(
        "ptxas-too-old",
        "the program compiles its kernels with the ptxas of an old toolkit, {name}",
        r"You are using ptxas (?P<name>\d+\.\d+)[\d.]*, which is older than",
        help="Install a newer toolkit (or only cuda-nvcc), and put its bin directory first on PATH.",
    ),
)
