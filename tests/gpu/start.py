"""Starts `./run gpu` with the Python that is there, and takes what that lacks from wheels.

`--prepare` downloads the wheels. Nothing else here uses a network, and this file needs only the
standard library."""

import argparse
import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KIT = ROOT / "build" / "gpu-kit"
WORK = ROOT / "build" / "gpu"
PYTHON = "{}.{}".format(*sys.version_info)
OLDEST_PYTHON = (3, 10)
PROGRAMS = {"mpich": ("mpicc", "mpiexec"), "ninja": ("ninja",)}


class Lacking(Exception):
    """The machine lacks something, which is no fault of the code under test."""

    def end(self):
        print(f"error: {self}", file=sys.stderr)
        sys.exit(2)


def requirements():
    """The oldest version of each package that the generator imports."""
    line = re.search(r"^dependencies = .*", (ROOT / "pyproject.toml").read_text(), re.M)[0]
    return dict(re.findall(r'"([\w-]+)>=([\d.]+)"', line), markupsafe="2.0")


def has_package(name, oldest):
    def numbers(version):
        return [int(word) for word in re.findall(r"\d+", version)]

    try:
        return numbers(importlib.metadata.version(name)) >= numbers(oldest)
    except importlib.metadata.PackageNotFoundError:
        return False


def has_mpi_header():
    command = ["mpicc", "-E", "-x", "c", "-"]
    return subprocess.run(command, input=b"#include <mpi.h>", capture_output=True).returncode == 0


def lacking():
    names = [name for name, oldest in requirements().items() if not has_package(name, oldest)]
    names += [name for name, programs in PROGRAMS.items() if not all(map(shutil.which, programs))]
    return names if "mpich" in names or has_mpi_header() else [*names, "mpich"]


def wheel_of(name):
    """None if the kit has none that runs here."""
    pythons = ("py3", "cp" + PYTHON.replace(".", ""))
    for wheel in KIT.glob("*.whl"):
        package, *_, python, _, machine = wheel.stem.lower().split("-")
        fits = python.endswith(pythons) and machine.endswith(("any", platform.machine()))
        if package == name and fits:
            return wheel
    return None


def unpack(wheel, tools):
    """Without pip, which a bare Python may lack. Its --target would also drop MPICH's lib/."""
    folder = tools / wheel.stem
    if not folder.exists():
        draft = tools / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(draft)
        for path in draft.glob("*.data/**/*"):
            path.chmod(0o755)
        draft.rename(folder)
    return folder


def link_checkout(folder):
    """Makes this checkout's generator importable under its package's name."""
    folder.mkdir(parents=True, exist_ok=True)
    links = {name: name for name in ("runtime", "templates", "build.ninja.in")}
    for name, target in (links | {"halogen_hpc": "generator"}).items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(ROOT / target)
    return folder


def provide(tools):
    """Gives an environment that has all that the stages need, but for the compilers."""
    if sys.version_info < OLDEST_PYTHON:
        raise Lacking("python3 is {}, and halogen needs {}.{}".format(PYTHON, *OLDEST_PYTHON))
    wheels = {name: wheel_of(name) for name in lacking()}
    if absent := [name for name, wheel in wheels.items() if not wheel]:
        raise Lacking(
            f"neither this machine nor {KIT} has {', '.join(absent)}\n"
            "  help: on a machine with a network, which may be this one, run\n"
            f"    ./run gpu --prepare --python {PYTHON} --machine {platform.machine()}\n"
            f"  and bring {KIT.relative_to(ROOT)} here"
        )
    paths = {"PYTHONPATH": [link_checkout(tools / "checkout"), ROOT / "tests"], "PATH": []}
    for wheel in wheels.values():
        print(f"Using {wheel.name}", flush=True)
        folder = unpack(wheel, tools)
        paths["PYTHONPATH"].append(folder)
        paths["PATH"] += [*folder.glob("*.data/scripts"), *folder.glob("*.data/data/bin")]
    return os.environ | {
        name: os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(name)]))
        for name, folders in paths.items()
    }


def prepare(python, machine):
    from gpu.cases import save_workloads

    draft = KIT.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    command = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    command += ["--only-binary=:all:", "--no-deps", f"--python-version={python}", f"--dest={draft}"]
    command += [f"--platform=manylinux{glibc}_{machine}" for glibc in ("_2_28", "_2_17", "2014")]
    command += [*PROGRAMS, *(f"{name}>={oldest}" for name, oldest in requirements().items())]
    if subprocess.run(command).returncode:
        raise Lacking(f"pip could not download the wheels for Python {python} on {machine}")
    save_workloads(draft)
    shutil.rmtree(KIT, ignore_errors=True)
    draft.rename(KIT)
    size = sum(path.stat().st_size for path in KIT.iterdir()) / 1e6
    print(f"{KIT} has {size:.1f} MB, for Python {python} on {machine}.")
    print("Bring it to the GPU's machine with the checkout, and run ./run gpu there.")


def main():
    parser = argparse.ArgumentParser("./run gpu", add_help=False, allow_abbrev=False)
    if "--prepare" in sys.argv:
        parser.add_argument("--prepare", action="store_true")
        parser.add_argument("--python", default=PYTHON)
        parser.add_argument("--machine", default=platform.machine())
        options = parser.parse_args()
        sys.path[0] = str(ROOT / "tests")
        prepare(options.python, options.machine)
        return
    parser.add_argument("--work", type=Path, default=WORK)
    environment = provide(parser.parse_known_args()[0].work.resolve() / "tools")
    os.execve(sys.executable, [sys.executable, "-m", "gpu.bench", *sys.argv[1:]], environment)


if __name__ == "__main__":
    try:
        main()
    except Lacking as error:
        error.end()
