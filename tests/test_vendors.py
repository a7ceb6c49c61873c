"""The vendors' own compilers build the output, with no warning and no spill. Nothing runs."""

import re
import shutil

import pytest

from support import ROOT
from support.builds import COMMON_CFLAGS
from support.commands import WARNINGS, generate, run
from support.other_mpis import installed

HEAT = ROOT / "examples" / "heat"
LINKING = ROOT / "tests" / "gpu" / "linking"
COMPILERS = {"cuda": "nvcc", "hip": "hipcc"}
FLAGS = {
    "cuda": "-O3 --Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -Xptxas -v "
    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90",
    "hip": "-O3 -Wall -Wextra -Werror --offload-arch=gfx90a",
}

EVERYTHING = (ROOT / "tests" / "gpu" / "cases" / "all.yaml").read_text()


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


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_ninja_builds_the_library_and_the_check(tmp_path, vendor):
    """As in NVIDIA's HPC SDK and in conda, no libraries lie beside the nvcc that is called."""
    gen = generate(tmp_path, HEAT / "mesh.yaml", "--backend", vendor)
    nvcc = write_script(tmp_path / "compilers" / "bin" / "nvcc", 'exec nvcc "$@"')
    run("ninja", "-C", gen, CFLAGS=COMMON_CFLAGS, NVCC=nvcc, LIBRARY_PATH="")
    assert (gen / f"heat_{vendor}_check").exists()
    has_nvtx = b"NVTX_INJECTION" in (gen / f"libheat_{vendor}.a").read_bytes()
    assert has_nvtx == (vendor == "cuda")


def test_heat_example_builds_from_vendored_sources(tmp_path, vendor):
    folder = shutil.copytree(HEAT, tmp_path / "heat")
    generate(folder, folder / "mesh.yaml", "--backend", "cuda,hip")
    run("make", "-C", folder, f"build/heat_{vendor}", f"CFLAGS={' '.join(WARNINGS)}")
    assert "T heat_step_start_device" in run("nm", folder / "build" / f"heat_{vendor}").stdout


def test_hip_code_is_for_every_chip_that_the_compiler_knows(tmp_path):
    """The stand-in knows MI300 and not MI350. Debian's own hipcc, above, knows neither."""
    gen = generate(tmp_path, HEAT / "mesh.yaml", "--backend", "hip")
    body = 'case $* in *gfx950*) exit 1 ;; *.hip*) echo "flags: $*" ;; esac'
    hipcc = write_script(tmp_path / "hipcc", body)
    output = run("ninja", "-C", gen, "objects/hip/halogen_hip.hip.o", HIPCC=hipcc).stdout
    assert re.findall(r"--offload-arch=(\w+)", output) == ["gfx90a", "gfx942"]


@pytest.fixture(scope="module")
def with_nvshmem(tmp_path_factory):
    """The output for the heat example, and the variables that build it."""
    options = ["--backend", "cuda", "--transport", "nvshmem"]
    variables = {"NVSHMEM_HOME": str(installed("nvshmem")), "CFLAGS": COMMON_CFLAGS}
    return generate(tmp_path_factory.mktemp("nvshmem"), HEAT / "mesh.yaml", *options), variables


def assert_device_linked(program, *sources):
    """Each relocatable source registers through the device link that took it in."""
    symbols = run("nm", program).stdout
    for source in ("halogen_nvshmem_calls", "init_device", *sources):
        assert re.search(rf" T __cudaRegisterLinkedBinary_\w+_{source}_cu", symbols)


@pytest.mark.needs("nvcc")
def test_a_model_with_nvshmem_kernels_links_ninjas_library(with_nvshmem, tmp_path):
    gen, variables = with_nvshmem
    home, library = variables["NVSHMEM_HOME"], gen / "libheat_cuda.a"
    run("ninja", "-C", gen, library.name, NVCCFLAGS="-O0 -arch=sm_90", **variables)
    nvshmem = [f"-L{home}/lib", "-lnvshmem_device", "-lnvshmem_host"]
    own = ["-rdc=true", f"-I{home}/include", LINKING / "own_kernel.cu"]
    for name, defines, kernels in (("plain", [], []), ("own", ["-DOWN_KERNELS"], own)):
        run("mpicc", f"-I{gen}", *defines, "-c", LINKING / "model.c", cwd=tmp_path)
        # Without a device link of its own, nvcc links as any other compiler does.
        command = ["nvcc", "-arch=sm_90", *(kernels or ["--no-device-link"]), "model.o", library]
        mpi = [word for word in run("mpicc", "-show").stdout.split() if word[:2] in ("-L", "-l")]
        run(*command, *nvshmem, *mpi, "-o", name, cwd=tmp_path)
    assert_device_linked(tmp_path / "plain")
    assert_device_linked(tmp_path / "own", "own_kernel")


@pytest.mark.needs("nvcc")
@pytest.mark.needs("cmake")
def test_a_model_with_nvshmem_kernels_links_cmakes_target(with_nvshmem, tmp_path):
    gen, variables = with_nvshmem
    settings = [f"-DGEN={gen}", "-DCMAKE_CUDA_ARCHITECTURES=90-real"]
    run("cmake", "-G", "Ninja", "-S", LINKING, "-B", tmp_path, *settings, **variables)
    run("ninja", "-C", tmp_path, "plain", "own")
    assert_device_linked(tmp_path / "plain")
    assert_device_linked(tmp_path / "own", "own_kernel")
