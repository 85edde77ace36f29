"""What a library file tells of its version and its CUDA."""

import os
from typing import NamedTuple

from probes.catalog import GpuLibrary
from probes.elf import ElfFile
from probes.files import first_file, followed
from probes.versions import cuda_release, leading_version, version_key

_CUDA_LIBRARIES = ("libcudart.", "libcublas", "libcufft", "libcurand", "libcusolver", "libcusparse", "libnvrtc")
# Libraries whose soname ends in the CUDA major.
_CUDA_MAJOR_MARKS = ("libcudart.so.", "libcublas.so.", "libcublasLt.so.")
_MOV_EAX = 0xB8


class Binary(NamedTuple):
    version: str | None = None
    cuda: str | None = None
    cpu: str | None = None
    needs: tuple[str, ...] = ()


def read_binary(path: str, soname_has_major: bool = True) -> Binary:
    """What any library tells by its name and its dynamic section."""
    with ElfFile(path) as file:
        elf = file.summary()
    version = leading_version(os.path.basename(followed(path)).partition(".so.")[2])
    if elf is None:
        from probes.archive import archive_cpu

        return Binary(version, cpu=archive_cpu(path))
    # A file can be renamed; its soname cannot.
    by_soname = leading_version((elf.soname or "").partition(".so.")[2])
    if soname_has_major and by_soname and version_key(version)[:1] != version_key(by_soname)[:1]:
        version = by_soname
    needs = tuple(name for name in elf.needed if name.startswith(_CUDA_LIBRARIES))
    return Binary(version, _only_major(needs), elf.cpu, needs)


def read_library(row: GpuLibrary, path: str) -> Binary:
    binary = read_binary(path, soname_has_major=not row.in_toolkit)
    if row.numbered_by_abi:
        binary = binary._replace(version=None)
    if not row.needs_cuda:
        return binary._replace(cuda=None)
    if row.banner:
        return _by_banner(path, row.banner, binary)
    return _by_siblings(row, path, binary) if row.cudart_function else binary


def _by_banner(path: str, banner: str, binary: Binary) -> Binary:
    with ElfFile(path) as file:
        for text in file.strings(banner.encode()):
            version, _, cuda = text.removeprefix(banner).partition("+cuda")
            if version[:1].isdigit() and cuda[:1].isdigit():
                return binary._replace(version=leading_version(version), cuda=leading_version(cuda, 2))
    return binary


def _by_siblings(row: GpuLibrary, path: str, binary: Binary) -> Binary:
    core = _sibling(path, binary.version, row.cores)
    needs = tuple(dict.fromkeys(binary.needs + (read_binary(core).needs if core else ())))
    cuda = _cudart_constant(core or path, row.cudart_function or "") or _only_major(needs)
    if not cuda and (user := _sibling(path, binary.version, row.cublas_users)):
        with ElfFile(user) as file:
            cuda = _only_major(tuple(file.strings(b"libcublas")))
    return binary._replace(cuda=cuda, needs=needs)


def _sibling(path: str, version: str | None, stems: tuple[str, ...]) -> str | None:
    """Another library of the same release. A directory can hold several releases."""
    directory = os.path.dirname(followed(path))
    return first_file(f"{directory}/lib{stem}.so.{version}" for stem in stems)


def _cudart_constant(path: str, function: str) -> str | None:
    """On x86-64, the function moves its answer into eax."""
    with ElfFile(path) as file:
        code = file.function_code(function.encode(), 160) if file.cpu == "x86_64" else b""
    moved = {int.from_bytes(code[at + 1 : at + 5], "little") for at in range(len(code) - 4) if code[at] == _MOV_EAX}
    plausible = [number for number in moved if 7000 <= number < 30_000 and number % 10 == 0 and number % 1000 < 200]
    return cuda_release(plausible[0]) if len(plausible) == 1 else None


def _only_major(sonames: tuple[str, ...]) -> str | None:
    majors = {leading_version(name, 1) for name in sonames if name.startswith(_CUDA_MAJOR_MARKS)} - {None}
    return majors.pop() if len(majors) == 1 else None
