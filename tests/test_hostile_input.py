"""Files as people save them, files far beyond the limits, and files damaged at random."""

import gzip
import re
import resource
import subprocess
import sys

import numpy as np
import pytest

from support import ROOT
from support.commands import contents, generate, halogen, on_mesh, save
from support.mesh_files import FESOM_STRIP, write_mosaic, write_netcdf

CLEAN = """\
format: 1
name: ocean
domains:
  - {name: west, size: {cell: 12}}
  - {name: east, size: {cell: 12}}
patterns:
  halo:
    location: cell
    links:
      - {from: west, to: east, HtoB: {file: list.txt}, BtoH: [0, 4, 8], sign: [1, 1, -1]}
fields:
  h: {location: cell, levels: 3, vector: true}
  u: {location: cell, levels: 3, vector: true}
exchanges:
  step: {fields: {h: halo, u: halo}}
"""


def output_of(folder, description=CLEAN, points="2 2 10"):
    folder.mkdir()
    for name, text in (("mesh.yaml", description), ("list.txt", points)):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return contents(generate(folder, folder / "mesh.yaml"))


@pytest.mark.parametrize(
    "saved",
    [
        {"description": CLEAN.replace("\n", "\r\n").encode("utf-8-sig")},
        {"description": f"# Océan, à 1°\n{CLEAN}".encode("utf-16")},
        {"description": CLEAN.replace("[1, 1,", "[+1, +1,").replace("true", "True")},
        {"description": re.sub("u: {loc.*", "u: {<<: *like}", CLEAN.replace("h: {", "h: &like {"))},
        {"points": "2,\t2,\r\n+10\r\n\x1a"},
        {"points": " 2*2, 10\n"},
        {"points": "2*+2 1*10 ! côté ouest".encode("utf-16")},
    ],
    ids=["Windows", "UTF-16", "spellings", "merge key", "tabs", "Fortran", "Fortran in UTF-16"],
)
def test_a_saved_form_gives_the_clean_output(tmp_path, saved):
    assert output_of(tmp_path / "modèle à jour", **saved) == output_of(tmp_path / "clean")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("west", "010", "'010' is not a C identifier"),
        ("west", "1e3", "'1e3' is not a C identifier"),
        ("west", "1:30", "'1:30' is not a C identifier"),
        ("west", "'a*/b'", "not a C identifier"),
        ("levels: 3", "levels: 010", "octal"),
        ("levels: 3", "levels: 1e3", "must be an integer"),
        ("levels: 3", "levels: 1:30", "must be an integer"),
        ("vector: true", "vector: no", "true or false"),
        ("[0, 4, 8]", "[4, 8, 12]", "set index_base: 1"),
    ],
)
def test_yamls_traps_are_not_misread(tmp_path, old, new, cause):
    with pytest.raises(AssertionError, match=cause):
        output_of(tmp_path / "trap", CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (b"2\n1,000\n", "thousands separator"),
        (b"2.0e+00 2 10", "numpy.savetxt"),
        (gzip.compress(b"2 2 10", mtime=0), "compressed with gzip"),
        ("2 2 10".encode("utf-16-le"), "no byte-order mark"),
    ],
    ids=["thousands", "reals", "gzip", "bare UTF-16"],
)
def test_a_list_that_would_be_misread_is_refused(tmp_path, points, cause):
    (tmp_path / "list.txt").write_bytes(points)
    assert cause in halogen("expand", save(tmp_path, CLEAN)).stderr


