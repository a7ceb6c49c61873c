"""The key `updates`, and calls that go wrong."""

import json

import jsonschema
import pytest

from support import ROOT
from support.builds import UNOPTIMISED
from support.commands import expand, generate, halogen, mpiexec, on_mesh, run, save

HERE = ROOT / "tests" / "updates"
LINE = on_mesh(kind="cartesian", size=12, split=3, periodic=True)


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("globe"), HERE / "mesh.yaml")


@pytest.fixture(scope="module")
def program(gen, link):
    return link(UNOPTIMISED, gen, HERE / "scenarios.c").rename(gen.parent / "scenarios")


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("refusals", {}),
        ("disagree_at_set_up", {}),
        ("disagree_later", {"DEBUG": "1"}),
        *(
            ("disagree_later", {"TIMEOUT": "2", "TRANSPORT": name})
            for name in ("shm", "mpi", "rma")
        ),
        ("disagree_on_what_is_new", {"TIMEOUT": "2"}),
        ("write_a_source", {"DEBUG": "1"}),
        ("share_buffers", {"TRANSPORT": "mpi"}),
    ],
)
def test_scenario(program, scenario, settings):
    variables = {f"HALOGEN_{key}": value for key, value in settings.items()}
    mpiexec(2, program, scenario, expect=8 if "TIMEOUT" in settings else 0, **variables)


def test_statistics_and_traces_name_a_call(program, tmp_path):
    trace = tmp_path / "trace.json"
    done = mpiexec(2, program, "refusals", HALOGEN_STATS="1", HALOGEN_TRACE=str(trace))
    name = "update(cell_halo float64 width=39)"
    [row] = [line for line in done.stderr.splitlines() if line.startswith(name)]
    assert row.removeprefix(name).split()[:2] == ["min", "3"]
    assert "update add(2 x cell_halo float64) (tables)" in done.stderr
    assert "update(cell_halo float64 width=40 wire=float32)" in done.stderr
    assert name in json.dumps(json.loads(trace.read_text()))


def test_debugging_on_one_rank_only_is_refused(program):
    ranks = ["-env", "HALOGEN_DEBUG", "1", program, "refusals", ":", "-n", 1, program, "refusals"]
    assert "are set on some ranks only" in mpiexec(1, *ranks, expect=1).stderr


def test_the_check_program_makes_updates(gen, link):
    done = mpiexec(3, link(UNOPTIMISED, gen))
    assert "update_cell_halo: ok" in done.stdout and "passed" in done.stdout


def test_minimal_output_has_updates(tmp_path):
    gen = generate(tmp_path, HERE / "mesh.yaml", "--minimal")
    UNOPTIMISED(f"-I{gen}", *gen.glob("*.c"), HERE / "scenarios.c", "-lm", "-o", gen / "program")
    mpiexec(2, gen / "program", "refusals")


def test_a_description_without_updates_says_so(tmp_path, link):
    gen = generate(tmp_path, on_mesh(kind="cubed_sphere", n=8) | {"name": "globe"})
    program = link(UNOPTIMISED, gen, HERE / "scenarios.c", "-include", "halogen_update.h")
    assert "add the key `updates`" in run(program, "refusals", expect=1).stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"updates": {}}, "this mesh has cell_halo"),
        ({"updates": True}, "write {}"),
        ({"updates": {"patterns": ["cell_hallo"]}}, "did you mean 'cell_halo'"),
        ({"updates": {"patterns": ["cell_halo"], "points": "last"}}, "fastest, slowest"),
        (
            {
                "updates": {},
                "fields": {"h": {"location": "cell"}},
                "exchanges": {"Updates": {"fields": {"h": "cell_halo"}}},
            },
            "rename the exchange",
        ),
    ],
)
def test_a_bad_key_is_refused(tmp_path, keys, words):
    result = halogen(save(tmp_path, LINE | keys), "-o", tmp_path / "gen")
    assert result.exit_code != 0 and words in result.output


def test_expand_keeps_the_updates(tmp_path):
    updates = {"patterns": ["cell_halo"], "points": "slowest"}
    expanded = expand(tmp_path, LINE | {"updates": updates})
    assert expanded["updates"] == updates
    jsonschema.validate(expanded, json.loads(halogen("schema").stdout))
    assert expand(tmp_path, expanded) == expanded
