"""What a statement computes for one value of its points, on the host or on a device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model import Op
from ..plan.ir import Form, Generic, Role, Term
from ..plan.value_types import TRAITS
from . import spelling
from .arrays import POINTS, ROW, Arrays, Operand, StepMembers
from .tree import (
    Assign,
    Binary,
    Braces,
    Call,
    Cast,
    Choice,
    Declare,
    Element,
    Expression,
    For,
    If,
    Member,
    Name,
    Node,
    Operator,
    Prefix,
    Unary,
    address,
    equals,
    plus,
    times,
)

VALUE, FILL = Name("value"), Name("fill")
_LIST, _NEXT, _TURN, _NEGATED = map(Name, ("list", "next", "k", "HALOGEN_NEGATED"))
_PARTIAL, _BRACKETED = map(Name, ("partial", "HALOGEN_BRACKETED"))
_OPERATORS = {Op.ADD: Operator.PLUS, Op.MUL: Operator.TIMES}


@dataclass(frozen=True)
class Statements:
    arrays: Arrays
    op: Op
    element: Callable[[Operand, Expression], Expression]  # the value at hand of an array's point
    as_bits: bool = False  # floats are held as unsigned integers

    @property
    def c_type(self) -> str:
        value_type = self.arrays.layout.type
        return spelling.bits_type(value_type) if self.as_bits else spelling.c_type(value_type)

    def c_type_of(self, operand: Operand) -> str:
        return "uint32_t" if operand.is_narrow else self.c_type

    def fill_declaration(self, bits: Expression) -> Declare:
        """Its bits reach the field unchanged under any flags."""
        unsigned = spelling.bits_type(self.arrays.layout.type)
        union = f"const union {{ {unsigned} bits; {self.c_type} value; }}"
        return Declare(union, FILL, Braces([Cast(unsigned, bits)]))

    def assignment(self, form: Form, points: Sequence[Expression], in_vectors: bool) -> list[Node]:
        targets = [self.element(self.arrays.target, points[column]) for column in form.targets]
        return self.fold(targets, form, points, in_vectors)

    def fold(
        self, targets: list[Expression], form: Form, points: Sequence[Expression], in_vectors: bool
    ) -> list[Node]:
        terms: list[Expression] = []
        for term in form.terms:
            value = self._term(term, points)
            terms.append(self._combine(terms.pop(), value) if term.bracketed else value)
        if form.fills:
            return [Assign(targets, Member(FILL, "value"))]
        if len(terms) < 2:
            return [Assign(targets, terms[0] if terms else 0)]
        is_short = len(targets) == 1 or all(isinstance(point, int | Name) for point in points)
        if len(form.terms) == 2 and is_short and not (form.flags or self.arrays.layout.is_wide):
            return [Assign(targets, self._canonical(self._combine(*terms), in_vectors))]
        return [
            Assign([VALUE], terms[0]),
            *(Assign([VALUE], self._combine(VALUE, term)) for term in terms[1:]),
            *self._make_canonical(in_vectors),
            *(Assign([target], VALUE) for target in targets),
        ]

    def fold_list(self, kernel: Generic, step: StepMembers) -> list[Node]:
        """Folds the list that `list_declaration` names, whose length is known at run time."""
        length, first = step.first(1), step.first(0)
        if kernel.role is Role.FOLD:
            return self._fold_partials(length, own_turn=first)

        def term(turn: Expression) -> Expression:
            point = Element(_LIST, turn)
            if not kernel.statement.form.flags:
                return self._read(point, in_place=kernel.role is Role.HTOH)
            negated = self._negated(self._read(Binary(point, Operator.MINUS, _NEGATED), False))
            is_negated = Binary(point, Operator.BIT_AND, _NEGATED)
            return Choice(is_negated, negated, self._read(point, False))

        def store(point: Expression) -> Node:
            return Assign([self.element(self.arrays.target, point)], VALUE)

        one_turn: list[Node] = [
            Declare(f"const {self.c_type}", _NEXT, term(_TURN)),
            Assign([VALUE], self._combine(VALUE, _NEXT)),
        ]
        fold = [
            Assign([VALUE], term(0)),
            For(_TURN, length, one_turn, start=1),
            *self._make_canonical(in_vectors=False),
        ]
        if kernel.role is Role.HTOH:
            return [*fold, For(_TURN, length, [store(Element(_LIST, _TURN))])]
        return [*fold, store(plus(first, ROW))]

    def _fold_partials(self, length: Expression, own_turn: Expression) -> list[Node]:
        """A domain's partial result is one term, or several in brackets."""

        def point(turn: Expression) -> Expression:
            return Binary(Element(_LIST, turn), Operator.MODULO, _BRACKETED)

        def term(turn: Expression) -> Expression:
            old, stashed = self._read(point(turn), True), self._read(point(turn), False)
            return Choice(equals(turn, own_turn), old, stashed)

        def goes_on(turn: Expression) -> Expression:
            return Binary(Element(_LIST, turn), Operator.BIT_AND, _BRACKETED)

        follows = goes_on(Binary(_TURN, Operator.MINUS, 1))
        one_turn: list[Node] = [
            Declare(f"const {self.c_type}", _NEXT, term(_TURN)),
            Assign([_PARTIAL], Choice(follows, self._combine(_PARTIAL, _NEXT), _NEXT)),
            If(equals(goes_on(_TURN), 0), [Assign([VALUE], self._combine(VALUE, _PARTIAL))]),
        ]
        return [
            Assign([VALUE], term(0)),
            Declare(self.c_type, _PARTIAL, VALUE),
            For(_TURN, length, one_turn, start=1),
            *self._make_canonical(in_vectors=False),
            Assign([self.element(self.arrays.target, point(own_turn))], VALUE),
        ]

    @property
    def _is_float(self) -> bool:
        return TRAITS[self.arrays.layout.type].is_float and not self.as_bits

    def _helper(self, name: str, *arguments: Expression) -> Expression:
        return Call(f"halogen_{name}_{self.arrays.layout.type.value}", arguments)

    def _read(self, point: Expression, in_place: bool) -> Expression:
        return self.element(self.arrays.read_by(in_place), point)

    def _negated(self, value: Expression) -> Expression:
        return Unary(Prefix.MINUS, value) if self._is_float else self._helper("negate", value)

    def _term(self, term: Term, points: Sequence[Expression]) -> Expression:
        value = self._read(points[term.column], term.in_place)
        if convert := self.arrays.conversion:
            value = Call(convert + "_bits" * self.as_bits, [value])
        if term.flag is not None:
            return Choice(points[term.flag], self._negated(value), value)
        return self._negated(value) if term.negated else value

    def _combine(self, left: Expression, right: Expression) -> Expression:
        if self._is_float and self.op in _OPERATORS:
            return Binary(left, _OPERATORS[self.op], right)
        return self._helper(self.op.value, left, right)

    def _canonical(self, value: Expression, in_vectors: bool) -> Expression:
        helper = "canonical_lane" if in_vectors else "canonical"
        return self._helper(helper, value) if self._is_float else value

    def _make_canonical(self, in_vectors: bool) -> list[Node]:
        return [Assign([VALUE], self._canonical(VALUE, in_vectors))] if self._is_float else []


def list_declaration(step: StepMembers) -> Declare:
    """Row `ROW` of a table of lists."""
    start = address(POINTS, times(step.first(1), ROW))
    return Declare("const uint32_t", _LIST, start, pointer=True)
