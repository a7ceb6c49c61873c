"""The jobs of `op: copy`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import group_slices
from ..model import Points
from ..validate import Transfers
from .ir import MOVE, NEGATE, Batch, Job, Pair, Role, Route


def lower_copy(transfers: Transfers, pair: Pair) -> Iterator[Route]:
    """A buffer holds the plain points and then the negated ones, each by destination, since halos
    tend to be contiguous."""
    keys = (transfers.negated, transfers.swapped, transfers.source, transfers.target)
    ordered = transfers.take(np.lexsort(keys))
    alike: dict[tuple[object, ...], Route] = {}
    for rows in group_slices(ordered.target, ordered.source, ordered.swapped):
        source, target = int(ordered.source[rows.start]), int(ordered.target[rows.start])
        swapped = bool(ordered.swapped[rows.start])
        htob, btoh = ordered.htob[rows], ordered.btoh[rows]
        plain = len(htob) - np.count_nonzero(ordered.negated[rows])
        sizes = (pair.source_size(source, swapped), pair.sizes[target])
        key = (htob.tobytes(), btoh.tobytes(), plain, sizes, source == target)
        if key not in alike:
            alike[key] = _route(source, target, htob, btoh, int(plain), sizes)
        yield replace(alike[key], source=source, target=target, swapped=swapped)


def _route(
    source: int, target: int, htob: Points, btoh: Points, plain: int, sizes: tuple[int, int]
) -> Route:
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
