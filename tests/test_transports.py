"""The transports beyond `mpi` and `shm`, and the protocol of slabs."""

import numpy as np
import pytest

from support import ROOT, devices, driver
from support.builds import COMMON_CFLAGS, UNOPTIMISED
from support.commands import GCC, OPENMP, SANITIZED, generate, halogen, mpiexec, run
from support.other_mpis import environment_of, installed
from support.random_descriptions import random_description

TWO_NODES = {"MPIR_CVAR_NUM_CLIQUES": "2"}
HEAT = ROOT / "examples" / "heat" / "mesh.yaml"


@pytest.mark.needs("spin")
@pytest.mark.parametrize(
    ("flags", "finding"),
    [
        ("-DSWAP=1", "errors: 0"),
        ("-DSWAP=0", "errors: 0"),
        ("-DSWAP=1 -DNO_READY", "assertion violated"),
        ("-DSWAP=0 -DNO_RECEIPT", "assertion violated"),
    ],
)
def test_model_of_the_slabs(tmp_path, flags, finding):
    run("spin", *flags.split(), "-a", ROOT / "tests" / "protocol" / "slabs.pml", cwd=tmp_path)
    run("gcc", "-O1", "-w", "-DSAFETY", "pan.c", "-o", "pan", cwd=tmp_path)
    report = run("./pan", "-w22", cwd=tmp_path).stdout
    assert finding in report
    assert ("Search not completed" in report) == (finding != "errors: 0")
    assert "invalid end states\t+" in report
    assert "too small" not in report


