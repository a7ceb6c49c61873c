"""The links and the numbering of a surface of tiles."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import group_slices
from ..errors import Position
from ..grids import Reals, Scenery, Wall
from ..model import Link, Mask, Numbering, Points, Signs, Topology
from .blocks import Stagger
from .contacts import HALF_TURN, NEGATES, SWAPS, Places, Surface
from .slots import Slots, first_alike, holder, rims, whole
from .structured import Halo, Halos, Seams, StructuredMesh

Geometry = Callable[[int, Points, Points], Reals]
"""The positions of places in one tile."""


class _Fills(NamedTuple):
    """The transfers into all points that are not their own owners."""

    source: Points  # -1 if the point is nowhere
    htob: Points
    target: Points
    btoh: Points
    turn: Points
    depth: Points

    def take(self, rows: Points | Mask) -> "_Fills":
        return _Fills(*(column[rows] for column in self))


@dataclass(frozen=True, eq=False)
class TiledMesh(StructuredMesh):
    surface: Surface
    corners: bool
    geometry: Geometry | None = None

    def topology(self, at: Position) -> Topology:
        return self._topology(at, None, has_vectors=True)

    @cached_property
    def _seams(self) -> Seams:
        turns = self.surface.turns
        return Seams(bool(turns), bool(turns - {HALF_TURN}), any(turn & SWAPS for turn in turns))

    def _prefix(self, tile: int) -> str:
        return f"tile{tile + 1}"

    @cached_property
    def _first_alike(self) -> list[int]:
        return first_alike(self.blocks)

    def _held(self, slots: Slots) -> Mask:
        return np.asarray(self.corners | (slots.x_depth == 0) | (slots.y_depth == 0))

    def _find(self, slots: Slots, apart_at_tips: bool = False) -> Places:
        held = np.flatnonzero(self._held(slots))
        tile = self.blocks.tile[slots.block[held]]
        found = self.surface.find(tile, slots.x[held], slots.y[held], apart_at_tips)
        return found._replace(origin=held[found.origin])

    def _sources(self, slots: Slots, found: Places) -> tuple[Points, Points, Mask]:
        """The block and the point that hold each place, and whether that is the slot itself."""
        block, point = holder(self.blocks, found.tile, found.x, found.y)
        itself = (block == slots.block[found.origin]) & (point == slots.point[found.origin])
        return block, point, itself & (found.x % 2 == slots.x[found.origin] % 2)

    @cached_property
    def _fills(self) -> Callable[[Stagger, bool], _Fills]:
        return cache(self._find_fills)

    def _find_fills(self, stagger: Stagger, apart_at_tips: bool) -> _Fills:
        """Of blocks that are alike, only the first is there."""
        slots = rims(self.blocks, stagger, np.unique(self._first_alike))
        found = self._find(slots, apart_at_tips)
        source, htob, turn = np.full((3, len(slots.point)), -1)
        source[found.origin], htob[found.origin], itself = self._sources(slots, found)
        turn[found.origin] = found.turn
        kept = self._held(slots)
        kept[found.origin[itself]] = False
        depth = np.maximum(slots.x_depth, slots.y_depth)
        return _Fills(source, htob, slots.block, slots.point, turn, depth).take(kept)

    def _halos(self, stagger: Stagger, component: int | None, depth: int) -> Halos:
        every = self._fills(stagger, all(stagger) and component is not None)
        kept = every.take(every.depth <= depth)
        # A scalar on cells or corners reads the same location, whatever the turn.
        swap = (kept.turn & SWAPS > 0) & (component is not None or sum(stagger) == 1)
        order = np.lexsort((kept.btoh, swap, kept.source, kept.target))
        kept, swap = kept.take(order), swap[order]
        sign = _signs(kept.turn, self._signing(component))
        links, nowhere = defaultdict(list), defaultdict(list)
        for rows in group_slices(kept.target, kept.source, swap):
            source, target = int(kept.source[rows.start]), int(kept.target[rows.start])
            lists = (kept.htob[rows], kept.btoh[rows], None if sign is None else sign[rows])
            if source < 0:
                nowhere[target].append(kept.btoh[rows])
            else:
                links[target].append(Link(source, target, *lists, swap=bool(swap[rows.start])))
        return lambda block: Halo(links[first := self._first_alike[block]], nowhere[first])

    def _numbered(self, stagger: Stagger, block: int) -> Numbering:
        slots = whole(self.blocks, stagger, block)
        found = self._find(slots)
        points, count = slots.point[found.origin], self.blocks.shapes(stagger, block).prod()
        ids = np.full(count, -1, dtype=np.int64)
        ids[points] = self._ids(found)
        orientation = coordinates = None
        if (signs := _signs(found.turn, self._orienting(stagger))) is not None:
            orientation = np.ones(count, dtype=np.int8)
            orientation[points] = signs
        if self.geometry:
            coordinates = np.zeros((count, 3))
            for tile in np.unique(found.tile).tolist():
                here = found.tile == tile
                coordinates[points[here]] = self.geometry(tile, found.x[here], found.y[here])
        return Numbering(ids, points[self._sources(slots, found)[2]], orientation, coordinates)

    def _ids(self, places: Places) -> Points:
        """The place in arrays of whole tiles, laid end to end. An x-face may be a y-face of its
        owner, so the y-faces are counted after all x-faces."""
        nx, ny = self.surface.cells.T
        between_x, between_y = 1 - places.x % 2, 1 - places.y % 2
        counts = np.array([[(nx + i) * (ny + j) for j in (0, 1)] for i in (0, 1)])
        firsts = counts.cumsum(axis=2) - counts
        firsts[0, 1] += counts[1, 0].sum()
        row = nx[places.tile] + between_x
        return np.asarray(
            firsts[between_x, between_y, places.tile] + places.x // 2 + row * (places.y // 2)
        )

    def _scenery(self) -> Scenery | None:
        blocks, geometry = self.blocks, self.geometry
        if not geometry:
            return None

        def walls(domain: int) -> Iterator[tuple[Wall, Reals]]:
            block = blocks.of_domain[domain]
            tile, cells = int(blocks.tile[block]), blocks.cells(block)
            for side, wall in self.surface.walls:
                axis, out = side.value
                across, along = np.eye(2, dtype=np.int64)[[axis, 1 - axis]]
                faces = cells[self.surface.faces_no_tile(tile, side, cells + 2 * out * across)]
                ends = [geometry(tile, *(faces + out * across + k * along).T) for k in (-1, 1)]
                yield wall, np.stack(ends, axis=1)

        return self._landscape(lambda b: geometry(int(blocks.tile[b]), *blocks.cells(b).T), walls)


def _signs(turn: Points, component: int | None) -> Signs | None:
    if component is None:
        return None
    return np.where(turn & NEGATES[component], -1, 1).astype(np.int8)
