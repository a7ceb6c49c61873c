"""Random calls of updates, run through tests/c/update_driver.c and held to the oracle.

A field is a dictionary with the members of `halogen_field`, and `partner` as a place in the call.
With `fills`, it gets a random fill each time that its call comes.
The script is 64-bit integers: the rank of each domain, the order of local lists, and then batches
of calls that are in flight together, each after its length. A length of 0 ends it.
"""

import numpy as np

from support import ROOT, oracle
from support.commands import mpiexec
from support.driver import random_values
from support.random_descriptions import TYPES, pick

SOURCE = ROOT / "tests" / "c" / "update_driver.c"
GROUPS = 3
C_TYPES = [
    "float64",
    "float32",
    "int64",
    "int32",
    "int16",
    "int8",
    "logical",
    "complex128",
    "complex64",
]
C_OPS = ["copy", "add", "mul", "min", "max"]
EXTENTS = ("width", "layers", "point_stride", "value_stride", "nproma")
FLAGS = ("vector", "reverse", "wire_float32", "adjoint")


def for_updates(description, *locations):
    """With only the patterns of these locations, and those for each op."""
    by_op = [[f"{at}_{kind}" for at in locations] for kind in ("halo", "mixed", "plain")]
    patterns = {name: description["patterns"][name] for names in by_op for name in names}
    kept = {key: description[key] for key in ("format", "name", "index_base", "domains")}
    return kept | {"patterns": patterns, "updates": {}, "fallback": True}, by_op


def random_field(rng, op, may_be_vector=True):
    # Most are of the kinds that have generated kernels.
    kinds = [kind for kind, ops in TYPES.items() if op in ops] + ["float64", "float32"] * 3
    field = {"type": pick(rng, kinds), "op": op}
    field |= {"width": pick(rng, [0, 0, 1, 2, 7, 40]), "layers": pick(rng, [0, 0, 1, 3, 8])}
    field["vector"] = may_be_vector and field["type"] != "logical" and bool(rng.integers(2))
    if op == "copy" and rng.random() < 0.3:
        field |= {"type": "float64", "wire_float32": True}
    form = pick(rng, ["whole"] * 5 + ["longer", "strided", "blocked"])
    if form in ("longer", "strided"):
        step = field["value_stride"] = 0 if form == "longer" else pick(rng, [2, 3])
        least = (max(field["width"], 1) - 1) * max(step, 1) + 1
        field["point_stride"] = pick(rng, [0, least, least + 3])
    elif form == "blocked":
        field["nproma"] = pick(rng, [1, 3, 8, 500])
    return field


def random_call(rng, patterns, pairs=False, fills=False, adjoints=False):
    """`patterns` has those for each of a copy, a signed sum and the other ops."""
    op = pick(rng, ["copy"] * 4 + ["add"] * 3 + C_OPS[2:])
    suited = patterns[min(C_OPS.index(op), 2)] + patterns[0] * (op == "add")
    fields = []
    for _ in range(pick(rng, [1, 1, 2, 4])):
        field = random_field(rng, op) | {"reverse": op != "copy" and rng.random() < 0.3}
        fields += [
            field | {"pattern": pick(rng, suited)}
            for _ in range(1 + (pairs and rng.random() < 0.7))
        ]
        if len(fields) > 1 and "partner" not in fields[-2] and _alike(*fields[-2:]) and pairs:
            fields[-2]["partner"], fields[-1]["partner"] = len(fields) - 1, len(fields) - 2
    for field in fields:
        field["fills"] = fills and op == "copy" and rng.random() < 0.5
    if adjoints and op == "copy" and all("add" in TYPES[field["type"]] for field in fields):
        fields = [field | {"adjoint": True} for field in fields]
    order = rng.permutation(len(fields)).tolist()
    return [
        fields[k]
        | ({"partner": order.index(fields[k]["partner"])} if "partner" in fields[k] else {})
        for k in order
    ]


def _alike(one, other):
    return one | {"pattern": ""} == other | {"pattern": ""}


def random_batches(rng, calls, count):
    """Each call comes several times, in any group, with others in flight."""
    return [
        [
            (group, pick(rng, calls))
            for group in rng.permutation(GROUPS + 1)[: rng.integers(1, 5)] - 1
        ]
        for _ in range(count)
    ]


def _places(field, points):
    """Where each value of an array [point, layer, value] lies in memory."""
    width, layers, stride, step, nproma = (field.get(key, 0) for key in EXTENTS)
    width, layers, step = max(width, 1), max(layers, 1), max(step, 1)
    point, layer, value = np.ogrid[:points, :layers, :width]
    if nproma:
        padded = points + -points % nproma
        return (layer * padded + point - point % nproma) * width + value * nproma + point % nproma
    stride = stride or width * step
    return (layer * points + point) * stride + value * step


