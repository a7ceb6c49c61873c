"""The jobs of `op: copy`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import group_slices
from ..model import Points
from ..validate import Transfers
from .ir import MOVE, NEGATE, Batch, Job, Role, Route


def lower_copy(transfers: Transfers, sizes: tuple[int, ...]) -> Iterator[Route]:
    """A buffer holds the plain points and then the negated ones, each by destination, since halos
    tend to be contiguous."""
    ordered = transfers.take(np.lexsort((transfers.negated, transfers.source, transfers.target)))
    alike: dict[tuple[object, ...], Route] = {}
    for rows in group_slices(ordered.target, ordered.source):
        source, target = int(ordered.source[rows.start]), int(ordered.target[rows.start])
        htob, btoh = ordered.htob[rows], ordered.btoh[rows]
        plain = len(htob) - np.count_nonzero(ordered.negated[rows])
        key = (
            htob.tobytes(),
            btoh.tobytes(),
            plain,
            sizes[source],
            sizes[target],
            source == target,
        )
        if key not in alike:
            alike[key] = _route(source, target, htob, btoh, int(plain), sizes)
        yield replace(alike[key], source=source, target=target)


def _route(
    source: int, target: int, htob: Points, btoh: Points, plain: int, sizes: tuple[int, ...]
) -> Route:
    def signed(read: Points) -> tuple[Batch, ...]:
        parts = ((MOVE, slice(plain)), (NEGATE, slice(plain, None)))
        return tuple(Batch.of(form, btoh[s], read[s]) for form, s in parts if len(read[s]))

    copy = Job(Role.HTOH, signed(htob), sizes[target], sizes[source])
    if source == target:
        return Route(source, target, (copy,))
    count = len(htob)
    slots = np.arange(count, dtype=np.int64)
    pack = Job(Role.HTOB, (Batch.of(MOVE, slots, htob),), count, sizes[source])
    unpack = Job(Role.BTOH, signed(slots), sizes[target], count)
    return Route(source, target, (pack, copy, unpack), count)
