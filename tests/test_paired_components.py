"""`partner: components` gives the bits of a pair of fields, in every memory order."""

from itertools import permutations

import numpy as np
import pytest

from halogen_hpc.plan import packing
from support import devices, driver, oracle
from support.builds import UNOPTIMISED
from support.commands import GCC, contents, expand, generate, halogen, mpiexec, on_mesh, save

CUBE = on_mesh(kind="cubed_sphere", n=3, halo=1)
WIND = {"location": "cell", "vector": True, "components": 2, "partner": "components"}
EXTENTS = {"nlev": 3, "nproma": 4}


def in_every_order():
    fields = {
        "".join(axis[0] for axis in order): {"order": list(order), "levels": "nlev"}
        for order in permutations(oracle.AXES)
    }
    fields["plc"] |= {"type": "complex64"}
    fields["clp"] |= {"components": 3}
    fields["pcl"] |= {"components": 3, "location": "corner"}
    fields["blocked"] = {"nproma": "nproma", "levels": 2}
    fields["padded"] = {"nproma": 4}
    fields["padded_late"] = {"nproma": "nproma"}
    fields["pcl"] |= {"size": 41}
    fields = {name: WIND | field for name, field in fields.items()}
    members = {name: f"{field['location']}_u_halo" for name, field in fields.items()}
    return CUBE | {"fields": fields, "exchanges": {"e": {"fields": members, "adjoint": True}}}


def as_two_fields(explicit, exchange, name, arrays):
    """What the oracle makes of each component as a field of its own."""
    field = explicit["fields"][name] | {"components": 1}
    names = "uvw"[: explicit["fields"][name]["components"]]
    fields = {
        "u": field | {"partner": "v"},
        "v": field | {"partner": "u"},
        "w": {key: value for key, value in field.items() if key != "partner"} | {"vector": False},
    }
    patterns = [f"{field['location']}{part}_halo" for part in ("_u", "_v", "")]
    twin = exchange | {"fields": dict(zip(names, patterns, strict=False))}
    apart = {one: [array[:, :, [k]] for array in arrays] for k, one in enumerate(names)}
    results = [
        oracle.apply(
            explicit | {"fields": fields},
            twin,
            one,
            apart[one],
            apart.get(fields[one].get("partner")),
        )
        for one in names
    ]
    return [np.concatenate(parts, axis=2) for parts in zip(*results, strict=True)]


@pytest.mark.parametrize("form", ["c", "cuda", "packed", "built"])
def test_every_order_gives_the_bits_of_two_fields(tmp_path, link, monkeypatch, form):
    if form == "packed":
        monkeypatch.setattr(packing, "MOST_SHAPES", 0)
    rng = np.random.default_rng(17)
    explicit = expand(tmp_path, in_every_order())
    backend = "cuda" if form == "cuda" else "c"
    description = in_every_order() | {"fallback": form == "built"}
    gen = generate(tmp_path, description, "--backend", backend, "--unroll", "none")
    if form == "cuda":
        program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    else:
        assert "passed" in mpiexec(2, link(GCC, gen), HALOGEN_DEBUG="1").stdout
        program = link(GCC, gen, driver.SOURCE)
    inputs = driver.random_inputs(rng, explicit, EXTENTS)
    builder = {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"} if form == "built" else {}
    outputs = driver.drive(program, explicit, inputs, 2, rng, EXTENTS, **builder)
    exchanges = dict(oracle.exchanges(explicit))
    for (exchange, name), arrays in inputs.items():
        expected = as_two_fields(explicit, exchanges[exchange], name, arrays)
        for found, wanted in zip(outputs[exchange, name], expected, strict=True):
            np.testing.assert_array_equal(oracle.bits(found), oracle.bits(wanted), name)


def packed(pattern="cell_halo", mesh=CUBE, **settings):
    return mesh | {
        "fields": {"uv": WIND | settings},
        "exchanges": {"e": {"fields": {"uv": pattern}}},
    }


def test_specialised_kernels_pass_the_check_and_survive_expand(tmp_path, link):
    description = packed(order=["component", "point", "level"], levels=2, components=3)
    explicit = expand(tmp_path, description)
    assert explicit["exchanges"]["e"]["fields"] == {
        "uv": ["cell_u_halo", "cell_v_halo", "cell_halo"]
    }
    gen = generate(tmp_path, description)
    first = contents(gen)
    assert "passed" in mpiexec(2, link(GCC, gen)).stdout
    assert contents(generate(tmp_path, explicit))["grid_e.c"] == first["grid_e.c"]


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (packed(components=1), "has 'components: 1'"),
        (packed(components="n"), "has 'components: n'"),
        (packed(["cell_u_halo"]), "has 2 components, but the list has 1"),
        (packed(["cell_u_halo"] * 2), "uv[0] and uv[1] are both on patterns for u"),
        (packed("xface_u_halo", location="xface"), "needs a partner on location yface"),
        (
            packed(nproma=4, order=["component", "point", "level", "block"]),
            "component must be its slowest axis",
        ),
    ],
)
def test_what_cannot_be_a_pair_is_refused(tmp_path, description, message):
    result = halogen(save(tmp_path, description), "-o", tmp_path / "gen")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_field_named_components_is_still_a_partner(tmp_path):
    plain = {"location": "cell", "vector": True}
    fields = {"u": plain | {"partner": "components"}, "components": plain | {"partner": "u"}}
    members = {"u": "cell_u_halo", "components": "cell_v_halo"}
    explicit = expand(tmp_path, CUBE | {"fields": fields, "exchanges": {"e": {"fields": members}}})
    assert explicit["exchanges"]["e"]["fields"] == members
