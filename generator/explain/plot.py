"""The whole picture: a map of each pattern in use, and the traffic of each exchange or update."""

from collections.abc import Iterator

from .. import limits
from ..errors import counted
from ..model import Description, Pattern, Topology
from . import svg
from .domains import colour_domains, draw_key, draw_view
from .matrix import draw_matrix
from .report import Report
from .text import extents_note, totals
from .views import LAND, close_up, views

_MAP_WIDTH, _MAP_HEIGHT = 800, 520
_PAGE_WIDTH = 1360
_GAP = 28
_CLEAR_DOT = 2.5  # pixels; a map with smaller dots gets a close-up
_CLOSE_UP = 380


def as_svg(description: Description, report: Report) -> str:
    topology = description.topology
    names = [field.pattern for exchange in report.exchanges for field in exchange.fields]
    names += [update.pattern for update in report.updates]
    patterns = [topology.patterns[name] for name in dict.fromkeys(names)]
    panels = list(_maps(topology, patterns or _first_patterns(topology)))
    for exchange in report.exchanges:
        matrix = draw_matrix(exchange.messages, report.ranks)
        panels.append(svg.headed(f"exchange {exchange.name}", totals(exchange), matrix))
    for update in report.updates:
        matrix = draw_matrix(update.messages, report.ranks)
        note = f"{counted(len(update.messages), 'message')}, with one float64 for each transfer"
        panels.append(svg.headed(f"update on {update.pattern}", note, matrix))
    if not report.exchanges and not report.updates:
        panels.append(svg.headed("no exchanges", "", draw_matrix([], report.ranks)))
    page = svg.in_rows(panels, _PAGE_WIDTH, _GAP)
    title = f"{report.name}: {counted(len(report.domains), 'domain')}"
    title += f" on {counted(report.ranks, 'rank')}"
    heading = svg.text(f"{title}; {extents_note(report)}".rstrip("; "), 0, 14, font_size=16)
    width = max(page.width, svg.text_width(title + extents_note(report), 16))
    return svg.document(
        title, svg.Panel(width, page.height + 32, [heading, svg.placed(page, 0, 32)])
    )


def _first_patterns(topology: Topology) -> list[Pattern]:
    """One for each location, for a description that has no exchanges yet."""
    firsts: dict[str, Pattern] = {}
    for pattern in topology.patterns.values():
        firsts.setdefault(pattern.location, pattern)
    return list(firsts.values())


def _maps(topology: Topology, patterns: list[Pattern]) -> Iterator[svg.Panel]:
    scenery = topology.frame.scenery if topology.frame else None
    points = sum(sum(domain.size.values()) for domain in topology.domains)
    if points + (scenery.land_cells if scenery else 0) > limits.DRAWN_POINTS:
        note = f"The domains are not drawn, since they have over {limits.DRAWN_POINTS:,} points."
        yield svg.Panel(_PAGE_WIDTH / 1.4, 0, [svg.text(note, 0, 12, svg.FAINT)])
        return
    links = (link for pattern in patterns for link in pattern.links)
    colours = colour_domains(len(topology.domains), links)
    for pattern in patterns:
        seen = views(topology, pattern)
        if not seen:
            continue
        width = (_MAP_WIDTH + _GAP) / len(seen) - _GAP
        drawn = [draw_view(view, colours, topology.domains, width, _MAP_HEIGHT) for view in seen]
        at_sea = next(view for view in seen if any(c.domain != LAND for c in view.clouds))
        if at_sea.dot_pixels(width, _MAP_HEIGHT) < _CLEAR_DOT:
            near = close_up(at_sea, _CLOSE_UP // 7)
            drawn.append(draw_view(near, colours, topology.domains, _CLOSE_UP, _CLOSE_UP))
        row = svg.in_rows(drawn, _PAGE_WIDTH, _GAP)
        key = draw_key([cloud for view in seen for cloud in view.clouds])
        yield svg.headed(
            f"pattern {pattern.name}",
            f"The {pattern.location} points, with each domain drawn smaller to show its halo",
            svg.in_rows([row, key], 0, 8),
        )
