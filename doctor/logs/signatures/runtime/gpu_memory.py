"""Programs that ran out of GPU memory."""

from doctor.logs.signature import Advice, Seen, run_fault
from doctor.logs.signatures.forms import cuda_error
from doctor.logs.signatures.runtime.host_memory import SIZE, asking

# By what the log shows; the first that fits is given.
_NOTES = {
    r"KV.cache|cache blocks|gpu.memory.utilization": (
        "the KV cache takes what the weights leave: lower the context length (max_model_len, n_ctx), or change "
        "gpu_memory_utilization"
    ),
    r"\[(?:TRT|TensorRT)\]": "TensorRT may use only its workspace: raise that limit if the GPU has room",
    r"\bjax": (
        "JAX reserves most of it at the start: see XLA_PYTHON_CLIENT_PREALLOCATE and XLA_PYTHON_CLIENT_MEM_FRACTION"
    ),
    r"tensorflow|bfc|ResourceExhausted|\bOOM when": (
        "if enough seems free, it is fragmented: try TF_GPU_ALLOCATOR=cuda_malloc_async"
    ),
    r"PyTorch": (
        "if far more is reserved than allocated, it is fragmented: try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"
    ),
    r"syncedmem|caffe::": "in Caffe, halve batch_size (the test net's too) and double iter_size",
}


def _gpu(seen: Seen) -> Advice:
    notes = tuple(note for sign, note in _NOTES.items() if seen.near(sign))[:1]
    help_ = "Lower the batch or input size, or use half precision. nvidia-smi shows whether another process holds it."
    return Advice(f"GPU memory ran out{asking(seen)}", help_, notes)


SIGNATURES = (
    run_fault(
        "gpu-out-of-memory",
        "GPU memory ran out",
        rf"(?:CUDA|HIP|MLU|NPU|XPU|MPS backend) out of memory(?:\. Tried to allocate {SIZE})?",
        r"CUDA (?:runtime )?(?:error|failure|failed with error)[^\n]{0,60}?out of memory",
        r"\(2 vs\. 0\) out of memory",
        r"cudaMalloc\w* failed:? out of memory",
        r"cudaErrorMemoryAllocation",
        r"CUDA_ERROR_OUT_OF_MEMORY",
        rf"Allocator \(GPU\w*\) ran out of memory trying to allocate {SIZE}",
        r"OOM when allocating tensor",
        r"ResourceExhaustedError:.{0,300}?(?:failed to allocate memory|out of memory)",
        rf"Out of memory error on GPU(?: \d+\. Cannot allocate {SIZE})?",
        r"(?:CUBLAS|CUDNN|CUSPARSE)_STATUS_ALLOC_FAILED",
        *cuda_error(2),
        r"OutOfMemoryError: Allocation on device",
        r"(?:cuda\w+|GPU\w*|cuMem\w+|Cuda failure)[^\n]{0,80}?(?:[:'(,)]|\bis|\bran)\s{0,3}out of memory",
        r"ResourceExhaustedError[^\n]*(?:OOM|GPU)",
        r"Memory allocation error on worker",
        r"(?:CUBLAS|CUFFT|CURAND)_(?:STATUS_)?ALLOC(?:ATION)?_FAILED",
        r"failed to allocate buffer for kv cache",
        r"device:GPU:\d\}\} failed to allocate memory",
        advise=_gpu,
        unless=r"not a failure|with freed_by_count",
    ),
    run_fault(
        "gpu-library-cannot-start",
        "cuDNN or cuBLAS could not start, most often because GPU memory is full",
        r"Failed to get convolution algorithm",
        r"Unable to find a valid cuDNN algorithm",
        r"\(4 vs\. 0\) CUDNN_STATUS_INTERNAL_ERROR",
        r"Cannot create (?:Cublas|cuDNN) handle",
        r"\(1 vs\. 0\) CUBLAS_STATUS_NOT_INITIALIZED",
        help="Free the GPU (nvidia-smi) and lower the batch size; in TensorFlow, set TF_FORCE_GPU_ALLOW_GROWTH=true.",
        note="if it fails with the GPU idle and a tiny batch, the cuDNN version does not match CUDA or the driver, and "
        "that install needs repair",
        vague=True,
    ),
)
