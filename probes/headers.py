"""Versions and limits that headers state."""

import os
import re

from probes.catalog import GpuLibrary
from probes.files import followed, read_bytes
from probes.model import CompilerLimits
from probes.versions import cuda_release


def _macros(header: str, *wanted: str) -> list[int]:
    """The number that each macro is defined as; empty unless the header defines them all."""
    text = read_bytes(header)
    values = [value for name in wanted if (value := _macro(text, name.encode())) is not None]
    return values if len(values) == len(wanted) else []


def _macro(text: bytes, name: bytes) -> int | None:
    at = text.find(name)
    while at >= 0:
        before = text[max(at - 64, 0) : at].rpartition(b"\n")[2]
        words = text[at : at + 128].split(None, 2)
        if b"".join(before.split()) == b"#define" and words[0] == name and words[1:] and words[1].isdigit():
            return int(words[1])
        at = text.find(name, at + 1)
    return None


def cuda_version(include_dir: str) -> str | None:
    found = _macros(f"{include_dir}/cuda_runtime_api.h", "CUDART_VERSION")
    found = found or _macros(f"{include_dir}/cuda.h", "CUDA_VERSION")
    return cuda_release(found[0]) if found else None


def library_version(row: GpuLibrary, include_dir: str) -> str | None:
    # The main header comes first: beside that of cuDNN 7, a cudnn_version.h is left over from another install.
    header = f"{include_dir}/{row.header}"
    files = [header]
    if row.version_header:
        # Debian links cudnn.h to a cudnn_v9.h in another directory, which has a cudnn_version_v9.h beside it.
        directory, name = os.path.split(followed(header))
        beside = name.replace(row.header.removesuffix(".h"), row.version_header.removesuffix(".h"))
        files += [f"{include_dir}/{row.version_header}", f"{directory}/{beside}"]
    found = (_macros(file, *macros) for file in files for macros in row.version_macros)
    return ".".join(map(str, next(filter(None, found), []))) or None


def host_compiler_limits(include_dir: str, fallback: CompilerLimits) -> CompilerLimits:
    """From the conditions in host_config.h, since its comments and messages can be out of date."""
    text = b"\n" + (read_bytes(f"{include_dir}/crt/host_config.h") or read_bytes(f"{include_dir}/host_config.h"))
    # Other builds of clang have blocks and limits of their own, which come first.
    text = re.sub(rb"(?s)\n#if defined\(__HORIZON__\)\s*\n#if \(__clang_major__.*?\n#endif", b"", text)

    def bound(start: bytes, sign: bytes) -> int | None:
        """The number after `sign` in the first condition that begins with `start`."""
        at = text.find(b"\n#if " + start)
        condition = text[at + 1 : at + 200].partition(b"\n")[0] if at >= 0 else b""
        number = condition.partition(sign)[2].replace(b")", b" ").split()[:1]
        return int(number[0]) if number and number[0].isdigit() else None

    def highest(start: bytes) -> int | None:
        refused = bound(start, b" >= ")
        return refused - 1 if refused else bound(start, b" > ")

    return CompilerLimits(
        # `__GNUC__ >= 4` and the like select features; the refusal is written with `>`.
        bound(b"__GNUC__ > ", b" > ") or fallback.max_gcc,
        highest(b"(__clang_major__ >") or fallback.max_clang,
        (highest(b"_MSC_VER < ") and bound(b"_MSC_VER < ", b" < ")) or fallback.min_msvc,
        highest(b"_MSC_VER < ") or fallback.max_msvc,
    )
