"""Vector pairs: a field's `partner`, and the location that a link with `swap` reads."""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum

from ..errors import InputError
from ..model import Field
from . import values
from .document import Node, Scalar, Table


def check_partners(fields: Mapping[str, Field], nodes: Mapping[str, Node]) -> None:
    """`nodes` has each field as it was written."""
    written = {
        name: values.table(nodes[name], "a field").values["partner"]
        for name, field in fields.items()
        if field.partner
    }
    partners = {name: values.reference(node, "field", fields) for name, node in written.items()}
    for name, node in written.items():
        field, partner = fields[name], fields[partners[name]]
        if partner is field:
            message = f"field {name} cannot be its own partner"
            raise InputError(node.at, message, "a field with no partner reads itself")
        if partner.partner != name:
            theirs = f"the partner {partner.partner}" if partner.partner else "none"
            raise InputError(
                node.at,
                f"field {name} has the partner {partner.name}, but {partner.name} has {theirs}",
                f"a pair names each other: give {partner.name} 'partner: {name}'",
            )
        for key in ("type", "levels", "components", "nproma", "order", "vector", "wire"):
            mine, other = (_spelled(getattr(one, key)) for one in (field, partner))
            if mine != other:
                raise InputError(
                    node.at,
                    f"the partners {name} and {partner.name} differ in {key}: {mine} and {other}",
                    "values pass between their arrays, so only location and size may differ",
                )


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spelled, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value.value if isinstance(value, Enum) else value)


def partner_locations(fields: Node | None) -> Mapping[str, set[str]]:
    """For each location, where the partners of its fields are. Links need this before the fields
    are read, so it passes over every mistake, and leaves it for then."""
    settings = {
        name: {key: item.text for key, item in node.values.items() if isinstance(item, Scalar)}
        for name, node in (fields.values if isinstance(fields, Table) else {}).items()
        if isinstance(node, Table)
    }
    found = defaultdict(set)
    for field in settings.values():
        partner = settings.get(field.get("partner", ""), {})
        if "location" in field and "location" in partner and partner is not field:
            found[field["location"]].add(partner["location"])
    return found
