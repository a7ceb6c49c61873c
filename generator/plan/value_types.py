"""What planning and spelling need to know about each type of value."""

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
}
