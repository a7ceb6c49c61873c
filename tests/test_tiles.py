"""Cubed spheres, folds and staggered locations, against their geometry."""

import numpy as np
import pytest
from test_bad_input import MESH, assert_refused

from support import devices, driver, oracle
from support.builds import UNOPTIMISED
from support.commands import GCC, contents, expand, generate, on_mesh
from support.sphere import STAGGER, Cube, Tripolar, patches

UNSET = 777.0
# The location of each field, and the component of the wind that it holds.
FIELDS = {
    "h": ("cell", None),
    "z": ("corner", None),
    "hx": ("xface", None),
    "hy": ("yface", None),
    "ua": ("cell", "u"),
    "va": ("cell", "v"),
    "ub": ("corner", "u"),
    "vb": ("corner", "v"),
    "uc": ("xface", "u"),
    "vc": ("yface", "v"),
    "ud": ("yface", "u"),
    "vd": ("xface", "v"),
}
PAIRS = [("hx", "hy"), ("ua", "va"), ("ub", "vb"), ("uc", "vc"), ("ud", "vd")]
PARTNERS = dict(PAIRS) | {v: u for u, v in PAIRS}


def described(shape, names=FIELDS, rings="", **mesh):
    if isinstance(shape, Cube):
        mesh |= {"kind": "cubed_sphere", "n": shape.n}
    else:
        mesh |= {"kind": "cartesian", "size": shape.size, "fold": "north", "pivot": shape.pivot}
    fields, members = {}, {}
    for name in names:
        location, component = FIELDS[name]
        fields[name] = {"location": location, "vector": bool(component)}
        fields[name] |= {"partner": PARTNERS[name]} if name in PARTNERS else {}
        members[name] = "_".join(filter(None, [location, component, "halo", rings]))
    return on_mesh(**mesh) | {"fields": fields, "exchanges": {"wind": {"fields": members}}}


def patches_of(shape, description, location):
    mesh = description["mesh"]
    return list(patches(shape, location, mesh["split"], mesh["halo"], mesh.get("symmetric", True)))


def at_tips(patch):
    on_cube = isinstance(patch.shape, Cube)
    return on_cube & (patch.x % patch.shape.size[0] == 0) & (patch.y % patch.shape.size[1] == 0)


def wind_before_and_after(shape, description, expanded, rings=np.inf):
    """Only owners start with a value. Afterwards every point that is on the sphere has its own."""
    inputs, expected = {}, {}
    for name in description["fields"]:
        location, component = FIELDS[name]
        before, after = inputs.setdefault(("wind", name), []), expected.setdefault(name, [])
        for patch, domain in zip(
            patches_of(shape, description, location), expanded["domains"], strict=True
        ):
            truth = patch.wind(component) if component else patch.height()
            given = np.isin(range(len(truth)), domain["owned"][location])
            if component:
                # The axes of three tiles can't agree, so each tile has its own vector there.
                truth = np.where(at_tips(patch), patch.tile + ord(component) / 256, truth)
                given |= at_tips(patch) & (patch.depths == 0).all(axis=0)
            filled = patch.exists & (patch.depths <= rings).all(axis=0)
            if not description["mesh"].get("corners", True):
                filled &= (patch.depths == 0).any(axis=0)
            before.append(np.where(given, truth, UNSET).reshape(-1, 1, 1))
            after.append(np.where(filled, truth, UNSET))
    return inputs, expected


def by_the_oracle(expanded, inputs):
    exchange = expanded["exchanges"]["wind"]
    return {
        (key, name): oracle.apply(
            expanded, exchange, name, before, inputs.get((key, PARTNERS.get(name)))
        )
        for (key, name), before in inputs.items()
    }


def assert_is_the_wind(outputs, expected):
    for name, arrays in expected.items():
        found = np.concatenate(outputs["wind", name]).ravel()
        np.testing.assert_allclose(found, np.concatenate(arrays), 0, 1e-12, err_msg=name)


