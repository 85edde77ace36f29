"""A running program that has no code for its card, or a card too old for it."""

from doctor.logs.signature import Advice, Seen, binary_fault, run_fault
from doctor.logs.signatures.forms import cuda_error
from doctor.logs.signatures.gpu.architectures import choose_architecture
from probes import releases
from probes.gpus import parse_gpu


def _no_kernel(seen: Seen) -> Advice:
    sm = parse_gpu(seen.value("arch"))
    first = releases.first_cuda_for(sm or 0)
    notes = [f"sm_{sm} needs CUDA {first} or newer"] if first and first != "8.0" else []
    notes.append("torch reads TORCH_CUDA_ARCH_LIST when it or an extension is built; remove build/ first")
    if seen.near(r"PTX|image is invalid"):
        notes.insert(0, "PTX from a toolkit that is newer than the driver fails the same way: then update the driver")
    if seen.near(r"not a recognized processor|LLVM"):
        notes.insert(0, "the compiler inside the package (Triton's LLVM) is too old for the card: upgrade the package")
    if seen.near(r"gfx\d|hipError"):
        help_ = "Rebuild with its gfx name in AMDGPU_TARGETS (PYTORCH_ROCM_ARCH), or try HSA_OVERRIDE_GFX_VERSION."
        return Advice("the program was not compiled for this AMD GPU's architecture", help_)
    if seen.near(r"Arch conditional"):
        notes.insert(0, "this kernel needs the architecture-specific target, with the suffix a, as in 90a")
    if seen.near(r"too old|no longer|minimum required|or newer"):
        notes.insert(0, "new releases drop old cards: use an older release, a build from source, or a newer GPU")
    title = f"the program was not compiled for this GPU's architecture{f', sm_{sm}' if sm else ''}"
    return choose_architecture(
        title, "Rebuild for your card's compute capability, or install a package that was built for it.", *notes, sm=sm
    )


SIGNATURES = (
    binary_fault(
        "arch-unknown-to-nvrtc",
        "the CUDA that compiles kernels at run time (NVRTC) does not know this GPU's architecture",
        r"invalid value for --gpu-architecture",
        help="It is usually too old for the card: install the package's build for a newer CUDA, or rebuild with one.",
        note="with several toolkits, the first libnvrtc on LD_LIBRARY_PATH counts",
    ),
    binary_fault(
        "arch-not-built",
        "the program was not compiled for this GPU's architecture",
        r"no kernel image is available",
        r"cudaErrorNoKernelImageForDevice",
        r"CUDA_ERROR_NO_BINARY_FOR_GPU",
        r"invalid device function",
        r"cudaErrorInvalidDeviceFunction",
        r"has no device code compatible with CUDA arch (?P<arch>\d\d\d?)0",
        r"which is of cuda capability (?P<arch>\d+\.\d)\. PyTorch no longer supports",
        r"but your current GPU is (?:SM)?(?P<arch>\d+)",
        *cuda_error(48, 98, 209),
        r"is not compatible with Paddle installation with arch",
        r"_STATUS_ARCH_MISMATCH",
        r"Mismatched GPU Architecture",
        r"CUDA capability of your GPU[^\n]*not (?:supported|compatible)",
        r"does not include kernels for this GPU",
        r"is not compiled for SM\s?(?P<arch>\d+)",
        r"device kernel image is invalid",
        r"a PTX JIT compilation failed",
        r"CUDA_ERROR_INVALID_PTX",
        r"requires a feature absent from the GPU",
        r"CUDA error: named symbol not found",
        r"no binary for GPU",
        r"Ignoring visible gpu device[^\n]* with Cuda compute capability (?P<arch>\d+\.\d)",
        r"was not built with CUDA kernel binaries compatible with compute capability (?P<arch>\d+\.\d)",
        r"kernel \S+ is for sm\d+-sm\d+, but was built for",
        r"not compiled (?:for|with support for) (?:the )?(?:current|this|your) (?:GPU|device|arch)",
        r"OpenCV was not built to work with the selected device",
        r"PyTorch no longer supports this GPU",
        r"SM version specified by \.target is higher",
        r"ERROR: likely mismatch of architecture",
        r"running kernels compiled for compute capability",
        r"hipErrorNoBinaryForGpu",
        r"TensileLibrary[^\n]* for GPU arch",
        r"Target GPU SM (?P<arch>\d+) is not supported",
        r"Could not find compatible \w+ extension for compute capability (?P<arch>\d+)",
        r"Unsupported SM: 0x",
        r"GPUs with compute capability below [\d.]+ are not supported",
        r"\b(?P<arch>sm_\d+) is not compatible with the current PyTorch",
        r"not compiled for (?:SM (?P<arch>\d+)|this accelerator)",
        r"Arch conditional MMA instruction used without",
        r"Error named symbol not found at line",
        r"'(?P<arch>sm_\d+)a?' is not a recognized processor",
        r"(?:failed|error)[^\n]*invalid (?:device symbol|texture reference)",
        advise=_no_kernel,
    ),
    run_fault(
        "gpu-too-old-for-feature",
        "this GPU's compute capability is too low for a feature that the program uses",
        r"only supports? (?:Turing|Ampere|Ada|Hopper)(?: GPUs)? (?:or|and) (?:newer|above|later)",
        r"Expected \(?is_sm\w+[^\n]* to be true",
        r"only support(?:s|ed on) (?:GPUs|devices|CUDA devices) (?:with|of) (?:CUDA |compute )capability",
        r"Error:[^\n]*(?:requires|needs) (?:a GPU with )?(?:compute|CUDA) capability\s?(?:>=|of at least|\d)",
        r"is not supported for the current GPU\. Minimum capability",
        r"Current CUDA Device does not support bfloat16",
        r"Triton[^\n]*error.{0,600}?requires \.target sm_\d+ or higher",
        r"device (?:or backend )?do(?:es)? not support efficient \w+ computation",
        help="Turn the feature off (SDPA or eager attention for flash attention, dtype float16 for bfloat16 and FP8), "
        "or run on a newer GPU.",
        unless=r"warn|#error",
    ),
)
