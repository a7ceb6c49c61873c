"""Mask tables, settings that a structured mesh refuses, and commands on a mesh with land."""

import json

import pytest
from test_bad_input import MESH, assert_refused

from support.commands import expand, halogen, on_mesh, save

OCEAN = {"kind": "cartesian", "size": [8, 6], "split": [4, 3]}
CUBE = {"kind": "cubed_sphere", "n": 2, "split": [2, 1]}


def with_table(folder, text, mesh=OCEAN):
    (folder / "mask_table").write_bytes(text.encode())
    return on_mesh(**mesh, omit={"file": "mask_table"})


TABLES = {
    "check_mask": "2\n4, 3\n1,2\n4,3\n",
    "MOM6": "2\n4,3\n1,2\n4,3\n",
    "list-directed": "           2\n           4           3\n 1 2\n4 , 3 /\n",
    "comments and blank lines": "2\n4,3\n# 1,1\n\n1,2\n          \n#\n4,3",
    "remarks": "2 blocks\n4, 3 ! layout, as in input.nml\n1,2, lake 7\n4,3 # 2,2\n",
    "Windows": "\N{BYTE ORDER MARK}2\r\n4;3\r\n1\t2\r\n4,3,\r\n",
    "one tile": "2\n4,3,1\n1,2,1\n4,3,1\n",
}


@pytest.mark.parametrize("form", TABLES)
def test_a_mask_table_counts_from_one(tmp_path, form):
    listed = expand(tmp_path, on_mesh(**OCEAN, omit=[[0, 1], [3, 2]]))
    assert expand(tmp_path, with_table(tmp_path, TABLES[form])) == listed


@pytest.mark.parametrize("text", ["0\n", "0\n4,3\n", "0\n1,1\n"])
def test_a_mask_table_may_omit_nothing(tmp_path, text):
    assert len(expand(tmp_path, with_table(tmp_path, text))["domains"]) == 12


def test_a_mask_table_of_tiles_names_the_tile_last(tmp_path):
    listed = expand(tmp_path, on_mesh(**CUBE, omit=[[5, 1, 0], [0, 0, 0]]))
    assert expand(tmp_path, with_table(tmp_path, "2\n2,1,6\n2,1,6\n3*1\n", CUBE)) == listed


def test_a_mask_table_is_a_dependency(tmp_path):
    path = save(tmp_path, with_table(tmp_path, TABLES["MOM6"]))
    assert halogen(path, "-o", tmp_path / "gen", "--depfile", tmp_path / "d").exit_code == 0
    assert str(tmp_path / "mask_table") in (tmp_path / "d").read_text()


@pytest.mark.parametrize(
    ("text", "where", "cause", "mesh"),
    [
        (
            "1\n3,4\n1,1\n",
            "mesh.yaml:1",
            "mask_table is for the layout 3 x 4, but this mesh has 4 x 3",
            OCEAN,
        ),
        ("1\n2,1\n1,1\n", "mesh.yaml:1", "2 x 1 on 1 tile, but this mesh has 2 x 1 on 6", CUBE),
        ("0\n", "mesh.yaml:1", "2 axes, but this has 1", OCEAN | {"size": 8, "split": 4}),
        ("2\n4,3\n1,1\n", "mask_table:1:1", "announces 2 blocks, but lists 1", OCEAN),
        ("0\n4,3\n1,1\n", "mask_table:1:1", "announces 0 blocks, but lists 1", OCEAN),
        ("1\n4,3\n 0,1\n", "mask_table:3:2", "block 0,1 is out of range", OCEAN),
        ("1\n4,3\n3,4\n", "mask_table:3:1", "block 3,4 is out of range", OCEAN),
        ("2\n4,3\n2,2\n2*2\n", "mask_table:4:3", "block 2,2 is listed twice", OCEAN),
        ("2\n4,3\n1\n2\n", "mask_table:3:1", "expected a block as i,j", OCEAN),
        ("1\n4,3\n1,,2\n", "mask_table:3:2", "a number is missing", OCEAN),
        ("1\n4,3\n1.5,2\n", "mask_table:3:1", "expected an integer", OCEAN),
        ("4,3\n1,1\n", "mask_table:1:1", "expected the number of omitted blocks", OCEAN),
        ("1\n12\n1,1\n", "mask_table:2:1", "expected the layout", OCEAN),
        ("1\n", "mask_table:1:1", "cut short", OCEAN),
        ("# nothing\n", "mask_table:1:1", "empty", OCEAN),
    ],
)
def test_mistake_in_a_mask_table(tmp_path, text, where, cause, mesh):
    result = halogen("expand", save(tmp_path, with_table(tmp_path, text, mesh)))
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{tmp_path / where}:") and cause in result.stderr


