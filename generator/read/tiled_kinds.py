"""The settings of the kinds that are tiles: cubed spheres, mosaics, and Cartesian meshes with a
fold or with staggered locations."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError, counted
from ..grids import Box, Fold
from ..meshes import surfaces
from ..meshes.blocks import Blocks
from ..meshes.contacts import Surface
from ..meshes.tiles import Geometry, TiledMesh
from ..model import Topology
from . import values
from .document import Node, Sequence
from .mesh_settings import WIDEST_HALO, check_size, per_axis
from .mosaic import Size, read_mosaic

CARTESIAN_KEYS = ("fold", "pivot", "staggered", "symmetric")
_COMMON_KEYS = ("split", "halo", "corners", "staggered", "symmetric")
_LONGEST_SIDE = 10**7
_MOST_CROSSINGS = 16  # of tiles by a halo; the ways into its corners grow with the square


def is_tiled(entries: Mapping[str, Node]) -> bool:
    """Whether a Cartesian mesh needs more than a plain box has."""
    if "pivot" in entries and "fold" not in entries:
        raise InputError(entries["pivot"].at, "a pivot needs a fold", "add 'fold: north'")
    tiled = "fold" in entries or values.flag(entries, "staggered")
    if "symmetric" in entries and not tiled:
        message = "'symmetric' is for staggered locations, and this mesh has none"
        raise InputError(entries["symmetric"].at, message, "add 'staggered: true'")
    return tiled


def tiled_cartesian(node: Node, entries: Mapping[str, Node], axes: int) -> Topology:
    if axes != 2:
        what = "a fold needs" if "fold" in entries else "staggered locations need"
        message = f"{what} a mesh of 2 axes, but this has {axes}"
        raise InputError(entries["size"].at, message, "give a vertical axis as a field's levels")
    nx, ny = per_axis(entries, "size", 2, 1, 1, _LONGEST_SIDE)
    wraps_x, wraps_y = "fold" in entries, False
    if "periodic" in entries:
        wraps_x, wraps_y = values.one_or_each(
            entries["periodic"], "periodic", 2, "axis", values.boolean
        )
    pivot = None
    if "fold" in entries:
        values.reference(entries["fold"], "fold", ["north"])
        pivot = surfaces.Pivot.F
        if "pivot" in entries:
            pivot = values.choice(entries["pivot"], "pivot", surfaces.Pivot)
        if wraps_y or not wraps_x:
            message = "a mesh with a north fold wraps in x, and not in y"
            raise InputError(entries["periodic"].at, message, "write 'periodic: [true, false]'")
        if nx % 2:
            message = f"a north fold needs an even number of cells in x, but there are {nx}"
            raise InputError(entries["size"].at, message, "its pivots are half a row apart")
    fold = {None: None, surfaces.Pivot.F: Fold.NORTH_F, surfaces.Pivot.T: Fold.NORTH_T}[pivot]
    box = Box((nx, ny), (wraps_x, wraps_y), fold, (), values.flag(entries, "corners", default=True))
    return _topology(
        node, entries, surfaces.box((nx, ny), (wraps_x, wraps_y), pivot), "block", box=box
    )


def _cubed_sphere(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a cubed sphere", ["kind", "n"], _COMMON_KEYS)
    n = values.integer(entries["n"], "n", 1, _LONGEST_SIDE)
    geometry = partial(surfaces.on_cubed_sphere, n)
    return _topology(node, entries, surfaces.cubed_sphere(n), "tile{}", geometry)


def _mosaic(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a mosaic", ["kind", "file"], ["size", *_COMMON_KEYS])
    at = entries["file"].at
    path = Path(at.source.path).parent / values.text(entries["file"], "file", "a path")

    def stated_sizes(tiles: int) -> list[Size] | None:
        if "size" not in entries:
            return None
        pairs = _per_tile(entries["size"], "size", tiles, _LONGEST_SIDE)
        return [Size(pair, entries["size"].at) for pair in pairs]

    surface, geometry = read_mosaic(path, at, stated_sizes)
    return _topology(node, entries, surface, "tile{}", geometry)


def _per_tile(node: Node, what: str, tiles: int, most: int) -> tuple[tuple[int, ...], ...]:
    """A number or an [x, y] for all tiles, or a list with an [x, y] for each."""

    def pair(item: Node, what: str) -> tuple[int, ...]:
        read = partial(values.integer, least=1, most=most)
        return values.one_or_each(item, what, 2, "axis", read)

    if isinstance(node, Sequence) and any(isinstance(item, Sequence) for item in node):
        return values.one_or_each(node, what, tiles, "tile", pair)
    return (pair(node, what),) * tiles


def _topology(
    node: Node,
    entries: Mapping[str, Node],
    surface: Surface,
    domain_prefix: str,
    geometry: Geometry | None = None,
    box: Box | None = None,
) -> Topology:
    cells = surface.cells.tolist()
    split: tuple[tuple[int, ...], ...] = ((1, 1),) * len(cells)
    if "split" in entries:
        split = _per_tile(entries["split"], "split", len(cells), limits.DOMAINS)
    halo_x, halo_y = per_axis(entries, "halo", 2, 1, 0, WIDEST_HALO)
    staggered = values.flag(entries, "staggered", default=True)
    symmetric = values.flag(entries, "symmetric", default=True)
    if staggered and not symmetric and not (halo_x and halo_y):
        message = "without 'symmetric', a tile's west and south faces lie in the halo, which is 0"
        raise InputError(entries["symmetric"].at, message)
    if max(halo_x, halo_y) > _MOST_CROSSINGS * surface.cells.min():
        raise InputError(
            entries["halo"].at,
            f"the halo may be at most {_MOST_CROSSINGS} times the shortest side of a tile, "
            f"which has {counted(int(surface.cells.min()), 'cell')}",
        )

    domains = rim_points = largest = 0
    for (nx, ny), (px, py) in zip(cells, split, strict=True):
        for length, parts in ((nx, px), (ny, py)):
            if parts > length:
                message = f"an axis of {length} cells cannot be split into {parts} domains"
                raise InputError(entries["split"].at, message)
        domains += px * py
        rim_points += (nx + (2 * halo_x + 1) * px) * (ny + (2 * halo_y + 1) * py) - nx * ny
        largest = max(largest, (nx // px + 2 * halo_x + 2) * (ny // py + 2 * halo_y + 2))
    check_size(node, domains, rim_points, largest)

    blocks = Blocks(surface.cells, np.array(split, dtype=np.int64), (halo_x, halo_y), symmetric)
    corners = values.flag(entries, "corners", default=True)
    return TiledMesh(surface, blocks, staggered, corners, domain_prefix, geometry, box).topology(
        node.at
    )


KINDS: dict[str, Callable[[Node, int], Topology]] = {
    "cubed_sphere": _cubed_sphere,
    "mosaic": _mosaic,
}
