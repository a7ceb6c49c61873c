"""What the command does to the output folder."""

import os
import sys
from pathlib import Path

import pytest

from halogen_hpc import __version__
from support import ROOT
from support.commands import contents, generate, halogen, run, save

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
    gen = generate(tmp_path, HEAT + SECOND)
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

    (gen / "halogen_round.c").unlink()
    before = contents(gen)
    result = halogen(save(tmp_path, HEAT), "-o", gen, "--check")
    assert (result.exit_code, contents(gen)) == (1, before)
    lines = result.stdout.splitlines()
    assert f"out of date: {gen}/heat.h" in lines
    assert f"missing: {gen}/halogen_round.c" in lines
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
