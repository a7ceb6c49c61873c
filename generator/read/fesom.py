"""A FESOM2 `dist_N` folder: the model's own numbering, and its send and receive lists."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import limits, progress
from ..arrays import starts_group
from ..errors import InputError, Position, counted
from ..meshes.incidence import starts_of
from ..meshes.unstructured import domain_name
from ..model import Domain, Link, Numbering, Pattern, Points, Topology
from .fesom_positions import read_positions
from .list_directed import ListDirected

_PATTERNS = {"nodes": "node", "triangles": "triangle", "triangles_wide": "triangle"}
_LARGEST = 2**31 - 1
_MIXED = "the files of this folder may come from different runs of the partitioner"


class _List(NamedTuple):
    """What a rank sends to one peer, or receives from it."""

    points: Points
    file: ListDirected
    first: int  # its place in the file

    def at(self, index: int) -> Position:
        return self.file.at(self.first + index)


@dataclass(frozen=True, eq=False)
class _Rank:
    ids: Mapping[str, Points]  # by location
    own: Mapping[str, int]
    receives: Mapping[str, Mapping[int, _List]]  # by pattern and peer
    sends: Mapping[str, Mapping[int, _List]]


def read_fesom(folder: Path, at: Position) -> Topology:
    own_nodes = _read_counts(folder, at)
    ranks = [_read_rank(folder, at, r, own_nodes) for r in progress.track(range(len(own_nodes)))]
    patterns = {
        name: Pattern(
            name, location, at, partial(tuple, list(_links(ranks, name))), find_unreached=dict
        )
        for name, location in _PATTERNS.items()
    }
    triangles = max(int(rank.ids["triangle"].max(initial=-1)) for rank in ranks) + 1
    positions = read_positions(folder, at, sum(own_nodes), triangles)

    owned = {location: _owned_points(ranks, location) for location in ("node", "triangle")}

    def numbering(number: int) -> dict[str, Numbering]:
        return {
            location: Numbering(
                ids,
                owned[location][number],
                coordinates=positions[location].xyz[ids] if location in positions else None,
            )
            for location, ids in ranks[number].ids.items()
        }

    domains = tuple(
        Domain(domain_name(number), {location: len(ids) for location, ids in rank.ids.items()})
        for number, rank in enumerate(ranks)
    )
    return Topology(domains, ("node", "triangle"), patterns, numbering)


def _owned_points(ranks: list[_Rank], location: str) -> list[Points]:
    """FESOM2 calls a triangle its own on every rank that owns one of its nodes. The owner is the
    rank that sends it, and the lowest if none does, or several."""
    starts = starts_of(np.array([rank.own[location] for rank in ranks]))
    ids = np.concatenate([rank.ids[location][: rank.own[location]] for rank in ranks])
    unsent = np.ones(len(ids), dtype=np.bool_)
    for rank, start in zip(ranks, starts, strict=False):
        for pattern in (name for name, at in _PATTERNS.items() if at == location):
            for sent in rank.sends[pattern].values():
                unsent[start + sent.points] = False
    order = np.lexsort((unsent, ids))
    owns = np.empty(len(ids), dtype=np.bool_)
    owns[order] = starts_group(ids[order])
    return [np.flatnonzero(part) for part in np.split(owns, starts[1:-1])]


def _read_counts(folder: Path, at: Position) -> list[int]:
    """How many nodes each rank owns."""
    try:
        file = ListDirected(folder / "rpart.out", at)
    except InputError as error:
        advice = "dist names a folder such as dist_8, with rpart.out, my_list* and com_info*"
        raise InputError(error.at, error.message, error.advice or advice) from None
    ranks = file.one("the number of ranks", 1, limits.DOMAINS)
    counts: list[int] = file.take(ranks, "the ranks' node counts", 0, _LARGEST).tolist()
    if file.left:
        file.take(sum(counts), "the nodes' positions", 1, sum(counts))
    file.finish()
    return counts


def _read_rank(folder: Path, at: Position, rank: int, own_nodes: list[int]) -> _Rank:
    file = ListDirected(folder / f"my_list{rank:05}.out", at)
    file.one("the rank in this file", rank, rank)
    own = {"node": file.one("the node count, by rpart.out,", own_nodes[rank], own_nodes[rank])}
    size = own["node"] + file.one("the halo node count", 0, _LARGEST)
    ids = {"node": file.take(size, "the node ids", 1, sum(own_nodes)) - 1}
    counts = file.take(3, "the triangle counts", 0, _LARGEST)
    own["triangle"] = int(counts[0])
    ids["triangle"] = file.take(int(counts.sum()), "the triangle ids", 1, _LARGEST) - 1
    file.take(int(file.take(2, "the edge counts", 0, _LARGEST).sum()), "the edge ids", 1, _LARGEST)
    file.finish()

    file = ListDirected(folder / f"com_info{rank:05}.out", at)
    file.one("the rank in this file", rank, rank)
    receives, sends = {}, {}
    for name, location in _PATTERNS.items():
        halo, mine = range(own[location], len(ids[location])), range(own[location])
        receives[name] = _read_half(file, f"the received {location}s", halo, len(own_nodes))
        sends[name] = _read_half(file, f"the sent {location}s", mine, len(own_nodes))
    file.finish()
    return _Rank(ids, own, receives, sends)


def _read_half(file: ListDirected, what: str, allowed: range, ranks: int) -> dict[int, _List]:
    count = file.one("the number of peers", 0, ranks)
    peers = file.take(count, "the peers", 0, ranks - 1).tolist()
    if len(set(peers)) < count:
        raise InputError(file.at(file.taken - count), "these peers have a rank twice")
    bounds = [file.one("the first pointer", 1, 1)]
    for _ in peers:
        bounds.append(file.one("the next pointer", bounds[-1], _LARGEST))
    first = file.taken
    points = file.take(bounds[-1] - 1, what, allowed.start + 1, allowed.stop) - 1
    return {
        peer: _List(points[start - 1 : end - 1], file, first + start - 1)
        for peer, start, end in zip(peers, bounds, bounds[1:], strict=False)
        if end > start
    }


def _links(ranks: list[_Rank], pattern: str) -> Iterator[Link]:
    """Both ends must agree, id by id."""
    location = _PATTERNS[pattern]
    pairs = {(r, peer) for r, rank in enumerate(ranks) for peer in rank.receives[pattern]}
    pairs |= {(peer, r) for r, rank in enumerate(ranks) for peer in rank.sends[pattern]}
    for target, source in sorted(pairs):
        sent = ranks[source].sends[pattern].get(target)
        received = ranks[target].receives[pattern].get(source)
        lengths = [len(end.points) if end else 0 for end in (sent, received)]
        if not sent or not received or lengths[0] != lengths[1]:
            raise InputError(
                next(filter(None, (received, sent))).at(0),
                f"the lists of {pattern} are asymmetric: rank {source} sends "
                f"{counted(lengths[0], location)} to rank {target}, which expects {lengths[1]}",
                _MIXED,
            )
        leaving = ranks[source].ids[location][sent.points] + 1
        arriving = ranks[target].ids[location][received.points] + 1
        for index in np.flatnonzero(leaving != arriving)[:1].tolist():
            raise InputError(
                sent.at(index),
                f"rank {source} sends the {location} with the id {leaving[index]}, "
                f"where rank {target} expects {arriving[index]}",
                f"the other end is at {received.at(index)}; {_MIXED}",
            )
        yield Link(source, target, sent.points, received.points, None, sent.at, received.at)
