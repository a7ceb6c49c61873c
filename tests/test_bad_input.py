"""Each mistake gets FILE:LINE:COLUMN, its cause and status 2, and leaves the output alone."""

import numpy as np
import pytest

from support.commands import contents, generate, halogen, save

GOOD = """\
format: 1
name: ocean
domains:
  - {name: west, size: {cell: 12, edge: 30}, shape: {cell: [4, 3]}}
  - {name: east, size: {cell: 12, edge: 30}}
patterns:
  cell_halo:
    location: cell
    links:
      - {from: west, to: east, HtoB: [2, 6, 10], BtoH: [0, 4, 8]}
      - {from: east, to: west, HtoB: [1, 5, 9], BtoH: [3, 7, 11]}
  edge_halo:
    location: edge
    links:
      - {from: west, to: east, HtoB: [5, 15], BtoH: [0, 10], sign: [1, -1]}
fields:
  h: {location: cell, levels: 79}
  u: {location: edge, levels: nlev, vector: true}
exchanges:
  dynamics:
    fields: {h: cell_halo, u: edge_halo}
"""

# What to replace, what to put there with ^ where the error must point, and what it must say.
MISTAKES = {
    "unequal lists": ("[2, 6, 10]", "^[2, 6, 10, 1]", "west -> east packs 4 points but unpacks 3"),
    "point too high": ("[2, 6, 10]", "[2, ^12, 10]", "point 12 is out of range", "index_base: 1"),
    "negative point": ("[0, 4, 8]", "[0, 4, ^-1]", "domain east has 12 cell points"),
    "range too far": ("[0, 4, 8]", "[0, ^{start: 4, count: 2, step: 9}]", "point 13 is out"),
    "huge range": ("[0, 4, 8]", "{start: 0, count: ^1000000000000}", "at most"),
    "huge point": ("[0, 4, 8]", f"[0, 4, ^{10**30}]", "at most"),
    "fraction": ("[0, 4, 8]", "[0, ^4.0, 8]", "must be an integer"),
    "octal": ("[0, 4, 8]", "[0, 4, ^010]", "leading zero"),
    "scalar list": ("[0, 4, 8]", "^4", "a list, a range or a file"),
    "index outside shape": ("[2, 6, 10]", "[2, 6, ^[4, 0]]", "index i runs from 0 to 3"),
    "pair without shape": ("[0, 4, 8]", "[0, 4, ^[0, 2]]", "needs a shape"),
    "element without table": ("[2, 6, 10]", "[2, 6, ^[2, 2, 0]]", "element_offsets"),
    "shape beyond size": ("[4, 3]", "^[4, 4]", "16 points, but the size is 12"),
    "missing file": ("[0, 4, 8]", "{file: ^absent.npy}", "cannot read", "absent.npy"),
    "bad sign": ("[1, -1]", "[1, ^0]", "must be 1 or -1"),
    "too few signs": ("[1, -1]", "^[1]", "1 value for 2 points"),
    "unknown key": ("levels: 79", "^levls: 79", "unknown key 'levls'", "did you mean 'levels'?"),
    "key in wrong case": ("HtoB: [5", "^htob: [5", "did you mean 'HtoB'?"),
    "unknown domain": ("from: east", "from: ^eastt", "unknown domain", "did you mean 'east'?"),
    "domain number": ("from: east", "from: ^2", "at most 1"),
    "unknown pattern": ("h: cell_halo", "h: ^cell_hallo", "did you mean 'cell_halo'?"),
    "unknown field": ("{h: cell", "{^hh: cell", "unknown field 'hh'"),
    "unknown location": ("{location: cell", "{location: ^cells", "did you mean 'cell'?"),
    "unknown type": ("levels: 79", "type: ^float46", "did you mean 'float64'?"),
    "wrong location": ("h: cell_halo", "h: ^edge_halo", "field h is on location cell"),
    "missing key": ("{from: east, to: west,", "^{from: east,", "lacks the key 'to'"),
    "repeated key": ("levels: 79", "levels: 79, ^levels: 80", "repeated key 'levels'", "line 17"),
    "conflict": ("[0, 4, 8]", "[0, 4, ^0]", "east[0] has two sources, west[2] and west[10]"),
    "chain": ("[1, 5, 9]", "[1, ^4, 9]", "west[6] -> east[4] -> west[7]", "link from the owner"),
    "both signs": ("[5, 15], BtoH: [0, 10]", "[5, 5], BtoH: [0, ^0]", "with both signs"),
    "negated onto itself": (
        "to: east, HtoB: [5, 15]",
        "to: west, HtoB: [5, ^10]",
        "west[10] is both a destination and a source",
    ),
    "not an identifier": ("name: ocean", "name: ^my-ocean", "not a C identifier"),
    "system header": ("name: ocean", "name: ^Time", "<time.h>"),
    "reserved prefix": ("name: ocean", "name: ^mpi_ocean", "reserved"),
    "same domain twice": ("name: east", "name: ^west", "collides"),
    "fields differ in case": ("  u: {", "  ^H: {", "'H' collides with 'h'", "more than case"),
    "extents differ in case": ("levels: nlev", "levels: nlev, components: ^NLEV", "collides"),
    "adjoint collides": (
        "exchanges:\n",
        "exchanges:\n  a_adjoint: {fields: {h: cell_halo}}\n"
        "  a: {fields: {h: cell_halo}, adjoint: ^true}\n",
        "'a_adjoint' collides",
    ),
    "adjoint of a sum": ("  dynamics:\n", "  dynamics:\n    op: add\n    adjoint: ^true\n", "copy"),
    "signs with max": ("u: edge_halo}", "u: ^edge_halo}\n    op: max", "vector field u"),
    "logical vector": ("vector: true", "vector: ^true, type: logical", "logical value has no sign"),
    **{
        f"{op} of {kind}": (
            "true}\nexchanges:\n",
            f"true}}\n  z: {{location: cell, type: {kind}}}\nexchanges:\n"
            f"  other: {{fields: {{h: cell_halo, z: cell_halo}}, {op.replace(' ', ' ^')}}}\n",
            f"cannot take the {kind} field z",
            cause,
        )
        for op, kind, cause in [
            ("op: min", "complex64", "no order"),
            ("op: max", "complex128", "no order"),
            ("op: mul", "complex128", "mixes the two parts"),
            ("op: add", "int8", "only copied"),
            ("op: max", "logical", "max is 'or'"),
            ("adjoint: true", "int16", "an adjoint adds"),
        ]
    },
    "no levels": ("levels: 79", "levels: ^0", "at least 1"),
    "bad order": ("levels: 79", "order: ^[point, level]", "once each"),
    "not a boolean": ("vector: true", "vector: ^maybe", "true or false"),
    "too few sizes": ("levels: 79", "size: ^[12]", "one per domain"),
    "no fields": ("{h: cell_halo, u: edge_halo}", "^{}", "has no fields"),
    "later format": ("format: 1", "format: ^2\nnovelty: 1", "only format 1"),
    "mesh and domains": ("domains:\n  -", "mesh: {kind: cartesian}\ndomains:\n  ^-", "beside"),
    "vector pair": ("vector: true", "partner: ^h", "but h has none"),
    "syntax": ("[0, 4, 8]}", "[0, 4, 8^}", "invalid YAML"),
    "tab": ("  h: {", "^\th: {", "tab"),
    "deep nesting": ("format: 1", "format: " + "[" * 32 + "^" + "[" * 900, "nested"),
}

