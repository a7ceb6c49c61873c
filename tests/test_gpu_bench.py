"""`./run gpu` builds with both vendors' compilers, and runs offline under the emulator."""

import json
import os
import sys
import venv
from pathlib import Path

import pytest

from gpu.machine import VENDORS
from gpu.start import KIT
from gpu.tables import read_results, table
from support import ROOT, emulator
from support.builds import UNOPTIMISED
from support.commands import run

GPU = ROOT / "tests" / "gpu"
STRICT = {
    "cuda": ["-arch=sm_90", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"],
    "hip": ["--offload-arch=gfx90a", "-Wall", "-Wextra", "-Wpedantic", "-Werror"],
}
NO_NETWORK = {"PIP_NO_INDEX": "1", "http_proxy": "", "https_proxy": "", "PYTHONPATH": ""}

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
    params=[pytest.param(name, marks=pytest.mark.needs(v.compiler)) for name, v in VENDORS.items()]
)
def vendor(request):
    return request.param


def bare_machine(folder):
    """A PATH with no MPI, Ninja or installer, and a Python with no packages."""
    venv.create(folder / "python", symlinks=True)
    (folder / "bin").mkdir()
    absent = ("mpi", "hydra", "ninja", "python", "pip", "apt", "nvcc", "compute-")
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(absent):
            (folder / "bin" / program.name).symlink_to(program)
    return f"{folder}/python/bin:{folder}/bin"


def run_emulated(folder, *words, expect=0, **variables):
    (folder / "tiny.json").write_text(json.dumps(TINY))
    engine = " ".join(map(str, emulator.link_arguments(UNOPTIMISED)))
    settings = {"NVCC": str(GPU / "emulated_nvcc"), "NVCCFLAGS": "-O0", "CFLAGS": "-O0"}
    settings |= {"CUDA_LIBS": engine, "NCCL_LIBS": "-lm"}
    options = [folder / "tiny.json", "--rounds", 1, "--work", folder / "work"]
    return run(ROOT / "run", "gpu", *words, *options, expect=expect, **settings, **variables)


def test_the_stages_run_with_no_network_and_no_mpi(tmp_path):
    if not KIT.is_dir():
        assert not os.environ.get("CI"), f"CI must have {KIT}"
        pytest.skip("./run gpu --prepare makes the kit")
    assert sum(path.stat().st_size for path in KIT.iterdir()) < 40e6
    path = bare_machine(tmp_path)
    sanitizer = tmp_path / "bin" / "compute-sanitizer"
    sanitizer.write_text(f'#!/bin/sh\nshift 3\necho "$1" >> {tmp_path}/sanitised\nexec "$@"\n')
    sanitizer.chmod(0o755)
    output = run_emulated(tmp_path, PATH=path, **NO_NETWORK).stdout
    assert "Using mpich-" in output and "Using numpy-" in output
    stages = [line.split()[1] for line in output.splitlines() if line.startswith("stage: ")]
    assert stages == ["time", "check", "sanitise"]
    saved = {path.suffixes[0]: path for path in (tmp_path / "work").glob("*.txt")}
    assert all(
        "emulator" in path.name and " 0 failed" in path.read_text() for path in saved.values()
    )
    assert "| workload | MB | halogen | tables | launches | copy |" in saved[".time"].read_text()
    for label in ("two ranks on one card, over MPI", "one rank, NCCL, in a model's graph"):
        assert f"tiny, {label}: ok" in saved[".check"].read_text()
    assert "tiny_cuda_check" in (tmp_path / "sanitised").read_text()


def test_a_wrong_contender_is_not_timed(tmp_path):
    kernel = (GPU / "table_kernel.cu").read_text().replace("? -values[i]", "? +values[i]")
    (tmp_path / "wrong.cu").write_text(kernel)
    done = run_emulated(tmp_path, "time", expect=1, OTHER_TABLE_KERNEL=str(tmp_path / "wrong.cu"))
    assert "tables gave wrong values for both" in done.stdout
    assert "one rank, launched" not in done.stdout


def test_a_machine_without_the_kit_is_told_how_to_get_it(tmp_path):
    checkout = tmp_path / "checkout"
    (checkout / "tests" / "gpu").mkdir(parents=True)
    for name in ("pyproject.toml", "tests/gpu/start.py"):
        (checkout / name).write_text((ROOT / name).read_text())
    start = checkout / "tests" / "gpu" / "start.py"
    done = run("python3", start, expect=2, PATH=bare_machine(tmp_path), **NO_NETWORK)
    assert "mpich" in done.stderr and "./run gpu --prepare --python 3." in done.stderr


def test_the_ratios_are_the_rivals_times_over_ours():
    output = "".join(
        f"result halo 2000000 launched {contender} {time}\n"
        for contender, time in (("halogen", 10), ("tables", 25), ("launches", 40), ("copy", 9))
    )
    lines = list(table(read_results(output + "result sum 0 launched halogen 4\n")["launched"]))
    assert lines[2] == "| halo | 2.00 | 10.0 | 25.0 | 40.0 | 9.0 | 2.50x | 90% |"
    assert lines[3] == "| sum | - | 4.0 | - | - | - | - | - |"


def test_the_vendors_compiler_takes_the_rivals(vendor, tmp_path):
    includes = [f"-I{ROOT / 'runtime' / name}" for name in (".", "include", "abi")]
    flags = [
        "-std=c++17",
        "-O3",
        *STRICT[vendor],
        *includes,
        *["-DHALOGEN_HIP"] * (vendor == "hip"),
    ]
    for name in ("vendor", "table_kernel"):
        source, target = GPU / f"{name}.cu", tmp_path / f"{name}.o"
        run(VENDORS[vendor].compiler, *flags, "-c", source, "-o", target, HIP_PLATFORM="amd")
        assert target.stat().st_size


def test_without_a_gpu_the_command_says_so(vendor, tmp_path):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    flags = {f"{VENDORS[vendor].compiler.upper()}FLAGS": STRICT[vendor][0]}
    options = ["--vendor", vendor, "--work", tmp_path]
    done = run(sys.executable, GPU / "start.py", *options, expect=2, **hidden, **flags)
    assert f"there is no GPU that {vendor} can use" in done.stderr
