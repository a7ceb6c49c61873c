"""The mesh kinds `runtime`, `runtime_grid` and `recorded`, and what any description must keep to if
a builder may give its mesh."""

from collections.abc import Callable, Mapping
from pathlib import Path

from .. import grids
from ..errors import InputError
from ..model import Description, Pattern, Topology
from . import values
from .document import Node, Scalar, Table, read_document
from .names import Namespace

_HOW_TO_RECORD = "run the model with HALOGEN_RECORD=FOLDER, and name FOLDER/NAME.mesh.yaml"


def _runtime(node: Node, _index_base: int) -> Topology:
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


def _runtime_grid(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a run-time grid", ["kind", "axes"])
    count = values.integer(entries["axes"], "axes", 1, 3)
    locations = tuple(grids.locations(count))
    patterns = {}
    for location in locations:
        family = (*(f"{location}_{letter}_halo" for letter in "uvw"[:count]), f"{location}_halo")
        for axis in (None, *range(count)):
            name = family[-1 if axis is None else axis]
            patterns[name] = Pattern(
                name,
                location,
                node.at,
                tuple,
                component=None if axis is None else "uvw"[axis],  # the grid may have a mirror
                family=family,
                rule=grids.Rule(axis),
                find_unreached=dict,
            )
    return Topology((), locations, patterns, lambda _: {}, grids.Frame(count))


def read_record(node: Node) -> tuple[Mapping[str, Node], int]:
    """The top level of either file of a record, and the `index_base` of its lists."""
    named = _file_of(node)
    path = Path(named.at.source.path).parent / values.text(named, "file", "a path")
    root = read_document(path, named.at)
    entries = root.values if isinstance(root, Table) else {}
    if "mesh" not in entries and not entries.keys() >= {"domains", "patterns"}:
        raise InputError(
            named.at,
            f"{path} is no record: it lacks 'mesh', and 'domains' or 'patterns'",
            _HOW_TO_RECORD,
        )
    if "index_base" not in entries:
        return entries, 0
    return entries, values.integer(entries["index_base"], "index_base", 0, 1)


def _record_in_record(node: Node, _index_base: int) -> Topology:
    """`read_topology` opens a description's record itself, since that may hold any other kind."""
    at = _file_of(node).at
    raise InputError(at, f"{at.source.path} is no record, but names one", _HOW_TO_RECORD)


def _file_of(node: Node) -> Node:
    return values.record(node, "a recorded mesh", ["kind", "file"])["file"]


def is_recorded(mesh: Node | None) -> bool:
    """The model that made a record has a builder, so such a mesh has a fallback by default."""
    kind = mesh.values.get("kind") if isinstance(mesh, Table) else None
    return isinstance(kind, Scalar) and kind.text == "recorded"


def check_buildable(description: Description, field_nodes: Mapping[str, Node]) -> None:
    for field in description.fields:
        entries = values.table(field_nodes[field.name], "a field").values
        if "size" in entries and field.size is None:
            message = f"the size of field {field.name} must be one number"
            raise InputError(
                entries["size"].at, message, "a builder may give any number of domains"
            )


KINDS: dict[str, Callable[[Node, int], Topology]] = {
    "runtime": _runtime,
    "runtime_grid": _runtime_grid,
    "recorded": _record_in_record,
}
