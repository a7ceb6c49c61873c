"""Patterns beside `mesh:`: parts of a halo, links of one's own, and unreached points."""

import re
from itertools import product

import numpy as np
import pytest
import yaml

from halogen_hpc.expand import declarations, own_patterns
from halogen_hpc.grids import Rule, Side
from halogen_hpc.read.description import read_description
from support import driver, oracle
from support.commands import GCC, contents, expand, generate, halogen, on_mesh, save
from support.mesh_files import write_graph, write_parts

SIDES = [("west", "east"), ("south", "north"), ("bottom", "top")]
STAGGERED_AXES = {"cell": "", "xface": "x", "yface": "y", "zface": "z", "corner": "xyz"}
STAGGERED_AXES |= {"xedge": "yz", "yedge": "xz", "zedge": "xy"}
LINE = {"kind": "cartesian", "size": [8], "split": [2], "halo": 2}
BOX = {"kind": "cartesian", "size": [6, 4], "split": [2, 1], "halo": 2}
SPHERE = {"kind": "cubed_sphere", "n": 3, "halo": 2}
GRID = {"kind": "runtime_grid", "axes": 2}
GRAPH = {"kind": "graph", "file": "g", "partition": "p", "halo": 3}
IDS = {"kind": "ids", "domains": [{"ids": {"cell": [0, 1, 0]}, "owned": {"cell": [0, 1]}}]}


def described(mesh, **patterns):
    return on_mesh(**mesh) | {"patterns": patterns}


def read(folder, description):
    return read_description(save(folder, description))


def one_link(source, target, htob, btoh, **more):
    return {"from": source, "to": target, "HtoB": htob, "BtoH": btoh, **more}


def moves(pattern):
    """By destination."""
    return {
        (one.target, to): (one.source, point, sign, one.swap)
        for one in pattern.links
        for k, (point, to) in enumerate(zip(one.htob.tolist(), one.btoh.tolist(), strict=True))
        for sign in [1 if one.sign is None else one.sign[k]]
    }


def unreached(pattern):
    return {(domain, point) for domain, points in pattern.unreached.items() for point in points}


def refused(folder, description):
    result = halogen("expand", save(folder, description))
    assert result.exit_code == 2, result.output
    assert re.match(r".+:\d+:\d+: error: ", result.stderr)
    return result.stderr


@pytest.fixture
def chain(tmp_path):
    """Ten cells in a row, in two parts."""
    write_graph(tmp_path / "g", [[k for k in (n - 1, n + 1) if 0 <= k < 10] for n in range(10)])
    write_parts(tmp_path / "p", [0] * 5 + [1] * 5)


def layer_and_sides(mesh, domain, location, point):
    """From the distance of the point to its block, which spans 0 to `cells` on each axis."""
    layer, sides, symmetric = 0, set(), mesh.get("symmetric", True)
    for axis, length in enumerate(domain.shape[location]):
        point, index = divmod(point, length)
        halo = mesh["halo"][axis]
        cells = domain.shape["cell"][axis] - 2 * halo
        if "block_size" in mesh:
            before = int(domain.name.split("_")[1 + axis]) * cells
            cells = min(cells, mesh["size"][axis] - before)
        within_cell = 0.5 if "xyz"[axis] not in STAGGERED_AXES[location] else 0 if symmetric else 1
        x = index - halo + within_cell
        layer = max(layer, np.ceil(-x), np.ceil(x - cells))
        sides |= {SIDES[axis][0]} if index < halo else set()
        sides |= {SIDES[axis][1]} if index >= halo + cells + (within_cell == 0) else set()
    return layer, sides


