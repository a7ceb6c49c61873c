"""Patterns such as `cell_halo_2`, which a structured mesh has for any depth that a description
names. A builder's halo may have any width, and so may the record of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..meshes.parts import Selection
from ..model import Pattern, Topology
from .document import Node, Scalar, Sequence, Table
from .mesh_settings import WIDEST_HALO

_WITH_DEPTH = re.compile(r"(\w+_halo)_(0|[1-9][0-9]{0,8})")


def with_named_depths(topology: Topology, entries: Mapping[str, Node]) -> Topology:
    """`entries` is the top level of the description. A depth comes with its whole family."""
    patterns = dict(topology.patterns)
    found = (_WITH_DEPTH.fullmatch(name) for name in _mentioned(entries))
    wanted = {(int(match[2]), match[1]) for match in found if match and match[0] not in patterns}
    for depth, name in sorted(wanted):
        whole = topology.patterns.get(name)
        if whole and whole.rule and depth <= WIDEST_HALO:
            for member in whole.family or [name]:
                inner = _inner_layers(topology, topology.patterns[member], depth)
                patterns.setdefault(inner.name, inner)
    return replace(topology, patterns=patterns)


def _inner_layers(topology: Topology, whole: Pattern, depth: int) -> Pattern:
    selection = Selection(topology, whole.location, frozenset(range(depth + 1)))
    return replace(
        whole,
        name=f"{whole.name}_{depth}",
        build=partial(selection.links, whole),
        family=tuple(f"{member}_{depth}" for member in whole.family),
        rule=replace(whole.rule, depth=depth) if whole.rule else None,
        find_unreached=partial(selection.unreached, whole),
    )


def _mentioned(entries: Mapping[str, Node]) -> Iterator[str]:
    """This passes over every mistake, and leaves it to the reader of each section."""
    exchanges = _children(entries.get("exchanges"))
    nodes = [node for exchange in exchanges for node in _children(_entry(exchange, "fields"))]
    nodes += [item for node in nodes for item in _children(node)]
    nodes += _children(_entry(entries.get("updates"), "patterns"))
    own = entries.get("patterns")
    nodes += own.keys.values() if isinstance(own, Table) else []  # so that they collide
    bases = [_entry(pattern, "of") for pattern in _children(own)]
    return (node.text for node in (*nodes, *bases) if isinstance(node, Scalar))


def _entry(node: Node | None, key: str) -> Node | None:
    return node.values.get(key) if isinstance(node, Table) else None


def _children(node: Node | None) -> list[Node]:
    if isinstance(node, Table):
        return list(node.values.values())
    return list(node) if isinstance(node, Sequence) else []
