"""The C++ compiler under nvcc: missing, too old or too new."""

from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import undeclared
from probes import releases


def use(title: str, help_: str, compiler: str, *notes: str) -> Advice:
    return Advice(title, help_, notes, remedy="host compiler", values={"compiler": compiler}, wants=("cuda",))


def _too_new(seen: Seen) -> Advice:
    family = "clang" if seen.value("clang") or seen.near("unsupported clang") else "gcc"
    limits = releases.compiler_limits(seen.context.cuda)
    newest = seen.value("newest") or (limits.max_clang if family == "clang" else limits.max_gcc)
    if first_refused := seen.value("refused") or seen.value("clang"):
        major, _, minor = first_refused.partition(".")
        newest = f"{major}.{int(minor) - 1}" if minor and int(minor) else int(major) - 1
    compiler = f"{'clang++' if family == 'clang' else 'g++'}-{newest or '<VERSION>'}"
    title = (
        f"the host compiler is too new for this toolkit{f', which takes {family} {newest} at most' if newest else ''}"
    )
    note = "-allow-unsupported-compiler only lifts the check; a much newer compiler then fails in its own headers"
    return use(title, f"Install {compiler} and make it nvcc's host compiler, or use a newer toolkit.", compiler, note)


SIGNATURES = (
    build_fault(
        "host-compiler-too-new",
        "the host compiler is too new for this toolkit",
        r"unsupported GNU version(?:! gcc (?:versions later than (?P<newest>\d+(?:\.\d)?)|"
        r"(?P<refused>\d+(?:\.\d+)?) and up))?",
        r"unsupported clang version(?:! clang version must be less than (?P<clang>\d+))?",
        r"is greater than the maximum required version by CUDA",
        r"is not compatible with (?:GCC|gcc) version",
        r"(?:GCC|GNU) versions? (?:later|greater|newer) than (?P<newest>\d+(?:\.\d)?) (?:are|is) not supported",
        r"CUDA [\d._]+ does not support g\+\+",
        r"is not compatible with std::tuple from GCC",
        r"CUDA [\d.]+ (?:does not support|is (?:in|not )compatible with) (?:GCC|gcc)",
        r"your compiler failed to compile a simple CUDA program",
        r"No supported gcc/g\+\+ host compiler found",
        advise=_too_new,
    ),
    build_fault(
        "host-compiler-unsupported",
        "this toolkit does not accept this version of {name} as its host compiler",
        r"of the host compiler \('(?P<name>[\w\s]+)'\) is not supported",
        r"unsupported (?P<name>ICC|pgc\+\+|xlC) (?:configuration|version)",
        help="Use one that its installation guide lists: on Linux usually gcc, on macOS older Xcode tools "
        "(`xcode-select --switch`).",
        remedy="host compiler",
    ),
    build_fault(
        "compiler-path-wrong",
        "the compiler {name} does not exist",
        r"CMAKE_C(?:XX)?_COMPILER: (?P<name>\S[^\n]*?) is not a full path",
        r"Could not find (?:compiler set|the compiler specified) in (?:the )?(?:environment )?variable \w+: "
        r"(?P<name>[^\n]*\w)",
        help="Correct its path in CC, CXX, CUDACXX or the -D option, and delete CMakeCache.txt, which keeps the stale "
        "one.",
        note="on Windows, cl is on PATH only in Visual Studio's Native Tools prompt",
    ),
    build_fault(
        "host-compiler-missing",
        "there is no working C++ compiler",
        r"Failed to preprocess host compiler properties",
        r"No CMAKE_C(?:XX)?_COMPILER could be found",
        r"CMAKE_C(?:XX)?_COMPILER not set, after",
        r"Failed to find C compiler",
        r"No working C\+\+ compiler found",
        r"fatal error: '(?:cmath|iostream|cstdlib|vector|string|new)' file not found",
        r"(?:cannot execute|error trying to exec) 'cc1(?:plus)?'",
        help="Install gcc and g++ of the same version (build-essential), or name yours with CC and CXX. On Windows, "
        "install Visual Studio's C++ build tools, and work in their Native Tools prompt.",
        unless_near=r"vcpkg install",
    ),
    build_fault(
        "host-compiler-too-old",
        "the C++ compiler is too old for this project",
        r"GCC-[\d.]+ or newer is required",
        r"Need GCC [\d.]+ or newer",
        r"Unsupported GCC version",
        r"with a too old version of GCC",
        r"is less than the minimum required version by CUDA",
        r"unrecognized command.line option '-std=(?:c|gnu)\+\+\d\d'",
        r"(?:requires|needs) (?:at least )?(?:GCC|g\+\+) (?:version )?(?:>=\s?)?\d[\d.]* or "
        r"(?:newer|higher|later|above)",
        r"GCC (?:version must be at least|>= [\d.]+ is required)",
        r"fatal error: (?:filesystem|optional|string_view|variant|charconv|span|concepts): No such file",
        r"flag is not supported with the configured host compiler.{0,900}?error",
        r"fatal error: (?:stdatomic\.h|version|bit|ranges|format|any): No such file",
        r"cannot open source file '(?:version|filesystem|optional|variant|concepts|span)'",
        r"Your compiler \([^\n]*may be ABI-incompatible.{0,1200}?error:",
        r"bad value \(?'?[\w.+-]+'?\)? for '?-m(?:arch|tune)=",
        r"implicit declaration of function '(?:vld1q_\w+_x\d|_mm\d*_\w+|_cvtu32_mask\d+)'",
        r"Unsupported compiler -- at least C\+\+",
        r"You need g\+\+ >= ",
        help="Install a newer gcc that your toolkit accepts, make it nvcc's host compiler too (export CC, CXX and "
        "CUDAHOSTCXX), and configure in an empty build directory.",
    ),
    build_fault(
        "host-compiler-broken",
        "the compiler {name} cannot build a test program",
        r"The C(?:XX|\+\+)? compiler '(?P<name>[^\n']+)' is not able to compile a simple test",
        r"Check for working (?:C|CXX) compiler: (?P<name>[^\n]*) --? broken",
        help="Its output follows that line in the log. Check CC, CXX, CFLAGS and LDFLAGS, and configure in an empty "
        "build directory.",
        note="with MSVC, the Windows SDK is usually missing, or this is not the Native Tools prompt",
        vague=True,
    ),
    build_fault(
        "cuda-code-given-to-host-compiler",
        "CUDA code is being compiled by the plain host compiler, not by nvcc",
        r"\.cu\(\d+(?:,\d+)?\): error C2059: syntax error\s?:\s*'<'",
        *undeclared(r"blockIdx|threadIdx|blockDim|__global__|__syncthreads|tex[123]D"),
        r"compiler is not defining the __CUDACC__",
        r"Invalid compiler for CUDA",
        r"compiler is neither NVCC nor Clang",
        help="Name the file .cu and enable the CUDA language (in Visual Studio: the item type CUDA C/C++). Kokkos "
        "needs nvcc_wrapper as CMAKE_CXX_COMPILER or CXX.",
        unless=r"\.cu\(\d+\): error\s?: ",
        vague=True,
    ),
)
