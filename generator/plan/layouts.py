"""From a field's axes to the few numbers that kernels need."""

from collections.abc import Iterable
from functools import reduce

from ..model import Axis, Field, Op
from .ir import Blocks, Layout, Product
from .value_types import kernel_type


def layout_of(field: Field, op: Op = Op.COPY, is_sized_at_call: bool = False) -> Layout:
    extents = {Axis.LEVEL: field.levels, Axis.COMPONENT: field.components}

    def product(axes: Iterable[Axis]) -> Product:
        return reduce(Product.times, (extents[a] for a in axes if a in extents), Product())

    order = field.order
    point = order.index(Axis.POINT)
    block = order.index(Axis.BLOCK) if field.nproma else point
    # The parts of a complex value are one more axis, and the fastest.
    value_type, parts = kernel_type(field.type), field.type.part_count
    width, layers = product(order[:block]).times(parts), product(order[block:])
    rounds = field.is_rounded_by(op)
    # With nothing between point and block, the two are one axis, which is merely padded.
    padded_at_run_time = isinstance(field.nproma, str) and (field.is_split or not layers.is_one)
    if field.nproma and (padded_at_run_time or not product(order[point:block]).is_one):
        blocks = Blocks(Product().times(field.nproma), product(order[:point]).times(parts))
        return Layout(value_type, width, layers, blocks, wire_float32=rounds)
    return Layout(value_type, width, layers, None, is_sized_at_call, rounds)


def padded_sizes(field: Field) -> tuple[int, ...]:
    """In whole blocks, unless `nproma` comes at run time. Then the kernels pad them."""
    if isinstance(field.nproma, int):
        return tuple(size + -size % field.nproma for size in field.sizes)
    return field.sizes
