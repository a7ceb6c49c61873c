"""Exchanges of device arrays. CUDA and HIP run under the emulator, and OpenMP target for real."""

import numpy as np
import pytest

from support import ROOT, devices, driver
from support.builds import UNOPTIMISED
from support.commands import GCC, SANITIZED, expand, generate, mpiexec, on_mesh
from support.random_descriptions import random_description

SOURCES = ROOT / "tests" / "c"
HEAT = ROOT / "examples" / "heat"
MODES = ["plain", "pipelined", "graph"]
AWARE = {"EMULATOR_GPU_AWARE_MPI": "1"}
ROUTES = {"shm": {}, "staged": {"HALOGEN_TRANSPORT": "mpi"}, "direct": AWARE}


@pytest.mark.parametrize("kind", ["copies", "reductions"])
def test_random_description_matches_the_oracle(tmp_path, costly_seed, kind):
    seed = costly_seed
    rng = np.random.default_rng([seed, len(kind), 1])
    description, extents = random_description(rng, seed, kind == "reductions")
    backend = ["cuda", "hip", "omp"][seed % 3]
    unroll = ["auto", "full", "auto", "none"][seed % 4]
    gen = generate(tmp_path, description, "--backend", backend, "--unroll", unroll)
    program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    for turn, mode in enumerate(MODES[: 1 if backend == "omp" else 3]):
        settings = {"HALOGEN_DEVICE_MODE": mode, "EMULATOR_SEED": str(seed)}
        settings |= AWARE if (seed + turn) % 2 else {}
        ranks = 1 + (seed + 2 * turn + len(kind)) % 5
        outputs = driver.drive(program, description, inputs, ranks, rng, extents, **settings)
        driver.assert_matches_oracle(description, inputs, outputs)


def test_nvtx_ranges_mark_the_phases(ring, tmp_path):
    settings = {"EMULATOR_NVTX": "1", "HALOGEN_STATS": "1"}
    command = ["-outfile-pattern", tmp_path / "%r", ring("cuda")]
    done = mpiexec(2, *command, "producer_and_reader_on_one_stream", **settings)
    lines = (tmp_path / "0").read_text().splitlines()
    assert set(lines[1::2]) == {"pop"}
    phases = ("pack", "local", "wait", "unpack")
    assert set(lines[::2]) == {f"push halogen halo {phase}" for phase in phases}
    assert "halo nlev=700" in done.stderr


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("scenario", "route", "backend"),
    [
        ("producer_and_reader_on_one_stream", "shm", "cuda"),
        ("producer_and_reader_on_one_stream", "direct", "cuda"),
        ("arrays_rotate_on_the_default_stream", "direct", "hip"),
        ("streams_alternate", "staged", "cuda"),
        ("host_and_device_rounds_mix", "shm", "hip"),
        ("host_and_device_rounds_mix", "direct", "cuda"),
        ("device_misuse_changes_nothing", "staged", "cuda"),
    ],
)
def test_scenario(ring, scenario, route, backend, mode):
    mpiexec(2, ring(backend), scenario, HALOGEN_DEVICE_MODE=mode, **ROUTES[route])


@pytest.mark.parametrize("mode", MODES)
def test_fault_pack_races_the_producer(ring, mode):
    mpiexec(2, ring("cuda"), "pack_waits_for_the_producer", HALOGEN_DEVICE_MODE=mode)


@pytest.mark.parametrize("mode", MODES)
def test_fault_unpack_races_a_reader(ring, mode):
    scenario = "unpack_waits_for_a_reader_of_the_old_halo"
    mpiexec(2, ring("cuda"), scenario, HALOGEN_DEVICE_MODE=mode, **ROUTES["direct"])


@pytest.mark.parametrize("mode", MODES)
def test_fault_device_pointer_given_to_a_plain_mpi(ring, mode):
    scenario = "messages_pass_through_the_host"
    mpiexec(2, ring("hip"), scenario, HALOGEN_DEVICE_MODE=mode, **ROUTES["staged"])


