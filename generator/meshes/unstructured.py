"""The domains and patterns of a partitioned graph or polygon mesh."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from itertools import islice, product

import numpy as np

from .. import limits
from ..arrays import group_slices
from ..errors import InputError, Position
from ..model import Domain, Link, Numbering, Pattern, Points, Topology
from .incidence import Incidence, starts_of
from .parts import RingedTopology
from .positions import Positions
from .rings import Ring, cell_rings, first_met, joined, point_rings


@dataclass(frozen=True, eq=False)
class Graph:
    """Symmetric, with no loop and no edge twice."""

    neighbours: Incidence
    cell_weights: Points | None = None  # cells by constraints
    edge_weights: Points | None = None  # one for each item of `neighbours`


@dataclass(frozen=True, eq=False)
class Border:
    """The edges, or the vertices, of a mesh's cells."""

    of_cell: Incidence
    cells: Incidence
    ruling_cell: Points  # whose domain owns the point; -1 for a point of no cell

    @classmethod
    def of(cls, of_cell: Incidence) -> "Border":
        """A point goes with the lowest of its cells."""
        cells = of_cell.transposed()
        lowest = cells.items.take(cells.starts[:-1], mode="clip")
        return cls(of_cell, cells, np.where(np.diff(cells.starts) > 0, lowest, -1))

    def graph(self) -> Graph:
        """Joins the cells that share a point."""
        cell, other = self.cells.follow(self.of_cell.rows(), self.of_cell.items)
        count, differ = self.of_cell.height, cell != other
        return Graph(Incidence.of_pairs(cell[differ], other[differ], count, count))


@dataclass(frozen=True, eq=False)
class Mesh:
    graph: Graph
    borders: Mapping[str, Border] = field(default_factory=dict)  # by location
    positions: Mapping[str, Positions] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        """The points of each location that a partition may be of."""
        counts = {"cell": self.graph.neighbours.height}
        if "vertex" in self.borders:
            counts["vertex"] = self.borders["vertex"].of_cell.width
        return counts

    def graph_of(self, location: str) -> Graph:
        return self.graph if location == "cell" else self.dual().graph()

    def dual(self) -> Border:
        """The cells around each vertex, with the vertices in the role of cells."""
        return Border.of(self.borders["vertex"].cells)


@dataclass(frozen=True, eq=False)
class Partition:
    owner: Points  # of each cell, or of each vertex
    parts: int


class RingOrder(Enum):
    OWNER = "owner"
    ID = "id"


_Rank = Callable[[Ring], Points]
"""Sorts the points of one ring, or those that a domain owns. Ties go by id."""


def domain_name(part: int) -> str:
    return f"part{part}"


def decompose(
    mesh: Mesh, partition: Partition, halo: int, by_vertex: bool, order: RingOrder, at: Position
) -> Topology:
    path = [mesh.graph.neighbours]
    if by_vertex:
        path = [mesh.borders["vertex"].of_cell, mesh.borders["vertex"].cells]
    rings = _rings(partition.owner, path, halo, at)
    rank = _by_id if order is RingOrder.ID else None
    locations = {"cell": _Location(partition.owner, partition.parts, rings, rank)}
    for name, border in mesh.borders.items():
        rank = partial(_as_in_mpas, border, partition, rings) if order is RingOrder.ID else None
        locations[name] = _bordering(border, partition, rings, rank)
    return _topology(mesh, locations, partition.parts, halo, at)


def decompose_vertices(
    mesh: Mesh, partition: Partition, halo: int, order: RingOrder, at: Position
) -> Topology:
    """Ring k has the cells around the vertices of ring k - 1, and their edges and vertices. So a
    domain has every corner of its cells."""
    dual = mesh.dual()
    rings = _rings(partition.owner, [dual.of_cell, dual.cells], halo, at)
    cells = Partition(partition.owner[dual.ruling_cell], partition.parts)
    around = point_rings(dual.of_cell, cells.owner, partition.owner, [joined([]), *rings])[:halo]
    rank = _by_id if order is RingOrder.ID else None
    locations = {
        "cell": _Location(cells.owner, cells.parts, around, rank),
        "edge": _bordering(mesh.borders["edge"], cells, around, rank),
        "vertex": _Location(partition.owner, partition.parts, rings, rank),
    }
    return _topology(mesh, locations, partition.parts, halo, at)


def _by_id(points: Ring) -> Points:
    return points.id


def _as_in_mpas(border: Border, cells: Partition, rings: Sequence[Ring], points: Ring) -> Points:
    """MPAS numbers edges and vertices as it meets them in a domain's cells. Those of its own cells
    that another domain owns come first in the halo, and backwards."""
    own_cells = Ring(cells.owner, np.arange(len(cells.owner)))
    met = first_met(border.of_cell, joined([own_cells, *rings]), points)
    is_foreign = cells.owner[border.ruling_cell[points.id]] != points.domain
    return np.where(is_foreign & (met < len(border.of_cell.items)), -met, met)