@pytest.mark.parametrize(
    "mesh",
    [
        {"size": [9], "split": [4], "halo": [3], "periodic": True},
        {"size": [13, 7], "split": [5, 3], "halo": [3, 2], "corners": False},
        {"size": [4, 3, 5], "split": [2, 1, 2], "halo": [1, 2, 2], "periodic": [True, False, True]},
        {"size": [23, 9], "split": [7, 2], "halo": [2, 3], "staggered": True},
        {"size": [8, 5], "split": [3, 2], "halo": [3, 2], "fold": "north", "symmetric": False},
        {"size": [8, 5], "split": [2, 2], "halo": [2, 2], "fold": "north", "pivot": "T"},
        {"size": [8, 5], "blocks": [[1, 5, 2], [3, 2]], "halo": [3, 2], "fold": "poles"},
        {"size": [4, 3, 3], "split": 2, "halo": [2, 1, 2], "staggered": True, "omit": [[1, 0, 1]]},
        {"size": [10, 7], "block_size": [4, 3], "halo": [2, 3], "staggered": True}
        | {"walls": {"west": "mirror", "north": "nearest"}, "symmetric": False},
        {"kind": "cubed_sphere", "n": 4, "split": [2, 1], "halo": [3, 3]},
    ],
)
def test_a_part_has_the_destinations_on_its_layers_and_sides(tmp_path, mesh):
    mesh = {"kind": "cartesian"} | mesh
    rng = np.random.default_rng(3)
    names = [name for pair in SIDES[: len(mesh["halo"])] for name in pair]
    bases = read(tmp_path, on_mesh(**mesh)).topology.patterns
    bases = [name for name in bases if re.fullmatch("[a-z]+(_halo|_u_halo_2)", name)]
    parts = {}
    for base, number in product(bases, range(3)):
        layers = {"layers": [int(rng.integers(3)), 3]}
        sides = {"sides": rng.choice(names, rng.integers(1, len(names)), replace=False).tolist()}
        parts[f"{base}_part{number}"] = {"of": base} | [layers, sides, layers | sides][number]
    topology = read(tmp_path, described(mesh, **parts)).topology
    shortened = 0
    for name, part in parts.items():
        pattern, base = topology.patterns[name], topology.patterns[part["of"]]

        def is_kept(domain, point, part=part, location=base.location):
            layer, sides = layer_and_sides(mesh, topology.domains[domain], location, point)
            return layer in part.get("layers", [layer]) and sides <= set(part.get("sides", names))

        assert moves(pattern) == {to: move for to, move in moves(base).items() if is_kept(*to)}
        assert unreached(pattern) == {point for point in unreached(base) if is_kept(*point)}
        shortened += 0 < len(moves(pattern)) < len(moves(base))
    assert shortened > len(parts) / 2


def test_like_blocks_share_the_lists_of_a_part(tmp_path):
    mesh = BOX | {"size": [200, 200], "split": [20, 20], "periodic": True}
    description = described(mesh, inner={"of": "cell_halo", "layers": [1]})
    links = read(tmp_path, description).topology.patterns["inner"].links
    assert len(links) == 400 * 8
    assert len({id(one.btoh) for one in links}) == len({id(one.htob) for one in links}) == 8


def test_parts_of_parts_combine_their_rules(tmp_path):
    patterns = {
        "a": {"of": "xface_v_halo_3", "sides": ["west", "south"], "layers": [0, 2, 3]},
        "b": {"of": "a", "sides": ["west", "east"], "layers": [1, 2]},
    }
    for mesh in (GRID, BOX | {"staggered": True}):
        found = read(tmp_path, described(mesh, **patterns)).topology.patterns["b"].rule
        assert found == Rule(1, 3, frozenset([2]), frozenset([Side.WEST]))


def test_own_links_join_a_part_and_leave_fewer_points_unreached(tmp_path):
    """Each array is 2 + 4 + 2 long. The description counts from 1."""
    description = described(
        LINE,
        inflow={
            "of": "cell_halo",
            "sides": ["west"],
            "links": [one_link("block_1", 0, [[6]], [2])],
        },
        outer={"of": "inflow", "layers": [2]},
        probe={"location": "cell", "links": [one_link(0, 1, [3], [8], sign=-1)]},
        onward={"of": "cell_halo", "links": [one_link(0, 1, [1], [8])]},
    )
    read_in = read(tmp_path, description | {"index_base": 1, "updates": {}})
    inflow, outer, probe, onward = patterns = read_in.updates.patterns
    assert [pattern.name for pattern in patterns] == list(description["patterns"])
    sources = {to: move[:2] for to, move in moves(inflow).items()}
    assert sources == {(1, 0): (0, 4), (1, 1): (0, 5), (0, 1): (1, 5)}
    assert (unreached(inflow), unreached(outer)) == ({(0, 0)}, {(0, 0)})
    assert list(moves(outer)) == [(1, 0)]
    assert moves(probe) == {(1, 7): (0, 2, -1, False)}
    assert [pattern.rule for pattern in patterns] == [None] * 4
    assert (probe.find_unreached, onward.find_unreached) == (None, None)


