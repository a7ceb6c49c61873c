"""Checks that each exchange has one meaning, and reduces its patterns to distinct transfers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from . import limits
from .arrays import starts_group
from .errors import Findings, InputError, Position, counted
from .model import Description, Exchange, Link, Mask, Member, Op, Pattern, Points, Topology


@dataclass(frozen=True, eq=False)
class Transfers:
    """Sorted by target domain, target point, source domain and source point. Where both arrays of
    a pair give the same point, they come in the order of the exchange's fields."""

    source: Points
    htob: Points
    target: Points
    btoh: Points
    negated: Mask
    listed: Points  # each one's place in the pattern's links, laid end to end
    swapped: Mask  # the source is in the partner's array

    def take(self, rows: Points | Mask | slice) -> "Transfers":
        return Transfers(*(column[rows] for column in vars(self).values()))

    def without_signs(self) -> "Transfers":
        return replace(self, negated=np.zeros_like(self.negated))


class _Side(NamedTuple):
    """An array that links join. A pair has two, which are checked together."""

    pattern: Pattern | None  # None for an unknown partner
    field: str = ""  # for messages about a pair


_Use = tuple[tuple[_Side, ...], bool]  # with `reverse`


@dataclass(frozen=True, eq=False)
class Checked:
    description: Description
    transfers: Mapping[_Use, tuple[Transfers, ...]]  # into each side

    def of(self, exchange: Exchange, member: Member) -> Transfers:
        """All that writes the member's field. In reverse, its partner's pattern lists some."""
        transfers = self.with_signs(exchange, member)
        return transfers if member.field.vector else transfers.without_signs()

    def with_signs(self, exchange: Exchange, member: Member) -> Transfers:
        joined = _joined(exchange, member)
        return self.transfers[_use(exchange, joined)][joined.index(member)]


def validate(description: Description) -> Checked:
    topology = description.topology
    uses: list[_Use] = [
        ((_Side(pattern), *[_Side(None)] * pattern.swaps), False)
        for pattern in topology.patterns.values()
        if pattern.written
    ]
    members = [(e, member) for e in description.exchanges for member in e.members]
    with Findings() as findings:
        for exchange, member in members:
            with findings.part():
                _check_partner(exchange, member)
            uses.append(_use(exchange, _joined(exchange, member)))
    checkers = {}
    with Findings() as findings:
        for use in dict.fromkeys(uses):
            with findings.part():
                checkers[use] = _Checker(topology, *use, description.index_base)
        for exchange, member in members:
            joined = _joined(exchange, member)
            if member is joined[0] and _use(exchange, joined) in checkers:
                with findings.part():
                    checkers[_use(exchange, joined)].check(exchange, joined)
    return Checked(description, {use: checker.by_side() for use, checker in checkers.items()})


def _partner(exchange: Exchange, member: Member) -> Member:
    return exchange.members[exchange.partner_of(exchange.members.index(member))]


def _joined(exchange: Exchange, member: Member) -> tuple[Member, ...]:
    """The member, or its pair in the exchange's order if any link passes between the two."""
    pair = (member, _partner(exchange, member))
    if pair[1] is member or not any(one.pattern.swaps for one in pair):
        return (member,)
    return tuple(sorted(pair, key=exchange.members.index))


def _use(exchange: Exchange, joined: tuple[Member, ...]) -> _Use:
    sides = (_Side(m.pattern, m.field.name if len(joined) > 1 else "") for m in joined)
    return tuple(sides), exchange.reverse


