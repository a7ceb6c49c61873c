"""The sizes and links from which the check program works out what to expect.

`halogen_reference.c` reads a pattern back from its numbers. For each link they are: `from`, `to`
less `from`, `swap` and the count, and then two for each transfer: the step from the last
destination, and twice the step from the last source, plus 1 if the sign is -1.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..model import Description, Link, Op, Pattern, Points
from .compression import compressed
from .groups import from_leaders
from .sample import with_sample_mesh
from .updates import with_updates

_HEAD = 4  # numbers before a link's transfers


class PatternText(NamedTuple):
    text: str
    numbers: int
    joins_groups: bool  # the links are those of `from_leaders`


@dataclass(frozen=True)
class Reference:
    description: Description  # with a sample mesh, if it has none of its own
    patterns: dict[str, PatternText]
    unreached: dict[str, PatternText]  # of those on which a field sets them
    lists: dict[str, tuple[int, ...]]  # of sizes, by C name
    sizes: dict[str, str]  # the list of each field
    locations: dict[str, str]  # the list of each location, for a builder
    extents: list[str]


def reference(description: Description, update_ops: Mapping[Pattern, Op]) -> Reference:
    description = with_updates(description, update_ops)
    if not description.topology.domains:
        description = with_sample_mesh(description)
    topology = description.topology
    members = [member for exchange in description.exchanges for member in exchange.members]
    patterns = {p.name: _text(p.links) for p in dict.fromkeys(m.pattern for m in members)}
    filled = dict.fromkeys(
        m.pattern for e in description.exchanges for m in e.members if e.sets_unreached(m.field)
    )
    unreached = {
        p.name: _text([Link(d, d, points, points) for d, points in p.unreached.items()])
        for p in filled
    }
    names: dict[tuple[int, ...], str] = {}
    sizes = {
        field.name: names.setdefault(field.sizes, f"size_{field.name}_list")
        for field in (member.field for member in members)
    }
    locations = {
        at: names.setdefault(topology.sizes(at), f"points_{at}_list")
        for at in topology.locations * description.takes_builder
    }
    lists = {name: values for values, name in names.items()}
    extents = dict.fromkeys(name for e in description.exchanges for name in e.extents)
    return Reference(description, patterns, unreached, lists, sizes, locations, list(extents))


def _text(listed: Sequence[Link]) -> PatternText:
    links = [link for link in listed if len(link.htob)]
    fewer = from_leaders(links)
    firsts, others = _by_novelty(fewer or links)
    bodies = [_steps(link) for link in firsts]
    pieces = [piece for pair in zip(map(_head, firsts), bodies, strict=True) for piece in pair]
    numbers = np.concatenate([np.empty(0, np.int64), *pieces], dtype=np.int64)
    ends = list(accumulate(_HEAD + len(body) for body in bodies))
    count, repeats = len(numbers), []
    for link, first in others:
        length = len(bodies[first])
        count += _HEAD + length
        repeats.append((_head(link), length, count - ends[first]))
        ends[first] = count
    return PatternText(compressed(numbers, repeats), count, bool(fewer))


def _by_novelty(links: Sequence[Link]) -> tuple[list[Link], list[tuple[Link, int]]]:
    """The first link with each set of lists; and the others, each with its place among those."""
    firsts: list[Link] = []
    others = []
    by_identity: dict[tuple[int, ...], int] = {}  # which spares a regular mesh the comparing
    by_content: dict[bytes, int] = {}
    for link in links:
        key = (id(link.htob), id(link.btoh), id(link.sign))
        if key not in by_identity:
            content = hashlib.sha256(_steps(link).data).digest()
            by_identity[key] = by_content.setdefault(content, len(firsts))
        if by_identity[key] == len(firsts):
            firsts.append(link)
        else:
            others.append((link, by_identity[key]))
    return firsts, others


def _head(link: Link) -> list[int]:
    return [link.source, link.target - link.source, int(link.swap), len(link.htob)]


def _steps(link: Link) -> Points:
    rows = np.column_stack([link.btoh, 2 * link.htob])
    rows[1:] -= rows[:-1].copy()
    if link.sign is not None:
        rows[:, 1] += link.sign < 0
    return rows.ravel()
