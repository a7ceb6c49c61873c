"""The distinct transfers of a pattern. On a regular mesh most pairs of domains have the same lists,
which are held once, so the cost follows the number of different links."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import limits
from .arrays import starts_group
from .model import Link, Mask, Points

_NOTHING = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Lists:
    """All transfers from one array to another, by destination, source and sign. None is twice."""

    htob: Points
    btoh: Points
    negated: Mask

    @classmethod
    def of(cls, links: Sequence[Link], reverse: bool, in_place: bool) -> "Lists":
        """`in_place` if both arrays are one, where a point that is sent to itself is dropped."""
        htob, btoh = concatenated([k.htob for k in links]), concatenated([k.btoh for k in links])
        signs = (np.zeros(len(k.htob), np.bool_) if k.sign is None else k.sign < 0 for k in links)
        negated = np.concatenate(list(signs))
        if reverse:
            htob, btoh = btoh, htob
        if not in_place and (btoh[1:] > btoh[:-1]).all():
            return cls(htob, btoh, negated)
        order = np.lexsort((negated, htob, btoh))
        htob, btoh, negated = htob[order], btoh[order], negated[order]
        kept = starts_group(btoh, htob, negated)
        if in_place:
            # One that is also listed with -1 stays, for the check of signs to find.
            kept &= (htob != btoh) | negated | _run_has(negated, starts_group(btoh, htob))
        return cls(htob[kept], btoh[kept], negated[kept])

    @cached_property
    def is_signed(self) -> bool:
        return bool(self.negated.any())

    @cached_property
    def unsigned(self) -> "Lists":
        return replace(self, negated=np.zeros_like(self.negated))

    @cached_property
    def last_source(self) -> int:
        return int(self.htob.max())

    @cached_property
    def digest(self) -> bytes:
        """Equal for equal lists, on every machine."""
        hasher = hashlib.sha256(self.negated.tobytes())
        for points in (self.htob, self.btoh):
            hasher.update(np.ascontiguousarray(points, "<i8").data)
        return hasher.digest()


def _run_has(flags: Mask, starts: Mask) -> Mask:
    """For each item, whether any item of its run is flagged."""
    return np.asarray(np.logical_or.reduceat(flags, np.flatnonzero(starts))[starts.cumsum() - 1])


def concatenated(lists: Sequence[Points]) -> Points:
    """A lone list is not copied, so it is still known as the one that other links have."""
    return lists[0] if len(lists) == 1 else np.concatenate([_NOTHING, *lists])


class Bundle(NamedTuple):
    """What one domain gives another, or itself, from one array."""

    source: int
    target: int
    swapped: bool  # the source is in the partner's array
    lists: Lists  # never empty


@dataclass(frozen=True, eq=False)
class Transfers:
    """Sorted by target domain, target point, source domain and source point. Where both arrays of
    a pair give the same point, they come in the order of the exchange's fields."""

    source: Points
    htob: Points
    target: Points
    btoh: Points
    negated: Mask
    swapped: Mask  # the source is in the partner's array

    @classmethod
    def of(cls, bundles: Sequence[Bundle]) -> "Transfers":
        """The bundles must come by target, by source, and then in the order of the fields."""
        lists = [bundle.lists for bundle in bundles]
        ends = np.array([bundle[:3] for bundle in bundles], dtype=np.int64).reshape(-1, 3)
        lengths = np.array([len(one.htob) for one in lists], dtype=np.int64)
        source, target = (column.repeat(lengths) for column in ends.T[:2])
        swapped = (ends[:, 2] > 0).repeat(lengths)
        htob, btoh = concatenated([k.htob for k in lists]), concatenated([k.btoh for k in lists])
        negated = np.concatenate([np.empty(0, np.bool_), *(one.negated for one in lists)])
        keys = [htob, source] * bool(swapped.any()) + [target * limits.POINTS_PER_DOMAIN + btoh]
        return cls(source, htob, target, btoh, negated, swapped).take(np.lexsort(keys))

    def take(self, rows: Points | Mask | slice) -> "Transfers":
        return Transfers(*(column[rows] for column in vars(self).values()))
