"""Part of a pattern, chosen by the layers and sides of its destinations."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import grids
from ..model import Link, Locator, Mask, Pattern, Points, Topology
from ..transfers import concatenated


@dataclass(frozen=True, eq=False, kw_only=True)
class RingedTopology(Topology):
    """A mesh with no frame, whose layers are the rings around each domain."""

    rings: Mapping[str, range]  # by pattern
    ring_of: Callable[[str, int, Points], Points]  # for points of a location and a domain
    kind_of: Callable[[int], Hashable]  # equal for domains whose rings lie alike in their arrays


@dataclass(frozen=True, eq=False, kw_only=True)
class Part(Pattern):
    """A pattern that a description makes `of` another. It is `written` only if the other is, or
    if it adds links to ones that never swap, so it refuses the vectors that the other does."""

    base: Pattern
    layers: frozenset[int] | None  # as written
    sides: frozenset[grids.Side] | None
    has_own_points: bool = False


def is_own(pattern: Pattern) -> bool:
    """Whether the description declares it, and not the mesh."""
    return pattern.written or isinstance(pattern, Part)


def side_names(sides: Iterable[grids.Side]) -> list[str]:
    """As a description has them."""
    return [side.name.lower() for side in sorted(sides, key=lambda side: side.value)]


class Selection:
    """Keeps the points on some layers and sides. Like blocks share their lists, and so do the
    results, so the arithmetic is done once for each different list."""

    def __init__(
        self,
        topology: Topology,
        location: str,
        layers: frozenset[int] | None,
        sides: frozenset[grids.Side] | None = None,
    ) -> None:
        self._topology = topology
        self._location = location
        self._layers = layers
        self._sides = sides
        # Each entry holds the list whose id is in its key, so that no other list gets that id.
        self._rows: dict[Hashable, tuple[Points, Points]] = {}
        self._taken: dict[Hashable, tuple[NDArray[Any], NDArray[Any]]] = {}

    def links(self, pattern: Pattern) -> tuple[Link, ...]:
        rows = ((link, self._kept_rows(link.target, link.btoh)) for link in pattern.links)
        return tuple(self._shortened(link, kept) for link, kept in rows if len(kept))

    def unreached(self, pattern: Pattern) -> dict[int, Points]:
        return {
            domain: self._take(points, kept)
            for domain, points in pattern.unreached.items()
            if len(kept := self._kept_rows(domain, points))
        }

    def _shortened(self, link: Link, rows: Points) -> Link:
        if len(rows) == len(link.btoh):
            return link
        return replace(
            link,
            htob=self._take(link.htob, rows),
            btoh=self._take(link.btoh, rows),
            sign=None if link.sign is None else self._take(link.sign, rows),
            htob_at=_at_rows(link.htob_at, rows),
            btoh_at=_at_rows(link.btoh_at, rows),
        )

    def _take(self, items: NDArray[Any], rows: Points) -> NDArray[Any]:
        key = (id(items), id(rows))
        if key not in self._taken:
            self._taken[key] = (items, items[rows])
        return self._taken[key][1]

    def _kept_rows(self, domain: int, points: Points) -> Points:
        topology = self._topology
        kind: Hashable = topology.frame.counts[domain] if topology.frame else None
        if isinstance(topology, RingedTopology):
            kind = topology.kind_of(domain)
        key = (kind, id(points))
        if key not in self._rows:
            self._rows[key] = (points, np.flatnonzero(self._keeps(domain, points)))
        return self._rows[key][1]

    def _keeps(self, domain: int, points: Points) -> Mask:
        topology = self._topology
        if topology.frame:
            return self._keeps_in_frame(topology.frame, domain, points)
        if isinstance(topology, RingedTopology):
            return self._on_layers(topology.ring_of(self._location, domain, points))
        return np.ones(len(points), np.bool_)

    def _keeps_in_frame(self, frame: grids.Frame, domain: int, points: Points) -> Mask:
        shape = self._topology.domains[domain].shape[self._location]
        indices = np.unravel_index(points, shape, order="F")
        kept = np.ones(len(points), np.bool_)
        layer = np.zeros(len(points), np.int64)
        for axis, between in enumerate(grids.locations(frame.axis_count)[self._location]):
            index, cells = indices[axis] - frame.halo[axis], frame.counts[domain][axis]
            has_both_faces = between and frame.symmetric
            place = 2 * index + (0 if has_both_faces else 1 + between)  # in half cells
            layer = np.maximum(layer, (np.maximum(-place, place - 2 * cells) + 1) // 2)
            for way, beyond in ((-1, index < 0), (1, index >= cells + has_both_faces)):
                if self._sides is not None and grids.Side((axis, way)) not in self._sides:
                    kept &= ~beyond
        return kept & self._on_layers(layer)

    def _on_layers(self, layer: Points) -> Mask:
        if self._layers is None:
            return np.ones(len(layer), np.bool_)
        return np.isin(layer, sorted(self._layers))


def _at_rows(locate: Locator | None, rows: Points) -> Locator | None:
    return (lambda item: locate(int(rows[item]))) if locate else None


def destinations(links: Iterable[Link]) -> dict[int, Points]:
    return _by_domain((link.target, link.btoh) for link in links)


def sources(links: Iterable[Link]) -> dict[int, Points]:
    """Without those in a partner's array."""
    return _by_domain((link.source, link.htob) for link in links if not link.swap)


def _by_domain(lists: Iterable[tuple[int, Points]]) -> dict[int, Points]:
    found = defaultdict(list)
    for domain, points in lists:
        found[domain].append(points)
    return {domain: concatenated(parts) for domain, parts in found.items()}


def without(points: Mapping[int, Points], others: Mapping[int, Points]) -> dict[int, Points]:
    """Both are by domain."""
    left = {d: np.setdiff1d(own, others[d]) if d in others else own for d, own in points.items()}
    return {domain: own for domain, own in left.items() if len(own)}
