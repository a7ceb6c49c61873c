"""A box of 1 to 3 axes, cut into blocks. The first axis is fastest everywhere."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import Position
from ..grids import Box, Frame, Rule
from ..model import Domain, Link, Numbering, Pattern, Points, Topology
from .splitting import part_start

T = TypeVar("T")


class _Span(NamedTuple):
    """Consecutive cells along one axis of a domain's array."""

    start: int
    length: int
    extent: int  # of that array


class _Segment(NamedTuple):
    """A span that one owner fills."""

    owner: int
    source: _Span
    target: _Span
    in_halo: bool


@dataclass(frozen=True)
class CartesianAxis:
    size: int
    split: int
    halo: int
    periodic: bool

    @cached_property
    def starts(self) -> list[int]:
        return [part_start(self.size, self.split, part) for part in range(self.split + 1)]

    def extent(self, part: int) -> int:
        return self.starts[part + 1] - self.starts[part] + 2 * self.halo

    def segments(self, part: int, layers: int) -> Iterator[_Segment]:
        first, last = self.starts[part], self.starts[part + 1]
        depth = min(layers, self.halo)
        cell, end = first - depth, last + depth
        if not self.periodic:
            cell, end = max(cell, 0), min(end, self.size)
        while cell < end:
            wrapped = cell % self.size
            owner = bisect_right(self.starts, wrapped) - 1
            length = min(self.starts[owner + 1] - wrapped, end - cell)
            source = _Span(wrapped - self.starts[owner] + self.halo, length, self.extent(owner))
            target = _Span(cell - first + self.halo, length, self.extent(part))
            yield _Segment(owner, source, target, not first <= cell < last)
            cell += length


@dataclass(frozen=True)
class Cartesian:
    axes: tuple[CartesianAxis, ...]
    corners: bool

    def topology(self, at: Position) -> Topology:
        widest = max(axis.halo for axis in self.axes)
        depths = {"cell_halo": None} | {f"cell_halo_{k}": k for k in range(1, widest + 1)}
        patterns = {
            name: Pattern(
                name,
                "cell",
                at,
                partial(self._links, depth or widest),
                rule=Rule(depth=depth),
                find_unreached=partial(self._unreached, depth or widest),
            )
            for name, depth in depths.items()
        }
        return Topology(
            tuple(map(self._domain, self._blocks)),
            ("cell",),
            patterns,
            self._numbering,
            self._frame(),
        )

    def _frame(self) -> Frame:
        axes = self.axes
        box = Box(
            tuple(a.size for a in axes), tuple(a.periodic for a in axes), None, (), self.corners
        )
        firsts = _first_fastest([axis.starts[:-1] for axis in axes])
        counts = _first_fastest([np.diff(axis.starts).tolist() for axis in axes])
        halo = tuple(axis.halo for axis in axes)
        return Frame(len(axes), halo, firsts=tuple(firsts), counts=tuple(counts), box=box)

    def _unreached(self, layers: int) -> dict[int, Points]:
        found = {}
        for number, block in enumerate(self._blocks):
            shape = self._domain(block).shape["cell"]
            index = np.array(np.unravel_index(np.arange(math.prod(shape)), shape, order="F"))
            halo = np.array([[axis.halo] for axis in self.axes])
            depth = np.maximum(halo - index, index + halo + 1 - np.array(shape)[:, None]).clip(0)
            held = (self.corners | ((depth > 0).sum(axis=0) <= 1)) & (depth.max(axis=0) <= layers)
            ids = self._numbering(number)["cell"].ids
            assert ids is not None
            if len(points := np.flatnonzero(held & (ids < 0))):
                found[number] = points
        return found

    @cached_property
    def _blocks(self) -> list[tuple[int, ...]]:
        return _first_fastest([range(axis.split) for axis in self.axes])

    def _domain(self, block: tuple[int, ...]) -> Domain:
        shape = tuple(axis.extent(part) for axis, part in zip(self.axes, block, strict=True))
        name = "block_" + "_".join(map(str, block))
        return Domain(name, {"cell": math.prod(shape)}, {"cell": shape})

    def _regions(self, block: tuple[int, ...], layers: int) -> list[tuple[_Segment, ...]]:
        """The boxes of a block's array that hold cells: its interior, and its halo by owner."""
        along = [list(a.segments(part, layers)) for a, part in zip(self.axes, block, strict=True)]
        regions = _first_fastest(along)
        return [r for r in regions if self.corners or sum(s.in_halo for s in r) <= 1]

    def _links(self, layers: int) -> tuple[Link, ...]:
        numbers = {block: number for number, block in enumerate(self._blocks)}
        points = cache(_box_points)  # most blocks are alike, and share their lists
        return tuple(
            Link(
                numbers[tuple(segment.owner for segment in region)],
                number,
                points(tuple(segment.source for segment in region)),
                points(tuple(segment.target for segment in region)),
            )
            for block, number in numbers.items()
            for region in self._regions(block, layers)
            if any(segment.in_halo for segment in region)
        )

    def _numbering(self, domain: int) -> dict[str, Numbering]:
        block = self._blocks[domain]
        ids = np.full(self._domain(block).size["cell"], -1, dtype=np.int64)
        owned = None
        for region in self._regions(block, max(axis.halo for axis in self.axes)):
            points = _box_points(tuple(segment.target for segment in region))
            in_mesh = tuple(
                _Span(axis.starts[s.owner] + s.source.start - axis.halo, s.source.length, axis.size)
                for axis, s in zip(self.axes, region, strict=True)
            )
            ids[points] = _box_points(in_mesh)
            if not any(segment.in_halo for segment in region):
                owned = points
        return {"cell": Numbering(ids, owned, coordinates=self._centres(block, ids))}

    def _centres(self, block: tuple[int, ...], ids: Points) -> NDArray[np.float64]:
        """A periodic halo lies beyond the edge, beside its block, and not at its owner."""
        centres = np.zeros((len(ids), 3))
        within = np.unravel_index(np.arange(len(ids)), self._domain(block).shape["cell"], order="F")
        for column, (axis, part) in enumerate(zip(self.axes, block, strict=True)):
            centres[:, column] = axis.starts[part] - axis.halo + within[column] + 0.5
        centres[ids < 0] = 0
        return centres


def _first_fastest(choices: Sequence[Sequence[T]]) -> list[tuple[T, ...]]:
    return [combination[::-1] for combination in product(*choices[::-1])]


def _box_points(spans: tuple[_Span, ...]) -> Points:
    points = np.zeros(1, dtype=np.int64)
    for span in spans[::-1]:
        points = (points[:, None] * span.extent + span.start + np.arange(span.length)).ravel()
    return points
