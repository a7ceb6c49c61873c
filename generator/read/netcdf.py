"""A netCDF file of any format. Values come as they are stored, with no masking or scaling."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Position
from .extras import import_extra
from .files import open_input
from .netcdf_length import promised_length


@dataclass(frozen=True, eq=False)
class NetcdfFile:
    path: Path
    at: Position  # where the description names the file
    dataset: Any  # a netCDF4.Dataset

    def error(self, message: str, advice: str | None = None) -> InputError:
        return InputError(self.at, f"{self.path}: {message}", advice)

    def __contains__(self, variable: str) -> bool:
        return variable in self.dataset.variables

    def __iter__(self) -> Iterator[str]:
        yield from self.dataset.variables

    def length(self, dimension: str) -> int | None:
        found = self.dataset.dimensions.get(dimension)
        return None if found is None else len(found)

    def dimensions(self, variable: str) -> Mapping[str, int]:
        found = self._variable(variable)
        return dict(zip(found.dimensions, found.shape, strict=True))

    def attribute(self, variable: str | None, name: str) -> Any:
        """Of a variable, or of the file. None if it is absent."""
        holder = self.dataset if variable is None else self._variable(variable)
        return holder.getncattr(name) if name in holder.ncattrs() else None

    def array(self, variable: str) -> NDArray[Any]:
        try:
            return np.asarray(self._variable(variable)[...])
        except (OSError, RuntimeError, IndexError, ValueError) as error:
            raise self.error(f"the netCDF library cannot read {variable}: {error}") from None

    def _variable(self, name: str) -> Any:
        if name not in self:
            raise self.error(f"there is no variable {name}")
        return self.dataset.variables[name]


@contextmanager
def open_netcdf(path: Path, at: Position) -> Iterator[NetcdfFile]:
    with open_input(path, at) as stream:
        start = stream.read(64)
        length = stream.seek(0, os.SEEK_END)
        promised = promised_length(stream, length)
    if promised is None:
        advice = None
        if start.startswith(b"netcdf "):
            advice = "this is CDL text; convert it with: ncgen -o FILE.nc FILE.cdl"
        elif start.startswith(b"version https://git-lfs"):
            advice = "this is a Git LFS pointer; fetch the data with: git lfs pull"
        raise InputError(at, f"{path} is {'not a netCDF file' if start else 'empty'}", advice)
    if length < promised:
        message = f"{path} is cut short: it has {length} bytes, and needs at least {promised}"
        raise InputError(at, message, "copy or write the file again")

    with warnings.catch_warnings():
        # The library warns of its own build, and of variables whose type it can't represent.
        warnings.simplefilter("ignore")
        library = import_extra("netCDF4", "netcdf", "reading a netCDF file", at)
        try:
            # Absolute, so that the library can't take the name for an address.
            dataset = library.Dataset(path.absolute())
        except (OSError, RuntimeError, ValueError, AttributeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(at, f"the netCDF library cannot open {path}: {cause}") from None
    with dataset:
        dataset.set_auto_maskandscale(False)
        dataset.set_auto_chartostring(False)
        yield NetcdfFile(path, at, dataset)
