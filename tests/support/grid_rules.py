"""The rules of a Cartesian mesh as formulas on global indices, and random meshes to try them on.

It shares no code with the generator. Along an axis of n cells, cell i has the index i, and so has
the face before it. So the faces are 0 to n."""

from itertools import product
from typing import NamedTuple

import numpy as np

SIDES = [("west", "east"), ("south", "north"), ("bottom", "top")]
# For each axis, whether the points are faces.
STAGGERS = {
    1: {"cell": (0,), "xface": (1,)},
    2: {"cell": (0, 0), "xface": (1, 0), "yface": (0, 1), "corner": (1, 1)},
    3: {
        "cell": (0, 0, 0),
        "xface": (1, 0, 0),
        "yface": (0, 1, 0),
        "zface": (0, 0, 1),
        "xedge": (0, 1, 1),
        "yedge": (1, 0, 1),
        "zedge": (1, 1, 0),
        "corner": (1, 1, 1),
    },
}


def random_lengths(rng, cells):
    cuts = [cut for cut in range(1, cells) if rng.random() < 0.45]
    return np.diff([0, *cuts, cells]).tolist()


def random_land(rng, blocks):
    """Some of the blocks, and never all."""
    share = rng.choice([0, 0.2, 0.6])
    sea = rng.integers(len(blocks))
    return [list(block) for k, block in enumerate(blocks) if k != sea and rng.random() < share]


def random_mesh(rng, axes, fold=None):
    """The value of `mesh:`, small and awkward. `fold` is None, "F", "T" or "poles"."""
    size = rng.integers(1, [10, 7, 4][axes - 1], axes).tolist()
    periodic = [True, False] if fold else (rng.random(axes) < 0.35).tolist()
    size[0] += size[0] % 2 if fold else 0
    symmetric = bool(rng.random() < 0.6)
    blocks = [random_lengths(rng, cells) for cells in size]
    folded = {None: [], "poles": ["south", "north"]}.get(fold, ["north"])
    free = [s for k in range(axes) if not periodic[k] for s in SIDES[k] if s not in folded]
    mesh = {
        "kind": "cartesian",
        "size": size,
        "blocks": blocks,
        "omit": random_land(rng, _first_fastest([range(len(along)) for along in blocks])),
        "halo": rng.integers(int(not symmetric), [8, 4, 3][axes - 1], axes).tolist(),
        "periodic": periodic,
        "walls": {
            side: "mirror" if rng.random() < 0.6 else "nearest"
            for side in free
            if rng.random() < 0.7
        },
        "corners": bool(rng.random() < 0.8),
        "symmetric": symmetric,
        "staggered": True,
    }
    if fold:
        mesh |= {"fold": "poles"} if fold == "poles" else {"fold": "north", "pivot": fold}
    if rng.random() < 0.3:
        mesh["block_size"] = [max(along) + int(rng.integers(2)) for along in blocks]
    return mesh


def home(mesh, stagger, index):
    """The index of the point that gives this one its value, and the sign of each component.
    None if there is no such point."""
    size, index = mesh["size"], list(index)
    signs = [1] * len(size)
    fold = mesh.get("pivot", "F") if mesh.get("fold") == "north" else mesh.get("fold")

    def opposite(i):
        if fold == "poles":
            return i + size[0] // 2
        return size[0] - 1 + stagger[0] + (fold == "T") - i

    def wrapped(axis, i):
        """The face at the seam has the index n."""
        return (i - stagger[axis]) % size[axis] + stagger[axis]

    for axis in reversed(range(len(size))):
        if mesh["periodic"][axis]:
            index[axis] = wrapped(axis, index[axis])
            continue
        face, last = stagger[axis], size[axis] - 1 + stagger[axis]
        # A point and its mirror image have these sums.
        sums = [face - 1, 2 * size[axis] - 1 + face - (axis == 1 and fold == "T")]
        while (low := 2 * index[axis] < sums[0]) or 2 * index[axis] > sums[1]:
            wall = mesh.get("walls", {}).get(SIDES[axis][not low])
            if wall == "nearest":
                index[axis] = 0 if low else last
                continue
            if wall == "mirror":
                signs[axis] *= -1
            elif axis == 1 and (fold == "poles" or (fold and not low)):
                index[0], signs = opposite(index[0]), [-sign for sign in signs]
            else:
                return None
            index[axis] = sums[not low] - index[axis]
        if axis == 1 and fold:
            on_fold = 2 * index[1] in sums[fold != "poles" :]
            if on_fold and wrapped(0, opposite(index[0])) < wrapped(0, index[0]):
                index[0], signs = opposite(index[0]), [-sign for sign in signs]
    return tuple(index), signs


