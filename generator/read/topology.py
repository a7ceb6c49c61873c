"""The keys `mesh`, `domains` and `patterns`."""

from collections.abc import Mapping

from ..errors import Findings, InputError, Position
from ..model import Topology
from .built import is_recorded, read_record
from .depths import with_named_depths
from .document import Node
from .explicit import read_explicit
from .mesh_kinds import read_mesh
from .pairs import partner_locations
from .patterns import with_own_patterns


def read_topology(
    at: Position, entries: Mapping[str, Node], base: int, findings: Findings
) -> Topology:
    partners = partner_locations(entries.get("fields"))
    if "mesh" not in entries:
        for key in ("domains", "patterns"):
            if key not in entries:
                advice = "give either 'mesh', or 'domains' and 'patterns'"
                raise InputError(at, f"the description lacks the key '{key}'", advice)
        return read_explicit(entries["domains"], entries["patterns"], base, partners, findings)
    if "domains" in entries:
        message = "'domains' cannot stand beside 'mesh', which computes them"
        raise InputError(entries["domains"].at, message, "halogen expand prints them for editing")
    mesh = entries["mesh"]
    topology = _read_recorded(mesh) if is_recorded(mesh) else read_mesh(mesh, base)
    topology = with_named_depths(topology, entries)
    if "patterns" not in entries:
        return topology
    return with_own_patterns(topology, entries["patterns"], base, partners, findings)


def _read_recorded(node: Node) -> Topology:
    """A record has lists, or the settings of a grid. The patterns beside a grid are passed over
    like the fields, since the description that names the record has its own."""
    entries, base = read_record(node)
    if "mesh" in entries:
        return read_mesh(entries["mesh"], base)
    with Findings() as findings:
        return read_explicit(entries["domains"], entries["patterns"], base, {}, findings)
