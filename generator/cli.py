"""The `halogen` command."""

import io
import os
import re
import sys
from json import dumps
from pathlib import Path
from typing import Any

import click

from . import __version__, limits, pipeline
from .errors import InputError, Position, Source, holding_warnings
from .expand import expand as expand_description
from .numbering_files import write_numbering
from .plan import Unroll
from .render import Backend, Build
from .render.layout import DATA, TRANSPORTS
from .schema import schema as description_schema
from .starters import STARTERS, starter_text

_OUT_OF_DATE = 1
_BAD_INPUT = 2
_BACKENDS = ("c", *(backend.value for backend in Backend))

_description = click.argument("description", type=click.Path(path_type=Path, readable=False))
_output = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.",
)
_unroll = click.option(
    "--unroll",
    type=click.Choice([mode.value for mode in Unroll]),
    default=Unroll.AUTO.value,
    show_default=True,
    help="full: a statement for every point. none: tables.",
)


def _names_a_description(args: list[str]) -> bool:
    """In `halogen explain -o gen/` the word is a file: a command would have one after it."""
    try:
        generate.make_context("generate", list(args), help_option_names=[])
    except click.UsageError:
        return False
    return Path(args[0]).is_file()


class _Halogen(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = (*self.commands, "--version", *ctx.help_option_names)
        if args and (args[0] not in known or _names_a_description(args)):
            args = ["generate", *args]
        return super().parse_args(ctx, args)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help(ctx, formatter)
        with formatter.section("Options of generate"):
            records = (option.get_help_record(ctx) for option in generate.params)
            formatter.write_dl([record for record in records if record])

    @holding_warnings(lambda text: click.echo(text, err=True))
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="surrogateescape")  # a path need not be text
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(error.report(), err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"halogen: error: {place}{error.strerror}", err=True)
        except MemoryError:
            click.echo("halogen: error: out of memory", err=True)
        sys.exit(_BAD_INPUT)


@click.group(cls=_Halogen, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="halogen %(version)s")
def main() -> None:
    """Generate specialised halo exchanges from a mesh description.

    The command is `generate` unless another is named: halogen mesh.yaml -o gen/
    """


def _backends(_context: click.Context, _option: click.Parameter, value: str) -> tuple[str, ...]:
    backends = tuple(backend.strip() for backend in value.split(","))
    for backend in backends:
        if backend not in _BACKENDS:
            raise click.BadParameter(f"{backend!r} is not one of: {', '.join(_BACKENDS)}")
    return backends


def _transports(_context: click.Context, _option: click.Parameter, value: str) -> tuple[str, ...]:
    named = {name.strip() for name in value.split(",") if value}
    for name in sorted(named - TRANSPORTS.keys()):
        raise click.BadParameter(f"{name!r} is not nccl or nvshmem; the others are always there")
    return tuple(sorted(named))


def _one_line(_context: click.Context, _option: click.Parameter, value: str) -> str:
    if not value.isprintable():
        raise click.BadParameter("it must be one line of text")
    return value


@main.command()
@_description
@_output
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the folder is out of date.")
@_unroll
@click.option("--no-runtime", is_flag=True, help="Leave the runtime out, for a second description.")
@click.option(
    "--minimal",
    is_flag=True,
    help="Leave out the check and bench programs, and the runtime's parts that are not needed.",
)
@click.option(
    "--backend",
    default="c",
    show_default=True,
    callback=_backends,
    help="The kernels to emit, from c, cuda, hip and omp, between commas. c is always made.",
)
@click.option(
    "--transport",
    default="",
    callback=_transports,
    help="Add the transports nccl and nvshmem, which need their libraries. Between commas.",
)
@click.option("--fortran", is_flag=True, help="Add a Fortran module.")
@click.option(
    "--depfile",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a rule for Make or Ninja with all files that were read.",
)
@click.option("--list-outputs", is_flag=True, help="Write nothing; print the files of the output.")
@click.option(
    "--cc",
    default=Build.compiler,
    show_default=True,
    callback=_one_line,
    help="The compiler in build.ninja; MPICC overrides it there.",
)
@click.option(
    "--cflags",
    default=Build.flags,
    show_default=True,
    callback=_one_line,
    help="The flags in build.ninja; CFLAGS overrides them there.",
)
def generate(
    description: Path,
    output: Path,
    check: bool,
    unroll: str,
    no_runtime: bool,
    minimal: bool,
    backend: tuple[str, ...],
    transport: tuple[str, ...],
    fortran: bool,
    depfile: Path | None,
    list_outputs: bool,
    cc: str,
    cflags: str,
) -> None:
    """Write the exchanges of DESCRIPTION as C."""
    for name in transport:
        if not set(backend) & set(TRANSPORTS[name]):
            needed = " or ".join(TRANSPORTS[name])
            raise click.UsageError(f"--transport {name} needs --backend {needed}")
    build = Build(not no_runtime, cc, cflags, backend, fortran, transport, minimal)
    if list_outputs:
        click.echo("\n".join(map(str, pipeline.list_outputs(description, output, build))))
        return
    if not check:
        for path in pipeline.generate(description, output, Unroll(unroll), build, depfile).remove:
            click.echo(f"removed, since it is no longer generated: {path}")
        return
    changes = pipeline.check(description, output, Unroll(unroll), build)
    for path in changes.write:
        click.echo(f"{'out of date' if path.exists() else 'missing'}: {path}")
    for path in changes.remove:
        click.echo(f"no longer generated: {path}")
    for path in changes.lacking:
        click.echo(f"missing, and the description that brings the runtime must write it: {path}")
    if changes.write or changes.remove or changes.lacking:
        sys.exit(_OUT_OF_DATE)