def test_own_links_take_the_element_offsets_of_a_mesh_of_ids(tmp_path):
    domain = {"ids": {"e": [0, 1, 2, 3]}, "shape": {"e": [2]}, "element_offsets": {"e": [0, 2]}}
    own = {"location": "e", "links": [one_link(0, 0, [[0, 0]], [[1, 1]])]}
    description = described({"kind": "ids", "domains": [domain]}, own=own)
    assert oracle.transfers(expand(tmp_path, description), "own") == {((0, 0), (0, 3), 1)}


@pytest.mark.usefixtures("chain")
@pytest.mark.parametrize("layers", [[1], [2, 3], [1, 3, 5]])
def test_layers_of_an_unstructured_mesh_are_its_rings(tmp_path, layers):
    expanded = expand(tmp_path, described(GRAPH, some={"of": "cell_halo", "layers": layers}))
    ids = [domain["ids"]["cell"] for domain in expanded["domains"]]
    found = {(to[0], ids[to[0]][to[1]]) for _, to, _ in oracle.transfers(expanded, "some")}
    assert found == {cell for k in layers if k <= 3 for cell in [(0, 4 + k), (1, 5 - k)]}
    assert oracle.transfers(expanded, "some") < oracle.transfers(expanded, "cell_halo")


def test_icosahedral_layers_are_the_shared_points_and_the_ring(tmp_path):
    mesh = {"kind": "icosahedral", "nbp": 6, "split": [2, 1], "padding": [1, 2]}
    parts = {f"{at}_{k}": {"of": f"{at}1", "layers": [k]} for at in "ie" for k in (0, 1)}
    patterns = read(tmp_path, described(mesh, **parts)).topology.patterns
    for at in "ie":
        shared, both = (moves(patterns[f"{at}{k}"]) for k in (0, 1))
        assert moves(patterns[f"{at}_0"]) == shared
        assert moves(patterns[f"{at}_1"]) == {to: both[to] for to in both.keys() - shared.keys()}


def test_parts_run_and_have_adjoints(tmp_path, link):
    upwind = {"sides": ["west", "south"]}
    description = described(
        SPHERE,
        x={"of": "xface_u_halo", **upwind},
        y={"of": "yface_v_halo", **upwind},
        outer={
            "of": "cell_halo",
            "layers": [2],
            "links": [one_link("tile1_0_0", 3, [[3, 3]], [0])],
        },
    ) | {
        "fields": {
            "u": {"location": "xface", "vector": True, "partner": "v"},
            "v": {"location": "yface", "vector": True, "partner": "u"},
            "h": {"location": "cell"},
        },
        "exchanges": {"step": {"fields": {"u": "x", "v": "y", "h": "outer"}, "adjoint": True}},
    }
    gen = generate(tmp_path, description, "--unroll", "none")
    program = link(GCC, gen, driver.SOURCE)
    expanded, rng = expand(tmp_path, description), np.random.default_rng(0)
    inputs = {
        key: [rng.integers(-99, 99, array.shape).astype(float) for array in arrays]
        for key, arrays in driver.random_inputs(rng, expanded, {}).items()
    }
    outputs = driver.drive(program, expanded, inputs, 2, rng)
    driver.assert_matches_oracle(expanded, inputs, outputs)

    def dot(of_step, of_adjoint):
        pairs = (zip(of_step["step", f], of_adjoint["step_adjoint", f], strict=True) for f in "uvh")
        return sum(np.vdot(a, b) for pair in pairs for a, b in pair)

    assert dot(outputs, inputs) == dot(inputs, outputs) != dot(inputs, inputs)


def part(**keys):
    return {"p": {"of": "cell_halo", **keys}}


def written(**keys):
    return {"p": {"location": "cell", "links": [one_link(0, 1, [5], [1])], **keys}}


