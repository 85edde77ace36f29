"""Reading text files as people save them."""

import codecs
import os
import re
import stat
from typing import BinaryIO

from doctor.model.errors import DoctorError

SIZE_LIMIT = 64 * 2**20
SAMPLE_BYTES = 4096

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def wide_or_marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark names, or that UTF-16 betrays without one."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    sample = head[:SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) // 4 and min(even, odd) <= len(sample) // 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        pass
    # Accented Latin letters stand alone; Chinese text comes in pairs and runs of high bytes.
    paired = sum(map(len, re.findall(rb"(?:[\x81-\xfe][\xa1-\xfe])+", line)))
    if paired > sum(byte > 127 for byte in line) * 0.75 or re.search(rb"[\x81-\xfe]{4}", line):
        try:
            return line.decode("gb18030")
        except UnicodeDecodeError:
            pass
    try:
        return line.decode("cp1252")
    except UnicodeDecodeError:
        return line.decode("latin-1")


def decode(data: bytes) -> str:
    if encoding := wide_or_marked_encoding(data):
        return data.decode(encoding, "replace")
    return decode_mixed(data)


def decode_mixed(data: bytes) -> str:
    """UTF-8, GBK or Windows-1252."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Line by line, because a compiler's message in one encoding can sit beside paths in another.
        return "\n".join(map(_decode_line, data.split(b"\n")))


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves form feeds and Unicode separators inside values alone."""
    return text.split("\n" if "\n" in text else "\r")


def read_limited(stream: BinaryIO, name: str) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(2**20):
        size += len(chunk)
        if size > SIZE_LIMIT:
            raise DoctorError(f"{name} is larger than {SIZE_LIMIT >> 20} MB, far beyond any CMake cache.")
        chunks.append(chunk)
    return b"".join(chunks)


def read_input(path: str) -> bytes:
    """A file that the user named: failure is theirs to hear about."""
    try:
        with open(path, "rb") as stream:
            return read_limited(stream, path)
    except FileNotFoundError:
        raise DoctorError(f"{path} does not exist.") from None
    except (OSError, ValueError) as error:
        raise DoctorError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def read_optional(*parts: str) -> str:
    """A file that may help: empty when it is absent, unreadable, too large or not a regular file."""
    path = os.path.join(*parts)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > SIZE_LIMIT:
            return ""
        with open(path, "rb") as stream:
            return decode(stream.read())
    except (OSError, ValueError):
        return ""
