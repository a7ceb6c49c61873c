"""On a regular mesh, equal links are computed and checked once, and mean what they would alone."""

import tracemalloc

import numpy as np
import pytest

from support import driver, oracle
from support.commands import GCC, contents, expand, generate, halogen, mpiexec, on_mesh, save

BOX = {"kind": "cartesian", "periodic": True}


def described(mesh, pattern, location="cell", **exchange):
    return on_mesh(**mesh) | {
        "fields": {"f": {"location": location, "vector": location != "cell"}},
        "exchanges": {"e": {"fields": {"f": pattern}, **exchange}},
    }


@pytest.mark.parametrize(
    ("mesh", "pattern", "location"),
    [
        (BOX | {"size": [512] * 3, "split": 4}, "cell_halo", "cell"),
        ({"kind": "icosahedral", "nbp": 2049}, "z1", "vertex"),
        (BOX | {"size": [12_000] * 2, "split": 24, "staggered": True}, "cell_halo", "cell"),
    ],
    ids=["box", "icosahedral", "tiled"],
)
def test_memory_follows_the_different_links(tmp_path, mesh, pattern, location):
    """Laid end to end, the transfers or the ids of each would take more."""
    tracemalloc.start()
    try:
        generate(tmp_path, described(mesh, pattern, location, adjoint=True))
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


SMALL = {
    "box": (BOX | {"size": [11, 8], "split": [7, 4], "halo": 2}, "cell_halo"),
    "icosahedral": ({"kind": "icosahedral", "nbp": 13, "split": [6, 4]}, "e1", "edge"),
    "fold": (
        {"kind": "cartesian", "size": [40, 21], "split": [12, 5], "fold": "north", "pivot": "T"},
        "xface_halo",
        "xface",
    ),
}


@pytest.mark.parametrize("name", SMALL)
def test_shared_lists_give_the_code_of_separate_ones(tmp_path, name):
    description = described(*SMALL[name], adjoint=True)
    first = contents(generate(tmp_path, description, "--unroll", "none"))
    assert contents(generate(tmp_path, expand(tmp_path, description), "--unroll", "none")) == first


@pytest.mark.parametrize("name", SMALL)
def test_shared_lists_join_the_points_of_one_id(tmp_path, name):
    description = described(*SMALL[name])
    location, pattern = description["fields"]["f"]["location"], SMALL[name][1]
    expanded = expand(tmp_path, description)
    by_ids = expand(tmp_path, on_mesh(kind="ids", domains=expanded["domains"]))
    assert oracle.transfers(expanded, pattern) == oracle.transfers(by_ids, f"{location}_halo")


def test_alike_domains_add_in_their_own_order(tmp_path, link):
    """A periodic box's first and last domains have their peers in another order than the rest."""
    description = expand(tmp_path, described(*SMALL["box"], op="add", reverse=True))
    gen = generate(tmp_path, description, "--unroll", "none")
    rng = np.random.default_rng(0)
    inputs = driver.random_inputs(rng, description, {})
    outputs = driver.drive(link(GCC, gen, driver.SOURCE), description, inputs, 2, rng)
    driver.assert_matches_oracle(description, inputs, outputs)
    assert "passed" in mpiexec(2, link(GCC, gen)).stdout


def test_a_mistake_on_a_large_mesh_is_found(tmp_path):
    reversed_copy = described(BOX | {"size": [1024] * 3, "split": 8}, "cell_halo", reverse=True)
    assert (
        "has two sources" in halogen(save(tmp_path, reversed_copy), "-o", tmp_path / "gen").stderr
    )
