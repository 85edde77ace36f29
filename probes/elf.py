"""Reads the few parts of an ELF file that tell what it is. Nothing is loaded, and any size in the file may be a lie."""

import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

from probes.cpus import ELF_MACHINES
from probes.files import open_regular, read_at

_MAX_TABLE = 8 << 20
_MAX_SEARCH = 32 << 20
_CHUNK = 64 << 10
_STRING_REACH = 128
_WEAK = 2
_NEEDED, _STRTAB, _SONAME, _RPATH, _RUNPATH = 1, 5, 14, 15, 29


class Elf(NamedTuple):
    cpu: str
    soname: str | None = None
    needed: tuple[str, ...] = ()
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()


class ElfFile:
    """A context manager. For a file that is not ELF, `cpu` is None and every answer is empty."""

    def __init__(self, path: str) -> None:
        self._descriptor = open_regular(path)
        header = self._read(0, 64)
        self.cpu = cpu_of_header(header)
        # CUDA exists only for 64-bit little-endian processors; of other files the processor is enough.
        readable = self.cpu is not None and header[4:6] == b"\x02\x01"
        self._segments_at, self._sections_at, self._segment_count, self._section_count, self._names_index = (
            struct.unpack("<32xQQ8xH2xHH", header) if readable else (0, 0, 0, 0, 0)
        )

    def __enter__(self) -> "ElfFile":
        return self

    def __exit__(self, *_: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def summary(self) -> Elf | None:
        if self.cpu is None:
            return None
        tags = self._dynamic_tags()
        table = next((self._offset_of(value) for tag, value in tags if tag == _STRTAB), None)

        def strings(wanted: int) -> list[str]:
            found = (self._read(table + value, 4096) for tag, value in tags if tag == wanted and table)
            return [os.fsdecode(data.partition(b"\0")[0]) for data in found]

        rpath, runpath = (tuple(filter(None, ":".join(strings(tag)).split(":"))) for tag in (_RPATH, _RUNPATH))
        return Elf(self.cpu, next(iter(strings(_SONAME)), None), tuple(strings(_NEEDED)), rpath, runpath)

    def strings(self, start: bytes) -> Iterator[str]:
        """Each constant text that has `start`, from there to its end, read only as far as the caller goes."""
        offset, size = self._section(b".rodata")
        for position in range(offset, offset + min(size, _MAX_SEARCH), _CHUNK):
            chunk = self._read(position, min(_CHUNK + _STRING_REACH, offset + size - position))
            at = chunk.find(start)
            while 0 <= at < _CHUNK:
                yield chunk[at : at + _STRING_REACH].partition(b"\0")[0].decode("latin-1")
                at = chunk.find(start, at + 1)

    def function_code(self, name: bytes, limit: int) -> bytes:
        """The first bytes of an exported function."""
        name_at = self._read(*self._section(b".dynstr")).find(name + b"\0")
        symbols = self._read(*self._section(b".dynsym")) if name_at > 0 else b""
        key = max(name_at, 0).to_bytes(4, "little")
        at = symbols.find(key)
        while at > 0 and at % 24:
            at = symbols.find(key, at + 1)
        if not 0 < at <= len(symbols) - 24:
            return b""
        section, address, size = struct.unpack_from("<6xHQQ", symbols, at)
        offset = self._offset_of(address) if section else None
        return self._read(offset, min(size, limit)) if offset else b""

    def versions_needed(self) -> dict[str, list[str]]:
        """The symbol versions that it cannot do without, by the soname that must define them."""
        table, strings_at = self._read(*self._section(b".gnu.version_r")), self._section(b".dynstr")[0]
        needed: dict[str, list[str]] = {}
        at, step = 0, 1
        while step and at + 16 <= len(table) and len(needed) < 64:
            count, file, first, step = struct.unpack_from("<2xHIII", table, at)
            rows = table[at + first : at + first + 16 * min(count, 256)]
            versions = struct.iter_unpack("<4xH2xI4x", rows[: len(rows) - len(rows) % 16])
            offsets = [file, *(name for flags, name in versions if not flags & _WEAK)]
            soname, *texts = (os.fsdecode(self._read(strings_at + one, 64).partition(b"\0")[0]) for one in offsets)
            needed[soname] = texts
            at += step
        return needed

    def versions_defined(self) -> frozenset[bytes]:
        table, strings_at = self._read(*self._section(b".gnu.version_d")), self._section(b".dynstr")[0]
        offsets: list[int] = []
        at, step = 0, 1
        while step and at + 20 <= len(table) and len(offsets) < 1024:
            first, step = struct.unpack_from("<12xII", table, at)
            offsets.append(int.from_bytes(table[at + first : at + first + 4], "little"))
            at += step
        start = min(offsets[1:], default=0)  # The first is the soname. The others lie together.
        text = self._read(strings_at + start, max(offsets[1:], default=0) - start + 64)
        return frozenset(text[one - start : one - start + 64].partition(b"\0")[0] for one in offsets[1:])

    def _read(self, offset: int, size: int) -> bytes:
        return b"" if self._descriptor is None else read_at(self._descriptor, offset, min(size, _MAX_TABLE))

    def _table(self, layout: str, offset: int, count: int) -> list[tuple[int, ...]]:
        size = struct.calcsize(layout)
        data = self._read(offset, size * min(count, 1024))
        return list(struct.iter_unpack(layout, data[: len(data) - len(data) % size]))

    def _segments(self, kind: int) -> list[tuple[int, ...]]:
        """Offset, address and size of each segment of this kind."""
        rows = self._table("<I4xQQ8xQ16x", self._segments_at, self._segment_count)
        return [row[1:] for row in rows if row[0] == kind]

    def _offset_of(self, address: int) -> int | None:
        return next(
            (at + address - start for at, start, size in self._segments(1) if 0 <= address - start < size), None
        )

    def _dynamic_tags(self) -> list[tuple[int, ...]]:
        tags = [tag for offset, _, size in self._segments(2)[:1] for tag in self._table("<QQ", offset, size // 16)]
        return tags[: next((index for index, tag in enumerate(tags) if tag[0] == 0), None)]

    def _section(self, name: bytes) -> tuple[int, int]:
        """Offset and size; both zero when there is no such section."""
        sections = self._table("<I20xQQ24x", self._sections_at, self._section_count)
        names = self._read(*sections[self._names_index][1:]) if self._names_index < len(sections) else b""
        return next(((offset, size) for at, offset, size in sections if names.startswith(name + b"\0", at)), (0, 0))


def cpu_of_header(header: bytes) -> str | None:
    if len(header) < 64 or not header.startswith(b"\x7fELF"):
        return None
    machine = int.from_bytes(header[18:20], "big" if header[5] == 2 else "little")
    return ELF_MACHINES.get(machine, f"machine {machine}")


def read_elf(path: str) -> Elf | None:
    with ElfFile(path) as file:
        return file.summary()
