"""Fortran updates, written out for tests/fortran/script.f90 and held to the oracle.

An array's extents and section are Fortran's text, which NumPy reads too. `nx` by `ny` is the shape
of a domain's `n` cells, and `m` is its number of edges.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from support import oracle
from support.commands import mpiexec
from support.driver import random_values

TYPES = {
    "float64": "real(8)",
    "float32": "real(4)",
    "int64": "integer(8)",
    "int32": "integer(4)",
    "int16": "integer(2)",
    "int8": "integer(1)",
    "logical": "logical",
    "complex128": "complex(8)",
    "complex64": "complex(4)",
}
_WAYS = {
    'case ("update")': "call halogen_update(context, {})",
    'case ("device")': "call halogen_update_device(context, stream, {})",
    'case ("team")': "!$omp parallel\ncall halogen_update_team(context, team(), {})\n"
    "!$omp end parallel",
    "case default": "call halogen_group_add(group, {})",
}


@dataclass(frozen=True)
class Array:
    extents: str
    section: str = ""
    type: str = "float64"

    @property
    def dtype(self) -> np.dtype:
        return oracle.dtype({"type": self.type})

    def places(self, names: dict[str, int], points: int) -> tuple[int, np.ndarray]:
        """The whole array's size, and the place of each of the section's [point, value]."""

        def number(text: str) -> int:
            return int(eval(text.replace("/", "//"), names.copy()))

        def index(text: str) -> int | slice:
            if ":" not in text:
                return number(text) - 1
            first, last, step = (number(p) if p else None for p in [*text.split(":"), ""][:3])
            return slice(first and first - 1, last, step)

        extents = self.extents.split(", ")
        cuts = self.section.split(", ") if self.section else [":"] * len(extents)
        lengths = list(map(number, extents))
        size = int(np.prod(lengths))
        places = np.arange(size).reshape(lengths, order="F")[tuple(map(index, cuts))]
        kept = [extent for extent, cut in zip(extents, cuts, strict=True) if ":" in cut]
        # A block's entries are the first axis, and the blocks are counted by a division.
        axes = [0] * ("/" in self.extents) + [k for k, e in enumerate(kept) if re.search("[nm]", e)]
        others = [axis for axis in range(places.ndim) if axis not in axes]
        shape = [int(np.prod([places.shape[axis] for axis in some])) for some in (axes, others)]
        return size, places.transpose(axes + others).reshape(shape, order="F")[:points]


class Call:
    """With `partner`, the second of the two arrays is that, on the pattern that it names."""

    def __init__(self, pattern: str, *arrays: Array, partner: str = "", **options: Any) -> None:
        self.arrays, self.partner, self.options = arrays, partner, options
        self.patterns = [pattern, partner] if partner else [pattern] * len(arrays)
        self.op = options.get("op", "copy")

    def __repr__(self) -> str:
        return f"{self.patterns} {self.arrays} {self.options}"

    def _arguments(self, arrays: Sequence[str]) -> str:
        def spelled(key: str, value: Any) -> str:
            if key == "fill" and isinstance(value, float):
                return f"{value!r}_8"
            if isinstance(value, str):
                return f"HALOGEN_{'POINTS_' * (key == 'points')}{value.upper()}"
            return f".{value}." if isinstance(value, bool) else str(value)

        listed = [f'"{self.patterns[0]}"', *arrays]
        if self.partner:
            listed[-1] = f"partner={arrays[-1]}"
        if self.partner not in ("", self.patterns[0]):
            listed.append(f'partner_pattern="{self.partner}"')
        listed += [f"{key}={spelled(key, value)}" for key, value in self.options.items()]
        return ", &\n".join(listed)

    def lines(self) -> Iterator[str]:
        numbered = list(enumerate(self.arrays, 1))
        sections = [f"a{k}({a.section})" if a.section else f"a{k}" for k, a in numbered]
        for k, array in numbered:
            axes = ", ".join(":" * len(array.extents.split(", ")))
            yield f"{TYPES[array.type]}, pointer :: a{k}({axes})"
        yield "do place = 1, max(held, 1)\ncall set_extents()"
        for k, array in numbered:
            extents = f"[{array.extents}]"
            yield f"call c_f_pointer(next({extents}, {array.dtype.itemsize}), a{k}, {extents})"
            yield f"lists(place, {k}) = halogen_array({sections[k - 1]})"
        yield "end do"
        lists = [f"lists(:held, {k})" for k, _ in numbered]
        for head, arrays in [("if (held <= 1) then", sections), ("else", lists)]:
            yield f"{head}\nselect case (way)"
            for case, call in _WAYS.items():
                yield f"{case}\n{call.format(self._arguments(arrays))}"
            yield "end select"
        yield "end if"


def fortran_text(calls: Sequence[Call]) -> str:
    """A group takes all the calls in a row that have one op."""
    lines = ["subroutine all_cases()"]
    for _, batch in groupby(range(len(calls)), lambda number: calls[number].op):
        lines += [*(f"call case_{number}()" for number in batch), "call run_group()"]
    lines.append("end subroutine")
    for number, call in enumerate(calls):
        lines += [f"subroutine case_{number}()", *call.lines(), "end subroutine"]
    return "\n".join([*lines, ""])


class Script:
    def __init__(self, rng: np.random.Generator, mesh: dict, calls: Sequence[Call]) -> None:
        self._rng, self._mesh = rng, mesh
        self._pieces = [piece for call in calls for piece in self._arrays_of(call)]

    def _arrays_of(self, call: Call) -> Iterator[tuple[Call, int, bytes, bytes]]:
        """Each array's domain, and its bytes before and after."""
        memory, places = [], []
        rounds = call.options.get("wire_float32", False)
        for array, pattern in zip(call.arrays, call.patterns, strict=True):
            location = self._mesh["patterns"][pattern]["location"]
            sizes, found = zip(
                *(
                    array.places(_extents(domain), domain["size"][location])
                    for domain in self._mesh["domains"]
                ),
                strict=True,
            )
            kind = array.dtype, call.op != "copy", rounds
            memory.append([random_values(self._rng, (size,), *kind) for size in sizes])
            places.append(found)
        before = [
            [raw[at] for raw, at in zip(*both, strict=True)]
            for both in zip(memory, places, strict=True)
        ]
        fields = {
            str(k): {"vector": call.options.get("vector", False)}
            | ({"partner": str(1 - k)} if call.partner else {})
            | ({"wire": "float32"} if rounds else {})
            | ({"fill": call.options["fill"]} if "fill" in call.options else {})
            for k in range(len(call.arrays))
        }
        exchange = call.options | {"fields": dict(zip(fields, call.patterns, strict=True))}
        for k, name in enumerate(fields):
            partner = before[1 - k] if call.partner else None
            after = oracle.apply(
                self._mesh | {"fields": fields}, exchange, name, before[k], partner
            )
            for domain, raw in enumerate(memory[k]):
                expected = raw.copy()
                expected[places[k][domain]] = after[domain]
                padding = bytes(-raw.nbytes % 16)
                yield call, domain, raw.tobytes() + padding, expected.tobytes() + padding

    def run(self, program: Path, ranks: int, way: str, **environment: str) -> None:
        """Holds every byte to the oracle, those outside a section too."""
        folder, domains = program.parent, range(len(self._mesh["domains"]))
        for domain in domains:
            own = [before for _, its, before, _ in self._pieces if its == domain]
            (folder / f"before.{domain}").write_bytes(b"".join([*own, bytes(16)]))
            (folder / f"after.{domain}").unlink(missing_ok=True)
        mpiexec(ranks, program, way, cwd=folder, **environment)
        for domain in domains:
            with (folder / f"after.{domain}").open("rb") as found:
                for call, its, _, expected in self._pieces:
                    is_right = its != domain or found.read(len(expected)) == expected
                    assert is_right, f"{call} on domain {domain}"


def _extents(domain: dict) -> dict[str, int]:
    nx, ny = domain["shape"]["cell"]
    return {"nx": nx, "ny": ny, "n": nx * ny, "m": domain["size"]["edge"]}
