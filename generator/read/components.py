"""`partner: components`: the first two components of one array are a pair."""

from collections.abc import Sequence

from .. import limits
from ..errors import InputError
from ..model import Axis, Description, Field, Pattern, Topology
from . import values
from .document import Node, Scalar

KEYWORD = "components"


def check_paired_components(field: Field, node: Node) -> None:
    """`node` is the field's `partner`."""
    most = limits.PAIRED_COMPONENTS
    if not isinstance(field.components, int) or not 2 <= field.components <= most:
        raise InputError(
            node.at,
            f"field {field.name} pairs its components, but has 'components: {field.components}'",
            f"give a number from 2 to {most}",
        )
    if field.nproma and field.long_axes[-1] is not Axis.COMPONENT:
        raise InputError(
            node.at,
            f"field {field.name} is in blocks and pairs its components, "
            "so component must be its slowest axis",
            "name it last in 'order'",
        )


def check_mesh_is_compiled_in(description: Description) -> None:
    for field in description.fields:
        if field.pairs_components and description.takes_builder:
            raise InputError(
                field.at,
                f"field {field.name} has 'partner: {KEYWORD}', which a mesh from a builder lacks",
                "declare a field for each component, or give both to an update as sections",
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
        u, v, scalar = topology.patterns[names[0]].family or names * 3
        names = [u, v, *[scalar] * (int(field.components) - 2)]
        nodes = [node] * len(names)
    return [(topology.patterns[name], one) for name, one in zip(names, nodes, strict=True)]
