"""The runtime under failures and over long runs. `./run soak` has a million rounds."""

import re

import pytest

from support import ROOT
from support.commands import GCC, SANITIZED, Compiler, generate, mpiexec

FAULTS = ROOT / "tests" / "faults"
HOST_TRANSPORTS = ["mpi", "shm", "direct", "rma"]


@pytest.fixture(scope="module")
def failing(tmp_path_factory, link):
    wraps = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "aligned_alloc")]
    gen = generate(tmp_path_factory.mktemp("pair"), FAULTS / "pair.yaml")
    return link(SANITIZED, gen, FAULTS / "main.c", *wraps)


@pytest.mark.parametrize(
    ("victim", "mesh", "transport", "settings"),
    [
        (0, "fixed", "auto", {"HALOGEN_DEBUG": "1"}),
        (1, "fixed", "mpi", {"HALOGEN_STATS": "1"}),
        (0, "fixed", "rma", {}),
        (1, "built", "direct", {}),
    ],
)
def test_each_failure_of_set_up_fails_all_ranks(failing, victim, mesh, transport, settings):
    done = mpiexec(2, failing, victim, mesh, HALOGEN_TRANSPORT=transport, **settings)
    faults, errors = map(int, re.findall(r"\d+", done.stdout))
    # The others are calls whose answer is only needed when something else fails.
    assert errors > max(30, faults // 2)


@pytest.mark.parametrize("transport", HOST_TRANSPORTS)
def test_soak(scenarios, request, transport):
    rounds = str(request.config.getoption("soak_rounds"))
    done = mpiexec(2, scenarios(GCC), "soak", HALOGEN_TRANSPORT=transport, SOAK_ROUNDS=rounds)
    print(transport, done.stdout)
    growths = re.findall(r"(-?\d+) pages, (-?\d+) heap", done.stdout)
    assert len(growths) == 2
    # MPI's own pools still settle a little.
    assert all(int(pages) <= 128 and int(heap) <= 65536 for pages, heap in growths)


def test_round_counters_wrap(scenarios):
    program = scenarios(Compiler("gcc", ("-O0", "-DHALOGEN_FIRST_ROUND=(UINT64_MAX-6)")))
    for transport in HOST_TRANSPORTS:
        for synchronous in "01":
            mpiexec(
                2,
                program,
                "soak",
                HALOGEN_TRANSPORT=transport,
                HALOGEN_SYNCHRONOUS_SEND=synchronous,
            )


@pytest.mark.parametrize(
    "scenario",
    ["a_field_beyond_32_bits", "several_contexts_in_flight", "ranks_have_different_descriptions"],
)
def test_scenario(scenarios, scenario):
    mpiexec(2, scenarios(GCC), scenario)
