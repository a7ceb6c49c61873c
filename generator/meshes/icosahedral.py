"""The tiles of an icosahedral grid, laid out like DYNAMICO's. See docs/meshes.md."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from ..errors import Position
from ..model import Domain, Link, Mask, Numbering, Pattern, Points, Topology
from .copies import Copies
from .icosahedron import (
    CELL_OFFSETS,
    EDGE_DIRECTIONS,
    EDGE_OFFSETS,
    VERTEX_DIRECTIONS,
    VERTEX_OFFSETS,
    Icosahedron,
    on_sphere,
)
from .splitting import part_start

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


@dataclass(frozen=True)
class _Tile:
    name: str
    rhombus: int
    first: _Offset  # its first proper cell, in the rhombus
    units: _Offset  # one less than its proper cells
    shape: _Offset

    def cells_at(self, location: str, cells: Points) -> Points:
        """For each point, a row of the cells that meet there, given an array indexed [j, i]."""
        iim, jjm = self.shape
        framed = np.full((jjm + 2, iim + 2), -1, dtype=np.int64)
        framed[1 : 1 + cells.shape[0], 1 : 1 + cells.shape[1]] = cells
        return np.concatenate(
            [
                np.stack([framed[1 + j :, 1 + i :][:jjm, :iim].ravel() for i, j in block], axis=1)
                for block in _CELLS_AT[location]
            ]
        )

    def among_proper_cells(self, location: str) -> Mask:
        proper = np.full((self.units[1] + 2, self.units[0] + 2), -1, dtype=np.int64)
        proper[1:, 1:] = 0
        return np.asarray((self.cells_at(location, proper) == 0).all(axis=1))

    def owned(self, location: str) -> Mask:
        owned = np.zeros((len(_OWNED_AT[location]), *self.shape[::-1]), dtype=np.bool_)
        for block, (i, j) in zip(owned, _OWNED_AT[location], strict=True):
            block[1 + j :, 1 + i :][: self.units[1], : self.units[0]] = True
        return owned.ravel()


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
        copies = cache(self._copies)

        def links(location: str, with_ring: bool) -> tuple[Link, ...]:
            everywhere, proper = copies(location)
            return everywhere.links_from_owners(None if with_ring else proper)

        def numbering(domain: int) -> dict[str, Numbering]:
            return {key: self._numbering(self._tiles[domain], key, True) for key in _CELLS_AT}

        patterns = {
            name: Pattern(name, location, at, partial(links, location, with_ring))
            for name, (location, with_ring) in _PATTERNS.items()
        }
        return Topology(domains, tuple(_CELLS_AT), patterns, numbering)

    @cached_property
    def _grid(self) -> Icosahedron:
        return Icosahedron(self.n)

    @cached_property
    def _tiles(self) -> list[_Tile]:
        i_starts, j_starts = (
            [part_start(self.n, parts, part) for part in range(parts + 1)] for parts in self.split
        )
        tiles = []
        for rhombus, b, a in np.ndindex(10, self.split[1], self.split[0]):
            units = (i_starts[a + 1] - i_starts[a], j_starts[b + 1] - j_starts[b])
            shape = (units[0] + 3 + self.padding[0], units[1] + 3 + self.padding[1])
            first = (i_starts[a], j_starts[b])
            tiles.append(_Tile(f"tile_{rhombus}_{a}_{b}", rhombus, first, units, shape))
        return tiles

    def _copies(self, location: str) -> tuple[Copies, Mask]:
        numberings = [self._numbering(tile, location, False) for tile in self._tiles]
        proper = [
            tile.among_proper_cells(location)[np.asarray(numbering.ids) >= 0]
            for tile, numbering in zip(self._tiles, numberings, strict=True)
        ]
        return Copies.of(numberings), np.concatenate(proper)

    def _numbering(self, tile: _Tile, location: str, with_coordinates: bool) -> Numbering:
        (i, j), (ni, nj) = tile.first, tile.units
        window = self._grid.cells[tile.rhombus, j : j + nj + 3, i : i + ni + 3].copy()
        window[0, 0] = window[-1, -1] = -1  # no proper cell has these as neighbours
        cells = tile.cells_at(location, window)
        distinct = np.diff(np.sort(cells, axis=1), axis=1).all(axis=1)
        real = np.asarray((cells >= 0).all(axis=1) & distinct)
        cells = cells[real]

        ids = np.full(len(real), -1, dtype=np.int64)
        owned = tile.owned(location)
        orientation = coordinates = None
        if location == "edge":
            orientation = np.ones(len(real), dtype=np.int8)
            ids[real], orientation[real] = self._grid.edges(cells[:, 0], cells[:, 1])
        elif location == "vertex":
            ids[real] = self._grid.vertices(cells[:, 0], cells[:, 1])
        else:
            ids[real] = cells[:, 0]
            if tile.rhombus in (0, 5):
                pole = ids == 10 * self.n**2 + tile.rhombus // 5
                owned |= pole & tile.among_proper_cells(location)
        if with_coordinates:
            coordinates = np.zeros((len(real), 3))
            coordinates[real] = on_sphere(self._grid.positions[cells].sum(axis=1))
        return Numbering(ids, np.flatnonzero(owned), orientation, coordinates)
