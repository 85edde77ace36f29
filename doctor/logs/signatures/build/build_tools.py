"""Linkers, sysroots and warnings that do not fit the project, and files that an install left broken."""

from doctor.logs.signature import binary_fault, build_fault
from doctor.logs.signatures.forms import no_member, undeclared

SIGNATURES = (
    build_fault(
        "warning-made-error",
        "the project turns the warning -W{name} into an error, and this compiler gives it",
        r"error: [^\n]*\[-Werror[=,](?:-W)?(?P<name>[\w+-]+)=?\]",
        help="Add -Wno-error={name} to CFLAGS and CXXFLAGS, or use the compiler version that the project names.",
        vague=True,
        foreign_only=True,
    ),
    build_fault(
        "standard-header-not-included",
        "the code uses {name} without its #include, which older compilers and toolkits brought in unasked",
        r"identifier '(?P<name>FLT_MAX|u?int(?:32|64)_t)' is undefined",
        r"'std' has no member '(?P<name>u?int(?:ptr|32|64)_t)'",
        r"'(?P<name>numeric_limits|u?int(?:8|16|32|64)_t)' (?:is not a member of 'std'|in namespace 'std' does not)",
        help="Add the #include (<cstdint>, <cfloat> or <limits>) to that file, or use an older gcc.",
        vague=True,
    ),
    build_fault(
        "standard-name-missing",
        "the C++ library's {name} is not declared: the standard in use is too old for it, or an #include is missing",
        *no_member("std"),
        *undeclared(r"(?:std::)?u?int(?:8|16|32|64|ptr)_t"),
        *undeclared(r"FLT_(?:MAX|MIN|EPSILON)|DBL_(?:MAX|MIN)|U?INT(?:32|64)?_MAX"),
        help="Raise -std= (CMAKE_CXX_STANDARD). If the code builds with an older gcc, add the #include (<cstdint>, "
        "<cfloat>, <limits>, <functional>) that newer ones no longer bring in, or use that gcc.",
        vague=True,
        foreign_only=True,
    ),
    build_fault(
        "library-header-rejected",
        "the headers of {name} do not compile: that library, the toolkit and the host compiler do not fit",
        r"(?:include|third_?party)[/\\](?:eigen3?[/\\])?(?P<name>pybind11|c10|ATen|torch|Eigen|boost|absl)[/\\]"
        r"[\w/\\.-]+\(\d+\): (?:fatal )?error(?: C\d+)?\s?: (?!static.assert|no instance|no operator|no "
        r"suitable|#error|Cannot)",
        r"[/\\](?P<name>c10|ATen|Eigen|boost|cutlass)[/\\](?:util|core|src|config)[/\\][\w/\\.-]+\(\d+\): "
        r"(?:fatal )?error\b(?!\s?: (?:static.assert|no |#error)| C1083| C1189)",
        r"/include/(?P<name>boost|pybind11)/[\w/.-]+:\d+:\d+: error: (?:expected|'type name'|invalid use of "
        r"incomplete type 'Py)",
        r"include[/\\](?P<name>c10|ATen|torch)[/\\][\w/\\.-]+[:(][\d,]+\)?: error:? C(?:2059|2334|3249|3250|"
        r"2131|2872|2143)",
        r"include/(?P<name>c10|ATen|torch)/[\w/.-]+:\d+:\d+: error: parameter packs not expanded",
        help="Upgrade {name}, or use the CUDA and compiler versions that this release of it names: often a newer "
        "toolkit, or an older gcc or MSVC toolset.",
        note="an MSVC that is too old, a missing /std:c++17, or a macro of your own (Qt's slots, min and max) does the "
        "same",
        vague=True,
    ),
    build_fault(
        "linker-mismatched",
        "the linker, assembler or sysroot is too old for this compiler, or not the one that belongs to it",
        r"unrecognized relocation \(0x",
        r"unable to initialize decompress status for section",
        r"unknown type \[0x13\] section '\.relr\.dyn'",
        r"cannot find (?:S?crt[1in]\.o|/(?:usr/)?lib64/lib(?:c|m|pthread)[._])",
        r"undefined (?:symbol: |reference to ')__libc_csu_(?:init|fini)",
        r"compiler_compat/ld: cannot find -l(?:pthread|c|m|dl|rt)\b",
        r"Error: (?:unsupported instruction '|selected processor does not support|no such instruction: ')",
        r"nvlink fatal\s*: Could not open input file '[^\n]*lib(?:pthread|dl|rt)\.a",
        help="See `which -a ld as`: conda's linker (compiler_compat/ld) or an old binutils usually comes first. Take "
        "all of them from one place, or upgrade binutils, and configure from clean.",
    ),
    binary_fault(
        "library-file-broken",
        "{name} is not a whole library: it is truncated or corrupt, a symlink that became a text file, or for another "
        "system",
        r"(?P<name>lib[\w.+-]+): (?:file too short|invalid ELF header|file not recognized: file truncated)",
        r"(?P<name>lib[\w.+-]+): file format not recognized; treating as linker script",
        help="Download and unpack it again (in a checkout: `git lfs pull`), and copy with `cp -a`, which keeps links. "
        "`file` shows what it is.",
    ),
    build_fault(
        "install-not-permitted",
        "the install step may not write to its prefix; the flags are fine",
        r"file (?:INSTALL )?cannot (?:copy file|create directory|make directory).{0,400}?(?:denied|privileges)",
        help="Set CMAKE_INSTALL_PREFIX to a directory of your own, or install as its owner.",
    ),
    build_fault(
        "target-undefined",
        "the build uses the target {name}, which nothing defined",
        r"could not find TARGET (?P<name>[\w:+-]+)",
        r"for target '(?P<name>[\w:+-]+)' which is not built by this project",
        r"get_target_property\(\) called with non-existent target '(?P<name>[\w:+-]+)'",
        help="What defines it is missing or was skipped: look for an earlier error, a git submodule that is not "
        "checked out, or a package that was not found.",
        vague=True,
    ),
    build_fault(
        "lto-mixed",
        "link-time optimisation (LTO) meets objects from nvcc or from a different gcc version",
        r"generated with LTO version [\d.]+ instead of",
        r"symbol 'fatbinData' is already defined",
        help="Use the same gcc for every part, as nvcc's host compiler too, or build with -fno-lto.",
        flags=("-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF",),
    ),
    build_fault(
        "cpu-flag-missing",
        "the code uses CPU instructions (AVX, FMA, NEON) that the compiler flags do not enable",
        r"inlining failed in call to '?always_inline[^\n]*target specific option mismatch",
        help="Add -march=native to CFLAGS and CXXFLAGS, or turn off the project's option for those instructions.",
    ),
    binary_fault(
        "glibc-too-new-for-code",
        "the code is older than this C library (glibc), which changed a name that it uses",
        r"max\(int, long int\)'[^\n]*\s+[^\n]*SIGSTKSZ",
        r"error: [^\n]*'(?:altStackMem|sigStackSize)'",
        r"ambiguating new declaration of '[^\n]*gettid\(",
        r"fatal error: (?:sys/sysctl|xlocale|sys/ustat)\.h: No such",
        help="Upgrade the project or the bundled library, or use a container with an older glibc.",
    ),
    build_fault(
        "scripts-have-crlf",
        "a script has Windows line endings (CRLF)",
        r"\$'\\r': command not found",
        help="Convert it with dos2unix, or clone again with `git config core.autocrlf false`.",
    ),
)
