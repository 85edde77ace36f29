"""What to install when nothing installed will do: a release that the doctor will then accept, and where it lands."""

import os
import shlex
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.plan.library import unknown_library
from doctor.plan.library_calls import accepted_versions
from doctor.plan.library_faults import card_to_serve, wants_static
from doctor.plan.toolkit_faults import unfit
from doctor.projects.profile import LibrarySearch
from probes import releases
from probes.catalog import CATALOG, GpuLibrary
from probes.model import Library, Toolkit
from probes.packages import conda_program, pip_program
from probes.versions import version_key

_FIRST_PACKAGED_CUDA = 11
CONDA_TOOLKITS = ("12.1", "12.2", "12.4", "12.6", "12.8", "12.9", "13.1", "13.2")
"""Those for which conda-forge is known to have the whole toolkit."""


class Packages(NamedTuple):
    """Words for a shell. None where that manager has no release that fits."""

    conda: str | None = None
    pip: str | None = None
    apt: str | None = None


class OwnPrefix(NamedTuple):
    """A command that installs into a directory of its own, which changes no environment and hides no headers."""

    command: str
    library: Library | None = None
    """As it will be then, where that is known."""


def release_limit(case: Case, row: GpuLibrary, search: LibrarySearch) -> str | None:
    """The first release that the sources or the card cannot use."""
    card = card_to_serve(case)
    dropping = [first for first, (oldest,) in row.oldest_card if card and card < oldest]
    return min(
        filter(None, (accepted_versions(case.build, row.name, search).below, *dropping)), key=version_key, default=None
    )


def _majors_below(row: GpuLibrary, below: str | None) -> set[int]:
    """The CUDA majors for which there is such a release; empty where the catalogue does not say."""
    ranges = (majors for first, majors in row.cuda_majors if not below or version_key(first) < version_key(below))
    return {major for majors in ranges for major in majors}


def library_packages(case: Case, feature: str, search: LibrarySearch, cuda: str | None) -> Packages:
    row = CATALOG[feature]
    if not row.needs_cuda:
        return Packages(row.conda, row.pip, row.apt)
    below = release_limit(case, row, search)
    major, minor = (*version_key(cuda), 0, 0)[:2]
    if 0 < major < _FIRST_PACKAGED_CUDA:
        return Packages()
    majors = _majors_below(row, below)
    paired = major and (not below or not majors or major in majors)
    limit = f"<{below}" if below else ""
    conda = row.conda and shlex.quote(row.conda + limit) + (f" cuda-version={cuda}" if paired else "")
    if not paired or major < row.wheels_since:
        return Packages(conda)
    pip, apt = (name and name.format(major=major, minor=minor) for name in (row.pip, row.apt))
    # apt cannot be told "below".
    return Packages(conda, pip and shlex.quote(pip + limit), None if below else apt)


def _own_directory(case: Case, name: str) -> str | None:
    home = case.env.get("HOME", "")
    directory = os.path.join(home, name)
    return directory if os.path.isabs(home) and case.build.system == "linux" and not os.path.exists(directory) else None


def library_prefix(case: Case, feature: str, search: LibrarySearch, cuda: str | None) -> OwnPrefix | None:
    """Wheels come first: they are built for old C and C++ runtimes, and conda's newest packages are not."""
    row, packages = CATALOG[feature], library_packages(case, feature, search, cuda)
    directory = _own_directory(case, feature + (f"-cu{version_key(cuda)[0]}" if cuda and row.needs_cuda else ""))
    if not directory or wants_static(case, search):
        return None
    pip, conda = pip_program(case.env), conda_program(case.env)
    takes_soname = not (search.directory_hint or (search.loaded_at_run_time and conda))
    if pip and packages.pip and row.wheel_dirs and takes_soname:
        site = f"{directory}/site-packages"
        command = f"{pip} install --no-deps --target {shlex.quote(site)}"
        if len(row.wheel_dirs) > 1:
            return OwnPrefix(f"{command} {packages.pip}")
        # The name of the file has the major, so the release must be held to it.
        below = version_key(release_limit(case, row, search))
        major = (below[0] if below[1:] else below[0] - 1) if below else row.wheel_major or row.sonames[0]
        spec = packages.pip if below else shlex.quote(f"{packages.pip}<{major + 1}")
        library = unknown_library(case, feature, f"{site}/{row.wheel_dirs[0]}")
        file = f"{library.prefix}/lib/lib{row.stem}.so.{major}"
        return OwnPrefix(f"{command} {spec}", library._replace(library=file))
    if conda and packages.conda:
        command = f"{conda} create -p {shlex.quote(directory)} -c conda-forge"
        if row.needs_cuda and "cuda-version" not in packages.conda:
            # One for another CUDA would bring that toolkit along.
            return OwnPrefix(f"{command} --no-deps {packages.conda}")
        return OwnPrefix(f"{command} {packages.conda}")
    return None


def _whole_toolkit(case: Case, version: str) -> Toolkit:
    prefix = f"/cuda-{version}"
    libraries = {name: f"{prefix}/lib{name}.so" for name in ("cudart", *case.profile.toolkit.libraries)}
    limits = releases.compiler_limits(version)
    return Toolkit(prefix, version, "", nvcc=f"{prefix}/nvcc", include_dir=prefix, libraries=libraries, limits=limits)


def toolkit_release(case: Case) -> str | None:
    """The best release that passes the checks of an installed one."""
    shipped = version_key(case.driver and releases.newest_cuda_for_driver(case.driver))

    def merits(version: str) -> tuple[object, ...]:
        is_torch_s = bool(case.torch and case.torch.cuda == version)
        return (
            is_torch_s,
            not shipped or version_key(version) <= shipped,
            version in CONDA_TOOLKITS,
            version_key(version),
        )

    ordered = sorted(releases.packaged_versions(), key=merits, reverse=True)
    return next((version for version in ordered if not unfit(case, _whole_toolkit(case, version))), None)


def toolkit_packages(version: str) -> Packages:
    conda = f"cuda-toolkit={version}" if version in CONDA_TOOLKITS else None
    return Packages(conda, None, f"cuda-toolkit-{version.replace('.', '-')}" if version_key(version) >= (12,) else None)


def toolkit_prefix(case: Case, version: str) -> OwnPrefix | None:
    directory, conda = _own_directory(case, f"cuda-{version}"), conda_program(case.env)
    package = toolkit_packages(version).conda
    if not (directory and conda and package):
        return None
    return OwnPrefix(f"{conda} create -p {shlex.quote(directory)} -c conda-forge {package}")
