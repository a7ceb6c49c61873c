"""The top level of a description, its fields and its exchanges."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import limits
from ..errors import Findings, InputError
from ..model import (
    FORMAT,
    Axis,
    Description,
    Exchange,
    Extent,
    Field,
    Member,
    Op,
    Topology,
)
from . import values
from .built import check_buildable, is_recorded
from .components import KEYWORD, check_split, component_patterns, read_vector_components
from .document import Node, Scalar, read_document
from .fills import read_fill
from .names import Namespace, description_name
from .pairs import check_partners
from .topology import read_topology
from .updates import read_updates
from .value_types import check_op, check_wire, read_type, read_wire


def read_description(path: Path) -> Description:
    root = values.table(read_document(path), "a description")
    # First, since a later format may have keys that this one lacks.
    if "format" in root.keys and values.integer(root.values["format"], "format") != FORMAT:
        message = f"this halogen reads only format {FORMAT}"
        raise InputError(root.values["format"].at, message, "a later format needs a later halogen")
    entries = values.record(
        root,
        "the description",
        ["format", "name"],
        [
            *("index_base", "fallback", "mesh", "domains", "patterns"),
            *("fields", "exchanges", "updates"),
        ],
    )
    name = description_name(entries["name"])
    base = 0
    if "index_base" in entries:
        base = values.integer(entries["index_base"], "index_base", 0, 1)
    with Findings() as findings:
        topology = read_topology(root.at, entries, base, findings)
        extents, exchange_names = Namespace("extent"), Namespace("exchange")
        declared = _declarations(entries, "fields", Namespace("field"))
        field_nodes = {key.text: node for key, node in declared}
        fields: dict[str, Field] = {}
        for key, node in declared:
            with findings.part():
                field = _read_field(key, node, topology, extents)
                # A field of that name comes first.
                if field.partner == KEYWORD and KEYWORD not in field_nodes:
                    field = replace(field, partner=None, pairs_components=True)
                check_split(field, values.table(node, "a field").values)
                fields[key.text] = field
        broken = field_nodes.keys() - fields.keys()
        if not broken:
            with findings.part():
                check_partners(fields, field_nodes)
        exchanges: list[Exchange] = []
        for key, node in _declarations(entries, "exchanges", exchange_names):
            with findings.part():
                exchanges += _read_exchange(key, node, topology, fields, broken, exchange_names)
    fallback = values.flag(entries, "fallback", default=is_recorded(entries.get("mesh")))
    read = Description(name, topology, tuple(fields.values()), tuple(exchanges), base, fallback)
    if "updates" in entries:
        read = replace(read, updates=read_updates(entries["updates"], read))
    if read.takes_builder:
        check_buildable(read, field_nodes)
    return read


def _declarations(
    entries: Mapping[str, Node], section: str, names: Namespace
) -> list[tuple[Scalar, Node]]:
    if section not in entries:
        return []
    table = values.table(entries[section], section)
    return [(key, table.values[names.declare(key)]) for key in table.keys.values()]


def _read_field(key: Scalar, node: Node, topology: Topology, extents: Namespace) -> Field:
    optional = [
        *("type", "levels", "components", "order", "vector"),
        *("size", "partner", "nproma", "wire", "fill"),
    ]
    entries = values.record(node, f"field {key.text}", ["location"], optional)
    location = values.reference(entries["location"], "location", topology.locations)
    sizes = topology.sizes(location)
    read_size = partial(values.integer, least=0, most=limits.POINTS_PER_DOMAIN)
    size = read_size(entries["size"], "size") if isinstance(entries.get("size"), Scalar) else None
    if "size" in entries and sizes:
        sizes = values.one_or_each(entries["size"], "size", len(sizes), "domain", read_size)
    levels = _read_extent(entries, "levels", extents)
    components = _read_extent(entries, "components", extents)
    nproma = _read_extent(entries, "nproma", extents) if "nproma" in entries else None
    points = max(sizes, default=size or 1)
    points += -points % nproma if isinstance(nproma, int) else 0
    fixed = [extent for extent in (points, levels, components) if isinstance(extent, int)]
    flags = read_vector_components(entries)
    vector = any(flags) if flags else values.flag(entries, "vector")
    value_type = read_type(entries, key.text, vector)
    if math.prod(fixed) * value_type.part_count > limits.VALUES_PER_ARRAY:
        raise InputError(key.at, f"an array of field {key.text} would have more than 2^59 values")
    return Field(
        key.text,
        key.at,
        location,
        value_type,
        levels,
        components,
        _read_order(entries.get("order"), blocked=nproma is not None),
        vector,
        sizes,
        values.text(entries["partner"], "the partner") if "partner" in entries else None,
        nproma,
        size,
        wire=read_wire(entries, key.text, value_type),
        fill=read_fill(entries, key.text, value_type),
        vector_components=flags,
    )


def _read_extent(entries: Mapping[str, Node], key: str, extents: Namespace) -> Extent:
    if key not in entries:
        return 1
    node = entries[key]
    if isinstance(node, Scalar) and node.text[:1].isalpha():
        if not node.quoted and node.text.lower() in ("true", "false", "null"):
            raise values.mistyped(node, key, "a number or a name")
        return extents.mention(node)
    return values.integer(node, key, 1, limits.EXTENT)


def _read_order(node: Node | None, blocked: bool) -> tuple[Axis, ...]:
    default = tuple(axis for axis in Axis if blocked or axis is not Axis.BLOCK)
    if node is None:
        return default
    order = tuple(values.choice(item, "axis", Axis) for item in values.items(node, "order"))
    if Axis.BLOCK in order and not blocked:
        message = "order names block, but the field has no 'nproma'"
        raise InputError(node.at, message, "give the number of points in a block as 'nproma'")
    if len(order) != len(default) or set(order) != set(default):
        message = f"order must name point, level{', block' * blocked} and component once each"
        raise InputError(node.at, message, "the fastest axis comes first")
    if blocked and order.index(Axis.BLOCK) < order.index(Axis.POINT):
        message = "order must name point before block"
        raise InputError(node.at, message, "the fastest axis comes first")
    return order


def _read_exchange(
    key: Scalar,
    node: Node,
    topology: Topology,
    fields: Mapping[str, Field],
    broken: Collection[str],
    names: Namespace,
) -> list[Exchange]:
    """The exchange, then its adjoint if it asks for one. `broken` fields have had their error."""
    entries = values.record(node, f"exchange {key.text}", ["fields"], ["op", "reverse", "adjoint"])
    table = values.table(entries["fields"], "the fields of an exchange")
    if not table.keys:
        raise InputError(table.at, f"exchange {key.text} has no fields")
    members = tuple(
        member
        for name, field in table.keys.items()
        if name not in broken
        for member in _read_members(
            fields[values.reference(field, "field", fields)], table.values[name], topology
        )
    )
    op = values.choice(entries["op"], "op", Op) if "op" in entries else Op.COPY
    if "op" in entries:
        check_op(members, op, entries["op"].at, f"op: {op.value}")
        check_wire(members, op, entries["op"].at)
    reverse = values.flag(entries, "reverse")
    exchange = Exchange(key.text, key.at, members, op, reverse)
    if not values.flag(entries, "adjoint"):
        return [exchange]
    at = entries["adjoint"].at
    if op is not Op.COPY:
        raise InputError(at, f"only a copy has an adjoint, and this exchange has op: {op.value}")
    check_op(members, Op.ADD, at, "an adjoint adds, so it")
    name = names.add(f"{key.text}_adjoint", at)
    return [exchange, Exchange(name, at, members, Op.ADD, not reverse, adjoint_of=key.text)]


def _read_members(field: Field, node: Node, topology: Topology) -> list[Member]:
    if field.is_split:
        listed = enumerate(component_patterns(field, node, topology))
        members = [Member(field, pattern, one.at, number) for number, (pattern, one) in listed]
    else:
        pattern = topology.patterns[values.reference(node, "pattern", topology.patterns)]
        members = [Member(field, pattern, node.at)]
    for member in members:
        if member.pattern.location != field.location:
            raise InputError(
                member.at,
                f"field {field.name} is on location {field.location}, "
                f"but pattern {member.pattern.name} is on {member.pattern.location}",
            )
    return members
