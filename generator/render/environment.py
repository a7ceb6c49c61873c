"""What the templates may use."""

import jinja2

from ..expand import declarations, own_patterns
from ..model import Description, Exchange, Extent, Op
from ..plan.ir import Row
from ..plan.layouts import padded_sizes
from ..plan.value_types import kernel_type
from . import comments, fortran, frames, spelling
from .device import device_body, kernel_needs
from .formatter import format_body
from .initialisers import case_initialiser, piece_initialiser, step_initialiser
from .kernels import host_body, patch_types
from .layout import DATA, Backend, Build
from .runtime import abi_number

BANNER = "Written by halogen. Do not edit"


def template_environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([DATA / "templates", DATA]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # which takes longer than it saves
    )


def environment_for(description: Description, build: Build) -> jinja2.Environment:
    environment = template_environment()
    name = description.name
    environment.globals.update(
        abi=abi_number(),
        banner=f"{BANNER}: change the description and generate again.",
        backends=build.devices,
        build=build,
        continued=fortran.continued,
        description=description,
        extra=fortran.EXTRA,
        own_sizes=fortran.own_sizes(description),
        name=name,
        Backend=Backend,
        Op=Op,
        Row=Row,
        call=spelling.call,
        declarations=declarations,
        frames=frames,
        own_patterns=own_patterns,
        packed_row=spelling.PACKED_ROW,
    )
    environment.filters.update(
        about_kernel=comments.about_kernel,
        about_table=comments.about_table,
        about_use=comments.about_use,
        axis_letters=spelling.axis_letters,
        array_dummy=fortran.array_dummy,
        each=lambda items, form: list(map(form.format, items)),
        fortran_type=fortran.fortran_type,
        fortran_axes=fortran.axes,
        point_shape=fortran.point_shape,
        type_number=fortran.type_number,
        bits_type=lambda value_type: spelling.bits_type(kernel_type(value_type)),
        braced=spelling.braced,
        c_strings=spelling.c_strings,
        c_type=spelling.c_type,
        comment=spelling.comment,
        create_head=lambda exchange, tail="": _create_head(name, exchange, tail),
        device_body=lambda kernel, op, is_far: format_body(device_body(kernel, op, is_far)),
        device_case=case_initialiser,
        device_needs=kernel_needs,
        host_body=lambda kernel, op: format_body(host_body(kernel, op)),
        extent_parameter=spelling.extent_parameter,
        field_parameter=spelling.field_parameter,
        filled=lambda items: spelling.filled(map(str, items)),
        shell_default=lambda text: text.replace("$", "$$").replace("}", "\\}"),
        padded_sizes=padded_sizes,
        packed_rows=spelling.packed_rows,
        patch_rows=spelling.patch_rows,
        patch_types=patch_types,
        piece=piece_initialiser,
        product=spelling.product,
        rows=spelling.rows,
        start_head=lambda exchange, tail="", kind="": _start_head(name, exchange, tail, kind),
        step=step_initialiser,
        summary=_summary,
        table_type=spelling.table_type,
    )
    return environment


def _create_head(name: str, exchange: Exchange, tail: str) -> str:
    extents = [f"int {spelling.extent_parameter(extent)}" for extent in exchange.extents]
    parameters = ["halogen_context *context", *extents, "halogen_exchange **exchange"]
    return spelling.call(f"halogen_status {name}_{exchange.name}_create", parameters, tail)


def _start_head(name: str, exchange: Exchange, tail: str, kind: str) -> str:
    extra = {"": [], "_device": ["void *stream"], "_team": ["halogen_team team"]}[kind]
    parameters = ["halogen_exchange *exchange", *extra] + [
        f"{spelling.c_type(field.type)} *const {spelling.field_parameter(field.name)}[]"
        for field in exchange.fields
    ]
    call = f"{name}_{exchange.name}_start{kind}"
    return spelling.call(f"halogen_status {call}", parameters, tail)


def _summary(exchange: Exchange, fortran: bool = False) -> list[str]:
    """A line on the exchange, and one on each field with its array as it would be declared."""
    if exchange.adjoint_of:
        lines = [f"{exchange.name}: the adjoint of {exchange.adjoint_of}."]
    else:
        lines = [f"{exchange.name}: {exchange.op.value}{', reversed' * exchange.reverse}."]
    for field in exchange.fields:
        extents: dict[str, Extent] = {
            "point": field.nproma or f"{field.location} points",
            "block": f"{field.location} blocks",
            "level": field.levels,
            "component": field.components,
        }
        lengths = [str(extents[axis.value]) for axis in field.order if extents[axis.value] != 1]
        axes = f"({', '.join(lengths)})" if fortran else "".join(f"[{n}]" for n in lengths[::-1])
        flagged = [str(k) for k, flag in enumerate(field.vector_components) if flag]
        vector = (
            ", a vector" + f" in components {' and '.join(flagged)}" * bool(flagged)
        ) * field.vector
        partner = f", paired with {field.partner}" if field.partner else ""
        partner += ", with paired components" * field.pairs_components
        rounded = ", rounded to float32" * field.is_rounded_by(exchange.op)
        filled = f", filled with {fill.value}" if (fill := exchange.fill_of(field)) else ""
        patterns = ", ".join(dict.fromkeys(m.pattern.name for m in exchange.members_of(field)))
        kind = field.type.value if fortran else spelling.c_type(field.type)
        declaration = f"{kind} {field.name}{axes}"
        lines.append(f"  {declaration} on {patterns}{vector}{partner}{rounded}{filled}")
    return lines
