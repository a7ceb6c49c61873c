"""Which arrays the Python interface takes, and what it computes on them."""

import array
import ctypes

import numpy as np
import pytest

import halogen_hpc as halogen
from support import oracle, updates
from support.channel import CHANNEL, INNER, SHAPE, assert_same, filled, ids_of, unfilled
from support.driver import random_values
from support.random_descriptions import TYPES, pick, random_description
from support.random_pairs import random_pairs
from support.ranks import on_ranks


class Layout:
    """The axes [point, level, component] in any order, as a slice of a larger array."""

    def __init__(self, rng):
        self.order = rng.permutation(3)
        self.extents = [pick(rng, [1, 2, 5]), pick(rng, [1, 1, 3])]
        is_sliced = rng.random(3) < 0.3
        self.steps = 1 + is_sliced * rng.integers(3, size=3)
        self.margins = is_sliced * rng.integers(3, size=3)

    def memory_shape(self, points):
        return tuple(([points, *self.extents] * self.steps + 2 * self.margins)[self.order])

    def view(self, memory):
        whole = memory.transpose(np.argsort(self.order))
        cuts = zip(self.margins, whole.shape - self.margins, self.steps, strict=True)
        return whole[tuple(slice(*cut) for cut in cuts)]


def random_options(rng, by_op):
    op = pick(rng, ["copy"] * 4 + ["add", "add", "mul", "min", "max"])
    kind = pick(rng, [kind for kind, ops in TYPES.items() if op in ops and kind != "logical"])
    options = {"op": op, "vector": bool(rng.integers(2))}
    if op != "copy":
        options["reverse"] = bool(rng.integers(2))
    elif "add" in TYPES[kind] and rng.random() < 0.3:
        options["adjoint"] = True
    elif kind == "float64" and rng.random() < 0.5:
        options["wire"] = "float32"
    if op == "copy" and rng.random() < 0.4:
        options["fill"] = 0 if kind.startswith("complex") else -7
    return by_op[min(updates.C_OPS.index(op), 2)], kind, options


def hold_to_oracle(rng, context, description, by_op, count):
    """Every rank draws the values of all domains. The bytes between a slice's values count too."""
    suited, kind, options = random_options(rng, by_op)
    layout, patterns = Layout(rng), {str(k): pick(rng, suited) for k in range(count)}
    field = {key: options[key] for key in ("vector", "wire", "fill") if key in options}
    partners = dict(zip(patterns, reversed(patterns), strict=True))
    fields = {k: field | ({"partner": partners[k]} if count == 2 else {}) for k in patterns}
    is_sum = options["op"] != "copy" or "adjoint" in options
    memory = {
        name: [
            random_values(rng, layout.memory_shape(one["size"].get(at, 0)), kind, is_sum).copy()
            for one in description["domains"]
        ]
        for name, pattern in patterns.items()
        for at in [description["patterns"][pattern]["location"]]
    }
    before = {name: [layout.view(one).copy() for one in memory[name]] for name in memory}
    expected = {name: [one.copy() for one in memory[name]] for name in memory}
    declared = description | {"fields": fields}, updates.exchange_of(options, patterns)
    for name in memory:
        after = oracle.apply(*declared, name, before[name], before[partners[name]])
        for one, values in zip(expected[name], after, strict=True):
            layout.view(one)[...] = values

    views = [[layout.view(one[d]) for d in context.local_domains] for one in memory.values()]
    pair = {"partner": views[1], "partner_pattern": patterns["1"]} if count == 2 else {}
    context.update(patterns["0"], views[0], points=0, **options, **pair)
    for name in memory:
        for d in context.local_domains:
            assert memory[name][d].tobytes() == expected[name][d].tobytes(), (options, vars(layout))


@on_ranks(1, 3)
def test_random_slices_match_the_oracle(comm):
    rng = np.random.default_rng(10)
    plain = updates.for_updates(random_description(rng, 0, True)[0], "cell")
    pairs = updates.for_updates(random_pairs(rng, 0)[0], "x", "y")
    for count, (description, by_op) in enumerate([plain, pairs], 1):
        rng = np.random.default_rng(comm.size)
        ranks = rng.integers(comm.size, size=len(description["domains"]))
        with halogen.Context(description, comm, domain_rank=ranks) as context:
            assert context.local_domains == np.flatnonzero(ranks == comm.rank).tolist()
            for _ in range(60):
                hold_to_oracle(rng, context, description, by_op, count)


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class OldDLPack(OnlyDLPack):
    def __init__(self, values):
        super().__init__(values)
        self.__dlpack__ = lambda stream=None: values.__dlpack__()


