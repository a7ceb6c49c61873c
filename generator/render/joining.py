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
    """All that they include, each after those that it includes itself."""
    found: dict[Path, None] = {}

    def visit(source: Path) -> None:
        for header in map(_header, _INCLUDE.findall(_text(source))):
            if header not in found:
                visit(header)
                found[header] = None

    for source in sources:
        visit(source)
    return list(found)


def lay_out(
    sources: Mapping[str, Sequence[Path]], headers: Iterable[str]
) -> dict[str, Sequence[Path]]:
    """Each file to ship, with the runtime's files that it is made of."""
    roots = [_header(name) for name in headers]
    needs = {name: _headers_of(files) for name, files in sources.items()}
    users = Counter(header for needed in needs.values() for header in needed)
    layout: dict[str, Sequence[Path]] = {
        name: [*(h for h in needs[name] if _is_private(h) and users[h] == 1), *files]
        for name, files in sources.items()
    }
    if shared := [header for header in users if _is_private(header) and users[header] > 1]:
        layout[INTERNAL] = shared
    public = [header for header in [*users, *roots, *_headers_of(roots)] if not _is_private(header)]
    return layout | {_destination(header): [header] for header in public}


def joined(name: str, pieces: Sequence[Path]) -> str:
    return "".join(_paragraphs(name, pieces))


def _paragraphs(name: str, pieces: Sequence[Path]) -> Iterator[str]:
    def include(path: str) -> str:
        return f'#include "{posixpath.relpath(path, posixpath.dirname(name) or ".")}"\n'

    def respell(match: re.Match[str]) -> str:
        header = _header(match[1])
        return "" if _is_private(header) else include(_destination(header))

    if any(_is_private(header) and header not in pieces for header in _headers_of(pieces)):
        yield include(INTERNAL)
    for piece in pieces:
        if len(pieces) > 1:
            yield f"\n/* ======== {piece.relative_to(RUNTIME).as_posix()} ======== */\n"
        yield _INCLUDE.sub(respell, _text(piece)).replace("\n\n\n", "\n\n")
