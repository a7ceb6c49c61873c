"""The key `omit`: the blocks that are all land."""

import math
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError, Position
from . import values
from .document import Node, Sequence, Table
from .mask_table import Entry, read_mask_table

_Split = tuple[int, ...]


def read_omitted(
    node: Node, splits: list[_Split], names_tiles: bool
) -> tuple[tuple[int, ...], ...]:
    """The tile of each block, and its part on each axis. `splits` has the parts of each tile."""
    if isinstance(node, Table):
        named = values.record(node, "omit", ["file"])["file"]
        path = Path(named.at.source.path).parent / values.text(named, "file", "a path")
        entries = read_mask_table(path, named.at, splits)
    elif isinstance(node, Sequence):
        entries = _listed(node, splits, names_tiles)
    else:
        raise values.mistyped(node, "omit", "a list of blocks, or {file: MASK_TABLE}")
    seen: dict[tuple[int, ...], Position] = {}
    for block, label, at in entries:
        if block in seen:
            raise InputError(at, f"block {label} is listed twice", f"the other is at {seen[block]}")
        seen[block] = at
    if len(seen) == sum(map(math.prod, splits)):
        raise InputError(node.at, "every block is omitted, which leaves no domain")
    return tuple(seen)


def _listed(node: Sequence, splits: list[_Split], names_tiles: bool) -> Iterator[Entry]:
    axes = len(splits[0])
    for item in node:
        parts = list(item) if isinstance(item, Sequence) else []
        lacks_tile = len(splits) == 1 and len(parts) == axes
        if not lacks_tile and not (names_tiles and len(parts) == axes + 1):
            form = ", ".join(["tile"] * (len(splits) > 1) + list("ijk"[:axes]))
            raise InputError(item.at, f"an omitted block must be [{form}]", "each counts from 0")
        numbers = [values.integer(part, "a block's index") for part in parts]
        tile, *block = [0] * lacks_tile + numbers
        if not 0 <= tile < len(splits):
            message = f"block {numbers} is out of range: the tiles are 0 to {len(splits) - 1}"
            raise InputError(item.at, message, "they count from 0 here, so tile1 is 0")
        if not all(0 <= k < count for k, count in zip(block, splits[tile], strict=True)):
            layout = " x ".join(map(str, splits[tile]))
            message = f"block {numbers} is out of range: the layout is {layout}"
            raise InputError(item.at, message, "blocks count from 0, whatever index_base says")
        yield Entry((tile, *block), str(numbers), item.at)
