"""Building CUDA and HIP sources against the emulator in tests/emulator."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from support import ROOT
from support.commands import WARNINGS, Compiler, run

INCLUDE = ROOT / "tests" / "emulator"
FAULT = 70  # the exit status when the emulator ends a process

# What each vendor's compiler does unasked.
IMPLIED = {".cu": ["-D__CUDACC__", "-include", "cuda_runtime.h"], ".hip": ["-D__HIPCC__"]}


def mpi_includes():
    words = run("mpicc", "-show").stdout.split()
    return [f"-isystem{word[2:]}" for word in words if word.startswith("-I")]


def _compile(compiler, source, target, *flags):
    options = ["-std=c++17", "-pthread", *WARNINGS, *compiler.flags, *flags]
    run("g++", *options, "-x", "c++", "-c", source, "-o", target)
    return target


def compile_device(compiler, sources, folder, *flags, hip=False):
    """Compiles .cu and .hip sources into `folder`, and gives the objects."""
    Path(folder).mkdir(parents=True, exist_ok=True)

    def one(source):
        # The host compiler does not know `#pragma unroll`.
        options = [
            f"-I{INCLUDE}",
            "-Wno-unknown-pragmas",
            *IMPLIED[".hip" if hip else source.suffix],
            *flags,
        ]
        return _compile(compiler, source, Path(folder) / f"{source.name}.o", *options)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(one, map(Path, sources)))


@cache
def _scratch():
    """Lasts as long as the process, unlike any one test's folder."""
    return tempfile.TemporaryDirectory(prefix="emulator")


@cache
def _engine(compiler):
    """`compiler` gives only the sanitisers."""
    # One translation unit, since most of the time goes into the standard library's templates.
    *others, last = sorted((INCLUDE / "engine").glob("*.cpp"))
    target = Path(tempfile.mkdtemp(dir=_scratch().name)) / "engine.o"
    included = [word for part in others for word in ("-include", part)]
    return _compile(compiler, last, target, "-O0", *included, *mpi_includes())


def link_arguments(compiler, folder=None):
    """What an mpicc link needs after the program's own objects. Nothing is left in `folder`."""
    flags = tuple(flag for flag in compiler.flags if "sanitize" in flag or flag == "-g")
    return [_engine(Compiler("gcc", flags)), "-lstdc++", "-lm"]
