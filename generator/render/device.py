"""The text of device pieces, which is the same for CUDA, HIP and OpenMP target."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import counted
from ..model import Op, ValueType
from ..plan.device import DevicePlan, phase_of
from ..plan.ir import (
    Generic,
    Layout,
    Product,
    Recipe,
    Role,
    Specialised,
    Statement,
    Step,
    Term,
    Walk,
)
from ..plan.recipes import KINDS
from . import spelling
from .kernels import COUNTERS, KernelText, array_names, generic_row, spell_point
from .lists import fold_list, list_declaration
from .statements import StatementSpeller

_BITS = {ValueType.FLOAT64: "uint64_t", ValueType.FLOAT32: "uint32_t"}
_SIDES = {"Z": "FIELD", "H": "FIELD", "B": "BUFFER", "S": "SCRATCH"}


@dataclass(frozen=True)
class _PieceSpeller(StatementSpeller):
    """A thread has one value of a point, so its arrays are narrow."""

    as_bits: bool = False
    stashed: bool = False

    def read(self, term: Term, point: str) -> str:
        if self.stashed and not term.in_place:
            return f"HALOGEN_STASHED({self.c_type}, {self.source}[{point}], at)"
        return super().read(term, point)

    def negated(self, value: str) -> str:
        return self._helper("negate", value) if self.as_bits else super().negated(value)


def spell_piece(kernel: Specialised | Generic, op: Op) -> KernelText:
    layout = kernel.layout
    statements = kernel.statements
    target, source = array_names(kernel)
    stashed = kernel.role is Role.FOLD
    as_bits = layout.type in _BITS and all(len(s.form.terms) < 2 for s in statements)
    one_value = Layout(layout.type, Product(), layout.layers)
    spell = _PieceSpeller(one_value, op, target, source, as_bits=as_bits, stashed=stashed)
    c_type = _BITS[layout.type] if as_bits else spell.c_type
    whole = StatementSpeller(layout, op, target, source)

    def array(qualified: str, name: str, parameter: str, points: str) -> str:
        layer = "" if layout.layers.is_one else f" + {whole.layer_values(name, points)} * at.layer"
        value = "" if layout.width.is_one or whole.is_blocked(name) else " + at.value"
        return f"{qualified} *{name} = ({qualified} *){parameter}{layer}{value};"

    def place(name: str, point: str) -> str:
        if stashed and name == source:
            return point
        if whole.is_blocked(name):
            return f"halogen_at(blocks, {point}, at.value)"
        return whole.scaled(point)

    def points(statement: Statement, row: str) -> Iterator[str]:
        form = statement.form
        flags = {term.flag for term in form.terms}
        for column, index in enumerate(statement.indices):
            point = spell_point(index, row).replace("step.", "item->")
            yield point if column in flags else place(whole.array_of(form, column), point)

    lines = [whole.blocks_declaration("item")] if whole.has_blocks else []
    row = ""
    if isinstance(kernel, Generic):
        comment = "Takes its points from the item."
        sizes = ("item->to_points", "item->from_points")
        lines.append("const ptrdiff_t i = at.row;")
        if kernel.table_columns:
            table = f"const {spelling.table_type(kernel.index_bits)} *"
            lines.append(f"{table}points = ({table})item->table;")
            row = generic_row(kernel)
    else:
        comment = f"{spelling.described(kernel.use)}: {counted(kernel.rows, 'point')}."
        sizes = (str(kernel.to_points), str(kernel.from_points))
        lines += _counters(kernel.loops[0].counts)
    lines.append(array(c_type, target, "to", sizes[0]))
    if stashed:
        lines.append(f"const halogen_stashed *{source} = (const halogen_stashed *)from;")
    elif source:
        lines.append(array(f"const {c_type}", source, "from", sizes[1]))

    if isinstance(kernel, Generic) and kernel.walk is Walk.LISTS:
        lines.append(list_declaration("item->"))
        body = fold_list(kernel, spell, place, "item->")
    else:
        body = [text for s in statements for text in spell.assignment(s.form, list(points(s, row)))]
    if any(line.startswith("value = ") for line in body):
        lines.append(f"{c_type} value;")
    if any(re.search(r"\bwidth\b", line) for line in lines + body):
        width = "item->width" if layout.width.extents else layout.width.constant
        lines.insert(0, f"const ptrdiff_t width = {width};")
    return KernelText(kernel.name, comment, lines, None, body)


def _counters(counts: tuple[int, ...]) -> Iterator[str]:
    """The divisors are constants, which compile to multiplications."""
    inner = counts[::-1]
    for depth, (counter, count) in enumerate(zip(COUNTERS, inner, strict=False)):
        quotient = f" / {math.prod(inner[:depth])}U" if depth else ""
        remainder = f" % {count}U" if depth < len(inner) - 1 else ""
        yield f"const ptrdiff_t {counter} = at.row{quotient}{remainder};"


def _cases(plan: DevicePlan) -> dict[Specialised | Generic, int]:
    return {k: number for kernels in plan.kinds.values() for number, k in enumerate(kernels)}


def recipe_cases(plan: DevicePlan, recipe: Recipe) -> list[int]:
    """In the order of `halogen_kind`, with -1 for a kind that no job has."""
    cases = _cases(plan)
    return [cases.get(recipe.kernels[k], -1) if k in recipe.kernels else -1 for k in KINDS]


def piece_rows(plan: DevicePlan) -> dict[Step, str]:
    """The initialiser of each `halogen_piece`."""
    kinds = _cases(plan)
    tables = {table: number for number, table in enumerate(plan.tables)}
    rows = {}
    for step in dict.fromkeys(step for shape in plan.shapes.values() for step in shape.steps):
        kernel = step.kernel
        sides = ["FIELD", "STASH"]
        if kernel.role is not Role.FOLD:
            sides = [_SIDES[kernel.role.name[-1]], _SIDES[kernel.role.name[0]]]
        first = (*step.first, 0, 0)
        members = [
            f"HALOGEN_PHASE_{phase_of(kernel).name}",
            kinds[kernel],
            *(f"HALOGEN_SIDE_{side}" for side in sides),
            step.rows if isinstance(kernel, Generic) else math.prod(kernel.loops[0].counts),
            tables[step.table] if step.table else -1,
            f"{{{first[0]}, {first[1]}}}",
            step.to_points,
            step.from_points,
        ]
        rows[step] = "{" + spelling.filled(map(str, members), 5).lstrip()[:-1] + "}"
    return rows
