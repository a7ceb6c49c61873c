"""How the Python interface gets its compiled code: the cache, built folders, and the right MPI."""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from halogen_hpc.binding import cache
from support.commands import mpiexec, run
from support.other_mpis import installed
from support.ranks import python_variables

RING = """
format: 1
name: ring
domains: [{size: {cell: 4}}, {size: {cell: 4}}]
patterns:
  halo:
    location: cell
    links:
      - {from: 0, to: 1, HtoB: {file: edge.txt}, BtoH: [3]}
updates: {}
"""
MODEL = """
import sys, numpy, halogen_hpc
with halogen_hpc.Context(sys.argv[1]) as context:
    arrays = [10 * domain + numpy.arange(4) for domain in context.local_domains]
    context.update("halo", arrays)
    if 1 in context.local_domains:
        print(arrays[-1][3])
"""
NO_COMPILER = {"PATH": "/nowhere"}


def write_ring(folder, edge):
    (folder / "ring.yaml").write_text(RING)
    (folder / "edge.txt").write_text(f"{edge}\n")
    return folder / "ring.yaml"


def model(description, ranks=2, expect=0, **variables):
    """Gives the halo's value, or the errors."""
    settings = [f"{name}={value}" for name, value in python_variables(**variables).items()]
    command = ["env", *settings, sys.executable, "-c", MODEL, description]
    done = mpiexec(ranks, *command, expect=expect)
    return done.stderr if expect else int(done.stdout)


def build_python(*arguments, **options):
    command = [sys.executable, "-m", "halogen_hpc", "build-python", *arguments]
    return run(*command, **options, **python_variables())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build_python(write_ring(folder, 2), "-o", folder / "built")
    (folder / "edge.txt").unlink()
    return folder / "built"


@pytest.fixture
def own_cache(built, tmp_path):
    """It has the runtime, and no description."""
    for entry in Path(python_variables()["HALOGEN_CACHE"]).glob("base.*"):
        shutil.copytree(entry, tmp_path / "a cache" / entry.name)
    return tmp_path / "a cache"


def modules(folder):
    return sorted(folder.glob("*/module.so"))


def test_jobs_that_start_together_compile_once(own_cache, tmp_path):
    description = write_ring(tmp_path, 1)
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(model, description, HALOGEN_CACHE=own_cache) for _ in range(3)]
    assert [job.result() for job in jobs] == [1] * 3
    assert len(modules(own_cache)) == 1
    assert not list(own_cache.glob(".*"))
    assert model(description, HALOGEN_CACHE=own_cache, **NO_COMPILER) == 1


def test_the_cache_follows_list_files_and_outlives_damage(own_cache, tmp_path):
    assert model(write_ring(tmp_path, 1), HALOGEN_CACHE=own_cache) == 1
    (first,) = modules(own_cache)
    assert model(write_ring(tmp_path, 2), HALOGEN_CACHE=own_cache) == 2
    first.write_bytes(first.read_bytes()[:1000])
    assert model(write_ring(tmp_path, 1), HALOGEN_CACHE=own_cache) == 1


def test_a_lease_holds_while_its_job_lives(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOGEN_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "STALE_SECONDS", 1.5)
    monkeypatch.setattr(cache, "_RENEW_SECONDS", 0.05)
    (tmp_path / ".killed.lease").mkdir()

    def make_slowly(_):
        time.sleep(2.5)
        return {}

    with ThreadPoolExecutor() as pool:
        after_a_kill = pool.submit(cache.cached, "killed", lambda _: {})
        both = [pool.submit(cache.cached, "slow", make_slowly) for _ in range(2)]
    assert both[0].result() == both[1].result()
    assert sorted(tmp_path.iterdir()) == [after_a_kill.result().path, both[0].result().path]


def test_a_built_folder_needs_no_compiler_cache_or_sources(built, tmp_path):
    moved = shutil.copytree(built, tmp_path / "moved")
    assert model(moved, HALOGEN_CACHE=os.devnull, **NO_COMPILER) == 2


def test_a_rank_that_lacks_the_folder_gets_the_code_by_mpi(built, tmp_path):
    """Its copy stands for a node's own disk: rank 0's module is unreadable there."""
    hide = "import halogen_hpc.binding.loading as l; l.file_digest = lambda _: None\n"
    rank = [sys.executable, "-c"]
    command = [*rank, MODEL, built, ":", "-n", "1", *rank, hide + MODEL, built]
    assert mpiexec(1, *command, **python_variables()).stdout == "2\n"


def test_a_built_folder_replaces_only_its_like(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "built")
    build_python(write_ring(tmp_path, 0), "-o", folder)
    assert model(folder) == 0
    (folder / "notes.txt").write_text("mine")
    refused = build_python(tmp_path / "ring.yaml", "-o", folder, expect=2)
    assert "files that halogen did not write" in refused.stderr
    assert (folder / "notes.txt").read_text() == "mine"


def test_the_current_folder_is_not_replaced(tmp_path):
    (tmp_path / "empty").mkdir()
    refused = build_python(write_ring(tmp_path, 0), "-o", ".", expect=2, cwd=tmp_path / "empty")
    assert "can't be the current one" in refused.stderr


def test_a_folder_that_does_not_suit_says_why(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "built")
    manifest = folder / "halogen-python.json"
    facts = json.loads(manifest.read_text())
    facts["needs"]["MPI"] = "MPI 3.1 of Open MPI"
    manifest.write_text(json.dumps(facts))
    assert "is MPI 3.1 of Open MPI, but this process has MPI" in model(folder, expect=1)
    (folder / "module.so").write_bytes(b"")
    assert "is missing or damaged" in model(folder, 1, expect=1)
    assert "`halogen build-python DESCRIPTION -o FOLDER` makes" in model(tmp_path, 1, expect=1)


def test_failures_to_build_reach_every_rank(own_cache, tmp_path):
    description = write_ring(tmp_path, 9)
    errors = model(description, expect=1, HALOGEN_CACHE=own_cache)
    assert errors.count("DescriptionError: ") == 2
    assert "edge.txt:1" in errors
    write_ring(tmp_path, 1)
    assert "HALOGEN_CACHE moves it" in model(description, 1, 1, HALOGEN_CACHE=description / "x")
    without = model(description, 1, 1, HALOGEN_CACHE=own_cache, **NO_COMPILER)
    assert "where there is no compiler, load a folder" in without
    description.write_text(RING.replace("updates: {}", ""))
    assert "help: add `updates" in model(description, 1, 1, HALOGEN_CACHE=own_cache)


def test_another_mpi_than_that_of_mpi4py_is_refused(tmp_path):
    compiler = f"gcc -I{installed('openmpi')}/include"
    errors = model(write_ring(tmp_path, 1), 1, 1, MPICC=compiler, HALOGEN_CACHE=tmp_path)
    assert "of the MPICH family, from " in errors
    assert f"{compiler}: MPI 3.1 of Open MPI" in errors


def test_without_mpi4py_the_error_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['mpi4py'] = None\n" + MODEL
    done = run(sys.executable, "-c", script, tmp_path, expect=1)
    assert "help: install halogen-hpc[python]" in done.stderr


def test_the_generator_imports_none_of_it(tmp_path):
    command = [
        "-X",
        "importtime",
        "-m",
        "halogen_hpc",
        write_ring(tmp_path, 1),
        "-o",
        tmp_path / "g",
    ]
    imported = run(sys.executable, *command).stderr
    assert "halogen_hpc.pipeline" in imported
    assert not [name for name in ("halogen_hpc.binding", "mpi4py", "Cython") if name in imported]
