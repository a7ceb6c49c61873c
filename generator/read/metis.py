"""Partitions that METIS makes."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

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
    weights = {"vweights": _one_weight(graph.cell_weights), "eweights": graph.edge_weights}
    recursive = parts <= 8 or neighbours.height < _SMALL_PART * parts
    options = metis.Options(seed=_SEED)
    try:
        found = _cut(metis, neighbours, parts, weights, recursive=recursive, options=options)
    except (RuntimeError, ValueError) as error:
        message = f"METIS could not make {parts} parts: {error}"
        raise InputError(at, message, "name a part file with 'partition'") from None
    return Partition(found, parts)


def bisect_with_metis(neighbours: Incidence, weights: Points, count: int, at: Position) -> Mask:
    """About `count` vertices, with light edges to the others."""
    if not len(weights):
        return np.arange(neighbours.height) < count
    metis = import_extra("pymetis", "metis", "halogen place", at)
    share = count / neighbours.height
    options = metis.Options(seed=_SEED, ncuts=_TRIES)
    settings = {"tpwgts": [share, 1 - share], "recursive": True, "options": options}
    return np.asarray(_cut(metis, neighbours, 2, {"eweights": weights}, **settings) == 0)


def _cut(
    metis: ModuleType,
    neighbours: Incidence,
    parts: int,
    weights: Mapping[str, Points | None],
    **settings: object,
) -> Points:
    """The part of each vertex."""
    index = metis.zero_copy_dtype()
    adjacency = metis.CSRAdjacency(neighbours.starts.astype(index), neighbours.items.astype(index))
    given = {key: values.astype(index) for key, values in weights.items() if values is not None}
    with _no_output():
        found = metis.part_graph(parts, adjacency, **given, **settings)
    return np.array(found.vertex_part, dtype=np.int64)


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
