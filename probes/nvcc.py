"""The real nvcc behind a path, its version, and the architectures that it has."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from probes import releases
from probes.elf import ElfFile
from probes.files import first_file, read_bytes, real
from probes.model import Toolkit
from probes.versions import leading_version, version_key

_BANNER = "Cuda compilation tools, release "
_MAX_WRAPPERS = 4


def nvcc_in(prefix: str) -> str | None:
    return first_file((f"{prefix}/bin/nvcc", f"{prefix}/bin/nvcc.exe"))


def _script(path: str) -> str:
    head = read_bytes(path, 8192)
    return os.fsdecode(head) if head.startswith(b"#!") else ""


def real_nvcc(path: str) -> str:
    """Follows links, and shell wrappers that name exactly one nvcc by its full path."""
    path = real(path)
    for _ in range(_MAX_WRAPPERS):
        lines = [line for line in _script(path).splitlines() if "/nvcc" in line and not line.lstrip().startswith("#")]
        if any("$" in line.partition("/nvcc")[0] for line in lines):
            break
        # A path is one word, or, when it has spaces, all that lies between two quotes.
        pieces = [piece for line in lines for piece in line.replace("'", '"').split('"')]
        words = {*pieces, *(word.rpartition("=")[2] for piece in pieces for word in piece.split())}
        targets = [word for word in words if word.startswith("/") and word.endswith("/nvcc") and os.path.isfile(word)]
        if len(targets) != 1:
            break
        path = real(targets[0])
    return path


def nvcc_version(path: str) -> str | None:
    """Major and minor. `path` is a real nvcc, whose banner lies early among its constants."""
    with ElfFile(path) as file:
        texts = file.strings(_BANNER.encode()) if file.cpu else iter([_script(path)])
        releases = (text.partition(_BANNER)[2] for text in texts)
        return next((leading_version(release, 2) for release in releases if release[:1].isdigit()), None)


class Offer(NamedTuple):
    """What an nvcc compiles for."""

    version: str | None
    numbers: tuple[int, ...]
    variants: frozenset[str]
    """The names with a suffix: "90a"."""
    complete: bool
    """False for a release after the table whose nvcc was not read: it may have newer architectures."""

    def refuses(self, name: str) -> bool:
        number = int(name.rstrip("af"))
        if not self.numbers or (not self.complete and number >= 100):
            return False
        return number not in self.numbers if name.isdigit() else name not in self.variants

    def refused(self, names: Iterable[str]) -> list[str]:
        return sorted(filter(self.refuses, set(names)), key=lambda name: (int(name.rstrip("af")), name))


@lru_cache(maxsize=8)
def _architecture_names(nvcc: str) -> frozenset[str]:
    with ElfFile(real_nvcc(nvcc)) as file:
        found = (re.fullmatch(r"compute_(\d{2,3}[af]?)", text) for text in file.strings(b"compute_"))
        return frozenset(match[1] for match in found if match)


def offer_of(toolkit: Toolkit) -> Offer:
    """The names inside nvcc, where it is on this machine. For releases before 12 the table is final."""
    version = toolkit.version
    is_readable = toolkit.nvcc and version_key(toolkit.nvcc_version) >= (12,)
    names = _architecture_names(toolkit.nvcc) if is_readable else frozenset()
    if plain := {name for name in names if name.isdigit()}:
        return Offer(version, tuple(sorted(map(int, plain))), names - plain, complete=True)
    return Offer(version, releases.architectures(version), releases.variants(version), releases.is_known(version))
