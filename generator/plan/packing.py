"""The transfers of a very large exchange as text, from which each rank plans its own links.

Tables and descriptors for all links would take a compiler gigabytes, and a string takes it little.
The runtime's `halogen_unpack_transfers` reads this form.
"""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ..model import Points
from ..transfers import Bundle, concatenated
from .ir import Packed

MOST_SHAPES = 10_000
MOST_TABLE_ENTRIES = 6_000_000
_DIGIT_BITS = 4


def pack(name: str, bundles: Iterable[Bundle], sizes: tuple[int, ...]) -> Packed:
    """A transfer is two numbers: how far its destination is from the last one's, and the same for
    its source, with the sign as the lowest bit. Each link begins at point 0, and equal links share
    their text."""
    ordered = sorted(bundles, key=attrgetter("target", "source", "swapped"))
    different = {bundle.lists.digest: bundle.lists for bundle in ordered}
    lists = list(different.values())
    counts = np.array([len(one.htob) for one in lists], dtype=np.int64)
    firsts = counts.cumsum() - counts
    btoh = _steps(concatenated([one.btoh for one in lists]), firsts)
    htob = _steps(concatenated([one.htob for one in lists]), firsts)
    negated = np.concatenate([np.empty(0, np.bool_), *(one.negated for one in lists)])
    letters, ends = _spelled(np.column_stack([btoh, htob << 1 | negated]).ravel())
    offsets = dict(zip(different, np.concatenate([[0], ends])[2 * firsts].tolist(), strict=True))
    links = [
        (source, target, len(its.htob), offsets[its.digest], swapped)
        for source, target, swapped, its in ordered
    ]
    rows = np.array(links, dtype=np.int64).reshape(-1, 5)
    return Packed(name, rows, letters.tobytes().decode("ascii"), sizes)


def _steps(points: Points, firsts: Points) -> Points:
    """Differences, as 0, -1, 1, -2 become 0, 1, 2, 3."""
    steps = np.diff(points, prepend=0)
    steps[firsts] = points[firsts]
    return np.asarray(steps << 1 ^ steps >> 63)


def _spelled(numbers: Points) -> tuple[NDArray[np.uint8], Points]:
    """The lowest digit comes first. A number's last is a letter from A, and the others from a."""
    lengths = np.ones(len(numbers), dtype=np.int64)
    for place in range(1, int(numbers.max(initial=0)).bit_length() // _DIGIT_BITS + 1):
        lengths += numbers >> _DIGIT_BITS * place > 0
    ends = lengths.cumsum()
    letters = np.empty(int(lengths.sum()), dtype=np.uint8)
    for place in range(int(lengths.max(initial=0))):
        rows = np.flatnonzero(lengths > place)
        digits = numbers[rows] >> _DIGIT_BITS * place & (1 << _DIGIT_BITS) - 1
        first_letter = np.where(lengths[rows] == place + 1, ord("A"), ord("a"))
        letters[ends[rows] - lengths[rows] + place] = first_letter + digits
    return letters, ends
