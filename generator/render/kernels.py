"""The C text of a kernel's declarations and loops. The template puts them in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..errors import counted
from ..model import Op
from ..plan.ir import (
    MOVE,
    NEGATE,
    Affine,
    Counting,
    Form,
    Generic,
    Index,
    Lookup,
    Loop,
    Role,
    Specialised,
    Statement,
    Step,
    Table,
    Walk,
)
from ..plan.sharing import shared_axis, shares_by_point
from . import spelling
from .lists import fold_list, list_declaration
from .statements import StatementSpeller, block, indented, loop_head

_ARRAYS = {
    Role.HTOB: ("buffer", "field"),
    Role.HTOH: ("target", "source"),
    Role.HTOS: ("scratch", "field"),
    Role.STOH: ("field", "scratch"),
    Role.ZTOH: ("field", ""),
    Role.BTOH: ("field", "buffer"),
    Role.BTOS: ("scratch", "buffer"),
    Role.FOLD: ("field", "scratch"),
    Role.HTOW: ("watched", "field"),
}
COUNTERS = "ijkl"  # innermost first
_LONGEST_STAGED_RUN = 32


@dataclass(frozen=True)
class KernelText:
    name: str
    comment: str
    declarations: list[str]
    layer_loop: str | None
    body: list[str]


def spell_kernel(kernel: Specialised | Generic, op: Op) -> KernelText:
    return _KernelSpeller(kernel, op).text()


def spell_step(step: Step) -> str:
    members = [f".role = HALOGEN_{step.kernel.role.name}", f".kernel = {step.kernel.name}"]
    optional = {
        "rows": step.rows,
        "table": step.table and step.table.name,
        "first": any(step.first) and "{" + ", ".join(map(str, step.first)) + "}",
        "to_points": step.to_points,
        "from_points": step.from_points,
        "by_point": _by_point(step.kernel) and "true",
    }
    members += [f".{name} = {value}" for name, value in optional.items() if value]
    return "{" + spelling.filled(members, 9).lstrip()[:-1] + "}"


def _by_point(kernel: Specialised | Generic) -> bool:
    return isinstance(kernel, Generic) or shares_by_point(kernel)


def array_names(kernel: Specialised | Generic) -> tuple[str, str]:
    """The target and the source. A kernel that works in place has no source."""
    reads_source = any(not term.in_place for s in kernel.statements for term in s.form.terms)
    return _ARRAYS[kernel.role] if reads_source else ("field", "")


def generic_row(kernel: Generic) -> str:
    """Row `i` of the kernel's table, with a hole for the column."""
    columns = kernel.table_columns
    return "points[i]" if columns == 1 else f"points[{columns} * i + {{}}]"


