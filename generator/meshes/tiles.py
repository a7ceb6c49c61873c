"""The domains, patterns and numbering of a surface of tiles."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import group_slices
from ..errors import Position
from ..grids import Box, Frame, Rule
from ..model import Domain, Link, Mask, Numbering, Pattern, Points, Signs, Topology
from .blocks import LOCATIONS, Blocks, Slots
from .contacts import HALF_TURN, NEGATES_X, NEGATES_Y, SWAPS, Places, Surface

Geometry = Callable[[int, Points, Points], NDArray[np.float64]]
"""The positions of places in one tile."""

_ROTATED = {"cell": "cell", "xface": "yface", "yface": "xface", "corner": "corner"}
_COMPONENTS = {"u": NEGATES_X, "v": NEGATES_Y}


class _Fills(NamedTuple):
    """The transfers into all points that have an owner elsewhere."""

    source: Points
    htob: Points
    target: Points
    btoh: Points
    turn: Points
    depth: Points

    def take(self, rows: Points | Mask) -> "_Fills":
        return _Fills(*(column[rows] for column in self))


@dataclass(frozen=True, eq=False)
class TiledMesh:
    surface: Surface
    blocks: Blocks
    staggered: bool
    corners: bool
    domain_prefix: str  # with a hole for the tile's number
    geometry: Geometry | None = None
    box: Box | None = None

    def topology(self, at: Position) -> Topology:
        patterns = {pattern.name: pattern for pattern in self._patterns(at)}
        blocks = self.blocks
        firsts, counts = (
            tuple(map(tuple, rows.tolist())) for rows in (blocks._start, blocks._length)
        )
        frame = Frame(2, blocks.halo, blocks.symmetric, None, firsts, counts, self.box)
        return Topology(tuple(self._domains()), self._locations, patterns, self._numbering, frame)

    def _unreached(self, location: str, depth: int) -> dict[int, Points]:
        slots = self.blocks.rims(location)
        lost = (self.corners | (slots.x_depth == 0) | (slots.y_depth == 0)) & (
            np.maximum(slots.x_depth, slots.y_depth) <= depth
        )
        lost[self._find(slots).origin] = False
        of = {
            d: np.sort(slots.point[lost & (slots.domain == d)])
            for d in np.unique(slots.domain[lost]).tolist()
        }
        return {
            d: of[first] for d, first in enumerate(self.blocks.first_alike.tolist()) if first in of
        }

    @property
    def _locations(self) -> tuple[str, ...]:
        return tuple(LOCATIONS) if self.staggered else ("cell",)

    @cached_property
    def _components_differ(self) -> bool:
        """If not, both components of a vector take one sign, and one pattern serves all fields."""
        return bool(self.surface.turns - {HALF_TURN})

    def _domains(self) -> Iterator[Domain]:
        shapes = {location: self.blocks.shapes(location).tolist() for location in self._locations}
        places = zip(self.blocks.tile.tolist(), self.blocks.part.tolist(), strict=True)
        for number, (tile, (i, j)) in enumerate(places):
            shape = {location: tuple(listed[number]) for location, listed in shapes.items()}
            size = {location: ni * nj for location, (ni, nj) in shape.items()}
            yield Domain(f"{self.domain_prefix.format(tile + 1)}_{i}_{j}", size, shape)

    def _patterns(self, at: Position) -> Iterator[Pattern]:
        rotates = any(turn & SWAPS for turn in self.surface.turns)
        widest = max(self.blocks.halo)
        fills = cache(self._fills)
        links = cache(partial(self._links, fills))
        for location in self._locations:
            on_faces = _ROTATED[location] != location
            advice = f"put its components on {location}_u_halo and {location}_v_halo"
            if on_faces:
                advice = f"use {location}_u_halo for a component along x, or {location}_v_halo"
            shares_points = location != "cell" or self.surface.cut
            depths = {"": widest} | {f"_{k}": k for k in range(not shares_points, widest + 1)}
            for component in (None, *_COMPONENTS):
                distinct = component if self._components_differ else None
                for_scalars = self._components_differ and not component
                swaps = rotates and bool(on_faces or component)
                for suffix, depth in depths.items():
                    names = {of: f"{location}_{of}_halo{suffix}" for of in _COMPONENTS}
                    for_any = f"{location}_halo{suffix}"
                    yield Pattern(
                        names[component] if component else for_any,
                        location,
                        at,
                        partial(links, location, distinct, depth),
                        partner_location=_ROTATED[location] if swaps else None,
                        vector_advice=advice if for_scalars else None,
                        pair_advice=advice if rotates and not swaps else None,
                        component=distinct,
                        family=(*names.values(), for_any),
                        rule=Rule(
                            "uv".index(component) if component else None, depth if suffix else None
                        ),
                        find_unreached=partial(self._unreached, location, depth),
                    )

    def _find(self, slots: Slots, apart_at_tips: bool = False) -> Places:
        held = np.flatnonzero(self.corners | (slots.x_depth == 0) | (slots.y_depth == 0))
        tile = self.blocks.tile[slots.domain[held]]
        found = self.surface.find(tile, slots.x[held], slots.y[held], apart_at_tips)
        return found._replace(origin=held[found.origin])

    def _sources(self, slots: Slots, found: Places) -> tuple[Points, Points, Mask]:
        """The domain and the point that hold each place, and whether that is the slot itself."""
        domain, point = self.blocks.holder(found.tile, found.x, found.y)
        itself = (domain == slots.domain[found.origin]) & (point == slots.point[found.origin])
        return domain, point, itself & (found.x % 2 == slots.x[found.origin] % 2)

    def _fills(self, location: str, apart_at_tips: bool) -> _Fills:
        slots = self.blocks.rims(location)
        found = self._find(slots, apart_at_tips)
        source, htob, itself = self._sources(slots, found)
        target, btoh = slots.domain[found.origin], slots.point[found.origin]
        depth = np.maximum(slots.x_depth, slots.y_depth)[found.origin]
        return _Fills(source, htob, target, btoh, found.turn, depth).take(~itself)

    def _links(
        self, fills: Callable[[str, bool], _Fills], location: str, component: str | None, depth: int
    ) -> tuple[Link, ...]:
        every = fills(location, location == "corner" and component is not None)
        kept = every.take(every.depth <= depth)
        # A scalar on cells or corners reads the same location, whatever the turn.
        swap = (kept.turn & SWAPS > 0) & bool(component or _ROTATED[location] != location)
        order = np.lexsort((kept.btoh, swap, kept.source, kept.target))
        kept, swap = kept.take(order), swap[order]
        sign = self._signs(kept.turn, component)
        into = defaultdict(list)
        for rows in group_slices(kept.target, kept.source, swap):
            source, target = int(kept.source[rows.start]), int(kept.target[rows.start])
            lists = (kept.htob[rows], kept.btoh[rows], None if sign is None else sign[rows])
            into[target].append(Link(source, target, *lists, swap=bool(swap[rows.start])))
        firsts = enumerate(self.blocks.first_alike.tolist())
        return tuple(link.moved_to(domain) for domain, first in firsts for link in into[first])

    def _signs(self, turn: Points, component: str | None) -> Signs | None:
        if not self.surface.turns or (self._components_differ and not component):
            return None
        return np.where(turn & _COMPONENTS[component or "u"], -1, 1).astype(np.int8)

    def _numbering(self, domain: int) -> dict[str, Numbering]:
        return {location: self._numbered(location, domain) for location in self._locations}

    def _numbered(self, location: str, domain: int) -> Numbering:
        slots = self.blocks.whole(location, domain)
        found = self._find(slots)
        count = len(slots.point)
        ids = np.full(count, -1, dtype=np.int64)
        ids[found.origin] = self._ids(found)
        orientation = coordinates = None
        normal = {"xface": "u", "yface": "v"}.get(location)
        if (signs := self._signs(found.turn, normal)) is not None:
            orientation = np.ones(count, dtype=np.int8)
            orientation[found.origin] = signs
        if self.geometry:
            coordinates = np.zeros((count, 3))
            for tile in np.unique(found.tile).tolist():
                here = found.take(found.tile == tile)
                coordinates[here.origin] = self.geometry(tile, here.x, here.y)
        owned = found.origin[self._sources(slots, found)[2]]
        return Numbering(ids, owned, orientation, coordinates)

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
