"""Halo exchanges in NumPy and mpi4py. Both have one persistent message for each peer, buffers
that are made once, and local copies that overlap the messages.

A rank keeps all its domains in one array, with a row for each layer and point. A link is a matrix
with a line for each transfer: the source's point, the destination's, and the sign.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from mpi4py import MPI
from numpy.lib.stride_tricks import as_strided

from halogen_hpc.plan.boxes import find_boxes


class Exchange:
    """A subclass lists the NumPy calls that pack, copy and unpack."""

    def __init__(self, comm, field, links):
        self.field = field
        by_ranks = defaultdict(dict)
        for (source, target), link in links.items():
            by_ranks[field.rank_of[source], field.rank_of[target]][source, target] = link
        self.packs, self.unpacks = [], []
        self.copies = self.copy(by_ranks.pop((comm.rank, comm.rank), {}))
        self.receives, self.sends = [], []
        for (sender, receiver), shared in by_ranks.items():
            if sender == comm.rank:
                self.sends.append(comm.Send_init(self.pack(shared), receiver))
            elif receiver == comm.rank:
                self.receives.append(comm.Recv_init(self.unpack(shared), sender))
        self.requests = self.receives + self.sends

    def run(self):
        MPI.Prequest.Startall(self.receives)
        for call in self.packs:
            call()
        MPI.Prequest.Startall(self.sends)
        for call in self.copies:
            call()
        MPI.Request.Waitall(self.requests)
        for call in self.unpacks:
            call()


class Indexed(Exchange):
    """One `take` or one indexed store for all links of a message. A halo that is a single run is
    received in place."""

    def rows(self, links, end):
        found = [self.field.rows_of(ends[end], link[:, end]) for ends, link in links.items()]
        return np.concatenate(found, axis=None)

    def gather(self, links):
        """A buffer, and the calls that fill it."""
        rows, values = self.rows(links, 0), self.field.rows
        buffer = np.empty((len(rows), *values.shape[1:]))
        # With the default mode, `take` goes through a buffer of its own.
        calls = [partial(values.take, rows, 0, buffer, "clip")]
        signs = np.concatenate([np.tile(link[:, 2], self.field.layers) for link in links.values()])
        if (signs < 0).any():
            calls.append(partial(np.multiply, buffer, signs.astype(float), buffer))
        return buffer, calls

    def scatter(self, links, buffer):
        return partial(self.field.rows.__setitem__, self.rows(links, 1), buffer)

    def pack(self, links):
        buffer, calls = self.gather(links)
        self.packs += calls
        return buffer

    def copy(self, links):
        if not links:
            return []
        buffer, calls = self.gather(links)
        return [*calls, self.scatter(links, buffer)]

    def unpack(self, links):
        rows = self.rows(links, 1)
        if (np.diff(rows) == 1).all():
            return self.field.rows[rows[0] : rows[-1] + 1]
        buffer = np.empty((len(rows), *self.field.rows.shape[1:]))
        self.unpacks.append(self.scatter(links, buffer))
        return buffer


class Sliced(Exchange):
    """A strided view for each side of a domain, as a structured model has. Points that form no box
    go by an index."""

    def pieces(self, links):
        """Yields each one's shape, its sign, and a function of an end that gives an array and a
        key there."""
        for ends, link in links.items():
            for sign in np.unique(link[:, 2]):
                boxes, rest = find_boxes(link[link[:, 2] == sign, :2])
                for box in boxes:
                    shape = (self.field.layers, *(axis.length for axis in box.axes))
                    yield shape, sign, partial(self.view, ends, box, shape)
                if len(rest):
                    yield (self.field.layers, len(rest)), sign, partial(self.index, ends, rest)

    def view(self, ends, box, shape, end):
        array = self.field.domain(ends[end])[:, box.start[end] :]
        strides = [array.strides[0], *(axis.strides[end] * array.strides[1] for axis in box.axes)]
        return as_strided(array, shape + array.shape[2:], [*strides, *array.strides[2:]]), ...

    def index(self, ends, rest, end):
        return self.field.rows, self.field.rows_of(ends[end], rest[:, end])

    def parts(self, links):
        """A message's buffer, and for each piece its part of that."""
        pieces, column = list(self.pieces(links)), self.field.rows.shape[1:]
        ends = np.cumsum([np.prod(shape) for shape, _, _ in pieces])
        buffer = np.empty((ends[-1], *column))
        return buffer, [
            (part.reshape(shape + column), sign, place)
            for part, (shape, sign, place) in zip(np.split(buffer, ends[:-1]), pieces, strict=True)
        ]

    @staticmethod
    def load(array, key, sign, to):
        if key is ...:
            return [
                partial(np.negative, array, to) if sign < 0 else partial(to.__setitem__, key, array)
            ]
        return [
            partial(array.take, key, 0, to, "clip"),
            *[partial(np.negative, to, to)] * (sign < 0),
        ]

    def pack(self, links):
        buffer, parts = self.parts(links)
        for part, sign, place in parts:
            self.packs += self.load(*place(0), int(sign), part)
        return buffer

    def copy(self, links):
        calls = []
        for part, sign, place in self.parts(links)[1] if links else []:
            array, key = place(1)
            calls += self.load(*place(0), int(sign), array if key is ... else part)
            calls += [partial(array.__setitem__, key, part)] * (key is not ...)
        return calls

    def unpack(self, links):
        buffer, parts = self.parts(links)
        for part, _, place in parts:
            array, key = place(1)
            self.unpacks.append(partial(array.__setitem__, key, part))
        return buffer
