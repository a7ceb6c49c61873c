"""The settings of each `mesh:` kind."""

from collections.abc import Callable

from ..errors import InputError
from ..meshes.icosahedral import Icosahedral
from ..meshes.ids import IdMesh
from ..model import Topology
from . import built, tiled_kinds, unstructured_kinds, values
from .cartesian import read_cartesian
from .document import Node
from .domains import read_domains
from .mesh_settings import WIDEST_HALO, check_size, per_axis

_LARGEST_NBP = 2049


def read_mesh(node: Node, index_base: int) -> Topology:
    table = values.table(node, "mesh")
    if "kind" not in table.keys:
        raise InputError(node.at, "mesh lacks the key 'kind'", f"one of {', '.join(KINDS)}")
    return KINDS[values.reference(table.values["kind"], "mesh kind", KINDS)](node, index_base)


def _icosahedral(node: Node, _index_base: int) -> Topology:
    entries = values.record(node, "an icosahedral mesh", ["kind", "nbp"], ["split", "padding"])
    nbp = values.integer(entries["nbp"], "nbp", 2, _LARGEST_NBP)
    split_i, split_j = per_axis(entries, "split", 2, 1, 1, nbp - 1)
    pad_i, pad_j = per_axis(entries, "padding", 2, 0, 0, WIDEST_HALO)
    check_size(node, 10 * split_i * split_j, 0, 0)
    return Icosahedral(nbp - 1, (split_i, split_j), (pad_i, pad_j)).topology(node.at)


def _ids(node: Node, index_base: int) -> Topology:
    entries = values.record(node, "a mesh of ids", ["kind", "domains"])
    written, locations = read_domains(entries["domains"], index_base, required="ids")
    for one in written:
        for location, size in one.domain.size.items():
            if size and location not in one.ids:
                message = f"domain {one.domain.name} has no ids for its location {location}"
                raise InputError(one.node.at, message)
    mesh = IdMesh(
        tuple(one.domain for one in written),
        locations,
        [one.numbering for one in written],
        lambda domain, location, point: written[domain].ids[location].locate(point),
        index_base,
    )
    return mesh.topology(node.at)


KINDS: dict[str, Callable[[Node, int], Topology]] = {
    "cartesian": read_cartesian,
    "icosahedral": _icosahedral,
    "ids": _ids,
    **built.KINDS,
    **tiled_kinds.KINDS,
    **unstructured_kinds.KINDS,
}
