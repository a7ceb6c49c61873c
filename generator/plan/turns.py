"""How many values a device's thread takes in a piece, and how wide its accesses are."""

from typing import NamedTuple

from .ir import MOVE, Form, Generic, Layout, Specialised, Walk
from .value_types import TRAITS

_MOST_TURNS = 4  # HALOGEN_MOST_TURNS
_MOST_HELD = 8  # terms of all turns; the piece with the most registers sets those of its kernel
_WIDE_BYTES = 16  # HALOGEN_WIDE_BYTES


class Turns(NamedTuple):
    """As `halogen_case`."""

    most: int
    by_layers: bool  # so that one index serves all; or else by rows
    widens: bool


def wide_span(form: Form, layout: Layout) -> int:
    """The values in a wide access, or 1 if the statement can have none."""
    size = TRAITS[layout.type].bytes
    is_plain = form == MOVE and not layout.blocks and not layout.wire_float32
    return _WIDE_BYTES // size if is_plain and size >= 4 else 1


def turns_of(kernel: Specialised | Generic) -> Turns:
    if kernel.walk is Walk.LISTS if isinstance(kernel, Generic) else not kernel.loops[0].counts:
        return Turns(1, by_layers=False, widens=False)
    form, width, layers = kernel.statements[0].form, kernel.layout.width, kernel.layout.layers
    count = min(_MOST_TURNS, max(_MOST_HELD // max(len(form.terms), 1), 1))
    if not layers.is_one and not layers.extents:
        count = min(count, layers.constant)
    span = wide_span(form, kernel.layout)
    widens = span > 1 and (bool(width.extents) or width.constant % span == 0)
    return Turns(count, by_layers=not layers.is_one, widens=widens)
