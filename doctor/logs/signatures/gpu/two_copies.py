"""Two installs of CUDA, cuDNN or NCCL, mixed in a build or a process."""

from doctor.logs.signature import Advice, Seen, binary_fault, build_fault, warning

_CUDA = ("cuda",)
_ONE_TOOLKIT = (
    "Take the compiler, headers and libraries from the same toolkit, and put its bin directory first on PATH."
)


def _mixed(title: str) -> Advice:
    return Advice(f"two CUDA toolkits are mixed: {title}", _ONE_TOOLKIT, remedy="cuda", wants=_CUDA)


def _distribution_nvcc(seen: Seen) -> Advice | None:
    if not (root := seen.near(r"Found CUDA(?:Toolkit)?: (/(?:usr/local|opt)/cuda[\d.-]*)")):
        return None
    advice = _mixed(f"the libraries are those of {root}, the compiler is the distribution's /usr/bin/nvcc")
    return advice._replace(
        flags=(f"-DCMAKE_CUDA_COMPILER={root}/bin/nvcc",),
        remedy=None,
        help="Name the compiler, in an empty build directory.",
    )


def _configured_with_both(seen: Seen) -> Advice | None:
    compilers, libraries = seen.values("nvcc"), seen.values("libraries")
    if len(compilers) != 1 or len(libraries) != 1 or compilers == libraries:
        return None
    return _mixed(f"nvcc is {compilers[0]}, the headers and libraries are {libraries[0]}")


def _parts_differ(seen: Seen) -> Advice:
    if seen.near(r"application ptx input|cuLink|cuModule"):
        help_ = "Update the driver, or use an older toolkit: the driver compiles this PTX."
        return Advice("the toolkit that wrote this PTX is newer than the driver", help_)
    nvcc, headers = seen.near(r"CUDA detected: (\d+\.\d+)"), seen.near(r"Header version is: (\d+\.\d+)")
    if nvcc and nvcc == headers:
        help_ = (
            "Call find_package(Torch) before enable_language(CUDA), with CUDA out of project(); or use a newer torch."
        )
        return Advice(f"torch's version check misfires: nvcc and the headers are both {nvcc}", help_)
    return _mixed(
        f"nvcc is {nvcc}, the headers are {headers}"
        if nvcc and headers
        else "parts of different versions meet in this build"
    )


