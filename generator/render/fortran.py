"""How values and names are spelled in the Fortran module."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError, Position
from ..model import Axis, Description, Extent, Field, ValueType
from . import spelling

_LONGEST_NAME = 63
# In the order of `halogen_type`.
_TYPES = {
    ValueType.FLOAT64: "real(c_double)",
    ValueType.FLOAT32: "real(c_float)",
    ValueType.INT64: "integer(c_int64_t)",
    ValueType.INT32: "integer(c_int32_t)",
    ValueType.INT16: "integer(c_int16_t)",
    ValueType.INT8: "integer(c_int8_t)",
    ValueType.LOGICAL: "type(*)",  # which start checks: bind(c) allows no default logical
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


def type_number(value_type: ValueType) -> int:
    return list(_TYPES).index(value_type)


def own_sizes(description: Description) -> list[Field]:
    """The fields whose `size` is a list, which follow the header's lists by domain."""
    topology = description.topology
    used = dict.fromkeys(m.field for exchange in description.exchanges for m in exchange.members)
    return [f for f in used if f.size is None and f.sizes != topology.sizes(f.location)]


def axes(field: Field) -> str:
    """For `halogen_declare`, where -1 stands for the points and -n for their blocks of n."""

    def spelled(extent: Extent) -> str:
        return str(extent) if isinstance(extent, int) else spelling.extent_parameter(extent)

    lengths = {Axis.LEVEL: field.levels, Axis.COMPONENT: field.components}
    found = {axis: spelled(length) for axis, length in lengths.items() if length != 1}
    found[Axis.POINT] = spelled(field.nproma) if field.nproma else "-1"
    if field.nproma:
        found[Axis.BLOCK] = f"-{spelled(field.nproma)}"
    return _constructor([found[axis] for axis in field.order if axis in found])


def point_shape(field: Field, description: Description, lists: Sequence[Size]) -> str:
    """For `halogen_declare`: the field's points on a domain, and then its location's shape."""
    numbers = {size.name: number for number, size in enumerate(lists)}

    def looked_up(number: int, axis: int = 0) -> str:
        return f"halogen_c_size({number}, domain, {axis})"

    if field.size is not None or not description.topology.domains:
        items = [f"{field.size or 0}_c_int64_t"]
    elif field in (listed := own_sizes(description)):
        items = [looked_up(len(lists) + listed.index(field))]
    else:
        items = [looked_up(numbers[f"{field.location}_points"])]
    if (shape := numbers.get(f"{field.location}_shape")) is not None:
        items += [looked_up(shape, axis) for axis in range(lists[shape].axes)]
    return _constructor(items)


def _constructor(items: Sequence[str]) -> str:
    is_short = len(", ".join(items)) <= spelling.WIDTH - 24
    return "[" + (", " if is_short else ", &\n" + 17 * " ").join(items) + "]"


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
