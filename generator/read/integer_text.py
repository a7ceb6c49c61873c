"""The integers of a large text file, with their places and no Python object for each."""

import re
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, Position, Source
from ..model import Points

_LONGEST = 18  # digits that always fit in 63 bits
_BLANKS = " \t\n\v\f\N{NO-BREAK SPACE}\x1a"  # the last is DOS's end of file
_BAD_WORD = re.compile(
    rf"(?<![^{_BLANKS}])(?![+-]?[0-9]{{1,{_LONGEST}}}(?![^{_BLANKS}]))[^{_BLANKS}]+"
)
_TO_SPACES = bytes.maketrans(b"\t\v\f\xa0\x1a", b"     ")


@dataclass(frozen=True, eq=False)
class IntegerText:
    source: Source
    values: Points
    offsets: Points  # of each value in the text
    line_ends: Points  # the offset of each newline, and then the text's length

    @classmethod
    def of(cls, source: Source, text: str, advice: str) -> "IntegerText":
        """`text` is the source's, with spaces in place of whatever is not to be read."""
        data = text.encode("latin-1", "replace").translate(_TO_SPACES)
        letters = np.frombuffer(data, np.uint8)
        bounds = np.flatnonzero(np.diff(letters > ord(" "), prepend=False, append=False))
        starts, ends = bounds[::2], bounds[1::2]
        # The expression is slow, and most files have nothing but short runs of digits.
        unusual = data.translate(None, b"0123456789 \n") or (ends - starts > _LONGEST).any()
        if unusual and (bad := _BAD_WORD.search(text)):
            message = f"expected an integer, but found {bad[0][:40]!r}"
            if bad[0].isascii() and bad[0].isdigit():
                message = f"{bad[0][:40]} is too large"
            raise InputError(Position.of_offset(source, bad.start()), message, advice)
        values = np.fromstring(data, np.int64, sep=" ") if len(starts) else np.empty(0, np.int64)
        line_ends = np.append(np.flatnonzero(letters == ord("\n")), len(data))
        return cls(source, values, starts.copy(), line_ends)

    def line_lengths(self) -> Points:
        """How many values each line has."""
        return np.diff(np.searchsorted(self.offsets, self.line_ends), prepend=0)

    def at(self, index: int) -> Position:
        """Past the last value, this is where the text ends."""
        if index >= len(self.offsets):
            return Position.of_offset(self.source, len(self.source.text.rstrip()))
        return Position.of_offset(self.source, int(self.offsets[index]))
