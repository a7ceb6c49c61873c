"""The timing program's lines, as tables."""

RIVALS = ("tables", "launches", "copy")


def read_results(output):
    """For each way and exchange, the bytes and each contender's microseconds."""
    results = {}
    for line in output.splitlines():
        if line.startswith("result "):
            _, exchange, size, way, contender, microseconds = line.split()
            row = results.setdefault(way, {}).setdefault(exchange, {"bytes": int(size)})
            row[contender] = float(microseconds)
    return results


def _cells(row):
    ours = row["halogen"]
    yield "MB", f"{row['bytes'] / 1e6:.2f}" if row["bytes"] else None
    for name in ("halogen", *RIVALS):
        yield name, f"{row[name]:.1f}" if name in row else None
    yield "over tables", f"{row['tables'] / ours:.2f}x" if ours and "tables" in row else None
    yield "of copy speed", f"{row['copy'] / ours:.0%}" if ours and "copy" in row else None


def table(rows):
    """In Markdown, without the columns that no row has."""
    cells = {workload: dict(_cells(row)) for workload, row in rows.items()}
    names = next(iter(cells.values()))
    columns = [name for name in names if any(row[name] for row in cells.values())]
    yield f"| workload | {' | '.join(columns)} |"
    yield "|---|" + "---:|" * len(columns)
    for workload, row in cells.items():
        yield f"| {workload} | {' | '.join(row[name] or '-' for name in columns)} |"
