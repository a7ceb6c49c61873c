"""How values and names are spelled in C."""

import re
import textwrap
from collections.abc import Iterable

from ..model import Axis, Points, ValueType
from ..plan.ir import Product
from ..plan.value_types import TRAITS

WIDTH = 100
PACKED_ROW = 92  # HALOGEN_PACKED_ROW, which generated code asserts
# Of items that each end with a newline: as many as fit, or one that is too long.
_LINE_OF_ITEMS = re.compile(rf"(.{{1,{WIDTH - 4}}}|[^\n]+)\n", re.DOTALL)

_C_TYPES = {
    ValueType.FLOAT64: "double",
    ValueType.FLOAT32: "float",
    ValueType.INT32: "int32_t",
    ValueType.INT64: "int64_t",
    ValueType.INT16: "int16_t",
    ValueType.INT8: "int8_t",
    ValueType.LOGICAL: "int32_t",
    ValueType.COMPLEX128: "halogen_complex128",
    ValueType.COMPLEX64: "halogen_complex64",
}
_AXIS_LETTERS = {Axis.POINT: "p", Axis.LEVEL: "l", Axis.COMPONENT: "c", Axis.BLOCK: "b"}


def c_type(value_type: ValueType) -> str:
    return _C_TYPES[value_type]


def table_type(bits: int) -> str:
    return "ptrdiff_t" if bits == 64 else f"uint{bits}_t"


def bits_type(value_type: ValueType) -> str:
    return f"uint{8 * TRAITS[value_type].bytes}_t"


def axis_letters(order: Iterable[Axis]) -> str:
    """As `reference_field.order`."""
    return "".join(_AXIS_LETTERS[axis] for axis in order)


def braced(items: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


# A parameter always has a suffix, since a field may be called `int` or `errno`.
def field_parameter(name: str) -> str:
    return f"{name}_arrays"


def extent_parameter(name: str) -> str:
    return f"{name}_extent"


def product(value: Product) -> str:
    factors = [extent_parameter(extent) for extent in value.extents]
    if value.constant != 1 or not factors:
        factors.append(str(value.constant))
    return ("(ptrdiff_t)" if len(factors) > 1 else "") + " * ".join(factors)


def comment(text: str) -> str:
    if len(text) <= WIDTH - 6:
        return f"/* {text} */"
    lines = textwrap.wrap(text, WIDTH - 6, break_long_words=False, break_on_hyphens=False)
    return "/* " + "\n * ".join(lines) + " */"


def c_strings(text: str) -> list[str]:
    """Literals that join to the text, which has no backslash. Compilers may refuse long ones."""
    pieces = re.findall(r".{1,70}(?: |\n)|.{1,70}|\n", text)
    return ['"' + piece.replace('"', '\\"').replace("\n", "\\n") + '"' for piece in pieces]


def patch_rows(patches: Points) -> str:
    def initialiser(row: list[int]) -> str:
        copies = [row[3 * k : 3 * k + 3] for k in range(1, row[0] + 1)]
        strides = {(along, across) for _, along, across in copies}
        form = "ALIKE" if len(strides) == 1 else "TURNED"
        if row[1] >= 4 and {along for along, _ in strides} == {1}:
            form = "CONTIGUOUS"
        return f"    {braced([*row[:3], f'HALOGEN_PATCH_{form}', braced(map(braced, copies))])},"

    return "\n".join(map(initialiser, patches.tolist()))


def packed_rows(text: str) -> str:
    starts = range(0, len(text) + 1, PACKED_ROW)
    return ",\n".join(f'    "{text[start : start + PACKED_ROW]}"' for start in starts)


def filled(items: Iterable[str], indent: int = 4) -> str:
    """The items of an initialiser, as many on each line as fit."""
    lines = []
    line = ""
    for item in items:
        if line and indent + len(line) + len(item) + 2 > WIDTH:
            lines.append(line)
            line = ""
        line += f" {item}," if line else f"{item},"
    return "\n".join(" " * indent + text for text in [*lines, line])


def rows(points: Points) -> str:
    """As `filled`, with no Python step for each item: tables are most of a large output."""
    columns = points.shape[1] if points.ndim > 1 else 1
    item = "%d" if columns == 1 else "{" + ", ".join(["%d"] * columns) + "}"
    text = f"{item},\n" * len(points) % tuple(points.ravel().tolist())
    lines = _LINE_OF_ITEMS.findall(text)
    return "    " + "|".join(lines).replace("\n", " ").replace("|", "\n    ")


def call(head: str, arguments: Iterable[str], tail: str = "") -> str:
    """`head(arguments)tail`, wrapped under the first argument, or indented if that is too far."""
    listed = list(arguments)
    one_line = f"{head}({', '.join(listed)}){tail}"
    if len(one_line) <= WIDTH:
        return one_line
    indent = len(head) + 1
    if indent + max(map(len, listed)) + 2 <= WIDTH:
        return f"{head}({filled(listed, indent).lstrip()[:-1]}){tail}"
    margin = len(head) - len(head.lstrip())
    return f"{head}(\n{filled(listed, margin + 4)[:-1]}){tail}"
