"""The Python interface. It uses the generator, which never imports it."""

from .context import Context
from .errors import (
    ArgumentError,
    BuildError,
    DescriptionError,
    Error,
    MismatchError,
    StateError,
    TimedOutError,
)
from .groups import Group, Options, Stats
from .meshes import Grid, Lists
from .numbering import Numbering

__all__ = [
    "ArgumentError",
    "BuildError",
    "Context",
    "DescriptionError",
    "Error",
    "Grid",
    "Group",
    "Lists",
    "MismatchError",
    "Numbering",
    "Options",
    "StateError",
    "Stats",
    "TimedOutError",
]
