"""GPUs as people and nvidia-smi name them."""

import re
from collections.abc import Mapping

from probes.files import sysroot
from probes.gpu_models import MODEL_PATTERNS
from probes.model import Driver, Gpu

_SMI_SECONDS = 10


def parse_gpu(text: str) -> int | None:
    """The compute capability of "8.9", "89", "sm_89", "compute_90a" or a model such as "RTX 4090"."""
    text = text.strip().lower()
    number = re.fullmatch(r"(?:sm|compute)?[_-]?([2-9]|1[0-9])\.?([0-9])[af]?(?:\+ptx|-real|-virtual)?", text)
    if number:
        return int(number[1] + number[2])
    name = " ".join(re.findall(r"[a-z0-9]+", text))
    return next((arch for pattern, arch in MODEL_PATTERNS if re.search(rf"\b(?:{pattern})\b", name)), None)


def is_consumer_card(name: str) -> bool:
    """False where the name does not tell."""
    return bool(re.search(r"(?i)geforce|titan|gtx|\bmx ?\d|(?:^|rtx[ -]?)[2-5]0[5-9]0", name.strip()))


def ask_nvidia_smi(env: Mapping[str, str]) -> tuple[Driver | None, tuple[Gpu, ...]]:
    """Run nvidia-smi, for machines whose files do not tell, such as WSL and Windows."""
    import shutil
    import subprocess

    program = shutil.which("nvidia-smi", path=env.get("PATH", "")) or shutil.which(
        f"{sysroot(env)}/usr/lib/wsl/lib/nvidia-smi"
    )
    if program is None:
        return None, ()
    # Drivers before 510 refuse the whole query over compute_cap.
    for fields in ("driver_version,name,compute_cap", "driver_version,name"):
        argv = [program, f"--query-gpu={fields}", "--format=csv,noheader"]
        try:
            done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SMI_SECONDS)
        except (OSError, ValueError, subprocess.TimeoutExpired):
            break
        rows = re.findall(r"^([0-9]{3}\.[0-9.]+), ([^,\r\n]+)(?:, (.*))?", done.stdout.decode(errors="replace"), re.M)
        if done.returncode == 0 and rows:
            gpus = tuple(Gpu(name, parse_gpu(capability) or parse_gpu(name)) for _, name, capability in rows)
            return Driver(rows[0][0], "nvidia-smi"), gpus
    return None, ()
