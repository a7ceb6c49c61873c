"""All types of values side by side, through every kind of kernel."""

import numpy as np
import pytest

from support import devices, driver
from support.builds import UNOPTIMISED
from support.commands import SANITIZED, WARNINGS, generate, mpiexec, run
from support.random_descriptions import TYPES, links

# More points than an int8 can number, which HALOGEN_DEBUG does.
SIZES = [601, 333, 40]
# Odd numbers of bytes leave whatever follows in a message unaligned.
SHAPES = [
    {"levels": 3},
    {"components": 3, "order": ["component", "point", "level"]},
    {"levels": 3, "nproma": 7},
]


def every_type():
    halo = links(np.random.default_rng(5), SIZES, copies=True, signed=True, base=0)
    assert any("sign" in link for link in halo)
    fields = {
        kind: {"location": "cell", "type": kind, "vector": kind != "logical", **SHAPES[n // 2 % 3]}
        for n, kind in enumerate(TYPES)
    }
    fields["rounded"] = fields["float64"] | {"wire": "float32"}
    waves = dict.fromkeys(["complex64", "complex128"], "halo")
    return {
        "format": 1,
        "name": "every",
        "fallback": True,
        "domains": [{"name": f"d{d}", "size": {"cell": size}} for d, size in enumerate(SIZES)],
        "patterns": {"halo": {"location": "cell", "links": halo}},
        "fields": fields,
        "exchanges": {
            "fill": {"fields": dict.fromkeys(fields, "halo")},
            "waves": {"fields": waves, "adjoint": True},
            "coarse": {"fields": {"rounded": "halo"}, "adjoint": True},
        },
    }


EVERY_TYPE = every_type()
FROM_TABLES = {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"}


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("types"), EVERY_TYPE, "--backend", "cuda")


def assert_right(program, *environments):
    rng = np.random.default_rng(0)
    inputs = driver.random_inputs(rng, EVERY_TYPE, {})
    for environment in environments:
        outputs = driver.drive(program, EVERY_TYPE, inputs, 2, rng, **environment)
        driver.assert_matches_oracle(EVERY_TYPE, inputs, outputs)
        kernels = "tables" if "HALOGEN_TABLES" in environment else "specialised"
        assert set((program.parent / "arrays" / "kernels").read_text().split()) == {kernels}


def test_on_the_host(gen, link):
    debugging, direct = {"HALOGEN_DEBUG": "1"}, {"HALOGEN_TRANSPORT": "direct"}
    program = link(SANITIZED, gen, driver.SOURCE)
    assert_right(program, debugging, direct, FROM_TABLES | debugging)


def test_on_a_device(gen):
    assert_right(devices.build(UNOPTIMISED, gen, "cuda", driver.SOURCE), {}, FROM_TABLES)


def test_check_program_accepts_them_and_sees_a_lost_sign(tmp_path, link):
    gen = generate(tmp_path, EVERY_TYPE, "--unroll", "none")
    assert "every_check passed" in mpiexec(2, link(UNOPTIMISED, gen)).stdout
    source = gen / "every_fill.c"
    source.write_text(source.read_text().replace("halogen_negate_int8(", "("))
    assert "mismatch in field int8" in mpiexec(2, link(UNOPTIMISED, gen), expect=1).stderr


def test_cpp_passes_its_own_complex_type(gen, tmp_path):
    (tmp_path / "caller.cpp").write_text(
        '#include "every.h"\n'
        "void call(halogen_exchange *waves, std::complex<float> *c, std::complex<double> *z)\n"
        "{ every_waves_start(waves, &c, &z); }\n"
    )
    run("mpicxx", "-std=c++17", *WARNINGS, f"-I{gen}", "-fsyntax-only", tmp_path / "caller.cpp")
