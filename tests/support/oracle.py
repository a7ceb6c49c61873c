"""What an exchange means, in NumPy. It takes the explicit form with plain lists, and shares no code
with the generator."""

from collections import defaultdict
from functools import reduce

import numpy as np

AXES = ["point", "level", "component"]


def dtype(field):
    name = field.get("type", "float64")
    return np.dtype("int32" if name == "logical" else name)


def parts(values):
    """A view with one more axis, for the two floats of a complex value."""
    return values[..., None].view(values.real.dtype)


def bits(values):
    return parts(values).view(f"u{values.real.itemsize}")


def shape(description, name, domain, extents):
    """A field's array in one domain, as [point, level, component]."""
    field = description["fields"][name]
    size = field.get("size", description["domains"][domain]["size"].get(field["location"], 0))
    lengths = (field.get("levels", 1), field.get("components", 1))
    points = size[domain] if isinstance(size, list) else size
    points += -points % extents.get(field.get("nproma"), field.get("nproma", 1))
    return (points, *(extents.get(length, length) for length in lengths))


def in_memory(field, array, extents):
    """A view of the array whose axes are in the order of memory."""
    if "nproma" in field:
        nproma = extents.get(field["nproma"], field["nproma"])
        blocks = array.reshape(len(array) // nproma, nproma, *array.shape[1:])
        order = field.get("order", ["point", "level", "block", "component"])
        return blocks.transpose([["block", *AXES].index(axis) for axis in order[::-1]])
    return array.transpose([AXES.index(axis) for axis in field.get("order", AXES)[::-1]])


def listed(description, pattern):
    """The set of ((domain, point), (domain, point), sign, swap), from source to destination."""
    numbers = {domain.get("name"): number for number, domain in enumerate(description["domains"])}
    base = description.get("index_base", 0)
    found = set()
    for link in description["patterns"][pattern]["links"]:
        sender, receiver = (numbers.get(link[end], link[end]) for end in ("from", "to"))
        signs = np.broadcast_to(link.get("sign", 1), len(link["HtoB"])).tolist()
        for htob, btoh, sign in zip(link["HtoB"], link["BtoH"], signs, strict=True):
            ends = (sender, htob - base), (receiver, btoh - base)
            found.add((*ends, sign, link.get("swap", False)))
    return found


def transfers(description, pattern):
    """The set of ((domain, point), (domain, point), sign), for a field with no partner."""
    found = listed(description, pattern)
    return {(source, to, sign) for source, to, sign, _ in found if source != to or sign < 0}


def negate(values):
    if values.dtype.kind == "i":
        return -values
    old = bits(values)
    return (old ^ old.dtype.type(1 << (8 * old.itemsize - 1))).view(values.dtype)[..., 0]


def through_float32(values):
    with np.errstate(all="ignore"):
        return np.where(np.isnan(values), np.nan, values.astype(np.float32).astype(np.float64))


def minimum(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def maximum(a, b):
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


OPS = {"add": np.add, "mul": np.multiply, "min": minimum, "max": maximum}


def exchanges(description):
    """By name, with the adjoints spelled out."""
    for name, exchange in description["exchanges"].items():
        yield name, exchange
        if exchange.get("adjoint"):
            turned = {"op": "add", "reverse": not exchange.get("reverse"), "clears": True}
            yield f"{name}_adjoint", exchange | turned


def moves(description, exchange, name):
    """The set of ((domain, point, field), (domain, point, field), sign) of a field and its partner,
    with fields as their places in the exchange."""
    names = list(exchange["fields"])
    found = set()
    for field in {name, description["fields"][name].get("partner")} & set(names):
        partner = description["fields"][field].get("partner", field)
        for source, to, sign, swap in listed(description, exchange["fields"][field]):
            ends = (*source, names.index(partner if swap else field)), (*to, names.index(field))
            if ends[0] != ends[1] or sign < 0:
                found.add((*(ends[::-1] if exchange.get("reverse") else ends), sign))
    return found


def unreached(description, pattern):
    """The list of (domain, point)."""
    listed, base = description["patterns"][pattern]["unreached"], description.get("index_base", 0)
    names = [domain.get("name", f"domain{k}") for k, domain in enumerate(description["domains"])]
    return [(names.index(key), point - base) for key, points in listed.items() for point in points]


def fill_of(field, exchange):
    """What the exchange gives the field's unreached points, or None."""
    is_reversed = bool(exchange.get("reverse"))
    if "fill" in field and exchange.get("clears"):
        return 0 if is_reversed else None
    fill = field.get("fill") if exchange.get("op", "copy") == "copy" and not is_reversed else None
    return float(fill.replace(".", "")) if isinstance(fill, str) else fill


def apply_by_component(description, exchange, name, before):
    """Each component is a field of its own, and the first two may be partners."""
    field, patterns = description["fields"][name], exchange["fields"][name]
    flags, count = field["vector"], field.get("components", 1)
    patterns = patterns if isinstance(patterns, list) else [patterns] * count
    alone = {key: value for key, value in field.items() if key != "partner"}
    fields = {k: alone | {"vector": flags[k]} for k in range(count)}
    for k in range(2 * ("partner" in field)):
        fields[k]["partner"] = 1 - k
    apart = {k: [array[:, :, [k]] for array in before] for k in fields}
    twins = description | {"fields": fields}, exchange | {"fields": dict(enumerate(patterns))}
    after = [apply(*twins, k, apart[k], apart.get(fields[k].get("partner"))) for k in fields]
    return [np.concatenate(components, axis=2) for components in zip(*after, strict=True)]


def apply(description, exchange, name, before, partner_before=None):
    """The arrays of one field after the exchange, given a list of them by domain."""
    if isinstance(description["fields"][name].get("vector"), list):
        return apply_by_component(description, exchange, name, before)
    vector = description["fields"][name].get("vector", False)
    rounds = "wire" in description["fields"][name] and exchange.get("op", "copy") == "copy"
    own = list(exchange["fields"]).index(name)
    after = [array.copy() for array in before]
    if (fill := fill_of(description["fields"][name], exchange)) is not None:
        for domain, point in unreached(description, exchange["fields"][name]):
            after[domain][point] = fill
    terms = defaultdict(list)
    for source, to, sign in moves(description, exchange, name):
        if to[2] == own:
            terms[to[:2]].append((*source, sign < 0))
        if source[2] == own and exchange.get("clears"):
            after[source[0]][source[1]] = 0

    def value(domain, point, field, negative):
        old = (before if field == own else partner_before)[domain][point]
        old = through_float32(old) if rounds else old
        return negate(old) if negative and vector else old

    for (domain, point), sources in terms.items():
        if exchange.get("op", "copy") == "copy":
            (source,) = sources
            after[domain][point] = value(*source)
            continue
        op = OPS[exchange["op"]]
        by_domain = defaultdict(list)
        for term in sorted([*sources, (domain, point, own, False)]):
            by_domain[term[0]].append(value(*term))
        with np.errstate(all="ignore"):
            result = reduce(op, [reduce(op, values) for values in by_domain.values()])
        if result.dtype.kind in "fc":
            parts(result)[np.isnan(parts(result))] = np.nan
        after[domain][point] = result
    return after
