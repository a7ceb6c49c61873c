"""Rectangular tiles joined by contacts, and where a place beyond a tile's side really is.

Places are counted in half cells from a tile's south-west corner, as on FMS's supergrid. So a cell
has two odd coordinates, a face one, and a corner none.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import group_bounds, group_slices
from ..grids import Side, Wall
from ..model import Mask, Points

# A turn says how a vector's components here follow from those there, as a sum of these.
NEGATES_X, NEGATES_Y, SWAPS = 1, 2, 4
NEGATES = (NEGATES_X, NEGATES_Y)
HALF_TURN = NEGATES_X | NEGATES_Y


def _then(first: Points, second: Points | int) -> Points:
    crossed = (second & SWAPS) | (second & NEGATES_X) << 1 | (second & NEGATES_Y) >> 1
    return first ^ np.where(first & SWAPS, crossed, second)


class Edge(NamedTuple):
    """A stretch of a tile's side. It may run backwards."""

    tile: int
    side: Side
    start: int
    end: int

    @property
    def direction(self) -> int:
        return 1 if self.end > self.start else -1


class Contact(NamedTuple):
    """Two edges of one length, which meet start to start."""

    near: Edge
    far: Edge

    @property
    def turn(self) -> int:
        (axis, out), (far_axis, far_out) = self.near.side.value, self.far.side.value
        across, along = (NEGATES_X, NEGATES_Y) if axis == 0 else (NEGATES_Y, NEGATES_X)
        backwards = self.near.direction != self.far.direction
        return SWAPS * (axis != far_axis) + across * (out == far_out) + along * backwards


class Places(NamedTuple):
    origin: Points  # the row of the question that each answers
    tile: Points
    x: Points
    y: Points
    turn: Points

    def take(self, rows: Points | Mask | slice) -> "Places":
        return Places(*(column[rows] for column in self))


def _joined(parts: list[Places]) -> Places:
    return Places(*np.concatenate([np.empty((5, 0), np.int64), *map(np.array, parts)], axis=1))


def _distinct(places: Places) -> Places:
    """Sorted by origin, too."""
    ordered = places.take(np.lexsort(places[::-1]))
    return ordered.take(group_bounds(*ordered)[0])


