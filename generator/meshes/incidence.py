"""Lists of different lengths, such as the neighbours or the edges of each cell."""

from dataclasses import dataclass

import numpy as np

from ..arrays import starts_group
from ..model import Mask, Points


def distinct(keys: Points) -> Points:
    """As `np.unique`, whose hashing takes ten times as long on large arrays."""
    keys = np.sort(keys)
    return keys[starts_group(keys)]


def contains(ascending: Points, keys: Points) -> Mask:
    if not len(ascending):
        return np.zeros(len(keys), dtype=np.bool_)
    return np.asarray(ascending.take(np.searchsorted(ascending, keys), mode="clip") == keys)


def starts_of(lengths: Points) -> Points:
    """Where each list starts when they lie end to end, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


@dataclass(frozen=True, eq=False)
class Incidence:
    """Row r is `items[starts[r] : starts[r + 1]]`, and items are below `width`."""

    starts: Points
    items: Points
    width: int

    @classmethod
    def of_pairs(cls, rows: Points, items: Points, height: int, width: int) -> "Incidence":
        """Each row comes out ascending, with no item twice."""
        rows, items = np.divmod(distinct(rows * width + items), width)
        return cls(starts_of(np.bincount(rows, minlength=height)), items, width)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def row(self, number: int) -> Points:
        return self.items[self.starts[number] : self.starts[number + 1]]

    def rows(self) -> Points:
        """The row of each item."""
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    def transposed(self) -> "Incidence":
        return Incidence.of_pairs(self.items, self.rows(), self.width, self.height)

    def follow(self, tags: Points, rows: Points) -> tuple[Points, Points]:
        """All items of these rows, each with the tag of its row."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        places = np.repeat(firsts - starts_of(lengths)[:-1], lengths)
        places += np.arange(len(places))
        return np.repeat(tags, lengths), self.items[places]
