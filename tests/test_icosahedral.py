"""The icosahedral mesh, from its documented layout and from geometry."""

from collections import Counter, defaultdict

import numpy as np
import pytest

from support import driver, oracle
from support.commands import GCC, expand, generate, on_mesh

NEIGHBOURS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
CELLS_AT = {
    "cell": [[]],
    "edge": [[(1, 0)], [(-1, 1)], [(0, -1)]],
    "vertex": [[(0, 1), (-1, 1)], [(0, -1), (1, -1)]],
}
MESHES = [(2, [1, 1], 0), (3, [2, 2], 0), (6, [1, 1], 2), (8, [3, 2], 1), (5, [4, 1], 0)]


class Tile:
    def __init__(self, domain, padding):
        self.ids, self.owned = domain["ids"], domain["owned"]
        self.orientation = domain["orientation"]["edge"]
        self.coordinates = {key: np.array(rows) for key, rows in domain["coordinates"].items()}
        self.iim, self.jjm = domain["shape"]["cell"]
        last_i, last_j = self.iim - 2 - padding, self.jjm - 2 - padding
        self.proper = {(i, j) for i in range(1, last_i + 1) for j in range(1, last_j + 1)}
        self.held = {(i + a, j + b) for i, j in self.proper for a, b in NEIGHBOURS}

    def cell(self, slot):
        return self.ids["cell"][slot[0] + self.iim * slot[1]]

    def centre(self, slot):
        return self.coordinates["cell"][slot[0] + self.iim * slot[1]]

    def points(self, location):
        """Each point with the slots of the cells that meet there."""
        blocks = CELLS_AT[location]
        for point, (block, j, i) in enumerate(np.ndindex(len(blocks), self.jjm, self.iim)):
            yield point, [(i, j), *((i + a, j + b) for a, b in blocks[block])]

    def real_points(self, location):
        return ((p, slots) for p, slots in self.points(location) if self.ids[location][p] >= 0)


@pytest.fixture(scope="module", params=MESHES, ids=str)
def grid(request, tmp_path_factory):
    nbp, split, padding = request.param
    mesh = on_mesh(kind="icosahedral", nbp=nbp, split=split, padding=padding)
    expanded = expand(tmp_path_factory.mktemp("grid"), mesh, "--coordinates")
    assert len(expanded["domains"]) == 10 * split[0] * split[1]
    return nbp - 1, expanded, [Tile(domain, padding) for domain in expanded["domains"]]


def test_each_id_has_one_owner(grid):
    n, _, tiles = grid
    for location, count in (("cell", 10 * n * n + 2), ("edge", 30 * n * n), ("vertex", 20 * n * n)):
        owned = [tile.ids[location][point] for tile in tiles for point in tile.owned[location]]
        assert sorted(owned) == list(range(count))


@pytest.mark.parametrize("location", CELLS_AT)
def test_an_id_stands_for_one_set_of_cells(grid, location):
    meanings = defaultdict(set)
    for tile in grid[2]:
        assert len(tile.ids[location]) == len(CELLS_AT[location]) * tile.iim * tile.jjm
        for point, slots in tile.points(location):
            cells = frozenset(map(tile.cell, slots)) if tile.held.issuperset(slots) else ()
            assert (tile.ids[location][point] >= 0) == (len(cells) == len(slots))
            if len(cells) == len(slots):
                meanings[tile.ids[location][point]].add(cells)
    assert all(len(sets) == 1 for sets in meanings.values())
    assert len(set.union(*meanings.values())) == len(meanings)


