"""A list as `vector`. The random descriptions have it too."""

from itertools import permutations

import numpy as np
import pytest

from support import driver, oracle
from support.builds import UNOPTIMISED
from support.commands import expand, generate, halogen, mpiexec, on_mesh, save

SIDES = ("west", "east", "south", "north", "bottom", "top")
TANK = on_mesh(kind="cartesian", size=[4, 2, 3], walls=dict.fromkeys(SIDES, "mirror"))
POOL = on_mesh(kind="cartesian", size=[4, 4], walls={"west": "mirror"})
FOLD = on_mesh(kind="cartesian", size=[4, 4], periodic=[True, False], fold="north")
CUBE = on_mesh(kind="cubed_sphere", n=2)
PART = POOL | {"patterns": {"part": {"of": "cell_u_halo", "sides": ["west"]}}}
T, F = True, False


def on(mesh, flags, pattern="cell_halo", **settings):
    field = {"location": "cell", "components": len(flags), "vector": flags} | settings
    return mesh | {"fields": {"s": field}, "exchanges": {"e": {"fields": {"s": pattern}}}}


@pytest.mark.parametrize(
    ("description", "letters"),
    [
        (on(TANK, [F, T, T, F, T]), "-uv-w"),
        (on(TANK, [T, T, T], partner="components"), "uvw"),
        (on(TANK, [F, F, F], vector=True, partner="components"), "uv-"),
        (on(POOL, [T]), "u"),
        (on(POOL, [T, T], ["cell_v_halo", "cell_u_halo"]), "vu"),
        (on(FOLD, [T, T, T]), "uv-"),
        (on(CUBE, [T, T, F], "cell_v_halo", partner="components"), "uv-"),
    ],
)
def test_flagged_components_take_the_axes_in_turn(tmp_path, description, letters):
    explicit = expand(tmp_path, description)
    patterns = [f"cell_{letter}_halo".replace("_-", "") for letter in letters]
    assert explicit["exchanges"]["e"]["fields"]["s"] == patterns
    assert explicit["fields"]["s"]["vector"] == description["fields"]["s"]["vector"]


def test_mirror_walls_negate_only_the_normal_component(tmp_path, link):
    description = on(TANK, [T, F, T, T], order=["component", "level", "point"], levels=2)
    explicit, rng = expand(tmp_path, description), np.random.default_rng(0)
    inputs = {("e", "s"): [rng.standard_normal((6 * 4 * 5, 2, 4))]}
    program = link(UNOPTIMISED, generate(tmp_path, description), driver.SOURCE)
    (found,) = driver.drive(program, explicit, inputs, 1, rng)["e", "s"]
    cells = inputs["e", "s"][0].reshape(5, 4, 6, 2, 4)[1:-1, 1:-1, 1:-1]
    expected = np.pad(cells, [(1, 1)] * 3 + [(0, 0)] * 2, "symmetric")
    expected[:, :, [0, -1], :, 0] *= -1
    expected[:, [0, -1], :, :, 2] *= -1
    expected[[0, -1], :, :, :, 3] *= -1
    np.testing.assert_array_equal(found.reshape(expected.shape), expected)


def test_a_pair_and_a_scalar_on_the_cube_in_every_order(tmp_path, link):
    (field,) = on(CUBE, [T, T, F], partner="components", levels=2, fill=5)["fields"].values()
    fields = {f"s{k}": field | {"order": one} for k, one in enumerate(permutations(oracle.AXES))}
    exchanges = {"e": {"fields": dict.fromkeys(fields, "cell_halo"), "adjoint": True}}
    description = CUBE | {"fields": fields, "exchanges": exchanges, "fallback": True}
    explicit, rng = expand(tmp_path, description), np.random.default_rng(0)
    gen = generate(tmp_path, description, "--unroll", "none")
    program, inputs = link(UNOPTIMISED, gen, driver.SOURCE), driver.random_inputs(rng, explicit, {})
    for builder in ({}, {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"}):
        outputs = driver.drive(program, explicit, inputs, 2, rng, **builder)
        driver.assert_matches_oracle(explicit, inputs, outputs)


def test_a_run_time_mesh_takes_them(tmp_path, link):
    mesh = on_mesh(kind="runtime", patterns={"cell_halo": "cell"})
    description = on(mesh, [T, T, F], levels=2, order=["point", "component", "level"])
    description["fields"]["p"] = description["fields"]["s"] | {"partner": "components", "size": 99}
    description["exchanges"]["e"]["fields"]["p"] = "cell_halo"
    assert "passed" in mpiexec(2, link(UNOPTIMISED, generate(tmp_path, description))).stdout


@pytest.mark.parametrize(
    ("description", "words"),
    [
        (on(POOL, [], components=1), "vector is an empty list"),
        (on(POOL, [T, 1]), "must be true or false"),
        (on(POOL, [T, F], components=3), "has 3 components, but vector has 2 flags"),
        (on(POOL, [T, F], components="n"), "has a list as vector, but has 'components: n'"),
        (on(POOL, [T, F], type="logical"), "a logical value has no sign"),
        (on(POOL, [T, F], partner="t"), "and the partner t"),
        (on(POOL, [T, F], partner="components"), "only one is a vector"),
        (on(POOL, [T, F], nproma=4, order=[*oracle.AXES, "block"]), "must be its slowest axis"),
        (on(POOL, [T, T, T]), "3 components of a vector, on a mesh with 2 directions"),
        (on(POOL, [T, F], "cell_v_halo"), "has the signs of v alone"),
        (on(PART, [T, T], "part"), "has the signs of u alone"),
        (on(POOL, [T, F], ["cell_halo"] * 2), "is for scalars, and field s[0] is a vector"),
        (on(CUBE, [T, T, F]), "give s 'partner: components'"),
    ],
)
def test_refusals(tmp_path, description, words):
    result = halogen(save(tmp_path, description), "-o", tmp_path / "gen")
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr
