"""The commented descriptions that `halogen init` writes."""

from typing import NamedTuple

from .render.environment import template_environment


class Starter(NamedTuple):
    settings: tuple[str, ...] = ()
    location: str = "cell"
    pattern: str = "cell_halo"


_SPLIT = "split: [2, 2] # the domains along each axis"
_WIDTH = "halo: 2 # its width; the pattern cell_halo_1 fills only the inner layer"
_PARTS = "parts: 8 # by METIS; or name a part file with 'partition'"
_RINGS = "halo: 2 # rings of cells; the pattern cell_halo_1 fills only the first"

STARTERS = {
    "cartesian": Starter(
        ("size: [128, 64] # the cells on 1 to 3 axes", _SPLIT, _WIDTH, "periodic: [true, false]")
    ),
    "explicit": Starter(),
    "icosahedral": Starter(("nbp: 21 # the cells along a side of a rhombus", _SPLIT), pattern="i1"),
    "cubed_sphere": Starter(("n: 48 # the cells along a side of a tile", _SPLIT, _WIDTH)),
    "mosaic": Starter(("file: C48_mosaic.nc # an FMS mosaic, beside this file", _SPLIT, _WIDTH)),
    "graph": Starter(("file: graph.info # a METIS graph, beside this file", _PARTS, _RINGS)),
    "mpas": Starter(("file: mesh.nc # an MPAS mesh, beside this file", _PARTS, _RINGS)),
    "ugrid": Starter(("file: mesh.nc # a UGRID mesh, beside this file", _PARTS, _RINGS)),
    "fesom": Starter(
        ("dist: dist_8 # FESOM2's folder of lists, beside this file",), "node", "nodes"
    ),
    "ids": Starter(
        (
            "domains: # the global id of each point, and the points that each owns",
            "  - {ids: {cell: [0, 1, 2]}, owned: {cell: [0, 1]}}",
            "  - {ids: {cell: [1, 2, 3]}, owned: {cell: [1, 2]}} # or {file: ids.npy}",
        )
    ),
    "runtime": Starter(("patterns: {cell_halo: cell} # the model gives their points at start-up",)),
    "runtime_grid": Starter(("axes: 2 # the model gives the grid and its blocks at start-up",)),
    "recorded": Starter(("file: model.mesh.yaml # from a run with HALOGEN_RECORD=.",)),
}


def starter_text(kind: str, file: str) -> str:
    template = template_environment().get_template("starter.yaml.j2")
    return template.render(kind=kind, starter=STARTERS[kind], file=file)
