"""Valid descriptions with vector pairs. The domains are small, so that terms often meet."""

import numpy as np

from support.random_descriptions import (
    EXTENTS,
    choose_fills,
    choose_types,
    choose_unreached,
    field,
    links,
    pick,
)

# Name, whether it suits a copy, and whether it has signs.
KINDS = [("halo", True, True), ("mixed", False, True), ("plain", False, False)]


def swapping(rng, sizes, copies, signed, base):
    """Random links, of which half swap."""
    made = links(rng, sizes, copies, signed, base)
    for link in made:
        if rng.random() < 0.5:
            # A point sent to itself would read the partner's array, and write a source.
            if copies and link["BtoH"][-1:] == [base]:
                for key in ("HtoB", "BtoH", "sign"):
                    if isinstance(link.get(key), list):
                        link[key].pop()
            link["swap"] = True
    return made


def random_pairs(rng, seed):
    """A staggered pair, a collocated pair and a field with no partner, in every kind of exchange.
    Returns it with the values of the run-time extents that it uses."""
    count, base = int(rng.integers(2, 5)), int(rng.integers(2))
    linked = [24] + [pick(rng, [0, 6, 10, 24]) for _ in range(count - 1)]
    sizes = {"x": [size + 3 for size in linked], "y": linked}
    patterns = {
        f"{location}_{name}": {
            "location": location,
            "links": swapping(rng, linked, copies, signed, base),
        }
        for location in sizes
        for name, copies, signed in KINDS
    }
    fields = {"h": field(rng, "x", sizes["x"], seed)}
    for number, (pair, locations) in enumerate([("uv", "xy"), ("ab", "yy")]):
        common = field(rng, "x", sizes["x"], 5 * seed + 8 * number) | {"vector": number <= seed % 2}
        for name, partner, location in zip(pair, pair[::-1], locations, strict=True):
            fields[name] = common | {"location": location, "partner": partner}

    def exchange(suffix, names, **settings):
        chosen = rng.permutation(list(names)).tolist()
        return {"fields": {f: f"{fields[f]['location']}_{suffix}" for f in chosen}, **settings}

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
        "exchanges": {
            "fill": exchange("halo", "huvab", adjoint=True),
            "sum": exchange("mixed", "huv", op="add", reverse=bool(seed % 2)),
            "other": exchange(
                "plain", "ab", op=["mul", "min", "max"][seed % 3], reverse=seed % 2 == 0
            ),
        },
    }
    choose_types(description, seed)
    for choose in (choose_unreached, choose_fills):
        choose(description, np.random.default_rng(seed))
    names = {one.get(key) for one in fields.values() for key in ("levels", "components", "nproma")}
    return description, {name: value for name, value in EXTENTS.items() if name in names}
