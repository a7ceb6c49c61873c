"""The jobs of `op: copy`."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from ..model import Points
from ..transfers import Bundle, Lists
from .ir import MOVE, NEGATE, Batch, Job, Pair, Role, Route


def lower_copy(bundles: Sequence[Bundle], pair: Pair) -> Iterator[Route]:
    alike: dict[Hashable, Route] = {}
    for source, target, swapped, lists in sorted(
        bundles, key=attrgetter("target", "source", "swapped")
    ):
        sizes = (pair.source_size(source, swapped), pair.sizes[target])
        key = (lists.digest, sizes, source == target)
        if key not in alike:
            alike[key] = _route(source, target, lists, sizes)
        yield replace(alike[key], source=source, target=target, swapped=swapped)


def _route(source: int, target: int, lists: Lists, sizes: tuple[int, int]) -> Route:
    """A buffer holds the plain points and then the negated ones, each by destination, since halos
    tend to be contiguous."""
    order = np.argsort(lists.negated, kind="stable")
    htob, btoh = lists.htob[order], lists.btoh[order]
    plain = len(htob) - np.count_nonzero(lists.negated)

    def signed(read: Points) -> tuple[Batch, ...]:
        parts = ((MOVE, slice(plain)), (NEGATE, slice(plain, None)))
        return tuple(Batch.of(form, btoh[s], read[s]) for form, s in parts if len(read[s]))

    source_size, target_size = sizes
    copy = Job(Role.HTOH, signed(htob), target_size, source_size)
    if source == target:
        return Route(source, target, (copy,))
    count = len(htob)
    slots = np.arange(count, dtype=np.int64)
    pack = Job(Role.HTOB, (Batch.of(MOVE, slots, htob),), count, source_size)
    unpack = Job(Role.BTOH, signed(slots), target_size, count)
    return Route(source, target, (pack, copy, unpack), count)
