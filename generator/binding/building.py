"""Generates and compiles a description's extension module.

The runtime and the binding are the same for all descriptions, so they are compiled once, into an
entry of their own in the cache. Each module has its own copy of them.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__, pipeline
from ..model import Description
from ..plan import Unroll
from ..read.files import noting_inputs
from ..render import Build, Output
from ..render.environment import environment_for
from ..render.files import runtime_texts
from ..render.joining import RUNTIME
from ..render.layout import DATA
from .cache import cache_folder, cached
from .errors import ArgumentError, BuildError, DescriptionError
from .folders import Folder, digest, drafting, file_digest, publish, read_folder
from .mpi import find_compiler, mpi_name
from .sources import Text, mesh_digest, text_of

BACKENDS = ("cuda", "hip")
MODULE = "module.so"
DESCRIPTION = "description.txt"
_BASE = {
    "format": 1,
    "name": "python_base",
    "mesh": {"kind": "runtime", "patterns": {"halo": "point"}},
    "updates": {},
}
_VARIABLES = {
    None: ("MPICC", "CC", "CFLAGS", "LDFLAGS"),
    "cuda": ("NVCC", "NVCCFLAGS", "CUDA_LIBS"),
    "hip": ("HIPCC", "HIPCCFLAGS", "HIP_LIBS", "ROCM_PATH"),
}
_LOG_LINES = 30


def _digest_of(*paths: Path) -> str:
    return digest(*(path.read_bytes() for path in paths if path.is_file()))


def needs() -> dict[str, str]:
    """What a module is built for, and what a process must have to load it."""
    return {
        "halogen": f"{__version__} ({_digest_of(*sorted(RUNTIME.glob('python/*.p*')))[:8]})",
        "Python": sysconfig.get_config_var("SOABI"),
        "NumPy": np.__version__.partition(".")[0],
        "MPI": mpi_name(),
    }


@cache
def _own_digest() -> str:
    code = Path(__file__).parent.parent.rglob("*.py")
    data = [*RUNTIME.rglob("*"), *DATA.glob("templates/*"), DATA / "build.ninja.in"]
    return _digest_of(*sorted(code), *sorted(data))


def _key(backend: str | None, *more: bytes) -> str:
    """It names no compiler, so a node that has none still finds the entry."""
    names = {*_VARIABLES[None], *_VARIABLES[backend]}
    variables = [f"{name}={os.environ.get(name, '')}" for name in sorted(names)]
    return digest(_own_digest(), *needs().values(), str(backend), *variables, *more)


def _tools() -> tuple[str, dict[str, str]]:
    """Ninja, and the variables for it."""
    compiler = find_compiler()
    if not (ninja := shutil.which("ninja")):
        raise BuildError("compiling needs Ninja\n  help: on Debian, install ninja-build")
    if not find_spec("Cython"):
        raise BuildError("compiling needs Cython\n  help: install halogen-hpc[python]")
    python = Path(sysconfig.get_path("include"))
    if not (python / "Python.h").is_file():
        raise BuildError(f"{python} lacks Python.h\n  help: on Debian, install python3-dev")
    includes = [compiler.include, python, np.get_include(), os.environ.get("CPATH")]
    return ninja, {
        # Protected symbols bind within the module, so two modules never mix their runtimes.
        "MPICC": f"{compiler.command} -fPIC -fvisibility=protected",
        "CPATH": os.pathsep.join(map(str, filter(None, includes))),
        "PYTHON": sys.executable,
        "HALOGEN_RUNTIME": ".",
    }


@contextmanager
def _compiled(
    output: Output, build: Build, files: Mapping[str, str], links: Mapping[str, Path]
) -> Iterator[Path]:
    """Yields the folder in which Ninja has run. That is a local one, as a shared one is slow."""
    ninja, variables = _tools()
    template = environment_for(output.description, build).get_template
    backend = build.devices[0].value if build.devices else None
    own = {
        "python/build.ninja": template("python.ninja.j2").render(backend=backend),
        "python/entry.c": template("python_entry.c.j2").render(),
    }
    with tempfile.TemporaryDirectory(prefix="halogen-") as name:
        work = Path(name)
        for path, text in {**output.files, **files, **own}.items():
            (work / path).parent.mkdir(exist_ok=True)
            (work / path).write_text(text, encoding="utf-8")
        for path, target in links.items():
            (work / path).symlink_to(target.absolute())
        done = subprocess.run(
            [ninja, "-f", "python/build.ninja", "python/all"],
            cwd=work,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if done.returncode:
            log = done.stdout[max(done.stdout.find("FAILED"), 0) :].splitlines()[:_LOG_LINES]
            raise BuildError("\n".join(["compiling failed:", *log]))
        yield work


def _build_for(backend: str | None) -> Build:
    return Build(backends=(backend,) if backend else ())


def _make_base(backend: str | None, folder: Path) -> dict[str, Any]:
    build = _build_for(backend)
    with text_of(_BASE).given() as path:
        output = pipeline.compile_description(path, Unroll.AUTO, build)
    with _compiled(output, build, {}, {"runtime": RUNTIME}) as work:
        for name in ("binding.a", "runtime.a"):
            shutil.copyfile(work / "python" / name, folder / name)
    return {}


def _input_digests(inputs: Mapping[Path, os.stat_result], beside: Path) -> dict[str, str | None]:
    digests = {}
    for path, opened in inputs.items():
        name = path.relative_to(beside) if path.is_relative_to(beside) else path
        digests[str(name)] = file_digest(path)
        now = path.stat()
        if (now.st_ino, now.st_mtime_ns) != (opened.st_ino, opened.st_mtime_ns):
            raise BuildError(f"{path} changed while halogen was reading it")
    return digests


def _outline(description: Description) -> dict[str, Any]:
    topology = description.topology
    return {
        "name": description.name,
        "domains": len(topology.domains),
        "axes": topology.frame.axis_count if topology.frame else None,
        "locations": {name: pattern.location for name, pattern in topology.patterns.items()},
        "mesh": mesh_digest(description),
    }


def _make_module(text: Text, backend: str | None, folder: Path) -> dict[str, Any]:
    whole = _build_for(backend)
    build = replace(whole, with_runtime=False)
    with text.given() as path, noting_inputs() as inputs:
        output = pipeline.compile_description(path, Unroll.AUTO, build)
        if not output.description.updates:
            raise DescriptionError(
                f"{path}: error: Python exchanges arrays by updates, and the description has none"
                "\n  help: add `updates: {patterns: [...]}`, with the patterns that calls name"
            )
        facts = _outline(output.description)
    facts |= {"needs": needs(), "backend": backend, "source": str(text.path)}
    facts["inputs"] = _input_digests(inputs, text.path.parent)
    base = cached(f"base.{_key(backend)}", partial(_make_base, backend))
    headers = runtime_texts(output.description, whole)
    with _compiled(output, build, headers, {"python/base": base.path}) as work:
        shutil.copy(work / "python" / MODULE, folder)
    (folder / DESCRIPTION).write_bytes(text.data)
    return facts


@contextmanager
def _explaining_system_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = f"the cache is {cache_folder()}, and HALOGEN_CACHE moves it"
        raise BuildError(f"{error}\n  help: {advice}") from error


def check_backend(backend: str | None) -> None:
    if backend not in (None, *BACKENDS):
        raise ArgumentError(f"`backend` is {backend!r}, but must be None or one of {BACKENDS}")


def cached_module(text: Text, backend: str | None) -> Folder:
    def has_same_inputs(entry: Folder) -> bool:
        inputs = entry.facts["inputs"].items()
        return all(file_digest(text.path.parent / name) == known for name, known in inputs)

    with _explaining_system_errors():
        key = _key(backend, text.data)
        return cached(key, partial(_make_module, text, backend), has_same_inputs)


def build_folder(description: Path, path: Path, backend: str | None) -> None:
    """Replaces only a folder that it has made."""
    path = path.resolve()
    if path == Path.cwd():
        raise BuildError("the output replaces its folder, so that can't be the current one")
    names = {file.name for file in path.iterdir()} if path.is_dir() else set()
    earlier = read_folder(path)
    if names and not (earlier and len(names - earlier.facts["files"].keys()) == 1):
        raise BuildError(f"{path} has files that halogen did not write\n  help: name a new folder")
    text = text_of(description)
    entry = cached_module(text, backend)
    with drafting(path) as draft, drafting(path) as aside:
        for name in entry.facts["files"]:
            shutil.copy(entry.path / name, draft)
        if names:
            path.rename(aside)
        publish(draft, entry.facts | {"source": str(text.path)}, path)