def exchange_of(field, patterns):
    """As the oracle takes it."""
    is_reversed = field.get("reverse", False)
    if field.get("adjoint"):
        return {"fields": patterns, "op": "add", "reverse": not is_reversed, "clears": True}
    return {"fields": patterns, "op": field["op"], "reverse": is_reversed}


def _declared(description, fields):
    """The call as the oracle takes it."""
    named = {
        str(number): {"vector": field.get("vector", False)}
        | ({"partner": str(field["partner"])} if "partner" in field else {})
        | ({"wire": "float32"} if field.get("wire_float32") else {})
        | ({"fill": field["fill"]} if "fill" in field else {})
        for number, field in enumerate(fields)
    }
    return description | {"fields": named}, {str(k): f["pattern"] for k, f in enumerate(fields)}


class Script:
    def __init__(self, rng, description, batches):
        self._rng, self._description = rng, description
        self.patterns = list(description["patterns"])
        self._numbers, self._before, self._after, self._offset = [], [], [], 0
        for batch in batches:
            self._numbers.append(len(batch))
            for group, fields in batch:
                self._numbers += [group, len(fields)]
                self._add_call(fields)

    def _sizes(self, field):
        """A call that comes again may have longer arrays."""
        location = self._description["patterns"][field["pattern"]]["location"]
        sizes = np.array([one["size"].get(location, 0) for one in self._description["domains"]])
        is_given = self._rng.random() < 0.4
        return is_given, sizes + is_given * self._rng.integers(4, size=len(sizes))

    def _with_fill(self, field):
        if not field.get("fills"):
            return field
        (fill,) = random_values(self._rng, (1,), oracle.dtype(field), for_sums=False)
        return field | {"fill": fill.dtype.type(0) if fill.dtype.kind == "c" else fill}

    def _add_call(self, fields):
        fields = list(map(self._with_fill, fields))
        sized = [self._sizes(field) for field in fields]
        places = [
            [_places(f, size) for size in sizes]
            for f, (_, sizes) in zip(fields, sized, strict=True)
        ]
        memory = [
            [
                random_values(
                    self._rng,
                    (at.max(initial=-1) + 1,),
                    oracle.dtype(field),
                    field["op"] != "copy" or "adjoint" in field,
                    field.get("wire_float32", False),
                )
                for at in by_domain
            ]
            for field, by_domain in zip(fields, places, strict=True)
        ]
        before = [
            [raw[at] for raw, at in zip(*both, strict=True)]
            for both in zip(memory, places, strict=True)
        ]
        declared, patterns = _declared(self._description, fields)
        for number, (field, (is_given, sizes)) in enumerate(zip(fields, sized, strict=True)):
            partner = field.get("partner", -1)
            exchange = exchange_of(field, patterns)
            after = oracle.apply(declared, exchange, str(number), before[number], before[partner])
            self._numbers += [
                *(
                    self.patterns.index(field["pattern"]),
                    C_TYPES.index(field["type"]),
                    C_OPS.index(field["op"]),
                ),
                *(field.get(key, 0) for key in (*EXTENTS, *FLAGS)),
                *(partner, is_given, "fill" in field),
                *np.frombuffer(np.array(field.get("fill", 0)).tobytes().ljust(16, b"\0"), np.int64),
            ]
            for size, raw, at, values in zip(
                sizes, memory[number], places[number], after, strict=True
            ):
                self._numbers += [size, self._offset, raw.nbytes]
                self._offset += raw.nbytes
                self._before.append(raw.tobytes())
                expected = raw.copy()
                expected[at] = values
                self._after.append((field, expected.tobytes()))

    def run(self, program, ranks, **environment):
        """Holds every byte to the oracle, those between a section's values too."""
        folder, count = program.parent, len(self._description["domains"])
        placing = [*self._rng.integers(ranks, size=count), *self._rng.permutation(count)]
        np.array([*placing, *self._numbers, 0], np.int64).tofile(folder / "script")
        (folder / "in").write_bytes(b"".join(self._before))
        (folder / "out").write_bytes(b"")
        done = mpiexec(ranks, program, *self.patterns, cwd=folder, **environment)
        with (folder / "out").open("rb") as found:
            for field, expected in self._after:
                is_right = found.read(len(expected)) == expected
                assert is_right, f"{field} on {ranks} ranks with {environment}"
        return done
