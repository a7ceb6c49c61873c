"""A field's `type` and `wire`, and the signs and ops that each type takes."""

from collections.abc import Iterable, Mapping

from ..errors import InputError, Position
from ..model import Member, Op, ValueType, Wire
from . import values
from .document import Node


def read_type(entries: Mapping[str, Node], field: str, vector: bool) -> ValueType:
    if "type" not in entries:
        return ValueType.FLOAT64
    value_type = values.choice(entries["type"], "type", ValueType)
    if value_type is ValueType.LOGICAL and vector:
        message = f"field {field} cannot be a vector: a logical value has no sign"
        raise InputError(entries["vector"].at, message, "leave 'vector' out")
    return value_type


def read_wire(entries: Mapping[str, Node], field: str, value_type: ValueType) -> Wire | None:
    if "wire" not in entries:
        return None
    wire = values.choice(entries["wire"], "wire", Wire)
    if value_type is not ValueType.FLOAT64:
        message = f"'wire' is only for float64, and field {field} is {value_type.value}"
        raise InputError(entries["wire"].at, message, "leave 'wire' out")
    return wire


def check_wire(members: Iterable[Member], op: Op, at: Position) -> None:
    for field in (member.field for member in members):
        if field.wire and op is not Op.COPY:
            raise InputError(
                at,
                f"op: {op.value} cannot take field {field.name}, "
                f"which has 'wire: {field.wire.value}'",
                "only a copy rounds: declare another field without 'wire' for the same arrays",
            )


def check_op(members: Iterable[Member], op: Op, at: Position, subject: str) -> None:
    """`subject` is what asks for the op, as a message calls it."""
    for field in (member.field for member in members):
        if cause := _obstacle(field.type, op):
            message = f"{subject} cannot take the {field.type.value} field {field.name}"
            raise InputError(at, message, cause)


def _obstacle(value_type: ValueType, op: Op) -> str | None:
    if op is Op.COPY:
        return None
    if value_type is ValueType.LOGICAL:
        return "logical values are only copied; on int32, max is 'or' and min is 'and' of 0 and 1"
    if value_type in (ValueType.INT8, ValueType.INT16):
        return "integers of 8 and 16 bits are only copied; int32 takes every op"
    if value_type.is_complex and op is not Op.ADD:
        cause = "a product mixes the two parts" if op is Op.MUL else "they have no order"
        return f"complex values are only copied and added: {cause}"
    return None
