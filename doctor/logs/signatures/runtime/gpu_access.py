"""A process or container that cannot get at the GPU."""

from doctor.logs.signature import Advice, Kind, Signature
from doctor.logs.signatures.forms import cuda_error

SIGNATURES = (
    Signature(
        "container-without-gpu",
        Kind.RUNTIME,
        (
            r"(?:Unknown runtime specified|invalid runtime name:) nvidia",
            r"'nvidia-container-(?:runtime|toolkit|cli)[\w-]*': executable file not found",
            r"nvidia-container-cli[\w.]*: (?:initialization|detection|device) error",
            r"unresolvable CDI devices nvidia",
            r"crun: cannot stat '[^\n]*(?:nvidia|libcuda)",
            r"did you set the docker default runtime to 'nvidia'",
        ),
        Advice(
            "the container runtime cannot hand the GPU to the container",
            "Check that nvidia-smi works on the host. Install the NVIDIA Container Toolkit "
            "(nvidia-container-toolkit), run `nvidia-ctk runtime configure`, restart Docker, and use --gpus all.",
            ("after a driver update, regenerate the CDI specification: `nvidia-ctk cdi generate`",),
        ),
    ),
    Signature(
        "no-gpu",
        Kind.RUNTIME,
        (
            r"no CUDA-capable device is detected",
            r"No CUDA GPUs are available",
            r"Found no NVIDIA driver on your system",
            r"couldn't communicate with the NVIDIA driver",
            r"could not select device driver '[^\n]*' with capabilities",
            *cuda_error(38, 100),
            r"CUDA_ERROR_NO_DEVICE",
            r"cudaErrorNoDevice",
            r"There (?:is|are) no (?:available )?(?:CUDA|GPU)(?: devices?|s)?[.!]",
            r"No (?:CUDA|GPU)(?:.capable)? devices? (?:found|available|detected)",
            r"torch\.cuda\.is_available\(\) is False\. If you are running on a CPU",
            r"No (?:HIP|MLU|NPU) (?:GPUs|devices) are available",
            r"No visible GPU",
            r"no GPUs found!",
            r"Driver 0\.0\b",
            r"NVIDIA Driver was not detected",
            r"explicitly assigned to /device:GPU:\d but available devices",
            r"Error:? [^\n]*Torch is not able to use GPU",
            r"No supported gpu backend found",
            r"^\s*No devices were found",
            r"Check failed: \w*(?:cuda|gpu)\w* > 0 \(0 vs",
        ),
        Advice(
            "the process sees no GPU",
            "If nvidia-smi fails, the NVIDIA driver is missing or its kernel module is not loaded: install it or "
            "reboot, or give the container --gpus all and NVIDIA's container toolkit. If it works, check "
            "CUDA_VISIBLE_DEVICES.",
            ("on a machine with no GPU, run on the CPU (device='cpu', map_location='cpu')",),
        ),
        vague=True,
        unless=r"cuInit|warn",
    ),
    Signature(
        "driver-cannot-start",
        Kind.RUNTIME,
        (
            r"CUDA unknown error - this may be due",
            r"CUDA driver initialization failed",
            r"cuInit: CUDA_ERROR_UNKNOWN",
            r"cudaSuccess \((?:30|999) vs\. 0\) unknown error",
            r"cudaGetDeviceCount[^\n]*(?:initialization error|unknown error|Error 500)",
            r"CUDA (?:runtime )?error(?: \(\d+\))?\s?: unknown error",
            r"cudaErrorUnknown",
            r"Cuda error\((?:30|999)\)",
            r"code: (?:30|999), reason: unknown error",
            r"Failed to initialize NVML: (?:Unknown Error|GPU access blocked)",
            r"could not insert 'nvidia",
        ),
        Advice(
            "the driver could not start CUDA",
            "See whether nvidia-smi works. After a suspend or a driver update, reload the nvidia_uvm kernel "
            "module or reboot; restart a container that has lost its GPU.",
        ),
        vague=True,
    ),
    Signature(
        "gpu-index-wrong",
        Kind.RUNTIME,
        (
            r"invalid device ordinal",
            r"Invalid GPU Id: \d",
            r"Device id must be less than GPU count",
            r"deserialize object on CUDA device \d+ but",
            r"But your machine only has: \[",
            r"Invalid device id\b",
            r"required GPUs exceeds the total number",
            r"device >= 0 && device < num_gpus",
        ),
        Advice(
            "the program asks for a GPU index (device id) that does not exist",
            "Number the GPUs from 0, within CUDA_VISIBLE_DEVICES, and start no more processes than there are GPUs.",
        ),
        vague=True,
    ),
    Signature(
        "gpu-unavailable",
        Kind.RUNTIME,
        (
            r"CUDA-capable device[^\n]{0,12} busy or unavailable",
            r"uncorrectable (?:ECC|NVLink) error",
            r"GPU has fallen off the bus",
            r"Error 802: system not yet initialized",
            r"Unable to determine the device handle for GPU",
            r"GPU is lost",
            r"GPU requires reset",
            r"RmInitAdapter failed",
        ),
        Advice(
            "the GPU is taken or unwell",
            "See nvidia-smi for other processes and an exclusive compute mode, and dmesg for Xid errors; a card "
            "that has left the PCIe bus needs a reboot, and a look at its power and cooling. NVSwitch machines "
            "need nvidia-fabricmanager running.",
        ),
    ),
)
