"""Index tables and coordinates from netCDF variables, as their writers really store them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..meshes.positions import Reals
from ..model import Mask, Points
from .netcdf import NetcdfFile

_HUGE = 2**62
_UNWRITTEN = 9.9e36  # just below netCDF's default fill for reals


def text_attribute(file: NetcdfFile, variable: str | None, name: str) -> str:
    """Empty if it is absent. Fortran pads attributes with spaces."""
    value = file.attribute(variable, name)
    words = [] if value is None else np.ravel(value).tolist()
    text = " ".join(w.decode("latin-1") if isinstance(w, bytes) else str(w) for w in words)
    return text.replace("\0", " ").strip()


def read_indices(file: NetcdfFile, variable: str, axes: int) -> tuple[Points, Mask]:
    """The values, and where they are the variable's fill value."""
    stored = _without_time(file, variable, axes)
    if stored.ndim != axes or stored.dtype.kind not in "iuf":
        found = f"{stored.ndim} dimensions of {stored.dtype}"
        raise file.error(f"{variable} must have {axes} dimensions of integers, but has {found}")
    filled = _is_filled(file, variable, stored)
    if stored.dtype.kind == "i" and text_attribute(file, variable, "_Unsigned").lower() == "true":
        stored = stored.astype(f"u{stored.itemsize}")
    if stored.dtype.kind == "f":  # xarray saves an integer table with gaps as reals
        stored = np.where(filled, 0, stored).clip(-_HUGE, _HUGE)
        for value in stored[stored != np.floor(stored)][:1]:
            raise file.error(f"{variable} holds {value}, which is not an index")
    return stored.astype(np.int64), filled


def read_reals(file: NetcdfFile, variable: str, length: int) -> Reals | None:
    """None unless the file has that many usable values."""
    if variable not in file:
        return None
    stored = _without_time(file, variable, 1)
    if stored.shape != (length,) or stored.dtype.kind not in "iuf":
        return None
    scale, offset = (_numbers(file, variable, key) for key in ("scale_factor", "add_offset"))
    values = stored.astype(np.float64) * np.prod(scale) + np.sum(offset)
    return None if _is_filled(file, variable, stored).any() or np.isinf(values).any() else values


def _without_time(file: NetcdfFile, variable: str, axes: int) -> NDArray[Any]:
    """Joining files along time gives each variable that dimension, also those of the mesh."""
    stored = file.array(variable)
    timed = next(iter(file.dimensions(variable)), "").lower().startswith("time")
    return np.asarray(stored[0]) if timed and stored.ndim == axes + 1 and len(stored) else stored


def _numbers(file: NetcdfFile, variable: str, attribute: str) -> NDArray[Any]:
    values = np.ravel(file.attribute(variable, attribute))
    return values if values.dtype.kind in "iuf" else np.empty(0)


def _is_filled(file: NetcdfFile, variable: str, stored: NDArray[Any]) -> Mask:
    filled = np.zeros(stored.shape, np.bool_)
    if stored.dtype.kind == "f":
        filled |= np.isnan(stored) | (stored > _UNWRITTEN)
    elif stored.dtype.kind == "u" and stored.itemsize > 1:
        # netCDF's default fill, which is not negative here. Writers often don't declare it.
        filled |= stored >= np.iinfo(stored.dtype).max - (stored.itemsize == 8)
    for attribute in ("_FillValue", "missing_value"):
        for value in _numbers(file, variable, attribute):
            filled |= stored == value
    return filled
