"""What a CMake project can do with a halogen target: export it, and choose how it is optimised."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT
from support.commands import generate, halogen, mpiexec, run

PROJECTS = ROOT / "tests" / "exported"


def configure(source: Path, build: Path, *settings: str, **variables: str) -> None:
    done = run("cmake", "-G", "Ninja", "-S", source, "-B", build, *settings, **variables)
    assert "Warning" not in done.stderr


def with_package() -> list[str]:
    command = Path(sys.executable).with_name("halogen")
    return [
        f"-Dhalogen_DIR={halogen('cmake-dir').stdout.strip()}",
        f"-DHALOGEN_EXECUTABLE={command}",
    ]


@pytest.fixture(scope="module")
def build(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """One folder for all, so that CMake looks for the compilers and MPI once."""
    folder = tmp_path_factory.mktemp("library")
    configure(PROJECTS / "library", folder, *with_package(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    return folder


def reconfigure(build: Path, build_type: str, flags: str = "", vendored: object = "") -> None:
    settings = [f"-DCMAKE_{language}_FLAGS={flags}" for language in ("C", "Fortran")]
    settings += [f"-DCMAKE_BUILD_TYPE={build_type}", f"-DVENDORED={vendored}"]
    configure(PROJECTS / "library", build, *settings)


@pytest.mark.parametrize(
    ("build_type", "flags", "level"),
    [("None", "-g", "-O2"), ("", "", "-O2"), ("None", "-O1", "-O1"), ("Debug", "", "")],
)
def test_only_a_debug_build_is_unoptimised(
    build: Path, build_type: str, flags: str, level: str
) -> None:
    reconfigure(build, build_type, flags)
    levels = {
        Path(entry["file"]).name: "".join(re.findall(r" (-O\w*)", entry["command"])[-1:])
        for entry in json.loads((build / "compile_commands.json").read_text())
    }
    assert levels.pop("ocean.f90") == (flags if level == flags else "")
    ours = {name: found for name, found in levels.items() if not re.search("check|bench|ref", name)}
    assert {"halogen.f90", "loop_halogen.f90", "halogen_core.c", "loop.c"} < set(ours)
    assert set(ours.values()) == {level}


def test_an_exported_library_serves_a_downstream_project(build: Path, tmp_path: Path) -> None:
    """Through the package and vendored. Downstream has a moved prefix, and no halogen."""
    gen = generate(tmp_path, PROJECTS / "library" / "mesh.yaml", "--fortran")
    downstream, prefix = tmp_path / "downstream", tmp_path / "moved"
    for vendored in ("", gen):
        reconfigure(build, "Debug", vendored=vendored)
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", tmp_path / "installed")
        shutil.rmtree(prefix, ignore_errors=True)
        (tmp_path / "installed").rename(prefix)
        exported = "".join(path.read_text() for path in prefix.rglob("*.cmake"))
        assert str(build) not in exported and str(tmp_path) not in exported

        configure(PROJECTS / "downstream", downstream, f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", downstream, "--clean-first")
        for program in ("in_fortran", "in_c"):
            assert mpiexec(2, downstream / program).stdout.split() == ["4", "1", "2", "3"]
