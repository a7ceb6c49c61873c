"""Random lists of fields, through updates and groups, against the NumPy oracle."""

import numpy as np
import pytest

from support import devices, updates
from support.builds import UNOPTIMISED
from support.commands import OPEN_MPI, OPENMP, SANITIZED, generate, mpiexec
from support.other_mpis import over_tcp
from support.random_descriptions import random_description
from support.random_pairs import random_pairs


def random_script(rng, description, by_op, pairs=False):
    calls = [updates.random_call(rng, by_op, pairs, True, k % 2 == 1) for k in range(30)] + [[]]
    assert any("adjoint" in field for call in calls for field in call)
    return updates.Script(rng, description, updates.random_batches(rng, calls, 30))


@pytest.fixture(scope="module", params=["plain", "pairs"])
def case(request, tmp_path_factory):
    """An output folder, and a script for its mesh."""
    rng = np.random.default_rng(request.config.getoption("seeds"))
    if request.param == "pairs":
        description, by_op = updates.for_updates(random_pairs(rng, 0)[0], "x", "y")
    else:
        description, by_op = updates.for_updates(random_description(rng, 0, True)[0], "cell")
    gen = generate(tmp_path_factory.mktemp("updates"), description, "--backend", "cuda,omp")
    return gen, random_script(rng, description, by_op, request.param == "pairs")


def test_random_updates_match_the_oracle(case, link):
    gen, script = case
    program = link(SANITIZED, gen, updates.SOURCE)
    script.run(program, 1)
    script.run(program, 4, MPIR_CVAR_NUM_CLIQUES="2", HALOGEN_MESSAGES="field")
    for transport in ("mpi", "shm", "direct", "rma"):
        script.run(program, 2 + (transport != "rma"), HALOGEN_TRANSPORT=transport)
    script.run(program, 2, HALOGEN_TUNE="1", HALOGEN_TRANSPORT="mpi")
    script.run(program, 2, HALOGEN_DEBUG="1", HALOGEN_SYNCHRONOUS_SEND="1")
    assert "specialised" in script.run(program, 3, DRIVER_BUILDS="1").stdout
    script.run(program, 3, DRIVER_BUILDS="1", HALOGEN_TABLES="1")
    assert "passed on 2 ranks" in mpiexec(2, link(SANITIZED, gen)).stdout


def test_random_updates_over_tcp(case, link):
    gen, script = case
    script.run(link(OPEN_MPI, gen, updates.SOURCE), 2, HALOGEN_TRANSPORT="mpi", **over_tcp())


def test_teams_give_the_same_bits(case, link):
    gen, script = case
    program = link(OPENMP, gen, updates.SOURCE, "-O0")
    script.run(program, 2, DRIVER_TEAMS="1", OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")


@pytest.mark.parametrize("backend", ["cuda", "omp"])
def test_device_arrays_give_the_same_bits(case, backend):
    gen, script = case
    program = devices.build(UNOPTIMISED, gen, backend, updates.SOURCE)
    script.run(program, 3, HALOGEN_TRANSPORT="shm")
    script.run(program, 2, HALOGEN_TRANSPORT="mpi", HALOGEN_DEVICE_MODE="graph")


def test_more_shapes_than_are_kept(tmp_path, link):
    rng = np.random.default_rng(1)
    ring = [
        {"from": d, "to": (d + 1) % 3, "HtoB": [3, 0, 2], "BtoH": [4, 5, 7]} for d in range(3)
    ] + [{"from": 1, "to": 0, "HtoB": [1], "BtoH": [6]}]
    description = {
        "format": 1,
        "name": "ring",
        "domains": [{"size": {"cell": 8}}] * 3,
        "patterns": {"halo": {"location": "cell", "links": ring}},
        "updates": {},
    }
    program = link(SANITIZED, generate(tmp_path, description), updates.SOURCE)
    # The first ones are dropped, and set up again. Most borrow the buffers of one that is older.
    widths = [*rng.permutation(300) + 1, *rng.integers(1, 301, 100)]
    field = {"pattern": "halo", "type": "float64", "op": "copy"}
    script = updates.Script(rng, description, [[(-1, [field | {"width": w}])] for w in widths])
    for transport in ("shm", "mpi"):
        script.run(program, 3, HALOGEN_TRANSPORT=transport)
