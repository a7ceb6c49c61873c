"""What the command does to the output folder."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from halogen_hpc import __version__, pipeline, write
from halogen_hpc.plan import Unroll
from halogen_hpc.render import Build
from support import ROOT
from support.commands import GCC, contents, generate, halogen, on_mesh, run, save
from support.other_mpis import installed

HEAT = (ROOT / "examples" / "heat" / "mesh.yaml").read_text()
SECOND = "  second: {fields: {temperature: cell_halo}}\n"


def test_version_and_usage():
    assert halogen("--version").stdout == f"halogen {__version__}\n"
    assert "--unroll" in halogen("--help").stdout
    assert halogen("mesh.yaml").exit_code == 2
    assert "'opencl'" in halogen("mesh.yaml", "-o", "gen", "--backend", "c,opencl").stderr


def test_missing_description(tmp_path):
    result = halogen(tmp_path / "absent.yaml", "-o", tmp_path / "gen")
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{tmp_path}/absent.yaml:1:1: error: cannot read")


def test_only_files_whose_bytes_change_are_touched(tmp_path):
    gen = generate(tmp_path, HEAT + SECOND.replace("}}", "}, op: min}"))
    for path in gen.rglob("*"):
        os.utime(path, (0, 0))
    generate(tmp_path, HEAT + SECOND.replace("}}", "}, reverse: true, op: add}"))
    touched = {path.name for path in gen.rglob("*") if path.is_file() and path.stat().st_mtime}
    assert touched == {"heat.h", "heat_second.c", "heat_reference.c"}


def test_only_its_own_stale_files_are_removed(tmp_path):
    gen = generate(tmp_path, HEAT + SECOND)
    (gen / "heat_mine.c").write_text("int mine;")
    generate(tmp_path, HEAT.replace("name: heat", "name: warmth"))
    assert [path.name for path in gen.rglob("heat*")] == ["heat_mine.c"]


def test_a_manifest_cannot_remove_other_files(tmp_path):
    gen = generate(tmp_path, HEAT)
    (tmp_path / "outside.c").write_bytes((gen / "heat.c").read_bytes())
    (gen / "mine.c").write_text("int mine;")
    with (gen / "halogen.manifest").open("a") as manifest:
        manifest.write(f"../outside.c\n{tmp_path}/outside.c\nmine.c\n")
    generate(tmp_path, HEAT)
    assert (tmp_path / "outside.c").exists()
    assert (gen / "mine.c").exists()


def test_a_users_file_is_never_replaced(tmp_path):
    (tmp_path / "heat.c").write_text("int main(void);")
    path = save(tmp_path, HEAT)
    before = contents(tmp_path)
    result = halogen(path, "-o", tmp_path)
    assert result.exit_code == 2
    assert "heat.c:1:1: error: halogen did not write this file" in result.stderr
    assert contents(tmp_path) == before


def test_a_failed_write_leaves_the_old_output(tmp_path, monkeypatch):
    gen = generate(tmp_path, HEAT)
    before = contents(gen)
    write = Path.write_bytes

    def fill_up(path, data):
        write(path, data)
        if "second" in path.name:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    result = halogen(save(tmp_path, HEAT + SECOND), "-o", gen)
    assert (result.exit_code, contents(gen)) == (2, before)
    assert "No space left" in result.stderr


def test_check_lists_differences_and_writes_nothing(tmp_path):
    path, gen = save(tmp_path, HEAT + SECOND), tmp_path / "gen"
    assert halogen(path, "-o", gen, "--check").exit_code == 1
    assert not gen.exists()
    generate(tmp_path, path)
    assert halogen(path, "-o", gen, "--check").exit_code == 0
    assert halogen(path, "-o", gen, "--check", "--unroll", "none").exit_code == 1

    (gen / "halogen_core.c").unlink()
    before = contents(gen)
    result = halogen(save(tmp_path, HEAT), "-o", gen, "--check")
    assert (result.exit_code, contents(gen)) == (1, before)
    lines = result.stdout.splitlines()
    assert f"out of date: {gen}/heat.h" in lines
    assert f"missing: {gen}/halogen_core.c" in lines
    assert f"no longer generated: {gen}/heat_second.c" in lines


def test_a_second_description_shares_the_folder(tmp_path):
    gen = generate(tmp_path, HEAT)
    first = contents(gen)
    generate(tmp_path, HEAT.replace("name: heat", "name: salt"), "--no-runtime")
    both = contents(gen)
    assert first.items() < both.items()
    assert contents(generate(tmp_path, HEAT)) == both
    clash = save(tmp_path, HEAT.replace("name: heat", "name: heat_step"))
    assert "belongs to another description" in halogen(clash, "-o", gen, "--no-runtime").stderr


def test_dropping_the_runtime_removes_it(tmp_path):
    generate(tmp_path, HEAT)
    assert not list(generate(tmp_path, HEAT, "--no-runtime").rglob("halogen*"))


@pytest.mark.parametrize("case", ["ocean", "elements"])
def test_output_depends_only_on_the_input(tmp_path, case):
    path = ROOT / "tests" / "golden" / case / "mesh.yaml"
    command = [sys.executable, "-m", "halogen_hpc"]
    run(*command, path, "-o", tmp_path / "a", PYTHONHASHSEED="1")
    run(*command, path.name, "-o", tmp_path / "b", cwd=path.parent, PYTHONHASHSEED="2", LC_ALL="C")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


KILLER = """
import os, pathlib, sys
from halogen_hpc.cli import main