def _check_partner(exchange: Exchange, member: Member) -> None:
    partner = _partner(exchange, member)
    field, pattern, read = member.field, member.pattern, partner.field
    if field.vector and pattern.vector_advice:
        message = f"pattern {pattern.name} is for scalars, and field {field.name} is a vector"
        raise InputError(member.at, message, pattern.vector_advice)
    if field.partner and pattern.pair_advice and pattern.links:
        raise InputError(
            member.at,
            f"pattern {pattern.name} never swaps at a rotated seam, "
            f"but field {field.name} is a pair with {field.partner}",
            f"{pattern.pair_advice}; for two unrelated scalars, leave 'partner' out",
        )
    same_component = pattern.component and pattern.component == partner.pattern.component
    if field.vector and partner is not member and same_component:
        raise InputError(
            partner.at,
            f"the partners {field.name} and {read.name} are both on patterns "
            f"for {pattern.component}",
            "the components take different signs: use one u pattern and one v pattern",
        )
    if not pattern.swaps:
        return
    if field.partner and read is field:
        raise InputError(
            member.at,
            f"pattern {pattern.name} makes field {field.name} read its partner {field.partner}, "
            f"which is not in exchange {exchange.name}",
            f"add {field.partner} to the fields of this exchange",
        )
    # A written pattern means what its links say. On a computed one, u would take the neighbour's u.
    lone_vector = field.vector and not field.partner and not pattern.written
    if lone_vector or pattern.partner_location not in (None, read.location):
        found = f"its partner {read.name} is on {read.location}" if field.partner else "it has none"
        remedy = f"declare the other component on {pattern.partner_location}"
        if not field.partner:
            remedy += f" with 'partner: {field.name}', name it as the partner of {field.name}, "
            remedy += "and put both in this exchange"
        if lone_vector and field.components != 1:
            remedy += "; the two components need a field each"
        raise InputError(
            member.at,
            f"on pattern {pattern.name}, field {field.name} needs a partner on location "
            f"{pattern.partner_location}, but {found}",
            f"across a rotated seam, x and y trade places: {remedy}",
        )


def _as_listed(sides: tuple[_Side, ...], domain_count: int, reverse: bool) -> Transfers:
    """The domains of a second side are numbered after those of the first."""
    links = [link for side in sides for link in _links(side)]
    lengths = np.array([len(link.htob) for link in links], dtype=np.int64)
    written = np.repeat(np.arange(len(sides)), [len(_links(side)) for side in sides])
    swaps = np.array([link.swap and len(sides) > 1 for link in links], dtype=np.bool_)
    senders = np.array([link.source for link in links], dtype=np.int64)
    receivers = np.array([link.target for link in links], dtype=np.int64)
    nothing = np.empty(0, np.int64)
    sources = (
        np.repeat(senders + domain_count * (written ^ swaps), lengths),
        np.concatenate([nothing, *(link.htob for link in links)]),
    )
    targets = (
        np.repeat(receivers + domain_count * written, lengths),
        np.concatenate([nothing, *(link.btoh for link in links)]),
    )
    negated = np.zeros(lengths.sum(), dtype=np.bool_)
    for link, end in zip(links, lengths.cumsum().tolist(), strict=True):
        if link.sign is not None:
            negated[end - len(link.sign) : end] = link.sign < 0
    if reverse:
        sources, targets = targets, sources
    listed = np.arange(len(negated))
    return Transfers(*sources, *targets, negated, listed, np.repeat(swaps, lengths))


def _links(side: _Side) -> tuple[Link, ...]:
    return side.pattern.links if side.pattern else ()


