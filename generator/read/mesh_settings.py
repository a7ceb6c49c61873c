"""What the settings of the structured mesh kinds have in common."""

from collections.abc import Mapping
from functools import partial

from .. import limits
from ..errors import InputError
from . import values
from .document import Node

WIDEST_HALO = 1024


def per_axis(
    entries: Mapping[str, Node], key: str, axes: int, default: int, least: int, most: int
) -> tuple[int, ...]:
    if key not in entries:
        return (default,) * axes
    read = partial(values.integer, least=least, most=most)
    return values.one_or_each(entries[key], key, axes, "axis", read)


def check_size(node: Node, domains: int, halo_points: int, largest_domain: int) -> None:
    for count, limit, what in (
        (domains, limits.DOMAINS, "domains"),
        (halo_points, limits.LIST_LENGTH, "halo points"),
        (largest_domain, limits.POINTS_PER_DOMAIN, "points in one domain"),
    ):
        if count > limit:
            raise InputError(node.at, f"this mesh has {count} {what}, and the limit is {limit}")
