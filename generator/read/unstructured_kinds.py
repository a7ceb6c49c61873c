"""The settings of the `mesh:` kinds that read an unstructured model's own files."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from .. import limits, progress
from ..errors import InputError, Position, warn
from ..meshes.unstructured import Mesh, RingOrder, decompose, decompose_vertices, domain_name
from ..model import Topology
from . import values
from .document import Node
from .fesom import read_fesom
from .metis import partition_with_metis
from .metis_graph import read_metis_graph
from .mpas import read_mpas
from .netcdf import open_netcdf
from .part_files import PartFile
from .ugrid import read_ugrid

_MOST_RINGS = 1024
_SPLITTING = ("partition", "partition_base", "parts", "halo", "ring_order")
_POLYGONS = (*_SPLITTING, "partition_of", "rings")


def _path(entries: Mapping[str, Node], key: str) -> tuple[Path, Position]:
    at = entries[key].at
    return Path(at.source.path).parent / values.text(entries[key], key, "a path"), at


def _partitioned(
    node: Node, entries: Mapping[str, Node], read: Callable[[Path, Position], Mesh]
) -> Topology:
    halo = values.integer(entries["halo"], "halo", 0, _MOST_RINGS) if "halo" in entries else 1
    by_vertex = "rings" in entries and (
        values.reference(entries["rings"], "kind of ring", ["edge", "vertex"]) == "vertex"
    )
    order = RingOrder.OWNER
    if "ring_order" in entries:
        order = values.choice(entries["ring_order"], "ring order", RingOrder)
    parted = "cell"
    if "partition_of" in entries:
        parted = values.reference(entries["partition_of"], "location", ["cell", "vertex"])
    if parted == "vertex" and "rings" in entries and not by_vertex:
        message = "with 'partition_of: vertex', a ring is the vertices that share a cell"
        raise InputError(entries["rings"].at, message, "leave 'rings' out")
    base = parts = None
    if "partition_base" in entries:
        base = values.integer(entries["partition_base"], "partition_base", 0, 1)
    if "parts" in entries:
        parts = values.integer(entries["parts"], "parts", 1, limits.DOMAINS)
    elif "partition" not in entries:
        advice = "name a part file with 'partition', or let METIS make one with 'parts: N'"
        raise InputError(node.at, "this mesh lacks the key 'partition' or 'parts'", advice)

    with progress.task("reading the mesh", 0.35):
        mesh = read(*_path(entries, "file"))
    if "vertex" not in mesh.borders:  # a network, whose nodes are its cells
        parted, by_vertex = "cell", False
    with progress.task("partitioning", 0.45):
        if parts and "partition" not in entries:
            at, maker = entries["parts"].at, "METIS"
            partition = partition_with_metis(mesh.graph_of(parted), parts, at)
        else:
            path, at = _path(entries, "partition")
            maker = str(path)
            partition = PartFile(path, at, parted, mesh.counts()).read(parts, base)
    empty = np.flatnonzero(np.bincount(partition.owner, minlength=partition.parts) == 0)
    if len(empty):
        message = f"{maker} leaves {len(empty)} of {partition.parts} parts empty"
        warn(at, f"{message}, so {domain_name(empty[0])} is a domain of 0 points")
    with progress.task("finding the rings", 0.2):
        if parted == "vertex":
            return decompose_vertices(mesh, partition, halo, order, node.at)
        return decompose(mesh, partition, halo, by_vertex, order, node.at)


def _graph(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "a graph mesh", ["kind", "file"], _SPLITTING)
    return _partitioned(node, entries, lambda path, at: Mesh(read_metis_graph(path, at)))


def _mpas(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "an mpas mesh", ["kind", "file"], _POLYGONS)

    def read(path: Path, at: Position) -> Mesh:
        with open_netcdf(path, at) as file:
            return read_mpas(file)

    return _partitioned(node, entries, read)


def _ugrid(node: Node, _index_base: int) -> Topology:
    optional = [*_POLYGONS, "topology"]
    entries = values.record(node, "a ugrid mesh", ["kind", "file"], optional)

    def read(path: Path, at: Position) -> Mesh:
        with open_netcdf(path, at) as file:
            return read_ugrid(file, entries.get("topology"))

    return _partitioned(node, entries, read)


def _fesom(node: Node, _index_base: int) -> Topology:
    return read_fesom(*_path(values.record(node, "a fesom mesh", ["kind", "dist"]), "dist"))


KINDS: dict[str, Callable[[Node, int], Topology]] = {
    "graph": _graph,
    "mpas": _mpas,
    "ugrid": _ugrid,
    "fesom": _fesom,
}
