"""The global ids of a rank's points, and their owners."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Description
from ..numbering_files import numbering_rows
from ..read import read_description
from .errors import ArgumentError, DescriptionError
from .loading import Loaded
from .meshes import Ids
from .mpi import Comm
from .sources import Text, mesh_digest, text_of
from .together import together

Rows = NDArray[np.int64]
"""For each point: its id, whether it is owned, its owner and its orientation."""

_NOBODY = np.iinfo(np.int32).max


class Numbering(NamedTuple):
    """One domain's points. Each array has their shape, in C order."""

    ids: NDArray[np.int64]
    """The global id, from 0. It is negative for a point that is no part of the mesh."""
    owned: NDArray[np.bool_]
    """Whether the point is the owner of its id."""
    owner: NDArray[np.int64]
    """The domain that owns the id, or -1."""
    orientation: NDArray[np.int64]
    """+1 or -1 against the owner."""


def numbering_of(rows: Rows, shape: tuple[int, ...]) -> Numbering:
    ids, owned, owner, orientation = rows.T.copy().reshape(4, *shape)
    return Numbering(ids, owned != 0, owner, orientation)


def _read(text: Text) -> Description:
    with text.given() as path:
        return read_description(path)


def _scattered(
    comm: Comm, describe: Callable[[], Description], location: str, domains: Sequence[int]
) -> list[Rows]:
    """Only rank 0 reads the mesh."""
    from mpi4py.util import pkl5  # for more than 2 GiB

    held = comm.gather(domains)
    parts = None
    with together(comm):
        if held:
            if not (rows := numbering_rows(describe().topology, location)):
                raise ArgumentError(f"the mesh has no global ids on {location}")
            parts = [[rows(domain) for domain in its] for its in held]
    own: list[Rows] = pkl5.Intracomm(comm).scatter(parts)
    return own


def described_rows(comm: Comm, loaded: Loaded, location: str, domains: Sequence[int]) -> list[Rows]:
    def describe() -> Description:
        description = _read(loaded.text)
        if mesh_digest(description) != loaded.facts["mesh"]:
            raise DescriptionError(f"{loaded.text.path} no longer gives the mesh that was compiled")
        return description

    return _scattered(comm, describe, location, domains)


@contextmanager
def _folder_on_first_rank(comm: Comm) -> Iterator[str]:
    with together(comm):
        folder = nullcontext("") if comm.rank else tempfile.TemporaryDirectory(prefix="halogen-")
    with folder as name:
        yield comm.bcast(name)


def grid_rows(comm: Comm, loaded: Loaded, location: str, native: Any) -> list[Rows]:
    """The runtime records a grid as a Cartesian mesh, whose ids the generator knows."""
    with _folder_on_first_rank(comm) as folder:
        native.record(os.fsencode(folder))
        record = Path(folder) / f"{loaded.facts['name']}.yaml"
        return _scattered(comm, lambda: _read(text_of(record)), location, native.local_domains)


def given_rows(comm: Comm, given: Sequence[Ids], least: Callable[[list[Any]], None]) -> list[Rows]:
    """`least` gives each copy of an id the least value that reaches it. With no flags, the owner is
    the first copy in the first domain."""
    has_flags = any(comm.allgather(any(one.owned is not None for one in given)))
    places = []  # each has the domain, the point, and a last bit for an orientation of -1
    for one in given:
        is_turned = False if one.orientation is None else one.orientation < 0
        place = (one.domain << 32) + 2 * np.arange(len(one.ids)) + is_turned
        may_own = (one.ids >= 0) & ((one.owned == 1) if has_flags else True)
        places.append(np.where(may_own, place, _NOBODY << 32))
    owners = [place.copy() for place in places]
    least(owners)
    rows = []
    for one, place, owner in zip(given, places, owners, strict=True):
        is_known = owner >> 32 != _NOBODY
        signs = np.where(is_known & ((owner & 1) == 1), -1, 1)
        signs *= 1 if one.orientation is None else one.orientation
        columns = [one.ids, is_known & (place == owner), np.where(is_known, owner >> 32, -1), signs]
        rows.append(np.column_stack(columns))
    return rows