def _rings(owner: Points, path: Sequence[Incidence], halo: int, at: Position) -> list[Ring]:
    rings: list[Ring] = []
    for ring in islice(cell_rings(owner, path), halo):
        rings.append(ring)
        if sum(len(ring.id) for ring in rings) > limits.LIST_LENGTH:
            message = f"this mesh has more than {limits.LIST_LENGTH} halo cells, which is the limit"
            raise InputError(at, message, "use fewer rings or fewer parts")
    return rings


def _bordering(
    border: Border, cells: Partition, rings: Sequence[Ring], rank: _Rank | None
) -> "_Location":
    owner = np.where(border.ruling_cell >= 0, cells.owner[border.ruling_cell], -1)
    around = point_rings(border.of_cell, owner, cells.owner, rings)
    return _Location(owner, cells.parts, around, rank)


def _topology(
    mesh: Mesh, locations: Mapping[str, "_Location"], parts: int, halo: int, at: Position
) -> Topology:
    domains = tuple(
        Domain(domain_name(part), {name: one.sizes[part] for name, one in locations.items()})
        for part in range(parts)
    )
    depths = {"halo": max(halo, 1)} | {f"halo_{depth}": depth for depth in range(1, halo + 1)}
    patterns, rings = {}, {}
    for (location, one), (suffix, depth) in product(locations.items(), depths.items()):
        name, build = f"{location}_{suffix}", partial(one.links, depth)
        patterns[name] = Pattern(name, location, at, build, find_unreached=dict)
        rings[name] = range(1, depth + 1)

    def numbering(part: int) -> dict[str, Numbering]:
        return {n: one.numbering(part, mesh.positions.get(n)) for n, one in locations.items()}

    return RingedTopology(
        domains,
        tuple(locations),
        patterns,
        numbering,
        rings=rings,
        ring_of=lambda location, part, points: locations[location].ring_of(part, points),
        kind_of=lambda part: part,
    )


class _Location:
    """A domain has its own points, and then each ring. With no `rank`, they go by owner and id."""

    def __init__(
        self, owner: Points, parts: int, rings: Sequence[Ring], rank: _Rank | None
    ) -> None:
        self._owned = Incidence.of_pairs(
            owner[owner >= 0], np.flatnonzero(owner >= 0), parts, len(owner)
        )
        if rank:
            owned = Ring(self._owned.rows(), self._owned.items)
            order = np.lexsort((rank(owned), owned.domain))
            self._owned = replace(self._owned, items=owned.id[order])
        owned_counts = np.diff(self._owned.starts)
        place_at_owner = np.zeros(len(owner), np.int64)
        place_at_owner[self._owned.items] = _places(self._owned)

        domain, ids = halo = joined(rings)
        depth = np.repeat(np.arange(len(rings)) + 1, [len(ring.id) for ring in rings])
        # The sort is stable, and the rings come in order, each by domain and id.
        order = np.lexsort((rank(halo) if rank else owner[ids], domain * (len(rings) + 1) + depth))
        halo_counts = np.bincount(domain, minlength=parts)
        self._halo = Incidence(starts_of(halo_counts), ids[order], len(owner))
        self._depth = depth[order]
        self._target = domain[order]
        self._source = owner[self._halo.items]
        self._htob = place_at_owner[self._halo.items]
        self._btoh = owned_counts[self._target] + _places(self._halo)
        self.sizes: list[int] = (owned_counts + halo_counts).tolist()

    def links(self, depth: int) -> tuple[Link, ...]:
        rows = np.flatnonzero(self._depth <= depth)
        rows = rows[np.lexsort((self._source[rows], self._target[rows]))]
        source, target = self._source[rows], self._target[rows]
        htob, btoh = self._htob[rows], self._btoh[rows]
        return tuple(
            Link(int(source[s.start]), int(target[s.start]), htob[s], btoh[s])
            for s in group_slices(source, target)
        )

    def ring_of(self, part: int, points: Points) -> Points:
        """0 for a point that the domain owns."""
        rings = self._depth[self._halo.starts[part] : self._halo.starts[part + 1]]
        in_halo = points - len(self._owned.row(part))
        return np.concatenate([[0], rings])[np.maximum(in_halo + 1, 0)]

    def numbering(self, part: int, positions: Positions | None) -> Numbering:
        owned = self._owned.row(part)
        ids = np.concatenate([owned, self._halo.row(part)])
        return Numbering(
            ids, np.arange(len(owned)), coordinates=positions.xyz[ids] if positions else None
        )


def _places(lists: Incidence) -> Points:
    """Each item's place in its row."""
    return np.arange(len(lists.items)) - lists.starts[lists.rows()]