@dataclass(frozen=True, eq=False)
class Surface:
    cells: Points  # a row for each tile, with its cells along x and y
    contacts: tuple[Contact, ...]
    walls: tuple[tuple[Side, Wall], ...] = ()  # on that side of each tile, where it has no contact

    @property
    def turns(self) -> set[int]:
        mirrors = {NEGATES[side.value[0]] for side, wall in self.walls if wall is Wall.MIRROR}
        return ({contact.turn for contact in self.contacts} | mirrors) - {0}

    def has_free_stretch(self, side: Side) -> bool:
        """Whether some of that side of some tile has no contact."""
        for tile, ends in enumerate(self._ends.tolist()):
            reach = 0
            for low, high in sorted(self._stretches(tile, side)):
                reach = max(reach, high) if low <= reach else reach
            if reach < ends[1 - side.value[0]]:
                return True
        return False

    def faces_no_tile(self, tile: int, side: Side, places: Points) -> Mask:
        """Which of the rows of x and y lie beyond the side, where it has no contact."""
        axis, out = side.value
        free = out * (places[:, axis] - self._line(Edge(tile, side, 0, 0))) > 0
        nearest = places[:, 1 - axis].clip(0, self._ends[tile, 1 - axis])
        for low, high in self._stretches(tile, side):
            free &= (nearest < low) | (nearest > high)
        return np.asarray(free)

    def find(self, tile: Points, x: Points, y: Points, apart_at_tips: bool = False) -> Places:
        """The one place that stands for each of these, in their order. Left out are those that
        lead nowhere, or to different places by different ways, as beyond a cube's corner.

        At such a corner, a *tip*, the tiles' axes don't match up. `apart_at_tips` lets each tile's
        corner stand for itself there."""
        asked = Places(np.arange(len(tile)), tile, x, y, np.zeros_like(tile))
        ends = self._ends[tile].T
        inner = (x > 0) & (x < ends[0]) & (y > 0) & (y < ends[1])
        arrived = self._brought_in(asked.take(~inner), at_walls=False)
        if self.walls:
            # A place that is in a tile stays there, even if another way to it meets a wall.
            lost = asked.take(~inner & ~np.isin(asked.origin, arrived.origin))
            arrived = _joined([arrived, self._brought_in(lost, at_walls=True)])
        found = _distinct(self._chosen(arrived, apart_at_tips))
        firsts, answers = group_bounds(found.origin)
        places = _joined([asked.take(inner), found.take(firsts[answers == 1])])
        return places.take(np.argsort(places.origin, kind="stable"))

    @cached_property
    def _ends(self) -> Points:
        return 2 * self.cells

    @cached_property
    def _leaving(self) -> dict[int, list[Contact]]:
        leaving = defaultdict(list)
        for near, far in self.contacts:
            leaving[near.tile].append(Contact(near, far))
            leaving[far.tile].append(Contact(far, near))
        return leaving

    def _stretches(self, tile: int, side: Side) -> list[list[int]]:
        edges = (contact.near for contact in self._leaving.get(tile, ()))
        return [sorted((edge.start, edge.end)) for edge in edges if edge.side is side]

    def _line(self, edge: Edge) -> int:
        axis, out = edge.side.value
        return int(self._ends[edge.tile, axis]) if out > 0 else 0

    def _crossed(self, places: Places, beyond: bool) -> Iterator[Places]:
        """The places that lie beyond a contact, or else on it, as its other tile sees them."""
        places = places.take(np.argsort(places.tile, kind="stable"))
        for rows in group_slices(places.tile):
            here = places.take(rows)
            for contact in self._leaving.get(int(here.tile[0]), ()):
                near, far = contact
                (axis, out), (far_axis, far_out) = near.side.value, far.side.value
                across, along = (here.x, here.y) if axis == 0 else (here.y, here.x)
                depth = out * (across - self._line(near))
                # Past the tile's corner, the contact at that corner leads on.
                nearest = along.clip(0, self._ends[near.tile, 1 - axis])
                low, high = sorted((near.start, near.end))
                taken = (depth > 0 if beyond else depth == 0) & (low <= nearest) & (nearest <= high)
                across = self._line(far) - far_out * depth[taken]
                along = far.start + near.direction * far.direction * (along[taken] - near.start)
                x, y = (across, along) if far_axis == 0 else (along, across)
                turn = _then(here.turn[taken], contact.turn)
                yield Places(here.origin[taken], np.full_like(x, far.tile), x, y, turn)

    def _reflected(self, places: Places) -> Iterator[Places]:
        """The places that lie beyond a wall, with those that they take their values from."""
        places = places.take(np.argsort(places.tile, kind="stable"))
        for rows, (side, wall) in product(group_slices(places.tile), self.walls):
            here, (axis, out) = places.take(rows), side.value
            tile = int(here.tile[0])
            here = here.take(self.faces_no_tile(tile, side, np.column_stack([here.x, here.y])))
            line, across, turn = (
                self._line(Edge(tile, side, 0, 0)),
                (here.x, here.y)[axis],
                here.turn,
            )
            if wall is Wall.MIRROR:
                across, turn = 2 * line - across, _then(turn, NEGATES[axis])
            else:
                across = line - out * (across % 2)
            x, y = (across, here.y) if axis == 0 else (here.x, across)
            yield Places(here.origin, here.tile, x, y, turn)

    def _brought_in(self, places: Places, at_walls: bool) -> Places:
        """Follows every way into a tile. Each crossing leaves less far to go, so this ends."""
        arrived = []
        while len(places.origin):
            ends = self._ends[places.tile].T
            outside = (places.x < 0) | (places.x > ends[0]) | (places.y < 0) | (places.y > ends[1])
            arrived.append(places.take(~outside))
            places = places.take(outside)
            ways = [
                *self._crossed(places, beyond=True),
                *(self._reflected(places) if at_walls else ()),
            ]
            places = _distinct(_joined(ways))
        return _joined(arrived)

    def _chosen(self, places: Places, apart_at_tips: bool) -> Places:
        """Of the names that a place on a contact has, the one on the fewest west and south sides,
        and then the first. A fold's pivot is also its own half turn, and is taken unturned."""
        rows = np.arange(len(places.origin))
        own = places._replace(origin=rows, turn=np.zeros_like(rows))
        names, count = own, 0
        while len(names.origin) > count:
            count = len(names.origin)
            names = _distinct(_joined([names, *self._crossed(names, beyond=False)]))
        low_sides = (names.x == 0).astype(np.int64) + (names.y == 0)
        keys = (names.turn, names.x, names.y, names.tile, low_sides, names.origin)
        names = names.take(np.lexsort(keys))
        best = names.take(group_bounds(names.origin)[0])
        if apart_at_tips:
            same = (np.array(names[1:4]) == np.array(own.take(names.origin)[1:4])).all(axis=0)
            tips = np.isin(rows, names.origin[same & (names.turn & SWAPS > 0)])
            best = Places(*np.where(tips, np.array(own), np.array(best)))
        return best._replace(origin=places.origin, turn=_then(places.turn, best.turn))