@pytest.mark.parametrize("mode", ["plain", "graph"])
@pytest.mark.parametrize("scenario", ["arrays_rotate_on_the_default_stream", "streams_alternate"])
def test_rounds_queue_up_on_one_rank(ring, scenario, mode):
    mpiexec(1, ring("cuda"), scenario, HALOGEN_DEVICE_MODE=mode)


@pytest.mark.parametrize("scenario", ["pool_reuses_and_reports_buffers", "offsets_beyond_32_bits"])
def test_buffers(ring, scenario):
    mpiexec(2, ring("cuda"), scenario)


def test_a_missing_device_fails_all_ranks(ring):
    rank = [ring("hip"), "no_device_fails_all"]
    mpiexec(1, *rank, ":", "-n", 1, "-env", "EMULATOR_DEVICES", 0, *rank)


# For a copy and then a sum. The sum has nothing for the local phase.
@pytest.mark.parametrize(
    ("ranks", "settings", "launches", "rest"),
    [
        (1, {}, [1, 2], "0 graphs, 0 out, 0 in, never waits, not direct"),
        (2, {}, [3, 2], "0 graphs, 1 out, 1 in, waits, not direct"),
        (3, {}, [3, 2], "0 graphs, 2 out, 2 in, waits, not direct"),
        (2, AWARE, [3, 2], "0 graphs, 0 out, 0 in, waits, direct"),
        (2, AWARE | {"HALOGEN_GPU_AWARE_MPI": "no"}, [3, 2], "1 out, 1 in, waits, not direct"),
        (2, {"HALOGEN_DEVICE_MODE": "graph"}, [1, 0], "2 graphs, 1 out, 1 in, waits, not direct"),
        (3, {"HALOGEN_DEVICE_MODE": "pipelined"}, [4, 4], "2 out, 2 in, waits, not direct"),
        (2, {"HALOGEN_TRANSPORT": "nvshmem"}, [6, 5], "0 out, 0 in, never waits, not direct"),
        (3, {"HALOGEN_TRANSPORT": "nvshmem"}, [6, 5], "0 out, 0 in, never waits, not direct"),
    ],
)
def test_launches_and_copies_of_a_round(ring, ranks, settings, launches, rest):
    lines = mpiexec(ranks, ring("cuda"), "count_device_calls", **settings).stdout.splitlines()
    assert [int(line.split()[0]) for line in lines] == launches
    assert all(line.endswith(rest) for line in lines), lines


@pytest.mark.parametrize(
    ("damage", "scenario", "ranks", "settings"),
    [
        (
            r"HALOGEN_TRY\(HALOGEN_DEVICE\(state, stream_wait, message->stream, state->begun\)\);",
            "pack_waits_for_the_producer",
            2,
            {"HALOGEN_DEVICE_MODE": "pipelined"},
        ),
        (
            r"HALOGEN_TRY\(HALOGEN_DEVICE\(state, stream_wait, state->stream, state->finished\)\);",
            "streams_alternate",
            1,
            {"HALOGEN_DEVICE_MODE": "graph"},
        ),
        (
            r"HALOGEN_TRY\(HALOGEN_DEVICE\(state, event_record, state->packed, state->stream\)\);",
            "pack_waits_for_the_producer",
            2,
            AWARE,
        ),
        (
            r"HALOGEN_TRY\(halogen_await_event\(state, state->uploaded\[slot\]\)\);",
            "arrays_rotate_on_the_default_stream",
            1,
            {"HALOGEN_DEVICE_MODE": "graph"},
        ),
    ],
    ids=["producer", "other stream", "packed", "list of arrays"],
)
def test_removing_a_wait_is_caught(ring, tmp_path, damage, scenario, ranks, settings):
    mpiexec(ranks, ring("cuda"), scenario, **settings)
    program = devices.build_ring(tmp_path, damage=("device/halogen_device.c", damage))
    with pytest.raises(AssertionError, match=r"rank \d expected has_halo"):
        mpiexec(ranks, program, scenario, **settings)


