"""FESOM2's lists, read as they are and built again by the ring builder."""

from itertools import islice, pairwise, product

import numpy as np
import pytest

from support import oracle, rings
from support.commands import GCC, contents, expand, generate, mpiexec, on_mesh
from support.mesh_files import (
    FESOM_STRIP,
    MESHES,
    needs_real_meshes,
    refusal,
    write_graph,
    write_parts,
)

PI = MESHES / "fesom2" / "pi"
MESH = {"kind": "fesom", "dist": "dist_2"}
PI_MESH = {"kind": "fesom", "dist": str(PI / "dist_8")}
TRACER = {"location": "node", "levels": 47, "order": ["level", "point", "component"]}
FLOW = {
    "location": "triangle",
    "levels": 47,
    "components": 2,
    "order": ["component", "level", "point"],
}
OCEAN = {
    "format": 1,
    "name": "fesom",
    "index_base": 1,
    "fields": {
        "ssh": {"location": "node"},
        "temperature": TRACER,
        "salinity": TRACER,
        "velocity": FLOW,
        "gradient": FLOW,
    },
    "exchanges": {
        "surface": {"fields": {"ssh": "nodes"}},
        "tracers": {"fields": {"temperature": "nodes", "salinity": "nodes"}},
        "momentum": {"fields": {"velocity": "triangles"}},
        "gradients": {"fields": {"gradient": "triangles_wide"}},
    },
}


def write(folder, files):
    (folder / "dist_2").mkdir()
    for name, text in files.items():
        if text is not None:
            (folder / name).write_text(text)


def test_a_strip(tmp_path):
    write(tmp_path, FESOM_STRIP)
    expanded = expand(tmp_path, on_mesh(**MESH), "--coordinates")
    first, second = expanded["domains"]
    assert second["ids"] == {"node": [1, 2, 3, 4, 0], "triangle": [0, 1, 2]}
    assert first["owned"] == {"node": [0], "triangle": [0]}
    assert {name: oracle.transfers(expanded, name) for name in expanded["patterns"]} == {
        "nodes": {((1, 0), (0, 1), 1), ((1, 1), (0, 2), 1), ((0, 0), (1, 4), 1)},
        "triangles": {((1, 1), (0, 1), 1)},
        "triangles_wide": {((1, 1), (0, 1), 1), ((1, 2), (0, 2), 1)},
    }
    assert np.allclose(first["coordinates"]["node"], np.eye(3))
    assert np.allclose(first["coordinates"]["triangle"][0], 3**-0.5)


@pytest.mark.parametrize("nodes", [None, "5\n1 0 0 1\n", "text"])
def test_coordinates_are_optional(tmp_path, nodes):
    write(tmp_path, FESOM_STRIP | {"nod2d.out": nodes})
    assert "coordinates" not in expand(tmp_path, on_mesh(**MESH), "--coordinates")["domains"][0]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("rpart.out", None, None, "dist names a folder such as dist_8"),
        ("rpart.out", "4\n5\n", "", "cut short"),
        ("my_list00001.out", None, None, "cannot read"),
        ("my_list00001.out", " 6 7", "", "cut short: it has 5 of 7 values for the edge ids"),
        ("my_list00001.out", "1\n4", "0\n4", "the rank in this file must be 1"),
        ("my_list00001.out", "1\n4", "1\n3", "the node count, by rpart.out, must be 4"),
        ("my_list00001.out", "2*0", "****", "00001.out:6:1: error: expected an integer"),
        ("com_info00000.out", "2 3\n0 1\n", "2", "cut short"),
        ("com_info00000.out", "2 3\n0 1\n", "2 3\n0 1 7", "should end here"),
        ("com_info00000.out", "3 2 3", "3 2 4", "00000.out:2:11: error: 4 is out of range"),
        ("com_info00000.out", "3 2 3", "3 3 2", "with the id 2, where rank 0 expects 3"),
        ("com_info00000.out", "3 2 3", "2 2", "rank 1 sends 2 nodes to rank 0, which expects 1"),
        ("com_info00000.out", "1 1 1 3 2 3", "0 1", "asymmetric"),
        ("com_info00000.out", "1 1 1 3 2 3", "2 1 1 1 2 3 2 3", "a rank twice"),
    ],
)
def test_broken_folders(tmp_path, name, old, new, cause):
    name = f"dist_2/{name}"
    write(tmp_path, FESOM_STRIP | {name: old and FESOM_STRIP[name].replace(old, new, 1)})
    assert cause in refusal(tmp_path, **MESH)


