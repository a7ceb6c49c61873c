"""The bytes and the text of input files."""

import codecs
from pathlib import Path

from ..errors import InputError, Position, Source


def read_bytes(path: Path, named_at: Position) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(named_at, f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise InputError(named_at, f"{str(path)!r} is not a possible file name") from None


def decode(path: Path, data: bytes) -> Source:
    """Takes UTF-8, or UTF-16 with a byte-order mark, and any line ending."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if wide else "utf-8-sig"
    try:
        return _source(path, data.decode(encoding))
    except UnicodeDecodeError:
        source = _source(path, data.decode(encoding, "replace"))
        at = Position.of_offset(source, source.text.index("\N{REPLACEMENT CHARACTER}"))
        raise InputError(at, "this is not UTF-8 text", "save the file as UTF-8") from None


def _source(path: Path, text: str) -> Source:
    return Source(str(path), text.replace("\r\n", "\n").replace("\r", "\n"))
