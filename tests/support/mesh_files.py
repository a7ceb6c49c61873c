"""Small mesh files, and what halogen says of broken ones."""

import os
import re
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from support.commands import halogen, on_mesh, save

MESHES = Path(os.environ.get("HALOGEN_TEST_MESHES") or os.devnull).resolve()
needs_real_meshes = pytest.mark.skipif(
    not MESHES.is_dir(), reason="HALOGEN_TEST_MESHES names no folder; see docs/testing.md"
)

# The triangles 1-2-3, 2-3-4 and 3-4-5. Rank 0 owns node 1, and rank 1 the others. Rank 1's files
# are as a Cray compiler writes them.
FESOM_STRIP = {
    "dist_2/rpart.out": "2\n1 4\n1\n2\n3\n4\n5\n",
    "dist_2/my_list00000.out": "0\n1\n2\n1 2 3\n1\n1\n1\n1 2 3\n2\n1\n1 2 3\n",
    "dist_2/my_list00001.out": "1\n4\n1\n2, 3, 4, 5, 1\n3\n2*0\n1, 2, 3\n7, 0\n1 2 3 4 5 6 7\n",
    "dist_2/com_info00000.out": "0\n1 1 1 3 2 3\n1 1 1 2 1\n1 1 1 2 2\n0 1\n1 1 1 3 2 3\n0 1\n",
    "dist_2/com_info00001.out": "1\n1 0 1 2 5\n1 0 1 3 1 2\n0 2*1 0 1 2*2\n0 2*1 0 1 3 2 3\n",
    "nod2d.out": "5\n1 0 0 1\n2 9D1 0 1\n3 0 90.0 1\n4 180 0 1\n5 270 0 1\n",
    "elem2d.out": "3\n1 2 3\n2 3 4\n3 4 5\n",
}


def refusal(folder, **mesh):
    """The message, which must start with a place."""
    result = halogen(save(folder, on_mesh(**mesh)), "-o", folder / "gen")
    assert result.exit_code == 2, result.output
    assert re.match(r".+:\d+:\d+: error: ", result.stderr)
    assert not (folder / "gen").exists()
    return result.stderr


def write_graph(path, neighbours):
    lines = [" ".join(str(other + 1) for other in row) for row in neighbours]
    edges = sum(map(len, neighbours)) // 2
    path.write_text("\n".join([f"{len(neighbours)} {edges}", *lines, ""]))


def write_parts(path, part):
    path.write_text("".join(f"{number}\n" for number in part))


def write_netcdf(path, variables, form="NETCDF4", **attributes):
    """Each variable is (dimensions, values, attributes)."""
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.setncatts(attributes)
        for name, (dimensions, values, own) in variables.items():
            values, own = np.asarray(values), dict(own)
            for dimension, length in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, None if dimension == "Time" else length)
            fill = own.pop("_FillValue", None)
            variable = file.createVariable(name, values.dtype, dimensions.split(), fill_value=fill)
            variable.set_auto_maskandscale(False)
            variable.setncatts(own)
            variable[...] = values


def padded(rows, pad, start=0, dtype=np.int32):
    """`pad` is a value, or a function of the row."""
    width = max(map(len, rows)) + 1
    rows = [[item + start for item in row] for row in rows]
    return np.array(
        [row + [pad(row) if callable(pad) else pad] * (width - len(row)) for row in rows], dtype
    )


def mixed_faces(columns=5, rows=4):
    """Squares and triangles in a shuffled order, with a hole. Node j * (columns + 1) + i is at
    (i, j)."""
    faces = []
    for j, i in np.ndindex(rows, columns):
        a = j * (columns + 1) + i
        b, c, d = a + 1, a + columns + 2, a + columns + 1
        if (i, j) != (2, 1):
            faces += [[a, b, c, d]] if (i + j) % 3 else [[a, b, c], [c, d, a]]
    return [faces[k] for k in np.random.default_rng(0).permutation(len(faces))]


def sides(face):
    return [tuple(sorted(pair)) for pair in zip(face, face[1:] + face[:1], strict=True)]


def edges_of(faces, ends=None):
    """The edges of each face, numbered as `ends` has them, or else in ascending order."""
    ends = ends or sorted({side for face in faces for side in sides(face)})
    number = {tuple(sorted(pair)): k for k, pair in enumerate(ends)}
    return [[number[side] for side in sides(face)] for face in faces]


def strings(dimension, texts, pad=b"\0"):
    rows = [np.frombuffer(text.encode().ljust(80, pad), "S1") for text in texts]
    return f"{dimension} string", np.array(rows), {}


def write_mosaic(path, tiles, contacts, pad=b"\0", form="NETCDF3_CLASSIC"):
    variables = {
        "gridtiles": strings("ntiles", tiles, pad),
        "gridfiles": strings("ntiles", [f"{tile}.nc" for tile in tiles], pad),
    }
    if contacts:
        variables["contacts"] = strings("n", [f"m:{a}::m:{b}" for a, b, _ in contacts], pad)
        variables["contact_index"] = strings("n", [index for *_, index in contacts], pad)
    write_netcdf(path, variables, form)
