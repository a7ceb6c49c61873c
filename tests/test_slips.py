"""A model's ordinary slips: each gives an error or the right bits, and never a hang."""

import os
import re

import numpy as np
import pytest

from support import ROOT, driver, oracle
from support.commands import (
    CLANG,
    GCC,
    SANITIZED,
    Compiler,
    expand,
    generate,
    mpiexec,
    on_both_transports,
    run,
    runtime_object,
)

OVER_TCP = {"MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "tcp,self", "UCX_NET_DEVICES": "lo"}
ABORTED = 8  # the status that a scenario aborts with, once all was as expected

# Ids that one domain holds twice, that two hold, and that all do.
IDS = [[*range(12), 0, 1, 1, 20], [*range(30, 34), *range(6, 18), 7], [*range(0, 18, 2), 8, 8, 40]]
FIELDS = {
    "a": {"location": "node", "levels": 3},
    "b": {
        "location": "node",
        "type": "float32",
        "levels": 10,
        "order": ["level", "point", "component"],
    },
    "n": {"location": "node", "type": "int32", "levels": 2},
}
REDUCTIONS = {
    "format": 1,
    "name": "all",
    "mesh": {
        "kind": "ids",
        "domains": [{"name": f"d{k}", "ids": {"node": ids}} for k, ids in enumerate(IDS)],
    },
    "fields": FIELDS,
    "exchanges": {
        op: {"fields": dict.fromkeys(FIELDS, "node_shared"), "op": op}
        for op in ("add", "mul", "min", "max")
    },
}


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("reductions"), REDUCTIONS)


@pytest.fixture(scope="module")
def description(tmp_path_factory):
    return expand(tmp_path_factory.mktemp("expanded"), REDUCTIONS)


# ---- Arrays ----


def test_one_array_twice_in_a_sum(scenarios):
    mpiexec(1, scenarios(SANITIZED), "one_array_twice_in_a_sum")


def test_one_device_array_for_two_domains(ring):
    mpiexec(1, ring("cuda"), "one_device_array_for_two_domains")


def test_one_array_for_two_fields(tmp_path, link):
    gen = generate(tmp_path, ROOT / "tests/c/twins.yaml", "--minimal")
    assert mpiexec(1, link(GCC, gen, ROOT / "tests/c/twins.c")).stdout.splitlines() == [
        *(
            f"exchange {name}: field u of domain 0 and field v of domain 0 have one array, so the "
            "reduction would write some values twice: give each its own memory"
            for name in ("sum", "halo_adjoint")
        ),
        "1 10",
        "1 1",
    ]


def test_arrays_are_refused_exactly_where_written_values_meet(gen, description, link):
    def written(name, domain):
        targets = {to for _, to, _ in oracle.transfers(description, "node_shared")}
        marks = np.zeros(oracle.shape(description, name, domain, {}), bool)
        marks[[point for at, point in targets if at == domain]] = True
        places = np.flatnonzero(oracle.in_memory(FIELDS[name], marks, {}))
        return places * oracle.dtype(FIELDS[name]).itemsize

    lines = mpiexec(1, link(SANITIZED, gen, ROOT / "tests/c/shifted.c")).stdout.splitlines()
    assert len(lines) == 12
    for _, name, *refused in map(str.split, lines):
        distances = np.unique(written(name, 0)[:, None] - written(name, 1))
        assert list(map(int, refused)) == [d for d in distances if d >= 0 and d % 8 == 0]


# ---- Arithmetic ----


def assert_right_bits(gen, description, objects, *sources, **variables):
    shipped = [*gen.glob("halogen*.c"), gen / "check/halogen_reference.c"]
    runtime = [runtime_object(GCC, gen, path) for path in shipped]
    rest = [runtime_object(GCC, gen, gen / name) for name in ("all.c", "check/all_reference.c")]
    program = gen.parent / "driver"
    includes = [f"-I{gen}", f"-I{gen}/check"]
    GCC(*includes, *objects, *rest, *runtime, driver.SOURCE, *sources, "-lm", "-o", program)
    rng = np.random.default_rng(5)
    inputs = driver.random_inputs(rng, description, {})
    for arrays in inputs.values():
        for array in arrays:
            array[:, 0, 0] = rng.choice([0.0, -0.0], len(array))
    outputs = driver.drive(program, description, inputs, 2, rng, **variables)
    driver.assert_matches_oracle(description, inputs, outputs)


