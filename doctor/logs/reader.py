"""A log's bytes as blocks of text, whatever its encoding, in constant memory."""

import codecs
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO

from doctor.model.errors import DoctorError
from doctor.reading import SAMPLE_BYTES, decode_saved, encoding_of

BLOCK_BYTES = 1 << 19
MAX_LOG_BYTES = 1 << 30

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\a\b\t\n\f\r\x1b"))


def read_blocks(stream: BinaryIO, name: str) -> Iterator[str]:
    """Blocks that end at a line end wherever the lines are shorter than a block."""
    head, chunks = _peek(_limited(iter(lambda: stream.read(BLOCK_BYTES), b""), name))
    unknown_size = (not stream.seekable() and len(head) >= BLOCK_BYTES) or head.startswith(_GZIP_MAGIC)
    if head.startswith(_GZIP_MAGIC):
        head, chunks = _peek(_limited(_gunzip(chunks, name), name))
    if (whole := encoding_of(head[:SAMPLE_BYTES])).wide:
        head, chunks = _peek(_to_utf8(chunks, whole.codec))
    sample = head[:SAMPLE_BYTES]
    if len(sample.translate(None, _CONTROL_BYTES)) < 0.95 * len(sample):
        raise DoctorError(f"{name} is binary, not a log: give text, plain or compressed with gzip.")
    if whole.wide:
        whole.announce(name)
    # Beside LF, a lone CR only redraws a progress bar, and editors do not count it as a line.
    lone_cr = " " if b"\n" in head else "\n"
    blank = True
    for block in _cut_between_lines(_measured_first(chunks) if unknown_size else chunks):
        data = block.replace(b"\0", b"")
        encoding = encoding_of(data)
        encoding.announce(name)
        text = decode_saved(data, encoding).replace("\ufeff", "")
        blank = blank and not text.strip()
        yield text.replace("\r\n", "\n").replace("\r", lone_cr)
    if blank:
        raise DoctorError(f"{name} is empty: errors go to stderr, so capture them with 2>&1.")


def refuse_oversized(size: int, name: str) -> None:
    if size > MAX_LOG_BYTES:
        raise DoctorError(f"{name} is over the limit of {MAX_LOG_BYTES >> 20} MiB: give the part around the failure.")


def _limited(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        refuse_oversized(size, name)
        yield chunk


def _measured_first(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Takes it all in before any is searched, so that a pipe that never ends is refused in seconds."""
    unsaved = b""
    with ExitStack() as stack:
        try:
            spool = stack.enter_context(TemporaryFile(buffering=0))
        except OSError:
            yield from chunks
            return
        for unsaved in chunks:
            # Without room on the disk, the rest is searched as it comes.
            with suppress(OSError):
                unsaved = unsaved[spool.write(unsaved) :]
            if unsaved:
                break
        spool.seek(0)
        yield from iter(lambda: spool.read(BLOCK_BYTES), b"")
    yield unsaved
    yield from chunks


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= SAMPLE_BYTES:
            break
    return head, chain([head], chunks)


def _gunzip(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """An archive that was cut short, or has rubbish at its end, gives what it holds."""
    inflater, readable = zlib.decompressobj(_GZIP_WINDOW), False
    try:
        for pending in chunks:
            while pending:
                if plain := inflater.decompress(pending, BLOCK_BYTES):
                    readable = True
                    yield plain
                if inflater.eof:
                    pending, inflater = inflater.unused_data, zlib.decompressobj(_GZIP_WINDOW)
                else:
                    pending = inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error:
        if not readable:
            raise DoctorError(f"{name} is a damaged gzip file.") from None


def _to_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    return (decoder.decode(chunk).encode() for chunk in chunks)


def _cut_between_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        rest += chunk
        if len(rest) >= BLOCK_BYTES:
            # A space is never part of a longer character, in UTF-8 or in GBK.
            end = rest.rfind(b"\n") + 1 or rest.rfind(b" ") + 1 or len(rest)
            yield rest[:end]
            rest = rest[end:]
    yield rest
