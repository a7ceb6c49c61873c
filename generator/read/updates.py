"""The key `updates`, which lets calls exchange arrays that the description does not declare."""

from ..errors import InputError
from ..meshes.parts import is_own
from ..model import Description, Pattern, Updates
from . import values
from .document import Node, Scalar

_MOST_POINTS = 2**31 - 1  # the runtime's planner knows no more


def read_updates(node: Node, description: Description) -> Updates:
    if isinstance(node, Scalar):
        raise InputError(node.at, "updates must be a mapping", "for the defaults, write {}")
    entries = values.record(node, "updates", [], ["patterns", "points"])
    ends = ("fastest", "slowest")
    points = values.reference(entries["points"], "place", ends) if "points" in entries else ends[0]
    known = description.topology.patterns
    if "patterns" in entries:
        listed = values.items(entries["patterns"], "the patterns of updates")
        patterns = [known[values.reference(item, "pattern", known)] for item in listed]
    else:
        patterns = _named_patterns(description)
    if not patterns:
        raise InputError(
            node.at,
            "updates need the patterns that calls may name",
            f"list them as 'patterns'; this mesh has {', '.join(known) or 'none'}",
        )
    updates = Updates(node.at, tuple(dict.fromkeys(patterns)), points == "slowest")
    _check_room(updates, description)
    return updates


def _named_patterns(description: Description) -> list[Pattern]:
    """A mesh kind computes more patterns than a model wants code for."""
    topology = description.topology
    used = {member.pattern for exchange in description.exchanges for member in exchange.members}
    patterns = topology.patterns.values()
    return [one for one in patterns if is_own(one) or one in used or not topology.domains]


def _check_room(updates: Updates, description: Description) -> None:
    files = {"updates", *(f"update_{pattern.name.lower()}" for pattern in updates.patterns)}
    for exchange in description.exchanges:
        if exchange.name.lower() in files:
            message = f"the file of exchange {exchange.name} would be one of those of updates"
            raise InputError(exchange.at, message, "rename the exchange")
    for location in description.topology.locations:
        if max(description.topology.sizes(location), default=0) > _MOST_POINTS:
            message = f"updates take at most 2^31 - 1 points in a domain, and {location} has more"
            raise InputError(updates.at, message, "declare its exchanges, or use more domains")