def test_reductions_under_the_models_traps(gen, description, tmp_path):
    objects = [runtime_object(GCC, gen, gen / f"all_{op}.c") for op in REDUCTIONS["exchanges"]]
    (tmp_path / "traps.c").write_text(
        "#define _GNU_SOURCE\n#include <fenv.h>\n#include <mpi.h>\n"
        "int MPI_Init_thread(int *argc, char ***argv, int wanted, int *provided) {\n"
        "    const int code = PMPI_Init_thread(argc, argv, wanted, provided);\n"
        "    feenableexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);\n"
        "    return code;\n}\n"
    )
    assert_right_bits(gen, description, objects, tmp_path / "traps.c")


def test_the_model_keeps_its_traps(scenarios):
    mpiexec(2, scenarios(GCC), "sum_under_the_models_traps", HALOGEN_STATS="1")


def test_clang_gives_the_defined_bits_under_unsafe_math(gen, description):
    unsafe = Compiler("clang", (*CLANG.flags, "-funsafe-math-optimizations"))
    objects = [runtime_object(unsafe, gen, gen / f"all_{op}.c") for op in REDUCTIONS["exchanges"]]
    assert_right_bits(gen, description, objects)


def test_clang_refuses_to_ignore_nans(gen):
    done = CLANG("-fno-honor-nans", "-c", "all_min.c", cwd=gen, expect=1)
    assert re.search("need IEEE arithmetic|Wnan-infinity-disabled", done.stderr)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_ninja_undoes_fast_math(gen, description, compiler):
    objects = [f"objects/all_{op}.c.o" for op in REDUCTIONS["exchanges"]]
    run("ninja", "-C", gen, "-t", "clean")
    run("ninja", "-C", gen, *objects, CFLAGS="-O2 -ffast-math -Werror", MPICH_CC=compiler)
    assert_right_bits(gen, description, [gen / name for name in objects])


def test_cmake_undoes_fast_math_and_the_runtime_takes_it(gen, tmp_path):
    run(
        "cmake",
        "-S",
        gen,
        "-B",
        tmp_path,
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Debug",
        CFLAGS="-ffast-math",
    )
    run("ninja", "-C", tmp_path, "all_halogen_check")
    assert "passed" in mpiexec(2, tmp_path / "all_check").stdout


# ---- Hangs ----


@pytest.mark.parametrize("transport", ["mpi", "rma"])
@pytest.mark.parametrize("first", ["sender", "receiver"])
def test_a_round_ends_although_the_peer_has_finalised(scenarios, first, transport):
    settings = OVER_TCP | {"HALOGEN_TRANSPORT": transport}
    mpiexec(2, scenarios(GCC), f"the_{first}_finalises_first", expect=ABORTED, **settings)


@pytest.mark.parametrize(
    ("call", "settings"),
    [
        ("halogen_context_create", {}),
        ("halogen_builder_finish", {}),
        ("create of exchange sum", {}),
        ("create of exchange halo payload", {}),
        ("halogen_shared_allocate", {"HALOGEN_TRANSPORT": "direct"}),
        ("halogen_memory_select_device", {}),
        ("halogen_context_destroy", {}),
        ("the statistics", {"HALOGEN_STATS": "1"}),
    ],
)
def test_a_call_that_a_peer_never_joins(scenarios, call, settings):
    mpiexec(2, scenarios(GCC), "a_peer_never_joins", expect=ABORTED, CALL=call, **settings)


def test_a_peer_joins_too_late(scenarios):
    settings = {"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_stack_use_after_return=1"}
    mpiexec(2, scenarios(SANITIZED), "a_peer_joins_too_late", expect=ABORTED, **settings)


def test_rma_start_with_a_stuck_peer(scenarios, tmp_path):
    settings = OVER_TCP | {"HALOGEN_TRANSPORT": "rma"}
    mpiexec(
        2, scenarios(GCC), "rma_start_with_a_stuck_peer", expect=ABORTED, cwd=tmp_path, **settings
    )


@on_both_transports
def test_a_parcel_is_never_taken(scenarios, transport):
    mpiexec(2, scenarios(SANITIZED), "a_parcel_is_never_taken", HALOGEN_TRANSPORT=transport)


@pytest.mark.parametrize(
    "scenario", ["a_thread_never_joins_its_team", "a_callback_holds_other_threads_up"]
)
def test_waits_for_a_thread_time_out(scenarios, scenario):
    mpiexec(1, scenarios(SANITIZED), scenario)


# ---- Handles ----


@pytest.mark.parametrize("transport", ["auto", "shm", "rma"])
def test_mpi_runs_out_of_communicators(scenarios, transport):
    mpiexec(2, scenarios(GCC), "mpi_runs_out_of_communicators", HALOGEN_TRANSPORT=transport)
