"""Coordinates from the mesh files that lie beside a FESOM2 `dist_N` folder."""

import io
import warnings
from pathlib import Path

import numpy as np

from ..errors import InputError, Position
from ..meshes.incidence import Incidence
from ..meshes.positions import Positions, Reals
from .files import decode, read_bytes


def read_positions(dist: Path, at: Position, nodes: int, triangles: int) -> dict[str, Positions]:
    """No exchange depends on these files, so one that is absent or doesn't fit is passed over."""
    mesh = dist / ".." if dist.name in ("", "..") else dist.parent
    degrees = _read_columns(mesh / "nod2d.out", at, nodes, (1, 2))
    if degrees is None:
        return {}
    positions = {"node": Positions.of_radians(*np.radians(degrees).T)}
    corners = _read_columns(mesh / "elem2d.out", at, triangles, (0, 1, 2))
    if corners is not None and ((corners >= 1) & (corners <= nodes)).all():
        lists = Incidence(3 * np.arange(triangles + 1), corners.astype(np.int64).ravel() - 1, nodes)
        positions["triangle"] = positions["node"].centres(lists)
    return positions


def _read_columns(path: Path, at: Position, rows: int, columns: tuple[int, ...]) -> Reals | None:
    """The file has the number of rows, and then a line for each."""
    try:
        text = decode(path, read_bytes(path, at)).text
        lines = io.StringIO(text.lower().replace("d", "e").replace(",", " ").lstrip())
        if not rows or int(lines.readline()) != rows:
            return None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of empty lines
            table = np.loadtxt(lines, usecols=columns, max_rows=rows, ndmin=2)
    except (InputError, ValueError):
        return None
    return table if len(table) == rows and np.isfinite(table).all() else None
