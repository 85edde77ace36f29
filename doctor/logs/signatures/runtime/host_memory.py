"""Programs that ran out of host memory."""

from doctor.logs.signature import Advice, Kind, Seen, signature

SIZE = r"(?P<size>\d[\d.]*\s?[KMGT]i?B)"
_GIB = 1 << 30


def asking(seen: Seen) -> str:
    size, count = seen.value("size"), seen.value("bytes")
    if count and int(count) >= _GIB // 10:
        size = f"{int(count) / _GIB:.1f} GiB"
    return f" when asked for {size}" if size else ""


def _host(seen: Seen) -> Advice:
    notes = [
        "a sparse matrix made dense (to_dense, toarray) is a common cause: it takes rows x columns x 4 bytes or more"
    ]
    if seen.near(r"dataloader|os\.fork"):
        notes.insert(0, "each worker process starts as a copy of this one: lower num_workers")
    if seen.near(r"slurm|srun|cgroup|oom.kill"):
        notes.insert(0, "the memory limit may be the job's or the container's: raise --mem or --memory")
    if seen.near(r"12 vs\.? 0"):
        notes.insert(0, "12 is ENOMEM")
    help_ = "Use smaller batches or inputs, keep sparse data sparse, or get more RAM or swap."
    return Advice(f"host memory (RAM, not the GPU's) ran out{asking(seen)}", help_, tuple(notes))


SIGNATURES = (
    signature(
        "host-out-of-memory",
        Kind.RUNTIME,
        "host memory (RAM) ran out",
        r"posix_memalign\([^\n]*== 0\. 12 vs",
        r"DefaultCPUAllocator: (?:can't allocate|not enough) memory(?:: "
        r"you tried to allocate (?P<bytes>\d{1,20}) bytes)?",
        r"\$ Torch: not enough memory",
        rf"Unable to allocate {SIZE} for an array",
        r"^\s*MemoryError\b(?![^\n]*(?:RMM|CUDA))",
        r"\[Errno 12\] Cannot allocate memory",
        r"OOM when allocating tensor[^\n]*by allocator (?:mkl)?cpu",
        r"Fail to alloc memory of (?P<bytes>\d{1,20}) size",
        r"Out of memory: Kill(?:ed)? process \d+ \((?!cc1|cicc|ld|ptxas)",
        r"Detected \d+ oom.kill event",
        r"_ArrayMemoryError",
        r"Unable to allocate array with shape",
        r"Error: [^\n]*(?:mmap|fork)[^\n]*Cannot allocate memory",
        r"Check failed: \*?ptr host allocation of size (?P<bytes>\d{1,20}) failed",
        r"Fail to allocate CPU memory",
        r"Failed to allocate CPU Memory",
        r"(?:Allocator \(\w*cpu\w*\)|host_bfc\)) ran out of memory",
        r"posix_memalign[^\n]*(?:Cannot allocate memory|error code 12)",
        rf"cannot allocate vector of size {SIZE}",
        r"posix_memalign\([^\n]*\):12 != 0",
        r"srun: error: [^\n]*Out Of Memory",
        r"node running low on memory",
        r"requires more system memory",
        r"(?:failed to alloc \d+ bytes on host|could not allocate pinned host memory)",
        r"exceeds 10% of (?:free )?system memory.{0,300}?^\s*Killed",
        r"Exceeded job memory limit",
        r"RayOutOfMemoryError",
        r"open shared file mapping[^\n]*<1455>",
        r"unable to allocate CPU buffer",
        r"backend_cpu_buffer\w*: failed to allocate",
        r"ArrowMemoryError: \w+ of size (?P<bytes>\d{1,20}) failed",
        r"^memory allocation of (?P<bytes>\d{1,20}) bytes failed",
        r"-4:\s?Insufficient memory\) Failed to allocate (?P<bytes>\d{1,20})",
        r"OutOfMemoryError: Physical memory",
        r"node was low on resource: memory",
        r"vector memory exhausted",
        r"mkl_malloc: failed to allocate",
        r"Cannot allocate memory for (?P<bytes>\d{1,20}) bytes",
        r"ObjectStoreFullError",
        r"slurmstepd: error: [^\n]*exceeded memory limit",
        r"More than \d+% of the memory on node",
        r"cannot allocate memory for thread-local data",
        r"OpenBLAS error: Memory allocation still failed",
        r"luajit: not enough memory",
        advise=_host,
    ),
    signature(
        "allocation-failed",
        Kind.RUNTIME,
        "an allocation of host memory (RAM) failed",
        r"(?:what\(\):|Error:|instance of) '?std::bad_alloc",
        help="Watch the process with `top`: if it grows to the limit, use smaller batches or inputs, or add RAM.",
        note="if it fails at once, with memory free, suspect a corrupt size or two libraries built with different ABIs",
        vague=True,
    ),
    signature(
        "process-killed",
        Kind.RUNTIME,
        "the process was killed, most often because host memory (RAM) ran out",
        r"exitcode\s?: -9\b",
        r"terminated with signal SIGKILL",
        r"exits with return code = -9\b",
        r"OOMKilled",
        r"killed by SIGKILL by OOM killer",
        r"died with <Signals\.SIGKILL",
        r"exited on signal 9 \(Killed",
        r"exit code 137 \(interrupted by signal 9",
        r"killed by your OS due to running out of RAM",
        r"A worker died or was killed[^\n]{0,1000}OOM",
        r"exit codes of the workers are \{SIGKILL",
        r"exceeded 95% memory budget",
        r"subprocesses has abruptly died during map",
        r"process has terminated: signal: killed",
        r"worker was killed by the OS",
        r"background worker is 6 feet under",
        r"process (?:was|is) killed by (?:SIGKILL by )?(?:the )?OOM",
        help="`dmesg` or the scheduler's log confirms it. Use fewer processes or workers and smaller batches, or ask "
        "for more RAM (in Slurm, --mem).",
        vague=True,
    ),
    signature(
        "paging-file-too-small",
        Kind.RUNTIME,
        "Windows ran out of virtual memory: each worker process loads CUDA's DLLs again",
        r"paging file is too small",
        help="Lower num_workers, or enlarge the page file.",
    ),
    signature(
        "locked-memory-limit",
        Kind.RUNTIME,
        "the limit on locked memory (memlock) is too low",
        r"failed to mlock \d+",
        r"ibv_(?:create_cq|create_qp|reg_mr)\S* failed[^\n]*Cannot allocate memory",
        help="Raise it: `ulimit -l unlimited`, or for Docker --ulimit memlock=-1.",
        vague=True,
    ),
)
