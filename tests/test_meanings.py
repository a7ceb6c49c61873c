"""Exchanges whose right results are spelled out. Each `test_fault_*` is a fault that another halo
library has shipped. test_runtime.py and test_bad_input.py have more of those."""

import numpy as np
import pytest

from support import driver
from support.commands import GCC, NATIVE, expand, generate, on_mesh


@pytest.fixture
def run_on(tmp_path, link):
    """Takes and returns flat lists by domain, keyed by exchange and field."""

    def run(description, inputs, ranks, compiler=GCC):
        program = link(compiler, generate(tmp_path, description), driver.SOURCE)
        fields = description["fields"]
        shaped = {
            key: [
                np.array(a, fields[key[1]].get("type", "float64")).reshape(-1, 1, 1) for a in arrays
            ]
            for key, arrays in inputs.items()
        }
        expanded = expand(tmp_path, description)
        outputs = driver.drive(program, expanded, shaped, ranks, np.random.default_rng(1))
        return {key: [array.ravel() for array in arrays] for key, arrays in outputs.items()}

    return run


def explicit(sizes, links, exchanges, **fields):
    """All fields are in all exchanges, on one pattern."""
    keys = ("from", "to", "HtoB", "BtoH", "sign")
    listed = [dict(zip(keys, link, strict=False)) for link in links]
    return {
        "format": 1,
        "name": "hand",
        "domains": [{"size": {"cell": size}} for size in sizes],
        "patterns": {"halo": {"location": "cell", "links": listed}},
        "fields": {name: {"location": "cell", **field} for name, field in fields.items()},
        "exchanges": {
            name: {"fields": dict.fromkeys(fields, "halo"), **settings}
            for name, settings in exchanges.items()
        },
    }


def cartesian(**mesh):
    return on_mesh(kind="cartesian", periodic=True, **mesh) | {
        "fields": {"h": {"location": "cell"}},
        "exchanges": {"halo": {"fields": {"h": "cell_halo"}}},
    }


def lists(arrays):
    return [array.tolist() for array in arrays]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_fault_same_peer_on_both_sides(run_on, count):
    before = [[0, 10 * d + 1, 10 * d + 2, 0] for d in range(count)]
    after = run_on(cartesian(size=[2 * count], split=[count]), {("halo", "h"): before}, count)
    assert lists(after["halo", "h"]) == [
        [before[d - 1][2], *before[d][1:3], before[(d + 1) % count][1]] for d in range(count)
    ]


def test_fault_empty_rank_or_list(run_on):
    links = [(0, 1, [0], [1]), (0, 2, [1], [0]), (3, 4, [], []), (5, 5, [], [])]
    description = explicit([2, 2, 2, 1, 1, 0], links, {"halo": {}}, h={})
    after = run_on(description, {("halo", "h"): [[1, 2], [3, 4], [5, 6], [7], [8], []]}, 7)
    assert lists(after["halo", "h"]) == [[1, 2], [3, 1], [2, 6], [7], [8], []]


def test_fault_domain_thinner_than_its_halo(run_on):
    before = [[-1, -1, -1, d, -1, -1, -1] for d in range(5)]
    after = run_on(cartesian(size=[5], split=[5], halo=3), {("halo", "h"): before}, 3)
    assert lists(after["halo", "h"]) == [[(d + k) % 5 for k in range(-3, 4)] for d in range(5)]


def test_fault_padding_overwritten_or_read(run_on):
    signalling = np.arange(0x7FF0000000000001, 0x7FF0000000000009, dtype=np.uint64)
    before = [signalling[:3].copy().view(float), signalling[3:].copy().view(float)]
    before[0][0], before[1][0] = 1, 2
    links = [(0, 1, [0], [1]), (1, 0, [0], [1])]
    description = explicit([2, 2], links, {"halo": {}}, h={"size": [3, 5]})
    after = run_on(description, {("halo", "h"): before}, 2)["halo", "h"]
    assert [array[:2].tolist() for array in after] == [[1, 2], [2, 1]]
    assert after[0][2:].tobytes() + after[1][2:].tobytes() == signalling[[2, 5, 6, 7]].tobytes()


def test_fault_corner_race(run_on):
    whole = np.arange(16.0).reshape(4, 4)
    corners = [(j, i) for j in (0, 2) for i in (0, 2)]
    before = [np.pad(whole[j : j + 2, i : i + 2], 1, constant_values=-1) for j, i in corners]
    after = run_on(cartesian(size=[4, 4], split=[2, 2]), {("halo", "h"): before}, 4)
    wrapped = np.pad(whole, 1, mode="wrap")
    assert lists(after["halo", "h"]) == lists(
        wrapped[j : j + 4, i : i + 4].ravel() for j, i in corners
    )


