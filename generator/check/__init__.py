"""The description as data for the check program. Nothing here comes from the planner."""

from .reference import Reference, reference

__all__ = ["Reference", "reference"]
