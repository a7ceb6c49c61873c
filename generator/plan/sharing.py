"""Which kernels threads can share by point, and along which axis of each loop.

The runtime shares any kernel by layer. One with few layers needs loops whose bounds are not
constant, so only long loops get them.
"""

import math
from dataclasses import replace

from .ir import MOVE, Layout, Loop, Specialised

_ENOUGH_LAYERS = 16
_FEWEST_VALUES = 512  # in a loop that is shared
_FEWEST_KERNEL_VALUES = 2048
_FEWEST_TURNS = 8
_TYPICAL_EXTENT = 64


def with_sharing(kernel: Specialised) -> Specialised:
    if not _shares_by_point(kernel):
        return kernel
    if kernel.bounds:  # threads divide the blocks of a sweep
        return replace(kernel, by_point=True)
    loops = (replace(loop, shared_axis=_shared_axis(loop, kernel.layout)) for loop in kernel.loops)
    return replace(kernel, loops=tuple(loops), by_point=True)


def _shares_by_point(kernel: Specialised) -> bool:
    layout = kernel.layout
    values = kernel.rows * _width(layout)
    if layout.layers.constant >= _ENOUGH_LAYERS or values < _FEWEST_KERNEL_VALUES:
        return False
    shared = (loop for loop in kernel.loops if _shared_axis(loop, layout) is not None)
    return kernel.bounds is not None or 2 * sum(_values(loop, layout) for loop in shared) > values


def _shared_axis(loop: Loop, layout: Layout) -> int | None:
    """None leaves the whole loop to one thread."""
    if _values(loop, layout) < _FEWEST_VALUES:
        return None
    for axis, count in enumerate(loop.counts):
        if count >= _FEWEST_TURNS:
            return axis
    long_moves = (
        statement.form == MOVE
        and statement.span * (1 if layout.blocks else _width(layout)) >= _FEWEST_VALUES
        for statement in loop.statements
    )
    return len(loop.counts) if all(long_moves) else None


def _width(layout: Layout) -> int:
    width: int = layout.width.constant * _TYPICAL_EXTENT ** len(layout.width.extents)
    return width


def _values(loop: Loop, layout: Layout) -> int:
    return math.prod(loop.counts) * sum(s.span for s in loop.statements) * _width(layout)
