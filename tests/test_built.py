"""Meshes that a builder gives at start-up, and their records."""

import json

import numpy as np
import pytest
from test_bad_input import assert_refused

from support import ROOT, devices, driver
from support.builds import UNOPTIMISED
from support.commands import (
    CLANG,
    GCC,
    OPENMP,
    SANITIZED,
    expand,
    generate,
    halogen,
    mpiexec,
    on_mesh,
    save,
)
from support.mesh_files import MESHES, needs_real_meshes
from support.random_descriptions import random_description
from support.random_pairs import random_pairs

LOOSE = ROOT / "tests" / "built" / "loose.yaml"
FESOM = LOOSE.with_name("fesom.c")


@pytest.fixture(scope="module")
def loose(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("loose"), LOOSE)


def buildable(rng, seed, kind):
    if kind == "pairs":
        description, extents = random_pairs(rng, seed)
    else:
        description, extents = random_description(rng, seed, kind == "reductions")
    for field in description["fields"].values():
        if "size" in field:
            field["size"] = int(np.max(field["size"]))
    return description | {"fallback": True}, extents


def assert_right(program, description, ranks, rng, extents, kernels, **environment):
    inputs = driver.random_inputs(rng, description, extents)
    outputs = driver.drive(program, description, inputs, ranks, rng, extents, **environment)
    driver.assert_matches_oracle(description, inputs, outputs)
    assert set((program.parent / "arrays" / "kernels").read_text().split()) == {kernels}


@pytest.mark.parametrize("kind", ["copies", "reductions", "pairs"])
def test_halves_match_the_oracle(tmp_path, link, costly_seed, kind):
    rng = np.random.default_rng([costly_seed, len(kind), 7])
    description, extents = buildable(rng, costly_seed, kind)
    compiler, more = [
        (SANITIZED, {"HALOGEN_DEBUG": "1"}),
        (OPENMP, {"HALOGEN_THREADS": "3", "OMP_WAIT_POLICY": "passive"}),
        (CLANG, {"MPIR_CVAR_NUM_CLIQUES": "2"}),
    ][costly_seed % 3]
    program = link(compiler, generate(tmp_path, description, "--unroll", "none"), driver.SOURCE)
    for ranks, tables in [(1 + costly_seed % 2, "1"), (3 + costly_seed % 3, "1"), (2, "0")]:
        kernels = "tables" if tables == "1" else "specialised"
        settings = {"DRIVER_FORM": "halves", "HALOGEN_TABLES": tables, **more}
        assert_right(program, description, ranks, rng, extents, kernels, **settings)


def mesh_of_ids(rng, seed):
    """Dense or sparse ids, with padding, an empty domain, and many copies in one domain."""
    pool = np.arange(3000) if seed % 2 else rng.integers(2**62, size=3000)
    lists = [rng.choice([-1, *pool[:reach]], size) for reach, size in [(40, 90), (3000, 7000)]]
    lists += [np.empty(0, int), rng.choice(pool, 500), pool[100:900]]
    joined = np.concatenate(lists)
    order = rng.permutation(len(joined))
    owned = np.zeros(len(joined), bool)
    owned[order[np.unique(joined[order], return_index=True)[1]]] = True
    owned = np.split(owned & (joined >= 0), np.cumsum([len(ids) for ids in lists])[:-1])
    return lists, owned, [rng.choice([1, -1], len(ids)) for ids in lists]


