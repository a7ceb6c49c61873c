"""Which files the output has, and the templates that make them."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import jinja2

from .. import progress
from ..expand import declarations
from ..model import Description, Exchange, Extent, Op, Topology
from ..plan.device import plan_device
from ..plan.ir import Plan
from ..plan.planner import exported_symbols
from . import spelling
from .device import piece_rows, recipe_cases, spell_piece
from .kernels import spell_kernel, spell_step
from .reference import reference

ABI = 2
BANNER = "Written by halogen. Do not edit"

_PACKAGE = Path(__file__).parent.parent
# An installed package holds the data; in a checkout it lies beside the package.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data" / "runtime").is_dir() else _PACKAGE.parent


class Backend(Enum):
    """The device back ends."""

    CUDA = "cuda"
    HIP = "hip"
    OMP = "omp"


_SUFFIXES = {Backend.CUDA: "cu", Backend.HIP: "hip", Backend.OMP: "c"}


@dataclass(frozen=True)
class Build:
    with_runtime: bool = True
    compiler: str = "mpicc"
    flags: str = "-O3"
    backends: tuple[str, ...] = ()  # the host's code is always made


@dataclass(frozen=True)
class Output:
    name: str
    with_runtime: bool
    files: Mapping[str, str]  # by path within the output folder


def render(plan: Plan, build: Build) -> Output:
    description = plan.description
    name = description.name
    backends = [backend for backend in Backend if backend.value in build.backends]
    environment = _environment(description)
    environment.globals["backends"] = backends

    def fill(template: str, **values: object) -> str:
        return environment.get_template(template).render(values)

    topology = description.topology
    mesh = {"sizes": {key: topology.sizes(key) for key in topology.locations if topology.domains}}
    shapes = dict(_shapes(topology))
    files = {
        f"{name}.h": fill("header.h.j2", **mesh, shapes=shapes),
        f"{name}.c": fill("mesh.c.j2", **mesh, shapes=shapes, signature=plan.signature),
    }
    for planned in progress.track(plan.exchanges, 0.7):
        exchange = planned.exchange
        kernels = (spell_kernel(kernel, exchange.op) for kernel in planned.kernels)
        files[f"{name}_{exchange.name}.c"] = fill(
            "exchange.c.j2", plan=planned, exchange=exchange, kernels=kernels
        )
        if backends:
            device = plan_device(planned, plan.unroll, exported_symbols(description))
            values = {"plan": planned, "exchange": exchange, "device": device}
            pieces = piece_rows(device)
            for backend in backends:
                path = f"{backend.value}/{name}_{exchange.name}.{_SUFFIXES[backend]}"
                files[path] = fill("device_exchange.j2", **values, backend=backend, pieces=pieces)
    if backends:
        files[f"device/{name}_calls.c"] = fill("device_calls.c.j2")
    files[f"check/{name}_reference.c"] = fill("reference.c.j2", reference=reference(description))
    if build.with_runtime:
        files |= _runtime(backends)

    sources: dict[str, list[str]] = defaultdict(list)
    for path in files:
        if not path.endswith(".h"):
            sources[path.rpartition("/")[0]].append(path)
    files["build.ninja" if build.with_runtime else f"{name}.ninja"] = fill(
        "build.ninja.in", build=build, sources=sources
    )
    return Output(name, build.with_runtime, files)


def _runtime(backends: list[Backend]) -> dict[str, str]:
    root = _DATA / "runtime"
    folders = [".", "check", *["device"] * bool(backends), *(b.value for b in backends)]
    banner = f"/* {BANNER}: this is a copy of its runtime. */\n"
    return {
        path.relative_to(root).as_posix(): banner + path.read_text(encoding="utf-8")
        for folder in folders
        for path in sorted((root / folder).glob("halogen*"), key=Path.as_posix)
    }


def _shapes(topology: Topology) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
    """The locations on which every domain has a shape of the same rank."""
    for location in topology.locations:
        shapes = [domain.shape.get(location, ()) for domain in topology.domains]
        if shapes and shapes[0] and all(len(shape) == len(shapes[0]) for shape in shapes):
            yield location, shapes


def _environment(description: Description) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_DATA / "templates", _DATA]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    name = description.name
    environment.globals.update(
        abi=ABI,
        banner=f"{BANNER}: change the description and generate again.",
        description=description,
        name=name,
        Backend=Backend,
        Op=Op,
        call=spelling.call,
        declarations=declarations,
        recipe_cases=recipe_cases,
    )
    environment.filters.update(
        braced=lambda items: "{" + ", ".join(map(str, items)) + "}",
        c_strings=spelling.c_strings,
        c_type=spelling.c_type,
        comment=spelling.comment,
        create_head=lambda exchange, tail="": _create_head(name, exchange, tail),
        described=spelling.described,
        extent_parameter=spelling.extent_parameter,
        field_parameter=spelling.field_parameter,
        filled=lambda items: spelling.filled(map(str, items)),
        ninja=lambda text: text.replace("$", "$$"),
        piece=spell_piece,
        product=spelling.product,
        quoted=shlex.quote,
        rows=spelling.rows,
        start_head=lambda exchange, tail="", kind="": _start_head(name, exchange, tail, kind),
        step=spell_step,
        summary=_summary,
        table_type=spelling.table_type_of,
    )
    return environment


def _create_head(name: str, exchange: Exchange, tail: str) -> str:
    extents = [f"int {spelling.extent_parameter(extent)}" for extent in exchange.extents]
    parameters = ["halogen_context *context", *extents, "halogen_exchange **exchange"]
    return spelling.call(f"halogen_status {name}_{exchange.name}_create", parameters, tail)


def _start_head(name: str, exchange: Exchange, tail: str, kind: str) -> str:
    extra = {"": [], "_device": ["void *stream"], "_team": ["halogen_team team"]}[kind]
    parameters = ["halogen_exchange *exchange", *extra] + [
        f"{spelling.c_type(m.field.type)} *const {spelling.field_parameter(m.field.name)}[]"
        for m in exchange.members
    ]
    call = f"{name}_{exchange.name}_start{kind}"
    return spelling.call(f"halogen_status {call}", parameters, tail)


def _summary(exchange: Exchange) -> list[str]:
    """A line on the exchange, and one on each field with its array as C would declare it."""
    if exchange.adjoint_of:
        lines = [f"{exchange.name}: the adjoint of {exchange.adjoint_of}."]
    else:
        lines = [f"{exchange.name}: {exchange.op.value}{', reversed' * exchange.reverse}."]
    for member in exchange.members:
        field = member.field
        extents: dict[str, Extent] = {
            "point": field.nproma or f"{field.location} points",
            "block": f"{field.location} blocks",
            "level": field.levels,
            "component": field.components,
        }
        axes = "".join(f"[{extents[a.value]}]" for a in field.order[::-1] if extents[a.value] != 1)
        vector = ", a vector" * field.vector
        partner = f", paired with {field.partner}" if field.partner else ""
        declaration = f"{spelling.c_type(field.type)} {field.name}{axes}"
        lines.append(f"  {declaration} on {member.pattern.name}{vector}{partner}")
    return lines
