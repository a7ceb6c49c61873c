"""The description as C data, for the check program. It bypasses the planner on purpose."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model import Description, Points
from .sample import with_sample_mesh


class ReferenceLink(NamedTuple):
    source: int
    target: int
    length: int
    lists: tuple[str, str, str]  # the C names of HtoB, BtoH and the signs
    swap: bool


@dataclass(frozen=True)
class Reference:
    lists: dict[str, Points]
    patterns: dict[str, list[ReferenceLink]]
    sizes: dict[str, str]  # the C name of the list for each field
    extents: list[str]
    description: Description  # with a sample mesh, if it has none of its own
    locations: dict[str, str]  # the C name of the sizes of each, for a builder


def reference(description: Description) -> Reference:
    if not description.topology.domains:
        description = with_sample_mesh(description)
    lists: dict[str, Points] = {}
    names: dict[bytes, str] = {}

    def name_of(values: Points, wanted: str) -> str:
        name = names.setdefault(values.tobytes(), wanted)
        lists.setdefault(name, values)
        return name

    members = [member for exchange in description.exchanges for member in exchange.members]
    patterns: dict[str, list[ReferenceLink]] = {}
    for pattern in dict.fromkeys(member.pattern for member in members):
        links = patterns[pattern.name] = []
        for number, link in enumerate(pattern.links):
            if not len(link.htob):
                continue
            label = f"{pattern.name}_{number}"
            signs = "NULL"
            if link.sign is not None and (link.sign < 0).any():
                signs = name_of(link.sign.astype(np.int64), f"sign_{label}")
            ends = (name_of(link.htob, f"htob_{label}"), name_of(link.btoh, f"btoh_{label}"))
            listed = (*ends, signs)
            links.append(ReferenceLink(link.source, link.target, len(link.htob), listed, link.swap))
    sizes = {
        field.name: name_of(np.array(field.sizes, dtype=np.int64), f"size_{field.name}_list")
        for field in (member.field for member in members)
    }
    extents = dict.fromkeys(name for e in description.exchanges for name in e.extents)
    topology = description.topology
    locations = {
        at: name_of(np.array(topology.sizes(at), dtype=np.int64), f"points_{at}_list")
        for at in topology.locations * description.takes_builder
    }
    return Reference(lists, patterns, sizes, list(extents), description, locations)
