"""Valid descriptions, with the shapes that the planner treats differently."""

from itertools import permutations

import numpy as np

from support import oracle
from support.oracle import AXES

ALL_OPS = {"copy", "add", "mul", "min", "max"}
# With the ops that each takes. Any four in a row mix sizes and kinds.
TYPES = {
    "float64": ALL_OPS,
    "int8": {"copy"},
    "complex64": {"copy", "add"},
    "float32": ALL_OPS,
    "int16": {"copy"},
    "int32": ALL_OPS,
    "complex128": {"copy", "add"},
    "logical": {"copy"},
    "int64": ALL_OPS,
}
ORDERS = [list(order) for order in permutations(AXES)]
EXTENTS = {"nlev": 5, "ntracers": 2, "nproma": 7}
BLOCKED_ORDERS = [
    list(order)
    for order in permutations([*AXES, "block"])
    if order.index("point") < order.index("block")
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def points(rng, size, rows, columns):
    """`rows * columns` points below `size`: a run, a box, or no order at all."""
    if rng.random() < 0.7:
        step = pick(rng, [1, 1, -1, 2, 9])
        pitch = pick(rng, [columns * step, columns * step + 3, -columns * abs(step) - 1, 1])
        box = (np.arange(rows)[:, None] * pitch + np.arange(columns) * step).ravel()
        if len(box) and np.ptp(box) < size:
            return box - box.min() + rng.integers(size - np.ptp(box))
    return rng.integers(size, size=rows * columns)


def links(rng, sizes, copies, signed, base):
    """For a copy, the lower half of each domain has the sources and the upper the destinations."""
    halves = [size // 2 if copies else 0 for size in sizes]
    usable = [domain for domain, size in enumerate(sizes) if size > 1]
    signs, filled, made = {}, set(), []
    for _ in range(rng.integers(1, 14)):
        sender, receiver = pick(rng, usable), pick(rng, usable)
        rows, columns = pick(rng, [1, 1, 3, 6]), pick(rng, [0, 1, 2, 5, 12, 60])
        htob = points(rng, halves[sender] or sizes[sender], rows, columns)
        btoh = halves[receiver] + points(rng, sizes[receiver] - halves[receiver], rows, columns)
        negative_share = pick(rng, [0, 0, 0.5, 1]) if signed else 0
        listed = []
        for source, to in zip(htob.tolist(), btoh.tolist(), strict=True):
            if not (copies and (receiver, to) in filled):
                filled.add((receiver, to))
                sign = -1 if rng.random() < negative_share else 1
                listed.append((source, to, signs.setdefault((sender, source, receiver, to), sign)))
        if rng.random() < 0.3:
            listed += listed[:2]
        if sender == receiver and signs.setdefault((sender, 0, sender, 0), 1) == 1:
            listed.append((0, 0, 1))
        link = {
            "from": pick(rng, [sender, f"d{sender}"]),
            "to": f"d{receiver}",
            "HtoB": [source + base for source, _, _ in listed],
            "BtoH": [to + base for _, to, _ in listed],
        }
        sign = [sign for _, _, sign in listed]
        if -1 in sign:
            link["sign"] = sign if 1 in sign else -1
        made.append(link)
    return made


def field(rng, location, sizes, seed):
    made = {
        "location": location,
        "levels": pick(rng, [1, 1, 3, 9, "nlev"]),
        "components": pick(rng, [1, 1, 2, "ntracers", "nlev"]),
        "order": ORDERS[seed // 4 % 6],
        "vector": bool(rng.random() < 0.6),
    }
    if rng.random() < 0.3:
        made["size"] = pick(rng, [max(sizes) + 3, [size + int(rng.integers(4)) for size in sizes]])
    if seed % 5 == 3:
        made["nproma"] = [8, "nproma", 3, "nproma", 1, 500, 16][seed // 5 % 7]
        made["order"] = BLOCKED_ORDERS[seed // 5 % 12]
    return made


def choose_types(description, first):
    """The fields take turns through the types that all their exchanges allow."""
    fields = description["fields"]
    for turn, (name, one) in enumerate(fields.items(), first):
        ops = {e.get("op", "copy") for _, e in oracle.exchanges(description) if name in e["fields"]}
        allowed = [kind for kind, taken in TYPES.items() if ops <= taken]
        partner = fields.get(one.get("partner"), {})
        one["type"] = partner.get("type", allowed[turn % len(allowed)])
        one["vector"] &= one["type"] != "logical"


def choose_wires(description, first):
    """One field of four is rounded, unless a reduction takes it."""
    fields = description["fields"]
    reduced = {name for e in description["exchanges"].values() if "op" in e for name in e["fields"]}
    for turn, (name, one) in enumerate(fields.items(), first):
        if name not in reduced and turn % 4 == 0:
            one |= {"type": "float64", "wire": "float32"}


def choose_unreached(description, rng):
    """Some of the points of each halo pattern's location that no halo pattern has."""
    halos = {name: one for name, one in description["patterns"].items() if name.endswith("_halo")}
    used = {
        end for name in halos for *ends, _, _ in oracle.listed(description, name) for end in ends
    }
    for pattern in halos.values():
        pattern["unreached"] = {}
        for number, domain in enumerate(description["domains"]):
            size = domain["size"][pattern["location"]]
            chosen = points(rng, size, pick(rng, [1, 5]), pick(rng, [0, 3, 14, 70])) if size else []
            free = {int(point) for point in chosen if (number, point) not in used}
            pattern["unreached"][domain["name"]] = [p + description["index_base"] for p in free]


def choose_fills(description, rng):
    for one in description["fields"].values():
        kind = np.dtype(oracle.dtype(one)).kind
        fills = {"f": [-0.0, 0.1, -1e20, ".nan", "-.inf"], "i": [0, -128, 77], "c": [0]}[kind]
        if rng.random() < 0.6:
            one["fill"] = pick(rng, [True, False] if one["type"] == "logical" else fills)


def choose_vector_components(description, rng):
    """Most fields that can have a flag for each component get them."""
    for one in description["fields"].values():
        is_last = "nproma" not in one or one["order"][-1] == "component"
        may_split = is_last and "partner" not in one and one["type"] != "logical"
        if may_split and one["components"] in (1, 2) and rng.random() < 0.3 * one["components"]:
            one["vector"] = rng.permutation([True, False, rng.random() < 0.5]).tolist()
            one["components"] = 3


def random_description(rng, seed, reductions):
    """Returns it with the values of the run-time extents that it uses."""
    count, base = int(rng.integers(1, 8)), int(rng.integers(2))
    sizes = {
        location: [400] + [pick(rng, [0, 9, 40, 400, 400]) for _ in range(count - 1)]
        for location in ("cell", "edge")
    }
    # Name, whether it suits a copy, and whether it has signs.
    kinds = [("halo", True, True), ("mixed", False, True), ("plain", False, False)]
    patterns = {
        f"{location}_{name}": {
            "location": location,
            "links": links(rng, sizes[location], copies, signed, base),
        }
        for location in sizes
        for name, copies, signed in kinds[: 3 if reductions else 1]
    }
    fields = {
        name: field(rng, location, sizes[location], 4 * seed + number + seed // 6)
        for number, name in enumerate(["time", "int", "errno", "u"])
        for location in [pick(rng, list(sizes))]
    }

    def exchange(suffix, most, **settings):
        chosen = rng.permutation(list(fields))[: rng.integers(1, most + 1)].tolist()
        return {"fields": {f: f"{fields[f]['location']}_{suffix}" for f in chosen}, **settings}

    if reductions:
        exchanges = {
            "sum": exchange("mixed", 3, op="add", reverse=bool(rng.integers(2))),
            "other": exchange("plain", 2, op=["mul", "min", "max"][seed % 3]),
            "fill": exchange("halo", 2, adjoint=True),
        }
    else:
        exchanges = {"first": exchange("halo", 4), "second": exchange("halo", 2)}
        exchanges["all"] = {"fields": {f: f"{fields[f]['location']}_halo" for f in fields}}
    description = {
        "format": 1,
        "name": "random",
        "index_base": base,
        "domains": [
            {"name": f"d{d}", "size": {location: sizes[location][d] for location in sizes}}
            for d in range(count)
        ],
        "patterns": patterns,
        "fields": fields,
        "exchanges": exchanges,
    }
    choose_types(description, 4 * seed + seed // 6)
    choose_wires(description, seed + 3)
    for choose in (choose_unreached, choose_fills, choose_vector_components):
        choose(description, np.random.default_rng([seed, reductions]))
    used = [fields[name] for one in exchanges.values() for name in one["fields"]]
    names = {one.get(key) for one in used for key in ("levels", "components", "nproma")}
    return description, {name: value for name, value in EXTENTS.items() if name in names}
