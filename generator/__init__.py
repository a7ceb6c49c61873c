"""Generates specialised halo exchanges from a mesh description. `Context` runs them from Python."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .binding import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The Python interface is imported on first use, so the generator never loads it."""
        if name[:1].isupper():
            from . import binding

            if name in binding.__all__:
                return getattr(binding, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
