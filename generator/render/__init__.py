"""From a plan to the text of every output file."""

from .files import Backend, Build, Output, render

__all__ = ["Backend", "Build", "Output", "render"]
