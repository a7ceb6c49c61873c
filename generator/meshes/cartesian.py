"""A box of 1 to 3 axes, cut into blocks. The first axis is fastest everywhere.

Each axis is followed by itself, and a block's array is the product of their runs. So the cost
follows the number of different blocks, and not their number or their size."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from .. import grids
from ..errors import Position
from ..grids import Box, Fold, Reals, Scenery, Wall
from ..model import Link, Numbering, Points, Signs, Topology
from .axes import Axis, Folding, Run, Span
from .blocks import Stagger
from .structured import Halo, Halos, Seams, StructuredMesh

_Region = tuple[Run, ...]
"""A box of an array, with a run for each axis."""

_Sheet = tuple[tuple[Run, ...], ...]
"""The runs of each axis. Each choice among them is a region."""


class _Piece(NamedTuple):
    """The transfers into one region."""

    source: tuple[Span, ...]
    target: tuple[Span, ...]
    negated: bool


@dataclass(frozen=True, eq=False)
class Cartesian(StructuredMesh):
    box: Box

    def topology(self, at: Position) -> Topology:
        return self._topology(at, self.box, has_vectors=bool(self.box.walls) or not self._is_plain)

    @property
    def _is_plain(self) -> bool:
        return not self.staggered and not self.box.fold

    @cached_property
    def _seams(self) -> Seams:
        mirrors = any(wall is Wall.MIRROR for _, wall in self.box.walls)
        fold = self.box.fold
        return Seams(mirrors or bool(fold), mirrors, cut_cells=fold is Fold.NORTH_T)

    def _prefix(self, tile: int) -> str:
        return "block"

    @cached_property
    def _axes(self) -> list[Axis]:
        blocks, box = self.blocks, self.box
        return [
            Axis(
                number,
                cuts.tolist(),
                blocks.halo[number],
                blocks.symmetric,
                blocks.block_size[number] if blocks.block_size else 0,
                box.periodic[number],
                dict(box.walls),
                box.fold,
            )
            for number, cuts in enumerate(blocks.cuts[0])
        ]

    @cached_property
    def _runs(self) -> list[Callable[[int, int, int, Folding], tuple[Run, ...]]]:
        return [cache(axis.runs) for axis in self._axes]

    def _sheets(self, stagger: Stagger, depth: int, block: int) -> tuple[_Sheet, ...]:
        """Only under a fold do the runs of the first axis depend on those of the second."""
        part = self.blocks.part[block].tolist()
        along = zip(self._runs, part, stagger, strict=True)
        sheet = tuple(runs(k, between, depth, Folding()) for runs, k, between in along)
        if not self.box.fold:
            return (sheet,)
        first_axis = partial(self._runs[0], part[0], stagger[0], depth)
        return tuple((first_axis(row.folding), (row,)) for row in sheet[1])

    def _regions(self, sheets: tuple[_Sheet, ...]) -> Iterator[_Region]:
        every = (runs[::-1] for sheet in sheets for runs in product(*sheet[::-1]))
        return (r for r in every if self.box.corners or sum(run.outside for run in r) <= 1)

    def _halos(self, stagger: Stagger, component: int | None, depth: int) -> Halos:
        signing = self._signing(component)
        strides = (self.blocks.split[0].cumprod() // self.blocks.split[0]).tolist()
        points = cache(_box_points)  # most blocks are alike in part, and share their lists
        lists = cache(partial(_lists, points))

        @cache
        def halo(sheets: tuple[_Sheet, ...]) -> Halo:
            pieces, nowhere = [], []
            for region in self._regions(sheets):
                source = tuple(run.source for run in region if run.source)
                target = tuple(run.target for run in region)
                if len(source) < len(region):
                    nowhere.append(points(target))
                elif not all(run.stays for run in region):
                    shift = sum(run.shift * k for run, k in zip(region, strides, strict=True))
                    pieces.append((shift, _Piece(source, target, _negates(region, signing))))
            links = [Link(shift, 0, *lists(joined)) for shift, joined in self._joined(pieces)]
            return Halo(links, nowhere)

        return lambda block: halo(self._sheets(stagger, depth, block))

    def _joined(self, pieces: list[tuple[int, _Piece]]) -> list[tuple[int, tuple[_Piece, ...]]]:
        """A plain mesh has a link for each region. Any other has one for each source block."""
        if self._is_plain:
            return [(shift, (piece,)) for shift, piece in pieces]
        by_source = defaultdict(list)
        for shift, piece in pieces:
            by_source[shift].append(piece)
        return [(shift, tuple(by_source[shift])) for shift in sorted(by_source)]

    def _numbered(self, stagger: Stagger, block: int) -> Numbering:
        shape = self.blocks.shapes(stagger, block).tolist()
        ids = np.full(math.prod(shape), -1, dtype=np.int64)
        owned = np.zeros(len(ids), dtype=np.bool_)
        normal = self._orienting(stagger)
        orientation = np.ones(len(ids), dtype=np.int8)
        part, first_id = self.blocks.part[block].tolist(), self._first_id(stagger)
        for region in self._regions(self._sheets(stagger, max(self.blocks.halo), block)):
            if in_mesh := self._in_mesh(stagger, part, region):
                points = _box_points(tuple(run.target for run in region))
                ids[points] = first_id + _box_points(in_mesh)
                if all(run.stays for run in region):
                    owned[points] = True
                if _negates(region, normal):
                    orientation[points] = -1
        positions = self._positions(stagger, part, shape)
        positions[ids < 0] = 0
        signs = None if normal is None else orientation
        return Numbering(ids, np.flatnonzero(owned), signs, positions)

    def _in_mesh(self, stagger: Stagger, part: list[int], region: _Region) -> tuple[Span, ...]:
        """The region's sources in an array of the whole mesh. Empty if it has none."""
        spans = []
        for axis, between, number, run in zip(self._axes, stagger, part, region, strict=True):
            if not run.source:
                return ()
            start = axis.first_place(number + run.shift, between) // 2 + run.source.start
            spans.append(run.source._replace(start=start, extent=axis.cuts[-1] + between))
        return tuple(spans)

    def _first_id(self, stagger: Stagger) -> int:
        """As on tiles, the faces of all directions are counted on. So are the edges."""
        every = list(grids.locations(len(stagger)).values())
        earlier = (one for one in every[: every.index(stagger)] if sum(one) == sum(stagger))
        return sum(math.prod(map(sum, zip(self.box.size, one, strict=True))) for one in earlier)

    def _positions(self, stagger: Stagger, part: list[int], shape: list[int]) -> Reals:
        """A halo lies beside its block, also beyond an edge, and not at its owner."""
        positions = np.zeros((*shape[::-1], 3))
        for k, axis in enumerate(self._axes):
            along = axis.first_place(part[k], stagger[k]) / 2 + np.arange(shape[k])
            positions[..., k] = along.reshape(-1, *[1] * k)
        return positions.reshape(-1, 3)

    def _scenery(self) -> Scenery:
        blocks = self.blocks

        def in_space(places: Points) -> Reals:
            return np.pad(places / 2, [(0, 0), (0, 3 - len(self._axes))])

        def walls(domain: int) -> Iterator[tuple[Wall, Reals]]:
            block = blocks.of_domain[domain]
            for side, wall in self.box.walls:
                axis, out = side.value
                ends = blocks.first[block] + np.outer([0, 1], blocks.count[block])
                ends[:, axis] = ends[int(out > 0), axis]
                if ends[0, axis] == (self.box.size[axis] if out > 0 else 0):
                    yield wall, in_space(2 * ends)[None]

        return self._landscape(lambda block: in_space(blocks.cells(block)), walls)


def _negates(region: _Region, component: int | None) -> bool:
    if component is None:
        return False
    return (region[component].mirrored + sum(run.turned for run in region)) % 2 == 1


def _lists(
    points: Callable[[tuple[Span, ...]], Points], pieces: Sequence[_Piece]
) -> tuple[Points, Points, Signs | None]:
    """HtoB, BtoH and the signs, by destination."""
    htobs, btohs = [points(p.source) for p in pieces], [points(p.target) for p in pieces]
    sign = None
    if any(piece.negated for piece in pieces):
        sign = np.array([-1 if p.negated else 1 for p in pieces], np.int8)
        sign = sign.repeat(list(map(len, btohs)))
    if len(pieces) == 1:
        return htobs[0], btohs[0], sign
    btoh = np.concatenate(btohs)
    order = np.argsort(btoh)
    return np.concatenate(htobs)[order], btoh[order], None if sign is None else sign[order]


def _box_points(spans: tuple[Span, ...]) -> Points:
    points = np.zeros(1, dtype=np.int64)
    for span in spans[::-1]:
        along = span.start + span.step * np.arange(span.length)
        points = (points[:, None] * span.extent + along).ravel()
    return points