CASES = {
    "cube": (Cube(4), {"split": [1, 1], "halo": 2}),
    "cube, uneven and thin": (Cube(4), {"split": [3, 2], "halo": 3}),
    "cube, east and north faces": (Cube(3), {"split": [1, 2], "halo": 2, "symmetric": False}),
    "cube without corners": (Cube(3), {"split": [2, 1], "halo": 1, "corners": False}),
    "cube without halo": (Cube(3), {"split": [2, 2], "halo": 0}),
    **{
        f"{pivot} fold, {name}": (Tripolar(size, pivot), mesh)
        for pivot in "TF"
        for name, size, mesh in [
            ("whole", (8, 5), {"split": [1, 1], "halo": 2}),
            ("uneven and thin", (10, 4), {"split": [7, 4], "halo": 3}),
            ("as in NEMO", (8, 5), {"split": [3, 2], "halo": 1, "symmetric": False}),
            ("smaller than its halo", (4, 2), {"split": [2, 1], "halo": 5}),
            ("without halo", (6, 3), {"split": [2, 3], "halo": 0}),
        ]
    },
}


@pytest.mark.parametrize("case", CASES)
def test_links_carry_a_solid_body_wind(tmp_path, case):
    shape, mesh = CASES[case]
    description = described(shape, **mesh)
    expanded = expand(tmp_path, description)
    inputs, expected = wind_before_and_after(shape, description, expanded)
    assert_is_the_wind(by_the_oracle(expanded, inputs), expected)


@pytest.mark.parametrize(
    ("shape", "rings"), [(Cube(3), 1), (Tripolar((6, 4), "T"), 0), (Tripolar((6, 4), "F"), 2)]
)
def test_inner_rings_leave_the_outer_alone(tmp_path, shape, rings):
    description = described(shape, rings=str(rings), split=[2, 1], halo=3)
    expanded = expand(tmp_path, description)
    inputs, expected = wind_before_and_after(shape, description, expanded, rings)
    assert_is_the_wind(by_the_oracle(expanded, inputs), expected)


def test_a_halo_may_reach_across_whole_tiles(tmp_path):
    names = [name for name in FIELDS if name not in ("ub", "vb")]
    description = described(Cube(2), names, split=[1, 1], halo=5)
    expanded = expand(tmp_path, description)
    inputs, expected = wind_before_and_after(Cube(2), description, expanded)
    assert_is_the_wind(by_the_oracle(expanded, inputs), expected)


@pytest.mark.parametrize("backend", ["c", "cuda", "hip", "omp"])
def test_generated_code_carries_a_solid_body_wind(tmp_path, link, backend):
    """CUDA and HIP run under the emulator."""
    names = list(FIELDS) if backend == "c" else ["ua", "va", "uc", "vc", "ud", "vd"]
    description = described(Cube(4), names, split=[2, 1], halo=3)
    unroll = "auto" if backend == "cuda" else "none"  # which compiles soonest
    gen = generate(tmp_path, description, "--backend", backend, "--unroll", unroll)
    if backend == "c":
        program = link(GCC, gen, driver.SOURCE)
    else:
        program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    expanded = expand(tmp_path, description)
    inputs, expected = wind_before_and_after(Cube(4), description, expanded)
    assert_is_the_wind(
        driver.drive(program, expanded, inputs, 2, np.random.default_rng(0)), expected
    )


@pytest.mark.parametrize("pivot", "TF")
def test_fault_fold_differs_from_serial(tmp_path, link, pivot):
    """Random bits on 1, 1 x N and M x N domains. The last split runs as generated code."""
    shape, rng = Tripolar((8, 4), pivot), np.random.default_rng(3)
    names = ["h", "ua", "va", "ub", "vb", "uc", "vc"]
    # Indexed by twice the coordinates, with room for the halo.
    start = {name: driver.random_values(rng, (40, 40), "float64", False) for name in names}
    serial = {}
    for split in ([1, 1], [1, 3], [3, 2]):
        description = described(shape, names, split=split, halo=2)
        expanded = expand(tmp_path, description)
        places = {
            name: [
                ((2 * patch.x).astype(int), (2 * patch.y).astype(int))
                for patch in patches_of(shape, description, FIELDS[name][0])
            ]
            for name in names
        }
        inputs = {("wind", n): [start[n][at][:, None, None] for at in places[n]] for n in names}
        if split[0] == 1:
            outputs = by_the_oracle(expanded, inputs)
        else:
            program = link(GCC, generate(tmp_path, description, "--unroll", "none"), driver.SOURCE)
            outputs = driver.drive(program, expanded, inputs, 2, rng)
        for name in names:
            for at, array in zip(places[name], outputs["wind", name], strict=True):
                bits = array.ravel().view(np.uint64)
                if name not in serial:
                    serial[name] = np.zeros((40, 40), np.uint64)
                    serial[name][at] = bits
                np.testing.assert_array_equal(bits, serial[name][at], f"{name} on {split}")
    pivots = {"T": ("ua", [1, 9], 7), "F": ("ub", [8, 16], 8)}
    name, x, y = pivots[pivot]
    np.testing.assert_array_equal(serial[name][x, y], start[name][x, y].view(np.uint64))


