"""The C text of one statement, given the text of its points."""

from dataclasses import dataclass

from ..model import Op, ValueType
from ..plan.ir import MOVE, Form, Layout, Term
from . import spelling

BODY_WIDTH = spelling.WIDTH - 12
_NEVER_BLOCKED = ("buffer", "scratch", "watched", "")
_OPERATORS = {Op.ADD: "+", Op.MUL: "*"}


def block(head: str, lines: list[str]) -> list[str]:
    one_line = f"{head} {lines[0]}"
    nested = lines[0].startswith(("for", "HALOGEN_SCALAR", "HALOGEN_PART"))
    if len(lines) == 1 and len(one_line) <= BODY_WIDTH and not nested:
        return [one_line]
    return [f"{head} {{", *indented(lines), "}"]


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def loop_head(counter: str, count: int | str, scalar: bool = False, shared: bool = False) -> str:
    if shared:
        return f"HALOGEN_{'SCALAR_' * scalar}PART_FOR ({counter}, {count}, part)"
    if scalar:
        return f"HALOGEN_SCALAR_FOR ({counter}, {count})"
    return f"for (ptrdiff_t {counter} = 0; {counter} < {count}; ++{counter})"


@dataclass(frozen=True)
class StatementSpeller:
    layout: Layout
    op: Op
    target: str  # the names of the arrays
    source: str
    shares_moves: bool = False

    @property
    def c_type(self) -> str:
        return spelling.c_type(self.layout.type)

    @property
    def wide(self) -> bool:
        return self.layout.is_wide

    def is_blocked(self, array: str) -> bool:
        return self.layout.blocks is not None and array not in _NEVER_BLOCKED

    @property
    def has_blocks(self) -> bool:
        return self.is_blocked(self.target) or self.is_blocked(self.source)

    def blocks_declaration(self, holder: str) -> str:
        """`holder` points to the run-time values."""
        assert self.layout.blocks
        members = [
            f"{holder}->{name}" if product.extents else str(product.constant)
            for name, product in vars(self.layout.blocks).items()
        ]
        return f"const halogen_blocks blocks = {{{', '.join(members)}, (size_t)width}};"

    def layer_values(self, array: str, points: str) -> str:
        blocks = self.layout.blocks
        if blocks and blocks.nproma.extents and self.is_blocked(array):
            return f"width * halogen_padded(blocks, {points})"
        return self.scaled(points)

    def array_of(self, form: Form, column: int) -> str:
        in_place = any(term.in_place and term.column == column for term in form.terms)
        return self.target if in_place or column in form.targets else self.source

    def value_place(self, array: str, point: str) -> str:
        """Of value `v`."""
        if not self.wide:
            return point
        if self.is_blocked(array):
            return f"halogen_at(blocks, {point}, v)"
        return f"{self.scaled(point)} + v".removeprefix("0 + ")

    def scaled(self, points: str) -> str:
        """A number of points as a number of values."""
        if not self.wide or points == "0":
            return points
        if points == "1":
            return "width"
        return f"width * ({points})" if " " in points else f"width * {points}"

    def move(self, to: str, from_: str, points: str) -> list[str]:
        if self.has_blocks:
            ends = [f"{first} + p".removeprefix("0 + ") for first in (to, from_)]
            head = loop_head("p", points, shared=self.shares_moves)
            return block(head, self.statement(MOVE, ends, 1, False))
        arguments = [
            f"&{self.target}[{self.scaled(to)}]",
            f"&{self.source}[{self.scaled(from_)}]",
            f"{self.scaled(points)} * sizeof({self.c_type})",
        ]
        margin = " " * (spelling.WIDTH - BODY_WIDTH)
        function = "halogen_move" + "_part" * self.shares_moves
        wrapped = spelling.call(margin + function, arguments + ["part"] * self.shares_moves, ";")
        return [line.removeprefix(margin) for line in wrapped.split("\n")]

    def statement(self, form: Form, points: list[str], span: int, in_vectors: bool) -> list[str]:
        if form == MOVE and (span > 1 or (self.wide and not self.has_blocks)):
            return self.move(points[0], points[1], str(span))
        if self.wide:
            flags = {term.flag for term in form.terms}
            points = [
                point if column in flags else self.value_place(self.array_of(form, column), point)
                for column, point in enumerate(points)
            ]
        lines = self.assignment(form, points, self.wide or in_vectors)
        return block(loop_head("v", "width"), lines) if self.wide else lines

    def assignment(self, form: Form, places: list[str], in_vectors: bool = True) -> list[str]:
        targets = [f"{self.target}[{places[column]}]" for column in form.targets]
        return self._assign(targets, form, places, in_vectors)

    def staged_run(self, form: Form, points: list[str], count: int) -> list[str]:
        """A short run over `i`, with all its loads before its stores. The compiler can then use
        vectors, though it cannot tell that the points are all different."""
        head = loop_head("i", count)
        lines = [
            f"{self.c_type} run[{count}];",
            *block(head, self._assign(["run[i]"], form, points, in_vectors=True)),
        ]
        for column in form.targets:
            lines += block(head, [f"{self.target}[{points[column]}] = run[i];"])
        return lines

    @property
    def is_float(self) -> bool:
        return self.layout.type in (ValueType.FLOAT64, ValueType.FLOAT32)

    def read(self, term: Term, point: str) -> str:
        return f"{self.target if term.in_place else self.source}[{point}]"

    def negated(self, value: str) -> str:
        return f"-{value}" if self.is_float else self._helper("negate", value)

    def _term(self, term: Term, points: list[str]) -> str:
        value = self.read(term, points[term.column])
        negated = self.negated(value)
        if term.flag is not None:
            return f"({points[term.flag]} ? {negated} : {value})"
        return negated if term.negated else value

    def _helper(self, name: str, *arguments: str) -> str:
        return f"halogen_{name}_{self.layout.type.value}({', '.join(arguments)})"

    def combine(self, left: str, right: str) -> str:
        if self.is_float and self.op in _OPERATORS:
            return f"{left} {_OPERATORS[self.op]} {right}"
        return self._helper(self.op.value, left, right)

    def result(self, value: str, in_vectors: bool) -> str:
        helper = "canonical_lane" if in_vectors else "canonical"
        return self._helper(helper, value) if self.is_float else value

    def _assign(
        self, targets: list[str], form: Form, points: list[str], in_vectors: bool
    ) -> list[str]:
        terms: list[str] = []
        for term in form.terms:
            value = self._term(term, points)
            terms.append(f"({self.combine(terms.pop(), value)})" if term.bracketed else value)
        if len(terms) < 2:
            return [f"{targets[0]} = {terms[0] if terms else 0};"]
        if len(terms) == 2:
            one_line = " = ".join([*targets, self.result(self.combine(*terms), in_vectors)]) + ";"
            if len(one_line) <= BODY_WIDTH:
                return [one_line]
        lines = [f"value = {terms[0]};"]
        lines += [f"value = {self.combine('value', term)};" for term in terms[1:]]
        if self.is_float:
            lines.append(f"value = {self.result('value', in_vectors)};")
        return lines + [f"{target} = value;" for target in targets]
