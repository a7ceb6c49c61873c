"""The settings of each `mesh:` kind."""

import math
from collections.abc import Callable

from .. import limits
from ..errors import InputError
from ..meshes.cartesian import Cartesian, CartesianAxis
from ..meshes.icosahedral import Icosahedral
from ..meshes.ids import IdMesh
from ..model import Topology
from . import built, tiled_kinds, unstructured_kinds, values
from .document import Node, Sequence
from .domains import read_domains
from .mesh_settings import WIDEST_HALO, check_size, per_axis

_LARGEST_NBP = 2049


def read_mesh(node: Node, index_base: int) -> Topology:
    table = values.table(node, "mesh")
    if "kind" not in table.keys:
        raise InputError(node.at, "mesh lacks the key 'kind'", f"one of {', '.join(KINDS)}")
    return KINDS[values.reference(table.values["kind"], "mesh kind", KINDS)](node, index_base)


def _cartesian(node: Node, _index_base: int) -> Topology:
    optional = ["split", "halo", "periodic", "corners", *tiled_kinds.CARTESIAN_KEYS]
    entries = values.record(node, "a cartesian mesh", ["kind", "size"], optional)
    count = len(list(entries["size"])) if isinstance(entries["size"], Sequence) else 1
    if not 1 <= count <= 3:
        raise InputError(entries["size"].at, f"size must have 1 to 3 axes, but has {count}")
    if tiled_kinds.is_tiled(entries):
        return tiled_kinds.tiled_cartesian(node, entries, count)
    size = per_axis(entries, "size", count, 1, 1, limits.POINTS_PER_DOMAIN)
    split = per_axis(entries, "split", count, 1, 1, limits.DOMAINS)
    halo = per_axis(entries, "halo", count, 1, 0, WIDEST_HALO)
    periodic = (False,) * count
    if "periodic" in entries:
        periodic = values.one_or_each(
            entries["periodic"], "periodic", count, "axis", values.boolean
        )
    axes = tuple(map(CartesianAxis, size, split, halo, periodic))
    for axis in axes:
        if axis.split > axis.size:
            message = f"an axis of {axis.size} cells cannot be split into {axis.split} domains"
            raise InputError(entries["split"].at, message)
    if math.prod(size) >= 2**63:
        raise InputError(entries["size"].at, "the global ids of this mesh do not fit in 63 bits")
    check_size(
        node,
        math.prod(split),
        math.prod(a.size + 2 * a.halo * a.split for a in axes) - math.prod(size),
        math.prod(axis.extent(0) for axis in axes),
    )
    return Cartesian(axes, values.flag(entries, "corners", default=True)).topology(node.at)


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
    "cartesian": _cartesian,
    "icosahedral": _icosahedral,
    "ids": _ids,
    **built.KINDS,
    **tiled_kinds.KINDS,
    **unstructured_kinds.KINDS,
}
