"""Which files the output has, and the templates that make them."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2

from ..model import Description, Exchange, Extent, Op, Topology
from ..plan.ir import Plan
from . import spelling
from .kernels import spell_kernel, spell_step
from .reference import reference

ABI = 1
BANNER = "Written by halogen. Do not edit"

_PACKAGE = Path(__file__).parent.parent
# An installed package holds the data; in a checkout it lies beside the package.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data" / "runtime").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Build:
    with_runtime: bool = True
    compiler: str = "mpicc"
    flags: str = "-O3"


@dataclass(frozen=True)
class Output:
    name: str
    with_runtime: bool
    files: Mapping[str, str]  # by path within the output folder


def render(plan: Plan, build: Build) -> Output:
    description = plan.description
    name = description.name
    environment = _environment(description)

    def fill(template: str, **values: object) -> str:
        return environment.get_template(template).render(values)

    topology = description.topology
    mesh = {"sizes": {key: topology.sizes(key) for key in topology.locations}}
    shapes = dict(_shapes(topology))
    files = {
        f"{name}.h": fill("header.h.j2", **mesh, shapes=shapes),
        f"{name}.c": fill("mesh.c.j2", **mesh, shapes=shapes, signature=plan.signature),
    }
    for planned in plan.exchanges:
        exchange = planned.exchange
        kernels = (spell_kernel(kernel, exchange.op) for kernel in planned.kernels)
        files[f"{name}_{exchange.name}.c"] = fill(
            "exchange.c.j2", plan=planned, exchange=exchange, kernels=kernels
        )
    files[f"check/{name}_reference.c"] = fill("reference.c.j2", reference=reference(description))
    if build.with_runtime:
        files |= _runtime()

    sources = [path for path in files if path.endswith(".c")]
    files["build.ninja" if build.with_runtime else f"{name}.ninja"] = fill(
        "build.ninja.in",
        build=build,
        library=[path for path in sources if "/" not in path],
        check=[path for path in sources if "/" in path],
    )
    return Output(name, build.with_runtime, files)


def _runtime() -> dict[str, str]:
    root = _DATA / "runtime"
    banner = f"/* {BANNER}: this is a copy of its runtime. */\n"
    return {
        path.relative_to(root).as_posix(): banner + path.read_text(encoding="utf-8")
        for path in sorted(root.rglob("halogen*.[ch]"), key=Path.as_posix)
    }


def _shapes(topology: Topology) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
    """The locations on which every domain has a shape of the same rank."""
    for location in topology.locations:
        shapes = [domain.shape.get(location, ()) for domain in topology.domains]
        if shapes[0] and all(len(shape) == len(shapes[0]) for shape in shapes):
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
        Op=Op,
        call=spelling.call,
    )
    environment.filters.update(
        braced=lambda items: "{" + ", ".join(map(str, items)) + "}",
        c_type=spelling.c_type,
        comment=spelling.comment,
        create_head=lambda exchange, tail="": _create_head(name, exchange, tail),
        described=spelling.described,
        extent_parameter=spelling.extent_parameter,
        field_parameter=spelling.field_parameter,
        filled=lambda items: spelling.filled(map(str, items)),
        ninja=lambda text: text.replace("$", "$$"),
        product=spelling.product,
        quoted=shlex.quote,
        rows=spelling.rows,
        start_head=lambda exchange, tail="": _start_head(name, exchange, tail),
        step=spell_step,
        summary=_summary,
        table_type=spelling.table_type_of,
    )
    return environment


def _create_head(name: str, exchange: Exchange, tail: str) -> str:
    extents = [f"int {spelling.extent_parameter(extent)}" for extent in exchange.extents]
    parameters = ["halogen_context *context", *extents, "halogen_exchange **exchange"]
    return spelling.call(f"halogen_status {name}_{exchange.name}_create", parameters, tail)


def _start_head(name: str, exchange: Exchange, tail: str) -> str:
    parameters = ["halogen_exchange *exchange"] + [
        f"{spelling.c_type(m.field.type)} *const {spelling.field_parameter(m.field.name)}[]"
        for m in exchange.members
    ]
    return spelling.call(f"halogen_status {name}_{exchange.name}_start", parameters, tail)


def _summary(exchange: Exchange) -> list[str]:
    """A line on the exchange, and one on each field with its array as C would declare it."""
    if exchange.adjoint_of:
        lines = [f"{exchange.name}: the adjoint of {exchange.adjoint_of}."]
    else:
        lines = [f"{exchange.name}: {exchange.op.value}{', reversed' * exchange.reverse}."]
    for member in exchange.members:
        field = member.field
        extents: dict[str, Extent] = {
            "point": f"{field.location} points",
            "level": field.levels,
            "component": field.components,
        }
        axes = "".join(f"[{extents[a.value]}]" for a in field.order[::-1] if extents[a.value] != 1)
        vector = ", a vector" * field.vector
        declaration = f"{spelling.c_type(field.type)} {field.name}{axes}"
        lines.append(f"  {declaration} on {member.pattern.name}{vector}")
    return lines
