"""Generated code, held to the byte and also run. `./run goldens` writes it again."""

import shutil

import pytest

from support import ROOT, devices
from support.builds import UNOPTIMISED
from support.commands import CLANG, SANITIZED, contents, generate, mpiexec

GOLDEN = ROOT / "tests" / "golden"
CASES = {
    "ocean": ["--fortran"],
    "channel": ["--backend", "hip,omp"],
    "elements": ["--backend", "cuda"],
    "unrolled": ["--unroll", "full", "--backend", "cuda,hip"],
    "tables": ["--unroll", "none"],
    "built": ["--backend", "cuda"],
}


@pytest.mark.parametrize("case", CASES)
def test_golden(tmp_path, link, request, case):
    gen = generate(tmp_path, GOLDEN / case / "mesh.yaml", *CASES[case])
    made = {
        name: data
        for name, data in contents(gen).items()
        if name.rpartition("/")[2].startswith(case)
        and not name.startswith("check/")
        and not name.endswith(".cmake")
    }
    expected = GOLDEN / case / "expected"
    if request.config.getoption("refresh_goldens"):
        shutil.rmtree(expected, ignore_errors=True)
        for name, data in made.items():
            (expected / name).parent.mkdir(parents=True, exist_ok=True)
            (expected / name).write_bytes(data)
    assert made.keys() == contents(expected).keys()
    for name, data in made.items():
        assert data.decode() == (expected / name).read_text(), "if this is meant: ./run goldens"
    if request.config.getoption("refresh_goldens"):
        return
    for compiler in (SANITIZED, CLANG):
        assert "passed" in mpiexec(2, link(compiler, gen)).stdout
    for backend in {name.partition("/")[0] for name in made} & {"cuda", "hip", "omp"}:
        assert "passed" in mpiexec(2, devices.build(UNOPTIMISED, gen, backend)).stdout
