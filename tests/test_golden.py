"""Generated code, held to the byte and also run. `./run goldens` writes it again."""

import shutil

import pytest

from support import ROOT
from support.commands import CLANG, SANITIZED, contents, generate, mpiexec

GOLDEN = ROOT / "tests" / "golden"
CASES = {
    "ocean": [],
    "channel": [],
    "elements": [],
    "unrolled": ["--unroll", "full"],
    "tables": ["--unroll", "none"],
}


@pytest.mark.parametrize("case", CASES)
def test_golden(tmp_path, link, request, case):
    gen = generate(tmp_path, GOLDEN / case / "mesh.yaml", *CASES[case])
    made = {name: data for name, data in contents(gen).items() if name.startswith(case)}
    expected = GOLDEN / case / "expected"
    if request.config.getoption("refresh_goldens"):
        shutil.rmtree(expected, ignore_errors=True)
        expected.mkdir()
        for name, data in made.items():
            (expected / name).write_bytes(data)
    assert made.keys() == contents(expected).keys()
    for name, data in made.items():
        assert data.decode() == (expected / name).read_text(), "if this is meant: ./run goldens"
    for compiler in (SANITIZED, CLANG):
        assert "passed" in mpiexec(2, link(compiler, gen)).stdout
