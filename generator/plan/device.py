"""Plans device code from the same jobs as the host's.

A job becomes pieces. Each piece is a case in its phase's one kernel, and a thread runs it for one
row, layer and value.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..model import Points
from .boxes import Box, find_boxes
from .ir import (
    Affine,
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
from .kernels import KernelBuilder, Symbols, chunks, straight, suffix

_MOST_BOXES = 4  # more would leave most threads of their blocks idle
_PIECE_COST = 20
_LONGEST_PIECE = 32  # statements for one thread


class Phase(Enum):
    PACK = "pack"
    LOCAL = "local"
    UNPACK = "unpack"


_PHASES = {
    Role.HTOB: Phase.PACK,
    Role.HTOS: Phase.PACK,
    Role.HTOH: Phase.LOCAL,
    Role.STOH: Phase.LOCAL,
    Role.ZTOH: Phase.UNPACK,  # an adjoint clears points that the local phase reads
    Role.BTOH: Phase.UNPACK,
    Role.FOLD: Phase.UNPACK,
}


@dataclass(frozen=True, eq=False)
class DeviceShape:
    name: str
    steps: tuple[Step, ...]
    stash: Points  # rows of a scratch point and the buffer point that it stands for


@dataclass(frozen=True, eq=False)
class DevicePlan:
    kinds: dict[Phase, list[Specialised | Generic]]
    tables: list[Table]
    shapes: dict[Shape, DeviceShape]


def phase_of(kernel: Specialised | Generic) -> Phase:
    return _PHASES[kernel.role]


def runs_on_device(kernel: Generic) -> bool:
    """Runs would save a thread one load, and leave most threads of a block idle."""
    return kernel.role in _PHASES and kernel.walk is not Walk.RUNS


def plan_device(plan: ExchangePlan, unroll: Unroll, reserved: set[str]) -> DevicePlan:
    symbols = Symbols(reserved | {k.name for r in plan.recipes for k in r.kernels.values()})
    builder = _PieceBuilder(unroll, symbols)
    pieces: dict[object, tuple[Step, ...]] = {}
    shapes = {}
    planned = () if plan.packed else plan.shapes
    for shape in sorted(planned, key=lambda shape: -shape.use.links):
        layout = plan.layouts[shape.field]
        steps: list[Step] = []
        stash = np.empty((0, 2), dtype=np.int64)
        for job in shape.jobs:
            if job.role is Role.BTOS:
                stash = job.batches[0].points
            if job.role not in _PHASES:
                continue
            if job.key(layout) not in pieces:
                pieces[job.key(layout)] = builder.steps(job, layout, shape.use)
            steps += pieces[job.key(layout)]
        shapes[shape] = DeviceShape(symbols.new(f"shape_{suffix(shape.use)}"), tuple(steps), stash)

    shapes = {shape: shapes[shape] for shape in planned}
    used = [step for shape in shapes.values() for step in shape.steps]
    for_builder = [k for r in plan.recipes for k in r.kernels.values() if runs_on_device(k)]
    kernels = dict.fromkeys([*(step.kernel for step in used), *for_builder])
    return DevicePlan(
        {phase: [kernel for kernel in kernels if phase_of(kernel) is phase] for phase in Phase},
        list(dict.fromkeys(step.table for step in used if step.table)),
        shapes,
    )


class _PieceBuilder(KernelBuilder):
    def steps(self, job: Job, layout: Layout, use: Use) -> tuple[Step, ...]:
        if self._unroll is Unroll.FULL:
            statements = [s for batch in job.batches for s in straight(batch.form, batch.points)]
            parts = chunks(statements, _LONGEST_PIECE)
            return tuple(self._specialised(job, layout, use, len(p), [Loop((), p)]) for p in parts)
        steps = []
        for batch in job.batches:
            boxes = []
            if self._unroll is Unroll.AUTO and self._budget > 0:
                found, rest = find_boxes(batch.points)
                boxes = found if not len(rest) and len(found) <= _MOST_BOXES else []
                self._budget -= _PIECE_COST * max(len(boxes), 1)
            for box in boxes:
                steps.append(
                    self._specialised(job, layout, use, box.rows, [_nest(batch.form, box)])
                )
            if not boxes:
                steps.append(self._generic(job, batch, layout, use))
        return tuple(steps)


def _nest(form: Form, box: Box) -> Loop:
    indices = tuple(
        Affine(start, tuple(axis.strides[column] for axis in box.axes))
        for column, start in enumerate(box.start)
    )
    return Loop(tuple(axis.length for axis in box.axes), (Statement(form, indices),))
