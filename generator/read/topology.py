"""The keys `mesh`, `domains` and `patterns`."""

from collections.abc import Mapping

from ..errors import Findings, InputError, Position
from ..model import Topology
from .depths import with_named_depths
from .document import Node
from .explicit import read_explicit
from .mesh_kinds import read_mesh
from .pairs import partner_locations


def read_topology(
    at: Position, entries: Mapping[str, Node], base: int, findings: Findings
) -> Topology:
    for key in ("domains", "patterns"):
        if "mesh" in entries and key in entries:
            message = f"'{key}' cannot stand beside 'mesh', which computes them"
            raise InputError(entries[key].at, message, "halogen expand prints them for editing")
        if "mesh" not in entries and key not in entries:
            advice = "give either 'mesh', or 'domains' and 'patterns'"
            raise InputError(at, f"the description lacks the key '{key}'", advice)
    if "mesh" in entries:
        return with_named_depths(read_mesh(entries["mesh"], base), entries)
    partners = partner_locations(entries.get("fields"))
    return read_explicit(entries["domains"], entries["patterns"], base, partners, findings)
