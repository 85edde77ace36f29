"""Messages that the build causes about as often as the program does. They get no finding, only a way to decide."""

from doctor.logs.signature import run_fault

_SMALLEST = "Run the smallest example of the framework on an idle GPU. If that fails too, it is the install."

SIGNATURES = (
    run_fault(
        "cudnn-cannot-start",
        "cuDNN could not start",
        r"CUDNN_STATUS_NOT_INITIALIZED",
        help=_SMALLEST,
        note=(
            "in the install: a cuDNN for another CUDA version, driver or GPU",
            "in the run: GPU memory is full (nvidia-smi)",
        ),
    ),
    run_fault(
        "gpu-library-call-failed",
        "a call failed with {name}",
        r"(?P<name>CU(?:DNN|BLAS|SPARSE|SOLVER)_STATUS_(?:EXECUTION_FAILED|BAD_PARAM|NOT_SUPPORTED|MAPPING_ERROR"
        r"|INVALID_VALUE))\b",
        help=f"{_SMALLEST} If it passes, run your own on the CPU, or with CUDA_LAUNCH_BLOCKING=1, for a clearer error.",
        note=(
            "in the install: libraries of two CUDA releases on LD_LIBRARY_PATH, or a CUDA too old for the GPU",
            "in the run: shapes that do not fit, an index out of range in an earlier kernel, or full GPU memory",
        ),
        unless=r"warning|\bcase |declared|undefined",
    ),
    run_fault(
        "killed",
        "a process was killed, most often because host memory (RAM) ran out",
        r"^\s*Killed\s*\Z",
        r"\)Killed\s*\Z",
        help="`dmesg` names the process: a compiler or linker, or your program.",
        note=(
            "in the install: too many compile jobs, also when an extension compiles on first use (set MAX_JOBS=2)",
            "in the run: batches, workers or cached data that need more RAM than there is",
        ),
    ),
)
