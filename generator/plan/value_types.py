"""What planning and spelling need to know about each type that kernels have."""

from typing import NamedTuple

from ..model import ValueType


class Traits(NamedTuple):
    bytes: int
    is_float: bool


TRAITS = {
    ValueType.FLOAT64: Traits(8, is_float=True),
    ValueType.FLOAT32: Traits(4, is_float=True),
    ValueType.INT64: Traits(8, is_float=False),
    ValueType.INT32: Traits(4, is_float=False),
    ValueType.INT16: Traits(2, is_float=False),
    ValueType.INT8: Traits(1, is_float=False),
}


def kernel_type(value_type: ValueType) -> ValueType:
    """A logical moves as an int32 does, so such fields share their kernels."""
    return ValueType.INT32 if value_type is ValueType.LOGICAL else value_type.part
