"""Coordinates of mesh points: on the unit sphere, or in a plane with z = 0."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .incidence import Incidence

Reals = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Positions:
    xyz: Reals  # a row for each point
    on_sphere: bool

    @classmethod
    def of(cls, xyz: Reals, on_sphere: bool) -> "Positions":
        if on_sphere:
            radius = np.linalg.norm(xyz, axis=1, keepdims=True)
            xyz = xyz / np.where(radius > 0, radius, 1)
        return cls(xyz, on_sphere)

    @classmethod
    def of_radians(cls, longitude: Reals, latitude: Reals) -> "Positions":
        across = np.cos(latitude)
        xyz = (across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude))
        return cls(np.column_stack(xyz), on_sphere=True)

    def centres(self, corners: Incidence) -> "Positions":
        """The mean of each row's points. No row may be empty."""
        sums = [np.add.reduceat(axis[corners.items], corners.starts[:-1]) for axis in self.xyz.T]
        means = np.column_stack(sums) / np.diff(corners.starts)[:, None]
        return Positions.of(means, self.on_sphere)
