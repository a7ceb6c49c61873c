"""Plans device code from the same jobs as the host's.

A job becomes pieces. Each piece is a case in its phase's one kernel, and a thread runs it for a few
values, as `turns` says.
"""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..model import Points
from .boxes import Axis, Box, every_row, find_boxes
from .ir import (
    Affine,
    Batch,
    ExchangePlan,
    Form,
    Generic,
    Job,
    Layout,
    Loop,
    Role,
    Shape,
    Specialised,
    Statement,
    Step,
    Table,
    Unroll,
    Use,
    Walk,
)
from .kernels import KernelBuilder, chunks, straight
from .names import Symbols, shape_name
from .recipes import KINDS
from .turns import wide_span

_MOST_SMALL_BOXES = 4  # more would leave most threads of their blocks idle
_SMALLEST_LARGE_BOX = 64  # the rows of the smallest block
_MOST_BOXES = 32
_PIECE_COST = 20
_LONGEST_PIECE = 32  # statements for one thread


class Phase(Enum):
    PACK = "pack"
    LOCAL = "local"
    UNPACK = "unpack"


class Side(Enum):
    FIELD = "field"
    BUFFER = "buffer"
    SCRATCH = "scratch"
    STASH = "stash"  # the buffers, where the terms of a fold arrived


class Placement(NamedTuple):
    phase: Phase
    writes: Side
    reads: Side


# Stashing and watching have no pieces. The runtime has this table too, for the links that it plans.
PLACEMENTS = {
    Role.HTOB: Placement(Phase.PACK, Side.BUFFER, Side.FIELD),
    Role.HTOS: Placement(Phase.PACK, Side.SCRATCH, Side.FIELD),
    Role.HTOH: Placement(Phase.LOCAL, Side.FIELD, Side.FIELD),
    Role.STOH: Placement(Phase.LOCAL, Side.FIELD, Side.SCRATCH),
    # An adjoint clears points that the local phase reads. A fill could be in any phase.
    Role.ZTOH: Placement(Phase.UNPACK, Side.FIELD, Side.FIELD),
    Role.BTOH: Placement(Phase.UNPACK, Side.FIELD, Side.BUFFER),
    Role.FOLD: Placement(Phase.UNPACK, Side.FIELD, Side.STASH),
}


class Piece(NamedTuple):
    """As `halogen_piece`."""

    step: Step
    placement: Placement
    case: int
    rows: int
    table: int  # -1 if there is none


@dataclass(frozen=True, eq=False)
class DeviceShape:
    name: str
    use: Use
    pieces: tuple[Piece, ...]
    stash: Points  # rows of a scratch point and the buffer point that it stands for


@dataclass(frozen=True, eq=False)
class DevicePlan:
    kernels: Mapping[Phase, list[Specialised | Generic]]  # in the order of their cases
    tables: Mapping[Table, int]  # with the number of steps that read each
    shapes: Mapping[Shape, DeviceShape]
    cases: tuple[Mapping[str, int], ...]  # by member and then kind, with -1 where there is none
    has_far_points: bool  # beyond 31 bits


def plan_device(plan: ExchangePlan, unroll: Unroll, reserved: set[str]) -> DevicePlan:
    for_builder = [kernel for recipe in plan.recipes for kernel in recipe.kernels.values()]
    symbols = Symbols(reserved | {kernel.name for kernel in for_builder})
    steps = {} if plan.packed else _steps(plan, _PieceBuilder(plan.exchange.op, unroll, symbols))
    used = dict.fromkeys(step for listed in steps.values() for step in listed)
    kernels: dict[Phase, list[Specialised | Generic]] = {phase: [] for phase in Phase}
    for kernel in dict.fromkeys([*(s.kernel for s in used), *filter(_runs_on_device, for_builder)]):
        kernels[PLACEMENTS[kernel.role].phase].append(kernel)
    cases = {kernel: case for listed in kernels.values() for case, kernel in enumerate(listed)}
    tables = Counter(step.table for step in used if step.table)
    numbers = {table: number for number, table in enumerate(tables)}

    def piece(step: Step) -> Piece:
        kernel = step.kernel
        rows = step.rows if isinstance(kernel, Generic) else math.prod(kernel.loops[0].counts)
        table = numbers[step.table] if step.table else -1
        return Piece(step, PLACEMENTS[kernel.role], cases[kernel], rows, table)

    shapes = {
        shape: DeviceShape(
            symbols.new(shape_name(shape.jobs, shape.use)),
            shape.use,
            tuple(map(piece, listed)),
            _stash(shape),
        )
        for shape, listed in steps.items()
    }
    by_member = tuple(
        dict.fromkeys(KINDS, -1) | {kind: cases.get(k, -1) for kind, k in recipe.kernels.items()}
        for recipe in plan.recipes
    )
    is_far = any(max(step.to_points, step.from_points) >= 2**31 for step in used)
    return DevicePlan(kernels, tables, shapes, by_member, is_far)


