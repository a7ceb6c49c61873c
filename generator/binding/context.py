"""A mesh on the ranks of a communicator."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import numbering
from .errors import ArgumentError, StateError
from .groups import Arrays, Group, IdleGroup, Options, Stats, Stream
from .loading import Describing, load
from .meshes import Grid, Ids, Lists, choice, integers
from .mpi import Comm, load_mpi
from .together import together

if TYPE_CHECKING:
    from typing_extensions import Unpack

_TRANSPORTS = {"auto": 0, "mpi": 1, "shm": 2, "rma": 4, "mock": 7}


class Context:
    """Exchanges the halos of arrays. Making it is collective, and a failure raises on all ranks.

    Args:
        description: A YAML or JSON file, the same as a dict, or a folder from `halogen
            build-python`. The first two are compiled once, into a cache.
        comm: An mpi4py communicator. The default is COMM_WORLD.
        mesh: This rank's part of a mesh that the description leaves to run time.
        backend: "cuda" or "hip", for arrays on such a device.
        domain_rank: A rank for each domain, in place of balanced blocks.
        transport: "auto", "mpi", "shm", "rma" or "mock".
        timers: Measure the times in `stats`.
        tune: Time the ways to carry each list of shapes, and keep the fastest.

    Attributes:
        local_domains: This rank's domains, in the order of each list of arrays.
    """

    def __init__(
        self,
        description: Describing,
        comm: Comm | None = None,
        *,
        mesh: Grid | Lists | None = None,
        backend: str | None = None,
        domain_rank: ArrayLike | None = None,
        transport: str = "auto",
        timers: bool = False,
        tune: bool = False,
    ) -> None:
        comm = _usable(comm)
        self._loaded = loaded = load(comm, description, backend, type(mesh).__name__)
        builder = None
        self._ids: list[Ids] = []
        with together(comm):
            settings = choice(_TRANSPORTS, transport, "transport"), bool(timers), bool(tune)
            _check_placing(mesh, domain_rank, loaded.facts["domains"])
            if domain_rank is not None:
                domain_rank = integers(domain_rank, "`domain_rank`", loaded.facts["domains"])
            if mesh is not None:
                builder = loaded.module.Builder(mesh.index_base)
                self._ids = mesh._tell(builder, loaded.facts)
        self._kind = type(mesh)

        def create(on: Any, ranks: ArrayLike | None) -> Any:
            backend = loaded.facts["backend"]
            return loaded.module.Context(on.handle, builder, backend, ranks, *settings)

        # Ranks with no domain stay out: see `IdleGroup`. Only the runtime knows the default map.
        self._native: Any = None
        if mesh is None:
            self._native = create(comm, domain_rank)
        held = comm.allgather(self._native.local_domains if mesh is None else mesh._has_domains())
        if not any(held):
            raise ArgumentError("no rank's `mesh` has a domain")
        if self._native and not all(held):
            self._native.close()
            self._native, domain_rank = None, _without_idle_ranks(held)
        self._comm: Any = comm.Split(0 if held[comm.rank] else load_mpi().UNDEFINED, comm.rank)
        try:
            with together(comm):
                if self._comm and not self._native:
                    self._native = create(self._comm, domain_rank)
        except BaseException:
            self._comm.free()
            raise
        self.local_domains: list[int] = list(self._native.local_domains) if self._native else []
        if self._native:
            self._native.thin_locations = self._thin_locations()
        self._blocking = self._new_group()
        self._spare: list[Group] = []
        if type(self).update is Context.update:
            # On a small halo, the frame of that method would be a tenth of the call.
            vars(self)["update"] = self._blocking.update

    def _thin_locations(self) -> set[str]:
        """All ranks must find the same strides without talking, and an axis of one point or none
        does not show them."""
        thin = set()
        for pattern, location in self._loaded.facts["locations"].items():
            with suppress(ArgumentError):  # updates may not name it
                counts = list(map(math.prod, self.shapes(pattern)))
                if 1 in counts or not any(counts):
                    thin.add(location)
        return set(self._comm.allreduce(sorted(thin)))

    def _new_group(self) -> Any:
        return self._loaded.module.Group(self._native) if self._native else IdleGroup()

    def update(
        self, pattern: str, *arrays: Arrays, stream: Stream = None, **options: "Unpack[Options]"
    ) -> None:
        """Exchanges the arrays in place, with one message for each peer.

        Each is an array, or a list with one for each local domain. All ranks make the same calls in
        the same order. A round on device arrays is ordered on `stream`, which by default is the
        current one of CuPy or PyTorch.
        """
        self._blocking.update(pattern, *arrays, stream=stream, **options)

    @contextmanager
    def updating(
        self, pattern: str, *arrays: Arrays, stream: Stream = None, **options: "Unpack[Options]"
    ) -> Iterator[Group]:
        """An update that is in flight during a `with` block, which may neither touch the halos nor
        write their sources. Such blocks may be nested."""
        group = self._spare.pop() if self._spare else self.group()
        try:
            group._native.start([(pattern, arrays, options)], stream)
        except BaseException:
            self._spare.append(group)
            raise
        try:
            yield group
        finally:
            group.wait()
            self._spare.append(group)

    def group(self) -> Group:
        """Collective. A group's rounds may join several patterns, and end in any order."""
        return Group(self._new_group())

    def exchanged(self, pattern: str, *tensors: Any, **options: "Unpack[Options]") -> Any:
        """Updated copies of PyTorch tensors, which autograd differentiates by the adjoint.

        Returns one result for one argument, and otherwise a tuple that ends with any `partner`'s.
        The backward pass is collective too.
        """
        from .autograd import exchanged

        return exchanged(self.update, pattern, tensors, dict(options))

    def shapes(self, pattern: str) -> list[tuple[int, ...]]:
        """For each local domain, the shape of the pattern's points in C order, as in (ny, nx)."""
        return [self._native.shape(pattern, local) for local in range(len(self.local_domains))]

    def numbering(self, pattern: str) -> list[numbering.Numbering]:
        """Collective. For each local domain, the global ids and owners of the pattern's points."""
        if not self._native:
            return []
        shapes = self.shapes(pattern)
        locations = self._loaded.facts["locations"]
        location = locations.get(pattern) or locations[pattern.rpartition("_")[0]]
        if self._kind is Grid:
            rows = numbering.grid_rows(self._comm, self._loaded, location, self._native)
        elif self._kind is Lists:
            given = {one.domain: one for one in self._ids if one.pattern == pattern}
            with together(self._comm):
                if len(given) < len(self.local_domains):
                    raise ArgumentError(f"the pattern {pattern} was not given by ids")
            rows = numbering.given_rows(
                self._comm,
                [given[domain] for domain in self.local_domains],
                lambda values: self.update(pattern, values, op="min"),
            )
        else:
            rows = numbering.described_rows(self._comm, self._loaded, location, self.local_domains)
        return list(map(numbering.numbering_of, rows, shapes))

    def stats(self) -> Stats:
        """Of the list of shapes that the last `update` had."""
        return Stats(**self._blocking.stats())

    def close(self) -> None:
        """Collective. No round may be in flight. A repeated call does nothing."""
        if self._native:
            self._native.close()
        self._comm.free()

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        """An exception leaves the context open. The other ranks may not have one, and waiting for
        them would hide its traceback for ever."""
        if kind is None:
            self.close()


def _usable(comm: Comm | None) -> Comm:
    mpi = load_mpi()
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise StateError("MPI is not running")
    found: Comm = mpi.COMM_WORLD if comm is None else comm
    if not isinstance(found, mpi.Comm) or not found or found.Is_inter():
        raise ArgumentError(f"`comm` must be an intracommunicator of mpi4py, and is {comm!r}")
    usable: Comm = mpi.Intracomm(found)
    return usable


def _check_placing(mesh: object, domain_rank: object, domain_count: int) -> None:
    if mesh is None and not domain_count:
        raise ArgumentError("this mesh is given at run time: pass a Grid or Lists as `mesh`")
    if mesh is not None and not isinstance(mesh, Grid | Lists):
        raise ArgumentError(f"`mesh` must be a Grid or Lists, not a {type(mesh).__name__}")
    if mesh is not None and domain_rank is not None:
        raise ArgumentError("`mesh` says which rank holds each domain, so leave out `domain_rank`")


def _without_idle_ranks(held: list[tuple[int, ...]]) -> ArrayLike:
    ranks = {domain: rank for rank, its in enumerate(filter(None, held)) for domain in its}
    return integers([ranks[domain] for domain in sorted(ranks)], "the ranks")
