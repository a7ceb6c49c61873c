"""Facts that the generator's planner and the runtime's both state, read from an output folder."""

import re

import numpy as np
import pytest

from halogen_hpc.plan import recipes
from halogen_hpc.plan.device import PLACEMENTS, Phase
from halogen_hpc.render.spelling import PACKED_ROW
from support import driver
from support.commands import GCC, expand, generate, on_mesh

WIND = on_mesh(kind="icosahedral", nbp=5) | {
    "fallback": True,
    "fields": {"u": {"location": "edge", "vector": True}},
    "exchanges": {"wind": {"fields": {"u": "e1"}, "adjoint": True}},
}


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("wind"), WIND, "--backend", "omp", "--unroll", "none")


def assert_constants(gen, generated_source, constants):
    """As the generated source sees them, whichever headers it includes."""
    lines = [f'#include "{generated_source}"']
    lines += [f'_Static_assert({name} == {value}, "{name}");' for name, value in constants.items()]
    source = gen.parent / "constants.c"
    source.write_text("\n".join(lines) + "\n")
    GCC("-fsyntax-only", "-fopenmp", f"-I{gen}", source)


def numbered(prefix, names):
    return {f"{prefix}_{name.upper()}": number for number, name in enumerate([*names, "count"])}


def test_kinds_have_one_order(gen):
    assert_constants(gen, "grid_wind.c", numbered("HALOGEN_KIND", recipes.KINDS))


def test_packed_rows_have_one_width(gen):
    assert_constants(gen, "grid_wind.c", {"HALOGEN_PACKED_ROW": PACKED_ROW})


def test_device_phases_have_one_order(gen):
    phases = numbered("HALOGEN_PHASE", [phase.name for phase in Phase])
    assert_constants(gen, "omp/grid_wind.c", phases)


def test_each_role_has_one_phase_and_one_pair_of_sides(gen):
    text = "".join(path.read_text() for path in gen.rglob("halogen*.[ch]"))
    rows = re.findall(r"\[HALOGEN_(\w+)\]\s*=\s*\{([^}]*HALOGEN_PHASE_[^}]*)\}", text)
    in_runtime = {role: re.findall(r"HALOGEN_(?:PHASE|SIDE)_(\w+)", row) for role, row in rows}
    assert in_runtime == {
        role.name: [one.name for one in placement] for role, placement in PLACEMENTS.items()
    }


@pytest.mark.parametrize(("error", "kernels"), [(0, "specialised"), (1, "tables")])
def test_a_builder_finds_the_generators_digest(tmp_path, link, monkeypatch, error, kernels):
    right = recipes.pattern_digest
    monkeypatch.setattr(recipes, "pattern_digest", lambda *arguments: right(*arguments) ^ error)
    description = expand(tmp_path, WIND)
    program = link(GCC, generate(tmp_path, WIND, "--unroll", "none"), driver.SOURCE)
    rng = np.random.default_rng(0)
    inputs = driver.random_inputs(rng, description, {})
    driver.drive(program, description, inputs, 2, rng, DRIVER_FORM="halves")
    assert set((tmp_path / "arrays" / "kernels").read_text().split()) == {kernels}
