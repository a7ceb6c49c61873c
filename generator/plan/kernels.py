"""Turns jobs into kernels: straight-line code, loops with constant bounds, or tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from ..model import Points
from .boxes import Box, find_boxes
from .ir import (
    MOVE,
    Affine,
    Batch,
    Counting,
    Form,
    Generic,
    Index,
    Job,
    Layout,
    Lookup,
    Loop,
    Role,
    Specialised,
    Statement,
    Step,
    Table,
    Unroll,
    Use,
    digest,
    index_bits,
)
from .prefetch import with_prefetches
from .sweeps import plan_sweep, suits_sweep

# A statement takes a compiler up to 2 ms, and a function or a loop as long as several statements.
_BUDGET = 4000
_KERNEL_COST = 10
_LOOP_COST = 3
_MOST_STRAIGHT = 48  # statements in a batch; where each is a loop over a point's values, see below
_MOST_STRAIGHT_WIDE = 4
_MOST_BOXES = 32
_MOST_FUSED = 4
_LONGEST_FUNCTION = 256  # statements; compile time grows faster than length
_COUNTING_SLOTS = 2  # the length of `halogen_step.first`


class Symbols:
    """The names in one generated file. Underscores let two readable names come out equal."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = set(taken)
        self._repeats: dict[str, int] = defaultdict(lambda: 1)

    def new(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._repeats[wanted] += 1
            name = f"{wanted}_{self._repeats[wanted]}"
        self._taken.add(name)
        return name


def suffix(use: Use) -> str:
    if use.source == use.target:
        return f"{use.field}_within_{use.source}"
    return f"{use.field}_{use.source}_to_{use.target}"


class KernelBuilder:
    """Builds the kernels of one exchange. Jobs that come first get the statement budget."""

    def __init__(self, unroll: Unroll, symbols: Symbols) -> None:
        self._unroll = unroll
        self._symbols = symbols
        self._budget = _BUDGET
        self._tables: dict[tuple[int, int], Table] = {}
        self._generics: dict[tuple[object, ...], Generic] = {}

    def steps(self, job: Job, layout: Layout, use: Use) -> tuple[Step, ...]:
        if self._unroll is Unroll.FULL:
            statements = [s for batch in job.batches for s in straight(batch.form, batch.points)]
            parts = chunks(statements, _LONGEST_FUNCTION)
            return tuple(self._specialised(job, layout, use, len(c), [Loop((), c)]) for c in parts)
        if self._unroll is Unroll.NONE or self._budget <= 0:
            return tuple(self._generic(job, batch, layout, use) for batch in job.batches)
        bounds = None
        if suits_sweep(job):
            loops, bounds = plan_sweep(job, layout, lambda points: self._table(points, use))
        else:
            loops = [loop for batch in job.batches for loop in self._loops(batch, layout, use)]
            loops = with_prefetches(loops, job, layout)
        self._budget -= _KERNEL_COST + sum(map(_cost, loops))
        return (self._specialised(job, layout, use, job.rows, loops, bounds),)

    def _specialised(
        self,
        job: Job,
        layout: Layout,
        use: Use,
        rows: int,
        loops: list[Loop],
        bounds: Table | None = None,
    ) -> Step:
        name = self._symbols.new(f"{_verb(job)}_{suffix(use)}")
        sizes = (job.to_points, job.from_points)
        kernel = Specialised(name, job.role, layout, use, rows, tuple(loops), *sizes, bounds)
        return Step(kernel, rows, None, (), *sizes)

    def _loops(self, batch: Batch, layout: Layout, use: Use) -> Iterator[Loop]:
        boxes, rest = find_boxes(batch.points)
        most_straight = _MOST_STRAIGHT_WIDE if layout.is_wide else _MOST_STRAIGHT
        mostly_irregular = len(rest) > max(most_straight, len(batch.points) // 2)
        if mostly_irregular or len(boxes) > _MOST_BOXES:
            boxes, rest = [], batch.points
        yield from _nests(batch.form, boxes)
        if len(rest) > most_straight:
            indices, table, _ = self._tabulate(rest, use, lambda _, start: Affine(start, (1,)))
            yield Loop((len(rest),), (Statement(batch.form, indices),), table)
        elif len(rest):
            yield Loop((), tuple(straight(batch.form, rest)))

    def _generic(self, job: Job, batch: Batch, layout: Layout, use: Use) -> Step:
        indices, table, first = self._tabulate(batch.points, use, lambda slot, _: Counting(slot))
        statement = Statement(batch.form, indices)
        bits = index_bits(table.points) if table else 0
        key = (job.role, layout, statement, bits)
        if key not in self._generics:
            name = self._symbols.new(f"{_verb(job)}_{use.field}_{'table' if table else 'run'}")
            self._generics[key] = Generic(name, job.role, layout, statement, bits)
        sizes = (job.to_points, job.from_points)
        return Step(self._generics[key], len(batch.points), table, first, *sizes)

    def _tabulate(
        self, points: Points, use: Use, counting: Callable[[int, int], Index]
    ) -> tuple[tuple[Index, ...], Table | None, tuple[int, ...]]:
        """A column that counts up by one needs only its start. The others make the table."""
        indices: list[Index] = []
        listed: list[int] = []
        starts: list[int] = []
        for column, counts_up in enumerate((points[1:] - points[:-1] == 1).all(axis=0).tolist()):
            if counts_up and len(starts) < _COUNTING_SLOTS:
                indices.append(counting(len(starts), int(points[0, column])))
                starts.append(int(points[0, column]))
            else:
                indices.append(Lookup(len(listed)))
                listed.append(column)
        table = self._table(points[:, listed], use) if listed else None
        return tuple(indices), table, tuple(starts)

    def _table(self, points: Points, use: Use) -> Table:
        key = (points.shape[1], digest([points]))
        if key not in self._tables:
            self._tables[key] = Table(self._symbols.new(f"points_{suffix(use)}"), points)
        return self._tables[key]


def _verb(job: Job) -> str:
    joins = job.role is Role.HTOH and len(job.batches[0].form.terms) > 1
    return "join" if joins else job.role.value


def _cost(loop: Loop) -> int:
    return _LOOP_COST * len(loop.counts) + sum(len(s.indices) - 1 for s in loop.statements)


def chunks(statements: list[Statement], most: int) -> list[tuple[Statement, ...]]:
    return [tuple(statements[i : i + most]) for i in range(0, len(statements), most)]


def straight(form: Form, points: Points) -> Iterator[Statement]:
    return (Statement(form, tuple(map(Affine, row))) for row in points.tolist())


def _nests(form: Form, boxes: list[Box]) -> Iterator[Loop]:
    """Boxes with the same bounds share a nest: opposite sides often lie in the same cache lines."""
    by_counts: dict[tuple[int, ...], list[Statement]] = defaultdict(list)
    for box in boxes:
        axes, span = box.axes, 1
        if form == MOVE and axes[-1].strides == (1, 1):
            axes, span = axes[:-1], axes[-1].length
        indices = tuple(
            Affine(start, tuple(axis.strides[column] for axis in axes))
            for column, start in enumerate(box.start)
        )
        by_counts[tuple(axis.length for axis in axes)].append(Statement(form, indices, span))
    for counts, statements in by_counts.items():
        for chunk in chunks(statements, _MOST_FUSED if counts else len(statements)):
            yield Loop(counts, chunk)
