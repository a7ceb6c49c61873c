"""The stages in order: read (with the mesh kinds), validate, plan, render, write."""

from pathlib import Path

from . import write
from .plan import Unroll, plan
from .read import read_description
from .render import Build, Output, render
from .validate import Checked, validate


def load(path: Path) -> Checked:
    return validate(read_description(path))


def compile_description(path: Path, unroll: Unroll, build: Build) -> Output:
    return render(plan(load(path), unroll), build)


def generate(path: Path, folder: Path, unroll: Unroll, build: Build) -> write.Changes:
    output = compile_description(path, unroll, build)
    changes = write.find_changes(output, folder)
    write.refuse_to_overwrite_others(output, folder, changes)
    write.apply(changes)
    return changes
