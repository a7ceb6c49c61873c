"""Tiled meshes as geometry: where each point of each array lies on the sphere, and a solid-body
wind there. It knows nothing of contacts. A tile's chart simply goes on beyond its sides."""

from dataclasses import dataclass

import numpy as np

SPIN = np.array([0.3, -0.5, 0.8])  # about an axis that no symmetry of a mesh keeps
STAGGER = {"cell": (0, 0), "xface": (1, 0), "yface": (0, 1), "corner": (1, 1)}


def rotation(axis, degrees):
    """FV3's `rot_3d`: it turns the frame, and so turns points the other way."""
    c, s = np.round([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[[a, a, b, b], [a, b, a, b]] = c, s, -s, c
    return matrix


@dataclass(frozen=True)
class Cube:
    """FV3's `mirror_grid` makes the other tiles by rotating the first, with z towards the south."""

    n: int
    tiles = 6
    ROTATIONS = (
        [],
        [(2, -90)],
        [(2, -90), (0, 90)],
        [(2, -180), (0, 90)],
        [(2, 90), (1, 90)],
        [(1, 90)],
    )

    @property
    def size(self):
        return self.n, self.n

    def exists(self, x, y):
        return (abs(x - self.n / 2) <= self.n / 2) | (abs(y - self.n / 2) <= self.n / 2)

    def position(self, tile, x, y):
        """x and y are in cells. What sticks out of the cube is bent over its edges."""
        flat = np.stack([np.ones_like(x), 2 * x / self.n - 1, 2 * y / self.n - 1], axis=-1)
        cube = np.array([self._bent(point) for point in flat.reshape(-1, 3)]).reshape(flat.shape)
        spaced = np.sqrt(2) * np.tan(np.arcsin(3**-0.5) * cube)
        south = np.diag([1, 1, -1])
        points = spaced @ south / np.linalg.norm(spaced, axis=-1, keepdims=True)
        for axis, degrees in self.ROTATIONS[tile]:
            points = points @ rotation(axis, degrees).T
        return points @ south

    @staticmethod
    def _bent(point):
        face, point = 0, point.copy()
        while abs(point).max() > 1 + 1e-9:
            over = abs(point).argmax()
            point[face] -= np.sign(point[face]) * (abs(point[over]) - 1)
            point[over], face = np.sign(point[over]), over
        return point


@dataclass(frozen=True)
class Tripolar:
    """Elliptic coordinates about two poles, projected onto the sphere. Rows are ellipses that close
    in on the line between the poles, and the formula itself folds there."""

    size: tuple[int, int]
    pivot: str
    tiles = 1

    @property
    def _shift(self):
        return 0.5 * (self.pivot == "T")

    def exists(self, x, y):
        return (y >= 0) & (y <= 2 * (self.size[1] - self._shift))

    def position(self, tile, x, y):
        around = 2 * np.pi * (x - self._shift) / self.size[0]
        out = 1.5 * (self.size[1] - self._shift - y) / self.size[1]
        plane = 0.4 * np.cosh(out + 1j * around)
        scale = 1 + abs(plane) ** 2
        return np.stack([2 * plane.real, 2 * plane.imag, 2 - scale], axis=-1) / scale[..., None]


@dataclass(frozen=True)
class Patch:
    """The points of one array, flattened, in cells of its tile."""

    shape: object
    tile: int
    x: np.ndarray
    y: np.ndarray
    depths: np.ndarray  # layers outside the block, by axis

    @property
    def exists(self):
        return self.shape.exists(self.x, self.y)

    def position(self, dx=0, dy=0):
        return self.shape.position(self.tile, self.x + dx, self.y + dy)

    def wind(self, component):
        """Along the grid line through each point, from a quarter cell before it to one after."""
        step = (0.25, 0) if component == "u" else (0, 0.25)
        along = self.position(*step) - self.position(-step[0], -step[1])
        return (np.cross(SPIN, self.position()) * along).sum(axis=-1)

    def height(self):
        return self.position() @ [1.0, 2.3, 5.9]


def patches(shape, location, split, halo, symmetric=True):
    """One for each domain, in the documented order."""
    for tile in range(shape.tiles):
        for j, i in np.ndindex(*split[::-1]):
            axes, depths = [], []
            for axis, part in enumerate((i, j)):
                cells = np.array_split(range(shape.size[axis]), split[axis])[part]
                low, high = cells[0], cells[-1] + 1
                centres = np.arange(low - halo, high + halo) + 0.5
                faces = np.r_[centres[:1] - 0.5, centres + 0.5][0 if symmetric else 1 :]
                axes.append(faces if STAGGER[location][axis] else centres)
                depths.append(np.ceil(np.maximum(low - axes[-1], axes[-1] - high)).clip(0))
            x, y = (grid.ravel() for grid in np.meshgrid(*axes))
            yield Patch(shape, tile, x, y, np.reshape(np.meshgrid(*depths), (2, -1)))
