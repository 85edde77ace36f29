"""NCCL's ways between ranks: shared memory, the network and the links between GPUs."""

from doctor.logs.signature import run_fault

SIGNATURES = (
    run_fault(
        "nccl-shared-memory",
        "NCCL ran out of shared memory",
        r"(?:creating|attaching to) shared memory segment",
        help="Enlarge /dev/shm (Docker: --shm-size=1g or --ipc=host); NCCL_SHM_DISABLE=1 confirms it.",
    ),
    run_fault(
        "nccl-duplicate-gpu",
        "two ranks use the same GPU",
        r"Duplicate GPU detected",
        help="Call torch.cuda.set_device(local_rank) before the first collective, and start no more ranks than there "
        "are GPUs.",
    ),
    run_fault(
        "nccl-infiniband",
        "NCCL's InfiniBand transport failed",
        r"Call to ibv_\w+ failed",
        r"NET/IB\s?: Got completion (?:from|with)",
        help="Raise the locked memory limit (`ulimit -l unlimited`), and check NCCL_IB_HCA and NCCL_IB_GID_INDEX; "
        "NCCL_IB_DISABLE=1 confirms that it is the network.",
    ),
    run_fault(
        "nccl-network",
        "a rank cannot reach another over the network",
        r"NCCL WARN [^\n]*(?:Connect to|No route to host|Connection refused|no socket interface found)",
        r"socket(?:Start|Poll)Connect: Connect to",
        r"Bootstrap\s?: no socket interface found",
        r"Gloo connectFullMesh failed",
        r"Unable to find (?:address|interface) for: ",
        help="Set NCCL_SOCKET_IFNAME (and GLOO_SOCKET_IFNAME) to a network interface that all nodes share, and open "
        "the firewall between them.",
        note="if that rank crashed first, its own log has the cause",
    ),
    run_fault(
        "nccl-topology",
        "NCCL cannot read the PCI topology from /sys, as under WSL and in some containers",
        r"NCCL WARN Could not find real path of /sys",
        help="Use a newer NCCL (2.11.4 or later for WSL), or give the container the host's /sys.",
    ),
    run_fault(
        "nccl-nvls",
        "NCCL could not set up multicast over the NVSwitch (NVLS)",
        r"transport/nvls\.cc:\d+ NCCL WARN",
        help="Check that nvidia-fabricmanager runs and matches the driver; NCCL_NVLS_ENABLE=0 does without.",
    ),
    run_fault(
        "nccl-peer-access",
        "the GPUs cannot reach each other's memory directly",
        r"peer access is not supported between these two devices",
        r"peer mapping resources exhausted",
        help="Set NCCL_P2P_DISABLE=1; `nvidia-smi topo -m` shows the links.",
    ),
)
