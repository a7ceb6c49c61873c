"""A topology that is written out as `domains` and `patterns`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..errors import Findings, InputError, counted
from ..model import Link, Pattern, Topology
from . import values
from .document import Node, Scalar
from .domains import WrittenDomain, read_domains
from .lists import Space, read_points, read_signs
from .names import Namespace


def read_explicit(
    domains_node: Node,
    patterns_node: Node,
    index_base: int,
    partners: Mapping[str, set[str]],
    findings: Findings,
) -> Topology:
    """`partners` has, for each location, where the partners of its fields are."""
    domains, locations = read_domains(domains_node, index_base, required="size")
    reader = _LinkReader(domains, locations, index_base)
    names = Namespace("pattern")
    patterns = {}
    table = values.table(patterns_node, "patterns")
    for name, key in table.keys.items():
        names.declare(key)
        patterns[name] = reader.pattern(key, table.values[name], partners, findings)
    numberings = [written.numbering for written in domains]
    return Topology(tuple(d.domain for d in domains), locations, patterns, numberings.__getitem__)


class _LinkReader:
    def __init__(
        self, domains: list[WrittenDomain], locations: tuple[str, ...], index_base: int
    ) -> None:
        self._domains = domains
        self._locations = locations
        self._numbers = {written.domain.name: number for number, written in enumerate(domains)}
        self._index_base = index_base

    def pattern(
        self, key: Scalar, node: Node, partners: Mapping[str, set[str]], findings: Findings
    ) -> Pattern:
        name, known = key.text, self._locations
        entries = values.record(
            node, f"pattern {name}", ["location", "links"], ["partner_location"]
        )
        location = values.reference(entries["location"], "location", known)
        stated = None
        if "partner_location" in entries:
            stated = values.reference(entries["partner_location"], "location", known)
        swapped = {stated} if stated else partners.get(location, set()).intersection(known)
        links = []
        for link in values.items(entries["links"], "links"):
            with findings.part():
                links.append(self._link(link, location, swapped))
        return Pattern(
            name, location, key.at, lambda: tuple(links), written=True, partner_location=stated
        )

    def _link(self, node: Node, location: str, swapped: Collection[str]) -> Link:
        entries = values.record(node, "a link", ["from", "to", "HtoB", "BtoH"], ["sign", "swap"])
        swap = values.flag(entries, "swap")
        source, target = self._domain(entries["from"]), self._domain(entries["to"])
        sender, receiver = self._space(source, location), self._space(target, location)
        if swap:
            sender = self._swapped_space(source, location, swapped)
        htob = read_points(entries["HtoB"], "HtoB", sender)
        btoh = read_points(entries["BtoH"], "BtoH", receiver)
        count = len(htob.values)
        if count != len(btoh.values):
            raise InputError(
                entries["HtoB"].at,
                f"link {sender.domain} -> {receiver.domain} packs {counted(count, 'point')} "
                f"but unpacks {len(btoh.values)}",
                "HtoB and BtoH pair up one to one",
            )
        sign = read_signs(entries["sign"], "sign", count) if "sign" in entries else None
        return Link(source, target, htob.values, btoh.values, sign, htob.locate, btoh.locate, swap)

    def _swapped_space(self, domain: int, location: str, swapped: Collection[str]) -> Space:
        """Unless the partners are on one location, this takes the points of the largest that they
        might be on, and leaves the rest to the check of each exchange."""
        spaces = [self._space(domain, name) for name in sorted(swapped or self._locations)]
        largest = max(spaces, key=lambda space: space.size)
        if not swapped:
            own = self._space(domain, location)
            return own if own.size == largest.size else replace(own, size=largest.size)
        alike = len({(space.shape, space.element_offsets) for space in spaces}) == 1
        return largest if alike else replace(largest, shape=(), element_offsets=())

    def _domain(self, node: Node) -> int:
        if values.is_integer(node):
            return values.integer(node, "a domain number", 0, len(self._domains) - 1)
        return self._numbers[values.reference(node, "domain", self._numbers)]

    def _space(self, domain: int, location: str) -> Space:
        written = self._domains[domain]
        empty = Space(written.domain.name, location, 0, self._index_base)
        return written.spaces.get(location, empty)
