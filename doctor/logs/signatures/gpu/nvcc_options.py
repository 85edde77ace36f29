"""Options that nvcc refuses, and C++ standards."""

import re

from doctor.logs.signature import Advice, Seen, build_fault

_NEW_IN = {
    "generate-dependencies-with-compile": "10.2",
    "forward-unknown-to-host-compiler": "10.2",
    "threads": "11.2",
    "t": "11.2",
    "compress-mode": "12.8",
}


def _unknown(seen: Seen) -> Advice:
    name = seen.value("name").lstrip("-")
    if first := _NEW_IN.get(name.partition("=")[0]):
        help_ = f"Use CUDA {first} or newer. If you have it, an older nvcc comes first on PATH."
        return Advice(f"this nvcc is too old for the option --{name}", help_, remedy="cuda", wants=("cuda",))
    help_ = "Pass an option of the host compiler as -Xcompiler=OPTION, or limit it with $<COMPILE_LANGUAGE:CXX>."
    return Advice(
        f"nvcc does not know the option -{name}", help_, ("if it is one of nvcc's own, it needs a newer toolkit",)
    )


def _malformed(seen: Seen) -> Advice:
    if seen.near(r"expected a number"):
        help_ = (
            "nvcc takes only numbers after -O: use another CMAKE_BUILD_TYPE than MinSizeRel, or pass it with "
            "-Xcompiler."
        )
        return Advice("nvcc got a host flag such as -Os, or an option without its number", help_)
    if name := seen.near(r"Don't know what to do with .([^\n']*)"):
        help_ = "Pass a versioned library with -Xlinker or -l. For anything else, look for a missing dash or quotes."
        return Advice(f"nvcc took {name} for an input file, and does not know its suffix", help_)
    return Advice(
        "nvcc's command line is malformed: an option lost its value, or was split in the wrong place",
        "Build with VERBOSE=1 and read the nvcc line: look for an empty variable after -gencode, unbalanced quotes, or "
        "a CMake list with a semicolon or space in CUDA_NVCC_FLAGS or CMAKE_CUDA_FLAGS.",
    )


def _host_option(seen: Seen) -> Advice:
    name = seen.value("name")
    title = f"the host compiler does not know the option {name}"
    if name.lstrip("-").partition("=")[0] in _NEW_IN:
        return _unknown(seen)  # An older nvcc hands on what it does not know.
    if " " in name or name.startswith(("--with", "--enable")):
        return Advice(
            title, "Several options were quoted as one argument: check the quotes (separate_arguments in CMake)."
        )
    if re.match(r"-m(?:s?sse|avx|fma|f16c|64|32)", name) and not name.startswith("-mavx512"):
        return Advice(title, "It is an x86 option: on ARM (aarch64), turn the project's SSE and AVX options off.")
    if name == "-fopenmp":
        return Advice(title, "Apple clang has no OpenMP: use gcc or LLVM with libomp, or turn the OpenMP option off.")
    if name.startswith("/"):
        return Advice(title, "It is a gcc flag given to MSVC: remove it from the flags or from extra_compile_args.")
    help_ = (
        "The compiler is too old for it, or it belongs to another compiler or processor. "
        "Use a newer gcc, or take it out of CFLAGS or the setting that adds it."
    )
    return Advice(title, help_)


def _standard(seen: Seen) -> Advice:
    year = seen.value("year")
    first = {"14": "9.0", "17": "11.0", "20": "12.0"}.get(year)
    help_ = f"Use CUDA {first} or newer." if first else "Use a newer toolkit."
    notes = ["if you have one, an older nvcc comes first on PATH: see `which nvcc`"]
    if seen.near("CMake does not know"):
        notes.append("a CMake older than 3.18 (3.25 for C++20) says this of any nvcc: then upgrade CMake")
    return Advice(f"this nvcc is too old for C++{year}", help_, tuple(notes), remedy="cuda", wants=("cuda",))


SIGNATURES = (
    build_fault(
        "nvcc-too-old-for-standard",
        "this nvcc is too old for the C++ standard",
        r"Value 'c\+\+(?P<year>\d\d)' is not defined for option 'std'",
        r"requires the language dialect 'CUDA(?P<year>\d\d)'",
        advise=_standard,
    ),
    build_fault(
        "cxx-standard-too-low",
        "a library's headers need C++{year}, and the build asks for an older standard",
        r"C\+\+(?P<year>\d\d) or later compatible compiler is required",
        r"You need C\+\+(?P<year>\d\d) to compile PyTorch",
        r"(?:CUB|Thrust|libcu\+\+|Protobuf|OpenCV 4\.x\+) (?:requires|only supports) (?:at least |enabled "
        r")?C\+\+\s?(?P<year>\d\d)",
        r"requires compiler and library support for the ISO C\+\+ 20(?P<year>\d\d)",
        r"C\+\+ versions less than C\+\+(?P<year>\d\d) are not supported",
        r"C\+\+(?P<year>\d\d) (?:or (?:later|newer|higher) )?is required",
        r"error: [^\n]*only available with '?-std=c\+\+(?P<year>\d\d)",
        r"error\s?: #error[^\n]*C\+\+\s?(?P<year>\d\d)",
        help="Raise every -std= and CXX_STANDARD that the project sets to -std=c++{year}; where it sets none, a flag "
        "is enough.",
        note="if it is already that high, the host compiler is too old for it: use a newer gcc",
        flags=("-DCMAKE_CXX_STANDARD={year}", "-DCMAKE_CUDA_STANDARD={year}"),
        unless=r"warning\s?:",
    ),
    build_fault(
        "nvcc-option-twice",
        "nvcc is given its option {name} twice",
        r"fatal\s*: redefinition of argument '(?P<name>[\w-]+)'",
        help="Remove one: look at the nvcc flags, the host compiler setting and NVCC_PREPEND_FLAGS.",
    ),
    build_fault(
        "nvcc-option-unknown",
        "nvcc is too old for an option, or got one of the host compiler's",
        r"nvcc(?:\.exe)?[\s:]*fatal(?: error)?\s*: Unknown option '(?P<name>[^'\n]+)'",
        advise=_unknown,
    ),
    build_fault(
        "nvcc-option-malformed",
        "nvcc's command line is malformed",
        r"is not in 'keyword=value' format",
        r"nvcc fatal\s*: (?:'[\w-]+': expected a number|Don't know what to do with|Option '[^\n]+ missing code|"
        r"Stray '|argument expected after)",
        r"nvcc fatal\s*: (?:No input files specified|Unknown arch name|Value '[^\n]*' is not defined for option "
        r"'(?!gpu|arch|std))",
        advise=_malformed,
    ),
    build_fault(
        "host-option-unknown",
        "the host compiler does not know an option",
        r"(?:\+\+|cc|cc1\w*)[\d.-]*: error: unrecognized command.line option '(?P<name>-(?!std=)[^'\n]+)'",
        r"clang[\w+.-]*: error: (?:unsupported option|unknown argument:?) '(?P<name>-[^'\n]+)'",
        r"error D8021\s?: invalid numeric argument '(?P<name>[^'\n]+)'",
        advise=_host_option,
        vague=True,
    ),
    build_fault(
        "nvcc-option-missing",
        "the code needs nvcc's option {name}",
        r"error: [^\n]*experimental flag '(?P<name>--expt-relaxed-constexpr)'",
        r"error: [^\n]*lambda requires (?P<name>--(?:expt-)?extended-lambda)",
        help="Add it to the nvcc flags (CMAKE_CUDA_FLAGS, CUDA_NVCC_FLAGS or NVCC_APPEND_FLAGS).",
    ),
)