MESH = "format: 1\nname: grid\nmesh: "
IDS = "{kind: ids, domains: [{name: a, ids: {n: [7, 8]}, owned: {n: [0]}}, {name: b, "
BAD_MESHES = [
    ("{kind: ^cartesain}", "did you mean 'cartesian'?"),
    ("{kind: cartesian, size: ^[2, 2, 2, 2]}", "1 to 3 axes"),
    ("{kind: cartesian, size: [4, 4], split: ^[2]}", "one per axis"),
    ("{kind: cartesian, size: [4, 4], split: ^[5, 1]}", "4 cells cannot be split into 5"),
    ("{kind: cartesian, size: [4], halo: ^-1}", "at least 0"),
    ("^{kind: cartesian, size: [9000, 9000, 9000], split: 900}", "the limit is"),
    ("{kind: icosahedral, nbp: ^1}", "at least 2"),
    ("{kind: icosahedral, nbp: 5, split: [1, ^5]}", "at most 4"),
    (IDS + "ids: {n: [8, ^7]}, owned: {n: [0, 1]}}]}", "id 7 has two owners, a[0] and b[1]"),
    (IDS + "ids: {n: [8, ^9007199254740993]}, owned: {n: [0]}}]}", "9007199254740993 has no owner"),
    (IDS + "ids: {n: [8, ^-1]}, owned: {n: [0, 1]}}]}", "b[1] is owned, but has the padding id"),
    (IDS + "ids: {n: [^-2]}}]}", "negative"),
    (IDS + "ids: {n: [8]}, owned: {n: [^1]}}]}", "out of range"),
    (IDS + "ids: {n: [8]}, orientation: {n: ^[1, 1]}}]}", "2 values for 1 point"),
]


