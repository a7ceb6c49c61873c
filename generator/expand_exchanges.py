"""The fields and exchanges of a description as lines of JSON."""

import json
from collections.abc import Iterator
from typing import Any

from .model import Description, Exchange, Field


def field_lines(description: Description) -> Iterator[str]:
    return (f'"{f.name}": {json.dumps(_field(description, f))}' for f in description.fields)


def exchange_lines(description: Description) -> Iterator[str]:
    with_adjoint = {exchange.adjoint_of for exchange in description.exchanges}
    return (
        f'"{exchange.name}": {json.dumps(_exchange(exchange, exchange.name in with_adjoint))}'
        for exchange in description.exchanges
        if exchange.adjoint_of is None
    )


def _field(description: Description, field: Field) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "location": field.location,
        "type": field.type.value,
        "levels": field.levels,
        "components": field.components,
        "order": [axis.value for axis in field.order],
        "vector": list(field.vector_components) or field.vector,
    }
    if description.takes_builder and field.size is not None:
        entry["size"] = field.size
    elif field.sizes != description.topology.sizes(field.location):
        entry["size"] = list(field.sizes)
    if field.wire:
        entry["wire"] = field.wire.value
    if field.fill:
        entry["fill"] = field.fill.value
    if field.nproma:
        entry["nproma"] = field.nproma
    if field.partner or field.pairs_components:
        entry["partner"] = field.partner or "components"
    return entry


def _exchange(exchange: Exchange, has_adjoint: bool) -> dict[str, Any]:
    named = {f: [member.pattern.name for member in exchange.members_of(f)] for f in exchange.fields}
    fields = {f.name: names if f.is_split else names[0] for f, names in named.items()}
    flags = {"reverse": exchange.reverse, "adjoint": has_adjoint}
    return {"fields": fields, "op": exchange.op.value} | {
        key: on for key, on in flags.items() if on
    }
