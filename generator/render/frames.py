"""A structured mesh as the initialisers of `halogen_frame`'s parts."""

from ..grids import DEEPEST_LAYER, Frame, Rule, Side, locations
from .spelling import braced


def staggers(frame: Frame, names: tuple[str, ...]) -> list[int]:
    between = locations(frame.axis_count)
    return [sum(bit << axis for axis, bit in enumerate(between[name])) for name in names]


def grid_members(frame: Frame) -> list[str]:
    """In the form that the runtime gives a builder's grid, so that it can compare the two."""
    box = frame.box
    members = {
        "size": box and braced(_three(box.size)),
        "halo": braced(frame.halo),
        "periodic": box and "{" + ", ".join(str(wraps).lower() for wraps in box.periodic) + "}",
        "fold": box and box.fold and f"HALOGEN_FOLD_{box.fold.name}",
        **{side.name.lower(): f"HALOGEN_WALL_{w.name}" for side, w in (box.walls if box else ())},
        "block_size": frame.block_size and braced(frame.block_size),
        "nonsymmetric": not frame.symmetric and "true",
        "without_corners": box and not box.corners and "true",
    }
    return [f".{name} = {value}" for name, value in members.items() if value]


def blocks(frame: Frame) -> list[str]:
    places = zip(frame.firsts, frame.counts, strict=True)
    return [f"{{{braced(first)}, {braced(_three(count))}}}" for first, count in places]


def rule(given: Rule | None) -> str:
    if given is None:
        return "{.is_known = false}"
    every = range(DEEPEST_LAYER + 1)
    layers = sum(1 << layer for layer in every if given.layers and layer not in given.layers)
    sides = sum(
        1 << bit for bit, side in enumerate(Side) if given.sides and side not in given.sides
    )
    selection = f"{layers:#x}U, {0 if given.depth is None else given.depth + 1}, {sides}"
    return f"{{true, {-1 if given.component is None else given.component}, {{{selection}}}}}"


def _three(cells: tuple[int, ...]) -> tuple[int, ...]:
    return (*cells, 1, 1)[:3]
