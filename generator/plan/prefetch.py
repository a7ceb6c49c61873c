"""Prefetches for arrays that outgrow the cache, where the point is the fastest axis.

A column has a cache line for each point, and a row ends before the processor has seen a stream in
it. So a short loop asks for its own lines in the next layer, and a long one for its later rows.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from .ir import (
    MOVE,
    NEGATE,
    Affine,
    Array,
    Job,
    Layout,
    Lookup,
    Loop,
    Prefetch,
    Role,
    Statement,
)
from .value_types import TRAITS

_LINE_BYTES = 64
_SMALLEST_ARRAY_BYTES = 512 << 10  # on smaller ones the extra instructions cost more than they save
_TYPICAL_EXTENT = 64
_MOST_LINES_AHEAD = 256
_LINES_AHEAD = 128


def with_prefetches(loops: list[Loop], job: Job, layout: Layout) -> list[Loop]:
    value_bytes = TRAITS[layout.type].bytes
    layers = layout.layers.constant * _TYPICAL_EXTENT ** len(layout.layers.extents)
    array_bytes = max(job.to_points, job.from_points) * layers * value_bytes
    if layout.is_wide or job.role is Role.FOLD or array_bytes < _SMALLEST_ARRAY_BYTES:
        return loops

    line = _LINE_BYTES // value_bytes
    rows: list[Prefetch] = []
    result = []
    for loop in loops:
        inside = []
        for in_target, index, span in _field_accesses(loop, job.role):
            next_layer = job.to_points if in_target else job.from_points
            lines = math.ceil(span / line)
            short = layers > 1 and math.prod(loop.counts) * lines <= _MOST_LINES_AHEAD
            stride = index.strides[-1] if loop.counts else 0
            if abs(stride) >= line:
                ahead = next_layer if short else stride * math.ceil(_LINES_AHEAD / lines)
                inside.append(Prefetch(in_target, index, span, ahead))
            elif short and len(loop.counts) <= 1:
                reach = stride * (math.prod(loop.counts) - 1)
                start = Affine(index.start + min(reach, 0))
                rows.append(Prefetch(in_target, start, abs(reach) + span, next_layer))
        result.append(replace(loop, prefetches=tuple(inside)))
    long_rows = tuple(row for row in rows if row.span >= line)
    return [Loop((), (), prefetches=long_rows), *result]


def _field_accesses(loop: Loop, role: Role) -> Iterator[tuple[bool, Affine, int]]:
    """Buffers and scratch arrays are left out: they are walked from end to end."""
    for statement in loop.statements:
        in_target = statement.form.columns(in_target=True)
        for column, index in enumerate(statement.indices):
            array = role.writes if column in in_target else role.reads
            if array is Array.FIELD and isinstance(index, Affine):
                yield column in in_target, index, statement.span


def prefetched_columns(role: Role, layout: Layout, statement: Statement) -> tuple[int, ...]:
    """The scattered ends of a table kernel's move, which it asks for in the next layer."""
    if layout.is_wide or layout.layers.is_one or statement.form not in (MOVE, NEGATE):
        return ()
    return tuple(
        column
        for column, array in enumerate((role.writes, role.reads))
        if array is not Array.BUFFER and isinstance(statement.indices[column], Lookup)
    )
