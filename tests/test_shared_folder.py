"""A description without the runtime, in the folder of one that brings it."""

import pytest

from support.commands import contents, generate, halogen, on_mesh, save

MAIN = on_mesh(kind="cartesian", size=4)
SECOND = MAIN | {"name": "second"}
each_option = pytest.mark.parametrize(
    "options", [["--fortran"], ["--backend", "cuda", "--transport", "nccl"]], ids=["f90", "cuda"]
)


def runtime(gen):
    return {
        path: data
        for path, data in contents(gen).items()
        if path.rpartition("/")[2].startswith("halogen") and path != "halogen.manifest"
    }


def check(folder, description, *options):
    return halogen(save(folder, description), "-o", folder / "gen", "--check", *options)


@each_option
@pytest.mark.parametrize("later", [[], ["--no-runtime"]])
def test_a_file_stays_while_it_is_needed(tmp_path, options, later):
    plain = runtime(generate(tmp_path, MAIN))
    gen = generate(tmp_path, MAIN, *options)
    full = runtime(gen)
    generate(tmp_path, SECOND, "--no-runtime", *options)
    for path in full.keys() - plain.keys():
        (gen / path).write_bytes(full[path] + b"from an older version")
    assert runtime(generate(tmp_path, MAIN, *later)) == full != plain
    assert check(tmp_path, MAIN, *later).exit_code == 0
    assert check(tmp_path, SECOND, "--no-runtime", *options).exit_code == 0
    generate(tmp_path, SECOND, "--no-runtime")
    assert runtime(generate(tmp_path, MAIN)) == plain


@each_option
def test_a_missing_file_is_named(tmp_path, options):
    gen = generate(tmp_path, MAIN, *options)
    missing = runtime(gen).keys() - runtime(generate(tmp_path, MAIN)).keys()
    warned = halogen(save(tmp_path, SECOND), "-o", gen, "--no-runtime", *options)
    checked = check(tmp_path, SECOND, "--no-runtime", *options)
    assert (warned.exit_code, checked.exit_code) == (0, 1)
    assert {line.split()[-1] for line in checked.stdout.splitlines()} == {
        str(gen / path) for path in missing
    }
    assert f"{gen / min(missing)}:1:1: warning: second needs" in warned.stderr


def test_a_runtime_in_another_folder_is_not_missed(tmp_path):
    generate(tmp_path, SECOND, "--no-runtime", "--fortran")
    assert check(tmp_path, SECOND, "--no-runtime", "--fortran").exit_code == 0
