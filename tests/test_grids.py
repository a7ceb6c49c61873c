"""Blocks, land, walls, folds and padding, against formulas on global indices."""

from itertools import product

import numpy as np
import pytest

from halogen_hpc.read import read_description
from support import driver, grid_rules
from support.builds import UNOPTIMISED
from support.commands import expand, generate, on_mesh, save
from support.grid_rules import Grid, random_land, random_lengths, random_mesh
from support.mesh_files import write_mosaic


def topology_of(folder, **mesh):
    return read_description(save(folder, on_mesh(**mesh))).topology


def transfers_of(pattern):
    found = [
        ((link.source, htob), (link.target, btoh), 1 if link.sign is None else int(link.sign[k]))
        for link in pattern.links
        for k, (htob, btoh) in enumerate(zip(link.htob.tolist(), link.btoh.tolist(), strict=True))
    ]
    assert len(set(found)) == len(found)
    return set(found)


def unreached_of(pattern):
    assert all((np.diff(points) > 0).all() for points in pattern.unreached.values())
    return {(d, point) for d, points in pattern.unreached.items() for point in points.tolist()}


def assert_follows_the_rules(topology, mesh, locations=None):
    grid, size = Grid(mesh), mesh["size"]
    mirrors = "mirror" in mesh["walls"].values()
    numberings = [topology.numbering(domain) for domain in range(len(grid.blocks))]
    first_ids = {}
    for location in locations or grid.staggers:
        stagger, points = grid.staggers[location], list(grid.points(location))
        shapes = [list(domain.shape[location]) for domain in topology.domains]
        assert shapes == [grid.shape(stagger, block) for block in grid.blocks]
        for name, pattern in topology.patterns.items():
            if pattern.location != location:
                continue
            words = name.split("_")
            component = "uvw".index(words[1]) if words[1] != "halo" else None
            depth = int(words[-1]) if words[-1] != "halo" else None
            assert (pattern.rule.component, pattern.rule.depth) == (component, depth)
            assert bool(pattern.vector_advice) == (mirrors and component is None)
            signing, depth = component if mirrors else 0, np.inf if depth is None else depth
            assert transfers_of(pattern) == grid_rules.transfers(points, signing, depth), name
            assert unreached_of(pattern) == grid_rules.unreached(points, depth), name

        # Faces are counted on from one direction to the next, and so are edges.
        whole, first = np.add(size, stagger), first_ids.get(sum(stagger), 0)
        first_ids[sum(stagger)] = first + whole.prod()
        ids = [np.full(np.prod(shape), -1) for shape in shapes]
        orientation = [np.ones(np.prod(shape)) for shape in shapes]
        normal = stagger.index(1) if sum(stagger) == 1 else None if mirrors else 0
        for point in (point for point in points if point.home):
            domain, at = point.at
            ids[domain][at] = first + np.ravel_multi_index(point.home, whole, order="F")
            orientation[domain][at] = 1 if normal is None else point.signs[normal]
        found = [numbering[location] for numbering in numberings]
        for one, wanted, signs in zip(found, ids, orientation, strict=True):
            assert one.ids.tolist() == wanted.tolist(), location
            assert (signs == (1 if one.orientation is None else one.orientation)).all(), location
        owned = [(domain, point) for domain, one in enumerate(found) for point in one.owned]
        assert owned == [point.at for point in points if point.source == point.at]


@pytest.mark.parametrize(
    ("axes", "fold", "count"),
    [(1, None, 30), (2, None, 10), (2, "F", 6), (2, "T", 6), (2, "poles", 6), (3, None, 3)],
)
def test_random_meshes_follow_the_rules(tmp_path, axes, fold, count):
    for seed in range(count):
        mesh = random_mesh(np.random.default_rng(seed), axes, fold)
        print(mesh)
        topology = topology_of(tmp_path, **mesh)
        grid, frame = Grid(mesh), topology.frame
        names = ["block_" + "_".join(map(str, block)) for block in grid.blocks]
        assert [domain.name for domain in topology.domains] == names
        assert list(map(list, frame.counts)) == list(map(grid.counts, grid.blocks))
        firsts = [[at[k] for at, k in zip(grid.starts, b, strict=True)] for b in grid.blocks]
        assert list(map(list, frame.firsts)) == firsts
        assert_follows_the_rules(topology, mesh)