def typed_out(dist, ranks):
    """The domains and patterns of a partition, read without the generator's help."""
    locations = {"nodes": "node", "triangles": "triangle", "triangles_wide": "triangle"}
    domains, lists = [], {}
    for rank in range(ranks):
        _, own, halo, *rest = map(int, (dist / f"my_list{rank:05}.out").read_text().split())
        size = {"node": own + halo, "triangle": sum(rest[own + halo :][:3])}
        domains.append({"name": f"part{rank}", "size": size})
        numbers = map(int, (dist / f"com_info{rank:05}.out").read_text().split()[1:])
        for pattern, side in product(locations, ("BtoH", "HtoB")):
            peers = list(islice(numbers, next(numbers)))
            starts = list(islice(numbers, len(peers) + 1))
            for peer, (start, end) in zip(peers, pairwise(starts), strict=True):
                source, target = (peer, rank) if side == "BtoH" else (rank, peer)
                ends = {"from": f"part{source}", "to": f"part{target}"}
                link = lists.setdefault(pattern, {}).setdefault((target, source), ends)
                link[side] = list(islice(numbers, end - start))
    patterns = {
        name: {"location": location, "links": [link for _, link in sorted(lists[name].items())]}
        for name, location in locations.items()
    }
    return {"domains": domains, "patterns": patterns}


@needs_real_meshes
def test_pi_gives_the_same_files_as_its_lists_typed_out(tmp_path):
    read = contents(generate(tmp_path, OCEAN | {"mesh": PI_MESH}))
    (tmp_path / "typed").mkdir()
    assert contents(generate(tmp_path / "typed", OCEAN | typed_out(PI / "dist_8", 8))) == read


@needs_real_meshes
def test_pi_passes_its_check(tmp_path, link):
    program = link(GCC, generate(tmp_path, OCEAN | {"mesh": PI_MESH}))
    for transport in ("auto", "mpi"):
        done = mpiexec(3, program, HALOGEN_TRANSPORT=transport)
        assert "fesom_check passed on 3 ranks" in done.stdout


@needs_real_meshes
@pytest.mark.parametrize("ranks", [2, 8])
def test_ring_builder_gives_the_models_node_lists(tmp_path, ranks):
    def numbers(name):
        return list(map(int, (PI / f"dist_{ranks}" / name).read_text().split()))

    rpart = numbers("rpart.out")
    part = np.searchsorted(np.cumsum(rpart[1 : ranks + 1]), rpart[ranks + 1 :])
    triangles = (np.loadtxt(PI / "elem2d.out", int, skiprows=1) - 1).tolist()
    around = [triangles for _, triangles in sorted(rings.cells_of(triangles).items())]
    write_graph(tmp_path / "g", [row - {node} for node, row in enumerate(rings.sharing(around))])
    write_parts(tmp_path / "p", part)
    built = expand(tmp_path, on_mesh(kind="graph", file="g", partition="p"))

    links = built["patterns"]["cell_halo"]["links"]
    for rank, domain in enumerate(built["domains"]):
        _, own, halo, *ids = numbers(f"my_list{rank:05}.out")
        assert domain["ids"]["cell"] == [node - 1 for node in ids[: own + halo]]
        block = [rank]
        for here, there, key in (("to", "from", "BtoH"), ("from", "to", "HtoB")):
            mine = [link for link in links if link[here] == domain["name"]]
            block += [len(mine), *(int(link[there].removeprefix("part")) for link in mine)]
            block += np.cumsum([1, *(len(link[key]) for link in mine)]).tolist()
            block += [point + 1 for link in mine for point in link[key]]
        assert numbers(f"com_info{rank:05}.out")[: len(block)] == block