def _runs_on_device(kernel: Generic) -> bool:
    return kernel.role in PLACEMENTS and kernel.walk in (Walk.ROWS, Walk.LISTS)


def _steps(plan: ExchangePlan, builder: KernelBuilder) -> dict[Shape, list[Step]]:
    """The most common shapes get the budget for pieces of their own."""
    by_job: dict[Hashable, tuple[Step, ...]] = {}
    steps: dict[Shape, list[Step]] = {shape: [] for shape in plan.shapes}
    for shape in sorted(plan.shapes, key=lambda shape: -shape.use.links):
        layout = plan.layouts[shape.field]
        for job, use in zip(shape.jobs, shape.job_uses, strict=True):
            if job.role not in PLACEMENTS:
                continue
            if job.key(layout) not in by_job:
                by_job[job.key(layout)] = builder.steps(job, layout, use)
            steps[shape] += by_job[job.key(layout)]
    return steps


def _stash(shape: Shape) -> Points:
    stashes = (job.batches[0].points for job in shape.jobs if job.role is Role.BTOS)
    return next(stashes, np.empty((0, 2), dtype=np.int64))


class _PieceBuilder(KernelBuilder):
    def steps(self, job: Job, layout: Layout, use: Use) -> tuple[Step, ...]:
        if self._unroll is Unroll.FULL:
            statements = [s for batch in job.batches for s in straight(batch.form, batch.points)]
            parts = chunks(statements, _LONGEST_PIECE)
            return tuple(self._specialised(job, layout, use, len(p), [Loop((), p)]) for p in parts)
        steps = []
        for batch in job.batches:
            boxes: list[Box] = []
            rest = batch.points
            if self._unroll is Unroll.AUTO and self._budget > 0:
                boxes, rest = _worthwhile_boxes(batch.points)
                self._budget -= _PIECE_COST * max(len(boxes), 1)
            for box in boxes:
                nest = _nest(batch.form, box, _span(job, batch.form, layout, box))
                steps.append(self._specialised(job, layout, use, box.rows, [nest]))
            if len(rest):
                steps.append(self._generic(job, Batch(batch.form, rest), layout, use))
        return tuple(steps)


def _worthwhile_boxes(points: Points) -> tuple[list[Box], Points]:
    """And the rows that are left for a table."""
    boxes, rest = find_boxes(points)
    if len(boxes) <= _MOST_SMALL_BOXES and not len(rest):
        return boxes, rest
    large = [box for box in boxes if box.rows >= _SMALLEST_LARGE_BOX]
    if len(large) > _MOST_BOXES or 2 * sum(box.rows for box in large) < len(points):
        return [], points
    small = (box for box in boxes if box.rows < _SMALLEST_LARGE_BOX)
    rest = np.concatenate([rest, *(every_row(np.array([b.start]), b.axes) for b in small)])
    return large, rest[np.argsort(rest[:, 0], kind="stable")]


def _span(job: Job, form: Form, layout: Layout, box: Box) -> int:
    """The points that move at once: a wide access's, if both arrays have them in whole ones."""
    span = wide_span(form, layout)
    *outer, inner = box.axes
    if layout.is_wide or inner.strides != (1, 1):
        return 1
    sizes = () if layout.layers.is_one else (job.to_points, job.from_points)
    numbers = (*box.start, inner.length, *(s for axis in outer for s in axis.strides), *sizes)
    return 1 if any(number % span for number in numbers) else span


def _nest(form: Form, box: Box, span: int) -> Loop:
    *outer, inner = box.axes
    axes = [*outer, Axis(inner.length // span, tuple(span * stride for stride in inner.strides))]
    indices = tuple(
        Affine(start, tuple(axis.strides[column] for axis in axes))
        for column, start in enumerate(box.start)
    )
    return Loop(tuple(axis.length for axis in axes), (Statement(form, indices, span),))
