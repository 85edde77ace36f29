"""Faults of a run of which only the kind can be told."""

from doctor.logs.signature import run_fault

SIGNATURES = (
    run_fault(
        "memory-ran-out",
        "memory ran out, and the message does not say which",
        r"(?:Error|Exception|fatal|failed)[^\n]*\b(?:out of memory|OutOfMemory|not enough memory|insufficient "
        r"memory|OOM)\b",
        help="Watch nvidia-smi and `top` while it runs. For GPU memory or host memory (RAM) alike, use a smaller "
        "batch, input or model.",
        unless_near=r"make\b|ninja|nvcc|cc1|\bld\b|compil|bazel",
        unless=r"warn|\bif\b|java|heap|memory\?|\binfo\b",
        only_near=r"cuda|gpu|torch|tensor|train|model|batch",
    ),
    run_fault(
        "dataloader-worker-failed",
        "the dataset's code raised {name} in a DataLoader worker",
        r"Caught (?P<name>RuntimeError|OSError) in DataLoader worker process",
        help="Run with num_workers=0. If that works, the workers share a file handle, decoder or CUDA state from "
        "before the fork: open it in each worker. If not, a sample is corrupt or missing.",
        unless_near=r"\.so\b|\.dll|compil|install",
    ),
    run_fault(
        "values-not-finite",
        "the model's outputs hold NaN or inf, often from overflow in float16",
        r"probability tensor contains either '?inf'?, '?nan",
        help="Run in bfloat16 or float32, and check the weights and the temperature.",
    ),
)
