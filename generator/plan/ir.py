"""What the planner produces."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Exchange, Extent, Member, Points, ValueType


class Unroll(Enum):
    AUTO = "auto"
    FULL = "full"
    NONE = "none"


class Array(Enum):
    """What a kernel reads or writes."""

    FIELD = "field"
    BUFFER = "buffer"  # of a message
    SCRATCH = "scratch"  # of a reduction, for each field and domain
    WATCHED = "watched"  # HALOGEN_DEBUG's copy of the sources


class Role(Enum):
    """As `halogen_role`."""

    HTOB = "pack"
    HTOH = "copy"
    HTOS = "gather"
    STOH = "scatter"
    ZTOH = "clear"
    BTOH = "unpack"
    BTOS = "stash"
    FOLD = "fold"
    HTOW = "watch"

    @property
    def writes(self) -> Array:
        return _ARRAYS[self][0]

    @property
    def reads(self) -> Array | None:
        return _ARRAYS[self][1]


_ARRAYS = {
    Role.HTOB: (Array.BUFFER, Array.FIELD),
    Role.HTOH: (Array.FIELD, Array.FIELD),
    Role.HTOS: (Array.SCRATCH, Array.FIELD),
    Role.STOH: (Array.FIELD, Array.SCRATCH),
    Role.ZTOH: (Array.FIELD, None),
    Role.BTOH: (Array.FIELD, Array.BUFFER),
    Role.BTOS: (Array.SCRATCH, Array.BUFFER),
    Role.FOLD: (Array.FIELD, Array.SCRATCH),
    Role.HTOW: (Array.WATCHED, Array.FIELD),
}


def digest(parts: Iterable[NDArray[Any] | str]) -> int:
    """64 bits that are the same on every machine."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else np.asarray(part, "<i8").tobytes()
        hasher.update(len(data).to_bytes(8, "little"))
        hasher.update(data)
    return int.from_bytes(hasher.digest()[:8], "little")


@dataclass(frozen=True)
class Product:
    """A constant times some run-time extents."""

    constant: int = 1
    extents: tuple[str, ...] = ()

    def times(self, extent: Extent) -> "Product":
        if isinstance(extent, str):
            return Product(self.constant, (*self.extents, extent))
        return Product(self.constant * extent, self.extents)

    @property
    def is_one(self) -> bool:
        return self.constant == 1 and not self.extents


@dataclass(frozen=True)
class Blocks:
    """A layer of a field is `array[blocks][width / inner][nproma][inner]`."""

    nproma: Product
    inner: Product


@dataclass(frozen=True)
class Layout:
    """Every memory order is `array[layers][points][width]`. Blocks only move values within a layer
    of a field, so plans deal in plain points and leave the rest to the spelling."""

    type: ValueType  # a `kernel_type`
    width: Product
    layers: Product
    blocks: Blocks | None = None
    is_sized_at_call: bool = False  # so not even a specialised kernel knows the points in a layer
    wire_float32: bool = False  # its moves round, and its buffers hold float32

    @property
    def is_wide(self) -> bool:
        """True if a statement is a loop over its point's values."""
        return not self.width.is_one or self.blocks is not None


class Term(NamedTuple):
    column: int
    negated: bool = False
    in_place: bool = False  # read from the array that is written
    flag: int | None = None  # a column that is 1 in the rows where the term is negated
    bracketed: bool = False  # with the term before it, so the two are combined first


class Form(NamedTuple):
    """A statement whose points are the columns of a row: the terms, folded from the left, go to
    each target. With no terms, the targets become zero, or the field's fill."""

    targets: tuple[int, ...]
    terms: tuple[Term, ...]
    fills: bool = False

    def columns(self, in_target: bool) -> list[int]:
        """Those with points of the array that is written, or else of the other one."""
        read = (term.column for term in self.terms if term.in_place == in_target)
        return sorted({*read, *self.targets * in_target})

    @property
    def flags(self) -> list[int]:
        return [term.flag for term in self.terms if term.flag is not None]


MOVE = Form((0,), (Term(1),))
NEGATE = Form((0,), (Term(1, negated=True),))
CLEAR = Form((0,), ())
FILL = Form((0,), (), fills=True)


@dataclass(frozen=True, eq=False)
class Batch:
    """One statement for each row of `points`. The rows may run in any order."""

    form: Form
    points: Points

    @classmethod
    def of(cls, form: Form, *columns: Points) -> "Batch":
        return cls(form, np.column_stack(columns))