def test_ids_match_the_oracle_and_the_generator(tmp_path, link, pair_seed):
    rng = np.random.default_rng([pair_seed, 8])
    lists, owned, orientations = mesh_of_ids(rng, pair_seed)
    domains = [
        {
            "ids": {"dof": ids.tolist()},
            "owned": {"dof": np.flatnonzero(own).tolist()},
            "orientation": {"dof": signs.tolist()},
        }
        for ids, own, signs in zip(lists, owned, orientations, strict=True)
    ]
    written = {
        "format": 1,
        "name": "random",
        "fallback": True,
        "mesh": {"kind": "ids", "domains": domains},
        "fields": {"h": {"location": "dof"}, "u": {"location": "dof", "vector": True}},
        "exchanges": {
            "fill": {"fields": {"h": "dof_halo", "u": "dof_halo"}, "adjoint": True},
            "sum": {"fields": {"h": "dof_shared", "u": "dof_shared"}, "op": "add"},
        },
    }
    description = expand(tmp_path, written)
    program = link(SANITIZED, generate(tmp_path, written, "--unroll", "none"), driver.SOURCE)
    folder = tmp_path / "arrays"
    folder.mkdir()
    for domain, ids in enumerate(lists):
        for pattern in ("dof_halo", "dof_shared"):
            ids.astype(np.int64).tofile(folder / f"{pattern}.{domain}.ids")
            orientations[domain].astype(np.intc).tofile(folder / f"{pattern}.{domain}.orientation")
            flags = owned[domain] if pattern == "dof_halo" else np.empty(0)
            flags.astype(np.intc).tofile(folder / f"{pattern}.{domain}.owned")
    settings = {"DRIVER_FORM": "ids", "HALOGEN_TABLES": "1"}
    assert_right(program, description, 3 + pair_seed % 2, rng, {}, "tables", **settings)
    # The specialised kernels are taken only if the builder found the generator's very transfers.
    assert_right(program, description, 2, rng, {}, "specialised", DRIVER_FORM="ids")


@pytest.mark.parametrize(
    ("backend", "number", "kind"),
    [("cuda", 3, "reductions"), ("hip", 0, "pairs"), ("omp", 1, "reductions")],
)
def test_devices_run_from_tables(tmp_path, backend, number, kind):
    rng = np.random.default_rng([number, 9])
    description, extents = buildable(rng, number, kind)
    gen = generate(tmp_path, description, "--backend", backend, "--unroll", "none")
    program = devices.build(UNOPTIMISED, gen, backend, driver.SOURCE)
    settings = {"DRIVER_FORM": "halves", "HALOGEN_TABLES": "1"}
    assert_right(program, description, 2 + number % 2, rng, extents, "tables", **settings)


def test_a_record_describes_the_same_exchanges(tmp_path, link):
    rng = np.random.default_rng(10)
    description, extents = buildable(rng, 3, "pairs")
    for field in description["fields"].values():
        field.pop("fill", None)  # a builder's lists tell no unreached points
    program = link(GCC, generate(tmp_path, description, "--unroll", "none"), driver.SOURCE)
    record = tmp_path / "a" / "b" / "random.yaml"
    inputs = driver.random_inputs(rng, description, extents)
    settings = {"DRIVER_FORM": "halves", "HALOGEN_RECORD": str(record.parent)}
    outputs = driver.drive(program, description, inputs, 3, rng, extents, **settings)
    for path in record.parent.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    whole = expand(tmp_path, record.read_text())
    driver.assert_matches_oracle(whole, inputs, outputs)

    # The user's own description, with a field that the recording build lacked.
    own = {key: description[key] for key in ("format", "name", "exchanges")}
    own |= {"index_base": 1, "fields": description["fields"] | {"new": {"location": "y"}}}
    for file in ("a/b/random.mesh.yaml", "a/b/random.yaml"):
        found = expand(tmp_path, own | {"mesh": {"kind": "recorded", "file": file}})
        assert found["fields"].pop("new")["location"] == "y"
        assert found == whole
    own["fields"]["h"] = own["fields"]["h"] | {"fill": 0}
    filled = save(tmp_path, own | {"mesh": {"kind": "recorded", "file": "a/b/random.yaml"}})
    assert "does not say which halo points it leaves unreached" in halogen("expand", filled).stderr

    for path in (record.with_suffix(".mesh.yaml"), record):
        path.write_text("# mine\n")
        with pytest.raises(AssertionError, match=f"{path.name} is not a record, so it stays"):
            driver.drive(program, description, inputs, 2, rng, extents, **settings)
        assert path.read_text() == "# mine\n"
    assert not list(record.parent.glob("*.draft"))


