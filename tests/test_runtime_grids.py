"""A grid that a builder gives is the one that the generator computes, bit for bit."""

import re
from functools import cache

import numpy as np
import pytest
import yaml

from halogen_hpc.read import read_description
from support.builds import UNOPTIMISED
from support.commands import SANITIZED, generate, mpiexec, on_mesh, save
from support.grid_driver import (
    ALL_SIDES,
    DRIVER,
    Case,
    Update,
    dealt,
    drive,
    exchanged,
    on_rank,
    sea_blocks,
)
from support.grid_rules import STAGGERS, random_mesh

DESCRIBED = yaml.safe_load(DRIVER.with_name("mesh.yaml").read_text())
OWN = DESCRIBED["patterns"]


def runtime_grid(axes):
    return DESCRIBED | {"mesh": DESCRIBED["mesh"] | {"axes": axes}}


@pytest.fixture(scope="module")
def driver(tmp_path_factory, link):
    """One binary for each number of axes."""

    def build(axes):
        gen = generate(tmp_path_factory.mktemp("grid"), runtime_grid(axes))
        return link(SANITIZED, gen, DRIVER)

    return cache(build)


def random_update(rng, mesh):
    axes = len(mesh["size"])
    component = rng.choice(["", *(f"_{letter}" for letter in "uvw"[:axes])])
    depth = rng.choice(["", "", "", "_0", "_1", "_2"])
    pattern = f"{rng.choice(list(STAGGERS[axes]))}{component}_halo{depth}"
    if rng.random() < 0.15:
        pattern = rng.choice(list(OWN))
        component = "_u" * (pattern == "upwind")
    adds_back = rng.random() < 0.25
    return Update(
        str(pattern),
        vector=bool(component) or ("mirror" not in mesh["walls"].values() and rng.random() < 0.5),
        depth=int(rng.choice([0, 0, 1, 2, 9])),
        sides=tuple(s for s in ALL_SIDES[: 2 * axes] if rng.random() < 0.6) * (rng.random() < 0.5),
        fills=not adds_back and rng.random() < 0.6,
        adds_back=adds_back,
    )


def random_case(rng, axes, fold):
    mesh = random_mesh(rng, axes, fold)
    updates = [random_update(rng, mesh) for _ in range(8)]
    return Case(mesh, dealt(rng, mesh), updates, index_base=int(rng.integers(2)))


def expected(folder, case):
    """For each update, the arrays that the Cartesian kind gives."""
    parts = dict(OWN)
    for number, update in enumerate(case.updates):
        keys = {
            "sides": list(update.sides),
            "layers": list(range(update.depth + 1)) * bool(update.depth),
        }
        parts[f"part{number}"] = {"of": update.pattern} | {k: v for k, v in keys.items() if v}
        if update.pattern == "upwind" and update.sides:
            # A description may not choose sides that leave none.
            parts[f"part{number}"] |= {"of": "cell_u_halo", "sides": ["west"]}
            if "west" not in update.sides:
                parts[f"part{number}"]["layers"] = [0]
    topology = read_description(save(folder, on_mesh(**case.mesh) | {"patterns": parts})).topology
    patterns = (topology.patterns[f"part{number}"] for number in range(len(case.updates)))
    return [exchanged(topology, *pair) for pair in zip(patterns, case.updates, strict=True)]


def assert_right(folder, program, ranks, cases, **environment):
    """Returns what the driver says of each update."""
    printed, found = drive(program, folder, ranks, cases, **environment)
    assert set(printed) <= {"built", "tables", "specialised"}, printed
    for case in cases:
        for update, arrays in zip(case.updates, expected(folder, case), strict=True):
            for rank in range(ranks):
                wanted = on_rank(case, arrays, rank, ranks)
                got, found[rank] = np.split(found[rank], [len(wanted)])
                assert got.tobytes() == wanted.tobytes(), (case.mesh, update, rank)
    assert not any(map(len, found))
    return [line for line in printed if line != "built"]


