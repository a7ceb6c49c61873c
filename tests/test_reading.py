"""The ways to write one description all mean the same."""

import numpy as np
import pytest

from support.commands import contents, expand, generate, halogen, save
from support.random_descriptions import random_description

TEMPLATE = """\
format: 1
name: ocean
index_base: {base}
domains:
  - name: no
    size: {{edge: 40}}
    shape: {{edge: [4, 3]}}
    element_offsets: {{edge: [0, 12, 23]}}
  - {{size: {{edge: 40}}}}
patterns:
  halo:
    location: edge
    links:
      - {{from: no, to: 1, HtoB: {points}, BtoH: {{start: {base}, count: {count}}}}}
"""


def read_points(folder, points, count, base=0):
    expanded = expand(folder, TEMPLATE.format(points=points, count=count, base=base))
    (link,) = expanded["patterns"]["halo"]["links"]
    assert (link["from"], link["to"], link["BtoH"]) == ("no", "domain1", list(range(count)))
    return link["HtoB"]


@pytest.mark.parametrize(
    ("points", "base", "expected"),
    [
        ("[]", 0, []),
        ("[3, +1, 2]", 1, [2, 0, 1]),
        ("{start: 2, count: 3, step: 4}", 0, [2, 6, 10]),
        ("[9, {start: 5, count: 3, step: -2}, {start: 7, count: 0}, 8]", 1, [8, 4, 2, 0, 7]),
        ("[[1, 0], [3, 2], 5]", 0, [1, 11, 5]),
        ("[[2, 1], [4, 3], 6]", 1, [1, 11, 5]),
        ("[[1, 1, 0], [1, 1, 1], [1, 1, 2]]", 0, [5, 17, 28]),
        ("[[2, 2, 1], [2, 2, 3]]", 1, [5, 28]),
    ],
)
def test_point_lists(tmp_path, points, base, expected):
    assert read_points(tmp_path, points, len(expected), base) == expected


@pytest.mark.parametrize(
    "content",
    [
        b"3 1 12",
        b"3\n1\n12\n",
        b"\xef\xbb\xbf# from the model\r\n3,\r\n+1,\r\n\r\n12 ! the last\r\n",
        "3\t1\t12".encode("utf-16"),
        b"003;001;012",
    ],
)
def test_text_files(tmp_path, content):
    (tmp_path / "points.txt").write_bytes(content)
    assert read_points(tmp_path, "[7, {file: points.txt, columns: 1}]", 4, base=1) == [6, 2, 0, 11]


@pytest.mark.parametrize("dtype", ["<i8", ">i4", "u1"])
def test_npy_files(tmp_path, dtype):
    (tmp_path / "lists").mkdir()
    np.save(tmp_path / "lists" / "flat.npy", np.array([3, 1], dtype))
    np.save(tmp_path / "pairs.npy", np.asfortranarray(np.array([[2, 1], [4, 3]], dtype)))
    points = "[{file: lists/flat.npy}, {file: pairs.npy}]"
    assert read_points(tmp_path, points, 4, base=1) == [2, 0, 1, 11]


def test_two_columns_of_text_must_say_what_they_are(tmp_path):
    (tmp_path / "points.txt").write_text("1 0\n3 2\n")
    assert read_points(tmp_path, "{file: points.txt, columns: 2}", 2) == [1, 11]
    assert read_points(tmp_path, "{file: points.txt, columns: 1}", 4) == [1, 0, 3, 2]
    path = save(tmp_path, TEMPLATE.format(points="{file: points.txt}", count=4, base=0))
    for content in ("1 0\n3 2\n", "1 0", "1 0\n1 1 0"):
        (tmp_path / "points.txt").write_text(content)
        assert "if a line is one point" in halogen("expand", path).stderr


def test_anchors_and_merge_keys(tmp_path):
    text = TEMPLATE.format(points="[1]", count=1, base=0) + (
        "fields:\n"
        "  u: &wind {location: edge, levels: 3, vector: True}\n"
        "  v: *wind\n"
        "  w: {levels: 4, <<: *wind}\n"
    )
    fields = expand(tmp_path, text)["fields"]
    assert fields["u"] == fields["v"] == fields["w"] | {"levels": 3}
    assert (fields["w"]["levels"], fields["w"]["vector"]) == (4, True)


def on_built_in(location, pattern, **mesh):
    fields = {"u": {"location": location, "vector": True}}
    exchanges = {"halo": {"fields": {"u": pattern}, "adjoint": True}}
    return {"format": 1, "name": "grid", "mesh": mesh, "fields": fields, "exchanges": exchanges}


@pytest.mark.parametrize(
    "description",
    [
        random_description(np.random.default_rng(5), 5, reductions=True)[0],
        on_built_in("cell", "cell_halo_1", kind="cartesian", size=[7, 5], split=2, halo=2),
        on_built_in("edge", "e1", kind="icosahedral", nbp=4),
    ],
    ids=["explicit", "cartesian", "icosahedral"],
)
def test_expanded_form_is_input_that_generates_the_same(tmp_path, description):
    original = contents(generate(tmp_path, description))
    expanded = expand(tmp_path, description, "--coordinates")
    assert "mesh" not in expanded
    assert expanded["index_base"] == 0
    assert contents(generate(tmp_path, expanded)) == original
    assert expand(tmp_path, expanded, "--coordinates") == expanded
