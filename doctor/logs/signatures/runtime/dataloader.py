"""PyTorch's DataLoader and its worker processes."""

from doctor.logs.signature import Advice, Kind, Signature

_WORKER = r"DataLoader worker(?: \(pid[^\n]{1,80}?\))?"

SIGNATURES = (
    Signature(
        "dataloader-shared-memory",
        Kind.RUNTIME,
        (
            rf"{_WORKER} is killed by signal: Bus error",
            r"Unexpected bus error encountered in worker",
            r"unable to write to file </torch_",
            r"unable to allocate shared memory",
            r"Couldn't open shared file mapping",
            r"(?:torch_shm|</torch_)[^\n]*No space left on device",
            r"insufficient shared memory \(shm\)",
            r"failed when create shared memory",
            r"Failed to (?:open|map) shared memory",
            r"Memory map failed when (?:rebuild|create) shared memory",
            r"Couldn't map view of shared file",
        ),
        Advice(
            "the DataLoader's workers ran out of shared memory",
            "Enlarge /dev/shm (Docker: --shm-size=8g or --ipc=host), or lower num_workers.",
        ),
    ),
    Signature(
        "dataloader-worker-killed",
        Kind.RUNTIME,
        (rf"{_WORKER} is killed by signal: Killed",),
        Advice(
            "a DataLoader worker was killed, almost always because host memory (RAM) ran out",
            "Lower num_workers, prefetch_factor or the batch size, or add RAM. `dmesg` shows the kill.",
        ),
    ),
    Signature(
        "dataloader-pin-memory",
        Kind.RUNTIME,
        (
            r"cannot pin '[\w.]+' only (?:dense )?CPU",
            r"Caught (?:NotImplemented|Type|Attribute)Error in pin memory thread",
            r"Could not run 'aten::_?(?:pin_memory|is_pinned)'",
        ),
        Advice(
            "pin_memory=True got tensors that are sparse or already on the GPU",
            "Return dense CPU tensors from the dataset and move them in the training loop, or set pin_memory=False.",
        ),
    ),
    Signature(
        "cuda-after-fork",
        Kind.RUNTIME,
        (
            r"Cannot re-initialize CUDA in forked subprocess",
            r"in DataLoader worker process.{0,1200}?CUDA error: initialization error",
            r"(?:dataloader|_worker_loop).{0,1200}?(?:cudaErrorInitializationError|CUDA error\(3\))",
            r"Process \w*Process-\d+:.{0,1200}?(?:initialization error|CUDA error\(3\))",
            r"CUDA error: initialization error.{0,600}?CUDACachingAllocator",
            r"CUDA initialized before forking",
        ),
        Advice(
            "a forked worker uses CUDA after its parent did",
            "Keep CUDA out of the dataset, set num_workers=0, or use the 'spawn' start method.",
        ),
    ),
    Signature(
        "dataloader-main-guard",
        Kind.RUNTIME,
        (
            r"start a new process before the current process has finished its bootstrapping",
            r"dataloader\.py.{0,1400}?ForkingPickler.{0,200}?Broken pipe",
            r"spawn\.py.{0,1400}?freeze_support\(\)",
            r"Can't get attribute '\w+' on <module '__main__'",
        ),
        Advice(
            "each worker process imports the main script again, which fails",
            "Put the script's work under `if __name__ == '__main__':`, define the dataset in a module and not in "
            "a notebook, or set num_workers=0.",
        ),
    ),
    Signature(
        "dataloader-open-files",
        Kind.RUNTIME,
        (
            r"received 0 items of ancdata",
            r"Too many open files\. Communication with the workers",
            r"unable to open shared memory object",
            r"(?:dataloader|multiprocessing[/\\]reduction)[^\n]*\.py.{0,1200}?Too many open files",
        ),
        Advice(
            "the DataLoader's workers ran out of file descriptors",
            "Raise `ulimit -n`, lower num_workers, or call torch.multiprocessing.set_sharing_strategy('file_system').",
        ),
    ),
    Signature(
        "dataloader-pickle",
        Kind.RUNTIME,
        (
            r"dataloader\.py.{0,1400}?(?:Can't|cannot) pickle",
            r"(?:Can't|cannot) pickle.{0,1200}?dataloader\.py",
            r"ForkingPickler.{0,200}?(?:Can't|cannot) pickle",
            r"ForkingPickler.{0,200}?cannot be pickled",
            r"Cannot pickle CUDA storage",
            r"EOFError: Ran out of input.{0,900}?(?:dataloader|popen_spawn)",
            r"spawn\.py.{0,900}?EOFError: Ran out of input",
        ),
        Advice(
            "an object cannot be pickled for worker processes, such as a DataLoader's dataset",
            "Replace lambdas and open files in it with top-level functions and lazy opening, or set num_workers=0.",
        ),
    ),
    Signature(
        "dataloader-options",
        Kind.RUNTIME,
        (
            r"(?P<name>persistent_workers) option needs num_workers",
            r"(?P<name>prefetch_factor) option could only be specified",
        ),
        Advice("{name} needs worker processes", "Set num_workers above 0, or drop {name}."),
    ),
    Signature(
        "dataloader-collate",
        Kind.RUNTIME,
        (
            r"batch must contain",
            r"each element in list of batch should be of equal size",
            r"stack expects each tensor to be equal size[^\n]* at entry",
            r"Trying to resize storage that is not resizable",
            r"in DataLoader worker process.{0,1200}?expected sequence of length \d+",
            r"Cannot batch tensors with different shapes",
        ),
        Advice(
            "the samples of a batch cannot be stacked: they are not tensors of the same shape",
            "Convert them in the dataset's transform, and resize them or add padding; or pass a collate_fn.",
        ),
    ),
    Signature(
        "dataloader-in-daemon",
        Kind.RUNTIME,
        (r"daemonic processes are not allowed to have children",),
        Advice(
            "a daemon process, such as a pool's worker, cannot start DataLoader workers of its own",
            "Set num_workers=0 there, or start that process with daemon=False.",
        ),
    ),
    Signature(
        "dataloader-worker-died",
        Kind.RUNTIME,
        (
            rf"{_WORKER} (?:exited unexpectedly|is killed by signal)",
            r"Unexpected segmentation fault encountered in worker",
            r"Pin memory thread exited unexpectedly",
            r"DataLoader timed out after",
            r"DataLoader \d+ workers exit unexpectedly",
            r"DataLoader process \(pid[^\n]*(?:exited|killed)",
            r"Blocking queue is killed because the data reader raises",
            r"background workers are no longer alive",
            r"Worker timed out after \d+ seconds",
            r"Generator worker process timeout",
            r"in rebuild_storage_fd.{0,1200}?(?:Connection(?:Reset|Refused)Error|FileNotFoundError|EOFError)",
        ),
        Advice(
            "a DataLoader worker died",
            "Run with num_workers=0 and pin_memory=False to see the real error.",
            (
                "if it then works, the workers lack RAM or shared memory (/dev/shm), or on Windows and macOS the "
                "script lacks a __main__ guard",
            ),
        ),
        vague=True,
    ),
    Signature(
        "dataloader-worker-raised",
        Kind.RUNTIME,
        (r"Caught (?!Import|ModuleNotFound)(?P<name>\w+) in DataLoader worker process",),
        Advice(
            "the dataset's code raised {name} in a DataLoader worker",
            "Read the original traceback under that line; num_workers=0 gives it directly. Look for a missing or "
            "corrupt sample, or a file handle that the workers share.",
        ),
        unless=r"Caught (?:OS|Runtime)Error",
        vague=True,
    ),
    Signature(
        "dataloader-shutdown",
        Kind.RUNTIME,
        (r"Exception ignored in: <[^\n]*DataLoaderIter\.__del__",),
        Advice(
            "a DataLoader could not shut its workers down while it was being deleted",
            "Python ignores this, so look for an earlier error. persistent_workers=True or num_workers=0 avoids it.",
        ),
        vague=True,
    ),
)
