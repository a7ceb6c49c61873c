"""What Cartesian and tiled meshes have in common: their domains, the names of their patterns, and
land. Each kind says what fills a block of the full mesh, and this leaves the omitted blocks out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from .. import grids
from ..errors import Position
from ..grids import Frame, Reals, Rule, Scenery, Wall
from ..model import Domain, Link, Numbering, Pattern, Points, Topology
from .blocks import Blocks, Stagger

_COMPONENTS = "uvw"
_ROTATED = {"xface": "yface", "yface": "xface"}


class Halo(NamedTuple):
    """What a pattern does to a block. Blocks that are alike share one."""

    links: Sequence[Link]  # between blocks, and true but for a shift in their numbers
    nowhere: Sequence[Points]  # the points whose place is not in the mesh


Halos = Callable[[int], Halo]
"""By block."""


class Seams(NamedTuple):
    """What contacts, folds and walls do to a vector."""

    negate: bool = False
    tell_components_apart: bool = False  # if not, one pattern serves all fields
    rotate: bool = False
    cut_cells: bool = False  # so that blocks share cells too


@dataclass(frozen=True, eq=False)
class StructuredMesh(ABC):
    blocks: Blocks
    staggered: bool

    @property
    @abstractmethod
    def _seams(self) -> Seams: ...

    @abstractmethod
    def _prefix(self, tile: int) -> str:
        """Of the names of its domains."""

    @abstractmethod
    def _halos(self, stagger: Stagger, component: int | None, depth: int) -> Halos:
        """The links have the signs of `_signing(component)`."""

    @abstractmethod
    def _numbered(self, stagger: Stagger, block: int) -> Numbering: ...

    @abstractmethod
    def _scenery(self) -> Scenery | None: ...

    def _topology(self, at: Position, box: grids.Box | None, has_vectors: bool) -> Topology:
        blocks = self.blocks
        firsts, counts = (
            tuple(map(tuple, rows[blocks.of_domain].tolist()))
            for rows in (blocks.first, blocks.count)
        )
        layout = (blocks.halo, blocks.symmetric, blocks.block_size, firsts, counts)
        frame = Frame(len(blocks.halo), *layout, box, self._scenery())
        patterns = {pattern.name: pattern for pattern in self._patterns(at, has_vectors)}
        domains = tuple(self._domains())
        return Topology(domains, tuple(self._locations), patterns, self._numbering, frame)

    @cached_property
    def _locations(self) -> Mapping[str, Stagger]:
        every = grids.locations(len(self.blocks.halo))
        return every if self.staggered else {"cell": every["cell"]}

    def _signing(self, component: int | None) -> int | None:
        """The component whose signs a pattern has, if it has any."""
        if not self._seams.negate:
            return None
        return component if self._seams.tell_components_apart else 0

    def _orienting(self, stagger: Stagger) -> int | None:
        """The component whose signs are a location's orientation. On a face it is the normal."""
        return self._signing(stagger.index(1) if sum(stagger) == 1 else None)

    def _landscape(
        self, cells: Callable[[int], Reals], walls: Callable[[int], Iterator[tuple[Wall, Reals]]]
    ) -> Scenery:
        """`cells` gives the positions of a block's."""
        land = np.flatnonzero(self.blocks.is_land).tolist()
        count = sum(map(math.prod, self.blocks.count[land].tolist()))
        return Scenery(count, lambda: map(cells, land), walls)

    def _domains(self) -> Iterator[Domain]:
        blocks, kept = self.blocks, self.blocks.of_domain
        shapes = {at: blocks.shapes(on, kept).tolist() for at, on in self._locations.items()}
        places = zip(blocks.tile[kept].tolist(), blocks.part[kept].tolist(), strict=True)
        for number, (tile, part) in enumerate(places):
            shape = {location: tuple(listed[number]) for location, listed in shapes.items()}
            size = {location: math.prod(lengths) for location, lengths in shape.items()}
            yield Domain("_".join([self._prefix(tile), *map(str, part)]), size, shape)

    def _patterns(self, at: Position, has_vectors: bool) -> Iterator[Pattern]:
        seams, widest = self._seams, max(self.blocks.halo)
        letters = _COMPONENTS[: len(self.blocks.halo) * has_vectors]
        halos = cache(self._halos)
        links = cache(partial(self._links, halos))
        for location, stagger in self._locations.items():
            advice = _advice(location, letters, on_faces=sum(stagger) == 1)
            shares_points = any(stagger) or seams.cut_cells
            depths = {"": None} | {f"_{k}": k for k in range(not shares_points, widest + 1)}
            for component in (None, *range(len(letters))):
                distinct = component if seams.tell_components_apart else None
                swaps = seams.rotate and (location in _ROTATED or component is not None)
                for_scalars = seams.tell_components_apart and component is None
                for suffix, depth in depths.items():
                    family = [f"{location}_{letter}_halo{suffix}" for letter in letters]
                    family.append(f"{location}_halo{suffix}")
                    key = (stagger, distinct, widest if depth is None else depth)
                    yield Pattern(
                        family[-1 if component is None else component],
                        location,
                        at,
                        partial(links, *key),
                        partner_location=_ROTATED.get(location, location) if swaps else None,
                        vector_advice=advice if for_scalars else None,
                        pair_advice=advice if seams.rotate and not swaps else None,
                        component=None if distinct is None else letters[distinct],
                        family=tuple(family) if has_vectors else (),
                        rule=Rule(component, depth),
                        find_unreached=partial(self._unreached, halos, *key),
                    )

    def _links(
        self, halos: Callable[..., Halos], stagger: Stagger, component: int | None, depth: int
    ) -> tuple[Link, ...]:
        halo_of, domain = halos(stagger, component, depth), self.blocks.domain
        return tuple(
            Link(source, target, link.htob, link.btoh, link.sign, swap=link.swap)
            for target, block in enumerate(self.blocks.of_domain)
            for link in halo_of(block).links
            if (source := domain[block + link.source - link.target]) >= 0
        )

    def _unreached(
        self, halos: Callable[..., Halos], stagger: Stagger, component: int | None, depth: int
    ) -> dict[int, Points]:
        halo_of, blocks = halos(stagger, component, depth), self.blocks
        known: dict[Hashable, Points] = {}
        found = {}
        for domain, block in enumerate(blocks.of_domain):
            links, nowhere = halo_of(block)
            on_land = (k.btoh for k in links if blocks.domain[block + k.source - k.target] < 0)
            if lists := [*nowhere, *on_land]:
                key = (*blocks.count[block].tolist(), *map(id, lists))
                if key not in known:
                    points = np.sort(np.concatenate(lists))
                    known[key] = points[blocks.in_halo(stagger, block, points)]
                found[domain] = known[key]
        return {domain: points for domain, points in found.items() if len(points)}

    def _numbering(self, domain: int) -> dict[str, Numbering]:
        block = self.blocks.of_domain[domain]
        return {at: self._numbered(stagger, block) for at, stagger in self._locations.items()}


def _advice(location: str, letters: str, on_faces: bool) -> str:
    """For a vector on the scalars' pattern."""
    first, *others = [f"{location}_{letter}_halo" for letter in letters] or [""]
    if on_faces or not others:
        return ", or ".join([f"use {first} for a component along x", *others])
    return f"put its components on {', '.join([first, *others[:-1]])} and {others[-1]}"
