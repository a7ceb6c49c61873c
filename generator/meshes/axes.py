"""One axis of a Cartesian mesh: where the points of a part's array really are, in runs.

Places are counted in half cells, so cell i is at 2i + 1 and the face before it at 2i."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from ..grids import Fold, Side, Wall


class End(Enum):
    """What lies beyond an end that has no wall."""

    OPEN = auto()
    FOLD = auto()


class Folding(NamedTuple):
    """What a row of the second axis means for the first."""

    crossed: bool = False  # it lies beyond a fold, so that its points are the opposite ones
    on_line: bool = False  # it is the fold, where the western of two opposite points owns


class Span(NamedTuple):
    """Evenly spaced points along one axis of an array."""

    start: int
    length: int
    step: int
    extent: int  # of that array


class Run(NamedTuple):
    """Consecutive points of an array that one part fills, all in the same way."""

    target: Span
    shift: int  # from this part to the owner
    source: Span | None  # None beyond an open end
    outside: bool  # of the part, which a face that it shares is not
    mirrored: bool  # an odd number of times
    turned: bool  # by a fold
    folding: Folding

    @property
    def stays(self) -> bool:
        """Whether these points are their own sources."""
        return self.shift == 0 and self.source == self.target


class _Image(NamedTuple):
    """The place that stands for another."""

    place: int | None
    way: Hashable  # places that have the same are neighbours, and their images evenly spaced
    mirrored: bool = False
    turned: bool = False
    folding: Folding = Folding()


@dataclass(frozen=True, eq=False)
class Axis:
    number: int
    cuts: list[int]  # the first cell of each part, and then the end
    halo: int
    symmetric: bool
    padded_to: int  # cells, or 0
    wraps: bool
    walls: dict[Side, Wall]  # of the whole mesh
    fold: Fold | None  # of the whole mesh: it joins the second axis, and turns the first

    def first_place(self, part: int, between: int) -> int:
        """Of the array's first point."""
        return 2 * (self.cuts[part] - self.halo) + (2 * (not self.symmetric) if between else 1)

    def runs(self, part: int, between: int, depth: int, folding: Folding) -> tuple[Run, ...]:
        """All points of the part's array that lie at most `depth` layers outside it."""
        depth = min(depth, self.halo)
        # Where the faces are not symmetric, the first face of the part is in the halo's memory.
        low = self.halo - (between and not self.symmetric)
        high = low + self.cuts[part + 1] - self.cuts[part] + between
        zones = pairwise([max(low - depth, 0), low, high, high + depth])
        return tuple(
            run
            for zone, outside in zip(zones, (True, False, True), strict=True)
            for run in self._runs(part, between, range(*zone), outside, folding)
        )

    def _runs(
        self, part: int, between: int, indices: range, outside: bool, folding: Folding
    ) -> Iterator[Run]:
        first, extent = self.first_place(part, between), self._extent(part, between)

        def follow(index: int) -> tuple[_Image, int]:
            """With the owner. A point between parts belongs to the lower."""
            image = self._image(first + 2 * index, folding)
            if image.place is None:
                return image, part
            return image, bisect_right(self.cuts, max(image.place - 1, 0) // 2) - 1

        while indices:
            image, owner = follow(indices[0])
            length = _leading(indices, partial(_goes_the_way, follow, image.way, owner))
            source = None
            if image.place is not None:
                second = follow(indices[1])[0].place if length > 1 else None
                step = 1 if second is None else (second - image.place) // 2
                start = (image.place - self.first_place(owner, between)) // 2
                source = Span(start, length, step, self._extent(owner, between))
            target = Span(indices[0], length, 1, extent)
            yield Run(target, owner - part, source, outside, *image[2:])
            indices = indices[length:]

    def _extent(self, part: int, between: int) -> int:
        cells = self.padded_to or self.cuts[part + 1] - self.cuts[part]
        return cells + 2 * self.halo + between * self.symmetric

    @cached_property
    def _ends(self) -> list[End | Wall]:
        folded = {None: [], Fold.POLES: [Side.SOUTH, Side.NORTH]}.get(self.fold, [Side.NORTH])
        sides = (Side((self.number, out)) for out in (-1, 1))
        return [End.FOLD if side in folded else self.walls.get(side, End.OPEN) for side in sides]

    def _image(self, place: int, folding: Folding) -> _Image:
        return self._wrapped(place, folding) if self.wraps else self._bounded(place)

    def _wrapped(self, place: int, folding: Folding) -> _Image:
        """The face at the seam is the last of the axis, and not the first."""
        period = 2 * self.cuts[-1]
        place = self._opposite(place) if folding.crossed else place
        names = [place, self._opposite(place)] if folding.on_line else [place]
        laps, rests = zip(*(divmod(name - 1, period) for name in names), strict=True)
        turned = rests[-1] < rests[0]
        return _Image(min(rests) + 1, (laps, turned), turned=turned)

    def _opposite(self, place: int) -> int:
        if self.fold is Fold.POLES:
            return place + self.cuts[-1]
        return 2 * (self.fold is Fold.NORTH_T) - place

    def _bounded(self, place: int) -> _Image:
        """Each reflection leaves less far to go, so this ends."""
        lines = (0, 2 * self.cuts[-1] - (self.fold is Fold.NORTH_T))
        crossings, mirrored, crossed = 0, False, False
        while not 0 <= place <= lines[1]:
            high = place > 0
            end, line = self._ends[high], lines[high]
            if end is End.OPEN:
                return _Image(None, (crossings, None))
            if end is Wall.NEAREST:
                place = line + (-1 if high else 1) * (place % 2)
            else:
                place = 2 * line - place
            crossings += 1
            mirrored ^= end is Wall.MIRROR
            crossed ^= end is End.FOLD
        on_line = (End.FOLD, place) in zip(self._ends, lines, strict=True)
        way = (crossings, place if on_line else -1)
        return _Image(place, way, mirrored, crossed, Folding(crossed, on_line))


def _goes_the_way(
    follow: Callable[[int], tuple[_Image, int]], way: Hashable, owner: int, index: int
) -> bool:
    image, found = follow(index)
    return (image.way, found) == (way, owner)


def _leading(indices: range, holds: Callable[[int], bool]) -> int:
    """How many it holds for. They come first, and are at least one, and mostly all."""
    if len(indices) == 1 or holds(indices[-1]):
        return len(indices)
    return bisect_left(indices, True, key=lambda index: not holds(index))
