"""Runs a description's exchanges on given arrays, through tests/c/driver.c."""

import numpy as np

from support import ROOT, oracle
from support.commands import mpiexec

SOURCE = ROOT / "tests" / "c" / "driver.c"
TRANSPORTS = ("mpi", "shm")


def values_to_round(rng, shape):
    """Numbers in and around the range of float32, many of them halfway between two of its values
    or next to that, and the ends of its range."""
    single = np.finfo(np.float32)
    tiny, least, most = map(float, (single.smallest_subnormal, single.tiny, single.max))
    edges = [0, tiny / 2, tiny, 1.5 * tiny, least - tiny / 2, most, most + 2.0**103, np.inf]
    halves = np.ldexp(rng.integers(2**24, 2**25, shape), rng.integers(-180, 110, shape))
    values = np.where(rng.random(shape) < 0.2, rng.choice(edges, shape), halves)
    with np.errstate(all="ignore"):
        nudged = np.nextafter(values, rng.choice([0, np.inf], shape))
    values = np.where(rng.random(shape) < 0.5, nudged, values) * rng.choice([-1, 1], shape)
    return np.where(rng.random(shape) < 0.2, random_values(rng, shape, "float64", False), values)


def random_values(rng, shape, dtype, for_sums, are_rounded=False):
    """Any bits at all. For sums, mostly numbers of many sizes, whose order of adding shows."""
    if are_rounded and not for_sums:
        return values_to_round(rng, shape)
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        return random_values(rng, (*shape, 2), np.finfo(dtype).dtype, for_sums).view(dtype)[..., 0]
    values = np.frombuffer(rng.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    if dtype.kind == "i":
        special = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, -1]
        return np.where(
            rng.random(shape) < 0.1, rng.choice(np.array(special, dtype), shape), values
        )
    bits = f"u{dtype.itemsize}"
    special = np.array([0.0, -0.0, np.inf, -np.inf, np.finfo(dtype).smallest_subnormal], dtype)
    signalling = special[2:4].view(bits) + 5
    special = np.concatenate([special.view(bits), signalling])
    if for_sums:
        values = (rng.standard_normal(shape) * 10.0 ** rng.integers(-3, 4, shape)).astype(dtype)
    chosen = np.where(rng.random(shape) < 0.1, rng.choice(special, shape), values.view(bits))
    return chosen.view(dtype)


def random_inputs(rng, description, extents):
    """Lists of arrays by domain, keyed by exchange and field."""
    return {
        (name, field): [
            random_values(
                rng,
                oracle.shape(description, field, domain, extents),
                oracle.dtype(description["fields"][field]),
                for_sums=exchange.get("op", "copy") != "copy",
                are_rounded="wire" in description["fields"][field],
            )
            for domain in range(len(description["domains"]))
        ]
        for name, exchange in oracle.exchanges(description)
        for field in exchange["fields"]
    }


def drive(program, description, inputs, ranks, rng, extents=None, **environment):
    """Returns arrays like `inputs`, after checking that both transports gave the same bits. The
    domains go to random ranks, in a random local order."""
    folder = program.parent / "arrays"
    folder.mkdir(exist_ok=True)
    count = len(description["domains"])
    placing = np.concatenate([rng.integers(ranks, size=count), rng.permutation(count)])
    placing.astype(np.intc).tofile(folder / "placing")
    for (exchange, field), arrays in inputs.items():
        for domain, array in enumerate(arrays):
            laid_out = oracle.in_memory(description["fields"][field], array, extents or {})
            laid_out.tofile(folder / f"{exchange}.{field}.{domain}.in")
    settings = [f"{name}={value}" for name, value in (extents or {}).items()]
    mpiexec(ranks, program, *settings, cwd=folder, **environment)

    outputs = {}
    for (exchange, field), arrays in inputs.items():
        outputs[exchange, field] = [np.empty_like(array) for array in arrays]
        for domain, array in enumerate(outputs[exchange, field]):
            paths = [folder / f"{exchange}.{field}.{domain}.{name}" for name in TRANSPORTS]
            over_mpi, over_shm = (path.read_bytes() for path in paths)
            assert over_mpi == over_shm, f"the transports differ on {paths[0]}"
            view = oracle.in_memory(description["fields"][field], array, extents or {})
            view[...] = np.frombuffer(over_mpi, array.dtype).reshape(view.shape)
            for path in paths:
                path.unlink()
    return outputs


def assert_matches_oracle(description, inputs, outputs):
    exchanges = dict(oracle.exchanges(description))
    for (exchange, field), before in inputs.items():
        partner = inputs.get((exchange, description["fields"][field].get("partner")))
        expected = oracle.apply(description, exchanges[exchange], field, before, partner)
        for domain, (found, wanted) in enumerate(
            zip(outputs[exchange, field], expected, strict=True)
        ):
            where = f"exchange {exchange}, field {field}, domain {domain}"
            np.testing.assert_array_equal(oracle.bits(found), oracle.bits(wanted), where)
