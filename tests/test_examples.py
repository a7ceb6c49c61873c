"""The examples give the right answers, with the same bits on any number of ranks."""

import math
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support import ROOT
from support.builds import COMMON_CFLAGS
from support.commands import GCC, MPI_SECONDS, generate, mpiexec, run
from support.mesh_files import MESHES, needs_real_meshes

EXAMPLES = ROOT / "examples"
TOOLS = [f"HALOGEN={sys.executable} -m halogen_hpc", f"CFLAGS={COMMON_CFLAGS}"]


def test_heat_is_conserved_with_the_same_bits(tmp_path, link):
    gen = generate(tmp_path, EXAMPLES / "heat" / "mesh.yaml")
    program = link(GCC, gen, EXAMPLES / "heat" / "model.c")
    (output,) = {mpiexec(ranks, program).stdout for ranks in (1, 2, 3)}
    assert output.startswith("heat 1000.000000,")


@pytest.fixture(scope="module")
def poisson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poisson")

    def solve(order, elements, ranks, *arguments):
        build = folder / f"{order}-{elements}"
        settings = [f"ORDER={order}", f"ELEMENTS={elements}", f"BUILD={build}"]
        run("make", "-C", EXAMPLES / "poisson", *settings, *TOOLS)
        output = mpiexec(ranks, build / "poisson", *arguments).stdout
        return dict(line.split() for line in output.splitlines())

    return solve


def test_poisson_operator_has_the_same_bits_on_any_rank_count(poisson):
    results = [poisson(3, 4, ranks, 5) for ranks in (1, 2, 3, 5)]
    assert results[0]["iterations"] == "5"
    assert int(results[0]["operator"], 16) != 0
    assert results == [results[0]] * 4


def test_poisson_converges_at_the_expected_rate(poisson):
    errors = {case: float(poisson(*case, 2)["error"]) for case in [(3, 4), (3, 8), (7, 4)]}
    assert math.log2(errors[3, 4] / errors[3, 8]) == pytest.approx(3 + 1, abs=0.15)
    assert errors[7, 4] < 1e-4 * errors[3, 4]


def test_shallow_water_converges_and_keeps_its_mass_and_its_bits(tmp_path):
    def simulate(nbp, split, ranks, *picture):
        build = tmp_path / f"{nbp}-{split[0]}-{split[1]}"
        settings = [f"NBP={nbp}", f"SPLIT_I={split[0]}", f"SPLIT_J={split[1]}", f"BUILD={build}"]
        run("make", "-C", EXAMPLES / "shallow_water", *settings, *TOOLS)
        output = mpiexec(ranks, build / "shallow_water", 5, *picture).stdout
        return dict(line.split() for line in output.splitlines())

    coarse = [simulate(9, (1, 1), 1), simulate(9, (3, 2), 1), simulate(9, (3, 2), 3)]
    fine = simulate(17, (2, 2), 2, tmp_path / "flow.svg")
    assert len({one["checksum"] for one in coarse}) == 1
    assert 0 < float(fine["error"]) < float(coarse[0]["error"]) / 2 < 0.005
    assert abs(float(fine["mass"])) < 1e-14
    assert len(ElementTree.parse(tmp_path / "flow.svg").findall("{*}polygon")) > 1200


def run_readme(folder, **settings):
    commands = re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S)
    settings |= {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "MPIEXEC_TIMEOUT": str(MPI_SECONDS),
        "CFLAGS": COMMON_CFLAGS,
        "FFLAGS": "-O0",
    }
    return run("sh", "-ec", "".join(commands), cwd=folder, **settings).stdout


def test_ocean_keeps_its_volume_and_its_bits_on_any_layout(tmp_path):
    folder = shutil.copytree(EXAMPLES / "ocean", tmp_path / "ocean")
    assert "\nomitted 34\n" in run_readme(folder)

    def simulate(layout, ranks):
        (folder / "small.nml").write_text(
            f"&ocean cells = 48, 30 layout = {layout} days = 0.08 picture = 'small.ppm' /\n"
        )
        output = mpiexec(ranks, folder / "model", "small.nml", cwd=folder).stdout
        return dict(map(str.split, output.splitlines()))

    results = [simulate("1, 1", 1), simulate("48, 30", 2), simulate("11, 7", 3)]
    assert len({one["checksum"] for one in results}) == 1
    assert [int(one["omitted"]) > 0 for one in results] == [False, True, True]
    assert abs(float(results[0]["volume"])) < 1e-13
    assert 0.1 < float(results[0]["highest"]) < 2

    words = (folder / "small.ppm").read_text().split()
    assert words[:4] == ["P3", "48", "30", "255"]
    top_row = np.array(words[4:], int).reshape(30, 48, 3)[0]
    # The hill began in the west, and only the fold leads east so soon.
    assert (top_row[32:40, 0] - top_row[32:40, 2]).max() > 100
    assert [90, 90, 90] in top_row.tolist()


@needs_real_meshes
def test_fesom_runs_as_its_readme_says(tmp_path: Path) -> None:
    folder = shutil.copytree(EXAMPLES / "fesom", tmp_path / "fesom")
    assert len((folder / "exchanges.f90").read_text().splitlines()) <= 30
    printed = run_readme(folder, MESH=str(MESHES / "fesom2" / "pi"))
    assert re.findall(r"(\d) ranks, (\w+): 0 wrong values", printed) == [
        ("2", "tables"),
        ("8", "tables"),
        ("8", "specialised"),
    ]
