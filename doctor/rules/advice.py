"""What to install, and how."""

from doctor.facts.case import Case
from doctor.model.features import LABELS
from doctor.plan.fault import Fault
from doctor.projects.profile import Versions
from doctor.rules.cross_advice import install_for_target
from probes import releases
from probes.catalog import CATALOG
from probes.model import Library, Toolkit
from probes.versions import version_key

_MOST_PASSED_OVER = 3
NO_CUDA_ON_MACOS = "CUDA for macOS ended with 10.2 on macOS 10.13: build on Linux or Windows"


def named(install: Library | Toolkit) -> str:
    """ "NCCL 2.26.5 in /opt/nccl"."""
    label = LABELS[install.component] if isinstance(install, Library) else "CUDA"
    return " ".join(filter(None, (label, install.version, f"in {install.prefix}")))


def passed_over(pairs: "tuple[tuple[Library | Toolkit, Fault], ...]") -> tuple[str, ...]:
    notes = [f"passed over {named(install)}: it {fault.text}" for install, fault in pairs[:_MOST_PASSED_OVER]]
    more = len(pairs) - _MOST_PASSED_OVER
    return (*notes, *([f"passed over {more} more; `cmake-doctor probe` lists them"] if more > 0 else []))


def where_looked(case: Case) -> str:
    cut = " (to a limited depth)" if case.machine.cut_short else ""
    return f"searched {', '.join(case.machine.searched)}{cut}; --search DIR adds a place"


def _ways(case: Case, conda: str, pip: str | None, apt: str | None) -> str:
    ways = [f"`conda install -c conda-forge {conda}`"] + ([f"`pip install {pip}`"] if pip else [])
    if apt and case.build.system == "linux" and not case.env.get("MODULEPATH"):
        ways.append(f"with root and NVIDIA's repository `apt install {apt}`")
    return ", ".join(ways[:-1]) + (" or " if len(ways) > 1 else "") + ways[-1]


def module_first(case: Case, component: str) -> str:
    if not case.env.get("MODULEPATH"):
        return ""
    from doctor.fix.frontends.modules import module_to_try

    return module_to_try(case, component)


def install_library(case: Case, feature: str, cuda: str | None, versions: Versions) -> str:
    return install_for_target(case, feature) or module_first(case, feature) + _library(case, feature, cuda, versions)


def install_toolkit(case: Case) -> str:
    return install_for_target(case, "cuda") or module_first(case, "cuda") + _toolkit(case)


def _library(case: Case, feature: str, cuda: str | None, versions: Versions) -> str:
    major = next(iter(version_key(cuda)), None)
    row = CATALOG[feature]
    for_cuda = f" for CUDA {major}" if major else ""
    if version_key(versions.below) == (8,):
        line = f"conda create -p ~/{feature}-7 -c conda-forge --no-deps {feature}=7.6"
        return f"install {row.label} 7, for example with `{line}`"
    conda = f"{row.conda}" + (f" cuda-version={cuda}" if cuda else "")
    pip, apt = (
        name.format(major=major, minor=0) if name and major and major >= 11 else None for name in (row.pip, row.apt)
    )
    return f"install {row.label}{for_cuda}: {_ways(case, conda, pip, apt)}"


def _toolkit(case: Case) -> str:
    """Names the newest release that the project, the driver and the GPUs all take."""
    below = version_key(case.profile.toolkit.versions.below)
    ceilings = [releases.newest_cuda_for_driver(case.driver) if case.driver else None]
    ceilings += [releases.last_cuda_for(gpu) for gpu in case.gpus] + ["12.9" if below == (13,) else None]
    ceilings += [case.torch.cuda] if case.torch else []
    version = min(filter(None, ceilings), key=version_key, default=None)
    conda = f"cuda-toolkit={version}" if version else "cuda-toolkit"
    apt = f"cuda-toolkit-{version.replace('.', '-')}" if version else "cuda-toolkit"
    if version and version_key(version) < (12,):
        return f"install the whole CUDA toolkit {version} with NVIDIA's runfile (--toolkitpath needs no root)"
    return f"install a whole CUDA toolkit: {_ways(case, conda, None, apt)}"