class _KernelSpeller:
    def __init__(self, kernel: Specialised | Generic, op: Op) -> None:
        self._kernel = kernel
        self._spell = StatementSpeller(kernel.layout, op, *array_names(kernel))
        self._by_point = _by_point(kernel)

    def text(self) -> KernelText:
        kernel, spell = self._kernel, self._spell
        if isinstance(kernel, Generic):
            comment = "Takes its points from the step."
            body = self._generic(kernel)
            sizes = ("step.to_points", "step.from_points")
        else:
            comment = f"{spelling.described(kernel.use)}: {counted(kernel.rows, 'point')}."
            if kernel.bounds:
                body = self._sweep(kernel.loops, kernel.bounds)
            else:
                body = [line for loop in kernel.loops for line in self._loop(loop)]
            sizes = (str(kernel.to_points), str(kernel.from_points))
        folds = any(line.lstrip().startswith("value = ") for line in body)
        declarations = list(self._declarations(folds))

        layer_loop = None
        if not kernel.layout.layers.is_one:
            steps = [f"{spell.target} += {spell.layer_values(spell.target, sizes[0])}"]
            if spell.source:
                steps.append(f"{spell.source} += {spell.layer_values(spell.source, sizes[1])}")
            head = "for (ptrdiff_t layer = 0; layer < work->layers;"
            tail = f"++layer, {', '.join(steps)})"
            gap = " " if len(head + tail) < spelling.WIDTH - 6 else "\n" + " " * 9
            layer_loop = head + gap + tail
        return KernelText(kernel.name, comment, declarations, layer_loop, body)

    def _declarations(self, folds: bool) -> Iterator[str]:
        kernel, spell, layout = self._kernel, self._spell, self._kernel.layout
        yield f"{spell.c_type} *{spell.target} = to;"
        if spell.source:
            yield f"const {spell.c_type} *{spell.source} = from;"
        if spell.wide:
            width = "work->width" if layout.width.extents else layout.width.constant
            yield f"const ptrdiff_t width = {width};"
        if spell.has_blocks:
            yield spell.blocks_declaration("work")
        if self._by_point:
            yield "const halogen_part part = work->part;"
        if folds:
            yield f"{spell.c_type} value;"
        if isinstance(kernel, Generic):
            # A copy, so that the compiler need not read it again after each store.
            yield "const halogen_step step = *work->step;"
            if kernel.walk is Walk.RUNS:
                yield "const halogen_run *runs = step.table;"
            elif kernel.index_bits:
                yield f"const {spelling.table_type(kernel.index_bits)} *points = step.table;"
        elif not (layout.width.extents or self._by_point) and layout.layers.is_one:
            yield "(void)work;"
        if not spell.source:
            yield "(void)from;"

    def _generic(self, kernel: Generic) -> list[str]:
        statement, columns = kernel.statement, kernel.table_columns
        if kernel.walk is Walk.RUNS:
            return self._runs(statement.form)
        if kernel.walk is Walk.LISTS:
            fold = fold_list(kernel, self._spell, self._spell.value_place, "step.")
            fold = block(loop_head("v", "width"), fold) if self._spell.wide else fold
            return block(
                loop_head("i", "step.rows", shared=True), [list_declaration("step."), *fold]
            )
        if statement.form == MOVE and not columns:
            spell = replace(self._spell, shares_moves=True)
            return spell.move("step.first[0]", "step.first[1]", "step.rows")
        head = loop_head("i", "step.rows", columns > 0 and not self._spell.wide, shared=True)
        lines = _statement(self._spell, statement, generic_row(kernel), not columns)
        listed = {
            column: spell_point(index, generic_row(kernel))
            for column, index in enumerate(statement.indices)
            if isinstance(index, Lookup)
        }
        return block(head, lines + self._next_layer(statement.form, listed))

    def _next_layer(self, form: Form, points: dict[int, str]) -> list[str]:
        """Asks for the same points in the next layer. `points` has their text by column."""
        if self._spell.wide or self._kernel.layout.layers.is_one or form not in (MOVE, NEGATE):
            return []
        ends = [(self._spell.target, "to"), (self._spell.source, "from")]
        return [
            f"HALOGEN_PREFETCH({array}[{point}], halogen_ahead(step.rows, step.{end}_points), 1);"
            for column, point in points.items()
            for array, end in [ends[column]]
            if array != "buffer"
        ]

    def _runs(self, form: Form) -> list[str]:
        spell = replace(self._spell, shares_moves=True)
        if form == MOVE:
            lines = spell.move("(ptrdiff_t)run.to", "(ptrdiff_t)run.from", "(ptrdiff_t)run.count")
        else:
            lines = self._spell.statement(form, ["run.to + i", "run.from + i"], 1, True)
            lines = block(loop_head("i", "run.count", shared=True), lines)
        points = ["run.to + i * run.to_stride", "run.from + i * run.from_stride"]
        strided = block(
            loop_head("i", "run.count", scalar=not spell.wide, shared=True),
            self._spell.statement(form, points, 1, False)
            + self._next_layer(form, dict(enumerate(points))),
        )
        lines = [
            "const halogen_run run = runs[r];",
            "if (run.to_stride == 1 && run.from_stride == 1) {",
            *indented(lines),
            "} else {",
            *indented(strided),
            "}",
        ]
        return block(loop_head("r", "step.first[0]"), lines)

    def _loop(self, loop: Loop) -> list[str]:
        row = _table_row(loop.table, "i") if loop.table else ""
        in_vectors = bool(loop.counts) and not loop.is_scattered
        axis = shared_axis(loop, self._kernel.layout) if self._by_point else None
        spell = replace(self._spell, shares_moves=axis == len(loop.counts))
        lines = [
            line for one in loop.statements for line in _statement(spell, one, row, in_vectors)
        ]
        for ask in loop.prefetches:
            array = self._spell.target if ask.in_target else self._spell.source
            value = f"{array}[{spell_point(ask.index, row)}]"
            lines.append(f"HALOGEN_PREFETCH({value}, {ask.ahead}, {ask.span});")
        lines = _nest(lines, loop.counts, loop.is_scattered and not spell.wide, shared=axis)
        is_left_whole = self._by_point and axis is None and loop.statements
        return block("if (part.begin == 0)", lines) if is_left_whole else lines

    def _sweep(self, loops: tuple[Loop, ...], bounds: Table) -> list[str]:
        lines = [
            f"const {spelling.table_type_of(bounds.points)} *{name} = &{place};"
            for name, row in (("first", "block"), ("end", "block + 1"))
            for place in [_table_row(bounds, row).format(0)]
        ]
        for number, loop in enumerate(loops):
            head = f"for (ptrdiff_t row = first[{number}]; row < end[{number}]; ++row)"
            lines += block(head, self._box(loop))
        return block(loop_head("block", len(bounds.points) - 1, shared=self._by_point), lines)

    def _box(self, loop: Loop) -> list[str]:
        """One row of a sweep's table."""
        assert loop.table
        (statement,) = loop.statements
        row = _table_row(loop.table, "row")
        starts = [f"const ptrdiff_t p{k} = {row.format(k)};" for k in range(len(statement.indices))]
        narrow = not self._spell.wide
        contiguous = all(
            isinstance(i, Lookup) and i.strides[-1:] == (1,) for i in statement.indices
        )
        if narrow and contiguous and loop.counts[-1] <= _LONGEST_STAGED_RUN:
            points = [spell_point(index, "p{}") for index in statement.indices]
            lines = self._spell.staged_run(statement.form, points, loop.counts[-1])
            return starts + _nest(lines, loop.counts[:-1], True, COUNTERS[1:])
        lines = _statement(self._spell, statement, "p{}", contiguous)
        return starts + _nest(lines, loop.counts, narrow and not contiguous)


