"""The bytes and the text of input files."""

import codecs
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from .. import limits
from ..errors import InputError, Position, Source

_PACKED = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"PK\x03\x04": "zip"}
_opened: ContextVar[dict[Path, os.stat_result] | None] = ContextVar("opened", default=None)
_given: ContextVar[tuple[Path, bytes] | None] = ContextVar("given", default=None)


@contextmanager
def noting_inputs() -> Iterator[Mapping[Path, os.stat_result]]:
    """Yields a mapping that takes each file as it is opened, with its status then."""
    opened: dict[Path, os.stat_result] = {}
    token = _opened.set(opened)
    try:
        yield opened
    finally:
        _opened.reset(token)


@contextmanager
def giving_input(path: Path, data: bytes) -> Iterator[None]:
    """For a description that is in memory. The path need not exist."""
    token = _given.set((path, data))
    try:
        yield
    finally:
        _given.reset(token)


@contextmanager
def open_input(path: Path, named_at: Position) -> Iterator[BinaryIO]:
    """Every file that a description reads is opened here."""
    try:
        try:
            stream = path.open("rb")
        except ValueError:
            raise InputError(named_at, f"{str(path)!r} is not a possible file name") from None
        if (opened := _opened.get()) is not None:
            opened.setdefault(path, os.fstat(stream.fileno()))
        with stream:
            yield stream
    except OSError as error:
        raise InputError(named_at, f"cannot read {path}: {error.strerror}") from None


def read_bytes(path: Path, named_at: Position) -> bytes:
    if (given := _given.get()) and given[0] == path:
        return given[1]
    with open_input(path, named_at) as stream:
        found = os.fstat(stream.fileno())
        has_size = stat.S_ISREG(found.st_mode)
        limit = limits.FILE_BYTES if has_size else limits.STREAM_BYTES
        if (
            found.st_size <= limit
            and len(data := stream.read(-1 if has_size else limit + 1)) <= limit
        ):
            return data
    raise InputError(named_at, f"{path} is larger than the limit of {limit >> 20} MiB")


def read_text(path: Path, at: Position) -> Source:
    return as_text(path, read_bytes(path, at), at)


def as_text(path: Path, data: bytes, at: Position) -> Source:
    for magic, packer in _PACKED.items():
        if data.startswith(magic):
            raise InputError(at, f"{path} is compressed with {packer}", "unpack it first")
    if data.startswith((b"CDF", b"\x89HDF")):
        raise InputError(at, f"{path} is netCDF, not text", "the kinds mpas and ugrid read netCDF")
    return decode(path, data)


def decode(path: Path, data: bytes) -> Source:
    """Takes UTF-8, or UTF-16 with a byte-order mark, and any line ending."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and re.match(rb"([^\0]\0){2}|(\0[^\0]){2}", data):
        message = "this looks like UTF-16 with no byte-order mark"
        raise InputError(Position(Source(str(path))), message, "save the file as UTF-8")
    encoding = "utf-16" if wide else "utf-8-sig"
    try:
        return _source(path, data.decode(encoding))
    except UnicodeDecodeError:
        source = _source(path, data.decode(encoding, "replace"))
        at = Position.of_offset(source, source.text.index("\N{REPLACEMENT CHARACTER}"))
        raise InputError(at, "this is not UTF-8 text", "save the file as UTF-8") from None


def _source(path: Path, text: str) -> Source:
    return Source(str(path), text.replace("\r\n", "\n").replace("\r", "\n"))