@pytest.mark.parametrize(
    ("axes", "fold", "ranks"),
    [(1, None, 2), (2, None, 3), (2, "F", 2), (2, "T", 3), (2, "poles", 1), (3, None, 2)],
)
def test_one_binary_gives_the_bits_of_any_cartesian_mesh(
    driver, tmp_path, request, axes, fold, ranks
):
    rng = np.random.default_rng([axes, ranks, len(fold or "")])
    cases = [random_case(rng, axes, fold) for _ in range(request.config.getoption("seeds"))]
    assert set(assert_right(tmp_path, driver(axes), ranks, cases)) == {"tables"}


# Thin blocks, a fold beside land, and two columns of land that no block tells apart.
AWKWARD = {
    "kind": "cartesian",
    "size": [40, 30],
    "blocks": [[14, 1, 9, 9, 7], [14, 15, 1]],
    "omit": [[0, 2], *([i, j] for i in (2, 3) for j in range(3))],
    "block_size": [15, 15],
    "halo": [3, 2],
    "periodic": [True, False],
    "fold": "north",
    "pivot": "T",
    "walls": {"south": "mirror"},
    "symmetric": False,
    "staggered": True,
}


def test_a_record_runs_the_same_calls_with_specialised_kernels(driver, tmp_path, link):
    rng = np.random.default_rng(1)
    updates = [
        Update("cell_halo", fills=True),
        Update("yface_v_halo", vector=True),
        Update("upwind", vector=True),
        Update("yface_v_halo_1", vector=True, fills=True),
        Update("cell_halo", depth=1, sides=("east", "north")),
        Update("yface_v_halo", vector=True, sides=("south",), adds_back=True),
    ]
    case = Case(AWKWARD, dealt(rng, AWKWARD), updates)
    assert_right(tmp_path, driver(2), 2, [case], HALOGEN_RECORD=str(tmp_path / "record"))

    whole = read_description(tmp_path / "record" / "grid.yaml")
    assert whole.topology.frame.counts == tuple(count for _, count in sea_blocks(AWKWARD))
    assert whole.topology.patterns["outer"].rule.layers == {0, 2, 5}
    described = on_mesh(kind="recorded", file="record/grid.mesh.yaml") | {"patterns": OWN}
    described["updates"] = {"patterns": ["cell_halo", "yface_v_halo", "upwind"]}
    program = link(UNOPTIMISED, generate(tmp_path, described), DRIVER)
    # Only a wall differs, and the arrays and most transfers are the same.
    other = AWKWARD | {"walls": {"south": "nearest"}}
    cases = [Case(mesh, dealt(rng, mesh), updates) for mesh in (AWKWARD, other)]
    assert assert_right(tmp_path, program, 3, cases) == ["specialised"] * 3 + ["tables"] * 9


BOX = {"size": [8, 6], "halo": [1, 1]}
HALVES = [(0, (0, 0), (4, 6)), (1, (4, 0), (4, 6))]
FOLDED = BOX | {"fold": "poles"}
REFUSED = [
    (
        Case(BOX, [(0, (0, 0), (5, 6)), HALVES[1]]),
        r"\(0:4, 0:5\) of rank 0 and \(4:7, 0:5\) .* overlap",
    ),
    (Case(BOX, [*HALVES, (1, (0, 0), (4, 6))], index_base=1), r"\(1:4, 1:6\) .* overlap"),
    (Case(BOX, [(0, (0, 0), (4, 3)), (1, (0, 3), (5, 3))]), "do not line up in x"),
    (
        Case(BOX, [(0, (0, 0), (4, 6)), (1, (4, 0), (7, 6))]),
        r"\(4:10, 0:5\) leaves the grid.* 0:7 in x$",
    ),
    (Case(BOX, [(1, (1, 1), (8, 6))]), "is index_base right"),
    (Case(BOX, [(0, (0, 0), (0, 6))]), "a block has 0 cells in x"),
    (Case(BOX, []), "no rank has given a block"),
    (Case(BOX | {"size": []}, []), "every rank calls halogen_builder_grid"),
    (Case(BOX | {"size": []}, HALVES), "halogen_builder_grid comes before"),
    (Case(BOX, HALVES, halo_by_rank=1), "the ranks gave different grids"),
    (Case(BOX | {"size": [8, 6, 75]}, HALVES), "a setting for z.*axes: 2"),
    (Case(BOX | {"size": [8]}, HALVES), "size in y is 0"),
    (Case(BOX | {"halo": [1, -1]}, HALVES), "halo in y is -1"),
    (Case(BOX | {"halo": [1, 0], "symmetric": False}, HALVES), "in the halo, which is 0 in y"),
    (Case(BOX | {"block_size": [3, 6]}, HALVES), "4 cells in x, but block_size has 3"),
    (Case(BOX | {"block_size": [4]}, HALVES), "for all axes, or for none"),
    (
        Case(BOX | {"periodic": [1], "walls": {"east": "mirror"}}, HALVES),
        "east wall, but wraps in x",
    ),
    (Case(FOLDED | {"walls": {"west": "nearest"}}, HALVES), "west wall, but wraps in x"),
    (Case(FOLDED | {"walls": {"south": "nearest"}}, HALVES), "a wall and a fold in the south"),
    (Case(FOLDED | {"periodic": [1, 1]}, HALVES), "wraps in x, and not in y"),
    (Case(FOLDED | {"size": [9, 6]}, HALVES), "even number of cells in x, but there are 9"),
    (Case(BOX | {"size": [60000] * 2}, [(0, (0, 0), (60000, 60000))]), r"2\^31 points"),
]


