"""Fields that are split into their components: by `partner: components`, which makes the first two
a pair, or by a list as `vector`, which gives each its own rule for signs."""

from collections.abc import Mapping, Sequence

from .. import limits
from ..errors import InputError, counted
from ..model import Axis, Field, Pattern, Topology
from . import document, values
from .document import Node, Scalar

KEYWORD = "components"


def read_vector_components(entries: Mapping[str, Node]) -> tuple[bool, ...]:
    """None unless `vector` is a list."""
    node = entries.get("vector")
    if not isinstance(node, document.Sequence):
        return ()
    flags = tuple(values.boolean(item, "an item of vector") for item in node)
    if not flags:
        raise InputError(node.at, "vector is an empty list", "give a flag for each component")
    return flags


def check_split(field: Field, entries: Mapping[str, Node]) -> None:
    if field.pairs_components:
        _check_axes(field, entries["partner"], "pairs its components", least=2)
    if not field.vector_components:
        return
    node, flags = entries["vector"], field.vector_components
    _check_axes(field, node, "has a list as vector", least=1)
    if len(flags) != field.components:
        raise InputError(
            node.at,
            f"field {field.name} has {counted(int(field.components), 'component')}, "
            f"but vector has {counted(len(flags), 'flag')}",
            "give true or false, or a list with one for each component",
        )
    if field.partner:
        raise InputError(
            node.at,
            f"field {field.name} has a list as vector, and the partner {field.partner}",
            "a pair of fields has one rule for signs: declare the scalars as fields of their own",
        )
    if field.pairs_components and flags[0] != flags[1]:
        raise InputError(
            node.at,
            f"field {field.name} pairs its first two components, but only one is a vector",
            "values pass between the two, so give them the same flag",
        )


def _check_axes(field: Field, node: Node, reason: str, least: int) -> None:
    most = limits.PAIRED_COMPONENTS
    if not isinstance(field.components, int) or not least <= field.components <= most:
        raise InputError(
            node.at,
            f"field {field.name} {reason}, but has 'components: {field.components}'",
            f"give a number from {least} to {most}",
        )
    if field.nproma and Axis.COMPONENT in field.long_axes[:-1]:
        raise InputError(
            node.at,
            f"field {field.name} is in blocks and {reason}, so component must be its slowest axis",
            "name it last in 'order'",
        )


def component_patterns(field: Field, node: Node, topology: Topology) -> list[tuple[Pattern, Node]]:
    """By component. One name stands for all of its family, or else for itself each time."""
    nodes: Sequence[Node] = [node] if isinstance(node, Scalar) else values.items(node, "patterns")
    if not isinstance(node, Scalar) and len(nodes) != field.components:
        raise InputError(
            node.at,
            f"field {field.name} has {field.components} components, but the list has {len(nodes)}",
            "give one pattern, or one for each component",
        )
    names = [values.reference(one, "pattern", topology.patterns) for one in nodes]
    if isinstance(node, Scalar):
        names = _from_family(field, topology.patterns[names[0]], node, topology)
        nodes = [node] * len(names)
    return [(topology.patterns[name], one) for name, one in zip(names, nodes, strict=True)]


def _from_family(field: Field, pattern: Pattern, node: Node, topology: Topology) -> list[str]:
    """The pair and the flagged components lie along the axes in turn, and the rest are scalars."""
    flags = field.vector_components or (False,) * int(field.components)
    on_axes = [k for k, flag in enumerate(flags) if flag or (field.pairs_components and k < 2)]
    *by_axis, scalar = pattern.family or (pattern.name,)
    chosen = dict(zip(on_axes, by_axis, strict=False))
    names = [chosen.get(component, scalar) for component in range(len(flags))]
    vectors = [topology.patterns[name] for name, flag in zip(names, flags, strict=True) if flag]
    signs_differ = any(topology.patterns[name].component for name in by_axis)
    if field.vector and signs_differ and len(on_axes) > len(by_axis):
        raise InputError(
            node.at,
            f"field {field.name} has {len(on_axes)} components of a vector, "
            f"on a mesh with {counted(len(by_axis), 'direction')}",
            "make one that points out of the mesh a scalar, or list a pattern for each",
        )
    if pattern.component and vectors and vectors.count(pattern) != 1:
        raise InputError(
            node.at,
            f"the vector in field {field.name} lies along the axes in turn, "
            f"but pattern {pattern.name} has the signs of {pattern.component} alone",
            "list a pattern for each component",
        )
    return names
