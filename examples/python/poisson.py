"""Conjugate gradients for -Laplace(u) = f on the unit square, with u = 0 around it."""

import hashlib
import math
import sys

import numpy as np
from mpi4py import MPI

import halogen_hpc as halogen

comm = MPI.COMM_WORLD
n = int(sys.argv[1]) if sys.argv[1:] else 100  # unknowns along each side
h = 1 / (n + 1)
INNER = np.s_[1:-1, 1:-1]
MESH = {"format": 1, "name": "square", "mesh": {"kind": "runtime_grid", "axes": 2}, "updates": {}}


def my_part_of_the_grid():
    """The six blocks are the same for any number of ranks, and so are the bits."""
    grid = halogen.Grid((n, n), halo=1)
    columns, rows = np.array_split(range(n), 3), np.array_split(range(n), 2)
    blocks = [(i, j) for j in rows for i in columns]
    for i, j in blocks[comm.rank :: comm.size]:
        grid.block(first=(i[0], j[0]), count=(len(i), len(j)))
    return grid


def gathered(values):
    return [value for part in comm.allgather(values) for value in part]


def dot(left, right):
    """fsum rounds once, so the order of the blocks does not matter."""
    return math.fsum(gathered([np.sum(a * b) for a, b in zip(left, right, strict=True)]))


def minus_laplacian(context, arrays):
    with context.updating("cell_halo", arrays, fill=0.0):
        centres = [4 * a[INNER] for a in arrays]
    return [
        (centre - a[:-2, 1:-1] - a[2:, 1:-1] - a[1:-1, :-2] - a[1:-1, 2:]) / h**2
        for a, centre in zip(arrays, centres, strict=True)
    ]


def solve(context, f):
    u, residual = [np.zeros_like(part) for part in f], [part.copy() for part in f]
    with_halo = [np.pad(part, 1) for part in f]
    direction = [part[INNER] for part in with_halo]
    norm = first_norm = dot(residual, residual)
    iterations = 0
    while norm > 1e-20 * first_norm:
        image = minus_laplacian(context, with_halo)
        step = norm / dot(direction, image)
        for k in range(len(f)):
            u[k] += step * direction[k]
            residual[k] -= step * image[k]
        old_norm, norm = norm, dot(residual, residual)
        for k in range(len(f)):
            direction[k][...] = residual[k] + norm / old_norm * direction[k]
        iterations += 1
    return u, iterations


with halogen.Context(MESH, comm, mesh=my_part_of_the_grid()) as context:
    exact, f = [], []
    for numbering in context.numbering("cell_halo"):
        y, x = (h * (index + 1) for index in np.divmod(numbering.ids[INNER], n))
        exact.append(x * (1 - x) * np.sin(np.pi * y))
        f.append((2 + np.pi**2 * x * (1 - x)) * np.sin(np.pi * y))
    u, iterations = solve(context, f)

error = max(gathered([np.abs(a - b).max() for a, b in zip(u, exact, strict=True)]))
digests = sorted(gathered([hashlib.sha256(part).digest() for part in u]))
checksum = hashlib.sha256(b"".join(digests)).hexdigest()[:16]
if comm.rank == 0:
    print(f"iterations {iterations}\nerror {error:.3e}\nchecksum {checksum}")
