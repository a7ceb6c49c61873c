"""Meshes given as global ids."""

import re
from itertools import permutations

import numpy as np
import pytest

from support import oracle
from support.commands import expand, generate, on_mesh

BIG = 2**63 - 1


def test_patterns_join_the_copies_of_each_id(tmp_path):
    np.save(tmp_path / "b.npy", np.array([BIG, 5, 40, 40], dtype=np.uint64))
    domains = [
        {"ids": {"dof": [5, 7, -1, 7, BIG, 5]}, "owned": {"dof": [1, 2]}},
        {
            "ids": {"dof": {"file": "b.npy"}},
            "owned": {"dof": [1, 4]},
            "orientation": {"dof": [1, -1, 1, 1]},
        },
        {"ids": {"dof": []}},
    ]
    expanded = expand(tmp_path, on_mesh(kind="ids", domains=domains) | {"index_base": 1})
    assert expanded["domains"][1]["ids"]["dof"] == [BIG, 5, 40, 40]

    def joined(*copies):
        return {(a, b, -1 if (1, 1) in (a, b) else 1) for a, b in permutations(copies, 2)}

    border = joined((0, 0), (0, 5), (1, 1)) | joined((0, 4), (1, 0))
    interior = joined((0, 1), (0, 3)) | joined((1, 2), (1, 3))
    assert oracle.transfers(expanded, "dof_shared_border") == border
    assert oracle.transfers(expanded, "dof_shared_interior") == interior
    assert oracle.transfers(expanded, "dof_shared") == border | interior
    owners = {(0, 0), (0, 1), (1, 0), (1, 3)}
    assert oracle.transfers(expanded, "dof_halo") == {
        t for t in border | interior if t[0] in owners
    }


def test_without_owners_there_is_no_halo(tmp_path):
    expanded = expand(tmp_path, on_mesh(kind="ids", domains=[{"ids": {"a": [3, 3], "b": []}}]))
    suffixes = ["shared", "shared_border", "shared_interior"]
    assert list(expanded["patterns"]) == [f"{at}_{suffix}" for at in "ab" for suffix in suffixes]


@pytest.mark.parametrize(
    ("mesh", "widest"),
    [
        ({"size": [9, 5], "split": [4, 2], "halo": 3, "periodic": [True, False]}, None),
        ({"size": [4, 4, 4], "split": [2, 1, 2], "periodic": True, "corners": False}, None),
        ({"nbp": 6, "split": [2, 1], "padding": 1}, {"cell": "i1", "edge": "e1", "vertex": "z1"}),
    ],
)
def test_ids_of_a_built_in_mesh_give_its_widest_pattern(tmp_path, mesh, widest):
    built_in = expand(tmp_path, on_mesh(kind="icosahedral" if widest else "cartesian", **mesh))
    from_ids = expand(tmp_path, on_mesh(kind="ids", domains=built_in["domains"]))
    for location, pattern in (widest or {"cell": "cell_halo"}).items():
        expected = oracle.transfers(built_in, pattern)
        assert expected
        assert oracle.transfers(from_ids, f"{location}_halo") == expected


def test_one_value_travels_for_each_id_and_destination_domain(tmp_path):
    domains = [{"ids": {"dof": [1] * 30 + [2] * 5 + [10 + d] * 4}} for d in range(3)]
    description = on_mesh(kind="ids", domains=domains) | {
        "fields": {"w": {"location": "dof"}},
        "exchanges": {"sum": {"fields": {"w": "dof_shared"}, "op": "add"}},
    }
    source = (generate(tmp_path, description) / "grid_sum.c").read_text()
    assert set(re.findall(r"\.buffer_points = (\d+)", source)) == {"2"}
