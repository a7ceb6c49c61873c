"""Building CUDA and HIP sources against the emulator in tests/emulator."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from support import ROOT
from support.commands import WARNINGS, Compiler, compiled_once, run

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
def _engine(compiler):
    """`compiler` gives only the sanitisers."""
    # One translation unit, since most of the time goes into the standard library's templates.
    *others, last = sorted((INCLUDE / "engine").glob("*.cpp"))
    flags = ["-O0", *(word for part in others for word in ("-include", part)), *mpi_includes()]
    return compiled_once(INCLUDE, last, lambda to: _compile(compiler, last, to, *flags), compiler)


def link_arguments(compiler, folder=None):
    """What an mpicc link needs after the program's own objects. Nothing is left in `folder`."""
    flags = tuple(flag for flag in compiler.flags if "sanitize" in flag or flag == "-g1")
    return [_engine(Compiler("gcc", flags)), "-lstdc++", "-lm"]
