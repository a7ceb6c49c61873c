"""Tiles of 1 to 3 axes cut into blocks, and the arrays of those on each staggered location.

A *block* has a number among all of them, with the first axis fastest and the tile slowest. A
*domain* is a block that is not omitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model import Mask, Points

Lengths = tuple[tuple[int, ...], ...]
"""For each axis of a tile, the cells of each part."""

Stagger = tuple[int, ...]
"""For each axis, 1 if the points lie between cells."""


@dataclass(frozen=True, eq=False)
class Blocks:
    """A property with a row for each block or tile has a column for each axis."""

    lengths: tuple[Lengths, ...]  # by tile
    halo: tuple[int, ...]
    symmetric: bool  # a staggered axis has the points on both sides of its cells, so one more
    block_size: tuple[int, ...] | None = None  # all arrays are as long as those of such a block
    omitted: tuple[tuple[int, ...], ...] = ()  # the tile of each, and its part on each axis

    @cached_property
    def cuts(self) -> list[list[Points]]:
        """By tile and axis: the first cell of each part, and then the end."""
        return [[np.cumsum((0, *along)) for along in tile] for tile in self.lengths]

    @cached_property
    def split(self) -> Points:
        return np.array([list(map(len, tile)) for tile in self.lengths])

    @cached_property
    def tile(self) -> Points:
        return np.repeat(np.arange(len(self.split)), self.split.prod(axis=1))

    @cached_property
    def part(self) -> Points:
        return _product([[np.arange(parts) for parts in tile] for tile in self.split])

    @cached_property
    def first(self) -> Points:
        return _product([[cuts[:-1] for cuts in tile] for tile in self.cuts])

    @cached_property
    def count(self) -> Points:
        return _product([[np.diff(cuts) for cuts in tile] for tile in self.cuts])

    @cached_property
    def is_land(self) -> Mask:
        omitted = np.array(self.omitted, dtype=np.int64).reshape(-1, 1 + len(self.halo))
        return np.isin(np.arange(len(self.tile)), self.number(omitted[:, 0], omitted[:, 1:]))

    @cached_property
    def of_domain(self) -> list[int]:
        return list(map(int, np.flatnonzero(~self.is_land)))

    @cached_property
    def domain(self) -> list[int]:
        """By block, with -1 for land."""
        return list(map(int, np.where(self.is_land, -1, np.cumsum(~self.is_land) - 1)))

    def number(self, tile: Points, part: Points) -> Points:
        counts = self.split.prod(axis=1)
        strides = self.split.cumprod(axis=1) // self.split
        return np.asarray((counts.cumsum() - counts)[tile] + (part * strides[tile]).sum(axis=1))

    def used(self, stagger: Stagger | Points, blocks: int | Points | list[int]) -> Points:
        """The arrays' lengths without their padding."""
        return np.asarray(self.count[blocks] + self._rim(stagger))

    def shapes(self, stagger: Stagger | Points, blocks: int | Points | list[int]) -> Points:
        counts = self.count[blocks]
        return np.asarray(np.maximum(counts, self.block_size or 0) + self._rim(stagger))

    def in_halo(self, stagger: Stagger, block: int, points: Points) -> Mask:
        """By their index. The points that blocks share may lie on either side of that line."""
        indices = np.array(np.unravel_index(points, self.shapes(stagger, block), order="F")).T
        beyond = self.used(stagger, block) - self.halo
        return np.asarray(((indices < self.halo) | (indices >= beyond)).any(axis=1))

    def cells(self, block: int) -> Points:
        """A row for each, with its place in half cells."""
        ends = zip(self.first[block], self.count[block], strict=True)
        return 2 * _product([[first + np.arange(count) for first, count in ends]]) + 1

    def _rim(self, stagger: Stagger | Points) -> Points:
        return np.asarray(2 * np.array(self.halo) + np.array(stagger) * self.symmetric)


def _product(tiles: Sequence[Sequence[Points]]) -> Points:
    """For each tile, a row for each way to choose one value on each axis."""
    rows = []
    for axes in tiles:
        shape = list(map(len, axes))
        choices = np.unravel_index(np.arange(math.prod(shape)), shape, order="F")
        rows.append(np.column_stack([v[k] for v, k in zip(axes, choices, strict=True)]))
    return np.concatenate(rows)
