"""Times each exchange of a description from Python, as measure.c does from C."""

import ctypes
import json
import sys
from collections import defaultdict
from pathlib import Path
from timeit import Timer

import numpy as np
from mpi4py import MPI
from peers import Indexed, Sliced

import halogen_hpc as halogen

comm = MPI.COMM_WORLD


class Field:
    """One array for all of a rank's domains: [domain][layer][point][width]."""

    def __init__(self, described, declared, local_domains):
        values = declared.get("levels", 1) * declared.get("components", 1)
        is_wide = declared.get("order", ["point"])[0] != "point"
        self.layers, column = (1, [values]) if is_wide else (values, [])
        self.sizes = [domain["size"][declared["location"]] for domain in described["domains"]]
        held = comm.allgather(local_domains)
        self.rank_of = {domain: rank for rank, its in enumerate(held) for domain in its}
        ends = np.cumsum([0, *(self.layers * self.sizes[domain] for domain in local_domains)])
        self.first = dict(zip(local_domains, ends[:-1], strict=True))
        self.rows = np.empty((ends[-1], *column))

    def domain(self, number):
        rows = self.rows[self.first[number] :][: self.layers * self.sizes[number]]
        return rows.reshape(self.layers, -1, *rows.shape[1:])

    def rows_of(self, domain, points):
        return self.first[domain] + self.sizes[domain] * np.arange(self.layers)[:, None] + points


def links_of(described, pattern, is_vector):
    numbers = {domain["name"]: k for k, domain in enumerate(described["domains"])}
    parts = defaultdict(list)
    for link in described["patterns"][pattern]["links"]:
        signs = np.broadcast_to(link.get("sign", 1) if is_vector else 1, len(link["HtoB"]))
        ends = numbers[link["from"]], numbers[link["to"]]
        parts[ends].append(np.column_stack([link["HtoB"], link["BtoH"], signs]))
    return {ends: np.concatenate(lines) for ends, lines in parts.items()}


def verify(field, contenders):
    before, results = np.random.default_rng(comm.rank).random(field.rows.shape), []
    for exchange in contenders.values():
        field.rows[...] = before
        exchange.timeit(1)
        results.append(field.rows.tobytes())
    assert len(set(results)) == 1, "the contenders' halos differ"
    assert results[0] != before.tobytes()


def timed(exchange):
    comm.Barrier()
    comm.Barrier()
    seconds = exchange.timeit(1)
    comm.Barrier()
    return seconds


def compete(context, module, described, name, rounds):
    declared, pattern = described["fields"][name], described["exchanges"][name]["fields"][name]
    field = Field(described, declared, context.local_domains)
    arrays = [field.domain(domain) for domain in context.local_domains]
    arrays = [array[0] if field.layers == 1 else array for array in arrays]
    is_vector = declared.get("vector", False)
    options = ", points='slowest'" * (field.rows.ndim > 1) + ", vector=True" * is_vector
    links = links_of(described, pattern, is_vector)
    # Each is timed as the statement that a model would have.
    names = {"context": context, "arrays": arrays}
    contenders = {
        "halogen": Timer(f"context.update({pattern!r}, arrays{options})", globals=names),
        "indexed": Timer("peer.run()", globals={"peer": Indexed(comm, field, links)}),
        "sliced": Timer("peer.run()", globals={"peer": Sliced(comm, field, links)}),
    }
    verify(field, contenders)
    seconds, rng = defaultdict(list), np.random.default_rng(0)
    for number in range(rounds):
        for who in rng.permutation(list(contenders)).tolist():
            field.rows[...] = number + 0.5
            seconds[who].append(timed(contenders[who]))
    is_clocked = ctypes.c_bool.in_dll(module, "is_clocked")
    in_c = ctypes.c_double.in_dll(module, "seconds_in_c")
    is_clocked.value = True
    for number in range(rounds):
        field.rows[...] = number + 0.5
        seconds["added"].append(timed(contenders["halogen"]) - in_c.value)
    for _ in range(rounds):
        seconds["added-in-a-row"].append(timed(contenders["halogen"]) - in_c.value)
    is_clocked.value = False
    verify(field, contenders)
    for who, own in seconds.items():
        slowest = np.max(comm.allgather(own), axis=0)
        if comm.rank == 0:
            print("result", name, who, 1e6 * np.median(slowest))


def main(built, expanded, rounds):
    described = json.loads(Path(expanded).read_text())
    with halogen.Context(built, comm) as context:
        module = ctypes.CDLL(f"{built}/module.so")
        for name in described["exchanges"]:
            compete(context, module, described, name, int(rounds))


main(*sys.argv[1:])
