"""The first stage, and the only one that reads input."""

from .description import read_description

__all__ = ["read_description"]
