"""The GPU emulator lets right programs through, and catches each kind of wrong one."""

import pytest

from support.commands import GCC, mpiexec, run
from support.emulator import FAULT, INCLUDE, compile_device, link_arguments, mpi_includes

TRIALS = 200
SCENARIOS = INCLUDE / "scenarios" / "scenarios.cu"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emulator")
    as_hip = folder / "scenarios.hip"
    as_hip.write_text(SCENARIOS.read_text())
    objects = compile_device(GCC, [SCENARIOS, as_hip], folder, *mpi_includes())
    for vendor, own in zip(("cuda", "hip"), objects, strict=True):
        GCC(own, *link_arguments(GCC, folder), "-o", folder / vendor)
    return folder


@pytest.fixture(params=["cuda", "hip"])
def program(programs, request):
    return programs / request.param


def numbers(done):
    return [int(word) for word in done.stdout.split()]


@pytest.mark.parametrize("order", ["event", "query", "default_to_blocking", "blocking_to_default"])
def test_ordered_work_is_never_stale(program, order):
    assert numbers(run(program, "ordering", order)) == [0]


@pytest.mark.parametrize(
    "race",
    [
        "ordering none",
        "ordering early_record",
        "ordering default_to_non_blocking",
        "pinned_copies read",
        "pinned_copies write",
    ],
)
def test_a_race_is_usually_lost_but_not_always(program, race):
    [lost] = numbers(run(program, *race.split()))
    assert TRIALS / 2 < lost < TRIALS


def test_the_seed_fixes_a_shuffled_order_of_blocks_and_threads(program):
    first, again, other = (
        numbers(run(program, "thread_order", EMULATOR_SEED=seed)) for seed in "112"
    )
    assert first == again != other
    assert sorted(first) == list(range(48))
    for order in ([n // 8 for n in first], [n % 8 for n in first[:8]]):
        assert order != sorted(order)


def test_a_graph_replays_the_arguments_it_captured(program):
    direct, replayed, *counts = numbers(run(program, "replay"))
    assert (direct, replayed) == (8, 7)
    assert counts == [1, 1, 2]  # direct launches, graph launches and copies to the host


@pytest.mark.parametrize(
    ("mistake", "message"),
    [("unjoined", "unjoined"), ("synchronize", "spoiled"), ("allocate", "spoiled")],
)
def test_a_wrong_capture_fails(program, mistake, message):
    assert message in run(program, "replay", mistake).stdout


def test_device_memory_starts_as_garbage_and_is_open_to_stream_work(program):
    assert numbers(run(program, "memory", "garbage")) != [0]
    assert numbers(run(program, "memory", "enqueue")) == [5]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("memory host", "the host touched device memory, at byte 0 of 256"),
        ("memory guard", "out of bounds, at byte 256 of 256"),
        ("memory margin", "out of bounds, at byte 12 of 12"),
        ("memory leak", "leaked 1 allocations"),
        ("leak stream", "1 streams"),
        ("leak event", "1 events"),
        ("replay leak", "1 graphs"),
    ],
)
def test_a_fault_ends_the_process(program, fault, message):
    assert message in run(program, *fault.split(), expect=FAULT).stderr


def test_only_hip_promises_that_freeing_waits(programs):
    run(programs / "hip", "free_early")
    assert "freed memory" in run(programs / "cuda", "free_early", expect=FAULT).stderr


def test_bad_calls_are_refused(program):
    assert run(program, "refusals").stdout.splitlines() == [
        "invalid copy direction",
        *["invalid argument"] * 3,  # a copy past the end; frees of an interior and a pinned pointer
        *["invalid device ordinal"] * 2,  # from the call, and once as the last error
        "no error",
        *["invalid launch configuration"] * 3,  # no blocks; too many blocks; too many threads
        "no error",
    ]


def test_the_device_count_is_a_setting(program):
    assert "no device" in run(program, "refusals", expect=1, EMULATOR_DEVICES="0").stderr
    assert "ordinal" not in run(program, "refusals", EMULATOR_DEVICES="2").stdout


def test_threads_may_share_the_emulator(program):
    assert numbers(run(program, "threads")) == [0, 2 * TRIALS]


@pytest.mark.parametrize(("side", "call"), [("send", "MPI_Send_init"), ("both", "MPI_Recv_init")])
def test_an_ordinary_mpi_refuses_device_pointers(program, side, call):
    # Without mpiexec, which sometimes reports its own status for a rank that never finalised.
    done = run(program, "messages", side, expect=FAULT)
    assert f"{call} was given a device pointer" in done.stderr


def test_a_gpu_aware_mpi_moves_device_memory_but_ignores_streams(program):
    assert numbers(mpiexec(1, program, "messages", EMULATOR_GPU_AWARE_MPI="1")) == [0, 1, 2]
    stale, *_ = numbers(mpiexec(1, program, "messages", "unordered", EMULATOR_GPU_AWARE_MPI="1"))
    assert stale > TRIALS / 2