@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_rma_and_direct_match_the_oracle(tmp_path, link, pair_seed, kind):
    rng = np.random.default_rng([pair_seed, len(kind), 11])
    description, extents = random_description(rng, pair_seed + 2, kind == "reductions")
    compiler = OPENMP if pair_seed % 2 else SANITIZED
    program = link(compiler, generate(tmp_path, description), driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    for ranks, transport, settings in [
        (2, "rma", {"HALOGEN_SYNCHRONOUS_SEND": "1"}),
        (3, "rma", TWO_NODES | {"HALOGEN_MESSAGES": "field"}),
        (4, "direct", TWO_NODES),
        (2, "direct", {"HALOGEN_MESSAGES": "field", "DRIVER_TEAMS": "1", "OMP_NUM_THREADS": "2"}),
    ]:
        chosen = settings | {"HALOGEN_TRANSPORT": transport, "OMP_WAIT_POLICY": "passive"}
        outputs = driver.drive(program, description, inputs, ranks, rng, extents, **chosen)
        driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize(
    ("transport", "nodes"),
    [("rma", {}), ("rma", TWO_NODES), ("direct", {})],
    ids=["rma", "rma on two nodes", "direct"],
)
@pytest.mark.parametrize(
    "scenario",
    [
        "peer_blocks_in_mpi",
        "model_traffic_progresses_in_wait",
        "one_way_sender_runs_ahead",
        "skewed_ranks_rotate_their_arrays",
        "opposite_orders_beside_a_wildcard",
        "two_threads",
    ],
)
def test_rules_of_progress(scenarios, scenario, transport, nodes):
    mpiexec(2, scenarios(SANITIZED), scenario, HALOGEN_TRANSPORT=transport, **nodes)


@pytest.mark.parametrize("mpi", ["mpich5", "openmpi"])
def test_other_mpis_with_skewed_ranks(tmp_path, mpi):
    variables = environment_of(mpi)
    gen = generate(tmp_path, ROOT / "tests" / "c" / "ring.yaml")
    sources = [*gen.glob("*.c"), *ROOT.glob("tests/c/scenario*.c")]
    GCC.build(sources, tmp_path / "program", f"-I{gen}", "-O0", **variables)
    names = ["skewed_ranks_rotate_their_arrays", "one_way_sender_runs_ahead", "peer_blocks_in_mpi"]
    for transport in ("mpi", "shm", "direct", "rma"):
        nodes = TWO_NODES if transport == "rma" else {}
        mpiexec(2, tmp_path / "program", *names, HALOGEN_TRANSPORT=transport, **variables, **nodes)


@pytest.mark.parametrize(
    "scenario",
    [
        "direct_needs_shared_arrays",
        "runs_travel_in_place",
        "messages_are_cut",
        "mock_moves_nothing",
        "missing_transports_are_refused",
    ],
)
def test_scenario(scenarios, scenario):
    over_mpi = {"HALOGEN_TRANSPORT": "mpi"} if scenario[:4] in ("runs", "mess") else {}
    mpiexec(2, scenarios(SANITIZED), scenario, **over_mpi)


def test_check_fails_under_mock_and_the_tuner_names_a_setting(tmp_path):
    gen = generate(tmp_path, HEAT)
    run("ninja", "-C", gen)
    for ranks in (1, 2):
        done = mpiexec(ranks, gen / "heat_check", HALOGEN_TRANSPORT="mock", expect=1)
        assert "the mock transport moves nothing" in done.stdout
        assert ("wrong values" in done.stdout) == (ranks > 1)
    assert "passed" in mpiexec(3, gen / "heat_check", HALOGEN_TRANSPORT="direct").stdout
    lines = mpiexec(2, gen / "heat_bench").stdout.splitlines()
    assert len([line for line in lines if line.startswith("step ")]) == 4 * 3 + 1
    assert "HALOGEN_TRANSPORT=" in lines[-1]
    assert "direct" not in lines[-2]


@pytest.mark.parametrize(
    ("transport", "backend"), [("nccl", "cuda"), ("nccl", "hip"), ("nvshmem", "cuda")]
)
@pytest.mark.parametrize(
    ("scenario", "ranks", "mode"),
    [
        ("producer_and_reader_on_one_stream", 3, "plain"),
        ("arrays_rotate_on_the_default_stream", 2, "pipelined"),
        ("streams_alternate", 2, "graph"),
        ("the_host_never_waits", 2, "plain"),
        ("a_time_step_is_captured", 2, "graph"),
        ("a_fast_peer_cannot_change_what_a_slow_one_gets", 3, "plain"),
        ("one_way_sender_runs_ahead_on_its_stream", 2, "plain"),
    ],
)
def test_on_streams(ring, transport, backend, scenario, ranks, mode):
    mpiexec(ranks, ring(backend), scenario, HALOGEN_TRANSPORT=transport, HALOGEN_DEVICE_MODE=mode)


def test_nvshmem_puts_a_large_message_in_parts(ring):
    mpiexec(2, ring("cuda"), "large_messages_arrive_whole", HALOGEN_TRANSPORT="nvshmem")


def test_orders_of_start_on_streams(ring):
    mpiexec(2, ring("cuda"), "opposite_orders_work", HALOGEN_TRANSPORT="nvshmem")
    settings = {"HALOGEN_TRANSPORT": "nccl", "HALOGEN_DEBUG": "1"}
    mpiexec(2, ring("cuda"), "opposite_orders_are_reported", **settings)
    mpiexec(2, ring("cuda"), "facing_sends_are_reported", **settings)
    mpiexec(2, ring("cuda"), "a_time_step_is_captured", **settings)
    with pytest.raises(AssertionError, match="expected has_halo"):
        mpiexec(2, ring("cuda"), "opposite_orders_work", HALOGEN_TRANSPORT="nccl")


def test_refusals_on_streams(ring):
    mpiexec(2, ring("cuda"), "capture_over_mpi_is_refused")
    assert "needs --backend cuda" in halogen(HEAT, "-o", "x", "--transport", "nvshmem").stderr


def test_device_arrays_over_rma(ring):
    mpiexec(2, ring("hip"), "host_and_device_rounds_mix", HALOGEN_TRANSPORT="rma")


def test_all_ops_on_streams_match_the_oracle(tmp_path):
    rng = np.random.default_rng(12)
    description, extents = random_description(rng, 1, reductions=True)
    gen = generate(
        tmp_path,
        description,
        "--backend",
        "cuda",
        "--transport",
        "nccl,nvshmem",
        "--unroll",
        "none",
    )
    program = devices.build(UNOPTIMISED, gen, "cuda", driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    for settings in [
        {"HALOGEN_TRANSPORT": "nccl", "DRIVER_IN_ORDER": "1"},
        {"HALOGEN_TRANSPORT": "nvshmem", "HALOGEN_MESSAGES": "field"},
    ]:
        outputs = driver.drive(program, description, inputs, 3, rng, extents, **settings)
        driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.needs("nvcc")
def test_real_nccl_and_nvshmem_link(tmp_path):
    home = installed("nvshmem")
    generate(tmp_path, HEAT, "--backend", "cuda", "--transport", "nccl,nvshmem")
    flags = "-O0 -arch=sm_90 -Xcompiler -Wall"
    variables = {"NVSHMEM_HOME": str(home), "NVCCFLAGS": flags, "CFLAGS": COMMON_CFLAGS}
    run("ninja", "-C", tmp_path / "gen", "heat_cuda_check", **variables)
    symbols = run("nm", tmp_path / "gen" / "heat_cuda_check").stdout
    assert "U ncclSend" in symbols
    calls = tmp_path / "gen" / "objects" / "cuda" / "nvshmem.cu.o"
    assert "U exit" not in run("nm", calls).stdout
    assert "U nvshmem_calloc" in symbols
