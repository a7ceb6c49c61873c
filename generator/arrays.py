"""Groups in sorted NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .model import Mask, Points


def starts_group(*keys: NDArray[Any]) -> Mask:
    """True for the first item, and wherever a key differs from the item before."""
    starts = np.zeros(len(keys[0]), dtype=np.bool_)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def group_bounds(*keys: NDArray[Any]) -> tuple[Points, Points]:
    """Where each run of equal keys starts, and how long it is."""
    starts = np.flatnonzero(starts_group(*keys))
    return starts, np.diff(starts, append=len(keys[0]))


def group_slices(*keys: NDArray[Any]) -> list[slice]:
    starts, lengths = group_bounds(*keys)
    return list(map(slice, starts.tolist(), (starts + lengths).tolist()))
