"""The stages in order: read (with the mesh kinds), validate, plan, render, write."""

from pathlib import Path

from . import progress, write
from .errors import InputError, Position, Source
from .plan import Unroll, plan
from .read import read_description
from .render import Build, Output, render
from .validate import Checked, validate


def load(path: Path) -> Checked:
    with progress.task("reading", 0.5):
        return validate(read_description(path))


def load_with_domains(path: Path) -> Checked:
    checked = load(path)
    if not checked.description.topology.domains:
        raise InputError(
            Position(Source(str(path))),
            "this mesh is built at run time, so the description has no domains",
            "run the model with HALOGEN_RECORD=DIR, and use the description that it writes there",
        )
    return checked


def compile_description(path: Path, unroll: Unroll, build: Build) -> Output:
    with progress.task("generating", 1):
        checked = load(path)
        with progress.task("planning", 0.25):
            planned = plan(checked, unroll)
        with progress.task("rendering", 0.25):
            return render(planned, build)


def generate(path: Path, folder: Path, unroll: Unroll, build: Build) -> write.Changes:
    output = compile_description(path, unroll, build)
    changes = write.find_changes(output, folder)
    write.refuse_to_overwrite_others(output, folder, changes)
    write.apply(changes)
    return changes
