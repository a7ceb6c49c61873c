"""A grid for the Python interface, with its halos as formulas on global indices."""

import numpy as np

from support.commands import on_mesh

NX, NY, HALO = 12, 8, 2
SHAPE = (4 + 2 * HALO, 4 + 2 * HALO)
INNER = np.s_[..., HALO:-HALO, HALO:-HALO]
CHANNEL = on_mesh(
    kind="cartesian", size=[NX, NY], split=[3, 2], halo=HALO, periodic=[True, False]
) | {"updates": {"patterns": ["cell_halo"]}}


def ids_of(domain):
    """The channel wraps in x. Beyond its ends in y, the id is -1."""
    j, i = np.indices(SHAPE) - HALO
    j, i = j + 4 * (domain // 3), i + 4 * (domain % 3)
    return np.where((j >= 0) & (j < NY), j * NX + i % NX, -1)


def filled(context, levels=None, dtype=float):
    """For each local domain: each point has its id, and each further level 100 more."""
    more = 0 if levels is None else 100 * np.arange(levels)[:, None, None]
    ids = map(ids_of, context.local_domains)
    return [np.where(one < 0, -1, one + more).astype(dtype) for one in ids]


def unfilled(context, levels=None, dtype=float):
    """The same with -1 in all halos."""
    arrays = filled(context, levels, dtype)
    for array in arrays:
        inner = array[INNER].copy()
        array[...] = np.array(-1).astype(dtype)
        array[INNER] = inner
    return arrays


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other, strict=True)