@pytest.mark.parametrize(
    ("file", "words"), [("absent.yaml", "cannot read"), ("mesh.yaml", "mesh.yaml is no record")]
)
def test_a_recorded_mesh_needs_a_record(tmp_path, file, words):
    marked = f"format: 1\nname: a\nmesh: {{kind: recorded, file: ^{file}}}\n"
    assert_refused(tmp_path, marked, words)


def test_several_communicators_record_into_one_folder(tmp_path, link, loose):
    program = link(SANITIZED, loose, LOOSE.with_name("writers.c"))
    done = mpiexec(3, program, tmp_path, HALOGEN_STATS="1", HALOGEN_TRACE=str(tmp_path / "t.json"))
    for file in ("loose.yaml", "loose.mesh.yaml"):
        found = expand(tmp_path, on_mesh(kind="recorded", file=file))
        writer = found["domains"][0]["size"]["cell"] - 3000
        (only,) = found["patterns"]["halo"]["links"]
        assert only["HtoB"] == [k * k % 1009 + writer for k in range(writer + 20)]
    assert not list(tmp_path.glob("*.draft"))
    traces = [json.loads(path.read_text()) for path in tmp_path.glob("t*.json")]
    assert [trace["traceEvents"][0]["args"]["name"] for trace in traces] == ["rank 0"] * 3
    starts = [line.split()[0] for line in done.stderr.splitlines()]
    assert starts == ["halogen:", "exchange", "fill", "mean", "max"] * 3


def test_bad_meshes_are_refused_on_all_ranks(link, loose):
    mpiexec(2, link(SANITIZED, loose, LOOSE.with_name("refusals.c")))


def test_check_program_uses_a_sample_mesh(tmp_path, link):
    whole_pairs = LOOSE.read_text().replace("  half: {fields: {x: halo}}\n", "")
    done = mpiexec(2, link(GCC, generate(tmp_path, whole_pairs)), HALOGEN_STATS="1")
    assert "loose_check passed on 2 ranks" in done.stdout
    assert "fill (tables)" in done.stderr


def test_other_commands_on_a_mesh_without_domains(tmp_path):
    expanded = expand(tmp_path, LOOSE.read_text())
    assert expanded["mesh"] == {"kind": "runtime", "patterns": {"halo": "cell", "unused": "edge"}}
    assert expand(tmp_path, expanded) == expanded
    assert "HALOGEN_RECORD" in halogen("explain", LOOSE).stderr
    assert "HALOGEN_RECORD" in halogen("numbering", LOOSE, "-o", tmp_path).stderr
    expanded["fields"]["short"]["size"] = [4, 4]
    assert "must be one number" in halogen("expand", save(tmp_path, expanded)).stderr


@needs_real_meshes
def test_fesoms_lists_on_two_partitions_and_from_its_record(tmp_path, link):
    def kernels(program, ranks, **environment):
        lines = mpiexec(ranks, program, MESHES / "fesom2" / "pi", **environment).stdout.splitlines()
        assert [line.partition(": ")[2] for line in lines] == ["0 wrong values"] * 2
        return {line.split()[4] for line in lines}

    program = link(GCC, generate(tmp_path, FESOM.with_suffix(".yaml")), FESOM)
    assert kernels(program, 2) == {"tables:"}
    assert kernels(program, 8, HALOGEN_RECORD=str(tmp_path / "recorded")) == {"tables:"}
    program = link(GCC, generate(tmp_path, tmp_path / "recorded" / "ocean.yaml"), FESOM)
    assert kernels(program, 8) == {"specialised:"}
    assert kernels(program, 2) == {"tables:"}
