"""Checks that each exchange has one meaning, and reduces its patterns to distinct transfers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .arrays import starts_group
from .errors import InputError, Position, counted
from .model import Description, Exchange, Mask, Member, Op, Pattern, Points, Topology


@dataclass(frozen=True, eq=False)
class Transfers:
    """Sorted by target domain, target point, source domain and source point."""

    source: Points
    htob: Points
    target: Points
    btoh: Points
    negated: Mask
    listed: Points  # each one's place in the pattern's links, laid end to end

    def take(self, rows: Points | Mask | slice) -> "Transfers":
        return Transfers(*(column[rows] for column in vars(self).values()))

    def without_signs(self) -> "Transfers":
        return replace(self, negated=np.zeros_like(self.negated))


@dataclass(frozen=True, eq=False)
class Checked:
    description: Description
    transfers: Mapping[tuple[str, bool], Transfers]  # by pattern and `reverse`

    def of(self, exchange: Exchange, member: Member) -> Transfers:
        transfers = self.transfers[member.pattern.name, exchange.reverse]
        return transfers if member.field.vector else transfers.without_signs()


def validate(description: Description) -> Checked:
    topology = description.topology
    uses = [(pattern, False) for pattern in topology.patterns.values() if pattern.written]
    uses += [(m.pattern, e.reverse) for e in description.exchanges for m in e.members]
    checkers = {
        (pattern.name, reverse): _Checker(topology, pattern, reverse, description.index_base)
        for pattern, reverse in dict.fromkeys(uses)
    }
    for exchange in description.exchanges:
        for member in exchange.members:
            checkers[member.pattern.name, exchange.reverse].check(exchange, member)
    return Checked(description, {key: checker.transfers for key, checker in checkers.items()})


def _as_listed(pattern: Pattern, reverse: bool) -> Transfers:
    links = pattern.links
    lengths = np.array([len(link.htob) for link in links], dtype=np.int64)
    nothing = np.empty(0, np.int64)
    sources = (
        np.repeat(np.array([link.source for link in links], dtype=np.int64), lengths),
        np.concatenate([nothing, *(link.htob for link in links)]),
    )
    targets = (
        np.repeat(np.array([link.target for link in links], dtype=np.int64), lengths),
        np.concatenate([nothing, *(link.btoh for link in links)]),
    )
    negated = np.zeros(lengths.sum(), dtype=np.bool_)
    for link, end in zip(links, lengths.cumsum().tolist(), strict=True):
        if link.sign is not None:
            negated[end - len(link.sign) : end] = link.sign < 0
    if reverse:
        sources, targets = targets, sources
    return Transfers(*sources, *targets, negated, np.arange(len(negated)))


class _Checker:
    """One pattern, in one direction."""

    def __init__(self, topology: Topology, pattern: Pattern, reverse: bool, base: int) -> None:
        self._topology = topology
        self._pattern = pattern
        self._reverse = reverse
        self._index_base = base
        self._first_point = np.cumsum([0, *topology.sizes(pattern.location)])
        self._can_copy = False
        self.transfers = self._distinct(_as_listed(pattern, reverse))

    def check(self, exchange: Exchange, member: Member) -> None:
        self._check_sizes(member)
        if exchange.op is Op.COPY and not self._can_copy:
            self._check_conflicts(exchange)
            self._check_chains(exchange)
            self._can_copy = True
        unsigned_op = exchange.op not in (Op.COPY, Op.ADD)
        if unsigned_op and member.field.vector and self.transfers.negated.any():
            raise InputError(
                member.at,
                f"op: {exchange.op.value} has no meaning for the vector field "
                f"{member.field.name} on the signed pattern {self._pattern.name}",
                "signs apply to copy and add only",
            )

    def _keys(self, transfers: Transfers) -> tuple[Points, Points]:
        """A number for each source and each target that is unique across domains."""
        first = self._first_point
        return first[transfers.source] + transfers.htob, first[transfers.target] + transfers.btoh

    def _distinct(self, listed: Transfers) -> Transfers:
        sources, targets = self._keys(listed)
        order = np.lexsort((sources, targets))
        transfers, sources, targets = listed.take(order), sources[order], targets[order]
        first = starts_group(sources, targets)
        for row in np.flatnonzero(~first & starts_group(transfers.negated))[:1]:
            raise InputError(
                self._at(transfers, row, target=True),
                f"pattern {self._pattern.name} lists {self._transfer(transfers, row)} "
                "with both signs",
                f"the other is at {self._at(transfers, row - 1, target=True)}",
            )
        return transfers.take(first & ((sources != targets) | transfers.negated))

    def _check_sizes(self, member: Member) -> None:
        field, transfers = member.field, self.transfers
        sizes = np.array(field.sizes)
        for domains, points in (
            (transfers.source, transfers.htob),
            (transfers.target, transfers.btoh),
        ):
            for row in np.flatnonzero(points >= sizes[domains])[:1]:
                raise InputError(
                    member.at,
                    f"{self._point(domains[row], points[row])} of pattern {self._pattern.name} is "
                    f"out of range: field {field.name} has "
                    f"{counted(sizes[domains[row]], 'point')} there",
                    "raise the field's size, or use a narrower pattern",
                )

    def _check_conflicts(self, exchange: Exchange) -> None:
        transfers = self.transfers
        for row in np.flatnonzero(~starts_group(transfers.target, transfers.btoh))[:1]:
            earlier, later = sorted((row - 1, row), key=lambda r: transfers.listed[r])
            one, other = (
                self._point(transfers.source[r], transfers.htob[r]) for r in (earlier, later)
            )
            raise InputError(
                self._at(transfers, later, target=True),
                f"conflict in {self._use(exchange)}: the destination "
                f"{self._point(transfers.target[row], transfers.btoh[row])} has two sources, "
                f"{one} and {other}",
                "a copy needs one source for each destination; to combine several, use op: add",
            )

    def _check_chains(self, exchange: Exchange) -> None:
        transfers = self.transfers
        sources, targets = self._keys(transfers)
        feeders = np.minimum(np.searchsorted(targets, sources), len(targets) - 1)
        for row in np.flatnonzero(targets[feeders] == sources)[:1]:
            feeder = feeders[row]
            middle = self._point(transfers.source[row], transfers.htob[row])
            owner = self._point(transfers.source[feeder], transfers.htob[feeder])
            raise InputError(
                self._at(transfers, row, target=False),
                f"chain in {self._use(exchange)}: {middle} is both a destination and a source: "
                f"{owner} -> {self._transfer(transfers, row)}",
                "the result would depend on the order of the copies; link from the owner instead",
            )

    def _use(self, exchange: Exchange) -> str:
        direction = "reversed " if self._reverse else ""
        return f"{direction}pattern {self._pattern.name} of exchange {exchange.name}"

    def _point(self, domain: int, point: int) -> str:
        return f"{self._topology.domains[domain].name}[{point + self._index_base}]"

    def _transfer(self, transfers: Transfers, row: int) -> str:
        source = self._point(transfers.source[row], transfers.htob[row])
        return f"{source} -> {self._point(transfers.target[row], transfers.btoh[row])}"

    def _at(self, transfers: Transfers, row: int, target: bool) -> Position:
        """Where one end of a transfer was written."""
        item = int(transfers.listed[row])
        for link in self._pattern.links:
            if item < len(link.htob):
                locate = link.btoh_at if target != self._reverse else link.htob_at
                return locate(item) if locate else self._pattern.at
            item -= len(link.htob)
        return self._pattern.at
