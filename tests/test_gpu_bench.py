"""The GPU benchmark builds with both vendors' compilers, and verifies under the emulator."""

import importlib.util
import sys

import pytest

from support import ROOT
from support.commands import GCC, generate, mpiexec, run, runtime_objects
from support.emulator import compile_device, link_arguments

SCRIPT = ROOT / "tests" / "gpu" / "bench.py"
specification = importlib.util.spec_from_file_location("gpu_bench", SCRIPT)
bench = sys.modules["gpu_bench"] = importlib.util.module_from_spec(specification)
specification.loader.exec_module(bench)

STRICT = {
    "cuda": ["-arch=sm_90", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"],
    "hip": ["--offload-arch=gfx90a", "-Wall", "-Wextra", "-Wpedantic", "-Werror"],
}

# Both memory orders, signs, two sizes of value, more layers than one thread takes, and a reduction.
TINY = {
    "format": 1,
    "name": "tiny",
    "domains": [{"name": "west", "size": {"node": 8}}, {"name": "east", "size": {"node": 7}}],
    "patterns": {
        "halo": {
            "location": "node",
            "links": [
                {"from": 0, "to": 1, "HtoB": [3, 0, 2], "BtoH": [4, 5, 6], "sign": [1, -1, 1]},
                {"from": 1, "to": 0, "HtoB": [1, 2], "BtoH": [7, 6]},
            ],
        }
    },
    "fields": {
        "wind": {"location": "node", "levels": 6, "vector": True},
        "salt": {
            "location": "node",
            "type": "int32",
            "levels": 3,
            "components": 2,
            "order": ["level", "point", "component"],
        },
    },
    "exchanges": {
        "both": {"fields": {"wind": "halo", "salt": "halo"}},
        "total": {"fields": {"salt": "halo"}, "op": "add"},
    },
}


@pytest.fixture(
    params=[
        pytest.param(vendor, id=name, marks=pytest.mark.needs(vendor.compiler()[0]))
        for name, vendor in bench.VENDORS.items()
    ]
)
def vendor(request):
    return request.param


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    """Links the timing program, with the given text as its table-driven kernel."""
    folder = tmp_path_factory.mktemp("gpu_bench")
    gen = generate(folder, TINY, "--backend", "cuda")
    includes = [f"-I{gen}", f"-I{gen}/check", f"-I{bench.HERE}"]
    host = [*gen.glob("[!h]*.c"), *gen.glob("device/*.c")]
    host += [*gen.glob("check/*_reference.c"), *bench.C_SOURCES]
    GCC("-O0", "-DHALOGEN_CHECK_DEVICE", *includes, "-c", *host, cwd=folder)
    compile_device(GCC, [*gen.rglob("*.cu"), bench.HERE / "vendor.cu"], folder, *includes)
    objects = [*sorted(folder.glob("*.o")), *runtime_objects(GCC, gen)]

    def link(own, kernel):
        (own / "kernel.cu").write_text(kernel)
        rival = compile_device(GCC, [own / "kernel.cu"], own, *includes)
        GCC(*objects, *rival, *link_arguments(GCC, own), "-o", own / "bench")
        return own / "bench"

    return link


def test_every_contender_runs_and_is_verified(emulated, tmp_path):
    program = emulated(tmp_path, (bench.HERE / "table_kernel.cu").read_text())
    results = bench.read_results(mpiexec(1, program, 1).stdout)
    assert set(results["both"]) == {"bytes", "halogen", "tables", "launches", "copy"}
    assert results["both"]["bytes"] == 5 * (6 * 8 + 3 * 2 * 4)
    assert set(results["total"]) == {"bytes", "halogen"}


def test_a_wrong_contender_is_not_timed(emulated, tmp_path):
    kernel = (bench.HERE / "table_kernel.cu").read_text().replace("? -values[i]", "? +values[i]")
    done = mpiexec(1, emulated(tmp_path, kernel), 1, expect=1)
    assert "tables gave wrong values for both" in done.stderr
    assert "result" not in done.stdout


def test_the_ratios_are_the_rivals_times_over_ours():
    output = "".join(
        f"result halo 2000000 {contender} {time}\n"
        for contender, time in (("halogen", 10), ("tables", 25), ("launches", 40), ("copy", 9))
    )
    lines = list(bench.report(bench.read_results(output + "result sum 0 halogen 4\n")))
    assert lines[2] == "| halo | 2.00 | 10.0 | 25.0 | 40.0 | 9.0 | 2.50x | 90% |"
    assert lines[3] == "| sum | - | 4.0 | - | - | - | - | - |"


def test_the_vendors_compiler_takes_the_rivals(vendor, tmp_path, monkeypatch):
    monkeypatch.setenv(f"{vendor.variable}FLAGS", " ".join(["-O3", *STRICT[vendor.name]]))
    assert all(path.stat().st_size for path in bench.compile_rivals(vendor, tmp_path))


def test_without_a_gpu_the_command_says_so(vendor, tmp_path):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    options = ["--vendor", vendor.name, "--work", tmp_path]
    done = run(sys.executable, SCRIPT, *options, expect=2, **hidden)
    assert f"there is no GPU that {vendor.name} can use" in done.stderr
