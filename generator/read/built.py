"""`mesh: {kind: runtime}`, and what any description must keep to if a builder may give its mesh."""

from collections.abc import Mapping

from ..errors import InputError
from ..model import Description, Pattern, Topology
from . import values
from .document import Node
from .names import Namespace


def read_runtime_mesh(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a run-time mesh", ["kind", "patterns"])
    table = values.table(entries["patterns"], "the patterns, each with its location,")
    if not table.keys:
        raise InputError(table.at, "a run-time mesh needs a pattern", "such as {cell_halo: cell}")
    names, locations = Namespace("pattern"), Namespace("location")
    patterns = {
        name: Pattern(names.declare(key), locations.mention(table.values[name]), key.at, tuple)
        for name, key in table.keys.items()
    }
    return Topology((), locations.names, patterns, lambda _: {})


def check_buildable(description: Description, field_nodes: Mapping[str, Node]) -> None:
    for field in description.fields:
        entries = values.table(field_nodes[field.name], "a field").values
        if "size" in entries and field.size is None:
            message = f"the size of field {field.name} must be one number"
            raise InputError(
                entries["size"].at, message, "a builder may give any number of domains"
            )
