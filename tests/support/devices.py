"""Builds programs on device arrays: emulated for CUDA and HIP, and real for OpenMP target."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

from support import ROOT, emulator
from support.builds import UNOPTIMISED
from support.commands import Compiler, compiled_once, generate, runtime_object

OFFLOAD = Compiler("clang", ("-O0", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"))


@cache
def _store():
    return tempfile.TemporaryDirectory(prefix="objects")


@cache
def _can_offload():
    source = Path(_store().name) / "probe.c"
    source.write_text("#include <omp.h>\nint main(void) { return omp_get_num_devices(); }\n")
    try:
        OFFLOAD(source, "-o", source.with_suffix(""))
    except AssertionError:
        return False
    return True


def compile_all(compiler, gen, backend, *sources, with_reference=True):
    """The objects of a program. With no sources, that is the check program."""
    if backend == "omp" and not _can_offload():
        assert not os.environ.get("CI"), "CI must have libomp-dev"
        pytest.skip("clang cannot offload to x86-64 here; Debian has that in libomp-dev")
    includes = [f"-I{gen}", f"-I{gen}/check", f"-I{emulator.INCLUDE}"]
    defines = ["-DHALOGEN_CHECK_DEVICE", f"-DHALOGEN_CHECK_BACKEND=halogen_{backend}_device"]
    defines += ["-DUSE_HIP"] * (backend == "hip")
    transports = [name for name in ("nccl", "nvshmem") if (gen / name).is_dir()]
    defines += [f"-DHALOGEN_CHECK_{name.upper()}" for name in transports]

    def compile_one(source):
        text = source.read_text()
        if source.parent == gen and source.name.startswith("halogen"):
            return runtime_object(compiler, gen, source)

        def compile_to(target):
            if source.suffix == ".c":
                offloads = source.parent.name == "omp" or "omp target" in text
                (OFFLOAD if offloads else compiler)(*includes, *defines, "-c", source, "-o", target)
            else:
                emulator.compile_device(
                    compiler, [source], target.parent, *includes, *defines, hip=backend == "hip"
                )

        varies = source.suffix != ".c" or re.search("HALOGEN_CHECK_|USE_HIP", text)
        return compiled_once(gen, source, compile_to, compiler, defines if varies else "device")

    found = [
        path
        for folder in (".", *["check"] * with_reference, "device", backend, *transports)
        for path in (gen / folder).iterdir()
    ]
    wanted = [path for path in found if path.suffix in (".c", ".cu", ".hip")]
    wanted = [path for path in wanted if not sources or path.name != "halogen_check.c"]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(compile_one, [*wanted, *sources]))


def build(compiler, gen, backend, *sources):
    """With no sources, it builds the check program."""
    objects = compile_all(compiler, gen, backend, *sources)
    engine = [] if backend == "omp" else emulator.link_arguments(compiler)
    linker = OFFLOAD if backend == "omp" else compiler
    linker(*objects, *engine, "-lm", "-o", gen.parent / f"{backend}_program")
    return gen.parent / f"{backend}_program"


def build_ring(folder, backend="cuda", compiler=UNOPTIMISED, damage=None):
    """The scenarios on device arrays. `damage` is a runtime file, and what to cut from it."""
    sources = ROOT / "tests" / "c"
    transports = {"cuda": "nccl,nvshmem", "hip": "nccl", "omp": ""}[backend]
    gen = generate(folder, sources / "ring.yaml", "--backend", backend, "--transport", transports)
    if damage:
        text, count = re.subn(damage[1], "", (gen / damage[0]).read_text())
        assert count == 1
        (gen / damage[0]).write_text(text)
    own = ["device_mapped.c"] if backend == "omp" else ["device_scenarios.c", "device_streams.c"]
    return build(compiler, gen, backend, *(sources / name for name in ["scenario.c", *own]))
