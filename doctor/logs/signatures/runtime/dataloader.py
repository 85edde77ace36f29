"""PyTorch's DataLoader and its worker processes."""

from doctor.logs.signature import run_fault

_WORKER = r"DataLoader worker(?: \(pid[^\n]{1,80}?\))?"

SIGNATURES = (
    run_fault(
        "dataloader-shared-memory",
        "the DataLoader's workers ran out of shared memory",
        rf"{_WORKER} is killed by signal: Bus error",
        r"Unexpected bus error encountered in worker",
        r"unable to write to file </torch_",
        r"Couldn't open shared file mapping",
        r"insufficient shared memory \(shm\)",
        r"Couldn't map view of shared file",
        help="Enlarge /dev/shm (Docker: --shm-size=8g or --ipc=host), or lower num_workers.",
    ),
    run_fault(
        "dataloader-worker-killed",
        "a DataLoader worker was killed, almost always because host memory (RAM) ran out",
        rf"{_WORKER} is killed by signal: Killed",
        help="Lower num_workers, prefetch_factor or the batch size, or add RAM. `dmesg` shows the kill.",
    ),
    run_fault(
        "dataloader-pin-memory",
        "pin_memory=True got tensors that are sparse or already on the GPU",
        r"cannot pin '[\w.]+' only (?:dense )?CPU",
        help="Return dense CPU tensors from the dataset and move them in the training loop, or set pin_memory=False.",
    ),
    run_fault(
        "cuda-after-fork",
        "a forked worker uses CUDA after its parent did",
        r"Cannot re-initialize CUDA in forked subprocess",
        help="Keep CUDA out of the dataset, set num_workers=0, or use the 'spawn' start method.",
    ),
    run_fault(
        "dataloader-main-guard",
        "each worker process imports the main script again, which fails",
        r"start a new process before the current process has finished its bootstrapping",
        help="Put the script's work under `if __name__ == '__main__':`, define the dataset in a module and not in a "
        "notebook, or set num_workers=0.",
    ),
    run_fault(
        "dataloader-open-files",
        "the DataLoader's workers ran out of file descriptors",
        r"received 0 items of ancdata",
        r"unable to open shared memory object",
        help="Raise `ulimit -n`, lower num_workers, or call torch.multiprocessing.set_sharing_strategy('file_system').",
    ),
    run_fault(
        "dataloader-pickle",
        "an object cannot be pickled for worker processes, such as a DataLoader's dataset",
        r"Cannot pickle CUDA storage",
        help="Replace lambdas and open files in it with top-level functions and lazy opening, or set num_workers=0.",
    ),
    run_fault(
        "dataloader-options",
        "{name} needs worker processes",
        r"(?P<name>persistent_workers) option needs num_workers",
        r"(?P<name>prefetch_factor) option could only be specified",
        help="Set num_workers above 0, or drop {name}.",
    ),
    run_fault(
        "dataloader-collate",
        "the samples of a batch cannot be stacked: they are not tensors of the same shape",
        r"batch must contain",
        r"each element in list of batch should be of equal size",
        r"stack expects each tensor to be equal size[^\n]* at entry",
        r"Trying to resize storage that is not resizable",
        help="Convert them in the dataset's transform, and resize them or add padding; or pass a collate_fn.",
    ),
    run_fault(
        "dataloader-in-daemon",
        "a daemon process, such as a pool's worker, cannot start DataLoader workers of its own",
        r"daemonic processes are not allowed to have children",
        help="Set num_workers=0 there, or start that process with daemon=False.",
    ),
    run_fault(
        "dataloader-worker-died",
        "a DataLoader worker died",
        rf"{_WORKER} (?:exited unexpectedly|is killed by signal)",
        r"Unexpected segmentation fault encountered in worker",
        r"DataLoader timed out after",
        help="Run with num_workers=0 and pin_memory=False to see the real error.",
        note="if it then works, the workers lack RAM or shared memory (/dev/shm), or on Windows and macOS the script "
        "lacks a __main__ guard",
        vague=True,
    ),
    run_fault(
        "dataloader-worker-raised",
        "the dataset's code raised {name} in a DataLoader worker",
        r"Caught (?!Import|ModuleNotFound)(?P<name>\w+) in DataLoader worker process",
        help="Read the original traceback under that line; num_workers=0 gives it directly. Look for a missing or "
        "corrupt sample, or a file handle that the workers share.",
        unless=r"Caught (?:OS|Runtime)Error",
        vague=True,
    ),
    run_fault(
        "dataloader-shutdown",
        "a DataLoader could not shut its workers down while it was being deleted",
        r"Exception ignored in: <[^\n]*DataLoaderIter\.__del__",
        help="Python ignores this, so look for an earlier error. persistent_workers=True or num_workers=0 avoids it.",
        vague=True,
    ),
)
