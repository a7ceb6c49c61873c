"""Building Fortran programs on emulated device arrays, with gfortran or flang."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, devices, emulator
from support.builds import UNOPTIMISED
from support.commands import run

SOURCES = ROOT / "tests" / "fortran"


def newest_flang() -> str:
    found = {
        int(match[1] or 0): str(path)
        for folder in os.get_exec_path()
        for path in Path(folder).glob("flang*")
        if (match := re.fullmatch(r"flang(?:-new)?(?:-(\d+))?", path.name)) and shutil.which(path)
    }
    if not found:
        assert not os.environ.get("CI"), "CI must have flang"
        pytest.skip("flang is not installed")
    return found[max(found)]


def build(compiler: str, gen: Path, *sources: Path) -> Path:
    """`gen` has the CUDA back end. The programs use `mpif.h`, which any compiler can read."""
    folder = gen.parent / compiler
    folder.mkdir(exist_ok=True)
    # With flang's OpenMP library absent, its teams have one thread.
    command = [newest_flang()] if compiler == "flang" else ["gfortran", "-fopenmp"]
    mpi = [word for word in run("mpifort", "-show").stdout.split() if word[:2] in "-I -L -l"]
    modules = [gen / "halogen.f90", *gen.glob("*_halogen.f90"), *gen.glob("device/*.f90")]
    copies = SOURCES / "device_copies.c"
    objects = devices.compile_all(UNOPTIMISED, gen, "cuda", copies, with_reference=False)
    run(
        *command,
        f"-I{gen.parent}",
        *modules,
        SOURCES / "checks.f90",
        *sources,
        *objects,
        *emulator.link_arguments(UNOPTIMISED),
        *mpi,
        cwd=folder,
    )
    return folder / "a.out"
