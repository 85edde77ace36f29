"""A build tool's summary of an error that the log has lost, or that is in another file."""

from doctor.logs.signature import build_fault

SIGNATURES = (
    build_fault(
        "sub-build-failed",
        "the sub-build of {name} failed, and its own error is in another file",
        r"See also \S*?(?P<name>[\w.+-]+)-(?:configure|build|install|patch)-\S*\.log",
        r"building (?:package )?(?P<name>[\w-]+):\S+ failed with: BUILD_FAILED",
        help="Give `explain` the log that the message names.",
    ),
    build_fault(
        "nvcc-message-missing",
        "nvcc failed, and this is only MSBuild's summary: its own message is not in the log",
        r"MSB3721.{0,200}?nvcc\.exe",
        help="Run the quoted command in the x64 Native Tools prompt, or look in the Output window, and explain that.",
        note="if every .cu file fails, check that this CUDA supports the MSVC toolset and the GPU architectures",
        summary=True,
    ),
    build_fault(
        "compiler-message-missing",
        "a compile or link step failed, and this is only its summary: the first error is further up",
        r"\d+ errors? detected in the compilation of '",
        r"_generated_\S+\.cmake:\d+ \(message\): Error generating",
        r"error: command '[^\n]*(?:nvcc|gcc|\+\+|cl|link)(?:\.exe)?' failed with exit",
        r"Error compiling objects for extension",
        r"error LNK1120",
        help="Build again with one job, keep the whole output (`2>&1 | tee build.log`), and explain that.",
        note="if every .cu file fails, check that this CUDA version supports the host compiler (gcc or MSVC) and the "
        "GPU architectures",
        summary=True,
    ),
    build_fault(
        "warnings-stop-build",
        "the project builds with -Werror, and this compiler gives a warning that is not in the log",
        r"cc1(?:plus)?: (?:all|some) warnings being treated as errors",
        help="Add -Wno-error to CFLAGS and CXXFLAGS, or use the older compiler that the project names.",
        summary=True,
    ),
)