BASIN = {"kind": "cartesian", "omit": [], "walls": {}, "corners": True, "symmetric": True}
BASIN |= {"periodic": [False, False], "staggered": True}
WRAPS = {"periodic": [True, False]}
CASES = {
    "walls that meet at a corner": {"size": [3, 2], "blocks": [[1, 2], [2]], "halo": [2, 2]}
    | {"walls": {"west": "mirror", "south": "mirror", "north": "nearest"}},
    "a fold beside land": {"size": [8, 3], "blocks": [[1, 2, 5], [2, 1]], "halo": [3, 3]}
    | {"omit": [[1, 1]], "fold": "north", "pivot": "T", **WRAPS},
    "a row of land at a pole": {"size": [4, 3], "blocks": [[3, 1], [1, 1, 1]], "halo": [1, 2]}
    | {"omit": [[0, 0], [1, 0]], "fold": "poles", "symmetric": False, **WRAPS},
    "a halo that passes the fold and the wall many times": {"size": [2, 1], "halo": [1, 20]}
    | {"blocks": [[1, 1], [1]], "fold": "north", "walls": {"south": "mirror"}, **WRAPS},
}


@pytest.mark.parametrize("case", CASES)
def test_awkward_meshes_follow_the_rules(tmp_path, case):
    assert_follows_the_rules(topology_of(tmp_path, **BASIN | CASES[case]), BASIN | CASES[case])


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_a_mesh_of_cells_alone_follows_the_rules(tmp_path, axes):
    for seed in range(100, 106):
        mesh = random_mesh(np.random.default_rng(seed), axes) | {"symmetric": True}
        plain = {key: value for key, value in mesh.items() if key not in ("staggered", "symmetric")}
        topology = topology_of(tmp_path, **plain)
        assert topology.locations == ("cell",)
        for_vectors = {f"cell_{letter}_halo" for letter in "uvw"} & topology.patterns.keys()
        assert len(for_vectors) == axes * bool(mesh["walls"])
        assert_follows_the_rules(topology, mesh, ["cell"])


def test_the_rules_in_figures(tmp_path):
    def halo(location, **mesh):
        numbering = topology_of(tmp_path, kind="cartesian", **mesh).numbering(0)[location]
        return (numbering.ids * numbering.orientation).tolist()

    walled = {"size": [3], "halo": 2, "walls": {"west": "mirror", "east": "nearest"}}
    assert halo("xface", **walled, staggered=True) == [-2, -1, 0, 1, 2, 3, 3, 3]
    poles = halo("cell", size=[4, 2], halo=[0, 1], fold="poles")
    assert poles == [-2, -3, 0, -1, 0, 1, 2, 3, 4, 5, 6, 7, -6, -7, -4, -5]


def test_block_size_alone_cuts_as_cice_does(tmp_path):
    mesh = {"kind": "cartesian", "size": [7, 4], "block_size": [3, 2], "periodic": True}
    alone = expand(tmp_path, on_mesh(**mesh))
    assert alone == expand(tmp_path, on_mesh(**mesh, blocks=[[3, 3, 1], [2, 2]]))
    assert {tuple(domain["shape"]["cell"]) for domain in alone["domains"]} == {(5, 4)}
    assert alone["domains"][2]["ids"]["cell"][5:10] == [5, 6, 0, -1, -1]
    padded = topology_of(tmp_path, **mesh | {"block_size": 5}, split=2)
    assert padded.frame.counts == ((4, 2), (3, 2)) * 2


