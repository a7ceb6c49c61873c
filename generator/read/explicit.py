"""A topology that is written out as `domains` and `patterns`."""

from collections.abc import Mapping

from ..errors import InputError, Position, counted
from ..model import Link, Pattern, Topology
from . import values
from .document import Node
from .domains import WrittenDomain, read_domains
from .lists import Space, read_points, read_signs
from .names import Namespace


def read_explicit(domains_node: Node, patterns_node: Node, index_base: int) -> Topology:
    domains, locations = read_domains(domains_node, index_base, required="size")
    reader = _LinkReader(domains, index_base)
    names = Namespace("pattern")
    patterns = {}
    table = values.table(patterns_node, "patterns")
    for name, key in table.keys.items():
        names.declare(key)
        entries = values.record(table.values[name], f"pattern {name}", ["location", "links"])
        location = values.reference(entries["location"], "location", locations)
        links = [reader.read(link, location) for link in values.items(entries["links"], "links")]
        patterns[name] = _pattern(name, location, key.at, tuple(links))
    numberings = [written.numbering for written in domains]
    return Topology(tuple(d.domain for d in domains), locations, patterns, numberings.__getitem__)


def _pattern(name: str, location: str, at: Position, links: tuple[Link, ...]) -> Pattern:
    return Pattern(name, location, at, lambda: links, written=True)


def refuse_pairs(entries: Mapping[str, Node], key: str) -> None:
    if key in entries:
        raise InputError(entries[key].at, f"'{key}' is for vector pairs, which are not supported")


class _LinkReader:
    def __init__(self, domains: list[WrittenDomain], index_base: int) -> None:
        self._domains = domains
        self._numbers = {written.domain.name: number for number, written in enumerate(domains)}
        self._index_base = index_base

    def read(self, node: Node, location: str) -> Link:
        entries = values.record(node, "a link", ["from", "to", "HtoB", "BtoH"], ["sign", "swap"])
        if values.flag(entries, "swap"):
            refuse_pairs(entries, "swap")
        source, target = self._domain(entries["from"]), self._domain(entries["to"])
        sender, receiver = self._space(source, location), self._space(target, location)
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
        return Link(source, target, htob.values, btoh.values, sign, htob.locate, btoh.locate)

    def _domain(self, node: Node) -> int:
        if values.is_integer(node):
            return values.integer(node, "a domain number", 0, len(self._domains) - 1)
        return self._numbers[values.reference(node, "domain", self._numbers)]

    def _space(self, domain: int, location: str) -> Space:
        written = self._domains[domain]
        empty = Space(written.domain.name, location, 0, self._index_base)
        return written.spaces.get(location, empty)
