"""`halogen place`, and the map that HALOGEN_MAP names."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from support import ROOT
from support.builds import UNOPTIMISED
from support.commands import expand, generate, halogen, mpiexec, on_mesh, save


def grid(side, **field):
    mesh = on_mesh(kind="cartesian", size=[4 * side] * 2, split=[side] * 2, periodic=True)
    fields = {"h": {"location": "cell", **field}}
    return mesh | {"fields": fields, "exchanges": {"step": {"fields": {"h": "cell_halo"}}}}


def joined(sizes, links):
    """`links` has two domains, and how many points the first sends."""
    listed = [
        {"from": one, "to": other, "HtoB": [0] * count, "BtoH": list(range(start, start + count))}
        for place, (one, other, count) in enumerate(links)
        for start in [1 + sum(c for _, to, c in links[:place] if to == other)]
    ]
    return {
        "format": 1,
        "name": "grid",
        "domains": [{"size": {"cell": size}} for size in sizes],
        "patterns": {"cell_halo": {"location": "cell", "links": listed}},
        "updates": {},
    }


def place(folder, description, ranks, per_node, *options):
    """The map, and the bytes before and after."""
    settings = ["--ranks", ranks, "--per-node", per_node, *options]
    result = halogen("place", save(folder, description), *settings, "-o", folder / "map")
    assert result.exit_code == 0, result.output
    figures = [int(text.replace(",", "")) for text in re.findall(r": ([\d,]+)", result.stdout)]
    return [int(word) for word in (folder / "map").read_text().split()], *figures


def crossing(description, rank_of, per_node):
    links = description["patterns"]["cell_halo"]["links"]
    number = {domain.get("name", i): i for i, domain in enumerate(description["domains"])}
    node = [rank // per_node for rank in rank_of]
    apart = (
        k
        for k in links
        if node[number.get(k["from"], k["from"])] != node[number.get(k["to"], k["to"])]
    )
    return 8 * sum(len(link["HtoB"]) for link in apart)


def default_map(domains, ranks):
    return [r for r, part in enumerate(np.array_split(range(domains), ranks)) for _ in part]


def test_a_large_grid_is_cut_into_blocks(tmp_path):
    rank_of, before, after = place(tmp_path, grid(64), 4096, 128)
    assert sorted(rank_of) == list(range(4096))
    assert before == 32 * 2 * 64 * (4 + 2) * 8  # two rows of domains on each node
    assert before >= 2.5 * after


@pytest.mark.parametrize(
    ("ranks", "per_node"), [(36, 9), (12, 4), (10, 3), (50, 8), (7, 1), (5, 8)]
)
def test_ranks_keep_their_share_and_the_figures_are_the_maps(tmp_path, ranks, per_node):
    rng = np.random.default_rng(ranks)
    order = rng.permutation(36).tolist()
    ring = [(order[i], order[(i + k) % 36], 3 - abs(k)) for i in range(36) for k in (-2, -1, 1, 2)]
    description = joined([9] * 36, ring)
    rank_of, before, after = place(tmp_path, description, ranks, per_node)
    assert Counter(rank_of) == Counter(default_map(36, ranks))
    assert before == crossing(description, default_map(36, ranks), per_node)
    assert after == crossing(description, rank_of, per_node) <= before / 2


def test_explain_shows_the_figure_before(tmp_path):
    description, extent = grid(6, levels="nlev"), "--extent=nlev=7"
    rank_of, before, after = place(tmp_path, description, 36, 9, extent)
    assert after == 7 * crossing(expand(tmp_path, description), rank_of, 9) < before
    asked = ["explain", save(tmp_path, description), "--per-node", 9, extent]
    assert json.loads(halogen(*asked, "--json").stdout)["bytes_between_nodes"] == before
    assert f"{before:,} bytes pass between nodes of 9 ranks" in halogen(*asked).stdout


def test_the_default_stays_unless_another_map_is_better(tmp_path):
    line = [(i, i + 1, 1) for i in range(7)]
    assert place(tmp_path, joined([2] * 8, line), 8, 4) == (list(range(8)), 8, 8)


def test_no_rank_gets_more_points_than_the_fullest_had(tmp_path):
    """Only a map that joins the two large domains would cut nothing."""
    links = [(0, 2, 5), (1, 3, 5)]
    assert place(tmp_path, joined([90, 9, 90, 9], links), 2, 1) == ([0, 0, 1, 1], 80, 80)
    assert place(tmp_path, joined([9] * 4, links), 2, 1)[1:] == (80, 0)


def test_a_file_that_is_no_map_is_kept(tmp_path):
    path = save(tmp_path, grid(2))
    result = halogen("place", path, "--per-node", 2, "-o", path)
    assert result.exit_code == 2
    assert "is not a map" in result.stderr
    assert json.loads(path.read_text()) == grid(2)


@pytest.fixture(scope="module")
def programs(tmp_path_factory, link):
    gen = generate(tmp_path_factory.mktemp("mapped"), grid(2))
    printer = link(UNOPTIMISED, gen, ROOT / "tests/c/print_domains.c").rename(gen.parent / "print")
    return printer, link(UNOPTIMISED, gen)


@pytest.mark.parametrize("text", ["1\n0\n0\n1\n", "1\r\n0\r\n\r\n0 1"])
def test_the_variable_replaces_only_the_default_map(programs, tmp_path, text):
    (tmp_path / "map").write_text(text, newline="")
    printer, check = programs
    settings = {"HALOGEN_MAP": str(tmp_path / "map")}
    assert mpiexec(2, printer, **settings).stdout.splitlines() == ["1 2", "0 2"]
    assert "passed on 2 ranks" in mpiexec(2, check, **settings).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0 0", "has ranks for 3 domains, but the mesh grid has 4"),
        ("1 0 0 1 1", "has ranks for 5 domains"),
        ("1 0 2 1", "gives domain 2 '2', but the communicator has the ranks 0 to 1"),
        ("1,0,0,1", "gives domain 0 '1,0,0,1'"),
        (None, "No such file"),
    ],
)
def test_a_bad_map_is_refused(programs, tmp_path, text, cause):
    if text:
        (tmp_path / "map").write_text(text)
    assert cause in mpiexec(2, programs[0], HALOGEN_MAP=str(tmp_path / "map"), expect=1).stderr
