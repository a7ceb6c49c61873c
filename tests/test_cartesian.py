"""The Cartesian mesh, against a whole array that NumPy pads."""

import numpy as np
import pytest

from support import oracle
from support.commands import expand, on_mesh

MESHES = [
    {"size": [7], "split": [3], "halo": [2], "periodic": [True]},
    {"size": [4], "split": [4], "halo": [3], "periodic": [True]},
    {"size": [2], "split": [1], "halo": [5], "periodic": [True]},
    {"size": [5], "split": [5], "halo": [3], "periodic": [False]},
    {"size": [9, 5], "split": [4, 2], "halo": [2, 2], "periodic": [True, False]},
    {"size": [6, 6], "split": [2, 2], "halo": [1, 0], "periodic": [True, True]},
    {"size": [5, 4, 3], "split": [2, 1, 3], "halo": [1, 3, 2], "periodic": [False, True, True]},
]


def expected_blocks(mesh, corners):
    """For each domain, the id of each point and how many layers out it lies."""
    size, split, halo, periodic = (mesh[k][::-1] for k in ("size", "split", "halo", "periodic"))
    whole = np.arange(np.prod(size)).reshape(size)
    for axis, wraps in enumerate(periodic):
        widths = [(halo[axis] * (other == axis),) * 2 for other in range(len(size))]
        whole = np.pad(whole, widths, **({"mode": "wrap"} if wraps else {"constant_values": -1}))
    for block in np.ndindex(*split):
        cells = [np.array_split(range(n), s)[b] for n, s, b in zip(size, split, block, strict=True)]
        window = tuple(slice(c[0], c[-1] + 1 + 2 * h) for c, h in zip(cells, halo, strict=True))
        depths = [np.r_[h:0:-1, 0 * c, 1 : h + 1] for c, h in zip(cells, halo, strict=True)]
        depth = np.array(np.meshgrid(*depths, indexing="ij"))
        held = corners | ((depth > 0).sum(axis=0) <= 1)
        yield np.where(held, whole[window], -1), depth.max(axis=0).ravel()


@pytest.mark.parametrize("corners", [True, False])
@pytest.mark.parametrize("mesh", MESHES, ids=lambda mesh: str(mesh["size"]))
def test_every_halo_point_comes_from_its_owner(tmp_path, mesh, corners):
    expanded = expand(tmp_path, on_mesh(kind="cartesian", corners=corners, **mesh))
    blocks = list(expected_blocks(mesh, corners))
    owners = {}
    for number, (domain, (ids, depth)) in enumerate(zip(expanded["domains"], blocks, strict=True)):
        assert domain["shape"]["cell"] == list(ids.shape[::-1])
        assert domain["ids"]["cell"] == ids.ravel().tolist()
        assert domain["owned"]["cell"] == np.flatnonzero(depth == 0).tolist()
        owners |= {ids.flat[point]: (number, point) for point in domain["owned"]["cell"]}

    widest = max(mesh["halo"])
    layers = {"cell_halo": widest} | {f"cell_halo_{k}": k for k in range(1, widest + 1)}
    assert expanded["patterns"].keys() == layers.keys()
    for pattern, most in layers.items():
        assert oracle.transfers(expanded, pattern) == {
            (owners[ids.flat[point]], (number, point), 1)
            for number, (ids, depth) in enumerate(blocks)
            for point in np.flatnonzero((depth > 0) & (depth <= most) & (ids.ravel() >= 0))
        }


def test_defaults(tmp_path):
    spelled_out = {"split": [1, 1], "halo": [1, 1], "periodic": [False, False], "corners": True}
    short = expand(tmp_path, on_mesh(kind="cartesian", size=[4, 3]))
    assert short == expand(tmp_path, on_mesh(kind="cartesian", size=[4, 3], **spelled_out))
