"""Random descriptions, compiled and run under MPI, against the NumPy oracle."""

import numpy as np
import pytest

from halogen_hpc.plan import packing
from support import devices, driver
from support.builds import UNOPTIMISED
from support.commands import (
    CLANG,
    GCC,
    NATIVE,
    OPEN_MPI,
    OPENMP,
    SANITIZED,
    generate,
    halogen,
    mpiexec,
)
from support.other_mpis import over_tcp
from support.random_descriptions import random_description

COMPILERS = [SANITIZED, NATIVE, CLANG, GCC]
# Each compiler meets each mode, except that the sanitisers take too long on `full`.
UNROLLS = ["auto", "none", "auto", "full", "auto"]


@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_random_description_matches_the_oracle(tmp_path, link, seed, kind):
    rng = np.random.default_rng([seed, len(kind)])
    description, extents = random_description(rng, seed, kind == "reductions")
    unroll, compiler = UNROLLS[seed % 5], COMPILERS[seed % 4]
    gen = generate(tmp_path, description, "--unroll", unroll)
    program = link(
        GCC if (unroll, compiler) == ("full", SANITIZED) else compiler, gen, driver.SOURCE
    )
    inputs = driver.random_inputs(rng, description, extents)
    # Every third seed has two nodes, so that one exchange uses both transports.
    nodes = {"MPIR_CVAR_NUM_CLIQUES": "2"} if seed % 3 == 0 else {}
    for ranks in rng.choice([1, 2, 3, 4, 5], 2, replace=False):
        outputs = driver.drive(program, description, inputs, ranks, rng, extents, **nodes)
        driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_random_description_over_tcp_and_tuned(tmp_path, link, pair_seed, kind):
    rng = np.random.default_rng([pair_seed, len(kind), 500])
    description, extents = random_description(rng, pair_seed, kind == "reductions")
    program = link(OPEN_MPI, generate(tmp_path, description), driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    settings = over_tcp() | {"HALOGEN_TUNE": str(pair_seed % 2)}
    outputs = driver.drive(
        program, description, inputs, 3 - pair_seed % 2, rng, extents, **settings
    )
    driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize("unroll", ["auto", "full", "none"])
@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_every_unroll_mode_gives_the_same_bits(tmp_path, link, kind, unroll):
    rng = np.random.default_rng(100)
    description, extents = random_description(rng, 0, kind == "reductions")
    program = link(GCC, generate(tmp_path, description, "--unroll", unroll), driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    outputs = driver.drive(program, description, inputs, 2, rng, extents)
    driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_threads_and_debugging_give_the_same_bits(tmp_path, link, costly_seed, kind):
    rng = np.random.default_rng([costly_seed, 300])
    description, extents = random_description(rng, costly_seed, kind == "reductions")
    unroll = UNROLLS[costly_seed % 5]
    gen = generate(tmp_path, description, "--unroll", unroll)
    # Straight-line kernels take long to optimise, which the tests above have done.
    program = link(OPENMP, gen, driver.SOURCE, *["-O0"] * (unroll == "full"))
    inputs = driver.random_inputs(rng, description, extents)
    for ranks, environment in [
        (1, {"DRIVER_TEAMS": "1", "OMP_NUM_THREADS": "2"}),
        (2, {"DRIVER_TEAMS": "1", "OMP_NUM_THREADS": str(3 + costly_seed % 5)}),
        (2, {"HALOGEN_THREADS": "3"}),
        (2, {"HALOGEN_DEBUG": "1", "HALOGEN_SYNCHRONOUS_SEND": "1"}),
    ]:
        environment["OMP_WAIT_POLICY"] = "passive"
        outputs = driver.drive(program, description, inputs, ranks, rng, extents, **environment)
        driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize(
    ("limit", "reductions"), [("MOST_SHAPES", False), ("MOST_TABLE_ENTRIES", True)]
)
def test_packed_exchanges_give_the_same_bits(tmp_path, link, monkeypatch, limit, reductions):
    monkeypatch.setattr(packing, limit, 0)
    rng = np.random.default_rng(400)
    description, extents = random_description(rng, 3, reductions)
    gen = generate(tmp_path, description, "--backend", "cuda", "--unroll", "none")
    inputs = driver.random_inputs(rng, description, extents)
    for program in (
        link(SANITIZED, gen, driver.SOURCE),
        devices.build(UNOPTIMISED, gen, "cuda", driver.SOURCE),
    ):
        outputs = driver.drive(program, description, inputs, 3, rng, extents)
        driver.assert_matches_oracle(description, inputs, outputs)
        assert "tables" in (tmp_path / "arrays" / "kernels").read_text()
    assert halogen("explain", tmp_path / "mesh.yaml").exit_code == 0


@pytest.mark.parametrize("number", range(4))
def test_check_program_accepts_random_descriptions(tmp_path, link, number):
    description, _ = random_description(np.random.default_rng(200 + number), number, number > 1)
    program = link(SANITIZED, generate(tmp_path, description))
    assert "random_check passed on 2 ranks" in mpiexec(2, program).stdout
