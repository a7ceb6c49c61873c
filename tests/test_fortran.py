"""The Fortran modules, and declared exchanges through them."""

from pathlib import Path

import pytest

from support.builds import COMMON_CFLAGS
from support.commands import WARNINGS, generate, halogen, mpiexec, run, save
from support.fortran import SOURCES, newest_flang

FFLAGS = ["-std=f2008ts", "-O2", "-fcheck=all", *WARNINGS]


def test_calls_on_one_rank_and_on_two(tmp_path):
    gen = generate(tmp_path, SOURCES / "mesh.yaml", "--fortran")
    run("ninja", "-C", gen, "libstrip.a", FFLAGS=" ".join(FFLAGS), CFLAGS=COMMON_CFLAGS)
    inputs = [SOURCES / "calls.f90", gen / "libstrip.a"]
    run("mpifort", "-O2", "-fopenmp", f"-I{gen}", *inputs, "-o", tmp_path / "calls")
    mpiexec(2, tmp_path / "calls")
    done = mpiexec(1, tmp_path / "calls", "then fail without a status", expect=1)
    assert "halogen: error: the exchange is NULL" in done.stderr
    run("mpifort", "-O2", f"-I{gen}", SOURCES / "types.f90", inputs[1], "-o", tmp_path / "types")
    mpiexec(2, tmp_path / "types")


def test_long_names_fit_their_lines_or_are_refused(tmp_path):
    fields = {
        f"f{n}{'x' * 55}": {"location": "cell", "levels": f"n{n}{'y' * 54}"} for n in range(5)
    }
    description = {
        "format": 1,
        "name": "n" * 23,
        "mesh": {"kind": "cartesian", "size": 4},
        "fields": fields,
        "exchanges": {"e" * 24: {"fields": dict.fromkeys(fields, "cell_halo")}},
    }
    gen = generate(tmp_path, description, "--fortran", "--backend", "omp")
    modules = [gen / "halogen.f90", *gen.glob("n*.f90"), *gen.glob("device/*.f90")]
    run("mpifort", "-fsyntax-only", *FFLAGS, *modules, cwd=tmp_path)
    refused = halogen(save(tmp_path, description | {"name": "n" * 40}), "-o", gen, "--fortran")
    assert "longer than 63 characters" in refused.stderr


@pytest.mark.needs("nvcc")
def test_an_openacc_caller_compiles_and_links_through_cmake(tmp_path):
    generate(tmp_path, SOURCES / "mesh.yaml", "--fortran", "--backend", "cuda")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        "set(CMAKE_CUDA_ARCHITECTURES 90)\n"
        "project(caller LANGUAGES C Fortran CUDA)\n"
        "add_subdirectory(gen)\n"
        f"add_executable(caller {SOURCES / 'device.f90'})\n"
        "target_compile_options(caller PRIVATE -fopenacc)\n"
        "target_link_libraries(caller PRIVATE halogen::strip_cuda -fopenacc)\n"
    )
    run("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_BUILD_TYPE=Debug", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    symbols = run("nm", tmp_path / "build" / "caller").stdout
    assert "T strip_sum_start_device" in symbols
    assert "GOACC_data_start" in symbols


def test_flang_takes_the_modules_without_a_warning(tmp_path: Path) -> None:
    """It can read none of this MPI's modules, so that also shows that they need none."""
    gen = generate(tmp_path, SOURCES / "mesh.yaml", "--fortran", "--backend", "omp")
    modules = [gen / "halogen.f90", gen / "strip_halogen.f90", *gen.glob("device/*.f90")]
    run(newest_flang(), "-c", "-Werror", *modules, cwd=tmp_path)
