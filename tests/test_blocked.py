"""ICON's blocked layout. The random descriptions of other tests have blocked fields too."""

import numpy as np
import pytest

from support import devices, driver
from support.builds import UNOPTIMISED
from support.commands import (
    GCC,
    OPENMP,
    contents,
    expand,
    generate,
    halogen,
    mpiexec,
    on_mesh,
    save,
)
from support.random_descriptions import EXTENTS

FIELDS = {
    "fixed": {"levels": 3, "nproma": 8},
    "tracers": {"levels": "nlev", "components": "ntracers", "nproma": "nproma", "type": "float32"},
    "triple": {
        "levels": 2,
        "components": "ntracers",
        "nproma": 4,
        "order": ["component", "point", "level", "block"],
        "type": "int32",
    },
    "surface": {"components": 2, "nproma": "nproma"},
    "padded": {"components": 2, "nproma": 16},
}
GRID = on_mesh(kind="cartesian", size=[6, 5], split=[2, 1], periodic=[False, True])
ICON = GRID | {
    "fields": {name: {"location": "cell", **field} for name, field in FIELDS.items()},
    "exchanges": {"fill": {"fields": dict.fromkeys(FIELDS, "cell_halo"), "adjoint": True}},
}


@pytest.mark.parametrize(
    ("backend", "unroll"), [("c", "auto"), ("c", "none"), ("cuda", "auto"), ("hip", "none")]
)
def test_matches_the_oracle(tmp_path, link, backend, unroll):
    gen = generate(tmp_path, ICON, "--backend", backend, "--unroll", unroll)
    if backend == "c":
        program = link(GCC, gen, driver.SOURCE)
    else:
        program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    description, rng = expand(tmp_path, ICON), np.random.default_rng(1)
    inputs = driver.random_inputs(rng, description, EXTENTS)
    for ranks in (1, 2):
        outputs = driver.drive(program, description, inputs, ranks, rng, EXTENTS)
        driver.assert_matches_oracle(description, inputs, outputs)


@pytest.mark.parametrize("unroll", ["auto", "none"])
def test_with_threads_and_debugging(tmp_path, link, unroll):
    program = link(OPENMP, generate(tmp_path, ICON, "--unroll", unroll), driver.SOURCE)
    description, rng = expand(tmp_path, ICON), np.random.default_rng(2)
    inputs = driver.random_inputs(rng, description, EXTENTS)
    settings = {"HALOGEN_THREADS": "3", "HALOGEN_DEBUG": "1", "OMP_WAIT_POLICY": "passive"}
    outputs = driver.drive(program, description, inputs, 2, rng, EXTENTS, **settings)
    driver.assert_matches_oracle(description, inputs, outputs)


def test_check_program_names_the_point_of_a_mismatch(tmp_path, link):
    field = {"location": "cell", "levels": 3, "components": 2, "nproma": "nproma"}
    links = [{"from": 0, "to": 0, "HtoB": [2], "BtoH": [13]}]
    description = {
        "format": 1,
        "name": "icon",
        "domains": [{"size": {"cell": 14}}],
        "patterns": {"halo": {"location": "cell", "links": links}},
        "fields": {"q": field},
        "exchanges": {"fill": {"fields": {"q": "halo"}}},
    }
    gen = generate(tmp_path, description)
    assert "passed" in mpiexec(1, link(GCC, gen), "nproma=4").stdout
    source = gen / "icon_fill.c"
    source.write_text(source.read_text().replace("blocks, 2, v)", "blocks, 3, v)"))
    failed = mpiexec(1, link(GCC, gen), "nproma=4", expect=1)
    assert "point 13, level 1, component 0" in failed.stderr


def test_expand_gives_the_same_code(tmp_path):
    first = contents(generate(tmp_path, ICON))
    assert contents(generate(tmp_path, expand(tmp_path, ICON))) == first
    assert b"float tracers[ntracers][cell blocks][nlev][nproma]" in first["grid.h"]


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"nproma": 0}, "nproma must be"),
        ({"order": ["point", "level", "block", "component"]}, "the field has no 'nproma'"),
        ({"nproma": 8, "order": ["point", "level", "component"]}, "level, block and component"),
        ({"nproma": 8, "order": ["block", "point", "level", "component"]}, "point before block"),
        ({"nproma": 8, "partner": "v"}, "differ in nproma: 8 and none"),
    ],
)
def test_bad_blocks_are_refused(tmp_path, field, message):
    fields = {"u": {"location": "cell", **field}, "v": {"location": "cell", "partner": "u"}}
    result = halogen("expand", save(tmp_path, GRID | {"fields": fields}))
    assert result.exit_code == 2
    assert message in result.stderr