def test_nvshmem_without_its_ready_signal_is_caught(ring, tmp_path):
    scenario = "a_sender_waits_for_its_slab"
    mpiexec(2, ring("cuda"), scenario, HALOGEN_TRANSPORT="nvshmem")
    wait = r"if \(threadIdx.x == 0\) nvshmem_signal_wait_until.*"
    program = devices.build_ring(tmp_path, damage=("nvshmem/halogen_nvshmem_calls.cu", wait))
    with pytest.raises(AssertionError, match="rank 0 expected !has_overwritten_the_slab"):
        mpiexec(2, program, scenario, HALOGEN_TRANSPORT="nvshmem")


def test_handing_a_plain_mpi_a_device_pointer_is_caught(ring):
    with pytest.raises(AssertionError, match=r"emulator: MPI_\w+ was given a device pointer"):
        mpiexec(2, ring("cuda"), "streams_alternate", HALOGEN_GPU_AWARE_MPI="yes")


def test_fault_launch_past_the_grid_limit(tmp_path):
    description = on_mesh(kind="cartesian", size=[2, 300_000], split=[2, 1], periodic=[True, False])
    description["mesh"]["halo"] = [1, 0]
    description["fields"] = {"h": {"location": "cell", "type": "int32"}}
    description["exchanges"] = {"halo": {"fields": {"h": "cell_halo"}}}
    gen = generate(tmp_path, description, "--backend", "cuda")
    assert "600000 points" in (gen / "cuda" / "grid_halo.cu").read_text()
    program = devices.build(UNOPTIMISED, gen, "cuda")
    assert "passed on 2 ranks, with CUDA" in mpiexec(2, program).stdout


def test_gather_scatter_with_signs_and_many_domains(tmp_path):
    rng = np.random.default_rng(0)
    domains = [
        {"ids": {"n": ids.tolist()}, "orientation": {"n": rng.choice([1, -1], len(ids)).tolist()}}
        for ids in (rng.integers(60, size=300) for _ in range(4))
    ]
    wide = {"location": "n", "components": 3, "order": ["component", "point", "level"], "levels": 2}
    description = on_mesh(kind="ids", domains=domains) | {
        "fields": {"u": wide | {"vector": True}, "w": {"location": "n", "type": "float32"}},
        "exchanges": {"sum": {"fields": {"u": "n_shared", "w": "n_shared"}, "op": "add"}},
    }
    description = expand(tmp_path, description)
    gen = generate(tmp_path, description, "--backend", "hip")
    inputs = driver.random_inputs(rng, description, {})
    program = devices.build(UNOPTIMISED, gen, "hip", driver.SOURCE)
    outputs = driver.drive(program, description, inputs, 3, rng)
    driver.assert_matches_oracle(description, inputs, outputs)


def test_under_the_sanitisers(tmp_path):
    program = devices.build_ring(tmp_path, compiler=SANITIZED)
    for mode, route in zip(MODES, ROUTES.values(), strict=True):
        mpiexec(2, program, "count_device_calls", HALOGEN_DEVICE_MODE=mode, **route)


def test_pointers_from_use_device_ptr(tmp_path):
    mpiexec(4, devices.build_ring(tmp_path, "omp", UNOPTIMISED), "use_device_ptr")


def test_gpu_example_gives_the_hosts_bits(tmp_path, link):
    gen = generate(tmp_path, HEAT / "mesh.yaml", "--backend", "cuda")
    on_host = mpiexec(1, link(GCC, gen, HEAT / "model.c")).stdout
    program = devices.build(UNOPTIMISED, gen, "cuda", HEAT / "model_gpu.c", HEAT / "diffuse.cu")
    assert mpiexec(2, program, HALOGEN_DEVICE_MODE="graph").stdout == on_host
