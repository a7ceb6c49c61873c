"""Patterns such as `cell_halo_2`, which a structured mesh has for any depth that a description
names. A builder's halo may have any width, and so may the record of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model import Topology
from .document import Node, Scalar, Sequence, Table
from .mesh_settings import WIDEST_HALO

_WITH_DEPTH = re.compile(r"(\w+_halo)_(0|[1-9][0-9]{0,8})")


def with_named_depths(topology: Topology, entries: Mapping[str, Node]) -> Topology:
    """`entries` is the top level of the description. A depth comes with its whole family."""
    if topology.domains:
        return topology
    patterns = dict(topology.patterns)
    found = (_WITH_DEPTH.fullmatch(name) for name in _mentioned(entries))
    wanted = {(int(match[2]), match[1]) for match in found if match and match[0] not in patterns}
    for depth, name in sorted(wanted):
        whole = topology.patterns.get(name)
        if not whole or not whole.rule or depth > WIDEST_HALO:
            continue
        family = tuple(f"{member}_{depth}" for member in whole.family)
        for member in (topology.patterns[one] for one in whole.family or [name]):
            assert member.rule
            rule = replace(member.rule, depth=depth)
            part = replace(member, name=f"{member.name}_{depth}", family=family, rule=rule)
            patterns.setdefault(part.name, part)
    return replace(topology, patterns=patterns)


def _mentioned(entries: Mapping[str, Node]) -> Iterator[str]:
    """This passes over every mistake, and leaves it to the reader of each section."""
    exchanges = _children(entries.get("exchanges"))
    nodes = [node for exchange in exchanges for node in _children(_entry(exchange, "fields"))]
    nodes += [item for node in nodes for item in _children(node)]
    nodes += _children(_entry(entries.get("updates"), "patterns"))
    bases = [_entry(pattern, "of") for pattern in _children(entries.get("patterns"))]
    return (node.text for node in (*nodes, *bases) if isinstance(node, Scalar))


def _entry(node: Node | None, key: str) -> Node | None:
    return node.values.get(key) if isinstance(node, Table) else None


def _children(node: Node | None) -> list[Node]:
    if isinstance(node, Table):
        return list(node.values.values())
    return list(node) if isinstance(node, Sequence) else []
