"""METIS graphs and partitions."""

import json
import sys

import numpy as np
import pytest

from support import rings
from support.commands import expand, on_mesh, run, save
from support.mesh_files import MESHES, needs_real_meshes, refusal, write_graph, write_parts

# A path 1 - 2 - 3 - 5, and vertex 4 alone.
PLAIN = "5 3\n2\n1 3\n2 5\n\n3\n"
NEIGHBOURS = [[1], [0, 2], [1, 4], [], [2]]
PART = [0, 0, 1, 0, 1]
FILES = {"kind": "graph", "file": "g", "partition": "p"}


def lattice(side):
    steps = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    return [
        [(i + a) * side + j + b for a, b in steps if 0 <= i + a < side and 0 <= j + b < side]
        for i, j in np.ndindex(side, side)
    ]


@pytest.mark.parametrize("halo", [0, 1, 3, 12])
def test_rings_of_a_random_graph_with_empty_parts(tmp_path, halo):
    random = np.random.default_rng(halo)
    joined = np.triu(random.random((90, 90)) < 0.03, 1)
    neighbours = [random.permutation(np.flatnonzero(row)).tolist() for row in joined | joined.T]
    part = random.choice([1, 2, 4, 5], 90).tolist()
    write_graph(tmp_path / "g", neighbours)
    write_parts(tmp_path / "p", part)
    expanded = expand(tmp_path, on_mesh(**FILES, parts=7, halo=halo))
    assert [domain["name"] for domain in expanded["domains"]] == [f"part{k}" for k in range(7)]
    rings.check(expanded, neighbours, part, halo)


