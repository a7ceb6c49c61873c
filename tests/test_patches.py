"""The faces, edges and corners of a gather-scatter, from the generator and from the runtime."""

import numpy as np
import pytest
from bench.workloads import description, hexahedra

from halogen_hpc.plan.ir import Batch, Form, Term
from halogen_hpc.plan.patches import find_patches
from support import driver
from support.commands import CLANG, NATIVE, OPENMP, SANITIZED, expand, generate

LEVELS = 24


def joins_of(ids):
    order = np.argsort(ids, kind="stable")
    _, firsts, counts = np.unique(np.array(ids)[order], return_index=True, return_counts=True)
    for copies in (2, 4, 8):
        rows = order[firsts[counts == copies, None] + np.arange(copies)]
        columns = tuple(range(copies))
        form = Form(columns, tuple(Term(column, in_place=True) for column in columns))
        yield Batch(form, rows[np.argsort(rows[:, 0])])


@pytest.mark.parametrize("rng", [None, np.random.default_rng(1)], ids=["ordered", "scrambled"])
def test_each_face_edge_and_corner_is_one_patch(rng):
    ids = hexahedra(3, 7, 1, rng)["mesh"]["domains"][0]["ids"]["dof"]
    copies = find_patches(list(joins_of(ids)))[:, 0].tolist()
    assert (copies.count(2), copies.count(4), copies.count(8)) == (54, 36, 8)


def test_irregular_points_have_no_patches():
    ids = np.random.default_rng(2).permutation(
        hexahedra(3, 7, 1)["mesh"]["domains"][0]["ids"]["dof"]
    )
    assert find_patches(list(joins_of(ids))) is None


def mixed_mesh(rng):
    """Blocks of many orders in two domains. Merged ids give points other numbers of copies."""
    domains = [[], []]
    for number, order in enumerate([3, 5, 6, 7, 7, 8, 9, 11]):
        block = hexahedra(2 + (order == 7), order, 1, rng if number % 2 else None)
        ids = np.array(block["mesh"]["domains"][0]["ids"]["dof"])
        side = ids.max() ** (1 / 3) // 1 + 1
        # Two lines of points become one, and then so do some single points.
        ids = np.where(ids // side == order * side + 1, ids + (order - 1) * side, ids).astype(int)
        ids[rng.choice(len(ids), 12)] = ids[rng.choice(len(ids), 2)].repeat(6)
        domains[number // 4] += (ids + 10**6 * number).tolist()
    domains[1][:40] = domains[0][:40]
    return {"mesh": {"kind": "ids", "domains": [{"ids": {"dof": ids}} for ids in domains]}}


@pytest.mark.parametrize(
    ("compiler", "type_name", "settings"),
    [
        (NATIVE, "float64", {}),
        (CLANG, "float32", {}),
        (SANITIZED, "float64", {}),
        (OPENMP, "float32", {"HALOGEN_THREADS": "7", "OMP_WAIT_POLICY": "passive"}),
    ],
    ids=["gcc", "clang", "sanitised", "threads"],
)
def test_patches_match_the_oracle(tmp_path, link, compiler, type_name, settings):
    rng = np.random.default_rng(len(compiler.flags))
    field = {"location": "dof", "levels": LEVELS, "type": type_name}
    workloads = {"sum": ("dof_shared", field, "add")}
    expanded = expand(tmp_path, description("grid", mixed_mesh(rng), workloads))
    gen = generate(tmp_path, expanded)
    source = (gen / "grid_sum.c").read_text()
    assert all(f"HALOGEN_PATCH_{form}, " in source for form in ("TURNED", "ALIKE", "CONTIGUOUS"))

    # Most layers have one NaN among numbers, which only that patch's probe can find.
    inputs = driver.random_inputs(rng, expanded, {})
    for array, domain in zip(inputs["sum", "sum"], expanded["domains"], strict=True):
        _, inverse, counts = np.unique(
            domain["ids"]["dof"], return_inverse=True, return_counts=True
        )
        for level in range(2, LEVELS):
            array[:, level] = rng.standard_normal(array[:, level].shape)
            array[
                rng.choice(np.flatnonzero(counts[inverse] == 2 ** (1 + level % 3))), level
            ] = -np.nan
    program = link(compiler, gen, driver.SOURCE)
    for ranks, built in [(1, {}), (2, {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"})]:
        outputs = driver.drive(program, expanded, inputs, ranks, rng, **settings, **built)
        driver.assert_matches_oracle(expanded, inputs, outputs)