def test_neighbour_slots_hold_the_nearest_cells_anticlockwise(grid):
    n, _, tiles = grid
    centres = np.zeros((10 * n * n + 2, 3))
    for tile in tiles:
        for slot in tile.proper:
            centres[tile.cell(slot)] = tile.centre(slot)
    degrees = {}
    for tile in tiles:
        for i, j in tile.proper:
            here = tile.centre((i, j))
            around = [tile.cell((i + a, j + b)) for a, b in NEIGHBOURS]
            degree = degrees[tile.cell((i, j))] = len(set(around))
            assert set(around) == set(np.argsort(-centres @ here)[1 : 1 + degree])
            turns = np.cross(centres[around], centres[np.roll(around, -1)]) @ here
            assert (turns > 1e-9).sum() == degree
    assert Counter(degrees.values()) == +Counter({5: 12, 6: 10 * n * n - 10})


@pytest.mark.parametrize(
    ("pattern", "location", "region"),
    [
        ("i0", "cell", "proper"),
        ("e0", "edge", "proper"),
        ("i1", "cell", "held"),
        ("e1", "edge", "held"),
        ("z1", "vertex", "held"),
    ],
)
def test_patterns_fill_what_they_promise_from_the_owner(grid, pattern, location, region):
    _, expanded, tiles = grid
    owners = {t.ids[location][p]: (d, p) for d, t in enumerate(tiles) for p in t.owned[location]}
    assert oracle.transfers(expanded, pattern) == {
        (owners[t.ids[location][p]], (d, p), t.orientation[p] if location == "edge" else 1)
        for d, t in enumerate(tiles)
        for p, slots in t.real_points(location)
        if getattr(t, region).issuperset(slots) and p not in t.owned[location]
    }


def test_ids_follow_the_documented_formulas_for_any_split(tmp_path):
    n = 4
    domains = expand(tmp_path, on_mesh(kind="icosahedral", nbp=n + 1, split=2), "--coordinates")
    for number, domain in enumerate(domains["domains"]):
        rhombus, tile_j, tile_i = np.unravel_index(number, (10, 2, 2))
        ids = {key: np.reshape(values, (-1, 5, 5)) for key, values in domain["ids"].items()}
        for b, a in np.ndindex(2, 2):
            unit = rhombus * n * n + (2 * tile_j + b) * n + 2 * tile_i + a
            j, i = b + 1, a + 1
            assert ids["cell"][0, j, i + 1] == unit
            edges = ids["edge"][[0, 1, 2], [j, j, j + 1], [i, i + 1, i + 1]]
            assert edges.tolist() == [3 * unit, 3 * unit + 1, 3 * unit + 2]
            vertices = ids["vertex"][[0, 1], [j, j + 1], [i + 1, i]]
            assert vertices.tolist() == [2 * unit, 2 * unit + 1]


def normal_wind(tile):
    """From the tile's own cell centres alone, with each normal pointing out of its cell."""
    values = np.full((len(tile.ids["edge"]), 1, 1), 99.0)
    for point, (inside, outside) in tile.real_points("edge"):
        x, y, z = tile.centre(inside) + tile.centre(outside)
        wind = np.array([np.sin(y) + z + 0.3, x * z - 0.7, np.cos(x + y)])
        normal = tile.centre(outside) - tile.centre(inside)
        values[point] = wind @ normal / np.linalg.norm(normal)
    return values


def test_exchanged_wind_equals_each_tiles_own(grid, tmp_path, link):
    _, expanded, tiles = grid
    description = expanded | {
        "fields": {"u": {"location": "edge", "vector": True}},
        "exchanges": {"wind": {"fields": {"u": "e1"}}},
    }
    winds = [normal_wind(tile) for tile in tiles]
    owned = [np.full_like(wind, 99.0) for wind in winds]
    for tile, wind, array in zip(tiles, winds, owned, strict=True):
        array[tile.owned["edge"]] = wind[tile.owned["edge"]]
    program = link(GCC, generate(tmp_path, description), driver.SOURCE)
    outputs = driver.drive(
        program, description, {("wind", "u"): owned}, 2, np.random.default_rng(0)
    )
    assert any(-1 in tile.orientation for tile in tiles)
    for found, wind in zip(outputs["wind", "u"], winds, strict=True):
        np.testing.assert_allclose(found, wind, rtol=0, atol=1e-12)
