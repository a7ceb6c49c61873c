"""Finds the loops in a list of points: runs, runs of runs, and what is left.

A row holds the points of one statement. A box is a set of rows `start + i * s1 + j * s2 + ...`.
Each pass joins boxes of one shape whose starts are evenly spaced, and so adds an axis.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import group_bounds
from ..model import Points

_SMALLEST_BOX = 8  # fewer rows read better, and run faster, as plain statements
_SHORTEST_STRIDED_RUN = 4  # shorter ones arise by chance in irregular lists
_MOST_INTERLEAVED = 4  # the west and east columns, say, alternate in a list
_PASSES = 3


class Axis(NamedTuple):
    length: int
    strides: tuple[int, ...]  # by column


class Box(NamedTuple):
    start: tuple[int, ...]
    axes: tuple[Axis, ...]  # outermost first

    @property
    def rows(self) -> int:
        return _rows(self.axes)


_Groups = dict[tuple[Axis, ...], Points]  # the starts of the boxes of each shape


def find_boxes(points: Points) -> tuple[list[Box], Points]:
    """Returns the boxes and the other rows, both in the order of the first column."""
    groups = _contiguous_runs(points)
    for _ in range(_PASSES):
        groups = _join(groups, _sorted)
    boxes: list[Box] = []
    rest = [points[:0]]
    for axes, starts in groups.items():
        if _rows(axes) >= _SMALLEST_BOX:
            boxes += [Box(tuple(start), axes) for start in starts.tolist()]
        else:
            rest.append(every_row(starts, axes))
    return sorted(boxes), _sorted(np.concatenate(rest))


def find_tiles(points: Points, reach: int) -> _Groups:
    """Small boxes that recur, with all strides below `reach`. Single rows have no axes."""
    groups = _contiguous_runs(_by_offsets(points))
    for _ in range(2):
        groups = _join(groups, _by_offsets, reach)
    return groups


def _by_offsets(rows: Points) -> Points:
    """Brings together the rows whose columns lie the same distances apart."""
    return rows[np.lexsort((rows[:, 0], *(rows[:, 1:] - rows[:, :1]).T))]


def _rows(axes: tuple[Axis, ...]) -> int:
    return math.prod(axis.length for axis in axes)


def _sorted(rows: Points) -> Points:
    return rows[np.argsort(rows[:, 0], kind="stable")]


def every_row(starts: Points, axes: tuple[Axis, ...]) -> Points:
    for axis in axes:
        offsets = np.outer(np.arange(axis.length), axis.strides)
        starts = (starts[:, None] + offsets).reshape(-1, starts.shape[1])
    return starts


def _runs(rows: Points, shortest: int, reach: float) -> Iterator[tuple[int, Axis]]:
    """The first row of each evenly spaced run with strides below `reach`. Runs share no row."""
    steps = np.diff(rows, axis=0)
    firsts, lengths = group_bounds(*steps.T)
    wanted = lengths + 1 >= shortest
    wanted &= (np.abs(steps[firsts]) < reach).all(axis=1)
    free = 0
    for first, length in zip(firsts[wanted].tolist(), lengths[wanted].tolist(), strict=True):
        start, end = max(first, free), first + length + 1
        if end - start >= shortest:
            yield start, Axis(end - start, tuple(steps[first].tolist()))
            free = end


def _contiguous_runs(points: Points) -> _Groups:
    firsts: dict[tuple[Axis, ...], list[int]] = defaultdict(list)
    alone = np.ones(len(points), dtype=np.bool_)
    for first, axis in _runs(points, 2, reach=2):
        firsts[axis,].append(first)
        alone[first : first + axis.length] = False
    return {axes: points[rows] for axes, rows in firsts.items()} | {(): points[alone]}


def _join(groups: _Groups, order: Callable[[Points], Points], reach: float = math.inf) -> _Groups:
    joined: dict[tuple[Axis, ...], list[Points]] = defaultdict(list)
    for axes, starts in groups.items():
        shortest = _SHORTEST_STRIDED_RUN if _rows(axes) < _SMALLEST_BOX else 3
        for lag in range(1, _MOST_INTERLEAVED + 1):
            if len(starts) < shortest * lag:
                break
            alone = np.ones(len(starts), dtype=np.bool_)
            for phase in range(lag):
                candidates = starts[phase::lag]
                for first, axis in _runs(candidates, shortest, reach):
                    joined[(axis, *axes)].append(candidates[first : first + 1])
                    alone[phase::lag][first : first + axis.length] = False
            starts = starts[alone]
        joined[axes].append(starts)
    return {axes: order(np.concatenate(parts)) for axes, parts in joined.items()}
