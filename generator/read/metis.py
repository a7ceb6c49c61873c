"""Partitions that METIS makes."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import InputError, Position
from ..meshes.incidence import Incidence
from ..meshes.unstructured import Graph, Partition
from ..model import Mask, Points
from .extras import import_extra

_SEED = 1
_SMALL_PART = 64  # cells; the k-way method makes smaller parts ragged, and leaves many empty
_TRIES = 16
_STDOUT = 1


def partition_with_metis(graph: Graph, parts: int, at: Position) -> Partition:
    neighbours = graph.neighbours
    if parts == 1 or parts >= neighbours.height:
        return Partition(np.arange(neighbours.height) % parts, parts)
    metis = import_extra("pymetis", "metis", "'parts' without 'partition'", at)
    index = metis.zero_copy_dtype()
    weights = {"vweights": _one_weight(graph.cell_weights), "eweights": graph.edge_weights}
    try:
        with _no_output():
            found = metis.part_graph(
                parts,
                metis.CSRAdjacency(neighbours.starts.astype(index), neighbours.items.astype(index)),
                recursive=parts <= 8 or neighbours.height < _SMALL_PART * parts,
                options=metis.Options(seed=_SEED),
                **{key: w.astype(index) for key, w in weights.items() if w is not None},
            )
    except (RuntimeError, ValueError) as error:
        message = f"METIS could not make {parts} parts: {error}"
        raise InputError(at, message, "name a part file with 'partition'") from None
    return Partition(np.array(found.vertex_part, dtype=np.int64), parts)


def bisect_with_metis(neighbours: Incidence, weights: Points, count: int, at: Position) -> Mask:
    """About `count` vertices, with light edges to the others."""
    if not len(weights):
        return np.arange(neighbours.height) < count
    metis = import_extra("pymetis", "metis", "halogen place", at)
    index, share = metis.zero_copy_dtype(), count / neighbours.height
    with _no_output():
        found = metis.part_graph(
            2,
            metis.CSRAdjacency(neighbours.starts.astype(index), neighbours.items.astype(index)),
            eweights=weights.astype(index),
            tpwgts=[share, 1 - share],
            recursive=True,
            options=metis.Options(seed=_SEED, ncuts=_TRIES),
        )
    return np.asarray(np.array(found.vertex_part) == 0)


def _one_weight(weights: Points | None) -> Points | None:
    """pymetis balances one constraint, so several are scaled to the same total and added."""
    if weights is None or not weights.any():
        return None
    totals = weights.sum(axis=0)
    return np.asarray((weights * (totals.max() / totals.clip(1))).round().sum(axis=1), np.int64)


@contextmanager
def _no_output() -> Iterator[None]:
    """METIS prints a complaint when it leaves a part empty, which would spoil `expand`'s JSON."""
    kept = os.dup(_STDOUT)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDOUT)
        yield
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(kept, _STDOUT)
        os.close(kept)
