"""The settings of the kinds that are tiles: cubed spheres and mosaics."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..errors import InputError, counted
from ..grids import Side
from ..meshes import surfaces
from ..meshes.contacts import Surface
from ..meshes.tiles import Geometry, TiledMesh
from ..model import Topology
from . import layouts, values
from .document import Node
from .mesh_settings import per_tile, read_walls
from .mosaic import Size, read_mosaic

_KEYS = (*layouts.KEYS, "corners", "staggered", "walls")
_LONGEST_SIDE = 10**7
_MOST_CROSSINGS = 16  # of tiles by a halo; the ways into its corners grow with the square


def _cubed_sphere(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a cubed sphere", ["kind", "n"], _KEYS)
    n = values.integer(entries["n"], "n", 1, _LONGEST_SIDE)
    geometry = partial(surfaces.on_cubed_sphere, n)
    return _topology(node, entries, surfaces.cubed_sphere(n), geometry)


def _mosaic(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a mosaic", ["kind", "file"], ["size", *_KEYS])
    at = entries["file"].at
    path = Path(at.source.path).parent / values.text(entries["file"], "file", "a path")

    def stated_sizes(tiles: int) -> list[Size] | None:
        if "size" not in entries:
            return None
        pairs = per_tile(entries["size"], "size", tiles, 2, _LONGEST_SIDE)
        return [Size(pair, entries["size"].at) for pair in pairs]

    surface, geometry = read_mosaic(path, at, stated_sizes)
    return _topology(node, entries, surface, geometry)


def _topology(
    node: Node, entries: Mapping[str, Node], surface: Surface, geometry: Geometry | None
) -> Topology:
    staggered = values.flag(entries, "staggered", default=True)
    sizes = list(map(tuple, surface.cells.tolist()))
    blocks = layouts.read_blocks(node, entries, sizes, staggered, names_tiles=True)
    shortest = int(surface.cells.min())
    if max(blocks.halo) > _MOST_CROSSINGS * shortest:
        raise InputError(
            entries["halo"].at,
            f"the halo may be at most {_MOST_CROSSINGS} times the shortest side of a tile, "
            f"which has {counted(shortest, 'cell')}",
        )

    def obstacle(side: Side) -> str | None:
        return None if surface.has_free_stretch(side) else "each tile has a contact all along it"

    surface = replace(surface, walls=read_walls(entries, 2, obstacle))
    corners = values.flag(entries, "corners", default=True)
    return TiledMesh(blocks, staggered, surface, corners, geometry).topology(node.at)


KINDS: dict[str, Callable[[Node, int], Topology]] = {
    "cubed_sphere": _cubed_sphere,
    "mosaic": _mosaic,
}
