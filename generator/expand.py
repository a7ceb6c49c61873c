"""A description as JSON in its explicit form: plain lists that count from 0, and no `mesh:`."""

import json
from collections.abc import Iterator
from typing import Any

from .expand_exchanges import exchange_lines, field_lines
from .meshes.parts import Part, is_own, side_names
from .model import FORMAT, Description, Link, Pattern, Topology


def expand(description: Description, with_coordinates: bool) -> Iterator[str]:
    """Yields the text piece by piece, a line for each domain, link, field and exchange."""
    topology = description.topology
    yield f'{{\n  "format": {FORMAT},\n  "name": "{description.name}",\n  "index_base": 0,\n'
    yield '  "fallback": true,\n' * description.fallback
    if topology.domains:
        yield from _mesh(description, with_coordinates)
    elif topology.frame:
        grid = {"kind": "runtime_grid", "axes": topology.frame.axis_count}
        yield f'  "mesh": {json.dumps(grid)},\n'
        if parts := list(_part_lines(topology)):
            yield '  "patterns": {' + "".join(_lines(iter(parts), depth=2)) + "},\n"
    else:
        patterns = {name: pattern.location for name, pattern in topology.patterns.items()}
        yield f'  "mesh": {json.dumps({"kind": "runtime", "patterns": patterns})},\n'
    yield "".join(f'  "updates": {text},\n' for text in _updates(description))
    yield '  "fields": {'
    yield from _lines(field_lines(description), depth=2)
    yield '},\n  "exchanges": {'
    yield from _lines(exchange_lines(description), depth=2)
    yield "}\n}\n"


def declarations(description: Description) -> str:
    """The fields and exchanges as YAML, for the runtime to record beside a built mesh."""
    sections = {"fields": field_lines(description), "exchanges": exchange_lines(description)}
    bodies = {key: "".join(f"\n  {line}" for line in lines) for key, lines in sections.items()}
    text = "".join(f"{key}:{body or ' {}'}\n" for key, body in bodies.items())
    return text + "".join(f"updates: {updates}\n" for updates in _updates(description))


def own_patterns(description: Description) -> str:
    """The section `patterns` as YAML, for the runtime to record beside a grid. It has those that
    follow from the grid, and so none with links of the user's."""
    lines = "".join(f"  {line}\n" for line in _part_lines(description.topology))
    return lines and f"patterns:\n{lines}"


def _part_lines(topology: Topology) -> Iterator[str]:
    for part in topology.patterns.values():
        if isinstance(part, Part) and part.rule:
            keys = {"layers": sorted(part.layers or ()), "sides": side_names(part.sides or ())}
            entry = {"of": part.base.name} | {key: items for key, items in keys.items() if items}
            yield f'"{part.name}": {json.dumps(entry)}'


def _updates(description: Description) -> Iterator[str]:
    if updates := description.updates:
        points = "slowest" if updates.points_are_slowest else "fastest"
        yield json.dumps({"patterns": [one.name for one in updates.patterns], "points": points})


def _mesh(description: Description, with_coordinates: bool) -> Iterator[str]:
    topology = description.topology
    yield '  "domains": ['
    yield from _lines(
        (json.dumps(_domain(topology, d, with_coordinates)) for d in range(len(topology.domains))),
        depth=2,
    )
    yield '],\n  "patterns": {'
    for number, pattern in enumerate(topology.patterns.values()):
        yield "," * (number > 0)
        yield f'\n    "{pattern.name}": {{"location": "{pattern.location}", '
        if pattern.partner_location:
            yield f'"partner_location": "{pattern.partner_location}", '
        if pattern.find_unreached and _needs_unreached(description, pattern):
            names = {topology.domains[d].name: at.tolist() for d, at in pattern.unreached.items()}
            yield f'"unreached": {json.dumps(names)}, '
        yield '"links": ['
        yield from _lines((json.dumps(_link(topology, link)) for link in pattern.links), depth=3)
        yield "]}"
    yield "\n  },\n"


def _needs_unreached(description: Description, pattern: Pattern) -> bool:
    """If the user wrote the pattern, or a field or an update may fill on it."""
    members = (m for exchange in description.exchanges for m in exchange.members)
    updated = description.updates.patterns if description.updates else ()
    is_filled = any(m.pattern is pattern and m.field.fill for m in members)
    return is_own(pattern) or pattern in updated or is_filled


def _lines(items: Iterator[str], depth: int) -> Iterator[str]:
    for number, item in enumerate(items):
        yield "," * (number > 0) + "\n" + "  " * depth + item
    yield "\n" + "  " * (depth - 1)


def _domain(topology: Topology, number: int, with_coordinates: bool) -> dict[str, Any]:
    domain = topology.domains[number]
    size = {location: domain.size.get(location, 0) for location in topology.locations}
    entry: dict[str, Any] = {"name": domain.name, "size": size}
    if domain.shape:
        entry["shape"] = dict(domain.shape)
    for location, numbering in topology.numbering(number).items():
        for key, array in vars(numbering).items():
            if array is not None and (with_coordinates or key != "coordinates"):
                entry.setdefault(key, {})[location] = array.tolist()
    return entry


def _link(topology: Topology, link: Link) -> dict[str, Any]:
    entry = {
        "from": topology.domains[link.source].name,
        "to": topology.domains[link.target].name,
        "HtoB": link.htob.tolist(),
        "BtoH": link.btoh.tolist(),
    }
    if link.sign is not None and (link.sign < 0).any():
        entry["sign"] = link.sign.tolist()
    if link.swap:
        entry["swap"] = True
    return entry
