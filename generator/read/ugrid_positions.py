"""The coordinates of a UGRID mesh, which CF's attributes say how to read."""

import re

import numpy as np

from ..meshes.positions import Positions, Reals
from .netcdf import NetcdfFile
from .netcdf_tables import read_reals, text_attribute

_LONGITUDE = re.compile(r"\b(grid_)?longitude\b|\bdegrees?_?e(ast)?\b")
_LATITUDE = re.compile(r"\b(grid_)?latitude\b|\bdegrees?_?n(orth)?\b")


def named_variables(file: NetcdfFile, mesh: str, attribute: str) -> list[str]:
    """Those that are there: tools that cut a file down leave the attribute as it was."""
    names = text_attribute(file, mesh, attribute).replace(",", " ").split()
    return [name for name in names if name in file]


def read_positions(file: NetcdfFile, mesh: str, place: str, count: int) -> Positions | None:
    """`place` is node, edge or face."""
    axes: list[Reals] = []
    angles = {}
    for name in named_variables(file, mesh, f"{place}_coordinates"):
        found = read_reals(file, name, count)
        if found is None:
            return None
        standard_name, units = (
            text_attribute(file, name, key).lower() for key in ("standard_name", "units")
        )
        axes.insert(0 if standard_name == "projection_x_coordinate" else len(axes), found)
        for angle in (_LONGITUDE, _LATITUDE):
            if angle.search(f"{standard_name} {units}"):
                angles[angle] = found if units.startswith("rad") else np.radians(found)
    if len(angles) == 2:
        return Positions.of_radians(angles[_LONGITUDE], angles[_LATITUDE])
    if len(axes) < 2:
        return None
    return Positions(np.column_stack([*axes, np.zeros(count)][:3]), on_sphere=False)