def test_several_errors_in_one_run(tmp_path):
    (tmp_path / "list.txt").write_text("2 2 99")
    text = CLEAN.replace("h: {location: cell, levels", "h: {location: cell, levls")
    text += "  other: {fields: {u: hallo}}\n  third: {fields: {u: halo}, op: sum}\n"
    lines = halogen("expand", save(tmp_path, text)).stderr.splitlines()
    causes = ["point 99 is out of range", "'levls'", "'hallo'", "'sum'"]
    errors = [line for line in lines if ": error: " in line]
    assert [cause in line for cause, line in zip(causes, errors, strict=True)] == [True] * 4

    (tmp_path / "list.txt").write_text("2 3 10")
    text = CLEAN.replace("[0, 4, 8]", "[0, 0, 8]") + "  low: {fields: {u: halo}, op: min}\n"
    report = halogen("expand", save(tmp_path, text)).stderr
    assert (report.count("conflict in"), report.count("op: min has no meaning")) == (1, 1)


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
RANGE = "{start: 0, count: 100000000}"
TOO_MUCH = {
    "alias bomb": (f"a0: &a0 [1]\n{ALIASES}", "aliases and ranges"),
    "long range": (CLEAN.replace("[0, 4, 8]", "{start: 0, count: 1000000000000}"), "at most"),
    "range past the domain": (CLEAN.replace("[0, 4, 8]", RANGE), "out of range"),
    "many ranges": (CLEAN.replace("[0, 4, 8]", f"[{f'{RANGE}, ' * 50}]"), "aliases and ranges"),
    "nesting": ("[" * 100 + "]" * 100, "nested more than"),
    "endless nesting": ("[" * 100_000, "nest"),
    "repeats": (CLEAN.replace("list.txt", "repeats.txt"), "repeat counts"),
    "endless file": (CLEAN.replace("list.txt", "/dev/zero"), "larger than"),
    "huge file": (CLEAN.replace("list.txt", "huge.txt"), "larger than"),
    "unrolled": (
        "format: 1\nname: box\nmesh: {kind: cartesian, size: [700, 700, 700], periodic: true}\n"
        "fields: {h: {location: cell}}\nexchanges: {halo: {fields: {h: cell_halo}}}",
        "--unroll full would give",
    ),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_limits_hold_within_two_gigabytes_and_seconds(tmp_path, case):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (tmp_path / "list.txt").write_text("2 2 10")
    (tmp_path / "repeats.txt").write_text("999999999999*1")
    with (tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(1 << 36)
    text, cause = TOO_MUCH[case]
    command = [sys.executable, "-m", "halogen_hpc", save(tmp_path, text), "-o", tmp_path / "gen"]
    done = subprocess.run(
        [*command, "--unroll", "full"], capture_output=True, text=True, preexec_fn=cap
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "gen").exists()


def write_samples(folder):
    """Returns each file that may be damaged, with the description that reads it."""
    texts = {
        "mesh.yaml": CLEAN,
        "list.txt": "2*2, 10 # west\n",
        "graph": "% a ring\n4 4 11\n1 2 7 4 7\n1 1 7 3 7\n1 2 7 4 7\n1 1 7 3 7\n",
        "part": "0\n0\n1\n1\n",
        **FESOM_STRIP,
    }
    (folder / "dist_2").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text)
    np.save(folder / "list.npy", [2, 2, 10])
    write_mosaic(
        folder / "mosaic.nc",
        ["a"],
        [("a", "a", "8:8,1:8::1:1,1:8"), ("a", "a", "1:4,8:8::8:5,8:8")],
    )
    topology = {
        "cf_role": "mesh_topology",
        "topology_dimension": 2,
        "face_node_connectivity": "faces",
    }
    faces = ("face corner", np.array([[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]], "i4"), {})
    write_netcdf(
        folder / "ugrid.nc",
        {"mesh": ("", np.int32(0), topology), "faces": faces},
        "NETCDF3_CLASSIC",
    )
    graph = on_mesh(kind="graph", file="graph", partition="part")
    return {
        "mesh.yaml": None,
        "list.txt": CLEAN,
        "list.npy": CLEAN.replace("list.txt", "list.npy"),
        "graph": graph,
        "part": graph,
        "mosaic.nc": on_mesh(kind="mosaic", file="mosaic.nc"),
        "ugrid.nc": on_mesh(kind="ugrid", file="ugrid.nc", partition="part"),
    } | dict.fromkeys(FESOM_STRIP, on_mesh(kind="fesom", dist="dist_2"))


WORDS = [
    b"-1",
    b"0",
    b"7",
    b"99999999999999999999",
    b"2147483648",
    b"*",
    b"\n",
    b" ",
    b"\xff",
    b"\0",
]
WORDS += [b"[", b"{", b"}", b":", b",", b"&a ", b"*a", b"1.5", b"%", b"'", b"true", b"nan"]


def damaged(rng, data):
    for _ in range(rng.integers(1, 3)):
        tokens = re.findall(rb"\w+|\W", data) or [b""]
        place, word = rng.integers(len(tokens)), WORDS[rng.integers(len(WORDS))]
        changes = [[word], [word], [], [tokens[place], word], [tokens[rng.integers(len(tokens))]]]
        tokens[place : place + 1] = changes[rng.integers(len(changes))]
        data = b"".join(tokens[: place + 1] if rng.random() < 0.05 else tokens)
    return data


def test_fuzzed_files_are_read_or_refused_with_a_place(tmp_path, costly_seed):
    rng = np.random.default_rng(costly_seed)
    outcomes = set()
    for name, description in write_samples(tmp_path).items():
        clean = (tmp_path / name).read_bytes()
        for turn in range(20 if description else 100):
            (tmp_path / name).write_bytes(damaged(rng, clean) if turn else clean)
            path = save(tmp_path, description) if description else tmp_path / name
            result = halogen("expand", "--coordinates", path)
            assert result.exit_code == 0 or (
                turn and re.match(r".+:\d+:\d+: error: ", result.stderr)
            ), result.stderr
            outcomes.add(result.exit_code)
        (tmp_path / name).write_bytes(clean)
    assert outcomes == {0, 2}


def test_a_pickle_is_never_loaded(tmp_path):
    class Witness:
        def __reduce__(self):
            return type(ROOT).touch, (tmp_path / "loaded",)

    np.save(tmp_path / "list.npy", np.array([Witness()]), allow_pickle=True)
    assert halogen("expand", save(tmp_path, CLEAN.replace("list.txt", "list.npy"))).exit_code == 2
    assert not (tmp_path / "loaded").exists()
