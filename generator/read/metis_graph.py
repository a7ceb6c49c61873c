"""A graph in METIS's format. Messages count vertices from 1, as the file does."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import starts_group
from ..errors import InputError, Position, counted
from ..meshes.incidence import Incidence, contains, starts_of
from ..meshes.unstructured import Graph
from ..model import Mask, Points
from .files import read_text
from .integer_text import IntegerText

_COMMENT = re.compile(r"%.*")
_HEADER = "a METIS graph starts with the line: vertices edges [fmt [ncon]]"
_HEAVIEST = 2**31 - 1


class _Header(NamedTuple):
    vertices: int
    edges: int
    sizes: int  # values on each vertex's line
    weights: int
    per_edge: int


def read_metis_graph(path: Path, at: Position) -> Graph:
    return _GraphReader(path, at).graph()


class _GraphReader:
    def __init__(self, path: Path, at: Position) -> None:
        source = read_text(path, at)
        comments: list[int] = []

        def blank(comment: re.Match[str]) -> str:
            comments.append(comment.start())
            return " " * len(comment[0])

        advice = "a METIS graph has integers between spaces, and its comments start with %"
        self._text = text = IntegerText.of(source, _COMMENT.sub(blank, source.text), advice)
        if not len(text.values):
            raise InputError(Position(source), "this graph file is empty", _HEADER)
        lengths = text.line_lengths()
        # An empty line is a vertex with no neighbour, but not if it is there for a comment.
        counts = np.ones(len(lengths), np.bool_)
        counts[np.searchsorted(text.line_ends, comments)] = False
        lines = np.flatnonzero(counts | (lengths > 0))
        lines = lines[np.argmax(lengths[lines] > 0) :]
        self._header = self._read_header(int(lengths[lines[0]]))
        self._lines = lines[1:]
        self._firsts, self._lengths = starts_of(lengths)[self._lines], lengths[self._lines]

    def _read_header(self, length: int) -> _Header:
        def error(index: int, message: str, advice: str = _HEADER) -> InputError:
            return InputError(self._text.at(index), message, advice)

        if not 2 <= length <= 4:
            raise error(0, f"the header has {counted(length, 'number')}, but needs 2 to 4")
        vertices, edges, fmt, ncon = [*self._text.values[:length].tolist(), 0, 0][:4]
        if vertices < 1:
            raise error(0, f"the header says that the graph has {vertices} vertices")
        if fmt not in (0, 1, 10, 11, 100, 101, 110, 111):
            advice = "its digits say whether vertex sizes, vertex weights and edge weights follow"
            raise error(2, f"fmt is {fmt}, but must be up to three digits of 0 or 1", advice)
        weighted = fmt // 10 % 10
        if not 0 <= ncon <= len(self._text.values):
            raise error(3, f"a vertex of this file cannot have {ncon} weights")
        if ncon > 1 and not weighted:
            message = f"ncon is {ncon}, but fmt says that there are no vertex weights"
            raise error(3, message, "fmt's middle digit must be 1, as in 010")
        return _Header(vertices, edges, fmt // 100, weighted * max(ncon, 1), 1 + fmt % 10)

    def graph(self) -> Graph:
        header, values = self._header, self._text.values
        self._check_line_count()
        firsts, lengths = self._firsts[: header.vertices], self._lengths[: header.vertices]
        leading = header.sizes + header.weights
        degrees, odd = np.divmod(lengths - leading, header.per_edge)
        for vertex in np.flatnonzero((degrees < 0) | (odd > 0))[:1].tolist():
            lack = "the weight of its last edge" if degrees[vertex] >= 0 else "a size or a weight"
            raise self._line_error(vertex, f"vertex {vertex + 1} lacks {lack}, which fmt promises")

        of_vertex = firsts[:, None] + np.arange(leading)
        self._check_range(of_vertex.ravel(), 0, _HEAVIEST, "a vertex's size or weight")
        starts = starts_of(degrees)
        places = np.repeat(firsts + leading - header.per_edge * starts[:-1], degrees)
        places += header.per_edge * np.arange(len(places))
        self._check_range(places, 1, header.vertices, "a neighbour")
        if header.per_edge > 1:
            self._check_range(places + 1, 1, _HEAVIEST, "an edge's weight")
        neighbours, weights = self._edges(
            Incidence(starts, values[places] - 1, header.vertices), places
        )
        cell_weights = values[of_vertex[:, header.sizes :]] if header.weights else None
        return Graph(neighbours, cell_weights, weights)

    def _check_line_count(self) -> None:
        text, vertices = self._text, self._header.vertices
        if len(self._lines) < vertices:
            found = len(self._lines) - text.source.text.endswith("\n")
            message = f"the file is cut short: it ends after {found} of its {vertices} vertices"
            header = self._header
            listed = self._lengths.sum() - found * (header.sizes + header.weights)
            if listed >= 2 * header.edges * header.per_edge:
                message = f"the file has all its edges, but only {found} of its {vertices} vertices"
            raise InputError(
                text.at(len(text.values)),
                message,
                "each vertex has a line, which is empty if it has no neighbour",
            )
        for extra in np.flatnonzero(self._lengths[vertices:])[:1]:
            raise InputError(
                text.at(self._firsts[vertices + extra]),
                f"the header says {vertices} vertices, but more lines follow",
                "an empty line counts, as a vertex with no neighbour",
            )

    def _check_range(self, places: Points, least: int, most: int, what: str) -> None:
        found = self._text.values[places]
        for index in np.flatnonzero((found < least) | (found > most))[:1]:
            message = f"{found[index]} is out of range: {what} must be from {least} to {most}"
            advice = None
            if what == "a neighbour":
                advice = "vertices count from 1, and a file with weights says so in its header"
            raise InputError(self._text.at(places[index]), message, advice)

    def _edges(self, listed: Incidence, places: Points) -> tuple[Incidence, Points | None]:
        """Drops loops and repeats, which the graph of a narrow periodic mesh has."""
        count, rows = listed.height, listed.rows()
        keys = rows * count + listed.items
        order = np.argsort(keys, kind="stable")
        loops = rows == listed.items
        order = order[starts_group(keys[order]) & ~loops[order]]
        keys, rows, items, places = keys[order], rows[order], listed.items[order], places[order]
        mirrored = items * count + rows
        if not np.array_equal(keys, np.sort(mirrored)):
            raise self._asymmetry(rows, items, places, ~contains(keys, mirrored))

        if not len(keys) <= 2 * self._header.edges <= len(loops) + np.count_nonzero(loops):
            raise InputError(
                self._text.at(1),
                f"the header says {self._header.edges} edges, but the file has {len(keys) // 2}",
                "an edge counts once, though both of its ends list it",
            )
        weights = None
        if self._header.per_edge > 1:
            weights = self._text.values[places + 1]
            back = weights[np.argsort(mirrored)]
            for edge in np.flatnonzero(weights != back)[:1]:
                raise InputError(
                    self._text.at(places[edge] + 1),
                    f"the graph is asymmetric: the edge from {rows[edge] + 1} to {items[edge] + 1} "
                    f"has the weight {weights[edge]}, and {back[edge]} the other way",
                )
        return Incidence(starts_of(np.bincount(rows, minlength=count)), items, count), weights

    def _asymmetry(self, rows: Points, items: Points, places: Points, lone: Mask) -> InputError:
        edge = int(np.argmax(lone))
        last = self._header.vertices - 1
        if ((rows[lone] == last) | (items[lone] == last)).all() and (items[lone] == last).any():
            edge = int(np.argmax(lone & (items == last)))
        one, other = int(rows[edge]), int(items[edge])
        message = (
            f"the graph is asymmetric: vertex {one + 1} lists {other + 1}, "
            f"but {other + 1} does not list {one + 1}"
        )
        if self._is_unfinished(other):
            return self._line_error(other, message)
        advice = f"vertex {other + 1} is on line {self._lines[other] + 1}"
        return InputError(self._text.at(places[edge]), message, advice)

    def _is_unfinished(self, vertex: int) -> bool:
        """Whether the file ends on this vertex's line."""
        return bool(self._lines[vertex] == len(self._text.line_ends) - 1)

    def _line_error(self, vertex: int, message: str) -> InputError:
        if self._is_unfinished(vertex):
            end = self._text.at(len(self._text.values))
            return InputError(end, f"the file seems cut short in its last line; {message}")
        return InputError(Position(self._text.source, int(self._lines[vertex]) + 1), message)