BOX, SPHERE = "{kind: cartesian, size: [8, 4], ", "{kind: cubed_sphere, n: 4, "
VECTOR = "\nfields: {u: {location: cell, vector: true}}\nexchanges: {e: {fields: {u: ^cell_halo}}}"
MISTAKES = [
    (BOX + "blocks: [[3, 5], ^[2, 3]]}", "along y add up to 5 cells, but the mesh has 4"),
    (BOX + "blocks: [[8, ^0], [4]]}", "length must be at least 1"),
    (BOX + "blocks: ^[3, 5]}", "a list of lengths for each axis"),
    (BOX + "blocks: ^[[8]]}", "has 2 axes"),
    (BOX + "split: 2, blocks: ^[[8], [4]]}", "'blocks' and 'split'"),
    (BOX + "split: [3, 1], block_size: ^[2, 4]}", "3 cells along x, but block_size is 2"),
    ("^{kind: cartesian, size: 1000000000000, block_size: 1}", "domains, and the limit is"),
    ("^" + BOX + "block_size: 10000000}", "points in one domain"),
    (BOX + "split: 2, omit: [^[2, 0]]}", "block [2, 0] is out of range: the layout is 2 x 2"),
    (BOX + "split: 2, omit: [^[0, -1]]}", "count from 0"),
    (BOX + "split: 2, omit: [[1, 0], ^[1, 0]]}", "listed twice"),
    (BOX + "split: 2, omit: [^1, 0]}", "must be [i, j]"),
    (BOX + "omit: ^[[0, 0]]}", "every block is omitted"),
    (BOX + "omit: ^mask_table}", "{file: MASK_TABLE}"),
    (BOX + "omit: {file: ^absent}}", "cannot read"),
    (BOX + "periodic: [true, false], walls: {^east: mirror}}", "the mesh wraps in x"),
    (BOX + "fold: north, walls: {south: mirror, ^north: mirror}}", "it is the fold"),
    (BOX + "fold: poles, walls: {^south: nearest}}", "it is a pole"),
    (BOX + "walls: {^top: mirror}}", "only 2 axes"),
    (BOX + "walls: {^left: mirror}}", "unknown key 'left'"),
    (BOX + "walls: {west: ^miror}}", "did you mean 'mirror'"),
    (BOX + "walls: {west: mirror}}" + VECTOR, "cell_u_halo and cell_v_halo"),
    (BOX + "fold: poles, pivot: ^T}", "the poles have none"),
    (BOX + "fold: poles, periodic: ^false}", "wraps in x, and not in y"),
    ("{kind: cartesian, size: ^[7, 4], fold: poles}", "even number"),
    (SPHERE + "walls: {^west: mirror}}", "a contact all along it"),
    (SPHERE + "omit: [^[0, 0]]}", "must be [tile, i, j]"),
    (SPHERE + "omit: [^[6, 0, 0]]}", "the tiles are 0 to 5"),
    (SPHERE + "blocks: ^[[[4], [4]]]}", "lists for 1 tile, but the mesh has 6"),
    (SPHERE + "blocks: [^[3], [4]]}", "but tile1 has 4"),
]


@pytest.mark.parametrize(("marked", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_mistake(tmp_path, marked, words):
    assert_refused(tmp_path, MESH + marked, words)


def test_an_id_on_land_has_no_owner(tmp_path):
    mesh = {"kind": "cartesian", "size": 5, "block_size": 2, "omit": [[1]]}
    path = save(tmp_path, on_mesh(**mesh, walls={"east": "mirror"}, staggered=True))
    assert halogen("numbering", path, "-o", tmp_path).exit_code == 0
    rows = (tmp_path / "grid.xface.1.txt").read_text().splitlines()[1:]
    assert rows == ["5 1 5", "3 0 -1 1", "4 0 -1 1", "5 1 1 1", "4 0 -1 -1", "-1 0 -1 1"]


def test_land_gets_no_rank(tmp_path):
    """A column of land leaves two seas, and each fits on a node."""
    description = on_mesh(**OCEAN | {"split": [3, 2]}, omit=[[1, 0], [1, 1]])
    description["fields"] = {"h": {"location": "cell"}}
    description["exchanges"] = {"e": {"fields": {"h": "cell_halo"}}}
    path = save(tmp_path, description)
    report = json.loads(halogen("explain", path, "--json").stdout)
    assert [domain["neighbours"] for domain in report["domains"]] == [[2], [3], [0], [1]]
    placed = halogen("place", path, "--ranks", 4, "--per-node", 2, "-o", tmp_path / "map")
    assert placed.exit_code == 0, placed.output
    nodes = [int(rank) // 2 for rank in (tmp_path / "map").read_text().split()]
    assert nodes in ([0, 1, 0, 1], [1, 0, 1, 0])