REFUSALS = [
    (BOX, {"cell_halo": written()["p"]}, "already has a pattern 'cell_halo'"),
    (BOX, {"Cell_Halo_1": part()["p"]}, "already has a pattern 'cell_halo_1'"),
    (GRID, {"cell_halo_7": part()["p"]}, "already has a pattern 'cell_halo_7'"),
    (BOX, part(of="cell_hallo"), "did you mean 'cell_halo'"),
    (GRID, part(of="cell_halo_1025"), "unknown pattern"),
    (GRID, part(of="cell_w_halo_1"), "unknown pattern"),
    (GRAPH, part(of="cell_halo_4"), "unknown pattern"),
    (BOX, part(of="p"), "made of p, which must come before it"),
    (BOX, part(sides=["top"]), "top is a side of axis z, which this mesh lacks"),
    (BOX, part(sides=["wets"]), "did you mean 'west'"),
    (BOX, part(sides=[]), "the list of sides is empty"),
    (BOX, part(layers=2), "layers must be a list"),
    (BOX, part(layers=[64]), "at most 63"),
    (BOX, part(layers=[-1]), "at least 0"),
    (GRID, part(of="cell_halo_2", layers=[3]), "none of these layers"),
    (GRID, part(layers=[1, 4]) | {"q": {"of": "p", "layers": [2]}}, "it has 1, 4"),
    (GRID, part(sides=["west"]) | {"q": {"of": "p", "sides": ["east"]}}, "it has west"),
    (GRAPH, part(layers=[0, 4]), "it has 1 to 3"),
    (GRAPH, part(sides=["west"]), "choose rings with 'layers'"),
    (IDS, part(layers=[1]), "does not know its layers"),
    (GRID, part(links=[]), "'links' needs domains"),
    (GRID, written(), "'links' needs domains"),
    (GRID | {"axes": 4}, {}, "at most 3"),
    ({"kind": "runtime", "patterns": {"cell_halo": "cell"}}, part(), "come from a builder"),
    (LINE, part(links=[one_link(0, 1, [8], [0])]), "domain block_0 has 8 cell points"),
    (LINE, part(links=[one_link(0, 1, [4], [0], sign=-1)]), "with both signs"),
    (SPHERE, part(of="xface_halo", partner_location="cell"), "on yface, and not on cell"),
    (LINE, written(unreached={"block_1": [0, 1]}), "block_1[1] is listed as unreached, but is a d"),
    (LINE, written(unreached={"0": [5]}), "block_0[5] is listed as unreached, but is a source"),
    (LINE, part(unreached={"1": [0]}), "is a destination"),
    (LINE, written(unreached={"block_2": [0]}), "unknown domain"),
    (LINE, written(unreached={"0": [8]}), "unreached point 8 is out of range"),
]


