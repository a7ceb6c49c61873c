"""The words of structured grids: their sides, the arrays of their blocks, and parts of a halo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


class Side(Enum):
    """The axis that crosses it, and the way out along that."""

    WEST = (0, -1)
    EAST = (0, 1)
    SOUTH = (1, -1)
    NORTH = (1, 1)
    BOTTOM = (2, -1)
    TOP = (2, 1)


class Wall(Enum):
    MIRROR = "mirror"
    NEAREST = "nearest"


class Fold(Enum):
    NORTH_F = "north_f"  # about corners
    NORTH_T = "north_t"  # about the centres of cells
    POLES = "poles"


DEEPEST_LAYER = 63
"""That `layers` may name. The runtime has a bit for each."""


def locations(axis_count: int) -> dict[str, tuple[int, ...]]:
    """For each axis, 1 if the points lie between cells."""
    if axis_count == 1:
        return {"cell": (0,), "xface": (1,)}
    if axis_count == 2:
        return {"cell": (0, 0), "xface": (1, 0), "yface": (0, 1), "corner": (1, 1)}
    faces = {"xface": (1, 0, 0), "yface": (0, 1, 0), "zface": (0, 0, 1)}
    edges = {"xedge": (0, 1, 1), "yedge": (1, 0, 1), "zedge": (1, 1, 0)}
    return {"cell": (0, 0, 0), **faces, **edges, "corner": (1, 1, 1)}


@dataclass(frozen=True)
class Rule:
    """How a pattern follows from a grid alone, so that the runtime can compute it too."""

    component: int | None = None  # the axis of the vector component whose signs it has
    depth: int | None = None  # its outermost layer. Layer 0 is the points that blocks share.
    layers: frozenset[int] | None = None
    sides: frozenset[Side] | None = None


@dataclass(frozen=True)
class Box:
    """A Cartesian mesh, in the terms in which a model gives one to a builder."""

    size: tuple[int, ...]
    periodic: tuple[bool, ...]
    fold: Fold | None
    walls: tuple[tuple[Side, Wall], ...]
    corners: bool


@dataclass(frozen=True, eq=False)
class Scenery:
    """What a picture shows beside the domains, in the coordinates of their points."""

    land_cells: int
    land: Callable[[], Iterator[Reals]]  # the cells of each omitted block
    walls: Callable[[int], Iterator[tuple[Wall, Reals]]]  # of a domain: pairs of opposite corners


@dataclass(frozen=True, eq=False)
class Frame:
    """Where a structured mesh has its halos in its arrays. If a builder gives the grid, only the
    number of axes is known."""

    axis_count: int
    halo: tuple[int, ...] = ()
    symmetric: bool = True
    block_size: tuple[int, ...] | None = None  # all arrays are as long as those of such a block
    firsts: tuple[tuple[int, ...], ...] = ()  # by domain: its first cell in its tile
    counts: tuple[tuple[int, ...], ...] = ()  # by domain: its cells
    box: Box | None = None
    scenery: Scenery | None = None  # if the mesh has coordinates