def test_fault_sign_forced_on_a_scalar(run_on):
    links = [(0, 1, [0, 1], [0, 1], [-1, 1])]
    description = explicit([2, 2], links, {"halo": {}}, h={}, u={"vector": True})
    after = run_on(description, {("halo", f): [[3, 4], [0, 0]] for f in "hu"}, 2)
    assert (after["halo", "h"][1].tolist(), after["halo", "u"][1].tolist()) == ([3, 4], [-3, 4])


def test_fault_600000_points_in_one_link(run_on):
    order = np.random.default_rng(0).permutation(600_000)
    links = [(0, 1, order.tolist(), {"start": 0, "count": len(order)})]
    description = explicit([len(order)] * 2, links, {"halo": {}}, h={"type": "int32"})
    after = run_on(description, {("halo", "h"): [np.arange(len(order)), 0 * order]}, 2)
    np.testing.assert_array_equal(after["halo", "h"][1], order)


def test_fault_adjoint_applies_the_sign_wrongly(run_on, tmp_path):
    description = on_mesh(kind="icosahedral", nbp=5) | {
        "fields": {"u": {"location": "edge", "vector": True}},
        "exchanges": {"halo": {"fields": {"u": "e1"}, "adjoint": True}},
    }
    x, y = np.random.default_rng(0).integers(-9, 10, (2, 10, 3 * 7 * 7))
    after = run_on(description, {("halo", "u"): x, ("halo_adjoint", "u"): y}, 3)
    forward, backward = np.array(after["halo", "u"]), np.array(after["halo_adjoint", "u"])
    assert (forward * y).sum() == (x * backward).sum() != (x * y).sum()
    for link in expand(tmp_path, description)["patterns"]["e1"]["links"]:
        halo = backward[int(link["to"].split("_")[1]), link["BtoH"]]
        assert halo.tobytes() == bytes(halo.nbytes)


def test_sums_fold_within_each_domain_first(run_on):
    # Folded straight through, each 1 would be lost against 1e16.
    links = [(0, 2, [0], [0]), (1, 2, [1, 0], [0, 0])]
    description = explicit([1, 2, 1], links, {"sum": {"op": "add"}}, h={})
    after = run_on(description, {("sum", "h"): [[1e16], [1, 1], [-1e16]]}, 3)
    assert lists(after["sum", "h"]) == [[1e16], [1, 1], [2]]


def test_all_sources_are_read_before_any_destination_is_written(run_on):
    links = [(0, 0, [0, 1, 2], [1, 2, 0]), (0, 1, [1], [0]), (1, 0, [0], [0])]
    description = explicit([3, 1], links, {"sum": {"op": "add"}}, h={"type": "int64"})
    after = run_on(description, {("sum", "h"): [[1, 10, 100], [1000]]}, 1)
    assert lists(after["sum", "h"]) == [[1101, 11, 110], [1010]]


def test_reverse_swaps_the_ends_of_a_copy(run_on):
    description = explicit([2, 2], [(0, 1, [0], [1])], {"back": {"reverse": True}}, h={})
    assert lists(run_on(description, {("back", "h"): [[1, 2], [3, 4]]}, 2)["back", "h"]) == [
        [4, 2],
        [3, 4],
    ]


@pytest.mark.parametrize("compiler", [GCC, NATIVE], ids=["plain", "native"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_min_and_max_with_nans_and_signed_zeros(run_on, dtype, compiler):
    nan, inf = np.nan, np.inf
    # One operand, the other, the minimum and the maximum. Repeats make it a loop with a tail.
    rows = [(0.0, -0.0, -0.0, 0.0), (-nan, 1, nan, nan), (-nan, -inf, nan, nan), (2, inf, 2, inf)]
    left, right, least, most = np.tile(np.array(rows * 2, dtype), (3, 1))[:-1].T
    count = len(left)
    everything = {"start": 0, "count": count}
    links = [(0, 1, everything, everything), (1, 0, everything, everything)]
    exchanges = {op: {"op": op} for op in ("min", "max")}
    description = explicit([count] * 2, links, exchanges, h={"type": dtype})
    after = run_on(description, {(op, "h"): [left, right] for op in exchanges}, 2, compiler)
    assert [array.tobytes() for array in after["min", "h"]] == [least.tobytes()] * 2
    assert [array.tobytes() for array in after["max", "h"]] == [most.tobytes()] * 2


def test_integers_wrap(run_on):
    links = [(0, 1, [0, 1], [0, 1], [1, -1])]
    description = explicit(
        [2, 2], links, {"sum": {"op": "add"}}, n={"type": "int32", "vector": True}
    )
    after = run_on(description, {("sum", "n"): [[2**31 - 1, -(2**31)], [1, 5]]}, 2)
    assert after["sum", "n"][1].tolist() == [-(2**31), 5 - 2**31]
