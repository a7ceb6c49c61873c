"""An FMS mosaic file: its tiles, their sizes and their contacts. The file counts in cells of the
supergrid, from 1, and those are half cells of the model."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, Position, counted
from ..grids import Side
from ..meshes.contacts import Contact, Edge, Surface
from ..meshes.tiles import Geometry
from .netcdf import NetcdfFile, open_netcdf
from .supergrid import Supergrid, find_supergrid, geometry_of

_NAMES = re.compile(r"[^:]*:([^:]+)::[^:]*:([^:]+)")
_REGION = ",".join([r"\s*(\d{1,8})\s*:\s*(\d{1,8})\s*"] * 2)
_REGIONS = re.compile(f"{_REGION}::{_REGION}", re.ASCII)


class Size(NamedTuple):
    """A tile's cells, as the description gives them."""

    cells: tuple[int, ...]
    at: Position


class _Written(NamedTuple):
    """One half of a contact."""

    edge: Edge
    line: int  # the row or column that it lies in
    label: str


def read_mosaic(
    path: Path, at: Position, stated_sizes: Callable[[int], list[Size] | None]
) -> tuple[Surface, Geometry | None]:
    """`stated_sizes` takes the number of tiles."""
    with open_netcdf(path, at) as file:
        tiles = _tiles(file)
        contacts = _contacts(file, tiles)
        grids = _grids(file, len(tiles))
        stated = stated_sizes(len(tiles))
        halves = defaultdict(list)
        for half in (half for contact in contacts for half in contact):
            halves[half.edge.tile].append(half)
        cells = [
            _cells(file, name, stated[tile] if stated else None, grids[tile], halves[tile])
            for tile, name in enumerate(tiles)
        ]
        for tile, name in enumerate(tiles):
            for half in halves[tile]:
                _check_on_side(file, half, name, cells[tile])
        _check_overlaps(file, contacts, tiles)
    joined = tuple(Contact(near.edge, far.edge) for near, far in contacts)
    return Surface(np.array(cells, dtype=np.int64), joined), geometry_of(grids)


def _strings(file: NetcdfFile, variable: str) -> list[str]:
    """C pads characters with zero bytes, and Fortran with spaces."""
    array = file.array(variable)
    if array.dtype.kind == "S" and array.ndim in (1, 2):
        rows = (row.tobytes().partition(b"\0")[0] for row in np.atleast_2d(array))
        return [row.decode("utf-8", "replace").strip() for row in rows]
    if array.dtype.kind in "OU" and array.ndim <= 1:
        return [str(text).strip() for text in np.atleast_1d(array)]
    raise file.error(f"{variable} is not a list of strings")


def _tiles(file: NetcdfFile) -> list[str]:
    if "gridtiles" not in file:
        advice = "make_solo_mosaic writes such a file from the grid files of the tiles"
        if parts := [name for name in file if name.endswith("_mosaic_file")]:
            advice = f"this is a coupler's mosaic: use the file that its {' or '.join(parts)} names"
        raise file.error("this is not a mosaic of tiles: it has no variable gridtiles", advice)
    tiles = _strings(file, "gridtiles")
    if not tiles or len(set(tiles)) < len(tiles):
        raise file.error("gridtiles must list one tile or more, each with a name of its own")
    return tiles


def _grids(file: NetcdfFile, tiles: int) -> list[Supergrid | None]:
    if "gridfiles" not in file:
        return [None] * tiles
    names = _strings(file, "gridfiles")
    if len(names) != tiles:
        raise file.error(
            f"there are {counted(len(names), 'gridfile')} for {counted(tiles, 'tile')}"
        )
    # The folder that the file names is often that of the machine where it was made.
    folders = _strings(file, "gridlocation")[:1] if "gridlocation" in file else []
    return [
        find_supergrid([file.path.parent / folder / name for folder in (*folders, ".")], file.at)
        for name in names
    ]