@dataclass(frozen=True, eq=False)
class Job:
    """The work of one role on one link, between arrays with these numbers of points."""

    role: Role
    batches: tuple[Batch, ...]
    to_points: int
    from_points: int

    @cached_property
    def rows(self) -> int:
        return sum(len(batch.points) for batch in self.batches)

    @cached_property
    def content(self) -> int:
        return digest(part for b in self.batches for part in (repr(b.form), b.points))

    def key(self, layout: Layout) -> Hashable:
        """Equal for jobs that can share code. With one layer, the arrays' lengths don't matter."""
        sizes = None if layout.layers.is_one else (self.to_points, self.from_points)
        return (self.role, layout, sizes, self.content)


class Pair(NamedTuple):
    """The points in each domain of a field, and of its partner or else of itself again."""

    sizes: tuple[int, ...]
    partner_sizes: tuple[int, ...]
    partner_comes_first: bool  # among the exchange's fields

    def source_size(self, domain: int, swapped: bool) -> int:
        return (self.partner_sizes if swapped else self.sizes)[domain]


@dataclass(frozen=True, eq=False)
class Route:
    """What passes from one array to another: from one domain to another, for one field."""

    source: int
    target: int
    jobs: tuple[Job, ...]
    buffer_points: int = 0
    scratch_points: int = 0
    swapped: bool = False  # it reads the array of the field's partner


class Use(NamedTuple):
    """Who needs a kernel, a table or a shape, for its name and its comment."""

    fields: tuple[str, ...]
    patterns: tuple[str, ...]
    source: str  # of the first link
    target: str
    links: int
    partner: str = ""  # the field that it reads, if that is another


class Row(Enum):
    """What a row of a table is."""

    POINTS = "the points of a statement"
    BOX = "the first points of a box in a sweep"
    PATCH = "a `halogen_patch`"
    BOUNDS = "where a block of a sweep starts in each of its other tables"


class Purpose(NamedTuple):
    """What a table was made for."""

    role: Role
    use: Use
    row: Row
    form: Form
    columns: tuple[int, ...]  # of the form


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    points: Points  # rows by columns
    purpose: Purpose

    @cached_property
    def index_bits(self) -> int:
        """The narrowest type that holds the points."""
        largest = int(self.points.max(initial=0))
        return 16 if largest < 2**16 else 32 if largest < 2**32 else 64


@dataclass(frozen=True)
class Affine:
    start: int
    strides: tuple[int, ...] = ()  # one for each loop of the nest


@dataclass(frozen=True)
class Lookup:
    column: int  # of the loop's table
    strides: tuple[int, ...] = ()  # in a sweep, where the table has the starts of boxes


@dataclass(frozen=True)
class Counting:
    slot: int  # the row number plus the step's `first[slot]`


Index = Affine | Lookup | Counting


@dataclass(frozen=True)
class Statement:
    form: Form
    indices: tuple[Index, ...]  # by column
    span: int = 1  # consecutive points that move at once


@dataclass(frozen=True)
class Prefetch:
    """Asks for `span` points, starting `ahead` points after the index."""

    in_target: bool
    index: Affine
    span: int
    ahead: int


@dataclass(frozen=True)
class Loop:
    """A nest around some statements. With no counts it is straight-line code."""

    counts: tuple[int, ...]  # outermost first
    statements: tuple[Statement, ...]
    table: Table | None = None
    prefetches: tuple[Prefetch, ...] = ()
    # What threads divide: an index into `counts`, or its length for the moves inside the nest.
    shared_axis: int | None = None
    staged: bool = False  # the innermost loop does all its loads before its stores

    @property
    def is_contiguous(self) -> bool:
        """True if its innermost iterations take consecutive points of every column."""
        return all(
            not isinstance(index, Counting) and index.strides[-1:] == (1,)
            for statement in self.statements
            for index in statement.indices
        )

    @property
    def is_scattered(self) -> bool:
        """True if a vector of its innermost iterations would need a gather or a scatter."""
        return all(statement.span == 1 for statement in self.statements) and any(
            not isinstance(index, Affine) or any(abs(s) > 4 for s in index.strides[-1:])
            for statement in self.statements
            for index in statement.indices
        )


