"""Integers as Fortran's `write (unit, *)` leaves them: line ends mean nothing, and some compilers
write commas, and `3*7` for three sevens."""

import re
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError, Position, counted
from ..model import Points
from .integer_text import IntegerText, read_text

_REPEAT = re.compile(r"(?<![^\s,])[0-9]{1,9}\*(?=[+-]?[0-9])")


class ListDirected:
    """Hands out a file's values in order."""

    def __init__(self, path: Path, at: Position) -> None:
        source = read_text(path, at)
        text = source.text.replace(",", " ")
        repeats: dict[int, int] = {}  # by the offset of the value

        def blank(repeat: re.Match[str]) -> str:
            repeats[repeat.end()] = int(repeat[0][:-1])
            return " " * len(repeat[0])

        if "*" in text:
            text = _REPEAT.sub(blank, text)
        found = IntegerText.of(source, text, "this file should hold only integers")
        if sum(repeats.values()) > limits.LIST_LENGTH:
            raise InputError(Position(source), "the repeat counts in this file are too large")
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
