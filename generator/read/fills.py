"""A field's `fill`, as one value of its type."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np

from ..errors import InputError
from ..model import Fill, ValueType
from . import values
from .document import Node, Scalar

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,4})?")
# JSON has no such numbers, so they may be quoted.
_NOT_FINITE = {".nan": math.nan, ".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}


def read_fill(entries: Mapping[str, Node], field: str, value_type: ValueType) -> Fill | None:
    if "fill" not in entries:
        return None
    node, what = entries["fill"], f"the fill of the {value_type.value} field {field}"
    if value_type is ValueType.LOGICAL:
        truth = values.boolean(node, what)
        return Fill(truth, int(truth))
    dtype = np.dtype(value_type.part.value)
    if dtype.kind == "i":
        whole = _whole_number(node, what, np.iinfo(dtype).min, np.iinfo(dtype).max)
        return Fill(whole, whole % 2 ** (8 * dtype.itemsize))
    fill = _float(node, what, dtype)
    if value_type.is_complex and fill.bits:
        raise values.mistyped(node, what, "0")
    return fill


def _number(node: Node, what: str, expected: str) -> Decimal:
    if not isinstance(node, Scalar) or node.quoted or not _NUMBER.fullmatch(node.text):
        raise values.mistyped(node, what, expected)
    if values.is_integer(node) and node.text.lstrip("+-").startswith("0"):
        values.integer(node, what)  # which refuses what may be octal
    return Decimal(node.text)


def _whole_number(node: Node, what: str, least: int, most: int) -> int:
    expected = f"a whole number from {least} to {most}"
    number = _number(node, what, expected)
    if not least <= number <= most or number != int(number):
        raise values.mistyped(node, what, expected)
    return int(number)


def _float(node: Node, what: str, dtype: np.dtype[np.floating]) -> Fill:
    name = node.text.lower() if isinstance(node, Scalar) else ""
    is_finite = name not in _NOT_FINITE
    expected = "a number, .nan, .inf or -.inf"
    number = float(_number(node, what, expected)) if is_finite else _NOT_FINITE[name]
    with np.errstate(all="ignore"):
        rounded = np.array(number).astype(dtype)
    if is_finite and np.isinf(rounded):
        raise InputError(node.at, f"{what} is too large for that type", "infinity is written .inf")
    return Fill(number if is_finite else name.lstrip("+"), int(rounded.view(f"u{dtype.itemsize}")))