@on_ranks(2)
def test_the_fastest_axis_has_the_smallest_stride(comm):
    with halogen.Context(CHANNEL, comm) as context:
        assert context.shapes("cell_halo") == [SHAPE] * 3
        forms = [
            lambda a: a,
            lambda a: a.T,
            lambda a: a.reshape(5, -1),
            lambda a: a.reshape(5, 1, *SHAPE),
            memoryview,
            np.ctypeslib.as_ctypes,
            OnlyDLPack,
            lambda a: OldDLPack(a.T),
        ]
        for form in forms:
            arrays = unfilled(context, 5)
            context.update("cell_halo", list(map(form, arrays)))
            assert_same(arrays, filled(context, 5))

        for points, form in [("slowest", lambda a: a), (1, lambda a: a), (1, lambda a: a.T)]:
            columns = [np.moveaxis(a, 0, -1).copy() for a in unfilled(context, 5)]
            context.update("cell_halo", list(map(form, columns)), points=points)
            assert_same([np.moveaxis(a, -1, 0) for a in columns], filled(context, 5))

        arrays, expected = unfilled(context, 5), unfilled(context, 5)
        for one, whole in zip(expected, filled(context, 5), strict=True):
            one[1::2] = whole[1::2]
        context.update("cell_halo", [a[1::2] for a in arrays])
        assert_same(arrays, expected)

        def blocked(a):
            return a.reshape(5, -1, 16).transpose(1, 0, 2).copy()

        blocks = list(map(blocked, unfilled(context, 5)))
        context.update("cell_halo", blocks, nproma=16)
        assert_same(blocks, list(map(blocked, filled(context, 5))))


@on_ranks(2)
def test_all_types_travel_in_one_round(comm):
    kinds = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
    with halogen.Context(CHANNEL, comm) as context:
        arrays = [unfilled(context, dtype=kind) for kind in kinds]
        plain = [array.array("d", one.ravel()) for one in unfilled(context)]
        context.update("cell_halo", *arrays, plain)
        for found, kind in zip(arrays, kinds, strict=True):
            assert_same(found, filled(context, dtype=kind))
        assert_same([np.reshape(one, SHAPE) for one in plain], filled(context))
        assert context.stats().rounds == 1
        context.update("cell_halo", unfilled(context, 10))
        # Three domains each get two rows of 8 points from the other rank.
        assert context.stats()[:3] == (1, 48 * 10 * 8, 48 * 10 * 8)


@on_ranks(2)
def test_part_of_a_halo_and_its_fill(comm):
    with halogen.Context(CHANNEL, comm) as context:
        arrays, expected = unfilled(context), unfilled(context)
        for one, whole in zip(expected, filled(context), strict=True):
            one[1:6, 1:6] = np.where(whole < 0, 0.5, whole)[1:6, 1:6]
        context.update("cell_halo", arrays, depth=1, sides=["west", "south"], fill=0.5)
        assert_same(arrays, expected)


@on_ranks(2)
def test_the_adjoint_counts_the_copies_of_each_cell(comm):
    every_id = np.concatenate([ids_of(domain).ravel() for domain in range(6)])
    with halogen.Context(CHANNEL, comm) as context:
        arrays = [np.ones(SHAPE) for _ in context.local_domains]
        context.update("cell_halo", arrays, adjoint=True)
        for found, ids in zip(arrays, map(ids_of, context.local_domains), strict=True):
            expected = 1.0 * (ids < 0)
            expected[INNER] = np.bincount(every_id[every_id >= 0])[ids[INNER]]
            assert_same([found], [expected])


@on_ranks(2)
def test_a_repeated_call_sees_what_has_changed(comm):
    """Rounds on the same arrays share their fields, and none of these may."""
    with halogen.Context(CHANNEL, comm) as context:
        arrays, sides, fill = unfilled(context, 2), ["west"], np.zeros(())

        def repeat(**options):
            results = []
            for given in (arrays, arrays, list(map(memoryview, arrays))):
                for one, start in zip(arrays, unfilled(context, 2), strict=True):
                    one.reshape(-1).view(float)[:] = start.ravel()
                context.update("cell_halo", given, **options)
                results.append(b"".join(one.tobytes() for one in arrays))
            assert len(set(results)) == 1
            return results[0]

        seen = [repeat(), repeat(fill=0.0), repeat(fill=-0.0), repeat(sides=sides), repeat(depth=1)]
        sides[0] = "east"
        seen.append(repeat(sides=sides))
        for value in range(1, 300):
            fill[()] = -1 - value
            seen += [repeat(fill=value + 0.5), repeat(fill=fill)]
        arrays.reverse()
        assert repeat() == seen[0]
        arrays[:] = [one.reshape(-1, 64, 2) for one in arrays]
        seen.append(repeat(points=1))
        arrays[:] = [one.reshape(2, 64) for one in arrays]
        assert repeat() == seen[0]
        arrays[:] = [one.view(np.float32).reshape(4, 64) for one in arrays]
        seen.append(repeat())
        assert len(set(seen)) == len(seen)
        arrays[1].flags.writeable = False
        with pytest.raises(halogen.ArgumentError, match="is read-only"):
            context.update("cell_halo", arrays)


