"""The initialisers of the host's steps and the device's pieces."""

from collections.abc import Mapping

from ..plan.device import Piece
from ..plan.ir import Generic, Specialised, Step
from ..plan.turns import turns_of
from . import spelling


def step_initialiser(step: Step) -> str:
    members = {
        "role": f"HALOGEN_{step.kernel.role.name}",
        "kernel": step.kernel.name,
        "rows": step.rows,
        "table": step.table and step.table.name,
        "first": any(step.first) and spelling.braced(step.first),
        "to_points": step.to_points,
        "from_points": step.from_points,
        "by_point": step.kernel.by_point and "true",
    }
    return _designated({name: value for name, value in members.items() if value}, margin=8)


def piece_initialiser(piece: Piece) -> str:
    """C++ wants the members in their order, and warns if one is left out."""
    step, placement = piece.step, piece.placement
    members = {
        "phase": f"HALOGEN_PHASE_{placement.phase.name}",
        "kind": piece.case,
        "to": f"HALOGEN_SIDE_{placement.writes.name}",
        "from": f"HALOGEN_SIDE_{placement.reads.name}",
        "rows": piece.rows,
        "table": piece.table,
        "first": spelling.braced((*step.first, 0, 0)[:2]),
        "to_points": step.to_points,
        "from_points": step.from_points,
    }
    return _designated(members, margin=4)


def case_initialiser(kernel: Specialised | Generic) -> str:
    turns = turns_of(kernel)
    turning = "HALOGEN_BY_LAYERS" if turns.by_layers else "HALOGEN_BY_ROWS"
    return spelling.braced([turns.most, turning, str(turns.widens).lower()])


def _designated(members: Mapping[str, object], margin: int) -> str:
    items = (f".{name} = {value}" for name, value in members.items())
    return "{" + spelling.filled(items, margin + 1).lstrip()[:-1] + "}"
