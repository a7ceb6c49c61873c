"""The global numbering of an icosahedral grid, as docs/meshes.md gives it.

A cell is a weighted sum of at most three of the icosahedron's 12 corners, with whole weights that
add up to n. That sum is the same from whichever rhombus the cell is seen, so it identifies the
cell without any table of seams. Only points near a seam are looked up that way, and the others
follow from their place, so nothing here grows with the area.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Points, Signs

Offsets = tuple[tuple[int, int], ...]

NORTH, SOUTH = 0, 11
EDGE_DIRECTIONS = ((1, 0), (-1, 1), (0, -1))
VERTEX_DIRECTIONS = (((0, 1), (-1, 1)), ((0, -1), (1, -1)))  # up and down, anticlockwise

# Unit (a, b) of a rhombus holds one cell, three edges and two vertices. They belong to the cells
# at these offsets from (a, b).
CELL_OFFSETS = ((1, 0),)
EDGE_OFFSETS = ((0, 0), (1, 0), (1, 1))
VERTEX_OFFSETS = ((1, 0), (0, 1))

_SEAM_UNITS = 2  # how far inside a rhombus the points lie that another's ring can hold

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


class _Index(NamedTuple):
    """Values by key."""

    keys: Points  # ascending
    values: Points

    @classmethod
    def of(cls, keys: list[Points], values: list[Points]) -> "_Index":
        joined = np.concatenate(keys)
        order = np.argsort(joined)
        return cls(joined[order], np.concatenate(values)[order])

    def find(self, keys: Points) -> Points:
        return self.values[np.searchsorted(self.keys, keys)]


@dataclass(frozen=True)
class Icosahedron:
    n: int

    def _key(self, *weighted: tuple[int, Points | int]) -> Points:
        """Packs the corners that have weight, in ascending order, into one integer."""
        key: Points = np.zeros((), dtype=np.int64)
        for corner, weight in sorted(weighted, key=lambda pair: pair[0]):
            key = np.where(weight > 0, (key * 12 + corner) * (self.n + 1) + weight, key)
        return key

    def _keys(self, rhombus: int, i: Points, j: Points) -> Points:
        """For i and j from -1 to n + 1. The two sharp corners of that frame have no meaning."""
        n = self.n
        a, b, c, d = _RHOMBI[rhombus]
        keys = np.where(
            i + j <= n,
            self._key((a, n - i - j), (b, i), (c, j)),
            self._key((d, i + j - n), (b, n - j), (c, n - i)),
        )
        for ring, along, first, second, inside in (
            (j < 0, i - 1, a, b, c),
            (i < 0, j - 1, a, c, b),
            (i > n, j.clip(0), b, d, c),
            (j > n, i.clip(0), c, d, b),
        ):
            far = _beyond(first, second, inside)
            keys[ring] = self._key((far, 1), (first, n - 1 - along[ring]), (second, along[ring]))
        # A pentagon has five neighbours for six slots.
        for tip, other_tip, slots in ((a, d, i + j < 0), (d, a, i + j > 2 * n)):
            (fifth,) = _NEIGHBOURS[tip] - _NEIGHBOURS[b] - _NEIGHBOURS[c] - {other_tip}
            keys[slots] = self._key((tip, n - 1), (fifth, 1))
        return keys

    def units(self, rhombus: int, i: Points, j: Points, offset: tuple[int, int]) -> Points:
        """The unit that has each cell at this offset, or -1 if the rhombus has none."""
        a, b = i - offset[0], j - offset[1]
        inside = (np.minimum(a, b) >= 0) & (np.maximum(a, b) < self.n)
        return np.where(inside, (rhombus * self.n + b) * self.n + a, -1)

    def _seam_units(self, offset: tuple[int, int]) -> Iterator[tuple[int, Points, Points, Points]]:
        """Each rhombus, its units near a seam, and the i and j of their cells at this offset."""
        j, i = frame(self.n, self.n, _SEAM_UNITS)
        for rhombus in range(10):
            yield rhombus, self.units(rhombus, i, j, (0, 0)), i + offset[0], j + offset[1]

    @cached_property
    def _outer_cells(self) -> _Index:
        """The ids of the cells around the units of each rhombus, by their slot."""
        keys = [np.array([self._key((pole, self.n)) for pole in (NORTH, SOUTH)])]
        ids = [10 * self.n**2 + np.arange(2)]
        for rhombus, units, i, j in self._seam_units(CELL_OFFSETS[0]):
            keys.append(self._keys(rhombus, i, j))
            ids.append(units)
        by_key = _Index.of(keys, ids)
        j, i = (axis[1:-1] - 1 for axis in frame(self.n + 3, self.n + 3, 2))
        return _Index.of(
            [self._slot(rhombus, i, j) for rhombus in range(10)],
            [by_key.find(self._keys(rhombus, i, j)) for rhombus in range(10)],
        )

    def _slot(self, rhombus: int, i: Points, j: Points) -> Points:
        return (rhombus * (self.n + 3) + j) * (self.n + 3) + i

    def cells(self, rhombus: int, i: Points, j: Points) -> Points:
        """The ids of the cells of a rhombus and its ring, without the ring's two sharp corners."""
        ids = self.units(rhombus, i, j, CELL_OFFSETS[0])
        outer = ids < 0
        ids[outer] = self._outer_cells.find(self._slot(rhombus, i[outer], j[outer]))
        return ids

    def _way(self, tails: Points, heads: Points) -> Points:
        return tails * (10 * self.n**2 + 2) + heads

    @cached_property
    def _seam_edges(self) -> _Index:
        """By the way across an edge: twice its id, and 1 more against the owner's normal."""
        ways, values = [], []
        for block, (di, dj) in enumerate(EDGE_DIRECTIONS):
            for rhombus, units, i, j in self._seam_units(EDGE_OFFSETS[block]):
                tails, heads = self.cells(rhombus, i, j), self.cells(rhombus, i + di, j + dj)
                ways += [self._way(tails, heads), self._way(heads, tails)]
                values += [2 * (3 * units + block) + against for against in (0, 1)]
        return _Index.of(ways, values)

    def seam_edges(self, tails: Points, heads: Points) -> tuple[Points, Signs]:
        """The edges between neighbouring cells, and the sign of each normal against the owner's."""
        edges, against = np.divmod(self._seam_edges.find(self._way(tails, heads)), 2)
        return edges, (1 - 2 * against).astype(np.int8)

    @cached_property
    def _seam_vertices(self) -> _Index:
        ways, ids = [], []
        for block, directions in enumerate(VERTEX_DIRECTIONS):
            for rhombus, units, i, j in self._seam_units(VERTEX_OFFSETS[block]):
                around = [self.cells(rhombus, i + di, j + dj) for di, dj in ((0, 0), *directions)]
                ways += [self._way(around[k - 1], around[k]) for k in range(3)]
                ids += [2 * units + block] * 3
        return _Index.of(ways, ids)

    def seam_vertices(self, tails: Points, heads: Points) -> Points:
        """The vertex on the left of the way from each cell to its neighbour."""
        return self._seam_vertices.find(self._way(tails, heads))

    def places(self, ids: Points, offsets: Offsets) -> tuple[Points, Points, Points, Points]:
        """The rhombus, the block, and the cell's i and j, where the owner of each id has it."""
        units, block = np.divmod(ids, len(offsets))
        rhombus, within = np.divmod(units, self.n**2)
        j, i = np.divmod(within, self.n) + np.array(offsets)[block].T[::-1]
        north, south = (units == 10 * self.n**2 + k for k in (0, 1))
        rhombus[north], i[north], j[north] = 0, 0, 0
        rhombus[south], i[south], j[south] = 5, self.n, self.n
        return rhombus, block, i, j

    def positions(self, cells: Points) -> NDArray[np.float64]:
        """The centres of cells, on the unit sphere."""
        rhombus, _, column, row = self.places(cells, CELL_OFFSETS)
        a, b, c, d = _corner_positions()[np.array(_RHOMBI).T[:, rhombus]]
        i, j = column[:, None] / self.n, row[:, None] / self.n
        return on_sphere(
            np.where(
                i + j <= 1,
                (1 - i - j) * a + i * b + j * c,
                (i + j - 1) * d + (1 - j) * b + (1 - i) * c,
            )
        )


def frame(columns: int, rows: int, depth: int) -> tuple[Points, Points]:
    """The j and i of the outermost `depth` layers of an array, in the array's order."""
    i, j = np.arange(columns), np.arange(rows)
    on_i, on_j = (np.minimum(axis, axis[::-1]) < depth for axis in (i, j))
    parts = (i + columns * j[on_j, None], i[on_i] + columns * j[~on_j, None])
    return np.divmod(np.sort(np.concatenate([part.ravel() for part in parts])), columns)


def on_sphere(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    unit: NDArray[np.float64] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
