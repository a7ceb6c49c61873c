"""An MPAS mesh. Messages count from 1, as the file does."""

from dataclasses import replace

import numpy as np

from ..meshes.incidence import Incidence, contains, starts_of
from ..meshes.positions import Positions
from ..meshes.unstructured import Border, Graph, Mesh
from ..model import Points
from .netcdf import NetcdfFile
from .netcdf_tables import read_indices, read_reals, text_attribute

_NEEDED = ("nEdgesOnCell", "edgesOnCell", "verticesOnCell")


def read_mpas(file: NetcdfFile) -> Mesh:
    if missing := [name for name in _NEEDED if name not in file]:
        advice = "name the mesh, init or restart file; output files often leave the mesh out"
        state = "there is no MPAS connectivity"
        if len(missing) < len(_NEEDED) or "cellsOnCell" in file:
            state = "the MPAS connectivity is incomplete"
        if any(text_attribute(file, name, "cf_role") == "mesh_topology" for name in file):
            advice = "this is a UGRID file; use kind: ugrid"
        raise file.error(f"{state}: it lacks {', '.join(missing)}", advice)
    sides, filled = read_indices(file, "nEdgesOnCell", 1)
    if not len(sides):
        raise file.error("the mesh has no cells")
    for cell in np.flatnonzero(filled | (sides < 1))[:1]:
        raise file.error(f"cell {cell + 1} has no connectivity: its nEdgesOnCell is {sides[cell]}")

    borders = {
        "edge": _border(file, sides, "edgesOnCell", "nEdges", "cellsOnEdge"),
        "vertex": _border(file, sides, "verticesOnCell", "nVertices", "cellsOnVertex"),
    }
    graph = borders["edge"].graph()
    if "cellsOnCell" in file:
        _check_neighbours(file, sides, graph)
    counts = {"cell": len(sides)} | {name: one.of_cell.width for name, one in borders.items()}
    positions = {name: _positions(file, name.title(), count) for name, count in counts.items()}
    return Mesh(graph, borders, {name: found for name, found in positions.items() if found})


def _table(file: NetcdfFile, variable: str, dimension: str, length: int) -> Points:
    """A row for each point, counting from 0. An entry that names nothing is negative."""
    table, filled = read_indices(file, variable, 2)
    table = np.where(filled, -1, table - 1)
    if list(file.dimensions(variable))[-1] == dimension:
        table = table.T
    if len(table) != length:
        raise file.error(f"{variable} has {len(table)} rows, but {dimension} is {length}")
    return table


def _of_cell(file: NetcdfFile, variable: str, sides: Points) -> Points:
    """Rows end to end. What follows a row's first nEdgesOnCell entries can be anything."""
    table = _table(file, variable, "nCells", len(sides))
    for cell in np.flatnonzero(sides > table.shape[1])[:1]:
        raise file.error(
            f"nEdgesOnCell is {sides[cell]} for cell {cell + 1}, "
            f"but {variable} has only {table.shape[1]} columns"
        )
    return table[np.arange(table.shape[1]) < sides[:, None]]


def _border(
    file: NetcdfFile, sides: Points, variable: str, dimension: str, cells_variable: str
) -> Border:
    items = _of_cell(file, variable, sides)
    count = file.length(dimension) or min(int(items.max()) + 1, len(items))
    of_cell = Incidence(starts_of(sides), items, count)
    for item in np.flatnonzero((items < 0) | (items >= count))[:1]:
        raise file.error(
            f"{variable} of cell {of_cell.rows()[item] + 1} holds {items[item] + 1}, "
            f"which is out of range: {dimension} is {count}",
            "MPAS counts from 1",
        )
    border = Border.of(of_cell)
    if cells_variable not in file:
        return border

    # As in MPAS, a point goes with the first cell that it lists.
    cells = len(sides)
    pairs = border.cells.rows() * cells + border.cells.items
    ruling = border.ruling_cell
    for column in _table(file, cells_variable, dimension, count).T[::-1]:
        has_it = contains(pairs, np.arange(count) * cells + column.clip(0, cells - 1))
        ruling = np.where(has_it & (column >= 0) & (column < cells), column, ruling)
    return replace(border, ruling_cell=ruling)


def _check_neighbours(file: NetcdfFile, sides: Points, graph: Graph) -> None:
    """The model reads cellsOnCell, so the rings of shared edges must hold all that it names."""
    count = len(sides)
    cell, other = np.repeat(np.arange(count), sides), _of_cell(file, "cellsOnCell", sides)
    for item in np.flatnonzero(other > count)[:1]:
        raise file.error(
            f"cellsOnCell of cell {cell[item] + 1} holds {other[item] + 1}, "
            f"which is out of range: nCells is {count}"
        )
    # Beyond a boundary, files have 0 or nCells + 1.
    real = (other >= 0) & (other < count) & (other != cell)
    cell, other = cell[real], other[real]
    listed = cell * count + other
    for item in np.flatnonzero(~contains(np.sort(listed), other * count + cell))[:1]:
        one, two = cell[item] + 1, other[item] + 1
        raise file.error(
            f"cellsOnCell is asymmetric: cell {one} lists {two}, but {two} does not list {one}"
        )
    joined = graph.neighbours.rows() * count + graph.neighbours.items
    for item in np.flatnonzero(~contains(joined, listed))[:1]:
        raise file.error(
            f"cellsOnCell joins the cells {cell[item] + 1} and {other[item] + 1}, "
            "but they have no edge in common in edgesOnCell"
        )


def _positions(file: NetcdfFile, suffix: str, count: int) -> Positions | None:
    on_sphere = text_attribute(file, None, "on_a_sphere").upper() != "NO"
    x, y, z = (read_reals(file, axis + suffix, count) for axis in "xyz")
    if x is not None and y is not None and z is not None:
        return Positions.of(np.column_stack([x, y, z]), on_sphere and bool(z.any()))
    longitude, latitude = (read_reals(file, axis + suffix, count) for axis in ("lon", "lat"))
    if on_sphere and longitude is not None and latitude is not None:
        return Positions.of_radians(longitude, latitude)
    return None
