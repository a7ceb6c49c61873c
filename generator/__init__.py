"""Generates specialised halo exchanges from a mesh description."""

__version__ = "0.1.0"
