"""The body of a device piece, as a tree. It is the same for CUDA, HIP and OpenMP target.

A thread has one value of one row in one layer, so a piece has no loops over them.
"""

import math
from collections.abc import Iterator

from ..model import Op
from ..plan.device import PLACEMENTS, Side
from ..plan.ir import Generic, Specialised, Walk
from ..plan.value_types import TRAITS
from . import spelling
from .arrays import (
    COUNTERS,
    POINTS,
    ROW,
    Arrays,
    Operand,
    StepMembers,
    in_blocks,
    layer_sizes,
    point,
)
from .statements import VALUE, Statements, list_declaration
from .tree import (
    Binary,
    Call,
    Cast,
    Declare,
    Element,
    Expression,
    Member,
    Name,
    Node,
    Operator,
    Unsigned,
    declared,
    plus,
    times,
)

_TO, _FROM, _AT = map(Name, ("to", "from", "at"))
_ITEM = StepMembers(Name("item"), by_pointer=True)


def device_body(kernel: Specialised | Generic, op: Op) -> list[Node]:
    return _Piece(kernel, op).body()


class _Piece:
    def __init__(self, kernel: Specialised | Generic, op: Op) -> None:
        self._kernel = kernel
        self._arrays = Arrays.of(kernel)
        self._stash = self._arrays.source if PLACEMENTS[kernel.role].reads is Side.STASH else None
        only_moves = all(len(statement.form.terms) < 2 for statement in kernel.statements)
        as_bits = only_moves and TRAITS[kernel.layout.type].is_float
        self._statements = Statements(self._arrays, op, self._element, as_bits)

    def body(self) -> list[Node]:
        kernel, statements = self._kernel, self._statements
        if isinstance(kernel, Specialised):
            body = [
                node
                for one in kernel.statements
                for node in statements.assignment(
                    one.form, [point(index, []) for index in one.indices], in_vectors=True
                )
            ]
        elif kernel.walk is Walk.LISTS:
            body = statements.fold_list(kernel, _ITEM)
        else:
            form = kernel.statement.form
            body = statements.assignment(form, _ITEM.points(kernel), in_vectors=True)
        declarations, _ = declared(list(self._declarations()), body)
        return declarations + body

    def _element(self, operand: Operand, at: Expression) -> Expression:
        if operand == self._stash:
            c_type = Name(self._statements.c_type)
            return Call("HALOGEN_STASHED", [c_type, Element(operand.name, at), _AT])
        if operand.is_blocked:
            return Element(operand.name, in_blocks(at, Member(_AT, "value")))
        return Element(operand.name, self._arrays.values(at))

    def _declarations(self) -> Iterator[Declare]:
        kernel, arrays, type_of = self._kernel, self._arrays, self._statements.c_type_of
        yield from arrays.declarations(_ITEM.holder)
        if isinstance(kernel, Generic):
            yield Declare("const ptrdiff_t", ROW, Member(_AT, "row"))
            index = f"const {spelling.table_type(kernel.index_bits)}"
            yield _pointer(index, POINTS, _ITEM.member("table"))
        else:
            yield from _counters(kernel.loops[0].counts)
        to_points, from_points = layer_sizes(kernel)
        target = arrays.target
        yield _pointer(type_of(target), target.name, _TO, *self._offsets(target, to_points))
        if self._stash:
            yield _pointer("const halogen_stashed", self._stash.name, _FROM)
        elif source := arrays.source:
            offsets = self._offsets(source, from_points)
            yield _pointer(f"const {type_of(source)}", source.name, _FROM, *offsets)
        yield list_declaration(_ITEM)
        yield Declare(self._statements.c_type, VALUE)
        yield self._statements.fill_declaration(Member(_ITEM.member("values"), "fill"))

    def _offsets(self, operand: Operand, points: Expression) -> Iterator[Expression]:
        """From the start of an array to this thread's layer and value."""
        layout = self._kernel.layout
        if not layout.layers.is_one:
            yield times(self._arrays.layer_values(operand, points), Member(_AT, "layer"))
        if not layout.width.is_one and not operand.is_blocked:
            yield Member(_AT, "value")


def _pointer(c_type: str, name: Name, untyped: Expression, *offsets: Expression) -> Declare:
    value: Expression = Cast(f"{c_type} *", untyped)
    for offset in offsets:
        value = plus(value, offset)
    return Declare(c_type, name, value, pointer=True)


def _counters(counts: tuple[int, ...]) -> Iterator[Declare]:
    """The divisors are constants, which compile to multiplications."""
    inner = counts[::-1]
    for depth, (counter, count) in enumerate(zip(COUNTERS, inner, strict=False)):
        value: Expression = Member(_AT, "row")
        if depth:
            value = Binary(value, Operator.DIVIDED, Unsigned(math.prod(inner[:depth])))
        if depth < len(inner) - 1:
            value = Binary(value, Operator.MODULO, Unsigned(count))
        yield Declare("const ptrdiff_t", counter, value)
