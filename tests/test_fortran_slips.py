"""A Fortran array of the wrong shape, and other slips, get an error."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest

from support import fortran
from support.commands import generate, mpiexec

Programs = Callable[[str], Path]


@pytest.fixture(scope="module")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Programs:
    folder = tmp_path_factory.mktemp("slab")
    gen = generate(folder, fortran.SOURCES / "slips.yaml", "--fortran", "--backend", "cuda")
    generate(folder, fortran.SOURCES / "padded.yaml", "--fortran", "--no-runtime")
    sources = [fortran.SOURCES / f"{name}.f90" for name in ("shapes", "refusals", "slips")]
    return cache(lambda compiler: fortran.build(compiler, gen, *sources))


@pytest.mark.parametrize("compiler", ["gfortran", "flang"])
@pytest.mark.parametrize(
    ("subject", "ranks"),
    [
        ("shapes", 1),
        ("shapes", 2),
        ("padded", 2),
        ("built", 2),
        ("updates", 2),
        ("groups", 2),
        ("lists", 1),
    ],
)
def test_slips(programs: Programs, compiler: str, subject: str, ranks: int) -> None:
    mpiexec(ranks, programs(compiler), subject)


def test_a_team_that_disagrees_gets_one_status(programs: Programs) -> None:
    mpiexec(2, programs("gfortran"), "teams", OMP_WAIT_POLICY="passive")


def test_a_failure_without_a_status_stops_the_program(programs: Programs) -> None:
    done = mpiexec(1, programs("gfortran"), "stop", expect=1)
    assert "halogen: error: update on nodes: array 1" in done.stderr
