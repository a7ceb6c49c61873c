"""Runs tests/grids/driver.c on grids, and says what the generator's links would give there."""

from itertools import product
from typing import NamedTuple

import numpy as np

from support import ROOT
from support.commands import mpiexec
from support.grid_rules import SIDES

DRIVER = ROOT / "tests" / "grids" / "driver.c"
ALL_SIDES = [side for pair in SIDES for side in pair]
FILL = -7.0
_FOLDS = {None: 0, "F": 1, "T": 2, "poles": 3}
_WALLS = {None: 0, "mirror": 1, "nearest": 2}


class Update(NamedTuple):
    pattern: str
    vector: bool = False
    depth: int = 0
    sides: tuple = ()
    fills: bool = False
    adds_back: bool = False

    def words(self):
        bits = sum(1 << ALL_SIDES.index(side) for side in self.sides)
        return [self.pattern, self.vector, self.depth, bits, self.fills, self.adds_back]


class Case(NamedTuple):
    mesh: dict
    blocks: list  # of the holder, the first cell and the count, in the order of the calls
    updates: list = ()
    index_base: int = 0
    halo_by_rank: int = 0

    def words(self):
        mesh = self.mesh
        walls = [_WALLS[mesh.get("walls", {}).get(side)] for side in ALL_SIDES]
        words = [self.index_base, _FOLDS[mesh.get("pivot", mesh.get("fold"))]]
        for key in ("size", "halo", "block_size", "periodic"):
            words += _three(mesh.get(key, []))
        words += [*walls, not mesh.get("symmetric", True), not mesh.get("corners", True)]
        words += [self.halo_by_rank, len(self.blocks)]
        for holder, first, count in self.blocks:
            words += [holder, *_three(np.add(first, self.index_base)), *_three(count)]
        return [*words, len(self.updates), *(w for one in self.updates for w in one.words())]


def _three(values):
    return [*values, 0, 0, 0][:3]


def sea_blocks(mesh):
    """The first cell and the count of each domain."""
    starts = [np.cumsum([0, *along]).tolist() for along in mesh["blocks"]]
    every = (block[::-1] for block in product(*(range(len(b)) for b in mesh["blocks"][::-1])))
    return [
        (
            tuple(along[k] for along, k in zip(starts, block, strict=True)),
            tuple(along[k] for along, k in zip(mesh["blocks"], block, strict=True)),
        )
        for block in every
        if list(block) not in mesh.get("omit", [])
    ]


def dealt(rng, mesh):
    """To any ranks, in any order."""
    blocks = sea_blocks(mesh)
    return [(int(rng.integers(12)), *blocks[k]) for k in rng.permutation(len(blocks))]


def drive(program, folder, ranks, cases, **environment):
    """The lines that it prints, and the values that each rank writes."""
    words = [len(cases), *(word for case in cases for word in case.words())]
    script = folder / "script"
    script.write_text(" ".join(w if isinstance(w, str) else str(int(w)) for w in words))
    printed = mpiexec(ranks, program, script, folder / "out", **environment).stdout
    return printed.splitlines(), [np.fromfile(folder / f"out.{rank}") for rank in range(ranks)]


def exchanged(topology, pattern, update):
    """The driver's arrays, by domain, after the generator's pattern has acted on them."""
    sizes = topology.sizes(pattern.location)
    before = [1e6 * d + 1 + np.arange(2.0 * size).reshape(2, size) for d, size in enumerate(sizes)]
    after = [values.copy() for values in before]
    for link in pattern.links:
        sign = link.sign if update.vector and link.sign is not None else 1
        if update.adds_back:
            terms = sign * before[link.target][:, link.btoh]
            np.add.at(after[link.source], (slice(None), link.htob), terms)
        else:
            after[link.target][:, link.btoh] = sign * before[link.source][:, link.htob]
    for domain, points in pattern.unreached.items() if update.fills else ():
        after[domain][:, points] = FILL
    return after


def on_rank(case, arrays, rank, ranks):
    domains = {block: number for number, block in enumerate(sea_blocks(case.mesh))}
    held = [domains[first, count] for holder, first, count in case.blocks if holder % ranks == rank]
    return np.concatenate([[], *(arrays[domain].ravel() for domain in held)])
