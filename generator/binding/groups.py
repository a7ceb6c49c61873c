"""Rounds that start in one call and end in another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from .errors import ArgumentError

if TYPE_CHECKING:
    from typing_extensions import Unpack

Arrays = Any
"""Anything with the buffer protocol or DLPack, or a list with one for each local domain."""
Stream = Any
"""A stream of CuPy, PyTorch or cuda.core, or the address of a cudaStream_t or hipStream_t."""
Side = Literal["west", "east", "south", "north", "bottom", "top"]
Call = tuple[str, tuple[Arrays, ...], Any]


class Options(TypedDict, total=False):
    """The keywords of an update. All ranks give the same."""

    op: Literal["copy", "add", "mul", "min", "max"]
    vector: bool
    """Whether the pattern's signs apply."""
    reverse: bool
    """Swaps the two ends of every link."""
    adjoint: bool
    """In place of the copy: adds each halo value into its source, and sets the halo to 0."""
    fill: float | None
    """For the halo points that no transfer reaches."""
    depth: int | None
    """Only so many inner layers of a structured mesh's halo."""
    sides: Side | Sequence[Side] | None
    """Only its halos on these sides."""
    wire: Literal["float32"] | None
    """Rounds a copy of float64, which halves its messages."""
    partner: Arrays
    """The other array of a pair, at a rotated seam."""
    partner_pattern: str | None
    """The partner's pattern, if that is another."""
    points: Literal["fastest", "slowest"] | int | None
    """Where the points are, or the number of their fastest axis."""
    nproma: int | None
    """The points in each block of a blocked array."""


class Stats(NamedTuple):
    """What this rank has done in all rounds with one list of shapes. Times need `timers=True`."""

    rounds: int = 0
    bytes_sent: int = 0
    bytes_received: int = 0
    pack_seconds: float = 0.0
    local_seconds: float = 0.0
    wait_seconds: float = 0.0
    unpack_seconds: float = 0.0
    peer_count: int = 0
    uses_tables: bool = False


class IdleGroup:
    """Stands for the runtime's group on a rank with no domain. An empty list says nothing of the
    other ranks' shapes, so such a rank stays out of the runtime altogether."""

    def update(self, pattern: str, *arrays: Arrays, **_: object) -> None:
        for number, array in enumerate(arrays, 1):
            is_list = isinstance(array, list | tuple)
            if len(array) if is_list else 0 not in getattr(array, "shape", ()):
                raise ArgumentError(
                    f"update on {pattern}: array {number} is not empty, but this rank holds no "
                    "domain: pass an empty list"
                )

    def start(self, calls: list[Call], _: Stream) -> None:
        for pattern, arrays, _options in calls:
            self.update(pattern, *arrays)

    def test(self) -> bool:
        return True

    def wait(self) -> None:
        pass

    def stats(self) -> dict[str, Any]:
        return {}

    def close(self) -> None:
        pass


class Group:
    """One round in flight, on any arrays and patterns. It comes from `Context.group`."""

    def __init__(self, native: Any) -> None:
        self._native = native
        self._added: list[Call] = []

    def add(self, pattern: str, *arrays: Arrays, **options: "Unpack[Options]") -> None:
        """Notes arrays for the next start, which checks them."""
        self._added.append((pattern, arrays, options))

    def start(self, *, stream: Stream = None) -> None:
        """Starts a round on what was added since the last start, with one message for each peer.
        The group keeps the arrays alive until the round ends."""
        added, self._added = self._added, []
        self._native.start(added, stream)

    def test(self) -> bool:
        """Advances the round without blocking, and tells whether it has ended."""
        return bool(self._native.test())

    def wait(self) -> None:
        """Ends the round. Other threads run meanwhile."""
        self._native.wait()

    def stats(self) -> Stats:
        """Of the list of shapes that the group started last."""
        return Stats(**self._native.stats())

    def close(self) -> None:
        """Collective. Frees the group's buffers before the context's end does."""
        self._native.close()
