"""A UGRID mesh of faces, or a network of edges. All adjacency comes from the nodes of those, since
the optional tables are sometimes wrong. Messages count from the table's own `start_index`."""

from dataclasses import dataclass

import numpy as np

from ..arrays import starts_group
from ..errors import unknown
from ..meshes.incidence import Incidence, contains, starts_of
from ..meshes.unstructured import Border, Mesh
from ..model import Points
from . import values
from .document import Node
from .netcdf import NetcdfFile
from .netcdf_tables import read_indices, text_attribute
from .ugrid_positions import named_variables, read_positions

_FACE_NODES = "face_node_connectivity"
_EDGE_NODES = "edge_node_connectivity"
_MOST_UNUSED = 2**24  # nodes, where the file doesn't say how many it has
_MOST_CORNERS = 20  # of a face, where only that can tell which axis of a table has the faces


@dataclass(frozen=True, eq=False)
class _Table:
    name: str
    start: int
    lists: Incidence  # without padding, counting from 0


def read_ugrid(file: NetcdfFile, choice: Node | None) -> Mesh:
    mesh = _mesh_variable(file, choice)
    reader = _UgridReader(file, mesh)
    return reader.network() if _defining_table(file, mesh) == _EDGE_NODES else reader.mesh()


def _defining_table(file: NetcdfFile, mesh: str) -> str | None:
    """The attribute that names the nodes of the mesh's elements. None for points and volumes."""
    dimension = text_attribute(file, mesh, "topology_dimension").removesuffix(".0")
    if dimension in ("0", "3"):
        return None
    has_faces, has_edges = (text_attribute(file, mesh, key) for key in (_FACE_NODES, _EDGE_NODES))
    is_network = not has_faces and (dimension == "1" or (has_edges and not dimension))
    return _EDGE_NODES if is_network else _FACE_NODES


def _mesh_variable(file: NetcdfFile, choice: Node | None) -> str:
    meshes = [name for name in file if text_attribute(file, name, "cf_role") == "mesh_topology"]
    if not meshes:
        raise file.error(
            "there is no UGRID mesh: no variable has cf_role = mesh_topology",
            "this is an MPAS file; use kind: mpas" if "nEdgesOnCell" in file else None,
        )
    if choice:
        name = values.text(choice, "topology")
        if name not in meshes:
            raise unknown(choice.at, "mesh topology", name, meshes)
        meshes = [name]
    tables = {name: _defining_table(file, name) for name in meshes}
    # A model that couples rivers to a sea writes both, and the faces come first.
    for wanted in (_FACE_NODES, _EDGE_NODES):
        usable = [m for m in meshes if tables[m] == wanted and named_variables(file, m, wanted)]
        if len(usable) > 1:
            advice = f"choose one, as in topology: {usable[0]}"
            raise file.error(f"there are several meshes: {', '.join(usable)}", advice)
        if usable:
            return usable[0]
        for mesh in (name for name in meshes if tables[name] == wanted):
            named = text_attribute(file, mesh, wanted)
            cause = f"its {wanted} names the absent variable {named}"
            raise file.error(
                f"the mesh {mesh} has no connectivity for its {wanted[:4]}s: "
                + (cause if named else f"it has no attribute {wanted}"),
                f"name the file that has the nodes of each {wanted[:4]}",
            )
    is_solid = text_attribute(file, meshes[0], "topology_dimension").startswith("3")
    raise file.error(
        f"{meshes[0]} is a mesh of {'volumes' if is_solid else 'lone points'}, "
        "and only meshes of faces or of edges are read"
    )


