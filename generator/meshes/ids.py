"""A mesh given as the global id of each point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .. import limits
from ..arrays import group_bounds
from ..errors import InputError, Position
from ..model import Domain, Link, Mask, Numbering, Pattern, Topology
from .copies import Copies

PointLocator = Callable[[int, str, int], Position]
"""Where the id of a domain's point on a location was written."""


@dataclass(frozen=True, eq=False)
class IdMesh:
    domains: tuple[Domain, ...]
    locations: tuple[str, ...]
    numberings: Sequence[Mapping[str, Numbering]]
    locate: PointLocator
    index_base: int

    def topology(self, at: Position) -> Topology:
        patterns = {
            pattern.name: pattern
            for location in self.locations
            for pattern in _Location(self, location, at).patterns()
        }
        return Topology(self.domains, self.locations, patterns, self.numberings.__getitem__)


class _Location:
    def __init__(self, mesh: IdMesh, name: str, at: Position) -> None:
        self._mesh = mesh
        self._name = name
        self._at = at
        self._numberings = [of_domain.get(name, Numbering()) for of_domain in mesh.numberings]
        self._copies = Copies.of(self._numberings)
        self._by_id = np.argsort(self._copies.id, kind="stable")
        self._firsts, self._counts = group_bounds(self._copies.id[self._by_id])

    def patterns(self) -> Iterator[Pattern]:
        builders: dict[str, Callable[[], tuple[Link, ...]]] = {}
        if any(numbering.owned is not None for numbering in self._numberings):
            self._check_owners()
            builders["halo"] = self._copies.links_from_owners
        builders["shared"] = partial(self._shared, border=True, interior=True)
        builders["shared_border"] = partial(self._shared, border=True, interior=False)
        builders["shared_interior"] = partial(self._shared, border=False, interior=True)
        for suffix, build in builders.items():
            yield Pattern(
                f"{self._name}_{suffix}", self._name, self._at, build, find_unreached=dict
            )

    def _check_owners(self) -> None:
        for domain, numbering in enumerate(self._numberings):
            if numbering.ids is not None and numbering.owned is not None:
                for point in numbering.owned[numbering.ids[numbering.owned] < 0][:1].tolist():
                    message = f"{self._point(domain, point)} is owned, but has the padding id -1"
                    raise InputError(self._mesh.locate(domain, self._name, point), message)

        copies = self._copies
        owners = np.add.reduceat(copies.owned[self._by_id], self._firsts, dtype=np.int64)
        for group in np.flatnonzero(owners != 1)[:1]:
            holders = self._by_id[self._firsts[group] :][: self._counts[group]]
            shown = holders[copies.owned[holders]][:2] if owners[group] else holders[:1]
            points = [self._point(copies.domain[copy], copies.point[copy]) for copy in shown]
            found = f"no owner; {points[0]} holds it"
            if owners[group]:
                found = f"two owners, {' and '.join(points)}"
            last = shown[-1]
            raise InputError(
                self._mesh.locate(int(copies.domain[last]), self._name, int(copies.point[last])),
                f"the {self._name} id {copies.id[last]} has {found}",
                "exactly one of the points with an id must be listed under 'owned'"
                + self._rotation_advice(int(copies.id[last])) * (not owners[group]),
            )

    def _rotation_advice(self, wanted: int) -> str:
        """For what `expand` prints of a mesh whose x-faces and y-faces share their ids."""
        other = {"xface": "yface", "yface": "xface"}.get(self._name, "")
        copies = Copies.of([one.get(other, Numbering()) for one in self._mesh.numberings])
        if wanted not in copies.id[copies.owned]:
            return ""
        return (
            f"; this id is owned on {other}, but ids cannot describe a rotated seam: "
            "keep the 'patterns' that halogen expand prints"
        )

    def _point(self, domain: int, point: int) -> str:
        return f"{self._mesh.domains[domain].name}[{point + self._mesh.index_base}]"

    @cached_property
    def _on_border(self) -> Mask:
        domains = self._copies.domain[self._by_id]
        return np.asarray(domains[self._firsts] != domains[self._firsts + self._counts - 1])

    def _shared(self, border: bool, interior: bool) -> tuple[Link, ...]:
        """Joins each copy of an id with every other. The planner sends far fewer values."""
        wanted = np.where(self._on_border, border, interior) & (self._counts > 1)
        firsts, counts = self._firsts[wanted], self._counts[wanted]
        if (counts * (counts - 1)).sum() > limits.LIST_LENGTH:
            crowded = self._by_id[firsts[counts.argmax()]]
            raise InputError(
                self._at,
                f"joining all copies on {self._name} takes more than {limits.LIST_LENGTH} pairs; "
                f"the id {self._copies.id[crowded]} alone has {counts.max()} copies",
                "give points that are to stay apart the id -1",
            )
        sources, targets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for count in np.unique(counts).tolist():
            groups = self._by_id[firsts[counts == count, None] + np.arange(count)]
            one, other = np.nonzero(~np.eye(count, dtype=np.bool_))
            sources.append(groups[:, one].ravel())
            targets.append(groups[:, other].ravel())
        return self._copies.links(np.concatenate(sources), np.concatenate(targets))
