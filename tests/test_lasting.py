"""The runtime under failures and over long runs. `./run soak` has a million rounds."""

import re
import subprocess

import pytest

from support import ROOT
from support.commands import GCC, MPI_SECONDS, SANITIZED, Compiler, generate, mpiexec, run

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
    assert any("#ifndef HALOGEN_FIRST_ROUND" in h.read_text() for h in ROOT.glob("runtime/**/*.h"))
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
    [
        "a_field_beyond_32_bits",
        "several_contexts_in_flight",
        "ranks_have_different_descriptions",
        "mpi_has_no_shared_windows",
    ],
)
def test_scenario(scenarios, scenario):
    mpiexec(2, scenarios(GCC), scenario)


def test_a_senders_lead_is_bounded(scenarios):
    mpiexec(2, scenarios(GCC), "a_senders_lead_is_bounded", HALOGEN_TRANSPORT="mpi")


def test_shared_memory_fills_up(scenarios):
    small = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64m tmpfs /dev/shm && "$@"', "-"]
    if subprocess.run([*small, "true"], capture_output=True).returncode:
        pytest.skip("a private /dev/shm needs user namespaces")
    program = [scenarios(GCC), "shared_memory_fills_up"]
    run(*small, "mpiexec", "-n", 2, *program, MPIEXEC_TIMEOUT=str(MPI_SECONDS))
