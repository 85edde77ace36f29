"""What to install, and how."""

from typing import TYPE_CHECKING

from doctor.facts.case import Case
from doctor.model.features import LABELS
from doctor.model.words import listed
from doctor.plan.fault import Fault
from doctor.projects.profile import LibrarySearch
from doctor.rules.cross_advice import install_for_target
from doctor.rules.problem import Need
from probes.catalog import CATALOG
from probes.model import Library, Toolkit
from probes.versions import version_key

if TYPE_CHECKING:
    from doctor.plan.to_install import OwnPrefix, Packages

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


def _ways(case: Case, packages: "Packages", from_nvidia: bool = True) -> str:
    from probes.packages import made_by_uv

    ways = [f"`conda install -c conda-forge {packages.conda}`"] if packages.conda else []
    ways += [f"`{'uv ' * made_by_uv(case.env)}pip install {packages.pip}`"] if packages.pip else []
    if packages.apt and case.build.system == "linux" and not case.env.get("MODULEPATH"):
        repository = " and NVIDIA's repository" * from_nvidia
        ways.append(f"with root{repository} `apt install {packages.apt}`")
    return listed(ways or ["unpack NVIDIA's archive anywhere in your home directory"], "or")


def module_first(case: Case, component: str) -> str:
    if not case.env.get("MODULEPATH"):
        return ""
    from doctor.fix.frontends.modules import module_to_try

    return module_to_try(case, component)


def install_library(case: Case, feature: str, cuda: str | None, search: LibrarySearch) -> str:
    return install_for_target(case, feature) or module_first(case, feature) + _library(case, feature, cuda, search)


def install_toolkit(case: Case) -> str:
    return install_for_target(case, "cuda") or module_first(case, "cuda") + _toolkit(case)


def _library(case: Case, feature: str, cuda: str | None, search: LibrarySearch) -> str:
    from doctor.plan.to_install import library_packages, release_limit

    row, packages = CATALOG[feature], library_packages(case, feature, search, cuda)
    below = release_limit(case, row, search)
    what = f"a {row.label} below {below}" if below else row.label
    if packages.conda and below and "cuda-version" not in packages.conda:
        line = f"conda create -p ~/{feature}-below-{below} -c conda-forge --no-deps {packages.conda}"
        return f"install {what}, for example with `{line}`"
    for_cuda = f" for CUDA {version_key(cuda)[0]}" if cuda and row.needs_cuda else ""
    file = f"lib{row.stem}.so.{row.sonames[0] if len(row.sonames) == 1 else 'N'}"
    wheel = f" (a wheel's library is {file}: name that file)" if packages.pip and search.library else ""
    return f"install {what}{for_cuda}: {_ways(case, packages, row.needs_cuda)}{wheel}"


def _toolkit(case: Case) -> str:
    from doctor.plan.to_install import toolkit_packages, toolkit_release

    version = toolkit_release(case)
    if version is None:
        return f"no CUDA release suits {case.profile.name}, the GPU, the driver and the compilers at once: change one"
    if not (packages := toolkit_packages(version)).conda:
        apt = f", or {_ways(case, packages)}" if packages.apt and not case.env.get("MODULEPATH") else ""
        runfile = f"install the whole CUDA toolkit {version} with NVIDIA's runfile (--toolkitpath needs no root)"
        return runfile + apt if case.build.system == "linux" else f"install CUDA {version} with NVIDIA's installer"
    return f"install a whole CUDA toolkit: {_ways(case, packages)}"


def _can_install(case: Case, feature: str) -> bool:
    """Not for another machine, nor on a cluster, whose modules come first."""
    return case.build.local and not case.env.get("MODULEPATH") and not install_for_target(case, feature)


def _need(case: Case, label: str, own: "OwnPrefix | None", apt: str | None, from_nvidia: bool) -> tuple[Need, ...]:
    from probes.packages import has_nvidia_repository, managers

    if own:
        return (Need(label, {}, command=own.command),)
    if apt and "apt" in managers(case.env) and (not from_nvidia or has_nvidia_repository(case.env)):
        return (Need(label, {"apt": apt}),)
    return ()


def library_needs(
    case: Case, feature: str, cuda: str | None, search: LibrarySearch
) -> tuple[tuple[Need, ...], Library | None]:
    """The install step, if this machine can run one; and the install that it makes, if that is known."""
    from doctor.plan.to_install import library_packages, library_prefix

    row = CATALOG[feature]
    if not _can_install(case, feature) or (row.needs_cuda and not cuda):
        return (), None
    own, apt = library_prefix(case, feature, search, cuda), library_packages(case, feature, search, cuda).apt
    return _need(case, row.label, own, apt, row.needs_cuda), own.library if own else None


def toolkit_needs(case: Case) -> tuple[Need, ...]:
    from doctor.plan.to_install import toolkit_packages, toolkit_prefix, toolkit_release

    version = toolkit_release(case) if _can_install(case, "cuda") else None
    if version is None:
        return ()
    return _need(case, f"CUDA {version}", toolkit_prefix(case, version), toolkit_packages(version).apt, True)
