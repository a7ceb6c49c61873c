"""`halogen numbering`, read back by the C and Fortran examples."""

import os

import pytest

from support import ROOT
from support.commands import WARNINGS, contents, expand, halogen, on_mesh, run, save

HUGE = 2**63 - 1
MESHES = {
    "icosahedral": on_mesh(kind="icosahedral", nbp=3),
    "periodic": on_mesh(kind="cartesian", size=[5, 3], split=[2, 1], periodic=[False, True]),
    "sparse": on_mesh(
        kind="ids",
        domains=[
            {"ids": {"node": [HUGE, 7, -1], "face": [4]}, "owned": {"node": [0]}},
            {"ids": {"node": []}},
            {"ids": {"node": [7, HUGE], "face": [4, 9]}, "owned": {"node": [0]}},
        ],
    ),
}


def number(folder, description):
    return halogen("numbering", save(folder, description), "-o", folder / "out")


def line(parts):
    return on_mesh(kind="cartesian", size=12, split=parts)


@pytest.fixture(scope="module", params=["c", "f90"])
def reader(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("reader") / "read"
    compiler = {"c": "gcc", "f90": "gfortran"}[request.param]
    run(compiler, *WARNINGS, ROOT / f"examples/numbering/read.{request.param}", "-o", program)
    return program


@pytest.mark.parametrize("mesh", MESHES)
def test_programs_read_what_expand_prints(tmp_path, reader, mesh):
    assert number(tmp_path, MESHES[mesh]).exit_code == 0
    domains = expand(tmp_path, MESHES[mesh])["domains"]
    for location in domains[0]["size"]:
        ids, owned, signs = (
            [domain.get(key, {}).get(location, []) for domain in domains]
            for key in ("ids", "owned", "orientation")
        )
        owner = {ids[d][point]: d for d, points in enumerate(owned) for point in points}
        for d in range(len(domains)):
            expected = [len(ids[d]), len(owned[d]), max(i for some in ids for i in some)]
            for p, one in enumerate(ids[d]):
                expected += [one, p in owned[d], owner.get(one, -1), signs[d][p] if signs[d] else 1]
            printed = run(reader, tmp_path / f"out/grid.{location}.{d}.txt").stdout
            assert list(map(int, printed.split())) == expected


def test_removes_only_its_own_stale_files(tmp_path):
    out = tmp_path / "out"
    number(tmp_path, line(4))
    number(tmp_path, line(4) | {"name": "other"})
    halogen(tmp_path / "mesh.yaml", "-o", out)
    (out / "grid.cell.8.txt").write_text("mine")
    (out / "grid.cell.9.txt").write_bytes((out / "grid.cell.3.txt").read_bytes())
    before = contents(out)
    assert "grid.cell.3.txt" in number(tmp_path, line(3)).output
    changed = {name for name, data in before.items() if contents(out).get(name) != data}
    assert changed == {f"grid.cell.{domain}.txt" for domain in range(4)}
    assert not (out / "grid.cell.3.txt").exists()


def test_leaves_unchanged_files_untouched(tmp_path):
    number(tmp_path, line(2))
    path = tmp_path / "out/grid.cell.1.txt"
    os.utime(path, ns=(0, 0))
    assert number(tmp_path, line(2)).exit_code == 0
    assert path.stat().st_mtime_ns == 0


def test_refuses_to_replace_a_file_of_the_user(tmp_path):
    number(tmp_path, line(2))
    (tmp_path / "out/grid.cell.2.txt").write_text("mine")
    before = contents(tmp_path / "out")
    result = number(tmp_path, line(3))
    assert result.exit_code == 2
    assert "grid.cell.2.txt:1:1: error: halogen did not write this file" in result.stderr
    assert contents(tmp_path / "out") == before


def test_refuses_a_description_without_ids(tmp_path):
    result = halogen("numbering", ROOT / "tests/c/ring.yaml", "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert "ring.yaml:1:1: error: the description has no global ids" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("word", ["numbering", "explain"])
def test_a_description_may_be_named_like_a_command(tmp_path, monkeypatch, word):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, line(2)).rename(word)
    assert halogen(word, "--unroll", "none", "-o", "gen").exit_code == 0
    assert (tmp_path / "gen/grid.h").exists()
    assert halogen("numbering", "-o", "out", word).exit_code == 0
    assert sorted(contents(tmp_path / "out")) == ["grid.cell.0.txt", "grid.cell.1.txt"]
    assert "2 domains" in halogen("explain", word).stdout