def counted(change):
    def call(*arguments, **options):
        global left
        left -= 1
        return change(*arguments, **options) if left else os._exit(9)
    return call

left = int(sys.argv.pop(1))
for name in ("replace", "unlink"):
    setattr(pathlib.Path, name, counted(getattr(pathlib.Path, name)))
main()
"""


def test_a_kill_leaves_no_mix_that_builds_and_the_next_run_mends_it(tmp_path):
    def sources(files):
        return {name: data for name, data in files.items() if name.endswith((".c", ".h"))}

    old, new = HEAT + SECOND, HEAT.replace("step:", "third:").replace("halo: 1", "halo: 2")
    whole = [contents(generate(tmp_path, text)) for text in (new, old)]
    gen = tmp_path / "gen"
    (gen / "notes.txt").write_text("mine")
    stopped = 0
    for changes in range(1, 16, 2):
        command = [sys.executable, "-c", KILLER, str(changes), save(tmp_path, new), "-o", gen]
        subprocess.run(command, capture_output=True)
        if sources(contents(gen)) not in map(sources, whole):
            stopped += 1
            assert "run halogen again" in GCC("-fsyntax-only", gen / "heat.c", expect=1).stderr
        assert contents(generate(tmp_path, old)) == whole[1] | {"notes.txt": b"mine"}
    assert stopped > 2


def test_runs_at_once_leave_one_whole_output(tmp_path):
    texts = [HEAT.replace("step:", f"step{n}:").replace("halo: 1", f"halo: {n}") for n in (1, 2)]
    whole = [contents(generate(tmp_path, text)) for text in texts]
    outputs = [pipeline.compile_description(save(tmp_path, t), Unroll.AUTO, Build()) for t in texts]

    def write_often(output):
        for _ in range(20):
            write.write_output(output, tmp_path / "gen", write.Runtime())

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_often, outputs))
    assert contents(tmp_path / "gen") in whole


def test_a_linked_subfolder_leads_to_no_change_outside(tmp_path):
    gen = generate(tmp_path, HEAT)
    (gen / "check").rename(tmp_path / "outside")
    before = contents(tmp_path / "outside")
    (gen / "away").symlink_to(tmp_path / "outside")
    with (gen / "halogen.manifest").open("a") as manifest:
        manifest.write("away/halogen_check.c\n")
    generate(tmp_path, HEAT)
    shutil.rmtree(gen / "check")
    (gen / "check").symlink_to(tmp_path / "outside")
    result = halogen(save(tmp_path, HEAT + SECOND), "-o", gen)
    assert "leads out of the output folder" in result.stderr
    assert contents(tmp_path / "outside") == before


@pytest.mark.parametrize("python", ["python-oldest", "python-newest"])
def test_other_pythons_write_the_same_bytes(tmp_path, python):
    program = installed(python) / "bin" / "python"
    (tmp_path / "halogen_hpc").symlink_to(ROOT / "generator")
    for name in ("templates", "runtime", "build.ninja.in"):
        (tmp_path / name).symlink_to(ROOT / name)
    ids = (np.arange(4000) * 7 % 1500).reshape(2, -1).tolist()
    for mesh, pattern, op in [
        ({"kind": "icosahedral", "nbp": 21, "split": 2}, "i1", "copy"),
        ({"kind": "cubed_sphere", "n": 24, "halo": 3}, "cell_halo", "copy"),
        ({"kind": "ids", "domains": [{"ids": {"cell": row}} for row in ids]}, "cell_shared", "add"),
    ]:
        description = on_mesh(**mesh) | {
            "fallback": True,
            "fields": {"h": {"location": "cell", "levels": 40}},
            "exchanges": {"step": {"fields": {"h": pattern}, "op": op}},
        }
        options = ["--fortran", "--backend", "cuda"]
        gen = generate(tmp_path, description, *options)
        run(
            program,
            "-m",
            "halogen_hpc",
            "mesh.yaml",
            "-o",
            gen,
            "--check",
            *options,
            cwd=tmp_path,
            PYTHONPATH="",
        )
