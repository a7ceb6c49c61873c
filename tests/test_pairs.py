"""Vector pairs in explicit descriptions: `partner` and `swap`."""

import numpy as np
import pytest
from test_bad_input import assert_refused

from halogen_hpc.plan import packing
from support import devices, driver
from support.builds import UNOPTIMISED
from support.commands import GCC, contents, expand, generate, mpiexec
from support.random_pairs import random_pairs

BACKENDS = ["c", "cuda", "omp", "hip"]


def test_random_pairs_match_the_oracle(tmp_path, link, pair_seed):
    rng = np.random.default_rng([pair_seed, 6])
    description, extents = random_pairs(rng, pair_seed)
    backend = BACKENDS[pair_seed % 4]
    unroll = ["auto", "none", "full"][pair_seed % 3]
    gen = generate(tmp_path, description, "--backend", backend, "--unroll", unroll)
    if backend == "c":
        assert "passed" in mpiexec(2, link(GCC, gen)).stdout
        program = link(GCC, gen, driver.SOURCE)
    else:
        program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    for ranks in (1, 2):
        outputs = driver.drive(program, description, inputs, ranks, rng, extents)
        driver.assert_matches_oracle(description, inputs, outputs)


def test_a_huge_pair_is_left_to_the_runtime(tmp_path, link, monkeypatch):
    monkeypatch.setattr(packing, "MOST_SHAPES", 0)
    rng = np.random.default_rng(16)
    description, extents = random_pairs(rng, 2)
    program = link(GCC, generate(tmp_path, description, "--unroll", "none"), driver.SOURCE)
    inputs = driver.random_inputs(rng, description, extents)
    outputs = driver.drive(program, description, inputs, 3, rng, extents)
    driver.assert_matches_oracle(description, inputs, outputs)
    assert set((tmp_path / "arrays" / "kernels").read_text().split()) == {"tables"}


def test_expand_keeps_the_pairs(tmp_path):
    description, _ = random_pairs(np.random.default_rng(1), 1)
    first = contents(generate(tmp_path, description))
    assert contents(generate(tmp_path, expand(tmp_path, description))) == first


def test_spelled_out_results(tmp_path, link):
    def pattern(*links):
        keys = ("from", "to", "HtoB", "BtoH", "sign", "swap")
        return {"location": "p", "links": [dict(zip(keys, one, strict=True)) for one in links]}

    description = {
        "format": 1,
        "name": "hand",
        "domains": [{"size": {"p": 3}}] * 2,
        "patterns": {
            "none": pattern(),
            "seam": pattern((0, 1, [0], [2], -1, True), (0, 0, [1], [1], 1, True)),
            "terms": pattern((1, 0, [0, 2], [0, 0], 1, False), (1, 0, [1], [0], 1, True)),
        },
        "fields": {
            "u": {"location": "p", "vector": True, "partner": "v"},
            "v": {"location": "p", "vector": True, "partner": "u"},
            "h": {"location": "p"},
        },
        "exchanges": {
            "fill": {"fields": {"u": "seam", "v": "none", "h": "seam"}, "adjoint": True},
            "back": {"fields": {"u": "seam", "v": "none"}, "reverse": True},
            "sum": {"fields": {"u": "terms", "v": "none"}, "op": "add"},
        },
    }
    u, v = [[1, 2, 3], [4, 5, 6]], [[10, 20, 30], [40, 50, 60]]
    # In point order the 1 is lost to 1e16, and the old value is added to the domain's whole sum.
    large = [[0.5, 0, 0], [1e16, 0, -1e16]], [[0, 0, 0], [0, 1, 0]]
    cases = {
        ("fill", "u"): (u, [[1, 20, 3], [4, 5, -10]]),
        ("fill", "v"): (v, v),
        ("fill", "h"): (u, [[1, 2, 3], [4, 5, 1]]),
        ("fill_adjoint", "u"): (u, [[1, 0, 3], [4, 5, 0]]),
        ("fill_adjoint", "v"): (v, [[4, 22, 30], [40, 50, 60]]),
        ("fill_adjoint", "h"): (u, [[7, 2, 3], [4, 5, 0]]),
        ("back", "u"): (u, u),
        ("back", "v"): (v, [[-6, 2, 30], [40, 50, 60]]),
        ("sum", "u"): (large[0], large[0]),
        ("sum", "v"): (large[1], large[1]),
    }
    inputs = {key: list(np.reshape(old, (2, 3, 1, 1)) * 1.0) for key, (old, _) in cases.items()}
    program = link(GCC, generate(tmp_path, description), driver.SOURCE)
    outputs = driver.drive(program, description, inputs, 2, np.random.default_rng(1))
    found = {key: np.reshape(arrays, (2, 3)).tolist() for key, arrays in outputs.items()}
    assert found == {key: new for key, (_, new) in cases.items()}


