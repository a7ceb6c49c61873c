"""From a plan to the text of every output file."""

from .files import Build, Output, render

__all__ = ["Build", "Output", "render"]
