"""Every way to put a field or a pair on the patterns of a tiled mesh."""

from itertools import product

import pytest

from support.commands import expand, halogen, on_mesh, save

CUBE = {"kind": "cubed_sphere", "n": 2}
FOLD = {"kind": "cartesian", "size": [4, 3], "fold": "north"}
PLACES = list(product(["cell", "corner", "xface", "yface"], ["", "_u", "_v"]))
GRIDS = [("cell", "cell"), ("corner", "corner"), ("xface", "yface"), ("yface", "xface")]


def described(mesh, places, **settings):
    names = "ab"[: len(places)]
    fields = {
        name: {"location": at, **settings} for name, (at, _) in zip(names, places, strict=True)
    }
    if len(places) == 2:
        fields["a"]["partner"], fields["b"]["partner"] = "b", "a"
    members = {name: f"{at}{part}_halo" for name, (at, part) in zip(names, places, strict=True)}
    return on_mesh(**mesh) | {"fields": fields, "exchanges": {"e": {"fields": members}}}


def outcome(folder, description):
    return halogen(save(folder, description), "-o", folder / "gen", "--check")


def taken(folder, mesh, choices, **settings):
    return {
        one for one in choices if outcome(folder, described(mesh, one, **settings)).exit_code < 2
    }


def test_a_lone_field_on_a_cube_is_a_scalar_on_cells_or_corners(tmp_path):
    lone = [(place,) for place in PLACES]
    assert not taken(tmp_path, CUBE, lone, vector=True)
    assert taken(tmp_path, CUBE, lone) == {one for one in lone if "face" not in one[0][0]}


def test_a_fold_takes_a_lone_vector_anywhere(tmp_path):
    lone = {(place,) for place in PLACES}
    assert taken(tmp_path, FOLD, lone, vector=True) == lone


def test_a_vector_pair_on_a_cube_is_one_of_arakawas_grids(tmp_path):
    pairs = [(a, b) for a, b in product(PLACES, PLACES) if a[1] == "_u"]
    right = {((u, "_u"), (v, "_v")) for u, v in GRIDS}
    assert taken(tmp_path, CUBE, pairs, vector=True) == right


@pytest.mark.parametrize("at", ["cell", "corner"])
def test_a_pair_of_scalars_needs_patterns_that_swap(tmp_path, at):
    pairs = [((at, a), (at, b)) for a, b in product(["", "_u"], ["", "_v"])]
    assert taken(tmp_path, CUBE, pairs) == {((at, "_u"), (at, "_v"))}
    assert f"{at}_u_halo and {at}_v_halo" in outcome(tmp_path, described(CUBE, pairs[0])).stderr


def test_the_refusal_gives_the_remedy(tmp_path):
    packed = described(CUBE, [("cell", "_u")], vector=True, components=2)
    remedies = outcome(tmp_path, packed).stderr
    assert "declare the other component on cell with 'partner: a'" in remedies
    assert "give a 'partner: components'" in remedies


def test_written_links_keep_their_meaning(tmp_path):
    written = expand(tmp_path, described(CUBE, [("cell", "_u")]))
    written["fields"]["a"]["vector"] = True
    assert expand(tmp_path, written)["patterns"] == written["patterns"]
