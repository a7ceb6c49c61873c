"""A report for people. Its length does not grow with the number of domains."""

from collections.abc import Iterator, Mapping, Sequence

from ..errors import counted
from .report import DomainReport, ExchangeReport, Report, Spread
from .traffic import LARGEST_MESSAGE
from .updates import UpdateReport

_MOST_LISTED = 16
_EXTREMES = 4
_MOST_NEIGHBOURS = 12


def as_text(report: Report) -> str:
    domains = len(report.domains)
    heading = [f"{report.name}: {counted(domains, 'domain')} on {counted(report.ranks, 'rank')}"]
    if report.extents:
        heading.append(f"  {extents_note(report)}")
    if report.per_node:
        heading.append(
            f"  {report.bytes_between_nodes:,} bytes pass between nodes of "
            f"{counted(report.per_node, 'rank')}"
        )
    sections = [heading, list(_domains(report.domains)), _spreads("per domain", report.per_domain)]
    if report.ranks != domains:
        sections.append(_spreads("per rank", report.per_rank))
    if report.updates:
        sections.append(_updates(report.updates))
    for exchange in report.exchanges:
        sections += _exchange(exchange, report.unroll)
    return "\n\n".join("\n".join(lines) for lines in sections)


def extents_note(report: Report) -> str:
    return ", ".join(
        f"{name} = {value}"
        + f" (give it with --extent {name}=N)" * (name in report.assumed_extents)
        for name, value in report.extents.items()
    )


def byte_size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB", "TiB"):
        if count < 1024 or unit == "TiB":
            break
        count /= 1024
    return f"{count:.0f} {unit}" if count >= 100 else f"{count:.3g} {unit}"


def totals(exchange: ExchangeReport) -> str:
    return f"{counted(exchange.message_count, 'message')}, {byte_size(exchange.bytes)}"


def _table(rows: Sequence[Sequence[object]], left: Sequence[int] = (0,)) -> list[str]:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "".join(
            "  " + (cell.ljust if column in left else cell.rjust)(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in cells
    ]


def _spreads(title: str, spreads: Mapping[str, Spread]) -> list[str]:
    rows: list[list[object]] = [[title, "least", "mean", "most", "imbalance"]]
    for key, one in spreads.items():
        label = " ".join(key.rsplit("_", 1))
        rows.append([label, one.least, f"{one.mean:,.1f}", one.most, f"{one.imbalance:.2f}"])
    return _table(rows)


def _domains(domains: list[DomainReport]) -> Iterator[str]:
    shown = list(range(len(domains)))
    if len(domains) > _MOST_LISTED:
        shown.sort(key=lambda number: -sum(domains[number].points.values()))
        shown = shown[:_EXTREMES] + shown[-_EXTREMES:]
        yield f"  The {_EXTREMES} largest and the {_EXTREMES} smallest domains (--json has all):"
    rows: list[list[object]] = [["domain", "name", "rank", *domains[0].points, "neighbours"]]
    for number in shown:
        domain = domains[number]
        neighbours = " ".join(map(str, domain.neighbours[:_MOST_NEIGHBOURS])) or "none"
        if len(domain.neighbours) > _MOST_NEIGHBOURS:
            neighbours += f" and {len(domain.neighbours) - _MOST_NEIGHBOURS} more"
        rows.append(
            [str(number), domain.name, str(domain.rank), *domain.points.values(), neighbours]
        )
    yield from _table(rows, left=(1, len(rows[0]) - 1))


def _updates(updates: list[UpdateReport]) -> list[str]:
    titles = ["transfers", "sign flips", "swaps", "between ranks", "messages"]
    rows: list[list[object]] = [["pattern", "location", *titles, "specialised for"]]
    for one in updates:
        counts = [one.transfers, one.sign_flips, one.swaps, one.between_ranks, len(one.messages)]
        rows.append([one.pattern, one.location, *counts, one.specialised_for or "nothing"])
    heading = f"updates may name {counted(len(updates), 'pattern')}:"
    return [heading, *_table(rows, left=(0, 1, len(rows[0]) - 1))]


def _exchange(exchange: ExchangeReport, unroll: str) -> Iterator[list[str]]:
    heading = [f"exchange {exchange.name} ({exchange.op}): {totals(exchange)} in each round"]
    if sizes := exchange.per_message:
        heading.append(f"  A message has {sizes.least:,} to {sizes.most:,} bytes.")
        if sizes.most > LARGEST_MESSAGE:
            heading.append(f"  warning: the limit is {LARGEST_MESSAGE:,}, so create will fail.")
    yield heading
    titles = ["field", "pattern", "transfers", "sign flips", "bytes a point", "sent", "in a rank"]
    yield _table([titles, *(list(vars(field).values()) for field in exchange.fields)], left=(0, 1))
    if exchange.messages:
        yield _spreads("per rank", exchange.per_rank)
    code = exchange.compiled
    if code.points:
        rows = [[role, *vars(styles).values()] for role, styles in code.points.items()]
        yield _table([[f"points, --unroll {unroll}", "runs", "straight-line", "tables"], *rows])
    yield [
        f"  {counted(code.links, 'link')} of {counted(code.shapes, 'shape')}: "
        f"{counted(code.kernels, 'kernel')} with {counted(code.statements, 'statement')}, "
        f"{counted(code.tables, 'table')} with {byte_size(code.table_bytes)}",
        f"  {code.source_lines:,} lines of C, {byte_size(code.source_bytes)}",
    ]