@dataclass(frozen=True, eq=False)
class Specialised:
    """A kernel with its points built in.

    With `bounds` it is a sweep: the loops take turns, block by block, and each runs its nest for
    the rows of its table from `bounds[block][loop]` up to `bounds[block + 1][loop]`.
    """

    name: str
    role: Role
    layout: Layout
    use: Use
    rows: int
    loops: tuple[Loop, ...]
    to_points: int
    from_points: int
    bounds: Table | None = None
    by_point: bool = False  # threads can divide its loops, and not only its layers

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for loop in self.loops for statement in loop.statements)


class Walk(Enum):
    """What a row of a generic kernel's table is."""

    ROWS = "the points of a statement"
    LISTS = "a list of terms"
    PATCHES = "a `halogen_patch`"


@dataclass(frozen=True, eq=False)
class Generic:
    """A kernel that takes its points from the step."""

    name: str
    role: Role
    layout: Layout
    statement: Statement
    index_bits: int
    walk: Walk = Walk.ROWS
    prefetched: tuple[int, ...] = ()  # the columns whose points it asks for in the next layer

    @property
    def by_point(self) -> bool:
        return True

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement,)

    @property
    def table_columns(self) -> tuple[int, ...]:
        """The columns of the statement that the table has."""
        indices = enumerate(self.statement.indices)
        return tuple(column for column, index in indices if isinstance(index, Lookup))


@dataclass(frozen=True, eq=False)
class Step:
    kernel: Specialised | Generic
    rows: int = 0
    table: Table | None = None
    first: tuple[int, ...] = ()
    to_points: int = 0
    from_points: int = 0


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    use: Use
    field: int
    source_field: int
    buffer_points: int
    scratch_points: int
    steps: tuple[Step, ...]
    jobs: tuple[Job, ...]  # from which device code is planned
    job_uses: tuple[Use, ...]

    @property
    def to_is_run(self) -> bool:
        return self._is_run(Role.BTOH)

    @property
    def from_is_run(self) -> bool:
        return self._is_run(Role.HTOB)

    @property
    def to_reach(self) -> int:
        return self._reach(written=True)

    @property
    def from_reach(self) -> int:
        return self._reach(written=False)

    def _is_run(self, role: Role) -> bool:
        """Whether its pack or unpack moves consecutive points of the field, unchanged."""
        return any(
            [batch.form for batch in job.batches] == [MOVE]
            and (np.diff(job.batches[0].points, axis=0) == 1).all()
            for job in self.jobs
            if job.role is role
        )

    def _reach(self, written: bool) -> int:
        """1 + the highest point that it touches in the field that it writes, or that it reads."""
        highest = -1
        for job in self.jobs:
            if (job.role.writes if written else job.role.reads) is not Array.FIELD:
                continue
            for batch in job.batches:
                columns = batch.form.columns(in_target=written)
                highest = max(highest, int(batch.points[:, columns].max(initial=-1)))
        return highest + 1


class PlannedLink(NamedTuple):
    source: int
    target: int
    shape: Shape


@dataclass(frozen=True, eq=False)
class Packed:
    """As `halogen_packed`."""

    name: str
    links: Points
    text: str
    sizes: tuple[int, ...]  # none for unreached points


class Recipe(NamedTuple):
    """How a member runs on transfers that the runtime plans."""

    member: Member
    digest: int
    kernels: Mapping[str, Generic]  # by kind
    packed: Packed | None = None
    # These are as in `halogen_member`.
    partner: int = 0
    unreached: Packed | None = None
    spread: int = 1
    interleaves: bool = False


@dataclass(frozen=True, eq=False)
class ExchangePlan:
    exchange: Exchange
    signature: int
    layouts: tuple[Layout, ...]  # by member
    skipped_layers: Mapping[int, Product]  # for members that start later than their array
    tables: Mapping[Table, int]  # with the number of loops and steps that read each
    kernels: tuple[Specialised | Generic, ...]
    shapes: tuple[Shape, ...]
    links: tuple[PlannedLink, ...]
    recipes: tuple[Recipe, ...]  # by member, if the runtime may have to plan

    @property
    def packed(self) -> list[Packed]:
        """If there are any, the shapes have no steps, and are not part of the output."""
        return list(dict.fromkeys(recipe.packed for recipe in self.recipes if recipe.packed))

    @property
    def unreached(self) -> list[Packed]:
        return list(dict.fromkeys(one.unreached for one in self.recipes if one.unreached))
