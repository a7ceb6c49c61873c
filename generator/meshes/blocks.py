"""Tiles cut into blocks, and the arrays of those on each staggered location."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model import Points
from .splitting import surroundings

LOCATIONS = {"cell": (0, 0), "xface": (1, 0), "yface": (0, 1), "corner": (1, 1)}
"""For each axis, 1 if the points lie between cells."""


class Slots(NamedTuple):
    """Points of arrays on one location."""

    domain: Points
    point: Points
    x: Points  # in half cells of the domain's tile
    y: Points
    x_depth: Points  # layers outside the block
    y_depth: Points


@dataclass(frozen=True, eq=False)
class Blocks:
    """Each property with a row for each domain or tile has a column for x and one for y."""

    cells: Points  # by tile
    split: Points
    halo: tuple[int, int]
    symmetric: bool  # a staggered axis has the points on both sides of its cells, so one more

    @cached_property
    def tile(self) -> Points:
        return np.repeat(np.arange(len(self.cells)), self.split.prod(axis=1))

    @cached_property
    def part(self) -> Points:
        within = np.arange(len(self.tile)) - self._first_domain[self.tile]
        return np.column_stack(np.divmod(within, self.split[self.tile, 0])[::-1])

    @cached_property
    def first_alike(self) -> Points:
        """For each domain, the first of its tile that has the same links, but for a shift in the
        domains' numbers. One near the tile's border is like no other."""
        firsts: dict[Hashable, int] = {}
        reach = [halo + 2 for halo in self.halo]  # with a shared face, and the row of a fold
        cells, split, found = self.cells.tolist(), self.split.tolist(), []
        for domain, (tile, part) in enumerate(
            zip(self.tile.tolist(), self.part.tolist(), strict=True)
        ):
            x, y = map(surroundings, cells[tile], split[tile], part, reach)
            found.append(firsts.setdefault((tile, x, y), domain) if x and y else domain)
        return np.array(found)

    def shapes(self, location: str, domains: int | slice = slice(None)) -> Points:
        extra = np.array(LOCATIONS[location]) * self.symmetric
        return np.asarray(self._length[domains] + 2 * np.array(self.halo) + extra)

    def holder(self, tile: Points, x: Points, y: Points) -> tuple[Points, Points]:
        """The domain and the point of places in tiles. One between blocks goes to the west or
        south, so that a cell comes with its east and north faces."""
        places = np.column_stack([x, y])
        cell = np.maximum(places - 1, 0) // 2
        short, longer = (values[tile] for values in np.divmod(self.cells, self.split))
        part = np.maximum(cell // (short + 1), (cell - longer) // short)
        domain = self._first_domain[tile] + part[:, 0] + self.split[tile, 0] * part[:, 1]
        between = 1 - places % 2
        index = places // 2 - self._start[domain] + self.halo - between * (not self.symmetric)
        row = self._length[domain, 0] + 2 * self.halo[0] + between[:, 0] * self.symmetric
        return domain, index[:, 0] + row * index[:, 1]

    def whole(self, location: str, domain: int) -> Slots:
        points = np.arange(self.shapes(location, domain).prod())
        return self._slots(location, np.array([domain]), points)

    def rims(self, location: str) -> Slots:
        """The points that another domain might own: the halo, and the block's outermost points,
        which a fold can reach. Of domains that are alike, only the first is there."""
        parts = []
        domains = np.unique(self.first_alike)
        kinds, kind = np.unique(self.shapes(location)[domains], axis=0, return_inverse=True)
        for number, shape in enumerate(kinds.tolist()):
            i, j = (np.arange(length) for length in shape)
            on_i, on_j = (
                np.minimum(axis, axis[::-1]) <= halo
                for axis, halo in zip((i, j), self.halo, strict=True)
            )
            rows, ends = i + shape[0] * j[on_j, None], i[on_i] + shape[0] * j[~on_j, None]
            points = np.concatenate([rows.ravel(), ends.ravel()])
            parts.append(self._slots(location, domains[kind.ravel() == number], points))
        return Slots(*map(np.concatenate, zip(*parts, strict=True)))

    def _slots(self, location: str, domains: Points, points: Points) -> Slots:
        """The same points of domains that have the same shape."""
        indices = np.divmod(points, self.shapes(location, int(domains[0]))[0])[::-1]
        places, depths = [], []
        for axis, (index, between) in enumerate(zip(indices, LOCATIONS[location], strict=True)):
            first = 1 if not between else 0 if self.symmetric else 2
            offset = first + 2 * (index - self.halo[axis])
            outside = np.maximum(-offset, offset - 2 * self._length[domains[0], axis]).clip(0)
            places.append((2 * self._start[domains, axis, None] + offset).ravel())
            depths.append(np.tile((outside + 1) // 2, len(domains)))
        return Slots(domains.repeat(len(points)), np.tile(points, len(domains)), *places, *depths)

    @cached_property
    def _first_domain(self) -> Points:
        counts = self.split.prod(axis=1)
        return np.asarray(counts.cumsum() - counts)

    @cached_property
    def _start(self) -> Points:
        short, longer = np.divmod(self.cells[self.tile], self.split[self.tile])
        return np.asarray(self.part * short + np.minimum(self.part, longer))

    @cached_property
    def _length(self) -> Points:
        short, longer = np.divmod(self.cells[self.tile], self.split[self.tile])
        return np.asarray(short + (self.part < longer))
