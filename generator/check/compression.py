"""A list of integers as letters, in which a stretch that has occurred before takes a few.

This is LZ77 on numbers. zlib would do, but its bytes differ between builds, and the check program
would need it too. The text is a series of: a count, that many numbers, and then the length and the
distance of a stretch to repeat. Signed numbers are numbered 0, -1, 1, -2 and so on. Each is in base
26 from its lowest digit, with the last digit as a capital.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ..model import Points

_BASE = 26
_WINDOW = 16  # numbers in the shortest repeat; a power of two


def compressed(numbers: Points, sequel: Iterable[tuple[list[int], int, int]] = ()) -> str:
    """`sequel` goes on with repeats that the caller knows: some numbers, a length, a distance."""
    unsigned = numbers << 1 ^ numbers >> 63
    parts: list[Points | list[int]] = []
    done = 0
    for start, length, distance in [*_repeats(numbers), (len(numbers), 0, 0)]:
        parts += [[start - done], unsigned[done:start], [length, distance]]
        done = start + length
    for plain, length, distance in sequel:
        parts.append([len(plain), *(n << 1 ^ n >> 63 for n in plain), length, distance])
    return _letters(np.concatenate(parts, dtype=np.int64))


def _repeats(numbers: Points) -> Iterator[tuple[int, int, int]]:
    """The start, length and distance of each, taken greedily."""
    starts, origins = _recurring_windows(numbers)
    place = 0
    while (next_one := starts.searchsorted(place)) < len(starts):
        start, origin = int(starts[next_one]), int(origins[next_one])
        length = _common_length(numbers, origin, start)
        if length:  # else only the hashes were equal
            yield start, length, start - origin
        place = start + max(length, 1)


def _recurring_windows(numbers: Points) -> tuple[Points, Points]:
    """Where a window starts that has occurred before, in order, and where it last did."""
    hashes, span = numbers.astype(np.uint64), 1
    while span < _WINDOW:
        mixed = hashes[:-span] * np.uint64(0xD6E8FEB86659FD93)
        hashes, span = (mixed ^ mixed >> np.uint64(32)) + hashes[span:], 2 * span
    order = np.argsort(hashes, kind="stable")
    recurs = np.flatnonzero(np.diff(hashes[order]) == 0)
    origins = np.full(len(hashes), -1)
    origins[order[recurs + 1]] = order[recurs]
    starts = np.flatnonzero(origins >= 0)
    return starts, origins[starts]


def _common_length(numbers: Points, origin: int, start: int) -> int:
    reach = 8 * _WINDOW
    while True:
        later = numbers[start : start + reach]
        differs = later != numbers[origin : origin + len(later)]
        if differs[first := int(differs.argmax())]:
            return first
        if len(later) < reach:
            return len(later)
        reach *= 8


def _letters(numbers: Points) -> str:
    lengths = np.ones(len(numbers), dtype=np.int64)
    bound = _BASE
    while bound <= int(numbers.max()):
        lengths += numbers >= bound
        bound *= _BASE
    letters = np.empty(int(lengths.sum()), dtype=np.uint8)
    places = lengths.cumsum() - lengths
    while len(numbers):
        numbers, digits = np.divmod(numbers, _BASE)
        goes_on = numbers > 0
        letters[places] = digits + np.where(goes_on, ord("a"), ord("A"))
        numbers, places = numbers[goes_on], places[goes_on] + 1
    return letters.tobytes().decode("ascii")