@main.command()
@_description
@click.option("--coordinates", is_flag=True, help="Add each point's position, where there is one.")
def expand(description: Path, coordinates: bool) -> None:
    """Print DESCRIPTION as JSON, with plain lists and global ids."""
    sys.stdout.writelines(expand_description(pipeline.load(description).description, coordinates))


@main.command()
@_description
@_output
def numbering(description: Path, output: Path) -> None:
    """Write each domain's global ids and their owners, as text for C and Fortran."""
    read = pipeline.load_with_domains(description).description
    for path in write_numbering(read, description, output):
        click.echo(f"removed, since it is no longer generated: {path}")


@main.command("build-python")
@_description
@_output
@click.option("--backend", type=click.Choice(["cuda", "hip"]), help="For arrays on such a device.")
def build_python(description: Path, output: Path, backend: str | None) -> None:
    """Compile DESCRIPTION into a folder that Python loads without a compiler."""
    os.environ["MPI4PY_RC_INITIALIZE"] = "0"  # a login node may not be able to start MPI
    from .binding.building import build_folder
    from .binding.errors import DescriptionError, Error

    try:
        build_folder(description, output, backend)
    except Error as error:
        prefix = "" if isinstance(error, DescriptionError) else "halogen: error: "
        click.echo(f"{prefix}{error}", err=True)
        sys.exit(_BAD_INPUT)


@main.command()
@click.argument("kind", type=click.Choice(list(STARTERS)), default="cartesian")
@click.option(
    "-o",
    "--output",
    default="mesh.yaml",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, which must not exist.",
)
def init(kind: str, output: Path) -> None:
    """Write a commented description to start from."""
    text = starter_text(kind, output.name if output.name.isprintable() else "FILE")
    with output.open("x", encoding="utf-8") as file:
        file.write(text)
    click.echo(f"wrote {output}")


@main.command()
def schema() -> None:
    """Print a JSON Schema of descriptions, for editors."""
    click.echo(dumps(description_schema(), indent=2))


@main.command("cmake-dir")
def cmake_dir() -> None:
    """Print the folder to give CMake as halogen_DIR."""
    click.echo((DATA / "templates").resolve())


def _extents(
    _context: click.Context, _option: click.Parameter, settings: tuple[str, ...]
) -> dict[str, int]:
    extents = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        if not re.fullmatch("[0-9]{1,10}", value) or not 1 <= int(value) <= limits.EXTENT:
            raise click.BadParameter(f"{setting!r} is not NAME=N, with N from 1 to {limits.EXTENT}")
        extents[name] = int(value)
    return extents


def _svg(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".svg":
        raise click.BadParameter("the picture is an SVG, so its name must end in .svg")
    return path


_rank_count = click.IntRange(1, limits.RANKS)
_extent = click.option(
    "--extent",
    multiple=True,
    metavar="NAME=N",
    callback=_extents,
    help="The value of a run-time extent. One that is not given counts as 1.",
)
_exchange = click.option(
    "--exchange", multiple=True, metavar="NAME", help="Only this one. May be repeated."
)


@main.command()
@_description
@click.option(
    "--ranks",
    type=_rank_count,
    help="The number of ranks, under the default map.  [default: one for each domain]",
)
@click.option("--per-node", type=_rank_count, help="Add the bytes between nodes of so many ranks.")
@_extent
@_exchange
@_unroll
@click.option("--json", is_flag=True, help="Print JSON, with every domain and every message.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.svg",
    callback=_svg,
    help="Draw the domains with their halos and sign flips, and the traffic.",
)
def explain(
    description: Path,
    ranks: int | None,
    per_node: int | None,
    extent: dict[str, int],
    exchange: tuple[str, ...],
    unroll: str,
    json: bool,
    plot: Path | None,
) -> None:
    """Print the domains of DESCRIPTION, what travels, and how the links compiled."""
    # Here, since every other command would start later for it.
    from .explain import Question, as_json, as_svg, as_text, study

    checked = pipeline.load_with_domains(description)
    question = Question(description, ranks, extent, exchange, Unroll(unroll), per_node)
    report = study(checked, question)
    if plot:
        plot.write_text(as_svg(checked.description, report), encoding="utf-8")
    click.echo(as_json(report) if json else as_text(report))


@main.command()
@_description
@click.option(
    "--ranks", type=_rank_count, help="The number of ranks.  [default: one for each domain]"
)
@click.option("--per-node", type=_rank_count, required=True, help="The ranks on each node.")
@_extent
@_exchange
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: NAME.map]",
)
def place(
    description: Path,
    ranks: int | None,
    per_node: int,
    extent: dict[str, int],
    exchange: tuple[str, ...],
    output: Path | None,
) -> None:
    """Write a map of DESCRIPTION's domains to ranks that keeps traffic within nodes."""
    from .explain import Question, flows_of
    from .place import place as find_placement

    checked = pipeline.load_with_domains(description)
    topology, at = checked.description.topology, Position(Source(str(description)))
    output = output or Path(f"{checked.description.name}.map")
    if output.exists() and not re.fullmatch(rb"[\d\s]*", output.read_bytes()):
        raise InputError(at, f"{output} exists, and is not a map", "name another file with -o")
    flows = flows_of(checked, Question(description, ranks, extent, exchange, Unroll.NONE))
    found = find_placement(topology, flows, ranks or len(topology.domains), per_node, at)
    output.write_text("".join(f"{rank}\n" for rank in found.rank_of), encoding="utf-8")
    click.echo(f"bytes between nodes before: {found.bytes_before:,}")
    click.echo(f"bytes between nodes after: {found.bytes_after:,}")
    kept = ", which is the default map" * (found.bytes_after == found.bytes_before)
    click.echo(f"wrote {output}{kept}")
