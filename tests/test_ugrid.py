"""UGRID meshes."""

import netCDF4
import numpy as np
import pytest

from support import rings
from support.commands import expand, on_mesh
from support.mesh_files import (
    MESHES,
    edges_of,
    mixed_faces,
    needs_real_meshes,
    padded,
    refusal,
    sides,
    write_netcdf,
)

FACES = mixed_faces()
ENDS = [side[::-1] for side in dict.fromkeys(side for face in FACES for side in sides(face))]
Y, X = np.divmod(np.arange(31.0), 6)  # the last node is in no face
MESH = {"kind": "ugrid", "file": "m.nc", "parts": 4, "halo": 2}


def variables(table=None, dimensions="face corner", mesh=(), **attributes):
    topology = {
        "cf_role": "mesh_topology",
        "topology_dimension": 2,
        "node_coordinates": "x y",
        "face_node_connectivity": "corners",
        "edge_node_connectivity": "ends",  # absent, unless a test adds it
    }
    return {
        "grid": ("", np.int32(0), topology | dict(mesh)),
        "corners": (dimensions, padded(FACES, -1) if table is None else table, attributes),
        "x": ("node", X, {}),
        "y": ("node", Y, {}),
    }


def expanded_from(folder, contents, **settings):
    write_netcdf(folder / "m.nc", contents)
    return expand(folder, on_mesh(**(MESH | settings)), "--coordinates")


SPELLINGS = {
    "declared fill": variables(padded(FACES, 999), _FillValue=999),
    "missing value": variables(padded(FACES, 999), missing_value=np.int32(999)),
    "undeclared fill": variables(),
    "from 1": variables(padded(FACES, 0, 1), start_index=1),
    "start as text": variables(padded(FACES, -999, 1), start_index="1", _FillValue=-999),
    "unsigned": variables(padded(FACES, 2**32 - 1, dtype=np.uint32)),
    "unsigned byte": variables(padded(FACES, 255, dtype=np.uint8), _FillValue=255),
    "unsigned 64": variables(padded(FACES, 2**63, dtype=np.uint64), _FillValue=2**63),
    "least int64": variables(padded(FACES, -(2**63), 1, np.int64), start_index=1),
    "reals": variables(padded(FACES, np.nan, dtype=np.float64)),
    "last node again": variables(padded(FACES, lambda face: face[-1])),
    "first node again": variables(padded(FACES, lambda face: face[0])),
    "transposed": variables(padded(FACES, -1).T, "corner face", {"face_dimension": "face"}),
    "transposed silently": variables(padded(FACES, -1).T, "corner face"),
    "no coordinates": variables(mesh={"node_coordinates": "lon lat"}),
    "beside a network": {"net": ("", np.int32(0), {"cf_role": "mesh_topology"})} | variables(),
}


