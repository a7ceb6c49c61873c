"""Which of the runtime's files an output has: one source for each folder, or under `--minimal`
one source with only the parts that the description needs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import Description, Op
from .joining import RUNTIME, joined, lay_out, shipped_headers
from .layout import TRANSPORTS, Backend, Build

MINIMAL_SOURCE = "halogen_runtime.c"
FULLEST = Build(
    backends=tuple(backend.value for backend in Backend), fortran=True, transports=tuple(TRANSPORTS)
)
_LAYERS = ("core", "transports", "mesh", "parts", "update")
_ALWAYS = (
    "core/*.c",
    *(f"transports/{name}.c" for name in ("arena", "windows", "shm", "auto")),
    "parts/threads/*.c",
    "assemble.c",
)
# `assemble.c` asks for HALOGEN_WITHOUT_ and each of these names.
_ASSEMBLED = {
    "OTHER_TRANSPORTS": "transports/direct.c",
    "DEBUG": "parts/debug.c",
    "INSIGHT": "parts/insight/insight.c",
    "MAP_FILE": "parts/map_file.c",
    "MEMORY": "parts/memory/gpu_aware.c",
    "REDUCTIONS": "parts/overlap.c",
}
_PLANNER = ("mesh/*.c", "mesh/planner/*.c")
_BUILDER = (*_PLANNER, "mesh/grid/*.c", "mesh/builder/*.c")
_FOR_DEVICES = (*_PLANNER, "parts/memory/*.c")
_INSIGHT = ("parts/insight/*.c", "parts/progress/thread.c")
_FOR_UPDATES = (*_PLANNER, *_INSIGHT, "parts/overlap.c", "update/*.c")
# A module is linked whole, with all that its procedures call.
_FOR_FORTRAN = (
    *_BUILDER,
    *_FOR_UPDATES,
    "fortran/*.c",
    "parts/progress/*.c",
    "transports/field_memory.c",
)


@dataclass(frozen=True)
class RuntimeFile:
    name: str
    pieces: Sequence[Path]

    def text(self) -> str:
        absent = [part for part, file in _ASSEMBLED.items() if RUNTIME / file not in self.pieces]
        defines = [f"#define HALOGEN_WITHOUT_{part}\n" for part in absent]
        return "".join(defines * (self.name == MINIMAL_SOURCE)) + joined(self.name, self.pieces)


def abi_number() -> int:
    header = shipped_headers()["halogen.h"].read_text(encoding="utf-8")
    return int(re.findall(r"#define HALOGEN_ABI (\d+)", header)[0])


def public_headers(files: Iterable[str]) -> list[str]:
    return sorted(name for name in files if (RUNTIME / "include" / name).is_file())


def _files(*patterns: str) -> list[Path]:
    found = (sorted(RUNTIME.glob(pattern), key=Path.as_posix) for pattern in patterns)
    return list(dict.fromkeys(path for paths in found for path in paths))


def _whole(build: Build) -> tuple[dict[str, list[Path]], list[str]]:
    sources = {f"halogen_{layer}.c": _files(f"{layer}/**/*.c") for layer in _LAYERS}
    sources["halogen_parts.c"] += _files("assemble.c")
    if build.fortran:
        sources["halogen_fortran.c"] = _files("fortran/*.c")
    main = _files("check/halogen_check.c")
    sources["check/halogen_check.c"] = main
    sources["check/halogen_reference.c"] = [p for p in _files("check/*.c") if p not in main]
    sources["bench/halogen_bench.c"] = _files("bench/*.c")
    return sources, [path.name for path in _files("include/*.h", "abi/*.h")]


def _minimal(
    description: Description, build: Build, has_packed: bool
) -> tuple[dict[str, list[Path]], list[str]]:
    patterns = [
        *_ALWAYS,
        *_PLANNER * has_packed,
        *_BUILDER * description.takes_builder,
        *_FOR_DEVICES * bool(build.devices),
        *_FOR_UPDATES * bool(description.updates),
        *_FOR_FORTRAN * build.fortran,
    ]
    exchanges = description.exchanges
    headers = ["halogen_kernel.h"]
    if description.updates or any(exchange.op != Op.COPY for exchange in exchanges):
        headers.append("halogen_reduce.h")
        patterns.append(_ASSEMBLED["REDUCTIONS"])
    if any(f.nproma or f.is_split for exchange in exchanges for f in exchange.fields):
        headers.append("halogen_blocked.h")
    headers += ["halogen_general.h" for exchange in exchanges for f in exchange.fields if f.wire]
    return {MINIMAL_SOURCE: _files(*patterns)}, headers


def _device_sources(build: Build, with_updates: bool = True) -> Iterator[tuple[str, list[Path]]]:
    """Updates have sources of their own, which only a program that calls them links."""
    updates = _files("device/update.c", "device/*/halogen_*_update.*")
    yield "device/halogen_device.c", [path for path in _files("device/*.c") if path not in updates]
    if with_updates:
        yield "device/halogen_device_update.c", updates[:1]
    for folder in [*(backend.value for backend in build.devices), *build.transports]:
        for path in _files(*(f"device/{folder}/*.{suffix}" for suffix in ("c", "cu", "hip"))):
            if with_updates or path not in updates:
                yield f"{folder}/{path.name}", [path]


def runtime_files(
    description: Description, build: Build, has_packed: bool = False
) -> dict[str, RuntimeFile]:
    """The names do not depend on `has_packed`, which only a plan knows."""
    if not build.with_runtime:
        return {}
    sources, headers = _minimal(description, build, has_packed) if build.minimal else _whole(build)
    if build.devices:
        with_updates = not build.minimal or build.fortran or bool(description.updates)
        sources |= _device_sources(build, with_updates)
        headers.append("halogen_device_kernel.h")
    if build.devices and build.fortran:
        sources["device/halogen_fortran_device.c"] = _files("fortran/device/*.c")
    if build.fortran:
        sources["halogen.f90"] = _files("fortran/halogen.f90")
    # A file that stays for another description must still find what it needs.
    possible = {} if build.minimal else _whole(FULLEST)[0] | dict(_device_sources(FULLEST))
    others = [files for name, files in possible.items() if name not in sources]
    layout = lay_out(sources, headers, others)
    return {name: RuntimeFile(name, pieces) for name, pieces in layout.items()}
