"""Updates and groups from Fortran: every byte of every array, against the oracle."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from support import fortran
from support.commands import generate
from support.fortran_calls import TYPES, Array, Call, Script, fortran_text


def link(ends: tuple[int, int], htob: list[int], btoh: list[int], **more: object) -> dict:
    return {"from": ends[0], "to": ends[1], "HtoB": htob, "BtoH": btoh, **more}


def pattern(location: str, *links: dict) -> dict:
    return {"location": location, "links": list(links)}


# The strides of an axis with one point or none say little, so two domains have those.
MESH = {
    "format": 1,
    "name": "patches",
    "domains": [
        {"size": {"cell": nx * ny, "edge": edges}, "shape": {"cell": [nx, ny]}}
        for nx, ny, edges in [(4, 3, 7), (5, 2, 9), (1, 1, 1), (0, 0, 0)]
    ],
    "patterns": {
        "cells": pattern(
            "cell",
            link((0, 1), [1, 5, 9], [0, 9, 4], sign=[1, -1, -1]),
            link((1, 0), [6, 2], [11, 3], sign=[-1, 1]),
            link((0, 0), [5], [0]),
            link((1, 2), [6], [0], sign=-1),
        ),
        "shared": pattern(
            "cell",
            link((0, 1), [1, 5, 11], [9, 9, 2]),
            link((1, 0), [9, 2], [1, 11]),
            link((2, 1), [0], [9]),
            link((0, 2), [1], [0]),
        ),
        "edges": pattern("edge", link((0, 1), [6, 0], [1, 8]), link((2, 0), [0], [3])),
        "x_seam": pattern("cell", link((0, 1), [2, 6], [3, 8], swap=True), link((1, 2), [0], [0])),
        "y_seam": pattern("edge", link((1, 0), [7, 1], [0, 5], swap=True, sign=-1)),
    },
    "updates": {},
}
MESH["patterns"]["cells"]["unreached"] = {"domain0": [2, 7, 8], "domain1": [1]}
LAST = {"points": "slowest"}

CALLS = [
    *(Call("cells", Array("n", type=name), Array("nx, ny, 2", type=name)) for name in TYPES),
    Call("cells", Array("nx, ny"), Array("n, 3, 2"), Array("nx, ny, 1, 2, 1, 2, 2")),
    Call("cells", Array("3, n"), Array("n"), Array("2, 3, nx, ny", type="int16"), **LAST),
    Call("edges", *(Array(f"m, {1 + k % 3}") for k in range(30))),
    Call("edges", Array("2, m, 3"), points=2),
    Call("cells", Array("2, 2, nx, ny, 3"), points=3),
    # Sections, with the points fastest.
    Call("cells", Array("nx, ny, 4, 3", ":, :, 1:2, :"), Array("n, 5", ":, 2:5:2")),
    Call("cells", Array("n + 3, 2", "2:n + 1, :"), Array("n + 1, 3, 4", ":n, 2:, ::3")),
    Call("cells", Array("2, n, 3", "1, :, :"), Array("3, nx, ny", "3, :, :", "complex64")),
    Call("edges", Array("2 * m, 3", "::2, :", "int8"), Array("2 * m + 1, 3", "2::2, :")),
    Call("edges", Array("m, 0"), Array("m, 3", ":, 3:2"), Array("m")),
    # With the points slowest.
    Call("edges", Array("47, m", "1:40, :"), Array("5, m", "3:3, :", "logical"), **LAST),
    Call("cells", Array("2, 5, n", "1, :, :"), Array("2, 5, nx, ny", "2, 2:4, :, :"), **LAST),
    Call("cells", Array("4, 3, n", "1:3, 1:2, :"), Array("6, n", "::2, :", "complex128"), **LAST),
    Call("edges", Array("3, m + 2", ":, 2:m + 1"), Array("3, 2 * m", ":, ::2"), **LAST),
    Call("edges", Array("4, m, 5", "2:3, :, 1:5:2"), points=2),
    # Blocks.
    Call("cells", Array("4, (n + 3) / 4"), Array("4, 3, (n + 3) / 4, 2"), nproma=4),
    Call("edges", Array("2, 3, (m + 1) / 2 + 1, 3", ":, :, :(m + 1) / 2, ::2"), nproma=2),
    Call("edges", Array("4, (m + 3) / 4, 3"), nproma=4, points=2),
    # Vectors and pairs.
    *(
        Call("cells", Array("n, 2", type=name), vector=True)
        for name in ("float32", "int8", "complex128")
    ),
    Call("cells", Array("n"), vector=False),
    Call("x_seam", Array("nx, ny, 2"), Array("m, 2"), partner="y_seam", vector=True),
    Call(
        "x_seam", Array("2, 3, n", "1, :, :"), Array("2, 3, n", "2, :, :"), partner="x_seam", **LAST
    ),
    Call("x_seam", Array("n, 3, 2", ":, :2, :"), Array("m, 3, 2", ":, :2, :"), partner="y_seam"),
    Call("edges", Array("m, 2"), reverse=True),
    # Rounded.
    Call("cells", Array("n, 2"), Array("2, n", "2, :"), vector=True, wire_float32=True),
    Call("edges", Array("11, m"), Array("12, m", "2:10, :"), wire_float32=True, **LAST),
    Call("edges", Array("m"), wire_float32=False),
    # Filled. A number of any type serves those that hold it.
    Call("cells", *(Array("n, 2", type=name) for name in list(TYPES)[:6]), fill=-3),
    Call("cells", *(Array("2, n", "2, :", name) for name in list(TYPES)[:6]), fill=-128.0),
    Call("cells", Array("nx, ny, 3", type="complex64"), Array("n", type="complex128"), fill=0),
    Call("cells", Array("n", type="logical"), fill=True),
    Call("cells", Array("3, n"), fill=0.1, wire_float32=True, **LAST),
    Call("cells", Array("4, 3, (n + 3) / 4, 2", type="float32"), nproma=4, fill=0.5),
    # Reductions. Those with several fields in one array must not look like one array given twice.
    Call("shared", Array("n, 2, 3"), Array("2, n, 3", "2, :, :"), Array("n, 3, 2, 4"), op="add"),
    Call(
        "shared", Array("4, 3, n", "1:3, 1:2, :"), Array("4, 3, n", "::2, :, :"), op="add", **LAST
    ),
    Call("shared", Array("4, 3, (n + 3) / 4, 2, 3"), op="add", nproma=4),
    Call("cells", Array("n, 2"), Array("n", type="complex64"), op="add", reverse=True, vector=True),
    *(
        Call("shared", Array("3, n"), Array("4, n", "2:3, :", name), op=op, **LAST)
        for op, name in [("add", "int64"), ("mul", "float32"), ("min", "int32"), ("max", "float64")]
    ),
]


@pytest.fixture(scope="module")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Path]:
    folder = tmp_path_factory.mktemp("patches")
    gen = generate(folder, MESH, "--fortran", "--backend", "cuda")
    (folder / "cases.inc").write_text(fortran_text(CALLS))
    return cache(lambda compiler: fortran.build(compiler, gen, fortran.SOURCES / "script.f90"))


@pytest.fixture(scope="module")
def script() -> Script:
    return Script(np.random.default_rng(9), MESH, CALLS)


# On 2 ranks the calls take lists. On 5 they take the arrays themselves, and one rank has no domain.
@pytest.mark.parametrize(
    ("compiler", "way", "ranks"),
    [
        ("gfortran", "update", 5),
        ("gfortran", "update", 1),
        ("gfortran", "group", 2),
        ("gfortran", "group", 4),
        ("gfortran", "team", 2),
        ("gfortran", "group_team", 1),
        ("gfortran", "device", 2),
        ("gfortran", "group_device", 4),
        ("flang", "update", 5),
        ("flang", "group_device", 2),
    ],
)
def test_calls_match_the_oracle(
    programs: Callable[[str], Path], script: Script, compiler: str, way: str, ranks: int
) -> None:
    script.run(programs(compiler), ranks, way, OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")


def test_debugging_finds_nothing_wrong(programs: Callable[[str], Path], script: Script) -> None:
    script.run(programs("gfortran"), 2, "update", HALOGEN_DEBUG="1", HALOGEN_TRANSPORT="mpi")
