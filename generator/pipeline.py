"""The stages in order: read (with the mesh kinds), validate, plan, render, write."""

from functools import partial
from pathlib import Path

from . import progress, write
from .check import reference
from .depfile import depfile_text, may_replace
from .errors import InputError, Position, Source
from .plan import Unroll, plan
from .read import read_description
from .read.files import noting_inputs
from .render import Build, Output, render
from .render.files import runtime_texts
from .render.fortran import check_names
from .render.layout import generated_files
from .render.runtime import FULLEST, runtime_files
from .replacing import replace_files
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


def list_outputs(path: Path, folder: Path, build: Build) -> list[Path]:
    with progress.task("reading", 0.5):
        description = read_description(path)
    manifest = write.manifest_name(description.name, build.with_runtime)
    names = [*generated_files(description, build), *runtime_files(description, build), manifest]
    return [folder / name for name in sorted(names)]


def compile_description(path: Path, unroll: Unroll, build: Build) -> Output:
    with progress.task("generating", 1):
        checked = load(path)
        if build.fortran:
            check_names(checked.description, Position(Source(str(path))), bool(build.devices))
        with progress.task("planning", 0.25):
            planned = plan(checked, unroll, for_devices=bool(build.devices))
        with progress.task("rendering", 0.25):
            updated = planned.updates.patterns if planned.updates else ()
            ops = {one.pattern: one.op for one in updated if one.op}
            return render(planned, reference(checked.description, ops), build)


def _runtime(output: Output) -> write.Runtime:
    return write.Runtime(output.needs, partial(runtime_texts, output.description, FULLEST))


def check(path: Path, folder: Path, unroll: Unroll, build: Build) -> write.Changes:
    output = compile_description(path, unroll, build)
    return write.find_changes(output, folder, _runtime(output))


def generate(
    path: Path, folder: Path, unroll: Unroll, build: Build, depfile: Path | None = None
) -> write.Changes:
    with noting_inputs() as inputs:
        output = compile_description(path, unroll, build)
    rule = [(depfile, depfile_text(depfile, inputs))] if depfile else []
    if depfile and not may_replace(depfile):
        raise write.not_ours(depfile)
    if depfile and depfile.resolve() in {(folder / name).resolve() for name in output.files}:
        raise InputError(Position(Source(str(depfile))), "the depfile has the name of an output")
    changes = write.write_output(output, folder, _runtime(output))
    replace_files(rule, [])
    return changes
