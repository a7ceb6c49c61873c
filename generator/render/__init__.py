"""From a plan to the text of the output's files."""

from .files import Output, render
from .layout import Backend, Build

__all__ = ["Backend", "Build", "Output", "render"]
