"""A kernel's two arrays, and where the values of a point lie in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..plan.ir import (
    Affine,
    Array,
    Counting,
    Generic,
    Index,
    Layout,
    Product,
    Specialised,
    Table,
)
from .tree import (
    Binary,
    Braces,
    Call,
    Cast,
    Declare,
    Element,
    Expression,
    Member,
    Name,
    Operator,
    plus,
    times,
)

COUNTERS = tuple(map(Name, "ijkl"))  # innermost first
ROW = COUNTERS[0]  # of a table
POINTS, WIDTH, BLOCKS = Name("points"), Name("width"), Name("blocks")
SIZES = Name("to_points"), Name("from_points")


class Operand(NamedTuple):
    name: Name
    is_blocked: bool
    is_narrow: bool  # it holds the bits of float32 values, in place of the field's float64


@dataclass(frozen=True)
class Arrays:
    layout: Layout
    target: Operand
    source: Operand | None  # None if the kernel works in place

    @classmethod
    def of(cls, kernel: Specialised | Generic) -> "Arrays":
        def operand(array: Array, name: str = "") -> Operand:
            is_blocked = array is Array.FIELD and kernel.layout.blocks is not None
            is_narrow = array is Array.BUFFER and kernel.layout.wire_float32
            return Operand(Name(name or array.value), is_blocked, is_narrow)

        writes, reads = kernel.role.writes, kernel.role.reads
        if not reads or all(term.in_place for s in kernel.statements for term in s.form.terms):
            return cls(kernel.layout, operand(writes), None)
        if writes is reads:
            return cls(kernel.layout, operand(writes, "target"), operand(reads, "source"))
        return cls(kernel.layout, operand(writes), operand(reads))

    def read_by(self, in_place: bool) -> Operand:
        operand = self.target if in_place else self.source
        assert operand
        return operand

    @property
    def has_blocks(self) -> bool:
        return self.target.is_blocked or bool(self.source and self.source.is_blocked)

    @property
    def conversion(self) -> str | None:
        """The function that a move applies to each value."""
        if not self.layout.wire_float32:
            return None
        if self.target.is_narrow:
            return "halogen_narrow"
        return "halogen_widen" if self.read_by(in_place=False).is_narrow else "halogen_round"

    def values(self, points: Expression) -> Expression:
        """How many values lie in so many points."""
        return times(WIDTH, points) if self.layout.is_wide else points

    def layer_values(self, operand: Operand, points: Expression) -> Expression:
        blocks = self.layout.blocks
        if operand.is_blocked and blocks and blocks.nproma.extents:
            points = Call("halogen_padded", [BLOCKS, points])
        return self.values(points)

    def declarations(self, holder: Name) -> Iterator[Declare]:
        """Of the names that places are made of. `holder` points to the run-time values."""

        def extent(product: Product, name: str) -> Expression:
            return Member(holder, name, by_pointer=True) if product.extents else product.constant

        yield Declare("const ptrdiff_t", WIDTH, extent(self.layout.width, "width"))
        for size in SIZES:
            yield Declare("const ptrdiff_t", size, Member(holder, size.text, by_pointer=True))
        if blocks := self.layout.blocks:
            members = [extent(blocks.nproma, "nproma"), extent(blocks.inner, "inner")]
            yield Declare("const halogen_blocks", BLOCKS, Braces([*members, Cast("size_t", WIDTH)]))


def in_blocks(point: Expression, value: Expression) -> Expression:
    return Call("halogen_at", [BLOCKS, point, value])


class StepMembers(NamedTuple):
    """Where a table kernel finds its step: a copy on the host, and the item on a device."""

    holder: Name
    by_pointer: bool

    def member(self, name: str) -> Expression:
        return Member(self.holder, name, self.by_pointer)

    def first(self, slot: int) -> Expression:
        return Element(self.member("first"), slot)

    def points(self, kernel: Generic) -> list[Expression]:
        """Of the statement for row `ROW`."""
        start = times(len(kernel.table_columns), ROW)
        row = [Element(POINTS, plus(start, k)) for k in range(len(kernel.table_columns))]
        return [
            plus(self.first(index.slot), ROW) if isinstance(index, Counting) else point(index, row)
            for index in kernel.statement.indices
        ]


def layer_sizes(kernel: Specialised | Generic) -> tuple[Expression, Expression]:
    """The points in a layer of the target, and of the source."""
    if isinstance(kernel, Generic):
        return SIZES
    if not kernel.layout.is_sized_at_call:
        return kernel.to_points, kernel.from_points
    return (
        SIZES[0] if kernel.role.writes is Array.FIELD else kernel.to_points,
        SIZES[1] if kernel.role.reads is Array.FIELD else kernel.from_points,
    )


def table_row(table: Table, row: Expression) -> list[Expression]:
    whole, columns = Element(Name(table.name), row), table.points.shape[1]
    return [whole] if columns == 1 else [Element(whole, column) for column in range(columns)]


def point(index: Index, row: Sequence[Expression]) -> Expression:
    """Within the loops over `COUNTERS`, given a row of the loop's table."""
    assert not isinstance(index, Counting)
    total = index.start if isinstance(index, Affine) else row[index.column]
    for counter, stride in zip(COUNTERS[: len(index.strides)][::-1], index.strides, strict=True):
        term = times(abs(stride), counter)
        total = Binary(total, Operator.MINUS, term) if stride < 0 else plus(total, term)
    return total
