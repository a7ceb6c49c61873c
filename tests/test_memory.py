"""halogen_memory.h and the device interface under it, through the scenarios in tests/memory."""

from functools import cache

import pytest

from support import ROOT, emulator
from support.commands import (
    SANITIZED,
    THREAD_SANITIZED,
    WARNINGS,
    Compiler,
    generate,
    mpiexec,
    run,
    runtime_objects,
)

MAIN = ROOT / "tests" / "memory" / "scenario.c"
EMULATED = {"cuda": "cuda/halogen_cuda.cu", "hip": "hip/halogen_hip.hip"}
DEVICES = ["omp", *EMULATED]
OFFLOADING = Compiler("clang", ("-O1", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"))

ANYWHERE = [
    "allocate_and_query",
    "mirrors",
    "reallocate",
    "change_mode",
    "copy",
    "prefetch",
    "attach",
    "misuse",
    "threads",
]
ON_A_DEVICE = [
    "partial_syncs",
    "change_device",
    "failures",
    "race_for_mirror",
    "streams_and_events",
]


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    heat = ROOT / "examples" / "heat" / "mesh.yaml"
    return generate(tmp_path_factory.mktemp("heat"), heat, "--backend", "cuda,hip,omp")


@pytest.fixture(scope="module")
def program(tmp_path_factory, gen):
    @cache
    def objects(compiler):
        folder = tmp_path_factory.mktemp("memory")
        compiler("-c", f"-I{gen}", *MAIN.parent.glob("scenarios_*.c"), cwd=folder)
        return [*sorted(folder.glob("*.o")), *runtime_objects(compiler, gen)]

    @cache
    def build(backend, compiler=SANITIZED):
        folder = tmp_path_factory.mktemp(backend)
        device = [] if backend == "none" else [f"-DBACKEND=halogen_{backend}_device"]
        if backend == "omp":
            compiler = OFFLOADING
            device.append(gen / "omp" / "halogen_omp.c")
        elif backend in EMULATED:
            device += emulator.compile_device(compiler, [gen / EMULATED[backend]], folder)
            device += emulator.link_arguments(compiler)
        compiler(f"-I{gen}", MAIN, *objects(compiler), *device, "-o", folder / "scenario")
        return folder / "scenario"

    return build


@pytest.mark.parametrize("scenario", ANYWHERE)
def test_without_a_device(program, scenario):
    run(program("none"), scenario)


@pytest.mark.parametrize("scenario", ANYWHERE + ON_A_DEVICE)
@pytest.mark.parametrize("backend", DEVICES)
def test_on_a_device(program, backend, scenario):
    run(program(backend), scenario)


def test_ranks_of_a_node_take_devices_in_turn(program):
    mpiexec(4, program("omp"), "select_device")


def test_threads_do_not_race(program):
    # Older thread sanitizers cannot start in a fully randomised address space, and crash in the
    # memory hooks that MPI's UCX library installs when it is loaded.
    run("setarch", "-R", program("none", THREAD_SANITIZED), "threads", UCX_MEM_EVENTS="no")


def test_the_header_is_valid_cpp(gen):
    header = gen / "halogen_memory.h"
    run("mpicxx", "-std=c++17", *WARNINGS, "-fsyntax-only", "-x", "c++", header)
