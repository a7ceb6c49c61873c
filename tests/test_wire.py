"""`wire: float32`. The random descriptions and updates have it too."""

import json
import re

import jsonschema
import numpy as np
import pytest

from support import driver
from support.builds import UNOPTIMISED
from support.commands import (
    CLANG,
    GCC,
    OPENMP,
    expand,
    generate,
    halogen,
    mpiexec,
    on_mesh,
    save,
)

LONG = 2600  # threads divide a run of this many points
PLAIN = {"location": "cell", "vector": True}
ROUNDED = PLAIN | {"wire": "float32"}


def run_of(first, count, step=1):
    return list(range(first, first + count * step, step))


def links(source, target):
    """Long and short runs, a column, and a run that is negated and swaps."""
    ends = {"from": source, "to": target}
    halo = 3000 + 2800 * (source == target)
    return [
        ends | {"HtoB": run_of(0, LONG), "BtoH": run_of(halo, LONG)},
        ends | {"HtoB": run_of(2700, 5), "BtoH": run_of(halo + 2610, 5)},
        ends | {"HtoB": run_of(1, 60, 9), "BtoH": run_of(halo + 2620, 60)},
        ends | {"HtoB": run_of(7, 21), "BtoH": run_of(halo + 2700, 21), "sign": -1, "swap": True},
    ]


FIELDS = {
    "flat": ROUNDED,
    "exact": PLAIN,
    "wide": ROUNDED | {"levels": 11, "order": ["level", "point", "component"]},
    "u": ROUNDED | {"levels": 2, "partner": "v"},
    "v": ROUNDED | {"levels": 2, "partner": "u"},
    "blocked": ROUNDED | {"levels": 3, "nproma": 16},
}
MESH = {
    "format": 1,
    "name": "short",
    "fallback": True,
    "domains": [{"size": {"cell": 8600}}] * 3,
    "patterns": {
        "halo": {
            "location": "cell",
            "links": [*links(0, 1), *links(1, 2), *links(2, 0), *links(0, 0)],
        }
    },
    "fields": FIELDS,
    "exchanges": {
        "all": {"fields": dict.fromkeys(FIELDS, "halo")},
        # A message of one run is otherwise sent from the array itself.
        "alone": {"fields": {"flat": "run"}, "reverse": True},
    },
}
MESH["patterns"]["run"] = {
    "location": "cell",
    "links": [links(d, (d + 1) % 3)[0] for d in range(3)],
}
FROM_TABLES = {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"}
# Linking with -ffast-math flushes subnormals as well.
HOSTILE_MODE = """\
#define _GNU_SOURCE
#include <fenv.h>
#include <mpi.h>
int MPI_Init_thread(int *argc, char ***argv, int wanted, int *provided)
{
    const int code = PMPI_Init_thread(argc, argv, wanted, provided);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
    return code;
}
"""


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("wire"), MESH)


def assert_right(program, *runs):
    rng = np.random.default_rng(0)
    inputs = driver.random_inputs(rng, MESH, {})
    for ranks, environment in runs:
        outputs = driver.drive(program, MESH, inputs, ranks, rng, **environment)
        driver.assert_matches_oracle(MESH, inputs, outputs)


@pytest.mark.parametrize("compiler", [OPENMP, CLANG], ids=["gcc", "clang"])
def test_no_flag_or_mode_changes_the_bits(gen, link, tmp_path, compiler):
    (tmp_path / "mode.c").write_text(HOSTILE_MODE)
    program = link(compiler, gen, driver.SOURCE, tmp_path / "mode.c", "-ffast-math")
    teams = {"DRIVER_TEAMS": "1", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    runs = [(1, {}), (4, {}), (4, FROM_TABLES), (2, {"HALOGEN_DEBUG": "1"})]
    assert_right(program, *runs, *[(2, teams), (2, teams | FROM_TABLES)] * (compiler is OPENMP))


def line(op="copy", **field):
    return on_mesh(kind="cartesian", size=12, split=3, periodic=True) | {
        "fields": {"h": {"location": "cell", "levels": 10} | field},
        "exchanges": {"step": {"fields": {"h": "cell_halo"}, "op": op}},
    }


def test_check_program_sees_a_local_link_that_does_not_round(tmp_path, link):
    gen = generate(tmp_path, line(wire="float32", components=2, partner="components"))
    assert "passed" in mpiexec(2, link(UNOPTIMISED, gen)).stdout
    source = gen / "grid_step.c"
    source.write_text(source.read_text().replace("halogen_round(", "("))
    assert "mismatch in field h" in mpiexec(2, link(UNOPTIMISED, gen), expect=1).stderr


def test_minimal_output_has_the_conversions(tmp_path):
    gen = generate(tmp_path, line(wire="float32"), "--minimal")
    GCC("-fsyntax-only", gen / "grid_step.c")


def test_messages_halve_and_ranks_can_tell(tmp_path):
    figures, signatures = [], set()
    for description in (line(), line(wire="float32")):
        result = halogen("explain", save(tmp_path, description), "--json", "--ranks", 2)
        (step,) = json.loads(result.stdout)["exchanges"]
        (field,) = step["fields"]
        figures.append((step["bytes"], field["point_bytes"], field["local_bytes"]))
        text = (generate(tmp_path, description) / "grid_step.c").read_text()
        signatures |= set(re.findall(r"\.signature = .*", text))
    assert figures == [(320, 80, 160), (160, 40, 160)]
    assert len(signatures) == 2


def test_expand_keeps_it(tmp_path):
    expanded = expand(tmp_path, line(wire="float32"))
    assert expanded["fields"]["h"]["wire"] == "float32"
    jsonschema.validate(expanded, json.loads(halogen("schema").stdout))


@pytest.mark.parametrize(
    ("description", "words"),
    [
        (line(wire="float16"), "unknown wire 'float16'"),
        (line(wire="float32", type="float32"), "only for float64, and field h is float32"),
        (line(wire="float32", type="complex128"), "only for float64, and field h is complex128"),
        (line("add", wire="float32"), "op: add cannot take field h, which has 'wire: float32'"),
        (
            line() | {"fields": {"h": ROUNDED | {"partner": "g"}, "g": PLAIN | {"partner": "h"}}},
            "differ in wire: float32 and none",
        ),
    ],
)
def test_refusals(tmp_path, description, words):
    result = halogen(save(tmp_path, description), "-o", tmp_path / "gen")
    assert result.exit_code != 0 and words in result.output
