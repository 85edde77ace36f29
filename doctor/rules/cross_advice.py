"""What to install where the usual packages are for the wrong machine: a cross build, or a Jetson."""

import os

from doctor.facts.case import Case
from doctor.model.features import LABELS
from probes.catalog import CATALOG
from probes.files import sysroot

_JETPACK = {"cuda": "nvidia-cuda-dev", **{name: row.jetpack for name, row in CATALOG.items() if row.needs_cuda}}


def _is_jetson(case: Case) -> bool:
    roots = case.platform.roots if case.platform and case.cross_compiling else [sysroot(case.env)]
    return case.build.local and any(os.path.isfile(f"{root}/etc/nv_tegra_release") for root in roots)


def install_for_target(case: Case, feature: str) -> str | None:
    label, is_jetson = LABELS[feature], feature in _JETPACK and _is_jetson(case)
    if is_jetson and not _JETPACK[feature]:
        return (
            f"JetPack has no {label}, and the packages for Arm servers are not made for a Jetson: build it from source"
        )
    if not case.cross_compiling:
        return (
            f"install JetPack's {label} (`apt install {_JETPACK[feature]}`): other packages are for Arm servers"
            if is_jetson
            else None
        )
    cpu = case.cpu or "the target's CPU"
    if feature == "cuda":
        package = "cuda-cross-aarch64" if is_jetson else "cuda-cross-sbsa, or for a Jetson cuda-cross-aarch64"
        return f"add the libraries for {cpu} to a toolkit of this machine" + (
            f" (NVIDIA's {package})" if cpu == "aarch64" else ""
        )
    roots = case.platform.roots if case.platform else ()
    return f"unpack {label} built for {cpu} " + (
        f"into the sysroot {roots[0]}" if roots else "and name it with --search DIR"
    )
