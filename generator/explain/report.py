"""The facts that `explain` shows. Their names are the keys of its JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import Position, Source, unknown
from ..model import Topology
from ..plan import Unroll, plan
from ..plan.ir import ExchangePlan
from ..plan.recipes import pattern_bundles
from ..render import host_sources
from ..validate import Checked
from .compiled import Compiled, compiled
from .nodes import Flows
from .traffic import Message, balanced_ranks, point_bytes, traffic
from .updates import UpdateReport, update_report


@dataclass(frozen=True)
class Question:
    path: Path
    ranks: int | None
    extents: Mapping[str, int]
    exchanges: tuple[str, ...]  # none means all
    unroll: Unroll
    per_node: int | None = None


@dataclass(frozen=True)
class Spread:
    least: int
    mean: float
    most: int
    imbalance: float  # the most over the mean

    @classmethod
    def of(cls, values: Collection[int], count: int) -> "Spread":
        """Over `count` values, of which those that are not listed are 0."""
        mean, most = sum(values) / count, max(values, default=0)
        return cls(min(values) if len(values) == count else 0, mean, most, most / (mean or 1) or 1)


@dataclass(frozen=True)
class DomainReport:
    name: str
    rank: int
    points: dict[str, int]
    owned: dict[str, int]  # on the locations where that is known
    neighbours: list[int]


@dataclass(frozen=True)
class FieldReport:
    name: str
    pattern: str
    transfers: int
    sign_flips: int
    point_bytes: int
    sent_bytes: int
    local_bytes: int


@dataclass(frozen=True)
class ExchangeReport:
    name: str
    op: str
    fields: list[FieldReport]
    message_count: int
    bytes: int
    per_message: Spread | None
    per_rank: dict[str, Spread]
    compiled: Compiled
    messages: list[Message]


@dataclass(frozen=True)
class Report:
    name: str
    ranks: int
    unroll: str
    extents: dict[str, int]
    assumed_extents: list[str]
    per_domain: dict[str, Spread]
    per_rank: dict[str, Spread]
    domains: list[DomainReport]
    exchanges: list[ExchangeReport]
    updates: list[UpdateReport]
    per_node: int | None
    bytes_between_nodes: int | None


def flows_of(checked: Checked, question: Question) -> Flows:
    checked = _narrowed(checked, question)
    return Flows.of(plan(checked, question.unroll), _extents(checked, question))


def study(checked: Checked, question: Question) -> Report:
    checked = _narrowed(checked, question)
    description = checked.description
    topology = description.topology
    extents = _extents(checked, question)
    ranks = question.ranks or len(topology.domains)
    rank_of = balanced_ranks(len(topology.domains), ranks)

    planned = plan(checked, question.unroll)
    updated = planned.updates.patterns if planned.updates else ()
    bundles = {one: pattern_bundles(one.pattern) for one in updated}
    declared = ((k.source, k.target) for exchange in planned.exchanges for k in exchange.links)
    updating = ((k.source, k.target) for listed in bundles.values() for k in listed)
    domains = _domains(topology, rank_of, chain(declared, updating))
    counts = _point_counts(domains)
    neighbours = {"neighbours": [len(domain.neighbours) for domain in domains]}
    return Report(
        description.name,
        ranks,
        question.unroll.value,
        extents,
        [name for name in extents if name not in question.extents],
        {key: Spread.of(values, len(domains)) for key, values in (counts | neighbours).items()},
        {
            key: _by_rank(zip(rank_of, values, strict=True), ranks)
            for key, values in ({"domains": [1] * len(domains)} | counts).items()
        },
        domains,
        [
            _exchange(checked, one, rank_of, ranks, extents, source)
            for one, source in zip(planned.exchanges, host_sources(planned), strict=True)
        ],
        [update_report(one, bundles[one], rank_of) for one in updated],
        question.per_node,
        question.per_node
        and Flows.of(planned, extents).between_nodes(np.array(rank_of), question.per_node),
    )


def as_json(report: Report) -> str:
    return json.dumps(report, default=lambda o: {k: getattr(o, k) for k in o.__dataclass_fields__})


def _extents(checked: Checked, question: Question) -> dict[str, int]:
    exchanges = checked.description.exchanges
    return {name: question.extents.get(name, 1) for one in exchanges for name in one.extents}


def _narrowed(checked: Checked, question: Question) -> Checked:
    """With only the exchanges that were asked for, if any were, and then without updates."""
    description = checked.description
    at = Position(Source(str(question.path)))
    for kind, asked, known in (
        ("exchange", question.exchanges, [exchange.name for exchange in description.exchanges]),
        (
            "run-time extent",
            question.extents,
            [n for e in description.exchanges for n in e.extents],
        ),
    ):
        for name in asked:
            if name not in known:
                raise unknown(at, kind, name, known)
    if not question.exchanges:
        return checked
    chosen = tuple(e for e in description.exchanges if e.name in question.exchanges)
    return replace(checked, description=replace(description, exchanges=chosen, updates=None))


def _domains(
    topology: Topology, rank_of: list[int], links: Iterable[tuple[int, int]]
) -> list[DomainReport]:
    neighbours: dict[int, set[int]] = defaultdict(set)
    for source, target in links:
        neighbours[source].add(target)
        neighbours[target].add(source)
    # Numbering takes time for every point, where all else takes it for the halo's only.
    points = sum(sum(domain.size.values()) for domain in topology.domains)
    reports = []
    for number, domain in enumerate(topology.domains):
        numberings = topology.numbering(number) if points <= limits.LIST_LENGTH else {}
        reports.append(
            DomainReport(
                domain.name,
                rank_of[number],
                {location: domain.size.get(location, 0) for location in topology.locations},
                {at: len(one.owned) for at, one in numberings.items() if one.owned is not None},
                sorted(neighbours[number] - {number}),
            )
        )
    return reports


def _point_counts(domains: list[DomainReport]) -> dict[str, list[int]]:
    counts = {}
    for location in domains[0].points:
        counts[f"{location}_points"] = [domain.points[location] for domain in domains]
        if any(location in domain.owned for domain in domains):
            counts[f"{location}_owned"] = [domain.owned.get(location, 0) for domain in domains]
    return counts


def _by_rank(amounts: Iterable[tuple[int, int]], ranks: int) -> Spread:
    totals: Counter[int] = Counter()
    for rank, amount in amounts:
        totals[rank] += amount
    return Spread.of(totals.values(), ranks)


def _exchange(
    checked: Checked,
    planned: ExchangePlan,
    rank_of: list[int],
    ranks: int,
    extents: Mapping[str, int],
    source: str,
) -> ExchangeReport:
    exchange = planned.exchange
    moved = traffic(planned, rank_of, extents)
    messages = moved.messages
    sizes = [message.bytes for message in messages]
    fields = [
        FieldReport(
            member.name,
            member.pattern.name,
            sum(len(one.negated) for one in lists),
            sum(int(one.negated.sum()) for one in lists if one.is_signed),
            point_bytes(planned.layouts[number], extents),
            moved.sent_by_field[number],
            moved.local_by_field[number],
        )
        for number, member in enumerate(exchange.members)
        for lists in [[bundle.lists for bundle in checked.bundles(exchange, member)]]
    ]
    return ExchangeReport(
        exchange.name,
        exchange.op.value,
        fields,
        len(messages),
        sum(sizes),
        Spread.of(sizes, len(sizes)) if sizes else None,
        {
            "messages_sent": _by_rank(((m.sender, 1) for m in messages), ranks),
            "bytes_sent": _by_rank(((m.sender, m.bytes) for m in messages), ranks),
            "bytes_received": _by_rank(((m.receiver, m.bytes) for m in messages), ranks),
        },
        compiled(planned, source),
        messages,
    )
