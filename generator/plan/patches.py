"""Finds the faces and edges among the copies that a gather-scatter joins, however its elements are
ordered and turned. runtime/mesh/planner/patches.c does the same for a mesh given at run time."""

from collections.abc import Iterator, Sequence
from operator import add, sub

import numpy as np

from ..model import Op, Points
from .ir import Batch, Form, Layout, Term
from .value_types import TRAITS

MOST_COPIES = 8
_LONGEST_AXES = (8, 32)
_SHORTEST_AXIS = 3
_LONGEST_STRIDE = 256
_CANDIDATES = 64  # the rows of an element's faces alternate, so a row's neighbour is a later one
_SAMPLED_ROWS = 2048
_FEWEST_ROWS_EACH = 4

_Row = tuple[int, ...]


def has_patch_kernel(op: Op, layout: Layout) -> bool:
    return op is Op.ADD and TRAITS[layout.type].is_float and not layout.is_wide


def is_join(batch: Batch) -> bool:
    columns = tuple(range(batch.points.shape[1]))
    joins = Form(columns, tuple(Term(column, in_place=True) for column in columns))
    return batch.form == joins and len(columns) <= MOST_COPIES


def find_patches(joins: Sequence[Batch]) -> Points | None:
    """Rows with the numbers in a `halogen_patch`, or None if the points are too irregular."""
    if not joins or max(batch.points.max() for batch in joins) >= 2**31:
        return None
    sample = max(joins, key=lambda batch: len(batch.points)).points[:_SAMPLED_ROWS]
    if _FEWEST_ROWS_EACH * len(list(_patches(sample))) > len(sample):
        return None
    patches = [patch for batch in joins for patch in _patches(batch.points)]
    patches.sort(key=lambda patch: patch[-3])
    return np.array([patch + [0] * (3 + 3 * MOST_COPIES - len(patch)) for patch in patches])


def _patches(points: Points) -> Iterator[list[int]]:
    rows: list[_Row] = list(map(tuple, points.tolist()))
    left = set(rows)
    for number, start in enumerate(rows):
        if start not in left:
            continue
        left.remove(start)
        members = [start]
        lengths, strides = [1, 1], [(0,) * len(start)] * 2
        for axis, longest in enumerate(_LONGEST_AXES):
            for other in filter(left.__contains__, rows[number + 1 : number + _CANDIDATES]):
                stride = tuple(map(sub, other, start))
                copies = _shifted_copies(members, stride, longest - 1, left)
                if len(copies) + 1 >= _SHORTEST_AXIS:
                    lengths[axis], strides[axis] = len(copies) + 1, stride
                    members += [row for copy in copies for row in copy]
                    left.difference_update(members)
                    break
            else:
                break
        yield [
            len(start),
            *lengths,
            *(n for copy in zip(start, *strides, strict=True) for n in copy),
        ]


def _shifted_copies(rows: list[_Row], stride: _Row, most: int, left: set[_Row]) -> list[list[_Row]]:
    copies: list[list[_Row]] = []
    while len(copies) < most and max(map(abs, stride)) <= _LONGEST_STRIDE:
        rows = [tuple(map(add, row, stride)) for row in rows]
        if not left.issuperset(rows):
            break
        copies.append(rows)
    return copies
