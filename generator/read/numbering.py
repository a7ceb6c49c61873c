"""A domain's global ids, owned points, orientations and coordinates."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, counted
from ..model import Numbering, Points
from . import values
from .document import Node
from .lists import Listed, Space, read_integers, read_points, read_signs

KEYS = ("ids", "owned", "orientation", "coordinates")


def by_location(
    entries: Mapping[str, Node], key: str, locations: Mapping[str, object]
) -> Mapping[str, Node]:
    """The optional mapping under `key`, whose own keys must be locations of the domain."""
    if key not in entries:
        return {}
    table = values.table(entries[key], key)
    for location in table.keys.values():
        values.reference(location, "location of this domain", locations)
    return table.values


def read_ids(node: Node) -> Listed:
    ids = read_integers(node, "ids")
    for index in np.flatnonzero(ids.values < -1)[:1]:
        message = f"the id {ids.values[index]} is negative"
        raise InputError(ids.locate(int(index)), message, "ids count from 0, and -1 is padding")
    return ids


def read_numbering(
    entries: Mapping[str, Node], spaces: Mapping[str, Space], known_ids: Mapping[str, Points]
) -> dict[str, Numbering]:
    """`known_ids` has the lists under `ids` that the caller has read already."""
    ids, owned, orientation, coordinates = (by_location(entries, key, spaces) for key in KEYS)
    numbering = {}
    for name, space in spaces.items():
        numbers = known_ids.get(name)
        if numbers is None and name in ids:
            numbers = read_ids(ids[name]).values
        if numbers is not None:
            _check_length(ids[name], len(numbers), "id", space)
        numbering[name] = Numbering(
            numbers,
            np.unique(read_points(owned[name], "owned", space).values) if name in owned else None,
            read_signs(orientation[name], "orientation", space.size)
            if name in orientation
            else None,
            _read_coordinates(coordinates[name], space) if name in coordinates else None,
        )
    return numbering


def _read_coordinates(node: Node, space: Space) -> NDArray[np.float64]:
    rows = [
        values.one_or_each(row, "a position", 3, "axis", values.number)
        for row in values.items(node, "coordinates")
    ]
    _check_length(node, len(rows), "position", space)
    return np.array(rows, dtype=np.float64)


def _check_length(node: Node, length: int, noun: str, space: Space) -> None:
    if length != space.size:
        points = counted(space.size, f"{space.location} point")
        raise InputError(node.at, f"domain {space.domain} has {points} but {counted(length, noun)}")
