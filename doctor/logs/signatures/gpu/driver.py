"""The NVIDIA driver: too old for the build, absent, or needed where there is none."""

from doctor.logs.signature import Advice, Seen, binary_fault, build_fault, run_fault, warning
from doctor.logs.signatures.forms import OPTIONAL_LOAD, cuda_error, unlinkable, unresolved
from probes import releases

_COMPARE = 'the "CUDA Version" of nvidia-smi is the newest that the driver runs; `nvcc --version` is the toolkit\'s'
_NO_DRIVER_LIBRARY = (
    r"lib(?:cuda|nvidia-ml)\.so(?:\.1)?: cannot open shared object",
    r"cuInit: UNKNOWN ERROR \(303\)",
    r"unable to find libcuda\.so DSO",
    r"PTX JIT compiler library not found",
    r"couldn't find libnvidia-ml\.so",
    r"Failed to load libcuda\.so",
    r"CUDA driver library cannot be found",
    r"Unable to dynamically load the 'cuda' shared",
)


def _too_old(seen: Seen) -> Advice:
    notes = [_COMPARE]
    if found := seen.value("found"):
        notes[0] = f"this driver runs CUDA {int(found) // 1000}.{int(found) % 1000 // 10} at most"
    if floor := releases.driver_floor(cuda := seen.value("needs") or seen.context.cuda):
        notes.append(f"CUDA {cuda} needs driver {floor} or newer on Linux")
    title = "the driver is too old for the CUDA version that this was built with"
    if seen.near("insufficient"):
        title += ", or there is no driver"
        notes.append("if nvidia-smi fails, there is no GPU, no driver or no --gpus, and rebuilding will not help")
    help_ = "Update the driver, or rebuild (or install a package) with a toolkit that the driver supports."
    return Advice(title, help_, tuple(notes))


