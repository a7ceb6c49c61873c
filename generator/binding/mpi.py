"""The MPI library that mpi4py has loaded, and a compiler whose mpi.h belongs to it."""

import ctypes
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import BuildError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm as Comm
else:
    Comm = Any

__all__ = ["Comm", "Compiler", "find_compiler", "load_mpi", "mpi_library", "mpi_name"]

# MPI_COMM_WORLD tells the binary interfaces apart. In Open MPI it is an address.
_FAMILIES = {0x44000000: "the MPICH family", 0x101: "the standard ABI"}
_OPEN_MPI = "Open MPI"
_PROBE = "#include <mpi.h>\nhalogen_probe MPI_VERSION MPI_SUBVERSION MPI_COMM_WORLD\n"
_WRAPPERS = ("mpicc", "mpicc.mpich", "mpicc.openmpi")
_REBUILD = "pip install --force-reinstall --no-cache-dir --no-binary mpi4py mpi4py"


@cache
def load_mpi() -> Any:
    """The module `mpi4py.MPI`. Its first import initialises MPI."""
    try:
        return import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:
        if isinstance(error, ModuleNotFoundError):
            advice = "install halogen-hpc[python]"
        else:
            advice = f"build it for the MPI of your mpicc: {_REBUILD}"
        raise BuildError(f"cannot import mpi4py: {error}\n  help: {advice}") from error


class _Symbol(ctypes.Structure):
    """dladdr's Dl_info."""

    _fields_ = (("library", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


@cache
def mpi_library() -> Path:
    """Its file."""
    symbol = _Symbol()
    ctypes.CDLL(None).dladdr(ctypes.CDLL(load_mpi().__file__).MPI_Init, ctypes.byref(symbol))
    return Path(os.fsdecode(symbol.library))


def _name(family: str, version: int, subversion: int) -> str:
    return f"MPI {version}.{subversion} of {family}"


def mpi_name() -> str:
    """Code that is compiled for one library runs on any other of that name."""
    mpi = load_mpi()
    return _name(_FAMILIES.get(mpi.COMM_WORLD.handle, _OPEN_MPI), *mpi.Get_version())


@dataclass(frozen=True)
class Compiler:
    command: str
    include: Path | None = None  # has mpi.h, unless the command finds that by itself


def _candidates() -> Iterator[Compiler]:
    if command := os.environ.get("MPICC"):
        yield Compiler(command)
        return
    # The mpicc of a conda or PyPI package may name a compiler that is not installed.
    include = mpi_library().resolve().parent.parent / "include"
    if (include / "mpi.h").is_file():
        yield Compiler(os.environ.get("CC") or "cc", include)
    yield from map(Compiler, _WRAPPERS)


def _name_in_header(compiler: Compiler) -> str | None:
    include = [f"-I{compiler.include}"] * bool(compiler.include)
    command = [*shlex.split(compiler.command), *include, "-E", "-P", "-x", "c", "-"]
    try:
        text = subprocess.run(command, input=_PROBE, capture_output=True, text=True).stdout
    except OSError:
        return None
    if not (found := re.search(r"halogen_probe\s+(\d+)\s+(\d+)\s+(.*)", text, re.DOTALL)):
        return None
    handle = re.search(r"0x[0-9a-f]+", found[3])
    family = _FAMILIES.get(int(handle[0], 16) if handle else 0, _OPEN_MPI)
    return _name(family, int(found[1]), int(found[2]))


def find_compiler() -> Compiler:
    tried = []
    for compiler in _candidates():
        name = _name_in_header(compiler)
        if name == mpi_name():
            return compiler
        tried.append(f"\n  {compiler.command}: {name or 'does not run, or finds no mpi.h'}")
    raise BuildError(
        f"mpi4py uses {mpi_name()}, from {mpi_library()}, and no compiler has its mpi.h:"
        f"{''.join(tried)}\n  help: set MPICC to that library's mpicc; or build mpi4py for the MPI "
        f"of your mpicc: {_REBUILD}\n  help: where there is no compiler, load a folder that "
        "`halogen build-python` has made"
    )
