"""How values and names are spelled in the Fortran module."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError, Position
from ..model import Description, ValueType
from . import spelling

_LONGEST_NAME = 63
_TYPES = {
    ValueType.FLOAT64: "real(c_double)",
    ValueType.FLOAT32: "real(c_float)",
    ValueType.INT64: "integer(c_int64_t)",
    ValueType.INT32: "integer(c_int32_t)",
    ValueType.INT16: "integer(c_int16_t)",
    ValueType.INT8: "integer(c_int8_t)",
    ValueType.LOGICAL: "logical(kind(0_c_int32_t))",
    ValueType.COMPLEX128: "complex(c_double_complex)",
    ValueType.COMPLEX64: "complex(c_float_complex)",
}


class Extra(NamedTuple):
    """The argument that a kind of start takes before its arrays, if there is one."""

    names: list[str]
    in_fortran: str
    in_c: str
    passed: list[str]


EXTRA = {
    "": Extra([], "", "", []),
    "_team": Extra(["team"], "type(halogen_team)", "type(halogen_team)", ["team"]),
    "_device": Extra(
        ["stream"], "integer(c_intptr_t)", "type(c_ptr)", ["transfer(stream, c_null_ptr)"]
    ),
}


class Size(NamedTuple):
    """One of the header's lists by domain, which the module has as a function."""

    name: str
    axes: int  # 0 for a list of numbers
    is_large: bool


def sizes(
    points: Mapping[str, Sequence[int]], shapes: Mapping[str, Sequence[tuple[int, ...]]]
) -> list[Size]:
    large = {location: max(counts) >= 2**31 for location, counts in points.items()}
    return [
        *(Size(f"{location}_points", 0, large[location]) for location in points),
        *(Size(f"{at}_shape", len(rows[0]), large[at]) for at, rows in shapes.items()),
    ]


def fortran_type(value_type: ValueType) -> str:
    return _TYPES[value_type]


def array_dummy(field: str) -> str:
    return f"{field}_field"


def continued(head: str, arguments: Iterable[str]) -> str:
    """`head(arguments)`, well within the 132 columns of a line."""
    listed = list(arguments)
    one_line = f"{head}({', '.join(listed)})"
    if len(one_line) <= spelling.WIDTH - 10:
        return one_line
    return f"{head}( &\n{spelling.filled(listed, 12)[:-1]})".replace(",\n", ", &\n")


def check_names(description: Description, at: Position, with_devices: bool) -> None:
    name = description.name
    longest_call = "prepare_device" if with_devices else "start_team"
    made = [(f"{name}_halogen{'_device' * with_devices}", at), (f"{name}_domain_count", at)]
    made += [(f"{name}_{location}_points", at) for location in description.topology.locations]
    for exchange in description.exchanges:
        made.append((f"{name}_{exchange.name}_{longest_call}", exchange.at))
        made += [(array_dummy(member.field.name), member.field.at) for member in exchange.members]
        made += [(spelling.extent_parameter(extent), exchange.at) for extent in exchange.extents]
    for symbol, place in made:
        if len(symbol) > _LONGEST_NAME:
            message = f"the Fortran name {symbol} is longer than {_LONGEST_NAME} characters"
            raise InputError(place, message, "shorten the names that it is made of")