class _UgridReader:
    def __init__(self, file: NetcdfFile, mesh: str) -> None:
        self._file = file
        self._mesh = mesh

    def mesh(self) -> Mesh:
        faces = self._table(_FACE_NODES, "face", "node", self._node_count(), least=3)
        assert faces
        corners = _without_repeats(faces.lists)
        following = corners.items[_next_in_row(corners)]
        sides = _side_keys(corners.items, following, corners.width)
        # A face that has collapsed to one node has no side.
        proper = corners.items != following
        if not proper.any():
            raise self._file.error(f"there is no connectivity: {faces.name} joins no two nodes")
        ends, edges_of_face = self._edges(faces, corners.rows()[proper], sides[proper])

        borders = {"edge": Border.of(edges_of_face), "vertex": Border.of(corners)}
        positions = {}
        if nodes := read_positions(self._file, self._mesh, "node", corners.width):
            positions["vertex"] = nodes
            for location, place, points in (("cell", "face", corners), ("edge", "edge", ends)):
                given = read_positions(self._file, self._mesh, place, points.height)
                agrees = given and given.on_sphere == nodes.on_sphere
                positions[location] = given if given and agrees else nodes.centres(points)
        return Mesh(borders["edge"].graph(), borders, positions)

    def network(self) -> Mesh:
        """The graph of the nodes, which become its cells."""
        edges = self._edge_table(self._node_count())
        assert edges
        nodes = read_positions(self._file, self._mesh, "node", edges.lists.width)
        graph = Border.of(edges.lists.transposed()).graph()
        return Mesh(graph, positions={"cell": nodes} if nodes else {})

    def _edge_table(self, nodes: int | None) -> _Table | None:
        edges = self._table(_EDGE_NODES, "edge", "node", nodes, least=2)
        if edges and len(edges.lists.items) != 2 * edges.lists.height:
            raise self._file.error(f"{edges.name} must have 2 nodes for each edge")
        return edges

    def _node_count(self) -> int | None:
        for name in named_variables(self._file, self._mesh, "node_coordinates"):
            for length in list(self._file.dimensions(name).values())[-1:]:
                return length
        return self._file.length(text_attribute(self._file, self._mesh, "node_dimension"))

    def _edges(self, faces: _Table, face: Points, sides: Points) -> tuple[Incidence, Incidence]:
        """The nodes of each edge and the edges of each face, in the file's numbering if any."""
        nodes, starts = (
            faces.lists.width,
            starts_of(np.bincount(face, minlength=faces.lists.height)),
        )
        edges = self._edge_table(nodes)
        if not edges:
            keys, of_side = np.unique(sides, return_inverse=True)
            ends = np.column_stack(np.divmod(keys, nodes)).ravel()
            return (
                Incidence(2 * np.arange(len(keys) + 1), ends, nodes),
                Incidence(starts, of_side, len(keys)),
            )
        keys = _side_keys(edges.lists.items[::2], edges.lists.items[1::2], nodes)
        order = np.argsort(keys, kind="stable")
        ascending = keys[order]
        of_side = order.take(np.searchsorted(ascending, sides), mode="clip")
        for side in np.flatnonzero(keys[of_side] != sides)[:1]:
            low, high = (node + faces.start for node in divmod(sides[side], nodes))
            raise self._file.error(
                f"{edges.name} has no edge between the nodes {low} and {high}, "
                f"which are a side of face {face[side] + faces.start} in {faces.name}",
                "check the start_index of both variables",
            )
        twins = ascending[~starts_group(ascending)]
        if contains(twins, sides).any():
            return edges.lists, self._listed_edges(faces, edges, keys, face, sides)
        return edges.lists, Incidence(starts, of_side, len(keys))

    def _listed_edges(
        self, faces: _Table, edges: _Table, keys: Points, face: Points, sides: Points
    ) -> Incidence:
        """In a periodic mesh that is two faces wide, two nodes don't say which edge is meant."""
        listed = self._table("face_edge_connectivity", "face", "edge", len(keys), least=1)
        if listed and listed.lists.height == faces.lists.height:
            rows, found = listed.lists.rows(), keys[listed.lists.items]
            if np.array_equal(rows, face) and np.array_equal(
                found[np.lexsort((found, rows))], sides[np.lexsort((sides, face))]
            ):
                return listed.lists
        raise self._file.error(
            f"{edges.name} has two edges between the same nodes, "
            "and no face_edge_connectivity that fits the faces tells them apart"
        )

    def _table(
        self, role: str, row: str, item: str, count: int | None, least: int
    ) -> _Table | None:
        """A list of at least `least` items for each row. None if the file lacks it."""
        file = self._file
        name = next(iter(named_variables(file, self._mesh, role)), None)
        if name is None:
            return None
        start = self._start_index(name)
        table, filled = read_indices(file, name, 2)
        absent = filled | (table < start)
        if self._is_transposed(name, row, table.shape, not absent[:least].any()):
            table, filled, absent = table.T, filled.T, absent.T
        if absent.all():
            raise file.error(f"{name} is empty or holds only fill values")
        if count is None:
            count = min(int(table[~absent].max()) - start + 1, table.size + _MOST_UNUSED)
        # Writers pad with -1 or 0 and don't declare it. That is believed only at a row's end.
        wrong = ~absent & (table >= start + count)
        wrong[:, :least] |= (absent & ~filled)[:, :least]
        wrong[:, :-1] |= (absent & ~filled)[:, :-1] & ~absent[:, 1:]
        for place in np.argwhere(wrong)[:1]:
            raise file.error(
                f"{name} of {row} {place[0] + start} holds {table[tuple(place)]}, which is out of "
                f"range: {item}s count from {start} to {start + count - 1}",
                "check its attributes start_index (0 if absent) and _FillValue",
            )
        lengths = np.count_nonzero(~absent, axis=1)
        for short in np.flatnonzero(lengths < least)[:1]:
            raise file.error(
                f"{name} gives {row} {short + start} only {lengths[short]} of at least "
                f"{least} {item}s"
            )
        return _Table(name, start, Incidence(starts_of(lengths), table[~absent] - start, count))

    def _start_index(self, variable: str) -> int:
        text = text_attribute(self._file, variable, "start_index") or "0"
        if text.removesuffix(".0") not in ("0", "1"):
            raise self._file.error(f"the start_index of {variable} is {text}, but must be 0 or 1")
        return int(text[0])

    def _is_transposed(
        self, variable: str, row: str, shape: tuple[int, ...], first_rows_full: bool
    ) -> bool:
        """UGRID asks for `face_dimension` or `edge_dimension` then, and some writers forget."""
        file = self._file
        own = list(file.dimensions(variable))[-2:]
        hints = [text_attribute(file, self._mesh, f"{row}_dimension")]
        for coordinate in named_variables(file, self._mesh, f"{row}_coordinates"):
            hints += file.dimensions(coordinate)
        for dimension in hints:
            if dimension in own:
                return dimension != own[0]
        if row == "edge":
            return shape[1] != 2
        return shape[0] <= _MOST_CORNERS < shape[1] and first_rows_full


def _side_keys(one: Points, other: Points, nodes: int) -> Points:
    return np.asarray(np.minimum(one, other) * nodes + np.maximum(one, other))


def _next_in_row(lists: Incidence) -> Points:
    """The place of each item's successor. A row's first item follows its last."""
    places = np.arange(1, len(lists.items) + 1)
    places[lists.starts[1:] - 1] = lists.starts[:-1]
    return places


def _without_repeats(corners: Incidence) -> Incidence:
    """Some files pad a face by repeating its last node, or its first."""
    keep = corners.items != corners.items[_next_in_row(corners)]
    firsts = corners.starts[:-1]
    keep[firsts] |= ~np.logical_or.reduceat(keep, firsts)
    lengths = np.add.reduceat(keep, firsts, dtype=np.int64)
    return Incidence(starts_of(lengths), corners.items[keep], corners.width)
