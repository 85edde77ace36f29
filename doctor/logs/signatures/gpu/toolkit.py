"""The CUDA toolkit: not found, mistyped, or too old."""

import re

from doctor.logs.signature import Advice, Seen, build_fault, warning
from doctor.logs.signatures.forms import CMAKE_ERROR, not_found

_CUDA = ("cuda",)
_WHERE = (
    "<CUDA_DIR> is the directory with bin/nvcc, often /usr/local/cuda; "
    "nvidia-smi's \"CUDA Version\" is the driver's, not a toolkit"
)
_NVCC = r"(?P<path>[^\s'=]*[/\\]nvcc(?:\.exe)?)"
_TYPOS = {
    "/user/local": "/usr/local",
    "/usr/loca/": "/usr/local/",
    "/usr/lcoal": "/usr/local",
    "/usr/locale/": "/usr/local/",
}


def _bad_nvcc_path(seen: Seen) -> Advice:
    path = seen.value("path")
    root = re.sub(r"[/\\]+bin[/\\]+nvcc(?:\.exe)?$", "", path)
    if re.match(r"[$%~]", root):
        help_ = "This shell did not expand it: give the real path, or write the variable as this shell does."
        return Advice(f"{root} reached the build as literal text", help_, remedy="cuda", wants=_CUDA)
    if ":" in root[2:] or root.startswith(":"):
        single = next(filter(None, root.split(":")), "<CUDA_DIR>")
        return Advice(
            "CUDA_HOME has a colon in it, like a PATH list; it must be a single directory",
            f"Run `export CUDA_HOME={single}`.",
        )
    if not root:
        return Advice(
            "the variable for the toolkit's directory is empty",
            "Set CUDA_HOME (or the Makefile's CUDA_DIR or CUDA_PATH) to the toolkit, such as /usr/local/cuda.",
        )
    for typo, meant in _TYPOS.items():
        if root.startswith(typo):
            return Advice(
                f"the toolkit's path is mistyped, with the typo {typo} for {meant}",
                f"Set CUDA_HOME, or whichever variable holds it, to {root.replace(typo, meant, 1)}.",
                wants=_CUDA,
            )
    help_ = (
        "Set CUDA_HOME (or the Makefile's CUDA_DIR) to a directory that has bin/nvcc; "
        "`ls -d /usr/local/cuda*` shows the usual ones."
    )
    note = "a runtime image and conda's cudatoolkit have no nvcc: use a devel image, or the full toolkit"
    return Advice(f"the path {path} does not exist: there is no nvcc there", help_, (note,), remedy="cuda", wants=_CUDA)


