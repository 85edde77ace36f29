"""Building extensions and programs against an installed PyTorch."""

import re

from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import missing_header, undeclared


def _cuda_differs(seen: Seen) -> Advice:
    found, needs = seen.value("found"), seen.value("needs")
    title = (
        f"the toolkit is CUDA {found}, but this torch was built with {needs}"
        if found
        else "the toolkit is not the CUDA version that this torch was built with"
    )
    if seen.context.pip and re.search(r"pip-build-env|[/\\]overlay[/\\]|[/\\]builds-v\d", seen.hits[0].nearby):
        note = "that torch is not yours: pip installed another into its isolated build environment"
        return Advice(title, "Build against the installed torch: `pip install --no-build-isolation`.", (note,))
    help_ = (
        f"Install CUDA {needs or 'of that version'} and point CUDA_HOME at it, or install a torch that was "
        "built for your toolkit."
    )
    return Advice(
        title,
        help_,
        ("if `torch.version.cuda` says otherwise, pip built against another torch: add --no-build-isolation",),
    )


def _no_torch_while_building(seen: Seen) -> Advice | None:
    if not seen.context.pip and not seen.near(r"get_requires_for_build|requirements to build|build_meta"):
        help_ = "Install torch first, in the same environment; sudo runs another Python."
        return Advice("setup.py imports torch, and this Python has none", help_) if seen.near(r"setup\.py") else None
    help_ = "Install torch first, then run `pip install --no-build-isolation` for this package."
    return Advice("the package imports torch to build, and pip's isolated build environment has none", help_)


SIGNATURES = (
    build_fault(
        "torch-cuda-differs",
        "the toolkit is not the CUDA version that torch was built with",
        r"detected CUDA version \((?P<found>[\d.]+)\) mismatches the version that was used to compile PyTorch "
        r"\((?P<needs>[\d.]+)\)",
        r"mismatches the version that was used to compile.{0,40}?', '(?P<found>[\d.]+)', '(?P<needs>[\d.]+)'",
        r"version of Cuda that does not match the version used to compile Pytorch(?:.{0,80}?with Cuda "
        r"(?P<needs>\d+\.\d+))?",
        r"Installed CUDA version (?P<found>[\d.]+) does not match the version torch was compiled "
        r"with (?P<needs>\d+\.\d+)",
        r"PyTorch (?:version )?(?:was )?(?:compiled|built) with CUDA[^\n]*does not match",
        r"PyTorch is built with CUDA version: (?P<needs>\d+\.\d+)\. The current running CUDA version is: "
        r"(?P<found>\d+\.\d+)",
        advise=_cuda_differs,
        unless=r"accepting this combination",
    ),
    build_fault(
        "cuda-home-unset",
        "torch found no CUDA toolkit to compile the extension with",
        r"CUDA_HOME environment variable is not set",
        r"CUDA_HOME does not exist, unable to compile",
        r"Cannot find CUDA_HOME",
        r"CUDA_HOME is not set",
        r"was requested, but nvcc was not found",
        r"name 'bare_metal_version' is not defined",
        help="Install the toolkit of torch's CUDA version (`torch.version.cuda`), and export CUDA_HOME as the "
        "directory with bin/nvcc.",
        note=(
            "the torch wheel brings CUDA's libraries, but no nvcc",
            "a CPU-only torch says the same whatever CUDA_HOME is",
        ),
    ),
    build_fault(
        "torch-missing-in-isolation",
        "the package imports torch to build, and the build's Python has none",
        r"No module named 'torch'",
        advise=_no_torch_while_building,
    ),
    build_fault(
        "torch-api-removed",
        "the extension uses {name}, which this PyTorch no longer has",
        *missing_header(r"THC?/TH\w*\.c?u?h"),
        *undeclared(r"AT_CHECK|THCudaCheck|THCState\w*|THCCeilDiv|THCudaMalloc"),
        r"(?P<name>torch\.utils\.ffi) is deprecated",
        *undeclared(r"THC(?:uda)?(?:Tensor|Blas|Free|_)\w*"),
        r"no suitable conversion function from 'const at::(?P<name>DeprecatedTypeProperties)'",
        r"cannot convert 'const at::(?P<name>DeprecatedTypeProperties)' to",
        *undeclared(r"TH(?:Float|Double)Blas_\w+"),
        help="Use an older PyTorch, of the extension's time, or port it to ATen (TORCH_CHECK, C10_CUDA_CHECK, and "
        "scalar_type() for type()).",
        note="AT_CHECK left with PyTorch 1.5, and THC with 1.11; with an older one, its headers are not on the include "
        "path",
    ),
    build_fault(
        "ninja-missing",
        "the build needs Ninja, and it is not on PATH",
        r"Ninja is required to load C\+\+ extensions",
        r"unable to find a build program corresponding to 'Ninja'",
        help="Run `pip install ninja` in the active environment.",
        unless_near=r"vcpkg install",
    ),
    build_fault(
        "extension-objects-missing",
        "the linker is given {name}, which ninja did not compile",
        r"(?:\+\+|cc): error: \S*build/temp\S*?(?P<name>[\w.-]+\.o): No such file",
        r"ld: cannot find \S*build/temp\S*?(?P<name>[\w.-]+\.o)\b",
        help="Look for an earlier compile error. If torch's cpp_extension.py was edited from `ninja -v` to `ninja "
        "--version`, undo that; or set use_ninja=False.",
        vague=True,
    ),
)
