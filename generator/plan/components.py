"""Where one component of an array is, so that it can be planned as a field of its own.

A component that is faster than the point is a set of points: with C components, component c of
point p counts as point C * p + c. A slower one is an array that starts later. Both keep the order
of the points, and so that of sums.
"""

from dataclasses import replace
from typing import NamedTuple

from ..model import Axis, Field, Member
from ..transfers import Bundle, Lists
from .ir import Product
from .layouts import layout_of


class Placing(NamedTuple):
    field: Field  # as the kernels see it
    point_step: int = 1
    skipped_layers: Product | None = None  # before it, each with the declared number of points
    spread: int = 1  # how many times the declared points a layer has


def placing(member: Member) -> Placing:
    field, component = member.field, member.component
    if component is None or field.components == 1:
        return Placing(field)
    axes, count = field.long_axes, int(field.components)
    alone = replace(field, components=1)
    if axes[-1] is Axis.COMPONENT:
        return Placing(alone, skipped_layers=layout_of(alone).layers.times(component))
    spread = replace(alone, sizes=tuple(count * size for size in field.sizes))
    if axes[0] is Axis.POINT:
        return Placing(spread, skipped_layers=Product(component), spread=count)
    if axes[:2] == (Axis.COMPONENT, Axis.LEVEL):
        order = (Axis.POINT, Axis.LEVEL, Axis.BLOCK, Axis.COMPONENT)
        spread = replace(spread, nproma=count, order=order)
    return Placing(spread, point_step=count, spread=count)


def placed_bundles(bundles: list[Bundle], member: Member) -> list[Bundle]:
    """Some that write the member, with the points of its `placing`."""
    step = placing(member).point_step
    if member.component is None or step == 1:
        return bundles
    placed: dict[tuple[Lists, bool], Lists] = {}
    for _, _, swapped, lists in bundles:
        if (lists, swapped) not in placed:
            htob = step * lists.htob + (member.component ^ swapped)
            placed[lists, swapped] = Lists(
                htob, step * lists.btoh + member.component, lists.negated
            )
    return [bundle._replace(lists=placed[bundle.lists, bundle.swapped]) for bundle in bundles]
