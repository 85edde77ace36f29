"""Faults inside a running kernel, on CUDA and Cambricon devices."""

from doctor.logs.signature import run_fault
from doctor.logs.signatures.forms import cuda_error

_LATE = "kernels run asynchronously, so the call that reports it is rarely the one at fault"

SIGNATURES = (
    run_fault(
        "kernel-assertion",
        "a check inside a GPU kernel failed, usually an index or a label out of range",
        r"device-side assert triggered",
        r"block: \[[\d,]+\], thread: \[[\d,]+\] Assertion",
        *cuda_error(59, 710),
        help="Run the same batch on the CPU, or with CUDA_LAUNCH_BLOCKING=1, and check labels against the class count "
        "and indices against the embedding size.",
        note=(
            _LATE,
            "an assertion about probabilities or input_val means NaN (overflow in float16; try bfloat16), or values "
            "outside 0 to 1 (a missing sigmoid)",
        ),
    ),
    run_fault(
        "kernel-bad-address",
        "a GPU kernel made an illegal memory access, such as an index out of bounds",
        r"illegal memory access was encountered",
        r"CUDA_ERROR_(?:ILLEGAL|MISALIGNED)_ADDRESS",
        r"cudaError(?:Illegal|Misaligned)Address",
        r"unspecified launch failure",
        r"CUDA_ERROR_LAUNCH_FAILED",
        *cuda_error(77, 700, 716, 719),
        r"CUDA_ERROR_ILLEGAL_INSTRUCTION",
        r"cudaErrorLaunchFailure",
        r"operation not supported on global/shared address space",
        help="Find the kernel with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer, and check its indices, sizes and the "
        "device of its inputs.",
        note=(_LATE, "if it strikes at random places, look for Xid errors in dmesg: the card may be at fault"),
    ),
    run_fault(
        "kernel-launch-refused",
        "a kernel was launched with a grid or block size that the GPU refuses",
        r"invalid configuration argument",
        r"too many resources requested for launch",
        r"cudaErrorInvalidConfiguration",
        r"LAUNCH_OUT_OF_RESOURCES",
        help="Look for an empty or very large input, or use fewer threads a block and less shared memory (in Triton: "
        "smaller blocks or num_stages).",
        vague=True,
    ),
    run_fault(
        "kernel-timed-out",
        "a watchdog stopped a kernel that ran too long (a timeout), or the GPU hung",
        r"the launch timed out and was terminated",
        r"CUDA_ERROR_LAUNCH_TIMEOUT",
        help="Use smaller batches or a GPU with no display; on Windows, raise TdrDelay.",
    ),
    run_fault(
        "mlu-address-space",
        "a Cambricon MLU kernel used an address outside the memory space that it named",
        r"CN_INVOKE_ERROR_ADDRESS_SPACE",
        help="Check each __memcpy: its direction (GDRAM, NRAM, WRAM, SRAM) against its pointers, its size and its "
        "alignment. Keep buffers alive until the queue is synchronised.",
        note="the queue sync only reports it: sync after each kernel to find the one at fault",
    ),
    run_fault(
        "mlu-kernel-fault",
        "a Cambricon MLU kernel failed",
        r"MLU queue sync failed",
        help="Sync the queue after each kernel to find the one at fault, and check its addresses and sizes.",
        vague=True,
    ),
    run_fault(
        "npu-kernel-fault",
        "an Ascend NPU kernel failed, often on an address out of range",
        r"aicore (?:error )?exception",
        help="Find the operator with ASCEND_LAUNCH_BLOCKING=1, and check its indices and shapes.",
    ),
    run_fault(
        "cuda-argument-refused",
        "a CUDA call or kernel launch got an argument that it refuses",
        r"CUDA error: invalid argument CUDA kernel errors might be",
        help="Find the call with CUDA_LAUNCH_BLOCKING=1. Look for an empty or very large tensor, or a kernel that "
        "needs more shared memory than this card has.",
        vague=True,
    ),
    run_fault(
        "cuda-used-at-exit",
        "a destructor frees GPU memory at exit, after CUDA's own shutdown",
        r"driver shutting down",
        r"cudaErrorCudartUnloading",
        help="The results are not affected. Release static and global objects before main returns.",
        vague=True,
    ),
    run_fault(
        "cuda-call-misplaced",
        "a CUDA call used a handle, stream or pointer outside the context that it belongs to",
        r"CUDA error: invalid resource handle",
        help="Create and use it on the same device, thread and process, release it before exit, and keep synchronising "
        "calls out of graph capture. CUDA_LAUNCH_BLOCKING=1 finds the call.",
        note="an earlier error may have destroyed the context: look for one first",
        vague=True,
    ),
)
