"""The C text of a kernel's parts. The template puts them in order."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import counted
from ..model import Op, ValueType
from ..plan.ir import (
    MOVE,
    Affine,
    Counting,
    Generic,
    Index,
    Lookup,
    Loop,
    Product,
    Role,
    Specialised,
    Statement,
    Step,
    Term,
)
from . import spelling

_ARRAYS = {
    Role.HTOB: ("buffer", "field"),
    Role.HTOH: ("target", "source"),
    Role.HTOS: ("scratch", "field"),
    Role.STOH: ("field", "scratch"),
    Role.BTOH: ("field", "buffer"),
    Role.BTOS: ("scratch", "buffer"),
    Role.FOLD: ("field", "scratch"),
}
_COUNTERS = "ijkl"  # innermost first
_OPERATORS = {Op.ADD: "+", Op.MUL: "*"}
_BODY_WIDTH = spelling.WIDTH - 12


@dataclass(frozen=True)
class KernelText:
    name: str
    comment: str
    declarations: list[str]
    layer_loop: str | None
    body: list[str]


def spell_kernel(kernel: Specialised | Generic, op: Op) -> KernelText:
    return _Speller(kernel, op).text()


def spell_step(step: Step) -> str:
    members = [f".role = HALOGEN_{step.kernel.role.name}", f".kernel = {step.kernel.name}"]
    optional = {
        "rows": step.rows,
        "table": step.table and step.table.name,
        "first": any(step.first) and "{" + ", ".join(map(str, step.first)) + "}",
        "to_points": step.to_points,
        "from_points": step.from_points,
    }
    members += [f".{name} = {value}" for name, value in optional.items() if value]
    return "{" + spelling.filled(members, 9).lstrip()[:-1] + "}"


def _block(head: str, lines: list[str]) -> list[str]:
    one_line = f"{head} {lines[0]}"
    if len(lines) == 1 and len(one_line) <= _BODY_WIDTH and not lines[0].startswith(("for", "HALOGEN_SCALAR")):
        return [one_line]
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def _for(counter: str, count: int | str, scalar: bool = False) -> str:
    if scalar:
        return f"HALOGEN_SCALAR_FOR ({counter}, {count})"
    return f"for (ptrdiff_t {counter} = 0; {counter} < {count}; ++{counter})"


class _Speller:
    def __init__(self, kernel: Specialised | Generic, op: Op) -> None:
        self._kernel = kernel
        self._op = op
        self._layout = kernel.layout
        self._type = spelling.c_type(kernel.layout.type)
        self._is_float = kernel.layout.type in (ValueType.FLOAT64, ValueType.FLOAT32)
        self._wide = not kernel.layout.width.is_one
        if isinstance(kernel, Generic):
            statements = [kernel.statement]
        else:
            statements = [statement for loop in kernel.loops for statement in loop.statements]
        self._reads_from = any(not t.in_place for s in statements for t in s.form.terms)
        self._to, self._from = _ARRAYS[kernel.role] if self._reads_from else ("field", "")
        self._table = ""  # of the loop being spelled, with its row

    def text(self) -> KernelText:
        kernel, layout = self._kernel, self._layout
        declarations = [f"{self._type} *{self._to} = to;"]
        if self._reads_from:
            declarations.append(f"const {self._type} *{self._from} = from;")
        if self._wide:
            declarations.append(f"const ptrdiff_t width = {self._extent(layout.width, 'width')};")
        if isinstance(kernel, Generic):
            comment = "Takes its points from the step."
            declarations += self._step_declarations(kernel)
            body = self._generic_body(kernel)
            sizes: tuple[int | str, ...] = ("step.to_points", "step.from_points")
        else:
            comment = f"{spelling.described(kernel.use)}: {counted(kernel.rows, 'point')}."
            body = [line for loop in kernel.loops for line in self._loop(loop)]
            sizes = (kernel.to_points, kernel.from_points)
            if not layout.width.extents and not layout.layers.extents:
                declarations.append("(void)work;")
        if any(line.lstrip().startswith("value = ") for line in body):
            declarations.append(f"{self._type} value;")
        if not self._reads_from:
            declarations.append("(void)from;")
        declarations.sort(key=lambda line: line.startswith("(void)"))
        return KernelText(kernel.name, comment, declarations, self._layer_loop(sizes), body)

    @staticmethod
    def _extent(product: Product, member: str) -> str:
        return f"work->{member}" if product.extents else str(product.constant)

    def _layer_loop(self, sizes: tuple[int | str, ...]) -> str | None:
        if self._layout.layers.is_one:
            return None
        count = self._extent(self._layout.layers, "layers")
        steps = ["++layer"] + [
            f"{array} += {self._scaled(str(size))}"
            for array, size in zip((self._to, self._from), sizes, strict=True)
            if array
        ]
        head, tail = f"for (ptrdiff_t layer = 0; layer < {count};", f"{', '.join(steps)})"
        return head + (" " if len(head + tail) < spelling.WIDTH - 6 else "\n" + " " * 9) + tail

    @staticmethod
    def _step_declarations(kernel: Generic) -> Iterator[str]:
        # A copy, so that the compiler need not read it again after each store.
        yield "const halogen_step step = *work->step;"
        columns = sum(isinstance(index, Lookup) for index in kernel.statement.indices)
        if columns:
            yield f"const {spelling.table_type(kernel.index_bits)} *points = step.table;"

    def _generic_body(self, kernel: Generic) -> list[str]:
        statement = kernel.statement
        columns = sum(isinstance(index, Lookup) for index in statement.indices)
        if statement.form == MOVE and not columns:
            return self._move("step.first[0]", "step.first[1]", "step.rows")
        self._table = "points[i]" if columns == 1 else f"points[{columns} * i + {{}}]"
        return _block(_for("i", "step.rows", columns > 0 and not self._wide), self._statement(statement))

    def _loop(self, loop: Loop) -> list[str]:
        if loop.table:
            one_column = loop.table.points.shape[1] == 1
            self._table = f"{loop.table.name}[i]" + ("" if one_column else "[{}]")
        lines = [line for statement in loop.statements for line in self._statement(statement)]
        for ask in loop.prefetches:
            value = f"{self._to if ask.in_target else self._from}[{_affine(ask.index)}]"
            lines.append(f"HALOGEN_PREFETCH({value}, {ask.ahead}, {ask.span});")
        for counter, count in zip(_COUNTERS, reversed(loop.counts), strict=False):
            scalar = counter == _COUNTERS[0] and loop.is_scattered and not self._wide
            lines = _block(_for(counter, count, scalar), lines)
        return lines

    def _index(self, index: Index) -> str:
        if isinstance(index, Lookup):
            return self._table.format(index.column).replace(" + 0]", "]")
        if isinstance(index, Counting):
            return f"step.first[{index.slot}] + i"
        return _affine(index)

    def _scaled(self, point: str) -> str:
        if not self._wide or point == "0":
            return point
        return f"width * ({point})" if " " in point else f"width * {point}"

    def _move(self, to: str, from_: str, points: int | str) -> list[str]:
        count = "width" if points == 1 else self._scaled(str(points))
        arguments = [
            f"&{self._to}[{self._scaled(to)}]",
            f"&{self._from}[{self._scaled(from_)}]",
            f"{count} * sizeof({self._type})",
        ]
        margin = " " * (spelling.WIDTH - _BODY_WIDTH)
        wrapped = spelling.call(margin + "halogen_move", arguments, ";")
        return [line.removeprefix(margin) for line in wrapped.split("\n")]

    def _statement(self, statement: Statement) -> list[str]:
        form = statement.form
        points = [self._index(index) for index in statement.indices]
        if form == MOVE and (self._wide or statement.span > 1):
            return self._move(points[0], points[1], statement.span)
        if self._wide:
            points = ["v" if point == "0" else f"{self._scaled(point)} + v" for point in points]
        targets = [f"{self._to}[{points[column]}]" for column in form.targets]
        terms = [self._term(term, points[term.column]) for term in form.terms]
        lines = self._assign(targets, terms)
        if self._wide:
            return _block(_for("v", "width"), lines)
        return lines

    def _term(self, term: Term, point: str) -> str:
        value = f"{self._to if term.in_place else self._from}[{point}]"
        if not term.negated:
            return value
        return f"-{value}" if self._is_float else self._helper("negate", value)

    def _helper(self, name: str, *arguments: str) -> str:
        return f"halogen_{name}_{self._layout.type.value}({', '.join(arguments)})"

    def _combine(self, left: str, right: str) -> str:
        if self._is_float and self._op in _OPERATORS:
            return f"{left} {_OPERATORS[self._op]} {right}"
        return self._helper(self._op.value, left, right)

    def _result(self, value: str) -> str:
        return self._helper("canonical", value) if self._is_float else value

    def _assign(self, targets: list[str], terms: list[str]) -> list[str]:
        if len(terms) < 2:
            return [f"{targets[0]} = {terms[0] if terms else 0};"]
        if len(terms) == 2:
            one_line = " = ".join([*targets, self._result(self._combine(*terms))]) + ";"
            if len(one_line) <= _BODY_WIDTH:
                return [one_line]
        lines = [f"value = {terms[0]};"]
        lines += [f"value = {self._combine('value', term)};" for term in terms[1:]]
        if self._is_float:
            lines.append(f"value = {self._result('value')};")
        return lines + [f"{target} = value;" for target in targets]


def _affine(index: Affine) -> str:
    counters = _COUNTERS[: len(index.strides)][::-1]
    text = str(index.start) if index.start else ""
    for counter, stride in zip(counters, index.strides, strict=True):
        if stride:
            term = counter if abs(stride) == 1 else f"{abs(stride)} * {counter}"
            text += (" - " if stride < 0 else " + " if text else "") + term
    return text or "0"