# From NEMO's `lbc_nfd`, whose arrays count from 1 and have one halo point: the last row's point ji
# is the point jpiglo - ji + a of the row jpj - b.
NEMO = {
    "T": {"cell": (2, 2), "xface": (1, 2), "yface": (2, 3), "corner": (1, 3)},
    "F": {"cell": (1, 1), "xface": (0, 1), "yface": (1, 2), "corner": (0, 2)},
}


@pytest.mark.parametrize("pivot", NEMO)
def test_folds_are_nemos(tmp_path, pivot):
    description = described(Tripolar((8, 5), pivot), halo=1, symmetric=False)
    (domain,) = expand(tmp_path, description)["domains"]
    for location, (a, b) in NEMO[pivot].items():
        ids, sign = (np.reshape(domain[key][location], (7, 10)) for key in ("ids", "orientation"))
        ji = np.arange(2, 10)
        assert ids[-1, ji - 1].tolist() == ids[-1 - b, 10 - ji + a - 1].tolist()
        assert (sign[-1] == -1).all()
        assert (sign[:-2] == 1).all()
    on_the_fold = "cell" if pivot == "T" else "yface"
    owned = np.isin(range(70), domain["owned"][on_the_fold]).reshape(7, 10)
    assert np.flatnonzero(owned[-2]).tolist() == [1, 2, 3, 4] + [5] * (pivot == "T")


@pytest.mark.parametrize("shape", [Cube(3), Tripolar((6, 3), "T"), Tripolar((6, 3), "F")])
def test_an_id_is_a_place_with_one_owner(tmp_path, shape):
    place_of = {}
    for split in ([1, 1], [2, 3]):
        description = described(shape, split=split, halo=2)
        expanded = expand(tmp_path, description, "--coordinates")
        owners = []
        for location in STAGGER:
            space = location.lstrip("xy")
            found = patches_of(shape, description, location)
            for patch, domain in zip(found, expanded["domains"], strict=True):
                ids, held = np.array(domain["ids"][location]), patch.exists
                assert ((ids >= 0) == held).all()
                assert (patch.depths[:, domain["owned"][location]] == 0).all()
                owners += [(space, ids[point]) for point in domain["owned"][location]]
                for number, place in zip(ids[held], patch.position()[held].round(9), strict=True):
                    assert place_of.setdefault((space, number), tuple(place)) == tuple(place)
                if isinstance(shape, Cube):
                    wanted = patch.position() * held[:, None]
                    np.testing.assert_allclose(domain["coordinates"][location], wanted, 0, 1e-14)
        assert sorted(owners) == sorted(place_of)
    assert len(set(place_of.values())) == len(place_of)
    if isinstance(shape, Cube):
        assert [number for space, number in sorted(place_of) if space == "cell"] == list(range(54))


def test_ids_and_orientation_load_a_c_grid_wind(tmp_path):
    """From arrays of whole tiles, as a restart file has them."""
    shape = Cube(3)
    normals = {"xface": "u", "yface": "v"}
    stored = np.concatenate(
        [patch.wind(c) for at, c in normals.items() for patch in patches(shape, at, [1, 1], 0)]
    )
    description = described(shape, split=[2, 1], halo=2)
    domains = expand(tmp_path, description)["domains"]
    for location, component in normals.items():
        for patch, domain in zip(patches_of(shape, description, location), domains, strict=True):
            loaded = stored[domain["ids"][location]] * domain["orientation"][location]
            held = patch.exists
            np.testing.assert_allclose(loaded[held], patch.wind(component)[held], 0, 1e-12)


