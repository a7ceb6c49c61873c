"""A small mesh for the check program of a description whose mesh is built at run time."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..grids import Box, Fold, Frame, Side, Wall
from ..meshes.blocks import Blocks
from ..meshes.cartesian import Cartesian
from ..meshes.parts import Selection
from ..model import Description, Domain, Field, Link, Op, Pattern, Topology

_DOMAINS = 3
_POINTS = 96


def with_sample_mesh(description: Description) -> Description:
    frame = description.topology.frame
    topology = _grid(description, frame) if frame else _lists(description)
    patterns = topology.patterns
    fields = {
        field.name: replace(
            field, sizes=sizes if field.size is None else (field.size,) * len(sizes)
        )
        for field in description.fields
        for sizes in [topology.sizes(field.location)]
    }
    exchanges = tuple(
        replace(
            exchange,
            members=tuple(
                replace(m, field=fields[m.field.name], pattern=patterns[m.pattern.name])
                for m in exchange.members
            ),
        )
        for exchange in description.exchanges
    )
    return replace(
        description,
        topology=topology,
        fields=tuple(fields.values()),
        exchanges=exchanges,
        fallback=True,
    )


def _grid(description: Description, frame: Frame) -> Topology:
    """Uneven blocks with land among them, which wrap in x. Two axes also fold."""
    count, own = frame.axis_count, description.topology.patterns
    uses = [(e.op, m.field) for e in description.exchanges for m in e.members]
    fold = Fold.NORTH_T if count == 2 and _takes_signs(uses) else None
    lengths = ((1, 3, 2), (2, 1), (2,))[:count]
    blocks = Blocks((lengths,), (2, 2, 1)[:count], True, omitted=((0, 2, 0, 0)[: 1 + count],))
    walls = ((Side.SOUTH, Wall.NEAREST),) * (count > 1)
    box = Box(tuple(map(sum, lengths)), (True, False, False)[:count], fold, walls, corners=True)
    grid = Cartesian(blocks, True, box).topology(next(iter(own.values())).at)
    return replace(grid, patterns={name: _on_grid(grid, one) for name, one in own.items()})


def _on_grid(grid: Topology, pattern: Pattern) -> Pattern:
    """With no mirror, all components have the signs of the scalar pattern."""
    rule, whole = pattern.rule, grid.patterns[f"{pattern.location}_halo"]
    assert rule
    layers = rule.layers
    if rule.depth is not None:
        layers = frozenset(k for k in range(rule.depth + 1) if not layers or k in layers)
    part = Selection(grid, pattern.location, layers, rule.sides)
    build, unreached = partial(part.links, whole), partial(part.unreached, whole)
    return replace(pattern, build=build, find_unreached=unreached)


def _lists(description: Description) -> Topology:
    topology = description.topology
    patterns = {name: _pattern(description, one) for name, one in topology.patterns.items()}
    size = dict.fromkeys(topology.locations, _POINTS)
    domains = tuple(Domain(f"domain{number}", size) for number in range(_DOMAINS))
    return replace(topology, domains=domains, patterns=patterns)


def _takes_signs(uses: list[tuple[Op, Field]]) -> bool:
    return not any(field.vector and op not in (Op.COPY, Op.ADD) for op, field in uses)


def _may_swap(description: Description) -> bool:
    """If there are pairs, and no exchange has just one field of a pair."""
    whole = [
        exchange.partner_of(number) != number
        for exchange in description.exchanges
        for number, member in enumerate(exchange.members)
        if member.partner
    ]
    return bool(whole) and all(whole)


def _pattern(description: Description, pattern: Pattern) -> Pattern:
    """Each domain sends a run, a reversed run and a scattered list, each to another. Unless a copy
    uses the pattern, they all lead to the same points. With pairs, the reversed run swaps."""
    uses = [
        (e.op, m.field) for e in description.exchanges for m in e.members if m.pattern is pattern
    ]
    swaps = _may_swap(description)
    # Swapped links join the arrays of two patterns, so those must be laid out alike.
    fields = description.fields if swaps else [field for _, field in uses]
    length = min([_POINTS, *(f.size for f in fields if f.size is not None)]) // (2 * _DOMAINS)
    signed = _takes_signs(uses)
    copies = any(op is Op.COPY for op, _ in uses)
    run = np.arange(length, dtype=np.int64)
    orders = (run, run[::-1], np.argsort(run * run % 7, kind="stable"))
    links = tuple(
        Link(
            source,
            (source + step + 1) % _DOMAINS,
            step * length + order,
            (_DOMAINS + step * copies) * length + run,
            np.where(run % 3 < step * signed, -1, 1).astype(np.int8),
            swap=swaps and step == 1,
        )
        for source in range(_DOMAINS)
        for step, order in enumerate(orders)
    )
    return replace(pattern, build=lambda: links)
