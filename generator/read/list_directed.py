"""Integers as Fortran's `write (unit, *)` leaves them: line ends mean nothing, and some compilers
write commas, and `3*7` for three sevens."""

import re
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError, Position, Source, counted
from ..model import Points
from .files import read_text
from .integer_text import IntegerText

_REPEAT = re.compile(r"(?<![^\s,;])[0-9]{1,18}\*(?=[+-]?[0-9])")


def without_repeats(source: Source, text: str) -> tuple[str, dict[int, int]]:
    """The text with blanks for its repeat counts, and those by the offset of their value."""
    repeats: dict[int, int] = {}

    def blank(repeat: re.Match[str]) -> str:
        repeats[repeat.end()] = int(repeat[0][:-1])
        return " " * len(repeat[0])

    text = _REPEAT.sub(blank, text) if "*" in text else text
    if sum(repeats.values()) > limits.LIST_LENGTH:
        raise InputError(Position(source), "the repeat counts in this file are too large")
    return text, repeats


class ListDirected:
    """Hands out a file's values in order."""

    def __init__(self, path: Path, at: Position) -> None:
        source = read_text(path, at)
        text, repeats = without_repeats(source, source.text.replace(",", " "))
        found = IntegerText.of(source, text, "this file should hold only integers")
        counts = np.ones(len(found.values), np.int64)
        counts[np.searchsorted(found.offsets, list(repeats))] = list(repeats.values())
        self._text = IntegerText(
            source, found.values.repeat(counts), found.offsets.repeat(counts), found.line_ends
        )
        self.taken = 0

    @property
    def left(self) -> int:
        return len(self._text.values) - self.taken

    def at(self, index: int) -> Position:
        return self._text.at(index)

    def take(self, count: int, what: str, least: int, most: int) -> Points:
        if count > self.left:
            raise InputError(
                self.at(len(self._text.values)),
                f"the file is cut short: it has {self.left} of {counted(count, 'value')} "
                f"for {what}",
            )
        found = self._text.values[self.taken : self.taken + count]
        for index in np.flatnonzero((found < least) | (found > most))[:1].tolist():
            bounds = str(least) if least == most else f"from {least} to {most}"
            message = f"{found[index]} is out of range: {what} must be {bounds}"
            raise InputError(self.at(self.taken + index), message)
        self.taken += count
        return found

    def one(self, what: str, least: int, most: int) -> int:
        return int(self.take(1, what, least, most)[0])

    def finish(self) -> None:
        if self.left:
            message = f"the file should end here, but has {counted(self.left, 'more value')}"
            raise InputError(self.at(self.taken), message)
