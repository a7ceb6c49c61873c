"""The jobs that set the halo points that no transfer reaches."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ..model import Op, Pattern
from ..transfers import Bundle, Lists
from .ir import CLEAR, FILL, Batch, Job, Role, Route


def unreached_bundles(pattern: Pattern) -> list[Bundle]:
    """Each point as sent to itself, so that they are placed and packed as transfers are."""
    known: dict[int, Lists] = {}  # which a regular mesh has few of
    bundles = []
    for domain, points in sorted(pattern.unreached.items()):
        if id(points) not in known:
            known[id(points)] = Lists(points, points, np.zeros(len(points), np.bool_))
        bundles += [Bundle(domain, domain, False, known[id(points)])] * bool(len(points))
    return bundles


def lower_fill(bundles: Sequence[Bundle], sizes: tuple[int, ...], op: Op) -> Iterator[Route]:
    """A copy fills them, and its adjoint clears them."""
    form = FILL if op is Op.COPY else CLEAR
    alike: dict[Hashable, Job] = {}
    for _, domain, _, lists in bundles:
        size = sizes[domain]
        if (lists.digest, size) not in alike:
            alike[lists.digest, size] = Job(Role.ZTOH, (Batch.of(form, lists.btoh),), size, size)
        yield Route(domain, domain, (alike[lists.digest, size],))
