"""The keys `layers` and `sides`, which choose part of a pattern."""

from dataclasses import replace
from typing import TypeVar

from ..errors import InputError, warn
from ..grids import DEEPEST_LAYER, Rule, Side
from ..meshes.parts import Part, RingedTopology, side_names
from ..model import Pattern, Topology
from . import values
from .document import Node

T = TypeVar("T")

_SIDES = {side.name.lower(): side for side in Side}


def read_layers(node: Node, topology: Topology, base: Pattern) -> frozenset[int]:
    if not topology.frame and not isinstance(topology, RingedTopology):
        message = "this mesh is given as lists, so halogen does not know its layers"
        raise InputError(node.at, message, "write out the links of this part")
    listed = _items(node, "layers")
    layers = frozenset(values.integer(item, "a layer", 0, DEEPEST_LAYER) for item in listed)
    held = _layers_of(base, topology)
    if not layers & held:
        message = f"pattern {base.name} has none of these layers"
        raise InputError(node.at, message, f"it has {_spelled(held)}")
    # No error, since this may be the record of a grid that had a narrow halo.
    if topology.frame and topology.domains and min(layers & held) > max(topology.frame.halo):
        warn(
            node.at, f"these layers lie beyond the halo, whose width is {max(topology.frame.halo)}"
        )
    return layers


def _layers_of(pattern: Pattern, topology: Topology) -> frozenset[int]:
    """Those that it may have. Links of the user's may lead anywhere."""
    every = frozenset(range(DEEPEST_LAYER + 1))
    if isinstance(pattern, Part) and not pattern.has_own_points:
        return _layers_of(pattern.base, topology) & (pattern.layers or every)
    if isinstance(topology, RingedTopology):
        return every.intersection(topology.rings.get(pattern.name, every))
    if pattern.rule and pattern.rule.depth is not None:
        return every.intersection(range(pattern.rule.depth + 1))
    return every


def _spelled(layers: frozenset[int]) -> str:
    if len(layers) > max(max(layers) - min(layers), 2):
        return f"{min(layers)} to {max(layers)}"
    return ", ".join(map(str, sorted(layers)))


def read_sides(node: Node, topology: Topology, base: Pattern) -> frozenset[Side]:
    if not topology.frame:
        advice = "choose rings with 'layers'" if isinstance(topology, RingedTopology) else None
        message = "only the blocks of a Cartesian or tiled mesh have sides, and this is neither"
        raise InputError(node.at, message, advice)
    sides = set()
    for item in _items(node, "sides"):
        name = values.reference(item, "side", _SIDES)
        if (axis := _SIDES[name].value[0]) >= topology.frame.axis_count:
            message = f"{name} is a side of axis {'xyz'[axis]}, which this mesh lacks"
            raise InputError(item.at, message)
        sides.add(_SIDES[name])
    if base.rule and base.rule.sides and not sides & base.rule.sides:
        message = f"pattern {base.name} has none of these sides"
        raise InputError(node.at, message, f"it has {', '.join(side_names(base.rule.sides))}")
    return frozenset(sides)


def _items(node: Node, key: str) -> list[Node]:
    if not (listed := values.items(node, key)):
        raise InputError(node.at, f"the list of {key} is empty", f"for all, leave '{key}' out")
    return listed


def narrowed(rule: Rule, layers: frozenset[int] | None, sides: frozenset[Side] | None) -> Rule:
    return replace(rule, layers=_both(rule.layers, layers), sides=_both(rule.sides, sides))


def _both(one: frozenset[T] | None, other: frozenset[T] | None) -> frozenset[T] | None:
    return one & other if one and other else one or other