def test_a_wrong_grid_is_refused_with_its_cause(driver, tmp_path):
    printed, _ = drive(driver(2), tmp_path, 2, [case for case, _ in REFUSED])
    for line, (_, cause) in zip(printed, REFUSED, strict=True):
        assert re.search(cause, line), line


def test_a_wrong_update_is_refused_with_its_cause(driver, tmp_path):
    causes = {
        Update("xface_halo", vector=True): "at a mirror wall .* use xface_u_halo",
        Update("cell_halo", depth=-1): "its depth is negative",
        Update("cell_halo", sides=("top",)): "an axis that the mesh lacks",
        Update("zface_halo_1"): "names the pattern zface_halo_1, but",
        Update("cell_halo_"): "names the pattern cell_halo_, but",
        Update("upwind_1"): "names the pattern upwind_1, but",
        Update("xface_halo"): "^tables$",
    }
    case = Case(BOX | {"walls": {"west": "mirror"}}, HALVES, list(causes))
    printed, _ = drive(driver(2), tmp_path, 2, [case])
    for line, cause in zip(printed[1:], causes.values(), strict=True):
        assert re.search(cause, line), line


def test_links_of_ones_own_are_refused_on_another_grid(tmp_path, link):
    extra = {"from": 0, "to": 1, "HtoB": [7], "BtoH": [0]}
    described = on_mesh(kind="cartesian", size=[8, 6], split=[2, 1]) | {"fallback": True}
    described |= {"patterns": {"strait": {"of": "cell_halo", "links": [extra]}}, "updates": {}}
    program = link(UNOPTIMISED, generate(tmp_path, described), DRIVER)
    cases = [Case(BOX, blocks, [Update("strait")]) for blocks in (HALVES, HALVES[:1])]
    printed, _ = drive(program, tmp_path, 2, cases)
    assert printed[1] == "specialised"
    assert "strait has links of its own" in printed[3]


def test_declared_exchanges_pass_their_check_on_a_sample_grid(tmp_path, link):
    described = runtime_grid(2) | {
        "fields": {
            "h": {"location": "cell", "levels": "nlev", "fill": 2.5},
            "uv": {"location": "corner", "components": 3, "vector": [True, True, False]},
            "w": {"location": "xface", "type": "float32", "nproma": 5},
        },
        "exchanges": {
            "state": {
                "fields": {"h": "upwind", "uv": "corner_halo_1", "w": "outer"},
                "adjoint": True,
            }
        },
        "updates": {"patterns": ["yface_halo"]},
    }
    printed = mpiexec(2, link(UNOPTIMISED, generate(tmp_path, described))).stdout
    assert re.findall(r"(\w+): ok", printed) == ["state", "state_adjoint", "update_yface_halo"]
