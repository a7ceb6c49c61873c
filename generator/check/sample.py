"""A small mesh for the check program of a description whose mesh is built at run time."""

from dataclasses import replace

import numpy as np

from ..model import Description, Domain, Link, Op, Pattern

_DOMAINS = 3
_POINTS = 96


def with_sample_mesh(description: Description) -> Description:
    topology = description.topology
    patterns = {name: _pattern(description, one) for name, one in topology.patterns.items()}
    fields = {
        field.name: replace(
            field, sizes=(_POINTS if field.size is None else field.size,) * _DOMAINS
        )
        for field in description.fields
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
    size = dict.fromkeys(topology.locations, _POINTS)
    domains = tuple(Domain(f"domain{number}", size) for number in range(_DOMAINS))
    return replace(
        description,
        topology=replace(topology, domains=domains, patterns=patterns),
        fields=tuple(fields.values()),
        exchanges=exchanges,
        fallback=True,
    )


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
    signed = not any(field.vector and op not in (Op.COPY, Op.ADD) for op, field in uses)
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
