"""`fill`. The random descriptions and updates have it too."""

import json
import re

import numpy as np
import pytest

from support import ROOT, driver
from support.builds import UNOPTIMISED
from support.commands import expand, generate, halogen, mpiexec, on_mesh, save

HERE = ROOT / "tests" / "fill"
BOX = on_mesh(kind="cartesian", size=[9, 4], split=[3, 1], halo=2, periodic=[True, False])


def box(mesh=BOX, pattern="cell_halo", exchange=None, **field):
    return mesh | {
        "fields": {"h": {"location": "cell", "levels": 2} | field},
        "exchanges": {"step": {"fields": {"h": pattern}} | (exchange or {})},
    }


SWAPPING = box(fill=0, partner="g")
SWAPPING["fields"]["g"] = {"location": "cell", "levels": 2, "partner": "h"}
SWAPPING["exchanges"]["step"]["fields"]["g"] = "reads_h"
SWAP = {"from": 0, "to": 1, "HtoB": [0], "BtoH": [1], "swap": True}
SWAPPING["patterns"] = {"reads_h": {"location": "cell", "links": [SWAP]}}


def text_of(fill, kind):
    """As YAML has it, which JSON may not."""
    return json.dumps(box(type=kind, fill="FILL")).replace('"FILL"', fill)


@pytest.mark.parametrize(
    ("fill", "kind", "bits"),
    [
        ("-0.0", "float64", 1 << 63),
        ("1e3", "float64", 0x408F4 << 44),
        ("0.1", "float32", 0x3DCCCCCD),
        (".NaN", "float32", 0x7FC00000),
        ('"-.inf"', "float64", 0xFFF << 52),
        ("-128", "int8", 0x80),
        ("2.0e1", "int16", 20),
        ("9223372036854775807", "int64", 2**63 - 1),
        ("true", "logical", 1),
        ("0.0", "complex64", 0),
    ],
)
def test_values_keep_their_bits_through_expand(tmp_path, fill, kind, bits):
    field = expand(tmp_path, text_of(fill, kind))["fields"]["h"]
    source = generate(tmp_path, box(**field), "--no-runtime") / "grid_step.c"
    assert f".fill = UINT64_C({bits:#x})" in source.read_text()


@pytest.mark.parametrize(
    ("description", "words"),
    [
        (text_of("0.5", "int32"), "must be a whole number"),
        (text_of("128", "int8"), "from -128 to 127"),
        (text_of("9223372036854775807.5", "int64"), "must be a whole number"),
        (text_of(".nan", "int64"), "must be a whole number"),
        (text_of("010", "float64"), "octal"),
        (text_of("1e39", "float32"), "too large for that type"),
        (text_of("true", "float64"), "must be a number"),
        (text_of("[0]", "float64"), "must be a number"),
        (text_of("0", "logical"), "must be true or false"),
        (text_of("1", "complex128"), "must be 0"),
        (box(fill=0, size=50), "block_0_0[50] of pattern cell_halo is out of range"),
        (SWAPPING, "h at block_0_0[0] is unreached, and so is filled, but it is in the transfer"),
        (
            box(on_mesh(kind="runtime", patterns={"halo": "cell"}), "halo", fill=0),
            "pattern halo does not say which halo points it leaves unreached",
        ),
    ],
)
def test_refusals(tmp_path, description, words):
    result = halogen(save(tmp_path, description), "-o", tmp_path / "gen")
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


def test_ranks_can_tell_fills_apart(tmp_path):
    signatures = set()
    for field in ({}, {"fill": 0.0}, {"fill": -0.0}):
        text = (generate(tmp_path, box(**field), "--no-runtime") / "grid_step.c").read_text()
        signatures |= set(re.findall(r"\.signature = .*", text))
    assert len(signatures) == 3


def test_walls_are_filled_and_the_adjoint_is_exact(tmp_path, link):
    description = box(fill=0, exchange={"adjoint": True})
    description["fields"]["g"] = {"location": "cell", "fill": -7}
    description["exchanges"] |= {
        "set": {"fields": {"g": "cell_halo"}},
        "sum": {"fields": {"g": "cell_halo"}, "op": "add", "reverse": True},
    }
    gen, explicit = generate(tmp_path, description), expand(tmp_path, description)
    rng = np.random.default_rng(0)
    inputs = {
        key: [rng.integers(1, 99, array.shape).astype(float) for array in arrays]
        for key, arrays in driver.random_inputs(rng, explicit, {}).items()
    }
    outputs = driver.drive(link(UNOPTIMISED, gen, driver.SOURCE), explicit, inputs, 2, rng)
    x, hx, y, hy, filled, summed = (
        np.stack(arrays[key])
        for key, arrays in [
            *(
                (key, a)
                for key in (("step", "h"), ("step_adjoint", "h"))
                for a in (inputs, outputs)
            ),
            (("set", "g"), outputs),
            (("sum", "g"), outputs),
        ]
    )
    assert (hx * y).sum() == (x * hy).sum()
    rows = np.arange(8 * 7) // 7
    assert ((filled[..., 0, 0] == -7) == ((rows < 2) | (rows >= 6))).all()
    assert (summed > 0).all()

    source = gen / "grid_set.c"
    source.write_text(source.read_text().replace("fill.value", "-fill.value"))
    assert "set: mismatch in field g" in mpiexec(1, link(UNOPTIMISED, gen), expect=1).stderr


def test_a_lone_block_debugging_and_builders(tmp_path, link):
    program = link(UNOPTIMISED, generate(tmp_path, HERE / "mesh.yaml"), HERE / "main.c")
    mpiexec(2, program)
    mpiexec(1, program, HALOGEN_DEBUG="1", HALOGEN_TABLES="1")
