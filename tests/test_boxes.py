"""Tables whose points lie in rows and columns, which the runtime moves as boxes."""

import numpy as np
import pytest

from support import driver
from support.commands import OPENMP, SANITIZED, expand, generate, on_mesh

WIDE = ["level", "point", "component"]


@pytest.fixture(scope="module")
def tripolar(tmp_path_factory):
    """Lines of 1 to 8 points, alone and as twins, in values of 1 to 24 bytes. The fold reverses
    rows and the mirror keeps their order, and both negate them."""
    kinds = {
        "int8": {"type": "int8", "levels": 2},
        "int16": {"type": "int16", "levels": 2, "vector": True},
        "float32": {"type": "float32", "levels": 3, "vector": True},
        "float64": {"levels": 2, "vector": True},
        "flat": {},
        "complex": {"type": "complex64", "levels": 2, "vector": True},
        "wide": {"levels": 3, "components": 2, "order": WIDE, "vector": True},
    }
    patterns = ["cell_v_halo_1", "xface_v_halo_3", "yface_v_halo"]
    mesh = {"kind": "cartesian", "size": [72, 40], "split": [2, 1], "halo": 4, "fold": "north"}
    described = on_mesh(**mesh, walls={"south": "mirror"}) | {"fallback": True}
    described["fields"] = {
        f"{name}_{number}": field | {"location": pattern.partition("_")[0]}
        for number, pattern in enumerate(patterns)
        for name, field in kinds.items()
    }
    fields = {name: patterns[int(name[-1])] for name in described["fields"]}
    folder = tmp_path_factory.mktemp("boxes")
    explicit = expand(folder, described | {"exchanges": {"all": {"fields": fields}}})
    return explicit, generate(folder, explicit, "--unroll", "none")


@pytest.mark.parametrize(
    ("compiler", "ranks", "settings"),
    [
        (SANITIZED, 1, {}),
        (SANITIZED, 3, {"HALOGEN_DEBUG": "1"}),
        (OPENMP, 3, {"DRIVER_TEAMS": "1", "OMP_NUM_THREADS": "5", "OMP_WAIT_POLICY": "passive"}),
    ],
    ids=["local", "messages", "teams"],
)
def test_boxes_match_the_oracle(tripolar, link, compiler, ranks, settings):
    description, gen = tripolar
    rng = np.random.default_rng(3)
    inputs = driver.random_inputs(rng, description, {})
    program = link(compiler, gen, driver.SOURCE, "-O0")
    settings = settings | {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"}
    outputs = driver.drive(program, description, inputs, ranks, rng, **settings)
    driver.assert_matches_oracle(description, inputs, outputs)
