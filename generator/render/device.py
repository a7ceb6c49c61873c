"""The body of a device piece, as a tree. It is the same for CUDA, HIP and OpenMP target.

A thread finds the points of all its turns, then loads all their terms, and only then stores. So
its loads are in flight together.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model import Op
from ..plan.device import PLACEMENTS, Side
from ..plan.ir import Form, Generic, Specialised, Statement, Walk
from ..plan.turns import turns_of, wide_span
from ..plan.value_types import TRAITS
from . import spelling
from .arrays import (
    BLOCKS,
    COUNTERS,
    POINTS,
    ROW,
    SIZES,
    WIDTH,
    Arrays,
    Operand,
    StepMembers,
    in_blocks,
    layer_sizes,
    point,
)
from .statements import VALUE, Statements, list_declaration
from .tree import (
    Assign,
    Binary,
    Braces,
    Call,
    Cast,
    Declare,
    Element,
    Evaluate,
    Expression,
    If,
    Member,
    Name,
    Node,
    Operator,
    Turns,
    Unsigned,
    declared,
    equals,
    plus,
    times,
)

_TO, _FROM, _AT, _TURN, _LEFT = map(Name, ("to", "from", "at", "turn", "left"))
_LAYOUT, _ROW_STEP = Name("layout"), Name("HALOGEN_ROW_STEP")
_FIRST_ROW, _FIRST_VALUE = Name("first_row"), Name("first_value")
_ITEM = StepMembers(Name("item"), by_pointer=True)


def device_body(kernel: Specialised | Generic, op: Op, has_far_points: bool) -> list[Node]:
    return _Piece(kernel, op, has_far_points).body()


def kernel_needs(pieces: Sequence[Specialised | Generic]) -> str:
    """The second argument of HALOGEN_KERNEL."""
    placements = [PLACEMENTS[piece.role] for piece in pieces]
    needs = {
        "HALOGEN_HAS_WIDTH": any(not piece.layout.width.is_one for piece in pieces),
        "HALOGEN_HAS_LAYERS": any(not piece.layout.layers.is_one for piece in pieces),
        "HALOGEN_WRITES_FIELDS": any(one.writes is Side.FIELD for one in placements),
        "HALOGEN_READS_FIELDS": any(one.reads is Side.FIELD for one in placements),
    }
    return " | ".join(name for name, is_needed in needs.items() if is_needed)


class _Piece:
    def __init__(self, kernel: Specialised | Generic, op: Op, has_far_points: bool) -> None:
        self._kernel = kernel
        self._has_far_points = has_far_points
        self._turns = turns_of(kernel)
        self._by_rows = self._turns.most > 1 and not self._turns.by_layers
        self._layer_turn = _TURN if self._turns.most > 1 and self._turns.by_layers else 0
        self._limit: list[Expression] = [_ROW_STEP if self._by_rows else 1, _LEFT]
        self._arrays = Arrays.of(kernel)
        self._stash = self._arrays.source if PLACEMENTS[kernel.role].reads is Side.STASH else None
        only_moves = all(len(statement.form.terms) < 2 for statement in kernel.statements)
        as_bits = only_moves and TRAITS[kernel.layout.type].is_float
        self._statements = Statements(self._arrays, op, self._value, as_bits)

    def body(self) -> list[Node]:
        kernel, statements = self._kernel, self._statements
        if isinstance(kernel, Generic) and kernel.walk is Walk.LISTS:
            body = statements.fold_list(kernel, _ITEM)
        elif isinstance(kernel, Specialised) and not kernel.loops[0].counts:
            body = [
                node
                for one in kernel.statements
                for node in statements.assignment(one.form, _affine(one), in_vectors=True)
            ]
        else:
            finding, points = self._find_points()
            body = finding + self._work(kernel.statements[0], points)
        declarations, _ = declared(list(self._declarations()), body)
        return declarations + body

    # ---- The stages of a thread ----

    def _find_points(self) -> tuple[list[Node], list[Expression]]:
        """And the point of each column in the turn at hand."""
        kernel, count = self._kernel, self._turns.most
        if isinstance(kernel, Generic):
            points = _ITEM.points(kernel)
            for column in kernel.table_columns:
                points[column] = _read(points[column])
        else:
            points = _affine(kernel.statements[0])
        names = [Name(f"point_{column}") for column in range(len(points))]
        if not self._by_rows:
            finding: list[Node] = []
            for column in kernel.table_columns if isinstance(kernel, Generic) else ():
                finding.append(Declare("const ptrdiff_t", names[column], points[column]))
                points[column] = names[column]
            return finding, points
        kept: list[Expression] = [Element(name, _TURN) for name in names]
        one_turn: list[Node] = [Assign([k], found) for k, found in zip(kept, points, strict=True)]
        counters = list(self._counters(plus(_FIRST_ROW, times(_ROW_STEP, _TURN))))
        loop = Turns(_TURN, count, (), declared(counters, one_turn)[0] + one_turn)
        return [*(Declare("ptrdiff_t", name, length=count) for name in names), loop], kept

    def _work(self, statement: Statement, points: Sequence[Expression]) -> list[Node]:
        form, layout = statement.form, self._kernel.layout
        if statement.span == 1 and not self._turns.widens:
            return self._load_then_store(form, points)
        target = self._element(self._arrays.target, points[0])
        source = self._element(self._arrays.read_by(in_place=False), points[1])
        move = Call("HALOGEN_MOVE_WIDE", [_TURN, self._turns.most, *self._limit, target, source])
        if statement.span > 1 or layout.width.constant % wide_span(form, layout) == 0:
            return [Evaluate(move)]
        is_narrow = equals(_ITEM.member("span"), 1)
        return [If(is_narrow, self._load_then_store(form, points), [Evaluate(move)])]

    def _load_then_store(self, form: Form, points: Sequence[Expression]) -> list[Node]:
        statements, count = self._statements, self._turns.most
        if count == 1:
            return statements.assignment(form, points, in_vectors=True)
        arrays: list[Node] = []
        loads: list[Node] = []
        held: dict[tuple[Operand, Expression], Expression] = {}
        for number, term in enumerate(form.terms):
            operand, at = self._arrays.read_by(term.in_place), points[term.column]
            name = Name(f"term_{number}")
            arrays.append(Declare(statements.c_type_of(operand), name, Braces([0]), length=count))
            loads.append(Assign([Element(name, _TURN)], self._value(operand, at)))
            held[operand, _column(term.column)] = Element(name, _TURN)
        marks = [point if k in form.flags else _column(k) for k, point in enumerate(points)]
        targets = [self._element(self._arrays.target, points[column]) for column in form.targets]
        from_held = replace(statements, element=lambda operand, at: held[operand, at])
        stores = from_held.fold(targets, form, marks, in_vectors=True)
        return arrays + [Turns(_TURN, count, self._limit, part) for part in (loads, stores) if part]

    # ---- Places ----

    def _value(self, operand: Operand, at: Expression) -> Expression:
        element = self._element(operand, at)
        return element if operand == self._arrays.target else _read(element)

    def _element(self, operand: Operand, at: Expression) -> Expression:
        if operand == self._stash:
            c_type = Name(self._statements.c_type)
            layer = plus(Member(_AT, "layer"), self._layer_turn)
            return Call("HALOGEN_STASHED", [c_type, Element(operand.name, at), layer, _FIRST_VALUE])
        if not operand.is_blocked:
            index = self._arrays.values(at)
        elif self._has_far_points:
            index = in_blocks(at, _FIRST_VALUE)
        else:
            index = Call("halogen_in_blocks", [BLOCKS, _LAYOUT, at, _FIRST_VALUE])
        return Element(operand.name, plus(index, times(self._layer(operand), self._layer_turn)))

    def _layer(self, operand: Operand) -> Expression:
        """The values in a layer. An item's points include the padding of blocks."""
        side = 0 if operand == self._arrays.target else 1
        blocks = self._kernel.layout.blocks
        if operand.is_blocked and blocks and blocks.nproma.extents:
            return self._arrays.values(_ITEM.member(SIZES[side].text))
        return self._arrays.values(layer_sizes(self._kernel)[side])

    def _declarations(self) -> Iterator[Declare]:
        kernel, arrays, type_of = self._kernel, self._arrays, self._statements.c_type_of
        yield from self._extents()
        yield from self._place()
        if isinstance(kernel, Generic):
            index = f"const {spelling.table_type(kernel.index_bits)}"
            yield _pointer(index, POINTS, _ITEM.member("table"), 0)
        target = arrays.target
        yield _pointer(type_of(target), target.name, _TO, self._offset(target))
        if self._stash:
            yield _pointer("const halogen_stashed", self._stash.name, _FROM, 0)
        elif source := arrays.source:
            yield _pointer(f"const {type_of(source)}", source.name, _FROM, self._offset(source))
        yield list_declaration(_ITEM)
        yield Declare(self._statements.c_type, VALUE)
        yield self._statements.fill_declaration(Member(Member(_LAYOUT, "values"), "fill"))

    def _extents(self) -> Iterator[Declare]:
        layout = self._kernel.layout
        fetched = Call("halogen_layout_of", [_ITEM.holder])
        yield Declare("const halogen_device_layout", _LAYOUT, fetched)
        width = self._spanned(_ITEM.member("units"))
        yield Declare(
            "const ptrdiff_t", WIDTH, width if layout.width.extents else layout.width.constant
        )
        for size in SIZES:
            yield Declare("const ptrdiff_t", size, _ITEM.member(size.text))
        if blocks := layout.blocks:
            values = Member(_LAYOUT, "values")
            sizes = [
                Cast("size_t", Member(values, name)) if product.extents else product.constant
                for name, product in (("nproma", blocks.nproma), ("inner", blocks.inner))
            ]
            yield Declare("const halogen_blocks", BLOCKS, Braces([*sizes, Cast("size_t", WIDTH)]))

    def _spanned(self, units: Expression) -> Expression:
        return times(units, _ITEM.member("span")) if self._turns.widens else units

    def _place(self) -> Iterator[Declare]:
        """Of the thread's first turn."""
        yield Declare("const uint32_t", _FIRST_VALUE, self._spanned(Member(_AT, "unit")))
        if self._by_rows:
            first_row = Call("halogen_first_row", [_AT, self._turns.most])
            yield Declare("const uint32_t", _FIRST_ROW, first_row)
            left = Binary(_ITEM.member("rows"), Operator.MINUS, _FIRST_ROW)
        else:
            yield from self._counters(Member(_AT, "row"))
            left = Binary(_ITEM.member("layers"), Operator.MINUS, Member(_AT, "layer"))
        yield Declare("const uint32_t", _LEFT, left)

    def _offset(self, operand: Operand) -> Expression:
        """From the start of an array to this thread's first layer, and its value."""
        layout = self._kernel.layout
        layer = 0 if layout.layers.is_one else Cast("ptrdiff_t", Member(_AT, "layer"))
        value = 0 if layout.width.is_one or operand.is_blocked else _FIRST_VALUE
        return plus(times(self._layer(operand), layer), value)

    def _counters(self, row: Expression) -> Iterator[Declare]:
        """The divisors are constants, which compile to multiplications."""
        inner = () if isinstance(self._kernel, Generic) else self._kernel.loops[0].counts[::-1]
        if len(inner) < 2:
            yield Declare("const ptrdiff_t", ROW, row)
            return
        if self._by_rows:
            row = Cast("uint32_t", row)
        for depth, (counter, count) in enumerate(zip(COUNTERS, inner, strict=False)):
            value = row
            if depth:
                value = Binary(value, Operator.DIVIDED, Unsigned(math.prod(inner[:depth])))
            if depth < len(inner) - 1:
                value = Binary(value, Operator.MODULO, Unsigned(count))
            yield Declare("const ptrdiff_t", counter, value)


def _affine(statement: Statement) -> list[Expression]:
    return [point(index, []) for index in statement.indices]


def _column(number: int) -> Expression:
    """Stands for a point whose term is already loaded."""
    return Name(f"column {number}")


def _read(element: Expression) -> Expression:
    return Call("HALOGEN_READ", [element])


def _pointer(c_type: str, name: Name, address: Expression, offset: Expression) -> Declare:
    return Declare(
        c_type, name, Call("HALOGEN_FROM", [Name(c_type), address, offset]), pointer=True
    )
