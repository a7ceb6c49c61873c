"""The check program's copy of the links: small, and exactly those of the description."""

import numpy as np
import pytest
from bench.workloads import description, hexahedra, triangulated

from support import ROOT
from support.commands import SANITIZED, expand, generate, on_mesh, run

PRINT_LINKS = ROOT / "tests" / "check" / "print_links.c"


def gather_scatter(elements, order, turned):
    mesh = hexahedra(elements, order, parts=2)
    rng = np.random.default_rng(order)
    for domain in mesh["mesh"]["domains"] if turned else ():
        ids = rng.permutation(np.reshape(domain["ids"]["dof"], (-1, *[order + 1] * 3)))
        ids[::3] = ids[::3].transpose(0, 3, 1, 2)[:, ::-1].copy()
        domain["ids"]["dof"] = ids.ravel().tolist()
    return mesh, ("dof_shared", {"location": "dof"}, "add")


def halo(mesh, pattern="cell_halo", location="cell"):
    return mesh, (pattern, {"location": location})


MESHES = {
    "hexahedra": lambda: gather_scatter(8, 7, turned=False),
    "turned hexahedra": lambda: gather_scatter(6, 7, turned=True),
    "corners only": lambda: gather_scatter(16, 1, turned=True),
    "boxes": lambda: halo(on_mesh(kind="cartesian", size=[200] * 3, split=2, periodic=True)),
    "triangles": lambda: halo(triangulated(20_000, 32, rings=3, aspect=1), "halo", "node"),
}


@pytest.mark.parametrize("name", MESHES)
def test_check_folder_is_within_twice_the_kernels(tmp_path, name):
    mesh, workload = MESHES[name]()
    gen = generate(tmp_path, description("grid", mesh, {"step": workload}) | {"fallback": False})
    check = sum(path.stat().st_size for path in (gen / "check").iterdir())
    assert check <= 2 * (gen / "grid_step.c").stat().st_size


def transfers_of(links, numbers):
    return [
        (numbers.get(link["from"], link["from"]), numbers.get(link["to"], link["to"]), *ends)
        for link in links
        for signs in [np.broadcast_to(link.get("sign", 1), len(link["HtoB"])).tolist()]
        for ends in zip(link["HtoB"], link["BtoH"], signs, strict=True)
    ]


def without_one_pair(transfers):
    a, b, p, q, sign = transfers[0]
    return [one for one in transfers[1:] if one != (b, a, q, p, sign)]


CHANGES = {
    "whole groups": lambda transfers: transfers,
    "one missing": lambda transfers: transfers[1:],
    "one pair missing": without_one_pair,
    "one twice": lambda transfers: [*transfers, transfers[0]],
    "one negated": lambda transfers: [*transfers[:-1], (*transfers[-1][:4], -transfers[-1][4])],
}


@pytest.mark.parametrize("change", CHANGES)
def test_links_read_back_as_they_were_given(tmp_path, link, change):
    """Only whole groups may be stored as their leaders' transfers."""
    rng = np.random.default_rng(0)
    lists = [np.arange(900) % 400, rng.integers(500, size=700), np.arange(300)[::-1]]
    domains = [
        {"ids": {"n": ids.tolist()}, "orientation": {"n": rng.choice([1, -1], len(ids)).tolist()}}
        for ids in lists
    ]
    workloads = {"sum": ("n_shared", {"location": "n", "vector": True}, "add")}
    given = expand(tmp_path, description("grid", on_mesh(kind="ids", domains=domains), workloads))
    numbers = {domain["name"]: number for number, domain in enumerate(given["domains"])}
    pattern = given["patterns"]["n_shared"]
    transfers = CHANGES[change](transfers_of(pattern["links"], numbers))
    pattern["links"] = [
        {"from": a, "to": b, "HtoB": htob, "BtoH": btoh, "sign": sign}
        for a, b in dict.fromkeys(one[:2] for one in transfers)
        for htob, btoh, sign in [zip(*(t[2:] for t in transfers if t[:2] == (a, b)), strict=True)]
    ]
    gen = generate(tmp_path, given | {"fallback": False}, "--unroll", "none")
    as_groups = ".joins_groups = true" in (gen / "check" / "grid_reference.c").read_text()
    assert as_groups == (change == "whole groups")
    lines = run(link(SANITIZED, gen, PRINT_LINKS)).stdout.splitlines()
    assert sorted(tuple(map(int, line.split())) for line in lines) == sorted(transfers)
