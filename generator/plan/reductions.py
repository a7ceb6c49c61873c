"""The jobs of `op: add`, `mul`, `min` and `max`.

A destination is the fold, in domain order, of one partial result from each domain. A round has
these phases, and every source is read before any destination is written:

1. Each domain packs its partial results for each other domain. Equal ones travel once.
2. Each destination is replaced by its own domain's partial result.
3. When a message arrives, a destination with no other foreign partial is combined with it at once:
   with two operands the order cannot matter. Other values are stashed in the scratch array.
4. When all have arrived, the remaining destinations are folded in order.

A kernel reads one array. So if a domain gives a destination terms from both arrays of a pair, all
terms of that destination travel one by one, its own domain's too, and are folded in phase 4.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import group_bounds, group_slices
from ..meshes.incidence import distinct
from ..model import Mask, Points
from ..transfers import Bundle, Transfers, concatenated
from .ir import CLEAR, MOVE, Batch, Form, Job, Pair, Role, Route, Term
from .two_arrays import bracketed_folds, mixes_arrays

_COMBINE = Form((0,), (Term(0, in_place=True), Term(1)))
_MOST_SIGN_PATTERNS = 8  # each is a loop of its own; with more, the signs go in the table


@dataclass(frozen=True, eq=False)
class _Lists:
    """Lists of terms of one length, as rows."""

    slots: Points
    points: Points
    negated: Mask

    def take(self, rows: Mask | slice) -> "_Lists":
        return _Lists(self.slots[rows], self.points[rows], self.negated[rows])

    @property
    def has_one_sign_pattern(self) -> bool:
        return bool((self.negated == self.negated[:1]).all())

    def terms(self, first_column: int, in_place: bool = False) -> tuple[Term, ...]:
        length = self.points.shape[1]
        columns = range(first_column, first_column + length)
        if not self.has_one_sign_pattern:
            return tuple(Term(column, flag=column + length) for column in columns)
        signs = np.asarray(self.negated.any(axis=0)).tolist()
        return tuple(Term(c, sign, in_place) for c, sign in zip(columns, signs, strict=True))

    def fold_into(self, places: Points) -> Batch:
        flags = [] if self.has_one_sign_pattern else [self.negated.astype(np.int64)]
        return Batch.of(Form((0,), self.terms(1)), places, self.points, *flags)


@dataclass(frozen=True, eq=False)
class _Partials:
    """The distinct lists of terms that one domain folds for the destinations in another."""

    destinations: Points  # ascending
    slots: Points  # the list that each destination takes, counted through all classes
    classes: tuple[_Lists, ...]

    @classmethod
    def of(cls, btoh: Points, htob: Points, negated: Mask) -> "_Partials":
        """The terms must be sorted by destination, and then in the order of the fold."""
        firsts, lengths = group_bounds(btoh)
        slots = np.empty(len(firsts), dtype=np.int64)
        classes: list[_Lists] = []
        count = 0
        for length in np.unique(lengths).tolist():
            chosen = np.flatnonzero(lengths == length)
            terms = firsts[chosen, None] + np.arange(length)
            rows, numbers = _distinct_rows(np.hstack([negated[terms], htob[terms]]))
            slots[chosen] = count + numbers
            numbered = np.arange(count, count + len(rows), dtype=np.int64)
            lists = _Lists(numbered, rows[:, length:], rows[:, :length] == 1)
            count += len(rows)
            by_signs = group_slices(*lists.negated.T)
            classes += (
                map(lists.take, by_signs) if len(by_signs) <= _MOST_SIGN_PATTERNS else [lists]
            )
        return cls(btoh[firsts], slots, tuple(classes))

    @property
    def count(self) -> int:
        return sum(len(lists.slots) for lists in self.classes)


def _distinct_rows(matrix: Points) -> tuple[Points, Points]:
    """The distinct rows in order, and the number of each row among them."""
    order = np.lexsort(matrix.T[::-1])
    firsts, lengths = group_bounds(*matrix[order].T)
    numbers = np.empty(len(matrix), dtype=np.int64)
    numbers[order] = np.repeat(np.arange(len(firsts)), lengths)
    return matrix[order[firsts]], numbers


def _jobs(role: Role, batches: list[Batch], to_points: int, from_points: int) -> list[Job]:
    filled = tuple(batch for batch in batches if len(batch.points))
    return [Job(role, filled, to_points, from_points)] if filled else []


def lower_reduction(
    bundles: Sequence[Bundle], pair: Pair, reading: Sequence[Bundle], clear_sources: bool
) -> Iterator[Route]:
    """`reading` is all that reads this field's arrays, a partner's links too. A domain that is like
    an earlier one, but for the numbers of its peers, takes that one's jobs."""
    into: dict[int, list[Bundle]] = defaultdict(list)
    out_of: dict[int, dict[bytes, Points]] = defaultdict(dict)
    for bundle in bundles:
        into[bundle.target].append(bundle)
    for bundle in reading:
        out_of[bundle.source][bundle.lists.digest] = bundle.lists.htob
    alike: dict[Hashable, list[Route]] = {}
    for domain in sorted({*into, *out_of}):
        incoming, read = into[domain], out_of[domain]
        peers = sorted({domain, *(bundle.source for bundle in incoming)})
        places = {peer: place for place, peer in enumerate(peers)}
        arrivals = (
            (places[source], swapped, lists.digest, pair.source_size(source, swapped))
            for source, _, swapped, lists in incoming
        )
        key = (places[domain], pair.sizes[domain], frozenset(read), *arrivals)
        if key not in alike:
            sources = distinct(concatenated(list(read.values())))
            routes = _Receiver(domain, pair).routes(Transfers.of(incoming), sources, clear_sources)
            alike[key] = [replace(route, source=places[route.source]) for route in routes]
        for route in alike[key]:
            yield replace(route, source=peers[route.source], target=domain)


