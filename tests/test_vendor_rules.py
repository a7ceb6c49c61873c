"""Rules of CUDA, HIP, NCCL, NVSHMEM and GPU-aware MPIs, as the emulator enforces them."""

import pytest

from support import ROOT, emulator
from support.builds import UNOPTIMISED
from support.commands import mpiexec

NCCL = {"HALOGEN_TRANSPORT": "nccl"}
NVSHMEM = {"HALOGEN_TRANSPORT": "nvshmem"}


@pytest.mark.parametrize(
    ("transport", "variable", "value", "on_both", "words"),
    [
        ("nccl", "DEVICES", 0, False, "needs a CUDA device"),
        ("nccl", "SHARED_GPU", 1, True, "each need a GPU of their own"),
        ("nvshmem", "DEVICES", 0, False, "needs a CUDA device"),
        ("nvshmem", "SHARED_GPU", 1, True, "ranks share a GPU"),
        ("nvshmem", "NVSHMEM_FAULT", 1, True, "could not start"),
        ("nvshmem", "NVSHMEM_FAULT", 2, False, "only bootstrapped"),
        ("nvshmem", "MODEL_NVSHMEM", 1, True, "only bootstrapped"),
    ],
)
def test_an_unfit_machine_is_refused_on_all_ranks(ring, transport, variable, value, on_both, words):
    rank = [ring("cuda"), "an_unfit_machine_is_refused"]
    fault = ["-env", f"EMULATOR_{variable}", value]
    done = mpiexec(
        1, *fault * on_both, *rank, ":", "-n", 1, *fault, *rank, HALOGEN_TRANSPORT=transport
    )
    assert done.stdout.count(words) == 2


@pytest.mark.parametrize("variable", ["EMULATOR_SHARED_GPU", "EMULATOR_MODEL_NVSHMEM"])
def test_nvshmem_runs_under_mps_and_beside_the_models(ring, variable):
    mpiexec(2, ring("cuda"), "contexts_overlap", **NVSHMEM, **{variable: "2"})


@pytest.mark.parametrize(("ranks", "settings"), [(1, {}), (2, NCCL), (2, NVSHMEM)])
def test_destroy_waits_for_the_replays_of_a_graph(ring, ranks, settings):
    mpiexec(ranks, ring("cuda"), "destroy_waits_for_replays", **settings)


@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_a_graph_may_outlive_nccls_context(ring, backend):
    mpiexec(2, ring(backend), "a_graph_outlives_the_context", **NCCL)


def test_a_capture_on_one_rank_alone_is_reported(ring):
    mpiexec(2, ring("cuda"), "one_rank_alone_captures", **NCCL, HALOGEN_DEBUG="1")
    with pytest.raises(AssertionError, match="only one end of an NCCL message was captured"):
        mpiexec(2, ring("cuda"), "one_rank_alone_captures", **NCCL)


@pytest.mark.parametrize(("ranks", "mode"), [(1, "graph"), (2, "plain")])
def test_hip_never_reads_a_destroyed_stream(ring, ranks, mode):
    scenario = "each_round_has_a_stream_that_is_destroyed"
    mpiexec(ranks, ring("hip"), scenario, HALOGEN_DEVICE_MODE=mode)


@pytest.mark.parametrize(
    ("built_for_gpus", "enabled", "route"),
    [("0", "1", "direct"), ("1", "0", "not direct"), ("1", "", "not direct")],
)
def test_crays_variable_decides(ring, built_for_gpus, enabled, route):
    settings = {"EMULATOR_GPU_AWARE_MPI": built_for_gpus, "MPICH_GPU_SUPPORT_ENABLED": enabled}
    settings |= {"EMULATOR_CRAY_MPI": "1", "HALOGEN_TRANSPORT": "mpi"}
    done = mpiexec(2, ring("hip"), "count_device_calls", **settings)
    assert done.stdout.endswith(f"waits, {route}\n")


def test_crays_variable_means_nothing_to_another_mpi(ring):
    done = mpiexec(2, ring("hip"), "count_device_calls", MPICH_GPU_SUPPORT_ENABLED="1")
    assert done.stdout.endswith("not direct\n")


@pytest.mark.parametrize(("absent", "backends"), [("HIP", 1), ("CUDA", 2)])
def test_an_mpi_that_knows_one_vendor_is_asked(tmp_path, absent, backends):
    source = tmp_path / "ask.c"
    source.write_text(
        f'#include <mpi.h>\n#undef MPIX_GPU_SUPPORT_{absent}\n#include "parts/memory/gpu_aware.c"\n'
        "int main(void) { return (int)halogen_backends_of_mpi(); }\n"
    )
    includes = [f"-I{ROOT / 'runtime' / name}" for name in (".", "include", "abi")]
    UNOPTIMISED(*includes, source, *emulator.link_arguments(UNOPTIMISED), "-o", tmp_path / "ask")
    mpiexec(1, tmp_path / "ask", expect=backends, EMULATOR_GPU_AWARE_MPI="1")


@pytest.mark.parametrize(
    ("backend", "mode", "can_pin"),
    [
        ("cuda", "plain", True),
        ("hip", "pipelined", True),
        ("cuda", "graph", True),
        ("hip", "plain", False),
    ],
)
def test_the_device_copies_straight_to_and_from_shared_slabs(ring, backend, mode, can_pin):
    settings = {"HALOGEN_DEVICE_MODE": mode, "EMULATOR_NO_PINNING": f"{not can_pin:d}"}
    done = mpiexec(2, ring(backend), "count_copies_with_slabs", **settings)
    assert float(done.stdout) == 2 * can_pin


@pytest.mark.parametrize("transport", ["shm", "rma"])
def test_a_slab_is_kept_until_the_device_has_copied_it(ring, transport):
    mpiexec(2, ring("cuda"), "a_slab_is_kept_until_it_is_copied", HALOGEN_TRANSPORT=transport)
