"""What the planner makes of each kind of list, and that its rarer paths give the right bits."""

import re

import numpy as np
import pytest
from bench.workloads import description, hexahedra, triangulated

from halogen_hpc.plan.boxes import every_row, find_boxes, find_tiles
from support import driver
from support.commands import CLANG, NATIVE, SANITIZED, expand, generate, mpiexec, on_mesh
from support.random_descriptions import points


def as_packed(values):
    return np.column_stack([np.arange(np.size(values)), np.ravel(values)])


@pytest.mark.parametrize(
    ("values", "axes"),
    [
        (np.arange(5, 45), [[(40, (1, 1))]]),
        (np.arange(45, 5, -1), [[(40, (1, -1))]]),
        (43 * np.arange(40), [[(40, (1, 43))]]),
        (
            np.arange(1000).reshape(10, 10, 10)[1:9, 2:7, :2],
            [[(8, (10, 100)), (5, (2, 10)), (2, (1, 1))]],
        ),
        (43 * np.arange(40)[:, None] + [1, 30], [[(40, (2, 43))]] * 2),
    ],
    ids=["contiguous", "reversed", "strided", "box", "interleaved"],
)
def test_regular_lists_become_boxes(values, axes):
    boxes, rest = find_boxes(as_packed(values))
    assert [list(box.axes) for box in boxes] == axes
    assert len(rest) == 0


def test_boxes_and_tiles_cover_each_row_once(seed):
    rng = np.random.default_rng(seed)
    shapes = rng.integers(1, 12, (6, 2))
    rows = as_packed(np.concatenate([points(rng, 5000, *shape) for shape in shapes]))
    boxes, rest = find_boxes(rows)
    in_boxes = [every_row(np.array([box.start]), box.axes) for box in boxes]
    in_tiles = [every_row(starts, axes) for axes, starts in find_tiles(rows, 100).items()]
    for parts in ([*in_boxes, rest], in_tiles):
        assert sorted(np.concatenate(parts).tolist()) == rows.tolist()


def on_cartesian(field=None, **mesh):
    return on_mesh(kind="cartesian", periodic=True, **mesh) | {
        "fields": {"h": {"location": "cell", **(field or {})}},
        "exchanges": {"halo": {"fields": {"h": "cell_halo"}}},
    }


def source_of(folder, mesh, *options):
    return (generate(folder, mesh, *options) / "grid_halo.c").read_text()


def test_kernels_grow_with_shapes_and_not_with_domains(tmp_path):
    few, many = (source_of(tmp_path, on_cartesian(size=[16 * n] * 2, split=n)) for n in (3, 20))
    assert few.count("static void") == many.count("static void") <= 24


def test_unroll_modes_differ_as_documented(tmp_path):
    mesh = on_cartesian(size=[60, 30], split=[2, 1])
    auto, full, none = (source_of(tmp_path, mesh, "--unroll", m) for m in ("auto", "full", "none"))
    transfers = {"buffer": 64, "field": 64, "target": 64 + 60}
    for array, count in transfers.items():
        assert len(re.findall(rf"^    {array}\[\d+\] = \w+\[\d+\];$", full, re.MULTILINE)) == count
    assert not re.search(r"for \(|_FOR |uint16_t", full)
    assert "uint16_t" not in auto
    assert "uint16_t" in none
    assert not re.search(r"(buffer|field|target|source)\[\d", none)


def test_a_large_box_gives_a_small_file(tmp_path):
    assert len(source_of(tmp_path, on_cartesian(size=[400] * 3, split=2))) < 60_000


def test_links_beyond_the_budget_share_table_kernels(tmp_path, link):
    mesh = triangulated(20_000, parts=128, rings=2, aspect=1)
    gen = generate(tmp_path, description("grid", mesh, {"halo": ("halo", {"location": "node"})}))
    source = (gen / "grid_halo.c").read_text()
    assert source.count("static void") < 300 < source.count(".table =")
    assert "passed" in mpiexec(2, link(NATIVE, gen)).stdout


@pytest.mark.parametrize(
    "mesh",
    [
        on_cartesian({"levels": 70}, size=[160, 60], split=[2, 1], halo=2),
        on_cartesian({"type": "float32"}, size=[200, 90, 90], split=[2, 1, 1]),
    ],
    ids=["next layer", "later rows"],
)
def test_prefetching_kernels(tmp_path, link, mesh):
    assert "HALOGEN_PREFETCH" in source_of(tmp_path, mesh)
    assert "passed" in mpiexec(2, link(SANITIZED, tmp_path / "gen")).stdout


@pytest.mark.parametrize(
    ("compiler", "order", "shuffled"), [(NATIVE, 7, False), (CLANG, 5, False), (SANITIZED, 6, True)]
)
def test_sweeps_match_the_oracle(tmp_path, link, compiler, order, shuffled):
    rng = np.random.default_rng(order)
    mesh = hexahedra(elements=4, order=order, parts=2)
    for domain in mesh["mesh"]["domains"] if shuffled else ():
        elements = rng.permutation(np.reshape(domain["ids"]["dof"], (-1, *[order + 1] * 3)))
        elements[::3] = elements[::3].transpose(0, 3, 1, 2)[:, ::-1].copy()
        domain["ids"]["dof"] = elements.ravel().tolist()
    wide = {"components": 3, "order": ["component", "point", "level"], "type": "int32"}
    workloads = {
        "sum": ("dof_shared", {"location": "dof", "levels": 2}, "add"),
        "least": ("dof_shared", {"location": "dof", "type": "float32"}, "min"),
        "product": ("dof_shared", {"location": "dof", **wide}, "mul"),
    }
    expanded = expand(tmp_path, description("grid", mesh, workloads))
    gen = generate(tmp_path, expanded)
    assert "first[0]" in (gen / "grid_least.c").read_text()
    inputs = driver.random_inputs(rng, expanded, {})
    outputs = driver.drive(link(compiler, gen, driver.SOURCE), expanded, inputs, 2, rng)
    driver.assert_matches_oracle(expanded, inputs, outputs)


@pytest.mark.parametrize("unroll", ["auto", "none"])
def test_many_sign_patterns_go_in_the_table(tmp_path, link, unroll):
    rng = np.random.default_rng(0)
    domains = [
        {"ids": {"n": ids.tolist()}, "orientation": {"n": rng.choice([1, -1], len(ids)).tolist()}}
        for ids in (rng.permutation(np.repeat(np.arange(100), 6)) for _ in range(2))
    ]
    vector = {"location": "n", "vector": True}
    wide = vector | {"type": "int64", "levels": 2, "order": ["level", "point", "component"]}
    workloads = {"sum": ("n_shared", vector, "add"), "wide": ("n_shared", wide, "add")}
    mesh = {"mesh": {"kind": "ids", "domains": domains}}
    expanded = expand(tmp_path, description("grid", mesh, workloads))
    gen = generate(tmp_path, expanded, "--unroll", unroll)
    assert (gen / "grid_sum.c").read_text().count("value = ") < 60
    inputs = driver.random_inputs(rng, expanded, {})
    outputs = driver.drive(link(CLANG, gen, driver.SOURCE), expanded, inputs, 2, rng)
    driver.assert_matches_oracle(expanded, inputs, outputs)
