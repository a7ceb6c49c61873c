"""The runtime's structure, its contract with generated code, and the files that users get."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter

import pytest

from halogen_hpc.render.runtime import abi_number
from support import ROOT
from support.builds import COMMON_CFLAGS, UNOPTIMISED
from support.commands import GCC, contents, generate, mpiexec, run, runtime_object

RUNTIME = ROOT / "runtime"
HEAT = ROOT / "examples" / "heat"
# A layer may use those of a lower number, and itself.
LAYERS = {"include": 0, "abi": 1, "core": 2, "transports": 3, "mesh": 3, "parts": 3, "update": 4}
LAYERS |= {"assemble": 5, "device": 6, "fortran": 7, "python": 7, "check": 7, "bench": 8}

CONTRACT = ["abi/halogen_plan.h", "abi/halogen_kinds.h"]
CONTRACT += ["device/halogen_device_plan.h", "device/halogen_device_start.h"]
# A released line never changes. Add one for the next number.
CONTRACT_DIGESTS = {3: "af246ee87e094852", 4: "b1c3f3ee3aafe566"}


def layer_of(path):
    return path.relative_to(RUNTIME).parts[0].partition(".")[0]


@pytest.fixture(scope="module")
def uses(tmp_path_factory):
    """For each file of the runtime, those whose text it includes or whose symbols it needs."""
    files = [path for path in RUNTIME.rglob("*") if path.suffix in (".c", ".h", ".cu", ".hip")]
    by_name = {path.name: path for path in files if path.name.startswith("halogen")}
    graph = {
        path: {
            by_name.get(name) or RUNTIME / name
            for name in re.findall(r'#include "(.+)"', path.read_text())
        }
        for path in files
    }
    folder = tmp_path_factory.mktemp("layers")
    folders = (".", "include", "abi", "device", "fortran", "check")
    includes = [f"-I{RUNTIME / name}" for name in folders]

    def compiled(source):
        target = folder / "_".join(source.with_suffix(".o").relative_to(RUNTIME).parts)
        UNOPTIMISED(*includes, "-c", "-MMD", source, "-o", target)
        return f"{target}"

    sources = [path for path in files if path.suffix == ".c" and path.parent.name != "omp"]
    with ThreadPoolExecutor(2) as pool:
        source_of = dict(zip(pool.map(compiled, sources), sources, strict=True))
    listed = {path: [] for path in sources}
    for line in run("nm", "-gPA", *source_of).stdout.splitlines():
        target, symbol = line.split(": ")
        listed[source_of[target]].append(symbol.split()[:2])
    homes = {name: path for path in sources for name, kind in listed[path] if kind != "U"}
    for path in sources:
        graph[path] |= {homes[name] for name, kind in listed[path] if kind == "U" and name in homes}
    assert RUNTIME / "core/route.c" in graph[RUNTIME / "core/exchange.c"]
    return graph


def test_each_layer_uses_only_those_below_it(uses):
    assert not [
        f"{user.relative_to(RUNTIME)} uses {used.relative_to(RUNTIME)}"
        for user in uses
        for used in uses[user]
        if layer_of(used) != layer_of(user) and LAYERS[layer_of(used)] >= LAYERS[layer_of(user)]
    ]


def test_no_files_use_each_other_in_a_circle(uses):
    assert len(list(TopologicalSorter(uses).static_order())) == len(uses)


def test_a_change_of_the_contract_raises_the_abi_number():
    text = "".join((RUNTIME / name).read_text() for name in CONTRACT)
    tokens = re.findall(r"\w+|[^\s\\]", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL))
    digest = hashlib.sha256(" ".join(tokens).encode()).hexdigest()[:16]
    assert CONTRACT_DIGESTS.get(abi_number()) == digest, "raise HALOGEN_ABI in halogen.h"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("whole"), HEAT / "mesh.yaml")


def test_the_core_links_and_runs_alone(whole, tmp_path):
    core = runtime_object(GCC, whole, whole / "halogen_core.c")
    GCC(f"-I{whole}", ROOT / "tests/c/core_alone.c", core, "-o", tmp_path / "alone")
    assert mpiexec(2, tmp_path / "alone").stdout.split() == ["11", "21", "31"]


def test_a_small_description_has_few_files(whole):
    names = list(contents(whole))
    assert len(names) <= 35
    assert len([name for name in names if re.fullmatch(r"(\w+/)?halogen\w*\.c", name)]) <= 10


# ---- --minimal ----


@pytest.fixture(scope="module")
def minimal(tmp_path_factory):
    gen = generate(tmp_path_factory.mktemp("minimal"), HEAT / "mesh.yaml", "--minimal")
    files = contents(gen)
    run("ninja", "-C", gen, CFLAGS=COMMON_CFLAGS)
    GCC(f"-I{gen}", HEAT / "model.c", gen / "libheat.a", "-lm", "-o", gen / "model")
    return files, gen / "model"


def test_minimal_output_is_small(minimal):
    files, _ = minimal
    assert len(files) <= 15
    runtime = [text for name, text in files.items() if re.fullmatch(r"halogen\w*\.[ch]", name)]
    assert 0 < sum(text.count(b"\n") for text in runtime) <= 4500


def test_minimal_output_gives_the_same_result_on_its_transports(minimal):
    _, model = minimal
    [alone] = re.findall(r"checksum \S+", mpiexec(1, model).stdout)
    for transport in ("auto", "mpi", "shm"):
        assert alone in mpiexec(2, model, HALOGEN_TRANSPORT=transport).stdout


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        *(("TRANSPORT", name, f"the transport {name}") for name in ("direct", "rma", "mock")),
        *((name, "1", f"HALOGEN_{name}") for name in ("DEBUG", "MAP", "STATS", "TRACE", "TUNE")),
    ],
)
def test_a_setting_for_an_absent_part_says_so(minimal, variable, value, named):
    done = mpiexec(1, minimal[1], expect=1, **{f"HALOGEN_{variable}": value})
    assert f"{named} is not in this runtime, which was generated with --minimal" in done.stderr


@pytest.mark.parametrize(
    ("description", "options"),
    [
        ("tests/built/loose.yaml", []),
        ("tests/c/ring.yaml", ["--backend", "omp"]),
        ("tests/fortran/mesh.yaml", ["--fortran"]),
    ],
    ids=["builder", "device", "fortran"],
)
def test_minimal_output_has_every_part_that_it_calls(tmp_path, description, options):
    gen = generate(tmp_path, ROOT / description, "--minimal", *options)
    run("ninja", "-C", gen, CFLAGS=COMMON_CFLAGS, FFLAGS="-O0")
    listing = run("nm", "-gP", max(gen.glob("lib*.a"), key=lambda path: len(path.name))).stdout
    symbols = re.findall(r"^(halogen_\w+) (\w)", listing, re.MULTILINE)
    missing = {name for name, _ in symbols} - {name for name, kind in symbols if kind != "U"}
    # Only a model that calls these two needs them, and it brings their libraries.
    assert symbols and missing <= {"halogen_register_nccl", "halogen_register_nvshmem"}
