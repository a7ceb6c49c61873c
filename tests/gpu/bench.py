"""The command line of `./run gpu`. start.py runs it, once it can be imported."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import click

from gpu.cases import Case
from gpu.machine import VENDORS, Machine
from gpu.stages import STAGES, Stage
from gpu.start import WORK, Lacking

PROBE_SECONDS = 120


@dataclass(frozen=True)
class Options:
    cases: list[Case]
    rounds: int
    extents: tuple[str, ...]
    seconds: int
    results: Path


def cases_of(paths):
    for path in paths:
        if not path.is_file():
            raise click.UsageError(f"{path} is neither a file nor a stage ({', '.join(STAGES)})")
    stems = [path.stem for path in paths]
    return [
        Case(path.stem + f"_{number}" * (stems.count(path.stem) > 1), path.resolve())
        for number, path in enumerate(paths, 1)
    ]


def run_stage(stage):
    """Gives its exit status, and a line for the summary."""
    stage.say(f"stage: {stage.name}", *stage.machine.describe(stage.deadline), "")
    try:
        STAGES[stage.name](stage)
        status, verdict = int(stage.failed > 0), f"{stage.passed} passed, {stage.failed} failed"
    except Lacking as error:
        status, verdict = 2, f"not run, since {error}"
    stage.say(f"{stage.elapsed()} {stage.name} on {stage.machine.card}: {verdict}", "")
    return status, f"{stage.path}: {verdict.splitlines()[0]}"


@click.command()
@click.argument("words", nargs=-1, metavar="[time] [check] [sanitise] [DESCRIPTION]...")
@click.option("--vendor", default="cuda", show_default=True, type=click.Choice(list(VENDORS)))
@click.option("--no-sanitizer", is_flag=True, help="Leave out the stage sanitise.")
@click.option("--rounds", default=30, show_default=True, type=click.IntRange(min=1))
@click.option("--extent", "extents", multiple=True, metavar="NAME=VALUE")
@click.option(
    "--seconds", default=285, show_default=True, type=click.IntRange(1), help="For each stage."
)
@click.option("--work", default=WORK, type=Path, help="The folder for builds.")
@click.option("--results", type=Path, help="The folder for result files, if not that one.")
def main(words, vendor, no_sanitizer, rounds, extents, seconds, work, results):
    """Time and check halogen on a GPU, with no network. By default all stages run, on their own
    descriptions.

    ./run gpu --prepare [--python 3.N] [--machine x86_64|aarch64] downloads what the GPU's machine
    may lack, such as MPI, into build/gpu-kit."""
    start = time.monotonic()
    cases = cases_of([Path(word) for word in words if word not in STAGES])
    names = [name for name in STAGES if name in words] or list(STAGES)
    if no_sanitizer or (vendor != "cuda" and "sanitise" not in words):
        names = [name for name in names if name != "sanitise"]
    if not names:
        raise click.UsageError("--no-sanitizer leaves no stage to run")
    options = Options(cases, rounds, extents, seconds, (results or work).resolve())
    for folder in (work / vendor, options.results):
        folder.mkdir(parents=True, exist_ok=True)

    click.echo(f"Looking for a GPU that {vendor} can use")
    machine = Machine(VENDORS[vendor], work.resolve() / vendor, start + PROBE_SECONDS)
    outcomes = []
    for name in names:
        outcomes.append(run_stage(Stage(name, machine, options, start)))
        start = time.monotonic()
    statuses, lines = zip(*outcomes, strict=True)
    click.echo("\n".join(lines))
    sys.exit(1 if 1 in statuses else max(statuses))


if __name__ == "__main__":
    try:
        main(prog_name="./run gpu")
    except Lacking as error:
        error.end()
