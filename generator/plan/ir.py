"""What the planner produces."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Description, Exchange, Extent, Member, Points, ValueType


class Unroll(Enum):
    AUTO = "auto"
    FULL = "full"
    NONE = "none"


class Role(Enum):
    """As `halogen_role`, which says what the letters stand for."""

    HTOB = "pack"
    HTOH = "copy"
    HTOS = "gather"
    STOH = "scatter"
    ZTOH = "clear"
    BTOH = "unpack"
    BTOS = "stash"
    FOLD = "fold"
    HTOW = "watch"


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

    type: ValueType
    width: Product
    layers: Product
    blocks: Blocks | None = None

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
    each target. With no terms, the targets become zero."""

    targets: tuple[int, ...]
    terms: tuple[Term, ...]


MOVE = Form((0,), (Term(1),))
NEGATE = Form((0,), (Term(1, negated=True),))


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


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    points: Points  # rows by columns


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

    @property
    def is_scattered(self) -> bool:
        """True if a vector of its innermost iterations would need a gather or a scatter."""
        return all(statement.span == 1 for statement in self.statements) and any(
            not isinstance(index, Affine) or any(abs(s) > 4 for s in index.strides[-1:])
            for statement in self.statements
            for index in statement.indices
        )


class Use(NamedTuple):
    """Who needs a kernel or a shape, for its name and its comment."""

    field: str
    pattern: str
    source: str
    target: str
    links: int  # how many there are like this one
    partner: str = ""  # the field that it reads, if that is another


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

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for loop in self.loops for statement in loop.statements)


class Walk(Enum):
    """What a row of a generic kernel's table is."""

    ROWS = "the points of a statement"
    RUNS = "a `halogen_run`"
    LISTS = "a list of terms"


@dataclass(frozen=True, eq=False)
class Generic:
    """A kernel that takes its points from the step."""

    name: str
    role: Role
    layout: Layout
    statement: Statement
    index_bits: int
    walk: Walk = Walk.ROWS

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement,)

    @property
    def table_columns(self) -> int:
        return sum(isinstance(index, Lookup) for index in self.statement.indices)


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

    def is_run(self, role: Role) -> bool:
        """Whether its pack or unpack moves consecutive points of the field, unchanged."""
        return any(
            [batch.form for batch in job.batches] == [MOVE]
            and (np.diff(job.batches[0].points, axis=0) == 1).all()
            for job in self.jobs
            if job.role is role
        )

    def reach(self, written: bool) -> int:
        """1 + the highest point that it touches in the field that it writes, or that it reads."""
        highest = -1
        for job in self.jobs:
            if job.role.name[-1 if written else 0] != "H" and not (
                written and job.role is Role.FOLD
            ):
                continue
            for batch in job.batches:
                terms = (t.column for t in batch.form.terms if t.in_place == written)
                columns = [*terms, *batch.form.targets * written]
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
    sizes: tuple[int, ...]


class Recipe(NamedTuple):
    """How a member runs on transfers that the runtime plans."""

    member: Member
    digest: int
    kernels: Mapping[str, Generic]  # by kind
    packed: Packed | None = None


@dataclass(frozen=True, eq=False)
class ExchangePlan:
    exchange: Exchange
    signature: int
    layouts: tuple[Layout, ...]  # by member
    tables: tuple[Table, ...]
    kernels: tuple[Specialised | Generic, ...]
    shapes: tuple[Shape, ...]
    links: tuple[PlannedLink, ...]
    recipes: tuple[Recipe, ...]  # by member, if the runtime may have to plan

    @property
    def packed(self) -> list[Packed]:
        """If there are any, the shapes have no steps, and are not part of the output."""
        return list(dict.fromkeys(recipe.packed for recipe in self.recipes if recipe.packed))


@dataclass(frozen=True, eq=False)
class Plan:
    description: Description
    signature: int
    exchanges: tuple[ExchangePlan, ...]
    unroll: Unroll


def index_bits(points: Points) -> int:
    """The narrowest table type that holds these points."""
    largest = int(points.max(initial=0))
    return 16 if largest < 2**16 else 32 if largest < 2**32 else 64
