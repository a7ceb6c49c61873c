"""The rings around all parts of a partitioned mesh, found for all parts at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..model import Points
from .incidence import Incidence, contains, distinct


class Ring(NamedTuple):
    """Pairs of a domain and a global id."""

    domain: Points
    id: Points


def cell_rings(owner: Points, path: Sequence[Incidence]) -> Iterator[Ring]:
    """Yields ring 1, 2, ... until one is empty. `path` leads from a cell to its neighbours, in
    one hop or through the points that they share, and must be symmetric."""
    cells = len(owner)
    ring = Ring(owner, np.arange(cells))
    last = before_last = np.empty(0, np.int64)
    while True:
        domain, found = ring
        for hop in path[:-1]:
            # A point is passed once per domain, or a pole would cost the square of its cells.
            domain, found = hop.follow(domain, found)
            domain, found = np.divmod(distinct(domain * hop.width + found), hop.width)
        domain, found = path[-1].follow(domain, found)
        foreign = owner[found] != domain
        keys = distinct(domain[foreign] * cells + found[foreign])
        # By symmetry, the neighbours of ring k are in rings k - 1, k and k + 1.
        keys = keys[~contains(last, keys) & ~contains(before_last, keys)]
        if not len(keys):
            return
        ring = Ring(*np.divmod(keys, cells))
        last, before_last = keys, last
        yield ring


def point_rings(
    of_cell: Incidence, owner: Points, cell_owner: Points, rings: Sequence[Ring]
) -> list[Ring]:
    """The edges or vertices that each ring of cells adds to a domain. Those of a domain's own cells
    that another domain owns belong to ring 1."""

    def foreign_keys(domain: Points, found: Points) -> Points:
        foreign = owner[found] != domain
        return np.asarray(domain[foreign] * of_cell.width + found[foreign])

    keys = [foreign_keys(*of_cell.follow(*ring)) for ring in rings]
    keys[:1] = [
        np.concatenate([foreign_keys(cell_owner[of_cell.rows()], of_cell.items), *keys[:1]])
    ]
    held, firsts = np.unique(np.concatenate(keys), return_index=True)
    innermost = np.repeat(np.arange(len(keys)), list(map(len, keys)))[firsts]
    return [Ring(*np.divmod(held[innermost == k], of_cell.width)) for k in range(len(keys))]


def first_met(of_cell: Incidence, cells: Ring, points: Ring) -> Points:
    """When a walk through `cells`, and around each, first meets each of `points` in its domain.
    Only the order of the results has a meaning."""
    domain, found = of_cell.follow(*cells)
    keys, firsts = np.unique(domain * of_cell.width + found, return_index=True)
    return firsts[np.searchsorted(keys, points.domain * of_cell.width + points.id)]


def joined(rings: Sequence[Ring]) -> Ring:
    nothing = np.empty(0, np.int64)
    return Ring(*map(np.concatenate, zip((nothing, nothing), *rings, strict=True)))