def one_tile(folder, mesh):
    """The same mesh as a mosaic, whose places are found in another way."""
    nx, ny = (2 * cells for cells in mesh["size"])
    lines = [f"{nx}:{nx},1:{ny}::1:1,1:{ny}", f"1:{nx},{ny}:{ny}::1:{nx},1:1"]
    joined = [line for line, wraps in zip(lines, mesh["periodic"], strict=True) if wraps]
    joined += [f"1:{nx // 2},{ny}:{ny}::{nx}:{nx // 2 + 1},{ny}:{ny}"] * ("fold" in mesh)
    write_mosaic(folder / "m.nc", ["a"], [("a", "a", line) for line in joined])
    kept = {key: mesh[key] for key in mesh.keys() - {"periodic", "fold", "pivot"}}
    return kept | {"kind": "mosaic", "file": "m.nc"}


@pytest.mark.parametrize("fold", [None, "F"])
def test_a_mosaic_of_one_tile_follows_the_rules(tmp_path, fold):
    for seed in range(4):
        mesh = random_mesh(np.random.default_rng(seed), 2, fold)
        print(mesh)
        assert_follows_the_rules(topology_of(tmp_path, **one_tile(tmp_path, mesh)), mesh)


def test_only_blocks_with_the_same_surroundings_share_their_links(tmp_path):
    mesh = BASIN | {"size": [26, 7], "halo": [1, 1], "omit": [[4, 1]]}
    mesh["blocks"] = [[3, 2, 2, 2, 2, 2, 2, 1, 2, 2, 6], [3, 1, 3]]
    assert_follows_the_rules(topology_of(tmp_path, **one_tile(tmp_path, mesh)), mesh)


def test_a_mosaic_has_walls_where_it_has_no_contact(tmp_path):
    """Tile b lies east of the first two of a's three rows, so that they make an L."""
    write_mosaic(tmp_path / "m.nc", ["a", "b"], [("a", "b", "4:4,1:4::1:1,1:4")])
    walls = {"east": "mirror", "north": "nearest"}
    mesh = {"kind": "mosaic", "file": "m.nc", "size": [[2, 3], [2, 2]], "walls": walls}
    topology = topology_of(tmp_path, **mesh)
    a, b = (topology.numbering(tile)["cell"].ids.reshape(-1, 4) for tile in range(2))
    assert a[:, 3].tolist() == [-1, 6, 8, 5, 5]
    assert b[3].tolist() == [5, 8, 9, 9]  # the first is a cell of a, and not a copy of b's own
    signs = {to: sign for _, to, sign in transfers_of(topology.patterns["cell_u_halo"])}
    assert [signs[0, 4 * row + 3] for row in range(1, 5)] == [1, 1, -1, -1]


def by_ids(topology, *patterns):
    """The transfers, with names for domains and ids for points."""
    found = set()
    numberings = [topology.numbering(domain) for domain in range(len(topology.domains))]
    chosen = (topology.patterns[name] for name in patterns)
    for pattern, link in ((one, link) for one in chosen for link in one.links):
        read = pattern.partner_location if link.swap else pattern.location
        source, target = numberings[link.source][read], numberings[link.target][pattern.location]
        assert np.isin(link.htob, source.owned).all()
        assert source.ids[link.htob].tolist() == target.ids[link.btoh].tolist()
        names = [topology.domains[end].name for end in (link.source, link.target)]
        signs = np.broadcast_to(1 if link.sign is None else link.sign, len(link.btoh)).tolist()
        found |= {
            (*names, pattern.name, *row)
            for row in zip(target.ids[link.btoh].tolist(), signs, strict=True)
        }
    return found


