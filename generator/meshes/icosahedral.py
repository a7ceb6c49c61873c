"""The tiles of an icosahedral grid, laid out like DYNAMICO's. See docs/meshes.md."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import group_slices
from ..errors import Position
from ..model import Domain, Link, Mask, Numbering, Pattern, Points, Signs, Topology
from .icosahedron import (
    CELL_OFFSETS,
    EDGE_DIRECTIONS,
    EDGE_OFFSETS,
    VERTEX_DIRECTIONS,
    VERTEX_OFFSETS,
    Icosahedron,
    frame,
    on_sphere,
)
from .parts import RingedTopology
from .splitting import part_start, surroundings

_Offset = tuple[int, int]

# For each block of a location's array, the cells that meet at the point of cell (0, 0).
_CELLS_AT: dict[str, list[tuple[_Offset, ...]]] = {
    "cell": [((0, 0),)],
    "edge": [((0, 0), direction) for direction in EDGE_DIRECTIONS],
    "vertex": [((0, 0), *directions) for directions in VERTEX_DIRECTIONS],
}
_OWNED_AT = {"cell": CELL_OFFSETS, "edge": EDGE_OFFSETS, "vertex": VERTEX_OFFSETS}
# The location of each pattern, and whether it reaches into the ring.
_PATTERNS = {
    "i0": ("cell", False),
    "i1": ("cell", True),
    "e0": ("edge", False),
    "e1": ("edge", True),
    "z1": ("vertex", True),
}
_RING_UNITS = 2  # how far beyond a tile's own units those lie that own its ring


class _Slots(NamedTuple):
    """The points of one block of a tile's array that have an id."""

    point: Points
    cells: Points  # a row for each cell that meets there
    id: Points
    orientation: Signs
    is_proper: Mask


@dataclass(frozen=True)
class _Tile:
    name: str
    rhombus: int
    first: _Offset  # its first proper cell, in the rhombus
    units: _Offset  # one less than its proper cells
    shape: _Offset

    def beyond(self, i: Points, j: Points) -> Points:
        """How far outside the proper cells each point lies. It has a column of the cells that meet
        there, counted from the first proper cell."""
        ni, nj = self.units
        # Three slabs cut out a hexagon, since no proper cell has a sharp corner as a neighbour.
        slabs = np.maximum.reduce([-i, -j, -i - j, i - ni, j - nj, i + j - ni - nj])
        return np.asarray(slabs.max(axis=0))