class _Checker:
    """One pattern, or the two of a pair, in one direction."""

    def __init__(
        self, topology: Topology, sides: tuple[_Side, ...], reverse: bool, base: int
    ) -> None:
        self._domains = topology.domains
        self._sides = sides
        self._patterns = [side.pattern for side in sides if side.pattern]
        self._reverse = reverse
        self._index_base = base
        self._is_checked_for_copy = False
        self.transfers = self._distinct(_as_listed(sides, len(self._domains), reverse))

    def check(self, exchange: Exchange, joined: tuple[Member, ...]) -> None:
        self._check_sizes(joined)
        if exchange.op is Op.COPY and not self._is_checked_for_copy:
            self._is_checked_for_copy = True
            self._check_conflicts(exchange)
            self._check_chains(exchange)
        if exchange.op in (Op.COPY, Op.ADD) or not joined[0].field.vector:
            return
        for row in np.flatnonzero(self.transfers.negated)[:1]:
            member = joined[self._listing(self.transfers, row)[0]]
            raise InputError(
                member.at,
                f"op: {exchange.op.value} has no meaning for the vector field "
                f"{member.field.name} on the signed pattern {member.pattern.name}",
                "signs apply to copy and add only",
            )

    def by_side(self) -> tuple[Transfers, ...]:
        if len(self._sides) == 1:
            return (self.transfers,)
        both, count = self.transfers, len(self._domains)
        side, target = np.divmod(both.target, count)
        source = both.source % count
        order = np.lexsort((both.source, both.htob, source, both.btoh, both.target))
        ordered = replace(both, source=source, target=target).take(order)
        return tuple(ordered.take(side[order] == number) for number in (0, 1))

    def _keys(self, transfers: Transfers) -> tuple[Points, Points]:
        """A number for each source and each target that is unique across domains."""
        stride = limits.POINTS_PER_DOMAIN
        return (
            transfers.source * stride + transfers.htob,
            transfers.target * stride + transfers.btoh,
        )

    def _distinct(self, listed: Transfers) -> Transfers:
        sources, targets = self._keys(listed)
        order = np.lexsort((sources, targets))
        transfers, sources, targets = listed.take(order), sources[order], targets[order]
        first = starts_group(sources, targets)
        for row in np.flatnonzero(~first & starts_group(transfers.negated))[:1]:
            raise InputError(
                self._at(transfers, row, target=True),
                f"pattern {self._pattern(transfers, row).name} lists "
                f"{self._transfer(transfers, row)} with both signs",
                f"the other is at {self._at(transfers, row - 1, target=True)}",
            )
        return transfers.take(first & ((sources != targets) | transfers.negated))

    def _check_sizes(self, joined: tuple[Member, ...]) -> None:
        transfers = self.transfers
        sizes = np.concatenate([member.field.sizes for member in joined])
        for domains, points in (
            (transfers.source, transfers.htob),
            (transfers.target, transfers.btoh),
        ):
            for row in np.flatnonzero(points >= sizes[domains])[:1]:
                member = joined[self._listing(transfers, row)[0]]
                field = joined[domains[row] // len(self._domains)].field
                raise InputError(
                    member.at,
                    f"{self._point(domains[row], points[row])} of pattern {member.pattern.name} is "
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
        names = list(dict.fromkeys(pattern.name for pattern in self._patterns))
        plural = "s" * (len(names) > 1)
        return f"{direction}pattern{plural} {' and '.join(names)} of exchange {exchange.name}"

    def _point(self, domain: int, point: int) -> str:
        side, number = divmod(domain, len(self._domains))
        field = self._sides[side].field
        place = f"{self._domains[number].name}[{point + self._index_base}]"
        return f"{field} at {place}" if field else place

    def _transfer(self, transfers: Transfers, row: int) -> str:
        source = self._point(transfers.source[row], transfers.htob[row])
        return f"{source} -> {self._point(transfers.target[row], transfers.btoh[row])}"

    def _listing(self, transfers: Transfers, row: int) -> tuple[int, Link, int]:
        """The side whose pattern lists a transfer, the link, and the place in that."""
        item = int(transfers.listed[row])
        for side, pattern in enumerate(self._patterns):
            for link in pattern.links:
                if item < len(link.htob):
                    return side, link, item
                item -= len(link.htob)
        raise AssertionError("every transfer comes from a link")

    def _pattern(self, transfers: Transfers, row: int) -> Pattern:
        return self._patterns[self._listing(transfers, row)[0]]

    def _at(self, transfers: Transfers, row: int, target: bool) -> Position:
        """Where one end of a transfer was written."""
        side, link, item = self._listing(transfers, row)
        locate = link.btoh_at if target != self._reverse else link.htob_at
        return locate(item) if locate else self._patterns[side].at
