"""Lists of integers: plain values, ranges, files and, for points, `[i, j, element]`."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError, Position, counted, warn
from ..model import Locator, Points, Signs
from . import values
from .document import Integers, Node, Scalar, Sequence, Table
from .list_files import read_list_file


@dataclass(frozen=True, eq=False)
class Listed:
    values: Points  # while being read, tuples are the rows of a matrix
    locate: Locator


@dataclass(frozen=True)
class Space:
    """The points of one domain on one location."""

    domain: str
    location: str
    size: int
    index_base: int
    shape: tuple[int, ...] = ()
    element_offsets: tuple[int, ...] = ()


def read_integers(node: Node, what: str) -> Listed:
    parts = _parts(node, what, None)
    for part in parts:
        if part.values.ndim > 1:
            raise InputError(part.locate(0), f"{what} must be a flat list of integers")
    return _join(parts)


def read_signs(node: Node, what: str, count: int) -> Signs:
    """A list of `count` signs, or one for all."""
    if isinstance(node, Scalar):
        listed = Listed(np.array([values.integer(node, what)]), lambda _: node.at)
    else:
        listed = read_integers(node, what)
        if len(listed.values) != count:
            found = counted(len(listed.values), "value")
            message = f"{what} has {found} for {counted(count, 'point')}"
            raise InputError(node.at, message, "give one per point, or a single 1 or -1")
    for index in np.flatnonzero(np.abs(listed.values) != 1)[:1]:
        message = f"{what} must be 1 or -1, but is {listed.values[index]}"
        raise InputError(listed.locate(int(index)), message)
    return np.broadcast_to(listed.values.astype(np.int8), count)


def read_points(node: Node, what: str, space: Space) -> Listed:
    """The result counts from 0, and lies within the space."""
    parts = _parts(node, what, space)
    points = _join([_flatten(part, space) for part in parts])
    for index in np.flatnonzero((points.values < 0) | (points.values >= space.size))[:1]:
        raise _out_of_range(int(points.values[index]), points.locate(int(index)), what, space)
    return points


def _out_of_range(point: int, at: Position, what: str, space: Space) -> InputError:
    base = space.index_base
    advice = f"its points are {base} to {space.size - 1 + base}" if space.size else None
    if advice and base == 0 and point == space.size:
        advice += "; if the lists count from 1, set index_base: 1"
    message = (
        f"{what} point {point + base} is out of range: domain {space.domain} has "
        f"{counted(space.size, space.location + ' point')}"
    )
    return InputError(at, message, advice)


def _flatten(part: Listed, space: Space) -> Listed:
    indices = part.values - space.index_base
    if indices.ndim == 1:
        return Listed(indices, part.locate)

    where = f"location {space.location} of domain {space.domain}"
    if not space.shape:
        advice = f"give the domain shape: {{{space.location}: [ni, nj]}}"
        raise InputError(part.locate(0), f"[i, j] needs a shape, and {where} has none", advice)
    axes = len(space.shape)
    bounds = (*space.shape, len(space.element_offsets))
    given = indices.shape[1]
    if given != axes and not (given == axes + 1 and space.element_offsets):
        message = f"this point has {given} indices, but {where} has the shape {list(space.shape)}"
        advice = "an element after the indices needs element_offsets on the domain"
        raise InputError(part.locate(0), message, advice if given == axes + 1 else None)
    for row, column in np.argwhere((indices < 0) | (indices >= bounds[:given]))[:1]:
        base = space.index_base
        name = "the element" if column == axes else f"index {'ijk'[column]}"
        raise InputError(
            part.locate(int(row)),
            f"point {part.values[row].tolist()} is out of range for {where}",
            f"{name} runs from {base} to {bounds[column] - 1 + base}",
        )
    strides = np.array([math.prod(space.shape[:axis]) for axis in range(axes)], dtype=np.int64)
    points: Points = (indices[:, :axes] * strides).sum(axis=1)
    if given > axes:
        points += np.array(space.element_offsets)[indices[:, axes]]
    return Listed(points, part.locate)


def _parts(node: Node, what: str, space: Space | None) -> list[Listed]:
    if isinstance(node, Scalar):
        raise values.mistyped(node, what, "a list, a range or a file")
    parts = []
    length = 0
    for chunk in node.chunks if isinstance(node, Sequence) else (node,):
        parts.append(_part(chunk, what, space))
        length += len(parts[-1].values)
        if length > limits.LIST_LENGTH:
            raise InputError(node.at, f"{what} has more than {limits.LIST_LENGTH} items")
    return [part for part in parts if len(part.values)]


def _part(chunk: Node | Integers, what: str, space: Space | None) -> Listed:
    if isinstance(chunk, Integers):
        return Listed(np.frombuffer(chunk.values, dtype=np.int64), chunk.position)
    if isinstance(chunk, Table):
        shaped = bool(space and space.shape)
        return _file(chunk, what, shaped) if "file" in chunk.keys else _range(chunk, space)
    at = chunk.at
    if isinstance(chunk, Scalar):
        return Listed(np.array([values.integer(chunk, f"an item of {what}")]), lambda _: at)
    indices = [values.integer(item, "an index") for item in chunk]
    return Listed(np.array([indices], dtype=np.int64), lambda _: at)


def _range(node: Table, space: Space | None) -> Listed:
    entries = values.record(node, "a range", ["start", "count"], ["step", "file"])
    start = values.integer(entries["start"], "start")
    count = values.integer(entries["count"], "count", 0, limits.LIST_LENGTH)
    step = values.integer(entries["step"], "step") if "step" in entries else 1
    if abs(start + step * max(count - 1, 0)) >= 2**63:
        raise InputError(node.at, "the end of this range does not fit in 63 bits")
    if space and step:
        count = min(count, space.size + 1)  # which is enough to leave the space, and be refused
    return Listed(start + step * np.arange(count, dtype=np.int64), lambda _: node.at)


def _file(node: Table, what: str, shaped: bool) -> Listed:
    entries = values.record(node, "a list file", ["file"], ["columns"])
    at = entries["file"].at
    path = Path(at.source.path).parent / values.text(entries["file"], "file", "a path")
    numbers, locate, line_lengths = read_list_file(path, at)
    if not numbers.size:
        warn(
            at,
            f"{path} holds no numbers, so it adds nothing to {what}",
            "write [] if that is meant",
        )
    columns = numbers.shape[1] if numbers.ndim == 2 else 1
    if "columns" in entries:
        columns = values.integer(entries["columns"], "columns", 1, 4)
        if numbers.size % columns or numbers.shape[1:] not in ((), (columns,)):
            found = " x ".join(map(str, numbers.shape))
            raise InputError(at, f"{path} has {found} values, which are not rows of {columns}")
    elif shaped and line_lengths and line_lengths <= {2, 3, 4}:
        raise InputError(
            at,
            f"each line of {path} has 2 to 4 numbers, which may be one point or several",
            f"add columns: {max(line_lengths)} if a line is one point, or else columns: 1",
        )
    if columns <= 1:
        return Listed(numbers.ravel(), locate)
    return Listed(numbers.reshape(-1, columns), lambda row: locate(row * columns))


def _join(parts: list[Listed]) -> Listed:
    starts = [0, *accumulate(len(part.values) for part in parts)]
    locators = [part.locate for part in parts]

    def locate(index: int) -> Position:
        part = bisect_right(starts, index) - 1
        return locators[part](index - starts[part])

    return Listed(np.concatenate([np.empty(0, np.int64), *(p.values for p in parts)]), locate)