class _Receiver:
    """Plans all that one domain receives, and deals out its scratch array."""

    def __init__(self, domain: int, pair: Pair) -> None:
        self._domain = domain
        self._pair = pair
        self._size = pair.sizes[domain]
        self._scratch_points = 0

    def routes(self, incoming: Transfers, sources: Points, clear_sources: bool) -> Iterator[Route]:
        kept = sources[~np.isin(sources, incoming.btoh)]
        mixed = mixes_arrays(incoming)
        singles, incoming = incoming.take(mixed), incoming.take(~mixed)
        single_places = self._take_scratch(len(singles.btoh))

        foreign = incoming.take(incoming.source != self._domain)
        firsts, _ = group_bounds(foreign.btoh, foreign.source)
        destinations, senders = np.unique(foreign.btoh[firsts], return_counts=True)
        contested = destinations[senders > 1]

        foreign = foreign.take(np.lexsort((foreign.swapped, foreign.source)))
        arrivals = []
        stashed = [np.empty((0, 3), dtype=np.int64)]
        for rows in group_slices(foreign.source, foreign.swapped):
            source, swapped = int(foreign.source[rows.start]), bool(foreign.swapped[rows.start])
            partials = _Partials.of(foreign.btoh[rows], foreign.htob[rows], foreign.negated[rows])
            waits = np.isin(partials.destinations, contested)
            slots, numbers = np.unique(partials.slots[waits], return_inverse=True)
            places = self._take_scratch(len(slots))
            earlier = np.full(len(numbers), source < self._domain)
            stashed.append(
                np.column_stack([partials.destinations[waits], places[numbers], earlier])
            )
            arrivals.append((source, swapped, partials, waits, Batch.of(MOVE, places, slots)))
        gathers, in_place, scatters = self._own(incoming.take(incoming.source == self._domain))

        size, scratch = self._size, self._scratch_points
        for source, swapped, partials, waits, stash in arrivals:
            combine = Batch.of(_COMBINE, partials.destinations[~waits], partials.slots[~waits])
            yield self._message(source, swapped, partials, [combine], stash)
        yield from self._one_by_one(singles, single_places)

        jobs = _jobs(Role.HTOS, gathers, scratch, size)
        jobs += _jobs(Role.HTOH, in_place, size, size)
        jobs += _jobs(Role.STOH, scatters, size, scratch)
        if clear_sources:
            jobs += _jobs(Role.ZTOH, [Batch.of(CLEAR, sources)], size, size)
        else:
            slots = np.arange(len(kept), dtype=np.int64)
            jobs += _jobs(Role.HTOW, [Batch.of(MOVE, slots, kept)], len(kept), size)
        folds = _final_folds(np.concatenate(stashed))
        folds += bracketed_folds(singles, single_places, self._pair.partner_comes_first)
        jobs += _jobs(Role.FOLD, folds, size, scratch)
        if jobs:
            yield Route(self._domain, self._domain, tuple(jobs), scratch_points=scratch)

    def _message(
        self, source: int, swapped: bool, partials: _Partials, combines: list[Batch], stash: Batch
    ) -> Route:
        packs = [lists.fold_into(lists.slots) for lists in partials.classes]
        jobs = _jobs(Role.HTOB, packs, partials.count, self._pair.source_size(source, swapped))
        jobs += _jobs(Role.BTOH, combines, self._size, partials.count)
        jobs += _jobs(Role.BTOS, [stash], self._scratch_points, partials.count)
        return Route(source, self._domain, tuple(jobs), partials.count, swapped=swapped)

    def _one_by_one(self, terms: Transfers, places: Points) -> Iterator[Route]:
        """Brings each term, with its sign, to its place in the scratch array."""
        order = np.lexsort((terms.swapped, terms.source))
        terms, places = terms.take(order), places[order]
        for rows in group_slices(terms.source, terms.swapped):
            source, swapped = int(terms.source[rows.start]), bool(terms.swapped[rows.start])
            partials = _Partials.of(places[rows], terms.htob[rows], terms.negated[rows])
            stash = Batch.of(MOVE, partials.destinations, partials.slots)
            yield self._message(source, swapped, partials, [], stash)

    def _take_scratch(self, count: int) -> Points:
        self._scratch_points += count
        return np.arange(self._scratch_points - count, self._scratch_points, dtype=np.int64)

    def _own(self, own: Transfers) -> tuple[list[Batch], list[Batch], list[Batch]]:
        """Phase 2. A list is folded in place if it reads no other's destination and no other reads
        its own, as with the copies of a shared point. The others go through the scratch array."""
        old_values = np.unique(own.btoh)
        btoh, htob = (np.concatenate([old_values, points]) for points in (own.btoh, own.htob))
        negated = np.concatenate([np.zeros(len(old_values), dtype=np.bool_), own.negated])
        order = np.lexsort((negated, htob, btoh))
        partials = _Partials.of(btoh[order], htob[order], negated[order])
        if not partials.count:
            return [], [], []

        destinations, slots = partials.destinations, partials.slots
        indirect = np.zeros(partials.count, dtype=np.bool_)
        writes = []
        for lists in partials.classes:
            nearest = np.searchsorted(destinations, lists.points).clip(max=len(destinations) - 1)
            written = destinations[nearest] == lists.points
            crossing = written & (slots[nearest] != lists.slots[:, None])
            twice = (np.diff(lists.points, axis=1) == 0).any(axis=1)
            indirect[slots[nearest[crossing]]] = True
            indirect[lists.slots] |= crossing.any(axis=1) | twice | (not lists.has_one_sign_pattern)
            writes.append(written)
        places = np.full(partials.count, -1, dtype=np.int64)
        places[indirect] = self._take_scratch(int(indirect.sum()))

        gathers: list[Batch] = []
        in_place: list[Batch] = []
        for lists, written in zip(partials.classes, writes, strict=True):
            direct = ~indirect[lists.slots]
            gathers.append(lists.take(~direct).fold_into(places[lists.slots[~direct]]))
            in_place += _in_place_folds(lists.take(direct), written[direct])
        later = indirect[slots]
        return gathers, in_place, [Batch.of(MOVE, destinations[later], places[slots[later]])]


def _in_place_folds(lists: _Lists, written: Mask) -> Iterator[Batch]:
    terms = lists.terms(0, in_place=True)
    patterns, numbers = _distinct_rows(written.astype(np.int64))
    for number, pattern in enumerate(patterns):
        form = Form(tuple(np.flatnonzero(pattern).tolist()), terms)
        yield Batch(form, lists.points[numbers == number])


def _final_folds(stashed: Points) -> list[Batch]:
    """Phase 4, from rows in domain order: a destination, a place in the scratch array, and whether
    that value comes from an earlier domain than the destination's."""
    destination, place, earlier = stashed[np.argsort(stashed[:, 0], kind="stable")].T
    firsts, lengths = group_bounds(destination)
    own_turns = np.add.reduceat(earlier, firsts)
    batches = []
    for length, own_turn in sorted(set(zip(lengths.tolist(), own_turns.tolist(), strict=True))):
        chosen = firsts[(lengths == length) & (own_turns == own_turn)]
        terms = [Term(1 + k) for k in range(length)]
        terms.insert(own_turn, Term(0, in_place=True))
        places = place[chosen[:, None] + np.arange(length)]
        batches.append(Batch.of(Form((0,), tuple(terms)), destination[chosen], places))
    return batches
