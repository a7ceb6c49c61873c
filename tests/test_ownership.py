"""Each id has one owner, on every mesh kind."""

from collections import defaultdict

import numpy as np
import pytest

from support import oracle
from support.commands import expand, halogen, on_mesh, save
from support.mesh_files import FESOM_STRIP, MESHES, needs_real_meshes, refusal

CUBE = {"kind": "cubed_sphere", "n": 4}
FOLD = {"kind": "cartesian", "size": [6, 4], "split": [3, 2], "halo": 2, "fold": "north"}
WALLED = {"kind": "cartesian", "size": [3, 3], "split": 3, "staggered": True}
UNROTATED = {
    "box": {"kind": "cartesian", "size": [4, 3, 2], "split": [2, 3, 1], "periodic": True},
    "walls": WALLED,
    "walls in the halo": WALLED | {"symmetric": False, "corners": False, "halo": 2},
    "F fold": FOLD,
    "T fold": FOLD | {"pivot": "T", "symmetric": False},
    "icosahedral": {"kind": "icosahedral", "nbp": 4, "split": [2, 3]},
    "cells of a cube": CUBE | {"staggered": False, "split": 2},
    "fesom": {"kind": "fesom", "dist": "dist_2"},
}
ROTATED = {
    "cube": CUBE,
    "cube without halo": CUBE | {"halo": 0, "split": [2, 1]},
    "cube with east and north faces": CUBE | {"symmetric": False, "corners": False, "split": 2},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "dist_2").mkdir()
    for name, text in FESOM_STRIP.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def assert_one_owner(folder, description, rotated):
    assert halogen("numbering", save(folder, description), "-o", folder / "out").exit_code == 0
    claims, named = defaultdict(list), defaultdict(set)
    for path in (folder / "out").iterdir():
        _, location, domain, _ = path.name.split(".")
        space = location.lstrip("xy") if rotated else location
        for number, owned, owner, _ in np.loadtxt(path, int, skiprows=2, ndmin=2).tolist():
            if number >= 0:
                claims[space, number] += [int(domain)] * owned
                named[space, number].add(owner)
    assert named
    assert claims == {key: list(owners) for key, owners in named.items()}
    assert {len(owners) for owners in claims.values()} == {1}


@pytest.mark.parametrize("name", UNROTATED | ROTATED)
def test_numbering_names_the_one_owner(folder, name):
    description = on_mesh(**(UNROTATED | ROTATED)[name])
    assert_one_owner(folder, description, name in ROTATED)
    assert_one_owner(folder, expand(folder, description), name in ROTATED)


@pytest.mark.parametrize("name", UNROTATED)
def test_expanded_domains_are_a_mesh_of_ids(folder, name):
    first = expand(folder, on_mesh(**UNROTATED[name]))
    again = expand(folder, on_mesh(kind="ids", domains=first["domains"]))
    for pattern, listed in first["patterns"].items():
        widest = oracle.transfers(again, f"{listed['location']}_halo")
        if not pattern.startswith(("cell_u", "cell_v")) or "cube" not in name:
            assert oracle.transfers(first, pattern) <= widest


def test_rotated_faces_are_no_mesh_of_ids(tmp_path):
    domains = expand(tmp_path, on_mesh(**CUBE))["domains"]
    assert "ids cannot describe a rotated seam" in refusal(tmp_path, kind="ids", domains=domains)


def test_a_triangle_that_two_ranks_compute_belongs_to_the_lower(folder):
    domains = expand(folder, on_mesh(**UNROTATED["fesom"]))["domains"]
    assert [domain["owned"]["triangle"] for domain in domains] == [[0], [1, 2]]


def test_a_triangle_belongs_to_the_rank_that_sends_it(tmp_path):
    """Each rank owns one node of the only triangle. Ranks 0 and 1 compute it, and 1 sends it."""
    none = "0 1 "
    triangles = [none * 2, none + "1 2 1 2 1 ", "1 1 1 2 1 " + none]
    (tmp_path / "rpart.out").write_text("3 1 1 1")
    for rank, lists in enumerate(triangles):
        counts = "1 0 0" if rank < 2 else "0 1 0"
        (tmp_path / f"my_list0000{rank}.out").write_text(f"{rank} 1 0 {rank + 1} {counts} 1 0 0")
        (tmp_path / f"com_info0000{rank}.out").write_text(f"{rank} {none * 2}{lists * 2}")
    domains = expand(tmp_path, on_mesh(kind="fesom", dist="."))["domains"]
    assert [domain["owned"]["triangle"] for domain in domains] == [[], [0], []]


@needs_real_meshes
def test_fesoms_pi(tmp_path):
    description = on_mesh(kind="fesom", dist=str(MESHES / "fesom2/pi/dist_8"))
    assert_one_owner(tmp_path, description, rotated=False)
    first = expand(tmp_path, description)
    again = expand(tmp_path, on_mesh(kind="ids", domains=first["domains"]))
    assert oracle.transfers(first, "triangles_wide") < oracle.transfers(again, "triangle_halo")
