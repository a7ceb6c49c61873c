"""The files that a run read, as a rule that Make, Ninja and CMake take."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from .errors import InputError, Position, Source

_NO_SPELLING = re.compile(r"[\x00-\x1f\\;=|%*?\[\]]|\(.*\)$")  # Make's archive(member)
_FIRST_LINES = re.compile(rb"(\Z|.*: \\\n  )")


def depfile_text(depfile: Path, inputs: Iterable[Path]) -> bytes:
    """Outputs keep their times unless they change, so the depfile is the target that shows when
    halogen last ran. Each input is a target too, or Make would stop when one is deleted."""
    names = [_escaped(path) for path in inputs]
    rule = " \\\n  ".join([f"{_escaped(depfile)}: \\\n  {names[0]}", *names[1:]])
    return os.fsencode("\n\n".join([rule, *(f"{name}:" for name in names)]) + "\n")


def may_replace(depfile: Path) -> bool:
    if not os.path.lexists(depfile):
        return True
    return depfile.is_file() and bool(_FIRST_LINES.match(depfile.read_bytes()))


def _escaped(path: Path) -> str:
    if found := _NO_SPELLING.search(str(path)):
        message = f"a depfile cannot name {str(path)!r}, since it has {found[0]!r}"
        raise InputError(Position(Source(repr(str(path))[1:-1])), message, "rename it")
    return re.sub(r"[ #:]", r"\\\g<0>", str(path)).replace("$", "$$")
