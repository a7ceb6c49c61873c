"""Where the points of the blocks' arrays lie in tiles of two axes, and which one holds a place."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..arrays import group_slices
from ..model import Points
from .blocks import Blocks, Stagger


class Slots(NamedTuple):
    """Points of arrays on one location. None is padding."""

    block: Points
    point: Points
    x: Points  # in half cells of the block's tile
    y: Points
    x_depth: Points  # layers outside the block
    y_depth: Points


def first_alike(blocks: Blocks) -> list[int]:
    """For each block, the first of its tile that has the same links, but for a shift in the
    blocks' numbers. One near the tile's border is like no other."""
    # The reach takes in a shared face.
    seen = [
        [_surroundings(cuts, halo + 2) for cuts, halo in zip(tile, blocks.halo, strict=True)]
        for tile in blocks.cuts
    ]
    firsts: dict[Hashable, int] = {}
    found = []
    places = zip(blocks.tile.tolist(), blocks.part.tolist(), strict=True)
    for block, (tile, (i, j)) in enumerate(places):
        x, y = seen[tile][0][i], seen[tile][1][j]
        found.append(firsts.setdefault((tile, x, y), block) if x and y else block)
    return found


def _surroundings(cuts: Points, reach: int) -> list[bytes | None]:
    """For each part, the cuts of all parts within `reach` cells, as it sees them. None if an end
    of the axis is that near."""
    lows = np.searchsorted(cuts, cuts[:-1] - reach, side="right") - 1
    highs = np.searchsorted(cuts, cuts[1:] + reach)
    return [
        (cuts[low : high + 1] - start).tobytes() if low >= 0 and high < len(cuts) else None
        for start, low, high in zip(cuts[:-1], lows, highs, strict=True)
    ]


def holder(blocks: Blocks, tile: Points, x: Points, y: Points) -> tuple[Points, Points]:
    """The block and the point of places in tiles. One between blocks goes to the west or south,
    so that a cell comes with its east and north faces."""
    places = np.column_stack([x, y])
    cell = np.maximum(places - 1, 0) // 2
    part = np.empty_like(cell)
    order = np.argsort(tile, kind="stable")
    for rows in (order[group] for group in group_slices(tile[order])):
        for axis, cuts in enumerate(blocks.cuts[tile[rows[0]]]):
            part[rows, axis] = np.searchsorted(cuts, cell[rows, axis], side="right") - 1
    block = blocks.number(tile, part)
    between = 1 - places % 2
    index = places // 2 - blocks.first[block] + blocks.halo - between * (not blocks.symmetric)
    return block, index[:, 0] + blocks.shapes(between, block)[:, 0] * index[:, 1]


def whole(blocks: Blocks, stagger: Stagger, block: int) -> Slots:
    j, i = np.indices(blocks.used(stagger, block)[::-1].tolist()).reshape(2, -1)
    return _slots(blocks, stagger, np.array([block]), i, j)


def rims(blocks: Blocks, stagger: Stagger, chosen: Points) -> Slots:
    """The points of the chosen blocks that another might own: the halo, and the block's outermost
    points, which a fold can reach."""
    parts = []
    kinds, kind = np.unique(blocks.used(stagger, chosen), axis=0, return_inverse=True)
    for number, shape in enumerate(kinds.tolist()):
        i, j = (np.arange(length) for length in shape)
        on_i, on_j = (
            np.minimum(axis, axis[::-1]) <= halo
            for axis, halo in zip((i, j), blocks.halo, strict=True)
        )
        rows, ends = i + shape[0] * j[on_j, None], i[on_i] + shape[0] * j[~on_j, None]
        j, i = np.divmod(np.concatenate([rows.ravel(), ends.ravel()]), shape[0])
        parts.append(_slots(blocks, stagger, chosen[kind.ravel() == number], i, j))
    return Slots(*map(np.concatenate, zip(*parts, strict=True)))


def _slots(blocks: Blocks, stagger: Stagger, chosen: Points, i: Points, j: Points) -> Slots:
    """The same points of blocks that have the same size."""
    places, depths = [], []
    for axis, (index, between) in enumerate(zip((i, j), stagger, strict=True)):
        first = 1 if not between else 0 if blocks.symmetric else 2
        offset = first + 2 * (index - blocks.halo[axis])
        outside = np.maximum(-offset, offset - 2 * blocks.count[chosen[0], axis]).clip(0)
        places.append((2 * blocks.first[chosen, axis, None] + offset).ravel())
        depths.append(np.tile((outside + 1) // 2, len(chosen)))
    points = i + blocks.shapes(stagger, int(chosen[0]))[0] * j
    return Slots(chosen.repeat(len(points)), np.tile(points, len(chosen)), *places, *depths)
