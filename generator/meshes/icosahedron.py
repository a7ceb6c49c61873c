"""The global numbering of an icosahedral grid, as docs/meshes.md gives it.

A cell is a weighted sum of at most three of the icosahedron's 12 corners, with whole weights that
add up to n. That sum is the same from whichever rhombus the cell is seen, so it identifies the
cell without any table of seams.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model import Points, Signs

NORTH, SOUTH = 0, 11
EDGE_DIRECTIONS = ((1, 0), (-1, 1), (0, -1))
VERTEX_DIRECTIONS = (((0, 1), (-1, 1)), ((0, -1), (1, -1)))  # up and down, anticlockwise

# Unit (a, b) of a rhombus holds one cell, three edges and two vertices. They belong to the cells
# at these offsets from (a, b).
CELL_OFFSETS = ((1, 0),)
EDGE_OFFSETS = ((0, 0), (1, 0), (1, 1))
VERTEX_OFFSETS = ((1, 0), (0, 1))

_UPPER = [1 + k % 5 for k in range(6)]
_LOWER = [6 + k % 5 for k in range(6)]
# The corners at (0, 0), (n, 0), (0, n) and (n, n) of each rhombus.
_RHOMBI = [(NORTH, _UPPER[k], _UPPER[k + 1], _LOWER[k]) for k in range(5)] + [
    (_UPPER[k + 1], _LOWER[k], _LOWER[k + 1], SOUTH) for k in range(5)
]
_FACES = [set(face) for rhombus in _RHOMBI for face in (rhombus[:3], rhombus[1:])]
_NEIGHBOURS = [set().union(*(f for f in _FACES if corner in f)) - {corner} for corner in range(12)]


def _corner_positions() -> NDArray[np.float64]:
    height = 1 / math.sqrt(5)
    rings = [
        (2 * height * math.cos(angle), 2 * height * math.sin(angle), z)
        for shift, z in ((0, height), (0.5, -height))
        for angle in (2 * math.pi * (k + shift) / 5 for k in range(5))
    ]
    return np.array([(0, 0, 1), *rings, (0, 0, -1)])


def _beyond(first: int, second: int, inside: int) -> int:
    """The far corner of the face across the side from `first` to `second`."""
    (corner,) = (_NEIGHBOURS[first] & _NEIGHBOURS[second]) - {inside}
    return corner


@dataclass(frozen=True)
class Icosahedron:
    n: int

    def _key(self, *weighted: tuple[int, Points | int]) -> Points:
        """Packs the corners that have weight, in ascending order, into one integer."""
        key: Points = np.zeros((), dtype=np.int64)
        for corner, weight in sorted(weighted, key=lambda pair: pair[0]):
            key = np.where(weight > 0, (key * 12 + corner) * (self.n + 1) + weight, key)
        return key

    def _keys(self, rhombus: int) -> Points:
        """Indexed [j + 1, i + 1], for i and j from -1 to n + 1."""
        n = self.n
        a, b, c, d = _RHOMBI[rhombus]
        keys = np.full((n + 3, n + 3), -1, dtype=np.int64)
        j, i = np.mgrid[: n + 1, : n + 1]
        keys[1:-1, 1:-1] = np.where(
            i + j <= n,
            self._key((a, n - i - j), (b, i), (c, j)),
            self._key((d, i + j - n), (b, n - j), (c, n - i)),
        )
        along = np.arange(n)
        for ring, first, second, inside in (
            (keys[0, 2:-1], a, b, c),
            (keys[2:-1, 0], a, c, b),
            (keys[1:-2, -1], b, d, c),
            (keys[-1, 1:-2], c, d, b),
        ):
            far = _beyond(first, second, inside)
            ring[:] = self._key((far, 1), (first, n - 1 - along), (second, along))
        # A pentagon has five neighbours for six slots.
        for tip, other_tip, slots in ((a, d, ([0, 1], [1, 0])), (d, a, ([-1, -2], [-2, -1]))):
            (fifth,) = _NEIGHBOURS[tip] - _NEIGHBOURS[b] - _NEIGHBOURS[c] - {other_tip}
            keys[slots] = self._key((tip, n - 1), (fifth, 1))
        keys[0, -1] = keys[1, -1]
        keys[-1, 0] = keys[-1, 1]
        return keys

    def of_units(self, per_slot: Points, offset: tuple[int, int]) -> Points:
        """From an array like `cells`, the slot at `offset` from each unit, in unit order."""
        i, j = offset[0] + 1, offset[1] + 1
        return per_slot[:, j : j + self.n, i : i + self.n].ravel()

    @cached_property
    def cells(self) -> Points:
        """Cell ids, indexed [rhombus, j + 1, i + 1]. The two sharp corners of the ring are -1."""
        keys = np.stack([self._keys(rhombus) for rhombus in range(10)])
        poles = [self._key((pole, self.n)) for pole in (NORTH, SOUTH)]
        by_id = np.concatenate([self.of_units(keys, CELL_OFFSETS[0]), poles])
        order = np.argsort(by_id, kind="stable")
        return np.where(keys < 0, -1, order[np.searchsorted(by_id[order], keys)])

    def _toward(self, offset: tuple[int, int], direction: tuple[int, int]) -> Points:
        return self.of_units(self.cells, (offset[0] + direction[0], offset[1] + direction[1]))

    def _pair(self, first: Points, second: Points) -> Points:
        lower: Points = np.minimum(first, second)
        return lower * (10 * self.n**2 + 2) + np.maximum(first, second)

    @cached_property
    def _edge_index(self) -> tuple[Points, Points, Points]:
        """The sorted pairs of cells, the id of each, and by id the cell that its normal leaves."""
        tails = np.stack([self.of_units(self.cells, at) for at in EDGE_OFFSETS], axis=1).ravel()
        heads = np.stack(list(map(self._toward, EDGE_OFFSETS, EDGE_DIRECTIONS)), axis=1).ravel()
        pairs = self._pair(tails, heads)
        order = np.argsort(pairs, kind="stable")
        return pairs[order], order, tails

    def edges(self, tails: Points, heads: Points) -> tuple[Points, Signs]:
        """The edges between neighbouring cells, and the sign of each normal against the owner's."""
        pairs, ids, owner_tails = self._edge_index
        edges = ids[np.searchsorted(pairs, self._pair(tails, heads))]
        return edges, np.where(owner_tails[edges] == tails, 1, -1).astype(np.int8)

    def _side(self, tails: Points, heads: Points) -> Points:
        edges, signs = self.edges(tails, heads)
        return 2 * edges + (signs < 0)

    @cached_property
    def _vertex_by_side(self) -> Points:
        vertices = np.empty(60 * self.n**2, dtype=np.int64)
        for block, offset in enumerate(VERTEX_OFFSETS):
            around = [self._toward(offset, to) for to in ((0, 0), *VERTEX_DIRECTIONS[block])]
            for k in range(3):
                sides = self._side(around[k - 1], around[k])
                vertices[sides] = 2 * np.arange(10 * self.n**2) + block
        return vertices

    def vertices(self, tails: Points, heads: Points) -> Points:
        """The vertex on the left of the way from each cell to its neighbour."""
        return self._vertex_by_side[self._side(tails, heads)]

    @cached_property
    def positions(self) -> NDArray[np.float64]:
        """Each cell's centre on the unit sphere, by id."""
        corners = _corner_positions()
        j, i = np.mgrid[: self.n + 1, : self.n + 1][..., None] / self.n
        positions = np.empty((10 * self.n**2 + 2, 3))
        for rhombus, cells in zip(_RHOMBI, self.cells, strict=True):
            a, b, c, d = corners[list(rhombus)]
            positions[cells[1:-1, 1:-1]] = np.where(
                i + j <= 1,
                (1 - i - j) * a + i * b + j * c,
                (i + j - 1) * d + (1 - j) * b + (1 - i) * c,
            )
        return on_sphere(positions)


def on_sphere(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    unit: NDArray[np.float64] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
