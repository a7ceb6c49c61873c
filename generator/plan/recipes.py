"""What an exchange needs for a mesh that is built at run time: a table kernel of each kind that
`halogen_kinds.h` lists, and the digest by which the runtime knows the mesh that was compiled in."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Exchange, Link, Op, Pattern, Topology
from ..transfers import Bundle, Lists
from ..validate import Checked
from .ir import (
    MOVE,
    NEGATE,
    Counting,
    Form,
    Generic,
    Index,
    Layout,
    Lookup,
    Packed,
    Recipe,
    Role,
    Statement,
    Term,
    Walk,
)
from .names import Symbols, layout_name
from .packing import pack
from .prefetch import prefetched_columns

_MOVES = ("pack", "copy", "copy_negated", "unpack", "unpack_negated")
KINDS = (
    *_MOVES,
    *(f"{move}_runs" for move in _MOVES),
    *("pack_lists", "gather_lists", "join_two", "join_four", "join_lists", "scatter"),
    *("clear", "watch", "combine", "stash", "fold_lists"),
)
_OUT = (Counting(0), Lookup(0))
_IN = (Lookup(0), Counting(0))
_BOTH = (Lookup(0), Lookup(1))
_OLD = Term(0, in_place=True)


class _Kind(NamedTuple):
    role: Role
    form: Form
    indices: tuple[Index, ...]
    walk: Walk = Walk.ROWS


def _join(length: int) -> _Kind:
    columns = tuple(range(length))
    form = Form(columns, tuple(Term(column, in_place=True) for column in columns))
    return _Kind(Role.HTOH, form, tuple(map(Lookup, columns)))


def _kinds(exchange: Exchange, vector: bool) -> dict[str, _Kind]:
    moves = {"pack": _Kind(Role.HTOB, MOVE, _OUT)}
    if exchange.op is Op.COPY:
        for suffix, form in [("", MOVE), *[("_negated", NEGATE)] * vector]:
            moves[f"copy{suffix}"] = _Kind(Role.HTOH, form, _BOTH)
            moves[f"unpack{suffix}"] = _Kind(Role.BTOH, form, _IN)
    kinds = moves | {f"{name}_runs": kind._replace(walk=Walk.RUNS) for name, kind in moves.items()}
    if exchange.op is Op.COPY:
        return kinds

    # The form of a list stands for any length.
    listed = Form((0,), (Term(1, flag=1 if vector and exchange.op is Op.ADD else None),) * 2)
    combined = Form((0,), (_OLD, Term(1)))
    if exchange.adjoint_of:
        kinds["clear"] = _Kind(Role.ZTOH, Form((0,), ()), (Lookup(0),))
    else:
        kinds["watch"] = _Kind(Role.HTOW, MOVE, _OUT)
    return kinds | {
        "pack_lists": _Kind(Role.HTOB, listed, _OUT, Walk.LISTS),
        "gather_lists": _Kind(Role.HTOS, listed, _OUT, Walk.LISTS),
        "join_two": _join(2),
        "join_four": _join(4),
        "join_lists": _join(2)._replace(walk=Walk.LISTS),
        "scatter": _Kind(Role.STOH, MOVE, _BOTH),
        "combine": _Kind(Role.BTOH, combined, _BOTH),
        "stash": _Kind(Role.BTOS, MOVE, _OUT),
        "fold_lists": _Kind(Role.FOLD, combined, _BOTH, Walk.LISTS),
    }


def plan_recipes(
    checked: Checked, exchange: Exchange, layouts: tuple[Layout, ...], symbols: Symbols, packs: bool
) -> tuple[Recipe, ...]:
    shared: dict[tuple[Layout, _Kind], Generic] = {}
    packed: dict[object, Packed] = {}
    topology = checked.description.topology
    patterns = {member.pattern for member in exchange.members}
    digests = {pattern: 0 if packs else _digest(topology, pattern) for pattern in patterns}
    recipes = []
    for number, (member, layout) in enumerate(zip(exchange.members, layouts, strict=True)):
        kernels = {}
        for name, kind in _kinds(exchange, member.field.vector).items():
            if (layout, kind) not in shared:
                symbol = symbols.new(f"{name}_{layout_name(layout)}")
                statement = Statement(kind.form, kind.indices)
                ahead = prefetched_columns(kind.role, layout, statement, kind.walk)
                shared[layout, kind] = Generic(
                    symbol, kind.role, layout, statement, 32, kind.walk, ahead
                )
            kernels[name] = shared[layout, kind]
        field = member.field
        partner = exchange.partner_of(number)
        # A pair's transfers depend on both its patterns.
        other = exchange.members[partner].pattern if partner != number else None
        key = (member.pattern, other, field.vector, field.sizes)
        if packs and key not in packed:
            packed[key] = pack(
                symbols.new(f"packed_{member.pattern.name}"),
                checked.of(exchange, member),
                field.sizes,
            )
        place = 1 + partner if other else -1 if field.partner else 0
        recipes.append(Recipe(member, digests[member.pattern], kernels, packed.get(key), place))
    return tuple(recipes)


def pattern_bundles(pattern: Pattern) -> list[Bundle]:
    """The pattern as a builder holds it, for any field: with all its signs and swaps."""
    between: dict[tuple[int, int, bool], list[Link]] = defaultdict(list)
    for link in pattern.links:
        between[link.target, link.source, link.swap].append(link)
    bundles = (
        Bundle(source, target, swap, Lists.of(links, False, in_place=source == target and not swap))
        for (target, source, swap), links in sorted(between.items())
        if any(len(link.htob) for link in links)
    )
    return [bundle for bundle in bundles if len(bundle.lists.htob)]


def _digest(topology: Topology, pattern: Pattern) -> int:
    """As a builder computes it. 0 if no builder could give the pattern."""
    sizes = np.array(topology.sizes(pattern.location), dtype=np.uint64)
    if sizes.max(initial=0) >= 2**31:
        return 0
    total = _mixed_sum((~np.arange(len(sizes))).astype(np.uint64), sizes)
    for source, target, swapped, lists in pattern_bundles(pattern):
        ends = np.array([target << 32 | source << 2 | swapped], dtype=np.uint64)
        points = lists.btoh << 32 | lists.htob << 1 | lists.negated
        total += _mixed_sum(ends, points.astype(np.uint64))
    return total % 2**64


def _mixed_sum(firsts: NDArray[np.uint64], seconds: NDArray[np.uint64]) -> int:
    return int(_mix(_mix(_mix(firsts) ^ seconds)).sum(dtype=np.uint64))


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    product = values * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.asarray(product ^ product >> np.uint64(29))
