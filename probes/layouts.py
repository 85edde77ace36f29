"""Where the parts of an install lie under its prefix."""

import os

from probes.catalog import CATALOG
from probes.cpus import CUDA_TARGETS, MULTIARCH, this_cpu
from probes.files import absolute, exists, names, real
from probes.model import Packaging

Layout = tuple[tuple[str, ...], tuple[str, ...]]
"""Directories for headers, and for the libraries that go with them, each in order of preference."""

_CPU = this_cpu()
_NATIVE = MULTIARCH.get(_CPU, f"{_CPU}-linux-gnu")
_TARGETS = sorted(CUDA_TARGETS, key=lambda target: CUDA_TARGETS[target] != _CPU)
_FOREIGN = [triplet for triplet in MULTIARCH.values() if triplet != _NATIVE]

# The directory whose presence selects a row, then the row. Those for this machine's processor come first.
_LAYOUTS = (
    (".", ("include", f"include/{_NATIVE}"), ("lib64", f"lib/{_NATIVE}", "lib", "lib/x64")),
    *((f"targets/{target}", (f"targets/{target}/include",), (f"targets/{target}/lib",)) for target in _TARGETS),
    *((f"lib/{triplet}", (f"include/{triplet}", "include"), (f"lib/{triplet}",)) for triplet in _FOREIGN),
)

_SITE_DIRS = ("site-packages", "dist-packages")
_PYTHONS = (
    "python3",
    *(f"python3.{minor}" for minor in range(6, 18)),
    *(f"python3.{minor}t" for minor in (13, 14, 15)),
)
_SMALL_DIRECTORY = 32
_CAPITALS = frozenset(map(str.upper, CATALOG))
_PREFIX_PARTS = ("bin", "include", "lib", "lib64", "Scripts")
_SUBDIRECTORIES = (
    "stubs",
    "x64",
    "crt",
    "cccl",
    *MULTIARCH.values(),
    *(name for row in CATALOG.values() for name in row.subdirectories),
)


def _has_release_directories(path: str) -> bool:
    """As NVIDIA's installers for Windows make them, in a directory such as CUDNN."""
    return not _CAPITALS.isdisjoint(path.split("/"))


def layouts(prefix: str) -> list[Layout]:
    """The layouts that this prefix has, with only the directories that exist. The first is the plain one."""

    def existing(*directories: str) -> tuple[str, ...]:
        return tuple(filter(exists, [f"{prefix}/{directory}" for directory in directories]))

    rows = [(includes, libraries) for selector, includes, libraries in _LAYOUTS if exists(f"{prefix}/{selector}")]
    if _has_release_directories(prefix):
        # cuDNN 9 for Windows has one set of directories for each CUDA release.
        releases = names(f"{prefix}/include", tuple("123456789"))
        rows += [((f"include/{release}",), (f"lib/{release}/x64",)) for release in releases]
    return [(existing(*includes), existing(*libraries)) for includes, libraries in rows] or [((), ())]


def prefix_of(path: str) -> str:
    """The prefix that a file or one of its usual directories lies under; any other directory is its own."""
    path = absolute(path)
    directory = os.path.dirname(path) if os.path.isfile(path) else path
    parts = directory.split("/")
    end = len(parts)
    while end > 2 and (parts[end - 1] in _SUBDIRECTORIES or parts[end - 1].replace(".", "", 1).isdigit()):
        end -= 1
    # A release number is a subdirectory only on Windows; ~/lib/12.4 is a prefix.
    numbered = any(part not in _SUBDIRECTORIES for part in parts[end:])
    if parts[end - 1] in _PREFIX_PARTS and (not numbered or _has_release_directories(directory)):
        parts = parts[: end - 1]
        # /bin and /lib are those of /usr, also in a mounted image.
        above = "/".join(parts)
        if not above or (os.path.islink(f"{above}/lib") and exists(f"{above}/usr/lib")):
            parts.append("usr")
    if parts[-2:-1] == ["targets"]:
        parts = parts[:-2]
    return "/".join(parts) or "/"


def settled(prefix: str) -> str:
    """/usr/local/cuda-12.4 for /usr/local/cuda: a link may move. Links higher up keep the spelling that people know."""
    return real(prefix) if os.path.islink(prefix) else prefix


def site_packages(prefix: str) -> list[str]:
    if os.path.basename(prefix) in _SITE_DIRS:
        return [prefix]
    # A venv's lib is quicker to list, and that of a conda environment quicker to ask by name.
    listed = names(f"{prefix}/lib", limit=_SMALL_DIRECTORY)
    versions = [name for name in listed if name.startswith("python3")] if len(listed) < _SMALL_DIRECTORY else _PYTHONS
    pythons = [f"{prefix}/lib/{version}" for version in versions]
    sites = [f"{python}/{site}" for python in filter(exists, pythons) for site in _SITE_DIRS]
    return list(filter(exists, [*sites, f"{prefix}/Lib/site-packages"]))


def enclosing_site(path: str) -> str | None:
    return next((path.partition(f"/{site}/")[0] + f"/{site}" for site in _SITE_DIRS if f"/{site}/" in path), None)


def packaging_of(prefix: str) -> Packaging:
    if enclosing_site(prefix):
        return "wheel"
    if exists(f"{prefix}/conda-meta") or (prefix.endswith("/Library") and exists(f"{prefix}/../conda-meta")):
        return "conda"
    if "/hpc_sdk/" in prefix or "/comm_libs/" in prefix or exists(f"{prefix}/../../math_libs"):
        return "hpc-sdk"
    return "system" if prefix.endswith("/usr") else "directory"
