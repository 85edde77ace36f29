"""Python and conda packages that are not available, are missing, or do not fit each other."""

from doctor.logs.signature import binary_fault, build_fault

_NATIVE = (
    r"(?P<name>jaxlib|jax|triton|bitsandbytes|flash.attn|cupy|mmcv|xformers|TensorRT|FFmpeg|MPI"
    r"|apex|deepspeed|onnxruntime|pycuda|pygpu|libaio|async_io)"
)

SIGNATURES = (
    build_fault(
        "package-not-available",
        "the index has no {name} for this Python version and platform",
        r"No matching distribution found for (?P<name>\w[\w.+=<>-]*)",
        r"satisfies the requirement (?P<name>\w[\w.+=<>-]*)",
        help="Check the name and the version, and that a wheel exists for your Python, system and CPU. CUDA builds "
        "often come from an index or channel of their own (--index-url). Otherwise build it from source.",
        vague=True,
    ),
    binary_fault(
        "package-missing",
        "the program needs {name}, which is not installed or does not load",
        r"Error:? (?:Cannot|Could not|Unable to|Failed to) (?:find|load|pre-compile|JIT load) (?:a working |"
        rf"the )?{_NATIVE}\b",
        help="Install {name} in the version that the program names, with its native libraries, and put those on "
        "LD_LIBRARY_PATH (PATH on Windows).",
        vague=True,
        unless=r"warn",
    ),
    binary_fault(
        "package-versions-differ",
        "version mismatch: the installed {name} is older or newer than the one that this package was built or written "
        "for",
        r"(?P<name>jaxlib) (?:is )?version [\d.]+,? (?:but|is newer than and incompatible)",
        help="Install matching versions of the two: upgrade the one or downgrade the other, as the package's "
        "requirements say.",
        vague=True,
        unless=r"warn",
    ),
    binary_fault(
        "gpu-package-cannot-start",
        "the package cannot load the CUDA libraries that it was built for",
        r"(?P<name>CUDA) Setup failed despite GPU being available",
        help="Install the CUDA and cuDNN versions that this release names, and put them on LD_LIBRARY_PATH (PATH on "
        "Windows); or upgrade the package to one for your CUDA.",
        vague=True,
    ),
    build_fault(
        "packages-conflict",
        "the packages pin versions that conflict with each other or with this system",
        r"ResolutionImpossible",
        r"have conflicting dependencies",
        help="Relax the pins (cudatoolkit, cudnn, python), or install them together in a new environment.",
        vague=True,
    ),
)
