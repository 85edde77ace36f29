"""Faults of a run of which only the kind can be told."""

from doctor.logs.signature import Advice, Kind, Signature

SIGNATURES = (
    Signature(
        "memory-ran-out",
        Kind.RUNTIME,
        (
            r"(?:Error|Exception|fatal|failed)[^\n]*\b(?:out of memory|OutOfMemory|not enough memory|insufficient "
            r"memory|OOM)\b",
        ),
        Advice(
            "memory ran out, and the message does not say which",
            "Watch nvidia-smi and `top` while it runs. For GPU memory or host memory (RAM) alike, use a smaller "
            "batch, input or model.",
        ),
        unless_near=r"make\b|ninja|nvcc|cc1|\bld\b|compil|bazel",
        unless=r"warn|\bif\b|java|heap|memory\?|\binfo\b",
        only_near=r"cuda|gpu|torch|tensor|train|model|batch",
    ),
    Signature(
        "dataloader-worker-failed",
        Kind.RUNTIME,
        (r"Caught (?P<name>RuntimeError|OSError) in DataLoader worker process",),
        Advice(
            "the dataset's code raised {name} in a DataLoader worker",
            "Run with num_workers=0. If that works, the workers share a file handle, decoder or CUDA state from "
            "before the fork: open it in each worker. If not, a sample is corrupt or missing.",
        ),
        unless_near=r"\.so\b|\.dll|compil|install",
    ),
    Signature(
        "values-not-finite",
        Kind.RUNTIME,
        (r"probability tensor contains either '?inf'?, '?nan",),
        Advice(
            "the model's outputs hold NaN or inf, often from overflow in float16",
            "Run in bfloat16 or float32, and check the weights and the temperature.",
        ),
    ),
)