_NOT_FOUND = Advice(
    "the build did not find the CUDA toolkit",
    "Install it, put its bin directory on PATH, and tell the build where it is.",
    (_WHERE,),
    remedy="cuda",
    wants=_CUDA,
)
_TORCH_NEEDS_IT = _NOT_FOUND._replace(
    title="this torch was built with CUDA, so every project that uses it needs a toolkit, and none was found",
    help="If you need no GPU, use the CPU build of torch or libtorch. Otherwise install the toolkit of torch's CUDA "
    "version, and tell the build where it is.",
)
SIGNATURES = (
    build_fault(
        "nvcc-path-wrong",
        "there is no nvcc at the path that the build was given",
        rf"{_NVCC}'?: (?:Command not found|not found|No such file)",
        rf"No such file or directory: '{_NVCC}'",
        rf"CMAKE_CUDA_COMPILER: {_NVCC} is not a full path",
        r"\[\d+/\d+\] (?P<path>:/[^\s']*/nvcc) ",
        r"^\s*(?P<path>:/[^\s']*/nvcc) -",
        rf"Not a directory: '{_NVCC}'",
        advise=_bad_nvcc_path,
    ),
    build_fault(
        "nvcc-shim",
        _NOT_FOUND._replace(
            title="the build's nvcc is a ccache link, and no real nvcc is on PATH",
            help="Put the toolkit's bin directory on PATH after ccache's, and configure from clean.",
        ),
        r"ccache: error: Could not find compiler 'nvcc'",
    ),
    build_fault(
        "nvcc-detached",
        "nvcc cannot find its own {name}: it was called through a symlink or a copy, or the toolkit is incomplete",
        r"\b(?P<name>cicc|cudafe\+\+|ptxas|fatbinary|nvlink): (?:command )?not found",
        r"Path to (?P<name>libdevice) library not specified",
        r"error in open: \S*(?P<name>libdevice)\.",
        r"cannot find (?P<name>libdevice) for sm_",
        help="Use the real nvcc in the toolkit's own bin directory, beside nvvm/; in conda that is <env>/bin/nvcc, not "
        "the one under targets/.",
        remedy="cuda",
        wants=_CUDA,
    ),
    build_fault(
        "cuda-not-found",
        _NOT_FOUND,
        r"No CMAKE_CUDA_COMPILER could be found",
        r"CMAKE_CUDA_COMPILER[\s-]NOTFOUND",
        r"Failed to find nvcc",
        r"Could not find '?nvcc'?(?: executable|, please set)",
        rf"{CMAKE_ERROR}Could NOT find CUDAToolkit\b(?!: Found uns)",
        r"Specify CUDA_TOOLKIT_ROOT_DIR",
        *not_found(r"(?:CUDA|nvcc)\b(?!: Found uns)"),
        r"uses CUDA but I cannot find",
        r"(?<![/\\\w])nvcc'?: (?:command not found|not found|No such file)",
        r"No such file or directory: 'nvcc'",
        r"nvcc binary could not be located",
        r"'nvcc' is not recognized as",
        r"Couldn't find CUDA library root",
        r"CUDA path could not be located",
        r"CUDA_(?:TOOLKIT_ROOT_DIR|NVCC_EXECUTABLE)-NOTFOUND[/:]",
        r"Could not find (?:any )?(?:cuda\.h|libcudart\S*) (?:matching|in any|under)",
        r"Invalid path to CUDA [\d.\s]*toolkit",
        r"(?:Error|Exception): (?:(?:Could\s?n[o']t|Can\s?n?[o']t|Unable to|Failed to) (?:find|locate)|No) "
        r"(?:a |the )?(?:CUDA (?:inst|toolkit|librar|root|home|path|compiler|header|include)|nvcc)",
        r"(?:Error|Exception): (?:CUDA|nvcc)(?: toolkit| compiler)? (?:is |was )?not found",
        r"CMAKE_CUDA_COMPILER not set, after",
        r"environment variable CUDACXX",
        r"CMAKE_CUDA_COMPILER: \S+ is not a full path",
        r"Your CUDA environment is invalid",
        r"Failed to auto-detect CUDA root",
        r"Unable to detect NVIDIA CUDA",
        r"cuda_home='[^'\n]*' valid=False",
        r"failed checking for nvcc",
        r"cannot find CUDA installation",
        r"Unable to determine (?:the )?CUDA (?:version|path|toolkit)",
        r"in get_vllm_version.{0,200}?Unknown runtime environment",
        r"CUDA backend requires CUDA Toolkit",
        r"Failed to execute 'nvcc'",
        r"The CUDA \w+ path could not be located",
        advise=lambda seen: _TORCH_NEEDS_IT if seen.near(r"Caffe2 version uses CUDA") else _NOT_FOUND,
    ),
    build_fault(
        "cuda-too-old",
        "the project needs CUDA {needs} or newer, and the build chose an older toolkit",
        r"(?:requires|needs) CUDA (?:version )?(?:>= )?(?P<needs>\d+(?:\.\d+)?) (?:and above|or above|or (?:newer|"
        r"higher|later)|to compile)",
        r"CUDA version must be at least (?P<needs>\d+\.\d+)",
        r"is only supported on CUDA (?P<needs>\d+(?:\.\d+)?) and above",
        r"CUDA (?P<needs>\d+\.\d+) or higher is required",
        rf"{CMAKE_ERROR}Could NOT find CUDA(?:Toolkit)?: Found unsuitable version '[\d.]+', but required is at "
        r"least '(?P<needs>[\d.]+)",
        r"CUDA (?:version )?(?:>=\s?)?(?P<needs>\d+\.\d+)(?:\+| or (?:newer|later|greater|above))? is required",
        rf"{CMAKE_ERROR}[^\n]*(?:requires|needs) (?:at least CUDA|CUDA >=)\s?(?P<needs>\d+(?:\.\d+)?)",
        r"CUDA version is too (?:low|old)[^\n]*?CUDA (?P<needs>\d+\.\d+)",
        help="Install a newer toolkit. If you have, an older nvcc comes first on PATH.",
        remedy="cuda",
        wants=_CUDA,
        unless=r"^--|warning",
    ),
    build_fault(
        "cuda-compiler-check-failed",
        "CMake could not compile a test file with the nvcc that it found",
        r"'CMakeCUDACompilerId\.cu' failed",
        r"The CUDA compiler '[^\n]+' is not able to compile",
        r"Failed to detect a default CUDA architecture",
        r"Failed to extract nvcc implicit link line",
        r"Compiler nvcc can\s?not compile programs",
        r"CompilerIdCUDA[^\n]*exited with code [1-9]",
        help="Compile an empty .cu file with that nvcc to see why. Usually it is a second, older nvcc, or the host "
        "compiler is too new for it.",
        remedy="cuda",
        wants=_CUDA,
        vague=True,
    ),
    build_fault(
        "nvcc-not-a-compiler",
        "CMake could not identify its CUDA compiler",
        r"CUDA compiler identification is unknown.{0,900}?CMake Error(?![^\n]*\n\s*No CMAKE_CUDA)",
        r"Missing variable is: _?CMAKE_CUDA_\w",
        r"FindCUDA\.cmake:\d+ \(string\): string sub-command REGEX",
        help="CMAKE_CUDA_COMPILER (or CUDACXX) must be the file bin/nvcc of a toolkit, and compile an empty .cu file "
        "with your host compiler. The project must enable the CUDA language before it adds .cu files.",
        remedy="cuda",
        wants=_CUDA,
        vague=True,
    ),
    warning(
        "cuda-refused-with-compiler",
        "OpenCV leaves CUDA out with this C++ compiler, and does not look for a toolkit",
        r"CUDA compilation is disabled \(due to",
        help="Configure in an empty build directory with Visual Studio (MSVC) on Windows, or with GCC on Linux.",
        wants=_CUDA,
    ),
    warning(
        "cuda-skipped",
        _NOT_FOUND._replace(title="the build did not find the CUDA toolkit and goes on without it"),
        r"CUDA is not detected by cmake",
        r"CUDA cannot be found\.",
        r"Not compiling with CUDA",
        r"Could NOT find CUDA(?:Toolkit)?\b",
        r"CUDA_TOOLKIT_ROOT_DIR not found or specified",
        r"(?:cuBLAS|CUDA) not found$",
        r"Looking for a CUDA compiler - NOTFOUND",
        r"Disabling CUDA support",
        r"No CUDA runtime is found, using CUDA_HOME.{0,600}?(?:running (?:build|install)|Compiling \S+ without CUDA)",
        r"(?:Could not|Unable to|Did not) find (?:the )?CUDA\b",
        r"CUDA Toolkit not found",
        r"nvcc (?:is )?not (?:found )?in (?:your |the )?\$?path",
        r"Option WITH_CUDA is enabled but corresponding dependency",
        r"CUDA (?:was )?requested,? but",
        r"CUDA will not be used",
        r"OpenCV is not able to find/configure CUDA SDK",
        r"Extra dependencies:[^\n]*CUDA_\w+-NOTFOUND",
        r"No CUDA toolkit found",
        r"nvcc not found, (?:skipping|disabling)",
        r"Cuda libraries were not detected",
        r"No (?:NVCC|CUDA compiler) (?:detected|found)",
        r"Disable CUDA support",
        unless=r"cuda drivers on your machine",
    ),
    warning(
        "gpu-libraries-skipped",
        "TensorFlow could not load the CUDA libraries that it was built for, and runs on the CPU",
        r"Cannot dlopen some GPU libraries",
        r"Could not load dynamic library '(?:lib)?cu(?:dnn|blas|solver)",
        help="Install the CUDA and cuDNN versions of this TensorFlow release, and add them to LD_LIBRARY_PATH.",
    ),
)
