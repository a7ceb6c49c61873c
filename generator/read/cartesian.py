"""The settings of a Cartesian mesh."""

import math
from collections.abc import Mapping

from .. import limits
from ..errors import InputError
from ..grids import Box, Fold, Side
from ..meshes.cartesian import Cartesian
from ..model import Topology
from . import layouts, values
from .document import Node, Sequence
from .mesh_settings import per_axis, read_walls

_KEYS = (*layouts.KEYS, "periodic", "corners", "walls", "fold", "pivot", "staggered")
_PIVOTS = {"T": Fold.NORTH_T, "F": Fold.NORTH_F}


def read_cartesian(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a cartesian mesh", ["kind", "size"], _KEYS)
    axes = len(list(entries["size"])) if isinstance(entries["size"], Sequence) else 1
    if not 1 <= axes <= 3:
        raise InputError(entries["size"].at, f"size must have 1 to 3 axes, but has {axes}")
    size = per_axis(entries, "size", axes, 1, 1, limits.POINTS_PER_DOMAIN)
    fold = _fold(entries)
    staggered = values.flag(entries, "staggered", default=bool(fold))
    if "symmetric" in entries and not staggered and not fold:
        message = "'symmetric' is for staggered locations, and this mesh has none"
        raise InputError(entries["symmetric"].at, message, "add 'staggered: true'")
    periodic = (bool(fold), False, False)[:axes]
    if "periodic" in entries:
        periodic = values.one_or_each(entries["periodic"], "periodic", axes, "axis", values.boolean)
    if fold:
        _check_fold(entries, fold, size, periodic)
    # The faces of all directions are counted on.
    if (axes * math.prod(n + 1 for n in size) if staggered else math.prod(size)) >= 2**63:
        raise InputError(entries["size"].at, "the global ids of this mesh do not fit in 63 bits")

    def obstacle(side: Side) -> str | None:
        if periodic[side.value[0]]:
            return f"the mesh wraps in {'xyz'[side.value[0]]}"
        if fold is Fold.POLES:
            return "it is a pole"
        return "it is the fold" if fold and side is Side.NORTH else None

    walls = read_walls(entries, axes, obstacle)
    box = Box(size, periodic, fold, walls, values.flag(entries, "corners", default=True))
    blocks = layouts.read_blocks(node, entries, [size], staggered, names_tiles=False)
    return Cartesian(blocks, staggered, box).topology(node.at)


def _fold(entries: Mapping[str, Node]) -> Fold | None:
    name = "fold" in entries and values.reference(entries["fold"], "fold", ["north", "poles"])
    if "pivot" not in entries:
        return {"north": Fold.NORTH_F, "poles": Fold.POLES}[name] if name else None
    if not name:
        raise InputError(entries["pivot"].at, "a pivot needs a fold", "add 'fold: north'")
    if name == "poles":
        message = "a pivot is for a north fold, and the poles have none"
        raise InputError(
            entries["pivot"].at, message, "each pole lies beyond the last row of cells"
        )
    return _PIVOTS[values.reference(entries["pivot"], "pivot", _PIVOTS)]


def _check_fold(
    entries: Mapping[str, Node], fold: Fold, size: tuple[int, ...], periodic: tuple[bool, ...]
) -> None:
    if len(size) != 2:
        message = f"a fold needs a mesh of 2 axes, but this has {len(size)}"
        raise InputError(entries["size"].at, message, "give a vertical axis as a field's levels")
    what = "a fold at the poles" if fold is Fold.POLES else "a north fold"
    if periodic != (True, False):
        message = f"a mesh with {what} wraps in x, and not in y"
        raise InputError(entries["periodic"].at, message, "write 'periodic: [true, false]'")
    if size[0] % 2:
        message = f"{what} needs an even number of cells in x, but there are {size[0]}"
        apart = "the cells that meet there" if fold is Fold.POLES else "its pivots"
        raise InputError(entries["size"].at, message, f"{apart} are half a row apart")
