"""The NVIDIA driver and GPUs, as the kernel's files show them."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from probes.cpus import MULTIARCH
from probes.files import exists, first_file, names, read_text, real
from probes.model import Driver, Gpu

_LIBRARY_DIRS = ("/usr/lib64", *(f"/usr/lib/{triplet}" for triplet in MULTIARCH.values()), "/usr/lib")
_PCI_DEVICES = "/sys/bus/pci/devices"
_NVIDIA_VENDOR = "0x10de"
_DISPLAY_CLASS = "0x03"
# The first release of Jetson Linux whose driver is for each CUDA.
_JETPACK_CUDA = (
    ((32, 1), "10.0"),
    ((32, 4), "10.2"),
    ((34, 0), "11.4"),
    ((36, 0), "12.2"),
    ((36, 4), "12.6"),
    ((38, 0), "13.0"),
)


def find_driver(root: str) -> Driver | None:
    """The kernel module that is loaded, or else the installed library."""
    for file in ("/proc/driver/nvidia/version", "/sys/module/nvidia/version"):
        if version := _driver_version(read_text(root + file, 512).partition("\n")[0]):
            return Driver(version, file)
    for directory in _LIBRARY_DIRS:
        target = real(link) if exists(link := f"{root}{directory}/libcuda.so.1") else ""
        # The library under compat/ is newer than the driver that it runs on.
        if "/compat/" not in target and (version := _driver_version(target.rpartition("/")[2])):
            return Driver(version, f"{directory}/libcuda.so.1")
    return None


def _driver_version(text: str) -> str | None:
    match = re.search(r"\b[0-9]{3}\.[0-9]+(?:\.[0-9]+)?", text) if text else None
    return match[0] if match else None


def jetpack_cuda(root: str) -> str | None:
    """The CUDA that a Jetson's driver is for. Its version numbers are not those of other drivers."""
    found = re.match(r"# R(\d+) .*?REVISION: (\d+)", read_text(f"{root}/etc/nv_tegra_release", 256))
    if not found or int(found[1]) > _JETPACK_CUDA[-1][0][0]:
        return None
    return next((cuda for first, cuda in reversed(_JETPACK_CUDA) if first <= (int(found[1]), int(found[2]))), None)


class CompatLibrary(NamedTuple):
    """A libcuda that lets a newer toolkit run on an older kernel module."""

    path: str
    version: str | None


def compat_library(prefix: str) -> CompatLibrary | None:
    places = ("compat", "compat/lib", "compat/lib.real", "cuda-compat")
    path = first_file(f"{prefix}/{place}/libcuda.so.1" for place in places)
    return CompatLibrary(path, _driver_version(os.path.basename(real(path)))) if path else None


def loaded_compat(env: Mapping[str, str], prefix: str) -> CompatLibrary | None:
    """The libcuda that the loader takes, if that is such a one. A container may have it among the system's."""
    from probes.loader import resolve

    path = resolve("libcuda.so.1", env)
    if path is None:
        return None
    version, own = _driver_version(os.path.basename(real(path))), compat_library(prefix)
    is_compat = re.search(r"[/-]compat/", real(path)) or (own and version and own.version == version)
    return CompatLibrary(path, version) if is_compat else None


def hides_gpus(root: str) -> bool:
    """On Windows and in WSL, no file tells of the cards or the driver."""
    return os.name == "nt" or exists(f"{root}/usr/lib/wsl/lib") or exists(f"{root}/dev/dxg")


def find_gpus(root: str) -> tuple[Gpu, ...]:
    driven = f"{root}/proc/driver/nvidia/gpus"
    devices = root + _PCI_DEVICES
    addresses = names(driven) or [name for name in names(devices) if _is_nvidia_gpu(f"{devices}/{name}")]
    gpus = tuple(
        _gpu(read_text(f"{driven}/{address}/information", 2048), read_text(f"{devices}/{address}/device", 16).strip())
        for address in addresses
    )
    return gpus or _jetson(root)


def _is_nvidia_gpu(device: str) -> bool:
    return read_text(f"{device}/vendor", 6) == _NVIDIA_VENDOR and read_text(f"{device}/class", 4) == _DISPLAY_CLASS


def _gpu(information: str, device_id: str) -> Gpu:
    from probes.gpu_models import PCI_RANGES
    from probes.gpus import parse_gpu

    model = information.partition("Model:")[2].partition("\n")[0].strip()
    number = int(device_id, 16) if re.fullmatch(r"0x[0-9a-f]{4}", device_id) else 0
    by_id = next((architecture for first, last, architecture in PCI_RANGES if first <= number <= last), None)
    return Gpu(model or f"NVIDIA device {device_id}".strip(), by_id or parse_gpu(model))


def _jetson(root: str) -> tuple[Gpu, ...]:
    compatible = read_text(f"{root}/proc/device-tree/compatible", 1024)
    if "nvidia,tegra" not in compatible and not exists(f"{root}/etc/nv_tegra_release"):
        return ()
    from probes.gpu_models import TEGRA_CHIPS

    model = read_text(f"{root}/proc/device-tree/model", 256).strip("\0\n") or "NVIDIA Jetson"
    return (Gpu(model, next((architecture for chip, architecture in TEGRA_CHIPS.items() if chip in compatible), None)),)
