"""What the settings of the structured mesh kinds have in common."""

from collections.abc import Callable, Mapping
from functools import partial

from .. import limits
from ..errors import InputError
from ..grids import Side, Wall
from . import values
from .document import Node, Sequence

WIDEST_HALO = 1024


def per_axis(
    entries: Mapping[str, Node], key: str, axes: int, default: int, least: int, most: int
) -> tuple[int, ...]:
    if key not in entries:
        return (default,) * axes
    read = partial(values.integer, least=least, most=most)
    return values.one_or_each(entries[key], key, axes, "axis", read)


def per_tile(
    node: Node, what: str, tiles: int, axes: int, most: int
) -> tuple[tuple[int, ...], ...]:
    """A number or an [x, y] for all tiles, or a list with an [x, y] for each."""

    def one(item: Node, what: str) -> tuple[int, ...]:
        read = partial(values.integer, least=1, most=most)
        return values.one_or_each(item, what, axes, "axis", read)

    if isinstance(node, Sequence) and any(isinstance(item, Sequence) for item in node):
        return values.one_or_each(node, what, tiles, "tile", one)
    return (one(node, what),) * tiles


def read_walls(
    entries: Mapping[str, Node], axes: int, obstacle: Callable[[Side], str | None]
) -> tuple[tuple[Side, Wall], ...]:
    """In the order of the sides. `obstacle` says why a side can have no wall."""
    if "walls" not in entries:
        return ()
    sides = {side.name.lower(): side for side in Side}
    written = values.record(entries["walls"], "walls", [], sides)
    for name, key in values.table(entries["walls"], "walls").keys.items():
        lacking = f"the mesh has only {axis_count(axes)}"
        if cause := (lacking if sides[name].value[0] >= axes else obstacle(sides[name])):
            raise InputError(key.at, f"the {name} side cannot have a wall: {cause}")
    return tuple(
        (side, values.choice(written[name], "wall", Wall))
        for name, side in sides.items()
        if name in written
    )


def axis_count(axes: int) -> str:
    return "1 axis" if axes == 1 else f"{axes} axes"


def check_size(node: Node, domains: int, halo_points: int, largest_domain: int) -> None:
    for count, limit, what in (
        (domains, limits.DOMAINS, "domains"),
        (halo_points, limits.LIST_LENGTH, "halo points"),
        (largest_domain, limits.POINTS_PER_DOMAIN, "points in one domain"),
    ):
        if count > limit:
            raise InputError(node.at, f"this mesh has {count} {what}, and the limit is {limit}")