SIGNATURES = (
    build_fault(
        "toolkits-mixed",
        "parts of two CUDA toolkits meet in one build",
        r"FindCUDA says CUDA version is",
        r"Found two conflicting CUDA (?:versions|installs)",
        r"CUDA compiler and CUDA toolkit headers are incompatible",
        r"Unsupported \.version [\d.]+; current version is",
        r"nvlink fatal\s*: Input file [^\n]+ newer than toolkit",
        r"macro '__cudaLaunch' (?:passed|requires)",
        r"fatbinary fatal\s*: Unknown option",
        r"ptxas fatal\s*: Unknown option",
        r"nvlink (?:fatal|error)\s*: [^\n]*ABI version",
        r"'__args_arr' was not declared",
        r"error\s*: Call has wrong number of parameters",
        r"Inconsistent CUDA toolkit path",
        r"'__cudaLaunch' was not declared",
        r"'__cudaSetupArgSimple' was not declared",
        advise=_parts_differ,
    ),
    build_fault(
        "distribution-nvcc-first",
        "the distribution's nvcc is used with another toolkit's libraries",
        r"'CMakeCUDACompilerId\.cu' failed\. Compiler: (?:/usr)?/bin/nvcc",
        advise=_distribution_nvcc,
    ),
    build_fault(
        "cuda-differs-from-dependency",
        "a dependency (usually OpenCV) was built with CUDA {needs}, and this build found another toolkit",
        r"Could NOT find CUDA: Found unsuitable version '(?P<found>[\d.]+)', but required is exact "
        r"version '(?P<needs>[\d.]+)",
        r"OpenCV static library was compiled with CUDA (?P<needs>[\d.]+) support",
        help="Use CUDA {needs} here too, or rebuild that dependency.",
        remedy="cuda",
        wants=_CUDA,
    ),
    binary_fault(
        "cuda-libraries-mixed",
        "libraries of two CUDA or cuDNN releases are mixed: the older one lacks {name}",
        r"undefined symbol: (?P<name>__nvJitLink\w+)",
        r"symbol:? (?P<name>\w+),? version (?:libcu|libnv)\w+\.so",
        r"lib(?:cu|nv|torch)\w+\.so[\d.]*: undefined reference to '(?P<name>\w+)@+(?:libcu(?!dnn)|libnv)\w+\.so",
        r"version '(?P<name>libcu\w+\.so[\d.]*)' not found",
        r"libcu(?:dnn|blas|sparse|solver)\w*\.so[\d.]*: undefined symbol: (?P<name>\w+)",
        r"Invalid handle\. Cannot load symbol (?P<name>cublas\w+)",
        r"Found (?P<name>CUDA|cu[A-Z]{3,6}) version \d+, but JAX was built against",
        r"may need newer version of (?P<name>nvJitLink)",
        r"Outdated (?P<name>cu[A-Z]{3,6}(?<!cudnn)|CUDA) installation found",
        r"linked against (?P<name>cuBLAS)[^\n]* but loaded.{0,900}?cublasStatus",
        help="Take the other copy off LD_LIBRARY_PATH (try `unset LD_LIBRARY_PATH`), or install the version that the "
        "program was built with.",
        note="`ldd` on the library in the message shows which copies it gets",
    ),
    binary_fault(
        "cudnn-versions-mixed",
        "the cuDNN that is loaded is not the one that the program was built with",
        r"Loaded runtime CuDNN library: (?P<loaded>[\d.]+).{0,60}?but source was compiled with:? (?P<built>\d[\d.]*\d)",
        r"cuDNN version (?:incompatibility|mismatch): PyTorch was compiled against \(?(?P<built>\d[\d,\s]*\d)\)? "
        r"but (?:found runtime version|linked against) \(?(?P<loaded>\d[\d,\s]*\d)",
        r"CUDNN_STATUS_(?:SUBLIBRARY_)?VERSION_MISMATCH",
        r"cuDNN compiled \((?P<built>\d+)\) and runtime \((?P<loaded>\d+)\) versions mismatch",
        r"Loaded cudnn library: (?P<loaded>\d+) but source was compiled against (?P<built>\d+)",
        r"Detected cuDNN version[^\n]*but[^\n]*(?:compiled|built)",
        r"Version mismatch[^\n]*cuDNN",
        r"cudnn version mismatch: compiled with (?P<built>\d+); detected (?P<loaded>\d+)",
        r"bindings are for (?:CUDNN )?(?:version )?(?P<built>\d[\d.]*)[^\n]*loaded CuDNN is version: (?P<loaded>\d+)",
        r"Mixed dnn version\. The header is version (?P<built>\d+) while the library is version (?P<loaded>\d+)",
        r"Outdated cuDNN installation found",
        r"CUDNN Runtime version mismatch",
        r"PyTorch was compiled against \((?P<built>\d[\d,\s]*\d)\) but found runtime version "
        r"\((?P<loaded>\d[\d,\s]*\d)",
        advise=lambda seen: Advice(
            "version mismatch: the cuDNN that is loaded is not the one that the program was built with",
            "Put the matching cuDNN first on LD_LIBRARY_PATH and remove the other copy, or rebuild against this one.",
            tuple(
                f"{label} {version.replace(', ', '.')}"
                for label in ("built", "loaded")
                for version in seen.values(label)[:1]
            ),
        ),
    ),
    binary_fault(
        "nccl-versions-mixed",
        "two copies of NCCL are mixed: the header comes from one, the library from another",
        r"NCCL header version and library version do not match",
        r"Invalid config \w+ attribute value -\d",
        help="Name both files of one install, and remove the other copy (`pip list | grep nccl` shows wheels).",
        remedy="nccl",
        wants=("nccl",),
    ),
    warning(
        "loaded-version-differs",
        "version mismatch: the {name} that is loaded is not the one that the program was built against",
        r"TensorRT was linked against (?P<name>cu[\w/]+)[^\n]* but loaded",
        r"(?P<name>TensorRT) mismatch\. Compiled against",
        r"(?P<name>cuDNN) lib mismatch: linked-against",
        help="If the program then fails, put the matching version first on LD_LIBRARY_PATH, or rebuild against this "
        "one.",
    ),
    warning(
        "toolkits-differ",
        "the configure took nvcc from one toolkit and the libraries from another",
        r"CUDA compiler identification is NVIDIA (?P<nvcc>\d+\.\d+)",
        r"Found CUDA(?:Toolkit)?: [^\n]*?version '(?P<libraries>\d+\.\d+)",
        advise=_configured_with_both,
    ),
    warning(
        "library-hidden",
        "there are two copies of {name}: the one in {other} can shadow the one in {meant}",
        r"library \[(?P<name>lib(?:nccl|cudnn|cublas|cudart)[\w.]*)\] in (?P<meant>\S+) may be hidden by "
        r"files in: (?P<other>\S+)",
        help="Remove one, or make sure that they are the same version.",
    ),
    warning(
        "library-versions-conflict",
        "two versions of one library are linked: {user} needs {old}, and this build uses {new}",
        r"(?P<old>lib(?:cu|nccl|npp|opencv|mpi|protobuf)\w*\.so[\d.]*), needed by (?P<user>\S+), may conflict "
        r"with (?P<new>\S+)",
        help="Use the same toolkit or library version for both: rebuild that library with this one, or build with its "
        "own.",
    ),
    build_fault(
        "cub-twice",
        "two copies of CUB, Thrust or CCCL are mixed: the toolkit has had its own since CUDA 11",
        r"[/\\]cub[/\\][\w/\\]+\.cuh\(\d+\): error[^\n]*(?:already been (?:defined|declared)|is ambiguous)",
        r"The version of CUB in your include path is not compatible",
        r"include/(?:cuda/std|thrust)/[\w/]+\.h\(\d+\): error[^\n]*already been (?:defined|declared)",
        help="Take the project's bundled CUB off the include path and unset CUB_HOME, or build with the toolkit of the "
        "project's time.",
    ),
    build_fault(
        "visual-studio-toolkit-differs",
        "two toolkits are mixed: Visual Studio's integration of CUDA {built} drives the nvcc of {name}",
        r"CUDA "
        r"(?P<built>\d+\.\d+)\.targets\([^\n]*MSB3721.{0,200}?[/\\]v(?!(?P=built))(?P<name>\d+\.\d+)[/\\]bin[/\\]nvcc",
        help="Choose one with `-T cuda={name}` in an empty build directory, and check CUDA_PATH; or use -G Ninja.",
        vague=True,
    ),
)
