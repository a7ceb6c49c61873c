"""MPAS meshes, and the netCDF files that hold them."""

import sys

import netCDF4
import numpy as np
import pytest

from support import rings
from support.commands import GCC, expand, generate, mpiexec, on_mesh
from support.mesh_files import (
    MESHES,
    edges_of,
    mixed_faces,
    needs_real_meshes,
    padded,
    refusal,
    write_netcdf,
    write_parts,
)

FACES = mixed_faces()
EDGES = edges_of(FACES)
MESH = {"kind": "mpas", "file": "m.nc", "parts": 4}


def variables(pad=0, outside=0):
    """A point lists its highest cell first, or first the outside if it lies on a boundary."""
    on_edge, on_vertex = (
        [sorted(cells, reverse=True) for _, cells in sorted(rings.cells_of(points).items())]
        for points in (EDGES, FACES)
    )
    across = [
        [next(iter(set(on_edge[edge]) - {cell}), outside - 1) for edge in edges]
        for cell, edges in enumerate(EDGES)
    ]
    pairs = [[outside - 1, *cells][-2:] for cells in on_edge]
    return {
        "nEdgesOnCell": ("nCells", np.int32(list(map(len, FACES))), {}),
        "edgesOnCell": ("nCells maxEdges", padded(EDGES, pad, 1), {}),
        "verticesOnCell": ("nCells maxEdges", padded(FACES, pad, 1), {}),
        "cellsOnCell": ("nCells maxEdges", padded(across, pad, 1), {}),
        "cellsOnEdge": ("nEdges TWO", np.int32(pairs) + 1, {}),
        "cellsOnVertex": ("nVertices vertexDegree", padded(on_vertex, outside, 1), {}),
    }


def check(expanded, halo, by="edge"):
    ruling = {
        name: {point: max(cells) for point, cells in rings.cells_of(points).items()}
        for name, points in (("edge", EDGES), ("vertex", FACES))
    }
    rings.check_polygons(expanded, EDGES, FACES, halo, by, ruling)


@pytest.mark.parametrize("by", ["edge", "vertex"])
@pytest.mark.parametrize("halo", [0, 1, 3])
def test_rings(tmp_path, by, halo):
    write_netcdf(tmp_path / "m.nc", variables())
    check(expand(tmp_path, on_mesh(**MESH, halo=halo, rings=by)), halo, by)


@pytest.mark.parametrize("halo", [0, 1, 3])
def test_ring_order_id_numbers_as_mpas_does(tmp_path, halo):
    write_netcdf(tmp_path / "m.nc", variables())
    default = expand(tmp_path, on_mesh(**MESH, halo=halo))
    expanded = expand(tmp_path, on_mesh(**MESH, halo=halo, ring_order="id"))
    part, neighbours = rings.owners(default, "cell"), rings.sharing(EDGES)
    alone = [[cell] for cell in range(len(FACES))]
    for location, points in (("cell", alone), ("edge", EDGES), ("vertex", FACES)):
        ruling = {point: max(cells) for point, cells in rings.cells_of(points).items()}
        assert rings.owners(expanded, location) == rings.owners(default, location)
        assert [domain["ids"][location] for domain in expanded["domains"]] == [
            rings.as_in_mpas(neighbours, part, number, halo, points, ruling) for number in range(4)
        ]
    for name in default["patterns"]:
        assert rings.by_id(expanded, name) == rings.by_id(default, name)


def test_ring_order_id_on_a_partition_of_vertices(tmp_path):
    write_netcdf(tmp_path / "m.nc", variables())
    mesh = MESH | {"partition_of": "vertex"}
    default = expand(tmp_path, on_mesh(**mesh))
    expanded = expand(tmp_path, on_mesh(**mesh, ring_order="id"))
    assert expanded["domains"] != default["domains"]
    for found, plain in zip(expanded["domains"], default["domains"], strict=True):
        for location, ids in plain["ids"].items():
            owned = len(plain["owned"][location])
            assert found["ids"][location] == ids[:owned] + sorted(ids[owned:])
    assert "unknown ring order" in refusal(tmp_path, **mesh, ring_order="mpas")


@pytest.mark.parametrize(
    ("pad", "outside"), [(lambda row: row[-1], 0), (1, len(FACES) + 1), (-(2**31) + 1, -1)]
)
def test_padding_and_boundaries(tmp_path, pad, outside):
    write_netcdf(tmp_path / "m.nc", variables(pad, outside))
    check(expand(tmp_path, on_mesh(**MESH)), 1)