SPELLINGS = {
    "comments": "% title\n%\n5 3 % header\n2\n% 7 7\n1 3\n  % indented\n2 5\n\n3\n% end",
    "no last newline": PLAIN[:-1],
    "blank lines around": f"\n\n{PLAIN}\n \n",
    "windows": "\ufeff" + PLAIN.replace("\n", " \r\n").replace(" ", "\t"),
    "fmt 0": PLAIN.replace("5 3", "5 3 000"),
    "edge weights": "5 3 1\n2 9\n1 9 3 4\n2 4 5 1\n\n3 1\n",
    "vertex weights": "5 3 10\n4 2\n0 1 3\n1 2 5\n2\n3 3\n",
    "sizes": "5 3 100\n4 2\n0 1 3\n1 2 5\n2\n3 3\n",
    "all": "5 3 111 2\n1 2 3 2 9\n1 2 3 1 9 3 4\n1 2 3 2 4 5 1\n1 2 3\n1 2 3 3 1\n",
    "loops and repeats": "5 5\n2 2\n1 3 1\n2 3 5\n\n3\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings(tmp_path, text):
    (tmp_path / "g").write_bytes(text.encode())
    write_parts(tmp_path / "p", PART)
    rings.check(expand(tmp_path, on_mesh(**FILES, halo=2)), NEIGHBOURS, PART, 2)


def test_last_vertex_alone_needs_no_newline(tmp_path):
    (tmp_path / "g").write_text("3 1\n2\n1\n")
    write_parts(tmp_path / "p", [0, 1, 1])
    rings.check(expand(tmp_path, on_mesh(**FILES)), [[1], [0], []], [0, 1, 1], 1)


BROKEN = {
    "empty": ("% nothing\n", "g:1:1", "empty"),
    "short header": ("5\n", "g:1:1", "header has 1 number"),
    "no vertices": ("0 0\n", "g:1:1", "0 vertices"),
    "fmt": ("5 3 12\n", "g:1:5", "fmt is 12"),
    "ncon": ("5 3 1 2\n", "g:1:7", "no vertex weights"),
    "cut": (PLAIN[:10], "g:3:4", "cut short: it ends after 2 of its 5"),
    "last line gone": (PLAIN[:-2], "g:4:4", "cut short"),
    "huge": ("999999999999 1\n2\n1\n", "g:3:2", "all its edges, but only 2 of"),
    "long": (PLAIN + "1\n", "g:7:1", "more lines follow"),
    "asymmetric": (PLAIN.replace("1 3", "1"), "g:4:1", "vertex 3 lists 2, but 2 does not list 3"),
    "edge count": (PLAIN.replace("5 3", "5 6"), "g:1:3", "says 6 edges, but the file has 3"),
    "from 0": (PLAIN.replace("1 3", "0 3"), "g:3:1", "count from 1"),
    "too high": (PLAIN.replace("2 5", "2 6"), "g:4:3", "from 1 to 5"),
    "word": (PLAIN.replace("2 5", "2 5.0"), "g:4:3", "found '5.0'"),
    "too long a number": (PLAIN.replace("2 5", "2 " + "5" * 19), "g:4:3", "too large"),
    "no edge weight": ("2 1 1\n2\n1 1\n", "g:2:1", "vertex 1 lacks the weight"),
    "no vertex weight": ("2 0 10\n\n1\n", "g:2:1", "vertex 1 lacks a size or a weight"),
    "negative weight": ("2 1 10\n-1 2\n1 1\n", "g:2:1", "-1 is out of range"),
    "weightless edge": ("2 1 1\n2 0\n1 0\n", "g:2:3", "an edge's weight"),
    "unequal weights": ("2 1 1\n2 4\n1 5\n", "g:2:3", "weight 4, and 5 the other way"),
    "packed": ("BZh91AY", "mesh.yaml:1:", "compressed with bzip2"),
}


@pytest.mark.parametrize(("text", "place", "cause"), BROKEN.values(), ids=BROKEN)
def test_broken_graphs(tmp_path, text, place, cause):
    (tmp_path / "g").write_text(text)
    message = refusal(tmp_path, kind="graph", file="g", parts=1)
    assert message.startswith(f"{tmp_path}/{place}")
    assert cause in message


def test_a_graph_cut_anywhere_says_so(tmp_path):
    write_graph(tmp_path / "whole", lattice(4))
    text = (tmp_path / "whole").read_text().rstrip()
    for length in range(text.index("\n"), len(text)):
        (tmp_path / "g").write_text(text[:length])
        assert "cut short" in refusal(tmp_path, kind="graph", file="g", parts=1)


@pytest.mark.parametrize(
    ("name", "part", "settings", "cause"),
    [
        ("p", PART[:4], {}, "has 4 values, but the mesh has 5 cells"),
        ("p", [*PART, 0], {}, "has 6 values, but the mesh has 5 cells"),
        ("p", [0, 0, -1, 0, 1], {}, "p:3:1: error: part -1 is out of range"),
        ("p", [0, 0, 1, 2, 1], {"parts": 2}, "p:4:1: error: part 2 is out of range"),
        ("g.part.2", [1, 1, 2, 1, 2], {}, "seem to count from 1"),
        ("p", PART, {"partition": "absent"}, "cannot read"),
    ],
)
def test_broken_partitions(tmp_path, name, part, settings, cause):
    (tmp_path / "g").write_text(PLAIN)
    write_parts(tmp_path / name, part)
    assert cause in refusal(tmp_path, **(FILES | {"partition": name} | settings))


def test_a_split_is_needed(tmp_path):
    assert "lacks the key 'partition' or 'parts'" in refusal(tmp_path, kind="graph", file="g")


def test_the_name_of_a_part_file_counts_its_empty_parts(tmp_path):
    (tmp_path / "g").write_text(PLAIN)
    write_parts(tmp_path / "g.part.4", PART)
    expanded = expand(tmp_path, on_mesh(kind="graph", file="g", partition="g.part.4"))
    assert [domain["size"]["cell"] for domain in expanded["domains"]] == [4, 3, 0, 0]


def metis_parts(folder, parts):
    expanded = expand(folder, on_mesh(kind="graph", file="g", parts=parts))
    assert len(expanded["domains"]) == parts
    return np.array([part for _, part in sorted(rings.owners(expanded, "cell").items())])


@pytest.mark.parametrize("parts", [1, 4, 9, 300, 1000])
def test_metis_balances_and_repeats(tmp_path, parts):
    write_graph(tmp_path / "g", lattice(30))
    part = metis_parts(tmp_path, parts)
    assert np.bincount(part).max() <= 1.05 * 900 / parts + 1
    if parts < 10:
        cut = sum(part[a] != part[b] for a, row in enumerate(lattice(30)) for b in row) / 2
        assert cut <= 1.4 * 60 * (parts**0.5 - 1)
        assert (part == metis_parts(tmp_path, parts)).all()


@pytest.mark.parametrize(
    ("fmt", "leading"), [("011", "{w}"), ("111", "50 {w}"), ("011 2", "{w} {w}00")]
)
def test_metis_heeds_weights(tmp_path, fmt, leading):
    """A ring whose first 10 vertices weigh as much as the other 50, with two cheap cuts."""
    cheap = [{9, 10}, {59, 0}]
    lines = [f"60 60 {fmt}"]
    for v in range(60):
        edges = [f"{u + 1} {1 if {u, v} in cheap else 9}" for u in ((v - 1) % 60, (v + 1) % 60)]
        lines.append(" ".join([leading.format(w=5 if v < 10 else 1), *edges]))
    (tmp_path / "g").write_text("\n".join(lines))
    part = metis_parts(tmp_path, 2)
    assert (part == part[0]).tolist() == [True] * 10 + [False] * 50


def test_metis_keeps_out_of_the_json(tmp_path):
    """With one heavy vertex it leaves parts empty, and prints a complaint."""
    (tmp_path / "g").write_text("6 5 10\n900 2\n1 1 3\n1 2 4\n1 3 5\n1 4 6\n1 5\n")
    description = save(tmp_path, on_mesh(kind="graph", file="g", parts=5))
    printed = run(sys.executable, "-m", "halogen_hpc", "expand", description).stdout
    assert len(json.loads(printed)["domains"]) == 5


def test_missing_metis_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymetis", None)
    (tmp_path / "g").write_text(PLAIN)
    assert "pip install pymetis" in refusal(tmp_path, kind="graph", file="g", parts=2)


@needs_real_meshes
@pytest.mark.parametrize(
    ("name", "leading", "split"),
    [
        ("metis/4elt.graph", 0, {"parts": 3}),
        ("metis/test.mgraph", 2, {"parts": 12}),
        ("mpas/graph_64x64/graph.info", 0, {"partition": "graph.info.part.8"}),
    ],
)
def test_real_graphs(tmp_path, name, leading, split):
    path = MESHES / name
    lines = [line for line in path.read_text().splitlines() if not line.startswith("%")]
    neighbours = [[int(word) - 1 for word in line.split()[leading:]] for line in lines[1:]]
    if "partition" in split:
        split = {"partition": str(path.with_name(split["partition"]))}
    expanded = expand(tmp_path, on_mesh(kind="graph", file=str(path), halo=3, **split))
    part = rings.owners(expanded, "cell")
    if "partition" in split:
        part = np.loadtxt(split["partition"], int).tolist()
    rings.check(expanded, neighbours, part, 3)