def _contacts(file: NetcdfFile, tiles: list[str]) -> list[tuple[_Written, _Written]]:
    if "contacts" not in file and "contact_index" not in file:
        return []
    names, indices = _strings(file, "contacts"), _strings(file, "contact_index")
    if len(names) != len(indices):
        message = f"contacts has {len(names)} rows, but contact_index has {len(indices)}"
        raise file.error(message)
    numbers = {name: number for number, name in enumerate(tiles)}
    contacts = []
    for number, (name, index) in enumerate(zip(names, indices, strict=True), start=1):
        label = f"contact {number} ({index[:80]!r})"
        ends, regions = _NAMES.fullmatch(name), _REGIONS.fullmatch(index)
        if not ends:
            raise file.error(f"contact {number} is {name!r}, and not MOSAIC:TILE::MOSAIC:TILE")
        if not regions:
            raise file.error(f"{label} is not of the form is:ie,js:je::is:ie,js:je")
        for tile in ends.groups():
            if tile not in numbers:
                raise file.error(f"{label} names the tile {tile!r}, which is not in gridtiles")
        bounds = list(map(int, regions.groups()))
        near = _half(file, label, numbers[ends[1]], bounds[:4])
        far = _half(file, label, numbers[ends[2]], bounds[4:])
        lengths = [abs(half.edge.end - half.edge.start) for half in (near, far)]
        if lengths[0] != lengths[1]:
            message = f"{label} joins {lengths[0]} supergrid cells to {lengths[1]}"
            raise file.error(message, "halogen copies values, and does not interpolate")
        if near.edge == far.edge:
            raise file.error(f"{label} joins each of its cells to itself")
        contacts.append((near, far))
    return contacts


def _half(file: NetcdfFile, label: str, tile: int, bounds: list[int]) -> _Written:
    i, j = bounds[:2], bounds[2:]
    if 0 in bounds:
        raise file.error(f"{label} has an index 0, but a mosaic counts from 1")
    if i[0] != i[1] and j[0] != j[1]:
        message = f"{label} is an area and not a line, as that of a nest is"
        raise file.error(message, "halogen copies values, and does not interpolate")
    if i[0] == i[1]:
        line, (first, last), side = i[0], j, Side.WEST if i[0] == 1 else Side.EAST
    else:
        line, (first, last), side = j[0], i, Side.SOUTH if j[0] == 1 else Side.NORTH
    start, end = (first - 1, last) if first < last else (first, last - 1)
    if start % 2 or end % 2 or (line > 1 and line % 2):
        advice = "a mosaic counts supergrid cells, which are two to each of the model's"
        raise file.error(f"{label} ends in the middle of a cell", advice)
    return _Written(Edge(tile, side, start, end), line, label)


def _cells(
    file: NetcdfFile, name: str, stated: Size | None, grid: Supergrid | None, halves: list[_Written]
) -> tuple[int, ...]:
    if stated and grid and stated.cells != grid.cells:
        raise InputError(
            stated.at,
            f"size gives {name} {list(stated.cells)} cells, but {grid.path} has {list(grid.cells)}",
            "size counts the model's cells, and may be left out where the grid files are present",
        )
    if known := stated or grid:
        return known.cells
    # A contact on the east or the north lies in the last column or row.
    lines = [[h.line for h in halves if h.edge.side is side] for side in (Side.EAST, Side.NORTH)]
    if not all(lines):
        raise file.error(
            f"the size of {name} is unknown: its grid file is absent, and no contacts show it",
            "put the grid file beside the mosaic, or give 'size: [nx, ny]' in the model's cells",
        )
    return tuple(max(found) // 2 for found in lines)


def _check_on_side(file: NetcdfFile, half: _Written, name: str, cells: tuple[int, ...]) -> None:
    axis, _ = half.edge.side.value
    too_long = max(half.edge.start, half.edge.end) > 2 * cells[1 - axis]
    if too_long or half.line not in (1, 2 * cells[axis]):
        raise file.error(
            f"{half.label} is not on a side of {name}, "
            f"which has {2 * cells[0]} x {2 * cells[1]} supergrid cells"
        )


def _check_overlaps(
    file: NetcdfFile, contacts: list[tuple[_Written, _Written]], tiles: list[str]
) -> None:
    """Stretches may overlap where they say the same, as when a contact is listed from both ends."""
    by_side = defaultdict(list)
    for near, far in (ends for contact in contacts for ends in (contact, contact[::-1])):
        one, other = near.edge, far.edge
        slope = one.direction * other.direction
        meaning = (other.tile, other.side.name, slope, other.start - slope * one.start)
        by_side[one.tile, one.side].append((sorted((one.start, one.end)), meaning, near.label))
    for (tile, side), stretches in by_side.items():
        reach = 0
        for (span, meaning, label), (later, differing, other_label) in pairwise(sorted(stretches)):
            reach = max(reach, span[1])
            if later[0] < reach and meaning != differing:
                where = f"the {side.name.lower()} side of {tiles[tile]}"
                raise file.error(f"{label} and {other_label} overlap on {where}")