PAIR = """\
format: 1
name: ocean
domains:
  - {name: a, size: {x: 6, y: 12, z: 20}, shape: {x: [3, 2], y: [4, 3]}}
  - {name: b, size: {x: 6, y: 12}}
patterns:
  xs:
    location: x
    links:
      - {from: a, to: b, HtoB: [[1, 2], 11], BtoH: [0, 1], swap: true}
  ys:
    location: y
    links:
      - {from: b, to: a, HtoB: [4], BtoH: [2], sign: -1, swap: true}
fields:
  u: {location: x, levels: 3, vector: true, partner: v}
  v: {location: y, levels: 3, vector: true, partner: u}
  h: {location: x}
exchanges:
  wind:
    fields: {u: xs, v: ys}
"""

# What to replace, what to put there with ^ where the error must point, and what it must say.
MISTAKES = {
    "unknown": ("partner: u", "partner: ^uu", "did you mean 'u'?"),
    "own partner": ("h: {location: x", "h: {location: x, partner: ^h", "its own partner"),
    "taken": ("h: {location: x", "h: {location: x, partner: ^v", "v has the partner u"),
    "type": ("partner: v", "type: int32, partner: ^v", "differ in type: int32 and float64"),
    "levels": ("3, vector: true, partner: v", "n, vector: true, partner: ^v", "levels: n and 3"),
    "order": ("partner: v", "order: [level, point, component], partner: ^v", "differ in order"),
    "vector": ("vector: true, partner: v", "partner: ^v", "vector: false and true"),
    "left out": ("{u: xs, v: ys}", "{u: ^xs}", "partner v, which is not in exchange wind"),
    "beyond the partner": ("HtoB: [4]", "HtoB: [^6]", "domain b has 6 x points"),
    "beyond itself": ("v: ys}", "v: ys, h: ^xs}", "field h has 6 points"),
    "chain": ("HtoB: [4]", "HtoB: [^1]", "v at a[11] -> u at b[1] -> v at a[2]"),
    "conflict": (
        "[0, 1], swap: true}",
        "[0, 1], swap: true}\n      - {from: a, to: b, HtoB: [4], BtoH: [^1]}",
        "two sources, v at a[11] and u at a[4]",
    ),
    "signed max": ("v: ys}", "v: ^ys}\n    op: max", "vector field v on the signed pattern ys"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake(tmp_path, mistake):
    old, new, words = MISTAKES[mistake]
    assert PAIR.count(old) == 1
    assert_refused(tmp_path, PAIR.replace(old, new), words)


def test_a_stated_partner_location_binds_the_fields(tmp_path):
    stated = PAIR.replace("location: x\n", "location: x\n    partner_location: y\n")
    assert expand(tmp_path, stated)["patterns"]["xs"]["partner_location"] == "y"
    marked = stated.replace("v: ys}", "v: ys, h: ^xs}")
    assert_refused(tmp_path, marked, "field h needs a partner on location y, but it has none")


def test_swapped_points_take_the_partners_shape(tmp_path):
    assert expand(tmp_path, PAIR)["patterns"]["xs"]["links"][0]["HtoB"] == [9, 11]
