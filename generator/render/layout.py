"""Which files the output has. That follows from the names alone, so it needs no plan."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ..model import Description

_PACKAGE = Path(__file__).parent.parent
# An installed package holds the data; in a checkout it lies beside the package.
DATA = _PACKAGE / "data" if (_PACKAGE / "data" / "runtime").is_dir() else _PACKAGE.parent
CMAKE_LISTS = "CMakeLists.txt"


class Backend(Enum):
    """The device back ends."""

    CUDA = "cuda"
    HIP = "hip"
    OMP = "omp"


TRANSPORTS = {"nccl": ("cuda", "hip"), "nvshmem": ("cuda",)}  # with the back ends that they serve
_SUFFIXES = {Backend.CUDA: "cu", Backend.HIP: "hip", Backend.OMP: "c"}


@dataclass(frozen=True)
class Build:
    with_runtime: bool = True
    compiler: str = "mpicc"
    flags: str = "-O3"
    backends: tuple[str, ...] = ()  # the host's code is always made
    fortran: bool = False
    transports: tuple[str, ...] = ()  # those that need a library
    minimal: bool = False

    @property
    def devices(self) -> list[Backend]:
        return [backend for backend in Backend if backend.value in self.backends]

    def carried_by(self, backend: str) -> list[str]:
        return [name for name in self.transports if backend in TRANSPORTS[name]]


@dataclass(frozen=True)
class Entry:
    template: str
    exchange: int | None = None
    backend: Backend | None = None
    pattern: int | None = None  # among those of the updates


def generated_files(description: Description, build: Build) -> dict[str, Entry]:
    name = description.name
    files = {f"{name}.h": Entry("header.h.j2"), f"{name}.c": Entry("mesh.c.j2")}
    for number, exchange in enumerate(description.exchanges):
        files[f"{name}_{exchange.name}.c"] = Entry("exchange.c.j2", number)
        for backend in build.devices:
            path = f"{backend.value}/{name}_{exchange.name}.{_SUFFIXES[backend]}"
            files[path] = Entry("device_exchange.j2", number, backend)
    if updates := description.updates:
        files[f"{name}_updates.c"] = Entry("updates.c.j2")
        for number, pattern in enumerate(updates.patterns * bool(description.topology.domains)):
            files[f"{name}_update_{pattern.name}.c"] = Entry("update_pattern.c.j2", pattern=number)
    if build.devices:
        files[f"device/{name}_calls.c"] = Entry("device_calls.c.j2")
    if build.fortran:
        files[f"{name}_halogen.f90"] = Entry("module.f90.j2")
    if build.fortran and build.devices:
        files[f"device/{name}_halogen_device.f90"] = Entry("module.f90.j2", None, build.devices[0])
    if not build.minimal:
        files[f"check/{name}_reference.c"] = Entry("reference.c.j2")
    return files | {
        "build.ninja" if build.with_runtime else f"{name}.ninja": Entry("build.ninja.in"),
        f"{name}.halogen.cmake": Entry("targets.cmake.j2"),
        CMAKE_LISTS: Entry("CMakeLists.txt.j2"),
    }
