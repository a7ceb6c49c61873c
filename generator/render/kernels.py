"""The body of a host kernel, as a tree."""

from collections.abc import Iterable, Iterator, Sequence

from ..model import Op, ValueType
from ..plan.ir import MOVE, Form, Generic, Loop, Specialised, Statement, Table, Walk
from . import spelling
from .arrays import (
    COUNTERS,
    POINTS,
    ROW,
    WIDTH,
    Arrays,
    Operand,
    StepMembers,
    in_blocks,
    layer_sizes,
    point,
    table_row,
)
from .statements import VALUE, Statements, list_declaration
from .tree import (
    Assign,
    Call,
    Cast,
    Declare,
    Element,
    Evaluate,
    Expression,
    For,
    If,
    Member,
    Name,
    Node,
    Prefix,
    TunedFor,
    Unary,
    address,
    declared,
    equals,
    plus,
    times,
)

_TO, _FROM, _WORK = map(Name, ("to", "from", "work"))
_PART, _RUN, _LANE = map(Name, ("part", "run", "v"))
_STEP = StepMembers(Name("step"), by_pointer=False)


def host_body(kernel: Specialised | Generic, op: Op) -> list[Node]:
    return _Kernel(kernel, op).body()


def patch_types(kernels: Iterable[Specialised | Generic]) -> list[ValueType]:
    """Those for which the kernels call the functions of templates/patches.c.j2."""
    callers = (k for k in kernels if isinstance(k, Generic) and k.walk is Walk.PATCHES)
    return list(dict.fromkeys(kernel.layout.type for kernel in callers))


