"""`halogen place`: a domain map that keeps traffic within nodes.

The ranks are halved again and again, first between nodes and then within each, and METIS divides
the domains to match. Each rank keeps the number of domains that the default map gives it.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .errors import Position
from .explain.nodes import Flows
from .explain.traffic import balanced_ranks
from .meshes.incidence import Incidence, starts_of
from .model import Mask, Points, Topology
from .read.metis import bisect_with_metis

_HEAVIEST_EDGE = 100_000  # METIS adds weights in integers that may have 32 bits


@dataclass(frozen=True, eq=False)
class Placement:
    rank_of: Points
    bytes_before: int
    bytes_after: int


@dataclass(frozen=True, eq=False)
class _Graph:
    """Each edge is listed from both ends."""

    neighbours: Incidence
    weights: Points

    @classmethod
    def of(cls, flows: Flows, vertex_of: Points) -> "_Graph":
        count = int(vertex_of.max()) + 1
        one, other = vertex_of[flows.sources], vertex_of[flows.targets]
        keys = np.concatenate([one * count + other, other * count + one])
        crosses = np.tile(one != other, 2)
        edges, numbers = np.unique(keys[crosses], return_inverse=True)
        sums = np.bincount(numbers, np.tile(flows.bytes, 2)[crosses].astype(np.float64))
        weights = np.ceil(sums * (_HEAVIEST_EDGE / sums.max(initial=1))).astype(np.int64)
        return cls._of_edges(edges // count, edges % count, weights.clip(1), count)

    @classmethod
    def _of_edges(cls, rows: Points, items: Points, weights: Points, count: int) -> "_Graph":
        return cls(Incidence(starts_of(np.bincount(rows, minlength=count)), items, count), weights)

    def among(self, chosen: Mask) -> "_Graph":
        rows, items = self.neighbours.rows(), self.neighbours.items
        kept, number = chosen[rows] & chosen[items], np.cumsum(chosen) - 1
        ends = number[rows[kept]], number[items[kept]]
        return self._of_edges(*ends, self.weights[kept], int(chosen.sum()))


def place(topology: Topology, flows: Flows, ranks: int, per_node: int, at: Position) -> Placement:
    default = np.array(balanced_ranks(len(topology.domains), ranks), dtype=np.int64)
    points = np.array([sum(domain.size.values()) for domain in topology.domains], np.float64)
    # The default comes first, and so wins a tie.
    fair = [
        one
        for one in _candidates(flows, default, per_node, at)
        if np.bincount(one, points).max() <= np.bincount(default, points).max()
    ]
    best = min(fair, key=lambda one: flows.between_nodes(one, per_node))
    return Placement(best, *(flows.between_nodes(one, per_node) for one in (default, best)))


def _candidates(flows: Flows, default: Points, per_node: int, at: Position) -> Iterator[Points]:
    yield default
    if not flows.between_nodes(default, per_node):
        return
    # Moving whole ranks leaves the load as it is. New groups may cut less, but be less even.
    busy = np.unique(default)
    yield _deal(_Graph.of(flows, default), busy, per_node, at)[default]
    if len(busy) < len(default):
        yield _deal(_Graph.of(flows, np.arange(len(default))), default, per_node, at)


# The depth is the logarithm of the number of ranks.
def _deal(graph: _Graph, seats: Points, per_node: int, at: Position) -> Points:
    """Gives each vertex one of the seats, which are ascending ranks."""
    nodes = seats // per_node
    if nodes[0] == nodes[-1] and len(np.unique(seats)) in (1, len(seats)):
        return seats
    groups = nodes if nodes[0] != nodes[-1] else seats
    count = int(np.searchsorted(groups, (groups[0] + groups[-1] + 1) // 2))
    is_first = bisect_with_metis(graph.neighbours, graph.weights, count, at)
    _resize(graph, is_first, count)
    dealt = np.empty_like(seats)
    dealt[is_first] = _deal(graph.among(is_first), seats[:count], per_node, at)
    dealt[~is_first] = _deal(graph.among(~is_first), seats[count:], per_node, at)
    return dealt


def _resize(graph: _Graph, is_first: Mask, count: int) -> None:
    """METIS only comes near the count. This moves the vertices that add least to the cut."""
    surplus = int(is_first.sum()) - count
    neighbours, larger = graph.neighbours, surplus > 0
    held = np.where(is_first[neighbours.items] == larger, graph.weights, -graph.weights)
    costs = np.bincount(neighbours.rows(), held, neighbours.height)
    queue = [(costs[vertex], vertex) for vertex in np.flatnonzero(is_first == larger)]
    heapq.heapify(queue)
    for _ in range(abs(surplus)):
        # Costs only fall, so a vertex's latest entry comes up before its older ones.
        while is_first[vertex := heapq.heappop(queue)[1]] != larger:
            pass
        is_first[vertex] = not larger
        for edge in range(*neighbours.starts[vertex : vertex + 2]):
            other = neighbours.items[edge]
            costs[other] -= 2 * graph.weights[edge]
            heapq.heappush(queue, (costs[other], other))