@pytest.mark.usefixtures("chain")
@pytest.mark.parametrize(("mesh", "patterns", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals(tmp_path, mesh, patterns, cause):
    assert cause in refused(tmp_path, described(mesh, **patterns))


@pytest.mark.parametrize("links", [{}, {"links": []}])
@pytest.mark.parametrize(
    ("bases", "partners", "cause"),
    [
        (["cell_halo"], {}, "and take the same part of those"),
        (["cell_u_halo"], {}, "needs a partner"),
        (["cell_u_halo"] * 2, {"u": "v", "v": "u"}, "both on patterns for u"),
        (["cell_halo"] * 2, {"u": "v", "v": "u"}, "never swaps"),
    ],
)
def test_a_part_refuses_the_fields_that_its_pattern_does(tmp_path, links, bases, partners, cause):
    parts = {f: {"of": of, "layers": [1], **links} for f, of in zip("uv", bases, strict=False)}
    fields = {name: {"location": "cell", "vector": cause != "never swaps"} for name in parts}
    fields |= {name: fields[name] | {"partner": other} for name, other in partners.items()}
    exchanges = {"wind": {"fields": {name: name for name in parts}}}
    description = described(SPHERE, **parts) | {"fields": fields, "exchanges": exchanges}
    assert cause in refused(tmp_path, description)


def test_updates_on_a_part_refuse_a_lone_vector_too(tmp_path):
    description = described(SPHERE, **part(of="cell_u_halo", layers=[1])) | {"updates": {}}
    assert ".is_computed = true" in (generate(tmp_path, description) / "grid_updates.c").read_text()


def test_a_conflict_in_a_part_is_shown_where_the_link_was_written(tmp_path):
    description = described(
        LINE, **part(links=[one_link(0, 1, [2, 3], [7, 1])]), q={"of": "p", "layers": [1]}
    ) | {"fields": {"h": {"location": "cell"}}, "exchanges": {"e": {"fields": {"h": "q"}}}}
    message = refused(tmp_path, description)
    column = (tmp_path / "mesh.yaml").read_text().index("[7, 1]") + len("[7, 1")
    assert f":1:{column}: error: conflict" in message


def test_layers_beyond_the_halo_get_a_warning(tmp_path):
    for layers, warns in (([2, 3], False), ([3], True)):
        result = halogen("expand", save(tmp_path, described(BOX, **part(layers=layers))))
        assert (result.exit_code, "beyond the halo" in result.stderr) == (0, warns)


def test_expand_keeps_the_unreached_points_that_are_needed(tmp_path):
    own = written(unreached={"block_1": [7, {"start": 6, "count": 2}], "1": [0], "0": []})
    description = described(LINE, **own) | {"updates": {"patterns": ["cell_halo_1"]}}
    expanded = expand(tmp_path, description)
    assert {name: one.get("unreached") for name, one in expanded["patterns"].items()} == {
        "cell_halo": None,
        "cell_halo_1": {"block_0": [1], "block_1": [6]},
        "cell_halo_2": None,
        "p": {"block_1": [0, 6, 7]},
    }
    assert expand(tmp_path, expanded) == expanded


def test_a_fill_generates_the_same_after_expand(tmp_path):
    description = described(BOX, **part(sides=["west", "south"], layers=[2])) | {
        "fields": {name: {"location": "cell", "fill": -1} for name in "hk"},
        "exchanges": {"step": {"fields": {"h": "p", "k": "cell_halo_1"}, "adjoint": True}},
    }
    expanded = expand(tmp_path, description)
    assert contents(generate(tmp_path, description)) == contents(generate(tmp_path, expanded))
    del expanded["patterns"]["cell_halo_1"]["unreached"]
    assert "has a fill, but pattern cell_halo_1" in refused(tmp_path, expanded)


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_a_run_time_grid_has_a_pattern_for_each_location_and_component(tmp_path, axes):
    description = read(tmp_path, on_mesh(**GRID | {"axes": axes}) | {"updates": {}})
    assert len(description.topology.locations) == 2**axes
    assert {(p.name, p.location, p.rule) for p in description.updates.patterns} == {
        (f"{location}{infix}_halo", location, Rule(component))
        for location in description.topology.locations
        for infix, component in [("", None), ("_u", 0), ("_v", 1), ("_w", 2)][: axes + 1]
    }


ON_ANY_GRID = {
    "patterns": {
        "upwind": {"of": "cell_halo_4", "sides": ["west", "south"]},
        "outer": {"of": "upwind", "layers": [2, 3]},
    },
    "fields": {"h": {"location": "cell"}, "u": {"location": "xface"}},
    "exchanges": {"step": {"fields": {"h": "cell_halo_0", "u": "xface_u_halo_5"}}},
    "updates": {"patterns": ["outer", "corner_halo_3"]},
}


def test_a_run_time_grid_expands_to_itself(tmp_path):
    expanded = expand(tmp_path, on_mesh(**GRID) | ON_ANY_GRID)
    assert (expanded["mesh"], expanded["patterns"]) == (GRID, ON_ANY_GRID["patterns"])
    assert expand(tmp_path, expanded) == expanded
    assert own_patterns(read(tmp_path, on_mesh(**GRID))) == ""


def test_the_record_of_a_grid_has_every_depth_that_was_named(tmp_path):
    at_run_time = read(tmp_path, on_mesh(**GRID) | ON_ANY_GRID)
    mesh = yaml.safe_dump({"mesh": BOX | {"staggered": True}})
    whole = f"format: 1\nname: grid\nfallback: true\n{mesh}"
    whole += own_patterns(at_run_time) + declarations(at_run_time)
    expanded = expand(tmp_path, whole)
    assert expanded["patterns"]["cell_halo_0"]["links"] == []
    for name in ("xface_u_halo_5", "corner_halo_3"):
        assert oracle.listed(expanded, name) == oracle.listed(expanded, name[:-2]) != set()
    for record in (mesh, whole):
        (tmp_path / "record.yaml").write_text(record)
        naming_it = on_mesh(kind="recorded", file="record.yaml") | ON_ANY_GRID
        assert expand(tmp_path, naming_it) == expanded
