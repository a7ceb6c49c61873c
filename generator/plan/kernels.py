"""Turns jobs into kernels: straight-line code, loops with constant bounds, or tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..model import Op, Points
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
    Purpose,
    Row,
    Specialised,
    Statement,
    Step,
    Table,
    Unroll,
    Use,
    Walk,
    digest,
)
from .names import Symbols, job_name, layout_name, table_kernel_name
from .patches import find_patches, has_patch_kernel, is_join
from .prefetch import prefetched_columns, with_prefetches
from .sharing import with_sharing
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
_TABLE_PREFIXES = {
    Row.POINTS: "points",
    Row.BOX: "boxes",
    Row.BOUNDS: "blocks",
    Row.PATCH: "patches",
}


class KernelBuilder:
    """Builds the kernels of one exchange. Jobs that come first get the statement budget."""

    def __init__(self, op: Op, unroll: Unroll, symbols: Symbols) -> None:
        self._op = op
        self._unroll = unroll
        self._symbols = symbols
        self._budget = _BUDGET
        self._tables: dict[tuple[int, bool, int], Table] = {}
        self._generics: dict[tuple[object, ...], Generic] = {}

    def steps(self, job: Job, layout: Layout, use: Use) -> tuple[Step, ...]:
        if self._unroll is Unroll.FULL:
            statements = [s for batch in job.batches for s in straight(batch.form, batch.points)]
            parts = chunks(statements, _LONGEST_FUNCTION)
            return tuple(self._specialised(job, layout, use, len(c), [Loop((), c)]) for c in parts)
        if self._unroll is Unroll.AUTO and has_patch_kernel(self._op, layout) and suits_sweep(job):
            joins = replace(job, batches=tuple(filter(is_join, job.batches)))
            if (patches := find_patches(joins.batches)) is not None:
                rest = replace(job, batches=tuple(b for b in job.batches if not is_join(b)))
                others = self.steps(rest, layout, use) if rest.batches else ()
                return (self._patched(joins, patches, layout, use), *others)
        if self._unroll is Unroll.NONE or self._budget <= 0:
            return tuple(self._generic(job, batch, layout, use) for batch in job.batches)
        bounds = None
        if suits_sweep(job):
            loops, bounds = plan_sweep(job, layout, partial(self._table, job, use))
        else:
            loops = [loop for batch in job.batches for loop in self._loops(job, batch, layout, use)]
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
        name = self._symbols.new(job_name(job, use))
        sizes = (job.to_points, job.from_points)
        kernel = Specialised(name, job.role, layout, use, rows, tuple(loops), *sizes, bounds)
        return Step(with_sharing(kernel), rows, None, (), *sizes)

    def _loops(self, job: Job, batch: Batch, layout: Layout, use: Use) -> Iterator[Loop]:
        boxes, rest = find_boxes(batch.points)
        most_straight = _MOST_STRAIGHT_WIDE if layout.is_wide else _MOST_STRAIGHT
        mostly_irregular = len(rest) > max(most_straight, len(batch.points) // 2)
        if mostly_irregular or len(boxes) > _MOST_BOXES:
            boxes, rest = [], batch.points
        yield from _nests(batch.form, boxes)
        if len(rest) > most_straight:
            listed = Batch(batch.form, rest)
            indices, table, _ = self._tabulate(
                job, listed, use, lambda _, start: Affine(start, (1,))
            )
            yield Loop((len(rest),), (Statement(batch.form, indices),), table)
        elif len(rest):
            yield Loop((), tuple(straight(batch.form, rest)))

    def _generic(self, job: Job, batch: Batch, layout: Layout, use: Use) -> Step:
        indices, table, first = self._tabulate(job, batch, use, lambda slot, _: Counting(slot))
        statement = Statement(batch.form, indices)
        bits = table.index_bits if table else 0
        key = (job.role, layout, statement, bits)
        if key not in self._generics:
            name = self._symbols.new(table_kernel_name(job.role, batch.form, layout, bool(table)))
            ahead = prefetched_columns(job.role, layout, statement)
            self._generics[key] = Generic(name, job.role, layout, statement, bits, prefetched=ahead)
        sizes = (job.to_points, job.from_points)
        return Step(self._generics[key], len(batch.points), table, first, *sizes)

    def _patched(self, job: Job, patches: Points, layout: Layout, use: Use) -> Step:
        form, key = job.batches[0].form, (Walk.PATCHES, layout)
        if key not in self._generics:
            name = self._symbols.new(f"join_patches_{layout_name(layout)}")
            statement = Statement(form, tuple(map(Lookup, form.targets)))
            self._generics[key] = Generic(name, job.role, layout, statement, 32, Walk.PATCHES)
        table = self._table(job, use, patches, form, Row.PATCH)
        first = (len(patches),)
        return Step(self._generics[key], job.rows, table, first, job.to_points, job.from_points)

    def _tabulate(
        self, job: Job, batch: Batch, use: Use, counting: Callable[[int, int], Index]
    ) -> tuple[tuple[Index, ...], Table | None, tuple[int, ...]]:
        """A column that counts up by one needs only its start. The others make the table."""
        points = batch.points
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
        table = None
        if listed:
            table = self._table(job, use, points[:, listed], batch.form, Row.POINTS, listed)
        return tuple(indices), table, tuple(starts)

    def _table(
        self, job: Job, use: Use, points: Points, form: Form, row: Row, columns: Sequence[int] = ()
    ) -> Table:
        """With no `columns`, it has all of the form's."""
        key = (points.shape[1], row is Row.PATCH, digest([points]))
        if key not in self._tables:
            name = self._symbols.new(f"{_TABLE_PREFIXES[row]}_{job_name(job, use)}")
            purpose = Purpose(job.role, use, row, form, tuple(columns or range(points.shape[1])))
            self._tables[key] = Table(name, points, purpose)
        return self._tables[key]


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