class _Kernel:
    def __init__(self, kernel: Specialised | Generic, op: Op) -> None:
        self._kernel = kernel
        self._arrays = Arrays.of(kernel)
        self._wide = kernel.layout.is_wide
        self._statements = Statements(self._arrays, op, self._element)

    def body(self) -> list[Node]:
        kernel, arrays = self._kernel, self._arrays
        if isinstance(kernel, Generic):
            body = self._generic(kernel)
        elif kernel.bounds:
            body = self._sweep(kernel.loops, kernel.bounds)
        else:
            body = [node for loop in kernel.loops for node in self._loop(loop)]
        if not kernel.layout.layers.is_one:
            ends = zip((arrays.target, arrays.source), layer_sizes(kernel), strict=True)
            advances = [(end.name, arrays.layer_values(end, size)) for end, size in ends if end]
            body = [For(Name("layer"), _of_work("layers"), body, advances=advances)]
        declarations, used = declared(list(self._declarations()), body)
        unused = [Evaluate(Cast("void", name)) for name in (_WORK, _FROM) if name not in used]
        return [*declarations, *unused, *body]

    def _declarations(self) -> Iterator[Declare]:
        kernel, arrays, type_of = self._kernel, self._arrays, self._statements.c_type_of
        yield Declare(type_of(arrays.target), arrays.target.name, _TO, pointer=True)
        if arrays.source:
            yield Declare(
                f"const {type_of(arrays.source)}", arrays.source.name, _FROM, pointer=True
            )
        yield from arrays.declarations(_WORK)
        yield Declare("const halogen_part", _PART, _of_work("part"))
        yield Declare(self._statements.c_type, VALUE)
        yield self._statements.fill_declaration(Member(_of_work("layout"), "fill", by_pointer=True))
        if isinstance(kernel, Generic):
            # A copy, so that the compiler need not read it again after each store.
            step = Unary(Prefix.CONTENTS, _of_work("step"))
            yield Declare("const halogen_step", _STEP.holder, step)
            table, index = _STEP.member("table"), spelling.table_type(kernel.index_bits)
            yield Declare(f"const {index}", POINTS, table, pointer=True)

    def _element(self, operand: Operand, at: Expression) -> Expression:
        if operand.is_blocked:
            return Element(operand.name, in_blocks(at, _LANE))
        return Element(operand.name, plus(self._arrays.values(at), _LANE) if self._wide else at)

    def _each_value(self, body: list[Node]) -> list[Node]:
        return [For(_LANE, WIDTH, body)] if self._wide else body

    def _statement(
        self, form: Form, points: Sequence[Expression], in_vectors: bool = False
    ) -> list[Node]:
        if form == MOVE and self._wide and not self._arrays.has_blocks:
            return self._move(points[0], points[1], 1)
        return self._each_value(self._statements.assignment(form, points, self._wide or in_vectors))

    def _move(
        self, to: Expression, from_: Expression, count: Expression, shared: bool = False
    ) -> list[Node]:
        """Of `count` consecutive points."""
        arrays = self._arrays
        if arrays.has_blocks:
            offset = Name("p")
            body = self._statement(MOVE, [plus(to, offset), plus(from_, offset)])
            return [_for(offset, count, body, shared=shared)]
        arguments = [
            address(arrays.target.name, arrays.values(to)),
            address(arrays.read_by(in_place=False).name, arrays.values(from_)),
        ]
        length = arrays.values(count)
        if arrays.conversion:
            cuts = [Call("halogen_cut", [length, Member(_PART, end)]) for end in ("begin", "end")]
            arguments += cuts if shared else [0, length]
            return [Evaluate(Call(f"{arrays.conversion}_run", arguments))]
        arguments.append(times(length, Call("sizeof", [Name(self._statements.c_type)])))
        if shared:
            return [Evaluate(Call("halogen_move_part", [*arguments, _PART]))]
        return [Evaluate(Call("halogen_move", arguments))]

    def _generic(self, kernel: Generic) -> list[Node]:
        rows, has_table = _STEP.member("rows"), bool(kernel.table_columns)
        if kernel.walk is Walk.PATCHES:
            sums = f"halogen_add_patches_{kernel.layout.type.value}"
            return [Evaluate(Call(sums, [self._arrays.target.name, _WORK]))]
        if kernel.walk is Walk.LISTS:
            fold = self._each_value(self._statements.fold_list(kernel, _STEP))
            return [_for(ROW, rows, [list_declaration(_STEP), *fold], shared=True)]
        if kernel.statement.form == MOVE and not has_table:
            return self._move(_STEP.first(0), _STEP.first(1), rows, shared=True)
        points = _STEP.points(kernel)
        body = self._statement(kernel.statement.form, points, in_vectors=not has_table)
        body += self._look_ahead(kernel, points)
        return [_for(ROW, rows, body, scalar=has_table and not self._wide, shared=True)]

    def _look_ahead(self, kernel: Generic, points: Sequence[Expression]) -> Iterator[Node]:
        """Asks for the points of a later move."""
        for column in kernel.prefetched:
            ahead = Call("halogen_ahead", [_STEP.holder, layer_sizes(kernel)[column]])
            yield self._prefetch(column in MOVE.targets, points[column], ahead, 1)

    def _prefetch(
        self, in_target: bool, at: Expression, ahead: Expression, span: Expression
    ) -> Node:
        value = Element(self._arrays.read_by(in_target).name, at)
        return Evaluate(Call("HALOGEN_PREFETCH", [value, ahead, span]))

    def _loop(self, loop: Loop) -> list[Node]:
        row = table_row(loop.table, ROW) if loop.table else []
        scattered = loop.is_scattered
        body = [
            node
            for statement in loop.statements
            for node in self._in_loop(loop, statement, row, bool(loop.counts) and not scattered)
        ]
        body += [
            self._prefetch(ask.in_target, point(ask.index, row), ask.ahead, ask.span)
            for ask in loop.prefetches
        ]
        body = _nest(body, loop.counts, scattered and not self._wide, shared=loop.shared_axis)
        is_left_whole = self._kernel.by_point and loop.shared_axis is None and loop.statements
        return [If(equals(Member(_PART, "begin"), 0), body)] if is_left_whole else body

    def _in_loop(
        self, loop: Loop, statement: Statement, row: Sequence[Expression], in_vectors: bool
    ) -> list[Node]:
        points = [point(index, row) for index in statement.indices]
        shares_moves = loop.shared_axis == len(loop.counts)
        if statement.span > 1 or shares_moves:
            return self._move(points[0], points[1], statement.span, shares_moves)
        return self._statement(statement.form, points, in_vectors)

    def _sweep(self, loops: tuple[Loop, ...], bounds: Table) -> list[Node]:
        block, first, end, row = map(Name, ("block", "first", "end", "row"))
        c_type = f"const {spelling.table_type(bounds.index_bits)}"
        body: list[Node] = [
            Declare(c_type, name, Unary(Prefix.ADDRESS, table_row(bounds, at)[0]), pointer=True)
            for name, at in ((first, block), (end, plus(block, 1)))
        ]
        body += [
            For(row, Element(end, number), self._box(loop, row), start=Element(first, number))
            for number, loop in enumerate(loops)
        ]
        return [_for(block, len(bounds.points) - 1, body, shared=self._kernel.by_point)]

    def _box(self, loop: Loop, row: Name) -> list[Node]:
        """One row of a sweep's table."""
        assert loop.table
        (statement,) = loop.statements
        starts = {Name(f"p{k}"): start for k, start in enumerate(table_row(loop.table, row))}
        points = [point(index, list(starts)) for index in statement.indices]
        if loop.staged:
            body = self._staged_run(statement.form, points, loop.counts[-1])
            body = _nest(body, loop.counts[:-1], scalar=True, counters=COUNTERS[1:])
        else:
            body = self._statement(statement.form, points, loop.is_contiguous)
            body = _nest(body, loop.counts, scalar=not (self._wide or loop.is_contiguous))
        return [*(Declare("const ptrdiff_t", name, at) for name, at in starts.items()), *body]

    def _staged_run(self, form: Form, points: Sequence[Expression], count: int) -> list[Node]:
        """With all loads before the stores the compiler can use vectors, though it cannot tell
        that the points are all different."""
        staged = Element(_RUN, ROW)
        targets = (self._element(self._arrays.target, points[column]) for column in form.targets)
        return [
            Declare(self._statements.c_type, _RUN, length=count),
            For(ROW, count, self._statements.fold([staged], form, points, in_vectors=True)),
            *(For(ROW, count, [Assign([target], staged)]) for target in targets),
        ]


def _of_work(name: str) -> Expression:
    return Member(_WORK, name, by_pointer=True)


def _for(
    counter: Name, end: Expression, body: list[Node], scalar: bool = False, shared: bool = False
) -> Node:
    if scalar or shared:
        return TunedFor(counter, end, body, scalar, _PART if shared else None)
    return For(counter, end, body)


def _nest(
    body: list[Node],
    counts: tuple[int, ...],
    scalar: bool,
    counters: tuple[Name, ...] = COUNTERS,
    shared: int | None = None,
) -> list[Node]:
    """`scalar` applies to the innermost loop, and `shared` is an index into `counts`."""
    for counter, axis in zip(counters, reversed(range(len(counts))), strict=False):
        body = [
            _for(counter, counts[axis], body, scalar and counter == counters[0], axis == shared)
        ]
    return body
