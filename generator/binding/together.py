"""Steps that fail on all ranks if they fail on one."""

import time
from array import array
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import Error
from .mpi import Comm, load_mpi

_SPIN_SECONDS = 0.01
_NAP_SECONDS = 0.002


@contextmanager
def together(comm: Comm) -> Iterator[None]:
    """Collective, around a block that is not. A rank whose block succeeded raises the error of the
    first whose block did not."""
    try:
        yield
    except BaseException as error:
        _share(comm, error)
        raise
    if found := _share(comm, None):
        raise found


def _share(comm: Comm, error: BaseException | None) -> Error | None:
    mpi = load_mpi()
    first = array("i", [comm.size if error is None else comm.rank])
    request = comm.Iallreduce(mpi.IN_PLACE, first, mpi.MIN)
    # A blocking call would spin, on the cores that the compiler needs.
    spin_until = time.monotonic() + _SPIN_SECONDS
    while not request.Test():
        time.sleep(0 if time.monotonic() < spin_until else _NAP_SECONDS)
    if first[0] == comm.size:
        return None
    own = (type(error), str(error)) if isinstance(error, Error) else (Error, repr(error))
    kind, message = comm.bcast(own, first[0])
    shared: Error = kind(f"on rank {first[0]}: {message}")
    return shared
