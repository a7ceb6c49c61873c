"""`halogen explain`: its figures against the runtime and against arithmetic, and its pictures."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from halogen_hpc.explain import svg
from support import ROOT
from support.commands import GCC, expand, generate, halogen, mpiexec, on_mesh, save
from support.random_descriptions import random_description

SVG = "{http://www.w3.org/2000/svg}"


def with_field(pattern, mesh, **field):
    fields = {"u": {"location": "cell", **field}}
    return on_mesh(**mesh) | {"fields": fields, "exchanges": {"step": {"fields": {"u": pattern}}}}


def box(size, split, **field):
    return with_field("cell_halo", {"kind": "cartesian", "size": size, "split": split}, **field)


def explain(folder, description, *options):
    result = halogen("explain", save(folder, description), *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in options else result.stdout


def plot(folder, description, *options):
    explain(folder, description, "--plot", folder / "out.svg", *options)
    return ElementTree.parse(folder / "out.svg").getroot()


def dots(picture):
    """How many there are of each colour."""
    counts = Counter()
    for path in picture.iter(f"{SVG}path"):
        counts[path.get("stroke")] += path.get("d").count("m")
    return counts


def words(picture):
    return " ".join(text.text or "" for text in picture.iter(f"{SVG}text"))


@pytest.mark.parametrize("reductions", [False, True])
def test_messages_are_those_that_the_runtime_sets_up(tmp_path, link, reductions):
    description, extents = random_description(np.random.default_rng(7), 3, reductions)
    assert len(description["domains"]) == 7
    settings = [f"{name}={value}" for name, value in extents.items()]
    gen = generate(tmp_path, description, "--unroll", "none")
    printed = mpiexec(3, link(GCC, gen, ROOT / "tests/c/message_spy.c"), *settings).stdout
    options = [f"--extent={setting}" for setting in settings]
    report = explain(tmp_path, description, "--json", "--ranks", 3, *options)
    explained = [
        f"{exchange['name']} {one['sender']} {one['receiver']} {one['bytes']}"
        for exchange in report["exchanges"]
        for one in exchange["messages"]
    ]
    assert len(explained) > 6
    assert sorted(explained) == sorted(printed.splitlines())


def test_figures_of_a_line_of_three_blocks(tmp_path):
    description = box([10, 20], [3, 1], levels="nlev", type="float32")
    report = explain(tmp_path, description, "--json", "--ranks", 2, "--extent", "nlev=2")
    assert [(d["rank"], d["owned"]["cell"], d["neighbours"]) for d in report["domains"]] == [
        (0, 80, [1]),
        (0, 60, [0, 2]),
        (1, 60, [1]),
    ]
    assert report["per_rank"]["cell_owned"] == {
        "least": 60,
        "mean": 100,
        "most": 140,
        "imbalance": 1.4,
    }
    (step,) = report["exchanges"]
    assert (step["message_count"], step["bytes"]) == (2, 2 * 20 * 2 * 4)
    assert [step["fields"][0][key] for key in ("transfers", "local_bytes")] == [80, 320]

    idle = explain(tmp_path, description, "--json", "--ranks", 6)
    assert idle["per_rank"]["domains"] == {"least": 0, "mean": 0.5, "most": 1, "imbalance": 2}
    assert idle["assumed_extents"] == ["nlev"]
    assert "--extent nlev=N" in explain(tmp_path, description)
    assert "create will fail" in explain(tmp_path, description, "--extent", "nlev=30000000")


@pytest.mark.parametrize(
    ("unroll", "style"), [("auto", "runs"), ("full", "straight_line"), ("none", "tables")]
)
def test_tells_how_links_compiled(tmp_path, unroll, style):
    description = box([10, 20], [3, 1])
    code = explain(tmp_path, description, "--json", "--unroll", unroll)["exchanges"][0]["compiled"]
    styles = {"runs": 0, "straight_line": 0, "tables": 0, style: 80}
    assert code["points"] == dict.fromkeys(["pack", "copy", "unpack"], styles)
    source = (generate(tmp_path, description, "--unroll", unroll) / "grid_step.c").read_text()
    assert (code["source_bytes"], code["kernels"]) == (len(source), source.count("static void "))


def test_many_domains_give_a_short_report_and_a_close_up(tmp_path):
    description = box([300, 300], 20)
    text = explain(tmp_path, description, "--plot", tmp_path / "out.svg")
    assert len(text.splitlines()) < 50
    assert f"{2 * 2 * 19 * 20 + 4 * 19 * 19} messages" in text
    picture = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert "close to domain" in words(picture)
    assert "in cells of 5 ranks" in words(picture)
    assert sum(dots(picture).values()) < 300 * 300


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--extent", "nlv=3"], "did you mean 'nlev'?"),
        (["--extent", "nlev=0"], "is not NAME=N"),
        (["--exchange", "stop"], "unknown exchange 'stop'"),
        (["--ranks", "0"], "--ranks"),
        (["--plot", "mesh.yaml"], "must end in .svg"),
        (["--plot", "missing/out.svg"], "No such file"),
    ],
)
def test_bad_options_are_refused(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = halogen("explain", save(tmp_path, box(8, 2, levels="nlev")), *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_flat_map_has_a_dot_for_each_point_and_none_overlap(tmp_path):
    picture = plot(tmp_path, box([7, 5], [2, 1]))
    assert sorted(dots(picture).values()) == [5, 5, 15, 20]
    paths = list(picture.iter(f"{SVG}path"))
    moves = [np.array(re.findall(r"m(-?\d+) ?(-?\d+)", p.get("d")), dtype=int) for p in paths]
    places = np.concatenate([one.cumsum(axis=0) for one in moves])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    assert np.sort(distances, axis=1)[:, 1].min() >= int(paths[0].get("stroke-width")) - 2


def test_a_globe_shows_every_edge_and_every_sign_flip(tmp_path):
    description = with_field("e1", {"kind": "icosahedral", "nbp": 4}, location="edge", vector=True)
    links = expand(tmp_path, description)["patterns"]["e1"]["links"]
    counts = dots(plot(tmp_path, description))
    assert counts.pop("#000") == sum(link.get("sign", []).count(-1) for link in links) > 0
    assert sum(counts.values()) == 30 * 3**2 + sum(len(link["BtoH"]) for link in links)


@pytest.mark.parametrize(
    ("description", "phrase", "count"),
    [
        (box([6, 6, 6], [2, 1, 1]), "the cut at y = ", 48 + 48 + 36),
        (box(6, 2), "pattern cell_halo", 8),
        (box(1, 1), "no messages", 1),
        (on_mesh(kind="cartesian", size=[4, 2], split=[2, 1]), "no exchanges", 12),
        ((ROOT / "tests/c/ring.yaml").read_text(), "from rank", 0),
    ],
    ids=["volume", "line", "point", "no exchanges", "no coordinates"],
)
def test_other_meshes_are_drawn(tmp_path, description, phrase, count):
    picture = plot(tmp_path, description)
    assert phrase in words(picture)
    assert sum(dots(picture).values()) == count


def titled(picture, title):
    """The elements that have this tooltip."""
    return [one for one in picture.iter() if one.findtext(f"{SVG}title") == title]


def test_a_map_shows_land_and_walls_and_no_padding(tmp_path):
    mesh = {"kind": "cartesian", "size": [6, 4], "blocks": [[1, 3, 2], [4]], "omit": [[1, 0]]}
    mesh |= {"walls": {"west": "mirror", "north": "nearest"}, "block_size": [9, 9]}
    picture = plot(tmp_path, with_field("cell_u_halo", mesh))
    assert all(name in words(picture) for name in ("land", "wall: mirror", "wall: nearest"))
    (land,) = titled(picture, "land")
    counts = dots(picture) - dots(land)
    assert sum(dots(land).values()) == 3 * 4
    assert counts.pop("#000") == 5
    assert sorted(counts.values()) == [2, 4, 5 + 1, 8]
    (mirror,), (nearest,) = (
        [np.array(re.findall(r"[\d.]+", one.get("d")), float).reshape(-1, 4) for one in found]
        for found in (titled(picture, f"wall: {wall}") for wall in ("mirror", "nearest"))
    )
    # Lengths in cells, with y downward.
    steps = np.diff(np.vstack([mirror, nearest]).reshape(-1, 2, 2), axis=1)[:, 0]
    np.testing.assert_allclose(steps / steps[1, 0], [[0, -4], [1, 0], [2, 0]], atol=0.01)
    assert mirror[0, 2:].tolist() == nearest[0, :2].tolist()


@pytest.mark.parametrize(
    ("mesh", "land", "walls"),
    [
        ({"size": [6], "split": 3, "omit": [[1]], "walls": {"east": "mirror"}}, 2, 1),
        (
            {
                "size": [4, 3, 3],
                "split": [2, 1, 1],
                "omit": [[0, 0, 0]],
                "walls": {"top": "mirror"},
            },
            6 + 6,
            2,
        ),
        ({"size": [3, 3, 1], "halo": [1, 1, 0], "walls": {"top": "mirror"}}, 0, 0),
        ({"size": [4, 2], "split": 2, "fold": "poles", "omit": [[0, 1]]}, 2, 0),
    ],
    ids=["line", "volume", "one level", "poles"],
)
def test_land_and_walls_on_other_meshes(tmp_path, mesh, land, walls):
    picture = plot(tmp_path, with_field("cell_halo", {"kind": "cartesian", **mesh}))
    assert sum(sum(dots(one).values()) for one in titled(picture, "land")) == land
    assert len(titled(picture, "wall: mirror")) == walls


def test_a_globe_shows_land(tmp_path):
    mesh = {"kind": "cubed_sphere", "n": 3, "omit": [[0, 0, 0], [3, 0, 0]]}
    picture = plot(tmp_path, with_field("cell_halo", mesh))
    assert sum(sum(dots(one).values()) for one in titled(picture, "land")) == 2 * 9


def test_updates_are_reported_as_the_declared_exchange_would_be(tmp_path):
    mesh = {"kind": "icosahedral", "nbp": 5, "split": [2, 1]}
    declared = with_field("e1", mesh, location="edge", vector=True)
    alone = on_mesh(**mesh) | {"updates": {"patterns": ["e1"]}}
    wanted, found = (explain(tmp_path, one, "--json", "--ranks", 3) for one in (declared, alone))
    assert found["domains"] == wanted["domains"]
    [exchange], [update] = wanted["exchanges"], found["updates"]
    [field] = exchange["fields"]
    assert (update["transfers"], update["sign_flips"]) == (field["transfers"], field["sign_flips"])
    assert 8 * update["between_ranks"] == field["sent_bytes"]
    assert update["messages"] == exchange["messages"]
    assert dots(plot(tmp_path, alone)) == dots(plot(tmp_path, declared))
    assert "update on e1" in words(plot(tmp_path, alone))
    assert not explain(tmp_path, declared | alone, "--json", "--exchange", "step")["updates"]


def test_updates_say_what_is_specialised(tmp_path):
    cube = explain(tmp_path, (ROOT / "tests/updates/mesh.yaml").read_text())
    assert re.search(r"cell_halo +cell +192 +\d+ +0 +192 +24 +copy\n", cube)
    assert re.search(r"xface_u_halo +xface( +[1-9]\d*){5} +nothing\n", cube)
    shared = on_mesh(kind="ids", domains=[{"ids": {"node": [0, 1]}}, {"ids": {"node": [1, 2]}}])
    report = explain(tmp_path, shared | {"updates": {"patterns": ["node_shared"]}}, "--json")
    assert report["updates"][0]["specialised_for"] == "add"


def test_text_in_a_picture_is_escaped():
    name = "<a & 'b' \"c\">"
    text = svg.document(name, svg.Panel(9, 9, [svg.text(name, 0, 0, font_family=name)]))
    (element,) = ElementTree.fromstring(text).iter(f"{SVG}text")
    assert element.text == element.get("font-family") == name


def test_the_picture_in_the_readme_is_current(tmp_path):
    fresh = plot(tmp_path, (ROOT / "docs/globe.yaml").read_text(), "--extent", "nlev=79")
    kept = ElementTree.parse(ROOT / "docs/globe.svg").getroot()
    assert (dots(fresh), words(fresh)) == (dots(kept), words(kept))
