"""A header or a build script that refuses the build in its own words. Only the subject can be told."""

from doctor.logs.signature import build_fault
from doctor.logs.signatures.forms import refusal

_VERSION = r"(?:version|>=|\bv?\d+\.\d|\b\d+\+|too old|unsupported|not supported|or (?:newer|higher|later|above))"
_READ = "The message says which it takes"

SIGNATURES = (
    build_fault(
        "arch-refused",
        "the project refuses the list of GPU architectures, or one on it",
        *refusal(r"(?:__CUDA_ARCH__|compute[\s_]capabilit|\bsm_?\d\d\b|(?:GPU|CUDA)[\s_]arch)"),
        help="Build for your own card only; if that is refused too, use a release of the project that knows it.",
        remedy="architectures",
        vague=True,
    ),
    build_fault(
        "version-refused",
        "the project does not accept the version of {name} that the build found",
        *refusal(rf"\b(?P<name>CUDA|cuDNN|NCCL|nvcc|TensorRT|OpenCV|PyTorch|Python|Boost)\b[^\n]{{0,60}}?{_VERSION}"),
        r"Unsupported (?P<name>CUDA|cuDNN|TensorRT)[\s_]version\b",
        help=f"{_READ}. Install that and put it before any other copy, or use a newer release of the project; then "
        "configure from clean.",
        note="with several CUDA toolkits, an older nvcc on PATH is often the one found: name yours in "
        "CMAKE_CUDA_COMPILER",
        vague=True,
    ),
    build_fault(
        "compiler-refused",
        "the project does not accept this C++ compiler",
        *refusal(rf"\b(?:GCC|g\+\+|clang|MSVC|Visual Studio|compiler)\b[^\n]{{0,60}}?{_VERSION}"),
        *refusal(r"(?:unsupported|unknown) (?:host )?compiler"),
        r"\*\*\* Cannot static link with the \S+ compiler",
        help="Choose one that it lists with CC and CXX (a conda environment sets both), and configure from clean.",
        vague=True,
    ),
    build_fault(
        "source-file-missing",
        "the build lists {name}, which is not there",
        r"(?:cc1\w*|\+\+|gcc|clang): (?:fatal )?error: (?P<name>\S+\.(?:cu|cpp|cc|c)): No such file",
        r"Cannot find source file: (?P<name>\S+)",
        r"include could not find (?:load|requested) file: (?P<name>\S+)",
        r"file INSTALL cannot find '(?P<name>[^'\n]+)'",
        r"add_subdirectory given source '(?P<name>[^'\n]+)' which is not an existing",
        r"file STRINGS file '(?P<name>[^'\n]+)' cannot be read",
        r"No rule to make target '(?P<name>[^'\n]+\.(?:cu|cpp|cc|c|h|hpp))', needed",
        r"ninja: error: '(?P<name>[^'\n]+\.(?:cu|cpp|cc|c|h|hpp))', needed by",
        r"Could not find toolchain file: '?(?P<name>[^'\s]+)",
        help="If the path is not misspelt, the sources or an installed package are incomplete, or CMakeCache.txt is "
        "stale: clone with the git submodules (--recursive), look for an earlier error in a step that generates it, "
        "and configure from clean.",
        vague=True,
    ),
    build_fault(
        "compiler-features-unknown",
        "CMake does not know what this compiler supports",
        r"no known features for (?:C|CXX|CUDA) compiler",
        help="Delete CMakeCache.txt and configure again, on Windows in the Native Tools prompt: a failed first run "
        "leaves this behind. If it stays, upgrade CMake.",
        vague=True,
    ),
)
