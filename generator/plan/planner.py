"""Plans each exchange, so that equal links share their shape and equal jobs their kernels."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

from .. import limits, progress
from ..errors import InputError
from ..model import Description, Exchange, Op, ValueType
from ..transfers import Bundle
from ..validate import Checked
from . import packing
from .components import placed_bundles, placing
from .copies import lower_copy
from .device import DevicePlan, plan_device
from .fills import lower_fill, unreached_bundles
from .ir import (
    ExchangePlan,
    Job,
    Layout,
    Pair,
    PlannedLink,
    Recipe,
    Route,
    Shape,
    Specialised,
    Step,
    Table,
    Unroll,
    Use,
    digest,
)
from .kernels import KernelBuilder
from .layouts import layout_of, padded_sizes
from .names import Symbols, exported_symbols, shape_name
from .recipes import plan_recipes
from .reductions import lower_reduction
from .updates import UpdatesPlan, plan_updates

T = TypeVar("T", bound=Hashable)

_TABLE_START_ROWS = 64


@dataclass(frozen=True, eq=False)
class Plan:
    description: Description
    signature: int
    exchanges: tuple[ExchangePlan, ...]
    devices: tuple[DevicePlan, ...]  # by exchange, if they were asked for
    updates: UpdatesPlan | None


class _FieldRoute(NamedTuple):
    member: int
    route: Route
    job_keys: tuple[Hashable, ...]

    @property
    def shape_key(self) -> Hashable:
        route = self.route
        sizes = (route.buffer_points, route.scratch_points)
        return (self.member, route.swapped, sizes, self.job_keys)


def plan(checked: Checked, unroll: Unroll, for_devices: bool = False) -> Plan:
    description = checked.description
    topology = description.topology
    sizes = (repr((location, topology.sizes(location))) for location in sorted(topology.locations))
    outline = [repr((p.name, p.location)) for p in topology.patterns.values()]
    parts = [*sizes, *outline * description.takes_builder]
    if description.updates:
        parts += [f"update {pattern.name}" for pattern in description.updates.patterns]
    signature = digest([description.name, str(len(topology.domains)), *parts])

    def plan_exchange(its_checked: Checked, exchange: Exchange) -> ExchangePlan:
        return _ExchangePlanner(its_checked, exchange, unroll).plan()

    exchanges = tuple(plan_exchange(checked, e) for e in progress.track(description.exchanges))
    reserved = exported_symbols(description)
    devices = tuple(plan_device(e, unroll, reserved) for e in exchanges if for_devices)
    updates = plan_updates(description, plan_exchange)
    return Plan(description, signature, exchanges, devices, updates)


class _ExchangePlanner:
    def __init__(self, checked: Checked, exchange: Exchange, unroll: Unroll) -> None:
        self._checked = checked
        self._exchange = exchange
        self._unroll = unroll
        self._fields = [placing(member).field for member in exchange.members]
        self._layouts = tuple(
            layout_of(field, exchange.op, exchange.serves_updates) for field in self._fields
        )
        self._bundles = [placed_bundles(checked.bundles(exchange, m), m) for m in exchange.members]
        self._unreached = [
            placed_bundles(unreached_bundles(m.pattern), m)
            if exchange.sets_unreached(m.field)
            else []
            for m in exchange.members
        ]
        self._symbols = Symbols(exported_symbols(checked.description))

    def plan(self) -> ExchangePlan:
        routes = sorted(self._routes(), key=_cache_friendly)
        by_shape: dict[Hashable, list[_FieldRoute]] = defaultdict(list)
        for entry in routes:
            by_shape[entry.shape_key].append(entry)
        may_pack = self._may_pack()
        packs = may_pack and len(by_shape) > packing.MOST_SHAPES
        steps, uses = ({}, {}) if packs else self._steps(routes)
        tables = _distinct(t for listed in steps.values() for step in listed for t in _tables(step))
        if may_pack and sum(table.points.size for table in tables) > packing.MOST_TABLE_ENTRIES:
            packs, steps = True, {}
        shapes: dict[Hashable, Shape] = {}
        links = []
        for entry in routes:
            key, route = entry.shape_key, entry.route
            if key not in shapes:
                use = self._use(by_shape[key])
                shapes[key] = Shape(
                    self._symbols.new(shape_name(route.jobs, use)),
                    use,
                    entry.member,
                    self._source_member(entry),
                    route.buffer_points,
                    route.scratch_points,
                    tuple(step for job in entry.job_keys for step in steps.get(job, ())),
                    route.jobs,
                    () if packs else tuple(uses[job] for job in entry.job_keys),
                )
            links.append(PlannedLink(route.source, route.target, shapes[key]))
        used = [step for shape in shapes.values() for step in shape.steps]
        recipes: tuple[Recipe, ...] = ()
        if self._checked.description.takes_builder or packs:
            recipes = plan_recipes(
                self._checked, self._exchange, self._layouts, self._symbols, packs
            )
        for_builder = [kernel for recipe in recipes for kernel in recipe.kernels.values()]
        return ExchangePlan(
            self._exchange,
            self._signature(),
            self._layouts,
            {
                number: skipped
                for number, member in enumerate(self._exchange.members)
                if member.component and (skipped := placing(member).skipped_layers)
            },
            Counter(table for step in _distinct(used) for table in _tables(step)),
            _distinct([*(step.kernel for step in used), *for_builder]),
            tuple(shapes.values()),
            tuple(links),
            recipes,
        )

    def _may_pack(self) -> bool:
        """The runtime's planner knows no points beyond 31 bits."""
        sizes = (size for field in self._fields for size in field.sizes)
        return self._unroll is not Unroll.FULL and all(size < 2**31 for size in sizes)

    def _routes(self) -> Iterator[_FieldRoute]:
        exchange = self._exchange
        numbers: dict[Hashable, int] = {}  # a job's key is slow to hash, and is looked up often
        for number, (bundles, layout) in enumerate(zip(self._bundles, self._layouts, strict=True)):
            sizes = padded_sizes(self._fields[number])
            partner = exchange.partner_of(number)
            pair = Pair(sizes, padded_sizes(self._fields[partner]), partner < number)
            if exchange.op is Op.COPY:
                routes = lower_copy(bundles, pair)
            else:
                clears = exchange.adjoint_of is not None
                routes = lower_reduction(bundles, pair, self._reading(number), clears)
            for route in chain(routes, lower_fill(self._unreached[number], sizes, exchange.op)):
                keys = (numbers.setdefault(job.key(layout), len(numbers)) for job in route.jobs)
                yield _FieldRoute(number, route, tuple(keys))

    def _reading(self, number: int) -> list[Bundle]:
        """All that reads a member's arrays."""
        own, other = self._bundles[number], self._bundles[self._exchange.partner_of(number)]
        return [one for one in own if not one.swapped] + [one for one in other if one.swapped]

    def _source_member(self, entry: _FieldRoute) -> int:
        return self._exchange.partner_of(entry.member) if entry.route.swapped else entry.member

    def _steps(
        self, routes: list[_FieldRoute]
    ) -> tuple[dict[Hashable, tuple[Step, ...]], dict[Hashable, Use]]:
        """The steps of each distinct job, and who needs it."""
        users: dict[Hashable, list[_FieldRoute]] = defaultdict(list)
        first_uses: dict[Hashable, tuple[_FieldRoute, Job]] = {}
        for entry in routes:
            for key, job in zip(entry.job_keys, entry.route.jobs, strict=True):
                users[key].append(entry)
                first_uses.setdefault(key, (entry, job))
        uses = {key: self._use(entries) for key, entries in users.items()}
        if self._unroll is Unroll.FULL:
            self._check_unrolled_size(
                sum(_unrolled_size(job, self._layouts[e.member]) for e, job in first_uses.values())
            )

        builder = KernelBuilder(self._exchange.op, self._unroll, self._symbols)
        steps = {}
        by_gain = sorted(users, key=lambda key: -len(users[key]) * self._gain(*first_uses[key]))
        for key in progress.track(by_gain):
            entry, job = first_uses[key]
            steps[key] = builder.steps(job, self._layouts[entry.member], uses[key])
        return steps, uses

    def _gain(self, entry: _FieldRoute, job: Job) -> int:
        """Of a kernel of its own, in rows. The variants of updates share one budget, and it is in
        a small round of flat fields that the start of a table kernel shows."""
        layout = self._layouts[entry.member]
        is_flat = layout.layers.is_one and not layout.is_wide
        shows = self._exchange.serves_updates and is_flat and layout.type is ValueType.FLOAT64
        return job.rows + _TABLE_START_ROWS * shows

    def _check_unrolled_size(self, statements: int) -> None:
        if statements > limits.UNROLLED_STATEMENTS:
            raise InputError(
                self._exchange.at,
                f"--unroll full would give exchange {self._exchange.name} the bulk of "
                f"{statements} statements, "
                f"and the limit is {limits.UNROLLED_STATEMENTS}",
                "use --unroll auto, which gives the same bits",
            )

    def _use(self, entries: list[_FieldRoute]) -> Use:
        members = self._exchange.members
        domains = self._checked.description.topology.domains
        pairs = _distinct((entry.member, self._source_member(entry)) for entry in entries)
        fields = _distinct(members[written].field.name for written, _ in pairs)
        patterns = _distinct(
            members[read if self._exchange.reverse else written].pattern.name
            for written, read in pairs
        )
        links = _distinct((entry.route.source, entry.route.target) for entry in entries)
        source, target = links[0]
        written, read = pairs[0]
        partner = members[read].name if len(pairs) == 1 and read != written else ""
        return Use(
            fields, patterns, domains[source].name, domains[target].name, len(links), partner
        )

    def _signature(self) -> int:
        exchange = self._exchange
        parts = [exchange.name, exchange.op.value]
        for member, layout, moved, unreached in zip(
            exchange.members, self._layouts, self._bundles, self._unreached, strict=True
        ):
            content = _digest_of(moved)
            factors = [(p.constant, p.extents) for p in (layout.width, layout.layers)]
            parts.append(repr((member.field.type.value, factors, member.field.sizes, content)))
            if self._checked.description.takes_builder:
                field = member.field
                parts.append(
                    repr((member.pattern.name, exchange.reverse, member.vector, field.size))
                )
            if member.field.nproma:
                parts.append(repr((member.field.nproma, layout.blocks)))
            if layout.wire_float32:
                parts.append("wire float32")
            if member.field.fill and exchange.sets_unreached(member.field):
                parts.append(f"fill {member.field.fill.bits} {_digest_of(unreached)}")
            if self._checked.description.takes_builder and member.field.is_split:
                parts.append(repr((member.component, placing(member)[1:])))
            may_swap = self._checked.description.takes_builder and member.partner
            if may_swap or any(bundle.swapped for bundle in moved):
                parts.append(repr(member.partner))
        return digest(parts)


def _digest_of(bundles: list[Bundle]) -> int:
    return digest(f"{b.source} {b.target} {b.swapped} {b.lists.digest.hex()}" for b in bundles)


def _cache_friendly(entry: _FieldRoute) -> tuple[int, ...]:
    """A link follows its opposite, which has just touched the same cache lines."""
    ends = (entry.route.source, entry.route.target)
    return (entry.member, min(ends), max(ends), ends[0])


def _unrolled_size(job: Job, layout: Layout) -> int:
    """In plain moves. A statement with a loop over a point's values takes a compiler longer."""
    moves = sum(len(batch.points) * max(len(batch.form.terms), 1) for batch in job.batches)
    return 2 * moves if layout.is_wide else moves


def _tables(step: Step) -> Iterator[Table]:
    if step.table:
        yield step.table
    if isinstance(step.kernel, Specialised):
        tables = [step.kernel.bounds, *(loop.table for loop in step.kernel.loops)]
        yield from filter(None, tables)


def _distinct(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))
