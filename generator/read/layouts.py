"""How a structured mesh is cut into blocks, and what their arrays hold."""

import math
from collections.abc import Mapping
from functools import cache

from .. import limits
from ..errors import InputError, counted
from ..meshes.blocks import Blocks, Lengths
from . import values
from .document import Node, Sequence
from .land import read_omitted
from .mesh_settings import WIDEST_HALO, axis_count, check_size, per_axis, per_tile

KEYS = ("split", "blocks", "block_size", "omit", "halo", "symmetric")

_Size = tuple[int, ...]


def read_blocks(
    node: Node, entries: Mapping[str, Node], sizes: list[_Size], staggered: bool, names_tiles: bool
) -> Blocks:
    """`sizes` has the cells of each tile."""
    axes = len(sizes[0])
    halo = per_axis(entries, "halo", axes, 1, 0, WIDEST_HALO)
    symmetric = values.flag(entries, "symmetric", default=True)
    if staggered and not symmetric and not all(halo):
        message = "without 'symmetric', a block's first faces lie in the halo, which is 0"
        raise InputError(entries["symmetric"].at, message)
    block_size = None
    if "block_size" in entries:
        block_size = per_axis(entries, "block_size", axes, 1, 1, limits.POINTS_PER_DOMAIN)

    if "blocks" in entries:
        lengths = _listed(entries, sizes)
        check_size(node, sum(math.prod(map(len, tile)) for tile in lengths), 0, 0)
    elif block_size and "split" not in entries:
        lengths = _of_one_size(node, sizes, block_size)
    else:
        lengths = _even(node, entries, sizes)

    rims = [2 * width + staggered for width in halo]
    for_rims = largest = 0
    for size, tile in zip(sizes, lengths, strict=True):
        for_rims += math.prod(n + rim * len(k) for n, rim, k in zip(size, rims, tile, strict=True))
        for_rims -= math.prod(size)
        longest = block_size or map(max, tile)
        largest = max(largest, math.prod(map(sum, zip(longest, rims, strict=True))))
    check_size(node, 0, for_rims, largest)

    splits = [tuple(map(len, tile)) for tile in lengths]
    omitted = read_omitted(entries["omit"], splits, names_tiles) if "omit" in entries else ()
    blocks = Blocks(tuple(lengths), halo, symmetric, block_size, omitted)
    if block_size:
        _check_fit(entries["block_size"], blocks, block_size)
    return blocks


def _even(node: Node, entries: Mapping[str, Node], sizes: list[_Size]) -> list[Lengths]:
    """Parts differ by at most one, and the longer ones come first."""
    splits: tuple[_Size, ...] = ((1,) * len(sizes[0]),) * len(sizes)
    if "split" in entries:
        splits = per_tile(entries["split"], "split", len(sizes), len(sizes[0]), limits.DOMAINS)

    @cache
    def cut(cells: int, parts: int) -> tuple[int, ...]:
        if parts > cells:
            message = f"an axis of {cells} cells cannot be split into {parts} domains"
            raise InputError(entries["split"].at, message)
        short, longer = divmod(cells, parts)
        return (short + 1,) * longer + (short,) * (parts - longer)

    check_size(node, sum(map(math.prod, splits)), 0, 0)
    return [tuple(map(cut, size, split)) for size, split in zip(sizes, splits, strict=True)]


def _of_one_size(node: Node, sizes: list[_Size], block_size: _Size) -> list[Lengths]:
    """The last block of an axis takes what is left."""
    splits = [[-(-n // b) for n, b in zip(size, block_size, strict=True)] for size in sizes]
    check_size(node, sum(map(math.prod, splits)), 0, 0)

    def cut(cells: int, block: int) -> tuple[int, ...]:
        return tuple(min(block, cells - first) for first in range(0, cells, block))

    return [tuple(map(cut, size, block_size)) for size in sizes]


def _listed(entries: Mapping[str, Node], sizes: list[_Size]) -> list[Lengths]:
    """A list for each axis, or such lists for each tile."""
    node = entries["blocks"]
    if "split" in entries:
        message = "'blocks' and 'split' both say how to cut the mesh"
        raise InputError(node.at, message, "leave one of them out")
    tiles = values.items(node, "blocks")
    inner = (item for tile in tiles if isinstance(tile, Sequence) for item in tile)
    if not any(isinstance(item, Sequence) for item in inner):
        tiles = [node] * len(sizes)
    elif len(tiles) != len(sizes):
        message = (
            f"blocks has lists for {counted(len(tiles), 'tile')}, but the mesh has {len(sizes)}"
        )
        raise InputError(node.at, message, "give a list for each axis, or such lists for each tile")
    names = ["the mesh"] if len(sizes) == 1 else [f"tile{k + 1}" for k in range(len(sizes))]
    return list(map(_lengths, tiles, sizes, names))


def _lengths(node: Node, size: _Size, name: str) -> Lengths:
    lists = values.items(node, "blocks")
    if len(lists) != len(size) or not all(isinstance(one, Sequence) for one in lists):
        example = [[n // 2, n - n // 2] if n > 1 else [n] for n in size]
        raise InputError(
            node.at,
            f"blocks needs a list of lengths for each axis, and {name} has {axis_count(len(size))}",
            f"such as {example}",
        )
    found = []
    for letter, cells, listed in zip("xyz", size, lists, strict=False):
        along = [values.integer(n, "a block's length", 1) for n in values.items(listed, "blocks")]
        if sum(along) != cells:
            message = f"the blocks along {letter} add up to {counted(sum(along), 'cell')}, "
            raise InputError(listed.at, f"{message}but {name} has {cells}")
        found.append(tuple(along))
    return tuple(found)


def _check_fit(node: Node, blocks: Blocks, block_size: _Size) -> None:
    """Land has no array, and a record joins its columns into one."""
    longest = blocks.count[blocks.of_domain].max(axis=0).tolist()
    for letter, cells, most in zip("xyz", longest, block_size, strict=False):
        if cells > most:
            message = f"a block has {cells} cells along {letter}, but block_size is {most}"
            raise InputError(node.at, message, "every block must fit in an array of that size")
