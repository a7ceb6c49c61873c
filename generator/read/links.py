"""The lists of points in a pattern: its links, and the points that none reaches."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError, counted
from ..meshes.parts import destinations, sources
from ..model import Link, Points, Topology
from . import values
from .document import Node
from .domains import space_of
from .lists import Space, read_points, read_signs


class LinkReader:
    def __init__(self, topology: Topology, index_base: int) -> None:
        self._domains = topology.domains
        self._locations = topology.locations
        self._numbers = {domain.name: number for number, domain in enumerate(topology.domains)}
        self._index_base = index_base

    def link(self, node: Node, location: str, swapped: Collection[str]) -> Link:
        """`swapped` has the locations that a link with `swap` may read."""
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

    def unreached(self, node: Node, location: str, links: Sequence[Link]) -> dict[int, Points]:
        table = values.table(node, "unreached")
        roles = {"destination": destinations(links), "source": sources(links)}
        found: dict[int, Points] = {}
        for name, key in table.keys.items():
            domain = self._domain(replace(key, quoted=False))  # JSON quotes every key
            space = self._space(domain, location)
            listed = read_points(table.values[name], "unreached", space)
            for role, points in roles.items():
                for index in np.flatnonzero(np.isin(listed.values, points.get(domain, ())))[:1]:
                    point = f"{space.domain}[{listed.values[index] + self._index_base}]"
                    raise InputError(
                        listed.locate(int(index)),
                        f"{point} is listed as unreached, but is a {role} of this pattern",
                        "'fill' sets the unreached points, so no link may read or write them",
                    )
            if len(listed.values):
                found[domain] = np.union1d(found.get(domain, listed.values), listed.values)
        return dict(sorted(found.items()))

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
        return space_of(self._domains[domain], location, self._index_base)