@pytest.mark.parametrize("symmetric", [False, True])
def test_blocks_land_and_padding_on_a_cubed_sphere(tmp_path, symmetric):
    rng = np.random.default_rng(int(symmetric))
    blocks = [[random_lengths(rng, 4) for _ in "xy"] for _ in range(2)] + [[[4], [4]]] * 4
    every = [
        (tile, i, j)
        for tile, (along_x, along_y) in enumerate(blocks)
        for j, i in product(range(len(along_y)), range(len(along_x)))
    ]
    omit = [*random_land(rng, every[1:]), list(every[0])]
    mesh = {"kind": "cubed_sphere", "n": 4, "halo": 2, "blocks": blocks, "symmetric": symmetric}
    full, sea = topology_of(tmp_path, **mesh), topology_of(tmp_path, **mesh, omit=omit)
    padded = topology_of(tmp_path, **mesh, omit=omit, block_size=[5, 4])
    kept = [k for k, block in enumerate(every) if list(block) not in omit]
    names = [domain.name for domain in sea.domains]
    assert names == ["tile{}_{}_{}".format(every[k][0] + 1, *every[k][1:]) for k in kept]
    assert {domain.shape["cell"] for domain in padded.domains} == {(9, 8)}
    patterns = ("cell_halo", "xface_v_halo")
    wanted = {row for row in by_ids(full, *patterns) if row[0] in names and row[1] in names}
    assert by_ids(padded, *patterns) == wanted
    lost = unreached_of(full.patterns["cell_halo"])
    assert len(lost) >= 6 * 4 * 2 * 2  # beyond the cube's corners
    lost |= {to for at, to, _ in transfers_of(full.patterns["cell_halo"]) if at[0] not in kept}
    wanted = {(kept.index(domain), point) for domain, point in lost if domain in kept}
    assert unreached_of(sea.patterns["cell_halo"]) == wanted


RUNS = {
    "walls and padding": (
        CASES["walls that meet at a corner"] | {"block_size": [3, 2]},
        ["cell_halo", "xface_u_halo", "corner_v_halo"],
    ),
    "poles and land": (
        CASES["a row of land at a pole"] | {"omit": [[1, 0]]},
        ["cell_halo", "yface_v_halo"],
    ),
    "three axes": (
        {"size": [2, 3, 2], "blocks": [[1, 1], [3], [1, 1]], "halo": [1, 1, 2], "omit": [[1, 0, 1]]}
        | {"periodic": [True, False, False], "walls": {"top": "mirror", "south": "nearest"}},
        ["zface_w_halo", "xedge_u_halo"],
    ),
}


@pytest.mark.parametrize("case", RUNS)
def test_generated_code_follows_the_rules_and_has_an_adjoint(tmp_path, link, case):
    mesh, patterns = BASIN | RUNS[case][0], {f"f{k}": p for k, p in enumerate(RUNS[case][1])}
    fields = {
        field: {"location": name.split("_")[0], "vector": name != "cell_halo"}
        for field, name in patterns.items()
    }
    description = on_mesh(**mesh) | {"fields": fields}
    description["exchanges"] = {"e": {"fields": patterns, "adjoint": True}}
    program = link(UNOPTIMISED, generate(tmp_path, description, "--unroll", "none"), driver.SOURCE)
    expanded, rng = expand(tmp_path, description), np.random.default_rng(0)
    inputs = {
        key: [rng.integers(1, 99, array.shape).astype(float) for array in arrays]
        for key, arrays in driver.random_inputs(rng, expanded, {}).items()
    }
    outputs = driver.drive(program, expanded, inputs, 2, rng)
    for field, name in patterns.items():
        location, letter, *_ = name.split("_")
        component = "uvw".index(letter) if letter != "halo" else None
        before = inputs["e", field]
        after = [array.copy() for array in before]
        for source, to, sign in grid_rules.transfers(Grid(mesh).points(location), component):
            after[to[0]][to[1]] = sign * before[source[0]][source[1]]
        np.testing.assert_array_equal(np.concatenate(outputs["e", field]), np.concatenate(after))
        x, hx, y, hy = (
            np.concatenate(arrays[exchange, field]).ravel()
            for exchange in ("e", "e_adjoint")
            for arrays in (inputs, outputs)
        )
        assert hx @ y == x @ hy
