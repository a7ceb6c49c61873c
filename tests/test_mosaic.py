"""FMS mosaics, against the built-in surfaces that they describe."""

import re

import numpy as np
import pytest

from support.commands import expand, on_mesh
from support.mesh_files import MESHES, needs_real_meshes, refusal, write_mosaic, write_netcdf

FOLDED = [("a", "a", "16:16,1:8::1:1,1:8"), ("a", "a", "1:8,8:8::16:9,8:8")]


def assert_same_mesh(folder, mosaic, built_in, **common):
    one = expand(folder, on_mesh(kind="mosaic", **mosaic, **common))
    other = expand(folder, on_mesh(**built_in, **common))
    names = {a["name"]: b["name"] for a, b in zip(one["domains"], other["domains"], strict=True)}
    assert [domain | {"name": names[domain["name"]]} for domain in one["domains"]] == other[
        "domains"
    ]
    for link in (link for pattern in one["patterns"].values() for link in pattern["links"]):
        link.update({end: names.get(link[end], link[end]) for end in ("from", "to")})
    assert one["patterns"] == other["patterns"]


@pytest.mark.parametrize(("pad", "form"), [(b"\0", "NETCDF3_CLASSIC"), (b" ", "NETCDF4")])
@pytest.mark.parametrize("both_ends", [False, True])
def test_a_folded_tile(tmp_path, pad, form, both_ends):
    mirrored = [(b, a, "::".join(index.split("::")[::-1])) for a, b, index in FOLDED]
    write_mosaic(tmp_path / "m.nc", ["a"], FOLDED + mirrored * both_ends, pad, form)
    fold = {"kind": "cartesian", "size": [8, 4], "fold": "north"}
    assert_same_mesh(tmp_path, {"file": "m.nc"}, fold, split=[3, 2], halo=2)


def test_tiles_of_different_sizes_with_a_partial_contact(tmp_path):
    write_mosaic(tmp_path / "m.nc", ["a", "b"], [("a", "b", "4:4,3:6::4:1,1:1")])
    mesh = on_mesh(kind="mosaic", file="m.nc", size=[[2, 3], [2, 1]], staggered=False)
    first, second = (domain["ids"]["cell"] for domain in expand(tmp_path, mesh)["domains"])
    assert np.reshape(first, (5, 4))[1:4, 3].tolist() == [-1, 7, 6]
    assert np.reshape(second, (3, 4))[0, 1:3].tolist() == [5, 3]


def test_grid_files_give_the_size_and_the_coordinates(tmp_path):
    write_mosaic(tmp_path / "m.nc", ["a"], [])
    east, north = np.meshgrid(np.linspace(0, 180, 5), np.linspace(-30, 30, 3))
    write_netcdf(tmp_path / "a.nc", {"x": ("j i", east, {}), "y": ("j i", north, {})})
    mesh = on_mesh(kind="mosaic", file="m.nc", halo=0)
    (domain,) = expand(tmp_path, mesh, "--coordinates")["domains"]
    half = np.sqrt(0.5)
    np.testing.assert_allclose(
        domain["coordinates"]["cell"], [[half, half, 0], [-half, half, 0]], atol=1e-12
    )
    assert "has [2, 1]" in refusal(tmp_path, kind="mosaic", file="m.nc", size=[4, 2])


@pytest.mark.parametrize(
    ("contacts", "cause"),
    [
        ([], "the size of a is unknown"),
        ([("a", "c", "16:16,1:8::1:1,1:8")], "names the tile 'c'"),
        ([("a", "a", "16:16,1:8")], "is not of the form"),
        ([("a", "a", "16:16,1:8::1:1,1:16")], "joins 8 supergrid cells to 16"),
        ([("a", "a", "1:16,1:8::1:16,1:8")], "an area and not a line"),
        ([("a", "a", "16:16,1:7::1:1,1:7")], "in the middle of a cell"),
        ([*FOLDED, ("a", "a", "4:4,1:8::1:1,1:8")], "is not on a side"),
        ([*FOLDED, ("a", "a", "16:16,1:8::1:8,1:1")], "overlap on the east side"),
    ],
)
def test_broken_mosaics(tmp_path, contacts, cause):
    write_mosaic(tmp_path / "m.nc", ["a"], contacts)
    assert cause in refusal(tmp_path, kind="mosaic", file="m.nc")


@needs_real_meshes
def test_fv3s_mosaic_is_the_cubed_sphere(tmp_path):
    data = (MESHES / "fms" / "C48_mosaic.cdl").read_text().partition("data:")[2]
    listed = {
        name: re.findall('"(.*?)"', rows) for name, rows in re.findall(r"(\w+) =([^;]*)", data)
    }
    ends = [re.findall(r":(\w+)", contact)[::2] for contact in listed["contacts"]]
    contacts = [(*pair, index) for pair, index in zip(ends, listed["contact_index"], strict=True)]
    write_mosaic(tmp_path / "m.nc", listed["gridtiles"], contacts)
    cube = {"kind": "cubed_sphere", "n": 48}
    assert_same_mesh(tmp_path, {"file": "m.nc"}, cube, split=[2, 1], halo=2)


@needs_real_meshes
def test_real_mosaics(tmp_path):
    fold = {"kind": "cartesian", "size": [360, 200], "fold": "north"}
    file = str(MESHES / "fms" / "CM2.1_mosaic.nc")
    assert_same_mesh(tmp_path, {"file": file}, fold, split=[2, 2], staggered=False)
    file = str(MESHES / "fms" / "latlon_mosaic.nc")
    box = {"kind": "cartesian"}
    assert_same_mesh(tmp_path, {"file": file}, box, size=[6, 4], split=2, staggered=True)
