"""A description's text, and what the generator reads in it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, Position, Source
from ..model import Description
from ..read.files import giving_input, read_bytes
from .errors import DescriptionError
from .folders import digest

_UNNAMED = "<description>"


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise DescriptionError(error.report()) from None


@dataclass(frozen=True)
class Text:
    path: Path  # absolute; the files that the description names are beside it
    data: bytes

    @contextmanager
    def given(self) -> Iterator[Path]:
        """Yields a path at which the generator finds these very bytes."""
        with _reporting(), giving_input(self.path, self.data):
            yield self.path


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def text_of(description: Path | Mapping[str, Any]) -> Text:
    if isinstance(description, Path):
        with _reporting():
            data = read_bytes(description, Position(Source(str(description))))
        return Text(description.absolute(), data)
    try:
        text = json.dumps(description, default=_plain, ensure_ascii=False)
        return Text(Path.cwd() / _UNNAMED, text.encode())
    except (TypeError, ValueError) as error:
        raise DescriptionError(f"the description is not plain data: {error}") from None


def mesh_digest(description: Description) -> str:
    """Of the sizes, and of the links that updates use."""
    topology = description.topology
    parts = [digest(repr(topology.sizes(location))) for location in topology.locations]
    for pattern in description.updates.patterns if description.updates else ():
        for link in pattern.links:
            lists = link.htob.tobytes(), link.btoh.tobytes()
            parts.append(digest(f"{link.source} {link.target}", *lists))
    return digest(*parts)
