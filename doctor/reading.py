"""Reading text files: this machine's own, and those that people saved elsewhere."""

import codecs
import os
import stat
import sys
import warnings
from typing import BinaryIO, NamedTuple

from doctor.model.errors import DoctorError

CACHE_LIMIT = 4 * 2**20
SIZE_LIMIT = 64 * 2**20
SAMPLE_BYTES = 4096

_WRITER_PATIENCE_SECONDS = 2
_ASCII = bytes(range(128))
_WIDE = {
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16",
    "utf_16_be": "UTF-16",
    "utf_32": "UTF-32",
    "utf_32_le": "UTF-32",
    "utf_32_be": "UTF-32",
}
_NARROW = {"utf_8": "UTF-8", "cp1252": "Windows-1252", "gb18030": "GBK"}


class Encoding(NamedTuple):
    codec: str = "utf_8"
    guessed: bool = False

    @property
    def wide(self) -> bool:
        return self.codec in _WIDE

    def announce(self, name: str) -> None:
        if self.guessed:
            label = (_WIDE | _NARROW)[self.codec]
            text = f"{name} is not plain UTF-8; it was read as {label}, which is a guess."
            warnings.warn(text, UnicodeWarning, stacklevel=1)


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def encoding_of(data: bytes) -> Encoding:
    """For text from elsewhere. A log mixes the output of several programs, so its most telling line decides."""
    if b"\0" in data[:SAMPLE_BYTES] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sample, choices = data[:SAMPLE_BYTES], _NARROW | _WIDE
    elif _is_utf8(data):
        return Encoding()
    else:
        lines = (line for line in data.splitlines() if not _is_utf8(line))
        sample, choices = max(lines, key=lambda line: len(line.translate(None, _ASCII))), _NARROW
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=list(choices), threshold=1, preemptive_behaviour=False).best()
    if best is None or best.encoding not in choices:
        return Encoding(guessed=not _is_utf8(data))
    return Encoding(best.encoding, guessed=not best.bom and best.encoding != "utf_8")


def decode_saved(data: bytes, encoding: Encoding) -> str:
    if encoding.wide or encoding.codec == "utf_8":
        return data.decode(encoding.codec, "replace").removeprefix("\ufeff")
    lines = data.splitlines(keepends=True)
    return "".join(line.decode("utf_8" if _is_utf8(line) else encoding.codec, "replace") for line in lines)


def decode(data: bytes) -> str:
    """For what was written on this machine: a path in it names the same file again, whatever its bytes."""
    return data.removeprefix(codecs.BOM_UTF8).decode(sys.getfilesystemencoding(), "surrogateescape")


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves form feeds and Unicode separators inside values alone."""
    return text.split("\n" if "\n" in text else "\r")


def read_limited(stream: BinaryIO, name: str) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(2**20):
        size += len(chunk)
        if size > CACHE_LIMIT:
            raise DoctorError(f"{name} is larger than {CACHE_LIMIT >> 20} MB, far beyond any CMake cache.")
        chunks.append(chunk)
    return b"".join(chunks)


def _open_without_hanging(path: str, flags: int) -> int:
    """A named pipe that nobody writes to reads as empty."""
    if sys.platform == "win32" or not stat.S_ISFIFO(os.stat(path).st_mode):
        return os.open(path, flags)
    import select

    descriptor = os.open(path, flags | os.O_NONBLOCK)
    select.select([descriptor], [], [], _WRITER_PATIENCE_SECONDS)
    os.set_blocking(descriptor, True)
    return descriptor


def read_input(path: str) -> bytes:
    """A cache that the user named: failure is theirs to hear about."""
    try:
        with open(path, "rb", opener=_open_without_hanging) as stream:
            data = read_limited(stream, path)
            if not data and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
                raise DoctorError(f"{path} is a pipe that nothing was written to.")
            return data
    except FileNotFoundError:
        raise DoctorError(f"{path} does not exist.") from None
    except (OSError, ValueError) as error:
        raise DoctorError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def read_optional_bytes(path: str, limit: int = SIZE_LIMIT) -> bytes:
    """A file that may help: empty when it is absent, unreadable, too large or not a regular file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return b""
        with open(path, "rb") as stream:
            return stream.read()
    except (OSError, ValueError):
        return b""


def read_optional(*parts: str) -> str:
    return decode(read_optional_bytes(os.path.join(*parts)))


def read_settings(path: str) -> str:
    """A local file that people write by hand, and that a Windows editor may have saved as UTF-16."""
    data = read_optional_bytes(path)
    if not (encoding := encoding_of(data)).wide:
        return decode(data)
    encoding.announce(path)
    return decode_saved(data, encoding)