def read_only(values):
    values.flags.writeable = False
    return values


class Elsewhere(OnlyDLPack):
    def __init__(self, device):
        super().__init__(np.zeros(SHAPE))
        self.__dlpack_device__ = lambda: (device, 0)


BAD_ARRAYS = [
    (read_only(np.zeros(SHAPE)), "is read-only"),
    (OnlyDLPack(read_only(np.zeros(SHAPE))), "is read-only"),
    (bytes(64), "is read-only"),
    (np.zeros((8, 7)), r"has the shape \(7, 8\), but needs the 64 points of location cell"),
    (np.zeros((4, 16)), "needs the 64 points"),
    (np.zeros((8, 8, 3)), "needs the 64 points"),
    (np.zeros((8, 9))[:, :8], "points are not evenly spaced"),
    (np.zeros(SHAPE)[::-1], "runs backwards"),
    (np.lib.stride_tricks.as_strided(np.zeros(64), (3, 8, 8), (0, 64, 8)), "repeats one value"),
    (np.zeros(SHAPE, ">f8"), "byte order"),
    (np.zeros(SHAPE, object), "must hold integers"),
    (np.zeros(SHAPE, "M8[s]"), "does not lend its memory"),
    (np.zeros(SHAPE, np.float32), "differs from the others in its list"),
    (np.zeros((2, *SHAPE)), "differs from the others in its list"),
    (np.zeros(SHAPE, order="F"), "differs from the others in its list in its order"),
    (np.zeros(513, np.int8)[1:].view(float), "not aligned"),
    (ctypes.c_double(), "is a scalar"),
    ([[0.0] * 8] * 8, "is a list, which has neither the buffer protocol nor DLPack"),
    (Elsewhere(2), "is on a device, which needs a context that was built with backend='cuda'"),
    (Elsewhere(8), "kind of device that halogen lacks"),
]
BAD_OPTIONS = [
    ({"op": "sum"}, "`op` is 'sum', but must be one of"),
    ({"vectr": True}, "no option `vectr`"),
    ({"vector": "no"}, "`vector` is 'no'"),
    ({"depth": 0}, "`depth` is 0"),
    ({"sides": ["left"]}, "`sides` is 'left'"),
    ({"sides": []}, r"`sides` is \[\]"),
    ({"fill": "0"}, "`fill` is '0'"),
    ({"points": 2}, "lacks the axis `points`"),
    ({"op": "max", "adjoint": True}, "only a copy has an adjoint"),
    ({"op": "add", "wire": "float32"}, "only for copies"),
    ({"partner_pattern": "cell_halo"}, "needs a `partner`"),
]


@on_ranks(2)
def test_a_refusal_names_its_cause_and_changes_nothing(comm):
    with halogen.Context(CHANNEL, comm) as context:
        arrays = unfilled(context)

        def refuse(cause, *arguments, **options):
            with pytest.raises(halogen.ArgumentError, match=cause):
                context.update(*arguments, **options)

        for bad, cause in BAD_ARRAYS:
            named = f"array 2 for domain {context.local_domains[2]} .*{cause}"
            refuse(named, "cell_halo", arrays, [*unfilled(context)[:2], bad])
        for options, cause in BAD_OPTIONS:
            refuse(cause, "cell_halo", arrays, **options)
        refuse("gives 1 array, but this rank holds 3 domains", "cell_halo", arrays[0])
        refuse("is also given for another domain", "cell_halo", arrays[:1] * 3)
        refuse("the partner .* other of a pair", "cell_halo", arrays, partner=arrays)
        refuse("cel_halo", "cel_halo", arrays)
        refuse("expected a pattern's", arrays)
        refuse("only plain copies", "cell_halo", unfilled(context, dtype=np.float16), op="add")
        assert_same(arrays, unfilled(context))
        context.update("cell_halo", arrays)
        assert_same(arrays, filled(context))