@pytest.mark.parametrize("contents", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings(tmp_path, contents):
    rings.check_polygons(expanded_from(tmp_path, contents), edges_of(FACES), FACES, 2)


@pytest.mark.parametrize("by", ["edge", "vertex"])
@pytest.mark.parametrize("transposed", [False, True])
def test_the_file_numbers_the_edges(tmp_path, transposed, by):
    ends = np.int32(ENDS) + 1
    table = ("two edge", ends.T) if transposed else ("edge two", ends)
    contents = variables() | {"ends": (*table, {"start_index": 1})}
    expanded = expanded_from(tmp_path, contents, rings=by)
    rings.check_polygons(expanded, edges_of(FACES, ENDS), FACES, 2, by)


def test_a_periodic_mesh_two_faces_wide(tmp_path):
    faces = [[0, 1, 3, 2], [1, 0, 2, 3], [2, 3, 1, 0], [3, 2, 0, 1]]
    ends = [[0, 1], [1, 0], [2, 3], [3, 2], [0, 2], [1, 3], [2, 0], [3, 1]]
    edges = [[0, 5, 2, 4], [1, 4, 3, 5], [2, 7, 0, 6], [3, 6, 1, 7]]
    contents = variables(np.int32(faces), mesh={"face_edge_connectivity": "sides"})
    contents["ends"] = ("edge two", np.int32(ends), {})
    write_netcdf(tmp_path / "m.nc", contents)
    assert "two edges between the same nodes" in refusal(tmp_path, **MESH)
    contents["sides"] = ("face corner", np.int32(edges), {})
    rings.check_polygons(expanded_from(tmp_path, contents), edges, faces, 2)


def test_one_of_several_meshes(tmp_path):
    contents = variables()
    contents["coarse"] = ("", np.int32(0), contents["grid"][2] | {"face_node_connectivity": "few"})
    contents["few"] = ("part corner", padded(FACES, -1)[:9], {})
    expanded = expanded_from(tmp_path, contents, topology="coarse")
    rings.check_polygons(expanded, edges_of(FACES[:9]), FACES[:9], 2)
    assert "several meshes: grid, coarse" in refusal(tmp_path, **MESH)
    assert "did you mean 'coarse'" in refusal(tmp_path, **MESH, topology="course")


def test_coordinates_in_a_plane(tmp_path):
    domain = expanded_from(tmp_path, variables())["domains"][1]
    nodes = np.column_stack([X, Y, 0 * X])
    corners = {"vertex": range(31), "cell": FACES, "edge": sorted(map(sorted, ENDS))}
    for location, ids in domain["ids"].items():
        means = [nodes[np.atleast_1d(corners[location][k])].mean(axis=0) for k in ids]
        assert np.allclose(domain["coordinates"][location], means)


@pytest.mark.parametrize(("units", "scale"), [("degrees", 10), ("radians", np.pi / 18)])
def test_coordinates_on_the_sphere(tmp_path, units, scale):
    contents = variables(mesh={"node_coordinates": "y x"}) | {
        "x": ("node", X * scale, {"standard_name": "longitude", "units": units}),
        "y": ("node", Y * scale, {"standard_name": "latitude", "units": units}),
    }
    domain = expanded_from(tmp_path, contents)["domains"][1]
    x, y, z = np.transpose(domain["coordinates"]["vertex"])
    assert np.allclose(np.degrees(np.arctan2(y, x)), 10 * X[domain["ids"]["vertex"]])
    assert np.allclose(np.degrees(np.arcsin(z)), 10 * Y[domain["ids"]["vertex"]])
    assert np.allclose(np.linalg.norm(domain["coordinates"]["cell"], axis=1), 1)


BROKEN = {
    "no mesh": (variables(mesh={"cf_role": "other"}), "no variable has cf_role"),
    "absent table": (variables(mesh={"face_node_connectivity": "gone"}), "absent variable gone"),
    "volumes": (variables(mesh={"topology_dimension": 3}), "mesh of volumes"),
    "unwritten": (variables(np.full((4, 3), -1, np.int32)), "only fill values"),
    "start": (variables(start_index=2), "must be 0 or 1"),
    "wrong start": (variables(start_index=1), "holds 0, which is out of range"),
    "no such node": (variables(np.int32([[0, 1, 31]])), "face 0 holds 31"),
    "two nodes": (variables(np.int32([[0, 1, -1]]), _FillValue=-1), "face 0 only 2"),
    "fraction": (variables(np.float64([[0, 1, 2.5]])), "2.5, which is not an index"),
    "one dimension": (variables(np.int32([0, 1, 2]), "face"), "must have 2 dimensions"),
    "edge missing": (variables() | {"ends": ("edge two", np.int32(ENDS[1:]), {})}, "has no edge"),
}


@pytest.mark.parametrize(("contents", "cause"), BROKEN.values(), ids=BROKEN)
def test_broken_meshes(tmp_path, contents, cause):
    write_netcdf(tmp_path / "m.nc", contents)
    assert cause in refusal(tmp_path, **MESH)


@needs_real_meshes
@pytest.mark.parametrize(
    ("name", "corners", "ends", "euler"),
    [
        ("21_triangle_example.nc", "mesh_face_nodes", "mesh_edge_nodes", 0),
        ("mesh_C12.nc", "dynamics_face_nodes", "dynamics_edge_nodes", 2),
        ("outCSne30.ug", "Mesh2_face_nodes", None, 2),
        ("ov_RLL10deg_CSne4.ug", "Mesh2_face_nodes", None, 2),
        ("fesom.mesh.diag.nc", "face_nodes", "edge_nodes", -7),
    ],
)
def test_real_meshes(tmp_path, name, corners, ends, euler):
    path = MESHES / "ugrid" / name
    with netCDF4.Dataset(path) as file:

        def rows(variable):
            table = file[variable][:] - file[variable].start_index
            table = table.T if "fesom" in name else table
            return [[n for n in dict.fromkeys(row) if n is not None] for row in table.tolist()]

        faces = rows(corners)
        edges = edges_of(faces, ends and rows(ends))
    expanded = expand(tmp_path, on_mesh(kind="ugrid", file=str(path), parts=5, halo=2))
    rings.check_polygons(expanded, edges, faces, 2)
    cells, edges, vertices = (len(rings.owners(expanded, at)) for at in ("cell", "edge", "vertex"))
    assert cells - edges + vertices == euler


@needs_real_meshes
def test_real_file_with_no_connectivity(tmp_path):
    path = MESHES / "ugrid" / "theta_nodal_xios.nc"
    assert "Mesh0 has no connectivity" in refusal(tmp_path, kind="ugrid", file=str(path), parts=2)