@pytest.mark.parametrize("periodic", [[True, True], [True, False], [False, False]])
def test_staggered_cartesian_mesh(tmp_path, periodic):
    mesh = {"kind": "cartesian", "size": [5, 2], "split": [3, 2], "halo": 3, "periodic": periodic}
    plain, expanded = (expand(tmp_path, on_mesh(**mesh, staggered=on)) for on in (False, True))
    for pattern in plain["patterns"]:
        assert oracle.transfers(expanded, pattern) == oracle.transfers(plain, pattern)
    for old, new in zip(plain["domains"], expanded["domains"], strict=True):
        assert old == {k: v if k == "name" else {"cell": v["cell"]} for k, v in new.items()}

    for location in STAGGER:
        labels, before = [], []
        found = patches(Tripolar((5, 2), ""), location, [3, 2], 3)
        for patch, domain in zip(found, expanded["domains"], strict=True):
            x, y = (
                at % n if wraps else np.where((at >= 0) & (at <= n), at, np.nan)
                for at, n, wraps in zip((patch.x, patch.y), (5, 2), periodic, strict=True)
            )
            labels.append(np.nan_to_num(x + 10 * y, nan=UNSET))
            before.append(
                np.where(np.isin(range(len(x)), domain["owned"][location]), labels[-1], UNSET)
            )
        expanded["fields"] = {"f": {"location": location}}
        after = oracle.apply(expanded, {"fields": {"f": f"{location}_halo"}}, "f", before)
        np.testing.assert_array_equal(np.concatenate(after), np.concatenate(labels))
        given = np.concatenate(before)
        assert len(set(given[given != UNSET])) == (given != UNSET).sum()


def test_the_expanded_cube_generates_the_same_code(tmp_path):
    description = described(Cube(2), split=[1, 1], halo=1)
    description["exchanges"]["wind"]["adjoint"] = True
    first = contents(generate(tmp_path, description))
    assert contents(generate(tmp_path, expand(tmp_path, description))) == first


FOLD = "{kind: cartesian, fold: north, "
CUBE = "{kind: cubed_sphere, n: 4}\nfields:\n  s: {location: xface}\n"
WIND = (
    "  u: {location: cell, vector: true, partner: v}\n"
    "  v: {location: cell, vector: true, partner: u}\nexchanges:\n  e:\n    fields: "
)
MISTAKES = [
    ("{kind: cubed_sphere, n: ^0}", "at least 1"),
    ("{kind: cubed_sphere, n: 4, split: ^[5, 1]}", "4 cells cannot be split into 5"),
    ("{kind: cubed_sphere, n: 4, split: ^[[1, 1], [2, 2]]}", "one per tile"),
    ("{kind: cubed_sphere, n: 1, halo: ^17}", "at most 16 times"),
    ("{kind: cubed_sphere, n: 4, halo: 0, symmetric: ^false}", "lie in the halo"),
    ("^{kind: cubed_sphere, n: 1000000, halo: 9}", "the limit is"),
    (FOLD + "size: ^[7, 4]}", "even number"),
    (FOLD + "size: ^[8, 4, 2]}", "2 axes"),
    (FOLD + "size: [8, 4], periodic: ^true}", "not in y"),
    (FOLD + "size: [8, 4], pivot: ^U}", "T, F"),
    ("{kind: cartesian, size: [8, 4], fold: ^south}", "north"),
    ("{kind: cartesian, size: [8, 4], pivot: ^T}", "needs a fold"),
    ("{kind: cartesian, size: [8, 4], symmetric: ^false}", "staggered: true"),
    (CUBE + WIND + "{s: ^xface_halo}", "needs a partner on location yface"),
    (CUBE + WIND + "{u: ^cell_halo, v: cell_halo}", "cell_u_halo and cell_v_halo"),
    (CUBE + WIND + "{u: cell_u_halo, v: ^cell_u_halo}", "both on patterns for u"),
]


@pytest.mark.parametrize(("marked", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_mistake(tmp_path, marked, words):
    assert_refused(tmp_path, MESH + marked, words)
