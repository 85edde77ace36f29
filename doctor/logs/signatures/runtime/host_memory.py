"""Programs that ran out of host memory."""

from doctor.logs.signature import Advice, Seen, run_fault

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
    run_fault(
        "host-out-of-memory",
        "host memory (RAM) ran out",
        r"posix_memalign\([^\n]*== 0\. 12 vs",
        r"DefaultCPUAllocator: (?:can't allocate|not enough) memory(?:: "
        r"you tried to allocate (?P<bytes>\d{1,20}) bytes)?",
        rf"Unable to allocate {SIZE} for an array",
        r"\[Errno 12\] Cannot allocate memory",
        r"OOM when allocating tensor[^\n]*by allocator (?:mkl)?cpu",
        advise=_host,
    ),
    run_fault(
        "allocation-failed",
        "an allocation of host memory (RAM) failed",
        r"(?:what\(\):|Error:|instance of) '?std::bad_alloc",
        help="Watch the process with `top`: if it grows to the limit, use smaller batches or inputs, or add RAM.",
        note="if it fails at once, with memory free, suspect a corrupt size or two libraries built with different ABIs",
        vague=True,
    ),
    run_fault(
        "process-killed",
        "the process was killed, most often because host memory (RAM) ran out",
        r"terminated with signal SIGKILL",
        help="`dmesg` or the scheduler's log confirms it. Use fewer processes or workers and smaller batches, or ask "
        "for more RAM (in Slurm, --mem).",
        vague=True,
    ),
    run_fault(
        "paging-file-too-small",
        "Windows ran out of virtual memory: each worker process loads CUDA's DLLs again",
        r"paging file is too small",
        help="Lower num_workers, or enlarge the page file.",
    ),
    run_fault(
        "locked-memory-limit",
        "the limit on locked memory (memlock) is too low",
        r"failed to mlock \d+",
        help="Raise it: `ulimit -l unlimited`, or for Docker --ulimit memlock=-1.",
        vague=True,
    ),
)
