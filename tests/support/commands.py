"""Running halogen, compilers and MPI programs."""

import hashlib
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from halogen_hpc.cli import main
from support import ROOT
from support.other_mpis import environment_of

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
MPI_SECONDS = 120

on_both_transports = pytest.mark.parametrize("transport", ["mpi", "shm"])


def halogen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def save(folder, description):
    """Takes the text of a description, or a dictionary."""
    path = folder / "mesh.yaml"
    path.write_text(description if isinstance(description, str) else json.dumps(description))
    return path


def generate(folder, description, *options):
    path = description if isinstance(description, os.PathLike) else save(folder, description)
    result = halogen(path, "-o", folder / "gen", *options)
    assert result.exit_code == 0, result.output
    return folder / "gen"


def expand(folder, description, *options):
    result = halogen("expand", save(folder, description), *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def on_mesh(**mesh):
    return {"format": 1, "name": "grid", "mesh": mesh}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def run(*command, expect=0, cwd=None, **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("HALOGEN_")}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == expect, f"{done.args}\n{done.stdout[-3000:]}\n{done.stderr[-6000:]}"
    return done


def mpiexec(ranks, *command, **options):
    settings = {"MPIEXEC_TIMEOUT": str(MPI_SECONDS)}
    return run("mpiexec", "-n", ranks, *command, **(settings | options))


@dataclass(frozen=True)
class Compiler:
    name: str
    flags: tuple[str, ...]
    mpi: str = "system"

    def __call__(self, *arguments, **options):
        command = ["mpicc", "-std=c11", "-pthread", *WARNINGS, *self.flags, *arguments]
        if self == SANITIZED and "-c" not in arguments:
            command.append(model_object(self, ROOT, ROOT / "tests" / "c" / "mpi_leaks.c"))
        return run(*command, **(environment_of(self.mpi) | {"MPICH_CC": self.name} | options))

    def build(self, sources, program, *flags, **variables):
        """Source by source, which lets ccache help."""
        for source in sources:
            self(
                *flags,
                "-c",
                "-MMD",
                source,
                "-o",
                program.with_name(f"{source.stem}.o"),
                **variables,
            )
        objects = [program.with_name(f"{source.stem}.o") for source in sources]
        self(*flags, *objects, "-lm", "-o", program, **variables)
        return program


def compiled_once(gen, source, compile_to, *varies):
    """The object of a source whose headers are beside it or in `gen`. The test run's workers
    share it between all folders that have the same text."""
    key = hashlib.sha256(repr(varies).encode())
    wanted, seen = [source], set()
    for path in wanted:
        text = path.read_bytes()
        key.update(text)
        names = re.findall(r'#include "(.+)"', text.decode())
        places = [(f / name).resolve() for name in names for f in (path.parent, gen, gen / "check")]
        wanted += [p for p in places if p.is_file() and p not in seen and not seen.add(p)]
    target = Path(os.environ["TEST_OBJECTS"]) / f"{source.stem}.{key.hexdigest()[:20]}.o"
    if not target.exists():
        draft = target.with_suffix(f".{threading.get_native_id()}")
        draft.mkdir()
        compile_to(draft / f"{source.name}.o")
        (draft / f"{source.name}.o").replace(target)
    return target


def runtime_object(compiler, gen, source):
    def compile_to(target):
        compiler("-c", "-MMD", "-I.", source.relative_to(gen), "-o", target, cwd=gen)

    return compiled_once(gen, source, compile_to, compiler)


def model_object(compiler, gen, source, *flags):
    def compile_to(target):
        compiler(f"-I{gen}", f"-I{gen}/check", *flags, "-c", "-MMD", source, "-o", target)

    return compiled_once(gen, source, compile_to, compiler, flags)


def runtime_objects(compiler, gen):
    """The runtime as `gen` ships it."""
    return [runtime_object(compiler, gen, path) for path in sorted(gen.glob("halogen*.c"))]


GCC = Compiler("gcc", ("-O2",))
NATIVE = Compiler("gcc", ("-O3", "-march=native"))
CLANG = Compiler("clang", ("-O3", "-march=native"))
# Unoptimised, every access is checked, and kernels compile in a third of the time.
SANITIZED = Compiler(
    "gcc", ("-O0", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
)
THREAD_SANITIZED = Compiler("gcc", ("-O0", "-g1", "-fsanitize=thread", "-Wno-tsan"))
OPEN_MPI = Compiler("gcc", ("-O0",), "openmpi")
# Threads share even the smallest exchange.
OPENMP = Compiler("gcc", ("-O2", "-fopenmp", "-DHALOGEN_FEWEST_SHARED_BYTES=1"))
