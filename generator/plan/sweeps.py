"""Plans a large fold into a field as one pass through the array.

The copies of shared points lie all over an array, in groups of several sizes. A loop for each size
would fetch most cache lines several times. A sweep goes block by block, and runs every loop's share
of a block while it is cached. Element faces and edges become small boxes with constant strides, so
one table row serves many points.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..model import Points
from .boxes import Axis, every_row, find_tiles
from .ir import Batch, Form, Job, Layout, Lookup, Loop, Role, Row, Statement, Table

_FEWEST_ROWS = 1024
_BLOCK_VALUES = 1024
_LONGEST_STAGED_RUN = 32
_LEAST_SHARE = 0.01  # of a job's rows, for a shape to be worth a loop in every block


def suits_sweep(job: Job) -> bool:
    folds = all(len(batch.form.terms) > 1 for batch in job.batches)
    return job.role in (Role.HTOH, Role.BTOH) and folds and job.rows >= _FEWEST_ROWS


def plan_sweep(
    job: Job, layout: Layout, tabulate: Callable[[Points, Form, Row], Table]
) -> tuple[list[Loop], Table]:
    # Copies of a point lie in different elements, so most are at least an element apart. A longer
    # stride would make boxes that reach far beyond a block.
    gaps = np.concatenate([np.diff(batch.points, axis=1).ravel() for batch in job.batches])
    reach = int(np.sort(gaps)[len(gaps) // 20]) if job.role is Role.HTOH else 0
    parts = [part for batch in job.batches for part in _parts(batch, reach, job.rows)]
    # The part that touches the most cache lines goes first, so that they are fetched in order.
    parts.sort(key=lambda part: -len(part[2]) * _lines(part[1]))

    block = max(_BLOCK_VALUES // layout.width.constant, 64)
    lasts = [np.sort(starts[:, -1]) for _, _, starts in parts]
    block_ends = block * (np.unique(np.concatenate(lasts) // block) + 1)
    bounds = np.column_stack([np.searchsorted(last, [0, *block_ends]) for last in lasts])
    loops = []
    for form, axes, starts in parts:
        indices = tuple(
            Lookup(column, tuple(axis.strides[column] for axis in axes))
            for column in range(starts.shape[1])
        )
        starts = starts[np.argsort(starts[:, -1], kind="stable")]
        table = tabulate(starts, form, Row.BOX if axes else Row.POINTS)
        loop = Loop(tuple(axis.length for axis in axes), (Statement(form, indices),), table)
        is_short_run = loop.is_contiguous and loop.counts[-1] <= _LONGEST_STAGED_RUN
        loops.append(replace(loop, staged=is_short_run and not layout.is_wide))
    return loops, tabulate(bounds, job.batches[0].form, Row.BOUNDS)


def _lines(axes: tuple[Axis, ...]) -> int:
    return math.prod(axis.length for axis in axes if abs(axis.strides[0]) > 1)


def _parts(
    batch: Batch, reach: int, job_rows: int
) -> Iterator[tuple[Form, tuple[Axis, ...], Points]]:
    """The starts of the boxes of each common shape, and then all other rows."""
    rest = []
    for axes, starts in find_tiles(batch.points, reach).items():
        rows = every_row(starts, axes)
        if axes and len(rows) >= _LEAST_SHARE * job_rows:
            yield batch.form, axes, starts
        else:
            rest.append(rows)
    if sum(map(len, rest)):
        yield batch.form, (), np.concatenate(rest)
