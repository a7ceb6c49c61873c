"""Joins the runtime's many small files into the few that users vendor.

A header whose name begins with `halogen` is shipped as a file. Any other is private: it is pasted
into the one source that needs it, or into `halogen_internal.h` if several do.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from .layout import DATA

RUNTIME = DATA / "runtime"
INTERNAL = "halogen_internal.h"
_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
_GUARDED = re.compile(r"#ifndef (\w+_H)\n#define \1\n+(.*)\n#endif\n$", re.DOTALL)
# After a blank line, so that none is under a condition.
_SYSTEM_INCLUDES = re.compile(r"(?<=\n\n)(?:#include <.+>\n)+")
_OPEN_FOLDERS = ("include", "abi")  # their headers lie in the output folder itself


@cache
def _text(source: Path) -> str:
    return source.read_text(encoding="utf-8")


@cache
def shipped_headers() -> dict[str, Path]:
    return {path.name: path for path in sorted(RUNTIME.rglob("halogen*.h"))}


def _header(name: str) -> Path:
    return shipped_headers().get(name) or RUNTIME / name


def _is_private(header: Path) -> bool:
    return header.name not in shipped_headers()


def _destination(header: Path) -> str:
    folder = header.parent.name
    return header.name if folder in _OPEN_FOLDERS else f"{folder}/{header.name}"


def _headers_of(sources: Iterable[Path]) -> list[Path]:
    """The headers among them and all that they include, each after those that it includes."""
    found: dict[Path, None] = {}

    def visit(source: Path) -> None:
        for header in map(_header, _INCLUDE.findall(_text(source))):
            if header not in found:
                visit(header)
        if source.suffix == ".h":
            found[source] = None

    for source in sources:
        visit(source)
    return list(found)


def lay_out(
    sources: Mapping[str, Sequence[Path]], headers: Iterable[str], others: Iterable[Sequence[Path]]
) -> dict[str, Sequence[Path]]:
    """Each file to ship, with the runtime's files that it is made of. `halogen_internal.h` also
    serves the `others`, which are sources that further options would add."""
    roots = [_header(name) for name in headers]
    needs = {name: _headers_of(files) for name, files in sources.items()}
    all_needs = [*needs.values(), *map(_headers_of, others)]
    users = Counter(header for needed in all_needs for header in needed if _is_private(header))
    layout: dict[str, Sequence[Path]] = {
        name: [*(header for header in needs[name] if users[header] == 1), *files]
        for name, files in sources.items()
    }
    if shared := [
        header for header in _headers_of(sorted(users, key=Path.as_posix)) if users[header] > 1
    ]:
        layout[INTERNAL] = shared
    wanted = _headers_of([*roots, *(piece for pieces in layout.values() for piece in pieces)])
    return layout | {_destination(header): [header] for header in wanted if not _is_private(header)}


def joined(name: str, pieces: Sequence[Path]) -> str:
    return "".join(_paragraphs(name, pieces))


def _paragraphs(name: str, pieces: Sequence[Path]) -> Iterator[str]:
    def include(path: str) -> str:
        return f'#include "{posixpath.relpath(path, posixpath.dirname(name) or ".")}"\n'

    def respell(match: re.Match[str]) -> str:
        header = _header(match[1])
        return "" if _is_private(header) else include(_destination(header))

    included: set[str] = set()

    def without_repeats(match: re.Match[str]) -> str:
        lines = [line for line in match[0].splitlines(keepends=True) if line not in included]
        included.update(lines)
        return "".join(lines)

    if any(_is_private(header) and header not in pieces for header in _headers_of(pieces)):
        yield include(INTERNAL)
    for piece in pieces:
        if len(pieces) > 1:
            yield f"\n/* ======== {piece.relative_to(RUNTIME).as_posix()} ======== */\n"
        text = _SYSTEM_INCLUDES.sub(without_repeats, _text(piece))
        if name.endswith(".c"):  # which nothing includes twice
            text = _GUARDED.sub(r"\2", text)
        yield re.sub(r"\n{3,}", "\n\n", _INCLUDE.sub(respell, text))
