"""The updates that the check program makes, stated as exchanges."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from ..model import Axis, Description, Exchange, Field, Fill, Member, Op, Pattern, ValueType, Wire

# Type, width, layers and wire. Together they run each form of kernel, and the general one.
_SHAPES = (
    (ValueType.FLOAT64, 1, 1, None),
    (ValueType.FLOAT64, 1, 3, None),
    (ValueType.FLOAT64, 5, 2, None),
    (ValueType.FLOAT32, 1, 2, None),
    (ValueType.INT32, 2, 1, None),
    (ValueType.FLOAT64, 1, 2, Wire.FLOAT32),
    (ValueType.FLOAT64, 9, 1, Wire.FLOAT32),
)
_ORDER = (Axis.COMPONENT, Axis.POINT, Axis.LEVEL)
_FILL = Fill("any bits", 0x40490FDB)


def with_updates(description: Description, ops: Mapping[Pattern, Op]) -> Description:
    """`ops` has one that suits each pattern."""
    exchanges = [_exchange(description, pattern, op) for pattern, op in ops.items()]
    fields = [member.field for exchange in exchanges for member in exchange.members]
    return replace(
        description,
        fields=(*description.fields, *fields),
        exchanges=(*description.exchanges, *exchanges),
    )


def _exchange(description: Description, pattern: Pattern, op: Op) -> Exchange:
    at, location = pattern.at, pattern.location
    sizes = description.topology.sizes(location)
    vectors = (False, True)[: 1 + pattern.takes_lone_vectors]
    # No declared field has a name that starts with a digit.
    fields = (
        Field(name, at, location, kind, layers, width, _ORDER, vector, sizes, wire=wire)
        for number, (vector, (kind, width, layers, wire)) in enumerate(product(vectors, _SHAPES), 1)
        for name in [f"{number}_{pattern.name}"]
    )
    fills = op is Op.COPY and (bool(pattern.rule) or _can_fill(pattern))
    members = tuple(
        Member(replace(field, fill=_FILL) if fills and number % 2 else field, pattern, at)
        for number, field in enumerate(fields, 1)
    )
    return Exchange(f"update_{pattern.name}", at, members, op, serves_updates=True)


def _can_fill(pattern: Pattern) -> bool:
    """A link of the user's may read an unreached point, and an update then refuses a fill."""
    unreached = pattern.unreached
    links = (link for link in pattern.links if pattern.written and link.source in unreached)
    return bool(unreached) and not any(np.isin(k.htob, unreached[k.source]).any() for k in links)
