"""The vendors' own compilers build the output, with no warning and no spill. Nothing runs."""

import re
import shutil

import pytest

from support import ROOT
from support.builds import COMMON_CFLAGS
from support.commands import WARNINGS, generate, run

HEAT = ROOT / "examples" / "heat"
COMPILERS = {"cuda": "nvcc", "hip": "hipcc"}
FLAGS = {
    "cuda": "-O3 --Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -Xptxas -v "
    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90",
    "hip": "-O3 -Wall -Wextra -Werror --offload-arch=gfx90a",
}

# Every type, role and kind of piece.
EVERYTHING = """\
format: 1
name: all
mesh: {kind: icosahedral, nbp: 10}
fields:
  u: {location: edge, levels: 79, vector: true}
  q: {location: cell, type: float32, levels: nlev, components: 5, order: [component, level, point]}
  n: {location: edge, type: int32, vector: true}
  m: {location: vertex, type: int64, levels: nlev}
  z: {location: edge, type: complex64, vector: true}
  b: {location: edge, type: int8, vector: true}
  s: {location: edge, type: int16, vector: true}
  w: {location: edge, levels: nlev, vector: true, wire: float32}
exchanges:
  halo: {fields: {u: e1, q: i1, n: e0, m: z1, z: e0}, adjoint: true}
  narrow: {fields: {b: e0, s: e0, w: e0}}
  least: {fields: {q: i1, m: z1}, op: min, reverse: true}
"""


@pytest.fixture(params=[pytest.param(v, marks=pytest.mark.needs(c)) for v, c in COMPILERS.items()])
def vendor(request):
    return request.param


def compile_and_count_spills(vendor, source, folder, *flags):
    """Returns how many kernels there were."""
    command = [COMPILERS[vendor], "-std=c++17", *FLAGS[vendor].split(), *flags]
    if vendor == "cuda":
        report = run(*command, "-c", source, "-o", folder / "kernels.o").stderr
        spills = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", report)
    else:
        run(
            *command,
            "-Wno-unused-command-line-argument",
            "--cuda-device-only",
            "-S",
            source,
            "-o",
            folder / "kernels.s",
        )
        report = (folder / "kernels.s").read_text()
        sizes = re.findall(r"\.private_segment_fixed_size: (\d+)", report)
        spills = list(zip(sizes, re.findall(r"\.vgpr_spill_count: (\d+)", report), strict=True))
    assert set(spills) == {("0", "0")}
    return len(spills)


def test_kernels_have_no_warning_spill_or_division(tmp_path, vendor):
    gen = generate(tmp_path, EVERYTHING, "--backend", vendor)
    for source in sorted((gen / vendor).glob("all_*")):
        assert compile_and_count_spills(vendor, source, tmp_path, f"-I{gen}") >= 2
    if vendor == "cuda":
        ptx = tmp_path / "halo.ptx"
        run("nvcc", "-O3", "-ptx", f"-I{gen}", gen / "cuda" / "all_halo.cu", "-o", ptx)
        assert "ld.global" in ptx.read_text()
        # A copy must move bits: no division by a register, no atomics, no floating-point sign.
        assert not re.search(r"\b(div|rem)\.\w+\s.*%\w+;|\b(atom|red)\.|neg\.f", ptx.read_text())


def test_straight_line_kernels_compile(tmp_path, vendor):
    path = ROOT / "tests" / "golden" / "channel" / "mesh.yaml"
    gen = generate(tmp_path, path, "--backend", vendor, "--unroll", "full")
    (source,) = (gen / vendor).glob("channel_halo.*")
    assert compile_and_count_spills(vendor, source, tmp_path, f"-I{gen}") >= 3


def test_ninja_builds_the_library_and_the_check(tmp_path, vendor):
    gen = generate(tmp_path, HEAT / "mesh.yaml", "--backend", vendor)
    run("ninja", "-C", gen, CFLAGS=COMMON_CFLAGS)
    assert (gen / f"heat_{vendor}_check").exists()
    has_nvtx = b"NVTX_INJECTION" in (gen / f"libheat_{vendor}.a").read_bytes()
    assert has_nvtx == (vendor == "cuda")


def test_heat_example_builds_from_vendored_sources(tmp_path, vendor):
    folder = shutil.copytree(HEAT, tmp_path / "heat")
    generate(folder, folder / "mesh.yaml", "--backend", "cuda,hip")
    run("make", "-C", folder, f"build/heat_{vendor}", f"CFLAGS={' '.join(WARNINGS)}")
    assert "T heat_step_start_device" in run("nm", folder / "build" / f"heat_{vendor}").stdout
