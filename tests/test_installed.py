"""The package as users install it, in the builds that they have."""

import os
import re
import shutil
import sys
import sysconfig
import time

import pytest

from support import ROOT
from support.commands import MPI_SECONDS, mpiexec, run
from support.ranks import python_variables

PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """A repository with today's files, and a wheel and an sdist of it in `dist`."""
    repository = tmp_path_factory.mktemp("repository")
    for name in ("generator", "runtime", "templates"):
        shutil.copytree(
            ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "build.ninja.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, repository)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        run("git", *command, cwd=repository)
    run(sys.executable, "-m", "build", "--no-isolation", cwd=repository)
    return repository


def install(folder, source):
    """Into a new environment, which borrows only the dependencies. Returns its variables."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(*PIP, "--python", folder / "bin" / "python", "install", *options, source, PYTHONPATH="")
    path = f"{folder / 'bin'}:{os.environ['PATH']}"
    # What is tested is the builds, which are quicker unoptimised.
    return {"PATH": path, "PYTHONPATH": "", "CMAKE_BUILD_TYPE": "Debug"}


@pytest.fixture(scope="module")
def installed(packages, tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), next(packages.glob("dist/*.whl")))


@pytest.mark.parametrize("kind", ["sdist", "git"])
def test_other_installs_run_the_main_job(packages, tmp_path, kind):
    source = f"git+file://{packages}" if kind == "git" else next(packages.glob("dist/*.tar.gz"))
    variables = install(tmp_path / "venv", source)
    assert str(tmp_path) in run("halogen", "cmake-dir", cwd=tmp_path, **variables).stdout
    run(
        "sh",
        "-ec",
        "halogen init; halogen mesh.yaml -o gen; ninja -C gen",
        cwd=tmp_path,
        **variables,
    )
    assert "passed" in mpiexec(2, tmp_path / "gen" / "model_check").stdout


BUILDS = {
    "cmake": ("cmake -B build", "cmake --build build"),
    "vendored": ("sh vendor.sh && cmake -G Ninja -B build", "cmake --build build"),
    "make": ("true", "make CFLAGS=-O0"),
    "meson": ("CC=mpicc meson setup --buildtype plain build", "meson compile -C build"),
}


@pytest.mark.parametrize("tool", BUILDS)
def test_build_follows_a_list_file_and_then_rests(installed, tmp_path, tool):
    examples = shutil.copytree(
        ROOT / "examples" / "builds",
        tmp_path / ("a model" if tool in ("make", "meson") else "a=model [1]"),
    )
    folder = examples / tool
    set_up, build = BUILDS[tool]
    variables = installed | {"CC": "clang"} if tool == "vendored" else installed

    def made():
        run("sh", "-c", build, cwd=folder, **({} if tool == "vendored" else installed))
        return {
            path: path.stat().st_mtime_ns
            for path in folder.rglob("*")
            if path.suffix in (".o", ".c")
        }

    run("sh", "-c", set_up, cwd=folder, **variables)
    first = made()
    assert mpiexec(2, folder / "build" / "model").stdout.split() == ["sea", "11", "ice", "12"]
    time.sleep(0.02)
    (examples / "edge.txt").write_text("3\n")
    if tool == "vendored":
        stale = run("sh", "vendor.sh", "--check", cwd=folder, expect=1, **installed)
        assert "out of date: gen/ice_halo.c" in stale.stdout
        run("sh", "vendor.sh", cwd=folder, **installed)
    second = made()
    assert mpiexec(1, folder / "build" / "model").stdout.split() == ["sea", "11", "ice", "13"]
    assert all("ice" in path.name for path in second if second[path] != first[path])

    # The outputs keep their times, which must not make halogen run for ever after.
    time.sleep(0.02)
    (examples / "edge.txt").touch()
    made()
    rested = run("sh", "-c", build, cwd=folder, **installed).stdout
    stamp = (examples / "ice.yaml").stat()
    (examples / "ice.yaml").write_text("halogen would refuse this")
    os.utime(examples / "ice.yaml", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    if tool == "make":  # which reads the description for its list of outputs
        assert "is up to date" in rested
    else:
        assert made() == second


def test_tracer_in_fortran_with_openmp(installed, tmp_path):
    source = ROOT / "examples" / "tracer"
    run("cmake", "-G", "Ninja", "-S", source, "-B", tmp_path, **installed, FFLAGS="-O2")
    run("cmake", "--build", tmp_path)
    results = [
        mpiexec(ranks, tmp_path / "tracer", OMP_NUM_THREADS=threads, OMP_WAIT_POLICY="passive")
        for ranks, threads in [(1, "2"), (2, "1"), (4, "1")]
    ]
    figures = [dict(line.split() for line in done.stdout.splitlines()) for done in results]
    assert len({one["checksum"] for one in figures}) == 1
    assert 0 < float(figures[0]["error"]) < 0.03
    assert abs(float(figures[0]["mass"])) < 1e-13


def test_the_readmes_python_runs_from_a_wheel(installed, tmp_path):
    text = (ROOT / "README.md").read_text()
    [description], [call] = (
        re.findall(rf"```{k}\n(.*?)```", text, re.S) for k in ("yaml", "python")
    )
    (tmp_path / "mesh.yaml").write_text(description)
    before = f"""
import halogen_hpc, numpy
from mpi4py import MPI
assert halogen_hpc.__file__.startswith({installed["PATH"].partition("/bin:")[0]!r})
temperature = [numpy.full((34, 34), 4 * MPI.COMM_WORLD.rank + k) for k in range(4)]
salt = [numpy.zeros((3, 34, 34))  for _ in temperature]
"""
    script = f"{before}{call}print(f'<{{temperature[0][0, 5]}}>')"
    done = mpiexec(2, "python", "-c", script, cwd=tmp_path, **python_variables(**installed))
    assert sorted(re.findall("<.>", done.stdout)) == ["<0>", "<4>"]


def test_tutorial(installed, tmp_path):
    """A block is the file named before it, commands, or what the last of those printed."""
    text = (ROOT / "docs" / "tutorial.md").read_text()
    printed = []
    for name, language, block in re.findall(r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", text, re.S):
        if language == "sh":
            variables = installed | {"MPIEXEC_TIMEOUT": str(MPI_SECONDS)}
            printed.append(run("sh", "-ec", block, cwd=tmp_path, **variables).stdout)
        elif language == "text":
            assert printed[-1].endswith(block)
        else:
            (tmp_path / name).write_text(block)
    assert len(printed) == 5
