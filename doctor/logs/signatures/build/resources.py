"""Builds that ran out of memory, open files or disk. The flags are fine."""

from doctor.logs.signature import Advice, build_fault
from doctor.logs.signatures.forms import A_BUILD

_JOBS = "`make -j2`, `cmake --build . -j 2`, or for pip and setup.py MAX_JOBS=2 and CMAKE_BUILD_PARALLEL_LEVEL=2"
_BUILD_TOOLS = (
    r"\bmake(?:\[\d+\])?:|\bninja:|\bld(?:\.\w+)?:|collect2|nvcc|ptxas|cc1plus|\bar:|"
    r"fatal error|fatbinary|Extraction|action log|MSB\d|vcxproj|bazel|\bpip\b|Building (?:C|CXX|CUDA|wheel)"
)
_MEMORY = Advice(
    "the compiler or linker was killed, almost always for lack of memory; the flags are fine",
    f"Build with fewer jobs: {_JOBS}. Allow 2 to 4 GB of RAM a job, or add swap.",
    ("`dmesg` shows the kill; in a container, the limit is the container's",),
)

SIGNATURES = (
    build_fault(
        "compiler-killed",
        _MEMORY,
        r"Killed signal terminated program",
        r"internal compiler error: Killed",
        r"terminated with signal 9",
        r"' died due to signal 9",
        r"unable to execute command: Killed",
        r"virtual memory exhausted",
        r"cc1(?:plus)?: out of memory",
        r"compiler is out of heap space",
        r"Catastrophic error: out of memory",
        r"ptxas fatal\s*: Memory allocation (?:failure|error)",
        r"std::bad_alloc.{0,200}?(?:nvcc error|cicc|ptxas)",
        r"(?:cc1plus|cicc|ptxas|ld)[^\n]*: (?:out of memory allocating|Cannot allocate memory)",
        r"nvcc error\s*: '\w+' died with status 0xC0000017",
        r"error C(?:1076|3859)",
        r"error (?:C1060|C1002|LNK1102)\b",
        r"died with status 0xC000012D",
        r"fatal error: \S+ Cannot allocate memory",
        r"Server terminated abruptly \(error code: 14",
        r"failed:? \(Killed\)",
        r"(?:\+\+|gcc|cc): (?:fatal )?error[^\n]*(?:vfork|posix_spawn): (?:Cannot allocate|Resource temporarily)",
        r"FAILED: \[code=(?:137|9)\]",
        r"open CFI at the end of file",
        r"final (?:close|link) failed: memory exhausted",
        r"(?:setup\.py|make|pip install|cmake)[^\n]*did not complete successfully: exit code: 137",
    ),
    build_fault(
        "build-step-killed",
        _MEMORY,
        r"\.(?:o|obj|so|a)\] (?:Error 137|Killed)",
        r"^\s*Killed$",
        r": memory exhausted",
        r"LLVM ERROR: out of memory",
        advise=lambda seen: _MEMORY if seen.near(_BUILD_TOOLS) else None,
        only_near=A_BUILD,
        vague=True,
    ),
    build_fault(
        "compiler-crashed",
        "the compiler crashed",
        r"internal compiler error: (?!Killed)",
        r"' died due to signal (?:11|6)",
        r"error C1001\b",
        r"clang frontend command failed due to signal",
        r"Internal Compiler Error \(codegen\)",
        r"error LNK1000\b",
        r"' died with status 0xC0000(?:409|0FD)",
        r"(?:cicc|ptxas)[^\n]*Segmentation fault",
        help="Build again with fewer jobs, in case it was memory. If it stops at the same place, it is a compiler bug: "
        "use another gcc, MSVC toolset or toolkit version.",
        vague=True,
    ),
    build_fault(
        "build-open-files",
        "the build hit the limit on open files; the flags are fine",
        r"Too many open files",
        r"out of file descriptors",
        help="Run `ulimit -n 8192` in that shell (Docker: --ulimit nofile=8192), and build again.",
        only_near=_BUILD_TOOLS,
    ),
    build_fault(
        "build-disk-full",
        "the disk is full; the flags are fine",
        r"No space left on device",
        r"Disk quota exceeded",
        r"fatal\s*: Could not write (?:file|to) '",
        r"error (?:LNK1180|C1085)\b",
        r"not enough space on the disk",
        r"ld terminated with signal 7",
        help="Free space in the build directory and in /tmp, or point TMPDIR (TEMP on Windows) at a disk with "
        "more space.",
        only_near=_BUILD_TOOLS,
    ),
    build_fault(
        "binary-too-large",
        "the library is too large to link (over 2 GB), usually from code for too many GPU architectures",
        r"relocation truncated to fit",
        r"relocation R_X86_64_PC32 out of range",
        r"error LNK1248",
        r"relocation overflows omitted",
        r"failed to convert GOTPCREL",
        r"PC-relative offset overflow in PLT",
        r"relocation R_AARCH64_CALL26 out of range",
        help="Build for your own card only, and without debug information.",
        remedy="architectures",
    ),
)
