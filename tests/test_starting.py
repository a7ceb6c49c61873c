"""`halogen init`, `halogen schema`, and the lists that build tools ask for."""

import json
import shutil

import jsonschema
import pytest
import yaml

from halogen_hpc.read import mesh_kinds, values
from halogen_hpc.starters import STARTERS
from support import ROOT
from support.commands import contents, expand, generate, halogen, on_mesh, save
from support.mesh_files import MESHES, needs_real_meshes, write_mosaic

SCHEMA = json.loads(halogen("schema").stdout)
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
FILES = {
    "graph": ("metis/4elt.graph", "graph.info"),
    "mpas": ("mpas/mesh.QU.1920km.151026.nc", "mesh.nc"),
    "ugrid": ("ugrid/mesh_C12.nc", "mesh.nc"),
    "fesom": ("fesom2/pi/dist_8", "dist_8"),
}
EXPLICIT = """
format: 1
name: all
domains:
  - {size: {cell: 8}}
patterns:
  halo:
    location: cell
    links: [{from: 0, to: 0, HtoB: {start: 0, count: 1}, BtoH: [{file: seven}]}]
  same: {of: halo, unreached: {domain0: [3]}}
fields:
  h: {location: cell, levels: 2, type: int32, vector: true, order: [level, point, component]}
exchanges:
  halo: {fields: {h: halo}, op: add, reverse: false}
updates: {points: slowest}
"""


def starter(folder, kind):
    assert halogen("init", kind, "-o", folder / f"{kind}.yaml").exit_code == 0
    return folder / f"{kind}.yaml"


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=[needs_real_meshes] if kind in FILES else [])
        for kind in [*mesh_kinds.KINDS, "explicit"]
    ],
)
def test_every_kind_has_a_starter_that_generates(tmp_path, kind):
    path = starter(tmp_path, kind)
    VALIDATOR.validate(yaml.safe_load(path.read_text()))
    if kind == "mosaic":
        write_mosaic(
            tmp_path / "C48_mosaic.nc",
            ["one"],
            [("one", "one", "16:16,1:16::1:1,1:16"), ("one", "one", "1:16,16:16::1:16,1:1")],
        )
    if kind == "recorded":
        (tmp_path / "model.mesh.yaml").write_text(starter(tmp_path, "explicit").read_text())
    if kind in FILES:
        (tmp_path / FILES[kind][1]).symlink_to(MESHES / FILES[kind][0])
    assert (generate(tmp_path, path) / "model_halo.c").exists()


def test_init_keeps_a_file_that_is_there(tmp_path):
    path = save(tmp_path, "mine")
    assert "File exists" in halogen("init", "-o", path).stderr
    assert path.read_text() == "mine"


def records_in(schema):
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        yield frozenset(schema["required"]), frozenset(schema["properties"])
    for inner in schema.values() if isinstance(schema, dict) else schema:
        if isinstance(inner, dict | list):
            yield from records_in(inner)


def test_schema_and_reader_have_the_same_keys(tmp_path, monkeypatch):
    read, record = set(), values.record

    def spy(node, what, required, optional=()):
        # A range takes `file` only to suggest it for a misspelling.
        keys = {*required, *optional} - ({"file"} if what == "a range" else set())
        read.add((frozenset(required), frozenset(keys)))
        return record(node, what, required, optional)

    monkeypatch.setattr(values, "record", spy)
    (tmp_path / "seven").write_text("7")
    expand(tmp_path, EXPLICIT)
    for keys in ({"walls": {}}, {"omit": {"file": "mask_table"}}):
        halogen("expand", save(tmp_path, on_mesh(kind="cartesian", size=[4], **keys)))
    for kind in STARTERS:
        halogen("expand", starter(tmp_path, kind))
    assert read == set(records_in(SCHEMA))


def with_one_value_changed(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        deeper = with_one_value_changed(tree[key]) if isinstance(tree[key], dict | list) else []
        for value in [-1, 0, 1, 1.5, "add", [], [1], {}, *deeper]:
            changed = tree.copy()
            changed[key] = value
            yield changed


def test_schema_accepts_all_that_the_reader_does(tmp_path):
    (tmp_path / "seven").write_text("7")
    verdicts = set()
    for changed in with_one_value_changed(yaml.safe_load(EXPLICIT)):
        is_read = halogen("expand", save(tmp_path, changed)).exit_code == 0
        verdicts.add((is_read, VALIDATOR.is_valid(changed)))
    assert verdicts == {(True, True), (False, True), (False, False)}
    for path in [*ROOT.glob("examples/*/*.yaml"), *ROOT.glob("tests/**/*.yaml")]:
        VALIDATOR.validate(yaml.safe_load(path.read_text()))
    VALIDATOR.validate(
        expand(tmp_path, starter(tmp_path, "icosahedral").read_text(), "--coordinates")
    )


@pytest.mark.parametrize("options", [[], ["--no-runtime"], ["--fortran", "--backend", "cuda,omp"]])
def test_list_outputs_names_what_is_written(tmp_path, options):
    path = ROOT / "examples" / "heat" / "mesh.yaml"
    listed = halogen(path, "-o", tmp_path / "gen", "--list-outputs", *options).stdout.splitlines()
    assert not (tmp_path / "gen").exists()
    gen = generate(tmp_path, path, *options)
    assert listed == [str(gen / name) for name in sorted(contents(gen))]


def test_depfile_escapes_its_paths_or_refuses_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples" / "builds", "a $#:b")
    assert halogen("a $#:b/ice.yaml", "-o", "gen", "--depfile", "ice.d").exit_code == 0
    inputs = [r"a\ $$\#\:b/ice.yaml", r"a\ $$\#\:b/edge.txt"]
    assert (
        tmp_path / "ice.d"
    ).read_text() == "ice.d: \\\n  {0} \\\n  {1}\n\n{0}:\n\n{1}:\n".format(*inputs)
    (tmp_path / "a $#:b").rename("a\nb")
    assert "cannot name" in halogen("a\nb/ice.yaml", "-o", "new", "--depfile", "ice.d").stderr
    assert not (tmp_path / "new").exists()


def test_a_users_own_cmake_lists_stay(tmp_path):
    (tmp_path / "gen").mkdir()
    (tmp_path / "gen" / "CMakeLists.txt").write_text("mine")
    gen = generate(tmp_path, ROOT / "examples" / "heat" / "mesh.yaml")
    assert (gen / "CMakeLists.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("depfile", "cause"),
    [
        ("model.c", "will not replace it"),
        ("loop", "will not replace it"),
        ("gen/heat.h", "the name of an output"),
        ("deps(1)", "cannot name"),
    ],
)
def test_depfile_replaces_nothing_else(tmp_path, monkeypatch, depfile, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.c").write_text("mine")
    (tmp_path / "loop").symlink_to("loop")
    shutil.copy(ROOT / "examples" / "heat" / "mesh.yaml", tmp_path)
    assert cause in halogen("mesh.yaml", "-o", "gen", "--depfile", depfile).stderr
    assert (tmp_path / "model.c").read_text() == "mine"
    assert not (tmp_path / "gen").exists()


def test_a_users_file_stays_even_if_an_old_manifest_lists_it(tmp_path):
    description = ROOT / "examples" / "heat" / "mesh.yaml"
    gen = generate(tmp_path, description)
    (gen / "build.ninja").write_text("mine")
    assert "will not replace it" in halogen(description, "-o", gen).stderr
    assert (gen / "build.ninja").read_text() == "mine"
