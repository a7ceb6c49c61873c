"""The messages of an exchange, as core/map.c and core/route.c of the runtime make them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..plan.ir import ExchangePlan, Layout

LARGEST_MESSAGE = 2**31 - 1
UPDATE_VALUE_BYTES = 8  # the arrays of an update are not known, so a transfer counts as a float64
_LONG_PART = 1024


@dataclass(frozen=True, slots=True)
class Message:
    sender: int
    receiver: int
    bytes: int


@dataclass(frozen=True)
class Traffic:
    messages: list[Message]
    sent_by_field: list[int]  # bytes, without the padding between parts
    local_by_field: list[int]  # bytes that stay within a rank


def balanced_ranks(domains: int, ranks: int) -> list[int]:
    """Consecutive domains share a rank, and the first ranks take one more than the rest."""
    share, larger = divmod(domains, ranks)
    return [rank for rank in range(min(ranks, domains)) for _ in range(share + (rank < larger))]


def point_bytes(layout: Layout, extents: Mapping[str, int], of_field: bool = False) -> int:
    """In a message, or else in the field's array."""
    values = math.prod(
        product.constant * math.prod(extents[name] for name in product.extents)
        for product in (layout.width, layout.layers)
    )
    is_narrow = layout.wire_float32 and not of_field
    return values * np.dtype("float32" if is_narrow else layout.type.value).itemsize


def traffic(plan: ExchangePlan, rank_of: list[int], extents: Mapping[str, int]) -> Traffic:
    per_point = [point_bytes(layout, extents) for layout in plan.layouts]
    in_field = [point_bytes(layout, extents, of_field=True) for layout in plan.layouts]
    sizes: dict[tuple[int, int], int] = defaultdict(int)
    sent, local = [0] * len(per_point), [0] * len(per_point)
    for source, target, shape in plan.links:
        ends = (rank_of[source], rank_of[target])
        part = shape.buffer_points * per_point[shape.field]
        if not shape.buffer_points:
            # A link within a domain, whose statements are counted.
            local[shape.field] += sum(job.rows for job in shape.jobs) * in_field[shape.field]
        elif ends[0] == ends[1]:
            local[shape.field] += shape.buffer_points * in_field[shape.field]
        else:
            sent[shape.field] += part
            sizes[ends] += -sizes[ends] % (64 if part >= _LONG_PART else 8) + part
    return Traffic([Message(*ends, size) for ends, size in sorted(sizes.items())], sent, local)