def test_a_mesh_that_xarray_has_joined_along_time(tmp_path):
    joined = {
        name: (f"Time {dimensions}", np.float64([values, values]), {})
        for name, (dimensions, values, _) in variables().items()
    }
    write_netcdf(tmp_path / "m.nc", joined)
    check(expand(tmp_path, on_mesh(**MESH)), 1)


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        ("nEdgesOnCell", 2, 0, "cell 3 has no connectivity"),
        ("nEdgesOnCell", 2, 9, "nEdgesOnCell is 9 for cell 3"),
        ("edgesOnCell", (2, 1), 0, "edgesOnCell of cell 3 holds 0"),
        ("verticesOnCell", (2, 1), 31, "nVertices is 30"),
        ("cellsOnCell", (2, 1), 99, "cellsOnCell of cell 3 holds 99"),
        ("cellsOnCell", 2, 0, "lists 3, but 3 does not list"),
        ("edgesOnCell", 2, 1, "no edge in common"),
        ("edgesOnCell", None, None, "incomplete: it lacks edgesOnCell"),
    ],
)
def test_broken_meshes(tmp_path, name, place, value, cause):
    broken = variables()
    if place is None:
        del broken[name]
    else:
        broken[name][1][place] = value
    write_netcdf(tmp_path / "m.nc", broken)
    assert cause in refusal(tmp_path, **MESH)


@pytest.mark.parametrize(
    "form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
@pytest.mark.parametrize("records", [0, 3])
def test_a_file_cut_short(tmp_path, form, records):
    path = tmp_path / "m.nc"
    state = {name: ("Time nCells", np.ones((records, len(FACES))), {"units": "m"}) for name in "hk"}
    write_netcdf(path, variables() | state, form, title="odd")
    check(expand(tmp_path, on_mesh(**MESH)), 1)
    whole = path.read_bytes()
    for length in (10, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        assert "cut short" in refusal(tmp_path, **MESH)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"5 3\n", "not a netCDF file"),
        (b"netcdf m {", "ncgen"),
        (None, "cannot"),
    ],
)
def test_not_netcdf(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "m.nc").write_bytes(data)
    assert cause in refusal(tmp_path, **MESH)


def test_missing_netcdf_gives_the_command(tmp_path, monkeypatch):
    write_netcdf(tmp_path / "m.nc", variables())
    monkeypatch.setitem(sys.modules, "netCDF4", None)
    assert "pip install netCDF4" in refusal(tmp_path, **MESH)


def test_exchanges_run_with_an_empty_part(tmp_path, link):
    write_netcdf(tmp_path / "m.nc", variables())
    write_parts(tmp_path / "p", [(0, 1, 3)[min(face) // 8] for face in FACES])
    description = on_mesh(**MESH, partition="p", halo=2) | {
        "fields": {
            "h": {"location": "cell", "levels": 3},
            "u": {"location": "edge", "vector": True},
            "z": {"location": "vertex", "type": "int32"},
        },
        "exchanges": {
            "step": {"fields": {"h": "cell_halo", "u": "edge_halo_1", "z": "vertex_halo"}},
        },
    }
    assert "passed on 2 ranks" in mpiexec(2, link(GCC, generate(tmp_path, description))).stdout


@needs_real_meshes
@pytest.mark.parametrize(
    "name", ["mesh.QU.1920km.151026.nc", "doubly_periodic_16km_64x64km_planar.160120.nc"]
)
def test_real_meshes(tmp_path, name):
    path = MESHES / "mpas" / name
    mesh = on_mesh(kind="mpas", file=str(path), parts=8, halo=3)
    expanded = expand(tmp_path, mesh, "--coordinates")
    with netCDF4.Dataset(path) as file:
        neighbours, edges, vertices = (
            [
                (row[:n] - 1).tolist()
                for row, n in zip(file[key][:], file["nEdgesOnCell"][:], strict=True)
            ]
            for key in ("cellsOnCell", "edgesOnCell", "verticesOnCell")
        )
        borders = {
            name: (points, dict(enumerate((file[f"cellsOn{name.title()}"][:, 0] - 1).tolist())))
            for name, points in (("edge", edges), ("vertex", vertices))
        }
        rings.check(expanded, neighbours, rings.owners(expanded, "cell"), 3, borders)
        domain = expanded["domains"][5]
        for location, ids in domain["ids"].items():
            xyz = np.column_stack([file[axis + location.title()][:] for axis in "xyz"])
            assert np.allclose(domain["coordinates"][location], xyz[ids])
