"""An FMS mask table: the number of omitted blocks, the layout, and a line for each block.

    2
    4, 3
    1,1
    4,3

Blocks count from 1. With several tiles, the layout ends with their number, and a block with its
tile. FMS reads each line with a list-directed `read`, which ignores what follows its numbers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, Position, Source, counted
from .files import read_text
from .integer_text import IntegerText
from .list_directed import without_repeats

# A remark starts with a mark, or follows a number and starts with a letter.
_REMARK = re.compile(r"[#!/].*|(?<=[0-9])[ \t,;]+[^\W\d].*")
_EMPTY_VALUE = re.compile(r"(?:^|[,;])[ \t]*[,;][ \t]*(?=[+-]?[0-9])", re.MULTILINE)
_FORM = "a mask table has the number of omitted blocks, the layout, and a line for each block"


class Entry(NamedTuple):
    block: tuple[int, ...]  # its tile and its part on each axis, from 0
    label: str  # as it was written
    at: Position


class _Line(NamedTuple):
    numbers: list[int]
    at: Position

    def __str__(self) -> str:
        return ",".join(map(str, self.numbers))


def read_mask_table(path: Path, at: Position, splits: list[tuple[int, ...]]) -> Iterator[Entry]:
    """`splits` has the parts of each tile."""
    if len(splits[0]) != 2:
        message = f"a mask table is for a mesh of 2 axes, but this has {len(splits[0])}"
        raise InputError(at, message, "list the blocks in 'omit' itself")
    source = read_text(path, at)
    lines = list(_lines(source))
    if not lines:
        raise InputError(Position(source), "this mask table is empty", _FORM)
    first, *rest = lines
    if len(first.numbers) != 1 or first.numbers[0] < 0:
        raise InputError(
            first.at, f"expected the number of omitted blocks, but found {first}", _FORM
        )
    if first.numbers == [0] and len(rest) <= 1:
        return  # FMS does not look at the layout of such a table
    if not rest:
        raise InputError(first.at, "the mask table is cut short: it has no layout", _FORM)
    layout, *blocks = rest
    _check_layout(path, at, layout, splits)
    if len(blocks) != first.numbers[0]:
        message = f"the mask table announces {counted(first.numbers[0], 'block')}"
        raise InputError(first.at, f"{message}, but lists {len(blocks)}")
    for line in blocks:
        if len(line.numbers) != len(layout.numbers):
            form = "i,j,tile" if len(layout.numbers) == 3 else "i,j"
            raise InputError(line.at, f"expected a block as {form}, but found {line}")
        if not all(1 <= k <= most for k, most in zip(line.numbers, layout.numbers, strict=True)):
            message = f"block {line} is out of range: the layout is {layout}"
            raise InputError(line.at, message, "a mask table counts from 1")
        i, j, tile = [*line.numbers, 1][:3]
        yield Entry((tile - 1, i - 1, j - 1), str(line), line.at)


def _check_layout(path: Path, at: Position, layout: _Line, splits: list[tuple[int, ...]]) -> None:
    if len(layout.numbers) not in (2, 3):
        message = f"expected the layout as nx,ny or nx,ny,tiles, but found {layout}"
        raise InputError(layout.at, message, _FORM)
    nx, ny, tiles = [*layout.numbers, 1][:3]
    if tiles == len(splits) and set(splits) == {(nx, ny)}:
        return
    written, actual = f"{nx} x {ny}", " and ".join(f"{i} x {j}" for i, j in dict.fromkeys(splits))
    if (tiles, len(splits)) != (1, 1):
        written += f" on {counted(tiles, 'tile')}"
        actual += f" on {counted(len(splits), 'tile')}"
    raise InputError(
        at,
        f"the mask table {path} is for the layout {written}, but this mesh has {actual}",
        "a table holds for one layout: use the table of this one, or cut the mesh as it says",
    )


def _lines(source: Source) -> Iterator[_Line]:
    """Those that have numbers."""
    text = _REMARK.sub(lambda remark: " " * len(remark[0]), source.text)
    if gap := _EMPTY_VALUE.search(text):
        at = Position.of_offset(source, gap.start())
        raise InputError(at, "a number is missing between these separators")
    text, repeats = without_repeats(source, text.replace(",", " ").replace(";", " "))
    found = IntegerText.of(source, text, _FORM)
    numbers, offsets = found.values.tolist(), found.offsets.tolist()
    starts, taken = [0, *(found.line_ends + 1).tolist()], 0
    for line, length in enumerate(found.line_lengths().tolist()):
        held = range(taken, taken + length)
        taken += length
        if held:
            # No line needs more than three numbers, so four show that it has too many.
            listed = [numbers[k] for k in held for _ in range(min(repeats.get(offsets[k], 1), 4))]
            yield _Line(listed, Position(source, line + 1, offsets[held[0]] - starts[line] + 1))
