"""The grid file of a tile in an FMS mosaic, which has a point at every half cell."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import Position
from ..meshes.tiles import Geometry
from ..model import Points
from .netcdf import open_netcdf


@dataclass(frozen=True, eq=False)
class Supergrid:
    path: Path
    at: Position
    cells: tuple[int, int]  # the model's
    in_degrees: bool

    def positions(self, x: Points, y: Points) -> NDArray[np.float64]:
        east, north = (values[y, x].astype(np.float64) for values in self._nodes)
        if not self.in_degrees:
            return np.column_stack([east, north, np.zeros_like(east)])
        east, north = np.radians(east), np.radians(north)
        radius = np.cos(north)
        return np.column_stack([radius * np.cos(east), radius * np.sin(east), np.sin(north)])

    @cached_property
    def _nodes(self) -> list[NDArray[np.float64]]:
        """Read on demand: they can be gigabytes, and generating code needs none of them."""
        with open_netcdf(self.path, self.at) as file:
            nodes = [file.array(name) for name in "xy"]
            if not all(a.dtype.kind in "fiu" and np.isfinite(a).all() for a in nodes):
                raise file.error("x and y must be finite numbers")
        return nodes


def find_supergrid(candidates: list[Path], at: Position) -> Supergrid | None:
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        return None
    with open_netcdf(path, at) as file:
        shape, other = (tuple(file.dimensions(name).values()) for name in "xy")
        if shape != other or len(shape) != 2 or any(n < 3 or n % 2 == 0 for n in shape):
            raise file.error(
                f"this is not a supergrid: x has the shape {list(shape)}, and y {list(other)}",
                "for nx by ny cells, both have 2 ny + 1 rows of 2 nx + 1 points",
            )
        in_degrees = str(file.attribute("x", "units") or "degrees").lower().startswith("deg")
    return Supergrid(path, at, (shape[1] // 2, shape[0] // 2), in_degrees)


def geometry_of(grids: list[Supergrid | None]) -> Geometry | None:
    present = [grid for grid in grids if grid]
    if len(present) < len(grids):
        return None
    return lambda tile, x, y: present[tile].positions(x, y)