def assert_refused(folder, marked, *words):
    before, _, after = marked.partition("^")
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    gen = generate(folder, GOOD)
    earlier = contents(gen)
    path = save(folder, before + after)
    for arguments in ([path, "-o", gen], [path, "-o", folder / "new"], ["expand", path]):
        result = halogen(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.startswith(f"{path}:{line}:{column}: error: "), result.stderr
        assert all(word in result.stderr for word in words), result.stderr
    assert contents(gen) == earlier
    assert not (folder / "new").exists()


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_is_refused(tmp_path, mistake):
    old, new, *words = MISTAKES[mistake]
    assert GOOD.count(old) == 1
    assert_refused(tmp_path, GOOD.replace(old, new), *words)


@pytest.mark.parametrize(("mesh", "words"), BAD_MESHES)
def test_bad_mesh_is_refused(tmp_path, mesh, words):
    assert_refused(tmp_path, MESH + mesh, words)


def test_field_shorter_than_its_pattern(tmp_path):
    marked = GOOD.replace("levels: 79", "size: 11").replace("h: cell_halo", "h: ^cell_halo")
    assert_refused(tmp_path, marked, "west[11]", "field h has 11 points")


def test_reversed_copy_with_a_shared_source_conflicts(tmp_path):
    marked = GOOD.replace("[2, 6, 10]", "[2, 6, ^2]") + "    reverse: true\n"
    assert_refused(tmp_path, marked, "reversed pattern", "west[2] has two sources")


def test_empty_file(tmp_path):
    assert_refused(tmp_path, "^", "empty")


def test_fault_sizes_differ_between_the_ends(tmp_path):
    path = save(tmp_path, GOOD.replace("[2, 6, 10]", "[2, 6]"))
    assert halogen("expand", path).stderr.splitlines() == [
        f"{path}:10:38: error: link west -> east packs 2 points but unpacks 3",
        "   10 |       - {from: west, to: east, HtoB: [2, 6], BtoH: [0, 4, 8]}",
        "      |                                      ^",
        "  help: HtoB and BtoH pair up one to one",
    ]


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (b"0 4\n  x8\n", "list.txt:2:3", "found 'x8'"),
        (b"0 4 8.5", "list.txt:1:5", "found '8.5'"),
        (b"0,,4,8", "list.txt:1:3", "missing"),
        (b"0\n,4,8", "list.txt:2:1", "missing"),
        (b"0\n#REF!\n4\n8", "list.txt:2:1", "found '#REF!'"),
        (b"0 4\n\n99\n", "list.txt:3:1", "point 99 is out of range"),
        (b"0 4 9999999999999999999", "list.txt:1:5", "63 bits"),
        (b"0 4 # caf\xe9\n8", "list.txt:1:10", "UTF-8"),
        (b"\x93NUMPY\x01\x00", "mesh.yaml:10:63", "not a usable .npy"),
        (np.array([0.0, 4.0, 8.0]), "mesh.yaml:10:63", "float64"),
        (np.array([0, 4, None]), "mesh.yaml:10:63", "not a usable .npy"),
    ],
)
def test_bad_list_file(tmp_path, content, place, words):
    with (tmp_path / "list.txt").open("wb") as file:
        file.write(content) if isinstance(content, bytes) else np.save(file, content)
    result = halogen("expand", save(tmp_path, GOOD.replace("[0, 4, 8]", "{file: list.txt}")))
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{tmp_path}/{place}: error: ")
    assert words in result.stderr


def test_fault_generator_fails_late(tmp_path):
    text = MESH + "{kind: cartesian, size: [200, 200, 200], periodic: true}\n"
    text += "fields: {h: {location: cell}}\nexchanges: {halo: {fields: {h: cell_halo}}}"
    result = halogen(save(tmp_path, text), "-o", tmp_path / "gen", "--unroll", "full")
    assert result.exit_code == 2
    assert "242408 statements" in result.stderr
    assert not (tmp_path / "gen").exists()
