"""The headers and run-time libraries of the host compiler, against nvcc and against the binary."""

from doctor.logs.signature import Advice, Seen, binary_fault, build_fault
from doctor.logs.signatures.gpu.host_compiler import use
from probes import releases


def _newer_headers(seen: Seen) -> Advice:
    newest = releases.compiler_limits(seen.context.cuda).max_gcc
    notes = [f"CUDA {seen.context.cuda} takes gcc {newest} at most"] if newest else []
    title = "nvcc cannot parse the headers of this host compiler or C library"
    return use(
        title, "Use an older gcc as nvcc's host compiler, or a newer toolkit.", f"g++-{newest or '<VERSION>'}", *notes
    )


SIGNATURES = (
    build_fault(
        "system-include-order",
        "-isystem /usr/include breaks the C++ library's #include_next",
        r"/c\+\+/[\d.]+/(?:cstdlib|cmath):\d+:\d+: fatal error: (?:stdlib|math)\.h: No such",
        help="Take /usr/include out of the include directories and CPLUS_INCLUDE_PATH; a toolkit installed in /usr "
        "brings it in.",
        flags=("-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",),
    ),
    build_fault(
        "host-compiler-std-function",
        use(
            "nvcc before CUDA 11.6.2 cannot compile std::function from gcc 11.2 and later",
            "Use g++-10 as nvcc's host compiler, or a newer toolkit.",
            "g++-10",
        ),
        r"std_function\.h[:(\d)]*:? error: parameter packs not expanded",
        r"std_function\.h:\d+:\d+: note: '_ArgTypes'",
    ),
    build_fault(
        "host-glibc-too-new",
        "this C library (glibc 2.41 or later) declares {name} differently from the toolkit",
        r"exception specification is incompatible with that of previous function '(?P<name>(?:cospi|sinpi|rsqrt)f?)'",
        r"'(?:double|float) (?P<name>(?:cospi|sinpi|rsqrt)f?)\(\w+\)[^\n]* has a different exception specifi",
        help="Use a newer toolkit, or add `noexcept(true)` to those declarations in its crt/math_functions.h. Another "
        "gcc does not help.",
    ),
    build_fault(
        "host-headers-too-new",
        "nvcc cannot parse the headers of this host compiler or C library",
        r"identifier '(?:_Float(?:32|64|128)x?|__builtin_ia32_\w+|__builtin_dynamic_object_size|__is_(?:array|"
        r"pointer|const|same)|__type_pack_element)' is undefined",
        r"floatn\.h\(\d+\): error",
        r"intrin\.h\(\d+\): error",
        r"attribute '__malloc__' does not take arguments",
        r"/tuple:\d+:\d+: error: mismatched argument pack lengths",
        r"math_functions\.h(?:pp)?\(\d+\): error: cannot overload",
        r"/(?:include/c\+\+|g\+\+-v\d+)/[\w./+-]+\(\d+\): error\s?: (?!static assertion|no instance|no "
        r"operator|no suitable)",
        r"/bits/(?:mathcalls|math-vector|stdlib|byteswap)[\w-]*\.h\(\d+\): error",
        r"'__builtin_\w+' was not declared in this scope",
        r"cuda[\w.-]*/(?:bin/\.\./+)?(?:targets/[\w-]+/)?include/crt/\w+\.h(?:pp)?[:(\d)]+ error\s?: (?!#error)",
        r"/include/c\+\+/[\d.]+/tuple:\d+:\d+: error: (?:body of constexpr|wrong number of template)",
        r"basic_string\.tcc:\d+:\d+: error: cannot call member function",
        r"identifier '__(?:float128|int128\w*|bf16|Float\d+x\d+_t|SVFloat\w+|builtin_\w+)' is undefined",
        r"more than one instance of overloaded function '(?:isinf|isnan)'",
        r"cast\.h:45:\d+: error: expected template-name",
        r"undeclared identifier 'noinline'",
        r"/usr/lib(?:64)?/gcc/[\w./+-]+/include/[\w.-]+\(\d+\): error: (?!static assertion|no instance|#error)",
        r"/usr/include/(?:[\w-]+-gnu/)?(?:bits/|sys/)?(?:std\w+|math|string|wchar|pthread|cdefs)\.h\(\d+\): error",
        advise=_newer_headers,
        unless=r"__CUDACC_VER__",
    ),
    build_fault(
        "host-memcpy-undeclared",
        "CUDA 7.5 and older clash with the string.h of glibc 2.23",
        r"string\.h:\d+:\d+: error: 'memcpy' was not declared",
        r"string\.h: In function 'void\* __mempcpy_inline",
        help="Add -D_FORCE_INLINES to nvcc's flags, or use CUDA 8 or newer.",
    ),
    binary_fault(
        "libstdcxx-too-old",
        "the libstdc++ in use is older than the compiler's: it lacks {name}",
        r"undefined reference to '[^\n]*@(?P<name>(?:GLIBCXX|CXXABI)_[\d.]+)'",
        r"version '?(?P<name>(?:GLIBCXX|CXXABI)_[\d.]+\d)'? not (?:found|defined)",
        help="Put the newer libstdc++.so.6 first on the library path (in conda, update libstdcxx-ng), or rebuild with "
        "the older compiler.",
    ),
    binary_fault(
        "glibc-too-old",
        "the binary was built on a system with a newer glibc ({name})",
        r"version 'GLIBC_(?P<name>[\d.]+)' not found",
        r"undefined reference to '\w+@+GLIBC_(?P<name>[\d.]+|PRIVATE)'",
        help="Build it on this system, or run it in a container. Do not replace glibc.",
        note="while linking, the older C library is usually conda's sysroot: use conda's compilers for all of it, or "
        "the system's",
    ),
)
