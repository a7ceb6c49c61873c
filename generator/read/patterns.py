"""The section `patterns`: links that are written out, and parts of other patterns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import Findings, InputError
from ..meshes.parts import Part, Selection, destinations, sources, without
from ..model import Link, Pattern, Topology
from . import values
from .document import Node, Scalar
from .links import LinkReader
from .names import Namespace
from .selections import narrowed, read_layers, read_sides

_WITH_POINTS = ("links", "partner_location", "unreached")


def with_own_patterns(
    topology: Topology,
    node: Node,
    index_base: int,
    partners: Mapping[str, set[str]],
    findings: Findings,
) -> Topology:
    """`partners` has, for each location, where the partners of its fields are."""
    if not topology.domains and not topology.frame:
        message = "'patterns' cannot stand beside a mesh whose links all come from a builder"
        raise InputError(node.at, message, "name the pattern under the mesh's own 'patterns'")
    reader = _PatternReader(topology, LinkReader(topology, index_base), partners, findings)
    computed = {name.lower(): name for name in topology.patterns}
    names = Namespace("pattern")
    patterns = dict(topology.patterns)
    table = values.table(node, "patterns")
    for name, key in table.keys.items():
        if taken := computed.get(names.declare(key).lower()):
            advice = f"choose another name; to add links to it, write 'of: {taken}'"
            raise InputError(key.at, f"the mesh already has a pattern '{taken}'", advice)
        entries = values.table(table.values[name], f"pattern {name}").values
        if "of" not in entries:
            patterns[name] = reader.written(key, table.values[name])
            continue
        if (base := values.text(entries["of"], "the pattern")) in table.keys.keys() - patterns:
            message = f"pattern {name} is made of {base}, which must come before it"
            raise InputError(entries["of"].at, message)
        base = values.reference(entries["of"], "pattern", patterns)
        patterns[name] = reader.part(key, table.values[name], patterns[base])
    return replace(topology, patterns=patterns)


class _PatternReader:
    def __init__(
        self,
        topology: Topology,
        links: LinkReader,
        partners: Mapping[str, set[str]],
        findings: Findings,
    ) -> None:
        self._topology = topology
        self._links = links
        self._partners = partners
        self._findings = findings

    def written(self, key: Scalar, node: Node) -> Pattern:
        optional = ["partner_location", "unreached"]
        entries = values.record(node, f"pattern {key.text}", ["location", "links"], optional)
        location = values.reference(entries["location"], "location", self._topology.locations)
        return self._with_points(Pattern(key.text, location, key.at, tuple, written=True), entries)

    def part(self, key: Scalar, node: Node, base: Pattern) -> Pattern:
        optional = ["layers", "sides", *_WITH_POINTS]
        entries = values.record(node, f"pattern {key.text}", ["of"], optional)
        topology = self._topology
        layers = read_layers(entries["layers"], topology, base) if "layers" in entries else None
        sides = read_sides(entries["sides"], topology, base) if "sides" in entries else None
        selection = Selection(topology, base.location, layers, sides)
        part = Part(
            key.text,
            base.location,
            key.at,
            partial(selection.links, base),
            written=base.written,
            partner_location=base.partner_location,
            vector_advice=_for_part(base.vector_advice, base),
            pair_advice=_for_part(base.pair_advice, base),
            component=base.component,
            rule=narrowed(base.rule, layers, sides) if base.rule else None,
            find_unreached=partial(selection.unreached, base) if base.find_unreached else None,
            base=base,
            layers=layers,
            sides=sides,
            has_own_points=any(key in entries for key in _WITH_POINTS),
        )
        return self._with_points(part, entries) if part.has_own_points else part

    def _with_points(self, pattern: Pattern, entries: Mapping[str, Node]) -> Pattern:
        for key in _WITH_POINTS:
            if key in entries and not self._topology.domains:
                raise InputError(
                    entries[key].at,
                    f"'{key}' needs domains, and a run-time grid has none until its builder runs",
                    "use 'of' with 'sides' or 'layers', or compile the grid in as kind: cartesian",
                )
        if "partner_location" in entries:
            pattern = self._with_partner_location(pattern, entries["partner_location"])
        own = self._read_links(pattern, entries["links"]) if "links" in entries else ()
        every = (*pattern.links, *own)
        unreached = None
        if "unreached" in entries:
            unreached = self._links.unreached(entries["unreached"], pattern.location, every)
        elif pattern.find_unreached:
            unreached = without(pattern.unreached, destinations(own))
            # A fill would overwrite such a source while it is read.
            if any(np.isin(unreached.get(d, ()), read).any() for d, read in sources(own).items()):
                unreached = None
        find = None if unreached is None else unreached.copy
        written = pattern.written or not pattern.swaps
        return replace(
            pattern, build=lambda: every, written=written, rule=None, find_unreached=find
        )

    def _with_partner_location(self, pattern: Pattern, node: Node) -> Pattern:
        stated = values.reference(node, "location", self._topology.locations)
        if pattern.partner_location not in (None, stated):
            message = f"the other links of pattern {pattern.name} read a partner on "
            raise InputError(node.at, f"{message}{pattern.partner_location}, and not on {stated}")
        return replace(pattern, partner_location=stated)

    def _read_links(self, pattern: Pattern, node: Node) -> tuple[Link, ...]:
        swapped = self._partners.get(pattern.location, set()).intersection(self._topology.locations)
        if pattern.partner_location:
            swapped = {pattern.partner_location}
        links = []
        for link in values.items(node, "links"):
            with self._findings.part():
                links.append(self._links.link(link, pattern.location, swapped))
        return tuple(links)


def _for_part(advice: str | None, base: Pattern) -> str | None:
    """A mesh's advice names its whole patterns."""
    if not advice or isinstance(base, Part):
        return advice
    return f"{advice}, and take the same part of those with 'of'"
