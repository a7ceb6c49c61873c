"""From a plan to the text of the output's files. It decides nothing about what runs.

`kernels` and `device` build the bodies of kernels as the small C trees of `tree`, from the same
`arrays` and `statements`. `formatter` makes their text, and templates put it in order.
"""

from .files import Output, host_sources, render
from .layout import Backend, Build

__all__ = ["Backend", "Build", "Output", "host_sources", "render"]
