"""The mesh kinds `runtime`, `runtime_grid` and `recorded`, and what any description must keep to if
a builder may give its mesh."""

from collections.abc import Callable, Mapping
from pathlib import Path

from .. import grids
from ..errors import Findings, InputError
from ..model import Description, Pattern, Topology
from . import values
from .document import Node, Table, read_document
from .explicit import read_explicit
from .names import Namespace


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
        for component in (None, *range(count)):
            name, rule = family[-1 if component is None else component], grids.Rule(component)
            patterns[name] = Pattern(
                name, location, node.at, tuple, family=family, rule=rule, find_unreached=dict
            )
    return Topology((), locations, patterns, lambda _: {}, grids.Frame(count))


def _recorded(node: Node, _index_base: int) -> Topology:
    """From either file of a record. Its lists have their own `index_base`."""
    named = values.record(node, "a recorded mesh", ["kind", "file"])["file"]
    path = Path(named.at.source.path).parent / values.text(named, "file", "a path")
    root = read_document(path, named.at)
    entries = root.values if isinstance(root, Table) else {}
    if "domains" not in entries or "patterns" not in entries:
        raise InputError(
            named.at,
            f"{path} is no record: it lacks 'domains' or 'patterns'",
            "run the model with HALOGEN_RECORD=FOLDER, and name FOLDER/NAME.mesh.yaml",
        )
    base = 0
    if "index_base" in entries:
        base = values.integer(entries["index_base"], "index_base", 0, 1)
    with Findings() as findings:
        return read_explicit(entries["domains"], entries["patterns"], base, {}, findings)


def is_recorded(mesh: Node | None) -> bool:
    """The model that made a record has a builder, so such a mesh has a fallback by default."""
    return isinstance(mesh, Table) and values.text(mesh.values["kind"], "kind") == "recorded"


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
    "recorded": _recorded,
}
