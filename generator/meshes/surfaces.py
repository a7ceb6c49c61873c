"""FV3's cubed sphere: its contacts, and its coordinates."""

import numpy as np
from numpy.typing import NDArray

from ..grids import Side
from ..model import Points
from .contacts import Contact, Edge, Surface


def cubed_sphere(n: int) -> Surface:
    """The tiles form a staircase: a step east to the second, north to the third, and so on."""
    contacts = []
    for tile in range(6):
        ahead, behind, aside = (
            (Side.NORTH, Side.SOUTH, Side.EAST) if tile % 2 else (Side.EAST, Side.WEST, Side.NORTH)
        )
        contacts += [
            Contact(Edge(tile, ahead, 0, 2 * n), Edge((tile + 1) % 6, behind, 0, 2 * n)),
            Contact(Edge(tile, aside, 0, 2 * n), Edge((tile + 2) % 6, behind, 2 * n, 0)),
        ]
    return Surface(np.full((6, 2), n, dtype=np.int64), tuple(contacts))


_X, _Y, _Z = np.eye(3)
# Each tile's centre, and the directions of its two axes.
_FACES = np.array(
    [(_X, _Y, _Z), (_Y, -_X, _Z), (_Z, -_X, -_Y), (-_X, -_Z, -_Y), (-_Y, -_Z, _X), (-_Z, _Y, _X)]
)


def on_cubed_sphere(n: int, tile: int, x: Points, y: Points) -> NDArray[np.float64]:
    """FV3's usual gnomonic grid, whose points are evenly spaced along the cube's twelve edges."""
    half_edge = np.arcsin(1 / np.sqrt(3))
    a, b = (np.sqrt(2) * np.tan(half_edge * (along / n - 1)) for along in (x, y))
    on_cube = np.column_stack([np.ones_like(a), a, b]) @ _FACES[tile]
    return np.asarray(on_cube / np.linalg.norm(on_cube, axis=1, keepdims=True))