@dataclass(frozen=True)
class Icosahedral:
    n: int
    split: _Offset
    padding: _Offset

    def topology(self, at: Position) -> Topology:
        domains = tuple(
            Domain(
                tile.name,
                {key: len(at) * tile.shape[0] * tile.shape[1] for key, at in _CELLS_AT.items()},
                dict.fromkeys(_CELLS_AT, tile.shape),
            )
            for tile in self._tiles
        )
        patterns = {
            name: Pattern(
                name, location, at, partial(self._links, location, with_ring), find_unreached=dict
            )
            for name, (location, with_ring) in _PATTERNS.items()
        }

        def numbering(domain: int) -> dict[str, Numbering]:
            return {location: self._numbering(domain, location) for location in _CELLS_AT}

        return RingedTopology(
            domains,
            tuple(_CELLS_AT),
            patterns,
            numbering,
            rings={name: range(1 + with_ring) for name, (_, with_ring) in _PATTERNS.items()},
            ring_of=self._ring_of,
            kind_of=lambda domain: self._tiles[domain].units,
        )

    def _ring_of(self, location: str, domain: int, points: Points) -> Points:
        tile, blocks = self._tiles[domain], len(_CELLS_AT[location])
        block, row, column = np.unravel_index(points, (blocks, *tile.shape[::-1]))
        di, dj = np.array(_CELLS_AT[location])[block].T
        return tile.beyond(column - 1 + di, row - 1 + dj).clip(0)

    @cached_property
    def _grid(self) -> Icosahedron:
        return Icosahedron(self.n)

    @cached_property
    def _starts(self) -> list[Points]:
        """Of the parts of each axis."""
        return [
            np.array([part_start(self.n, parts, part) for part in range(parts + 1)])
            for parts in self.split
        ]

    @cached_property
    def _tiles(self) -> list[_Tile]:
        i_starts, j_starts = (starts.tolist() for starts in self._starts)
        tiles = []
        for rhombus, b, a in np.ndindex(10, self.split[1], self.split[0]):
            units = (i_starts[a + 1] - i_starts[a], j_starts[b + 1] - j_starts[b])
            shape = (units[0] + 3 + self.padding[0], units[1] + 3 + self.padding[1])
            first = (i_starts[a], j_starts[b])
            tiles.append(_Tile(f"tile_{rhombus}_{a}_{b}", rhombus, first, units, shape))
        return tiles

    def _links(self, location: str, with_ring: bool) -> tuple[Link, ...]:
        """Away from the seams, tiles with the same surroundings share their lists."""
        along_i, along_j = (
            [surroundings(self.n, parts, part, _RING_UNITS) for part in range(parts)]
            for parts in self.split
        )
        known: dict[Hashable, list[Link]] = {}
        links: list[Link] = []
        for domain, (_, b, a) in enumerate(np.ndindex(10, self.split[1], self.split[0])):
            key = (along_i[a], along_j[b]) if along_i[a] and along_j[b] else domain
            if key not in known:
                known[key] = list(self._links_into(domain, location, with_ring))
            links += (link.moved_to(domain) for link in known[key])
        return tuple(links)

    def _links_into(self, domain: int, location: str, with_ring: bool) -> Iterator[Link]:
        (ni, nj) = self._tiles[domain].units
        slots = self._slots(domain, location, *frame(ni + 3, nj + 3, 2))
        source, htob = self._owners(location, slots.id)
        filled = ((source != domain) | (htob != slots.point)) & (slots.is_proper | with_ring)
        rows = np.flatnonzero(filled)
        rows = rows[np.argsort(source[rows], kind="stable")]
        for part in (rows[group] for group in group_slices(source[rows])):
            sign = slots.orientation[part]
            yield Link(int(source[part[0]]), domain, htob[part], slots.point[part], sign)

    def _owners(self, location: str, ids: Points) -> tuple[Points, Points]:
        """The domain and the point that own each id."""
        offsets = _OWNED_AT[location]
        rhombus, block, *cell = self._grid.places(ids, offsets)
        domain, point = rhombus, block
        for axis in (1, 0):
            starts = self._starts[axis]
            unit = (cell[axis] - np.array(offsets)[block, axis]).clip(0, self.n - 1)
            part = np.searchsorted(starts, unit, side="right") - 1
            extent = starts[part + 1] - starts[part] + 3 + self.padding[axis]
            domain = domain * self.split[axis] + part
            point = point * extent + cell[axis] - starts[part] + 1
        return domain, point

    def _slots(self, domain: int, location: str, row: Points, column: Points) -> _Slots:
        """The points in these slots of the proper cells and the ring, block by block."""
        tile = self._tiles[domain]
        blocks = [
            self._block(tile, location, block, row, column)
            for block in range(len(_CELLS_AT[location]))
        ]
        return _Slots(*(np.concatenate(part, axis=-1) for part in zip(*blocks, strict=True)))

    def _block(self, tile: _Tile, location: str, block: int, row: Points, column: Points) -> _Slots:
        grid, (iim, jjm) = self._grid, tile.shape
        di, dj = np.array(_CELLS_AT[location][block]).T[..., None]
        i, j = column - 1 + di, row - 1 + dj  # from the first proper cell
        beyond = tile.beyond(i, j)
        held = np.flatnonzero(beyond <= 1)
        i, j = i[:, held] + tile.first[0], j[:, held] + tile.first[1]
        cells = grid.cells(tile.rhombus, i, j)
        distinct = np.diff(np.sort(cells, axis=0), axis=0).all(axis=0)
        held, cells, i, j = held[distinct], cells[:, distinct], i[0, distinct], j[0, distinct]

        ids, orientation = cells[0], np.ones(len(held), dtype=np.int8)
        if location != "cell":
            units = grid.units(tile.rhombus, i, j, _OWNED_AT[location][block])
            ids, outer = units * len(_OWNED_AT[location]) + block, units < 0
            if location == "edge":
                ids[outer], orientation[outer] = grid.seam_edges(*cells[:2, outer])
            else:
                ids[outer] = grid.seam_vertices(*cells[:2, outer])
        point = (block * jjm + row[held]) * iim + column[held]
        return _Slots(point, cells, ids, orientation, beyond[held] <= 0)

    def _numbering(self, domain: int, location: str) -> Numbering:
        tile = self._tiles[domain]
        (ni, nj), size = tile.units, len(_CELLS_AT[location]) * tile.shape[0] * tile.shape[1]
        slots = self._slots(domain, location, *np.divmod(np.arange((ni + 3) * (nj + 3)), ni + 3))
        ids = np.full(size, -1, dtype=np.int64)
        ids[slots.point] = slots.id
        orientation = np.ones(size, dtype=np.int8)
        orientation[slots.point] = slots.orientation
        coordinates = np.zeros((size, 3))
        coordinates[slots.point] = on_sphere(np.sum([*map(self._grid.positions, slots.cells)], 0))
        owner, point = self._owners(location, slots.id)
        owned = slots.point[(owner == domain) & (point == slots.point)]
        return Numbering(ids, owned, orientation if location == "edge" else None, coordinates)
