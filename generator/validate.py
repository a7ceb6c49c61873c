"""Checks that each exchange has one meaning, and reduces its patterns to distinct transfers."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from .arrays import starts_group
from .errors import Findings, InputError, Position, counted
from .meshes.incidence import contains
from .model import Description, Exchange, Field, Link, Member, Op, Pattern, Topology
from .transfers import Bundle, Lists, concatenated


class _Side(NamedTuple):
    """An array that links join. A pair has two, which are checked together."""

    pattern: Pattern | None  # None for an unknown partner
    field: str = ""  # for messages about a pair


_Use = tuple[tuple[_Side, ...], bool]  # with `reverse`


@dataclass(frozen=True, eq=False)
class Checked:
    description: Description
    by_use: Mapping[_Use, tuple[list[Bundle], ...]]  # into each side

    def bundles(self, exchange: Exchange, member: Member, signed: bool = False) -> list[Bundle]:
        """All that writes the member's field, by target and source. In reverse, its partner's
        pattern lists some. `signed` keeps the signs for a scalar too."""
        joined = _joined(exchange, member)
        found = self.by_use[_use(exchange, joined)][joined.index(member)]
        if signed or member.vector:
            return found
        return [b._replace(lists=b.lists.unsigned) if b.lists.is_signed else b for b in found]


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
                _check_fill(exchange, member)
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
    sides = (_Side(m.pattern, m.name if len(joined) > 1 else "") for m in joined)
    return tuple(sides), exchange.reverse


def _check_partner(exchange: Exchange, member: Member) -> None:
    partner = _partner(exchange, member)
    field, pattern, read = member.field, member.pattern, partner.field
    if member.vector and pattern.vector_advice:
        message = f"pattern {pattern.name} is for scalars, and field {member.name} is a vector"
        raise InputError(member.at, message, pattern.vector_advice)
    if member.partner and pattern.pair_advice and pattern.links:
        raise InputError(
            member.at,
            f"pattern {pattern.name} never swaps at a rotated seam, "
            f"but field {member.name} is a pair with {member.partner}",
            f"{pattern.pair_advice}; for two unrelated scalars, leave 'partner' out",
        )
    same_component = pattern.component and pattern.component == partner.pattern.component
    if member.vector and partner is not member and same_component:
        raise InputError(
            partner.at,
            f"the partners {member.name} and {partner.name} are both on patterns "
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
    lone_vector = member.vector and not member.partner and not pattern.takes_lone_vectors
    if lone_vector or pattern.partner_location not in (None, read.location):
        found = f"its partner {partner.name} is on {read.location}"
        remedy = f"declare the other component on {pattern.partner_location}"
        if not member.partner:
            found = "it has none"
            remedy += f" with 'partner: {field.name}', name it as the partner of {field.name}, "
            remedy += "and put both in this exchange"
        if lone_vector and field.components != 1 and pattern.partner_location == field.location:
            remedy = (
                f"if the array holds both, give {field.name} 'partner: components'; else {remedy}"
            )
        raise InputError(
            member.at,
            f"on pattern {pattern.name}, field {member.name} needs a partner on location "
            f"{pattern.partner_location}, but {found}",
            f"across a rotated seam, x and y trade places: {remedy}",
        )


def _check_fill(exchange: Exchange, member: Member) -> None:
    if exchange.fill_of(member.field) and member.pattern.find_unreached is None:
        raise InputError(
            member.at,
            f"field {member.field.name} has a fill, but pattern {member.pattern.name} does not "
            "say which halo points it leaves unreached",
            "structured meshes know them, and a pattern with links of its own may list them as "
            "'unreached'; otherwise leave 'fill' out",
        )


class _Transfer(NamedTuple):
    """Its ends are arrays, as `_Checker` numbers them."""

    source: int
    htob: int
    target: int
    btoh: int
    negated: bool

    @classmethod
    def of(cls, bundle: Bundle, row: int) -> "_Transfer":
        source, target, _, lists = bundle
        htob, btoh = int(lists.htob[row]), int(lists.btoh[row])
        return cls(source, htob, target, btoh, bool(lists.negated[row]))


class _Listing(NamedTuple):
    """Where a pattern first lists a transfer."""

    side: int
    link: int
    item: int


class _Checker:
    """One pattern, or the two of a pair, in one direction. The first side's arrays have the
    numbers of their domains, and the second's follow."""

    def __init__(
        self, topology: Topology, sides: tuple[_Side, ...], reverse: bool, base: int
    ) -> None:
        self._domains = topology.domains
        self._sides = sides
        self._patterns = [side.pattern for side in sides if side.pattern]
        self._reverse = reverse
        self._index_base = base
        self._is_checked_for_copy = False
        self._bundles = list(self._bundled())

    def check(self, exchange: Exchange, joined: tuple[Member, ...]) -> None:
        self._check_sizes(joined)
        if exchange.op is Op.COPY and not self._is_checked_for_copy:
            self._is_checked_for_copy = True
            self._check_copy(exchange)
        for side, member in enumerate(joined):
            if exchange.fill_of(member.field):
                self._check_unreached(exchange, member, side)
        if exchange.op in (Op.COPY, Op.ADD) or not joined[0].vector:
            return
        for bundle in (bundle for bundle in self._bundles if bundle.lists.is_signed):
            transfer = _Transfer.of(bundle, int(bundle.lists.negated.argmax()))
            member = joined[self._listing(transfer).side]
            raise InputError(
                member.at,
                f"op: {exchange.op.value} has no meaning for the vector field "
                f"{member.field.name} on the signed pattern {member.pattern.name}",
                "signs apply to copy and add only",
            )

    def by_side(self) -> tuple[list[Bundle], ...]:
        if len(self._sides) == 1:
            return (self._bundles,)
        count = len(self._domains)
        sides: tuple[list[Bundle], ...] = ([], [])
        for one in sorted(self._bundles, key=lambda one: (one.target, one.source % count)):
            side, target = divmod(one.target, count)
            sides[side].append(one._replace(source=one.source % count, target=target))
        return sides

    def _ends(self, side: int, link: Link) -> tuple[int, int]:
        """The array that a link reads, and the one that it writes."""
        count, swaps = len(self._domains), link.swap and len(self._sides) > 1
        source, target = link.source + count * (side ^ swaps), link.target + count * side
        return (target, source) if self._reverse else (source, target)

    def _bundled(self) -> Iterator[Bundle]:
        between: dict[tuple[int, int], list[Link]] = defaultdict(list)
        for side, pattern in enumerate(self._patterns):
            for link in pattern.links:
                if len(link.htob):
                    between[self._ends(side, link)[::-1]].append(link)
        count = len(self._domains)
        known: dict[Hashable, Bundle] = {}
        for (target, source), links in sorted(between.items()):
            swapped = source // count != target // count
            key = (source == target, *((id(k.htob), id(k.btoh), id(k.sign)) for k in links))
            if key not in known:
                lists = Lists.of(links, self._reverse, in_place=source == target)
                known[key] = Bundle(source, target, swapped, lists)
                self._check_signs(known[key])
            if len(known[key].lists.htob):
                yield Bundle(source, target, swapped, known[key].lists)

    def _check_signs(self, bundle: Bundle) -> None:
        if not bundle.lists.is_signed:
            return
        for row in np.flatnonzero(~starts_group(bundle.lists.btoh, bundle.lists.htob))[:1]:
            earlier, later = self._as_listed(_Transfer.of(bundle, r) for r in (row - 1, row))
            raise InputError(
                self._at(later, target=True),
                f"pattern {self._patterns[self._listing(later).side].name} lists "
                f"{self._transfer(later)} with both signs",
                f"the other is at {self._at(earlier, target=True)}",
            )

    def _check_sizes(self, joined: tuple[Member, ...]) -> None:
        sizes = [size for member in joined for size in member.field.sizes]
        for bundle in self._bundles:
            source, target, _, lists = bundle
            if lists.last_source >= sizes[source]:
                array, points = source, lists.htob
            elif lists.btoh[-1] >= sizes[target]:
                array, points = target, lists.btoh
            else:
                continue
            row = int(np.argmax(points >= sizes[array]))
            member = joined[self._listing(_Transfer.of(bundle, row)).side]
            field = joined[array // len(self._domains)].field
            raise self._out_of_range(member, field, array, points[row])

    def _out_of_range(self, member: Member, field: Field, array: int, point: int) -> InputError:
        size = field.sizes[array % len(self._domains)]
        return InputError(
            member.at,
            f"{self._point(array, point)} of pattern {member.pattern.name} is "
            f"out of range: field {field.name} has {counted(size, 'point')} there",
            "raise the field's size, or use a narrower pattern",
        )

    def _by_array(self) -> tuple[dict[int, list[Bundle]], dict[int, list[Bundle]]]:
        """What writes each, and what reads it."""
        into: dict[int, list[Bundle]] = defaultdict(list)
        out_of: dict[int, list[Bundle]] = defaultdict(list)
        for bundle in self._bundles:
            into[bundle.target].append(bundle)
            out_of[bundle.source].append(bundle)
        return into, out_of

    def _check_unreached(self, exchange: Exchange, member: Member, side: int) -> None:
        """A fill writes them, so they must fit the field, and no transfer may have them."""
        into, out_of = self._by_array()
        seen: set[Hashable] = set()
        for domain, points in member.pattern.unreached.items():
            array, size = domain + side * len(self._domains), member.field.sizes[domain]
            for point in points[points.searchsorted(size) :][:1]:
                raise self._out_of_range(member, member.field, array, point)
            used = [b.lists.btoh for b in into[array]] + [b.lists.htob for b in out_of[array]]
            key = (id(points), frozenset(map(id, used)))
            if key in seen or not len(points):
                continue
            seen.add(key)
            ends = concatenated(used)
            for point in ends[contains(points, ends)][:1]:
                transfer = [*_writing(into[array], point), *_reading(out_of[array], point)][0]
                is_written = (transfer.target, transfer.btoh) == (array, point)
                raise InputError(
                    self._at(transfer, target=is_written),
                    f"{'conflict' if is_written else 'chain'} in {self._use(exchange)}: "
                    f"{self._point(array, point)} is unreached, and so is filled, but it is in "
                    f"the transfer {self._transfer(transfer)}",
                    "the result would depend on which comes first",
                )

    def _check_copy(self, exchange: Exchange) -> None:
        """Arrays that are written and read through the same lists are checked once."""
        into, out_of = self._by_array()
        different: dict[Hashable, int] = {}
        for array, incoming in into.items():
            written = tuple(sorted(id(bundle.lists.btoh) for bundle in incoming))
            read = frozenset(id(bundle.lists.htob) for bundle in out_of[array])
            different.setdefault((written, read), array)
        chain = None  # reported last, since it may only follow from a conflict
        for array in different.values():
            destinations = np.sort(concatenated([bundle.lists.btoh for bundle in into[array]]))
            for point in destinations[~starts_group(destinations)][:1]:
                raise self._conflict(exchange, *islice(_writing(into[array], point), 2))
            sources = concatenated([bundle.lists.htob for bundle in out_of[array]])
            for point in [] if chain else sources[contains(destinations, sources)][:1]:
                chain = next(_writing(into[array], point)), next(_reading(out_of[array], point))
        if chain:
            raise self._chain(exchange, *chain)

    def _conflict(self, exchange: Exchange, *both: _Transfer) -> InputError:
        earlier, later = self._as_listed(both)
        one, other = (self._point(t.source, t.htob) for t in (earlier, later))
        return InputError(
            self._at(later, target=True),
            f"conflict in {self._use(exchange)}: the destination "
            f"{self._point(later.target, later.btoh)} has two sources, {one} and {other}",
            "a copy needs one source for each destination; to combine several, use op: add",
        )

    def _chain(self, exchange: Exchange, first: _Transfer, second: _Transfer) -> InputError:
        middle = self._point(second.source, second.htob)
        return InputError(
            self._at(second, target=False),
            f"chain in {self._use(exchange)}: {middle} is both a destination and a source: "
            f"{self._point(first.source, first.htob)} -> {self._transfer(second)}",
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

    def _transfer(self, transfer: _Transfer) -> str:
        source = self._point(transfer.source, transfer.htob)
        return f"{source} -> {self._point(transfer.target, transfer.btoh)}"

    def _listing(self, transfer: _Transfer) -> _Listing:
        for side, pattern in enumerate(self._patterns):
            for number, link in enumerate(pattern.links):
                if self._ends(side, link) == (transfer.source, transfer.target):
                    htob, btoh = (link.btoh, link.htob) if self._reverse else (link.htob, link.btoh)
                    negated = link.sign is not None and link.sign < 0
                    found = (htob == transfer.htob) & (btoh == transfer.btoh)
                    for item in np.flatnonzero(found & (negated == transfer.negated))[:1]:
                        return _Listing(side, number, int(item))
        raise AssertionError("every transfer comes from a link")

    def _as_listed(self, transfers: Iterable[_Transfer]) -> list[_Transfer]:
        return sorted(transfers, key=self._listing)

    def _at(self, transfer: _Transfer, target: bool) -> Position:
        """Where one end of a transfer was written."""
        side, number, item = self._listing(transfer)
        link = self._patterns[side].links[number]
        locate = link.btoh_at if target != self._reverse else link.htob_at
        return locate(item) if locate else self._patterns[side].at


def _writing(bundles: list[Bundle], point: int) -> Iterator[_Transfer]:
    return (_Transfer.of(b, int(r)) for b in bundles for r in np.flatnonzero(b.lists.btoh == point))


def _reading(bundles: list[Bundle], point: int) -> Iterator[_Transfer]:
    return (_Transfer.of(b, int(r)) for b in bundles for r in np.flatnonzero(b.lists.htob == point))