class Point(NamedTuple):
    """Of a domain's array. Padding has none."""

    at: tuple  # the domain and the point
    layer: int
    sides: frozenset
    left_out: bool  # by `corners: false`
    home: tuple | None  # a global index
    signs: list | None
    source: tuple | None  # like `at`. None if the point is nowhere, or on land.


class Grid:
    """Takes a mesh with all the keys that `random_mesh` always gives."""

    def __init__(self, mesh):
        self.mesh = mesh
        self.starts = [np.cumsum([0, *along]).tolist() for along in mesh["blocks"]]
        every = _first_fastest([range(len(along)) for along in mesh["blocks"]])
        self.blocks = [block for block in every if list(block) not in mesh["omit"]]
        self.staggers = STAGGERS[len(mesh["size"])]

    def counts(self, block):
        return [along[k] for along, k in zip(self.mesh["blocks"], block, strict=True)]

    def shape(self, stagger, block):
        cells, mesh = self.mesh.get("block_size", self.counts(block)), self.mesh
        along = zip(cells, mesh["halo"], stagger, strict=True)
        return [n + 2 * halo + (face and mesh["symmetric"]) for n, halo, face in along]

    def points(self, location):
        stagger = self.staggers[location]
        for domain, block in enumerate(self.blocks):
            along = [self._along(axis, k, stagger[axis]) for axis, k in enumerate(block)]
            for choice in _first_fastest(along):
                index, layers, sides = zip(*choice, strict=True)
                left_out = not self.mesh["corners"] and np.count_nonzero(layers) > 1
                found = None if left_out else home(self.mesh, stagger, index)
                yield Point(
                    (domain, self._point(stagger, block, index)),
                    max(layers),
                    frozenset(filter(None, sides)),
                    left_out,
                    *(found or (None, None)),
                    found and self._holder(stagger, found[0]),
                )

    def _first_index(self, axis, part, face):
        return self.starts[axis][part] - self.mesh["halo"][axis] + (face > self.mesh["symmetric"])

    def _along(self, axis, part, face):
        """The global index, the layer and the side of each point."""
        first, end = self.starts[axis][part : part + 2]
        halo, inner = self.mesh["halo"][axis], end - first + (face and self.mesh["symmetric"])
        sides = [SIDES[axis][0]] * halo + [None] * inner + [SIDES[axis][1]] * halo
        return [
            (i, max(first - i, i - (end - 1 + face), 0), side)
            for i, side in enumerate(sides, self._first_index(axis, part, face))
        ]

    def _point(self, stagger, block, index):
        point = 0
        for axis, length in reversed(list(enumerate(self.shape(stagger, block)))):
            within = index[axis] - self._first_index(axis, block[axis], stagger[axis])
            point = point * length + within
        return point

    def _holder(self, stagger, index):
        """A face goes with the cell before it, if there is one."""
        cells = [max(i - face, 0) for i, face in zip(index, stagger, strict=True)]
        along = zip(self.starts, cells, strict=True)
        block = tuple(sum(start <= cell for start in starts) - 1 for starts, cell in along)
        if block not in self.blocks:
            return None
        return self.blocks.index(block), self._point(stagger, block, index)


def transfers(points, component=None, depth=np.inf):
    """The set of (source, destination, sign). Without a component, every sign is 1."""
    return {
        (point.source, point.at, 1 if component is None else point.signs[component])
        for point in points
        if point.source not in (None, point.at) and point.layer <= depth
    }


def unreached(points, depth=np.inf):
    return {
        point.at
        for point in points
        if point.sides and not point.left_out and not point.source and point.layer <= depth
    }


def _first_fastest(choices):
    return [choice[::-1] for choice in product(*choices[::-1])]
