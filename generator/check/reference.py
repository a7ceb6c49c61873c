"""The sizes and links from which the check program works out what to expect.

`halogen_reference.c` reads a pattern back from its numbers. For each link they are: `from`, `to`
less `from`, `swap` and the count, and then two for each transfer: the step from the last
destination, and twice the step from the last source, plus 1 if the sign is -1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model import Description, Link, Pattern, Points
from .compression import compressed
from .groups import from_leaders
from .sample import with_sample_mesh


class PatternText(NamedTuple):
    text: str
    numbers: int
    joins_groups: bool  # the links are those of `from_leaders`


@dataclass(frozen=True)
class Reference:
    description: Description  # with a sample mesh, if it has none of its own
    patterns: dict[str, PatternText]
    lists: dict[str, tuple[int, ...]]  # of sizes, by C name
    sizes: dict[str, str]  # the list of each field
    locations: dict[str, str]  # the list of each location, for a builder
    extents: list[str]


def reference(description: Description) -> Reference:
    if not description.topology.domains:
        description = with_sample_mesh(description)
    topology = description.topology
    members = [member for exchange in description.exchanges for member in exchange.members]
    patterns = {p.name: _text(p) for p in dict.fromkeys(member.pattern for member in members)}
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
    return Reference(description, patterns, lists, sizes, locations, list(extents))


def _text(pattern: Pattern) -> PatternText:
    links = [link for link in pattern.links if len(link.htob)]
    fewer = from_leaders(links)
    numbers = np.concatenate([np.empty(0, np.int64), *_numbers(fewer or links)])
    return PatternText(compressed(numbers), len(numbers), bool(fewer))


def _numbers(links: Sequence[Link]) -> Iterator[Points]:
    for link in links:
        rows = np.empty((2 + len(link.htob), 2), dtype=np.int64)
        rows[:2] = [[link.source, link.target - link.source], [link.swap, len(link.htob)]]
        rows[2:, 0], rows[2:, 1] = link.btoh, 2 * link.htob
        rows[3:] -= rows[2:-1].copy()
        if link.sign is not None:
            rows[2:, 1] += link.sign < 0
        yield rows.ravel()