def _statement(spell: StatementSpeller, one: Statement, row: str, in_vectors: bool) -> list[str]:
    points = [spell_point(index, row) for index in one.indices]
    return spell.statement(one.form, points, one.span, in_vectors)


def _nest(
    lines: list[str],
    counts: tuple[int, ...],
    scalar: bool,
    counters: str = COUNTERS,
    shared: int | None = None,
) -> list[str]:
    for counter, axis in zip(counters, reversed(range(len(counts))), strict=False):
        head = loop_head(counter, counts[axis], scalar and counter == counters[0], axis == shared)
        lines = block(head, lines)
    return lines


def _table_row(table: Table, row: str) -> str:
    """With a hole for the column."""
    return f"{table.name}[{row}]" + ("" if table.points.shape[1] == 1 else "[{}]")


def spell_point(index: Index, row: str) -> str:
    if isinstance(index, Counting):
        return f"step.first[{index.slot}] + i"
    if isinstance(index, Affine):
        text = str(index.start) if index.start else ""
    else:
        text = row.format(index.column).replace(" + 0]", "]")
    counters = COUNTERS[: len(index.strides)][::-1]
    for counter, stride in zip(counters, index.strides, strict=True):
        if stride:
            term = counter if abs(stride) == 1 else f"{abs(stride)} * {counter}"
            text += (" - " if stride < 0 else " + " if text else "") + term
    return text or "0"
