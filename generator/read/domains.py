"""The list of domains, in an explicit description or a mesh of ids."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from .. import limits
from ..errors import Findings, InputError
from ..model import Domain, Numbering
from . import numbering, values
from .document import Node, Sequence
from .lists import Listed, Space
from .names import Namespace


@dataclass(frozen=True)
class _DomainWithOffsets(Domain):
    element_offsets: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class WrittenDomain:
    domain: Domain
    node: Node
    numbering: Mapping[str, Numbering]
    ids: Mapping[str, Listed]


def space_of(domain: Domain, location: str, index_base: int) -> Space:
    offsets = domain.element_offsets if isinstance(domain, _DomainWithOffsets) else {}
    size, shape = domain.size.get(location, 0), domain.shape.get(location, ())
    return Space(domain.name, location, size, index_base, shape, offsets.get(location, ()))


def read_domains(
    node: Node, index_base: int, required: str
) -> tuple[list[WrittenDomain], tuple[str, ...]]:
    """Returns the domains and the names of their locations. Each needs the key `required`."""
    nodes = values.items(node, "domains")
    if not 1 <= len(nodes) <= limits.DOMAINS:
        raise InputError(node.at, f"there must be 1 to {limits.DOMAINS} domains")
    names, locations = Namespace("domain"), Namespace("location")
    keys = ["name", "size", "shape", "element_offsets", *numbering.KEYS]
    domains = []
    with Findings() as findings:
        for number, item in enumerate(nodes):
            with findings.part():
                entries = values.record(item, "a domain", [required], keys)
                if "name" in entries:
                    name = names.declare(entries["name"])
                else:
                    name = names.add(f"domain{number}", item.at)
                domains.append(_read_domain(item, entries, name, locations, index_base))
    return domains, locations.names


def _read_domain(
    node: Node, entries: Mapping[str, Node], name: str, locations: Namespace, index_base: int
) -> WrittenDomain:
    def named(key: str) -> dict[str, Node]:
        if key not in entries:
            return {}
        table = values.table(entries[key], key)
        return {locations.mention(table.keys[k]): value for k, value in table.values.items()}

    size = {
        location: values.integer(count, "a size", 0, limits.POINTS_PER_DOMAIN)
        for location, count in named("size").items()
    }
    ids = {location: numbering.read_ids(listed) for location, listed in named("ids").items()}
    size |= {location: len(ids[location].values) for location in ids if location not in size}

    shape = {
        location: _read_shape(axes, size[location])
        for location, axes in numbering.by_location(entries, "shape", size).items()
    }
    offsets = {
        location: _read_offsets(listed, location in shape)
        for location, listed in numbering.by_location(entries, "element_offsets", size).items()
    }
    domain = _DomainWithOffsets(name, size, shape, offsets)
    spaces = {location: space_of(domain, location, index_base) for location in size}
    numbers = numbering.read_numbering(entries, spaces, {k: v.values for k, v in ids.items()})
    return WrittenDomain(domain, node, numbers, ids)


def _read_shape(node: Node, size: int) -> tuple[int, ...]:
    axes = values.items(node, "a shape")
    shape = tuple(values.integer(axis, "a shape", 0, limits.POINTS_PER_DOMAIN) for axis in axes)
    if not 1 <= len(shape) <= 3:
        raise InputError(node.at, f"a shape has 1 to 3 axes, but this has {len(shape)}")
    if math.prod(shape) > size:
        message = f"this shape has {math.prod(shape)} points, but the size is {size}"
        raise InputError(node.at, message)
    return shape


def _read_offsets(node: Node, has_shape: bool) -> tuple[int, ...]:
    if not has_shape:
        raise InputError(node.at, "element_offsets needs a shape for the same location")
    if not isinstance(node, Sequence):
        raise values.mistyped(node, "element_offsets", "a list")
    most = limits.POINTS_PER_DOMAIN
    return tuple(values.integer(item, "an element offset", -most, most) for item in node)
