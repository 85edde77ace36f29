"""Python and conda packages that are not available, are missing, or do not fit each other."""

from doctor.logs.signature import Advice, Kind, Signature

_NATIVE = (
    r"(?P<name>jaxlib|jax|triton|bitsandbytes|flash.attn|cupy|mmcv|xformers|TensorRT|FFmpeg|MPI"
    r"|apex|deepspeed|onnxruntime|pycuda|pygpu|libaio|async_io)"
)

SIGNATURES = (
    Signature(
        "package-not-available",
        Kind.BUILD,
        (
            r"No matching distribution found for (?P<name>\w[\w.+=<>-]*)",
            r"satisfies the requirement (?P<name>\w[\w.+=<>-]*)",
            r"not available from current channels: - (?P<name>\S+)",
            r"Packages? missing in current [\w-]*\s*channels: - (?P<name>\S+)",
        ),
        Advice(
            "the index has no {name} for this Python version and platform",
            "Check the name and the version, and that a wheel exists for your Python, system and CPU. CUDA "
            "builds often come from an index or channel of their own (--index-url). Otherwise build it from "
            "source.",
        ),
        vague=True,
    ),
    Signature(
        "package-missing",
        Kind.BINARY,
        (
            r"Error:? (?:Cannot|Could not|Unable to|Failed to) (?:find|load|pre-compile|JIT load) (?:a working |"
            rf"the )?{_NATIVE}\b",
            rf"Error[^\n]*\b{_NATIVE}(?: librar\w+)?(?: is| are| seems to be)? not (?:installed|found)",
            rf"Error Please install {_NATIVE}",
            r"Failed to in\w+ize (?P<name>FFmpeg) extension",
        ),
        Advice(
            "the program needs {name}, which is not installed or does not load",
            "Install {name} in the version that the program names, with its native libraries, and put those on "
            "LD_LIBRARY_PATH (PATH on Windows).",
        ),
        vague=True,
        unless=r"warn",
    ),
    Signature(
        "package-versions-differ",
        Kind.BINARY,
        (
            r"(?P<name>jaxlib) (?:is )?version [\d.]+,? (?:but|is newer than and incompatible)",
            r"cannot import name '\w+' from '(?P<name>torch|torchvision|triton|mmcv|jaxlib|xformers|"
            r"vllm)\b[\w.]*' \(",
            r"No module named '(?P<name>torch|torchvision|triton|mmcv|jaxlib)\.(?!_C\b|_ext)\w",
            r"-packages[/\\][^\n]*in <module>\s+from [\w.]+ import [^\n]*\s+ImportError: cannot import name '\w+' "
            r"from '(?P<name>\w+)",
            r"module '(?P<name>(?!torch\.)\w+)\._C' has no attribute",
        ),
        Advice(
            "version mismatch: the installed {name} is older or newer than the one that this package was built "
            "or written for",
            "Install matching versions of the two: upgrade the one or downgrade the other, as the package's "
            "requirements say.",
        ),
        vague=True,
        unless=r"warn",
    ),
    Signature(
        "gpu-package-cannot-start",
        Kind.BINARY,
        (
            r"(?P<name>CUDA) Setup failed despite GPU being available",
            r"(?P<name>CUDA)_PATH is set but CUDA wasn't able to be loaded",
            r"Failed to import (?P<name>CuPy)\.",
        ),
        Advice(
            "the package cannot load the CUDA libraries that it was built for",
            "Install the CUDA and cuDNN versions that this release names, and put them on LD_LIBRARY_PATH (PATH "
            "on Windows); or upgrade the package to one for your CUDA.",
        ),
        vague=True,
    ),
    Signature(
        "packages-conflict",
        Kind.BUILD,
        (
            r"UnsatisfiableError: The following specifications",
            r"Could not solve for environment specs",
            r"ResolutionImpossible",
            r"have conflicting dependencies",
        ),
        Advice(
            "the packages pin versions that conflict with each other or with this system",
            "Relax the pins (cudatoolkit, cudnn, python), or install them together in a new environment.",
        ),
        vague=True,
    ),
)
