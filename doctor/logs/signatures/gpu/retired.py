"""Libraries and headers that left the toolkit, and build scripts that predate a change in it."""

from doctor.logs.signature import build_fault
from doctor.logs.signatures.forms import missing_header, unlinkable


def _library(name: str) -> tuple[str, ...]:
    return (
        rf"set to NOTFOUND\..{{0,900}}?\bCUDA_{name}_LIBRARY",
        rf"CUDA_{name}_LIBRARY \(ADVANCED\)",
        rf"-lCUDA_{name}_LIBRARY-NOTFOUND",
        *unlinkable(name),
    )


_OWN_MODULE = "a project with its own copy of FindCUDA.cmake needs the change there; a newer CMake does not reach it"

SIGNATURES = (
    build_fault(
        "cublas-device-removed",
        "CUDA 10 removed cublas_device, and this CMake's FindCUDA still asks for it",
        *_library("cublas_device"),
        help="Upgrade CMake to 3.12.2 or newer, and configure in an empty build directory.",
        note=_OWN_MODULE,
    ),
    build_fault(
        "nppi-split",
        "CUDA 9 split the nppi library into ten (nppial, nppicc and so on), and FindCUDA still asks for the old one",
        *_library("nppi"),
        help="Upgrade CMake to 3.12 or newer, or use a release of the project for CUDA 9 (OpenCV: 3.4).",
        note=_OWN_MODULE,
    ),
    build_fault(
        "nppicom-removed",
        "CUDA 11 removed nppicom, and FindCUDA still asks for it",
        *_library("nppicom"),
        help="Upgrade CMake to 3.18 or newer, or use a release of the project for CUDA 11 (OpenCV: 4.4).",
        note=_OWN_MODULE,
    ),
    build_fault(
        "nvtoolsext-removed",
        "the project needs nvToolsExt, the old NVTX library, and this toolkit has only the header-only NVTX 3",
        r"Failed to find nvToolsExt",
        r"CUDA::nvToolsExt'? but the target was not found",
        r"contains: CUDA::nvToolsExt",
        r"set to NOTFOUND\..{0,900}?\bLIBNVTOOLSEXT",
        *_library("nvToolsExt"),
        *missing_header(r"nvToolsExt\w*\.h"),
        r"(?:find|No such file)[^\n]*libnvToolsExt(?!\.so\.1)",
        help="Use a release of the project that takes nvtx3 (CUDA::nvtx3), or install NVTX from an older toolkit.",
        note="it left with CUDA 12 on Windows and 12.9 on Linux; conda has it apart, as cuda-nvtx",
    ),
    build_fault(
        "video-decoder-moved",
        "the video decoder (nvcuvid) left the toolkit with CUDA 10, for the Video Codec SDK",
        *missing_header(r"(?:dynlink_)?(?:nvcuvid|cuviddec)\.h"),
        *_library("nvcuvid"),
        help="Install that SDK's headers, or leave the decoder out (OpenCV: -DBUILD_opencv_cudacodec=OFF "
        "-DWITH_NVCUVID=OFF).",
    ),
    build_fault(
        "cuda-samples-removed",
        "{name} belongs to the CUDA samples, which the toolkit does not ship since 11.6",
        *missing_header(r"helper_(?:cuda|math|functions|string|timer)\.h|cutil\w*\.h"),
        help="Get NVIDIA's cuda-samples, and add its Common directory to the include path.",
    ),
    build_fault(
        "cuda-version-macro-removed",
        "a header tests __CUDACC_VER__, which CUDA 9 removed",
        r"__CUDACC_VER__ is no longer supported",
        help="Upgrade the library that has it: Boost to 1.65.1 or Eigen to 3.3.5, or newer.",
    ),
    build_fault(
        "math-functions-moved",
        "CUDA 9.1 moved math_functions.hpp into crt/, and an old Eigen still includes it",
        *missing_header(r"math_functions\.hpp"),
        help="Upgrade Eigen to 3.3.5 or newer, or include cuda_runtime.h in its place.",
    ),
    build_fault(
        "static-runtime-placeholder",
        "OpenCV's config file leaves its name for cudart unresolved when FindCUDA picks the static runtime",
        *unlinkable("opencv_dep_cudart"),
        help="Use the shared runtime.",
        flags=("-DCUDA_USE_STATIC_CUDA_RUNTIME=OFF",),
    ),
    build_fault(
        "nvgraph-removed",
        "CUDA 11 removed nvGRAPH",
        *missing_header(r"nvgraph\.h"),
        *unlinkable("nvgraph"),
        help="Build with CUDA 10, or use a release of the project for a newer toolkit.",
    ),
)
