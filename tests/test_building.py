"""Building the output as a user does."""

import re
import shutil
import sys

import pytest

from support import ROOT
from support.commands import CLANG, GCC, WARNINGS, generate, mpiexec, run

OCEAN = ROOT / "tests" / "golden" / "ocean" / "mesh.yaml"
PUBLIC_HEADERS = [
    f"halogen_{part}.h"
    for part in ("builder", "memory", "payload", "progress", "shared", "stats", "team")
]
STRICT = " ".join(["-O3", *WARNINGS])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    gen = generate(tmp_path_factory.mktemp("a folder"), OCEAN)
    run("ninja", "-C", gen, CFLAGS=STRICT)
    return gen


def test_ninja_builds_the_library_and_the_check_once(built):
    assert (built / "libocean.a").exists()
    assert "no work to do" in run("ninja", "-C", built).stdout
    assert "passed on 3 ranks" in mpiexec(3, built / "ocean_check", "nlev=11").stdout
    assert "usage" in mpiexec(1, built / "ocean_check", "levels=11", expect=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "ranks"),
    [
        ("buffer[1] = field[6];", "buffer[1] = field[7];", 2),
        ("field[10] = -buffer[1];", "field[10] = buffer[1];", 2),
        ("target[4] = source[6];", "", 1),
        ("target[4] = source[6];", "target[4] = target[6] = source[6];", 1),
        ("field[0] = buffer[0];", "field[0] = field[-1] = buffer[0];", 2),
    ],
    ids=["wrong point", "lost sign", "lost copy", "stray write", "write outside"],
)
def test_check_fails_on_a_corrupted_kernel(built, tmp_path, old, new, ranks):
    gen = shutil.copytree(built, tmp_path / "gen")
    source = (gen / "ocean_dynamics.c").read_text()
    assert old in source
    (gen / "ocean_dynamics.c").write_text(source.replace(old, new, 1))
    run("ninja", "-C", gen)
    done = mpiexec(ranks, gen / "ocean_check", expect=1)
    assert "dynamics: mismatch" in done.stderr
    assert "tracers: ok" in done.stdout


def test_compiler_and_flags_are_chosen_without_editing(tmp_path):
    gen = generate(tmp_path, OCEAN, "--cc", "mpicc -DBAKED_CC", "--cflags", "-O1 -DBAKED_FLAG")

    def macros(**environment):
        command = run("ninja", "-C", gen, "-t", "commands", "objects/ocean.c.o").stdout.strip()
        (gen / "objects").mkdir(exist_ok=True)
        run("sh", "-c", f"{command} -E -dM", cwd=gen, **environment)
        return set(
            re.findall(r"BAKED_\w+|GIVEN|__clang__", (gen / "objects/ocean.c.o").read_text())
        )

    assert macros() == {"BAKED_CC", "BAKED_FLAG"}
    assert macros(MPICC="mpicc -cc=clang", CFLAGS="-DGIVEN") == {"__clang__", "GIVEN"}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_header_is_cxx17(built, tmp_path, compiler):
    (tmp_path / "model.cpp").write_text(
        "".join(f'#include "{header}"\n' for header in ["ocean.h", *PUBLIC_HEADERS])
        + "int main() {\n"
        "    halogen_options options = {};\n"
        "    halogen_context *context = nullptr;\n"
        "    halogen_context_create(&ocean_mesh, MPI_COMM_WORLD, &options, &context);\n"
        "    return ocean_tracers_start(nullptr, nullptr) == HALOGEN_ERROR_ARGUMENT ? 0 : 1;\n"
        "}\n"
    )
    flags = ["-std=c++17", *WARNINGS, f"-I{built}", "-fno-lto"]
    run("mpicxx", *flags, "model.cpp", built / "libocean.a", cwd=tmp_path, MPICH_CXX=compiler)
    run(tmp_path / "a.out")


def test_a_runtime_of_another_abi_fails_to_compile_or_link(built, tmp_path):
    header = (built / "halogen.h").read_text()
    shutil.copy(built / "ocean.h", tmp_path)
    (tmp_path / "halogen.h").write_text(re.sub(r"HALOGEN_ABI \d+", "HALOGEN_ABI 999", header))
    done = GCC("-fsyntax-only", tmp_path / "ocean.h", expect=1)
    assert "generate both with one halogen" in done.stderr
    abi = re.search(r"HALOGEN_ABI (\d+)", header)[1]
    assert f"U halogen_abi_{abi}_generate_all_code" in run("nm", built / "libocean.a").stdout


def test_reductions_refuse_fast_math(tmp_path):
    gen = generate(tmp_path, ROOT / "tests" / "golden" / "elements" / "mesh.yaml")
    for compiler in (GCC, CLANG):
        done = compiler("-ffast-math", "-c", "elements_sum.c", cwd=gen, expect=1)
        assert "need IEEE arithmetic" in done.stderr


def test_second_description_uses_the_first_ones_runtime(built, tmp_path):
    gen = generate(tmp_path, ROOT / "examples" / "heat" / "mesh.yaml", "--no-runtime")
    run("ninja", "-C", gen, "-f", "heat.ninja", HALOGEN_RUNTIME=str(built), CFLAGS="-O0")
    assert "passed" in mpiexec(2, gen / "heat_check").stdout
    sources = [*built.glob("*.c"), *gen.glob("*.c"), ROOT / "examples" / "heat" / "model.c"]
    GCC("-O0", f"-I{built}", f"-I{gen}", *sources, "-lm", "-o", tmp_path / "model")
    assert "heat 1000.000000" in mpiexec(2, tmp_path / "model").stdout


def test_benchmark_verifies_every_contender(tmp_path):
    """Only that it runs: nothing is timed in a test."""
    flags = " ".join(["-O0", *WARNINGS])
    options = ["--no-petsc", "--rounds", "1", "--runs", "1", "--cflags", flags, "--work", tmp_path]
    options += ["--plot", tmp_path / "chart.svg"]
    table = run(sys.executable, ROOT / "tests" / "bench" / "compare.py", OCEAN, *options).stdout
    assert "| workload | tables | datatypes | default |" in table
    assert re.search(r"\| mesh dynamics( \| [\d.]+){5}", table)
    assert "mesh dynamics" in (tmp_path / "chart.svg").read_text()
