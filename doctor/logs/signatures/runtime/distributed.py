"""Ranks that fail to meet, or to keep in step."""

from doctor.logs.signature import run_fault

_DEBUG = "Run again with NCCL_DEBUG=INFO, and read the first NCCL WARN line of any rank."

SIGNATURES = (
    run_fault(
        "rendezvous-failed",
        "the ranks could not meet at the master's address: the port is in use, or another rank did not join before the "
        "timeout",
        r"server socket has failed to (?:listen|bind)",
        r"client socket has timed out after",
        r"Timed out initializing process group",
        r"Rendezvous(?:Connection|Timeout)Error",
        r"DistNetworkError",
        r"Timed out after \d+ seconds waiting for clients",
        help="Choose a free MASTER_PORT, check that every node reaches MASTER_ADDR (or the rdzv endpoint) through the "
        "firewall, and that WORLD_SIZE ranks were started.",
    ),
    run_fault(
        "process-group-missing",
        "torch.distributed was not set up, or was set up twice",
        r"Default process group (?:has not been|is not) initialized",
        r"environment variable (?:RANK|WORLD_SIZE|MASTER_\w+) expected, but not set",
        r"initialize the default process group twice",
        help="Start the script with torchrun, which sets RANK, WORLD_SIZE and MASTER_ADDR, and call init_process_group "
        "once. On one GPU, use BatchNorm for SyncBatchNorm.",
    ),
    run_fault(
        "ranks-differ",
        "the ranks are out of sync: their models, collectives or tensor sizes mismatch",
        r"DDP expects same model across all ranks",
        r"Detected mismatch between collectives",
        help="Run the same code and shapes on every rank; TORCH_DISTRIBUTED_DEBUG=DETAIL shows where they part.",
    ),
    run_fault(
        "ddp-graph-differs",
        "DistributedDataParallel needs every parameter used exactly once in each step",
        r"Expected to have finished reduction in the prior iteration",
        r"Expected to mark a variable ready only once",
        r"has been marked as ready twice",
        help="Pass find_unused_parameters=True (static_graph=True for reused ones), or remove the unused parameters.",
    ),
    run_fault(
        "nccl-timeout",
        "a collective timed out: one rank did not reach it",
        r"Watchdog caught collective operation timeout",
        r"ProcessGroupNCCL's watchdog got stuck",
        r"NCCL operations have failed or timed out",
        r"To avoid data inconsistency, we are taking the entire process down",
        help="Look for a rank that crashed, is slow or runs other steps; TORCH_DISTRIBUTED_DEBUG=DETAIL and "
        "NCCL_DEBUG=INFO show which. Raise the timeout only for a slow one.",
        note="if the very first collective hangs, it is the transport: try NCCL_P2P_DISABLE=1 or NCCL_SOCKET_IFNAME",
        vague=True,
    ),
    run_fault(
        "nccl-failed",
        "NCCL failed, and this message does not say why",
        r"NCCL error(?: in\b|\s?\(?\d|: (?:unhandled|internal|invalid|remote))",
        r"\bnccl(?:System|Internal|UnhandledCuda|Remote)Error\b",
        r"NCCL communicator was aborted",
        r"NCCL (?:error|failure)[^\n]*(?:unhandled (?:cuda|system)|internal error|invalid usage)",
        r"unhandled (?:cuda|system) error",
        help=_DEBUG,
        note=(
            "a system error is usually /dev/shm or the network interface; a CUDA error, GPU memory or the driver",
            "if it fails at the first call every time, check for a mismatch of the NCCL version (libnccl) with CUDA, "
            "the framework or the other nodes: that install then needs repair",
        ),
        vague=True,
        unless=r"error: '|undeclared|undefined|\bcase ",
    ),
    run_fault(
        "rank-went-away",
        "another rank exited, or did not answer in time",
        r"retrieving ncclUniqueId from \[\d+\] via c10d key-value store",
        r"Connection closed by remote peer",
        r"TCPStore server has shut down too early",
        r"remote process exited or there was a network error",
        help="Read the first error in that rank's log. If it has none, check the network and the timeout.",
        vague=True,
    ),
    run_fault(
        "nccl-warned",
        "a call that NCCL made to CUDA, the system or the network failed",
        r"NCCL WARN (?:Cuda failure|Call to \w+ failed|Net\s?:|NET/\w+\s?:|NET/\w+ Request|\[Proxy Service|"
        r"Proxy Call|Error:?\s)",
        help="The first NCCL WARN of any rank names it; NCCL_DEBUG=INFO shows more. To find the transport at fault, "
        "try NCCL_P2P_DISABLE=1, NCCL_SHM_DISABLE=1 and NCCL_IB_DISABLE=1 in turn.",
        vague=True,
        unless=r"libibverbs|plugin|No device found",
    ),
    run_fault(
        "hccl-failed",
        "HCCL could not connect the Ascend cards",
        r"HCCL error in",
        help="Stop any earlier process that still holds them (npu-smi info), and check the rank table, the network and "
        "HCCL_CONNECT_TIMEOUT.",
        vague=True,
    ),
)
