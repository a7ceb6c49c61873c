"""Integers from a `.npy` or text file."""

import io
import re
from itertools import islice
from pathlib import Path

import numpy as np

from ..errors import InputError, Position, Source
from ..model import Locator, Points
from .files import as_text, read_bytes
from .integer_text import IntegerText
from .list_directed import without_repeats

# A spreadsheet's error cell is no comment.
_COMMENT = re.compile(r"(?<![A-Z])(?<!/0)!.*|#(?!N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!).*")
_PLAIN = re.compile(r"[0-9 \n]*")
_LONG_NUMBER = re.compile(r"[0-9]{19}")
_WORD = re.compile(r"[^\s,;]+")
_NOT_AN_INTEGER = re.compile(r"(?<![^\s,;])(?![+-]?[0-9]{1,19}(?![^\s,;]))[^\s,;]+")
_REAL = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?([eEdD][+-]?[0-9]+)?")
_GROUPED = re.compile(r"0|[1-9][0-9]{0,2}(,[0-9]{3})*")
_PADDED_GROUP = re.compile(r"[0-9],0[0-9]{2}")
_EMPTY_CELL = re.compile(r"(?:^|[,;])[ \t]*([,;])[ \t]*(?=[^\s,;])", re.MULTILINE)


def read_list_file(path: Path, at: Position) -> tuple[Points, Locator, set[int]]:
    """Returns the values, where each was written, and how many the lines of a text file have."""
    data = read_bytes(path, at)
    if data.startswith(b"\x93NUMPY") or path.suffix.lower() == ".npy":
        return _read_npy(path, data, at), lambda _: at, set()
    return _read_text(as_text(path, data, at))


def _read_npy(path: Path, data: bytes, at: Position) -> Points:
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # a damaged header raises whatever Python's own parser does
        raise InputError(at, f"{path} is not a usable .npy file: {error}") from None
    if array.size and array.dtype.kind not in "iu":
        advice = "save it with .astype(int)"
        if array.dtype.kind == "b":
            advice = "for the points where a mask is true, save numpy.flatnonzero(mask)"
        raise InputError(at, f"{path} holds {array.dtype} values, not integers", advice)
    if array.ndim > 2:
        raise InputError(at, f"{path} has {array.ndim} dimensions, but a list has 1 or 2")
    if array.size and int(array.max()) >= 2**63:
        raise InputError(at, f"{path} holds {array.max()}, which does not fit in 63 bits")
    return np.atleast_1d(array).astype(np.int64)


def _refuse_thousands(source: Source, text: str) -> None:
    """In a column such as 999 and 1,000 the comma parts no numbers."""
    group = _PADDED_GROUP.search(text)
    if group and all(map(_GROUPED.fullmatch, text.split())):
        raise InputError(
            Position.of_offset(source, group.start() + 1),
            "this comma looks like a thousands separator",
            "save the numbers without it, or put a space after it if it parts two numbers",
        )


def _read_text(source: Source) -> tuple[Points, Locator, set[int]]:
    if _PLAIN.fullmatch(source.text) and not _LONG_NUMBER.search(source.text):
        plain = IntegerText.of(source, source.text, "")  # far faster, for a mesh's part file
        return plain.values, plain.at, set(np.unique(plain.line_lengths()).tolist()) - {0}
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    text = text.replace("\x1a", " ")  # DOS's end of file
    _refuse_thousands(source, text)
    text, repeats = without_repeats(source, text)
    if bad := _NOT_AN_INTEGER.search(text):
        advice = "separate integers with spaces, commas or line ends, and start comments with #"
        if _REAL.fullmatch(bad[0]):
            advice = "write them as integers; numpy.savetxt needs fmt='%d'"
        message = f"expected an integer, but found {bad[0][:40]!r}"
        raise InputError(Position.of_offset(source, bad.start()), message, advice)
    if gap := _EMPTY_CELL.search(text):
        raise InputError(Position.of_offset(source, gap.start(1)), "a value is missing here")

    def locate(index: int) -> Position:
        return Position.of_offset(source, next(islice(_WORD.finditer(text), index, None)).start())

    spaced = text.replace(",", " ").replace(";", " ")
    words = spaced.split()
    try:
        numbers = np.array(words, dtype=np.int64)
    except OverflowError:
        index = next(i for i, word in enumerate(words) if abs(int(word)) >= 2**63)
        raise InputError(locate(index), f"{words[index]} does not fit in 63 bits") from None
    if repeats:
        counts = np.array([repeats.get(word.start(), 1) for word in _WORD.finditer(text)])
        written = np.arange(len(counts)).repeat(counts)
        return numbers[written], lambda index: locate(int(written[index])), set()
    return numbers, locate, {len(line.split()) for line in spaced.split("\n")} - {0}