SIGNATURES = (
    binary_fault(
        "driver-video-library-missing",
        "the loader cannot find {name}, which is part of the driver",
        r"Cannot load (?P<name>libnv(?:idia-encode|cuvid)\.so[.\d]*\d|nvEncodeAPI64\.dll|nvcuvid\.dll)",
        help="Install the driver's encode and decode libraries; in a container, add video to "
        "NVIDIA_DRIVER_CAPABILITIES.",
    ),
    binary_fault(
        "driver-too-old",
        "the driver is too old for the CUDA version of the build",
        r"driver version is insufficient for CUDA runtime",
        r"cudaErrorInsufficientDriver",
        r"NVIDIA driver on your system is too old(?: \(found version (?P<found>\d{4,5})\))?",
        r"PTX was compiled with an unsupported toolchain",
        r"CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
        r"cudaErrorUnsupportedPtxVersion",
        r"API call is not supported in the installed CUDA driver",
        r"unsatisfied condition: cuda>=(?P<needs>\d+\.\d+)",
        *cuda_error(35, 222),
        r"CUDA_ERROR_(?:INSUFFICIENT_DRIVER|CALL_REQUIRES_NEWER_DRIVER)",
        r"Insufficient (?:CUDA )?driver",
        r"(?:CUDA|NVIDIA) driver (?:version )?is (?:too old|older than)",
        r"Driver does not support the required nvenc API",
        r"usually caused by stale driver version",
        r"unsupported CUDA version: driver [\d.]+ < image (?P<needs>[\d.]+)",
        r"Minimum required Nvidia driver",
        r"__cuda\[version='>=",
        r"lib(?:cuda|nvidia-ml)\.so[\d.]*: undefined symbol",
        r"Error: \S+ undefined symbol: cu(?:TensorMap|GetProcAddress|LaunchKernelEx)",
        r"Function cu[A-Z]\w+ not found",
        r"entry point cu\w+ could not be located in[^\n]*nvcuda",
        advise=_too_old,
        unless_near=r"Driver 0\.0\b",
    ),
    build_fault(
        "libcuda-not-linkable",
        "the driver's library (libcuda) is not there to link against, as in a container build",
        *unlinkable("cuda|nvidia-ml"),
        r"libcuda\.so\.1, needed by",
        r"set to NOTFOUND\..{0,900}?\bCUDA_CUDA_LIB",
        r"links to(?::| target) '?CUDA::(?:cuda_driver|nvml)",
        r"undefined reference to 'cu(?:Init|Mem|Ctx|Device|Module|Get|Launch|Stream|TensorMap|Func|Event|Link|"
        r"Array|Pointer)\w*",
        r"(?:make target|error:) '\S*libcuda\.so[.\d]*', needed by",
        *unresolved(r"cu(?:Init|GetError(?:String|Name)|DriverGetVersion|LaunchKernel|ModuleLoad\w*|TensorMap\w+)\b"),
        r"libcuda\.so cannot found",
        r"(?:cannot find -l|make target '|error: ')CUDA_(?:CUDA|cuda_driver)_LIBRARY-NOTFOUND",
        r"'-lcuda'[^\n]*returned non-zero",
        help="Link against the toolkit's stub: add <CUDA_DIR>/lib64/stubs to LIBRARY_PATH, and -lcuda to the link "
        "line. If libcuda.so.1 is asked for, link that name to the stub in a scratch directory and pass it with "
        "-Wl,-rpath-link.",
        note=(
            "where a driver is installed, its libcuda.so symlink may be missing: run ldconfig, or make the link",
            "never leave the stub on LD_LIBRARY_PATH or in an rpath: at run time the real driver must load",
        ),
    ),
    binary_fault(
        "stub-loaded",
        "the toolkit's stub libcuda was loaded in place of the driver",
        r"CUDA driver is a stub library",
        r"CUDA_ERROR_STUB_LIBRARY",
        r"cudaErrorStubLibrary",
        r"You should always run with libnvidia-ml\.so",
        r"CUDA error:? 34\b",
        r"libcuda reported version is: Invalid argument[^\n]*got '1'",
        r"cuInit: UNKNOWN ERROR \((?:34|-1)\)",
        help="Take the stubs directory off LD_LIBRARY_PATH and out of the rpath (`readelf -d`); it is for linking "
        "only.",
    ),
    warning(
        "driver-older-than-ptxas",
        "the driver is older than the toolkit, so XLA compiles more slowly",
        r"driver's CUDA version is [\d.]+ which is older than the (?:ptxas|PTX compiler)",
        help="Update the driver, or use an older toolkit.",
    ),
    binary_fault(
        "driver-library-differs",
        "the libcuda that is loaded does not belong to the host driver: usually it is the image's cuda-compat copy",
        r"system has unsupported display driver / cuda driver combination",
        r"forward compatibility was attempted on non supported HW",
        r"CUDA_ERROR_(?:SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED_ON_DEVICE)",
        help="Take the toolkit's compat directory off LD_LIBRARY_PATH and out of ldconfig. If the host driver is then "
        "too old, update the driver, or use an image for an older CUDA.",
        note="if nvidia-smi fails on the host too, the driver was updated while running: reboot",
    ),
    binary_fault(
        "driver-inside-image",
        "the image has driver libraries baked in, where the runtime mounts the host's",
        r"nvidia-container-cli: mount error[^\n]*(?:\n[^\n]*)?file exists",
        help="Remove libcuda and libnvidia-* from the image, and install no driver in it.",
    ),
    run_fault(
        "driver-not-loaded",
        "the driver's libraries do not match its loaded kernel module",
        r"Driver/library version mismatch",
        r"kernel version [\d.]+ does not match DSO version",
        help="Reboot after a driver update, or reload the nvidia kernel modules. If it stays, remove the second "
        "driver.",
    ),
    binary_fault(
        "driver-missing-in-build",
        "a build step runs a program that needs the driver's library (libcuda), and the loader finds none",
        *_NO_DRIVER_LIBRARY,
        help="Run that step later, where the NVIDIA driver is: `docker build` has none. For that one step, the "
        "toolkit's stub linked as libcuda.so.1 will do.",
        note="never leave the stub on LD_LIBRARY_PATH; under WSL, the real library is in /usr/lib/wsl/lib",
        only_near=(
            r"\bmake(?:\[\d+\])?: |ninja: |(?-i:FAILED: )|setup\.py|bazel|docker build|Dockerfile|did not complete "
            r"successfully"
        ),
        unless=OPTIONAL_LOAD,
    ),
    run_fault(
        "driver-missing",
        "the program needs the NVIDIA driver's library (libcuda), and the loader finds none",
        *_NO_DRIVER_LIBRARY,
        r"libcuda\.so[.\d]* => not found",
        help="Install the NVIDIA driver, or start the container with --gpus all (Singularity: --nv). If it is "
        "installed, add its directory to LD_LIBRARY_PATH (WSL: /usr/lib/wsl/lib).",
        note="never put the toolkit's stub there; a machine with no NVIDIA GPU needs the program's CPU package",
        unless=rf"{OPTIONAL_LOAD}|nvidia-container",
    ),
)
