"""The standard workloads, as descriptions. Each exchange is one workload."""

import numpy as np
from scipy.spatial import Delaunay

LARGE = ("cells_79", "edges_79", "variables_3", "nodes_55")
LEVEL_FASTEST = ["level", "point", "component"]


def description(name, topology, workloads):
    """`workloads` gives each exchange its pattern, its field and, for a reduction, its op."""
    return {
        "format": 1,
        "name": name,
        "fallback": True,
        **topology,
        "fields": {key: field for key, (_, field, *_) in workloads.items()},
        "exchanges": {
            key: {"fields": {key: pattern}, "op": op[0] if op else "copy"}
            for key, (pattern, _, *op) in workloads.items()
        },
    }


def bisect(positions, parts):
    """The part of each point, by recursive bisection along the longer side."""
    owner = np.zeros(len(positions), dtype=int)
    while owner.max() + 1 < parts:
        owner *= 2
        for part in np.unique(owner):
            members = np.flatnonzero(owner == part)
            along = positions[members, np.ptp(positions[members], axis=0).argmax()]
            owner[members[along > np.median(along)]] += 1
    return owner


def triangulated(nodes, parts, rings, aspect):
    """A Delaunay mesh of random nodes. Owned nodes come first, by id, then each ring by owner and
    id, as in MPAS and FESOM2."""
    positions = np.random.default_rng(nodes).random((nodes, 2)) * [aspect, 1]
    # Numbering in strips gives the locality that a mesh generator's numbering has.
    strips = np.floor(positions[:, 1] * np.sqrt(nodes / aspect))
    positions = positions[np.lexsort((positions[:, 0], strips))]
    triangles = Delaunay(positions).simplices
    # The long slivers along the hull would join nodes that lie far apart.
    spans = np.ptp(positions[triangles], axis=1).max(axis=1)
    triangles = triangles[spans < 5 * np.median(spans)]
    owner = bisect(positions, parts)

    place_in_owner = np.zeros(nodes, dtype=int)
    for part in range(parts):
        place_in_owner[owner == part] = np.arange((owner == part).sum())
    domains, links = [], []
    for part in range(parts):
        held = np.flatnonzero(owner == part)
        for _ in range(rings):
            ring = np.setdiff1d(triangles[np.isin(triangles, held).any(axis=1)], held)
            held = np.concatenate([held, ring[np.argsort(owner[ring], kind="stable")]])
        domains.append({"name": f"part{part}", "size": {"node": len(held)}})
        for sender in sorted(set(owner[held].tolist()) - {part}):
            btoh = np.flatnonzero(owner[held] == sender)
            htob = place_in_owner[held[btoh]]
            links.append({"from": sender, "to": part, "HtoB": htob.tolist(), "BtoH": btoh.tolist()})
    return {"domains": domains, "patterns": {"halo": {"location": "node", "links": links}}}


def halo_exchanges():
    edges = {"location": "edge", "vector": True}
    yield description(
        "icosahedral_41",
        {"mesh": {"kind": "icosahedral", "nbp": 41}},
        {
            "cells_79": ("i1", {"location": "cell", "levels": 79}),
            "edges_79": ("e1", edges | {"levels": 79}),
        },
    )
    yield description(
        "icosahedral_11", {"mesh": {"kind": "icosahedral", "nbp": 11}}, {"edges_1": ("e1", edges)}
    )
    yield box()
    yield from unstructured(parts=2)


def box():
    mesh = {"kind": "cartesian", "size": [200, 100, 100], "split": [2, 1, 1], "periodic": True}
    field = {"location": "cell", "components": 3}
    return description("box_100", {"mesh": mesh}, {"variables_3": ("cell_halo", field)})


def grids():
    """The ocean's blocks are as in MOM6, and meet along a tripolar fold too."""
    yield box()
    mesh = {"kind": "cartesian", "size": [120, 60], "split": [2, 1], "halo": 4, "fold": "north"}
    workloads = {
        "cells_75": ("cell_halo", {"location": "cell", "levels": 75}),
        "xfaces_75": ("xface_u_halo", {"location": "xface", "levels": 75, "vector": True}),
    }
    yield description("tripolar_60", {"mesh": mesh}, workloads)


def with_rounded_twins(described):
    """Only its large workloads, each followed by the same with `wire: float32`."""
    fields, exchanges = {}, {}
    for name, field in described["fields"].items():
        if name not in LARGE:
            continue
        (pattern,) = described["exchanges"][name]["fields"].values()
        for twin, keys in ((name, {}), (f"{name}_rounded", {"wire": "float32"})):
            fields[twin], exchanges[twin] = field | keys, {"fields": {twin: pattern}}
    return described | {"fields": fields, "exchanges": exchanges, "fallback": False}


def unstructured(parts):
    for name, mesh, levels in (
        ("ocean_3k", triangulated(3140, parts, rings=1, aspect=4), 47),
        ("delaunay_32k", triangulated(32768, parts, rings=3, aspect=1), 55),
    ):
        column = {"location": "node", "levels": levels, "order": LEVEL_FASTEST}
        workloads = {f"nodes_{levels}": ("halo", column), "nodes_1": ("halo", {"location": "node"})}
        yield description(f"{name}_in_{parts}", mesh, workloads)


def scrambled(slab, rng):
    """The elements in a random order, each turned in one of a cube's 24 ways."""
    turned = []
    for element in rng.permutation(slab.reshape(-1, *slab.shape[3:])):
        for axes in rng.choice([(0, 1), (1, 2), (0, 2)], 8):
            element = np.rot90(element, rng.integers(4), axes)
        turned.append(element)
    return np.array(turned)


def hexahedra(elements, order, parts, rng=None):
    """A cube of spectral elements in slabs. Each element has its own copy of every point."""
    side = elements * order + 1
    along = order * np.arange(elements)[:, None] + np.arange(order + 1)
    x = along[None, None, :, None, None, :]
    y = along[None, :, None, None, :, None]
    z = along[:, None, None, :, None, None]
    slabs = np.array_split((z * side + y) * side + x, parts)
    slabs = [scrambled(slab, rng) for slab in slabs] if rng else slabs
    domains = [{"ids": {"dof": slab.ravel().tolist()}} for slab in slabs]
    return {"mesh": {"kind": "ids", "domains": domains}}


def gather_scatter(name="hexahedra", rng=None):
    workloads = {
        f"components_{count}": ("dof_shared", {"location": "dof", "components": count}, "add")
        for count in (1, 3)
    }
    # The smaller fits a core's second-level cache, and the larger does not.
    for elements in (8, 12):
        yield description(f"{name}_{elements}", hexahedra(elements, 7, 2, rng), workloads)


SUITES = {
    "halo": halo_exchanges,
    "many-parts": lambda: unstructured(parts=8),
    "grids": grids,
    "gather-scatter": gather_scatter,
    "scrambled": lambda: gather_scatter("scrambled", np.random.default_rng(1)),
}
