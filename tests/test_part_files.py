"""Part files in each layout, partitions of vertices, networks, and warnings of empty input."""

import numpy as np
import pytest

from support import oracle, rings
from support.commands import expand, halogen, on_mesh, save
from support.mesh_files import (
    edges_of,
    mixed_faces,
    padded,
    refusal,
    write_graph,
    write_netcdf,
    write_parts,
)

RING = [[1, 4], [0, 2], [1, 3], [2, 4], [0, 3]]
PART = [1, 0, 2, 0, 1]
GRAPH = {"kind": "graph", "file": "g", "partition": "p"}
UGRID = {"kind": "ugrid", "file": "m.nc", "partition": "p"}
FACES = mixed_faces()
NODES = 30


def parts_of(expanded, location="cell"):
    return [part for _, part in sorted(rings.owners(expanded, location).items())]


def stderr(folder, **mesh):
    result = halogen("expand", save(folder, on_mesh(**mesh)))
    assert result.exit_code == 0, result.output
    return result.stderr


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("5\n1\n0\n2\n0\n1\n", {}),
        ("1 0\n2 0\n1\n", {}),
        ("1 1\n2 0\n3 2\n4 0\n5 1\n", {}),
        ("# element, rank\r\n5,1\r\n2,0\r\n3,2\r\n1,1\r\n4,0", {}),
        ("5\n0\t1\n1\t0\n2\t2\n3\t0\n4\t1\n", {}),
        ("5 3 2 1 1 2 0 4 0 5 1", {}),
        ("  2\n  1\n  3\n  1\n  2\n", {"partition_base": 1}),
        ("1 2\n2 1\n3 3\n4 1\n5 2\n", {"partition_base": 1, "parts": 3}),
    ],
)
def test_layouts(tmp_path, text, settings):
    write_graph(tmp_path / "g", RING)
    (tmp_path / "p").write_text(text)
    assert parts_of(expand(tmp_path, on_mesh(**GRAPH, **settings))) == PART
    assert not stderr(tmp_path, **GRAPH, **settings)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 0\n2 0\n3 1\n", "has 3 rows, but the mesh has 5 cells"),
        ("5\n0 0\n1 0\n2 1\n3 1\n", "has 4 rows, but the mesh has 5 cells"),
        ("0\n0\n1\n1\n2\n2\n3\n3\n4\n4\n", "has 10 values"),
        ("", "has 0 values"),
        ("1 0\n2 0\n3 1\n2 1\n5 1\n", "p:4:1: error: cell 2 is listed twice"),
        ("1 0\n2 0\n3 1\n4 1\n7 1\n", "p:5:1: error: cell 7 is out of range: 1 to 5"),
        ("2 -1\n1 0\n3 1\n4 1\n5 1\n", "p:1:3: error: part -1"),
        ("1\n1\n2\n2\n2\n", "partition_base: 1"),
    ],
)
def test_mistakes(tmp_path, text, words):
    write_graph(tmp_path / "g", RING)
    (tmp_path / "p").write_text(text)
    message = refusal(tmp_path, **GRAPH)
    assert words in message
    assert "partition_of" not in message


def write_mesh(folder, table, rows, dimension, **attributes):
    mesh = {"cf_role": "mesh_topology", table: "nodes"} | dimension
    variables = {"m": ("", np.int32(0), mesh), "nodes": ("row corner", rows, attributes)}
    write_netcdf(folder / "m.nc", variables)


@pytest.mark.parametrize("halo", [1, 2, 9])
def test_a_partition_of_vertices_grows_by_the_cells_around_them(tmp_path, halo):
    write_mesh(tmp_path, "face_node_connectivity", padded(FACES, -1), {})
    part = [node % 6 // 3 + 2 * (node > 20) for node in range(NODES)]
    write_parts(tmp_path / "p", part)
    assert "add 'partition_of: vertex'" in refusal(tmp_path, **UGRID)
    expanded = expand(tmp_path, on_mesh(**UGRID, partition_of="vertex", halo=halo))
    assert parts_of(expanded, "vertex") == part
    assert parts_of(expanded) == [part[min(face)] for face in FACES]
    edges = edges_of(FACES)
    for number, domain in enumerate(expanded["domains"]):
        held = {"vertex": {node for node in range(NODES) if part[node] == number}}
        for depth in range(1, halo + 1):
            held["cell"] = {k for k, face in enumerate(FACES) if held["vertex"] & set(face)}
            held["vertex"] = {node for cell in held["cell"] for node in FACES[cell]}
            held["edge"] = {edge for cell in held["cell"] for edge in edges[cell]}
            for location, wanted in held.items():
                ids = domain["ids"][location]
                found = [ids[point] for point in domain["owned"][location]]
                for source, target, _ in oracle.transfers(expanded, f"{location}_halo_{depth}"):
                    if target[0] == number:
                        found.append(expanded["domains"][source[0]]["ids"][location][source[1]])
                        assert found[-1] == ids[target[1]]
                assert sorted(found) == sorted(wanted)


def test_metis_parts_vertices(tmp_path):
    write_mesh(tmp_path, "face_node_connectivity", padded(FACES, -1), {})
    expanded = expand(tmp_path, on_mesh(kind="ugrid", file="m.nc", parts=2, partition_of="vertex"))
    assert np.bincount(parts_of(expanded, "vertex")).tolist() == [15, 15]


@pytest.mark.parametrize("dimension", [{"topology_dimension": 1}, {}])
@pytest.mark.parametrize(("start", "axes"), [(0, (0, 1)), (1, (1, 0))])
def test_a_network_is_the_graph_of_its_nodes(tmp_path, dimension, start, axes):
    ends = np.int32([[0, 1], [2, 1], [2, 3], [3, 4], [4, 0], [1, 0], [3, 3]]) + start
    write_mesh(
        tmp_path, "edge_node_connectivity", ends.transpose(axes), dimension, start_index=start
    )
    write_graph(tmp_path / "g", RING)
    write_parts(tmp_path / "p", PART)
    graph = expand(tmp_path, on_mesh(**GRAPH))
    assert expand(tmp_path, on_mesh(**UGRID)) == graph
    assert expand(tmp_path, on_mesh(**UGRID, partition_of="vertex", rings="vertex")) == graph


def test_a_mesh_of_faces_that_has_only_its_edges_is_no_network(tmp_path):
    write_mesh(tmp_path, "edge_node_connectivity", np.int32(RING), {"topology_dimension": 2})
    assert "no connectivity for its faces" in refusal(tmp_path, **UGRID)


@pytest.mark.parametrize("text", ["", "\n# ids\n", None])
def test_an_empty_list_file_gets_a_warning(tmp_path, text):
    path = tmp_path / ("ids.npy" if text is None else "ids.txt")
    np.save(path, []) if text is None else path.write_text(text)
    domains = [{"ids": {"cell": {"file": path.name}}}, {"ids": {"cell": []}}]
    message = stderr(tmp_path, kind="ids", domains=domains)
    assert message.count("warning") == 1
    assert f"warning: {path} holds no numbers" in message


def test_empty_parts_get_a_warning(tmp_path):
    write_graph(tmp_path / "g", RING)
    write_parts(tmp_path / "p", PART)
    assert f"warning: {tmp_path}/p leaves 2 of 5 parts empty" in stderr(tmp_path, **GRAPH, parts=5)


def test_rows_for_a_mesh_of_half_the_size_get_a_warning(tmp_path):
    write_graph(tmp_path / "g", [[]] * 6)
    (tmp_path / "p").write_text("1 0\n2 0\n3 1\n")
    assert "looks like 3 rows" in stderr(tmp_path, **GRAPH)
